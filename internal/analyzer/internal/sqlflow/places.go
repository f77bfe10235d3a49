package sqlflow

import (
	"cmp"
	"maps"
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/grain"
	"github.com/lakepact/lakepact/parsers/sql"
)

// places gathers what an editor shows besides columns. Code that is followed again replaces what it noted before.
type places struct {
	// relations are keyed by the span of their name, and members by theirs.
	relations map[diag.Span]*facts.Relation
	members   map[diag.Span]*member
	stars     map[*sql.Expr]facts.Table
	alike     [][]*column
}

type member struct {
	facts.Member
	// naming is that of the column which takes its name from the field, or nil.
	naming *naming
}

func newPlaces() places {
	return places{relations: map[diag.Span]*facts.Relation{}, members: map[diag.Span]*member{}, stars: map[*sql.Expr]facts.Table{}}
}

// tableOf gives some columns as an editor shows them.
func (f *flow) tableOf(r relation) facts.Table {
	out := facts.Table{Open: r.open}
	var ids []grain.ID
	for _, c := range r.columns {
		if c.name == "" {
			out.Open = true
			continue
		}
		out.Columns, ids = append(out.Columns, f.describe(c)), append(ids, c.id)
	}
	out.Grain, _ = r.grain.Conclude(out, ids, nil, sql.SameName)
	return out
}

func (f *flow) relationAt(name sql.Ident) *facts.Relation {
	if f.relations[name.Span] == nil {
		f.relations[name.Span] = &facts.Relation{Name: name.Text, At: f.at(name.Span), Whole: f.at(name.Span)}
	}
	return f.relations[name.Span]
}

func (f *flow) noteCTE(cte *sql.CTE, r relation) {
	if !f.Detail || cte.Name.IsZero() {
		return
	}
	noted := f.relationAt(cte.Name)
	noted.IsCTE, noted.Table = true, f.tableOf(r)
	noted.Whole.End = max(noted.Whole.End, cte.Query.Span.End)
	if rest := f.Tree.Text[noted.Whole.End:]; rest != "" && rest[0] == ')' {
		noted.Whole.End++
	}
}

// noteItem gives the relation that qualifies an item's columns, or nil if that is a table's own name.
// stored is the name of the input that it reads, if any.
func (f *flow) noteItem(item *sql.From, stored string, r relation) (named *facts.Relation) {
	if !f.Detail {
		return nil
	}
	if item.CTE != nil && !item.CTE.Name.IsZero() && len(item.Path) > 0 {
		named = f.relationAt(item.CTE.Name)
		f.mention(named, item.Path[len(item.Path)-1].Span)
	}
	if item.Alias.IsZero() {
		return named
	}
	named = f.relationAt(item.Alias)
	named.Table = f.tableOf(r)
	if item.Span.Contains(item.Alias.Start) {
		named.Whole = f.at(item.Span)
	}
	named.Of = stored
	if item.CTE != nil {
		named.Of = item.CTE.Name.Text
	}
	return named
}

func (f *flow) mention(r *facts.Relation, at diag.Span) {
	if r != nil && !at.IsZero() {
		r.Mentions = append(r.Mentions, f.at(at))
	}
}

// noteQualifier finds the relation before a column's name, or that is named as a whole row.
func (f *flow) noteQualifier(e *sql.Expr, m meaning, s *scope) {
	switch {
	case m.row != nil && m.row.named != nil:
		f.mention(m.row.named, e.Path[0].Span)
		m.row.named.Shown = f.at(e.Span)
		return
	case len(e.Path) == 1, m.alias, m.column != nil && m.part != 1:
		return
	}
	for at := cmp.Or(m.scope, s); at != nil && at.parameter(e.Path[0].Text) == nil; at = at.outer {
		t := at.table(e.Path[0].Text)
		if t == nil {
			continue
		}
		f.mention(t.named, e.Path[0].Span)
		if t.named != nil && f.Tree.Outline.ColumnsFromData {
			t.named.Shown = f.at(e.Span)
		}
		return
	}
}

// noteExcluded finds the relation in an entry such as EXCLUDE (t.x).
func (f *flow) noteExcluded(option sql.StarColumn, s *scope) {
	i := f.Tree.TokenAt(option.Name.Start)
	if t := s.table(option.Table); f.Detail && option.Table != "" && t != nil && i >= 2 {
		f.mention(t.named, f.Tree.Tokens[i-2].Span)
	}
}

func (f *flow) noteStar(item *sql.Expr, made relation) {
	if f.Detail {
		f.stars[item] = f.tableOf(made)
	}
}

// noteMember takes a name, or a string with its quotes, that picks or makes a field of a struct.
func (f *flow) noteMember(parent contract.Type, name sql.Ident, v *facts.Column, defines bool) {
	i := findField(parent, name.Text)
	if !f.Detail || i < 0 || name.IsZero() {
		return
	}
	if f.Tree.Text[name.Start] == '\'' && name.End-name.Start > 2 {
		name.Start, name.End = name.Start+1, name.End-1
	}
	known := facts.Column{Name: parent.Fields[i].Name, Type: parent.Fields[i].Type, Nulls: v.Nulls, Cause: v.Cause}
	f.members[name.Span] = &member{Member: facts.Member{Use: facts.Use{At: f.at(name.Span), Column: known, Defines: defines}, Struct: parent}}
}

// nameAfterField notes that an item with no alias, such as address.city, names its column after a field.
func (f *flow) nameAfterField(c *column, item *sql.Expr) {
	if m := f.members[item.Path[len(item.Path)-1].Span]; m != nil {
		c.naming = &naming{origin: m.At.Span}
		m.naming = c.naming
	}
}

// noteAlike notes columns that are paired by name. A nil one stands for a branch that lacks it.
func (f *flow) noteAlike(columns []*column) {
	columns = slices.DeleteFunc(columns, func(c *column) bool { return c == nil || c.naming == nil })
	if len(columns) > 1 {
		f.alike = append(f.alike, columns)
	}
}

// noteRepeatedAlias pairs the aliases that the branches of a set operation give one column, where they agree.
func (f *flow) noteRepeatedAlias(branches []relation, i int) {
	if !f.Detail {
		return
	}
	var aliased []*column
	for _, branch := range branches {
		columns := branch.positioned()
		if i < len(columns) && columns[i].naming != nil && !columns[i].naming.origin.IsZero() && sql.SameName(columns[i].name, branches[0].columns[i].name) {
			aliased = append(aliased, columns[i])
		}
	}
	f.noteAlike(aliased)
}

func (f *flow) finishPlaces(out facts.Inference) (all facts.Places) {
	if !f.Detail {
		return all
	}
	byStart := func(a, b diag.Span) int { return a.Start - b.Start }
	for _, at := range slices.SortedFunc(maps.Keys(f.members), byStart) {
		m := f.members[at]
		m.Output = cmp.Or(m.naming, &naming{}).output
		all.Members = append(all.Members, m.Member)
	}
	for _, at := range slices.SortedFunc(maps.Keys(f.relations), byStart) {
		r := *f.relations[at]
		slices.SortFunc(r.Mentions, func(a, b diag.Location) int { return a.Start - b.Start })
		r.Mentions = slices.Compact(r.Mentions)
		all.Relations = append(all.Relations, r)
	}
	for _, columns := range f.alike {
		ties := make([]facts.Tie, len(columns))
		for i, c := range columns {
			ties[i] = facts.Tie{Column: c.name, Input: c.naming.input, Output: c.naming.output, Origin: f.originOf(c.naming)}
		}
		all.Alike = append(all.Alike, ties)
	}
	all.Expressions, all.Draft = f.expressions(out.Output), out.Output
	f.findDoubts(all, out.Uses)
	return all
}

// expressions lists those that were followed. The output has the binder's word on the types that the typer declined.
func (f *flow) expressions(output facts.Table) (all []facts.Expression) {
	bound := map[diag.Span]contract.Type{}
	for _, c := range output.Columns {
		bound[c.Expr.Span] = c.Type
	}
	listed := map[*sql.Expr]bool{}
	f.Tree.Inspect(func(node any) {
		e, isExpr := node.(*sql.Expr)
		if !isExpr || e.Span.IsZero() || listed[e] {
			return
		}
		listed[e] = true
		one := facts.Expression{At: f.at(e.Span), Word: f.at(e.Span)}
		if table, isStar := f.stars[e]; isStar {
			one.Table = &table
		} else if e.ID != 0 && f.seen[e.ID] != nil && e.Class != sql.Broken && findStar(e) == nil {
			one.Column = f.describe(&column{facts: f.seen[e.ID], exact: f.valueOf(e)})
		} else {
			return
		}
		if !one.Column.Type.Known() {
			one.Column.Type = bound[e.Span]
		}
		all = append(all, one)
	})
	return all
}
