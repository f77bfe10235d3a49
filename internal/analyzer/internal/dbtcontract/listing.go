// Package dbtcontract gives dbt's own meaning to what a project's YAML says, types seeds as dbt does, and writes that YAML.
package dbtcontract

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/parsers/dbt/properties"
	"github.com/lakepact/lakepact/parsers/sql"
)

// Setting is what the rest of a project says of one table.
type Setting struct {
	// Adapter is such as duckdb.
	Adapter string
	// Materialized is such as view. It is "source" for a source, and "" if it is not known.
	Materialized string
	// Enforced means that its contract is.
	Enforced bool
	// Altered means that a hook may change its rows.
	Altered bool
	// Docs has the descriptions as dbt last rendered them, by column, and the table's under "".
	Docs map[string]string
	// TestConfigs are the mappings in dbt_project.yml that configure its tests, the outermost first.
	TestConfigs []*properties.Node
	// Redefined reports whether the project has a macro of its own, such as test_not_null, in the place of dbt's.
	Redefined func(macro string) bool
	// Resolve gives the table of a call of ref or source, or "" if there is none.
	Resolve func(call *properties.Node) string
}

// WarehouseOf gives the engine behind an adapter.
func WarehouseOf(adapter string) pipeline.Warehouse {
	return map[string]pipeline.Warehouse{"duckdb": pipeline.DuckDB, "postgres": pipeline.PostgreSQL, "spark": pipeline.Spark, "databricks": pipeline.Spark}[adapter]
}

// DialectOf gives a warehouse's, and DuckDB's for one that is not known.
func DialectOf(w pipeline.Warehouse) sql.Dialect {
	return map[pipeline.Warehouse]sql.Dialect{pipeline.PostgreSQL: sql.PostgreSQL, pipeline.Spark: sql.Spark}[w]
}

// reader makes one table's listing.
type reader struct {
	Setting
	*pipeline.Listing
}

// Listing reads a table's entry, which is zero if the YAML has none.
func Listing(entry properties.Entry, s Setting) *pipeline.Listing {
	isOneOf := func(kinds ...string) bool { return slices.Contains(kinds, s.Materialized) }
	l := &pipeline.Listing{
		Warehouse: WarehouseOf(s.Adapter), Seed: isOneOf("seed"), Source: isOneOf("source"),
		OtherRows: s.Altered || !isOneOf("view", "table", "ephemeral", "seed", "source"),
	}
	if entry.Name == nil {
		return l
	}
	r := reader{s, l}
	if r.Redefined == nil {
		r.Redefined = func(string) bool { return false }
	}
	columns := entry.Columns()
	l.At, l.Doc = entry.Name.At, r.doc(entry.Own.Get("description"), "")
	if entry.Version != "" {
		l.Doc = r.doc(entry.Get("description"), "")
	}
	hasJinjaName := slices.ContainsFunc(columns, func(column *properties.Node) bool { return column.Get("name").HasJinja() })
	l.Enforced = s.Enforced && isOneOf("view", "table", "incremental") && len(columns) > 0 && !hasJinjaName
	l.Inserted = l.Enforced && !isOneOf("view") && !s.Altered
	for _, column := range columns {
		r.addColumn(column)
	}
	for _, test := range entry.Tests() {
		r.addTest(test, nil)
	}
	for _, constraint := range entry.Get("constraints").List() {
		r.addConstraint(constraint, r.names(constraint.Get("columns"), false))
	}
	return l
}

// doc takes a description that calls doc() from the manifest. One that reads a variable, which may hold a secret, stays as it is written.
func (r reader) doc(description *properties.Node, column string) string {
	if description.HasJinja() && !strings.Contains(description.Text, "var(") {
		return strings.TrimSpace(r.Docs[column])
	}
	return strings.TrimSpace(description.String())
}

func written(n *properties.Node) pipeline.Name {
	if n == nil {
		return pipeline.Name{}
	}
	return pipeline.Name{Text: n.Text, At: n.At, Exact: n.Exact}
}

func (r reader) addColumn(column *properties.Node) {
	isQuoted, _ := column.Get("quote").Bool()
	name, dataType := r.name(column.Get("name"), isQuoted), column.Get("data_type")
	if !column.Get("name").HasJinja() {
		listed := pipeline.ListedColumn{ColumnName: name, Doc: r.doc(column.Get("description"), column.Get("name").Text), DataType: written(dataType)}
		listed.Type = typeNamed(r.Warehouse, dataType.String())
		r.Columns = append(r.Columns, listed)
	}
	for _, test := range properties.TestsOf(column) {
		r.addTest(test, &name)
	}
	for _, constraint := range column.Get("constraints").List() {
		r.addConstraint(constraint, []pipeline.ColumnName{name})
	}
}

var quotedName = regexp.MustCompile("^(?:\"([^\"]+)\"|`([^`]+)`)$")

// name reads a column's name as the warehouse does once dbt has pasted it into a query.
func (r reader) name(n *properties.Node, isQuoted bool) pipeline.ColumnName {
	name := pipeline.ColumnName{Name: written(n), Doubtful: !n.IsScalar() || n.HasJinja()}
	inner := quotedName.FindStringSubmatch(name.Text)
	switch {
	case isQuoted || name.Doubtful:
	case inner != nil && (inner[2] != "") == (r.Warehouse == pipeline.Spark):
		name.Text, name.Exact = cmp.Or(inner[1], inner[2]), false
	default:
		folded := sql.Fold(name.Text)
		name.Doubtful = DialectOf(r.Warehouse).Spell(folded) != folded
		if r.Warehouse == pipeline.PostgreSQL && folded != name.Text {
			name.Text, name.Exact = folded, false
		}
	}
	return name
}

func (r reader) names(list *properties.Node, areQuoted bool) (names []pipeline.ColumnName) {
	for _, item := range list.List() {
		names = append(names, r.name(item, areQuoted))
	}
	return names
}

// addConstraint leaves out those that the warehouse only records.
func (r reader) addConstraint(constraint *properties.Node, columns []pipeline.ColumnName) {
	kind := constraint.Get("type").String()
	enforcesAll := r.Warehouse == pipeline.DuckDB || r.Warehouse == pipeline.PostgreSQL
	if !r.Inserted || !enforcesAll && kind != "not_null" && (kind != "check" || r.Warehouse != pipeline.Spark) || constraint.Get("type") == nil {
		return
	}
	t := pipeline.Test{Name: written(constraint.Get("type")), IsConstraint: true, Columns: columns, Runs: true, Holds: true, Provable: true}
	expression := constraint.Get("expression")
	switch {
	case kind == "check":
		t.Kind, t.Columns, t.Condition = pipeline.Expression, nil, written(expression)
		t.RowCheck = t.Condition.Text
		if !expression.IsScalar() || expression.HasJinja() {
			t = unknownTest(t)
		}
	case len(columns) == 0 || expression != nil: // An expression is pasted after the constraint, and may change it.
		t = unknownTest(t)
	case kind == "not_null":
		t.Kind = pipeline.NotNull
	case kind == "unique":
		t.Kind = pipeline.Unique
	case kind == "primary_key":
		t.Kind = pipeline.NotNull
		r.Tests = append(r.Tests, t)
		t.Kind = pipeline.Unique
	case kind == "foreign_key" && len(columns) == 1 && len(constraint.Get("to_columns").List()) == 1:
		t = r.relationship(t, constraint.Get("to"), constraint.Get("to_columns").Items[0])
	default:
		t = unknownTest(t)
	}
	r.Tests = append(r.Tests, settled(t))
}
