package datafile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/colname"
	"github.com/lakepact/lakepact/runtimecheck"
)

// A part is a table and its first file.
type part struct {
	table
	in *input
}

// A joined is several tables with all or some of its columns, each widened to the type that holds them all.
type joined struct {
	parts   []part
	columns []contract.Column
	index   map[string]int
	arrow   *arrow.Schema
}

func join(parts []part, report *notes) (table, error) {
	if len(parts) == 1 {
		return parts[0].table, nil
	}
	headers := make([]header, len(parts))
	for i, p := range parts {
		columns := runtimecheck.ColumnsOf(p.schema())
		if len(colname.Index(columns)) < len(columns) {
			return nil, p.in.fault(errors.New("two of its columns have the same name"))
		}
		headers[i] = header{in: p.in, names: contract.Contract{Columns: columns}.Names()}
	}
	names, err := allColumns(headers, report)
	if err != nil {
		return nil, err
	}
	j := &joined{parts: parts, index: map[string]int{}}
	for i, name := range names {
		j.columns, j.index[name] = append(j.columns, contract.Column{Name: name}), i
	}
	for _, p := range parts {
		if err := j.widen(runtimecheck.ColumnsOf(p.schema())); err != nil {
			return nil, p.in.fault(err)
		}
	}
	j.columns = loosen(j.columns)
	if j.arrow, err = runtimecheck.ArrowSchema(j.columns); err != nil {
		return nil, parts[0].in.fault(err)
	}
	j.columns = runtimecheck.ColumnsOf(j.arrow)
	return j, nil
}

func (j *joined) widen(columns []contract.Column) error {
	for _, got := range columns {
		i := j.index[got.Name]
		switch t, column := got.Type, j.columns[i]; {
		case column.Type.Kind == contract.Unknown:
			j.columns[i].Type = t
		case fitsIn(t, column.Type):
		case t.Kind == contract.TimestampNanoUTC && column.Type.Kind == contract.TimestampMicroUTC:
			// Only microseconds reach the dates outside 1677 to 2262 that one of Spark's files may have. The cast checks each value.
		case fitsIn(column.Type, t), t.Kind == contract.TimestampMicroUTC && column.Type.Kind == contract.TimestampNanoUTC:
			j.columns[i].Type = t
		default:
			return fmt.Errorf("its column %q is %s, but is %s in the files before it; read them separately", column.Name, t, column.Type)
		}
	}
	return nil
}

func fitsIn(from, to contract.Type) bool {
	stored, _ := to.Stored()
	return from.Equal(to) || to.Kind != contract.Null && contract.Cast(from, stored) <= contract.Widened
}

func (j *joined) schema() *arrow.Schema { return j.arrow }

func (j *joined) count(ctx context.Context) (rows int64, nulls []int64, err error) {
	nulls = make([]int64, len(j.columns))
	for _, p := range j.parts {
		n, counts, err := p.count(ctx)
		if err != nil {
			return 0, nil, err
		}
		rows += n
		for i := range nulls {
			nulls[i] += n
		}
		for i, count := range counts {
			nulls[j.index[p.schema().Field(i).Name]] -= n - count
		}
	}
	return rows, nulls, nil
}

func (j *joined) read(ctx context.Context, yield func(batch) bool) error {
	for _, p := range j.parts {
		var castErr error
		more := true
		err := p.read(ctx, func(b batch) bool {
			for i, m := range b.badCells {
				b.badCells[i].column = j.index[b.ColumnName(m.column)]
			}
			more, castErr = j.cast(ctx, b, yield)
			return more
		})
		err = cmp.Or(err, castErr)
		if err != nil || !more {
			return p.in.fault(err)
		}
	}
	return nil
}

// cast may cut a batch up, but not a text batch, which alone has bad cells.
func (j *joined) cast(ctx context.Context, b batch, yield func(batch) bool) (bool, error) {
	whole := withAllColumns(b.RecordBatch, j.arrow)
	defer whole.Release()
	source, err := array.NewRecordReader(whole.Schema(), []arrow.RecordBatch{whole})
	if err != nil {
		return false, err
	}
	defer source.Release()
	rows, err := runtimecheck.NewReader(ctx, contract.Contract{Columns: j.columns}, source, runtimecheck.Options{})
	if err != nil {
		return false, err
	}
	defer rows.Release()
	for rows.Next() {
		if !yield(batch{rows.RecordBatch(), b.from, b.badCells}) {
			return false, nil
		}
	}
	return rows.Err() == nil, rows.Err()
}

// withAllColumns adds nulls for the columns that a batch lacks.
func withAllColumns(b arrow.RecordBatch, all *arrow.Schema) arrow.RecordBatch {
	fields, columns := b.Schema().Fields(), slices.Clone(b.Columns())
	for _, field := range all.Fields() {
		if !b.Schema().HasField(field.Name) {
			nulls := array.NewNull(int(b.NumRows()))
			defer nulls.Release()
			fields, columns = append(fields, arrow.Field{Name: field.Name, Type: arrow.Null, Nullable: true}), append(columns, nulls)
		}
	}
	return array.NewRecordBatch(arrow.NewSchema(fields, nil), columns, b.NumRows())
}

func storedColumns(schema *arrow.Schema) []contract.Column {
	columns := runtimecheck.ColumnsOf(schema)
	for i := range columns {
		columns[i].Type, _ = columns[i].Type.Stored()
	}
	return columns
}
