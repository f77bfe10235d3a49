package frames

import (
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/facts"
)

func polarsGroupBy(c *call) value {
	return view{"polars.GroupBy", c.self, c.outputs()}
}

// aggregate gives the keys of a grouping, then outputs. What is not one value becomes a list.
func (c *call) aggregate(outputs []output) value {
	st := c.stage(c.shape())
	c.noteScope(c.parens, st.shape)
	keys := st.results(c.self.(view).detail.([]output))
	st.keys = setOf(namesOf(keys))
	st.mayBeEmpty = !slices.ContainsFunc(keys, func(key *column) bool { return key.extent == perRow })
	if why := anyUnnamed(keys); why != nil {
		st.shape = st.shape.opened(why)
	}
	results := mapColumns(st.results(outputs), func(col *column) *column {
		r := rule{gives: listOf, nulls: never, reach: aggregate}
		if col.extent == single {
			return col.detached()
		} else if col.extent == unsureExtent {
			r = rule{}
		}
		listed := r.apply(c.site(), col)
		listed.At = col.At
		return listed
	})
	if anyUnnamed(keys) != nil {
		// A wildcard leaves out the keys, so any result may be missing.
		results = mapColumns(results, func(col *column) *column {
			if col.aliased {
				return col
			}
			return anonymous(anyUnnamed(keys))
		})
	}
	return c.like(c.storing(newShape(), slices.Concat(mapColumns(keys, (*column).detached), results)))
}

func groupLen(c *call) value {
	count, ok := c.made("name", "len", contract.UInt32)
	if !ok {
		return nil
	}
	count.extent, count.aliased = single, true
	return c.aggregate([]output{{argument{at: c.at}, fixed(polars, count)}})
}

// polarsKeys reads the keys of a join, which must be plain columns.
func (c *call) polarsKeys(left, right *shape, on ...string) (j join, ok bool) {
	j = join{left: left, right: right}
	leftKeys, okLeft := c.selection(left, c.given(append(slices.Clip(on), "left_on")...))
	rightKeys, okRight := c.selection(right, c.given(append(slices.Clip(on), "right_on")...))
	j.leftKeys, j.rightKeys = leftKeys, rightKeys
	c.noteScope(c.bound["right_on"].at, right)
	return j, okLeft && okRight && len(leftKeys) == len(rightKeys)
}

func polarsJoin(c *call) value {
	other, isFrame := frameArg(c.arg("other"), polars, polarsLazy)
	if !isFrame {
		c.expose(c.arg("other"))
		other = unknownShape(c.why())
	}
	j, ok := c.polarsKeys(c.shape(), other, "on")
	j.matchesNulls = !c.is("nulls_equal", false, false) || !c.is("join_nulls", false, false)
	how, _ := c.option("how", "inner")
	if how == "semi" || how == "anti" {
		j.keepsLeft = how == "anti"
		left, _ := c.sides(j)
		return c.like(beside(left, newShape()))
	}
	coalesce, known := c.flag("coalesce", how != "full" && how != "outer")
	if !ok || !known || !j.keeping(how) {
		return c.unknownLike()
	}
	left, right := c.sides(j)
	switch {
	case !coalesce:
	case how == "right":
		left = left.without(namesOf(j.leftKeys)...)
	default:
		right = right.without(namesOf(j.rightKeys)...)
		for i := range j.leftKeys {
			if j.keepsRight {
				left = left.with(c.mergedKey(j, i))
			}
		}
	}
	return c.polarsBeside(left, right)
}

func (c *call) polarsBeside(left, right *shape) value {
	suffix, known := c.option("suffix", "_right")
	if !known {
		return c.unknownLike()
	}
	if left.open {
		// A name may turn out to be the left frame's.
		right = right.each(func(col *column) *column {
			if left.has(col.Name) {
				return col
			}
			return c.stored(col.blurred(left.why), col.At)
		})
	}
	return c.like(beside(left, c.suffixed(right, left, suffix)).distinct(c.at))
}

func joinAsOf(c *call) value {
	other, isFrame := frameArg(c.arg("other"), polars, polarsLazy)
	if !isFrame {
		return nil
	}
	j, ok := c.polarsKeys(c.shape(), other, "on", "by")
	if j.keepsLeft = true; !ok {
		return nil
	}
	left, right := c.sides(j)
	return c.polarsBeside(left, right.without(namesOf(j.rightKeys)...))
}

func polarsConcat(c *call) value {
	switch how, _ := c.option("how", "vertical"); how {
	case "vertical", "diagonal":
		return c.polarsStack(c.arg("items"), sameType)
	case "vertical_relaxed", "diagonal_relaxed":
		return c.polarsStack(c.arg("items"), supertype)
	case "horizontal":
		parts, ok := framesArg(c.arg("items"), polars, polarsLazy)
		if !ok {
			return nil
		}
		s, why := newShape(), cause(c.at, "whether these frames have the same height is not known")
		for _, part := range parts {
			s = beside(s, part.each(func(col *column) *column {
				if col.Nulls == facts.NeverNull {
					col = col.withNulls(facts.NullsUnknown, why)
				}
				return c.renewed(col)
			}))
		}
		return c.newFrame(framesIn(c.values())[0].library, s.distinct(c.at))
	}
	return nil
}

func (c *call) polarsStack(frames value, common func(...*column) contract.Type) value {
	parts, ok := framesArg(frames, polars, polarsLazy)
	if !ok {
		return nil
	}
	return c.newFrame(framesIn(tuple{frames})[0].library, c.stack(parts, common))
}

// groupByTime groups by windows of a column, which then holds where each starts.
func groupByTime(c *call) value {
	name, ok := asText(c.arg("index_column"))
	if !ok {
		return nil
	}
	c.rest = c.given("group_by")
	starts := c.deferred(polars, []*expr{reference(polars, name)}, func(at site, all []*column) *column {
		return rule{gives: same, nulls: strict}.apply(at, all[0])
	})
	return view{"polars.GroupBy", c.self, append(c.outputs(), output{argument{at: name.at}, starts})}
}
