package sqlflow

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/analyzer/internal/ranges"
	"github.com/lakepact/lakepact/internal/analyzer/internal/sqltypes"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/grain"
	"github.com/lakepact/lakepact/parsers/sql"
)

// unnamedSubquery is what DuckDB calls a subquery that has no alias.
const unnamedSubquery = "unnamed_subquery"

func (f *flow) from(item *sql.From, outer *scope) rows {
	switch {
	case item == nil:
		return rows{nonEmpty: true, grain: f.oneRow()}
	case item.Kind == sql.FromJoin:
		return f.join(item, outer)
	case item.Kind == sql.FromTable && item.CTE == nil:
		return f.stored(item)
	}
	r, name := relation{open: true}, ""
	found := (&scope{outer: outer}).foundOutside()
	switch {
	case item.CTE != nil:
		if defined, ok := f.ctes[item.CTE]; ok {
			r = defined
		}
		name = item.CTE.Name.Text
	case item.Kind == sql.FromQuery:
		r, name = f.query(item.Query, f.around(item, outer)), unnamedSubquery
	case item.Kind == sql.FromValues:
		r = f.values(item, outer)
	case item.Kind == sql.FromFunction && f.dialect != nil:
		r, name = f.tableFunctionInDialect(item, outer), item.Function.Name
	case item.Kind == sql.FromFunction:
		r, name = f.tableFunction(item, outer), item.Function.Name
	case item.Kind == sql.FromBrackets:
		f.decline()
		inner := f.from(item.Left, outer)
		r = relation{columns: inner.columns, open: inner.open, placed: inner.placed, nonEmpty: inner.nonEmpty}
		for _, t := range inner.tables {
			r.starred = addInputs(r.starred, t.starred)
		}
	case item.Kind == sql.FromPivot:
		r, name = f.pivot(item, outer), unnamedSubquery
	case item.Query != nil:
		f.readAll(f.query(item.Query, outer))
		f.lose(item.Span, "DESCRIBE and SUMMARIZE")
	}
	t := &table{name: cmp.Or(item.Alias.Text, name), label: item.Alias.Text}
	if item.CTE != nil {
		t.label = name
	}
	r = f.instance(r, item.Columns)
	// A function's arguments are looked up in a scope of their own.
	isCorrelated := (&scope{outer: outer}).foundOutside() > found || item.Kind == sql.FromFunction && readsColumn(item.Function)
	r.nonEmpty = r.nonEmpty && !f.mentions("sample")
	isOneRow := f.fromGrain(item, &r, isCorrelated)
	t.named = f.noteItem(item, "", r)
	out := asRows(t, r)
	out.isCorrelated, out.isOneRow = isCorrelated, isOneRow
	return out
}

func readsColumn(e *sql.Expr) bool {
	return !walk(e, func(e *sql.Expr) bool { return e.Class != sql.Column && e.Class != sql.Subquery })
}

func (f *flow) oneRow() *grain.Rows {
	if !f.Grain {
		return nil
	}
	return grain.Total(nil, true)
}

func asRows(t *table, r relation) rows {
	t.columns, t.open, t.starred = r.columns, r.open, r.starred
	for _, c := range t.columns {
		c.table = t
	}
	return rows{columnSet: columnSet{columns: slices.Clip(r.columns)}, tables: []*table{t}, open: r.open, placed: r.placed, nonEmpty: r.nonEmpty, grain: r.grain}
}

// stored reads one of the query's inputs.
func (f *flow) stored(item *sql.From) rows {
	last := len(item.Path) - 1
	in := f.input(sql.Namespace(item.Path), item.Path[last].Text)
	r := relation{open: in.table.Open || f.spend(len(in.table.Columns)), starred: []*input{in}}
	if f.steps <= maxSteps {
		block := make([]column, len(in.table.Columns))
		r.columns = make([]*column, len(block))
		for i := range block {
			f.born++
			source := &in.table.Columns[i]
			if f.dialect != nil {
				source = f.dialect.input(source)
			} else if holds(source.Type, isString) {
				source = mayBeInfinite(source)
			}
			block[i] = column{name: source.Name, facts: source, born: f.born, input: in, index: i, naming: f.newNaming(in, i)}
			if f.Typer != nil {
				block[i].exact = sqltypes.Column(sqltypes.Of(source.Type))
			}
			r.columns[i] = &block[i]
		}
	}
	if f.Grain && len(r.columns) == len(in.table.Columns) {
		var ids []grain.ID
		r.grain, ids = grain.Load(item.Path[last].Text, in.table)
		for i, c := range r.columns {
			c.id = ids[i]
		}
	}
	f.declineIf(r.open || len(r.columns) == 0 || len(item.Path) > 2 || hasRepeatedName(r.columns))
	if len(item.Columns) > 0 {
		r = f.instance(r, item.Columns)
	}
	label := item.Path[last].Text
	if f.Generated && in.name != "" {
		label = in.name[strings.LastIndexByte(in.name, '.')+1:]
	}
	return asRows(&table{name: cmp.Or(item.Alias.Text, item.Path[last].Text), label: label, stored: true, named: f.noteItem(item, label, r)}, r)
}

func (f *flow) values(item *sql.From, outer *scope) relation {
	// Spark spreads a struct that is a whole row.
	if len(item.Rows) == 0 || f.dialect.is(sql.Spark) && len(item.Rows[0]) == 1 && item.Rows[0][0].Class == sql.Function {
		return relation{open: true}
	}
	out, s := relation{nonEmpty: true}, &scope{dialect: f.dialect, outer: outer}
	for i, first := range item.Rows[0] {
		cells := make([]*facts.Column, 0, len(item.Rows))
		exact := make([]sqltypes.Value, 0, len(item.Rows))
		for _, row := range item.Rows {
			if i < len(row) {
				cells = append(cells, f.eval(row[i], s))
				exact = append(exact, f.valueOf(row[i]))
			}
		}
		c := f.newColumn(f.dialect.valuesName(i), f.settle(setValue(sql.Union, cells), cells))
		c.item, c.exact = first, f.typeOfCells(exact)
		out.add(c)
	}
	return out
}

func (f *flow) tableFunction(item *sql.From, outer *scope) relation {
	call := item.Function
	// A bare word among the arguments may be read as a string, or name an option.
	s := &scope{outer: outer}
	if call.Name != "unnest" {
		s = &scope{outer: &scope{rows: rows{open: true}}}
		if outer != nil {
			s.rows = outer.rows
		}
	}
	args := f.evalAll(call.Args, s)
	var v *facts.Column
	var out relation
	switch {
	case call.Name == "range" || call.Name == "generate_series":
		v = withNulls(derived(args...), facts.NeverNull, facts.Cause{})
		if first, last, ok := seriesEnds(call); ok {
			v.Type, v.Values, out.nonEmpty = whole, ranges.Between(min(first, last), max(first, last)), true
		}
	case call.Name == "unnest" && len(args) == 1:
		v = f.element(args[0], call)
		out.nonEmpty = call.Args[0].Class == sql.Function && call.Args[0].Name == "list_value" && len(call.Args[0].Args) > 0
	default:
		f.lose(item.Span, call.Name+"()")
		return relation{open: true}
	}
	out.add(f.newColumn(call.Name, v))
	out.columns[0].exact = f.typeOfTableFunction(item)
	// An alias without a column list also names the one column.
	if item.Alias.Text != "" && len(item.Columns) == 0 {
		out.columns[0].name = item.Alias.Text
	}
	if item.Ordinality {
		out.add(f.newColumn("ordinality", neverNull))
	}
	return out
}
