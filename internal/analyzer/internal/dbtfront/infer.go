package dbtfront

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/front"
	"github.com/lakepact/lakepact/internal/analyzer/internal/query"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/parallel"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/internal/source"
	"github.com/lakepact/lakepact/parsers/sql"
)

func codeOf(job *front.Job) *code { return job.Source.State.(*code) }

// Infer implements front.FrontEnd.
func (e FrontEnd) Infer(ctx context.Context, s *front.Sources, jobs []*front.Job) error {
	var queries, others []*front.Job
	for _, job := range jobs {
		if codeOf(job).first != nil {
			queries = append(queries, job)
		} else {
			others = append(others, job)
		}
	}
	errs := make([]error, len(others))
	parallel.Each(ctx, len(others), func(i int) { errs[i] = e.inferOther(ctx, s, others[i]) })
	if err := cmp.Or(errors.Join(errs...), query.SolveModels(ctx, s, queries, treeOf)); err != nil {
		return err
	}
	if err := solveLaterRuns(ctx, s, queries); err != nil {
		return err
	}
	for _, job := range jobs {
		e.finish(job)
	}
	return nil
}

func treeOf(ctx context.Context, s *front.Sources, f *front.File) (*sql.Tree, error) {
	return query.Parse(ctx, s, f.Code.Text, f.Dialect)
}

func (e FrontEnd) inferOther(ctx context.Context, s *front.Sources, job *front.Job) error {
	c := codeOf(job)
	if c.python != nil && !c.skipped {
		return inferPython(ctx, s, job, c.python)
	}
	job.Cheap = true
	if job.Language == source.Data {
		e.inferInput(job)
		return nil
	}
	job.Body = facts.Inference{Output: facts.Unknown(), Lost: c.lost}
	for _, input := range job.Tables[:job.Reads] {
		if input != nil {
			job.Body.ReadsAll = append(job.Body.ReadsAll, input.Name)
		}
	}
	if job.Steps {
		job.Body.Lost = cmp.Or(c.lost, &facts.Cause{Message: job.Dynamic, At: job.Name.At})
	}
	return nil
}

// solveLaterRuns follows each query that may read its own table, which then holds what the first run gave.
func solveLaterRuns(ctx context.Context, s *front.Sources, jobs []*front.Job) error {
	var firsts, laters []*front.Job
	for _, job := range jobs {
		c := codeOf(job)
		t := cmp.Or(c.later, c.first)
		if len(job.Body.Problems) > 0 || c.later == nil && len(t.this) == 0 {
			continue
		}
		later := &front.Job{Model: new(*job.Model), Tables: slices.Clone(job.Tables[:job.Reads]), Detail: job.Detail, Steps: job.Steps}
		later.Source, later.Needs = new(*job.Source), slices.Clone(job.Needs[:job.Reads])
		later.Source.Code, later.Source.Outline = t.Unit, t.outline
		own := front.NewView(job.Output(), front.Key{})
		for _, written := range t.this {
			later.Needs, later.Tables = append(later.Needs, pipeline.Need{Table: job.Table, Written: written}), append(later.Tables, own)
		}
		later.Reads = len(later.Needs)
		firsts, laters = append(firsts, job), append(laters, later)
	}
	if err := query.SolveModels(ctx, s, laters, treeOf); err != nil {
		return err
	}
	for i, job := range firsts {
		job.Transient, job.Cheap = job.Transient || laters[i].Transient, job.Cheap && laters[i].Cheap
		if len(codeOf(job).first.this) > 0 {
			job.Body = laters[i].Body
		} else {
			joinRuns(&job.Body, laters[i].Body)
		}
		for k := range job.Body.Output.Columns {
			column := &job.Body.Output.Columns[k]
			column.Sources = slices.DeleteFunc(slices.Clone(column.Sources), func(ref contract.ColumnRef) bool { return ref.Table == job.Table })
		}
	}
	return nil
}

// joinRuns leaves of the first run's facts those that hold in later runs too, and adds what those find.
func joinRuns(first *facts.Inference, later facts.Inference) {
	first.Problems, first.Lost = later.Problems, cmp.Or(first.Lost, later.Lost)
	first.Hazards, first.Uses, first.Scopes = slices.Concat(first.Hazards, later.Hazards), slices.Concat(first.Uses, later.Uses), slices.Concat(first.Scopes, later.Scopes)
	first.Reads, first.ReadsAll = facts.SortRefs(slices.Concat(first.Reads, later.Reads)), slices.Compact(slices.Sorted(slices.Values(slices.Concat(first.ReadsAll, later.ReadsAll))))
	first.Steps, first.Places = slices.Concat(first.Steps, later.Steps), first.Places.Plus(later.Places)
	for i := range first.Output.Columns {
		column := &first.Output.Columns[i]
		other, _ := later.Output.Column(column.Name)
		either := facts.Either(column, &other)
		column.Nulls, column.Cause, column.Values = either.Nulls, either.Cause, either.Values
		column.Sources, column.Traced, column.Copy = either.Sources, either.Traced, either.Copy
	}
	for i := range first.Checks {
		first.Checks[i].Proved = first.Checks[i].Proved && i < len(later.Checks) && later.Checks[i].Proved
	}
}
