package datafile

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/arrio"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/runtimecheck"
)

const (
	arrowFileMagic = "ARROW1"
	// pandasIndex is the column in which pandas saves an index that has no name.
	pandasIndex = "__index_level_0__"
)

// A columnarTable is one Parquet or Arrow IPC file.
type columnarTable struct {
	in    *input
	arrow *arrow.Schema
	kept  []int // the file's columns that the table has
}

type batchReader interface {
	arrio.Reader
	Schema() *arrow.Schema
}

func examineColumnar(in *input, said *notes) (table, error) {
	t := &columnarTable{in: in}
	facts := in.describe()
	err := t.with(context.Background(), func(r batchReader) error {
		if r.Schema().NumFields() > maxColumns {
			return errTooWide
		}
		var fields []arrow.Field
		for i, field := range r.Schema().Fields() {
			if field.Name == pandasIndex {
				facts = append(facts, "the unnamed pandas index dropped")
			} else if nestsBeyond(field.Type, maxDepth) {
				return fmt.Errorf("column %q is nested deeper than the limit of %d", field.Name, maxDepth)
			} else {
				t.kept, fields = append(t.kept, i), append(fields, field)
			}
		}
		t.arrow = arrow.NewSchema(fields, nil)
		return nil
	})
	said.add(in, "%s", strings.Join(facts, ", "))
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

func (t *columnarTable) damaged(cause error) error {
	return fmt.Errorf("it is damaged or is not %s; copy or export it again (%w)", t.in.format, cause)
}

func (t *columnarTable) with(ctx context.Context, use func(batchReader) error) error {
	return t.withFile(func(f *os.File) error {
		r, err := t.open(ctx, f)
		if errors.Is(err, errInterval) {
			return err
		}
		if err != nil {
			return t.damaged(err)
		}
		return use(r)
	})
}

func (t *columnarTable) open(ctx context.Context, f *os.File) (batchReader, error) {
	if t.in.format == formatParquet {
		r, err := openParquet(f)
		if err != nil {
			return nil, err
		}
		return r.GetRecordReader(ctx, nil, nil)
	}
	buffered := bufio.NewReader(f)
	if head, _ := buffered.Peek(len(arrowFileMagic)); string(head) == arrowFileMagic {
		return ipc.NewFileReader(f)
	}
	if !endsStream(f) {
		return nil, errors.New("it has no end-of-stream marker, so its writer may have stopped early")
	}
	return ipc.NewReader(buffered)
}

// endsStream exists because Arrow's reader takes a stream that breaks off between messages for a whole one.
func endsStream(f *os.File) bool {
	info, err := f.Stat()
	tail := make([]byte, 8)
	if err == nil {
		_, err = f.ReadAt(tail, info.Size()-8)
	}
	return err == nil && string(tail) == "\xff\xff\xff\xff\x00\x00\x00\x00"
}

func openParquet(f *os.File) (*pqarrow.FileReader, error) {
	props := parquet.NewReaderProperties(memory.DefaultAllocator)
	props.BufferedStreamEnabled = true
	r, err := file.NewParquetReader(f, file.WithReadProps(props))
	if err == nil {
		err = clarifyTypes(r.MetaData())
	}
	if err != nil {
		return nil, err
	}
	rows := min(batchRows, batchBytes/8/max(r.MetaData().NumColumns(), 1))
	return pqarrow.NewFileReader(r, pqarrow.ArrowReadProperties{BatchSize: int64(max(rows, 1))}, memory.DefaultAllocator)
}

var errInterval = errors.New("an interval, which Iceberg cannot hold; export it as a number or a string")

// clarifyTypes deals with the Parquet types that Arrow's reader would pass on as bare bytes.
func clarifyTypes(footer *metadata.FileMetaData) error {
	const text, enum, json, interval = 0, 4, 19, 21 // Parquet's converted types
	elements := footer.FileMetaData.Schema
	for _, element := range elements {
		switch element.GetConvertedType() {
		case enum, json:
			*element.ConvertedType, element.LogicalType = text, nil
		case interval:
			return fmt.Errorf("column %q is %w", element.Name, errInterval)
		}
	}
	root, err := schema.FromParquet(elements)
	if err == nil {
		footer.Schema = schema.NewSchema(root.(*schema.GroupNode))
	}
	return err
}

func (t *columnarTable) schema() *arrow.Schema { return t.arrow }

func (t *columnarTable) read(ctx context.Context, yield func(batch) bool) error {
	return t.with(ctx, func(r batchReader) error {
		for more := true; more && ctx.Err() == nil; {
			record, err := r.Read()
			if err == io.EOF { //nolint:errorlint // a wrapped EOF is a file cut short
				break
			}
			if err == nil {
				err = checkLayout(record)
			}
			if err != nil {
				return t.damaged(err)
			}
			columns := make([]arrow.Array, len(t.kept))
			for i, position := range t.kept {
				columns[i] = record.Column(position)
			}
			record = array.NewRecordBatch(t.arrow, columns, record.NumRows())
			more = yield(batch{RecordBatch: record})
			record.Release()
		}
		return ctx.Err()
	})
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
		err = t.withFile(func(f *os.File) error {
			r, err := openParquet(f)
			if err == nil {
				rows, nulls = r.ParquetReader().NumRows(), t.footerNulls(r)
			}
			return err
		})
		if err != nil || nulls != nil {
			return rows, nulls, err
		}
	}
	rows, nulls = 0, make([]int64, len(t.kept))
	err = t.read(ctx, func(b batch) bool {
		rows += b.NumRows()
		for i, column := range b.Columns() {
			nulls[i] += countNulls(column)
		}
		return true
	})
	return rows, nulls, err
}

// footerNulls returns nil unless the footer counts every column's nulls.
func (t *columnarTable) footerNulls(r *pqarrow.FileReader) []int64 {
	footer, nulls := r.ParquetReader().MetaData(), make([]int64, len(t.kept))
	for i, position := range t.kept {
		field := r.Manifest.Fields[position]
		for group := 0; group < footer.NumRowGroups() && field.Field.Nullable; group++ {
			if !field.IsLeaf() {
				return nil
			}
			stats := footer.RowGroups[group].Columns[field.ColIndex].GetMetaData().GetStatistics()
			if stats == nil || !stats.IsSetNullCount() {
				return nil
			}
			nulls[i] += stats.GetNullCount()
		}
	}
	return nulls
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
