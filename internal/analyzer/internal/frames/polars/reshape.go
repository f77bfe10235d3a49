package polars

import (
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/frames"
	"github.com/lakepact/lakepact/internal/facts"
)

func defineReshaping(reg *frames.Registry) {
	reg.Define("polars.Frame", map[string]frames.Operation{
		"explode":    {Params: "*rest columns empty_as_null keep_nulls", Run: explode},
		"unnest":     {Params: "*rest columns separator", Run: unnest},
		"unpivot":    {Params: "on * index variable_name value_name", Run: unpivot},
		"pivot":      {Params: "on on_columns * index values aggregate_function maintain_order sort_columns separator", Run: pivot},
		"to_dummies": {Params: "columns * separator drop_first drop_nulls", Run: toDummies},
		"upsample":   {Params: "time_column * every group_by maintain_order", Run: upsample},
	})
}

func explode(c *frames.Call) frames.Value {
	found, ok := selection(c, c.Shape(), c.Given("columns"))
	if !ok {
		return nil
	}
	items := frames.MapColumns(found, func(col *frames.Column) *frames.Column {
		return c.Stored(frames.Rule{Gives: frames.ElementOf}.Apply(c.Site(), col), c.Parens)
	})
	s := c.Shape().With(items...)
	s.Rows = c.Unnested(c.Shape(), items)
	return c.FrameLike(s)
}

// unnest leaves the frame open where a struct's fields are not known.
func unnest(c *frames.Call) frames.Value {
	found, ok := selection(c, c.Shape(), c.Given("columns"))
	separator, known := c.Option("separator", "")
	if !ok || !known || len(found) == 0 {
		return nil
	}
	s, nested := c.Shape().WithColumns(nil), frames.SetOf(frames.NamesOf(found))
	for _, col := range c.Shape().Columns {
		switch {
		case !nested[col.Name]:
			s.Columns = append(s.Columns, col)
			continue
		case !col.Is(contract.Struct):
			s = s.Opened(frames.Reason(frames.Unknown{Why: col.Why}, c.At, "the fields of %q are not known", col.Name))
			continue
		}
		prefix := ""
		if !frames.IsAbsent(c.Arg("separator")) {
			prefix = col.Name + separator
		}
		for _, field := range col.Type.Fields {
			s.Columns = append(s.Columns, c.Stored(frames.RenamedTo(prefix+field.Name, fieldOf(col, field.Name, c.Site())), c.Parens))
		}
	}
	return c.FrameLike(s.Distinct(c.At))
}

func unpivot(c *frames.Call) frames.Value {
	index, okIndex := selection(c, c.Shape(), c.Given("index"))
	on, okOn := selection(c, c.Shape(), c.Given("on"))
	variable, okVariable := c.MadeColumn("variable_name", "variable", contract.String)
	values, okValue := c.MadeColumn("value_name", "value", contract.Unknown)
	if frames.IsAbsent(c.Arg("on")) {
		on, okOn = c.Shape().Without(frames.NamesOf(index)...).Columns, !c.Shape().Open
		c.ReadShape(c.Shape())
	}
	if !okIndex || !okVariable || !okValue || okOn && len(on) == 0 {
		return nil
	}
	c.Trace.NamesBecomeValues(on)
	mixed := frames.UnknownColumn("", frames.Reason(c.Self, c.At, "which columns %s takes is not known", c.Title()))
	if okOn {
		mixed = frames.Mixture(supertypeOrText(on...), on...)
	} else {
		c.Expose(c.Self)
	}
	mixed.Name, mixed.Label = values.Name, values.Label
	s, mixed := frames.NewShape(), c.Stored(mixed, c.Parens)
	s.Columns = append(frames.MapColumns(index, func(col *frames.Column) *frames.Column { return c.Renewed(col).Holding(col) }), variable, mixed)
	if okOn {
		s.Rows = c.Unpivoted(c.Shape(), on, variable, mixed)
	}
	return c.FrameLike(s.Distinct(c.At))
}

// pivot has a row for each index, and other columns that the data names unless the call lists them.
func pivot(c *frames.Call) frames.Value {
	from := c.Shape()
	index, okIndex := selection(c, from, c.Given("index"))
	on, okOn := selection(c, from, c.Given("on"))
	values, okValues := selection(c, from, c.Given("values"))
	if frames.IsAbsent(c.Arg("index")) {
		index, okIndex = from.Without(frames.NamesOf(slices.Concat(on, values))...).Columns, okOn && okValues && !from.Open
	}
	if !okIndex || len(index) == 0 {
		return nil
	}
	c.Expose(c.ValuesAndSelf()...)
	st := c.Stage(from)
	st.Groups = slices.Concat(index, on)
	function, _ := c.Option("aggregate_function", "first")
	if okOn {
		for _, col := range values {
			st.NoteAggregate(function, c.Site(), col)
		}
	}
	groups, s := c.Group(from, index), frames.NewShape()
	s.Rows = groups.Rows
	s.Columns = c.StoredAll(groups.Keys)
	names, listed := frames.TextsOf(c.Arg("on_columns"))
	if !listed || !okOn || !okValues || len(on) != 1 || len(values) != 1 || c.Arg("sort_columns") != nil {
		return c.FrameLike(s.Opened(c.Site().WhyNoNames()).Distinct(c.At))
	}
	r := frames.Rule{Gives: rules[function].Gives, Reach: frames.Aggregate}
	for _, name := range names {
		s.Columns = append(s.Columns, c.Stored(frames.RenamedTo(name.Text, groups.Aggregated(r.Apply(c.Site(), values[0]))), name.At))
	}
	return c.FrameLike(s.Distinct(c.At))
}

func toDummies(c *frames.Call) frames.Value {
	found, ok := selection(c, c.Shape(), c.Given("columns"))
	if !ok || len(found) == 0 {
		return nil
	}
	c.Trace.NamesBecomeValues(found)
	return c.FrameLike(c.Shape().Without(frames.NamesOf(found)...).Opened(c.Site().WhyNoNames()))
}

// upsample adds rows that hold only a time. That column moves to the front unless there are groups.
func upsample(c *frames.Call) frames.Value {
	from := c.Shape()
	times, okTimes := selection(c, from, c.Given("time_column"))
	keys, okKeys := selection(c, from, c.Given("group_by"))
	if !okTimes || !okKeys || len(times) != 1 {
		return nil
	}
	s := from.MapColumns(func(col *frames.Column) *frames.Column {
		switch {
		case col.Name == times[0].Name:
			col = frames.Rule{Gives: frames.SameAsInput, Reach: frames.Resizing}.Apply(c.Site(), col)
		case slices.Contains(frames.NamesOf(keys), col.Name):
			col = col.WithNulls(facts.NullsUnknown, frames.Because(c.At, "whether %s fills its keys is not known", c.Title()))
		default:
			col = col.OrNull(frames.Because(c.At, "the rows that %s adds are null", c.Title()))
		}
		return c.Renewed(col)
	})
	if i := s.Position(times[0].Name); len(keys) == 0 && i >= 0 {
		s = s.WithColumns(slices.Concat(s.Columns[i:i+1], s.Without(times[0].Name).Columns))
	}
	s.Rows = &frames.Rows{}
	return c.FrameLike(s)
}
