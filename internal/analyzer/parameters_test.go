package analyzer

import (
	"fmt"
	"slices"
	"testing"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/duck"
)

// TestParametersAgainstDuckDB puts a parameter of each type, with no default, in
// many places, and holds what is said of the query against values that a run may give.
func TestParametersAgainstDuckDB(t *testing.T) {
	values := map[string][]string{
		"int": {"0", "3", "5000000000"}, "float": {"0.25", "40"}, "bool": {"true", "false"}, "date": {"2026-01-31"},
		"timestamp": {"2026-01-31 10:00:00", "2026-01-31 10:00:00+02:00"}, "str": {"day", "DESC", "a", "%Y", "i", "2026-01-31", "1"},
	}
	uses := []string{
		"$p", "$p + 1", "[$p]", "placed::DATE - $p", "round(total, $p)", "round(total::DECIMAL(9, 4), $p)", "coalesce(placed, $p)", "placed > $p",
		"date_trunc($p, placed)", "strftime(placed, $p)", "list_sort([id], $p)", "struct_extract({a: id}, $p)", "regexp_matches(status, 'a', $p)",
		"quantile_cont(total, $p)", "sum($p)", "sum(placed) FILTER (id::TEXT = $p::TEXT)", "left(status, $p)", "$p - INTERVAL 1 DAY", "no_such($p)",
	}
	orders := duck.Table{Name: "public.orders", Columns: "id BIGINT, status VARCHAR, total DOUBLE, placed TIMESTAMP"}
	for declared, given := range values {
		texts := map[string]string{}
		for i, use := range uses {
			texts[fmt.Sprintf("m%d.sql", i)] = "SELECT " + use + " AS v FROM orders"
		}
		s := mustCheck(t, testSetup("parameters: {p: {type: "+declared+"}}"), texts)
		for i := range uses {
			model := s.Model(fmt.Sprint("public.m", i))
			sql := texts[model.File]
			var queries []duck.Query
			for _, value := range given {
				parameters := []duck.Parameter{duck.ParameterOf("p", declared, value)}
				queries = append(queries, duck.Query{SQL: sql, Namespace: "public", Tables: []duck.Table{orders}, Parameters: parameters})
			}
			answers, err := testEngine.Bind(t.Context(), queries)
			if err != nil {
				t.Fatal(err)
			}
			refused := slices.ContainsFunc(model.Inference.Problems, func(d diag.Diagnostic) bool { return d.Rule == diag.InvalidQuery })
			claimed, _ := model.Inference.Output.Column("v")
			for k, answer := range answers {
				if answer.Error == nil && (refused || claimed.Type.Kind != contract.Unknown && !claimed.Type.Equal(answer.Columns[0].Type)) {
					t.Errorf("%s gives %s for the %s %s, against %s %v", sql, answer.Columns[0].Type, declared, given[k], claimed.Type, model.Inference.Problems)
				}
			}
			ofTypes := func(b duck.Bound) bool { return b.Error != nil && b.Error.Subtype == "NO_MATCHING_FUNCTION" }
			if !refused && !slices.ContainsFunc(answers, func(b duck.Bound) bool { return !ofTypes(b) }) {
				t.Errorf("%s takes no %s, and that is not reported", sql, declared)
			}
		}
	}
}
