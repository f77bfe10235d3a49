package sql

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/diag"
)

// tableFunctions make rows from their arguments alone. Others read files, change
// the session, or name tables in strings, where the graph cannot see them.
var tableFunctions = []string{
	"generate_series", "icu_calendar_names", "json_each", "json_tree", "pg_timezone_names", "range", "repeat", "repeat_row", "unnest",
}

// TableFunctions lists those that a query may call in FROM.
func TableFunctions() []string { return slices.Clone(tableFunctions) }

const importHelp = "list the file under files: in lakepact.yml or load it with `lakepact import`, then name its table"

// statementVerbs start the statements that are no queries.
var statementVerbs = strings.Fields(`abort alter analyze attach begin call checkpoint comment commit copy create deallocate delete detach
	drop execute explain export force grant import insert install load merge pragma prepare reset rollback set start truncate update use vacuum`)

func (p *parser) refuse(fault Fault) { p.Outline.Faults = append(p.Outline.Faults, fault) }

// refusesStatement passes over a statement that is no query, if one comes next.
func (p *parser) refusesStatement() bool {
	verb := p.token(0)
	if !slices.Contains(statementVerbs, verb.Word) {
		return false
	}
	p.refuse(notQueryFault(strings.ToUpper(verb.Word), verb.Span))
	for !p.atEnd() && !p.is(")") && !p.is(";") {
		p.at += p.after(0)
	}
	return true
}

func (p *parser) guardTableFunction(call *Expr) {
	if p.Dialect == DuckDB && !slices.Contains(tableFunctions, call.Name) {
		p.refuse(tableFunctionFault(call.Name, call.Word))
	}
}

func notQueryFault(verb string, at diag.Span) Fault {
	return Fault{Rule: diag.InvalidModel, Span: at, Message: verb + " is not a query", Help: "write one SELECT that only reads"}
}

func secondStatementFault(at diag.Span) Fault {
	return Fault{Rule: diag.InvalidModel, Span: at, Message: "there is more than one statement",
		Help: "keep one query, and move the others into a WITH clause or files of their own"}
}

func showFault(at diag.Span) Fault {
	return Fault{Rule: diag.InvalidQuery, Span: at, Message: "SHOW lists the engine's state, not the catalog's",
		Help: "use `lakepact tables` or `lakepact describe`"}
}

func tableFunctionFault(name string, at diag.Span) Fault {
	fault := Fault{Rule: diag.InvalidQuery, Span: at, Message: fmt.Sprintf("the table function %s is not allowed", name),
		Help: "a query may read tables and " + strings.Join(tableFunctions, ", ")}
	if strings.HasPrefix(name, "read_") || strings.HasSuffix(name, "_scan") {
		fault.Help = importHelp
	}
	return fault
}

func fileFault(table TableName) Fault {
	return Fault{Rule: diag.InvalidQuery, Span: table.Span, Help: importHelp,
		Message: fmt.Sprintf("a query reads tables, and %q is a file", table.Name)}
}

// isFilePath reports whether DuckDB would open a table name as a file or a URL.
func isFilePath(name string) bool {
	switch Fold(path.Ext(name)) {
	case ".csv", ".tsv", ".txt", ".parquet", ".json", ".jsonl", ".ndjson", ".gz", ".zst", ".xlsx", ".avro", ".arrow", ".arrows",
		".db", ".ddb", ".duckdb":
		return true
	}
	return strings.ContainsAny(name, `/\`)
}

func isVolatile(function string, arguments int) bool {
	switch function {
	case "now", "today", "ago", "get_current_time", "get_current_timestamp", "transaction_timestamp", "txid_current",
		"pg_conf_load_time", "pg_postmaster_start_time":
		return true
	case "age":
		return arguments < 2
	}
	return isRandom(function) || strings.HasPrefix(function, "current_")
}

// isClock reports whether a bare word reads the time, unless a column has its name.
func isClock(word string) bool {
	for _, clock := range [...]string{"current_date", "current_time", "current_timestamp", "localtime", "localtimestamp"} {
		if SameName(word, clock) {
			return true
		}
	}
	return false
}
