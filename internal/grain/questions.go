package grain

import "slices"

// view is a Rows with its facts indexed, for questions.
type view struct {
	*Rows
	// starting has the facts that each ID is one of the starts of. Under the zero ID are those that start from nothing.
	starting map[ID][]*fact
	declared map[ID]bool
}

func (r *Rows) view() *view {
	v := &view{Rows: r, starting: map[ID][]*fact{}, declared: map[ID]bool{}}
	var doubts, tests, marking []ID
	for f := r.facts; f != nil; f = f.next {
		switch {
		case f.kind == declared:
			v.declared[f.to[0]] = true
		case f.kind == doubted:
			doubts = append(doubts, f.to...)
		case f.kind == tested:
			tests = append(tests, f.to...)
		case f.kind == markers:
			marking = append(marking, f.to...)
		case len(f.from) == 0:
			v.starting[0] = append(v.starting[0], f)
		}
		for _, id := range f.from {
			v.starting[id] = append(v.starting[id], f)
		}
	}
	if len(marking) > 0 {
		read := v.sources(tests)
		doubts = append(doubts, slices.DeleteFunc(marking, func(id ID) bool { return !slices.Contains(read, id) })...)
	}
	owners, traced := v.owners(doubts)
	for _, id := range owners {
		delete(v.declared, id)
	}
	// A test of a group's key may pick one group of several, too.
	for _, id := range v.sources(doubts) {
		for _, f := range v.starting[id] {
			if f.kind == determines && len(f.to) == 1 && slices.ContainsFunc(r.parts, func(p part) bool { return p.made && p.id == f.to[0] }) {
				delete(v.declared, f.to[0])
			}
		}
	}
	if _, areTraced := v.owners(tests); !traced || !areTraced {
		clear(v.declared)
	}
	return v
}

// sources lists some columns and all that they come from, once each.
func (v *view) sources(columns []ID) (all []ID) {
	seen := map[ID]bool{}
	for queue := slices.Clone(columns); len(queue) > 0; queue = queue[1:] {
		id := queue[0]
		if seen[id] {
			continue
		}
		seen[id], all = true, append(all, id)
		for _, f := range v.starting[id] {
			if f.kind == madeOf && id != 0 {
				queue = append(queue, f.to...)
			}
		}
	}
	return all
}

// owners gives the parts that some columns come from, and whether that is all that they come from.
func (v *view) owners(columns []ID) (parts []ID, traced bool) {
	all := v.sources(columns)
	traced = !slices.Contains(all, 0)
	isColumn := func(id ID) bool {
		return id == 0 || slices.ContainsFunc(v.starting[id], func(f *fact) bool { return f.kind == madeOf })
	}
	return slices.DeleteFunc(all, isColumn), traced
}

// areDeclared reports whether these columns come only from tables all of whose keys are known.
func (v *view) areDeclared(columns []ID) bool {
	owners, traced := v.owners(columns)
	return traced && !slices.ContainsFunc(owners, func(id ID) bool { return !v.declared[id] })
}

// isStored reports whether a column is one of a table, and not computed.
func (v *view) isStored(column ID) bool {
	return column != 0 && !slices.ContainsFunc(v.starting[column], func(f *fact) bool { return f.kind == mayDetermine })
}

// spread gives all that follows from some IDs through the facts that apply.
func (v *view) spread(start []ID, applies func(*fact) bool) map[ID]bool {
	found := map[ID]bool{}
	queue := append([]ID{0}, known(start)...)
	for _, id := range queue[1:] {
		found[id] = true
	}
	for ; len(queue) > 0; queue = queue[1:] {
		for _, f := range v.starting[queue[0]] {
			if !applies(f) || !v.reaches(found, f.from) {
				continue
			}
			for _, id := range f.to {
				if !found[id] && id != 0 {
					found[id], queue = true, append(queue, id)
				}
			}
		}
	}
	return found
}

func (*view) reaches(found map[ID]bool, ids []ID) bool {
	return !slices.ContainsFunc(ids, func(id ID) bool { return !found[id] })
}

// presentWith gives what is not null in the rows where these columns are not.
func (v *view) presentWith(columns []ID) map[ID]bool {
	return v.spread(columns, func(f *fact) bool { return f.kind == present })
}

// closure gives what some columns determine, or may if guessing is set.
func (v *view) closure(columns []ID, isPresent map[ID]bool, guessing bool) map[ID]bool {
	return v.spread(columns, func(f *fact) bool {
		return f.kind == determines && (guessing || v.reaches(isPresent, f.needs)) || f.kind == mayDetermine && guessing
	})
}

func (v *view) isUnique(columns []ID, nullable bool) bool {
	var assumed []ID
	if nullable {
		assumed = columns
	}
	return v.reaches(v.closure(columns, v.presentWith(assumed), false), v.identity())
}

// IsUnique reports whether it is proved that no two rows agree on these columns, leaving out rows with a null in one.
func (r *Rows) IsUnique(columns ...ID) bool { return r != nil && r.view().isUnique(columns, true) }

const mostKeys = 4

// Keys lists a few of the smallest proved keys among some columns, with earlier columns preferred.
// A key with no columns means that there is at most one row.
func (r *Rows) Keys(columns []ID) []Key {
	if r == nil {
		return nil
	}
	return r.view().keys(columns, mostKeys)
}

func (v *view) keys(columns []ID, most int) (keys []Key) {
	const mostColumns = 48
	var useful []ID
	for _, id := range known(columns) {
		starts := slices.ContainsFunc(v.starting[id], func(f *fact) bool { return f.kind == determines })
		if starts && len(useful) < mostColumns && !slices.Contains(useful, id) {
			useful = append(useful, id)
		}
	}
	// Each key that is found leads to a search without each of its columns.
	for queue := [][]ID{useful}; len(queue) > 0 && len(keys) < most; queue = queue[1:] {
		left := queue[0]
		if !v.isUnique(left, true) {
			continue
		}
		nullable := !v.isUnique(left, false)
		key := slices.Clone(left)
		for i := len(key) - 1; i >= 0; i-- {
			if shorter := slices.Delete(slices.Clone(key), i, i+1); v.isUnique(shorter, nullable) {
				key = shorter
			}
		}
		if slices.ContainsFunc(keys, func(other Key) bool { return slices.Equal(other.Columns, key) }) {
			continue
		}
		keys = append(keys, Key{key, nullable})
		for _, dropped := range key {
			queue = append(queue, slices.DeleteFunc(slices.Clone(left), func(id ID) bool { return id == dropped }))
		}
	}
	return keys
}

// Repeat is evidence that values can come in more than one row.
type Repeat struct {
	Cause
	// Table is the one whose rows repeat them, or "" for rows that the cause makes.
	Table string
}

// mayRepeat looks for a join, a grouping, a union or an unnest that can give several rows the same values in these columns.
func (r *Rows) mayRepeat(columns ...ID) (Repeat, bool) {
	if r == nil || slices.Contains(columns, 0) {
		return Repeat{}, false
	}
	v := r.view()
	if _, traced := v.owners(columns); !traced {
		return Repeat{}, false
	}
	found := v.closure(columns, nil, true)
	// A join is to blame only for columns that tell apart the rows of one of its sides.
	isKeyOfOne := slices.ContainsFunc(r.parts, func(p part) bool { return found[p.id] })
	return v.beyond(found, func(p part) bool { return isKeyOfOne || p.made && len(r.parts) == 1 })
}

// Repeated looks for a join or an unnest that puts one value of a measure in several rows of a group.
// The measure is made of some columns, and the group has the same values in others.
func (r *Rows) Repeated(measure, group []ID) (Repeat, bool) {
	if r == nil || slices.Contains(group, 0) {
		return Repeat{}, false
	}
	v := r.view()
	owners, traced := v.owners(measure)
	// The keys of a grouping are still those of its tables' rows, but adding them up is no slip of a join.
	isPart := func(id ID) bool { return slices.Contains(r.identity(), id) }
	_, isGroupTraced := v.owners(group)
	if !traced || !isGroupTraced || len(owners) == 0 || slices.ContainsFunc(owners, func(id ID) bool { return !isPart(id) }) {
		return Repeat{}, false
	}
	return v.beyond(v.closure(slices.Concat(owners, group), nil, true), func(part) bool { return true })
}

// MayBeConstant reports whether some columns may hold one value in each group. Repeating that leaves its mean as it is.
func (r *Rows) MayBeConstant(columns, group []ID) bool {
	v := r.edit().view()
	return v.reaches(v.closure(group, nil, true), columns)
}

// beyond finds a part that can vary while some columns stay. If any that can is not declared, that one may decide the others.
func (v *view) beyond(found map[ID]bool, blames func(part) bool) (repeat Repeat, exists bool) {
	for _, p := range v.parts {
		switch {
		case found[p.id]:
		case !v.declared[p.id]:
			return Repeat{}, false
		case !exists && p.cause != (Cause{}) && blames(p):
			repeat, exists = Repeat{p.cause, p.table}, true
		}
	}
	return repeat, exists
}
