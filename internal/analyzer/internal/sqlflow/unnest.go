package sqlflow

import (
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/parsers/sql"
)

// element is what is known of the items that call takes out of a list.
func (f *flow) element(list *facts.Column, call *sql.Expr) *facts.Column {
	out := withNulls(pickedFrom(list), facts.NullsUnknown, f.cause(call.Span, "it is not known whether this list holds nulls"))
	if list.Type.Kind != contract.List || len(list.Type.Fields) != 1 {
		return out
	}
	element := list.Type.Fields[0]
	out.Type, out.Values = element.Type, list.Values.Part(facts.Element)
	if !element.Nullable {
		out.Nulls, out.Cause = facts.NeverNull, facts.Cause{}
	} else if list.Copy {
		out.Nulls, out.Cause = facts.MaybeNull, f.cause(call.Span, "this list may hold nulls")
	}
	return out
}

// unnested is element in a select list, where several lists are filled with nulls to the longest.
func (f *flow) unnested(list *facts.Column, call *sql.Expr, s *scope) *facts.Column {
	s.unnests = true
	v := f.element(list, call)
	if s.query == nil || !isNeverNull(v) {
		return v
	}
	alone := func(e *sql.Expr) bool {
		return !f.spend(1) && (e == call || !callsUnnest(e.Name))
	}
	for _, item := range slices.Concat(s.query.Select, s.query.Orders) {
		if !walk(item, alone) {
			return f.unknown(v, call, "lists that are unnested together may differ in length")
		}
	}
	return v
}

// unnestItem adds what unnest gives in a select list: one column for a list, and one for each field of a struct.
func (f *flow) unnestItem(e *sql.Expr, s *scope, out *relation) {
	s.unnests = true
	args := f.evalAll(e.Args, s)
	exact := f.typeOfUnnest(e)
	kind, plain := args[0].Type.Kind, len(args) == 1 && len(e.Path) == 0
	add := func(name string, v *facts.Column) *column {
		c := f.newColumn(name, v)
		c.item = e
		out.add(c)
		return c
	}
	switch {
	case plain && (kind == contract.List || exact.Type != nil):
		c := add(e.Alias.Text, f.unnested(args[0], e, s))
		c.castable, c.exact = true, exact
		if e.Alias.Text != "" {
			f.defineAlias(c, e)
			s.addAlias(c)
		}
	case plain && kind == contract.Struct:
		for _, field := range args[0].Type.Fields {
			add(field.Name, f.field(args[0], field.Name, e))
		}
	default:
		f.lose(e.Span, "this unnest")
		out.reopen()
		if e.Alias.Text != "" {
			s.addAlias(f.newColumn(e.Alias.Text, unknown))
		}
	}
}

func isUnnest(function string) bool { return function == "unnest" || function == "unlist" }

// callsUnnest is true of unnest, and of DuckDB's macros around it.
func callsUnnest(function string) bool {
	return isUnnest(function) || function == "generate_subscripts" || function == "regexp_split_to_table"
}
