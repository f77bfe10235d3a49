package rowformat

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/datafile"
	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/internal/duck/stream"
	"github.com/lakepact/lakepact/runtimecheck"
)

var pieces = []string{
	"a", "é", " ", "\t", ",", ";", "|", `"`, "'", `\`, "\n", "\r", "\r\n", "#", "=", ":", "[", "}", "(", "\u00a0", "NA", "null", "NULL", `\x41`, `\N`,
}

func randomText(random *rand.Rand) string {
	var text string
	for range random.IntN(5) {
		text += pieces[random.IntN(len(pieces))]
	}
	return duck.Literal(text)
}

// A maker gives a SQL expression for a random value of its type.
type maker struct {
	sqlType string
	value   func(*rand.Rand) string
}

func (m maker) orNull(random *rand.Rand) string {
	if random.IntN(5) == 0 {
		return "NULL::" + m.sqlType
	}
	return "(" + m.value(random) + ")::" + m.sqlType
}

func oneOf(random *rand.Rand, texts ...string) string {
	return duck.Literal(texts[random.IntN(len(texts))])
}

// The types whose values show their type, so that they come back without a contract too.
var evident = []maker{
	{"VARCHAR", randomText},
	{"BIGINT", func(r *rand.Rand) string { return fmt.Sprint(int64(r.Uint64()) >> r.IntN(64)) }},
	{"DOUBLE", func(r *rand.Rand) string { return fmt.Sprintf("'%ve%d'", r.Float64()+1, r.IntN(60)-30) }},
	{"BOOLEAN", func(r *rand.Rand) string { return oneOf(r, "true", "false") }},
	{"DATE", func(r *rand.Rand) string { return fmt.Sprintf("DATE '0001-01-01' + %d", r.IntN(3_652_000)) }},
	{"TIME", func(r *rand.Rand) string {
		return fmt.Sprintf("TIME '00:00' + to_microseconds(%d)", r.Int64N(86_400e6))
	}},
	{"TIMESTAMP", func(r *rand.Rand) string { return fmt.Sprintf("make_timestamp(%d)", r.Int64N(4e15)-2e15) }},
	{"TIMESTAMPTZ", func(r *rand.Rand) string { return fmt.Sprintf("make_timestamp(%d)", r.Int64N(4e15)) }},
}

var scalars = append(slices.Clone(evident),
	maker{"VARCHAR", func(r *rand.Rand) string { return oneOf(r, "007", "1.50", "1,234", "true", "01/02/2026") }},
	maker{"DOUBLE", func(r *rand.Rand) string { return oneOf(r, "nan", "inf", "-inf", "-0.0", "5e-324") }},
	maker{"FLOAT", func(r *rand.Rand) string { return fmt.Sprintf("'%ve%d'", r.Float32()+1, r.IntN(30)-10) }},
	maker{"DECIMAL(38,3)", func(r *rand.Rand) string { return fmt.Sprintf("'%d.%d'", int64(r.Uint64())>>r.IntN(64), r.IntN(1000)) }},
	maker{"TIMESTAMP_NS", func(r *rand.Rand) string { return fmt.Sprintf("make_timestamp_ns(%d)", r.Int64N(4e18)) }},
	maker{"UUID", func(r *rand.Rand) string { return fmt.Sprintf("md5('%d')", r.Int()) }},
	maker{"BLOB", func(r *rand.Rand) string { return "encode(" + randomText(r) + " || '.')" }},
)

func randomMaker(random *rand.Rand, depth int) maker {
	if depth == 0 || random.IntN(3) > 0 {
		return scalars[random.IntN(len(scalars))]
	}
	inner := randomMaker(random, depth-1)
	return []maker{
		{inner.sqlType + "[]", func(r *rand.Rand) string {
			return "[" + strings.Join([]string{inner.orNull(r), inner.orNull(r)}[:r.IntN(3)], ", ") + "]"
		}},
		{`STRUCT(x ` + inner.sqlType + `, "it's" VARCHAR)`, func(r *rand.Rand) string {
			return "{x: " + inner.orNull(r) + `, "it's": ` + randomText(r) + "}"
		}},
		{"MAP(VARCHAR, " + inner.sqlType + ")", func(r *rand.Rand) string { return "MAP {" + randomText(r) + ": " + inner.orNull(r) + "}" }},
	}[random.IntN(3)]
}

// exported writes a query's rows to a file and reads them again. It gives the columns, and each row as text.
func exported(t *testing.T, sql string, format Format, declared []contract.Column) (columns []contract.Column, rows []string) {
	var out bytes.Buffer
	if _, err := Write(t.Context(), &out, stream.Query{SQL: sql}, format, 0); err != nil {
		t.Fatal(sql, err)
	}
	path := filepath.Join(t.TempDir(), "rows."+string(format))
	if err := os.WriteFile(path, out.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
	var options datafile.Options
	for _, key := range []string{"empty_rows", "empty_text"} {
		if err := options.Set(key, "keep"); err != nil {
			t.Fatal(err)
		}
	}
	r, err := datafile.Open(t.Context(), []string{path}, declared, options)
	if err != nil {
		t.Fatalf("%v\n%s", err, &out)
	}
	defer r.Release()
	for r.Next() {
		for i := range int(r.RecordBatch().NumRows()) {
			var row string
			for j, column := range r.RecordBatch().Columns() {
				row += fmt.Sprintf("%s=%q ", r.Schema().Field(j).Name, column.ValueStr(i))
			}
			rows = append(rows, row)
		}
	}
	if r.Err() != nil {
		t.Fatalf("%v\n%s", r.Err(), &out)
	}
	return runtimecheck.ColumnsOf(r.Schema()), rows
}

// Arrow's export is the reference, since it writes no value as text.
func TestCSVImportsAsItWas(t *testing.T) {
	rounds, _ := strconv.Atoi(os.Getenv("LAKEPACT_TEST_ROUNDS"))
	for seed := range uint64(max(rounds, 40)) {
		random, withContract := rand.New(rand.NewPCG(seed, 0)), seed%2 == 0
		var columns []string
		height := 1 + random.IntN(6)
		for i := range 1 + random.IntN(4) {
			m := evident[max(0, random.IntN(2*len(evident))-len(evident))]
			if withContract {
				m = randomMaker(random, 2)
			}
			values := make([]string, height)
			for row := range values {
				values[row] = m.orNull(random)
			}
			name := fmt.Sprint("c", []string{"", " ", ";", "|", ",", `"`}[random.IntN(6)], i)
			columns = append(columns, "unnest(["+strings.Join(values, ", ")+"]) AS "+duck.Quote(name))
		}
		sql := "SELECT " + strings.Join(columns, ", ")
		declared, want := exported(t, sql, Arrow, nil)
		if !withContract {
			declared = nil
		}
		if _, got := exported(t, sql, CSV, declared); !slices.Equal(got, want) {
			t.Fatalf("seed %d: %s\n got %s\nwant %s", seed, sql, strings.Join(got, "\n     "), strings.Join(want, "\n     "))
		}
	}
}
