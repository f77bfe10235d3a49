// Package grain follows which sets of columns tell a table's rows apart, through joins, grouping and
// filters. It serves SQL and frames alike, which give each column an ID and say what they do to the rows.
//
// What is proved holds for all data. That a key can repeat is said only with evidence: a table whose keys are
// declared, and nothing unknown between it and here that could pick one row of several.
package grain

import (
	"slices"
	"sync/atomic"

	"github.com/lakepact/lakepact/internal/diag"
)

// ID stands for the values of a column, or for the identity of a row. A copy of a column keeps its ID.
// The zero ID is a column of which nothing is known.
type ID uint64

var lastID atomic.Uint64

// NewID returns an ID that nothing else has.
func NewID() ID { return ID(lastID.Add(1)) }

// Cause is a construct that can repeat values.
type Cause struct {
	// What names it, as in "this JOIN".
	What string
	At   diag.Location
}

// Rows is what is known of the rows of a table, a query or a frame. It is never changed. Of nil, nothing is known.
type Rows struct {
	// parts are the rows that each of these is made of, such as one of each side of a join. Two that agree on all are one.
	parts []part
	facts *fact
	// filtered means that some condition has picked these rows.
	filtered bool
}

type part struct {
	id ID
	// table names where it comes from, for messages.
	table string
	// cause is what has put it beside other parts, or has made it. It is zero for a table that is only read.
	cause Cause
	// made marks the rows of a grouping, a union or an unnest, which no table holds.
	made bool
}

// fact is one of a list, whose tail the earlier Rows share.
type fact struct {
	next     *fact
	kind     kind
	from, to []ID
	// needs must not be null for the fact to hold.
	needs []ID
	// earlier counts the facts after it in the list.
	earlier int
}

// mostFacts bounds what is kept, which doubles each time that a table is joined to itself.
const mostFacts = 20_000

type kind uint8

const (
	// determines says that two rows which agree on from agree on to. Two nulls agree.
	determines kind = iota
	// mayDetermine is the same as a guess, which only keeps a warning back.
	mayDetermine
	// madeOf says that from's values are computed from to, or are those of the part to.
	madeOf
	// present says that to is not null where from is not.
	present
	// declared says that all the keys of the part to are known, and doubted that those of to's parts no longer are.
	declared
	doubted
	// tested says that a filter compares to with constants or columns, which picks one row of several if it is a rank.
	tested
	// markers says that a test of any of to may pick one row of several, as one of a flag does.
	markers
)

// Key is a set of columns on which no two rows agree.
type Key struct {
	Columns []ID
	// Nullable means that rows with a null in it may.
	Nullable bool
}

// Table gives the rows of a table with these keys. If closed is set, it has no other.
func Table(name string, columns []ID, keys []Key, closed bool) *Rows {
	r := &Rows{}
	r.addPart(part{id: NewID(), table: name}, columns, closed)
	for _, key := range keys {
		r.addKey(key, r.identity())
	}
	return r
}

// edit gives a copy to add to.
func (r *Rows) edit() *Rows {
	if r == nil || r.facts != nil && r.facts.earlier > mostFacts {
		return Table("", nil, nil, false)
	}
	return new(*r)
}

// add leaves out a fact that starts from a column of which nothing is known.
func (r *Rows) add(kind kind, from, to []ID, needs ...ID) {
	if slices.Contains(from, 0) {
		return
	}
	f := &fact{next: r.facts, kind: kind, from: from, to: to, needs: needs}
	if f.next != nil {
		f.earlier = f.next.earlier + 1
	}
	r.facts = f
}

func (r *Rows) addPart(p part, columns []ID, closed bool) {
	id := []ID{p.id}
	r.parts = append(slices.Clip(r.parts), p)
	r.add(present, nil, id)
	r.own(p.id, columns)
	if closed {
		r.add(declared, nil, id)
	}
}

// own makes columns those of a part.
func (r *Rows) own(part ID, columns []ID) {
	columns = known(columns)
	r.add(determines, []ID{part}, columns)
	r.add(madeOf, columns, []ID{part})
}

func (r *Rows) addKey(key Key, of []ID) {
	if key.Nullable {
		r.add(determines, key.Columns, of, key.Columns...)
	} else {
		r.add(determines, key.Columns, of)
	}
}

func (r *Rows) identity() []ID {
	ids := make([]ID, len(r.parts))
	for i, p := range r.parts {
		ids[i] = p.id
	}
	return ids
}

func known(ids []ID) []ID {
	if !slices.Contains(ids, 0) {
		return ids
	}
	return slices.DeleteFunc(slices.Clone(ids), func(id ID) bool { return id == 0 })
}

// Present says that these columns hold no null.
func (r *Rows) Present(columns ...ID) *Rows {
	r = r.edit()
	r.add(present, nil, known(columns))
	return r
}

// Computed adds a column whose value depends on those of others, and on nothing else.
func (r *Rows) Computed(column ID, from ...ID) *Rows {
	r = r.Varying(column, from...)
	r.add(determines, from, []ID{column})
	return r
}

// Varying adds a column that is computed from others, and from other rows or by chance.
func (r *Rows) Varying(column ID, from ...ID) *Rows {
	r = r.edit()
	r.add(determines, r.identity(), []ID{column})
	r.add(madeOf, []ID{column}, from)
	r.add(mayDetermine, []ID{column}, known(from))
	return r
}

// Converted adds a column that has another value for each value of an old one, and is null just where that is.
func (r *Rows) Converted(column, from ID) *Rows {
	r = r.Computed(column, from)
	if from != 0 {
		r.add(determines, []ID{column}, []ID{from})
		r.add(present, []ID{column}, []ID{from})
		r.add(present, []ID{from}, []ID{column})
	}
	return r
}

// Numbered adds a column that numbers the rows of each partition.
func (r *Rows) Numbered(column ID, partition ...ID) *Rows {
	r = r.Varying(column, 0)
	r.add(determines, append(slices.Clip(partition), column), r.identity())
	return r
}

// Ranked is Numbered for a column that is null in the rows which get no number.
func (r *Rows) Ranked(column ID, partition ...ID) *Rows {
	r = r.Varying(column, 0)
	r.add(determines, append(slices.Clip(partition), column), r.identity(), column)
	return r
}

// Guessed says that some columns may determine another. That proves nothing, and only keeps a warning back.
func (r *Rows) Guessed(column ID, from ...ID) *Rows {
	r = r.edit()
	r.add(mayDetermine, from, []ID{column})
	return r
}

// Keyed says that the rows have a key.
func (r *Rows) Keyed(key Key) *Rows {
	r = r.edit()
	r.addKey(key, r.identity())
	return r
}

// Fresh gives the same rows under new IDs, and the new ID of each old one. A table that meets itself needs that.
func (r *Rows) Fresh() (*Rows, func(ID) ID) {
	renamed := map[ID]ID{0: 0}
	rename := func(id ID) ID {
		if _, ok := renamed[id]; !ok {
			renamed[id] = NewID()
		}
		return renamed[id]
	}
	all := func(ids []ID) []ID {
		out := make([]ID, len(ids))
		for i, id := range ids {
			out[i] = rename(id)
		}
		return out
	}
	r = r.edit()
	fresh := &Rows{parts: slices.Clone(r.parts), filtered: r.filtered}
	for i := range fresh.parts {
		fresh.parts[i].id = rename(fresh.parts[i].id)
	}
	for f := r.facts; f != nil; f = f.next {
		fresh.add(f.kind, all(f.from), all(f.to), all(f.needs)...)
	}
	return fresh, rename
}
