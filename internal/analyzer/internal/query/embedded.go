package query

import (
	"context"
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/frames"
	"github.com/lakepact/lakepact/internal/analyzer/internal/front"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/ident"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/parsers/sql"
)

// Embedded follows SQL that a function hands to its own DuckDB. That one may
// read files and have extensions, so only bad syntax and unknown columns are faults.
func Embedded(ctx context.Context, s *front.Sources, job *front.Job, embedded frames.Query) (facts.Inference, error) {
	tree, err := Parse(ctx, s, embedded.Text, sql.DuckDB)
	if err != nil {
		return facts.Inference{Output: facts.Unknown()}, err
	}
	q := &Query{file: embedded.File, namespace: "frames", tree: tree, tables: map[string]*front.View{}}
	for name, table := range embedded.Tables {
		q.tables[ident.Fold(q.namespace+"."+name)] = front.NewView(&pipeline.Table{Name: name, Facts: table}, front.Key{})
	}
	if q.tree != nil {
		for _, used := range q.tree.Outline.Parameters {
			parameter := standIn(used.Name, embedded.Parameters[used.Name].Kind)
			q.parameters, q.madeUpValue = append(q.parameters, parameter), true
			q.madeUpType = q.madeUpType || parameter.Kind == contract.Unknown
		}
	}
	inference, err := q.solve(ctx, s, job)
	if faults := inference.Problems; len(faults) > 0 {
		inference.Output = facts.Unknown()
		inference.Problems = slices.DeleteFunc(slices.Clone(faults), func(d diag.Diagnostic) bool { return d.Rule != diag.UnknownColumn && d.Rule != diag.Syntax })
		if len(inference.Problems) == 0 {
			inference.Lost = &facts.Cause{Message: "this query needs more than the checker's DuckDB has: " + faults[0].Message, At: faults[0].Location}
		}
	}
	return inference, err
}

// standIn makes up a value for a Python scalar. An int gets no type, since DuckDB
// picks its width by its value.
func standIn(name string, kind contract.Kind) duck.Parameter {
	for _, declared := range []string{"str", "float", "bool", "date"} {
		if parameter := duck.ParameterOf(name, declared, standIns[declared]); parameter.Kind == kind {
			return parameter
		}
	}
	return duck.Parameter{Name: name, Text: "1"}
}
