package sqlflow_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/sqlflow"
	"github.com/lakepact/lakepact/internal/facts"
)

func TestWithoutTheBinder(t *testing.T) {
	e := shop(t)
	eachCase(t, "unbound.txt", func(sql string) (described []string) {
		request := e.request(parse(sql), nil)
		request.NonNullParameter = func(name string) bool { return name == "given" }
		inferred := sqlflow.Infer(request)
		for _, c := range inferred.Output.Columns {
			described = append(described, c.Name+" "+c.Type.String()+" "+nullsOf(c))
		}
		if inferred.Output.Open {
			described = append(described, "…")
		}
		if inferred.Lost != nil {
			described = append(described, inferred.Lost.Message)
		}
		return described
	})
}

func TestCopyKeepsRequiredFields(t *testing.T) {
	e := shop(t)
	const sql = "SELECT home FROM customers"
	bound, err := e.bind(sql)
	must(t, err)
	fields := sqlflow.Infer(e.request(parse(sql), bound)).Output.Columns[0].Type.Fields
	if fields[0].Nullable || !fields[1].Nullable {
		t.Errorf("city should be required and zip nullable: %+v", fields)
	}
}

func TestOffsetsSurviveOddSpaces(t *testing.T) {
	e := shop(t)
	const sql = "\ufeffSELECT\u00a0'\u00a0é😀' /* \u3000 ' */,\u200b\r\n totl\u3000FROM orders"
	inferred := sqlflow.Infer(e.request(parse(sql), nil))
	if len(inferred.Suspects) != 1 || cut(sql, inferred.Suspects[0].Span) != "totl" {
		t.Errorf("want one problem, on totl: %+v", inferred.Suspects)
	}
}

// Every prefix of a query is something that an editor sends.
func TestHalfTypedQueries(t *testing.T) {
	e := shop(t)
	const sql = `WITH x AS (SELECT * EXCLUDE (qty), $$a$$ t FROM orders) SELECT x.id, [y FOR y IN c.tags], sum(total) OVER (), c.home.zip "z"
		FROM x JOIN customers c USING (id) WHERE id IN (PIVOT refunds ON reason) /* c */ ORDER BY 1;`
	for end := range len(sql) + 1 {
		request := e.request(parse(sql[:end]), nil)
		request.Detail = true
		inferred := sqlflow.Infer(request)
		for _, fault := range request.Tree.Outline.Faults {
			if fault.Span.Start > fault.Span.End || fault.Span.End > end {
				t.Errorf("%q: %+v is outside the text", sql[:end], fault)
			}
		}
		if request.Tree.Root == nil && (!inferred.Output.Open || inferred.Lost == nil) {
			t.Errorf("%q has no tree, and yet its columns are known", sql[:end])
		}
	}
}

func repeated(n int, format, separator string) string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = fmt.Sprintf(format, i, i+1)
	}
	return strings.Join(parts, separator)
}

// Memory is counted rather than time, which depends on the machine.
func TestWorkGrowsInStep(t *testing.T) {
	e := shop(t)
	for name, query := range map[string]func(n int) string{
		"columns": func(n int) string {
			return "SELECT " + repeated(n, "c%d + 1 AS d%d", ", ") + " FROM (FROM wide) WHERE " + repeated(n, "c%d > %d", " AND ")
		},
		"arms": func(n int) string {
			return "SELECT CASE c0 " + repeated(n, "WHEN %d THEN 'v%d'", " ") + " END FROM wide"
		},
		"list":    func(n int) string { return "SELECT c0 FROM wide WHERE c0 IN (" + repeated(n, "%d, %d", ", ") + ")" },
		"or":      func(n int) string { return "SELECT c0 FROM wide WHERE " + repeated(n, "c0 IN (%d, %d)", " OR ") },
		"unions":  func(n int) string { return repeated(n, "SELECT %d AS a, %d AS b", " UNION ALL ") },
		"renames": func(n int) string { return "SELECT * RENAME (" + repeated(n, "c%d AS d%d", ", ") + ") FROM wide" },
	} {
		allocated := func(n int) uint64 {
			var wide facts.Table
			for i := range n {
				wide.Columns = append(wide.Columns, facts.Column{Name: fmt.Sprint("c", i), Type: contract.Of(contract.Int64), Nulls: facts.MaybeNull})
			}
			e.tables["wide"] = wide
			request := e.request(parse(query(n)), nil)
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			if inferred := sqlflow.Infer(request); inferred.Lost != nil {
				t.Errorf("%s: %s", name, inferred.Lost.Message)
			}
			runtime.ReadMemStats(&after)
			return after.TotalAlloc - before.TotalAlloc
		}
		if small, large := allocated(500), allocated(5000); large > 20*small {
			t.Errorf("%s: ten times the query takes %d bytes, against %d", name, large, small)
		}
	}
}

func TestExponentialQueryIsLeftUnknown(t *testing.T) {
	e := shop(t)
	sql := "WITH w0 AS (FROM orders), " + repeated(40, "w%[2]d AS (FROM w%[1]d a, w%[1]d b)", ", ") + " FROM w40"
	inferred := sqlflow.Infer(e.request(parse(sql), nil))
	if !inferred.Output.Open || len(inferred.Suspects) > 0 || inferred.Lost == nil || len(inferred.ReadsAll) != 1 {
		t.Errorf("got %+v", inferred)
	}
}
