package contract

import (
	"slices"
	"testing"
)

func TestDiffOfChecks(t *testing.T) {
	with := func(checks ...Check) Contract { return Contract{Checks: checks} }
	later, atLeast := Check{Name: "order", Condition: "b > a"}, Check{Name: "order", Condition: "b >= a"}
	renamed, moved := Check{Name: "later", Condition: "b > a"}, Check{Name: "order", Condition: "b > a", Place: "s.py:9:1"}
	for name, c := range map[string]struct {
		from, to Contract
		want     []Change
	}{
		"moved":   {with(later), with(moved), nil},
		"added":   {with(), with(later), []Change{{Kind: ConstraintChanged, To: "check order: b > a"}}},
		"removed": {with(later), with(), []Change{{Kind: ConstraintChanged, From: "check order: b > a", Breaking: true}}},
		"changed": {with(later), with(atLeast), []Change{{Kind: ConstraintChanged, From: "check order: b > a", To: "check order: b >= a", Breaking: true}}},
		"renamed": {with(later), with(renamed), []Change{{Kind: ConstraintChanged, From: "check order: b > a"}, {Kind: ConstraintChanged, To: "check later: b > a"}}},
	} {
		if got := Diff(c.from, c.to); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}
