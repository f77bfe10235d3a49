package sqlflow

import (
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/sqltypes"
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
	if q.Kind == sql.Select {
		out = f.selectQuery(q, outer)
	} else {
		out = f.setQuery(q, outer)
	}
	if q.Open {
		out.reopen()
	}
	if q.Distinct {
		f.readAll(out)
	}
	// A limit or a sample may leave nothing.
	out.nonEmpty = out.nonEmpty && len(q.Limits) == 0 && !f.Tree.Outline.Volatile
	for _, e := range q.Limits {
		f.eval(e, &scope{dialect: f.dialect, outer: outer, rows: rows{open: true}})
		f.checkLimit(e)
	}
	f.limitGrain(q, &out)
	f.keepOutput(q, out)
	return out
}

func (f *flow) define(cte *sql.CTE, outer *scope) {
	if f.ctes == nil {
		f.ctes = map[*sql.CTE]relation{}
	}
	if cte.Recursive {
		f.decline()
		f.recurse(cte, outer)
		f.noteCTE(cte, f.ctes[cte])
		return
	}
	found := (&scope{outer: outer}).foundOutside()
	r := f.instance(f.query(cte.Query, outer), cte.Columns)
	if (&scope{outer: outer}).foundOutside() > found {
		r.grain = nil // What is constant for one row around it is not for all.
	}
	// USING KEY may fold the rows of a key, even where nothing recurs.
	for i, c := range r.columns {
		if mayFoldByKey(cte, c) {
			r.columns[i], r.grain = f.newColumn(c.name, unknown), nil
		}
	}
	f.noteCTE(cte, r)
	f.forgetIfShared(cte, r)
	f.ctes[cte] = r
}

// recurse follows a recursive CTE's second branch until another round changes nothing.
func (f *flow) recurse(cte *sql.CTE, outer *scope) {
	const rounds = 8
	for _, inner := range cte.Query.CTEs {
		f.define(inner, outer)
	}
	known := f.instance(f.query(cte.Query.Branches[0], outer), cte.Columns)
	known.grain = nil
	f.readAll(known)
	suspects, uses, scopes := len(f.suspects), len(f.uses), len(f.scopes)
	for round := 0; ; round++ {
		for _, c := range known.columns {
			c.facts = withValues(c.facts, facts.Values{})
			c.facts.Parts = nil
			if c.facts.Type.Kind.IsNested() {
				c.facts.Type = contract.Type{}
			}
			if mayFoldByKey(cte, c) || round == rounds {
				c.facts = unknown
			}
		}
		f.suspects, f.uses, f.scopes = f.suspects[:suspects], f.uses[:uses], f.scopes[:scopes]
		f.ctes[cte] = known
		next := f.combine(cte.Query, []relation{known, f.query(cte.Query.Branches[1], outer)})
		for i, c := range next.columns {
			if mayFoldByKey(cte, known.columns[i]) {
				known.columns[i].exact, c.facts = sqltypes.Value{}, unknown
			}
			c.exact = known.columns[i].exact // Each round is cast to the types of the first.
		}
		if round == rounds || slices.EqualFunc(known.columns, next.columns, settled) {
			return
		}
		known = next
	}
}

// mayFoldByKey reports whether an aggregate of USING KEY may take a column's place. It may be named after any column but a key.
func mayFoldByKey(cte *sql.CTE, c *column) bool {
	isPlain := func(key *sql.Expr) bool { return key.Class == sql.Column && len(key.Path) == 1 && key.Alias.Text == "" }
	isKey := func(key *sql.Expr) bool { return isPlain(key) && sql.SameName(key.Path[0].Text, c.name) }
	return !slices.ContainsFunc(cte.Keys, isKey) && slices.ContainsFunc(cte.Keys, func(key *sql.Expr) bool { return !isPlain(key) })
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
	if q.Kind == sql.UnionByName {
		out = f.combineByName(branches)
	} else {
		out = f.combine(q, branches)
	}
	f.setGrain(q, branches, &out)
	// An ordering may also name any branch's columns and expressions.
	s := &scope{dialect: f.dialect, outer: outer, rows: rows{columnSet: columnSet{columns: out.columns}, open: true}}
	for _, e := range q.Orders {
		f.eval(e, s)
		f.declineIf(!f.namesOutput(e, &out))
	}
	return out
}

// combine joins the branches of a set operation column by column.
func (f *flow) combine(q *sql.Query, branches []relation) relation {
	f.checkWidths(q, branches)
	first, op := branches[0], q.Kind
	if op == sql.UnionByName {
		op = sql.Union
	}
	out := relation{open: first.open, placed: first.placed}
	for _, branch := range branches {
		f.readAll(branch)
		out.nonEmpty = out.nonEmpty || branch.nonEmpty && op == sql.Union
	}
	for i, c := range first.columns {
		values, types := make([]*facts.Column, len(branches)), make([]sqltypes.Value, len(branches))
		for j, branch := range branches {
			values[j] = unknown
			if columns := branch.positioned(); i < len(columns) && i < len(first.positioned()) {
				values[j], types[j] = columns[i].facts, columns[i].exact
			}
		}
		f.noteRepeatedAlias(branches, i)
		out.add(f.merged(c, f.settle(setValue(op, values), values), f.sharedType(types)))
	}
	return out
}

func (f *flow) merged(first *column, v *facts.Column, exact sqltypes.Value) *column {
	c := f.carry(first)
	c.unmatched = nil
	c.facts, c.exact, c.castable, c.input, c.numbers = v, exact, false, nil, false
	return c
}

func setValue(op sql.QueryKind, branches []*facts.Column) *facts.Column {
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
		f.declineIf(hasRepeatedName(branch.columns))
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
		values, types := make([]*facts.Column, len(branches)), make([]sqltypes.Value, len(branches))
		paired := make([]*column, len(sets))
		for i := range sets {
			paired[i] = sets[i].find(first.name)
			switch c := paired[i]; {
			case c != nil:
				values[i], types[i] = c.facts, c.exact
			case unnamed[i]:
				values[i] = unknown
			default:
				values[i] = f.null(itemSpan(first), "another branch of UNION BY NAME lacks this column")
				types[i] = sqltypes.Column(sqltypes.Null)
			}
		}
		f.noteAlike(paired)
		out.add(f.merged(first, setValue(sql.Union, values), f.sharedType(types)))
	}
	return out
}
