package conformance

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/run/sparkcheck"
	"github.com/lakepact/lakepact/internal/spark"
	"github.com/lakepact/lakepact/runtimecheck"
)

func TestSpark(t *testing.T) {
	address := os.Getenv("LAKEPACT_TEST_SPARK")
	if address == "" {
		t.Skip("LAKEPACT_TEST_SPARK is not set; see scripts/with-spark")
	}
	session := must(spark.Open(t.Context(), address, nil))
	defer session.Close()
	all, _ := prepare(t)
	var cases []*testCase
	for i, c := range all {
		if i%4 == 0 || !testing.Short() {
			cases = append(cases, c)
		}
	}
	runAll(t, cases, "spark", func(t *testing.T, c *testCase) {
		produced, err := session.Columns(t.Context(), c.queries["spark"])
		if err != nil {
			t.Fatal(err)
		}
		c.expectCast(t, produced)
		relation := "(" + c.queries["spark"] + ")"
		report, err := sparkcheck.Validate(t.Context(), session, c.declared, relation, produced, c.sparkOptions())
		if err != nil {
			t.Fatal(err)
		}
		c.expectReport(t, report)
		cast, err := sparkcheck.Compile(c.declared, produced, sparkcheck.Options{})
		if _, refused := errors.AsType[*runtimecheck.Failure](err); refused != (c.Cast == "refused") {
			t.Fatalf("the cast is %s, but compiling gives %v", c.Cast, err)
		}
		if err == nil {
			c.expectSparkCast(t, session, cast, relation, report)
		}
	})
}

// expectSparkCast holds the cast to the stored values, or to failing over a misfit.
func (c *testCase) expectSparkCast(t *testing.T, session *spark.Session, cast *sparkcheck.Cast, relation string, report runtimecheck.Report) {
	misfit := report.Failed() && report.Violations[0].Constraint == "type"
	if report.Failed() && !misfit {
		return
	}
	result, err := session.Query(t.Context(), cast.Query(relation))
	if misfit && err != nil && strings.Contains(err.Error(), "cannot hold") {
		return
	}
	if misfit || err != nil {
		t.Fatalf("casting gives %v", err)
	}
	defer result.Release()
	// Spark sends a UUID as its text, which a Reader turns back.
	opts := c.options(cast.Contract.Columns)
	rows := must(runtimecheck.NewReader(t.Context(), cast.Contract, result, opts))
	defer rows.Release()
	if err := c.expectValues(t, rows); err != nil {
		t.Error(err)
	}
}

func (c *testCase) sparkOptions() sparkcheck.Options {
	opts := sparkcheck.Options{Table: "public.own"}
	opts.Referenced = func(context.Context, string, string) (string, contract.Type, error) {
		return bigints(map[string][]any{"id": c.Referenced}), contract.Of(contract.Int64), nil
	}
	if len(c.Existing.names) > 0 {
		opts.Existing = bigints(c.Existing.values)
	}
	return opts
}

func bigints(columns map[string][]any) string {
	var arrays, names []string
	for name, values := range columns {
		var items []string
		for _, value := range values {
			items = append(items, strings.Replace(fmt.Sprint(value), "<nil>", "NULL", 1))
		}
		arrays, names = append(arrays, "CAST(array("+strings.Join(items, ", ")+") AS ARRAY<BIGINT>)"), append(names, name)
	}
	return fmt.Sprintf("(SELECT inline(arrays_zip(%s)) AS (%s))", strings.Join(arrays, ", "), strings.Join(names, ", "))
}
