package rules

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/pipeline"
)

const typeMismatch diag.Rule = "type-mismatch"

var _ = register(Rule{
	Name: typeMismatch, Level: diag.Error,
	Summary:     "A column's type cannot be cast to the declared one without loss.",
	Explanation: "No implicit cast drops a digit or parses text. Write the cast in the model, or change the declaration. A projection may only widen a type. In a dbt project, this is an error where an enforced contract must fail.",
	Example:     "-- report.sql --\n-- lakepact: column mean: Int64\nSELECT 7 / 2 AS mean\n",
	column:      checkOutputType,
	projected:   checkProjectedType,
	need:        checkReferenceType,
	listing:     checkListedTypes,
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

// retype swaps one plain type for another.
func retype(m *Model, field *pipeline.Field, to contract.Type) []diag.Fix {
	at := field.TypeAt
	if at.File == "" || to.Kind.IsNested() || to.Kind == contract.Decimal || field.Type.Kind == contract.Decimal || len(field.Constraints) > 0 {
		return nil
	}
	match := plainType.FindStringSubmatch(m.textAt(at))
	if match == nil || match[2] != field.Type.String() {
		return nil
	}
	at.End = at.Start + len(match[0])
	name := match[1] + to.String()
	var imports []diag.Edit
	if match[1] == "" {
		name, imports = m.Editor.Spell(at.File, name)
	}
	return []diag.Fix{{Title: fmt.Sprintf("Declare %q as %s", field.Name, to), Edits: append(imports, diag.Edit{Location: at, Text: name})}}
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

// checkListedTypes only warns of a data_type that nothing enforces, and then only of one that is of another family.
func checkListedTypes(m *Model, l *listed) {
	isSupposed := slices.ContainsFunc(m.Needs, func(need Need) bool { return need.Found != nil && need.Found.Supposed })
	for i := range l.Columns {
		column := &l.Columns[i]
		made := l.found.Find(column.Text)
		if made == nil || !made.Type.Known() || !column.Type.Known() || made.Type.Kind == contract.Null || l.Column(column.Text) != column {
			continue
		}
		isFar := familyOf(made.Type.Kind) != familyOf(column.Type.Kind)
		isRefused := l.Enforced && (isFar || refuses(l.Warehouse, made.Type, column.Type))
		if !isRefused && !isFar {
			continue
		}
		by := "its YAML says"
		if l.Enforced {
			by = "its enforced contract declares"
		}
		d := diag.New(typeMismatch, cmp.Or(made.At, column.DataType.At), "column %q is %s, but %s %s", made.Name, warehouseType(made.Type), by, column.DataType.Text).
			WithHelp("cast it to %s, or change its data_type", column.DataType.Text).About(made.Name)
		if d.Location != column.DataType.At {
			d = d.WithRelated(column.DataType.At, "it is declared here")
		}
		if !isRefused || isSupposed && !isFar {
			d = asWarning(d)
		}
		m.report(d)
	}
}

// familyOf gives one kind for all numbers, one for all times, and one for all that is written as text.
func familyOf(kind contract.Kind) contract.Kind {
	switch {
	case kind.IsNumber():
		return contract.Decimal
	case kind.IsTemporal():
		return contract.TimestampMicro
	case kind == contract.UUID:
		return contract.String
	}
	return kind
}

// refuses reports whether an adapter tells two types of one family apart. PostgreSQL's goes by its driver's coarse names.
func refuses(warehouse pipeline.Warehouse, made, declared contract.Type) bool {
	coarse := func(kind contract.Kind) contract.Kind {
		return cmp.Or(map[contract.Kind]contract.Kind{contract.Int16: contract.Int32, contract.Float32: contract.Float64}[kind], kind)
	}
	return warehouse == pipeline.DuckDB && !sameType(made, declared) || warehouse == pipeline.PostgreSQL && coarse(made.Kind) != coarse(declared.Kind)
}

// sameType leaves aside which parts can be null, and the case of their names.
func sameType(a, b contract.Type) bool {
	if !a.Kind.IsNested() {
		return a.Equal(b)
	}
	return a.Kind == b.Kind && slices.EqualFunc(a.Fields, b.Fields, func(x, y contract.Column) bool { return sameType(x.Type, y.Type) })
}

// warehouseType tells DuckDB's widest integer from the decimal that a table of ours would store it as.
func warehouseType(t contract.Type) string {
	if t.Kind == contract.Int128 {
		return "hugeint"
	}
	return t.String()
}
