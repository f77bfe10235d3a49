package ide

import (
	"slices"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/sqlflow"
	"github.com/lakepact/lakepact/internal/analyzer/internal/sqltypes"
	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/parsers/sql"
)

// These come before the rest, which are in alphabetical order.
var (
	commonFunctions = strings.Fields(`count sum coalesce min max avg round row_number date_trunc nullif lower upper trim date_diff rank lag lead
		concat abs length len replace substring extract greatest least any_value string_agg bool_or bool_and dense_rank first_value
		last_value median strftime strptime date_part year month day floor ceil split_part regexp_replace regexp_extract unnest list`)
	commonTypes = strings.Fields("varchar bigint integer double decimal boolean date timestamp timestamptz time interval uuid")
)

// syntaxFunctions are written like functions, but are part of the grammar, so DuckDB does not list them.
var syntaxFunctions = map[string][]duck.Overload{
	"coalesce": {{Kind: "scalar", Parameters: []string{"value"}, Types: []string{""}, Variadic: true, Description: "The first of the values that is not null."}},
	"ifnull":   {{Kind: "scalar", Parameters: []string{"value", "otherwise"}, Types: []string{"", ""}, Description: "The first value, or the second where that is null."}},
	"grouping": {{Kind: "scalar", Parameters: []string{"key"}, Types: []string{""}, Variadic: true, Description: "A bit for each key, set where the row is a total over it."}},
	"extract":  {{Kind: "scalar", Parameters: []string{"part FROM value"}, Types: []string{""}, Description: "One part of a date or a time, such as its year."}},
}

// Prepare reads what completion needs of DuckDB, so that the first request does not wait for it.
func Prepare() { builtins() }

// builtins is empty if DuckDB cannot start, which a check reports.
func builtins() duck.Builtins {
	all, _ := duck.ListBuiltins()
	return all
}

// overloadsOf leaves out the table functions that a model may not call.
func overloadsOf(name string) []duck.Overload {
	if own := syntaxFunctions[name]; own != nil {
		return own
	}
	return slices.DeleteFunc(slices.Clone(builtins().Functions[name]), func(o duck.Overload) bool {
		return o.Kind == "table" && !slices.Contains(sql.TableFunctions(), name)
	})
}

func isOfKind(name, kind string) bool {
	return slices.ContainsFunc(builtins().Functions[name], func(o duck.Overload) bool { return o.Kind == kind })
}

// argumentKinds lists the kinds that a function's overloads take at a position.
func argumentKinds(function string, position int) (kinds []contract.Kind) {
	for _, overload := range builtins().Functions[function] {
		if position >= 0 && position < len(overload.Types) && overload.Types[position] != "" {
			if known := sqltypes.Named(overload.Types[position]); known != nil {
				kinds = append(kinds, known.Contract.Kind)
			}
		}
	}
	return kinds
}

// portableFunctions are in every dialect.
var portableFunctions = strings.Fields("count sum coalesce min max avg row_number nullif rank lag lead dense_rank first_value last_value greatest least extract")

func (q *queryCompleter) offerFunctions() {
	isDuckDB := q.tree.Dialect == sql.DuckDB
	names := slices.Concat(commonFunctions, []string{"ifnull", "grouping"}, builtins().Names)
	if !isDuckDB {
		names, _ = sqlflow.Vocabulary(q.tree.Dialect)
		names = slices.Concat(portableFunctions, slices.DeleteFunc(names, func(name string) bool { return !identifier.MatchString(name) }))
	}
	// An aggregate stands only where rows are grouped, and never in another.
	inAggregate := slices.ContainsFunc(q.exprs, func(e *sql.Expr) bool { return e.Class == sql.Function && isOfKind(e.Name, "aggregate") })
	mayFold := !inAggregate && slices.Contains([]clause{inSelect, inHaving, inQualify, inOrderBy}, q.clause)
	typed := strings.ToLower(q.typed())
	names = slices.DeleteFunc(names, func(name string) bool {
		switch {
		case typed == "" && isDuckDB && !slices.Contains(commonFunctions, name), !strings.Contains(name, typed):
			return true
		case isOfKind(name, "scalar") || isOfKind(name, "macro") || syntaxFunctions[name] != nil:
			return false
		case isOfKind(name, "aggregate"):
			return !mayFold
		case isOfKind(name, "window"):
			return !mayFold || q.clause == inHaving
		}
		return isDuckDB && name != "unnest"
	})
	names = best(names, typed)
	q.Partial, q.spell = true, nil
	if typed != q.typed() {
		q.spell = strings.ToUpper
	}
	q.offer(Function, slices.Values(names), func(name string) (detail, doc string) {
		if signatures := signaturesOf(name); isDuckDB && len(signatures) > 0 {
			return signatures[0].Label, signatures[0].Doc
		}
		return "", ""
	})
}

func (q *queryCompleter) offerTypes() {
	names := builtins().Types
	if q.tree.Dialect != sql.DuckDB {
		_, names = sqlflow.Vocabulary(q.tree.Dialect)
	}
	common := slices.DeleteFunc(slices.Clone(commonTypes), func(name string) bool { return !slices.Contains(names, name) })
	q.spell = nil
	q.offer(Type, slices.Values(q.cased(slices.Concat(common, names))), nil)
}
