package pandas

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/analyzer/internal/frames"
	"github.com/lakepact/lakepact/analyzer/internal/pyconst"
	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/facts"
)

func defineNames(reg *frames.Registry) {
	reg.Define("pandas.Frame", map[string]frames.Operation{
		"columns":               {Params: frames.Property, Run: columnIndex},
		"rename":                {Params: "mapper * columns axis inplace errors", Run: inPlace(rename)},
		"drop":                  {Params: "labels * axis index columns inplace errors", Run: inPlace(drop)},
		"add_prefix add_suffix": {Params: "affix", Run: addAffix},
		"set_axis":              {Params: "labels * axis", Run: setAxis},
		"filter":                {Params: "items like * axis", Run: filterNames},
		"select_dtypes":         {Params: "include exclude", Run: selectTypes},
		"reindex":               {Params: "labels * index columns fill_value", Run: reindex},
	})
	names := func(c *frames.Call) frames.Tuple { return c.Self.(frames.View).Detail.(frames.Tuple) }
	reg.Define("pandas.Index", map[string]frames.Operation{
		"tolist to_list": {Run: func(c *frames.Call) frames.Value { return c.NewList(names(c)) }},
		"values": {Params: frames.Property, Run: func(c *frames.Call) frames.Value {
			return frames.View{Owner: "pandas.Names", Of: c.Self, Detail: names(c)}
		}},
		"__getitem__": {Params: "position", Run: func(c *frames.Call) frames.Value {
			if !c.KnowsOrder(frames.NewShape()) {
				return nil
			}
			picked := namesAt(c, names(c), c.Arg("position"))
			if all, isSeveral := picked.(frames.Tuple); isSeveral && frames.AsScalar(c.Arg("position")) == nil {
				return frames.View{Owner: "pandas.Index", Of: c.Self, Detail: all}
			}
			return picked
		}},
		"map": {Params: "func", Run: func(c *frames.Call) frames.Value {
			return mapNames(c, func(name frames.Value) frames.Value { return c.CallOther(c.Arg("func"), frames.Argument{Value: name}) })
		}},
		"str": {Params: frames.Property, Run: func(c *frames.Call) frames.Value {
			return frames.View{Owner: "pandas.Index.str", Of: nil, Detail: names(c)}
		}},
		"str.lower str.upper str.strip str.replace": {Params: "old new", Run: respellIndex},
	})
}

// mapNames is the receiver's names, each of them changed.
func mapNames(c *frames.Call, change func(frames.Value) frames.Value) frames.Value {
	names := slices.Clone(c.Self.(frames.View).Detail.(frames.Tuple))
	for i, name := range names {
		names[i] = change(name)
	}
	return frames.View{Owner: "pandas.Index", Of: nil, Detail: names}
}

// isNumbered reports whether a column has the number 0 for its name.
func isNumbered(col *frames.Column) bool { return col.Label != nil && col.Label.IsNumber }

func rename(c *frames.Call) *frames.Shape {
	s, how := c.Shape(), c.Arg("columns")
	if across, _ := isAcross(c); across {
		how = c.Arg("mapper")
	} else if c.Arg("mapper") != nil {
		return nil
	}
	if entries, ok := frames.EntriesOf(how); ok && slices.ContainsFunc(s.Columns, isNumbered) {
		spelt := &frames.Entries{Keys: slices.Clone(entries.Keys), Values: entries.Values}
		for i, key := range entries.Keys {
			if frames.Identical(key, pyconst.String("0")) {
				return nil
			}
			if frames.Identical(key, pyconst.Int(0)) {
				spelt.Keys[i] = pyconst.String("0")
			}
		}
		how = c.NewDict(spelt)
	}
	errors, _ := c.Option("errors", "ignore")
	return c.Rename(s, how, errors == "raise")
}

func drop(c *frames.Call) *frames.Shape {
	s, rows, columns := c.Shape(), c.Arg("index"), c.Arg("columns")
	across, known := isAcross(c)
	switch labels := c.Arg("labels"); {
	case !known:
		return nil
	case frames.IsAbsent(labels):
	case across:
		columns = labels
	default:
		rows = labels
	}
	if !frames.IsAbsent(rows) {
		c.ExposeValues(rows)
		s = s.Where(frames.UnknownColumns(nil), c.Parens)
	}
	if frames.IsAbsent(columns) {
		return s
	}
	names, ok := frames.TextsOf(columns)
	errors, _ := c.Option("errors", "raise")
	if !ok {
		return nil
	}
	return c.Drop(s, names, errors == "raise")
}

// levelMark stands between the two levels of a name in Shape.Layered.
const levelMark = "\x00"

// layered is the frame whose columns have the names of two levels that s spells with levelMark.
func layered(c *frames.Call, s *frames.Shape) *frames.Shape {
	c.ReadShape(s)
	t := frames.UnknownShape(frames.Because(c.At, "columns with several levels are followed only until they get new names"))
	if !s.Open {
		t.Layered = s
	}
	return t
}

func retitle(c *frames.Call, names frames.Value) *frames.Shape {
	return c.Retitle(cmp.Or(c.Shape().Layered, c.Shape()), names)
}

func columnIndex(c *frames.Call) frames.Value {
	names, ok := frames.ItemsOf(frames.ColumnNames(c))
	if s := c.Shape().Layered; s != nil && c.KnowsOrder(s) {
		for _, name := range s.Names() {
			upper, lower, _ := strings.Cut(name, levelMark)
			names, ok = append(names, frames.Tuple{pyconst.Computed(upper, c.At), pyconst.Computed(lower, c.At)}), true
		}
	}
	if !ok || slices.ContainsFunc(c.Shape().Columns, isNumbered) {
		return nil
	}
	return frames.View{Owner: "pandas.Index", Of: c.Self, Detail: names}
}

func setAxis(c *frames.Call) frames.Value {
	if across, _ := isAcross(c); across {
		return c.FrameLike(retitle(c, c.Arg("labels")))
	}
	return nil
}

func addAffix(c *frames.Call) frames.Value {
	affix, ok := frames.AsText(c.Arg("affix"))
	if !ok || frames.ColumnNames(c) == nil {
		return nil
	}
	var names frames.Tuple
	for _, name := range c.Shape().Names() {
		spelt := name + affix.Text
		if c.Name == "add_prefix" {
			spelt = affix.Text + name
		}
		names = append(names, pyconst.Computed(spelt, c.At))
	}
	return c.FrameLike(c.Retitle(c.Shape(), names))
}

// keepColumns is the receiver with the columns that pass a test, or nil if they are not all known.
func keepColumns(c *frames.Call, keeps func(*frames.Column) bool) frames.Value {
	if frames.ColumnNames(c) == nil {
		return nil
	}
	s := c.Shape()
	c.ReadShape(s)
	return c.FrameLike(s.WithColumns(slices.DeleteFunc(slices.Clone(s.Columns), func(col *frames.Column) bool { return !keeps(col) })))
}

func filterNames(c *frames.Call) frames.Value {
	if across, _ := isAcross(c); !across && !frames.IsAbsent(c.Arg("axis")) {
		return nil
	}
	if like, ok := frames.AsText(c.Arg("like")); ok {
		return keepColumns(c, func(col *frames.Column) bool { return strings.Contains(col.Name, like.Text) })
	}
	names, ok := frames.NamesListed(c.Arg("items"))
	if !ok || frames.OwnerOf(c.Arg("items")) != "list" || frames.ColumnNames(c) == nil {
		return nil
	}
	var present frames.Tuple
	for _, name := range names {
		if c.Shape().Has(name.Text) {
			present = append(present, name)
		}
	}
	return c.FrameLike(c.Pick(c.Shape(), frames.Argument{Value: present, At: c.Parens}))
}

// selectTypes tells numbers from the rest. How the other types count depends on the version and on how they are stored.
func selectTypes(c *frames.Call) frames.Value {
	given := frames.Flatten(c.Given("include", "exclude"))
	if len(given) != 1 || !frames.Identical(given[0].Value, pyconst.String("number")) && !frames.Identical(given[0].Value, frames.External("numpy.number")) {
		return nil
	}
	if slices.ContainsFunc(c.Shape().Columns, func(col *frames.Column) bool {
		_, known := isNumber(c, col)
		return !known
	}) {
		return nil
	}
	return keepColumns(c, func(col *frames.Column) bool {
		number, _ := isNumber(c, col)
		return number == frames.IsAbsent(c.Arg("exclude"))
	})
}

// isNumber reports whether pandas counts a column as a number, and whether that is known.
func isNumber(c *frames.Call, col *frames.Column) (number, known bool) {
	kind := asFloat(col).Type.Kind
	number = frames.IsPlainNumber(kind)
	isStored := col.Storage == frames.PlainStorage || col.Storage == frames.ArrowStorage && !OlderThan(c, 2)
	return number, isStored && (number || kind == contract.String || kind == contract.Bool || kind.IsTimestamp() || kind == contract.Date32)
}

func reindex(c *frames.Call) frames.Value {
	s, why := c.Shape(), frames.Because(c.At, "what %s fills in is not followed", c.Title())
	if rows := c.Given("labels", "index"); len(rows) > 0 {
		c.ExposeValues(frames.ValuesOf(rows)...)
		s = withUnknownIndex(c, s).MapColumns(func(col *frames.Column) *frames.Column { return c.Stored(refilled(c, col, why), col.At) })
		s.Rows = &frames.Rows{}
	}
	if frames.IsAbsent(c.Arg("columns")) {
		return c.FrameLike(s)
	}
	names, ok := frames.TextsOf(c.Arg("columns"))
	if !ok {
		return nil
	}
	for _, name := range names {
		if !s.Has(name.Text) {
			s = s.With(c.Stored(c.Named(frames.UnknownColumn("", why), name), name.At))
		}
	}
	return c.FrameLike(c.Pick(s, c.Bound["columns"]))
}

// refilled is a column with more rows, which hold fill_value or a null.
func refilled(c *frames.Call, col *frames.Column, why *facts.Cause) *frames.Column {
	if c.Arg("fill_value") == nil {
		return withGaps(c, col, why)
	}
	fill := aligned(c, c.Arg("fill_value"), nil)
	result := frames.Mixture(common(col, fill), col, fill).Detached().FromOtherRows()
	result.Label, result.Why = col.Label, cmp.Or(result.Why, why)
	result.Name = col.Name
	return asNumPyStores(result, c.At)
}

// respellIndex applies a string method to each of a frame's names.
func respellIndex(c *frames.Call) frames.Value {
	// pandas 1 takes what is to be replaced for a regular expression.
	if old, _ := frames.AsText(c.Arg("old")); c.Name == "replace" && OlderThan(c, 2) && regexp.QuoteMeta(old.Text) != old.Text {
		return nil
	}
	return mapNames(c, func(name frames.Value) frames.Value {
		return c.CallOther(frames.Method{Self: name, Name: c.Name, At: c.At}, c.Args...)
	})
}
