package sqlflow_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/analyzer/internal/sqlflow"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/parsers/sql"
)

// eachCase reads the lines "query => expectation" of a file in testdata, and compares with what describe says.
func eachCase(t *testing.T, file string, describe func(query string) []string) {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", file))
	must(t, err)
	for line := range strings.Lines(string(text)) {
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' {
			continue
		}
		query, want, _ := strings.Cut(line, "  =>")
		if got := strings.TrimSpace(strings.Join(describe(query), " | ")); got != strings.TrimSpace(want) {
			t.Errorf("%s\n got: %s\nwant:%s", query, got, want)
		}
	}
}

// eachColumn runs each case on DuckDB, so that no expectation can be wrong about the data, and describes its outputs.
func eachColumn(t *testing.T, file string, describe func(c facts.Column, query string) string) {
	t.Helper()
	e := shop(t)
	eachCase(t, file, func(query string) (described []string) {
		tree := e.parse(t, query)
		bound, err := e.bind(query)
		if err != nil {
			return []string{err.Error()}
		}
		rows, err := e.run(tree)
		if err != nil {
			return []string{err.Error()}
		}
		for _, c := range e.verify(t, tree, bound, rows).Output.Columns {
			if describe != nil {
				described = append(described, describe(c, query))
			}
		}
		return described
	})
}

func cut(query string, span diag.Span) string { return query[span.Start:span.End] }

func TestNulls(t *testing.T) {
	eachColumn(t, "nulls.txt", func(c facts.Column, _ string) string { return nullsOf(c) })
}

// TestTraps only asks that nothing wrong is claimed.
func TestTraps(t *testing.T) {
	eachColumn(t, "traps.txt", nil)
}

func TestCauses(t *testing.T) {
	eachColumn(t, "causes.txt", func(c facts.Column, query string) string {
		return c.Cause.Message + ": " + cut(query, c.Cause.At.Span) + c.Cause.Input.Column
	})
}

func TestValues(t *testing.T) {
	eachColumn(t, "values.txt", func(c facts.Column, _ string) string { return summary(c) })
}

func TestLineage(t *testing.T) {
	eachColumn(t, "lineage.txt", func(c facts.Column, _ string) string {
		var parts []string
		for _, source := range c.Sources {
			parts = append(parts, source.Table+"."+source.Column)
		}
		switch {
		case c.Copy:
			return "=" + strings.Join(parts, ",")
		case !c.Traced:
			parts = append(parts, "…")
		}
		return "(" + strings.Join(parts, ",") + ")"
	})
}

func TestPlaces(t *testing.T) {
	eachColumn(t, "places.txt", func(c facts.Column, query string) string {
		return strings.Replace(cut(query, c.At.Span), cut(query, c.Expr.Span), "«"+cut(query, c.Expr.Span)+"»", 1)
	})
}

func TestUnknownColumns(t *testing.T) {
	e := shop(t)
	eachCase(t, "problems.txt", func(query string) (described []string) {
		if _, err := e.bind(query); err == nil {
			t.Errorf("DuckDB accepts %s", query)
		}
		for _, problem := range sqlflow.Infer(e.request(e.parse(t, query), nil)).Problems {
			line := cut(query, problem.Span) + ": " + problem.Message
			for _, fix := range problem.Fixes {
				line += " → " + fix.Edits[0].Text
			}
			described = append(described, line)
		}
		return described
	})
}

func TestReads(t *testing.T) {
	e := shop(t)
	eachCase(t, "reads.txt", func(query string) (described []string) {
		inferred := sqlflow.Infer(e.request(e.parse(t, query), nil))
		for _, read := range inferred.Reads {
			described = append(described, read.Table[:1]+"."+read.Column)
		}
		return []string{strings.Join(append(described, inferred.ReadsAll...), " ")}
	})
}

func TestUses(t *testing.T) {
	e := shop(t)
	eachCase(t, "uses.txt", func(query string) (described []string) {
		request := e.request(e.parse(t, query), nil)
		request.Detail = true
		for _, use := range sqlflow.Infer(request).Uses {
			line := cut(query, use.At.Span)
			if use.Defines {
				line += "!"
			}
			if use.Input.Table != "" {
				line += "<" + use.Input.Table
			}
			if use.Output != "" {
				line += ">" + use.Output
			}
			described = append(described, line)
		}
		return described
	})
}

func TestScopes(t *testing.T) {
	e := shop(t)
	eachCase(t, "scopes.txt", func(query string) (described []string) {
		request := e.request(e.parse(t, query), nil)
		request.Detail = true
		for _, scope := range sqlflow.Infer(request).Scopes {
			described = append(described, scope.Qualifier+"."+scope.Table.Columns[0].Name+" in "+strings.TrimSpace(cut(query, scope.At.Span)))
		}
		return described
	})
}

// The outline's tests are here, with the others that need the real parser, so that one test binary links DuckDB.
func TestOutline(t *testing.T) {
	e := shop(t)
	eachCase(t, "outlines.txt", func(query string) []string {
		outline := e.parse(t, query).Outline
		if !outline.Open {
			sameFromTokens(t, query, outline)
		}
		return describeOutline(query, outline)
	})
}

func TestOutlineListsCTEs(t *testing.T) {
	got := shop(t).parse(t, "WITH a AS (WITH b AS (SELECT 1) FROM b) FROM aa").Outline.CTEs
	if strings.Join(got, " ") != "a b" {
		t.Errorf("got %q", got)
	}
}

func describeOutline(query string, o sql.Outline) (described []string) {
	for _, table := range o.Tables {
		described = append(described, table.Namespace+"/"+table.Name+" "+cut(query, table.Span))
	}
	for _, parameter := range o.Parameters {
		described = append(described, parameter.Name+" "+cut(query, parameter.Span))
	}
	if o.Volatile {
		described = append(described, "volatile")
	}
	for _, fault := range o.Faults {
		described = append(described, string(fault.Rule)+" at "+cut(query, fault.Span))
		if fault.Rule == diag.Syntax && fault.Help != "" {
			described = append(described, fault.Help)
		}
	}
	return described
}

// sameFromTokens checks the outline that a PIVOT gets, which has no tree, against the one from a tree.
func sameFromTokens(t testing.TB, query string, exact sql.Outline) {
	t.Helper()
	got := sql.Decode(`{"error":true,"error_type":"not implemented","error_message":"Only SELECT statements"}`, query+"\n-- ").Outline
	// Text that names no PIVOT is refused as a whole.
	if len(got.Faults) == 1 && got.Faults[0].Message == "this is not a query" {
		got.Faults = nil
	}
	if len(got.Faults) > 0 && len(exact.Faults) > 0 {
		return
	}
	if a, b := strings.Join(describeOutline(query, got), " | "), strings.Join(describeOutline(query, exact), " | "); a != b {
		t.Errorf("%s\nfrom tokens: %s\n from a tree: %s", query, a, b)
	}
}
