package modeltest

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/internal/testfile"
)

func column(name string, kind contract.Kind, constraints ...contract.Constraint) contract.Column {
	return contract.Column{Name: name, Type: contract.Of(kind), Constraints: constraints}
}

var (
	primaryKey = contract.Constraint{Kind: contract.PrimaryKey}
	unique     = contract.Constraint{Kind: contract.Unique}
)

func between(kind contract.ConstraintKind, low, high string) contract.Constraint {
	bound := func(text string) *contract.Value {
		if number, ok := contract.Number(text); ok {
			return &number
		} else if text != "" {
			return new(contract.Text(text))
		}
		return nil
	}
	return contract.Constraint{Kind: kind, Min: bound(low), Max: bound(high)}
}

func pattern(text string) contract.Constraint {
	return contract.Constraint{Kind: contract.Pattern, Pattern: text}
}

func references(table string) contract.Constraint {
	return contract.Constraint{Kind: contract.References, Table: table, Column: "id"}
}

func readRows(written string, columns []contract.Column) []testfile.Value {
	var reader testfile.Reader
	rows := reader.Rows(testfile.Parse("a.test.yml", "tests: [{model: m, expect: "+written+"}]").Tests[0].Expect, columns, nil)
	if len(reader.Problems) > 0 {
		panic(fmt.Sprint(reader.Problems))
	}
	return rows
}

func tableOf(name, rows string, columns ...contract.Column) *table {
	t := &table{name: name, title: name, contract: contract.Contract{Columns: columns}, known: pipeline.UnknownTable(name, false), leftNull: map[string]bool{}}
	for _, c := range columns {
		t.leftNull[c.Name] = c.Nullable
	}
	t.rows = readRows(rows, columns)
	return t
}

func (t *table) checked(conditions ...string) *table {
	for i, condition := range conditions {
		t.contract.Checks = append(t.contract.Checks, contract.Check{Name: fmt.Sprint("c", i), Condition: condition})
	}
	return t
}

// filled gives the rows of the tables once the validator has passed them, or else the first problem.
func filled(t *testing.T, given ...*table) string {
	problems, err := tables(given).fill(t.Context())
	if err == nil && len(problems) == 0 {
		problems, err = tables(given).validate(t.Context())
	}
	if err != nil {
		t.Fatal(err)
	}
	if len(problems) > 0 {
		return "error: " + problems[0].Message + "; " + problems[0].Help
	}
	var rows []string
	for _, each := range given {
		for _, row := range each.rows {
			rows = append(rows, row.Show(contract.StructOf(each.contract.Columns...)))
		}
	}
	return strings.Join(rows, " ")
}

func TestFilling(t *testing.T) {
	number := func(name string, constraints ...contract.Constraint) contract.Column {
		return column(name, contract.Int64, constraints...)
	}
	shipped := contract.Column{Name: "shipped", Type: contract.Of(contract.Date32), Nullable: true}
	state := column("state", contract.String, contract.Constraint{Kind: contract.Enum, Values: []contract.Value{contract.Text("sent"), contract.Text("open")}})
	for name, c := range map[string]struct {
		given tables
		want  string
	}{
		"a key avoids the given ones": {tables{tableOf("t", "[{}, {id: 1}, {}]", number("id", primaryKey), number("n"))}, "{id: 2, n: 1} {id: 1, n: 1} {id: 3, n: 1}"},
		"a key of two columns": {
			tables{tableOf("t", "[{}, {a: 1}, {b: 1}, {}]", number("a", primaryKey), number("b", primaryKey, between(contract.Range, "1", "2")))},
			"{a: 1, b: 2} {a: 1, b: 1} {a: 2, b: 1} {a: 2, b: 2}",
		},
		"a narrow range": {
			tables{tableOf("t", "[{}, {}]", contract.Column{Name: "d", Type: contract.DecimalOf(2, 2), Constraints: []contract.Constraint{unique, between(contract.Range, "0.5", "")}})},
			"{d: 0.99} {d: 0.98}",
		},
		"patterns": {
			tables{tableOf("t", "[{}, {}]", column("code", contract.String, unique, pattern(`[A-Z]{2}-\d+`), between(contract.Length, "5", "")), column("mail", contract.String, pattern(`^\w+@\w+\.(org|com)$`)))},
			`{code: "AA-11", mail: "a@a.org"} {code: "AA-12", mail: "a@a.org"}`,
		},
		"a referenced key takes the values that refer to it": {
			tables{tableOf("a", "[{to: 7}, {}, {to: 9}]", number("to", references("b"))), tableOf("b", "[{}, {id: 9}, {}]", column("id", contract.Int32, primaryKey))},
			"{to: 7} {to: 7} {to: 9} {id: 7} {id: 9} {id: 1}",
		},
		"a table that references itself": {
			tables{tableOf("a", "[{}, {}]", number("up", references("a")), number("id", primaryKey)).checked("up <> id")}, "{up: 2, id: 1} {up: 1, id: 2}",
		},
		"a chain of checks": {tables{tableOf("t", "[{}, {c: 100}]", number("a"), number("b"), number("c")).checked("a < b", "b < c")}, "ok"},
		"a product":         {tables{tableOf("t", "[{n: 3, price: 2.5}]", number("n"), column("price", contract.Float64), column("total", contract.Float64)).checked("total = n * price")}, "{n: 3, price: 2.5, total: 7.5}"},
		"a later time": {
			tables{tableOf("t", "[{a: 2026-01-01 10:00}]", column("a", contract.TimestampMicro), column("b", contract.TimestampMicro)).checked("b > a")},
			"{a: 2026-01-01 10:00:00, b: 2026-01-01 10:00:01}",
		},
		"a null that a check forbids": {
			tables{tableOf("t", "[{state: sent}, {state: open}]", state, shipped).checked("(state = 'sent') = (shipped IS NOT NULL)")},
			`{state: "sent", shipped: 2000-01-01} {state: "open", shipped: null}`,
		},
		"a check that fails over a wrong try": {tables{tableOf("t", "[{}]", column("s", contract.String)).checked("s::INT >= 41")}, `{s: "41"}`},
		"a check that nothing found keeps":    {tables{tableOf("t", "[{}]", column("s", contract.String)).checked("length(md5(s)) = 2")}, `no value of "s" was found`},
		"too few keys":                        {tables{tableOf("t", "[{}, {}, {}]", column("b", contract.Bool, unique))}, `no value of "b" was found`},
		"nothing to reference":                {tables{tableOf("a", "[{}]", number("to", references("b"))), tableOf("b", "[]", number("id"))}, `give "b" a row`},
		"a given value is never changed":      {tables{tableOf("t", "[{a: 2, b: 1}]", number("a"), number("b")).checked("a < b")}, `error: the given rows break the contract of "t"`},
		"a given reference must be there":     {tables{tableOf("a", "[{to: 7}]", number("to", references("b"))), tableOf("b", "[{id: 8}]", number("id"))}, "not found in column"},
	} {
		got := filled(t, c.given...)
		isRows := strings.HasPrefix(got, "{")
		if isRows && c.want != "ok" && got != c.want || !isRows && !strings.Contains(got, c.want) {
			t.Errorf("%s: got %s\nwant %s", name, got, c.want)
		}
	}
}

// The validator must pass the rows of any contract that has room for them.
func TestFilledRowsKeepTheirContract(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		rows := rapid.IntRange(1, 30).Draw(r, "rows")
		low := rapid.IntRange(-1000, 1000).Draw(r, "low")
		length := rapid.IntRange(2, 40).Draw(r, "length")
		kinds := []contract.Column{
			column("", contract.Int32, between(contract.Range, fmt.Sprint(low), fmt.Sprint(low+rows-1))),
			column("", contract.Int64, between(contract.Range, "", fmt.Sprint(low))),
			column("", contract.Float64, between(contract.Range, fmt.Sprint(low, ".25"), "")),
			column("", contract.Float32, between(contract.Range, "0.1", "0.2")),
			column("", contract.Date32, between(contract.Range, "", "1900-01-01")),
			column("", contract.Time, between(contract.Range, "23:59:59", "")),
			column("", contract.TimestampNanoUTC, between(contract.Range, "2026-01-01 00:00:00.5", "")),
			column("", contract.UUID),
			column("", contract.Binary, between(contract.Length, fmt.Sprint(length), fmt.Sprint(length))),
			column("", contract.String, between(contract.Length, fmt.Sprint(length), ""), pattern(rapid.SampledFrom([]string{
				`(ab|c)*\d+`, `(?i)x.*`, `\p{Greek}+`, `[^a-z]{3,}`, `(\d\d\d)+`, `(a*)*[[:upper:]]+`,
			}).Draw(r, "pattern"))),
		}
		var columns []contract.Column
		for i := range rapid.IntRange(1, 4).Draw(r, "columns") {
			c := rapid.SampledFrom(kinds).Draw(r, "column")
			c.Constraints = append(rapid.SampledFrom([][]contract.Constraint{nil, {unique}, {primaryKey}}).Draw(r, "key"), c.Constraints...)
			c.Name = "field"
			if rapid.Bool().Draw(r, "nested") {
				c = contract.Column{Type: contract.StructOf(c)}
			}
			c.Name = fmt.Sprint("c", i)
			columns = append(columns, c)
		}
		if got := filled(t, tableOf("t", "["+strings.Repeat("{},", rows)+"]", columns...)); strings.HasPrefix(got, "error") {
			r.Fatal(got)
		}
	})
}
