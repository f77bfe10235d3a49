// Package query checks SQL wherever it stands: as a model, as a filter, or as a string in a function.
// It joins what DuckDB's binder says with what sqlflow finds in the syntax tree.
package query

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/lakepact/lakepact/analyzer/internal/front"
	"github.com/lakepact/lakepact/analyzer/internal/sqlflow"
	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/ident"
	"github.com/lakepact/lakepact/internal/parallel"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/internal/source"
	"github.com/lakepact/lakepact/parsers/sql"
)

// Query is SQL with its tables and parameters: a model, a filter, or a string in a function.
type Query struct {
	file, namespace string
	// tree is nil if DuckDB gave none.
	tree *sql.Tree
	// unit leads from the tree's text back to the file.
	unit source.Unit
	// tables maps lower-case "namespace.name"s.
	tables     map[string]*front.View
	parameters []duck.Parameter
	// variants are other values that a run may give the parameters.
	variants []variant
	// madeUpValue and madeUpType mean that a parameter's value or type is a stand-in.
	madeUpValue, madeUpType bool
	// foreign means that another engine runs it.
	foreign bool
}

// New returns the query of a unit. Its tree is nil if DuckDB gave none.
func New(s *front.Sources, unit source.Unit, tree *sql.Tree) *Query {
	q := &Query{file: unit.Origin.File, unit: unit, namespace: s.Project.Namespace, tree: tree, tables: map[string]*front.View{}}
	if tree != nil {
		q.addParameters(s.Project)
	}
	return q
}

// OfModel returns a model's own query, over the tables that were found for it.
func OfModel(s *front.Sources, job *front.Job, tree *sql.Tree) *Query {
	q := New(s, job.Source.Code, tree)
	q.foreign = job.Spark
	for i, need := range job.Needs[:job.Reads] {
		if job.Tables[i] != nil {
			q.Add(need.Table, job.Tables[i])
		}
	}
	return q
}

// Add lets the query read a table under a "namespace.name".
func (q *Query) Add(name string, table *front.View) { q.tables[ident.Fold(name)] = table }

func (q *Query) table(namespace, name string) *front.View {
	return q.tables[ident.Fold(cmp.Or(namespace, q.namespace)+"."+name)]
}

// request gives what to ask the binder, unless the query must not or cannot be bound.
func (q *Query) request() (duck.Query, bool) {
	if q.tree == nil || q.tree.Root == nil || len(q.tree.Outline.Faults) > 0 || q.foreign {
		return duck.Query{}, false
	}
	request := duck.Query{SQL: q.tree.Text, Namespace: q.namespace, Parameters: q.parameters}
	for _, v := range q.variants {
		request.Variants = append(request.Variants, v.parameters)
	}
	for _, named := range q.tree.Outline.Tables {
		table := q.table(named.Namespace, named.Name)
		if table == nil || table.Facts.Open || len(table.Facts.Columns) == 0 {
			return duck.Query{}, false
		}
		columns, _ := table.Columns()
		request.Tables = append(request.Tables, duck.Table{Name: pipeline.Qualify(q.namespace, table.Name), Columns: columns})
	}
	return request, true
}

// Solve binds the queries in one batch, and follows each for its job. Their places are in their files.
func Solve(ctx context.Context, s *front.Sources, jobs []*front.Job, queries []*Query) ([]facts.Inference, error) {
	var requests []duck.Query
	var askers []int
	for i, q := range queries {
		if request, ok := q.request(); ok {
			request.Plan = jobs[i].Steps
			requests, askers = append(requests, request), append(askers, i)
		}
	}
	answers, err := s.Engine.Bind(ctx, requests)
	if err != nil {
		return nil, err
	}
	bound, inferences := make([]*duck.Bound, len(queries)), make([]facts.Inference, len(queries))
	for k, i := range askers {
		bound[i] = &answers[k]
	}
	parallel.Each(ctx, len(queries), func(i int) {
		inferences[i] = queries[i].withSteps(jobs[i], queries[i].infer(jobs[i], bound[i]), bound[i])
		relocate(&inferences[i], queries[i].unit)
	})
	return inferences, ctx.Err()
}

// Solve binds and follows a single query.
func (q *Query) Solve(ctx context.Context, s *front.Sources, job *front.Job) (facts.Inference, error) {
	inferences, err := Solve(ctx, s, []*front.Job{job}, []*Query{q})
	if err != nil {
		return facts.Inference{Output: facts.Unknown()}, err
	}
	return inferences[0], nil
}

func (q *Query) lost(format string, args ...any) *facts.Cause {
	cause := &facts.Cause{Message: fmt.Sprintf(format, args...), At: diag.Location{File: q.file}}
	if q.tree != nil {
		cause.At.Span = q.tokenAt(q.tree.Outline.Statement.Start)
	}
	return cause
}

// infer joins the binder's answer, if there is one, with what the tree shows.
func (q *Query) infer(job *front.Job, bound *duck.Bound) facts.Inference {
	opaque := facts.Inference{Output: facts.Unknown()}
	for _, table := range q.tables {
		opaque.ReadsAll = append(opaque.ReadsAll, table.Name)
	}
	slices.Sort(opaque.ReadsAll)
	switch {
	case q.foreign:
		opaque.Lost = q.lost("it runs on Spark, which alone knows its dialect")
	case q.tree == nil:
		opaque.Lost, job.Transient = q.lost("DuckDB's parser gave no answer"), true
	case len(q.tree.Outline.Faults) > 0:
		opaque.Problems = []diag.Diagnostic{q.tree.Outline.Faults[0].In(q.file)}
	case q.tree.Root == nil:
		opaque.Lost = q.lost("a PIVOT without an IN list takes its columns from the data")
	default:
		return q.follow(job, bound)
	}
	return opaque
}

func (q *Query) flow(job *front.Job, bound []contract.Column) facts.Inference {
	return sqlflow.Infer(sqlflow.Request{
		File: q.file, Tree: q.tree, Bound: bound, Detail: job.Detail,
		NonNullParameter: func(string) bool { return !q.madeUpType },
		TextParameter:    q.isText,
		Table: func(namespace, name string) (string, facts.Table) {
			if table := q.table(namespace, name); table != nil {
				return table.Name, table.Facts
			}
			return "", facts.Unknown()
		},
	})
}

func (q *Query) follow(job *front.Job, bound *duck.Bound) facts.Inference {
	if bound != nil && bound.Columns != nil && !q.madeUpType && !q.hasUntyped() {
		return q.accepted(job, q.settledColumns(bound))
	}
	inference := q.flow(job, nil)
	found := inference.Problems
	inference.Problems = nil
	doubt := q.doubt(inference)
	switch {
	case bound == nil:
		inference.Lost = q.lost("%s", cmp.Or(doubt, "a table that it reads is not known"))
	case bound.Unchecked != "":
		inference.Lost, job.Transient = q.lost("%s", bound.Unchecked), true
	case bound.Error == nil && doubt == "":
		inference = q.accepted(job, q.settledColumns(bound))
	case bound.Error == nil:
		inference.Lost = q.lost("%s", doubt)
	default:
		if q.madeUpValue && !q.failsForAnyValue(bound) {
			doubt = cmp.Or(doubt, "a parameter has no default, and DuckDB needs its value")
		}
		d := q.explain(bound.Error)
		inference.Problems = found
		if len(found) == 0 && d.Rule == diag.UnknownColumn || d.Rule != diag.UnknownColumn && doubt == "" {
			inference.Problems = append(inference.Problems, d)
		}
		if len(inference.Problems) == 0 {
			inference.Lost = q.lost("%s", doubt)
		}
	}
	return inference
}

// accepted follows a query that binds. The binder's word stands, except on rowid,
// which its empty tables have and a run's files lack.
func (q *Query) accepted(job *front.Job, bound []contract.Column) facts.Inference {
	inference := q.flow(job, bound)
	inference.Problems = slices.DeleteFunc(inference.Problems, func(d diag.Diagnostic) bool { return !sql.SameName(d.Column, "rowid") })
	inference.Lost = nil
	if len(inference.Problems) == 0 {
		inference.Problems = nil
	}
	return inference
}

func (q *Query) hasUntyped() bool {
	for _, table := range q.tables {
		if _, untyped := table.Columns(); len(untyped) > 0 {
			return true
		}
	}
	return false
}

// doubt says why the binder's types cannot be trusted, or returns "".
func (q *Query) doubt(inference facts.Inference) string {
	for _, named := range q.tree.Outline.Tables {
		table := q.table(named.Namespace, named.Name)
		if table == nil {
			continue
		}
		if table.Facts.Open {
			return fmt.Sprintf("the columns of %q are not all known before the run", pipeline.Bare(table.Name))
		}
		_, untyped := table.Columns()
		for _, column := range untyped {
			if slices.Contains(inference.ReadsAll, table.Name) || slices.Contains(inference.Reads, contract.ColumnRef{Table: table.Name, Column: column}) {
				return fmt.Sprintf("the type of %q in %q is not known before the run", column, pipeline.Bare(table.Name))
			}
		}
	}
	if q.madeUpType {
		return "the type of a parameter is not known"
	}
	return ""
}
