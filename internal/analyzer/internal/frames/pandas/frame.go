package pandas

import (
	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/frames"
	"github.com/lakepact/lakepact/internal/facts"
)

func defineFrames(reg *frames.Registry) {
	reg.Define("pandas.Frame", map[string]frames.Operation{
		"shape":       {Params: frames.Property, Run: frames.Dimensions},
		"empty":       {Params: frames.Property, Run: frames.GivesFlag},
		"__setitem__": {Params: "key value", Run: setItem},
		"__setattr__": {Params: "name value", Run: setAttribute},
		"__delitem__": {Params: "key", Run: deleteColumn},
		"insert":      {Params: "loc column value", Run: insertColumn},
		"pop":         {Params: "key", Run: popColumn},
		"copy":        {Params: "deep", Run: copyFrame},
		"pipe":        {Params: "*rest **", Run: pipeCopy},

		"assign": {Params: "**", Run: assignColumns},
		"astype": {Params: "dtype", Run: astypeFrame},
		"fillna": {Params: "value * inplace", Run: inPlace(fillFrame)},
		"round":  {Params: "decimals", Run: round},

		"dropna":             {Params: "* subset how thresh axis inplace ignore_index", Run: inPlace(dropna)},
		"query":              {Params: "expr * engine inplace", Run: inPlace(queryRows)},
		"sort_values":        {Params: "by * ascending kind na_position inplace ignore_index", Run: inPlace(sortRows)},
		"drop_duplicates":    {Params: "subset * keep inplace ignore_index", Run: inPlace(dropDuplicates)},
		"duplicated":         {Params: "subset keep", Run: duplicated},
		"nlargest nsmallest": {Params: "n columns keep", Run: inPlace(topRows)},
		"sort_index":         {Params: "* ascending inplace ignore_index", Run: inPlace(func(c *frames.Call) *frames.Shape { return c.Shape().Reordered() })},
		"head tail":          {Params: "n", Run: func(c *frames.Call) frames.Value { return asView(c, frames.FirstRows(c)) }},
		"sample":             {Params: "n frac replace weights random_state * ignore_index", Run: inPlace(sample)},
		"value_counts":       {Params: "subset * " + countParams, Run: countRows},
	})
}

// asMethod is the row of a function that does what a method of its parameter "frame" does.
func asMethod(run func(*frames.Call) frames.Value) func(*frames.Call) frames.Value {
	return func(c *frames.Call) frames.Value {
		if _, ok := frames.FrameArg(c.Arg("frame"), Frame); !ok {
			return nil
		}
		return run(on(c, c.Arg("frame")))
	}
}

// on is the call with another receiver.
func on(c *frames.Call, self frames.Value) *frames.Call {
	other := *c
	other.Self = self
	return &other
}

// isAcross reads axis=, and reports whether it is known.
func isAcross(c *frames.Call) (across, known bool) {
	axis, known := c.Option("axis", "0")
	return axis == "1" || axis == "columns", known
}

func copyFrame(c *frames.Call) frames.Value {
	copied := c.NewFrame(Frame, c.Shape())
	if !c.FlagIs("deep", true, true) {
		return asView(c, copied)
	}
	return copied
}

// inPlace is the row of a method that takes inplace, and perhaps ignore_index.
func inPlace(change func(*frames.Call) *frames.Shape) func(*frames.Call) frames.Value {
	return func(c *frames.Call) frames.Value {
		itself, known := c.Flag("inplace", false)
		recount, sure := c.Flag("ignore_index", false)
		if !known || !sure {
			return nil
		}
		s := change(c)
		if s != nil && recount {
			s = withFreshIndex(s)
		}
		if s == nil || !itself {
			return c.FrameLike(s)
		}
		return c.SetShape(s)
	}
}

// perColumn reads an argument that is one value for all columns or a dictionary of them.
func perColumn(c *frames.Call, arg frames.Value, strict bool, change func(*frames.Column, frames.Value) *frames.Column) *frames.Shape {
	s := c.Shape()
	apply := func(col *frames.Column, v frames.Value) *frames.Column {
		changed := inAnyUnit(c, asNumPyStores(change(col, v), c.At)).Clone()
		changed.Name, changed.Label, changed.Unnamed = col.Name, col.Label, false
		return c.Stored(changed, c.Parens)
	}
	mapping, isDict := frames.EntriesOf(arg)
	names, ok := frames.TextsOf(arg)
	if _, isScalar := arg.(frames.Constant); !isDict && (isScalar || frames.OwnerOf(arg) != "object" && frames.AsScalar(arg) != nil || typeOf(arg).Known()) {
		return s.MapColumns(func(col *frames.Column) *frames.Column { return apply(col.AsOperand(), arg) })
	}
	if !isDict || !ok {
		return nil
	}
	var changed []*frames.Column
	for i, name := range names {
		if strict || s.Has(name.Text) {
			changed = append(changed, apply(c.Lookup(s, name), mapping.Values[i]))
		}
	}
	return s.With(changed...)
}

func astypeFrame(c *frames.Call) frames.Value {
	return c.FrameLike(perColumn(c, c.Arg("dtype"), true, func(col *frames.Column, t frames.Value) *frames.Column { return converted(c, col, t) }))
}

func fillFrame(c *frames.Call) *frames.Shape {
	if c.FlagIs("inplace", true, false) {
		c.Overwrite(c.Self, frames.Because(c.At, changesViews))
	}
	return perColumn(c, c.Arg("value"), false, func(col *frames.Column, fill frames.Value) *frames.Column {
		if col.Nulls == facts.NeverNull && !mayHoldNaN(col) {
			return col
		}
		checkFiller(c, col, fill)
		return fillNulls(c.Site(), []*frames.Column{col, aligned(c, fill, c.Shape().Rows)})
	})
}

func round(c *frames.Call) frames.Value {
	return c.FrameLike(c.Shape().MapColumns(func(col *frames.Column) *frames.Column {
		if kind := col.Type.Kind; !kind.IsNumber() && kind != contract.Unknown {
			return col
		}
		rounded := c.Stored(frames.Rule{Gives: frames.SameIf(frames.IsPlainNumber), Nulls: frames.NoNewNulls}.Apply(c.Site(), col), col.At)
		if n, known := frames.AsInt(c.Arg("decimals")); col.Type.Kind.IsInteger() && (known && n >= 0 || c.Arg("decimals") == nil) {
			return rounded.Holding(col)
		}
		return rounded
	}))
}

// pipeCopy allows for both versions: newer pandas passes a copy, and older pandas the frame itself.
func pipeCopy(c *frames.Call) frames.Value {
	copied := c.NewFrame(Frame, c.Shape())
	copied.MayBe(&c.Frame().Cell)
	return frames.Pipe(on(c, copied))
}
