package frames_test

import (
	"strings"
	"testing"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/frames"
	"github.com/lakepact/lakepact/internal/analyzer/internal/sqlflow"
	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/parsers/sql"
)

var binder = duck.NewBinder()

// bindOnDuckDB answers queries as the analyzer does.
func bindOnDuckDB(t *testing.T, declared ...[]string) func(frames.Query) facts.Inference {
	return func(q frames.Query) facts.Inference {
		request := sqlflow.Request{File: q.File, Tree: sql.Parse(q.Text, sql.DuckDB), Detail: true, Grain: true, DeclaredKeys: declared}
		request.Table = func(_, name string) (string, facts.Table) {
			if table, ok := q.Tables[strings.ToLower(name)]; ok {
				return strings.ToLower(name), table
			}
			return "", facts.Unknown()
		}
		query := duck.Query{SQL: q.Text, Namespace: "public"}
		for _, named := range request.Tree.Outline.Tables {
			name, table := request.Table("", named.Name)
			if len(table.Columns) == 0 {
				return withSuspects(request)
			}
			var columns []contract.Column
			for _, c := range table.Columns {
				if !c.Type.Known() || table.Open {
					return withSuspects(request)
				}
				columns = append(columns, contract.Column{Name: c.Name, Type: c.Type})
			}
			list, _ := duck.ColumnList(columns)
			query.Tables = append(query.Tables, duck.Table{Name: "public." + name, Columns: list})
		}
		for name, kind := range q.Parameters {
			query.Parameters = append(query.Parameters, duck.ParameterOf(name, map[contract.Kind]string{contract.Float64: "float"}[kind.Kind], "1"))
		}
		answers, err := binder.Bind(t.Context(), []duck.Query{query})
		if err != nil {
			t.Fatal(err)
		}
		request.Bound = answers[0].Columns
		return withSuspects(request)
	}
}

func withSuspects(request sqlflow.Request) facts.Inference {
	result := sqlflow.Infer(request)
	for _, suspect := range result.Suspects {
		result.Problems = append(result.Problems, suspect.Diagnostic)
	}
	return result.Inference
}
