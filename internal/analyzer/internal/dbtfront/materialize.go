package dbtfront

import (
	"regexp"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/parsers/dbt"
	"github.com/lakepact/lakepact/parsers/sql"
)

// A query that is valid by itself may still fail in the statement that dbt puts it in.

// bracketing are the materializations that write a query in brackets, on DuckDB and PostgreSQL.
var bracketing = []string{"view", "table", "incremental", dbt.Ephemeral, "snapshot", "test"}

// reportSemicolon reports one that ends a node's query.
func (d *declarer) reportSemicolon(c *code) {
	if c.first == nil || !strings.Contains(c.first.Text, ";") || d.file.Dialect == sql.Spark {
		return
	}
	var last sql.Token
	for token := range d.file.Dialect.Tokens(c.first.Text) {
		if !token.Kind.IsComment() {
			last = token
		}
	}
	if c.first.Text[last.Start:last.End] != ";" || !slices.Contains(bracketing, d.materialized(c.node)) || d.hasOwnStatements() {
		return
	}
	at, exact := c.first.Locate(last.Span)
	problem := diag.New(diag.Syntax, at, "dbt puts this query in brackets, so it cannot end with a semicolon").WithHelp("remove it")
	if exact {
		problem = problem.WithFix(diag.Fix{Title: "Remove the semicolon", Safe: true, Edits: []diag.Edit{{Location: at}}})
	}
	problem.Model = c.model.Name.Text
	d.file.Problems = append(d.file.Problems, problem)
}

var writesStatements = regexp.MustCompile(`^materialization_(view|table|incremental|snapshot|test)_|(create_view_as|create_table_as|get_test_sql)(_sql)?$`)

// hasOwnStatements reports whether the project's macros may take the place of those that build a node.
func (d *declarer) hasOwnStatements() bool {
	for name := range d.redefined {
		if writesStatements.MatchString(name) {
			return true
		}
	}
	return false
}
