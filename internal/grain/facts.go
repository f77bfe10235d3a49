package grain

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/lakepact/lakepact/internal/facts"
)

// Load gives the rows of a table that code reads, and an ID for each of its columns.
func Load(name string, table facts.Table) (*Rows, []ID) {
	return LoadResult(name, table, Cause{})
}

// LoadResult is Load for the result of a query, which is blamed for the columns that it copies.
func LoadResult(name string, table facts.Table, query Cause) (*Rows, []ID) {
	ids, byName := make([]ID, len(table.Columns)), make(map[string]ID, len(table.Columns))
	var required, marking []ID
	for i := range table.Columns {
		ids[i] = NewID()
		byName[table.Columns[i].Name] = ids[i]
		if table.Columns[i].Nulls == facts.NeverNull {
			required = append(required, ids[i])
		}
		if table.Grain.Closed && isMarker(&table.Columns[i]) {
			marking = append(marking, ids[i])
		}
	}
	named := func(names []string) (found []ID) {
		for _, name := range names {
			found = append(found, byName[name])
		}
		return found
	}
	r, row, own := &Rows{filtered: table.Grain.Filtered}, part{id: NewID(), table: name}, ids
	for _, copied := range table.Grain.Copied {
		source, columns := part{id: NewID()}, named(copied.Columns)
		own = slices.DeleteFunc(slices.Clone(own), func(id ID) bool { return slices.Contains(columns, id) })
		r.addPart(source, columns, true)
		for _, key := range copied.Keys {
			r.addKey(Key{named(key.Columns), key.Nullable}, []ID{source.id})
		}
		r.add(determines, []ID{row.id}, []ID{source.id})
		r.add(determines, []ID{source.id}, known(named(copied.Determined)))
		row.table, row.cause = cmp.Or(copied.For, name), cmp.Or(query, Cause{What: fmt.Sprintf("a join in %q", name)})
	}
	r.addPart(row, own, table.Grain.Closed)
	for _, key := range table.Grain.Keys {
		r.addKey(Key{named(key.Columns), key.Nullable}, []ID{row.id})
	}
	r.add(present, nil, required)
	r.add(markers, nil, marking)
	r.add(determines, nil, known(named(table.Grain.Constant)))
	return r, ids
}

// Because words a repeat as a clause.
func (r Repeat) Because() facts.Cause {
	if r.Table == "" {
		return facts.Cause{Message: r.What + " can give several rows for it", At: r.At}
	}
	return facts.Cause{Message: fmt.Sprintf("%s repeats it for each matching row of %q", r.What, r.Table), At: r.At}
}

// Conclude gives the grain of an output whose columns have these IDs, and judges the declared keys against it.
// same says whether a declared name is that of a column.
func (r *Rows) Conclude(out facts.Table, ids []ID, declared [][]string, same func(a, b string) bool) (grain facts.Grain, verdicts []facts.KeyVerdict) {
	if r == nil {
		return grain, nil
	}
	var required []ID
	for i, id := range ids {
		if out.Columns[i].Nulls == facts.NeverNull {
			required = append(required, id)
		}
	}
	r = r.Present(required...)
	for _, names := range declared {
		key := make([]ID, len(names))
		for k, name := range names {
			if i := slices.IndexFunc(out.Columns, func(c facts.Column) bool { return same(c.Name, name) }); i >= 0 {
				key[k] = ids[i]
			}
		}
		verdict := facts.KeyVerdict{Columns: names, Proved: r.IsUnique(key...)}
		if repeat, repeats := r.mayRepeat(key...); repeats {
			verdict.Repeat = new(repeat.Because())
		}
		verdicts = append(verdicts, verdict)
	}
	return r.view().summary(out, ids), verdicts
}

func (v *view) summary(out facts.Table, ids []ID) (grain facts.Grain) {
	namesOf := func(keeps func(ID) bool) (names []string) {
		for i, id := range ids {
			if id != 0 && keeps(id) {
				names = append(names, out.Columns[i].Name)
			}
		}
		return names
	}
	grain.Keys = namedKeys(v.keys(ids, mostKeys), out, ids)
	// A computed column may be a key that nothing proves, as a hash of the real one is. A copy may be one under a second name.
	computed := slices.DeleteFunc(slices.Clone(ids), v.isStored)
	_, traced := v.owners(ids)
	mayBeKey := len(computed) > 0 && v.reaches(v.closure(computed, nil, true), v.identity())
	grain.Closed = !out.Open && traced && !mayBeKey && v.areDeclared(v.identity()) && !v.hasUnlistedKey(ids, grain.Keys)
	if !grain.Closed {
		return grain
	}
	constant := v.closure(nil, v.presentWith(nil), false)
	grain.Filtered, grain.Constant = v.filtered, namesOf(func(id ID) bool { return constant[id] })
	for _, p := range v.parts {
		repeat, repeats := v.beyond(v.closure([]ID{p.id}, nil, true), func(part) bool { return true })
		isOwn := func(id ID) bool {
			owners, _ := v.owners([]ID{id})
			return len(owners) == 1 && owners[0] == p.id
		}
		if columns := namesOf(isOwn); repeats && len(columns) > 0 {
			determined := v.closure([]ID{p.id}, v.presentWith(nil), false)
			alone := &Rows{parts: []part{p}, facts: v.facts}
			grain.Copied = append(grain.Copied, facts.Copied{
				Columns: columns, For: repeat.Table, Keys: namedKeys(alone.Keys(ids), out, ids),
				Determined: namesOf(func(id ID) bool { return determined[id] }),
			})
		}
	}
	return grain
}

func namedKeys(keys []Key, out facts.Table, ids []ID) (named []facts.Key) {
	for _, key := range keys {
		names := make([]string, len(key.Columns))
		for i, id := range key.Columns {
			names[i] = out.Columns[slices.Index(ids, id)].Name
		}
		named = append(named, facts.Key{Columns: names, Nullable: key.Nullable})
	}
	return named
}

// hasUnlistedKey reports whether the list may lack a key: it is full, or a key's column comes twice.
func (*view) hasUnlistedKey(ids []ID, listed []facts.Key) bool {
	distinct := slices.Compact(slices.Sorted(slices.Values(ids)))
	return len(listed) == mostKeys || len(listed) > 0 && len(distinct) < len(ids)
}
