package run

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/lakepact/lakepact/graph"
	"github.com/lakepact/lakepact/internal/iceberg/icetable"
	"github.com/lakepact/lakepact/internal/lake/ingest"
	"github.com/lakepact/lakepact/internal/run/engine"
	"github.com/lakepact/lakepact/runtimecheck"
)

// compute runs a model, and validates and writes its rows. On an error no file is left.
func (s *session) compute(ctx context.Context, t *task, in *inputs, into *icetable.Warehouse, request ingest.Request) (ingest.Result, engine.StandIns, error) {
	job := s.job(t, in)
	output, err := t.engine.Produce(ctx, job)
	if err != nil {
		return ingest.Result{}, nil, err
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
		return ingest.Result{}, nil, err
	}
	t.loaded, t.setAside, t.report.Quarantined = job.Loaded, written.Quarantine, written.Report.Quarantined
	t.compareListedColumns(written.Table.Contract().Names())
	return written, output.StandIns, nil
}

// write validates an output and makes it a version of its table, which no commit names yet.
func write(ctx context.Context, job *engine.Job, output *engine.Output, into *icetable.Warehouse, request ingest.Request) (ingest.Result, error) {
	request.Check.Produced, request.Check.Referenced = output.Columns, job.Referenced.Values
	keepUntyped(&request, job.Step, output.Types())
	if job.Step.Strategy.Incremental() {
		if err := request.AllowRetyping(ctx, undeclaredNulls(job.Step, output.Types())); err != nil {
			return ingest.Result{}, err
		}
	}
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
		return fmt.Errorf("its rows break the contract\n\n%s%s", failure.Report, t.repeatedKeyHelp(failure.Report))
	}
	t.judged(report, "")
	if refused, ok := errors.AsType[*icetable.EvolutionError](err); ok && t.step != nil {
		refused.NoFullRefresh = t.step.NoFullRefresh
	}
	if refused, ok := errors.AsType[*ingest.KeptRowsError](err); ok && t.step != nil {
		refused.NoFullRefresh = t.step.NoFullRefresh
	}
	return err
}

// repeatedKeyHelp explains the usual fault of an APPEND, which is to run it twice on the same input.
func (t *task) repeatedKeyHelp(report runtimecheck.Report) string {
	breaksKey := func(v runtimecheck.Violation) bool { return v.Constraint == "primarykey" }
	if t.step == nil || t.step.Strategy != graph.Append || !slices.ContainsFunc(report.Violations, breaksKey) {
		return ""
	}
	return "\n\nhelp: an APPEND also may not repeat a stored row's key; if an earlier run added these rows, leave them out, or use MERGE to replace them"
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
