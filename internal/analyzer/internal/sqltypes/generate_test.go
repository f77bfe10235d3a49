package sqltypes_test

import (
	"flag"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/sqlflow"
	"github.com/lakepact/lakepact/internal/analyzer/internal/sqltypes"
	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/parsers/sql"
)

var update = flag.Bool("update", false, "rewrite signatures.txt and keywords.txt")

var columns = map[string]contract.Type{
	"flag": contract.Of(contract.Bool), "small": contract.Of(contract.Int32), "big": contract.Of(contract.Int64), "huge": contract.Of(contract.Int128),
	"ratio": contract.Of(contract.Float64), "words": contract.Of(contract.String), "dated": contract.Of(contract.Date32),
	"stamp": contract.Of(contract.TimestampMicro), "zoned": contract.Of(contract.TimestampMicroUTC),
	"d7": contract.DecimalOf(7, 2), "d15": contract.DecimalOf(15, 2), "d10": contract.DecimalOf(10, 2), "d12": contract.DecimalOf(12, 2), "d18": contract.DecimalOf(18, 2), "d38": contract.DecimalOf(38, 2),
}

// The operands that often meet. A parameter is named after its kind.
var (
	numbers = strings.Fields("small big huge ratio d7 d10 d12 d15 d18 d38 1 0.5 1.25 100.0 $Int64 $Float64")
	times   = []string{"dated", "stamp", "zoned", "'2000-01-01'", "DATE '2000-01-01'", "TIMESTAMP '2000-01-01'", "current_date", "now()", "$Date32", "$TimestampMicro"}
	texts   = strings.Fields("words 'a' $String")
	flags   = strings.Fields("flag true $Bool")
	units   = strings.Fields("year quarter month week day hour minute second")
	alone   = []string{""}
	all     = slices.Concat(numbers, times, texts, flags)
)

func forms(text string) []string { return strings.Split(text, "; ") }

// commonOperations has forms of expression, with what can stand for #1 and #2 in them.
var commonOperations = []struct{ forms, first, second []string }{
	{forms(comparisons + "; #1 + #2; #1 - #2; #1 * #2; #1 / #2; #1 // #2; #1 % #2; round(#1 / #2, 2)"), numbers, numbers},
	{forms(comparisons + "; #1 - #2"), times, times},
	{forms(comparisons + "; #1 || #2; concat(#1, #2); concat(#1, ' ', #2); #1 LIKE #2; #1 NOT LIKE #2; #1 ILIKE #2; starts_with(#1, #2); " +
		"ends_with(#1, #2); contains(#1, #2); replace(#1, #2, 'a'); split_part(#1, #2, 1); strpos(#1, #2)"), texts, texts},
	{forms(comparisons), flags, flags},
	{forms("lower(#1); upper(#1); length(#1); len(#1); trim(#1); ltrim(#1); rtrim(#1); left(#1, 1); right(#1, 1); substr(#1, 1, 1); substr(#1, 1); " +
		"substring(#1, 1, 1); substring(#1, 1); md5(#1); lpad(#1, 1, 'a'); string_agg(#1, ','); string_agg(#1, ', ')"), texts, alone},
	{forms("abs(#1); -#1; ceil(#1); floor(#1); sqrt(#1); ln(#1); round(#1); round(#1, 0); round(#1, 1); round(#1, 2); round(#1, 3); round(#1, 4); " +
		"sum(#1); avg(#1); median(#1); stddev(#1); stddev_samp(#1); sum(#1) FILTER (flag); avg(#1) FILTER (flag); sum(#1) OVER (); avg(#1) OVER ()"), numbers, alone},
	{forms("min(#1); max(#1); count(#1); count(DISTINCT #1); any_value(#1); first(#1); list(#1); min(#1) OVER (); max(#1) OVER (); count(#1) OVER (); " +
		"lag(#1) OVER (); lead(#1) OVER (); lag(#1, 1) OVER (); lead(#1, 1) OVER (); first_value(#1) OVER (); last_value(#1) OVER (); " +
		"CASE WHEN flag THEN #1 END; CASE WHEN flag THEN NULL ELSE #1 END; #1 IN (SELECT #1 FROM t)"), all, alone},
	{forms("CAST(#1 AS #2); TRY_CAST(#1 AS #2)"), append(all, "NULL"),
		strings.Fields("BOOLEAN INT INTEGER BIGINT DOUBLE FLOAT VARCHAR TEXT DATE TIMESTAMP TIMESTAMPTZ DECIMAL(10,2) DECIMAL(12,2) DECIMAL(18,2)")},
	{forms("date_trunc('#2', #1); date_part('#2', #1); #2(#1); #1 + INTERVAL 1 #2; #1 - INTERVAL 1 #2; date_diff('#2', #1, #1)"), times[:3], units},
	{forms("#1 + 1; #1 - 1; strftime(#1, '%Y-%m-%d'); strftime(#1, '%Y-%m'); epoch(#1); dayofweek(#1); last_day(#1)"), times, alone},
	{forms("count(*); count(*) FILTER (flag); count(*) OVER (); row_number() OVER (); rank() OVER (); dense_rank() OVER (); ntile(1) OVER (); " +
		"bool_or(flag); bool_and(flag); count_if(flag)"), alone, alone},
}

const comparisons = "#1 = #2; #1 <> #2; #1 < #2; #1 BETWEEN #2 AND #2; #1 BETWEEN 1 AND #2; #1 IN (#2); #1 IN (#2, #2); #1 IN (#2, #2, #2); coalesce(#1, #2); nullif(#1, #2); " +
	"greatest(#1, #2); least(#1, #2); CASE WHEN flag THEN #1 ELSE #2 END; CASE WHEN flag THEN #1 WHEN flag THEN #1 ELSE #2 END"

func TestSignaturesAreCurrent(t *testing.T) {
	engine := duck.NewBinder()
	defer engine.Close()
	answers := sqltypes.NewWithoutTable(engine)
	var table facts.Table
	for name, of := range columns {
		table.Columns = append(table.Columns, facts.Column{Name: name, Type: of, Copy: true})
	}
	kinds := map[string]contract.Kind{}
	for _, kind := range []contract.Kind{contract.Int64, contract.Float64, contract.Date32, contract.TimestampMicro, contract.String, contract.Bool} {
		kinds[kind.String()] = kind
	}
	follow := func(expression string) {
		tree := sql.Parse("SELECT "+expression+" FROM t", sql.DuckDB)
		sqlflow.Infer(sqlflow.Request{
			Tree: tree, Typer: answers.Typer(t.Context(), tree.Text), ParameterKind: func(name string) contract.Kind { return kinds[name] },
			Table: func(string, string) (string, facts.Table) { return "t", table },
		})
	}
	for _, group := range commonOperations {
		for _, form := range group.forms {
			for _, first := range group.first {
				for _, second := range group.second {
					follow(strings.NewReplacer("#1", first, "#2", second).Replace(form))
				}
			}
		}
	}
	keepCurrent(t, "signatures.txt", answers.Lines())
}

func TestKeywordsAreCurrent(t *testing.T) {
	db, err := duck.Open(nil)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	conn, err := db.Connect()
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	rows, err := conn.Strings("SELECT DISTINCT keyword_name || chr(10) FROM duckdb_keywords()")
	if err != nil {
		t.Fatal(err)
	}
	keepCurrent(t, "keywords.txt", slices.Concat(rows...))
}

func keepCurrent(t *testing.T, file string, lines []string) {
	t.Helper()
	slices.Sort(lines)
	want := strings.Join(lines, "")
	if *update {
		if err := os.WriteFile(file, []byte(want), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if saved, err := os.ReadFile(file); err != nil || string(saved) != want {
		t.Errorf("%s is not what DuckDB says; run this test with -update (%v)", file, err)
	}
}
