package scan

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/internal/duck/stream"
	"github.com/lakepact/lakepact/internal/iceberg/icetable"
	"github.com/lakepact/lakepact/internal/writemode"
	"github.com/lakepact/lakepact/runtimecheck"
)

var seeds = flag.Uint64("seeds", 2, "how many random tables each test of pruning makes")

// domain is a column, the values that it may have, and the ways to partition by it.
type domain struct {
	name       string
	t          contract.Type
	values     []string
	partitions []string
	// terms are expressions of it, and others are constants of other types or that it never has.
	terms, others []string
}

var (
	long  = strings.Repeat("é", 40)
	times = []string{
		"'1969-12-31 23:59:59.999999'", "'1970-01-01 00:00:00'", "'2023-12-31 23:59:59.999999'", "'2024-01-01 00:00:00'",
		"'2024-01-01 00:30:00'", "'2024-02-29 12:00:00'", "'1500-03-01 00:00:00'",
	}
	otherTimes = []string{
		"DATE '2024-01-01'", "TIMESTAMP '2024-01-01 00:00:00.000001'", "TIMESTAMPTZ '2024-01-01 01:00:00+01'", "'infinity'", "now()", "current_date", "$day",
	}
	periods = []string{"%s", "year(%s)", "month(%s)", "day(%s)", "hour(%s)", "bucket(3, %s)"}
	domains = []domain{
		{"n", contract.Of(contract.Int32), strings.Fields("-2147483648 -11 -1 0 7 9 10 2147483647"), []string{"%s", "truncate(10, %s)", "bucket(3, %s)"},
			[]string{"%s::BIGINT + 1", "%s::DOUBLE", "%s::FLOAT", "%s %% 2", "-%s::BIGINT", "coalesce(%s, 7)", "try_cast(%s AS TINYINT)"}, strings.Fields("8 6.5 7.0 1e1 3000000000 '7' $n")},
		{"big", contract.Of(contract.Int64), strings.Fields("-9223372036854775808 0 5 9007199254740993 9223372036854775807"), []string{"%s", "truncate(10, %s)", "bucket(3, %s)"},
			[]string{"%s::DOUBLE", "%s::HUGEINT"}, strings.Fields("9007199254740992::DOUBLE 4.5 $n")},
		{"word", contract.Of(contract.String), []string{"''", "'A'", "'a'", "'ab'", "'abc'", "'b'", "'it''s'", "'" + long + "a'", "'" + long + "b'"},
			[]string{"%s", "truncate(1, %s)", "truncate(2, %s)", "bucket(3, %s)"},
			[]string{"lower(%s)", "%s COLLATE nocase", "%s COLLATE de", "%s || ''", "left(%s, 1)"}, []string{"'B' COLLATE nocase", "'ac'", "'" + long + "'", "$word"}},
		{"x", contract.Of(contract.Float64), strings.Fields("'-inf' -2.5 '-0.0' 0 0.1 'inf' 'nan'"), []string{"%s"}, []string{"%s::FLOAT", "abs(%s)"}, strings.Fields("1 0.1::FLOAT $x")},
		{"f", contract.Of(contract.Float32), strings.Fields("-1 0.1 16777216 'nan'"), []string{"%s"}, []string{"%s::DOUBLE"}, strings.Fields("0.1::DOUBLE 16777217 $x")},
		{"m", contract.DecimalOf(9, 2), strings.Fields("-1.28 -0.01 0 1.27 1.5 2.56"), []string{"%s", "truncate(50, %s)", "bucket(3, %s)"},
			[]string{"%s::INT", "%s::DECIMAL(9, 1)", "%s::DOUBLE"}, strings.Fields("1 1.275 1.3 $x")},
		{"wide", contract.DecimalOf(30, 0), strings.Fields("-100000000000000000000 -1 3 100000000000000000000"), []string{"%s", "bucket(3, %s)"}, nil, strings.Fields("2.5 $n")},
		{"ok", contract.Of(contract.Bool), strings.Fields("true false"), []string{"%s"}, []string{"(NOT %s)"}, nil},
		{"d", contract.Of(contract.Date32), strings.Fields("'1500-03-01' '1969-12-31' '1970-01-01' '2023-12-31' '2024-01-01' '2024-02-29'"),
			slices.Delete(slices.Clone(periods), 4, 5), []string{"%s::TIMESTAMP", "date_trunc('month', %s)", "%s + 1"}, otherTimes},
		{"ts", contract.Of(contract.TimestampMicro), times, periods,
			[]string{"%s::DATE", "%s::TIMESTAMPTZ", "date_trunc('day', %s)", "%s::TIMESTAMP_S", "%s AT TIME ZONE 'Asia/Tokyo'"}, otherTimes},
		{"tz", contract.Of(contract.TimestampMicroUTC), times, periods, []string{"%s::DATE", "%s::TIMESTAMP", "%s AT TIME ZONE 'America/Lima'"}, otherTimes},
		{"ns", contract.Of(contract.TimestampNano), []string{"'1969-12-31 23:59:59.999999999'", "'2024-01-01 00:00:00'", "'2024-01-01 00:00:00.000000001'"},
			periods, []string{"%s::DATE", "%s::TIMESTAMP"}, otherTimes[:2]},
		{"tm", contract.Of(contract.Time), strings.Fields("'00:00:00' '12:00:00.000001'"), []string{"%s", "bucket(3, %s)"}, nil, []string{"TIME '12:00'"}},
		{"raw", contract.Of(contract.Binary), strings.Fields(`'' '\x00' '\x5Cx41' 'A' '\xFF' '\xFF\xFF\x01'`), []string{"%s", "truncate(1, %s)", "bucket(3, %s)"}, nil, nil},
		{"u", contract.Of(contract.UUID), strings.Fields("'00000000-0000-0000-0000-000000000001' '70000000-0000-0000-9000-000000000000' 'f0000000-0000-0000-0000-000000000000'"),
			[]string{"%s", "bucket(3, %s)"}, nil, nil},
		{"home.city", contract.Of(contract.String), strings.Fields("'Lima' 'Oslo'"), []string{"%s", "truncate(1, %s)"}, nil, nil},
	}
	parameters = []duck.Parameter{
		{Name: "n", Kind: contract.Int64, Text: "7"}, {Name: "word", Kind: contract.String, Text: "it's"},
		{Name: "x", Kind: contract.Float64, Text: "0.1"}, {Name: "day", Kind: contract.Date32, Text: "2024-01-01"},
	}
)

// addQuery appends a query's rows to base, which may be nil.
func (w warehouse) addQuery(base *icetable.Table, query string, partitionedBy ...string) *icetable.Table {
	produced := must(stream.Run(w.ctx, stream.Query{SQL: query}))
	defer produced.Release()
	c := contract.Contract{Columns: produced.Columns()}
	rows := must(runtimecheck.NewReader(w.ctx, c, produced, runtimecheck.Options{Produced: c.Columns}))
	defer rows.Release()
	writer := must(w.NewWriter(w.ctx, icetable.Change{Name: "t", Base: base, Mode: writemode.Append, Contract: c, PartitionedBy: partitionedBy}))
	for rows.Next() {
		check(writer.Write(rows.RecordBatch()))
	}
	check(rows.Err())
	return must(writer.Commit())
}

// variedTable is written in appends that are partitioned differently. The first lacks a column, and has a narrower big.
func (w warehouse) variedTable(r *rand.Rand, appends int) (table *icetable.Table) {
	for i := range appends {
		var rows, partitions []string
		for id := range 5 {
			cells := []string{fmt.Sprintf("%d::BIGINT AS id", i*5+id)}
			for _, d := range domains {
				value := stream.Cast(pick(r, append([]string{"NULL"}, d.values...)...), d.t)
				switch {
				case i == 0 && d.name == "big":
					cells = append(cells, pick(r, "-2147483648", "5")+"::BIGINT::INTEGER AS big")
				case i == 0 && d.name == "tm":
				case d.name == "home.city":
					cells = append(cells, "CASE WHEN "+pick(r, "true", "true", "false")+" THEN {'city': "+value+"} END AS home")
				default:
					cells = append(cells, value+" AS "+d.name)
				}
			}
			rows = append(rows, "SELECT "+strings.ReplaceAll(strings.Join(cells, ", "), "-2147483648::", "(-2147483648)::"))
		}
		for _, at := range r.Perm(len(domains))[:r.IntN(4)] {
			if d := domains[at]; i > 0 || d.name != "tm" {
				partitions = append(partitions, fmt.Sprintf(pick(r, d.partitions...), d.name))
			}
		}
		table = w.addQuery(table, strings.Join(rows, " UNION ALL "), append([]string{}, partitions...)...)
	}
	return table
}

// randomComparison is of a column of the table that has this alias, if any.
func randomComparison(r *rand.Rand, alias string) string {
	d := pick(r, domains...)
	name, term := alias+d.name, alias+d.name
	if len(d.terms) > 0 && r.IntN(4) == 0 {
		term = "(" + fmt.Sprintf(pick(r, d.terms...), name) + ")"
	}
	value := func() string {
		if len(d.others) > 0 && r.IntN(4) == 0 {
			return pick(r, d.others...)
		}
		return stream.Cast(pick(r, d.values...), d.t)
	}
	operator := pick(r, "=", "=", "<", "<=", ">", ">=", "<>", "IS DISTINCT FROM", "IS NOT DISTINCT FROM")
	switch r.IntN(12) {
	case 0:
		return fmt.Sprintf("%s %sIN (%s, %s, %s)", term, pick(r, "", "", "NOT "), value(), value(), pick(r, value(), value(), "NULL"))
	case 1:
		return fmt.Sprintf("%s %sBETWEEN %s AND %s", term, pick(r, "", "", "NOT "), value(), value())
	case 2:
		return term + pick(r, " IS NULL", " IS NOT NULL")
	case 3:
		return value() + " " + operator + " " + term
	case 4:
		return strings.ReplaceAll(pick(r,
			"@ok", "@word LIKE 'a%'", "@word LIKE '%b'", "@word ILIKE 'a%'", "starts_with(@word, 'ab')", "starts_with(@word, '')", "@word LIKE '"+long+"%'",
			"@word COLLATE nocase LIKE 'a%'", "@n < @big", "@d <= @ts", "@n = @id", "@home IS NULL", "isnan(@x)", "@id < 12", "month(@d) = 2",
			"year(@d) "+operator+" 2024", "year(@ts) "+operator+" 1969", "year(@tz) "+operator+" 2023", "@n IN (SELECT 7)",
			"CASE WHEN @ok THEN @n > 0 ELSE @word = 'a' END", "len(list_filter([1, 7], lambda v: v = @n)) > 0"), "@", alias)
	}
	return term + " " + operator + " " + value()
}

func randomWhere(r *rand.Rand, alias string) string {
	if r.IntN(3) > 0 {
		return randomComparison(r, alias)
	}
	return fmt.Sprintf(pick(r, "(%s) AND (%s)", "(%s) OR (%s)", "NOT ((%s) AND (%s))", "NOT ((%s) OR (%s))", "(%s) = (%s)", "(%s) IS NOT TRUE AND (%s)"),
		randomWhere(r, alias), randomComparison(r, alias))
}

// In a shape, {} is a condition, and {a} and {b} are conditions on those aliases.
var shapes = []string{
	"SELECT * FROM t WHERE {}",
	"SELECT count(*), min(word) FROM t WHERE {}",
	"SELECT count(*) FILTER ({}) FROM t",
	"SELECT id FROM t WHERE {} UNION ALL SELECT -id FROM t WHERE {}",
	"SELECT id FROM t EXCEPT SELECT id FROM t WHERE {}",
	"SELECT id FROM t WHERE ({}) AND id > (SELECT count(*) FROM t) / 2",
	"SELECT a.id, b.id FROM t a JOIN t b ON a.n = b.n WHERE ({a}) AND ({b})",
	"SELECT a.id, b.id FROM t a JOIN t b USING (word) WHERE ({a}) OR ({b})",
	"SELECT a.id, b.id FROM t a LEFT JOIN t b ON a.n = b.n AND ({a}) AND ({b})",
	"SELECT a.id, b.id FROM t a LEFT JOIN t b ON a.id = b.id + 1 WHERE {b}",
	"SELECT a.id, b.id FROM t a FULL JOIN t b ON a.id = b.id + 9 WHERE b.n IS NULL AND ({a})",
	"SELECT a.id, b.id FROM t a ASOF JOIN t b ON a.id > b.id WHERE {b}",
	"SELECT a.id FROM t a ANTI JOIN t b ON a.id = b.id + 1 AND ({b}) WHERE {a}",
	"SELECT id FROM t a WHERE NOT EXISTS (FROM t b WHERE b.n = a.n AND ({b}) AND ({a}))",
	"SELECT id FROM t a WHERE ({a}) AND n NOT IN (SELECT n FROM t WHERE {})",
	"SELECT id, (SELECT count(*) FROM t b WHERE b.id < a.id AND ({b})) FROM t a WHERE {a}",
	"WITH c AS (FROM t) SELECT id FROM c WHERE {} UNION ALL SELECT count(*) FROM c",
	"WITH c AS MATERIALIZED (FROM t WHERE {}) SELECT a.id, b.id FROM c a, c b WHERE ({a}) AND ({b})",
	"WITH t AS (SELECT * REPLACE (id::INT AS n, upper(word) AS word) FROM public.t) SELECT id FROM t WHERE {}",
	"WITH RECURSIVE c(i) AS (SELECT 0::BIGINT UNION SELECT id FROM c, t WHERE id IN (i + 1, i + 2) AND ({})) FROM c",
	"SELECT id FROM (SELECT * RENAME (n AS big, big AS n) FROM t) WHERE {}",
	"SELECT id, id AS n FROM t WHERE {}",
	"SELECT id, r FROM (SELECT *, rank() OVER (ORDER BY id) AS r FROM t) WHERE {}",
	"SELECT id, count(*) OVER (PARTITION BY n) FROM t QUALIFY {}",
	"SELECT id FROM (FROM t ORDER BY id LIMIT 9 OFFSET 2) WHERE {}",
	"SELECT id FROM (SELECT DISTINCT ON (ok) * FROM t ORDER BY ok, id) WHERE {}",
	"SELECT n, count(*) FROM t WHERE {} GROUP BY ROLLUP (n) HAVING n IS NULL OR n > 0",
	"SELECT id, v FROM (SELECT *, unnest([n, 1]) AS v FROM t) WHERE ({}) AND v < 5",
	"SELECT t FROM t WHERE {}",
	"SELECT COLUMNS('^(id|m)$'), home.city FROM t, (VALUES (1), (2)) WHERE {}",
}

func randomQuery(r *rand.Rand, shape string) string {
	for _, alias := range []string{"", "a", "b"} {
		for strings.Contains(shape, "{"+alias+"}") {
			shape = strings.Replace(shape, "{"+alias+"}", randomWhere(r, strings.TrimPrefix(alias+".", ".")), 1)
		}
	}
	return shape
}
