package ingest_test

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/lakepact/lakepact/internal/lake/ingest"
	"github.com/lakepact/lakepact/internal/lake/scan"
)

func TestFilterByChanceDropsNoWholeFile(t *testing.T) {
	l := newLake(t)
	table := l.write("SELECT range % 20 AS p FROM range(10000)", by("p"))
	whole := must(scan.Whole(l.ctx, table))
	for _, sql := range []string{
		"random() < 0.5", `p >= 0 AND main."RANDOM" /* half */ () < 0.5`, "uuid()::VARCHAR < '8'",
	} {
		// The bounds are ten standard deviations wide, and a filter applied twice keeps a quarter.
		if n := must(whole.Count(l.ctx, scan.Filter{SQL: sql})); n < 4500 || n > 5500 {
			t.Errorf("%s kept %d of 10000 rows", sql, n)
		}
	}
	l.refuses("by chance", "SELECT 1::BIGINT AS p", overwriting(table, "p = 1 OR random() < 0.5"))
}

func TestFilterSeesOneTime(t *testing.T) {
	l := newLake(t)
	table := l.write("SELECT DATE '2001-02-01' + range::INT AS day, 'old' AS age FROM range(9)", by("day"))
	then := time.Date(2001, 2, 3, 4, 5, 6, 0, time.UTC)
	table = l.write("SELECT DATE '2001-02-03' AS day, 'new' AS age", overwriting(table, "day = current_date"),
		func(r *ingest.Request) { r.Filter.Now = then })
	l.expect(table, "SELECT count(*), max(day) FILTER (age = 'new') FROM t", "9,2001-02-03")

	every := scan.Filter{Now: then, SQL: `day = today() AND now() = '2001-02-03 04:05:06Z' AND current_timestamp = now()
		AND transaction_timestamp() = now() AND localtimestamp = '2001-02-03 04:05:06' AND localtime = '04:05:06'
		AND current_time::VARCHAR = '04:05:06+00' AND ago(INTERVAL 1 DAY) = '2001-02-02 04:05:06Z'`}
	if n := must(must(scan.Whole(l.ctx, table)).Count(l.ctx, every)); n != 1 {
		t.Errorf("the clock's functions agreed on %d rows, want 1", n)
	}

	// A replay goes by the time of the overwrite, which its snapshot keeps.
	before := time.Now()
	table = l.write("SELECT DATE '2001-02-03' AS day, 'newer' AS age", overwriting(table, "day < current_date"))
	var filters []string
	var kept scan.Filter
	_ = json.Unmarshal([]byte(table.Metadata().Current().Summary["lakepact.overwrite-filters"]), &filters)
	if err := json.Unmarshal([]byte(filters[0]), &kept); err != nil || kept.Now.Before(before) {
		t.Errorf("the snapshot keeps %q, %v", filters, err)
	}
}
