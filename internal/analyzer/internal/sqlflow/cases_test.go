package sqlflow_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/internal/analyzer/internal/sqlflow"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
)

// eachCase reads the lines "query => expectation" of a file in testdata, and compares with what describe says.
func eachCase(t *testing.T, file string, describe func(sql string) []string) {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", file))
	must(t, err)
	for line := range strings.Lines(string(text)) {
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' {
			continue
		}
		sql, want, _ := strings.Cut(line, "  =>")
		if got := strings.TrimSpace(strings.Join(describe(sql), " | ")); got != strings.TrimSpace(want) {
			t.Errorf("%s\n got: %s\nwant:%s", sql, got, want)
		}
	}
}

// eachColumn runs each case on DuckDB, so that no expectation can be wrong about the data, and describes its outputs.
func eachColumn(t *testing.T, file string, describe func(c facts.Column, sql string) string) {
	t.Helper()
	e := shop(t)
	eachCase(t, file, func(sql string) (described []string) {
		tree := parse(sql)
		bound, err := e.bind(sql)
		if err != nil {
			return []string{err.Error()}
		}
		rows, err := e.run(tree)
		if err != nil {
			return []string{err.Error()}
		}
		for _, c := range e.verify(t, tree, bound, rows).Output.Columns {
			if describe != nil {
				described = append(described, describe(c, sql))
			}
		}
		return described
	})
}

func cut(sql string, span diag.Span) string { return sql[span.Start:span.End] }

func TestNulls(t *testing.T) {
	eachColumn(t, "nulls.txt", func(c facts.Column, _ string) string { return nullsOf(c) })
}

// TestTraps only asks that nothing wrong is claimed.
func TestTraps(t *testing.T) {
	eachColumn(t, "traps.txt", nil)
}

func TestCauses(t *testing.T) {
	eachColumn(t, "causes.txt", func(c facts.Column, sql string) string {
		return c.Cause.Message + ": " + cut(sql, c.Cause.At.Span) + c.Cause.Input.Column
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
	eachColumn(t, "places.txt", func(c facts.Column, sql string) string {
		return strings.Replace(cut(sql, c.At.Span), cut(sql, c.Expr.Span), "«"+cut(sql, c.Expr.Span)+"»", 1)
	})
}

func TestUnknownColumns(t *testing.T) {
	e := shop(t)
	eachCase(t, "problems.txt", func(sql string) (described []string) {
		if _, err := e.bind(sql); err == nil {
			t.Errorf("DuckDB accepts %s", sql)
		}
		for _, problem := range sqlflow.Infer(e.request(parse(sql), nil)).Suspects {
			if problem.Rule != diag.UnknownColumn {
				continue
			}
			line := cut(sql, problem.Span) + ": " + problem.Message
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
	eachCase(t, "reads.txt", func(sql string) (described []string) {
		inferred := sqlflow.Infer(e.request(parse(sql), nil))
		for _, read := range inferred.Reads {
			described = append(described, read.Table[:1]+"."+read.Column)
		}
		return []string{strings.Join(append(described, inferred.ReadsAll...), " ")}
	})
}

func TestUses(t *testing.T) {
	e := shop(t)
	eachCase(t, "uses.txt", func(sql string) (described []string) {
		request := e.request(parse(sql), nil)
		request.Detail = true
		for _, use := range sqlflow.Infer(request).Uses {
			line := cut(sql, use.At.Span)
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
	eachCase(t, "scopes.txt", func(sql string) (described []string) {
		request := e.request(parse(sql), nil)
		request.Detail = true
		for _, scope := range sqlflow.Infer(request).Scopes {
			described = append(described, scope.Qualifier+"."+scope.Table.Columns[0].Name+" in "+strings.TrimSpace(cut(sql, scope.At.Span)))
		}
		return described
	})
}
