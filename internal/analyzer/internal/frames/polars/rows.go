package polars

import (
	"slices"

	"github.com/lakepact/lakepact/internal/analyzer/internal/frames"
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

// loosened is s in the rows that some test of results picks.
func loosened(c *frames.Call, s *frames.Shape, results []*frames.Column) *frames.Shape {
	why := frames.Because(c.At, "which rows %s keeps is not known", c.Title())
	return s.MapColumns(func(col *frames.Column) *frames.Column {
		if slices.ContainsFunc(results, func(r *frames.Column) bool { return !r.Traced || slices.Contains(r.Mentions, col.ID) }) {
			return col.Filtered(why).Doubted()
		}
		return col
	})
}

func removeRows(c *frames.Call) frames.Value {
	conditions := c.Stage(c.Shape()).RunAll(columnsOrValues(c, c.Rest))
	return c.FrameLike(loosened(c, c.Shape().Sampled(), conditions))
}

func dropNaNRows(c *frames.Call) frames.Value {
	columnsIn(c, "subset")
	return frames.SomeRows(c)
}

func filter(c *frames.Call) frames.Value {
	s, conditions := c.Shape(), columnsOrValues(c, c.Rest)
	for _, keyword := range c.Keywords {
		operands := []*frames.Expr{frames.ColumnExpr(Eager, keyword.Key), c.Operand(Eager, keyword.Value)}
		conditions = append(conditions, c.Deferred(Eager, operands, func(_ frames.Site, all []*frames.Column) *frames.Column {
			return compare(c, "==", all[0], all[1])
		}))
	}
	for _, condition := range c.Stage(s).RunAll(conditions) {
		s = s.Where(condition, c.Parens)
	}
	return c.FrameLike(s)
}

func dropNullRows(c *frames.Call) frames.Value {
	s := c.Shape()
	if frames.IsAbsent(c.Arg("subset")) {
		c.ReadShape(s)
		return c.FrameLike(s.WithoutNulls(s.Columns))
	}
	found, ok := selection(c, s, c.Given("subset"))
	if !ok {
		return c.FrameLike(s.Where(frames.UnknownColumns(nil), c.Parens))
	}
	return c.FrameLike(s.WithoutNulls(found))
}
