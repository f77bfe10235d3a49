package scan

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/iceberg-go"

	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/internal/duck/pushdown"
	"github.com/lakepact/lakepact/internal/duck/stream"
	"github.com/lakepact/lakepact/internal/iceberg/icemeta"
	"github.com/lakepact/lakepact/internal/iceberg/icetable"
)

// unpruned has all of a part's rows in the table public.t, with each row's file in the column file if that is asked for.
func unpruned(t *testing.T, p Part, fileColumn string) *duck.Conn {
	db := must(duck.Open(map[string]string{"threads": "1"}))
	conn := must(db.Connect())
	t.Cleanup(func() { conn.Close(); db.Close() })
	check(conn.Exec("CREATE SCHEMA public; USE public; CREATE TABLE t AS " + must(p.source(t.Context(), fileColumn)).SQL))
	return conn
}

func asText(query string) string { return "SELECT q::VARCHAR FROM (" + query + ") q" }

const notPlanned = -1

// pruned returns a query's rows as sorted texts, and how many files it opened.
func pruned(ctx context.Context, table *icetable.Table, query string) (texts []string, opened int, err error) {
	p := Part{}.As(table)
	source := must(p.deferred(ctx, "", true, func(ctx context.Context, need pushdown.Need) (stream.Source, error) {
		source, err := p.fromManifests(ctx, need)
		opened = len(source.Files)
		if need.Rows.Op == pushdown.Opaque {
			opened = notPlanned
		}
		return source, err
	}))
	rows, err := stream.Run(ctx, stream.Query{
		SQL: asText(query), Params: parameters, Namespace: "public", Views: []stream.View{{Namespace: "public", Name: "t", Source: source}},
	})
	if err != nil {
		return nil, opened, err
	}
	defer rows.Release()
	for rows.Next() {
		column := rows.RecordBatch().Column(0).(*array.String)
		for i := range column.Len() {
			texts = append(texts, strings.Clone(column.Value(i)))
		}
	}
	slices.Sort(texts)
	return texts, opened, rows.Err()
}

func sortedTexts(conn *duck.Conn, query string) ([]string, error) {
	rows, err := conn.Strings(asText(query), conn.Fit(query, parameters)...)
	texts := slices.Concat(rows...)
	slices.Sort(texts)
	return texts, err
}

func comparePruned(t *testing.T, writer warehouse, reopen func(*icetable.Table) *icetable.Table, stream uint64) {
	compared, fewer := 0, 0
	for seed := range *seeds {
		r := rand.New(rand.NewPCG(seed, stream))
		table := writer.variedTable(r, 5)
		whole := must(Whole(writer.ctx, table))
		oracle, table := unpruned(t, whole, ""), reopen(table)
		for _, shape := range shapes {
			query := randomQuery(r, shape)
			want, err := sortedTexts(oracle, query)
			if err != nil {
				continue // some types do not compare, and some casts fail
			}
			got, opened, err := pruned(writer.ctx, table, query)
			if err != nil || !slices.Equal(got, want) {
				t.Errorf("seed %d: %s\ngives %q, %v\n want %q", seed, query, got, err, want)
			}
			if opened == notPlanned {
				t.Errorf("seed %d: %s has no plan", seed, query)
			}
			compared++
			if opened < len(whole.data) {
				fewer++
			}
		}
	}
	if all := int(*seeds) * len(shapes); compared < all*2/3 || fewer < all/6 {
		t.Errorf("of %d queries, %d ran, and %d left out a file", all, compared, fewer)
	}
}

func TestQueriesGiveTheSameRowsWithoutPruning(t *testing.T) {
	comparePruned(t, newWarehouse(t), func(table *icetable.Table) *icetable.Table { return table }, 0)
}

// Each thing that is recorded of a file must hold by itself, since a file may lack the others.
func TestNoZoneWithAPassingRowIsLeftOut(t *testing.T) {
	w, leftOut := newWarehouse(t), map[string]int{}
	for seed := range *seeds {
		r := rand.New(rand.NewPCG(seed, 1))
		table := w.variedTable(r, 16)
		whole, m := must(Whole(w.ctx, table)), table.Metadata()
		conn, standIn := unpruned(t, whole, "file"), standInFor(whole)
		check(conn.Exec("CREATE VIEW stand_in AS " + standIn.SQL))
		manifests := manifestsByFile(w.ctx, table)
		zones := make([]map[string]zone, len(whole.data))
		for i, file := range whole.Files() {
			byPartition, byBounds := fileZone(file, m), fileZone(file, m)
			byPartition.metrics, byBounds.spec = zone{}.metrics, nil
			zones[i] = map[string]zone{"partition": byPartition, "bounds": byBounds, "manifest": manifestZone(manifests[file.FilePath()], m)}
		}
		for range 150 {
			where := randomWhere(r, "")
			passing, err := conn.Strings("SELECT DISTINCT file::VARCHAR FROM t WHERE "+where, parameters...)
			if err != nil {
				continue
			}
			mayMatch := whole.matcher(must(pushdown.Needs(conn, "SELECT id FROM stand_in WHERE "+where, parameters, []pushdown.StandIn{standIn}))[0].Rows)
			for i, file := range whole.Files() {
				for kind, z := range zones[i] {
					if mayMatch == nil || mayMatch(z) {
						continue
					}
					leftOut[kind]++
					if slices.Contains(slices.Concat(passing...), strconv.Itoa(i)) {
						t.Fatalf("seed %d: %s leaves out file %d by its %s: %v of %v", seed, where, i, kind, file.Partition(), m.Spec(int(file.SpecID())))
					}
				}
			}
		}
	}
	if leftOut["partition"] < 200 || leftOut["bounds"] < 2000 || leftOut["manifest"] < 50 {
		t.Errorf("too few files were left out: %v", leftOut)
	}
}

func standInFor(p Part) pushdown.StandIn {
	standIn, _ := pushdown.NewStandIn(icemeta.Columns(p.fields))
	return standIn
}

func manifestsByFile(ctx context.Context, table *icetable.Table) map[string]iceberg.ManifestFile {
	var manifests []iceberg.ManifestFile
	_, _, err := table.EntriesOf(ctx, func(manifest iceberg.ManifestFile) bool { manifests = append(manifests, manifest); return false })
	check(err)
	byFile := map[string]iceberg.ManifestFile{}
	for _, manifest := range manifests {
		data, _, err := table.EntriesOf(ctx, func(other iceberg.ManifestFile) bool { return other.FilePath() == manifest.FilePath() })
		check(err)
		for _, file := range icetable.DataFiles(data) {
			byFile[file.FilePath()] = manifest
		}
	}
	return byFile
}

func TestAQueryOpensOnlyTheFilesThatItsFiltersMayMatch(t *testing.T) {
	w := newWarehouse(t)
	table := w.addQuery(nil, `SELECT i::INT AS p, DATE '2023-12-27' + i::INT AS d, d::TIMESTAMPTZ + INTERVAL 5 HOUR AS tz, 'w' || i AS word, {'city': 'c' || i} AS home
		FROM range(10) r(i)`, "p", "d", "home.city")
	for query, want := range map[string]int{
		"FROM t":              10,
		"FROM t WHERE p = $n": 1,
		"FROM t WHERE p IN (1, 2, 3, 4, 5, 6, 7, 70) AND p <> 2":   6,
		"FROM t WHERE NOT (p BETWEEN 1 AND 8) OR p IS NULL":        2,
		"FROM t WHERE tz::DATE = $day":                             1,
		"FROM t WHERE year(tz) = 2023":                             5,
		"FROM t WHERE d < current_date - 100000":                   0,
		"FROM t WHERE word LIKE 'w3%'":                             1,
		"FROM t WHERE home.city = 'c3'":                            1,
		"FROM t WHERE p % 5 = 0 AND word > ''":                     2,
		"FROM t WHERE strftime(d, '%m') = '01'":                    5,
		"FROM t WHERE p = 1 UNION ALL FROM t WHERE p = 2":          2,
		"FROM t a JOIN t b USING (p) WHERE a.p = 3":                1,
		"WITH c AS (FROM t) FROM c a, c b WHERE a.p = 1 AND b.p=2": 2,
		"FROM (FROM t LIMIT 3) WHERE p = 1":                        10,
		"FROM (FROM t USING SAMPLE 3) WHERE p = 1":                 10,
		"FROM t WHERE p = 1 AND random() < 2":                      1,
		"FROM t WHERE p = coalesce(getvariable('n'), 1)":           notPlanned,
		"WITH c AS (FROM t) SELECT p FROM c WHERE tz::DATE = $day": 1,
		"SELECT p FROM (FROM t UNION ALL FROM t) WHERE p = 1":      1,
		"FROM (SELECT tz::DATE AS p FROM t) WHERE p = $day":        1,
		"DESCRIBE t": 0,
	} {
		if _, opened, err := pruned(w.ctx, table, query); err != nil || opened != want {
			t.Errorf("%s opens %d files, want %d (%v)", query, opened, want, err)
		}
	}
	if _, opened, err := pruned(w.ctx, table, "SELECT wrod FROM t"); err == nil || !strings.Contains(err.Error(), "wrod") || opened != 0 {
		t.Errorf("a wrong query opens %d files, and gives %v", opened, err)
	}
}

func TestEachTransformPrunesFilesWithoutBounds(t *testing.T) {
	w := newWarehouse(t)
	for partition, where := range map[string]string{
		"n": "n = 30", "truncate(10, n)": "n = 31", "bucket(61, n)": "n = 30", "truncate(2, word)": "word = '30x'", "bucket(64, word)": "word = '30x'",
		"year(ts)": "year(ts) = 2004", "month(ts)": "ts::DATE = '2004-01-01'", "day(ts)": "ts = '2004-01-01 10:00'", "hour(ts)": "ts > '2004-01-01'",
	} {
		whole := must(Whole(w.ctx, w.addQuery(nil, "SELECT i * 10 AS n, n || 'x' AS word, make_date(2001 + i, 1, 1)::TIMESTAMP AS ts FROM range(4) r(i)", partition)))
		conn, standIn := unpruned(t, whole, ""), standInFor(whole)
		mayMatch := whole.matcher(must(pushdown.Needs(conn, "FROM ("+standIn.SQL+") WHERE "+where, nil, []pushdown.StandIn{standIn}))[0].Rows)
		var kept []int
		for i, file := range whole.Files() {
			z := fileZone(file, whole.table.Metadata())
			z.metrics = zone{}.metrics
			if mayMatch(z) {
				kept = append(kept, i)
			}
		}
		if !slices.Equal(kept, []int{3}) {
			t.Errorf("by %s, %s keeps the files %v", partition, where, kept)
		}
	}
}

func TestAQueryReadsOnlyItsPartitionsManifest(t *testing.T) {
	w := newWarehouse(t)
	table := w.addQuery(nil, "SELECT i * 7 % 400 AS p FROM range(400) r(i)", "p")
	manifests, own := manifestsByFile(w.ctx, table), ""
	for _, file := range must(Whole(w.ctx, table)).Files() {
		if fmt.Sprint(file.Partition()[1000]) == "200" {
			own = manifests[file.FilePath()].FilePath()
		}
	}
	others := map[string]bool{}
	for _, manifest := range manifests {
		if path := manifest.FilePath(); path != own && !others[path] {
			check(os.Remove(path))
			others[path] = true
		}
	}
	if got, _, err := pruned(w.ctx, table, "FROM t WHERE p = 200"); err != nil || len(got) != 1 || len(others) != 2 {
		t.Errorf("without %d other manifests, got %q, %v", len(others), got, err)
	}
}

func TestThePlanAndTheRunSeeOneTime(t *testing.T) {
	w := newWarehouse(t)
	p := Part{}.As(w.addQuery(nil, "SELECT now() AS tz"))
	var planned int64
	source := must(p.deferred(w.ctx, "", true, func(ctx context.Context, need pushdown.Need) (stream.Source, error) {
		planned = need.Rows.Args[0].Args[0].Args[1].Value.(int64)
		time.Sleep(2 * time.Millisecond)
		return p.fromManifests(ctx, need)
	}))
	rows := must(stream.Run(w.ctx, stream.Query{SQL: "SELECT epoch_us(now()) AS n FROM t WHERE tz < now()", Views: []stream.View{{Name: "t", Source: source}}}))
	if got, want := asJSON(rows), fmt.Sprintf(`{"n":%d}`, planned); got != want {
		t.Errorf("the run sees %s, and the plan %s", got, want)
	}
}
