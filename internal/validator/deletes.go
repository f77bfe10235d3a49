package validator

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/quarantine"
	"github.com/lakepact/lakepact/internal/validator/checklist"
)

// deletions is the state of taking out the rows that Options.Deletes names.
type deletions struct {
	// schema is that of the batches which it is shown.
	schema *arrow.Schema
	held   heldRows
	// rows counts those that are held, less any that were set aside since.
	rows int64
}

func newDeletions(columns []contract.Column, dir string) (*deletions, error) {
	schema, err := ArrowSchema(columns)
	if err != nil {
		return nil, err
	}
	held, err := ArrowSchema(quarantine.Contract(columns).Columns)
	return &deletions{schema: schema, held: heldRows{schema: held, dir: dir}}, err
}

// count is 0 for nil.
func (d *deletions) count() int64 {
	if d == nil {
		return 0
	}
	return d.rows
}

// findDeleting returns the slots of a piece whose rows delete. They have no breach.
func (v *validation) findDeleting(results []judged, rows int) (breaches, error) {
	columns := make([]arrow.Array, len(results))
	for i, result := range results {
		columns[i] = result.values
	}
	batch := array.NewRecordBatch(v.deletions.schema, columns, int64(rows))
	defer batch.Release()
	slots, err := v.opts.Deletes(batch)
	deleting := make(breaches, len(slots))
	for _, slot := range slots {
		deleting[slot] = nil
	}
	return deleting, err
}

// excuses reports whether the row in a slot deletes, and so need not keep a rule of this column.
func (p piece) excuses(slot int, rule *checklist.Rule, column *checklist.Field) bool {
	_, deletes := p.deleting[slot]
	return deletes && rule.Name != checklist.Type && !column.To.Has(contract.PrimaryKey)
}

// deliverSome holds those of some rows of a piece that delete, and delivers the others.
func (v *validation) deliverSome(p piece, columns []arrow.Array, slots []int, deliver func([]arrow.Array, int)) error {
	var kept, deleting []int
	for _, slot := range slots {
		if _, deletes := p.deleting[slot]; deletes {
			deleting = append(deleting, slot)
		} else {
			kept = append(kept, slot)
		}
	}
	if len(deleting) > 0 {
		v.deletions.rows += int64(len(deleting))
		if err := v.deletions.held.addSome(columns, deleting); err != nil {
			return err
		}
	}
	if len(kept) == 0 {
		return nil
	}
	var a arena
	defer a.release()
	delivered, err := a.takeAll(columns, kept)
	if err == nil {
		deliver(delivered, len(kept))
	}
	return err
}

// Deleted gives the rows that Options.Deletes named, once Next has returned false and Err is nil. They start with the contract's columns.
func (r *Reader) Deleted() (array.RecordReader, error) {
	v := r.validation
	if v.deletions == nil {
		return array.NewRecordReader(r.schema, nil)
	}
	held, err := v.deletions.held.read()
	if err != nil || v.aside == nil {
		return held, err
	}
	return &mapped{RecordReader: held, change: func(a *arena, batch arrow.RecordBatch) ([]arrow.Array, error) {
		kept, _ := v.repeatedKeys(batch).divide(int(batch.NumRows()))
		return a.takeAll(batch.Columns(), kept)
	}}, nil
}

// repeatedKeys finds the held rows whose primary key another row has too.
func (v *validation) repeatedKeys(batch arrow.RecordBatch) breaches {
	primary := aside{faulty: slices.DeleteFunc(slices.Clone(v.aside.faulty), func(k faultyKeys) bool { return !k.isPrimary() })}
	return primary.keyBreaches(castOf(v.plan.Columns, batch))
}

// setAsideDeleting sets those rows aside, so that they delete nothing.
func (v *validation) setAsideDeleting() error {
	if v.deletions.count() == 0 {
		return nil
	}
	held, err := v.deletions.held.read()
	if err != nil {
		return err
	}
	defer held.Release()
	for err == nil && held.Next() {
		batch := held.RecordBatch()
		_, repeated := v.repeatedKeys(batch).divide(int(batch.NumRows()))
		v.aside.rows, v.deletions.rows = v.aside.rows+int64(len(repeated)), v.deletions.rows-int64(len(repeated))
		err = v.aside.held.addSome(batch.Columns()[:len(v.plan.Columns)], repeated)
	}
	if err != nil {
		return err
	}
	return held.Err()
}
