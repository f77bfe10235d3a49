package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/graph"
	"github.com/lakepact/lakepact/internal/catalog"
	"github.com/lakepact/lakepact/internal/colname"
	"github.com/lakepact/lakepact/internal/iceberg/icetable"
	"github.com/lakepact/lakepact/internal/lake/ingest"
	"github.com/lakepact/lakepact/internal/lake/scan"
	"github.com/lakepact/lakepact/internal/partitioning"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/internal/validator"
	"github.com/lakepact/lakepact/internal/writemode"
	"github.com/lakepact/lakepact/runtimecheck"
	"github.com/lakepact/lakepact/runtimecheck/run/internal/engine"
)

// materialize gives a model's table its next version on the run's branch, unless it has that already.
func (s *session) materialize(ctx context.Context, t *task) (*relation, error) {
	base, err := s.base(ctx, t)
	if err != nil {
		return nil, err
	}
	request := s.modelRequest(t)
	write := catalog.Write{Table: t.table, Kind: catalog.Kind(request.Mode), Base: base, Model: t.step.Name.Text}
	past, forget := s.past(ctx, t, base, request.Change)
	defer forget()
	in, err := s.gather(ctx, t, past)
	if err != nil {
		return nil, err
	}
	write.Fingerprint, write.Reads = s.fingerprint(t, in), in.reads(&t.step.Contract)
	if write.Beside, err = s.quarantineWrite(ctx, t, write); err != nil {
		return nil, err
	}

	repeatable := t.step.Strategy == pipeline.Replace && !s.NoCache && !t.alwaysRuns() && isPublished(write.Beside)
	output, err := s.produceVersion(ctx, t, in, write, repeatable, func(ctx context.Context, into *icetable.Warehouse, base *icetable.Table) (table *icetable.Table, err error) {
		request.Base = base
		if request.Quarantine, err = s.quarantineRequest(ctx, t, into, write.Beside); err != nil {
			return nil, err
		}
		table, _, err = s.compute(ctx, t, in, into, request)
		return table, err
	})
	if err != nil {
		return nil, err
	}
	return output, s.countQuarantined(ctx, t)
}

// A builder writes the version of a table that follows base, which may be nil.
type builder func(ctx context.Context, into *icetable.Warehouse, base *icetable.Table) (*icetable.Table, error)

// produceVersion returns the published version if the work is repeatable and
// would only repeat it, else the resumed run's, else a new one from build.
func (s *session) produceVersion(ctx context.Context, t *task, in *inputs, write catalog.Write, repeatable bool, build builder) (*relation, error) {
	version, err := s.version(ctx, t.table)
	if err != nil {
		return nil, err
	}
	if repeatable && version != nil && !version.Draft && version.Fingerprint == write.Fingerprint && s.loadsTheSame(version) {
		t.report.Status, t.report.Rows = Unchanged, version.Rows
		return s.stored(ctx, version), nil
	}
	if s.sampled != nil {
		return s.draft(ctx, t, in, write, build)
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
		table, err = build(ctx, s.Warehouse, base)
		return err
	})
	if err != nil {
		return nil, err
	}
	write.Loaded = in.loaded().with(t.loaded).record()
	if write.Beside != nil {
		t.setAside.Complete(write.Beside)
	}
	write.State, err = scan.State(ctx, table)
	if err == nil {
		write.SameRows = (write.Kind == catalog.Append || write.Kind == catalog.Upsert) && base != nil && t.rows.Load() == 0 && len(contract.Diff(base.Contract(), table.Contract())) == 0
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
	output := &relation{Table: engine.Table{Name: t.table}, identity: s.fingerprint(t, in), from: in}
	output.eager = s.NoCache || t.alwaysRuns() || len(t.readers) == 0 || t == s.previewed
	if t.alwaysRuns() {
		output.identity = s.id // Its rows may differ from any that an earlier run saw.
	}
	output.Open = sync.OnceValues(func() (table *icetable.Table, _ error) {
		request := s.writeRequest(t)
		request.PartitionedBy = nil
		err := recovering(func() error {
			return s.perform(ctx, t, in, func(ctx context.Context) (err error) {
				table, output.StandIns, err = s.compute(ctx, t, in, s.temporaryWarehouse(t), request)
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
	if t.setup.Remote || slices.ContainsFunc(t.readers, func(reader *task) bool { return reader.setup.Remote }) {
		return s.Warehouse
	}
	return s.scratch.warehouse
}

func (t *task) alwaysRuns() bool {
	return len(t.step.Reads) == 0 || t.step.Volatile || t.step.NoCache || t.setup.Volatile
}

func (s *session) fingerprint(t *task, in *inputs) string {
	parts := []string{t.table, t.step.Fingerprint, t.setup.Environment}
	if t.setup.LoadsFiles {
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
	past, warehouse := &relation{Table: engine.Table{Name: change.Name}}, s.temporaryWarehouse(t)
	keeps := base != nil && change.Mode.KeepsRows()
	if keeps {
		past.identity, past.version, warehouse = base.Content, base, s.Warehouse
	}
	var table *icetable.Table
	past.Open = sync.OnceValues(func() (_ *icetable.Table, err error) {
		change.Mode, change.PartitionedBy = writemode.Append, nil
		if keeps {
			if change.Base, err = warehouse.Load(ctx, base.Metadata); err != nil {
				return nil, err
			}
		}
		change.Contract = completed(change.Contract, past.version)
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

// completed fills in the unknown types and the extra columns of a contract from the previous version, if there is one.
func completed(declared contract.Contract, previous *catalog.Table) contract.Contract {
	var known contract.Contract
	if previous != nil {
		known = previous.Contract
	}
	complete := declared
	complete.Columns = slices.Clone(declared.Columns)
	for i, column := range complete.Columns {
		if !column.Type.Known() {
			complete.Columns[i].Type = contract.Of(contract.String)
			if stored, found := known.Column(column.Name); found {
				complete.Columns[i].Type = stored.Type
			}
		}
	}
	for _, column := range known.Columns {
		if _, found := declared.Column(column.Name); !found && declared.AllowExtra {
			complete.Columns = append(complete.Columns, column)
		}
	}
	return complete
}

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

// compute runs a model, and validates and writes its rows. On an error no file is left.
func (s *session) compute(ctx context.Context, t *task, in *inputs, into *icetable.Warehouse, request ingest.Request) (*icetable.Table, engine.StandIns, error) {
	job := s.job(t, in)
	output, err := t.engine.Produce(ctx, job)
	if err != nil {
		return nil, nil, err
	}
	if s.isSampled(t) && output.Rows != nil {
		output.Rows = &firstBatches{output.Rows, s.sampled.rows}
	}
	var written ingest.Result
	err = output.Close(recovering(func() (err error) {
		written, err = write(ctx, job, output, into, request)
		return t.validated(written.Report, err)
	}))
	if err != nil {
		written.Discard(ctx)
		return nil, nil, err
	}
	t.loaded, t.setAside, t.report.Quarantined = job.Loaded, written.Quarantine, written.Report.Quarantined
	t.compareListedColumns(written.Table.Contract().Names())
	return written.Table, output.StandIns, nil
}

// write validates an output and makes it a version of its table, which no commit names yet.
func write(ctx context.Context, job *engine.Job, output *engine.Output, into *icetable.Warehouse, request ingest.Request) (ingest.Result, error) {
	request.Check.Produced, request.Check.Referenced = output.Columns, job.Referenced.Values
	keepUntyped(&request, job.Step, output.Types())
	if output.Remote != nil {
		return ingest.Delegate(ctx, into, request, output.Remote(request))
	}
	return ingest.Write(ctx, into, request, job.Counted(output.Rows))
}

// validated records the verdict on a task's output, and words its error.
func (t *task) validated(report runtimecheck.Report, err error) error {
	var failure *runtimecheck.Failure
	if errors.As(err, &failure) {
		t.judged(failure.Report, "")
		return fmt.Errorf("its rows break the contract\n\n%s", failure.Report)
	}
	t.judged(report, "")
	if refused, ok := errors.AsType[*icetable.EvolutionError](err); ok && t.step != nil {
		refused.NoFullRefresh = t.step.NoFullRefresh
	}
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
