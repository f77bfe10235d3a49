package rowcheck

import (
	_ "embed"
	"strings"
	"sync"

	"github.com/lakepact/lakepact/parsers/sql"
)

// refusedText has a line for each of DuckDB's functions that a check cannot call: the name, and a key of reasons.
// A test writes it from the engine's own catalog.
//
//go:embed refused.txt
var refusedText string

var refused = sync.OnceValue(func() map[string]string {
	table := map[string]string{}
	for line := range strings.Lines(refusedText) {
		name, reason, _ := strings.Cut(strings.TrimSpace(line), " ")
		table[name] = reason
	}
	return table
})

// Why a function is refused.
const (
	aggregate = "aggregate"
	makesRows = "rows"
	changes   = "changes"
)

var reasons = map[string]struct{ clause, help string }{
	aggregate: {"is an aggregate", oneRowHelp},
	makesRows: {"reads or makes rows of its own", oneRowHelp},
	changes:   {"depends on more than the row", "a stored row must pass at any time and on any machine; use an expectation instead"},
}

// bareCalls are the words that DuckDB takes for a call where no column has their name.
var bareCalls = strings.Fields(`current_catalog current_date current_role current_schema current_time current_timestamp
	current_user localtime localtimestamp session_user user`)

// DependsOnArguments reports whether a call gives one value, which its arguments alone decide.
func DependsOnArguments(call *sql.Expr) bool { return whyRefused(call, refused()) == "" }

func refusedCall(call *sql.Expr) *sql.Fault {
	reason, isRefused := reasons[whyRefused(call, refused())]
	if !isRefused {
		return nil
	}
	return refusal(call.Word, "a check cannot call "+call.Name+", which "+reason.clause, reason.help)
}

func whyRefused(call *sql.Expr, table map[string]string) string {
	// In x.f(y), x is the first argument.
	position := func(n int) int { return n - min(len(call.Path), 1) }
	switch call.Name {
	case "age": // With one argument, it counts up to today.
		if len(call.Args) <= position(1) {
			return changes
		}
		return ""
	case "list_aggregate", "list_aggr", "array_aggregate", "array_aggr", "aggregate": // These call the aggregate that a text names.
		if i := position(1); i >= len(call.Args) || call.Args[i].Op != sql.Text || table[sql.Fold(call.Args[i].Name)] == changes {
			return changes
		}
	}
	return table[call.Name]
}
