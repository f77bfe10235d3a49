package datafile

import (
	"cmp"
	"context"
	"errors"
	"fmt"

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

// A joined is several tables with the same columns, each widened to the type that holds them all.
type joined struct {
	parts   []part
	columns []contract.Column
	index   map[string]int
	arrow   *arrow.Schema
}

func join(parts []part) (table, error) {
	if len(parts) == 1 {
		return parts[0].table, nil
	}
	j := &joined{parts: parts, columns: runtimecheck.ColumnsOf(parts[0].schema()), index: map[string]int{}}
	for i, column := range j.columns {
		j.index[column.Name] = i
	}
	for _, p := range parts {
		if err := j.widen(runtimecheck.ColumnsOf(p.schema())); err != nil {
			return nil, p.in.fault(err)
		}
	}
	j.columns = loosen(j.columns)
	var err error
	if j.arrow, err = runtimecheck.ArrowSchema(j.columns); err != nil {
		return nil, parts[0].in.fault(err)
	}
	j.columns = runtimecheck.ColumnsOf(j.arrow)
	return j, nil
}

func (j *joined) widen(columns []contract.Column) error {
	first, have := j.parts[0].in.name, colname.Index(columns)
	for _, column := range columns {
		if _, ok := j.index[column.Name]; !ok {
			return extraColumn(column.Name, first)
		}
	}
	if len(have) < len(columns) {
		return errors.New("two of its columns have the same name")
	}
	for i, column := range j.columns {
		got, ok := have[column.Name]
		switch t := got.Type; {
		case !ok:
			return missingColumn(column.Name, first)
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

func extraColumn(name, firstFile string) error {
	return fmt.Errorf("it has a column %q that %s lacks; files read together need the same columns", name, firstFile)
}

func missingColumn(name, firstFile string) error {
	return fmt.Errorf("it lacks the column %q that %s has; files read together need the same columns", name, firstFile)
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
		for i, count := range counts {
			nulls[j.index[p.schema().Field(i).Name]] += count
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
	source, err := array.NewRecordReader(b.Schema(), []arrow.RecordBatch{b.RecordBatch})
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

func storedColumns(schema *arrow.Schema) []contract.Column {
	columns := runtimecheck.ColumnsOf(schema)
	for i := range columns {
		columns[i].Type, _ = columns[i].Type.Stored()
	}
	return columns
}
