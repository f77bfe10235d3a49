package frames

import (
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/grain"
)

// Groups is the rows of a grouping.
type Groups struct {
	Rows *Rows
	// Keys are those of the grouping, as columns of its rows.
	Keys []*Column
	// aggregate stands for what any aggregate gives.
	aggregate *formula
}

// Group gives one row for each set of values that some keys have in the rows of s. With no keys there is one row.
func (c *Call) Group(s *Shape, keys []*Column) Groups {
	g := Groups{aggregate: unknownFormula()}
	var by []*formula
	for _, key := range keys {
		f := key.formula
		if f == nil {
			f = unknownFormula()
		}
		if !key.isFixed() {
			by = append(by, f)
		}
		g.Keys = append(g.Keys, key.Detached().withFormula(f))
	}
	ids, aggregates := s.Rows.idsOf(by), []grain.ID{grain.NewID()}
	if len(ids) == 0 {
		g.Rows = &Rows{keying: keying{known: grain.Total(aggregates, true)}}
	} else {
		g.Rows = s.Rows.next(s.grain().Group(ids, aggregates, c.cause()))
	}
	g.Rows.bind(g.aggregate, aggregates[0])
	return g
}

// Aggregated is a result with one value for each group, as a column of their rows.
func (g Groups) Aggregated(result *Column) *Column {
	f := &formula{reads: []*formula{g.aggregate}}
	if result.formula != nil {
		f.picked = result.formula.picked
	}
	return result.Detached().withFormula(f)
}

// Selected gives the rows of results none of which has a value for each row of its frame.
func (c *Call) Selected(s *Shape, results []*Column) *Rows {
	isSeveral := func(col *Column) bool { return col.Extent != OneValue }
	switch {
	case len(results) == 0:
	case !slices.ContainsFunc(results, isSeveral):
		return c.Group(s, nil).Rows
	case len(results) == 1 && results[0].formula != nil && results[0].formula.distinct:
		return c.Group(NewShape(), results).Rows
	}
	return &Rows{}
}

// Unnested gives a row for each item of some lists in each row of s. items are the columns that hold them.
func (c *Call) Unnested(s *Shape, items []*Column) *Rows {
	known, ids := s.grain(), newIDs(len(items))
	return s.Rows.next(known.Unnest(ids, c.cause())).binding(items, ids)
}

// Unpivoted gives a row for each of some columns in each row of s, which has the column's name and its value.
func (c *Call) Unpivoted(s *Shape, columns []*Column, name, value *Column) *Rows {
	if len(columns) < 2 || len(SetOf(NamesOf(columns))) < len(columns) {
		return &Rows{}
	}
	known, ids := s.grain(), newIDs(2)
	return s.Rows.next(known.Unpivot(ids[0], ids[1], c.cause())).binding([]*Column{name, value}, ids)
}

func newIDs(n int) []grain.ID {
	ids := make([]grain.ID, n)
	for i := range ids {
		ids[i] = grain.NewID()
	}
	return ids
}

// binding gives each of some new columns of r its ID.
func (r *Rows) binding(columns []*Column, ids []grain.ID) *Rows {
	for i, c := range columns {
		r.bind(c.formula, ids[i])
	}
	return r
}

// stackKeys gives s, which is some frames one below another, their keys.
func (c *Call) stackKeys(s *Shape, parts []*Shape) {
	if !c.Grain || len(parts) < 2 {
		return
	}
	branches, tags := make([]grain.Branch, len(parts)), make([]map[contract.Value]bool, len(s.Columns))
	for k, part := range parts {
		ids := make([]grain.ID, len(s.Columns))
		for i, col := range s.Columns {
			if !part.Has(col.Name) {
				continue
			}
			piece := part.Column(col.Name)
			if col.Type.Known() && col.Type.Equal(piece.Type) || Widens(piece.Type, col.Type) {
				ids[i] = part.Rows.idOf(piece.formula)
			}
			if tag, ok := piece.onlyValue(); ok && ids[i] != 0 && !col.Type.Kind.IsTemporal() && !col.Is(contract.Decimal) {
				if tags[i] == nil {
					tags[i] = map[contract.Value]bool{}
				}
				tags[i][tag] = true
			}
		}
		branches[k] = grain.Branch{Rows: part.grain(), Columns: ids}
	}
	var tagged []int
	for i := range tags {
		if len(tags[i]) == len(parts) {
			tagged = append(tagged, i)
		}
	}
	ids := newIDs(len(s.Columns))
	s.Rows.binding(s.Columns, ids).known = grain.Union(branches, ids, tagged, c.cause())
}

// sharedRows returns the rows that all the series among some values have, or nil. The other values must be scalars.
func sharedRows(values []Value) (rows *Rows) {
	for _, v := range values {
		if s, ok := v.(*Series); ok && (rows == nil || rows == s.Rows) {
			rows = s.Rows
		} else if AsScalar(v) == nil {
			return nil
		}
	}
	return rows
}

// Match is how a join finds the rows that go together.
type Match uint8

const (
	// UnknownMatch loses every key.
	UnknownMatch Match = iota
	// EqualKeys pairs all the rows whose keys are equal.
	EqualKeys
	// NearestKey gives each row of the left at most one of the right.
	NearestKey
	// LeftOnly keeps some rows of the left, as semi and anti joins do.
	LeftOnly
)

// Validate reads what a library is asked to check of a join, such as "m:1" or "one_to_many".
func (j *Join) Validate(v Value) {
	text, _ := AsText(v)
	j.uniqueLeft = slices.Contains([]string{"1:1", "1:m", "one_to_one", "one_to_many"}, text.Text)
	j.uniqueRight = slices.Contains([]string{"1:1", "m:1", "one_to_one", "many_to_one"}, text.Text)
}

// joinSide is one frame of a join, by IDs that the other does not share.
type joinSide struct {
	known         *grain.Rows
	columns, keys []grain.ID
}

func newJoinSide(s *Shape, keys []*Column, unique bool) joinSide {
	side := joinSide{columns: s.Rows.columnIDs(s.Columns), keys: s.Rows.columnIDs(keys)}
	side.known = s.grain()
	if unique && len(keys) > 0 {
		side.known = side.known.Keyed(grain.Key{Columns: side.keys, Nullable: true})
	}
	return side
}

func (s joinSide) fresh() joinSide {
	known, renamed := s.known.Fresh()
	for _, ids := range [][]grain.ID{s.columns, s.keys} {
		for i, id := range ids {
			ids[i] = renamed(id)
		}
	}
	s.known = known
	return s
}

// joinKeys gives the rows of a join, whose sides have become left and right.
func (c *Call) joinKeys(j Join, left, right *Shape) *Rows {
	rows := &Rows{}
	c.merged = nil
	if !c.Grain || j.Match == UnknownMatch {
		return rows
	}
	l := newJoinSide(j.Left, j.LeftKeys, j.uniqueLeft)
	rows.carry(j.Left, left, l.columns, j.KeepsRight)
	if j.Match == LeftOnly {
		rows.known = l.known.Where(grain.Condition{Unknown: l.keys})
		if len(l.keys) == 0 || len(j.LeftKeys) != len(j.RightKeys) {
			rows.known = l.known.Some()
		}
		return rows
	}
	r := newJoinSide(j.Right, j.RightKeys, j.uniqueRight).fresh()
	rows.carry(j.Right, right, r.columns, j.KeepsLeft)
	var keeps grain.Keeps
	if j.KeepsLeft {
		keeps |= grain.Left
	}
	if j.KeepsRight {
		keeps |= grain.Right
	}
	on := j.condition(l.keys, r.keys)
	rows.known = grain.Join(l.known, r.known, keeps, on, c.cause())
	if (j.Match == NearestKey || j.uniqueRight) && !j.KeepsRight && len(l.keys) > 0 {
		rows.known = rows.known.OnePerRowOf(l.known)
	}
	if j.uniqueLeft && !j.KeepsLeft && len(l.keys) > 0 {
		rows.known = rows.known.OnePerRowOf(r.known)
	}
	c.mergeKeys(j, rows, l.keys, r.keys, len(on.Unknown) == 0)
	return rows
}

// carry gives the columns of one side of a join the IDs that they had before it.
func (r *Rows) carry(before, after *Shape, ids []grain.ID, padded bool) {
	for i, c := range after.Columns {
		// To make room for a null, pandas turns integers into floats.
		if old := before.Columns[i].formula; old != nil && (!padded || c.Type.Known()) {
			c.formula.least = old.least
			r.bind(c.formula, ids[i])
		}
	}
}

func (j Join) isExact(i int) bool {
	a, b := j.LeftKeys[i], j.RightKeys[i]
	arePresent := a.Nulls == facts.NeverNull && b.Nulls == facts.NeverNull
	return comparesAsItIs(a, b) && (!j.MatchesNulls || arePresent || a.Storage == b.Storage)
}

func (j Join) condition(left, right []grain.ID) grain.Condition {
	on := grain.Condition{Reads: slices.Concat(left, right)}
	if j.Match == NearestKey {
		on.Reads = append(on.Reads, 0)
		on.Unknown = slices.Concat(left, right)
		return on
	}
	for i := range left {
		switch pair := [2]grain.ID{left[i], right[i]}; {
		case !j.isExact(i) || pair[0] == 0 || pair[1] == 0:
			on.Unknown = append(on.Unknown, pair[:]...)
		case j.MatchesNulls && j.LeftKeys[i].Nulls != facts.NeverNull && j.RightKeys[i].Nulls != facts.NeverNull:
			on.Alike = append(on.Alike, pair)
		default:
			on.Equal = append(on.Equal, pair)
		}
	}
	return on
}

// mergeKeys makes the formula that MergedKey gives each pair of keys.
func (c *Call) mergeKeys(j Join, rows *Rows, left, right []grain.ID, areExact bool) {
	ids := left
	switch {
	case j.KeepsLeft && j.KeepsRight && areExact:
		ids = newIDs(len(left))
		rows.known = rows.known.Merged(ids, left, right)
	case j.KeepsLeft && j.KeepsRight:
		return
	case j.KeepsRight:
		ids = right
	}
	for i, key := range j.LeftKeys {
		c.merged = append(c.merged, newColumnFormula(key.Name))
		if j.isExact(i) {
			rows.bind(c.merged[i], ids[i])
		}
	}
}
