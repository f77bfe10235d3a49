package rowcheck

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/contract"
)

func TestACheckThatStillHoldsBreaksNothing(t *testing.T) {
	with := func(conditions string) (c contract.Contract) {
		for i, condition := range strings.Split(conditions, "; ") {
			c.Checks = append(c.Checks, contract.Check{Name: strconv.Itoa(i), Condition: condition})
		}
		return c
	}
	for _, c := range []struct {
		from, to string
		breaks   bool
	}{
		{"a >= 0", "a>=0", false},
		{"a IS NULL OR a > b", "((A is null or a > b))", false},
		{"a > 0", "a < 9 AND a > 0", false},
		{"a > 0 AND b > 0", "b > 0; a > 0", false},
		{"a OR b", "c AND (d AND (a OR b))", false},
		{"a BETWEEN 1 AND 2", "a BETWEEN 1 AND 2 AND b", false},
		{"s.end > 0", "s.end > 0 AND b", false},
		{"a > year AND s.b > 0", `"A" > "year" AND "s"."b" > 0`, false},
		{`"a" > 0`, "a > 0", false},
		{"a OR true", `a OR "true"`, true},
		{"a = 'b'", `a = "b"`, true},
		{"a > 0 AND b > 0", "a > 0", true},
		{"a > 0", "a >= 0", true},
		{"a = 'x'", "a = 'X'", true},
		{"a", "a AND b OR c", true},
		{"a", "(a AND b) OR (c)", true},
		{"a", "NOT (a AND b)", true},
		{"a", "(b AND a) IS NULL", true},
		{"b", "c BETWEEN a AND b", true},
		{"b", "CASE WHEN a AND b AND c THEN d END", true},
		{"b", "CASE WHEN s.end AND b AND c THEN d END", true},
	} {
		changes := Diff(with(c.from), with(c.to))
		if got := slices.ContainsFunc(changes, func(c contract.Change) bool { return c.Breaking }); got != c.breaks || len(changes) == 0 {
			t.Errorf("%s to %s: got %v", c.from, c.to, changes)
		}
	}
}
