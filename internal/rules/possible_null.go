package rules

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/pipeline"
)

const possibleNull diag.Rule = "possible-null"

var _ = register(Rule{
	Name: possibleNull, Level: diag.Warning,
	Summary: "A column that must not be null may be null.",
	Explanation: "Fill in or filter out the nulls, or declare the column with `| None`. The message names the cause, such as an outer join. " +
		"The rule covers a model's output, the parts of its lists and structs, and a projection of a source table. A source column counts as nullable unless its statistics at the chosen commit show no null.",
	Example: projectWithOrders + "-- report.sql --\n-- lakepact: column coupon: String\nSELECT coupon FROM orders\n",
	column:  checkOutputNull,
	test:    checkTestedNull,
	projected: func(m *Model, c *projectedColumn) {
		if !c.promised {
			c.mayBeNull(m, possibleNull)
		}
	},
})

func checkTestedNull(m *Model, t *tested) {
	for _, made := range t.made {
		if t.Kind == pipeline.NotNull && made.Nulls == facts.MaybeNull {
			d := diag.New(possibleNull, cmp.Or(made.At, t.Name.At), "column %q may be null, which fails %s: %s", made.Name, t.title(), made.Cause.Message)
			m.reportTested(withCause(d, made.Cause).WithHelp("fill in or filter out the nulls"), t)
		}
	}
}

// checkNullsInside reports the first required element or field that is known to be able to be null.
func checkNullsInside(m *Model, c *outputColumn) {
	if !c.fits() || c.made.Values.Loose {
		return
	}
	for _, null := range c.made.Values.Inside.List() {
		if part, found := pipeline.PartAt(c.field.Type, null.Path); !found || part.Nullable {
			continue
		}
		path := c.field.Name + "." + strings.Join(null.Path, ".")
		d := withCause(diag.New(possibleNull, m.placeOf(c.made), "%q is required, but may be null: %s", path, null.Cause.Message), null.Cause)
		m.report(d.WithRelated(c.field.Annotation, "it is declared here").
			WithHelp("fill in or filter out the nulls, or add `| None` to that part of the type").About(c.field.Name))
		return
	}
}

func checkOutputNull(m *Model, c *outputColumn) {
	if c.mayBeIgnored(m) {
		return
	}
	checkNullsInside(m, c)
	if !c.fits() || c.field.Nullable || c.made.Nulls != facts.MaybeNull {
		return
	}
	cause := c.made.Cause
	d := diag.New(possibleNull, m.placeOf(c.made), "column %q is required, but may be null: %s", c.field.Name, cause.Message).About(c.field.Name)
	if cause.At != d.Location {
		d = d.WithRelated(cause.At, "%s", cause.Message)
	}
	d = d.WithRelated(c.field.Annotation, "it is declared here").WithHelp("fill in or filter out the nulls, or add `| None` to the contract")
	m.report(allowingNull(m, c.field, d))
}

var requiredMarker = regexp.MustCompile(`,\s*(\w+\.)?Required\b(\(\))?`)

// allowingNull offers to make a field nullable. Dropping a lone marker would leave an Annotated that Python refuses.
func allowingNull(m *Model, field *pipeline.Field, d diag.Diagnostic) diag.Diagnostic {
	at := field.TypeAt
	if !m.offersFixes() || at.File == "" || field.Nullable || field.Has(contract.PrimaryKey) || requiredMarker.MatchString(m.textAt(field.Annotation)) {
		return d
	}
	return d.WithFix(diag.Fix{Title: fmt.Sprintf("Allow null in %q", field.Name), Edits: []diag.Edit{diag.Insert(at.File, at.End, " | None")}})
}
