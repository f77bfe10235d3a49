package scan

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/iceberg-go"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/internal/duck/stream"
	"github.com/lakepact/lakepact/internal/iceberg/icetable"
)

var sampleColumns = []contract.Column{
	column("id", contract.Int64), column("n", contract.Int32), column("word", contract.String),
	column("day", contract.Date32), column("flag", contract.Bool), column("x", contract.Float64),
}

// randomTable is written in two appends, which may be partitioned differently.
func (w warehouse) randomTable(r *rand.Rand) (Part, []row) {
	rows := make([]row, 24)
	for id := range rows {
		rows[id] = row{
			"id": id, "n": pick[any](r, nil, -2147483648, -1, 0, 7), "word": pick[any](r, nil, "", "NULL", "it's", "7", "É"),
			"day": pick[any](r, nil, "1969-12-31", "2024-02-29"), "flag": pick[any](r, nil, true, false), "x": pick[any](r, nil, 0.1, -2.5),
		}
	}
	table := w.add(nil, sampleColumns, rows[:12], "n", "word", pick(r, "day", "month(day)"), pick(r, "flag", "x"))
	later := pick(r, nil, nil, []string{"word", "n"}, []string{"truncate(5, n)", "word", "day"})
	return must(Whole(w.ctx, w.add(table, sampleColumns, rows[12:], later...))), rows
}

func randomCondition(r *rand.Rand, depth int) string {
	if depth == 0 {
		return pick(r,
			"n < 0", "n = -2147483648", "n IN (0, NULL)", "n IS NULL", "n::VARCHAR = word", "word = ''", "word = 'it''s'", "word IS NULL",
			"word = 'NULL'", "lower(word) LIKE 'é%'", "word = $word", "try(word::INT) > 0", "day < '1970-01-01'", "year(day) = 2024", "flag",
			"x = 0.1", "id % 2 = 0", "try(id > 5)", "coalesce(n, id) > 3", "n IN (SELECT -1)", "id IS NULL")
	}
	a, b := randomCondition(r, depth-1), randomCondition(r, r.IntN(depth))
	return fmt.Sprintf(pick(r, "(%s) AND (%s)", "(%s) OR (%s)", "NOT (%s) AND (%s)", "(%s) IS DISTINCT FROM (%s)", "CASE WHEN %s THEN %s ELSE true END"), a, b)
}

func randomFilter(r *rand.Rand) Filter {
	return Filter{SQL: randomCondition(r, r.IntN(3)), Params: []duck.Parameter{{Name: "word", Kind: contract.String, Text: "it's"}}}
}

// passing asks DuckDB about the rows as values, with no file between.
func (w warehouse) passing(rows []row, filter Filter) (ids []int64) {
	var values []string
	for _, r := range rows {
		var cells []string
		for _, column := range sampleColumns {
			cell := "NULL"
			if value := r[column.Name]; value != nil {
				cell = duck.Literal(fmt.Sprint(value))
			}
			cells = append(cells, stream.Cast(cell, column.Type))
		}
		values = append(values, "("+strings.Join(cells, ", ")+")")
	}
	result := must(stream.Run(w.ctx, stream.Query{
		SQL: "SELECT id FROM (VALUES " + strings.Join(values, ", ") + ") v(id, n, word, day, flag, x) WHERE " + filter.SQL + " ORDER BY id", Params: filter.Params,
	}))
	defer result.Release()
	for result.Next() {
		ids = append(ids, result.RecordBatch().Column(0).(*array.Int64).Int64Values()...)
	}
	check(result.Err())
	return ids
}

func TestPruningNeverDropsAMatchingRow(t *testing.T) {
	w, pruned := newWarehouse(t), 0
	for seed := range uint64(5) {
		r := rand.New(rand.NewPCG(seed, 0))
		whole, rows := w.randomTable(r)
		for range 7 {
			filter := randomFilter(r)
			if got, want := w.ids(whole, filter), w.passing(rows, filter); !slices.Equal(got, want) {
				t.Errorf("seed %d: %s gives %v, want %v", seed, filter.SQL, got, want)
			}
			if len(whole.prune(w.ctx, filter).data) < len(whole.data) {
				pruned++
			}
		}
	}
	if pruned < 5 {
		t.Errorf("only %d filters dropped a file", pruned)
	}
}

// An overwrite drops the touched files, and writes again the rows of the mixed ones that fail its filter.
func TestSplitKeepsExactlyTheRowsThatFailAFilter(t *testing.T) {
	w := newWarehouse(t)
	for seed := range uint64(5) {
		r := rand.New(rand.NewPCG(seed, 1))
		whole, rows := w.randomTable(r)
		filter := randomFilter(r)
		touched, mixed, err := whole.Split(w.ctx, filter)
		check(err)
		others := slices.DeleteFunc(whole.Files(), func(file iceberg.DataFile) bool { return slices.Contains(touched, file) })
		got := slices.Concat(w.ids(Loose(whole.table, others), Filter{}), w.ids(mixed, filter.Not()))
		slices.Sort(got)
		filter.SQL = "NOT coalesce(" + filter.SQL + ", false)"
		if want := w.passing(rows, filter); !slices.Equal(got, want) {
			t.Errorf("seed %d: %s gives %v, want %v", seed, filter.SQL, got, want)
		}
	}
}

func TestStoredFilterHasOnlyTheParametersThatItUses(t *testing.T) {
	w := newWarehouse(t)
	encoded := Filter{SQL: "id = $id -- not $token", Params: []duck.Parameter{
		{Name: "id", Kind: contract.Int64, Text: "2"}, {Name: "token", Kind: contract.String, Text: "secret"},
	}}.Encode()
	if !json.Valid([]byte(encoded)) || strings.Contains(encoded, "secret") {
		t.Errorf("it is stored as %s", encoded)
	}
	table := w.add(nil, sampleColumns[:1], []row{{"id": 1}, {"id": 2}}, "id")
	data, _, err := table.Entries(w.ctx)
	check(err)
	for i, want := range []bool{false, true} {
		if got := must(matches(w.ctx, table, icetable.DataFiles(data[i:i+1]), encoded)); got != want {
			t.Errorf("file %d matches: %t, want %t", i, got, want)
		}
	}
}
