package stream

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/duck"
)

// Source is a SELECT and the files that it reads, each through ReadParquet.
type Source struct {
	SQL   string
	Files []string
	// Width is how many columns it has, or 0 if that is not known.
	Width int
	// Check, if set, may refuse a query that would misread the source.
	Check func(Reading) error

	deferred *deferred
}

// Reading is a query that reads a view.
type Reading struct {
	View View
	SQL  string
	// Has reports whether the table with a dotted name has a column.
	Has func(table []string, column string) bool
}

// View gives a source a table's name.
type View struct {
	Namespace, Name string
	Source
}

// Empty returns a source with these columns and no rows.
func Empty(columns []contract.Column) Source {
	selected := make([]string, len(columns))
	for i, column := range columns {
		selected[i] = Cast("NULL", column.Type) + " AS " + duck.Quote(column.Name)
	}
	return Source{SQL: "SELECT " + strings.Join(selected, ", ") + " WHERE false"}
}

// Cast converts an expression to t, unless DuckDB has no such type.
func Cast(expression string, t contract.Type) string {
	if name, ok := duck.TypeName(t); ok {
		return "CAST(" + expression + " AS " + name + ")"
	}
	return expression
}

// DuckDB takes every path for a glob.
var escapeGlob = strings.NewReplacer("[", "[[]", "*", "[*]", "?", "[?]").Replace

// ReadParquet returns the table function that reads exactly these files. Left
// to itself, DuckDB takes columns from folder names and skips NaNs by the bounds.
func ReadParquet(files []string) string {
	patterns := make([]string, len(files))
	for i, file := range files {
		patterns[i] = escapeGlob(file)
	}
	return "read_parquet(" + List(patterns) + ", hive_partitioning = false, can_have_nan = true)"
}

// List writes texts as a SQL list.
func List(texts []string) string {
	literals := make([]string, len(texts))
	for i, text := range texts {
		literals[i] = duck.Literal(text)
	}
	return "[" + strings.Join(literals, ", ") + "]"
}

func confinement(views []View) string {
	var allowed []string
	for _, view := range views {
		for _, file := range view.Files {
			allowed = append(allowed, file)
			if escapeGlob(file) != file {
				allowed = append(allowed, escapeGlob(file))
			}
		}
	}
	return "SET allowed_paths = " + List(allowed) + "; SET enable_external_access = false"
}

func schemaName(namespace string) string { return "memory." + duck.Quote(cmp.Or(namespace, "main")) }

func useSchema(namespace string) string {
	return "CREATE SCHEMA IF NOT EXISTS " + schemaName(namespace) + "; USE " + schemaName(namespace) + "; "
}

func (v View) isDeferred() bool { return v.deferred != nil }

// isWide reports whether the view has so many columns that a search of every pair would take longer than most queries.
func (v View) isWide() bool { return v.Width > 256 }

func (v View) check(conn *duck.Conn, query string) error {
	if v.Check == nil {
		return nil
	}
	return v.Check(Reading{View: v, SQL: query, Has: func(table []string, column string) bool {
		quoted := make([]string, len(table))
		for i, part := range table {
			quoted[i] = duck.Quote(part)
		}
		return conn.Exec("DESCRIBE SELECT t."+duck.Quote(column)+" FROM "+strings.Join(quoted, ".")+" t") == nil
	}})
}

func (v View) failure(err error) error {
	return fmt.Errorf("reading %s: %w", strings.TrimPrefix(v.Namespace+"."+v.Name, "."), err)
}

func (v View) define(conn *duck.Conn) error {
	return conn.Exec("CREATE SCHEMA IF NOT EXISTS " + schemaName(v.Namespace) + "; CREATE VIEW IF NOT EXISTS " + v.qualified() + " AS " + v.SQL)
}

func (v View) qualified() string { return schemaName(v.Namespace) + "." + duck.Quote(v.Name) }
