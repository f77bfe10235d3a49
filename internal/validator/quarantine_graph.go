package validator

import (
	"context"
	"maps"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/lakepact/lakepact/contract"
)

// Setting one row aside can make others break a key, and so on at any distance. A row may refer to it. In an upsert, the
// stored row that it would have replaced stays, with its unique values. Such keys are read into a graph.

// A keyValue is one value of one key.
type keyValue struct {
	// rows are the new ones that refer to it, or the first that has it if the key is unique.
	rows []*newRow
	// holders counts the rows that are kept so far, new or stored, and have it in the column that is referred to.
	holders int
	// isFaulty is never unset, so that each row is decided once.
	isFaulty bool
}

type newRow struct {
	// primary is its primary key, in an upsert.
	primary string
	isAside bool
	// holds is what it has that rows may refer to. The stored row that it replaces has restores of those, and blocks of the unique values.
	holds, restores, blocks []*keyValue
}

type keyGraph struct {
	*validation
	references, unique []faultyKeys
	// primary is nil unless new rows replace stored ones. Replacing has the rows that do so far, with nil for one that deletes.
	primary   *keyCheck
	replacing map[string]*newRow
	values    map[*keyCheck]map[string]*keyValue
	pending   []*newRow
}

// followKeys adds to the faulty keys the values that become so as rows are set aside.
func (q *QuarantineReader) followKeys(delivered opener) error {
	v := q.validation
	g := &keyGraph{validation: v, replacing: map[string]*newRow{}, values: map[*keyCheck]map[string]*keyValue{}}
	stored := v.opts.Existing
	if v.opts.Replaceable != nil {
		stored = v.opts.Replaceable
	}
	for _, k := range v.aside.faulty {
		g.values[k.keyCheck] = map[string]*keyValue{}
		switch {
		case k.own != nil:
			g.references = append(g.references, k)
		case v.opts.Replaceable == nil || k.Constraint.Kind == contract.References:
		case k.isPrimary():
			g.primary = k.keyCheck
		default:
			g.unique = append(g.unique, k)
		}
	}
	if len(g.references)+len(g.unique) == 0 {
		return nil
	}
	err := g.read(q.ctx, delivered, func(columns cast, n int) error { return g.addNew(columns, n, v.aside.keyBreaches(columns), false) })
	if err == nil {
		setAside := func(context.Context, []string) (array.RecordReader, error) { return v.aside.held.read() }
		err = g.read(q.ctx, setAside, func(columns cast, n int) error { return g.addNew(columns, n, nil, true) })
	}
	if err == nil && g.primary != nil {
		err = g.read(q.ctx, func(context.Context, []string) (array.RecordReader, error) { return q.Deleted() }, g.addDeleting)
	}
	if err == nil && stored != nil {
		err = g.read(q.ctx, stored, g.addStored)
	}
	if err == nil {
		g.spread()
		g.conclude()
	}
	return err
}

// read visits the key columns of a stream.
func (g *keyGraph) read(ctx context.Context, open opener, visit func(columns cast, rows int) error) error {
	return readKeys(ctx, slices.Collect(maps.Keys(g.values)), open, visit)
}

func (g *keyGraph) value(k faultyKeys, key []byte) *keyValue {
	value := g.values[k.keyCheck][string(key)]
	if value == nil {
		value = &keyValue{}
		g.values[k.keyCheck][string(key)] = value
	}
	return value
}

// primaryKeys has "" for a row with none, and for every row unless this is an upsert.
func (g *keyGraph) primaryKeys(columns cast, rows int) []string {
	keys := make([]string, rows)
	if g.primary != nil {
		g.primary.each(columns, func(key []byte, row int) { keys[row] = string(key) })
	}
	return keys
}

// eachHeld visits the values in the columns that rows refer to.
func (g *keyGraph) eachHeld(columns cast, visit func(k faultyKeys, key []byte, row int)) error {
	var a arena
	defer a.release()
	for _, k := range g.references {
		values, _, err := k.toKey.check(&a, columns[k.own])
		if err != nil {
			return err
		}
		k.writer.each([]arrow.Array{values}, func(key []byte, row int) { visit(k, key, row) })
	}
	return nil
}

func (g *keyGraph) addNew(columns cast, n int, found breaches, areAside bool) error {
	rows := make([]newRow, n)
	for i, primary := range g.primaryKeys(columns, n) {
		rows[i] = newRow{primary: primary, isAside: areAside || found[i] != nil}
		if primary != "" && !rows[i].isAside {
			g.replacing[primary] = &rows[i]
		}
	}
	for _, k := range slices.Concat(g.references, g.unique) {
		k.each(columns, func(key []byte, row int) {
			if value := g.value(k, key); k.own != nil || len(value.rows) == 0 {
				value.rows = append(value.rows, &rows[row])
			}
		})
	}
	return g.eachHeld(columns, func(k faultyKeys, key []byte, row int) {
		if r := &rows[row]; !r.isAside {
			value := g.value(k, key)
			value.holders, r.holds = value.holders+1, append(r.holds, value)
		}
	})
}

func (g *keyGraph) addDeleting(columns cast, n int) error {
	for _, primary := range g.primaryKeys(columns, n) {
		g.replacing[primary] = nil
	}
	return nil
}

// addStored looks only at the values that new rows have.
func (g *keyGraph) addStored(columns cast, n int) error {
	primaries := g.primaryKeys(columns, n)
	for _, k := range g.unique {
		k.each(columns, func(key []byte, row int) {
			value := g.values[k.keyCheck][string(key)]
			switch by, isReplaced := g.replacing[primaries[row]]; {
			case value == nil || value.rows[0].primary == primaries[row]:
			case !isReplaced:
				g.fault(value)
			case by != nil:
				by.blocks = append(by.blocks, value)
			}
		})
	}
	return g.eachHeld(columns, func(k faultyKeys, key []byte, row int) {
		value := g.values[k.keyCheck][string(key)]
		switch by, isReplaced := g.replacing[primaries[row]]; {
		case value == nil:
		case !isReplaced:
			value.holders++
		case by != nil:
			by.restores = append(by.restores, value)
		}
	})
}

func (g *keyGraph) fault(value *keyValue) {
	if !value.isFaulty {
		value.isFaulty, g.pending = true, append(g.pending, value.rows...)
	}
}

// spread sets aside the rows that have a faulty value, until that makes no more values faulty.
func (g *keyGraph) spread() {
	for _, k := range g.references {
		for _, value := range g.values[k.keyCheck] {
			if value.holders == 0 {
				g.fault(value)
			}
		}
	}
	for ; len(g.pending) > 0; g.pending = g.pending[1:] {
		r := g.pending[0]
		if r.isAside {
			continue
		}
		r.isAside = true
		for _, value := range r.restores {
			value.holders++
		}
		for _, value := range r.holds {
			value.holders--
			if value.holders == 0 {
				g.fault(value)
			}
		}
		for _, value := range r.blocks {
			g.fault(value)
		}
	}
}

// conclude counts the values that were not known to be faulty.
func (g *keyGraph) conclude() {
	for _, k := range slices.Concat(g.references, g.unique) {
		var found tally
		for key, value := range g.values[k.keyCheck] {
			if !value.isFaulty || k.values[key] {
				continue
			}
			for range value.rows {
				k.values[key] = true
				found.add(0, func() any { return k.sample([]byte(key)) })
			}
		}
		g.record(k.Rule, found)
	}
}
