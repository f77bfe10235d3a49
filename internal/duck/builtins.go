package duck

import (
	"strings"
	"sync"
)

// Builtins are the functions and types that DuckDB lists.
type Builtins struct {
	// Functions has the overloads of each, and Names their names in order.
	Functions map[string][]Overload
	Names     []string
	Types     []string
}

// Overload is one way to call a function.
type Overload struct {
	// Kind is scalar, aggregate, window, macro or table.
	Kind string
	// Types has an entry for each of the Parameters. It and Result are "" where DuckDB states none.
	Parameters, Types []string
	Result            string
	// Variadic means that more arguments may follow.
	Variadic             bool
	Description, Example string
}

// Operators and DuckDB's own helpers are left out.
const builtinFunctions = `
SELECT function_name, function_type, array_to_string(parameters, chr(9)),
	array_to_string(list_transform(parameter_types, lambda t: coalesce(t, '')), chr(9)), return_type, varargs, description, examples[1]
FROM duckdb_functions()
WHERE schema_name = 'main' AND function_type NOT IN ('pragma', 'table_macro') AND regexp_full_match(function_name, '[a-z][a-z0-9_]*')
	AND NOT starts_with(function_name, 'icu_collate_')
ORDER BY function_name, len(parameters), parameter_types`

// ListBuiltins asks a DuckDB of its own, once.
var ListBuiltins = sync.OnceValues(func() (Builtins, error) {
	db, err := Open(map[string]string{"threads": "1"})
	if err != nil {
		return Builtins{}, err
	}
	defer db.Close()
	conn, err := db.Connect()
	if err != nil {
		return Builtins{}, err
	}
	defer conn.Close()
	functions, err := conn.Strings(builtinFunctions)
	if err != nil {
		return Builtins{}, err
	}
	all := Builtins{Functions: map[string][]Overload{}}
	for _, row := range functions {
		name, overload := row[0], Overload{Kind: row[1], Result: row[4], Variadic: row[5] != "", Description: row[6], Example: row[7]}
		if row[2] != "" {
			overload.Parameters = strings.Split(row[2], "\t")
			overload.Types = make([]string, len(overload.Parameters))
			copy(overload.Types, strings.Split(row[3], "\t"))
		}
		if all.Functions[name] == nil {
			all.Names = append(all.Names, name)
		}
		all.Functions[name] = append(all.Functions[name], overload)
	}
	types, err := conn.Strings(`SELECT DISTINCT lower(type_name) FROM duckdb_types() WHERE logical_type NOT IN ('NULL', 'TYPE') ORDER BY 1`)
	for _, row := range types {
		all.Types = append(all.Types, row[0])
	}
	return all, err
})
