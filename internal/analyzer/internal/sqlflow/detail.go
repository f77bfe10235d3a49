package sqlflow

import (
	"cmp"
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/parsers/sql"
)

// naming is shared by all the columns that carry one name unchanged, so that a
// rename finds them together. It exists only when an editor asks.
type naming struct {
	input  contract.ColumnRef
	output string
	// origin is where the query makes the name, if it does.
	origin diag.Span
}

type use struct {
	at      diag.Span
	column  facts.Column
	naming  *naming
	defines bool
	// awaits is the item whose alias this names before the select list is followed.
	awaits *sql.Expr
}

func (f *flow) newNaming(in *input, index int) *naming {
	switch {
	case !f.Detail:
		return nil
	case in == nil || in.name == "":
		return &naming{}
	}
	return &naming{input: contract.ColumnRef{Table: in.name, Column: in.table.Columns[index].Name}}
}

// describe returns a column as an editor shows it. Only a copy's type and an exact one are certain.
func (f *flow) describe(c *column) facts.Column {
	out := *c.value()
	out.Parts = nil
	out.Name = c.name
	if f.dialect != nil {
		out.Type = f.dialect.shown(out.Type)
	} else if !out.Copy && c.input == nil {
		out.Type = contract.Type{}
	}
	if c.exact.IsSettled() && !out.Type.Equal(c.exact.Type.Contract) {
		out.Type = c.exact.Type.Contract
	}
	if span := itemSpan(c); !span.IsZero() && c.input == nil {
		out.At, out.Expr = f.at(cmp.Or(c.written, c.item.Whole())), diag.Location{}
	}
	return out
}

func (f *flow) noteUse(at diag.Span, c *column, defines bool) {
	if f.Detail && !at.IsZero() {
		f.uses = append(f.uses, use{at: at, column: f.describe(c), naming: c.naming, defines: defines})
	}
}

func (f *flow) noteEarlyUse(e *sql.Expr, m meaning) {
	if f.Detail && !e.Span.IsZero() {
		f.uses = append(f.uses, use{at: e.Path[m.part].Span, awaits: m.item})
	}
}

// defineName gives a column the naming of a name that the query makes.
func (f *flow) defineName(c *column, name sql.Ident) {
	if f.Detail {
		c.naming = &naming{origin: name.Span}
		f.noteUse(name.Span, c, true)
	}
}

func (f *flow) originOf(name *naming) diag.Location {
	if name.origin.IsZero() {
		return diag.Location{}
	}
	return f.at(name.origin)
}

// defineAlias gives an aliased item its own naming.
func (f *flow) defineAlias(c *column, item *sql.Expr) {
	if !f.Detail || item.Span.IsZero() {
		return
	}
	f.defineName(c, item.Alias)
	if f.aliased == nil {
		f.aliased = map[*sql.Expr]*column{}
	}
	f.aliased[item] = c
}

func (f *flow) finishUses() []facts.Use {
	var uses []facts.Use
	for _, u := range f.uses {
		if u.awaits != nil {
			c := f.aliased[u.awaits]
			if c == nil {
				continue
			}
			u.column, u.naming = f.describe(c), c.naming
		}
		name := cmp.Or(u.naming, &naming{})
		uses = append(uses, facts.Use{At: f.at(u.at), Column: u.column, Input: name.input, Output: name.output, Defines: u.defines, Origin: f.originOf(name)})
	}
	slices.SortStableFunc(uses, func(a, b facts.Use) int { return a.At.Start - b.At.Start })
	return slices.CompactFunc(uses, func(a, b facts.Use) bool { return a.At == b.At && a.Input == b.Input && a.Origin == b.Origin })
}

// noteScope lists the tables that a SELECT can name: its own, then those of the queries around it.
func (f *flow) noteScope(s *scope) {
	if !f.Detail {
		return
	}
	stretch := f.at(s.query.Span)
	for at := s; at != nil; at = at.outer {
		for _, t := range at.tables {
			listed := facts.Scope{At: stretch, Qualifier: t.name, Table: facts.Table{Open: t.open}}
			if t.name == unnamedSubquery {
				listed.Qualifier = ""
			}
			for _, c := range t.columns {
				if c.name != "" && !f.spend(1) {
					listed.Table.Columns = append(listed.Table.Columns, f.describe(c))
				}
			}
			f.scopes = append(f.scopes, listed)
		}
	}
}

func itemSpan(c *column) diag.Span {
	if c.item == nil {
		return diag.Span{}
	}
	return c.item.Span
}
