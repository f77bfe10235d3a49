package frames

import (
	"cmp"
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/facts"
)

// join pairs the rows of two frames.
type join struct {
	left, right         *shape
	leftKeys, rightKeys []*column
	// keepsLeft and keepsRight say whose rows stay without a match.
	keepsLeft, keepsRight bool
	// matchesNulls means that a null key may find a match.
	matchesNulls bool
}

// keeping reads a kind of join, and reports whether it is one that pairs rows.
func (j *join) keeping(how string) bool {
	j.keepsLeft = how == "left" || how == "full" || how == "outer"
	j.keepsRight = how == "right" || how == "full" || how == "outer"
	return j.keepsLeft || j.keepsRight || how == "inner" || how == "cross"
}

// sides returns the columns of each frame as they are after the join.
func (c *call) sides(j join) (left, right *shape) {
	missing := cause(c.at, "this join may find no match")
	side := func(s *shape, keys []*column, kept, padded bool) *shape {
		if !kept && !j.matchesNulls {
			s = s.withoutNulls(keys)
		}
		isKey := setOf(namesOf(keys))
		return s.each(func(col *column) *column {
			if isKey[col.Name] && !kept {
				col = col.sifted(cause(c.at, "whether this join keeps a null key is not known"))
			}
			if padded {
				col = col.orNull(missing)
			}
			return c.renewed(col)
		})
	}
	return side(j.left, j.leftKeys, j.keepsLeft, j.keepsRight), side(j.right, j.rightKeys, j.keepsRight, j.keepsLeft)
}

// mergedKey is the one column that stands for the i-th pair of keys.
func (c *call) mergedKey(j join, i int) *column {
	left, right := j.leftKeys[i], j.rightKeys[i]
	key := left
	switch {
	case j.keepsLeft && j.keepsRight:
		key = eitherColumn(left, right)
	case j.keepsRight:
		key = right
	case !j.keepsLeft && (!j.matchesNulls || right.Nulls == facts.NeverNull):
		key = left.withNulls(facts.NeverNull, nil).sifted(nil)
	}
	if key = c.renewed(key); !left.Type.Equal(right.Type) {
		key = key.withType(contract.Type{}, cause(c.at, "the type of a key is not known when the two sides differ"))
	}
	key.Name, key.label, key.unnamed, key.extent = left.Name, left.label, false, perRow
	return key
}

// beside puts the columns of two frames side by side, as new rows.
func beside(left, right *shape) *shape {
	s := newShape()
	s.columns, s.inputs = slices.Concat(left.columns, right.columns), joinInputs(left, right)
	s.open, s.why = left.open || right.open, cmp.Or(left.why, right.why)
	return s
}

// suffixed adds a suffix to the columns of s whose names are in other.
func (c *call) suffixed(s, other *shape, suffix string) *shape {
	return s.each(func(col *column) *column {
		if !other.has(col.Name) || suffix == "" {
			return col
		}
		col = col.clone()
		col.Name, col.label, col.At = col.Name+suffix, &label{}, c.at
		return col
	})
}

func namesOf(columns []*column) []string { return (&shape{columns: columns}).names() }

// stack puts frames one below another, matching columns by name. A column that
// a frame lacks is null there.
func (c *call) stack(parts []*shape, common func(...*column) contract.Type) *shape {
	s := newShape()
	missing := asScalar(none).withNulls(facts.NeverNull, nil).orNull(cause(c.at, "one of the frames joined here lacks this column"))
	seen := map[string]bool{}
	for _, part := range parts {
		s.inputs, s.open, s.why = joinInputs(s, part), s.open || part.open, cmp.Or(s.why, part.why)
		s.fromPandas = s.fromPandas || part.fromPandas
		for _, first := range part.columns {
			if seen[first.Name] {
				continue
			}
			seen[first.Name] = true
			c.step(len(parts))
			pieces := make([]*column, len(parts))
			for i, other := range parts {
				if k := other.position(first.Name); k >= 0 {
					pieces[i] = other.columns[k]
				} else if pieces[i] = missing; other.open {
					pieces[i] = mystery(first.Name, other.why)
				}
			}
			c.trace.picked(pieces)
			col := mixture(common(pieces...), pieces...)
			col.Name, col.label = first.Name, first.label
			s.columns = append(s.columns, c.stored(col, first.At))
		}
	}
	return s
}

// sameType is the type that columns share, apart from those that are all null.
func sameType(columns ...*column) contract.Type {
	t := contract.Of(contract.Null)
	for _, c := range columns {
		if t.Kind == contract.Null {
			t = c.Type
		} else if !c.is(contract.Null) && !t.Equal(c.Type) {
			return contract.Type{}
		}
	}
	return t
}

// framesArg reads a known, non-empty list of frames of some libraries.
func framesArg(v value, from ...library) ([]*shape, bool) {
	all, ok := items(v)
	parts := make([]*shape, len(all))
	for i := 0; ok && i < len(all); i++ {
		parts[i], ok = frameArg(all[i], from...)
	}
	return parts, ok && len(parts) > 0
}

// listed is the column that a library makes of a Python list. Integers count as Int64.
func (c *call) listed(v value) *column {
	all, ok := items(v)
	if _, isDict := v.(*dict); !ok || isDict {
		c.exposeValues(v)
		return mystery("", reason(v, c.at, "the values given to %s are not followed", c.title()))
	}
	parts := make([]*column, len(all))
	for i, item := range all {
		if parts[i] = asScalar(item); parts[i] == nil {
			c.expose(item)
			parts[i] = mystery("", cause(c.at, "the values given to %s are not followed", c.title()))
		}
	}
	if len(parts) == 0 {
		parts = append(parts, asScalar(none).withNulls(facts.NeverNull, nil))
	}
	col := mixture(sameType(parts...), parts...).detached()
	col.extent, col.weak = perRow, false
	return col
}

// fromDict builds a frame of a dictionary of columns.
func (c *call) fromDict(data value, convert func(value) *column) *shape {
	content, isDict := entriesOf(data)
	names, ok := texts(data)
	if !isDict || !ok {
		return nil
	}
	s := newShape()
	for i, name := range names {
		s.columns = append(s.columns, c.stored(c.named(convert(content.values[i]).detached(), name), name.at))
	}
	return s
}
