package validator

import (
	"context"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/lakepact/lakepact/internal/validator/sample"
)

// faultyKeys are the values of one key that repeat, or that its target lacks.
type faultyKeys struct {
	*keyCheck
	values map[string]bool
}

// keyBreaches finds the rows that have a faulty key.
func (a *aside) keyBreaches(columns cast) breaches {
	found := breaches{}
	for _, k := range a.faulty {
		if len(k.values) == 0 {
			continue
		}
		column := only(k.Fields)
		if len(k.Within) > 0 {
			column = k.Within[0]
		}
		k.each(columns, func(key []byte, row int) {
			if k.values[string(key)] {
				found.add(breach{row, k.Rule, column})
			}
		})
	}
	return found
}

// Review takes the delivered rows again, in any order, and passes on those that have no faulty key. Open gives the named
// columns of them as [ArrowSchema] types them. The result must be validated, for min_rows and the rows that were in the table.
func (q *QuarantineReader) Review(open func(ctx context.Context, columns []string) (array.RecordReader, error)) (array.RecordReader, error) {
	v := q.validation
	if err := q.followKeys(open); err != nil {
		return nil, err
	}
	delivered, err := open(q.ctx, q.Contract().Names())
	if err != nil {
		return nil, err
	}
	unread := v.rows - v.aside.rows - v.deletions.count()
	return &mapped{
		RecordReader: delivered,
		change: func(a *arena, batch arrow.RecordBatch) ([]arrow.Array, error) {
			unread -= batch.NumRows()
			return v.review(a, batch)
		},
		finish: func() error {
			if unread != 0 {
				return fmt.Errorf("the rows that were read back differ in number by %d from those that were written", unread)
			}
			v.aside.needsReview = false
			v.holdToLimit(v.aside.rows)
			return q.Err()
		},
	}, nil
}

func (v *validation) review(a *arena, batch arrow.RecordBatch) ([]arrow.Array, error) {
	found := v.aside.keyBreaches(castOf(v.plan.Columns, batch))
	if len(found) == 0 {
		return batch.Columns(), nil
	}
	kept, others := found.divide(int(batch.NumRows()))
	delivered, err := a.takeAll(batch.Columns(), kept)
	if err != nil {
		return nil, err
	}
	v.aside.rows += int64(len(others))
	return delivered, v.aside.held.addSome(batch.Columns(), others)
}

// SetAside gives the rows that were not kept. Each column has its type and allows nulls, and a last one, _violations, lists
// what the row breaks. A value that its type cannot hold is null, and stands in that list as text.
func (q *QuarantineReader) SetAside() (array.RecordReader, error) {
	v := q.validation
	held, err := v.aside.held.read()
	if err != nil {
		return nil, err
	}
	return &mapped{RecordReader: held, change: func(a *arena, batch arrow.RecordBatch) ([]arrow.Array, error) {
		columns, last := castOf(v.plan.Columns, batch), len(v.plan.Columns)
		found := v.aside.keyBreaches(columns)
		if len(found) == 0 {
			return batch.Columns(), nil
		}
		reasons := readReasons(batch.Column(last))
		for slot, all := range found {
			for _, b := range all {
				var value *string
				if b.column != nil {
					value = sample.Whole(columns[b.column], slot, b.column.To.Type)
				}
				reasons[slot] = append(reasons[slot], reasonFor(b.rule, value))
			}
		}
		return append(slices.Clone(batch.Columns()[:last]), a.reasons(batch.Column(last).DataType(), reasons)), nil
	}}, nil
}
