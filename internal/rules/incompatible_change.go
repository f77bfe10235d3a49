package rules

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/pipeline"
)

// IncompatibleChange is the rule's name.
const IncompatibleChange diag.Rule = "incompatible-change"

var _ = register(Rule{
	Name: IncompatibleChange, Level: diag.Warning,
	Summary:     "The rows that an incremental model has stored cannot take its new columns, so its next run fails.",
	Explanation: "Stored rows allow only new nullable columns and wider types. Keep the column as it is, or compute every row again with `run --select MODEL --full-refresh`. " + ranBefore,
	Example: "-- before/visits.sql --\n-- lakepact: materialization_strategy = APPEND\nSELECT 1 AS id, 30 AS minutes\n" +
		"-- visits.sql --\n-- lakepact: materialization_strategy = APPEND\nSELECT 2 AS id\n",
	output: checkKeptRows,
})

func checkKeptRows(m *Model, o *output) {
	kept, schema := m.Kept, o.schema
	if kept == nil || kept.Facts.Open || schema.Incomplete {
		return
	}
	declared, made := schema.Contract(), o.facts()
	way := "`lakepact run --select " + m.Name.Text + " --full-refresh` drops all of them"
	if m.NoFullRefresh {
		way = "full_refresh = never keeps them from being dropped, so keep the column as it is"
	}
	report := func(at diag.Location, column, reason string) {
		m.report(diag.New(IncompatibleChange, cmp.Or(at, m.OutputName.At, m.Name.At), "the stored rows of %q cannot take this: column %q %s", m.Name.Text, column, reason).
			WithHelp("stored rows allow only new nullable columns and wider types; %s", way).About(column))
	}
	for _, column := range declared.Columns {
		if reason := refusedDeclaration(column, kept, takesAnyType(m, column.Name)); reason != "" {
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
		case isMade && !takesAnyType(m, old.Name) && refusesType(old.Type, column.Type):
			report(column.At, old.Name, fmt.Sprintf("is %s there, and cannot become %s", old.Type, column.Type))
		}
	}
}

// refusedDeclaration says why a stored table cannot take a declared column, or is "".
func refusedDeclaration(column contract.Column, kept *pipeline.Table, isRetypable bool) string {
	old, stored := kept.Contract.Column(column.Name)
	counted, _ := kept.Facts.Column(column.Name)
	switch {
	case pipeline.Unread(column):
		return ""
	case !stored && !column.Nullable:
		return "is new and required"
	case !stored:
		return ""
	case !pipeline.Holds(column.Type, contract.Any) && !isRetypable &&
		!contract.Evolves(pipeline.NullableInside(old.Type), withNewFieldsRequired(old.Type, column.Type)):
		return fmt.Sprintf("is %s there, and cannot become %s", old.Type, column.Type)
	case old.Nullable && !column.Nullable && (counted.Nulls == facts.MaybeNull || wasDeclared(kept.Contract)):
		return "is nullable there, and cannot become required"
	}
	return ""
}

// takesAnyType reports whether a stored column may have had neither a type nor a value, not even in a row that was set aside.
func takesAnyType(m *Model, column string) bool {
	if aside := m.KeptQuarantine; aside != nil {
		if nulls, isCounted := aside.NullCounts[column]; isCounted && nulls < aside.Rows {
			return false
		}
	}
	if m.Kept.Retypable != nil {
		return slices.Contains(m.Kept.Retypable, column)
	}
	// The first release records no list, though its appends leave a column untyped.
	old, _ := m.Kept.Contract.Column(column)
	return old.Type.Kind == contract.String && old.Nullable && m.Kept.NullCounts[column] == m.Kept.Rows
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
	if !ok || !made.Known() || pipeline.Holds(made, contract.Null) || contract.Evolves(pipeline.NullableInside(stored), pipeline.NullableInside(wider)) {
		return false
	}
	return contract.Cast(made, pipeline.NullableInside(stored)) == contract.Refused
}
