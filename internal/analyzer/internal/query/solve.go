package query

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/lakepact/lakepact/internal/analyzer/internal/front"
	"github.com/lakepact/lakepact/internal/analyzer/internal/sqlflow"
	"github.com/lakepact/lakepact/internal/analyzer/internal/sqltypes"
	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/parallel"
	"github.com/lakepact/lakepact/parsers/sql"
)

// SolveModels follows each model's own query. Those that need the binder share one batch.
func SolveModels(ctx context.Context, s *front.Sources, jobs []*front.Job, parse func(context.Context, *front.Sources, *front.File) (*sql.Tree, error)) error {
	waiting, errs := make([]*attempt, len(jobs)), make([]error, len(jobs))
	parallel.Each(ctx, len(jobs), func(i int) {
		tree, err := parse(ctx, s, jobs[i].Source)
		if err != nil {
			errs[i] = err
			return
		}
		q := ofModel(s, jobs[i], tree)
		q.noteParameters(jobs[i])
		a := q.attempt(ctx, s, jobs[i])
		if a.request != nil {
			waiting[i] = a
			return
		}
		jobs[i].Body, errs[i] = a.finish(ctx, s, nil)
		jobs[i].Cheap = a.followed.Valid && !a.typer.Asked()
		tree.Release()
	})
	waiting = slices.DeleteFunc(waiting, func(a *attempt) bool { return a == nil })
	requests := make([]duck.Query, len(waiting))
	for i, a := range waiting {
		requests[i] = *a.request
	}
	bound, err := bind(ctx, s, requests)
	if err := cmp.Or(err, errors.Join(errs...), ctx.Err()); err != nil {
		return err
	}
	parallel.Each(ctx, len(waiting), func(i int) { waiting[i].job.Body, errs[i] = waiting[i].finish(ctx, s, &bound[i]) })
	return cmp.Or(errors.Join(errs...), ctx.Err())
}

// solve follows a query for a job. The places in its inference are in its file.
func (q *Query) solve(ctx context.Context, s *front.Sources, job *front.Job) (facts.Inference, error) {
	a := q.attempt(ctx, s, job)
	if a.request == nil {
		return a.finish(ctx, s, nil)
	}
	bound, err := s.Engine.Bind(ctx, []duck.Query{*a.request})
	if err != nil {
		return facts.Inference{Output: facts.Unknown()}, err
	}
	return a.finish(ctx, s, &bound[0])
}

// attempt is a query that has been followed without the binder.
type attempt struct {
	*Query
	job      *front.Job
	typer    *sqltypes.Typer
	followed sqlflow.Result
	// request is what the binder must be asked, or nil.
	request *duck.Query
}

func (q *Query) attempt(ctx context.Context, s *front.Sources, job *front.Job) *attempt {
	a := &attempt{Query: q, job: job}
	if q.tree == nil {
		return a
	}
	if q.tree.Dialect == sql.DuckDB {
		a.typer = s.Types.Typer(ctx, q.tree.Text)
	}
	a.followed = q.flow(job, a.typer, nil)
	isSettled := a.followed.Valid && !job.Steps
	if isSettled || q.tree.Dialect != sql.DuckDB || len(q.tree.Outline.Faults) > 0 || q.tree.Outline.ColumnsFromData {
		return a
	}
	if request, ok := q.request(q.tree.Text); ok {
		request.Plan = job.Steps
		a.request = &request
	}
	return a
}

func (a *attempt) finish(ctx context.Context, s *front.Sources, bound *duck.Bound) (facts.Inference, error) {
	inference, err := a.conclude(ctx, s, a.job, a.followed, bound)
	inference = a.withSteps(a.job, inference, bound)
	if a.job.Detail && a.tree != nil && a.tree.Root == nil {
		inference = withPlaces(inference, a.guess())
	}
	relocate(&inference, a.unit, a.inWarehouse)
	return inference, err
}

// guess follows, for an editor, our own reading of a text that only DuckDB parses. A name that is half typed often makes one.
func (a *attempt) guess() sqlflow.Result {
	ours := *a.Query
	ours.tree = sql.Parse(a.tree.Text, a.tree.Dialect)
	return ours.flow(a.job, a.typer, nil)
}
