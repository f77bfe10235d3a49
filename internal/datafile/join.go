package datafile

import (
	"context"
	"errors"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/runtimecheck"
)

// A part is a table and its first file.
type part struct {
	table
	in *input
}

// joined is several tables read one after another.
type joined struct {
	parts []part
}

func join(parts []part) (table, error) {
	for _, p := range parts[1:] {
		if !slices.EqualFunc(p.schema().Fields(), parts[0].schema().Fields(), arrow.Field.Equal) {
			return nil, p.in.fault(errors.New("its columns differ from those of " + parts[0].in.name))
		}
	}
	return joined{parts}, nil
}

func (j joined) schema() *arrow.Schema { return j.parts[0].schema() }

func (j joined) count(ctx context.Context) (rows int64, nulls []int64, err error) {
	nulls = make([]int64, j.schema().NumFields())
	for _, p := range j.parts {
		n, counts, err := p.count(ctx)
		if err != nil {
			return 0, nil, err
		}
		rows += n
		for i, count := range counts {
			nulls[i] += count
		}
	}
	return rows, nulls, nil
}

func (j joined) read(ctx context.Context, yield func(batch) bool) error {
	more := true
	for _, p := range j.parts {
		if err := p.read(ctx, func(b batch) bool { more = yield(b); return more }); err != nil || !more {
			return err
		}
	}
	return nil
}

func storedColumns(schema *arrow.Schema) []contract.Column {
	columns := runtimecheck.ColumnsOf(schema)
	for i := range columns {
		columns[i].Type, _ = columns[i].Type.Stored()
	}
	return columns
}
