// Package pushdown asks DuckDB what a query takes from its tables. The query is planned over
// stand-ins that have no statistics, so the filters that the optimiser moves down to one hold
// whatever rows the table has. Joins, windows, limits and names are thus DuckDB's to understand.
package pushdown

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/duck"
)

// Need is what a query takes from a table. Its result is the same without the other rows and columns.
type Need struct {
	// Rows is true for each row that the query may use. The zero value takes all.
	Rows Expr
	// Unused has the positions of the columns that it never reads.
	Unused map[int]bool
}

// StandIn takes a table's place while a query is planned.
type StandIn struct {
	// SQL selects the table's columns.
	SQL string
	// mark tells its scans from any other in a plan.
	mark    string
	columns []Expr
}

// NewStandIn reports false if DuckDB has no name for a column's type.
func NewStandIn(columns []contract.Column) (StandIn, bool) {
	s := StandIn{mark: rand.Text()}
	values, selected := make([]string, len(columns)), make([]string, len(columns))
	for i, column := range columns {
		name, ok := duck.TypeName(column.Type)
		if !ok {
			return s, false
		}
		s.columns = append(s.columns, Expr{Op: Column, Column: i})
		values[i], selected[i] = "NULL::"+name, fmt.Sprintf("#%d AS %s", i+1, duck.Quote(column.Name))
	}
	// This function takes no filters itself, so they stay in the plan as expressions. DuckDB takes its rows for the most that there can be.
	s.SQL = fmt.Sprintf("SELECT %s FROM repeat_row(%s, '%s', num_rows := 1000000000000000)", strings.Join(selected, ", "), strings.Join(values, ", "), s.mark)
	return s, len(columns) > 0
}

// optimizers move filters and drop columns. Others make an IN list a join, or renumber a filter's columns. The last
// has no statistics to go by. It brings each operator's types up to date, without which DuckDB cannot serialize some plans.
const optimizers = `'expression_rewriter', 'filter_pullup', 'filter_pushdown', 'cte_filter_pusher', 'cte_inlining',
	'deliminator', 'outer_join_simplification', 'unused_columns', 'statistics_propagation'`

// Needs plans a query, without running it, and returns what it takes from each stand-in.
func Needs(conn *duck.Conn, query string, parameters []duck.Parameter, standIns []StandIn) ([]Need, error) {
	text, err := optimizedPlan(conn, query, parameters)
	if err != nil {
		return nil, err
	}
	var plan struct {
		Plans []operator `json:"plans"`
		Error string     `json:"error_message"`
	}
	if err := json.Unmarshal([]byte(quoteNonFinite(text)), &plan); err != nil {
		return nil, err
	}
	if len(plan.Plans) != 1 {
		return nil, errors.New("DuckDB gave no plan: " + plan.Error)
	}
	needs := make([]Need, len(standIns))
	for i, s := range standIns {
		needs[i] = Need{Rows: Expr{Op: Or}, Unused: map[int]bool{}}
		for column := range s.columns {
			needs[i].Unused[column] = true
		}
		s.gather(&needs[i], []*operator{&plan.Plans[0]})
		if len(needs[i].Rows.Args) != strings.Count(text, s.mark) {
			return nil, errors.New("the plan has a scan in a form that is not known")
		}
	}
	return needs, nil
}

func optimizedPlan(conn *duck.Conn, query string, parameters []duck.Parameter) (string, error) {
	others, err := conn.Strings("SELECT string_agg(name, ',') FROM duckdb_optimizers() WHERE name NOT IN (" + optimizers + ")")
	if err != nil {
		return "", err
	}
	if err := conn.Exec("SET disabled_optimizers = " + duck.Literal(others[0][0])); err != nil {
		return "", err
	}
	plan, err := conn.Plan(query, parameters, true)
	return plan, errors.Join(err, conn.Exec("RESET disabled_optimizers"))
}

// quoteNonFinite mends the numbers for which JSON has no form. Inside a text, a quote has a backslash before it.
var quoteNonFinite = strings.NewReplacer(`"value":NAN`, `"value":"NaN"`, `"value":Infinity`, `"value":"Inf"`, `"value":-Infinity`, `"value":"-Inf"`).Replace

type operator struct {
	Type     string     `json:"type"`
	Children []operator `json:"children"`
	// Expressions have another form in some operators.
	Expressions json.RawMessage `json:"expressions"`
	// Parameters and Columns are those of a table function.
	Parameters []constant `json:"parameters"`
	Columns    []struct {
		Index uint64 `json:"index"`
	} `json:"column_indexes"`
	ProjectionMap []int `json:"projection_map"`
}

// expressions returns a filter's or a projection's. What cannot be read counts as one that is not known.
func (o *operator) expressions() (list []expression) {
	if json.Unmarshal(o.Expressions, &list) != nil {
		return []expression{{}}
	}
	return list
}

// gather adds each scan of the stand-in below the last operator of a path.
func (s StandIn) gather(need *Need, path []*operator) {
	o := path[len(path)-1]
	for i := range o.Children {
		s.gather(need, append(path, &o.Children[i]))
	}
	if !s.isScannedBy(o) {
		return
	}
	need.Rows.Args = append(need.Rows.Args, s.filters(path[:len(path)-1]))
	for _, above := range slices.Backward(path[:len(path)-1]) {
		if !above.isFilter() && !above.isProjection() {
			break
		}
		for _, e := range above.expressions() {
			e.markUsed(need.Unused)
		}
		if above.isProjection() {
			return
		}
	}
	clear(need.Unused)
}

func (o *operator) isFilter() bool     { return o.Type == "LOGICAL_FILTER" && len(o.ProjectionMap) == 0 }
func (o *operator) isProjection() bool { return o.Type == "LOGICAL_PROJECTION" }

// filters joins those that each row of a scan meets before any operator that looks at several rows.
// DuckDB leaves a filter that may fail, such as one with a cast, above the projections.
func (s StandIn) filters(above []*operator) Expr {
	conditions, inputs := Expr{Op: And}, s.columns
	for _, o := range slices.Backward(above) {
		if !o.isFilter() && !o.isProjection() {
			break
		}
		var values []Expr
		for _, e := range o.expressions() {
			values = append(values, e.expr(inputs))
		}
		if o.isFilter() {
			conditions.Args = append(conditions.Args, values...)
			continue
		}
		// Only simple values are passed on, or each projection could double the size of a condition.
		inputs = values
		for i, value := range inputs {
			if !value.isChain() {
				inputs[i] = Expr{}
			}
		}
	}
	return conditions
}

// isScannedBy reports whether an operator gives all the stand-in's columns, in their order.
func (s StandIn) isScannedBy(o *operator) bool {
	if o.Type != "LOGICAL_GET" || len(o.Parameters) != len(s.columns)+1 || string(o.Parameters[len(s.columns)].Value) != `"`+s.mark+`"` {
		return false
	}
	for i, column := range o.Columns {
		if column.Index != uint64(i) {
			return false
		}
	}
	return len(o.Columns) >= len(s.columns)
}
