package icetable_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/apache/iceberg-go"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/iceberg/icetable"
	"github.com/lakepact/lakepact/internal/writemode"
)

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// words has the empty string, and one too long for a bound.
var words = []string{"", "a", "ab", "é", strings.Repeat("é", 40) + "z"}

func randomRows(r *rand.Rand, firstID int64) (rows []row) {
	for id := range r.Int64N(7) {
		rows = append(rows, row{firstID + id, pick(r, nil, new(r.Int32N(9)-4), new(r.Int32N(9)-4)), pick(r, nil, new(pick(r, words...)), new(pick(r, words...)))})
	}
	return rows
}

func idsWhere(rows []row, passes func(row) bool) (ids []int64) {
	for _, r := range rows {
		if passes(r) {
			ids = append(ids, r.ID)
		}
	}
	return ids
}

func TestIcebergGoFindsTheRowsOfEveryVersion(t *testing.T) {
	w, skipped := newWarehouse(t), 0
	for seed := range uint64(6) {
		r := rand.New(rand.NewPCG(seed, 0))
		var version *icetable.Table
		var rows []row
		history := map[*icetable.Table][]row{}
		for step := range int64(6) {
			mode, added := pick(r, writemode.Replace, writemode.Append, writemode.Append, writemode.Append), randomRows(r, 10*step)
			if mode == writemode.Replace {
				rows = nil
			}
			terms := pick(r, nil, []string{}, []string{"n"}, []string{"word"}, []string{"truncate(3, n)", "bucket(2, word)"}, []string{"truncate(1, word)"})
			version, rows = w.write(change(version, mode, terms...), added), slices.Concat(rows, added)
			history[must(w.Load(w.ctx, version.Location()))] = rows
		}
		n, word := r.Int32N(9)-4, pick(r, words...)
		for version, rows := range history {
			w.expect(version, idsWhere(rows, func(row) bool { return true })...)
			for _, c := range []struct {
				filter iceberg.BooleanExpression
				passes func(row) bool
			}{
				{iceberg.LessThanEqual(iceberg.Reference("n"), n), func(r row) bool { return r.N != nil && *r.N <= n }},
				{iceberg.EqualTo(iceberg.Reference("word"), word), func(r row) bool { return r.Word != nil && *r.Word == word }},
				{iceberg.IsNull(iceberg.Reference("word")), func(r row) bool { return r.Word == nil }},
			} {
				kept := w.planned(version, c.filter)
				if lost := idsWhere(rows, func(r row) bool { return c.passes(r) && !slices.Contains(kept, r.ID) }); lost != nil {
					t.Errorf("seed %d, partitioned by %q: %s loses the rows %v", seed, version.PartitionedBy(), c.filter, lost)
				}
				skipped += len(rows) - len(kept)
			}
			count, nulls, exact, err := version.Counts(w.ctx)
			got := fmt.Sprint(count, version.Metadata().Current().Summary["total-records"], nulls["n"], exact, err)
			if want := fmt.Sprint(len(rows), fmt.Sprint(len(rows)), len(idsWhere(rows, func(r row) bool { return r.N == nil })), true, nil); got != want {
				t.Errorf("seed %d: the counts are %s, want %s", seed, got, want)
			}
		}
	}
	if skipped == 0 {
		t.Error("no filter skipped a file")
	}
}

func TestPartitioningIsGivenBackAsItCanBeDeclared(t *testing.T) {
	w := newWarehouse(t)
	first := w.write(change(nil, writemode.Replace, "word", "BUCKET(id, 4)", "truncate(10, n)"), nil)
	if got, want := first.PartitionedBy(), []string{"word", "bucket(4, id)", "truncate(10, n)"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	other := w.write(change(first, writemode.Append, "n"), nil)
	if m := w.write(change(other, writemode.Append, first.PartitionedBy()...), nil).Metadata(); len(m.Specs) != 2 || m.DefaultSpecID != 0 {
		t.Errorf("the default is spec %d of %v", m.DefaultSpecID, m.Specs)
	}
}

func TestKeptRowsLimitTheSchema(t *testing.T) {
	w := newWarehouse(t)
	base := w.write(change(nil, writemode.Replace), rowsOf(1))
	id, n, word := columns[0], columns[1], columns[2]
	for _, c := range []struct {
		columns      []contract.Column
		refused, ids string
	}{
		{[]contract.Column{word, column("n", contract.Int64), id, column("more", contract.Bool)}, "", "map[id:1 more:4 n:2 word:3]"},
		{[]contract.Column{id, n}, "word", "map[id:1 n:2]"},
		{[]contract.Column{id, column("n", contract.String), word}, "n", "map[id:1 n:4 word:3]"},
		{[]contract.Column{id, n, word, {Name: "key", Type: id.Type}}, "key", "map[id:1 key:4 n:2 word:3]"},
	} {
		next := icetable.Change{Name: "t", Base: base, Mode: writemode.Append, Contract: contract.Contract{Columns: c.columns}}
		_, err := w.NewWriter(w.ctx, next)
		if refusal, refused := errors.AsType[*icetable.EvolutionError](err); refused && refusal.Column != c.refused || !refused && (err != nil || c.refused != "") {
			t.Errorf("appending %s: got %v, want a refusal of %q", c.ids, err, c.refused)
		}
		next.Mode = writemode.Replace
		if got := fmt.Sprint(must(iceberg.IndexByName(must(must(w.NewWriter(w.ctx, next)).Commit()).Metadata().Schema()))); got != c.ids {
			t.Errorf("the field ids are %s, want %s", got, c.ids)
		}
	}
}
