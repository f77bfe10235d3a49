package analyzer

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/analyzer/internal/sqlflow"
	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/parsers/sql"
)

// query is SQL with its tables and parameters: a model, a filter, or a string in a function.
type query struct {
	file, namespace string
	// tree is nil if DuckDB gave none.
	tree *sql.Tree
	// tables maps lower-case "namespace.name"s.
	tables     map[string]*view
	parameters []duck.Parameter
	// variants are other values that a run may give the parameters.
	variants []variant
	// madeUpValue and madeUpType mean that a parameter's value or type is a stand-in.
	madeUpValue, madeUpType bool
	// foreign means that another engine runs it.
	foreign bool
}

func (s *Snapshot) newQuery(file string, tree *sql.Tree) *query {
	q := &query{file: file, namespace: s.setup.Project.Namespace, tree: tree, tables: map[string]*view{}}
	if tree != nil {
		s.addParameters(q)
	}
	return q
}

func (s *Snapshot) modelQuery(t *task, tree *sql.Tree) *query {
	q := s.newQuery(t.File, tree)
	q.foreign = t.Spark
	for i, w := range t.wants[:t.reads] {
		if t.inputs[i] != nil {
			q.tables[strings.ToLower(w.table)] = t.inputs[i]
		}
	}
	return q
}

func (q *query) table(namespace, name string) *view {
	return q.tables[strings.ToLower(cmp.Or(namespace, q.namespace)+"."+name)]
}

// request gives what to ask the binder, unless the query must not or cannot be bound.
func (q *query) request() (duck.Query, bool) {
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
		columns, _ := table.columns()
		request.Tables = append(request.Tables, duck.Table{Name: pipeline.Qualify(q.namespace, table.Name), Columns: columns})
	}
	return request, true
}

// solve binds and infers a single query.
func (s *Snapshot) solve(ctx context.Context, t *task, q *query) (facts.Inference, error) {
	request, ok := q.request()
	if !ok {
		return q.withSteps(t, q.infer(t, nil), nil), nil
	}
	request.Plan = t.steps
	answers, err := s.setup.Engine.Bind(ctx, []duck.Query{request})
	if err != nil {
		return facts.Inference{}, err
	}
	return q.withSteps(t, q.infer(t, &answers[0]), &answers[0]), nil
}

func (q *query) lost(format string, args ...any) *facts.Cause {
	cause := &facts.Cause{Message: fmt.Sprintf(format, args...), At: diag.Location{File: q.file}}
	if q.tree != nil {
		cause.At.Span = q.tokenAt(q.tree.Outline.Statement.Start)
	}
	return cause
}

// infer joins the binder's answer, if there is one, with what the tree shows.
func (q *query) infer(t *task, bound *duck.Bound) facts.Inference {
	opaque := facts.Inference{Output: facts.Unknown()}
	for _, table := range q.tables {
		opaque.ReadsAll = append(opaque.ReadsAll, table.Name)
	}
	slices.Sort(opaque.ReadsAll)
	switch {
	case q.foreign:
		opaque.Lost = q.lost("it runs on Spark, which alone knows its dialect")
	case q.tree == nil:
		opaque.Lost, t.passing = q.lost("DuckDB's parser gave no answer"), true
	case len(q.tree.Outline.Faults) > 0:
		opaque.Problems = []diag.Diagnostic{q.tree.Outline.Faults[0].In(q.file)}
	case q.tree.Root == nil:
		opaque.Lost = q.lost("a PIVOT without an IN list takes its columns from the data")
	default:
		return q.follow(t, bound)
	}
	return opaque
}

func (q *query) flow(t *task, bound []contract.Column) facts.Inference {
	return sqlflow.Infer(sqlflow.Request{
		File: q.file, Tree: q.tree, Bound: bound, Detail: t.detail,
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

func (q *query) follow(t *task, bound *duck.Bound) facts.Inference {
	if bound != nil && bound.Columns != nil && !q.madeUpType && !q.hasUntyped() {
		return q.accepted(t, q.settledColumns(bound))
	}
	inference := q.flow(t, nil)
	found := inference.Problems
	inference.Problems = nil
	doubt := q.doubt(inference)
	switch {
	case bound == nil:
		inference.Lost = q.lost("%s", cmp.Or(doubt, "a table that it reads is not known"))
	case bound.Unchecked != "":
		inference.Lost, t.passing = q.lost("%s", bound.Unchecked), true
	case bound.Error == nil && doubt == "":
		inference = q.accepted(t, q.settledColumns(bound))
	case bound.Error == nil:
		inference.Lost = q.lost("%s", doubt)
	default:
		if q.madeUpValue && !q.failsForAnyValue(bound) {
			doubt = cmp.Or(doubt, "a parameter has no default, and DuckDB needs its value")
		}
		d := q.explain(bound.Error)
		if inference.Problems = found; len(found) == 0 && d.Rule == diag.UnknownColumn || d.Rule != diag.UnknownColumn && doubt == "" {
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
func (q *query) accepted(t *task, bound []contract.Column) facts.Inference {
	inference := q.flow(t, bound)
	inference.Problems = slices.DeleteFunc(inference.Problems, func(d diag.Diagnostic) bool { return !sql.SameName(d.Column, "rowid") })
	if inference.Lost = nil; len(inference.Problems) == 0 {
		inference.Problems = nil
	}
	return inference
}

func (q *query) hasUntyped() bool {
	for _, table := range q.tables {
		if _, untyped := table.columns(); len(untyped) > 0 {
			return true
		}
	}
	return false
}

// doubt says why the binder's types cannot be trusted, or returns "".
func (q *query) doubt(inference facts.Inference) string {
	for _, named := range q.tree.Outline.Tables {
		table := q.table(named.Namespace, named.Name)
		if table == nil {
			continue
		}
		if table.Facts.Open {
			return fmt.Sprintf("the columns of %q are not all known before the run", pipeline.Bare(table.Name))
		}
		_, untyped := table.columns()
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
