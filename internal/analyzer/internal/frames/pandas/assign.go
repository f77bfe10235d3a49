package pandas

import (
	"slices"

	"github.com/lakepact/lakepact/internal/analyzer/internal/frames"
	"github.com/lakepact/lakepact/internal/facts"
)

// withValues is s with a column set. A name that is already there keeps its label.
func withValues(c *frames.Call, s *frames.Shape, name frames.Constant, col *frames.Column, arg frames.Argument) *frames.Shape {
	col = c.Named(asNumPyStores(frames.RenamedTo(name.Text, col), arg.At), name)
	col.At = arg.At
	if old := s.Column(name.Text); old != nil && slices.Contains(col.Mentions, old.ID) {
		col.Label = old.Label
		c.Relabel(col.Label)
	}
	c.NoteReplaced(s, col)
	return s.With(c.Stored(col, arg.At))
}

// assigned is the column that a value makes in s. A series given to a frame
// with no rows brings its own, and every other column is then null.
func assigned(c *frames.Call, s *frames.Shape, v frames.Value) (*frames.Shape, *frames.Column) {
	given, isSeries := v.(*frames.Series)
	if s.Rows.None {
		return firstAssigned(c, s, v)
	}
	col := values(c, v, &frames.Series{Rows: s.Rows})
	if isSeries && given.Rows != s.Rows && !s.Rows.Covers(given.Rows) {
		why := frames.Because(c.At, "a series from other rows adds its own to an empty frame")
		col = col.Detached()
		s = s.MapColumns(func(other *frames.Column) *frames.Column {
			if other.Nulls != facts.NeverNull {
				return other
			}
			return asNumPyStores(other.WithNulls(facts.NullsUnknown, why), c.At)
		})
	}
	// Any series or list with other rows gives them to a frame that has none.
	if _, isList := v.(*frames.List); isList || isSeries && !s.Rows.Covers(given.Rows) {
		s = s.WithoutKeys()
	} else if !isSeries && frames.AsScalar(v) == nil {
		s = s.Unbounded()
	}
	return s, col
}

func setItem(c *frames.Call) frames.Value {
	names, ok := frames.TextsOf(c.Arg("key"))
	if !ok || len(names) == 0 || frames.OwnerOf(c.Arg("key")) == "tuple" {
		return nil
	}
	if _, several := c.Arg("key").(*frames.List); several {
		return c.SetShape(setSeveral(c, names))
	}
	s, col := assigned(c, c.Shape(), c.Arg("value"))
	return c.SetShape(withValues(c, s, names[0], col, c.Bound["value"]))
}

// firstAssigned is assigned for the frame that DataFrame() makes, which takes the rows of what it is given.
func firstAssigned(c *frames.Call, s *frames.Shape, v frames.Value) (*frames.Shape, *frames.Column) {
	why := frames.Because(c.At, "this frame has no rows yet")
	s = explained(s, why)
	s.Rows = &frames.Rows{}
	if _, isList := v.(*frames.List); isList {
		return s, values(c, v, nil)
	}
	given, isSeries := v.(*frames.Series)
	if !isSeries || given.Kind != Frame {
		c.ExposeValues(v)
		s.IndexKind = frames.UnknownIndex
		return s, frames.UnknownColumn("", why)
	}
	s.Rows, s.IndexKind = given.Rows, given.IndexKind
	if s.IndexKind == frames.KeyedIndex {
		s.IndexKind = frames.UnknownIndex // An empty series does not pass on its index.
	}
	return s, given.Column()
}

// setSeveral gives each name the column of the value that is in its place.
func setSeveral(c *frames.Call, names []frames.Constant) *frames.Shape {
	s, v := c.Shape(), c.Arg("value")
	c.Expose(v)
	from, isFrame := frames.FrameArg(v, Frame)
	parts, _ := v.(*frames.Series)
	for i, name := range names {
		var one frames.Value = frames.UnknownAt(c.At, "what this gives each of several columns is not followed")
		switch {
		case isFrame && c.KnowsOrder(from) && len(from.Columns) == len(names):
			one = seriesIn(c, from, from.Columns[i].AsOperand())
		case parts != nil && parts.Items == inParts{}, frames.AsScalar(v) != nil:
			one = v
		}
		next, col := assigned(c, s, one)
		s = withValues(c, next, name, col, c.Bound["value"])
	}
	return s
}

// setAttribute replaces the names, the index or a column that is there. Any other attribute is the object's own.
func setAttribute(c *frames.Call) frames.Value {
	s, v := c.Shape(), c.Arg("value")
	switch name, _ := frames.AsText(c.Arg("name")); {
	case name.Text == "columns":
		return c.SetShape(retitle(c, v))
	case name.Text == "index":
		c.ExposeValues(v)
		return c.SetShape(withUnknownIndex(c, s))
	case s.Has(name.Text) && !c.Libraries.Reserves(Frame.Frame, name.Text) && name.Text != c.Frame().Hides:
		label := c.Mention(s, name).Label
		s, col := assigned(c, s, v)
		col = c.Stored(asNumPyStores(frames.RenamedTo(name.Text, col), c.At), c.At)
		col.Label = label
		return c.SetShape(s.With(col))
	}
	return nil
}

// setCells is an assignment through loc or at. A label that is not there yet adds a row.
func setCells(c *frames.Call) frames.Value {
	s, why := c.Shape(), frames.Because(c.At, "the type of a column that is set in some rows is not known")
	parts, _ := c.Arg("key").(frames.Tuple)
	if len(parts) != 2 {
		return nil
	}
	names, ok := frames.TextsOf(parts[1])
	if !ok || frames.OwnerOf(parts[1]) == "tuple" {
		return nil
	}
	given := values(c, c.Arg("value"), &frames.Series{Rows: s.Rows})
	keepsRows := masked(c, s, frames.Argument{Value: parts[0]}) != nil
	if !keepsRows {
		c.Expose(c.Self, parts[0])
		c.Overwrite(c.Self, why)
		s = withUnknownIndex(c, c.AllOverwritten(s, why))
		s.Rows = &frames.Rows{}
	}
	for _, name := range names {
		col := given.WithUnknownValues(why)
		if _, isOne := frames.AsText(parts[1]); isOne && keepsRows {
			col = setWhere(c, s, name, parts[0], given, why)
		}
		c.OverwriteColumn(name.Text, frames.Because(c.At, changesViews))
		s = withValues(c, s, name, col, c.Bound["value"])
	}
	return c.SetShape(s)
}

// setWhere is a column once it has been given values in the rows that a mask or a slice picks.
func setWhere(c *frames.Call, s *frames.Shape, name frames.Constant, rows frames.Value, given *frames.Column, why *facts.Cause) *frames.Column {
	if !s.Has(name.Text) {
		return given.WithUnknownValues(why)
	}
	old, picked := c.Lookup(s, name), frames.UnknownColumn("", why)
	if mask, isMask := rows.(*frames.Series); isMask {
		picked = aligned(c, mask, s.Rows)
	}
	col := frames.Choose(common(old, given), picked, given, old, c.At)
	col.Storage = old.Storage
	return col
}

// overwriteValues is a change in place that keeps the names and the index.
func overwriteValues(c *frames.Call) frames.Value {
	why := frames.Because(c.At, "what this does to the values is not followed")
	c.Expose(c.ValuesAndSelf()...)
	c.Overwrite(c.Self, why)
	return c.SetShape(c.AllOverwritten(c.Shape(), why))
}

func popColumn(c *frames.Call) frames.Value {
	name, ok := frames.AsText(c.Arg("key"))
	if !ok {
		return nil
	}
	popped := seriesOf(c, c.Shape(), name)
	c.SetShape(c.Shape().Without(name.Text))
	return popped
}

func deleteColumn(c *frames.Call) frames.Value {
	if name, ok := frames.AsText(c.Arg("key")); ok {
		return c.SetShape(c.Drop(c.Shape(), []frames.Constant{name}, true))
	}
	return nil
}

func insertColumn(c *frames.Call) frames.Value {
	name, ok := frames.AsText(c.Arg("column"))
	i, isInt := frames.AsInt(c.Arg("loc"))
	if !ok || !isInt || i < 0 || i > len(c.Shape().Columns) || c.Shape().Has(name.Text) {
		return nil
	}
	s, col := assigned(c, c.Shape(), c.Arg("value"))
	added := withValues(c, s, name, col, c.Bound["value"]).Columns[len(s.Columns)]
	return c.SetShape(s.WithColumns(slices.Insert(slices.Clone(s.Columns), i, added)))
}

func assignColumns(c *frames.Call) frames.Value {
	result := c.NewFrame(Frame, c.Shape())
	for _, keyword := range c.Keywords {
		v := keyword.Value
		if _, isFunction := v.(*frames.Function); isFunction {
			v = c.CallOther(v, frames.Argument{Value: result})
		}
		s, col := assigned(c, result.Shape(), v)
		c.Set(&result.Cell, withValues(c, s, keyword.Key, col, keyword))
	}
	return result
}
