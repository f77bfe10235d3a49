package analyzer

import (
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/ident"
	"github.com/lakepact/lakepact/internal/source"
)

// used gives the columns that a model needs of one input, sorted, and whether it may need any other.
func (c *Checked) used(i int) (table string, columns []string, all bool) {
	table = c.job.Needs[i].Table
	if c.job.Tables[i] != nil {
		table = c.job.Tables[i].Name
	}
	reads := c.Inference.Reads
	all = slices.Contains(c.Inference.ReadsAll, table) || len(c.Inference.Problems) > 0
	if i < len(c.job.Filters) {
		reads = slices.Concat(reads, c.job.Filters[i].Reads)
	}
	for _, ref := range reads {
		if ref.Table == table {
			columns = append(columns, ref.Column)
		}
	}
	if i < len(c.Model.Inputs) {
		input := &c.Model.Inputs[i]
		if input.Projection != nil {
			columns, all = append(columns, input.Projection.Contract().Names()...), false
		}
		for _, name := range input.Columns {
			columns, all = append(columns, name.Text), false
		}
	}
	return table, sortedSet(columns), all
}

// NeedsOf gives the columns that a model reads of a table, and whether it may need any other.
func (c *Checked) NeedsOf(table string) (columns []string, all bool) {
	for i := range c.job.Reads {
		if read, names, mayNeedAny := c.used(i); ident.Same(read, table) {
			columns, all = append(columns, names...), all || mayNeedAny
		}
	}
	return columns, all
}

// Uses lists the input columns that a model needs in any way, and the inputs of
// which it may need any column, since its code could not be followed.
func (c *Checked) Uses() (columns []contract.ColumnRef, anyOf []string) {
	followed := !c.made.Open && !slices.ContainsFunc(c.made.Columns, func(made facts.Column) bool { return !made.Traced })
	for i := range c.job.Reads {
		table, names, all := c.used(i)
		if all && !followed {
			anyOf = append(anyOf, table)
			if c.Language == source.Python {
				continue // A frame that goes to unknown code counts as read whole, which is no evidence of a use.
			}
		}
		for _, name := range names {
			columns = append(columns, contract.ColumnRef{Table: table, Column: name})
		}
	}
	return facts.SortRefs(columns), sortedSet(anyOf)
}
