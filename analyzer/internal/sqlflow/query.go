package sqlflow

import (
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/parsers/sql"
)

func (f *flow) query(q *sql.Query, outer *scope) relation {
	if f.spend(1) {
		return relation{open: true}
	}
	for _, cte := range q.CTEs {
		f.define(cte, outer)
	}
	var out relation
	switch {
	case q.Kind == sql.SelectQuery:
		out = f.selectQuery(q, outer)
	case q.Kind == sql.SetQuery && len(q.Branches) > 0:
		out = f.setQuery(q, outer)
	default:
		out = relation{open: true}
	}
	if q.Distinct {
		f.readAll(out)
	}
	// A limit or a sample may leave nothing.
	out.nonEmpty = out.nonEmpty && len(q.Others) == 0 && !f.Tree.Outline.Volatile
	for _, e := range q.Others {
		f.eval(e, &scope{outer: outer, rows: rows{open: true}})
	}
	return out
}

func (f *flow) define(cte *sql.CTE, outer *scope) {
	if f.ctes == nil {
		f.ctes = map[*sql.CTE]relation{}
	}
	if q := cte.Query; q.Kind == sql.RecursiveQuery && len(q.Branches) == 2 {
		f.recurse(cte, outer)
		return
	}
	f.ctes[cte] = f.instance(f.query(cte.Query, outer), cte.Columns)
}

// recurse follows a recursive CTE's second branch until another round changes nothing.
func (f *flow) recurse(cte *sql.CTE, outer *scope) {
	const rounds = 8
	for _, inner := range cte.Query.CTEs {
		f.define(inner, outer)
	}
	known := f.instance(f.query(cte.Query.Branches[0], outer), cte.Columns)
	f.readAll(known)
	problems, uses, scopes := len(f.problems), len(f.uses), len(f.scopes)
	for round := 0; ; round++ {
		for _, c := range known.columns {
			c.facts = withValues(c.facts, facts.Values{})
			c.facts.Parts = nil
			if c.facts.Type.Kind.IsNested() {
				c.facts.Type = contract.Type{}
			}
			if cte.Keyed || round == rounds {
				c.facts = unknown
			}
		}
		f.problems, f.uses, f.scopes = f.problems[:problems], f.uses[:uses], f.scopes[:scopes]
		f.ctes[cte] = known
		next := f.combine(sql.Union, []relation{known, f.query(cte.Query.Branches[1], outer)})
		if cte.Keyed || round == rounds || slices.EqualFunc(known.columns, next.columns, settled) {
			return
		}
		known = next
	}
}

func settled(before, after *column) bool {
	a, b := before.facts, after.facts
	return a.Nulls == b.Nulls && a.Traced == b.Traced && a.Copy == b.Copy && len(a.Sources) == len(b.Sources) && a.Type.Kind == b.Type.Kind &&
		a.Infinite == b.Infinite && a.InnerNull == b.InnerNull
}

func (f *flow) setQuery(q *sql.Query, outer *scope) relation {
	branches := make([]relation, len(q.Branches))
	for i, branch := range q.Branches {
		branches[i] = f.query(branch, outer)
	}
	var out relation
	if q.Op == sql.UnionByName {
		out = f.combineByName(branches)
	} else {
		out = f.combine(q.Op, branches)
	}
	// An ordering may also name any branch's columns and expressions.
	s := &scope{outer: outer, rows: rows{columnSet: columnSet{columns: out.columns}, open: true}}
	for _, e := range q.Orders {
		f.eval(e, s)
	}
	return out
}

// combine joins the branches of a set operation column by column.
func (f *flow) combine(op sql.Op, branches []relation) relation {
	first := branches[0]
	out := relation{open: first.open, placed: first.placed}
	for _, branch := range branches {
		f.readAll(branch)
		out.nonEmpty = out.nonEmpty || branch.nonEmpty && op == sql.Union
	}
	for i, c := range first.columns {
		values := make([]*facts.Column, len(branches))
		for j, branch := range branches {
			values[j] = unknown
			if columns := branch.positioned(); i < len(columns) && i < len(first.positioned()) {
				values[j] = columns[i].facts
			}
		}
		out.add(f.merged(c, setValue(op, values)))
	}
	return out
}

func (f *flow) merged(first *column, v *facts.Column) *column {
	c := f.carry(first)
	c.facts, c.castable, c.input = v, false, nil
	return c
}

func setValue(op sql.Op, branches []*facts.Column) *facts.Column {
	all := facts.Either(branches...)
	if !all.Type.Known() && slices.ContainsFunc(branches, func(v *facts.Column) bool { return v.Type.Kind == contract.String }) {
		// The other branches become text, in DuckDB's own format.
		all.Values = facts.Values{}
	}
	if op == sql.Union {
		return &all
	}
	// The rows are the first branch's, cast to the type that all share.
	out := *branches[0]
	out.Copy = out.Copy && all.Type.Equal(out.Type)
	out.Type = all.Type
	if !out.Type.Known() {
		out.Values = all.Values
	}
	out.Values.Loose, out.InnerNull = true, all.InnerNull
	if op == sql.Intersect {
		out.Sources, out.Traced, out.Copy, out.Parts = all.Sources, all.Traced, all.Copy, all.Parts
		if slices.ContainsFunc(branches, func(v *facts.Column) bool { return v.Nulls == facts.NeverNull }) {
			out.Nulls, out.Cause = facts.NeverNull, facts.Cause{}
		}
	}
	return &out
}

func (f *flow) combineByName(branches []relation) relation {
	var out relation
	var names columnSet
	sets := make([]columnSet, len(branches))
	unnamed := make([]bool, len(branches))
	for i, branch := range branches {
		f.readAll(branch)
		sets[i].columns, unnamed[i] = branch.columns, branch.open
		out.nonEmpty = out.nonEmpty || branch.nonEmpty
		for _, c := range branch.columns {
			unnamed[i] = unnamed[i] || c.name == ""
			if c.name != "" && names.find(c.name) == nil {
				names.columns = append(names.columns, c)
			}
		}
	}
	if slices.Contains(unnamed, true) {
		out.reopen()
	}
	for _, first := range names.columns {
		if f.spend(len(branches)) {
			break
		}
		values := make([]*facts.Column, len(branches))
		for i := range sets {
			switch c := sets[i].find(first.name); {
			case c != nil:
				values[i] = c.facts
			case unnamed[i]:
				values[i] = unknown
			default:
				values[i] = f.null(itemSpan(first), "another branch of UNION BY NAME lacks this column")
			}
		}
		out.add(f.merged(first, setValue(sql.Union, values)))
	}
	return out
}
