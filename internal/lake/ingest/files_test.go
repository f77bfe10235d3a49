package ingest_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/datafile"
	"github.com/lakepact/lakepact/internal/iceberg/icetable"
	"github.com/lakepact/lakepact/internal/lake/ingest"
)

func (l *lake) load(content string, options ...option) (*icetable.Table, error) {
	request := ingest.Request{Change: icetable.Change{Name: "public.t", Contract: contract.Contract{AllowExtra: true}}}
	for _, set := range options {
		set(&request)
	}
	path := filepath.Join(l.t.TempDir(), "rows")
	l.check(os.WriteFile(path, []byte(content), 0o600))
	result, err := ingest.Files(l.ctx, l.Warehouse, request, []string{path}, datafile.Options{})
	return result.Table, err
}

func TestFirstValuesGiveTheType(t *testing.T) {
	l := newLake(t)
	table := must(l.load(`{"id": 1, "a": null, "b": null, "s": {"x": null, "y": 1}}`))
	table = must(l.load(`{"id": 2}`, appending(table)))
	table = must(l.load(`{"id": 3, "a": 5, "b": [true], "s": {"x": 1.5}}`, appending(table)))
	l.expect(table, "SELECT id, a + 1, b[1], s.x * 2, s.y FROM t ORDER BY id", "1,NULL,NULL,NULL,1 2,NULL,NULL,NULL,NULL 3,6,true,3.0,NULL")

	table = must(l.load("id,day\n2,2026-01-31\n", overwriting(must(l.load("id,day\n1,\n2,\n")), "id = 2")))
	l.expect(table, "SELECT id, day + 1 FROM t ORDER BY id", "1,NULL 2,2026-02-01")
}

func TestStringsThatKeepTheirType(t *testing.T) {
	l := newLake(t)
	const empty = "id,a\n1,\n"
	for why, base := range map[string]*icetable.Table{
		"has a value":    must(l.load("id,a\n2,x\n", appending(must(l.load(empty))))),
		"was typed":      l.write("SELECT 1::BIGINT AS id, NULL::VARCHAR AS a"),
		"is a partition": must(l.load(empty, by("a"))),
	} {
		if got := l.query(must(l.load("id,a\n3,5\n", appending(base))), "SELECT typeof(a) FROM t WHERE id = 3"); got != "VARCHAR" {
			t.Errorf("a column that %s became %s", why, got)
		}
	}
	if _, err := l.load("id\n2\n", appending(must(l.load(empty)))); err == nil || !strings.Contains(err.Error(), "would be dropped") {
		t.Errorf("got %v", err)
	}
}
