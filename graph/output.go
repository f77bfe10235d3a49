package graph

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
)

// JudgeOutput holds what a model produces against its schema, which may be nil.
func JudgeOutput(m *Model, schema *Schema, inferred facts.Table) Verdict {
	j := outputJudge{model: m, schema: cmp.Or(schema, &Schema{AllowExtra: true})}
	columns := Spelled(m, schema, inferred)
	made := indexOf(columns)
	declared := make(map[string]bool, len(j.schema.Fields))
	for i := range j.schema.Fields {
		field := &j.schema.Fields[i]
		declared[field.Name] = true
		switch column := made[field.Name]; {
		case column != nil:
			j.column(field, column)
		case inferred.Open:
			j.Unseen = append(j.Unseen, field.Name)
		default:
			j.missing(field)
		}
	}
	for i := range columns {
		switch column := &columns[i]; {
		case made[column.Name] != column:
			j.report(column, diag.New(diag.DuplicateName, j.at(column), "the output has two columns named %q", column.Name).
				WithRelated(made[column.Name].At, "the first is here").WithHelp("rename one, or leave it out"))
		case !declared[column.Name]:
			j.undeclared(column)
		}
	}
	j.listed(columns, inferred.Open)
	if m.Materialized() {
		j.names(columns)
	}
	return j.Verdict
}

// names judges the columns that would be stored: the declared ones, and any others that the schema allows.
func (j *outputJudge) names(columns []facts.Column) {
	var stored facts.Table
	places := make(map[string]diag.Location, len(columns))
	for _, field := range j.schema.Fields {
		stored.Columns, places[field.Name] = append(stored.Columns, facts.Column{Name: field.Name, Type: field.Type}), field.At
	}
	for i := range columns {
		column := &columns[i]
		if _, listed := places[column.Name]; !listed && j.schema.AllowExtra {
			stored.Columns, places[column.Name] = append(stored.Columns, facts.Column{Name: column.Name, Type: column.Type}), j.at(column)
		}
	}
	j.Problems = append(j.Problems, JudgeNames(stored, func(column string) diag.Location { return places[column] })...)
}

type outputJudge struct {
	Verdict
	model  *Model
	schema *Schema
	// absent lists the missing columns, which an extra one may be a slip for.
	absent []string
	extras int
}

func (j *outputJudge) at(c *facts.Column) diag.Location {
	return cmp.Or(c.At, j.model.OutputName.At, j.model.Name.At)
}

func (j *outputJudge) report(c *facts.Column, d diag.Diagnostic) {
	d.Column = c.Name
	j.Problems = append(j.Problems, d)
}

func (j *outputJudge) missing(field *Field) {
	j.absent = append(j.absent, field.Name)
	d := diag.New(diag.MissingColumn, cmp.Or(j.model.OutputName.At, field.At), "the output has no column %q, which %s declares", field.Name, j.schema.Title())
	if d.Location != field.At {
		d = d.WithRelated(field.At, "it is declared here")
	}
	d.Column = field.Name
	j.Problems = append(j.Problems, d.WithHelp("produce it, or remove it from the contract"))
}

func (j *outputJudge) undeclared(c *facts.Column) {
	if j.schema.AllowExtra || j.schema.Incomplete {
		if _, ok := c.Type.Stored(); !ok && j.model.Materialized() {
			j.unsupported(c)
		}
		return
	}
	absent := j.absent
	if j.extras++; j.extras > MostAdvised {
		absent = nil
	}
	j.report(c, diag.New(diag.ExtraColumn, j.at(c), "the output has a column %q, which %s does not declare", c.Name, j.schema.Title()).
		WithRelated(j.schema.At, "the columns are declared here").
		WithHelp("declare it, leave it out, or allow extra columns").Suggest(c.Name, absent, nil))
}

func (j *outputJudge) unsupported(c *facts.Column) {
	help := "cast it to a type that Iceberg has, such as a string"
	switch {
	case c.Type.Kind == contract.Decimal:
		help = "cast it to a decimal of at most 38 digits"
	case !j.model.IsSQL():
	case c.Type.Name == "INTERVAL":
		help = "store its seconds with epoch(…), or its text with CAST(… AS VARCHAR)"
	case c.Type.Name == "TUPLE":
		help = "name its fields, as in {'a': 1, 'b': 2}"
	default:
		help = "write CAST(… AS VARCHAR), or cast to another type that Iceberg has"
	}
	j.report(c, diag.New(diag.UnsupportedType, j.at(c), "column %q is %s, which Iceberg cannot store", c.Name, c.Type).WithHelp("%s", help))
}

func (j *outputJudge) column(field *Field, c *facts.Column) {
	if unread(field.Column) {
		return
	}
	verdict := contract.Cast(c.Type, field.Type)
	if _, ok := c.Type.Stored(); !ok && verdict == contract.Refused {
		j.unsupported(c)
		return
	}
	if verdict == contract.Refused {
		j.report(c, diag.New(diag.TypeMismatch, j.at(c), "column %q is %s, but %s declares %s", c.Name, c.Type, j.schema.Title(), field.Type).
			WithRelated(field.Annotation, "it is declared here").WithHelp("cast it to %s, or declare it as %s", field.Type, storedName(c.Type)))
		return
	}
	if verdict == contract.Undecided {
		j.Unseen = append(j.Unseen, field.Name)
	} else if !field.Nullable && c.Nulls == facts.NullsUnknown {
		j.Unproved = append(j.Unproved, c)
	}
	if !field.Nullable && c.Nulls == facts.MaybeNull {
		d := diag.New(diag.PossibleNull, j.at(c), "column %q is required, but may be null: %s", c.Name, c.Cause.Message)
		if c.Cause.At != d.Location {
			d = d.WithRelated(c.Cause.At, "%s", c.Cause.Message)
		}
		j.report(c, d.WithRelated(field.Annotation, "it is declared here").WithHelp("fill in or filter out the nulls, or add `| None` to the contract"))
	}
	j.values(field, c)
	if verdict < contract.Checked && (field.Nullable || c.Nulls == facts.NeverNull) && !c.Infinite && !requiresInside(field.Type) {
		j.Proved++
	}
}

func storedName(t contract.Type) contract.Type {
	stored, _ := t.Stored()
	return stored
}

func requiresInside(t contract.Type) bool {
	return slices.ContainsFunc(t.Fields, func(c contract.Column) bool {
		return !c.Nullable && (t.Kind != contract.Map || c.Name != "key") || requiresInside(c.Type)
	})
}

func (j *outputJudge) values(field *Field, c *facts.Column) {
	if len(c.Values.Known) == 0 || c.Values.Loose {
		return
	}
	known := make([]contract.Value, len(c.Values.Known))
	for i, literal := range c.Values.Known {
		known[i] = literal.Value
	}
	for _, constraint := range field.Constraints {
		if outside := constraint.Outside(field.Type, known); len(outside) > 0 && !constraint.Warn {
			at := cmp.Or(c.Values.Known[slices.Index(known, outside[0])].At, j.at(c))
			j.report(c, diag.New(diag.PossibleViolation, at, "column %q may be %s, which %s excludes", c.Name, contract.ListValues(outside), constraint.Abridged()).
				WithRelated(field.Annotation, "it is declared here").WithHelp("change the value, filter it out, or allow it in the contract"))
			return
		}
	}
}

// listed holds the output against the older columns=[…]. Working projects differ
// from theirs, so that is only a warning.
func (j *outputJudge) listed(columns []facts.Column, open bool) {
	listed, made := map[string]bool{}, indexOf(columns)
	warn := func(rule diag.Rule, at diag.Location, column, format string) {
		d := diag.New(rule, at, format, column)
		d.Severity, d.Column = diag.Warning, column
		j.Problems = append(j.Problems, d)
	}
	for _, name := range j.model.Listed {
		if listed[name.Text] = true; name.Text != "*" && made[name.Text] == nil && !open {
			warn(diag.MissingColumn, name.At, name.Text, "the output has no column %q, which columns= lists")
		}
	}
	for i, column := range columns {
		if len(listed) > 0 && !listed["*"] && !listed[column.Name] {
			warn(diag.ExtraColumn, j.at(&columns[i]), column.Name, "the output has a column %q, which columns= does not list")
		}
	}
}

// JudgePartitions holds partitioned_by against the model's output, and the columns
// that its overwrite_filter reads against partitioned_by.
func JudgePartitions(m *Model, output facts.Table, filtered []contract.ColumnRef) (out []diag.Diagnostic) {
	for _, p := range m.Partitions {
		column, ok := output.Column(p.Column.Text)
		switch {
		case !ok && !output.Open:
			out = append(out, diag.New(diag.InvalidModel, p.Column.At, "cannot partition by %q: the output has no such column", p.Column.Text).
				Suggest(p.Column.Text, output.Names(), nil))
		case ok && column.Type.Known() && !p.fits(column.Type.Kind):
			out = append(out, diag.New(diag.InvalidModel, p.Column.At, "cannot partition by %s(%s): the column is %s", p.Transform, column.Name, column.Type).
				WithHelp("choose another transform or another column"))
		}
	}
	for _, ref := range filtered {
		if len(out) == 0 && len(m.Partitions) > 0 && !slices.ContainsFunc(m.Partitions, func(p Partition) bool { return strings.EqualFold(p.Column.Text, ref.Column) }) {
			out = append(out, diag.New(diag.InvalidModel, m.OverwriteFilter.At, "overwrite_filter uses %q, which is not a partition column", ref.Column).
				WithHelp("add it to partitioned_by, or filter on the columns that are there"))
		}
	}
	return out
}

// fits says whether Iceberg defines the transform on a kind.
func (p Partition) fits(kind contract.Kind) bool {
	switch p.Transform {
	case "year", "month", "day":
		return kind == contract.Date32 || kind.IsTimestamp()
	case "hour":
		return kind.IsTimestamp()
	case "bucket":
		return !kind.IsNested() && !kind.IsFloat() && kind != contract.Bool
	case "truncate":
		return kind.IsInteger() || kind == contract.Decimal || kind == contract.String || kind == contract.Binary
	}
	return !kind.IsNested()
}
