package sqlflow

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/parsers/sql"
)

// sessionValues are functions that are written without brackets.
var sessionValues = []string{
	"current_catalog", "current_date", "current_role", "current_schema", "current_time", "current_timestamp", "current_user",
	"localtime", "localtimestamp", "session_user", "user",
}

// reference follows a column's name, and the struct fields after it.
func (f *flow) reference(e *sql.Expr, s *scope) *facts.Column {
	m := s.resolve(e.Path)
	if m.scope != nil {
		m.scope.found++
	}
	switch {
	case m.column != nil:
		m.column.markRead()
		if f.Detail {
			f.noteUse(f.partOf(e, m.part), m.column, false)
		}
		v := m.column.value()
		if m.part == 0 {
			v = m.column.unqualified()
		}
		if m.alias && m.scope.folding && !m.scope.readsAllRows() {
			return unknownFrom(v)
		}
		for part := m.part + 1; part < len(e.Path); part++ {
			f.checkField(v, e.Path[part], func() diag.Span { return f.partOf(e, part) })
			v = f.field(v, e.Path[part], e)
		}
		return v
	case m.item != nil:
		f.noteEarlyUse(e, m)
	case m.row != nil:
		return f.wholeRow(m.row)
	case len(e.Path) == 1 && slices.Contains(sessionValues, sql.Fold(e.Path[0])) && !m.unknown:
		return neverNull
	case m.unknown && slices.ContainsFunc(m.scope.parameters, func(p string) bool { return sql.SameName(p, e.Path[0]) }):
		return unknownFrom()
	case !m.unknown:
		f.unresolved(e, m, s)
	}
	return unknown
}

// readsAllRows reports whether the select list sees the same rows as aggregates and windows do.
func (s *scope) readsAllRows() bool {
	return s.query != nil && s.query.Having == nil && s.query.Qualify == nil
}

func (f *flow) wholeRow(t *table) *facts.Column {
	f.readAll(relation{columns: t.columns, starred: t.starred})
	names, values := make([]string, len(t.columns)), make([]*facts.Column, len(t.columns))
	for i, c := range t.columns {
		names[i], values[i] = c.name, c.facts
	}
	row := unknownFrom(values...)
	if t.open {
		row.Traced, row.Infinite, row.InnerNull = false, true, true
		return row
	}
	row.Parts = facts.PartsOf(names, values)
	return row
}

// unknownFrom is a value of which nothing is known but what it is made from.
func unknownFrom(from ...*facts.Column) *facts.Column {
	return withNulls(derived(from...), facts.NullsUnknown, facts.Cause{})
}

// unresolved reports a name that means nothing. The binder words an unknown
// qualifier, and an alias that is used too early, better than this could.
func (f *flow) unresolved(e *sql.Expr, m meaning, s *scope) {
	name := e.Path[m.part]
	if m.lacking != nil {
		f.missing(name, f.partOf(e, m.part), []*table{m.lacking}, nil)
		return
	}
	if len(e.Path) > 1 || e.Span.IsZero() {
		return
	}
	var tables []*table
	var aliases []string
	for at := s; at != nil; at = at.outer {
		item := at.aliased(name)
		if item != nil && (e.Span.Start < item.Span.Start || e.Span.End > item.Span.End) {
			return
		}
		if len(tables) == 0 {
			tables = at.tables
		}
		for _, c := range at.aliases {
			aliases = append(aliases, c.name)
		}
	}
	f.missing(name, f.partOf(e, 0), tables, aliases)
}

// maxSuggestions bounds the problems that look for the nearest name, which costs a pass over all names.
const maxSuggestions = 100

func (f *flow) missing(name string, at diag.Span, tables []*table, candidates []string) {
	var labels []string
	for _, t := range tables {
		if !slices.Contains(labels, t.label) {
			labels = append(labels, t.label)
		}
		for _, c := range t.columns {
			if len(f.problems) < maxSuggestions && c.name != "" {
				candidates = append(candidates, c.name)
			}
		}
	}
	if slices.Contains(labels, "") {
		labels = nil
	}
	problem := diag.NoColumn(f.at(at), name, labels...).Suggest(name, candidates, sql.Spell)
	if len(f.problems) < maxSuggestions && f.looksLikeString(at) {
		fix := diag.Fix{Title: "Change to a string", Edits: []diag.Edit{{Location: problem.Location, Text: "'" + strings.ReplaceAll(name, "'", "''") + "'"}}}
		problem.Help, problem.Fixes = "double quotes name a column; a string takes single quotes", append([]diag.Fix{fix}, problem.Fixes...)
	}
	f.problems = append(f.problems, problem)
}

// looksLikeString reports whether a name is in double quotes where a value usually stands.
func (f *flow) looksLikeString(at diag.Span) bool {
	i := f.tokenAt(at.Start)
	if i == len(f.tokens) || f.tokens[i].Kind != sql.QuotedName {
		return false
	}
	for f.is(i-1, ",") && i > 1 && f.tokens[i-2].Kind == sql.QuotedName {
		i -= 2
	}
	return f.is(i-1, "=", ">", "like", "ilike", "then", "else") || f.is(i-1, "(") && f.is(i-2, "in")
}

// extract follows a.b and a[b].
func (f *flow) extract(e *sql.Expr, args []*facts.Column) *facts.Column {
	switch kind := args[0].Type.Kind; {
	case len(args) == 2 && (kind == contract.Struct || kind == contract.Unknown && args[0].Parts != nil) && isText(e.Args[1]):
		return f.field(args[0], e.Args[1].Name, e)
	case kind == contract.List || kind == contract.Map:
		return f.maybe(pickedFrom(args[0], args[1:]...), e, "this index or key may find nothing")
	case kind == contract.String && e.Op == sql.Index && args[0].Copy:
		return derived(args...)
	}
	return f.unknown(derived(args...), e, "it is not known whether this part can be null")
}

func findField(t contract.Type, name string) int {
	if t.Kind != contract.Struct {
		return -1
	}
	return slices.IndexFunc(t.Fields, func(field contract.Column) bool { return sql.SameName(field.Name, name) })
}

func (f *flow) field(parent *facts.Column, name string, e *sql.Expr) *facts.Column {
	v := derived(parent)
	v.TakePart(parent, name)
	i := findField(parent.Type, name)
	if i < 0 {
		return f.unknown(v, e, fmt.Sprintf("it is not known whether the field %q can be null", name))
	}
	field := parent.Type.Fields[i]
	v.Type = field.Type
	if parent.Copy {
		v.Infinite = holds(v.Type, isString)
	}
	if field.Nullable && v.Nulls != facts.MaybeNull {
		return f.maybe(v, e, fmt.Sprintf("the field %q may be null", field.Name))
	}
	return v
}

func (f *flow) checkField(parent *facts.Column, name string, at func() diag.Span) {
	if parent.Type.Kind != contract.Struct || findField(parent.Type, name) >= 0 {
		return
	}
	var names []string
	for _, field := range parent.Type.Fields {
		names = append(names, field.Name)
	}
	f.problems = append(f.problems, diag.New(diag.UnknownColumn, f.at(at()), "this struct has no field %q", name).Suggest(name, names, sql.Spell))
}
