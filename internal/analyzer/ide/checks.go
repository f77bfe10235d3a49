package ide

import (
	"slices"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/internal/rowcheck"
	"github.com/lakepact/lakepact/parsers/sql"
)

// checkedNames lists the places where a schema's row checks name one of these columns. Each has the column's own spelling.
func checkedNames(schema *pipeline.Schema, columns func() []string) (names []pipeline.Name) {
	for _, check := range schema.Checks {
		condition, fault := rowcheck.Parse(check.Written.Text)
		if fault != nil {
			continue
		}
		for _, written := range condition.Names {
			name := part(check.Written, written.Span)
			name.Text, _ = rowcheck.Column(written, columns())
			names = append(names, name)
		}
	}
	return names
}

// checkedFields finds the fields that a schema's checks name.
func (f *finder) checkedFields(p *Project, schema *pipeline.Schema) {
	for _, name := range checkedNames(schema, func() []string { return schema.Contract().Names() }) {
		f.add(p, name, false, func() entity { return p.fieldEntity(schema.Field(name.Text)) })
	}
}

// checkedColumns finds what a model's checks name, which may be columns that no field declares.
func (f *finder) checkedColumns(p *Project, model *analyzer.Checked) {
	if model.Schema == nil {
		return
	}
	for _, name := range checkedNames(model.Schema, model.View.Facts.Names) {
		if field := model.Schema.Field(name.Text); field != nil {
			f.add(p, name, false, func() entity { return p.fieldEntity(field) })
		} else {
			f.column(p, model.Table, name)
		}
	}
}

// checkList shows a contract's checks, or those that name a column if one is given.
func checkList(c contract.Contract, column string) string {
	var lines []string
	for _, check := range c.Checks {
		if len(lines) < hoverColumns && (column == "" || namesColumn(check, column)) {
			lines = append(lines, "- "+code(check.Name)+": "+code(shortened(check.Condition, hoverConstraint)))
		}
	}
	if len(lines) == 0 {
		return ""
	}
	return "Checks:\n" + strings.Join(lines, "\n")
}

func namesColumn(check contract.Check, column string) bool {
	condition, fault := rowcheck.Parse(check.Condition)
	return fault == nil && slices.ContainsFunc(condition.Names, func(name sql.Ident) bool { return sql.SameName(name.Text, column) })
}
