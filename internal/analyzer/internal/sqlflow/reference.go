package sqlflow

import (
	"fmt"
	"slices"

	"github.com/lakepact/lakepact/contract"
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
	f.typeReference(e, m, s)
	if f.Detail {
		f.noteQualifier(e, m, s)
	}
	switch {
	case m.column != nil:
		m.column.markRead()
		if f.Detail {
			f.noteUse(e.Path[m.part].Span, m.column, false)
		}
		v := m.column.value()
		if m.part == 0 {
			v = m.column.unqualified()
		}
		if m.alias && m.scope.folding && !m.scope.readsAllRows() {
			return unknownFrom(v)
		}
		if m.alias && len(f.trail) > m.scope.unwindowed && v.Values.HasEvidence() {
			v = withValues(v, v.Values.Doubted()) // It was followed before the conditions around this use.
		}
		for part := m.part + 1; part < len(e.Path); part++ {
			f.checkField(v, e.Path[part], e)
			parent := v.Type
			v = f.field(v, e.Path[part].Text, e)
			f.noteMember(parent, e.Path[part], v, false)
		}
		return v
	case m.item != nil:
		f.noteEarlyUse(e, m)
	case m.row != nil:
		return f.wholeRow(m.row)
	case f.dialect != nil && f.dialect.isWord(e.Path) && !m.unknown:
		return f.dialect.word(e.Path[0].Text)
	case f.dialect == nil && len(e.Path) == 1 && slices.Contains(sessionValues, sql.Fold(e.Path[0].Text)) && !m.unknown:
		return neverNull
	case m.unknown && m.scope.parameter(e.Path[0].Text) != nil:
		if len(e.Path) == 1 {
			return m.scope.parameter(e.Path[0].Text).value
		}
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

// extract follows a.b and a[b].
func (f *flow) extract(e *sql.Expr, args []*facts.Column) *facts.Column {
	switch kind := args[0].Type.Kind; {
	case len(args) == 2 && (kind == contract.Struct || kind == contract.Unknown && args[0].Parts != nil) && isText(e.Args[1]):
		v := f.field(args[0], e.Args[1].Name, e)
		f.noteMember(args[0].Type, sql.Ident{Text: e.Args[1].Name, Span: e.Args[1].Span}, v, false)
		return v
	case kind == contract.List || kind == contract.Map:
		return f.maybe(pickedFrom(args[0], args[1:]...), e, "this index or key may find nothing")
	case kind == contract.String && e.Op == sql.Index && (args[0].Copy || isText(e.Args[0])):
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
	v.Type, v.Values = field.Type, parent.Values.Part(name)
	if parent.Copy {
		v.Infinite = holds(v.Type, isString)
	}
	if field.Nullable && v.Nulls != facts.MaybeNull {
		return f.maybe(v, e, fmt.Sprintf("the field %q may be null", field.Name))
	}
	return v
}
