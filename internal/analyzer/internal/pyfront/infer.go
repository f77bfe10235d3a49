package pyfront

import (
	"cmp"
	"context"
	"errors"

	"github.com/lakepact/lakepact/internal/analyzer/internal/frames"
	"github.com/lakepact/lakepact/internal/analyzer/internal/frames/arrow"
	"github.com/lakepact/lakepact/internal/analyzer/internal/frames/libraries"
	"github.com/lakepact/lakepact/internal/analyzer/internal/frames/pandas"
	"github.com/lakepact/lakepact/internal/analyzer/internal/frames/polars"
	"github.com/lakepact/lakepact/internal/analyzer/internal/front"
	"github.com/lakepact/lakepact/internal/analyzer/internal/query"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/parallel"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/internal/rules"
	"github.com/lakepact/lakepact/parsers/sql"
)

var frameKinds = map[pipeline.Frame]*frames.Kind{
	pipeline.ArrowTable: arrow.Table, pipeline.ArrowReader: arrow.Reader, pipeline.Polars: polars.Eager,
	pipeline.PolarsLazy: polars.Lazy, pipeline.Pandas: pandas.Frame,
}

// Infer implements front.FrontEnd.
func (e FrontEnd) Infer(ctx context.Context, s *front.Sources, jobs []*front.Job) error {
	errs := make([]error, len(jobs))
	parallel.Each(ctx, len(jobs), func(i int) { errs[i] = e.infer(ctx, s, jobs[i]) })
	return errors.Join(errs...)
}

// infer follows a function's filters, and then its body.
func (e FrontEnd) infer(ctx context.Context, s *front.Sources, job *front.Job) (err error) {
	request := frames.Request{
		File: job.File, Params: map[string]frames.Param{}, Names: e.program, Libraries: libraries.All, Detail: job.Detail, Steps: job.Steps,
		Annotations: e.program, Kinds: frameKinds, Judge: rules.CheckHandoff,
	}
	if job.Plain == nil || job.Plain.Annotated {
		request.SQL = func(embedded frames.Query) facts.Inference {
			inference, failure := query.Embedded(ctx, s, job, embedded)
			err = cmp.Or(err, failure)
			return inference
		}
	}
	if job.Plain != nil {
		code := e.program.Code(job.File, job.Name.At.Start)
		job.Body = facts.Inference{Output: facts.Table{Open: true}}
		if job.Detail || job.Steps || !e.program.IsFrameless(job.File, code) {
			job.Body = frames.InferCode(request, code)
		}
		return err
	}
	request.Grain, request.DeclaredKeys, request.OnlyEnforced = job.NeedsGrain(), job.DeclaredKeys(), s.Running
	for i := range job.Inputs {
		in, table := &job.Inputs[i], job.Tables[i]
		if table == nil {
			table = front.NewView(pipeline.UnknownTable(cmp.Or(job.Needs[i].Table, s.Qualify("input")), true), front.Key{})
		}
		if in.Filter.Text != "" && !in.Connector {
			job.Filters = append(job.Filters, make([]facts.Inference, len(job.Inputs)-len(job.Filters))...)
			if job.Filters[i], err = query.Filter(ctx, s, job, in.Filter, table, filterDialect(in)); err != nil {
				return err
			}
		}
		if kind, ok := frameKinds[in.Frame]; ok {
			request.Params[in.Argument] = frames.Param{Kind: kind, Input: table.Name, Table: pipeline.Received(in, table.Name, job.Filtered(i, table))}
		}
	}
	for _, argument := range job.Arguments {
		if declared := s.Project.Parameter(argument.Parameter.Text); declared != nil {
			request.Params[argument.Argument] = frames.Param{Type: query.SettledType(declared)}
		}
	}
	request.Function = e.program.Function(job.File, job.Whole.Span)
	if request.Function != nil && !job.Spark && (job.Detail || !job.Broken) {
		request.Decorators, request.Oldest = e.program.Wrappers(job.File, request.Function), map[string]int{"pandas": oldestPandas(job.Environment)}
		job.Body = frames.Infer(request)
		return err
	}
	job.Body = facts.Inference{Output: facts.Unknown(), Lost: &facts.Cause{Message: "PySpark code is not followed"}}
	for _, need := range job.Needs[:job.Reads] {
		job.Body.ReadsAll = append(job.Body.ReadsAll, need.Table)
	}
	return nil
}

// filterDialect is that of the engine that reads an input.
func filterDialect(in *pipeline.Input) sql.Dialect {
	if in.Frame == pipeline.SparkFrame {
		return sql.Spark
	}
	return sql.DuckDB
}
