package modeltest

import (
	"math"
	"slices"
	"strconv"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/testfile"
)

// Two floats are equal within so much of the larger. An expected zero, of which no part is any use, takes nearZero of that as the limit.
const (
	tolerance64, tolerance32 = 1e-9, 1e-6
	nearZero                 = 1e-3
)

// fits reports whether a value is the expected one, in all that the test names of it.
func fits(expected, actual testfile.Value, t contract.Type) bool {
	switch {
	case expected.State == testfile.Omitted:
		return true
	case expected.State != actual.State || len(expected.Parts) != len(actual.Parts):
		return false
	case t.Kind.IsFloat() && expected.Text != actual.Text:
		return isClose(expected.Text, actual.Text, t.Kind)
	}
	for i, part := range expected.Parts {
		var ok bool
		switch t.Kind {
		case contract.Struct:
			ok = fits(part, actual.Parts[i], t.Fields[i].Type)
		case contract.List:
			ok = fits(part, actual.Parts[i], t.Fields[0].Type)
		default:
			ok = slices.ContainsFunc(actual.Parts, func(entry testfile.Value) bool { return fits(part, entry, contract.StructOf(t.Fields...)) })
		}
		if !ok {
			return false
		}
	}
	return expected.Text == actual.Text
}

func isClose(expected, actual string, kind contract.Kind) bool {
	a, _ := strconv.ParseFloat(expected, 64)
	b, _ := strconv.ParseFloat(actual, 64)
	tolerance, size := tolerance64, max(math.Abs(a), math.Abs(b))
	if kind == contract.Float32 {
		tolerance = tolerance32
	}
	if a == 0 {
		size = nearZero
	}
	return !math.IsInf(size, 0) && math.Abs(a-b) <= tolerance*size
}

// matching pairs as many expected rows as it can with rows that fit them. Taking the first that
// fits would not do, since rows may name different columns.
type matching struct {
	row              contract.Type
	expected, actual []testfile.Value
	// candidates has, for each expected row, the rows that agree with it in the columns that compare exactly.
	candidates [][]int
	// owner has the expected row of each actual one, or -1.
	owner   []int
	visited []bool
}

// match gives the rows of each side that are left over.
func match(row contract.Type, expected, actual []testfile.Value) (missing, extra []testfile.Value) {
	m := &matching{row: row, expected: expected, actual: actual, owner: slices.Repeat([]int{-1}, len(actual)), visited: make([]bool, len(actual))}
	m.findCandidates()
	for e := range expected {
		if m.place(e) {
			clear(m.visited)
		} else {
			missing = append(missing, expected[e])
		}
	}
	for a, owner := range m.owner {
		if owner < 0 {
			extra = append(extra, actual[a])
		}
	}
	return missing, extra
}

func (m *matching) findCandidates() {
	indexes := map[string]map[string][]int{}
	for _, row := range m.expected {
		var exact []int
		shape := ""
		for i, column := range m.row.Fields {
			if kind := column.Type.Kind; row.Parts[i].State != testfile.Omitted && !kind.IsFloat() && !kind.IsNested() {
				exact, shape = append(exact, i), shape+" "+strconv.Itoa(i)
			}
		}
		if indexes[shape] == nil {
			indexes[shape] = map[string][]int{}
			for a, other := range m.actual {
				key := keyText(other, exact)
				indexes[shape][key] = append(indexes[shape][key], a)
			}
		}
		m.candidates = append(m.candidates, indexes[shape][keyText(row, exact)])
	}
}

// place gives an expected row a free row, or one whose owner can take another.
func (m *matching) place(e int) bool {
	for _, a := range m.candidates[e] {
		if m.owner[a] < 0 && fits(m.expected[e], m.actual[a], m.row) {
			m.owner[a] = e
			return true
		}
	}
	for _, a := range m.candidates[e] {
		if m.visited[a] || !fits(m.expected[e], m.actual[a], m.row) {
			continue
		}
		m.visited[a] = true
		if m.place(m.owner[a]) {
			m.owner[a] = e
			return true
		}
	}
	return false
}
