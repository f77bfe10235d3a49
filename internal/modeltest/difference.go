package modeltest

import (
	"cmp"
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/testfile"
)

// Comparison is how a model's rows differ from those expected.
type Comparison struct {
	Expected, Returned int
	// Missing counts the expected rows that no returned row fits, and Unexpected the returned rows that are left over.
	Missing, Unexpected int
	// Differences shows the first of those, and More says whether there are others.
	Differences []Difference
	More        bool
}

// Difference is an expected row, a returned row, or one of each that are nearly alike. Rows and values are YAML.
type Difference struct {
	// At is the expected row.
	At               diag.Location
	Expected, Actual string
	Columns          []Mismatch
}

// Mismatch is a column in which two rows differ.
type Mismatch struct {
	Name     string `json:"name"`
	Expected string `json:"expected"`
	Actual   string `json:"actual"`
}

const (
	// mostShown bounds the missing rows that are shown, and the unexpected ones.
	mostShown = 20
	// mostPaired bounds the missing rows for which the nearest is sought.
	mostPaired = 200
)

// compare takes the columns that tell rows apart, if any do, and what hides secrets.
func compare(columns []contract.Column, key []string, expected, actual []testfile.Value, hide func(string) string) Comparison {
	row := contract.StructOf(columns...)
	missing, extra := match(row, expected, actual)
	c := Comparison{Expected: len(expected), Returned: len(actual), Missing: len(missing), Unexpected: len(extra)}
	show := func(v testfile.Value, t contract.Type) string { return v.Mapped(hide).Show(t) }
	nearest, isPaired := pair(columns, key, missing[:min(len(missing), mostPaired)], extra)
	for e, wanted := range missing[:min(len(missing), mostShown)] {
		d := Difference{At: wanted.At, Expected: show(wanted, row)}
		if a, ok := nearest[e]; ok {
			d.Actual = show(namedIn(extra[a], wanted), row)
			for i, column := range columns {
				if got := extra[a].Parts[i]; !fits(wanted.Parts[i], got, column.Type) {
					d.Columns = append(d.Columns, Mismatch{column.Name, show(wanted.Parts[i], column.Type), show(got, column.Type)})
				}
			}
		}
		c.Differences = append(c.Differences, d)
	}
	unpaired := 0
	for a, got := range extra {
		if isPaired[a] {
			continue
		}
		unpaired++
		if unpaired <= mostShown {
			c.Differences = append(c.Differences, Difference{Actual: show(namedIn(got, expected...), row)})
		}
	}
	c.More = len(missing) > mostShown || unpaired > mostShown
	return c
}

// namedIn keeps the columns of a row that any of some others names, or all if they name none.
func namedIn(row testfile.Value, others ...testfile.Value) testfile.Value {
	kept := testfile.Value{State: testfile.Present, Parts: make([]testfile.Value, len(row.Parts))}
	hasAny := false
	for i, part := range row.Parts {
		if slices.ContainsFunc(others, func(other testfile.Value) bool { return other.Parts[i].State != testfile.Omitted }) {
			kept.Parts[i], hasAny = part, true
		}
	}
	if !hasAny {
		return row
	}
	return kept
}

// pair gives missing rows the extra rows that agree with them most, the best pairs first. A key's column outweighs all the others.
// Rows that agree in nothing are paired only if they are the only two.
func pair(columns []contract.Column, key []string, missing, extra []testfile.Value) (nearest map[int]int, isPaired map[int]bool) {
	type candidate struct{ e, a, score int }
	var candidates []candidate
	for e, wanted := range missing {
		for a, got := range extra {
			score := 0
			for i, column := range columns {
				switch {
				case wanted.Parts[i].State == testfile.Omitted || !fits(wanted.Parts[i], got.Parts[i], column.Type):
				case slices.Contains(key, column.Name):
					score += len(columns)
				default:
					score++
				}
			}
			if score > 0 || len(missing) == 1 && len(extra) == 1 {
				candidates = append(candidates, candidate{e, a, score})
			}
		}
	}
	slices.SortFunc(candidates, func(x, y candidate) int { return cmp.Or(y.score-x.score, x.e-y.e, x.a-y.a) })
	nearest, isPaired = map[int]int{}, map[int]bool{}
	for _, c := range candidates {
		if _, has := nearest[c.e]; !has && !isPaired[c.a] {
			nearest[c.e], isPaired[c.a] = c.a, true
		}
	}
	return nearest, isPaired
}
