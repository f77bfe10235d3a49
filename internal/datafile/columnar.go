package datafile

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/arrio"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/runtimecheck"
)

// A columnarTable is one Parquet or Arrow IPC file.
type columnarTable struct {
	in       *input
	arrow    *arrow.Schema
	kept     []int       // the file's columns that the table has
	inMicros []string    // the INT96 columns that have dates beyond the reach of nanoseconds
	index    *rangeIndex // follows the kept columns
}

type batchReader interface {
	arrio.Reader
	Schema() *arrow.Schema
}

// An unsupported error is about a file that is sound.
type unsupported struct{ error }

func unsupportedf(format string, args ...any) error { return unsupported{fmt.Errorf(format, args...)} }

func examineColumnar(ctx context.Context, in *input, implied *implied, report *notes) (table, error) {
	t := &columnarTable{in: in}
	if in.format == formatParquet {
		if err := t.withFile(func(f *os.File) (err error) { t.inMicros, err = columnsBeyondNanos(ctx, f); return t.damaged(err) }); err != nil {
			return nil, err
		}
	}
	facts := in.describe()
	var index *rangeIndex
	err := t.with(ctx, func(r batchReader) error {
		if r.Schema().NumFields() > maxColumns {
			return errTooWide
		}
		var fields []arrow.Field
		for i, field := range r.Schema().Fields() {
			if slices.Contains(t.inMicros, field.Name) {
				field.Type = microTimestamp
				facts = append(facts, fmt.Sprintf("%q in microseconds, for its dates outside 1677 to 2262", field.Name))
			}
			if field.Name == pandasIndex {
				facts = append(facts, "the unnamed pandas index dropped")
			} else if nestsBeyond(field.Type, maxDepth) {
				return fmt.Errorf("column %q is nested deeper than the limit of %d", field.Name, maxDepth)
			} else {
				t.kept, fields = append(t.kept, i), append(fields, field)
			}
		}
		t.arrow, index = arrow.NewSchema(fields, nil), namedRangeIndex(r.Schema())
		return nil
	})
	if err != nil {
		return nil, err
	}
	report.add(in, "%s", strings.Join(facts, ", "))
	if index != nil {
		err = t.addIndex(ctx, index, implied)
	}
	return t, err
}

func nestsBeyond(t arrow.DataType, depth int) bool {
	nested, ok := t.(arrow.NestedType)
	return ok && (depth == 0 || slices.ContainsFunc(nested.Fields(), func(f arrow.Field) bool { return nestsBeyond(f.Type, depth-1) }))
}

// withFile turns the panics with which Arrow's readers meet a damaged file into errors.
func (t *columnarTable) withFile(use func(*os.File) error) (err error) {
	f, err := os.Open(t.in.path)
	if err != nil {
		return t.in.fault(err)
	}
	defer closeReader(f)
	defer func() {
		if cause := recover(); cause != nil {
			err = t.damaged(fmt.Errorf("%v", cause))
		}
		err = t.in.fault(err)
	}()
	return use(f)
}

// notImplemented matches what Arrow says, with no error value to test, of types that it does not know.
var notImplemented = regexp.MustCompile(`not implemented|^invalid logical type$`)

// damaged explains an error of Arrow's readers, unless it has another cause.
func (t *columnarTable) damaged(cause error) error {
	if known, ok := errors.AsType[unsupported](cause); ok {
		return known
	}
	switch {
	case cause == nil, errors.Is(cause, context.Canceled):
		return cause
	case errors.Is(cause, arrow.ErrNotImplemented), notImplemented.MatchString(cause.Error()):
		return fmt.Errorf("it uses a part of %s that Lakepact cannot read; export it with other settings (%w)", t.in.format, cause)
	}
	return fmt.Errorf("it is damaged or is not %s; copy or export it again (%w)", t.in.format, cause)
}

func (t *columnarTable) with(ctx context.Context, use func(batchReader) error) error {
	return t.withFile(func(f *os.File) (err error) {
		var r batchReader
		if t.in.format == formatParquet {
			r, err = readParquet(ctx, f, t.inMicros)
		} else {
			r, err = readIPC(f)
		}
		if err != nil {
			return t.damaged(err)
		}
		return use(r)
	})
}

func (t *columnarTable) schema() *arrow.Schema { return t.arrow }

func (t *columnarTable) read(ctx context.Context, yield func(batch) bool) error {
	return t.with(ctx, func(r batchReader) error {
		var rows int64
		for more := true; more && ctx.Err() == nil; {
			record, err := r.Read()
			if err == io.EOF { //nolint:errorlint // a wrapped EOF is a file cut short
				break
			}
			if err == nil {
				err = checkLayout(record)
			}
			if err == nil {
				record, err = t.reshape(record, rows)
			}
			if err != nil {
				return t.damaged(err)
			}
			rows += record.NumRows()
			more = yield(batch{RecordBatch: record, from: t.in})
			record.Release()
		}
		return ctx.Err()
	})
}

// reshape gives the table's columns for a batch of the file's that follows so many rows.
func (t *columnarTable) reshape(record arrow.RecordBatch, before int64) (_ arrow.RecordBatch, err error) {
	columns := make([]arrow.Array, len(t.kept))
	for i, position := range t.kept {
		columns[i] = record.Column(position)
		if name := record.ColumnName(position); slices.Contains(t.inMicros, name) {
			if columns[i], err = int96ToMicros(name, columns[i]); err != nil {
				return nil, err
			}
		}
	}
	if t.index != nil {
		columns = append(columns, t.index.values(before, record.NumRows()))
	}
	return array.NewRecordBatch(t.arrow, columns, record.NumRows()), nil
}

// checkLayout skips columns with Arrow's null type in them, which Arrow's own check refuses though they are sound.
func checkLayout(record arrow.RecordBatch) error {
	for i, column := range record.Columns() {
		if holdsNullType(runtimecheck.TypeOf(column.DataType())) {
			continue
		}
		if err := array.ValidateFull(column); err != nil {
			return fmt.Errorf("column %q: %w", record.ColumnName(i), err)
		}
	}
	return nil
}

func holdsNullType(t contract.Type) bool {
	return t.Kind == contract.Null || slices.ContainsFunc(t.Fields, func(field contract.Column) bool { return holdsNullType(field.Type) })
}

func (t *columnarTable) count(ctx context.Context) (rows int64, nulls []int64, err error) {
	if t.in.format == formatParquet {
		rows, nulls, err = t.countInFooter()
		if err != nil || nulls != nil {
			return rows, nulls, err
		}
	}
	return countByReading(ctx, t)
}

func countByReading(ctx context.Context, t table) (rows int64, nulls []int64, err error) {
	nulls = make([]int64, t.schema().NumFields())
	err = t.read(ctx, func(b batch) bool {
		rows += b.NumRows()
		for i, column := range b.Columns() {
			nulls[i] += countNulls(column)
		}
		return true
	})
	return rows, nulls, err
}

// countNulls also finds the nulls that an encoding keeps among its values.
func countNulls(column arrow.Array) (nulls int64) {
	var isNull func(int) bool
	switch c := column.(type) {
	case *array.Dictionary:
		isNull = func(i int) bool { return c.IsNull(i) || c.Dictionary().IsNull(c.GetValueIndex(i)) }
	case *array.RunEndEncoded:
		isNull = func(i int) bool { return c.Values().IsNull(c.GetPhysicalIndex(i)) }
	default:
		return int64(column.NullN())
	}
	for i := range column.Len() {
		if isNull(i) {
			nulls++
		}
	}
	return nulls
}
