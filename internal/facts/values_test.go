package facts_test

import (
	"slices"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/facts"
)

var whole = contract.Of(contract.Int64)

func admits(v facts.Values, n int64) bool {
	number := func(value contract.Value) int64 { n, _ := strconv.ParseInt(value.Text, 10, 64); return n }
	listed := slices.ContainsFunc(v.Known, func(known facts.Literal) bool { return number(known.Value) == n })
	return (listed || !v.Closed) && (v.Min == nil || n >= number(*v.Min)) && (v.Max == nil || n <= number(*v.Max))
}

// narrowed applies random conditions both to Values and to a real set of numbers.
func narrowed(t *rapid.T) (v facts.Values, rows []int64) {
	rows = []int64{-4, -3, -2, -1, 0, 1, 2, 3, 4}
	for range rapid.IntRange(0, 3).Draw(t, "conditions") {
		a, b := rapid.Int64Range(-3, 3).Draw(t, "a"), rapid.Int64Range(-3, 3).Draw(t, "b")
		list := []facts.Literal{{Value: contract.Int(a)}, {Value: contract.Int(b)}}
		op := rapid.SampledFrom([]string{"in", "not in", "<", "<=", ">", ">="}).Draw(t, "op")
		switch op {
		case "in":
			v = v.Among(whole, list...)
		case "not in":
			v = v.Except(whole, list...)
		default:
			v = v.Bounded(whole, op, contract.Int(a))
		}
		rows = slices.DeleteFunc(rows, func(n int64) bool {
			return !map[string]bool{"in": n == a || n == b, "not in": n != a && n != b, "<": n < a, "<=": n <= a, ">": n > a, ">=": n >= a}[op]
		})
	}
	return v, rows
}

func TestNoRealValueIsRuledOut(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, rowsA := narrowed(t)
		b, rowsB := narrowed(t)
		union := facts.Union(a, b)
		for _, n := range rowsA {
			if !admits(a, n) {
				t.Fatalf("%+v rules out %d", a, n)
			}
		}
		for _, n := range append(rowsA, rowsB...) {
			if !admits(union, n) {
				t.Fatalf("the union %+v rules out %d", union, n)
			}
		}
	})
}

func TestEitherKeepsNestedNulls(t *testing.T) {
	full := &facts.Column{Type: contract.ListOf(contract.Column{Type: whole}), Nulls: facts.NeverNull}
	holed := &facts.Column{Type: contract.ListOf(contract.Column{Type: whole, Nullable: true})}
	either := facts.Either(full, holed)
	if !either.Type.Fields[0].Nullable || full.Type.Fields[0].Nullable || either.Nulls != facts.NullsUnknown {
		t.Errorf("got %+v from %+v", either, full)
	}
}
