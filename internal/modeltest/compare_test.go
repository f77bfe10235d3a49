package modeltest

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/testfile"
)

var compared = []contract.Column{
	column("id", contract.Int64), column("s", contract.String), column("f", contract.Float64), column("g", contract.Float32),
	{Name: "l", Type: contract.ListOf(column("", contract.Float64))},
	{Name: "m", Type: contract.MapOf(column("", contract.String), column("", contract.Int64))},
}

func TestWhichRowsAreEqual(t *testing.T) {
	for _, c := range []struct {
		expected, actual string
		want             bool
	}{
		{"[]", "[]", true}, {"[]", "[{id: 1}]", false}, {"[{}]", "[]", false},
		{"[{id: 1}, {id: 1}]", "[{id: 1}, {id: 2}]", false}, {"[{id: 1}]", "[{id: 1}, {id: 1}]", false},
		{"[{id: 1}, {id: 1, s: a}]", "[{id: 1, s: a}, {id: 1, s: b}]", true},
		{"[{s: null}]", "[{s: ''}]", false}, {"[{s: null}]", "[{s: null}]", true}, {"[{f: 0}]", "[{f: null}]", false},
		{"[{f: 0.3}]", "[{f: 0.30000000000000004}]", true}, {"[{f: 1}]", "[{f: 1.00000001}]", false}, {"[{g: 1}]", "[{g: 1.0000001}]", true},
		{"[{f: 0}]", "[{f: 5.5e-17}]", true}, {"[{f: 0}]", "[{f: 1e-11}]", false}, {"[{f: 1e-20}]", "[{f: 2e-20}]", false},
		{"[{f: .nan}]", "[{f: .nan}]", true}, {"[{f: 0}]", "[{f: .nan}]", false}, {"[{f: 1e308}]", "[{f: .inf}]", false}, {"[{f: 0}]", "[{f: .inf}]", false},
		{"[{l: [1, 2]}]", "[{l: [2, 1]}]", false}, {"[{l: [0.3]}]", "[{l: [0.30000000000000004]}]", true}, {"[{l: []}]", "[{l: null}]", false},
		{"[{m: {a: 1, b: 2}}]", "[{m: {b: 2, a: 1}}]", true}, {"[{m: {a: 1}}]", "[{m: {a: 1, b: 2}}]", false}, {"[{m: {a: 1, b: 2}}]", "[{m: {a: 2, b: 1}}]", false},
	} {
		got := compare(compared, nil, readRows(c.expected, compared), readRows(c.actual, compared), strings.Clone)
		if (len(got.Differences) == 0) != c.want || (got.Missing+got.Unexpected == 0) != c.want {
			t.Errorf("%s against %s: got %+v", c.expected, c.actual, got)
		}
	}
}

func TestRowsOfOneKeyArePaired(t *testing.T) {
	expected, actual := readRows("[{id: 1, s: a, f: 1}, {id: 2, s: b, f: 2}]", compared), readRows("[{id: 2, s: a, f: 1}, {id: 1, s: b, f: 2}]", compared)
	for key, want := range map[string]string{"id": `[{s "a" "b"} {f 1 2}]`, "": "[{id 1 2}]"} {
		if got := compare(compared, []string{key}, expected, actual, strings.Clone); fmt.Sprint(got.Differences[0].Columns) != want {
			t.Errorf("with the key %q: got %+v", key, got.Differences)
		}
	}
}

// mostPairs tries every way to pair the rows.
func mostPairs(expected, actual []testfile.Value) int {
	if len(expected) == 0 {
		return 0
	}
	most := mostPairs(expected[1:], actual)
	for a := range actual {
		if fits(expected[0], actual[a], contract.StructOf(compared...)) {
			most = max(most, 1+mostPairs(expected[1:], slices.Delete(slices.Clone(actual), a, a+1)))
		}
	}
	return most
}

func TestMatchingFindsTheMostPairs(t *testing.T) {
	rows := func(values ...string) *rapid.Generator[[]testfile.Value] {
		return rapid.SliceOfN(rapid.Custom(func(r *rapid.T) testfile.Value {
			row := testfile.Value{State: testfile.Present, Parts: make([]testfile.Value, len(compared))}
			for i := range 3 {
				if text := rapid.SampledFrom(values).Draw(r, "value"); text != "" {
					row.Parts[i] = testfile.Of(text)
				}
			}
			return row
		}), 0, 6)
	}
	rapid.Check(t, func(r *rapid.T) {
		expected, actual := rows("", "", "1", "2").Draw(r, "expected"), rows("1", "2").Draw(r, "actual")
		missing, extra := match(contract.StructOf(compared...), expected, actual)
		if want := mostPairs(expected, actual); len(missing) != len(expected)-want || len(extra) != len(actual)-want {
			r.Fatalf("%d are missing and %d extra, with %d pairs to find", len(missing), len(extra), want)
		}
	})
}
