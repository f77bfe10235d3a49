package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/graph"
	"github.com/lakepact/lakepact/internal/catalog"
	"github.com/lakepact/lakepact/internal/iceberg/icetable"
	"github.com/lakepact/lakepact/internal/lake/ingest"
	"github.com/lakepact/lakepact/internal/lake/scan"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/internal/spark"
	"github.com/lakepact/lakepact/runtimecheck"
)

// A product is what an engine makes of a model.
type product struct {
	rows array.RecordReader
	// columns are the SQL types, or nil where the Arrow schema tells all.
	columns  []contract.Column
	standIns standIns
	// close is given how reading the rows went, and returns how the step went.
	close func(error) error
}

func (p *product) types() []contract.Column {
	if p.columns == nil {
		return runtimecheck.ColumnsOf(p.rows.Schema())
	}
	return p.columns
}

// materialize gives a model's table its next version on the run's branch, unless it has that already.
func (s *session) materialize(ctx context.Context, t *task) (*relation, error) {
	base, err := s.branch.Base(ctx, t.table)
	if err != nil {
		return nil, err
	}
	write := catalog.Write{Table: t.table, Kind: catalog.Replace, Base: base, Model: t.step.Name.Text}
	request := s.writeRequest(t)
	if !s.FullRefresh {
		switch t.step.Strategy {
		case pipeline.Append:
			write.Kind, request.Mode = catalog.Append, icetable.Append
		case pipeline.OverwritePartitions:
			write.Kind, request.Mode = catalog.Overwrite, icetable.Overwrite
			request.Filter = scan.Filter{SQL: t.step.OverwriteFilter.Text, Params: s.parameters.of(t.step)}
		}
	}
	past, forget := s.past(ctx, t, base, request.Change)
	defer forget()
	in, err := s.gather(ctx, t, past)
	if err != nil {
		return nil, err
	}
	write.Fingerprint, write.Reads = s.fingerprint(t, in), in.reads(&t.step.Contract)

	repeatable := t.step.Strategy == pipeline.Replace && !s.NoCache && !alwaysRuns(t.step)
	return s.produceVersion(ctx, t, in, write, repeatable, func(ctx context.Context, base *icetable.Table) (*icetable.Table, error) {
		request.Base = base
		table, _, err := s.compute(ctx, t, in, s.Warehouse, request)
		return table, err
	})
}

// produceVersion returns the published version if the work is repeatable and
// would only repeat it, else the resumed run's, else a new one from build.
func (s *session) produceVersion(ctx context.Context, t *task, in *inputs, write catalog.Write, repeatable bool,
	build func(ctx context.Context, base *icetable.Table) (*icetable.Table, error),
) (*relation, error) {
	version, err := s.branch.Table(ctx, t.table)
	if err != nil {
		return nil, err
	}
	if repeatable && version != nil && !version.Draft && version.Fingerprint == write.Fingerprint && s.loadsTheSame(version) {
		t.report.Status, t.report.Rows = Unchanged, version.Rows
		return s.stored(ctx, version), nil
	}
	if version, err = s.branch.Adopt(ctx, write, s.loadsTheSame); err != nil {
		return nil, err
	} else if version != nil {
		t.report.Status, t.report.Rows = Adopted, version.Rows
		return s.stored(ctx, version), nil
	}

	base, err := scan.Load(ctx, s.Warehouse, write.Base)
	if err != nil {
		return nil, err
	}
	var table *icetable.Table
	err = s.perform(ctx, t, in, func(ctx context.Context) (err error) {
		table, err = build(ctx, base)
		return err
	})
	if err != nil {
		return nil, err
	}
	write.Loaded = in.loaded().with(t.loaded).record()
	if write.State, err = scan.State(ctx, table); err == nil {
		write.SameRows = write.Kind == catalog.Append && base != nil && t.rows.Load() == 0 && len(contract.Diff(base.Contract(), table.Contract())) == 0
		version, err = s.branch.Commit(ctx, write)
	}
	if err != nil {
		return nil, err // The commit may have landed, so its files are left to gc.
	}
	return s.stored(ctx, version), nil
}

// postpone returns an unmaterialized model's output without running it, since its readers may all be unchanged.
func (s *session) postpone(ctx context.Context, t *task) (*relation, error) {
	in, err := s.gather(ctx, t, nil)
	if err != nil {
		return nil, err
	}
	output := &relation{name: t.table, identity: s.fingerprint(t, in), from: in}
	output.eager = s.NoCache || alwaysRuns(t.step) || len(t.readers) == 0 || t == s.previewed
	if alwaysRuns(t.step) {
		output.identity = s.branch.ID // Its rows may differ from any that an earlier run saw.
	}
	output.open = sync.OnceValues(func() (table *icetable.Table, _ error) {
		request := s.writeRequest(t)
		request.PartitionedBy = nil
		err := contained(func() error {
			return s.perform(ctx, t, in, func(ctx context.Context) (err error) {
				table, output.standIns, err = s.compute(ctx, t, in, s.temporaryWarehouse(t), request)
				t.temporary, output.loaded = table, in.loaded().with(t.loaded)
				return err
			})
		})
		if s.finish(ctx, t, err) != nil {
			return nil, errBlocked
		}
		return table, nil
	})
	return output, nil
}

// temporaryWarehouse is where a task's unpublished rows go. A cluster reaches only the lake's own.
func (s *session) temporaryWarehouse(t *task) *icetable.Warehouse {
	if t.onSpark() || slices.ContainsFunc(t.readers, (*task).onSpark) {
		return s.Warehouse
	}
	return s.scratch.warehouse
}

func alwaysRuns(step *graph.Step) bool {
	return len(step.Reads) == 0 || step.Volatile || step.NoCache || step.Spark && spark.Volatile(step.SQL)
}

func (s *session) fingerprint(t *task, in *inputs) string {
	parts := []string{t.table, t.step.Fingerprint, t.environment.Fingerprint}
	if !t.step.IsSQL() {
		parts = append(parts, "loaded files are recorded") // A version written without that record never matches.
	}
	for _, name := range t.step.Parameters {
		parts = append(parts, name, s.parameters[name].stamp())
	}
	return in.fingerprint(parts...)
}

// past is what an incremental model sees of itself: its previous rows under its
// present contract. The function removes what was written to show them so.
func (s *session) past(ctx context.Context, t *task, base *catalog.Table, change icetable.Change) (*relation, func()) {
	past, warehouse := &relation{name: change.Name}, s.temporaryWarehouse(t)
	keeps := base != nil && change.Mode != icetable.Replace
	if keeps {
		past.identity, past.version, warehouse = base.Content, base, s.Warehouse
	}
	var table *icetable.Table
	past.open = sync.OnceValues(func() (_ *icetable.Table, err error) {
		change.Mode, change.PartitionedBy = icetable.Append, nil
		if keeps {
			if change.Base, err = warehouse.Load(ctx, base.Metadata); err != nil {
				return nil, err
			}
		}
		change.Contract = settledColumns(change.Contract, past.version)
		writer, err := warehouse.NewWriter(ctx, change)
		if err == nil {
			table, err = writer.Commit()
		}
		return table, err
	})
	return past, func() {
		if table != nil {
			table.Discard(ctx)
		}
	}
}

// settledColumns fills in what a contract leaves open from the previous version, if there is one.
func settledColumns(declared contract.Contract, previous *catalog.Table) contract.Contract {
	var known contract.Contract
	if previous != nil {
		known = previous.Contract
	}
	settled := declared
	settled.Columns = slices.Clone(declared.Columns)
	for i, column := range settled.Columns {
		if !column.Type.Known() {
			settled.Columns[i].Type = contract.Of(contract.String)
			if stored, found := known.Column(column.Name); found {
				settled.Columns[i].Type = stored.Type
			}
		}
	}
	for _, column := range known.Columns {
		if _, found := declared.Column(column.Name); !found && declared.AllowExtra {
			settled.Columns = append(settled.Columns, column)
		}
	}
	return settled
}

// writeRequest replaces the model's table.
func (s *session) writeRequest(t *task) ingest.Request {
	step := t.step
	request := ingest.Request{
		Change: icetable.Change{
			Name: t.table, Mode: icetable.Replace, Contract: step.Contract,
			Declared: len(step.Contract.Columns) > 0 || !step.Contract.AllowExtra,
		},
		Check:    runtimecheck.Options{TempDir: s.scratch.folder},
		Annotate: func(c contract.Contract) contract.Contract { return annotated(c, step) },
	}
	if !step.Strategy.Incremental() { // An incremental model that says nothing keeps its table's partitioning.
		request.PartitionedBy = []string{}
	}
	for _, partition := range step.Partitions {
		field := partition.Column.Text
		if partition.Size > 0 {
			field = strconv.Itoa(partition.Size) + ", " + field
		}
		if partition.Transform != "identity" {
			field = partition.Transform + "(" + field + ")"
		}
		request.PartitionedBy = append(request.PartitionedBy, field)
	}
	return request
}

// annotated adds what the checker inferred of the undeclared columns.
func annotated(c contract.Contract, step *graph.Step) contract.Contract {
	inferred := make(map[string]contract.Column, len(step.Inferred))
	for _, column := range step.Inferred {
		inferred[column.Name] = column
	}
	c.Doc, c.Columns = cmp.Or(c.Doc, step.Doc), slices.Clone(c.Columns)
	for i := range c.Columns {
		if known, found := inferred[c.Columns[i].Name]; found {
			c.Columns[i].Doc, c.Columns[i].Lineage = known.Doc, known.Lineage
		}
	}
	return c
}

// compute runs a model, and validates and writes its rows. On an error no file is left.
func (s *session) compute(ctx context.Context, t *task, in *inputs, into *icetable.Warehouse, request ingest.Request) (*icetable.Table, standIns, error) {
	if t.onSpark() {
		table, err := s.computeOnSpark(ctx, t, in, request)
		return table, nil, err
	}
	engine := s.callFunction
	if t.step.IsSQL() {
		engine = s.runQuery
	}
	made, err := engine(ctx, t, in)
	if err != nil {
		return nil, nil, err
	}
	request.Check.Produced, request.Check.Referenced = made.columns, in.values
	keepUntyped(&request, t.step, made.types())
	written, err := ingest.Write(ctx, into, request, &counted{made.rows, t})
	if err = made.close(t.validated(written.Report, err)); err != nil {
		if written.Table != nil {
			written.Table.Discard(ctx)
		}
		return nil, nil, err
	}
	t.compareListedColumns(written.Table.Contract().Names())
	return written.Table, made.standIns, nil
}

// validated records the verdict on a task's output, and words its error.
func (t *task) validated(report runtimecheck.Report, err error) error {
	var failure *runtimecheck.Failure
	if errors.As(err, &failure) {
		t.judged(failure.Report, "")
		return fmt.Errorf("its rows break the contract\n\n%s", failure.Report)
	}
	t.judged(report, "")
	return err
}

// compareListedColumns only warns, since projects in the older style work with a wrong list.
func (t *task) compareListedColumns(produced []string) {
	var listed []string
	for _, name := range t.step.Listed {
		listed = append(listed, name.Text)
	}
	if len(listed) > 0 && !slices.Contains(listed, "*") && !slices.Equal(slices.Sorted(slices.Values(listed)), slices.Sorted(slices.Values(produced))) {
		t.report.Warnings = append(t.report.Warnings, fmt.Sprintf("it lists the columns %q, but returned %q", listed, produced))
	}
}

// counted keeps a task's number of rows current.
type counted struct {
	array.RecordReader
	task *task
}

func (c *counted) Next() bool {
	more := c.RecordReader.Next()
	if more {
		c.task.rows.Add(c.RecordBatch().NumRows())
	}
	return more
}
