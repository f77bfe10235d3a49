package sqlflow

import (
	"slices"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/parsers/sql"
)

// unmatched stands for the rows that an outer join keeps of one side, in which the other side's columns are null.
type unmatched struct {
	join  sql.Join
	cause facts.Cause
	// dropped is set once a condition has taken them out.
	dropped bool
}

// nullIn lists the unmatched rows in which c is always null.
func (c *column) nullIn() []*unmatched {
	all := slices.Clip(c.unmatched)
	for _, pad := range c.pads {
		all = append(all, pad.unmatched...)
	}
	return all
}

// noteUnmatched marks a pad as that of an outer join.
func (f *flow) noteUnmatched(pad *column, j *joining) {
	if f.FindHazards && j.Match != sql.ByPosition {
		pad.unmatched, f.hasUnmatched = []*unmatched{{join: j.Join, cause: pad.facts.Cause}}, true
	}
}

// passUnmatched gives each item of a select list the unmatched rows in which it is null.
func (f *flow) passUnmatched(s *scope, out relation) {
	if !f.hasUnmatched {
		return
	}
	items := map[*sql.Expr]bool{}
	for _, item := range s.query.Select {
		items[item] = findStar(item) == nil
	}
	for _, c := range out.columns {
		if items[c.item] {
			c.unmatched = f.nullIn(c.item, s)
		}
	}
}

func (f *flow) nullIn(e *sql.Expr, s *scope) (all []*unmatched) {
	if c := s.columnOf(e); c != nil {
		return c.nullIn()
	}
	for _, arg := range f.passesNulls(e, s) {
		for _, rows := range f.nullIn(arg, s) {
			if !slices.Contains(all, rows) {
				all = append(all, rows)
			}
		}
	}
	return all
}

// forgetIfShared lets each reader of a CTE filter it as it likes, where another may want the unmatched rows.
func (f *flow) forgetIfShared(cte *sql.CTE, r relation) {
	if !slices.ContainsFunc(r.columns, func(c *column) bool { return c.unmatched != nil }) {
		return
	}
	if f.readers == nil {
		f.readers = map[*sql.CTE]int{}
		f.Tree.Inspect(func(node any) {
			if item, ok := node.(*sql.From); ok {
				f.readers[item.CTE]++
			}
		})
	}
	for i := 0; f.readers[cte] > 1 && i < len(r.columns); i++ {
		r.columns[i].unmatched = nil
	}
}

// findUndoneJoins looks for the parts of a filter that no unmatched row passes. A test for nulls says that this is meant.
func (f *flow) findUndoneJoins(condition *sql.Expr, s *scope) {
	if !f.hasUnmatched || s.outerJoin {
		return
	}
	remedy := "move the condition into that join's ON, let the nulls pass with OR … IS NULL, or write an inner join"
	if s.clause == inOn {
		remedy = laterJoinRemedy
	}
	for _, isMeant := range [...]bool{true, false} {
		for _, part := range conjuncts(condition) {
			if testsOnlyNulls(part) != isMeant {
				continue
			}
			for _, c := range f.provedPresent(part, s) {
				f.dropUnmatched(slices.DeleteFunc(slices.Clone(c.unmatched), func(u *unmatched) bool { return u.dropped || !s.has(u) }), part.Span, remedy, isMeant)
			}
		}
	}
}

const laterJoinRemedy = "make this an outer join too, or that one an inner join"

// provedPresent lists the columns and the pads that hold no null in the rows that pass a condition.
func (f *flow) provedPresent(condition *sql.Expr, s *scope) (present []*column) {
	mark := len(f.trail)
	f.assume(condition, true, s)
	for _, c := range f.trail[mark:] {
		if c.column.unmatched != nil && isNeverNull(c.column.facts) {
			present = append(present, c.column)
		}
	}
	f.undo(mark)
	return present
}

// has reports whether the unmatched rows are among r, and not those of a query around it.
func (r *rows) has(u *unmatched) bool {
	return slices.ContainsFunc(r.tables, func(t *table) bool {
		return slices.ContainsFunc(t.columns, func(c *column) bool { return slices.Contains(c.nullIn(), u) })
	})
}

func testsOnlyNulls(e *sql.Expr) bool {
	if e.Class == sql.Conjunction || e.Op == sql.Not {
		return !slices.ContainsFunc(e.Args, func(part *sql.Expr) bool { return !testsOnlyNulls(part) })
	}
	return e.Op == sql.IsNull || e.Op == sql.IsNotNull || isDistinctTest(e) && isNullConstant(e.Args[1])
}

func (f *flow) dropUnmatched(all []*unmatched, at diag.Span, remedy string, isMeant bool) {
	for _, u := range all {
		if !u.dropped && !isMeant {
			f.hazard(facts.Hazard{Kind: facts.UndoneJoin, At: f.at(at), Subject: u.join.String() + " JOIN", Cause: u.cause, Remedy: remedy})
		}
		u.dropped = true
	}
}

// checkSharedKeys looks at the keys of USING or NATURAL, which no expression compares.
func (f *flow) checkSharedKeys(j *joining) {
	for i := 0; f.FindHazards && i < len(j.keys); i++ {
		left, right, at := j.keys[i][0], j.keys[i][1], j.Span
		if i < len(j.Using) {
			at = j.Using[i].Span
		}
		f.checkMixed(at, f.sideOfColumn(left), f.sideOfColumn(right))
		if j.Join == sql.Inner {
			f.dropUnmatched(slices.Concat(left.nullIn(), right.nullIn()), at, laterJoinRemedy, false)
		}
	}
}
