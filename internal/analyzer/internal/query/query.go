// Package query checks SQL wherever it stands: as a model, as a filter, or as a string in a function.
// A query that sqlflow proves valid needs nothing more. DuckDB binds any other, and confirms each mistake.
package query

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/front"
	"github.com/lakepact/lakepact/internal/analyzer/internal/sqlflow"
	"github.com/lakepact/lakepact/internal/analyzer/internal/sqltypes"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/ident"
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
	// declared is a model's contract, if that has row checks.
	declared contract.Contract
	// madeUpValue and madeUpType mean that a parameter's value or type is a stand-in.
	madeUpValue, madeUpType bool
	// inWarehouse means that dbt runs it, in a database that may have files, functions and extensions which the binder lacks.
	inWarehouse bool
}

// New returns the query of a unit. Its tree is nil if DuckDB gave none.
func New(s *front.Sources, unit source.Unit, tree *sql.Tree) *Query {
	q := &Query{file: unit.Origin.File, unit: unit, namespace: s.Project.Namespace, tree: tree, tables: map[string]*front.View{}}
	if tree != nil {
		q.addParameters(s.Project)
	}
	return q
}

// ofModel returns a model's own query, over the tables that were found for it.
func ofModel(s *front.Sources, job *front.Job, tree *sql.Tree) *Query {
	q := New(s, job.Source.Code, tree)
	q.declared, q.inWarehouse = job.WithChecks(), job.IsDbt()
	for i, need := range job.Needs[:job.Reads] {
		if job.Tables[i] != nil {
			q.Add(cmp.Or(need.Written, need.Table), job.Tables[i])
		}
	}
	return q
}

// Add lets the query read a table under a "namespace.name".
func (q *Query) Add(name string, table *front.View) { q.tables[ident.Fold(name)] = table }

func (q *Query) table(namespace, name string) *front.View {
	return q.tables[ident.Fold(cmp.Or(namespace, q.namespace)+"."+name)]
}

// request gives what to ask the binder, unless the query's tables are not all known.
func (q *Query) request(text string) (duck.Query, bool) {
	request := duck.Query{SQL: text, Namespace: q.namespace, Parameters: q.parameters}
	for _, v := range q.variants {
		request.Variants = append(request.Variants, v.parameters)
	}
	for _, named := range q.tree.Outline.Tables {
		table := q.table(named.Namespace, named.Name)
		if table == nil || table.Facts.Open || len(table.Facts.Columns) == 0 {
			return duck.Query{}, false
		}
		columns, _ := table.Columns()
		name := pipeline.Qualify(q.namespace, table.Name)
		if q.inWarehouse {
			name = cmp.Or(named.Namespace, q.namespace) + "." + named.Name
		}
		request.Tables = append(request.Tables, duck.Table{Name: name, Columns: columns})
	}
	return request, true
}

// bind leaves the engine closed if there is nothing to ask.
func bind(ctx context.Context, s *front.Sources, requests []duck.Query) ([]duck.Bound, error) {
	if len(requests) == 0 {
		return nil, nil
	}
	return s.Engine.Bind(ctx, requests)
}

func (q *Query) lost(format string, args ...any) *facts.Cause {
	cause := &facts.Cause{Message: fmt.Sprintf(format, args...), At: diag.Location{File: q.file}}
	if q.tree != nil {
		cause.At.Span = q.tokenAt(q.tree.Outline.Statement.Start)
	}
	return cause
}

func (q *Query) flow(job *front.Job, typer *sqltypes.Typer, bound []contract.Column) sqlflow.Result {
	return sqlflow.Infer(q.flowRequest(job, typer, bound))
}

func (q *Query) flowRequest(job *front.Job, typer *sqltypes.Typer, bound []contract.Column) sqlflow.Request {
	return sqlflow.Request{
		File: q.file, Tree: q.tree, Bound: bound, Detail: job.Detail, Typer: typer, Generated: q.inWarehouse,
		Grain: job.NeedsGrain(), DeclaredKeys: job.DeclaredKeys(), FindHazards: bound == nil && (typer != nil || q.tree.Dialect != sql.DuckDB),
		Declared: q.declared, Checks: q.checksOf,
		NonNullParameter: func(string) bool { return !q.madeUpType },
		TextParameter:    q.isText,
		ParameterKind:    q.kindOf,
		Table: func(namespace, name string) (string, facts.Table) {
			if table := q.table(namespace, name); table != nil {
				return table.Name, table.Facts
			}
			return "", facts.Unknown()
		},
	}
}

// Places follows a text that may be half typed, for the editor. It reports nothing, and asks DuckDB only about single operations.
func (q *Query) Places(ctx context.Context, s *front.Sources) facts.Inference {
	var typer *sqltypes.Typer
	if q.tree.Dialect == sql.DuckDB {
		typer = s.Types.Typer(ctx, q.tree.Text)
	}
	return q.flow(&front.Job{Detail: true}, typer, nil).Inference
}

// conclude joins what the tree shows with the binder's answer, if there is one.
func (q *Query) conclude(ctx context.Context, s *front.Sources, job *front.Job, followed sqlflow.Result, bound *duck.Bound) (facts.Inference, error) {
	switch {
	case followed.Valid && bound == nil:
		followed.Lost = nil
		return followed.Inference, nil
	case q.tree == nil:
		job.Transient = true
		return q.opaque(q.lost("DuckDB's parser gave no answer")), nil
	case q.tree.Dialect != sql.DuckDB:
		return q.foreign(followed), nil
	case q.inWarehouse && len(q.tree.Outline.Faults) > 0 && q.tree.Outline.Faults[0].Rule != diag.Syntax:
		return withPlaces(q.refusedHere(), followed), nil
	case len(q.tree.Outline.Faults) > 0:
		return q.faulty(ctx, s, followed)
	case q.tree.Outline.ColumnsFromData:
		return withPlaces(q.opaque(q.lost("a PIVOT without an IN list takes its columns from the data")), followed), nil
	}
	inference, doubt := followed.Inference, q.doubt(followed.Inference)
	switch {
	case bound == nil:
		inference.Lost = cmp.Or(doubt, q.unknownTable())
	case bound.Unchecked != "":
		inference.Lost, job.Transient = q.lost("%s", bound.Unchecked), true
	case bound.Error == nil && doubt == nil:
		inference = q.accepted(job, s.Types.Typer(ctx, q.tree.Text), q.settledColumns(bound))
		isCounted := func(h facts.Hazard) bool { return h.Kind == facts.DoubleCount } // Those were found again, from the binder's types.
		inference.Hazards = append(inference.Hazards, slices.DeleteFunc(followed.Hazards, isCounted)...)
	case bound.Error == nil:
		inference.Lost = doubt
	case q.inWarehouse && q.mayBeInWarehouse(s, bound.Error):
		inference.Lost = q.lackedHere(bound.Error)
	default:
		return q.rejected(ctx, s, followed, bound, doubt)
	}
	return inference, nil
}

// opaque is the inference of a query whose columns are not followed.
func (q *Query) opaque(why *facts.Cause) facts.Inference {
	inference := facts.Inference{Output: facts.Unknown(), Lost: why}
	for _, table := range q.tables {
		inference.ReadsAll = append(inference.ReadsAll, table.Name)
	}
	slices.Sort(inference.ReadsAll)
	return inference
}

// withPlaces keeps for an editor what was followed of a query of which nothing else is claimed.
func withPlaces(inference facts.Inference, followed sqlflow.Result) facts.Inference {
	inference.Uses, inference.Scopes, inference.Places = followed.Uses, followed.Scopes, followed.Places
	return inference
}

// foreign is the inference of a query in another dialect. No engine is there to confirm a
// mistake, so only the names that a wholly parsed query cannot find are reported.
func (q *Query) foreign(followed sqlflow.Result) facts.Inference {
	if !q.tree.IsSure() {
		why := q.lost("it uses a form of %s's SQL that the checker does not read", q.tree.Dialect)
		if len(q.tree.Errors) > 0 {
			why.At.Span = q.tree.Errors[0].Span
		}
		return withPlaces(q.opaque(why), followed)
	}
	for _, suspect := range followed.Suspects {
		if suspect.Rule == diag.UnknownColumn {
			followed.Problems = append(followed.Problems, suspect.Diagnostic)
		}
	}
	lacking := slices.IndexFunc(q.tree.Outline.Tables, func(named sql.TableName) bool {
		table := q.table(named.Namespace, named.Name)
		return table == nil || table.Facts.Open
	})
	isUntyped := func(c facts.Column) bool { return !c.Type.Known() }
	switch i := slices.IndexFunc(followed.Output.Columns, isUntyped); {
	case len(followed.Problems) > 0:
		followed.Lost = nil
	case lacking >= 0 && (i >= 0 || followed.Output.Open):
		named := q.tree.Outline.Tables[lacking]
		followed.Lost = &facts.Cause{Message: fmt.Sprintf("the columns of %q are not all known before the run", named.Name), At: named.Span.In(q.file)}
		if table := q.table(named.Namespace, named.Name); table != nil {
			followed.Lost.Input.Table = table.Name
		}
	case followed.Output.Open:
		followed.Lost = cmp.Or(followed.Lost, q.lost("only %s knows the names of some of its columns", q.tree.Dialect))
	case i >= 0 && !q.inWarehouse: // No contract of ours needs the types of a dbt model.
		column := followed.Output.Columns[i]
		followed.Lost = &facts.Cause{Message: fmt.Sprintf("only %s knows the type of %q", q.tree.Dialect, column.Name), At: column.At}
	default:
		followed.Lost = nil
	}
	return followed.Inference
}

// accepted follows a query that binds. The binder's word stands, except on rowid,
// which its empty tables have and a run's files lack.
func (q *Query) accepted(job *front.Job, typer *sqltypes.Typer, bound []contract.Column) facts.Inference {
	// Only keys, constraints and an editor need the types of inner expressions.
	if !job.NeedsGrain() && !job.HasConstraints() {
		typer = nil
	}
	followed := q.flow(job, typer, bound)
	for _, suspect := range followed.Suspects {
		if sql.SameName(suspect.Column, "rowid") {
			followed.Problems = append(followed.Problems, suspect.Diagnostic)
		}
	}
	followed.Lost = nil
	return followed.Inference
}

// doubt says why the binder's types cannot be trusted, or returns nil.
func (q *Query) doubt(inference facts.Inference) *facts.Cause {
	from := func(table *front.View, why *facts.Cause) *facts.Cause {
		why.Input.Table = table.Name
		return why
	}
	for _, named := range q.tree.Outline.Tables {
		table := q.table(named.Namespace, named.Name)
		if table == nil {
			continue
		}
		if table.Facts.Open {
			return from(table, q.lost("the columns of %q are not all known before the run", pipeline.Bare(table.Name)))
		}
		_, untyped := table.Columns()
		for _, column := range untyped {
			if slices.Contains(inference.ReadsAll, table.Name) || slices.Contains(inference.Reads, contract.ColumnRef{Table: table.Name, Column: column}) {
				return from(table, q.lost("the type of %q in %q is not known before the run", column, pipeline.Bare(table.Name)))
			}
		}
	}
	if q.madeUpType {
		return q.lost("the type of a parameter is not known")
	}
	return nil
}
