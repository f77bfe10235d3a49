package run

import (
	"context"
	"slices"
	"sync"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/catalog"
	"github.com/lakepact/lakepact/internal/iceberg/icetable"
	"github.com/lakepact/lakepact/internal/lake/ingest"
	"github.com/lakepact/lakepact/internal/lake/scan"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/internal/run/engine"
)

// materialize gives a model's table its next version on the run's branch, unless it has that already.
func (s *session) materialize(ctx context.Context, t *task) (*relation, error) {
	base, err := s.base(ctx, t.table)
	if err != nil {
		return nil, err
	}
	request := s.modelRequest(t)
	request.Unvalidated = base != nil && base.Unvalidated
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
	output, err := s.produceVersion(ctx, t, in, write, repeatable, func(ctx context.Context, into *icetable.Warehouse, base *icetable.Table) (written ingest.Result, err error) {
		request.Base = base
		if request.Quarantine, err = s.quarantineRequest(ctx, t, into, write.Beside); err != nil {
			return written, err
		}
		written, _, err = s.compute(ctx, t, in, into, request)
		return written, err
	})
	if err != nil {
		return nil, err
	}
	return output, s.countQuarantined(ctx, t)
}

// A builder writes the version of a table that follows base, which may be nil.
type builder func(ctx context.Context, into *icetable.Warehouse, base *icetable.Table) (ingest.Result, error)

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
	var written ingest.Result
	err = s.perform(ctx, t, in, func(ctx context.Context) (err error) {
		written, err = build(ctx, s.Warehouse, base)
		return err
	})
	if err != nil {
		return nil, err
	}
	write.Loaded = in.loaded().with(t.loaded).record()
	if write.Beside != nil {
		t.setAside.Complete(write.Beside)
	}
	write.State = written.State
	write.SameRows = (write.Kind == catalog.Append || write.Kind == catalog.Upsert) && base != nil && t.rows.Load() == 0 &&
		len(contract.Diff(base.Contract(), written.Table.Contract())) == 0
	if version, err = s.branch.Commit(ctx, write); err != nil {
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
	output.Open = sync.OnceValues(func() (*icetable.Table, error) {
		var written ingest.Result
		request := s.writeRequest(t)
		request.PartitionedBy = nil
		err := recovering(func() error {
			return s.perform(ctx, t, in, func(ctx context.Context) (err error) {
				written, output.StandIns, err = s.compute(ctx, t, in, s.temporaryWarehouse(t), request)
				t.temporary, output.loaded = written.Table, in.loaded().with(t.loaded)
				return err
			})
		})
		if s.finish(ctx, t, err) != nil {
			return nil, errBlocked
		}
		return written.Table, nil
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
