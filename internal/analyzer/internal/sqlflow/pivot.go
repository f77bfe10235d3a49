package sqlflow

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/parsers/sql"
)

func (f *flow) pivot(item *sql.From, outer *scope) relation {
	defer f.undo(len(f.trail))
	s := &scope{dialect: f.dialect, outer: outer, rows: f.from(item.Left, outer), placement: placement{pivots: true}}
	s.ungrouped, s.unwindowed = len(f.trail), len(f.trail)
	p := item.Pivot
	if len(p.Groups) == 0 {
		for _, t := range s.tables {
			f.readAll(relation{columns: t.columns, starred: t.starred})
		}
	}
	if len(p.Values) > 0 {
		return f.unpivot(item, s)
	}
	var keys []*sql.Expr
	for _, on := range p.On {
		keys = append(keys, on.Keys...)
	}
	chosenBy := derived(f.evalAll(keys, s)...)
	f.checkHeadings(p, s)
	cells := f.evalAll(p.Aggregates, s)
	out := f.pivotGroups(item, s, slices.Concat(keys, p.Aggregates))
	headings := pivotHeadings(p)
	if headings == nil || len(cells) == 0 {
		f.lose(item.Span, "this PIVOT")
		out.reopen()
		return out
	}
	for _, heading := range headings {
		for i, cell := range cells {
			v := withNulls(derived(cell, chosenBy), cell.Nulls, cell.Cause)
			if cell.Nulls == facts.MaybeNull {
				v.Cause = f.cause(p.Aggregates[i].Span, "a cell of this PIVOT may have no rows")
			}
			name := heading
			if alias := p.Aggregates[i].Alias.Text; alias != "" {
				name += "_" + alias
			}
			out.add(f.newColumn(name, v))
		}
	}
	return out
}

// pivotGroups returns the columns that a PIVOT groups by: those listed, or all that it does not use.
func (f *flow) pivotGroups(item *sql.From, s *scope, used []*sql.Expr) (out relation) {
	for _, name := range item.Pivot.Groups {
		c := f.carry(f.key(&s.rows, name))
		out.add(c)
	}
	if len(out.columns) > 0 {
		return out
	}
	taken := map[string]bool{}
	plain := !s.open
	for _, e := range used {
		walk(e, func(e *sql.Expr) bool {
			if e.Class == sql.Column {
				taken[sql.Fold(e.Path[len(e.Path)-1].Text)] = true
			}
			plain = plain && e.Class != sql.Star && e.Filter == nil && len(e.Orders) == 0 && len(e.Path) < 2
			return true
		})
	}
	if !plain {
		return relation{open: true}
	}
	for _, c := range s.columns {
		if !taken[sql.Fold(c.name)] {
			out.add(f.carry(c))
		}
	}
	return out
}

// pivotHeadings names the columns that a PIVOT spreads into, or returns nil where that takes DuckDB's own formatting.
func pivotHeadings(p *sql.Pivot) (headings []string) {
	if len(p.On) != 1 || len(p.Aggregates) > 1 && slices.ContainsFunc(p.Aggregates, func(e *sql.Expr) bool { return e.Alias.Text == "" }) {
		return nil
	}
	for _, entry := range p.On[0].Entries {
		number, _ := strconv.Atoi(entry.Name)
		verbatim := isText(entry) && entry.Name != "" || entry.Op == sql.Integer && strconv.Itoa(number) == entry.Name
		if entry.Alias.Text == "" && !verbatim {
			return nil
		}
		headings = append(headings, cmp.Or(entry.Alias.Text, entry.Name))
	}
	return headings
}

func (f *flow) unpivot(item *sql.From, s *scope) relation {
	p := item.Pivot
	plain := !s.open && len(p.Values) == 1 && len(p.On) == 1 && len(p.On[0].Names) == 1
	gathered := map[*column]bool{}
	var cells []*facts.Column
	var labels []facts.Literal
	for _, on := range p.On {
		for _, entry := range on.Entries {
			// An entry may also name a column in a string.
			f.each(entry, s, func() {
				cells = append(cells, f.eval(entry, s))
				c := s.columnOf(entry)
				plain = plain && c != nil && c.name != ""
				if plain {
					gathered[c] = true
					labels = append(labels, facts.Literal{Value: contract.Text(cmp.Or(entry.Alias.Text, c.name)), At: f.at(entry.Span)})
				}
			})
		}
	}
	if !plain {
		f.lose(item.Span, "this UNPIVOT")
		return relation{open: true}
	}
	var out relation
	for _, c := range s.columns {
		if !gathered[c] {
			out.add(f.carry(c))
		}
	}
	label := withValues(neverNull, facts.Only(labels...))
	label.Type = contract.Of(contract.String)
	cell := setValue(sql.Union, cells)
	if !p.IncludeNulls {
		cell.Nulls, cell.Cause = facts.NeverNull, facts.Cause{}
	}
	out.add(f.newColumn(p.On[0].Names[0].Text, label))
	f.defineName(out.columns[len(out.columns)-1], p.On[0].Names[0])
	out.add(f.newColumn(p.Values[0].Text, cell))
	f.defineName(out.columns[len(out.columns)-1], p.Values[0])
	return out
}
