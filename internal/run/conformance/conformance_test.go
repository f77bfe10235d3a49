package conformance

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"golang.org/x/sync/errgroup"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/duck/stream"
	"github.com/lakepact/lakepact/internal/testpython"
	"github.com/lakepact/lakepact/runtimecheck"
)

var libraries = []string{"pyarrow", "polars", "pandas", "numpy"}

// prepare returns the cases, and the folder with each Python library's streams.
func prepare(t *testing.T) ([]*testCase, string) {
	cases := readCases(t)
	streams := produce(t, testpython.Path(t), cases)
	check(t, cases)
	for _, c := range cases {
		c.findLimits(streams)
	}
	return cases, streams
}

func TestLocalEngines(t *testing.T) {
	cases, streams := prepare(t)
	t.Run("skipped", func(t *testing.T) { expectSkipped(t, cases) })
	t.Run("checker", func(t *testing.T) { runAll(t, cases, "duckdb", onChecker) })
	t.Run("duckdb", func(t *testing.T) { runAll(t, cases, "duckdb", onDuckDB) })
	for _, library := range libraries {
		t.Run(library, func(t *testing.T) {
			runAll(t, cases, library, func(t *testing.T, c *testCase) {
				rows, produced := c.openStream(streams, library)
				c.expectCast(t, produced.Fields)
				c.expectDelivery(t, rows, c.options(nil))
			})
		})
	}
}

// runAll judges each case that the engine can run.
func runAll(t *testing.T, cases []*testCase, engine string, judge func(*testing.T, *testCase)) {
	var group errgroup.Group
	group.SetLimit(4) // a Spark case mostly waits for its jobs to be scheduled
	for _, c := range cases {
		group.Go(func() error {
			t.Run(c.Name, func(t *testing.T) {
				if reason, skipped := c.cannot[engine]; skipped {
					t.Skip(reason)
				}
				judge(t, c)
			})
			return nil
		})
	}
	_ = group.Wait()
}

func onChecker(t *testing.T, c *testCase) {
	c.expectCast(t, c.inferred)
	onTypes := []diag.Rule{"type-mismatch", "unsupported-type", "missing-column", "extra-column"}
	if c.Cast == "refused" != (len(c.errors) > 0) || slices.ContainsFunc(c.errors, func(d diag.Diagnostic) bool { return !slices.Contains(onTypes, d.Rule) }) {
		t.Errorf("the cast is %s, but the checker says %v", c.Cast, c.errors)
	}
}

func onDuckDB(t *testing.T, c *testCase) {
	rows := must(stream.Run(t.Context(), stream.Query{SQL: c.queries["duckdb"], Namespace: "public", TempDir: t.TempDir()}))
	defer rows.Release()
	c.expectCast(t, rows.Columns())
	c.expectDelivery(t, rows, c.options(rows.Columns()))
}

func (c *testCase) openStream(folder, library string) (array.RecordReader, contract.Type) {
	data := must(os.ReadFile(filepath.Join(folder, fmt.Sprint(library, "-", c.number))))
	rows := must(ipc.NewReader(bytes.NewReader(data)))
	return rows, contract.StructOf(runtimecheck.ColumnsOf(rows.Schema())...)
}

func (c *testCase) options(produced []contract.Column) runtimecheck.Options {
	opts := runtimecheck.Options{Produced: produced, Table: "public.own"}
	opts.Referenced = func(context.Context, string, string) (array.RecordReader, error) {
		return rowsOf([]contract.Column{{Name: "id", Type: contract.Of(contract.Int64), Nullable: true}}, map[string][]any{"id": c.Referenced}), nil
	}
	if len(c.Existing.names) > 0 {
		opts.ExistingRows = int64(len(c.Existing.values[c.Existing.names[0]]))
		opts.Existing = func(_ context.Context, names []string) (array.RecordReader, error) {
			unwanted := func(column contract.Column) bool { return !slices.Contains(names, column.Name) }
			return rowsOf(slices.DeleteFunc(slices.Clone(c.declared.Columns), unwanted), c.Existing.values), nil
		}
	}
	return opts
}

func rowsOf(columns []contract.Column, values map[string][]any) array.RecordReader {
	schema := must(runtimecheck.ArrowSchema(columns))
	var arrays []arrow.Array
	for _, field := range schema.Fields() {
		arrays = append(arrays, arrayOf(field.Type, values[field.Name]))
	}
	return must(array.NewRecordReader(schema, []arrow.RecordBatch{array.NewRecordBatch(schema, arrays, -1)}))
}

func arrayOf(t arrow.DataType, values []any) arrow.Array {
	parsed, _, err := array.FromJSON(memory.DefaultAllocator, t, bytes.NewReader(must(json.Marshal(values))))
	return must(parsed, err)
}

func (c *testCase) expectCast(t *testing.T, produced []contract.Column) {
	if c.declared.AllowExtra {
		produced = slices.DeleteFunc(slices.Clone(produced), func(column contract.Column) bool { return c.Contract.values[column.Name] == "" })
	}
	if got := contract.Cast(contract.StructOf(produced...), contract.StructOf(c.declared.Columns...)); got.String() != c.Cast {
		t.Errorf("the cast from %s is %s, want %s", contract.StructOf(produced...), got, c.Cast)
	}
}

func (c *testCase) expectReport(t *testing.T, report runtimecheck.Report) {
	got := map[string]int64{}
	for _, v := range report.Violations {
		got[strings.TrimPrefix(v.Column+" "+v.Constraint, "v ")] = v.Count
		if len(v.Samples) == 0 && c.Cast != "refused" && v.Constraint != "min_rows" || v.Place == "" {
			t.Errorf("no sample or no place in %v", v)
		}
		if c.Key != "" && v.Samples[0].Key != c.Key {
			t.Errorf("the row of %v is not named by the key %q", v, c.Key)
		}
	}
	if !maps.Equal(got, c.Violations) {
		t.Errorf("got %v, want %v\n%s", got, c.Violations, report)
	}
}

func (c *testCase) expectDelivery(t *testing.T, source array.RecordReader, opts runtimecheck.Options) {
	rows, err := runtimecheck.NewReader(t.Context(), c.declared, source, opts)
	if err == nil {
		defer rows.Release()
		err = c.expectValues(t, rows)
		if err == nil {
			c.expectReport(t, rows.Report())
		}
	}
	if failure, ok := errors.AsType[*runtimecheck.Failure](err); ok {
		c.expectReport(t, failure.Report)
	} else if err != nil {
		t.Fatal(err)
	}
}

// expectValues compares rows that keep their contract with those that the case says are stored.
func (c *testCase) expectValues(t *testing.T, rows array.RecordReader) error {
	pieces := make([][]arrow.Array, rows.Schema().NumFields())
	for rows.Next() {
		for i, column := range rows.RecordBatch().Columns() {
			column.Retain()
			pieces[i] = append(pieces[i], column)
		}
	}
	if rows.Err() != nil {
		return rows.Err()
	}
	stored := maps.Clone(c.Values.values)
	maps.Copy(stored, c.Stored.values)
	for i, field := range rows.Schema().Fields() {
		got, want := arrow.NewChunked(field.Type, pieces[i]), arrow.NewChunked(field.Type, []arrow.Array{arrayOf(field.Type, stored[field.Name])})
		if !array.ChunkedApproxEqual(got, want, array.WithNaNsEqual(true), array.WithAbsTolerance(0)) {
			t.Errorf("%s is stored as %v, want %v", field.Name, pieces[i], want.Chunks())
		}
	}
	if rows.Schema().NumFields() != len(stored) {
		t.Errorf("the stored columns are %s", rows.Schema())
	}
	return nil
}
