package pandas

import (
	"slices"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/frames"
	"github.com/lakepact/lakepact/internal/facts"
)

func defineReshapes(reg *frames.Registry) {
	const meltParams, tableParams = "id_vars value_vars var_name value_name", "values index columns aggfunc fill_value * observed sort"
	reg.Define("pandas.Frame", map[string]frames.Operation{
		"explode":     {Params: "column ignore_index", Run: inPlace(explode)},
		"melt":        {Params: meltParams, Run: melt},
		"pivot":       {Params: "* columns index values", Run: pivot},
		"pivot_table": {Params: tableParams, Run: pivot},
	})
	reg.Define("pandas", map[string]frames.Operation{
		"melt":        {Params: "frame " + meltParams, Run: asMethod(melt)},
		"pivot":       {Params: "frame * columns index values", Run: asMethod(pivot)},
		"pivot_table": {Params: "frame " + tableParams, Run: asMethod(pivot)},
		"get_dummies": {Params: "frame * columns prefix prefix_sep dummy_na drop_first dtype", Run: asMethod(dummies)},
	})
	reg.Define("pandas.Column", map[string]frames.Operation{"unstack": {Params: "* fill_value", Run: unstack}})
}

// dummies replaces some columns with others that the data names.
func dummies(c *frames.Call) frames.Value {
	names, ok := frames.NamesListed(c.Arg("columns"))
	if !ok {
		return nil
	}
	c.Expose(c.Self)
	return c.FrameLike(c.Drop(c.Shape(), names, true).Opened(c.Site().WhyNoNames()))
}

// unstack makes columns of the last level of an index.
func unstack(c *frames.Call) frames.Value {
	self := seriesArg(c)
	if len(self.Index) < 2 {
		return nil
	}
	c.Expose(self)
	return c.NewFrame(Frame, spread(c, shapeOf(c, self), self.Index[:len(self.Index)-1], false))
}

// spread has a row for each set of values of index, and columns that the data names.
func spread(c *frames.Call, from *frames.Shape, index []*frames.Column, dropna bool) *frames.Shape {
	why := c.Site().WhyNoNames()
	groups, s := groupsOf(c, from, index, false), frames.UnknownShape(why)
	s.Rows, s.IndexKind = groups.Rows, frames.KeyedIndex
	s.Index = frames.MapColumns(groups.Keys, func(key *frames.Column) *frames.Column {
		if OlderThan(c, 2) || !dropna && (key.Nulls != facts.NeverNull || mayHoldNaN(key)) {
			return c.Overwritten(key, why).Holding(key)
		}
		return c.Stored(key.Doubted().WithNulls(facts.NeverNull, nil), key.At).Holding(key)
	})
	return s
}

// meltedType is the type of one column that holds the values of several.
func meltedType(on []*frames.Column) contract.Type {
	t := stackedType(on...)
	isOther := func(col *frames.Column) bool {
		return !frames.IsWide(col.Type.Kind) || col.Storage != frames.PlainStorage
	}
	if !t.Known() && !slices.ContainsFunc(on, isOther) {
		return contract.Of(contract.Float64)
	}
	return t
}

func explode(c *frames.Call) *frames.Shape {
	lists, ok := c.LookupAll(c.Shape(), c.Arg("column"))
	if !ok {
		return nil
	}
	items := frames.MapColumns(lists, func(col *frames.Column) *frames.Column {
		return c.Stored(col.WithUnknownValues(c.Site().WhyNoType()), c.Parens)
	})
	s := c.Shape().Subset().With(items...)
	s.Rows = c.Unnested(c.Shape(), items)
	return s
}

func melt(c *frames.Call) frames.Value {
	from := c.Shape()
	kept, okKept := c.LookupAll(from, c.Arg("id_vars"))
	on, okOn := c.LookupAll(from, c.Arg("value_vars"))
	if frames.IsAbsent(c.Arg("value_vars")) {
		on, okOn = from.Without(frames.NamesOf(kept)...).Columns, true
		c.ReadShape(from)
	}
	name, okName := c.MadeColumn("var_name", "variable", contract.String)
	value, okValue := c.MadeColumn("value_name", "value", contract.Unknown)
	if from.Open || !okKept || !okOn || !okName || !okValue || len(on) == 0 {
		return nil
	}
	c.Trace.NamesBecomeValues(on)
	mixed := frames.Mixture(meltedType(on), on...)
	if !mixed.Type.Known() || OlderThan(c, 2) {
		mixed = mixed.WithUnknownValues(c.Site().WhyNoType())
	}
	mixed.Name, mixed.Label = value.Name, value.Label
	s, mixed := frames.NewShape(), c.Stored(mixed, c.Parens)
	s.Columns = append(frames.MapColumns(kept, func(col *frames.Column) *frames.Column { return c.Renewed(col).Holding(col) }), name, mixed)
	s.Rows = c.Unpivoted(from, on, name, mixed)
	return c.FrameLike(s.Distinct(c.At))
}

// pivot has a row for each index, and columns that the data names. Several values or functions would give those two levels.
func pivot(c *frames.Call) frames.Value {
	from := c.Shape()
	_, isOneValue := frames.AsText(c.Arg("values"))
	_, isOneLevel := frames.AsText(c.Arg("columns"))
	function, isName := c.Option("aggfunc", "mean")
	isName = isName || isFunction(c.Arg("aggfunc"))
	names, ok := frames.TextsOf(c.Arg("index"))
	if !isOneValue || !isOneLevel || !isName || !ok || len(names) == 0 {
		return nil
	}
	c.Expose(c.Self, c.Arg("aggfunc"))
	st, all := c.Stage(from), from.WithIndex()
	index, _ := c.LookupAll(all, c.Arg("index"))
	on, _ := c.LookupAll(all, c.Arg("columns"))
	values, _ := c.LookupAll(all, c.Arg("values"))
	st.Groups = slices.Concat(index, on)
	isTable := strings.HasSuffix(c.Name, "pivot_table")
	if isTable {
		st.NoteAggregate(function, c.Site(), values[0])
	}
	return c.FrameLike(spread(c, from, index, isTable))
}
