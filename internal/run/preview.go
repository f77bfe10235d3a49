package run

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/catalog"
	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/internal/duck/stream"
	"github.com/lakepact/lakepact/internal/iceberg/icetable"
	"github.com/lakepact/lakepact/internal/lake/ingest"
	"github.com/lakepact/lakepact/internal/lake/scan"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/internal/run/engine"
	"github.com/lakepact/lakepact/internal/source"
	"github.com/lakepact/lakepact/internal/writemode"
)

// Sample asks for the first rows of the model that Options.Preview names, as its code gives them.
type Sample struct {
	// Rows is how many are wanted. The model is stopped once it has given more.
	Rows int64
	// Show is given a query for those rows, and what hides the secrets in their text.
	Show func(stream.Query, *strings.Replacer) error
}

// Preview computes a sample with no branch and no record, and removes all that it writes. The plan's other steps
// keep their contracts, and run only if they have changed. With no catalog, Catalog, Warehouse and Target are nil.
func Preview(ctx context.Context, request Request, sample Sample) (err error) {
	s := newSession(request)
	s.id, s.DryRun, s.FailFast = rand.Text(), true, true
	engines, secrets := newEngines(request)
	defer closeEngines(engines)
	if err := s.prepare(ctx, secrets); err != nil {
		return err
	}
	s.sampled = s.dematerialize(s.previewed, sample.Rows)
	if err := s.assignEngines(ctx, engines); err != nil {
		return errors.New(s.secrets.Replace(err.Error()))
	}
	if s.Warehouse == nil && slices.ContainsFunc(s.tasks, func(t *task) bool { return t.setup.Remote }) {
		return errors.New("a cluster needs a catalog's warehouse to write in; the first `lakepact run` makes one")
	}
	if s.scratch, err = newScratch(s.id); err != nil {
		return err
	}
	defer s.cleanUp(ctx)
	s.schedule(ctx)
	if err := ctx.Err(); err != nil {
		return err
	}
	if i := slices.IndexFunc(s.tasks, func(t *task) bool { return t.report.Status == Failed }); i >= 0 {
		return Failure{s.tasks[i].report}
	}
	query, err := s.previewQuery(ctx)
	if err != nil {
		return err
	}
	return sample.Show(query, s.secrets)
}

const previewRows = 20

// preview shows the first rows of the model that a dry run was asked for.
func (s *session) preview(ctx context.Context) error {
	if s.previewed == nil {
		return nil
	}
	query, err := s.previewQuery(ctx)
	if err != nil {
		return err
	}
	query.SQL += fmt.Sprint(" LIMIT ", previewRows)
	return s.ShowPreview(query)
}

func (s *session) previewQuery(ctx context.Context) (stream.Query, error) {
	view, err := s.previewed.output.View(ctx, true)
	return stream.Query{SQL: "FROM " + duck.QuoteTable(s.previewed.table), Views: []stream.View{view}, TempDir: s.scratch.folder}, err
}

// Failure is the step that ended a preview.
type Failure struct{ Step }

func (f Failure) Error() string { return f.Model + " failed: " + f.Step.Error }

// sampled is what a preview keeps of its model.
type sampled struct {
	rows int64
	// past is its table as it is declared, which it sees if it reads itself.
	past icetable.Change
}

// dematerialize makes a task's model an unmaterialized one, since its rows are only looked at.
func (s *session) dematerialize(t *task, rows int64) *sampled {
	kept := &sampled{rows: rows, past: s.writeRequest(t).Change}
	if t.step.Strategy.Incremental() {
		kept.past.Mode = writemode.OfStrategy(t.step.Strategy).Mode
	}
	t.step = new(*t.step)
	t.step.Model = new(*t.step.Model)
	t.step.Strategy, t.step.Partitions, t.step.Inferred = pipeline.None, nil, nil
	t.step.Quarantine = ""
	// A function's contract also says whether its dicts are maps or structs.
	if t.step.Language != source.Python {
		t.step.Contract = contract.Contract{AllowExtra: true}
	}
	return kept
}

// sample gives the first rows of a preview's model, whether or not they keep its contract.
func (s *session) sample(ctx context.Context, t *task) (*relation, error) {
	base, err := s.base(ctx, t.table)
	if err != nil {
		return nil, err
	}
	past, forget := s.past(ctx, t, base, s.sampled.past)
	defer forget()
	in, err := s.gather(ctx, t, past)
	if err != nil {
		return nil, err
	}
	request := s.writeRequest(t)
	request.Contract, request.Declared = contract.Contract{AllowExtra: true}, false
	var standIns engine.StandIns
	err = s.perform(ctx, t, in, func(ctx context.Context) (err error) {
		var written ingest.Result
		written, standIns, err = s.compute(ctx, t, in, s.temporaryWarehouse(t), request)
		t.temporary = written.Table
		return err
	})
	return s.held(t.table, t.temporary, standIns), err
}

// draft is produceVersion for a preview. A write that keeps rows goes beside them, since its table names their files.
func (s *session) draft(ctx context.Context, t *task, in *inputs, write catalog.Write, build builder) (_ *relation, err error) {
	into := s.temporaryWarehouse(t)
	var base *icetable.Table
	if write.Kind != catalog.Replace && write.Base != nil {
		into = s.Warehouse
		if base, err = scan.Load(ctx, into, write.Base); err != nil {
			return nil, err
		}
	}
	err = s.perform(ctx, t, in, func(ctx context.Context) error {
		written, err := build(ctx, into, base)
		t.temporary = written.Table
		return err
	})
	return s.held(t.table, t.temporary, nil), err
}

// firstBatches ends a stream once it has given more than so many rows.
type firstBatches struct {
	array.RecordReader
	left int64
}

func (f *firstBatches) Next() bool {
	if f.left < 0 || !f.RecordReader.Next() {
		return false
	}
	f.left -= f.RecordBatch().NumRows()
	return true
}

func (s *session) isSampled(t *task) bool { return s.sampled != nil && t == s.previewed }
