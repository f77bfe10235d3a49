package rules

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/internal/source"
)

const typeMismatch diag.Rule = "type-mismatch"

var _ = register(Rule{
	Name: typeMismatch, Level: diag.Error,
	Summary:     "A column's type cannot be cast to the declared one without loss.",
	Explanation: "No implicit cast drops a digit or parses text. Write the cast in the model, or change the declaration. A projection may only widen.",
	Example:     "-- report.sql --\n-- lakepact: column mean: Int64\nSELECT 7 / 2 AS mean\n",
	column:      checkOutputType,
	projected:   checkProjectedType,
	need:        checkReferenceType,
})

func checkOutputType(m *Model, c *outputColumn) {
	stored, storable := c.made.Type.Stored()
	if c.fits() || !storable {
		return
	}
	field := c.field
	d := diag.New(typeMismatch, m.placeOf(c.made), "column %q is %s, but %s declares %s", field.Name, c.made.Type, m.Schema.Title(), field.Type).
		WithRelated(field.Annotation, "it is declared here").WithHelp("cast it to %s, or declare it as %s", field.Type, stored).About(field.Name)
	if m.offersFixes() {
		d.Fixes = append(m.Editor.Cast(*c.made, field), retype(m, field, stored)...)
	}
	m.report(d)
}

var plainType = regexp.MustCompile(`^(\w+\.)?([A-Z]\w+)`)

// retype swaps one plain type for another. In Python that takes a module's prefix, or the name may not be imported.
func retype(m *Model, field *pipeline.Field, to contract.Type) []diag.Fix {
	at := field.TypeAt
	if at.File == "" || to.Kind.IsNested() || to.Kind == contract.Decimal || field.Type.Kind == contract.Decimal || len(field.Constraints) > 0 {
		return nil
	}
	match := plainType.FindStringSubmatch(m.textAt(at))
	if match == nil || match[2] != field.Type.String() || match[1] == "" && m.Editor.LanguageOf(at.File) == source.Python {
		return nil
	}
	at.End = at.Start + len(match[0])
	return []diag.Fix{{Title: fmt.Sprintf("Declare %q as %s", field.Name, to), Edits: []diag.Edit{{Location: at, Text: match[1] + to.String()}}}}
}

func checkProjectedType(m *Model, c *projectedColumn) {
	if !c.fits() {
		m.report(c.placed(diag.New(typeMismatch, c.field.Annotation, "column %q of %q is %s, but the projection declares %s", c.field.Name, c.table(), c.have.Type, c.field.Type).
			WithHelp("a projection may only widen a type: declare %s here, and cast in the model", c.have.Type)))
	}
}

func checkReferenceType(m *Model, need *Need) {
	if need.Found == nil || need.Reference == nil {
		return
	}
	target, found := need.Found.Facts.Column(need.Reference.Column.Text)
	for _, field := range m.Schema.Fields {
		if found && slices.Contains(field.References, *need.Reference) && !field.Type.Kind.IsNested() &&
			contract.Cast(field.Type, target.Type) == contract.Refused && contract.Cast(target.Type, field.Type) == contract.Refused {
			m.report(diag.New(typeMismatch, need.Reference.Column.At, "column %q is %s, but references %q of %q, which is %s",
				field.Name, field.Type, target.Name, pipeline.Bare(need.Found.Name), target.Type).WithRelated(need.Found.Declaration(target.Name), "it comes from here"))
			return
		}
	}
}
