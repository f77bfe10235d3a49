package frames

import (
	"cmp"
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/facts"
)

// Join pairs the rows of two frames.
type Join struct {
	Left, Right         *Shape
	LeftKeys, RightKeys []*Column
	// KeepsLeft and KeepsRight say whose rows stay without a match.
	KeepsLeft, KeepsRight bool
	// MatchesNulls means that a null key may find a match.
	MatchesNulls bool
	// ReadsText means that text may be converted to match a timestamp.
	ReadsText bool
	Match     Match
	// uniqueLeft and uniqueRight mean that the join fails if that side's keys repeat.
	uniqueLeft, uniqueRight bool
}

// SetKind reads a kind of join, and reports whether it is one that pairs rows.
func (j *Join) SetKind(how string) bool {
	j.Match = EqualKeys
	j.KeepsLeft = how == "left" || how == "full" || how == "outer"
	j.KeepsRight = how == "right" || how == "full" || how == "outer"
	return j.KeepsLeft || j.KeepsRight || how == "inner" || how == "cross"
}

// JoinSides returns the columns of each frame as they are after the join.
func (c *Call) JoinSides(j Join) (left, right *Shape) {
	c.checkJoin(j)
	for i, key := range j.LeftKeys {
		if i < len(j.RightKeys) && key.Name == j.RightKeys[i].Name {
			c.noteAlike(key, j.RightKeys[i])
		}
	}
	missing := Because(c.At, "this join may find no match")
	side := func(s *Shape, keys, others []*Column, kept, padded bool) *Shape {
		if !kept && !j.MatchesNulls {
			s = s.WithoutNulls(keys)
		}
		isKey := SetOf(NamesOf(keys))
		return s.MapColumns(func(col *Column) *Column {
			if isKey[col.Name] && !kept {
				col = col.Filtered(Because(c.At, "whether this join keeps a null key is not known"))
			}
			for i, key := range keys {
				if !kept && len(others) == len(keys) && key.ID == col.ID {
					col = col.matchedWith(others[i])
				}
				col = col.Beside(key, Proof{})
			}
			if padded {
				col = col.OrNull(missing)
			}
			return c.Renewed(col)
		})
	}
	left, right = side(j.Left, j.LeftKeys, j.RightKeys, j.KeepsLeft, j.KeepsRight), side(j.Right, j.RightKeys, j.LeftKeys, j.KeepsRight, j.KeepsLeft)
	rows := c.joinKeys(j, left, right)
	left.Rows, right.Rows = rows, rows
	c.noteUnmatched(j, j.Left, left, j.KeepsRight)
	c.noteUnmatched(j, j.Right, right, j.KeepsLeft)
	return left, right
}

// MergedKey is the one column that stands for the i-th pair of keys.
func (c *Call) MergedKey(j Join, i int) *Column {
	left, right := j.LeftKeys[i], j.RightKeys[i]
	key := left
	switch {
	case j.KeepsLeft && j.KeepsRight:
		key = eitherColumn(left, right)
	case j.KeepsRight:
		key = right
	case !j.KeepsLeft && (!j.MatchesNulls || right.Nulls == facts.NeverNull):
		key = left.WithNulls(facts.NeverNull, nil).Filtered(nil)
	}
	if !j.KeepsLeft && !j.KeepsRight {
		key = key.matchedWith(right).Doubted()
	}
	key = c.Renewed(key)
	if !left.Type.Equal(right.Type) {
		key = key.WithType(contract.Type{}, Because(c.At, "the type of a key is not known when the two sides differ"))
	}
	key.Name, key.Label, key.Unnamed, key.Extent = left.Name, left.Label, false, PerRow
	if c.merged != nil {
		key.formula = c.merged[i]
	}
	return key
}

// Beside puts the columns of two frames side by side, as new rows unless they are the sides of a join.
func Beside(left, right *Shape) *Shape {
	s := NewShape()
	if left.Rows == right.Rows {
		s.Rows = left.Rows
	}
	s.Columns, s.Inputs = slices.Concat(left.Columns, right.Columns), joinInputs(left, right)
	s.Open, s.Why, s.Others = left.Open || right.Open, cmp.Or(left.Why, right.Why), othersOf(left, right)
	return s
}

// Suffixed adds a suffix to the columns of s whose names are in other.
func (c *Call) Suffixed(s, other *Shape, suffix string) *Shape {
	return s.MapColumns(func(col *Column) *Column {
		if !other.Has(col.Name) || suffix == "" {
			return col
		}
		col = col.Clone()
		col.Name, col.Label, col.At = col.Name+suffix, &Label{}, c.At
		return col
	})
}

// NamesOf returns the names of columns.
func NamesOf(columns []*Column) []string { return (&Shape{Columns: columns}).Names() }

// Stack puts frames one below another, matching columns by name. A column that
// a frame lacks is null there.
func (c *Call) Stack(parts []*Shape, common func(...*Column) contract.Type) *Shape {
	s := NewShape()
	s.Others = othersOf(parts...)
	missing := Missing(Because(c.At, "one of the frames joined here lacks this column"))
	seen := map[string]bool{}
	for _, part := range parts {
		s.Inputs, s.Open, s.Why = joinInputs(s, part), s.Open || part.Open, cmp.Or(s.Why, part.Why)
		s.HasMetadata = s.HasMetadata || part.HasMetadata
		for _, first := range part.Columns {
			if seen[first.Name] {
				continue
			}
			seen[first.Name] = true
			c.Step(len(parts))
			pieces := make([]*Column, len(parts))
			for i, other := range parts {
				if k := other.Position(first.Name); k >= 0 {
					pieces[i] = other.Columns[k]
				} else if other.Open {
					// That frame may have a column of this name, which no rename can reach.
					c.Trace.escape([]*Column{first})
					pieces[i] = UnknownColumn(first.Name, other.Why)
				} else {
					pieces[i] = missing
				}
			}
			c.Trace.Picked(pieces)
			c.noteAlike(pieces...)
			col := Mixture(common(pieces...), pieces...)
			col.Name, col.Label = first.Name, first.Label
			s.Columns = append(s.Columns, c.Stored(col, first.At))
		}
	}
	c.stackKeys(s, parts)
	return s
}

// SameType is the type that columns share, apart from those that are all null.
func SameType(columns ...*Column) contract.Type {
	t := contract.Of(contract.Null)
	for _, c := range columns {
		if t.Kind == contract.Null {
			t = c.Type
		} else if !c.Is(contract.Null) && !t.Equal(c.Type) {
			return contract.Type{}
		}
	}
	return t
}
