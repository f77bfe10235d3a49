package grain

import "slices"

// Condition is what every row that passes a filter, or every pair that a join matches, is known to keep.
type Condition struct {
	// Equal has pairs of columns that hold the same value, which is no null. Comparing them must lose nothing,
	// as it would for text and a number.
	Equal [][2]ID
	// Alike has pairs that hold the same value, or are both null.
	Alike [][2]ID
	// Constant columns hold one value in all rows, and Present ones no null.
	Constant, Present []ID
	// Tested columns are compared with constants in some other way.
	Tested []ID
	// Unknown has the columns of the tests that may pick one row of several, as a range of dates in a join does.
	Unknown []ID
	// Reads has every column that decides it. It holds the zero ID if anything else does.
	Reads []ID
}

// compared lists the columns that it compares. One that a window gives, such as a group's latest date, may pick one row of several.
func (c Condition) compared() []ID {
	columns := slices.Concat(c.Tested, c.Constant)
	for _, pair := range slices.Concat(c.Equal, c.Alike) {
		columns = append(columns, pair[:]...)
	}
	return columns
}

// Where gives the rows that keep a condition.
func (r *Rows) Where(c Condition) *Rows {
	r = r.Present(c.Present...)
	r.filtered = true
	for _, pair := range slices.Concat(c.Equal, c.Alike) {
		r.add(determines, []ID{pair[0]}, known(pair[1:]))
		r.add(determines, []ID{pair[1]}, known(pair[:1]))
	}
	for _, pair := range c.Equal {
		r.add(present, nil, known(pair[:]))
	}
	r.add(determines, nil, known(c.Constant))
	r.add(doubted, nil, c.Unknown)
	r.add(tested, nil, c.compared())
	return r
}

// Some gives rows that were picked in a way that is not known, as by a limit.
func (r *Rows) Some() *Rows { return r.Where(Condition{Unknown: []ID{0}}) }

// OnePer keeps one row for each set of values of these columns. With none, it keeps one row in all.
func (r *Rows) OnePer(columns ...ID) *Rows {
	r = r.Some()
	r.add(determines, columns, r.identity())
	return r
}

// Deduplicated keeps one of each set of rows that agree on these columns, which are all that the rows have.
func (r *Rows) Deduplicated(columns []ID) *Rows {
	r = r.edit()
	r.add(determines, columns, r.identity())
	return r
}

// OnePerRowOf says that these rows, which are a join's, hold each row of its left side at most once.
func (r *Rows) OnePerRowOf(left *Rows) *Rows {
	r = r.edit()
	if left != nil {
		r.add(determines, left.identity(), r.identity())
	}
	return r
}

// Merged adds the keys of a full join on those alone, each of which is one side's or the other's.
func (r *Rows) Merged(keys, left, right []ID) *Rows {
	for i, key := range keys {
		r = r.Computed(key, left[i], right[i])
	}
	r.add(determines, keys, known(slices.Concat(left, right)), keys...)
	return r
}

// Group gives a row for each set of values of the keys, with new columns for its aggregates.
func (r *Rows) Group(keys, aggregates []ID, cause Cause) *Rows {
	// The old columns go on as those of any one row of the group, so all that is known of them still holds.
	r = r.edit()
	closed, id := r.view().areDeclared(keys), NewID()
	r.parts = nil
	r.addPart(part{id: id, cause: cause, made: true}, aggregates, closed)
	r.add(determines, keys, []ID{id})
	r.add(determines, []ID{id}, known(keys))
	return r
}

// Total gives the one row of aggregates over all rows, or the rows of a rollup if one is not set.
func Total(columns []ID, one bool) *Rows {
	r := Table("", columns, nil, false)
	if one {
		r.add(determines, nil, r.identity())
	}
	return r
}

// Unnest gives a row for each item of a list in each row.
func (r *Rows) Unnest(items []ID, cause Cause) *Rows {
	r = r.edit()
	id := NewID()
	r.addPart(part{id: id, cause: cause, made: true}, items, true)
	for _, item := range items {
		r.add(mayDetermine, []ID{item}, []ID{id})
	}
	return r
}

// Unpivot gives a row for each of some columns in each row. name tells those apart.
func (r *Rows) Unpivot(name, value ID, cause Cause) *Rows {
	r = r.edit()
	source := r.identity()
	r = r.Unnest([]ID{name, value}, cause)
	r.add(determines, append(source, name), r.identity())
	return r
}

// Keeps says which sides of a join keep their rows that find no match.
type Keeps uint8

// An inner join keeps neither.
const (
	Left Keeps = 1 << iota
	Right
)

// Join pairs the rows of two sides, which must share no ID. A side that may be missing is then all nulls.
func Join(left, right *Rows, keeps Keeps, on Condition, cause Cause) *Rows {
	left, right = left.edit(), right.edit()
	r := &Rows{parts: slices.Concat(left.parts, right.parts), filtered: true}
	for i := range r.parts {
		if r.parts[i].cause == (Cause{}) {
			r.parts[i].cause = cause
		}
	}
	if keeps == 0 {
		r.facts = left.facts
		for f := right.facts; f != nil; f = f.next {
			r.add(f.kind, f.from, f.to, f.needs...)
		}
		return r.Where(on)
	}
	sides := [2]*side{newSide(left, keeps&Right != 0), newSide(right, keeps&Left != 0)}
	for i, own := range sides {
		own.addTo(r, sides[1-i], on, keeps != Left|Right)
	}
	r.add(doubted, nil, on.Unknown)
	r.add(tested, nil, on.compared())
	return r
}

// side is one side of an outer join.
type side struct {
	*Rows
	has map[ID]bool
	// there is not null just where the side is not missing. It is empty for a side that never is.
	there []ID
}

func newSide(r *Rows, optional bool) *side {
	s := &side{Rows: r, has: map[ID]bool{}}
	for f := r.facts; f != nil; f = f.next {
		for _, id := range slices.Concat(f.from, f.to) {
			s.has[id] = true
		}
	}
	if optional {
		s.there = []ID{NewID()}
	}
	return s
}

// addTo adds a side's facts to a join's. If onlyMatches is set, an optional side is there only in the rows that match.
func (s *side) addTo(r *Rows, other *side, on Condition, onlyMatches bool) {
	if s.there == nil {
		for f := s.facts; f != nil; f = f.next {
			r.add(f.kind, f.from, f.to, f.needs...)
		}
	} else {
		s.addOptional(r, on, onlyMatches)
	}
	// In a row that has both sides, the condition holds.
	for _, pair := range slices.Concat(on.Equal, on.Alike) {
		for i, own := range pair {
			if s.has[own] && other.has[pair[1-i]] {
				r.add(determines, slices.Concat(pair[1-i:2-i], s.there), []ID{own}, other.there...)
			}
		}
	}
	if s.there == nil {
		return
	}
	// Whether a row of the other side finds a match depends on the columns that the condition reads of it.
	r.add(determines, other.identity(), s.there, other.there...)
	r.add(determines, slices.DeleteFunc(slices.Clone(on.Reads), func(id ID) bool { return id != 0 && s.has[id] }), s.there, other.there...)
	if !onlyMatches {
		s.addMatched(r, other, on)
	}
}

// addOptional keeps a side's facts for two rows that both have it, or both lack it.
func (s *side) addOptional(r *Rows, on Condition, onlyMatches bool) {
	inner := s.Rows
	if onlyMatches {
		inner = inner.Where(s.ownPart(on))
	}
	required := inner.view().presentWith(nil)
	isRequired := func(id ID) bool { return required[id] }
	for f := inner.facts; f != nil; f = f.next {
		switch {
		case f.kind == determines:
			r.add(determines, slices.Concat(f.from, s.there), f.to, slices.DeleteFunc(slices.Clone(f.needs), isRequired)...)
		case f.kind == present && len(f.from) == 0:
			r.add(present, s.there, f.to)
		default:
			r.add(f.kind, f.from, f.to, f.needs...)
		}
	}
	for id := range s.has {
		r.add(present, []ID{id}, s.there)
		if required[id] {
			r.add(determines, []ID{id}, s.there)
		}
	}
	r.add(determines, nil, s.there, s.there...)
}

// addMatched says that in a full join, each row of the other side that has a match has this side's keys from it.
func (s *side) addMatched(r *Rows, other *side, on Condition) {
	matched := s.Where(s.ownPart(on)).view()
	var own []ID
	for _, pair := range on.Equal {
		for i, id := range pair {
			if s.has[id] && other.has[pair[1-i]] {
				own = append(own, id)
			}
		}
	}
	if matched.reaches(matched.closure(own, matched.presentWith(nil), false), s.identity()) {
		r.add(determines, other.identity(), s.identity(), other.there...)
	}
}

// ownPart gives what a join's condition says of one side alone.
func (s *side) ownPart(on Condition) (own Condition) {
	isOthers := func(id ID) bool { return !s.has[id] }
	own.Constant, own.Present = slices.DeleteFunc(slices.Clone(on.Constant), isOthers), slices.Clone(on.Present)
	for _, pair := range on.Equal {
		own.Present = append(own.Present, pair[:]...)
		if s.has[pair[0]] && s.has[pair[1]] {
			own.Equal = append(own.Equal, pair)
		}
	}
	own.Present = slices.DeleteFunc(own.Present, isOthers)
	return own
}

// Branch is one of the tables that a union puts under each other.
type Branch struct {
	Rows    *Rows
	Columns []ID
}

// Union gives the rows of all the branches, in new columns. tags has the positions of the
// columns that hold a different constant in each branch.
func Union(branches []Branch, columns []ID, tags []int, cause Cause) *Rows {
	closed, keyed := true, true
	inKey, computed := make([]bool, len(columns)), make([]bool, len(columns))
	for _, branch := range branches {
		// Filters may share the rows of one table out among the branches.
		v := branch.Rows.edit().view()
		closed = closed && branch.Rows != nil && !branch.Rows.filtered && v.areDeclared(branch.Rows.identity())
		keys := v.keys(branch.Columns, 1)
		keyed = keyed && len(keys) > 0 && !keys[0].Nullable
		for i, id := range branch.Columns {
			inKey[i] = inKey[i] || keyed && slices.Contains(keys[0].Columns, id)
			computed[i] = computed[i] || !v.isStored(id)
		}
	}
	r := &Rows{}
	r.addPart(part{id: NewID(), cause: cause, made: true}, columns, closed)
	var key []ID
	for i, id := range columns {
		if inKey[i] {
			key = append(key, id)
		}
		if computed[i] {
			r.add(mayDetermine, []ID{id}, r.identity())
		}
	}
	for _, tag := range tags {
		if keyed {
			r.add(determines, append(slices.Clip(key), columns[tag]), r.identity())
		}
	}
	return r
}

// Either gives, in new columns, the rows of a table that is one of two.
func Either(a, b Branch, columns []ID) *Rows {
	var keys []Key
	others := b.Rows.Keys(b.Columns)
	for _, first := range a.Rows.Keys(a.Columns) {
		for _, second := range others {
			both := Key{Nullable: first.Nullable || second.Nullable}
			for i, id := range columns {
				if slices.Contains(first.Columns, a.Columns[i]) || slices.Contains(second.Columns, b.Columns[i]) {
					both.Columns = append(both.Columns, id)
				}
			}
			keys = append(keys, both)
		}
	}
	return Table("", columns, keys, false)
}
