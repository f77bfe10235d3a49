package runtimecheck

import (
	"cmp"
	"context"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/runtimecheck/internal/checklist"
)

// A row that refers to one that is set aside must go too, and so on at any distance. Where a table has
// a References to itself, its keys are therefore read into a graph, once any row is set aside.

// A target is one value of a column that the table itself refers to.
type target struct {
	// holders counts the rows that have it and are still kept.
	holders   int
	referrers []int
}

type referenceGraph struct {
	keys []faultyKeys
	// targets has those of each key, by value.
	targets []map[string]*target
	// held has, for each row, what it holds of each key's targets. That is nil once the row is set aside.
	held []*target
}

// followReferences adds to the faulty keys each value that rows refer to, and that no kept row has.
func (v *validation) followReferences(ctx context.Context, open func([]string) (array.RecordReader, error)) error {
	g := &referenceGraph{}
	var keyed, referenced []*checklist.Field
	for _, k := range v.aside.faulty {
		keyed = append(keyed, k.columns()...)
		if k.own != nil {
			g.keys, g.targets, referenced = append(g.keys, k), append(g.targets, map[string]*target{}), append(referenced, k.own)
		}
	}
	if v.opts.Existing != nil {
		stored := func(names []string) (array.RecordReader, error) { return v.opts.Existing(ctx, names) }
		if err := v.eachBatch(ctx, stored, referenced, func(columns cast, _ int) error { return g.hold(columns, nil, -1) }); err != nil {
			return err
		}
	}
	err := v.eachBatch(ctx, open, keyed, func(columns cast, rows int) error {
		return g.hold(columns, v.aside.keyBreaches(columns), g.refer(columns, rows))
	})
	if err != nil {
		return err
	}
	setAside := func([]string) (array.RecordReader, error) { return v.aside.held.read() }
	err = v.eachBatch(ctx, setAside, keyed, func(columns cast, rows int) error {
		g.refer(columns, rows)
		return nil
	})
	if err != nil {
		return err
	}
	g.spread()
	for i, k := range g.keys {
		var lost tally
		for value, t := range g.targets[i] {
			if t.holders > 0 || k.values[value] {
				continue
			}
			for range t.referrers {
				k.values[value] = true
				lost.add(0, func() any { return k.sample([]byte(value)) })
			}
		}
		v.record(k.Rule, lost)
	}
	return nil
}

// eachBatch visits some columns of a stream, as the contract types them.
func (v *validation) eachBatch(
	ctx context.Context, open func([]string) (array.RecordReader, error), wanted []*checklist.Field, visit func(columns cast, rows int) error,
) error {
	var fields []*checklist.Field
	var needed contract.Contract
	for _, f := range v.plan.Columns {
		if slices.Contains(wanted, f) {
			fields, needed.Columns = append(fields, f), append(needed.Columns, unconstrained(f.To))
		}
	}
	source, err := open(needed.Names())
	if err != nil {
		return err
	}
	defer source.Release()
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

func (g *referenceGraph) target(key int, value []byte) *target {
	t := g.targets[key][string(value)]
	if t == nil {
		t = &target{}
		g.targets[key][string(value)] = t
	}
	return t
}

// refer adds the rows of a batch with what they refer to, and returns the number of the first.
func (g *referenceGraph) refer(columns cast, rows int) (first int) {
	first = len(g.held) / len(g.keys)
	g.held = append(g.held, make([]*target, rows*len(g.keys))...)
	for i, k := range g.keys {
		k.each(columns, func(value []byte, row int) {
			t := g.target(i, value)
			t.referrers = append(t.referrers, first+row)
		})
	}
	return first
}

// hold counts the values in the rows that have no breach. First is -1 for stored rows, which are never set aside.
func (g *referenceGraph) hold(columns cast, found breaches, first int) error {
	var a arena
	defer a.release()
	for i, k := range g.keys {
		values, _, err := k.toKey.check(&a, columns[k.own])
		if err != nil {
			return err
		}
		_ = k.writer.each([]arrow.Array{values}, func(value []byte, row int) error { // The visitor gives no error.
			if found[row] != nil {
				return nil
			}
			t := g.target(i, value)
			t.holders++
			if first >= 0 {
				g.held[(first+row)*len(g.keys)+i] = t
			}
			return nil
		})
	}
	return nil
}

// spread sets aside the rows that refer to a value which no kept row has, until none is left.
func (g *referenceGraph) spread() {
	var pending []int
	for _, targets := range g.targets {
		for _, t := range targets {
			if t.holders == 0 {
				pending = append(pending, t.referrers...)
			}
		}
	}
	for ; len(pending) > 0; pending = pending[1:] {
		held := g.held[pending[0]*len(g.keys):][:len(g.keys)]
		for _, t := range held {
			if t == nil {
				continue
			}
			t.holders--
			if t.holders == 0 {
				pending = append(pending, t.referrers...)
			}
		}
		clear(held)
	}
}
