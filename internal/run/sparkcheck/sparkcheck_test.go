package sparkcheck

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/runtimecheck"
)

func column(name string, kind contract.Kind, constraints ...contract.Constraint) contract.Column {
	return contract.Column{Name: name, Type: contract.Of(kind), Nullable: true, Constraints: constraints}
}

func columns(all ...contract.Column) []contract.Column { return all }

func TestACastTakesColumnsByPositionAndFailsOverAMisfit(t *testing.T) {
	declared := contract.Contract{Columns: columns(column("a`b", contract.Int64), column("small", contract.Int32))}
	cast, err := Compile(declared, columns(column("small", contract.Int64), column("a`b", contract.Int32)), Options{})
	if err != nil {
		t.Fatal(err)
	}
	query := cast.Query("t")
	for _, want := range []string{
		"SELECT CAST(c1 AS BIGINT) AS `a``b`, ", "IF((c0 IS NOT NULL AND try_cast(c0 AS INT) IS NULL), raise_error(", " AS `small` FROM t AS produced(c0, c1)",
	} {
		if !strings.Contains(query, want) {
			t.Errorf("no %s in %s", want, query)
		}
	}
}

func TestCompileRefusesWhatNoRowsCanMend(t *testing.T) {
	for want, each := range map[string]struct{ declared, produced contract.Column }{
		"type":               {column("v", contract.Int64), column("v", contract.String)},
		"missing":            {column("v", contract.Int64), column("w", contract.Int64)},
		"Spark cannot write": {column("v", contract.Time), column("v", contract.Time)},
	} {
		_, err := Compile(contract.Contract{Columns: columns(each.declared), AllowExtra: true}, columns(each.produced), Options{})
		failure, refused := errors.AsType[*runtimecheck.Failure](err)
		if !refused {
			t.Fatalf("%s: %v", want, err)
		}
		if found := failure.Report.Violations[0]; found.Constraint != want && !strings.Contains(found.Message, want) {
			t.Errorf("%s: %+v", want, found)
		}
	}
}

// A script answers each query with its next rows, and keeps the queries.
type script struct {
	answers [][][]int64
	queries []string
}

var errUnscripted = errors.New("one query too many")

func (s *script) Query(_ context.Context, sql string) (array.RecordReader, error) {
	s.queries = append(s.queries, sql)
	if len(s.queries) > len(s.answers) {
		return nil, errUnscripted
	}
	rows := s.answers[len(s.queries)-1]
	fields := make([]arrow.Field, len(rows[0]))
	for i := range fields {
		fields[i] = arrow.Field{Name: fmt.Sprint(i), Type: arrow.PrimitiveTypes.Int64}
	}
	builder := array.NewRecordBuilder(memory.DefaultAllocator, arrow.NewSchema(fields, nil))
	for _, row := range rows {
		for i, value := range row {
			builder.Field(i).(*array.Int64Builder).Append(value)
		}
	}
	return array.NewRecordReader(builder.Schema(), []arrow.RecordBatch{builder.NewRecordBatch()})
}

func validate(t *testing.T, c contract.Contract, opts Options, answers ...[][]int64) (runtimecheck.Report, []string, error) {
	s := &script{answers: answers}
	report, err := Validate(t.Context(), s, c, "t", c.Columns, opts)
	return report, s.queries, err
}

func TestConstraintsBecomeConditions(t *testing.T) {
	enum := func(v contract.Value) contract.Constraint {
		return contract.Constraint{Kind: contract.Enum, Values: []contract.Value{v}}
	}
	between := func(kind contract.ConstraintKind) contract.Constraint {
		return contract.Constraint{Kind: kind, Min: new(contract.Int(1)), Max: new(contract.Int(5))}
	}
	for want, declared := range map[string]contract.Column{
		`CAST(c0 AS STRING) IN ('it\'s \\')`:           column("v", contract.String, enum(contract.Text(`it's \`))),
		"unix_date(CAST(c0 AS DATE)) IN (-1L)":         column("v", contract.Date32, enum(contract.Text("1969-12-31"))),
		"CAST(c0 AS BIGINT) BETWEEN 1L AND 5L":         column("v", contract.Int64, between(contract.Range)),
		"+ 0D) BETWEEN double('1') AND double('5')":    column("v", contract.Float64, between(contract.Range)),
		"length(CAST(c0 AS STRING)) BETWEEN 1L AND 5L": column("v", contract.String, between(contract.Length)),
	} {
		report, queries, err := validate(t, contract.Contract{Columns: columns(declared)}, Options{}, [][]int64{{9, 0}})
		if err != nil || report.Rows != 9 || len(report.Violations) > 0 || !strings.Contains(queries[0], want) {
			t.Errorf("no %s in %q, which gave %+v, %v", want, queries, report, err)
		}
	}
}

func TestOnlyABrokenRuleIsAskedForSamples(t *testing.T) {
	positive := contract.Constraint{Kind: contract.Range, Min: new(contract.Int(1))}
	c := contract.Contract{Columns: columns(column("a", contract.Int64, positive), column("b", contract.Int64, positive))}
	report, queries, err := validate(t, c, Options{}, [][]int64{{9, 0, 2}}, [][]int64{{-1}, {-2}})
	if err != nil || len(report.Violations) != 1 || !strings.HasPrefix(queries[1], "SELECT CAST(c1 AS BIGINT) FROM") {
		t.Fatalf("%q gave %+v, %v", queries, report, err)
	}
	if found := report.Violations[0]; found.Column != "b" || found.Count != 2 || len(found.Samples) != 2 || found.Samples[1].Value != int64(-2) {
		t.Errorf("%+v", found)
	}
}

func TestTheRowsThatStayCountForKeysAndForMinRows(t *testing.T) {
	c := contract.Contract{Columns: columns(column("id", contract.Int64, contract.Constraint{Kind: contract.Unique})), MinRows: 5}
	for existing, failed := range map[int64]bool{2: true, 3: false} {
		report, queries, err := validate(t, c, Options{Existing: "kept"}, [][]int64{{2}}, [][]int64{{0}}, [][]int64{{existing}})
		if err != nil || report.Failed() != failed || !strings.Contains(queries[1], "UNION ALL SELECT * FROM (SELECT CAST(`id` AS BIGINT) AS k0 FROM kept") {
			t.Errorf("with %d rows, %q gave %+v, %v", existing, queries, report, err)
		}
	}
}

func TestWhatCannotBeCheckedIsAnErrorAndNoPass(t *testing.T) {
	reference := contract.Constraint{Kind: contract.References, Table: "public.other", Column: "id"}
	c := contract.Contract{Columns: columns(column("id", contract.Int64, reference))}
	for want, answers := range map[string][][][]int64{
		errUnscripted.Error():          nil,
		"answered a count with 2 rows": {{{1}, {1}}},
		"that table is not available":  {{{1}}},
	} {
		if _, _, err := validate(t, c, Options{}, answers...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
