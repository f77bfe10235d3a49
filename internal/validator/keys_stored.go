package validator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/nullable"
	"github.com/lakepact/lakepact/internal/validator/checklist"
)

// Rivals finds the stored rows that may share a key with a new one, so that the others need not be read.
type Rivals interface {
	// Keep reports whether the stored rows are known to differ in these columns, wherever they have no null.
	Keep(key []string) bool
	// Open gives these columns of at least those stored rows that equal a new one in them, or nil if there is none.
	// It is called after the last batch, with the number of new rows, of which some may not have been delivered.
	Open(ctx context.Context, key []string, newRows int64) (array.RecordReader, error)
}

// loadStored gives the keys the stored rows that they are checked against, but for those that meet their rivals.
func (v *validation) loadStored(ctx context.Context) error {
	var local []*keyCheck
	for _, k := range v.keys {
		if k.Constraint.Kind == contract.References && k.own == nil {
			if err := k.loadReferenced(ctx, v.opts); err != nil {
				return k.Cannot(err)
			}
		} else if !k.meetsRivals {
			local = append(local, k)
		}
	}
	if v.opts.Existing == nil {
		return nil
	}
	return addStored(ctx, local, v.opts.Existing)
}

// loadRivals gives the other keys theirs.
func (v *validation) loadRivals(ctx context.Context) error {
	open := func(ctx context.Context, key []string) (array.RecordReader, error) {
		return v.opts.Rivals.Open(ctx, key, v.rows)
	}
	for _, k := range v.keys {
		if !k.meetsRivals {
			continue
		}
		if err := addStored(ctx, []*keyCheck{k}, open); err != nil {
			return err
		}
	}
	return nil
}

func (k *keyCheck) loadReferenced(ctx context.Context, opts Options) error {
	if opts.Referenced == nil {
		return errors.New("that table is not available")
	}
	source, err := opts.Referenced(ctx, k.Constraint.Table, k.Constraint.Column)
	if err != nil {
		return err
	}
	defer source.Release()
	if source.Schema().NumFields() != 1 {
		return errors.New("the referenced values must come as one column")
	}
	toKey, err := comparison(TypeOf(source.Schema().Field(0).Type), k.Fields[0].To.Type)
	if err != nil {
		return err
	}
	defer toKey.release()
	for err == nil && ctx.Err() == nil && source.Next() {
		err = k.allow(toKey, source.RecordBatch().Column(0))
	}
	return cmp.Or(err, sourceErr(source), ctx.Err())
}

// An opener gives at least the named columns of some rows, or nil if there is no row.
type opener = func(ctx context.Context, columns []string) (array.RecordReader, error)

// addStored gives some keys rows that are in the table already. It asks once, for the columns they need.
func addStored(ctx context.Context, checks []*keyCheck, open opener) error {
	if len(checks) == 0 {
		return nil
	}
	err := readKeys(ctx, checks, open, func(columns cast, _ int) error {
		return inParallel(len(checks), true, func(i int) error { return checks[i].add(columns, 0) })
	})
	if err != nil {
		return fmt.Errorf("cannot check keys against the rows in the table: %w", err)
	}
	return nil
}

// readKeys visits the columns that some keys are made from, as the contract types them.
func readKeys(ctx context.Context, checks []*keyCheck, open opener, visit func(columns cast, rows int) error) error {
	var fields []*checklist.Field
	for _, k := range checks {
		for _, f := range k.columns() {
			if !slices.Contains(fields, f) {
				fields = append(fields, f)
			}
		}
	}
	source, err := open(ctx, namesOf(fields))
	if err != nil || source == nil {
		return err
	}
	defer source.Release()
	needed := contract.Contract{Columns: nullable.Columns(declared(fields))}
	rows, err := NewReader(ctx, needed, source, Options{Projection: source.Schema().NumFields() > len(fields)})
	if err != nil {
		return err
	}
	defer rows.Release()
	for err == nil && rows.Next() {
		err = visit(castOf(fields, rows.RecordBatch()), int(rows.RecordBatch().NumRows()))
	}
	return cmp.Or(err, rows.Err())
}

func declared(fields []*checklist.Field) []contract.Column {
	columns := make([]contract.Column, len(fields))
	for i, f := range fields {
		columns[i] = f.To
	}
	return columns
}

func namesOf(fields []*checklist.Field) []string {
	return contract.Contract{Columns: declared(fields)}.Names()
}
