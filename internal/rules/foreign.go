package rules

import (
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/pipeline"
)

// asContract gives the contract that a schema of another library sets for one frame, which the usual rules
// then judge. It reports what they cannot: the library's own refusals of types, of patterns and of an index.
func asContract(m *Model, h pipeline.Handoff) *pipeline.Schema {
	from := h.To.Schema
	own := &pipeline.Schema{Name: from.Name, At: from.At, AllowExtra: from.Foreign.Extra != pipeline.RefusesExtra}
	for i := range m.Body.Output.Columns {
		made := &m.Body.Output.Columns[i]
		declared := from.FieldFor(made.Name)
		if declared == nil {
			continue
		}
		field := *declared
		field.Name, field.Type, field.Nullable = made.Name, contract.Of(contract.Any), field.Nullable || field.Foreign.Filled
		if declared.Foreign.Refuses(made.Type) {
			m.report(refusedType(m, made.Name, made.Type, from, declared).About(made.Name))
			field.Type = contract.Type{}
		}
		if !made.Type.Known() || len(declared.Foreign.Accepts) == 0 && !made.Type.Equal(declared.Type) {
			field.Constraints = nil // They hold for the values once these are cast.
		}
		own.Fields = append(own.Fields, field)
	}
	for _, field := range from.Fields {
		switch rules := field.Foreign; {
		case rules.Presence == pipeline.IndexLevel && h.HasPlainIndex && from.Foreign.NamesIndex:
			m.report(lacking(h, field, "%s has no level %q in its index, which %s declares").WithHelp("move the column there with set_index"))
		case rules.Presence != pipeline.Required:
		case rules.Pattern == "" && own.Field(field.Name) == nil:
			own.Fields = append(own.Fields, field)
		case rules.Pattern != "" && !h.Table.Open && !slices.ContainsFunc(h.Table.Names(), rules.Matches):
			m.report(lacking(h, field, "%s has no column that matches %q, which %s declares").WithHelp("produce one, or make the field optional"))
		}
	}
	return own
}

func lacking(h pipeline.Handoff, field pipeline.Field, format string) diag.Diagnostic {
	return diag.New(missingColumn, h.At, format, h.Subject, field.Name, h.To.Schema.Title()).WithRelated(field.At, "it is declared here").About(field.Name)
}

func refusedType(m *Model, name string, made contract.Type, schema *pipeline.Schema, field *pipeline.Field) diag.Diagnostic {
	declared := field.Type.String()
	if !field.Type.Known() {
		declared = field.Foreign.Accepts[0].String()
	}
	column, _ := m.Body.Output.Column(name)
	return diag.New(typeMismatch, m.placeOf(&column), "column %q is %s, but %s declares %s", name, made, schema.Title(), declared).
		WithRelated(field.Annotation, "it is declared here").WithHelp("cast it, since %s does so only when it is asked to", schema.Foreign.Library)
}
