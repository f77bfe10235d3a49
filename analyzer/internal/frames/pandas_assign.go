package frames

import (
	"regexp"
	"slices"

	"github.com/lakepact/lakepact/internal/facts"
)

// withValues is s with a column set. A name that is already there keeps its label.
func (c *call) withValues(s *shape, name constant, col *column, arg argument) *shape {
	col = c.named(numpyHolds(renamedTo(name.text, col), arg.at), name)
	if col.At = arg.at; s.has(name.text) && slices.Contains(col.mentions, s.columns[s.position(name.text)].id) {
		col.label = s.columns[s.position(name.text)].label
		c.relabel(col.label)
	}
	return s.with(c.stored(col, arg.at))
}

// relabel ties the name that was just defined to one that was there.
func (c *call) relabel(l *label) {
	if n := len(c.uses); n > 0 && c.uses[n-1].Defines && l != nil {
		c.uses[n-1].label, c.uses[n-1].Input, c.uses[n-1].Defines = l, l.input, false
	}
}

// assigned is the column that a value makes in s. A series given to a frame
// with no rows brings its own, and every other column is then null.
func (c *call) assigned(s *shape, v value) (*shape, *column) {
	given, isSeries := v.(*series)
	col := c.pandasValues(v, &series{rows: s.rows})
	if isSeries && given.rows != s.rows && !s.rows.covers(given.rows) {
		why := cause(c.at, "a series from other rows adds its own to an empty frame")
		col = col.detached()
		s = s.each(func(other *column) *column {
			if other.Nulls != facts.NeverNull {
				return other
			}
			return numpyHolds(other.withNulls(facts.NullsUnknown, why), c.at)
		})
	}
	return s, col
}

func pandasSetItem(c *call) value {
	names, ok := texts(c.arg("key"))
	if !ok || ownerOf(c.arg("key")) == "tuple" {
		return nil
	}
	s, v := c.shape(), c.arg("value")
	if _, several := c.arg("key").(*list); several {
		c.expose(v)
		v = lost(c.at, "setting several columns at once is not followed")
	}
	s, col := c.assigned(s, v)
	for _, name := range names {
		s = c.withValues(s, name, col, c.bound["value"])
	}
	return c.become(s)
}

func locSetItem(c *call) value {
	s := c.shape()
	parts, _ := c.arg("key").(tuple)
	if len(parts) != 2 || c.masked(s, argument{value: parts[0]}) == nil {
		return nil
	}
	name, ok := asText(parts[1])
	if !ok {
		return nil
	}
	given, why := c.pandasValues(c.arg("value"), &series{rows: s.rows}), cause(c.at, "the type of a column that is set in some rows is not known")
	col := given.blurred(why)
	if mask, isMask := parts[0].(*series); isMask && s.has(name.text) {
		old := c.lookup(s, name)
		col = choice(pandasCommon(old, given), c.aligned(mask, s.rows), given, old, c.at)
		col.backing = old.backing
	}
	c.overwriteColumns(c.frame().memory, func(other string) bool { return other == name.text },
		cause(c.at, "before pandas 3, this also changes the views of its frame"), []*cell{&c.frame().cell})
	return c.become(c.withValues(s, name, col, c.bound["value"]))
}

// respellIndex applies a string method to each of a frame's names.
func respellIndex(c *call) value {
	// pandas 1 takes what is to be replaced for a regular expression.
	if old, _ := asText(c.arg("old")); c.name == "replace" && c.pandasBefore(2) && regexp.QuoteMeta(old.text) != old.text {
		return nil
	}
	names := slices.Clone(c.self.(view).detail.(tuple))
	for i, name := range names {
		names[i] = c.with(method{name, c.name, c.at}, c.args...)
	}
	return view{"pandas.Index", nil, names}
}

func setColumnNames(c *call) value {
	if name, _ := asText(c.arg("name")); name.text != "columns" {
		return nil
	}
	return c.become(c.retitle(c.shape(), c.arg("value")))
}

func deleteColumn(c *call) value {
	if name, ok := asText(c.arg("key")); ok {
		return c.become(c.drop(c.shape(), []constant{name}, true))
	}
	return nil
}

func insertColumn(c *call) value {
	name, ok := asText(c.arg("column"))
	i, isInt := asInt(c.arg("loc"))
	if !ok || !isInt || i < 0 || i > len(c.shape().columns) || c.shape().has(name.text) {
		return nil
	}
	s, col := c.assigned(c.shape(), c.arg("value"))
	added := c.withValues(s, name, col, c.bound["value"]).columns[len(s.columns)]
	return c.become(s.holding(slices.Insert(slices.Clone(s.columns), i, added)))
}

func assignColumns(c *call) value {
	result := c.newFrame(pandas, c.shape())
	for _, keyword := range c.keywords {
		v := keyword.value
		if _, isFunction := v.(*function); isFunction {
			v = c.with(v, argument{value: result})
		}
		s, col := c.assigned(result.shape(), v)
		c.set(&result.cell, c.withValues(s, keyword.key, col, keyword))
	}
	return result
}
