package duck

import (
	"errors"

	"github.com/duckdb/duckdb-go/v2/mapping"

	"github.com/lakepact/lakepact/contract"
)

// Plan returns a query's json_serialize_plan, which holds DuckDB's error if it has one. The
// parameters are set as variables, which DuckDB takes for a $name that has no value.
func (c *Conn) Plan(sql string, parameters []Parameter, optimized bool) (string, error) {
	for _, parameter := range parameters {
		defer func() { _ = c.Exec("RESET VARIABLE " + Quote(parameter.Name)) }()
		if !c.setVariable(parameter) {
			return "", errors.New("DuckDB refuses the value of $" + parameter.Name)
		}
	}
	options := "skip_default := true"
	if optimized {
		options = "optimize := true"
	}
	rows, err := c.Strings(`SELECT json_serialize_plan($sql::VARCHAR, skip_null := true, skip_empty := true, `+options+`)::VARCHAR`,
		Parameter{"sql", contract.String, sql})
	if err != nil {
		return "", err
	}
	return rows[0][0], nil
}

func (c *Conn) setVariable(parameter Parameter) bool {
	statement, err := c.Prepare("SET VARIABLE " + Quote(parameter.Name) + " = $value")
	defer mapping.DestroyPrepare(&statement)
	if err != nil || BindParameters(statement, []Parameter{{"value", parameter.Kind, parameter.Text}}) != nil {
		return false
	}
	var result mapping.Result
	defer mapping.DestroyResult(&result)
	return mapping.ExecutePrepared(statement, &result) != mapping.StateError
}
