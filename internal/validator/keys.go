package validator

import (
	"context"
	"errors"
	"slices"
	"sort"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/validator/checklist"
	"github.com/lakepact/lakepact/internal/validator/keys"
)

// A keyCheck gathers one key from every batch, and is judged after the last.
type keyCheck struct {
	checklist.Key
	index  *keys.Index
	writer keyWriter
	// laneWriters serve the index's lanes.
	laneWriters []keyWriter
	// small takes the keys that it can in place of index, if a unique key is one integer column. Repeats are its faults.
	small   *keys.Small
	repeats tally
	// repeated, if it is set, takes each of those that a new row repeats.
	repeated *keys.Small
	// meetsRivals is set if the stored rows are given after the new ones, by Options.Rivals.
	meetsRivals bool
	// own is the column that a reference to the table itself names, and toKey casts it to the key's type.
	own   *checklist.Field
	toKey *checker
}

// cast holds a batch's columns as their declared types.
type cast map[*checklist.Field]arrow.Array

// castOf takes a batch that starts with these columns.
func castOf(fields []*checklist.Field, batch arrow.RecordBatch) cast {
	columns := cast{}
	for i, f := range fields {
		columns[f] = batch.Column(i)
	}
	return columns
}

func newKeyCheck(key checklist.Key, plan *checklist.Plan, opts Options, memory int64) (*keyCheck, error) {
	k := &keyCheck{Key: key}
	if key.Constraint.Kind != contract.References {
		k.meetsRivals = len(key.Within) == 0 && opts.Rivals != nil && opts.Rivals.Keep(namesOf(key.Fields))
		// Small knows no rows, so it cannot say which new one a later rival repeats.
		if !k.meetsRivals && len(key.Within) == 0 && len(key.Fields) == 1 && key.Fields[0].To.Type.Kind.IsInteger() {
			k.small = keys.NewSmall(memory / 8)
		}
		k.index = keys.NewUnique(memory, opts.TempDir)
		return k, nil
	}
	k.index = keys.NewReferenced(memory, opts.TempDir)
	if key.Constraint.Table != opts.Table {
		return k, nil
	}
	k.own = plan.Column(key.Constraint.Column)
	if k.own == nil {
		return k, k.Cannot(errors.New("there is no such column"))
	}
	var err error
	k.toKey, err = comparison(k.own.To.Type, key.Fields[0].To.Type)
	return k, k.Cannot(err)
}

// comparison casts values to a key's type. Those that it cannot hold become null, as they equal no key.
func comparison(from, to contract.Type) (*checker, error) {
	field, err := checklist.Comparison(from, to)
	if err != nil {
		return nil, err
	}
	return newChecker(field, true), nil
}

// columns returns the table's columns that the key is made from.
func (k *keyCheck) columns() []*checklist.Field {
	columns := k.Fields
	if len(k.Within) > 0 {
		columns = k.Within[:1]
	}
	if k.own != nil {
		return append(slices.Clip(columns), k.own)
	}
	return columns
}

// locate returns the key's arrays, and the row of each slot in them.
// Casting left only nulls under a null struct, and nothing under a null list.
func (k *keyCheck) locate(a *arena, columns cast) ([]arrow.Array, func(slot int) int) {
	rowOf := func(slot int) int { return slot }
	part := func(f *checklist.Field) arrow.Array { return columns[f] }
	for _, parent := range k.Within {
		values := part(parent)
		if lists, ok := values.(array.ListLike); ok {
			outer := rowOf
			rowOf = func(slot int) int {
				return outer(sort.Search(lists.Len(), func(i int) bool { _, end := lists.ValueOffsets(i); return int(end) > slot }))
			}
			used := int64(0)
			if lists.Len() > 0 {
				_, used = lists.ValueOffsets(lists.Len() - 1)
			}
			values = a.slice(lists.ListValues(), 0, int(used))
		}
		part = func(f *checklist.Field) arrow.Array {
			if parent.To.Type.Kind == contract.List {
				return values
			}
			return values.(*array.Struct).Field(slices.Index(parent.Fields, f))
		}
	}
	arrays := make([]arrow.Array, len(k.Fields))
	for i, f := range k.Fields {
		arrays[i] = part(f)
	}
	return arrays, rowOf
}

// add takes a batch that starts at this row, or at row 0 one that is in the table already.
func (k *keyCheck) add(columns cast, firstRow int64) error {
	if k.own != nil {
		if err := k.allow(k.toKey, columns[k.own]); err != nil {
			return err
		}
	}
	var a arena
	defer a.release()
	arrays, rowOf := k.locate(&a, columns)
	switch {
	case k.small != nil && widthOf(arrays[0].DataType()) == 4:
		return addIntegers[int32](k, arrays[0], firstRow)
	case k.small != nil:
		return addIntegers[int64](k, arrays[0], firstRow)
	}
	n, lanes := arrays[0].Len(), 1
	if n >= worthSharing {
		lanes = k.index.Lanes()
	}
	for len(k.laneWriters) < lanes {
		k.laneWriters = append(k.laneWriters, keyWriter{})
	}
	shares := make([][]arrow.Array, lanes)
	for lane := range shares {
		for _, values := range arrays {
			shares[lane] = append(shares[lane], a.slice(values, n*lane/lanes, n*(lane+1)/lanes))
		}
	}
	return inParallel(lanes, true, func(lane int) error {
		first := n * lane / lanes
		return k.laneWriters[lane].blocks(shares[lane], func(b *keys.Block) error {
			if len(k.Within) == 0 {
				return k.record(lane, b, firstRow, first)
			}
			for i, slot := range b.Rows {
				b.Rows[i] = int64(rowOf(first + int(slot)))
			}
			return k.record(lane, b, firstRow, 0)
		})
	})
}

// record takes a block whose rows count from an offset in their batch.
func (k *keyCheck) record(lane int, b *keys.Block, firstRow int64, offset int) error {
	if firstRow == 0 {
		clear(b.Rows)
	} else {
		for i := range b.Rows {
			b.Rows[i] += firstRow + int64(offset)
		}
	}
	if k.Constraint.Kind == contract.References {
		return b.Each(k.index.Want)
	}
	return k.index.AddAll(lane, b)
}

func addIntegers[T int32 | int64](k *keyCheck, column arrow.Array, firstRow int64) error {
	if column.Len() == 0 {
		return nil
	}
	rowOf := func(slot int) int64 { return firstRow + min(firstRow, 1)*int64(slot) }
	values, valid, others := valuesOf[T](column), validityOf(column), false
	for slot, value := range values {
		switch {
		case !isValid(valid, slot):
		case !k.small.Takes(int64(value)):
			others = true
		case k.small.Add(int64(value)):
			k.repeats.add(rowOf(slot), func() any { return int64(value) })
			if k.repeated != nil && firstRow > 0 {
				k.repeated.Add(int64(value))
			}
		}
	}
	if !others {
		return nil
	}
	return k.writer.blocks([]arrow.Array{column}, func(b *keys.Block) error {
		b.Keep(func(slot int) bool { return !k.small.Takes(int64(values[slot])) })
		return k.record(0, b, firstRow, 0)
	})
}

func (k *keyCheck) allow(toKey *checker, values arrow.Array) error {
	var a arena
	defer a.release()
	values, _, err := toKey.check(&a, values)
	if err != nil {
		return err
	}
	return k.writer.blocks([]arrow.Array{values}, func(b *keys.Block) error {
		clear(b.Rows)
		return k.index.AddAll(0, b)
	})
}

// judge also visits each key that is a fault in a new row, at least once.
func (k *keyCheck) judge(ctx context.Context, visit func(key []byte)) (faults tally, err error) {
	if k.repeated != nil {
		var word [9]byte
		for n := range k.repeated.All() {
			visit(word[:putWord(word[:], 0, uint64(n))])
		}
	}
	faults = k.repeats
	err = k.index.Faults(ctx, func(key []byte, row int64) {
		faults.add(row, func() any { return k.sample(key) })
		if row > 0 {
			visit(key)
		}
	})
	return faults, err
}

func (k *keyCheck) sample(key []byte) any {
	types := make([]arrow.DataType, len(k.Fields))
	for i, f := range k.Fields {
		types[i] = arrowType(f.To.Type)
	}
	return keySample(key, types)
}

// each visits the keys of a batch, with their rows in it.
func (k *keyCheck) each(columns cast, visit func(key []byte, row int)) {
	var a arena
	defer a.release()
	arrays, rowOf := k.locate(&a, columns)
	k.writer.each(arrays, func(key []byte, slot int) { visit(key, rowOf(slot)) })
}

// addKeys gives each key a piece's values. Only the primary key has those of the rows that delete.
func (v *validation) addKeys(p piece, columns cast, shared bool) error {
	var a arena
	defer a.release()
	others := columns
	if len(p.deleting) > 0 && len(v.keys) > 1 {
		picks := make([]int, p.end-p.start)
		for slot := range picks {
			picks[slot] = slot
		}
		for slot := range p.deleting {
			picks[slot] = -1
		}
		others = cast{}
		for _, k := range v.keys {
			for _, f := range k.columns() {
				var err error
				if others[f], err = a.take(columns[f], picks); err != nil {
					return err
				}
			}
		}
	}
	return inParallel(len(v.keys), shared, func(i int) error {
		if v.keys[i].isPrimary() {
			return v.keys[i].add(columns, v.rows+1)
		}
		return v.keys[i].add(others, v.rows+1)
	})
}

func (k *keyCheck) isPrimary() bool {
	return k.Constraint.Kind == contract.PrimaryKey && len(k.Within) == 0
}
