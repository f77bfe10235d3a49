package rowdiff

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/internal/iceberg/icetable"
)

// choices has each column's values as SQL. The spellings in one inner list are the same value.
var choices = [][][]string{
	{{"0"}, {"1"}, {"2"}},
	{{"0"}, {"1"}, {"2"}, {"3"}, {"4"}, {"5"}, {"NULL::INT"}},
	{{"0::DOUBLE", "'-0.0'::DOUBLE"}, {"'nan'::DOUBLE", "-('nan'::DOUBLE)"}, {"NULL::DOUBLE"}, {"1.5::DOUBLE"}},
	{{"''"}, {"NULL::VARCHAR"}, {"'NULL'"}},
	{{"MAP {'a': [1], 'b': []}", "MAP {'b': [], 'a': [1]}"}, {"MAP {'a': [1], 'b': [NULL]}"}, {"NULL::MAP(VARCHAR, INT[])"}},
}

var names = []string{"part", "id", "number", "text", "nested"}

// plainRow has an index into choices for each column.
type plainRow [5]int

// version is a table beside the rows that it should hold.
type version struct {
	table *icetable.Table
	rows  []plainRow
}

func randomRow(r *rand.Rand) (row plainRow) {
	for i := range row {
		row[i] = r.IntN(len(choices[i]))
	}
	return row
}

func valuesOf(r *rand.Rand, rows []plainRow) string {
	var tuples []string
	for _, row := range append([]plainRow{{}}, rows...) { // The first gives the types, also where there is no other.
		var values []string
		for i, choice := range row {
			values = append(values, choices[i][choice][r.IntN(len(choices[i][choice]))])
		}
		tuples = append(tuples, "("+strings.Join(values, ", ")+")")
	}
	return "FROM (VALUES " + strings.Join(tuples, ", ") + ") v(" + strings.Join(names, ", ") + ") OFFSET 1"
}

// edited drops, repeats and alters some rows, adds one, and shuffles them.
func edited(r *rand.Rand, rows []plainRow) []plainRow {
	next := []plainRow{randomRow(r)}
	for _, row := range rows {
		switch column := r.IntN(len(row)); r.IntN(8) {
		case 0:
			continue
		case 1:
			next = append(next, row)
		case 2, 3, 4:
			row[column] = randomRow(r)[column]
		}
		next = append(next, row)
	}
	r.Shuffle(len(next), func(i, j int) { next[i], next[j] = next[j], next[i] })
	return next
}

func (l lake) step(r *rand.Rand, v version, key option) version {
	part := r.IntN(3)
	inside := func(row plainRow) bool { return row[0] == part }
	switch r.IntN(3) {
	case 0:
		rows := edited(r, v.rows[:min(2, len(v.rows))])
		return version{l.write(valuesOf(r, rows), appending(v.table), key), slices.Concat(v.rows, rows)}
	case 1:
		rows := slices.DeleteFunc(edited(r, v.rows), func(row plainRow) bool { return !inside(row) })
		table := l.write(valuesOf(r, rows), overwriting(v.table, fmt.Sprint("part = ", part)), key)
		return version{table, append(slices.DeleteFunc(slices.Clone(v.rows), inside), rows...)}
	}
	rows := edited(r, v.rows)
	return version{l.write(valuesOf(r, rows), replacing(v.table), key), rows}
}

// counts is a Result without its samples.
type counts struct {
	added, removed, changed, repeated int64
	byColumn                          [5]int64
}

func compareInMemory(from, to []plainRow, key []string) (c counts) {
	var removed []plainRow
	added := slices.Clone(to)
	for _, row := range from {
		if i := slices.Index(added, row); i >= 0 {
			added = slices.Delete(added, i, i+1)
		} else {
			removed = append(removed, row)
		}
	}
	byKey := map[plainRow][2][]plainRow{}
	for side, rows := range [][]plainRow{removed, added} {
		for _, row := range rows {
			id := row
			for i, name := range names {
				if len(key) > 0 && !slices.Contains(key, name) {
					id[i] = 0
				}
			}
			sides := byKey[id]
			sides[side] = append(sides[side], row)
			byKey[id] = sides
		}
	}
	for sides := range maps.Values(byKey) {
		old, next := sides[0], sides[1]
		if len(old) != 1 || len(next) != 1 {
			c.removed, c.added = c.removed+int64(len(old)), c.added+int64(len(next))
			c.repeated += int64(min(len(old), len(next), 1))
			continue
		}
		c.changed++
		for i := range names {
			if old[0][i] != next[0][i] {
				c.byColumn[i]++
			}
		}
	}
	return c
}

func TestRandomHistoriesAgreeWithAComparisonInMemory(t *testing.T) {
	l := newLake(t)
	var seen counts
	for seed := range uint64(32) {
		r := rand.New(rand.NewPCG(seed, 0))
		key := [][]string{nil, {"id"}, {"part", "id"}, {"id", "number", "text"}}[seed%4]
		var base version
		for range 10 {
			base.rows = append(base.rows, randomRow(r))
		}
		base.table = l.write(valuesOf(r, base.rows), by([]string{"part", "text"}[r.IntN(2)]), keyed(key...))
		from, to := base, l.step(r, base, keyed(key...))
		if r.IntN(2) == 0 {
			from = l.step(r, base, keyed(key...))
		}
		result := l.compare(from.table, to.table)
		got := counts{added: result.Added, removed: result.Removed, changed: result.Changed, repeated: result.RepeatedKeys}
		for _, column := range result.Columns {
			got.byColumn[slices.Index(names, column.Name)] = column.Changed
		}
		if want := compareInMemory(from.rows, to.rows, key); got != want {
			t.Errorf("seed %d: got %+v, want %+v\nfrom %v\nto %v", seed, got, want, from.rows, to.rows)
		}
		if seed%3 == 0 {
			// The same rows in other files, which are all read, give the same samples.
			expect(t, l.compare(from.table, l.write(valuesOf(r, to.rows), keyed(key...))), result.String())
		}
		seen.changed, seen.repeated = seen.changed+got.changed, seen.repeated+got.repeated
	}
	if seen.changed == 0 || seen.repeated == 0 {
		t.Errorf("the histories are too tame: %+v", seen)
	}
}
