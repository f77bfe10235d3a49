package ingest_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/internal/duck/stream"
	"github.com/lakepact/lakepact/internal/lake/scan"
)

func TestQueryReachesOnlyItsViews(t *testing.T) {
	l := newLake(t)
	source := must(scan.Source(l.ctx, l.write("SELECT 1 AS n")))
	other := must(scan.Source(l.ctx, l.write("SELECT 2 AS n")))
	private := filepath.Join(t.TempDir(), "private.csv")
	if err := os.WriteFile(private, []byte("a\n1\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, sql := range []string{
		"FROM read_csv(" + duck.Literal(private) + ")",
		other.SQL,
		"COPY (SELECT 1) TO " + duck.Literal(source.Files[0]),
		"SET enable_external_access = true",
		"SELECT 1; COPY (SELECT 1) TO " + duck.Literal(source.Files[0]),
		"COPY (SELECT 1) TO " + duck.Literal(source.Files[0]) + "; SELECT 1",
		"COPY (PIVOT t ON n) TO " + duck.Literal(source.Files[0]),
	} {
		if rows, err := stream.Run(l.ctx, stream.Query{SQL: sql, Views: []stream.View{{Name: "t", Source: source}}}); err == nil {
			rows.Release()
			t.Errorf("%s was run", sql)
		}
	}
	got, err := run(l.ctx, stream.Query{SQL: "PIVOT t ON n", Namespace: "my space", Views: []stream.View{{Namespace: "my space", Name: "t", Source: source}}})
	if got != "1" || err != nil {
		t.Errorf("the table now reads %q, %v", got, err)
	}
}

func TestParameterIsAValue(t *testing.T) {
	t.Parallel()
	const text = "x' OR '1'='1"
	rows := must(stream.Run(t.Context(), stream.Query{SQL: "SELECT $a", Params: []duck.Parameter{duck.ParameterOf("a", "str", text)}}))
	defer rows.Release()
	if !rows.Next() || rows.RecordBatch().Column(0).(*array.String).Value(0) != text {
		t.Errorf("got %v, %v", rows.RecordBatch(), rows.Err())
	}
}

func TestErrorInTheLastRowsIsNotAnEnd(t *testing.T) {
	l := newLake(t)
	l.refuses("too late", "SELECT CASE WHEN i < 2999999 THEN i ELSE error('too late') END AS n FROM range(3000000) r(i)")
}

func TestCancellingInterruptsAQuery(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	if _, err := run(ctx, stream.Query{SQL: "SELECT sum(hash(i)) FROM range(1e15::BIGINT) r(i)"}); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

func TestRowsStreamAndCanBeLeftUnread(t *testing.T) {
	t.Parallel()
	rows := must(stream.Run(t.Context(), stream.Query{SQL: "FROM range(1e15::BIGINT)"}))
	defer rows.Release()
	if !rows.Next() {
		t.Fatal(rows.Err())
	}
}

func TestValuesThatArrowWouldAlterAreRefused(t *testing.T) {
	l := newLake(t)
	l.refuses("at", "SELECT 'infinity'::DATE AS at")
	l.refuses("TIMETZ", "SELECT '12:00:00+02'::TIMETZ AS at")
	big := "1" + strings.Repeat("0", 30) + "1"
	l.expect(l.write("SELECT sum(n) AS total FROM (SELECT "+big+"::HUGEINT AS n)"), "FROM t", big)
}
