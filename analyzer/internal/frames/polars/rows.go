package polars

import (
	"slices"

	"github.com/lakepact/lakepact/analyzer/internal/frames"
	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/facts"
)

// withKeys adds what a method of col says of keys to its result.
func withKeys(c *frames.Call, at frames.Site, col, result *frames.Column) *frames.Column {
	st := at.Stage
	if frames.OwnerOf(c.Self) != Eager.Expr {
		return result
	}
	st.NoteAggregate(c.Name, at, col)
	switch {
	case c.Name == "unique":
		return result.AsDistinct()
	case col.Extent != frames.PerRow:
	case c.Name == "is_unique" || c.Name == "is_first_distinct" || c.Name == "is_last_distinct":
		return st.OncePer(result, true, col)
	case c.Name == "is_duplicated":
		return st.OncePer(result, false, col)
	case c.Name == "cum_count" && col.Nulls == facts.NeverNull:
		return st.Numbered(result, 1)
	}
	return result
}

// mayAddRows reports whether a result may be longer than its frame, whose one row select would then repeat.
func mayAddRows(col *frames.Column) bool {
	return col.Extent != frames.PerRow && col.Extent != frames.OneValue && !col.IsNumbering()
}

// unlessFilled is col after its nulls were filled, which leaves one that has none as it is.
func unlessFilled(col, filled *frames.Column) *frames.Column {
	if col.Nulls == facts.NeverNull && col.Type.Equal(filled.Type) {
		return filled.Holding(col)
	}
	return filled
}

// columnsIn finds the columns that a method orders or thins rows by. Without any, it uses all.
func columnsIn(c *frames.Call, param string) ([]*frames.Column, bool) {
	if len(c.Given(param)) == 0 {
		c.ReadShape(c.Shape())
	}
	return selection(c, c.Shape(), c.Given(param))
}

func sortRows(c *frames.Call) frames.Value {
	columnsIn(c, "by")
	return c.FrameLike(c.Shape().Reordered())
}

func topRows(c *frames.Call) frames.Value {
	columnsIn(c, "by")
	return c.FrameLike(c.Shape().AtMost(c.Arg("k")))
}

func uniqueRows(c *frames.Call) frames.Value {
	switch found, ok := columnsIn(c, "subset"); {
	case frames.IsAbsent(c.Arg("subset")):
		return c.FrameLike(c.Deduplicated(c.Shape()))
	case ok && len(found) > 0:
		return c.FrameLike(c.Shape().OnePer(found))
	}
	return frames.SomeRows(c)
}

func sample(c *frames.Call) frames.Value {
	if !c.FlagIs("with_replacement", false, false) {
		return c.FrameLike(c.Shape().Subset())
	}
	return frames.SomeRows(c)
}

// groupHead gives the first or last rows of each group, with the keys in front.
func groupHead(c *frames.Call) frames.Value {
	s, by := c.Shape(), c.Self.(frames.View).Detail.(grouping)
	keys := evaluate(c.Stage(s), by.keys)
	n, known := frames.AsInt(c.Arg("n"))
	isComputed := func(key *frames.Column) bool { return key.ID == 0 || key.Aliased }
	if by.windows || len(keys) == 0 || slices.ContainsFunc(keys, isComputed) || c.Arg("n") != nil && (!known || n < 1) {
		return nil
	}
	front := frames.MapColumns(keys, func(key *frames.Column) *frames.Column { return c.Stored(key, key.At) })
	s = s.AtMostPer(c.Arg("n"), keys)
	return c.FrameLike(s.WithColumns(slices.Concat(front, s.Without(frames.NamesOf(keys)...).Columns)).Distinct(c.At))
}

func valueCounts(c *frames.Call) frames.Value {
	self := c.Self.(*frames.Series)
	count, ok := c.MadeColumn("name", "count", contract.UInt32)
	if !ok || self.Column().Unnamed {
		return nil
	}
	groups, s := c.Group(&frames.Shape{Rows: self.Rows}, []*frames.Column{self.Column()}), frames.NewShape()
	s.Rows, s.Columns = groups.Rows, []*frames.Column{c.Stored(groups.Keys[0], c.At), c.Stored(groups.Aggregated(count), c.At)}
	return c.NewFrame(Eager, s.Distinct(c.At))
}

// seriesTotal is the sum or the mean of a series, as a Python value whose type is not followed.
func seriesTotal(c *frames.Call) frames.Value {
	self := c.Self.(*frames.Series)
	c.Stage(&frames.Shape{Rows: self.Rows}).NoteAggregate(c.Name, c.Site(), self.Column())
	return frames.Scalar{Column: frames.Rule{Reach: frames.Aggregate}.Apply(c.Site(), self.Column()).Detached()}
}

// pivot has a row for each index, and other columns that the data names.
func pivot(c *frames.Call) frames.Value {
	from := c.Shape()
	index, okIndex := selection(c, from, c.Given("index"))
	if !okIndex || len(index) == 0 {
		return nil
	}
	c.Expose(append(c.Values(), c.Self)...)
	st := c.Stage(from)
	on, okOn := selection(c, from, c.Given("on"))
	values, _ := selection(c, from, c.Given("values"))
	st.Groups = slices.Concat(index, on)
	if function, _ := c.Option("aggregate_function", ""); okOn {
		for _, col := range values {
			st.NoteAggregate(function, c.Site(), col)
		}
	}
	groups, s := c.Group(from, index), frames.UnknownShape(frames.Because(c.At, "%s takes its columns from the data", c.Title()))
	s.Rows, s.IndexKind = groups.Rows, frames.CountedIndex
	s.Columns = frames.MapColumns(groups.Keys, func(key *frames.Column) *frames.Column { return c.Stored(key, key.At) })
	return c.FrameLike(s.Distinct(c.At))
}
