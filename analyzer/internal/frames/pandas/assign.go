package pandas

import (
	"regexp"
	"slices"

	"github.com/lakepact/lakepact/analyzer/internal/frames"
	"github.com/lakepact/lakepact/internal/facts"
)

// withValues is s with a column set. A name that is already there keeps its label.
func withValues(c *frames.Call, s *frames.Shape, name frames.Constant, col *frames.Column, arg frames.Argument) *frames.Shape {
	col = c.Named(asNumPyStores(frames.RenamedTo(name.Text, col), arg.At), name)
	col.At = arg.At
	if s.Has(name.Text) && slices.Contains(col.Mentions, s.Columns[s.Position(name.Text)].ID) {
		col.Label = s.Columns[s.Position(name.Text)].Label
		c.Relabel(col.Label)
	}
	return s.With(c.Stored(col, arg.At))
}

// assigned is the column that a value makes in s. A series given to a frame
// with no rows brings its own, and every other column is then null.
func assigned(c *frames.Call, s *frames.Shape, v frames.Value) (*frames.Shape, *frames.Column) {
	given, isSeries := v.(*frames.Series)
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
	if !ok || frames.OwnerOf(c.Arg("key")) == "tuple" {
		return nil
	}
	s, v := c.Shape(), c.Arg("value")
	if _, several := c.Arg("key").(*frames.List); several {
		c.Expose(v)
		v = frames.UnknownAt(c.At, "setting several columns at once is not followed")
	}
	s, col := assigned(c, s, v)
	for _, name := range names {
		s = withValues(c, s, name, col, c.Bound["value"])
	}
	return c.SetShape(s)
}

func locSetItem(c *frames.Call) frames.Value {
	s := c.Shape()
	parts, _ := c.Arg("key").(frames.Tuple)
	if len(parts) != 2 || masked(c, s, frames.Argument{Value: parts[0]}) == nil {
		return nil
	}
	name, ok := frames.AsText(parts[1])
	if !ok {
		return nil
	}
	given, why := values(c, c.Arg("value"), &frames.Series{Rows: s.Rows}), frames.Because(c.At, "the type of a column that is set in some rows is not known")
	col := given.WithUnknownValues(why)
	if mask, isMask := parts[0].(*frames.Series); isMask && s.Has(name.Text) {
		old := c.Lookup(s, name)
		col = frames.Choose(common(old, given), aligned(c, mask, s.Rows), given, old, c.At)
		col.Storage = old.Storage
	}
	c.OverwriteColumn(name.Text, frames.Because(c.At, "before pandas 3, this also changes the views of its frame"))
	return c.SetShape(withValues(c, s, name, col, c.Bound["value"]))
}

// respellIndex applies a string method to each of a frame's names.
func respellIndex(c *frames.Call) frames.Value {
	// pandas 1 takes what is to be replaced for a regular expression.
	if old, _ := frames.AsText(c.Arg("old")); c.Name == "replace" && OlderThan(c, 2) && regexp.QuoteMeta(old.Text) != old.Text {
		return nil
	}
	names := slices.Clone(c.Self.(frames.View).Detail.(frames.Tuple))
	for i, name := range names {
		names[i] = c.CallOther(frames.Method{Self: name, Name: c.Name, At: c.At}, c.Args...)
	}
	return frames.View{Owner: "pandas.Index", Of: nil, Detail: names}
}

func setColumnNames(c *frames.Call) frames.Value {
	if name, _ := frames.AsText(c.Arg("name")); name.Text != "columns" {
		return nil
	}
	return c.SetShape(c.Retitle(c.Shape(), c.Arg("value")))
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
