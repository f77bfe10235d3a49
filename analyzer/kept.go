package analyzer

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/pipeline"
)

// keeper is a Lake that knows what the project's own models have stored.
type keeper interface {
	// Kept gives the stored table of each of these incremental models that has one.
	Kept(ctx context.Context, tables []string) (map[string]*pipeline.Table, error)
}

// keptBy gives the stored table that a model adds to, or nil.
func (s *Snapshot) keptBy(m *model) *pipeline.Table {
	if !m.Strategy.Incremental() {
		return nil
	}
	return s.links.kept[m.table]
}

// withKeptRows gives an incremental model's table as its readers see it: the new rows
// together with those that it has stored. The run holds both to the declared
// columns, but the model's code says nothing of the old rows in the others.
func withKeptRows(output, kept *pipeline.Table) *pipeline.Table {
	if kept == nil || kept.Rows == 0 {
		return output
	}
	joined := *output
	joined.Facts.Columns = slices.Clone(output.Facts.Columns)
	for i := range joined.Facts.Columns {
		column := &joined.Facts.Columns[i]
		old, stored := kept.Facts.Column(column.Name)
		declared, isDeclared := output.Contract.Column(column.Name)
		if stored && (!isDeclared || pipeline.Holds(declared.Type, contract.Any)) && !contract.Evolves(nullable(old.Type), nullable(column.Type)) {
			column.Type = contract.Type{} // It is the stored type, unless the run is a full refresh.
		}
		if isDeclared {
			continue
		}
		column.Values.Closed, column.Values.Min, column.Values.Max = false, nil, nil
		if column.Nulls == facts.MaybeNull || stored && old.Nulls == facts.NeverNull {
			continue
		}
		column.Nulls, column.Cause = facts.MaybeNull, facts.Cause{Input: contract.ColumnRef{Table: output.Name, Column: column.Name}}
		switch {
		case stored:
			column.Cause.Message = old.Cause.Message + " in its stored rows"
		case kept.Facts.Open:
			column.Nulls, column.Cause.Message = facts.NullsUnknown, fmt.Sprintf("the stored rows of %q are not known", pipeline.Bare(output.Name))
		default:
			column.Cause.Message = fmt.Sprintf("the stored rows of %q have no %q", pipeline.Bare(output.Name), column.Name)
		}
	}
	return &joined
}

// nullable lets every part of a type be null, as the table of an undeclared column does.
func nullable(t contract.Type) contract.Type {
	t.Fields = slices.Clone(t.Fields)
	for i, field := range t.Fields {
		t.Fields[i].Type, t.Fields[i].Nullable = nullable(field.Type), t.Kind != contract.Map || i == 1
	}
	return t
}

// judgeKeptRows reports what an incremental model's stored table cannot take. made is its inferred output.
func judgeKeptRows(m *pipeline.Model, schema *pipeline.Schema, made facts.Table, kept *pipeline.Table) (out []diag.Diagnostic) {
	if kept == nil || kept.Facts.Open || schema != nil && schema.Incomplete {
		return nil
	}
	declared := contract.Contract{AllowExtra: true}
	if schema != nil {
		declared = schema.Contract()
	}
	report := func(at diag.Location, column, reason string) {
		d := diag.New(diag.IncompatibleChange, cmp.Or(at, m.OutputName.At, m.Name.At), "the stored rows of %q cannot take this: column %q %s", m.Name.Text, column, reason).
			WithHelp("stored rows allow only new nullable columns and wider types; `lakepact run --select %s --full-refresh` drops all of them", m.Name.Text)
		d.Column = column
		out = append(out, d)
	}
	for _, column := range declared.Columns {
		if reason := refusedDeclaration(column, kept); reason != "" {
			report(schema.Field(column.Name).Annotation, column.Name, reason)
		}
	}
	for _, old := range kept.Contract.Columns {
		if _, isDeclared := declared.Column(old.Name); isDeclared {
			continue
		}
		switch column, isMade := made.Column(old.Name); {
		case !declared.AllowExtra || !isMade && !made.Open:
			report(diag.Location{}, old.Name, "would be dropped")
		case isMade && refusesType(old.Type, column.Type):
			report(column.At, old.Name, fmt.Sprintf("is %s there, and cannot become %s", old.Type, column.Type))
		}
	}
	return out
}

// refusedDeclaration says why a stored table cannot take a declared column, or is "".
func refusedDeclaration(column contract.Column, kept *pipeline.Table) string {
	old, stored := kept.Contract.Column(column.Name)
	counted, _ := kept.Facts.Column(column.Name)
	switch {
	case pipeline.Holds(column.Type, contract.Unknown):
		return ""
	case !stored && !column.Nullable:
		return "is new and required"
	case !stored:
		return ""
	case !pipeline.Holds(column.Type, contract.Any) && !contract.Evolves(nullable(old.Type), withNewFieldsRequired(old.Type, column.Type)):
		return fmt.Sprintf("is %s there, and cannot become %s", old.Type, column.Type)
	case old.Nullable && !column.Nullable && (counted.Nulls == facts.MaybeNull || wasDeclared(kept.Contract)):
		return "is nullable there, and cannot become required"
	}
	return ""
}

// wasDeclared reports whether a stored contract holds something that only a declaration gives.
// A column that nobody declared may become required if its rows hold no null.
func wasDeclared(stored contract.Contract) bool {
	return stored.AllowExtra || slices.ContainsFunc(stored.Columns, func(c contract.Column) bool { return !c.Nullable || len(c.Constraints) > 0 })
}

// withNewFieldsRequired makes nullable the parts of a type that old has too, since their stored values may hold no null.
func withNewFieldsRequired(old, t contract.Type) contract.Type {
	t.Fields = slices.Clone(t.Fields)
	for i, field := range t.Fields {
		if was, kept := (contract.Contract{Columns: old.Fields}).Column(field.Name); kept {
			t.Fields[i].Type, t.Fields[i].Nullable = withNewFieldsRequired(was.Type, field.Type), t.Kind != contract.Map || i == 1
		}
	}
	return t
}

// refusesType reports whether an undeclared column can neither widen its stored type nor be cast to it.
func refusesType(stored, made contract.Type) bool {
	wider, ok := made.Stored()
	if !ok || !made.Known() || pipeline.Holds(made, contract.Null) || contract.Evolves(nullable(stored), nullable(wider)) {
		return false
	}
	return contract.Cast(made, nullable(stored)) == contract.Refused
}
