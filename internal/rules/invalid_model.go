package rules

import (
	"cmp"
	"slices"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/ident"
	"github.com/lakepact/lakepact/internal/partitioning"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/internal/writemode"
)

var _ = register(Rule{
	Name: diag.InvalidModel, Level: diag.Error,
	Summary:     "A model's options are wrong, or it is not exactly one query.",
	Explanation: "It may have an unknown option or value, a bad partition column, a column with no name, or no key to merge by. A SQL model is one query that changes nothing. Put each further query in a file of its own.",
	Example:     "-- report.sql --\n-- lakepact: materialization_strategy = REPLACED\nSELECT 1 AS id\n",
	output: func(m *Model, o *output) {
		o.reportNames(m, diag.InvalidModel, false)
		checkPartitions(m)
		checkMergeKey(m, o.schema)
	},
})

func checkMergeKey(m *Model, schema *pipeline.Schema) {
	isUnread := schema.Incomplete || m.Schema == nil && m.OutputName.Text != "" ||
		slices.ContainsFunc(schema.Fields, func(f pipeline.Field) bool { return f.Doubtful || pipeline.Unread(f.Column) })
	if writemode.OfStrategy(m.Strategy).Keyed && !isUnread && len(schema.Contract().PrimaryKey()) == 0 {
		m.report(diag.New(diag.InvalidModel, cmp.Or(m.OutputName.At, schema.At, m.Name.At), "MERGE replaces rows by their key, and no column of %q is a PrimaryKey", m.Name.Text).
			WithHelp("mark the columns that tell its rows apart in its contract, as in id: Annotated[Int64, PrimaryKey]; the fields of a struct do not count"))
	}
}

func checkPartitions(m *Model) {
	before := len(m.found)
	for _, p := range m.Partitions {
		column, ok := m.View.Facts.Column(p.Column.Text)
		transform, _ := partitioning.Named(p.Transform)
		switch {
		case !ok && !m.View.Facts.Open:
			m.report(diag.New(diag.InvalidModel, p.Column.At, "cannot partition by %q: the output has no such column", p.Column.Text).
				Suggest(p.Column.Text, m.View.Facts.Names(), nil))
		case ok && column.Type.Known() && !transform.Fits(column.Type.Kind):
			m.report(diag.New(diag.InvalidModel, p.Column.At, "cannot partition by %s(%s): the column is %s", p.Transform, column.Name, column.Type).
				WithHelp("choose another transform or another column"))
		}
	}
	for _, ref := range m.Overwrite.Reads {
		isPartition := slices.ContainsFunc(m.Partitions, func(p pipeline.Partition) bool { return ident.Same(p.Column.Text, ref.Column) })
		if len(m.found) == before && len(m.Partitions) > 0 && m.DeleteWhen.Text == "" && !isPartition {
			m.report(diag.New(diag.InvalidModel, m.OverwriteFilter.At, "overwrite_filter uses %q, which is not a partition column", ref.Column).
				WithHelp("add it to partitioned_by, or filter on the columns that are there"))
		}
	}
}
