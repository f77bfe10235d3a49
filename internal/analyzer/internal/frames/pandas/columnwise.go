package pandas

import (
	"slices"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/frames"
	"github.com/lakepact/lakepact/internal/analyzer/internal/pyconst"
	"github.com/lakepact/lakepact/internal/facts"
)

// columnwise are the methods of a series that a frame applies to each of its columns.
var columnwise = frames.Words(`+ - * / == != < <= > >= add sub mul div abs isna isnull notna notnull clip
	shift diff pct_change cumsum cummax cummin ffill bfill interpolate`)

func defineColumnwise(reg *frames.Registry) {
	for names, method := range valueMethods() {
		for name := range strings.FieldsSeq(names) {
			if columnwise[name] {
				reg.Define("pandas.Frame", map[string]frames.Operation{name: {Params: method.Params, Run: onEachColumn(method.Run)}})
			}
		}
	}
	reg.Define("pandas.Frame", map[string]frames.Operation{
		"replace": {Params: "to_replace value * regex inplace", Run: inPlace(replaceInFrame)},
		"update":  {Params: "other *rest **", Run: overwriteValues},
		"where mask convert_dtypes infer_objects": {Params: "cond other", Run: func(c *frames.Call) frames.Value {
			c.Expose(c.ValuesAndSelf()...)
			return c.FrameLike(c.AllOverwritten(c.Shape(), frames.Because(c.At, "what %s does to the values is not followed", c.Title())))
		}},
	})
	reg.Define("pandas.Column", map[string]frames.Operation{"replace": {Params: "to_replace value * regex", Run: func(c *frames.Call) frames.Value {
		c.ExposeValues(c.Values()...)
		return mapSeries(c, func(_ frames.Site, col *frames.Column) *frames.Column {
			return replaced(c, col, c.Arg("to_replace"), c.Arg("value"))
		})
	}}})
}

// eachColumn is s with each column as change leaves its series. Any other result leaves only the name.
func eachColumn(c *frames.Call, s *frames.Shape, change func(*frames.Series) frames.Value) *frames.Shape {
	return s.MapColumns(func(col *frames.Column) *frames.Column {
		c.Read(col)
		changed := col.WithUnknownValues(frames.Because(c.At, "what %s does to the values is not followed", c.Title()))
		if result, ok := change(seriesIn(c, s, col.AsOperand())).(*frames.Series); ok && result.Rows == s.Rows {
			changed = result.Column()
		}
		return c.Stored(asNamed(changed, col), c.At)
	})
}

// onEachColumn is the row of a frame's method or operator whose other operands are scalars.
func onEachColumn(run func(*frames.Call) frames.Value) func(*frames.Call) frames.Value {
	return func(c *frames.Call) frames.Value {
		isSelf := func(v frames.Value) bool { f, ok := v.(*frames.Frame); return ok && f == c.Frame() }
		if slices.ContainsFunc(c.Values(), func(v frames.Value) bool { return frames.AsScalar(v) == nil && !isSelf(v) }) {
			return nil
		}
		return c.FrameLike(eachColumn(c, c.Shape(), func(col *frames.Series) frames.Value {
			one := on(c, col)
			one.Args = slices.Clone(c.Args)
			for i, arg := range c.Args {
				if isSelf(arg.Value) {
					one.Args[i].Value = col
				}
			}
			return run(one)
		}))
	}
}

func replaceInFrame(c *frames.Call) *frames.Shape {
	s, old, value := c.Shape(), c.Arg("to_replace"), c.Arg("value")
	c.Expose(c.Values()...)
	if c.FlagIs("inplace", true, false) {
		c.Overwrite(c.Self, frames.Because(c.At, changesViews))
	}
	entries, isDict := frames.EntriesOf(old)
	isByColumn := isDict && (value != nil || slices.ContainsFunc(entries.Values, func(v frames.Value) bool { return frames.OwnerOf(v) == "dict" }))
	return s.MapColumns(func(col *frames.Column) *frames.Column {
		own := old
		if isByColumn {
			i := slices.IndexFunc(entries.Keys, func(key frames.Value) bool { return frames.Identical(key, pyconst.String(col.Name)) })
			if i < 0 {
				return col
			}
			own = entries.Values[i]
		}
		c.Read(col)
		return c.Stored(asNamed(replaced(c, col.AsOperand(), own, value), col), c.At)
	})
}

// replaced keeps the type of a column if what is put in fits it, or if only text is replaced in a column of numbers.
func replaced(c *frames.Call, col *frames.Column, old, value frames.Value) *frames.Column {
	olds, news := listed(old), listed(value)
	if entries, ok := frames.EntriesOf(old); ok && value == nil {
		olds, news = entries.Keys, entries.Values
	}
	if _, areTexts := frames.TextsOf(olds); areTexts && frames.IsWide(col.Type.Kind) && col.Storage == frames.PlainStorage && frames.OwnerOf(value) != "dict" {
		return col
	}
	r := frames.Rule{Gives: frames.SameAsInput, Nulls: frames.NoNewNulls}
	for _, v := range news {
		given, isConstant := v.(frames.Constant)
		switch {
		case isNaN(v) && col.Is(contract.Float64):
			r.Nulls = frames.UnknownNulls
		case !isConstant || !common(col, frames.AsScalar(given)).Known():
			return unfollowed(c, col)
		}
	}
	// Before pandas 3, objects that are all NaN become floats.
	if col.Is(contract.String) && col.Nulls != facts.NeverNull && col.Storage != frames.ArrowStorage {
		return sinceVersion(c, 3, r.Apply(c.Site(), col))
	}
	return computedFrom(c, col, r.Apply(c.Site(), col))
}

// listed gives the items of a list, or else v itself.
func listed(v frames.Value) frames.Tuple {
	if items, ok := frames.ItemsOf(v); ok && frames.OwnerOf(v) == "list" {
		return items
	}
	return frames.Tuple{v}
}
