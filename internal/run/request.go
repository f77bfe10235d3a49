package run

import (
	"cmp"
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/graph"
	"github.com/lakepact/lakepact/internal/colname"
	"github.com/lakepact/lakepact/internal/iceberg/icetable"
	"github.com/lakepact/lakepact/internal/lake/ingest"
	"github.com/lakepact/lakepact/internal/lake/scan"
	"github.com/lakepact/lakepact/internal/partitioning"
	"github.com/lakepact/lakepact/internal/validator"
	"github.com/lakepact/lakepact/internal/writemode"
)

// modelRequest writes the model's table as its strategy says.
func (s *session) modelRequest(t *task) ingest.Request {
	request := s.writeRequest(t)
	if t.step.Strategy.Incremental() && !s.refreshes(t) {
		request.Mode = writemode.OfStrategy(t.step.Strategy).Mode
	}
	if request.Mode.Traits().Filtered {
		request.Filter = scan.Filter{SQL: t.step.OverwriteFilter.Text, Params: s.parameters.of(t.step).Bound()}
	}
	request.DeleteWhen = scan.Filter{SQL: t.step.DeleteWhen.Text, Params: s.parameters.of(t.step).Bound()}
	return request
}

// writeRequest replaces the model's table.
func (s *session) writeRequest(t *task) ingest.Request {
	step := t.step
	request := ingest.Request{
		Change: icetable.Change{
			Name: t.table, Mode: writemode.Replace, Contract: step.Contract,
			Declared: len(step.Contract.Columns)+len(step.Contract.Checks) > 0 || !step.Contract.AllowExtra,
		},
		Check:    validator.Options{TempDir: s.scratch.folder},
		Annotate: func(c contract.Contract) contract.Contract { return annotated(c, step) },
	}
	if !step.Strategy.Incremental() { // An incremental model that says nothing keeps its table's partitioning.
		request.PartitionedBy = []string{}
	}
	for _, p := range step.Partitions {
		request.PartitionedBy = append(request.PartitionedBy, partitioning.Term{Transform: p.Transform, Size: p.Size, Column: p.Column.Text}.String())
	}
	return request
}

// annotated adds what the checker inferred of the undeclared columns.
func annotated(c contract.Contract, step *graph.Step) contract.Contract {
	inferred := colname.Index(step.Inferred)
	c.Doc, c.Columns = cmp.Or(c.Doc, step.Doc), slices.Clone(c.Columns)
	for i := range c.Columns {
		if known, found := inferred[c.Columns[i].Name]; found {
			c.Columns[i].Doc, c.Columns[i].Lineage = known.Doc, known.Lineage
		}
	}
	return c
}
