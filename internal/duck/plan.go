package duck

import (
	"github.com/duckdb/duckdb-go/v2/mapping"

	"github.com/lakepact/lakepact/contract"
)

// plan serializes a query as it is bound. Its parameters are set as variables,
// which DuckDB takes for a $name that has no value.
func (s *session) plan(q Query) string {
	for _, parameter := range q.Parameters {
		defer func() { _ = s.Exec("RESET VARIABLE " + Quote(parameter.Name)) }()
		if !s.setVariable(parameter) {
			return ""
		}
	}
	rows, err := s.Strings(`SELECT json_serialize_plan($sql::VARCHAR, skip_null := true, skip_empty := true, skip_default := true)::VARCHAR`,
		Parameter{"sql", contract.String, q.SQL})
	if err != nil {
		return ""
	}
	return rows[0][0]
}

func (s *session) setVariable(parameter Parameter) bool {
	statement, err := s.Prepare("SET VARIABLE " + Quote(parameter.Name) + " = $value")
	defer mapping.DestroyPrepare(&statement)
	if err != nil || BindParameters(statement, []Parameter{{"value", parameter.Kind, parameter.Text}}) != nil {
		return false
	}
	var result mapping.Result
	defer mapping.DestroyResult(&result)
	return mapping.ExecutePrepared(statement, &result) != mapping.StateError
}
