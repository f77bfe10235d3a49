package sqlflow

import (
	"slices"

	"github.com/lakepact/lakepact/parsers/sql"
)

// WriteOut gives the items that mean the same as a star in a select list, or nil if some column is unknown or cannot be named.
func WriteOut(request Request, star *sql.Expr) []string {
	f := newFlow(request)
	f.writing = star
	f.query(f.Tree.Root, nil)
	if f.steps > maxSteps {
		return nil
	}
	return f.written
}

// itemsOf writes what a star has picked.
func (f *flow) itemsOf(star *sql.Expr, all expansion, s *scope) (items []string) {
	if all.open || star.Alias.Text != "" {
		return nil
	}
	for _, p := range all.picks {
		item, name := f.nameOfPick(star, p.column, s), p.column.name
		if i := slices.IndexFunc(star.Star.Replace, func(option sql.StarColumn) bool { return option.Value == p.column.item }); i >= 0 {
			at := star.Star.Replace[i].Value.Span
			item, name = f.Tree.Text[at.Start:at.End], ""
		}
		if item == "" {
			return nil
		}
		if p.name != name {
			item += " AS " + f.Tree.Dialect.Spell(p.name)
		}
		items = append(items, item)
	}
	return items
}

// nameOfPick names a column that a star has picked, with its table if the query has several. It is "" if no name would do.
func (f *flow) nameOfPick(star *sql.Expr, c *column, s *scope) string {
	isOnly := func(columns []*column) bool {
		return !slices.ContainsFunc(columns, func(other *column) bool { return other != c && sql.SameName(other.name, c.name) })
	}
	name, t := f.Tree.Dialect.Spell(c.name), c.table
	isShared := slices.Contains(s.shared.columns, c)
	switch {
	case c.name == "":
		return ""
	case star.Path != nil && (t == nil || isOnly(t.columns)):
		return f.Tree.Text[star.Path[0].Start:star.Path[len(star.Path)-1].End] + "." + name
	case star.Path == nil && isOnly(s.columns) && (isShared || len(s.tables) == 1 || t == nil || t.name == unnamedSubquery):
		return name
	case isShared || t == nil || t.name == unnamedSubquery || t.name == "" || !isOnly(t.columns):
		return ""
	case slices.ContainsFunc(s.tables, func(other *table) bool { return other != t && sql.SameName(other.name, t.name) }):
		return ""
	}
	return f.Tree.Dialect.Spell(t.name) + "." + name
}
