package pandas

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/analyzer/internal/frames"
	"github.com/lakepact/lakepact/internal/analyzer/internal/pyconst"
)

func defineNames(reg *frames.Registry) {
	reg.Define("pandas.Frame", map[string]frames.Operation{
		"columns":               {Params: frames.Property, Run: columnIndex},
		"rename":                {Params: "mapper * columns axis inplace errors", Run: inPlace(rename)},
		"drop":                  {Params: "labels * axis index columns inplace errors", Run: inPlace(drop)},
		"add_prefix add_suffix": {Params: "affix", Run: addAffix},
		"set_axis":              {Params: "labels * axis", Run: setAxis},
	})
	names := func(c *frames.Call) frames.Tuple { return c.Self.(frames.View).Detail.(frames.Tuple) }
	reg.Define("pandas.Index", map[string]frames.Operation{
		"tolist to_list": {Run: func(c *frames.Call) frames.Value { return c.ListInOrder(names(c), frames.OrderOf(c.Self)) }},
		"values": {Params: frames.Property, Run: func(c *frames.Call) frames.Value {
			return frames.View{Owner: "pandas.Names", Of: c.Self, Detail: names(c), Order: frames.OrderOf(c.Self)}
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
			return frames.View{Owner: "pandas.Index.str", Of: nil, Detail: names(c), Order: frames.OrderOf(c.Self)}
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
	return frames.View{Owner: "pandas.Index", Of: nil, Detail: names, Order: frames.OrderOf(c.Self)}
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

func retitle(c *frames.Call, names frames.Value) *frames.Shape {
	return c.Retitle(cmp.Or(c.Shape().Layered, c.Shape()), names)
}

func columnIndex(c *frames.Call) frames.Value {
	listed := frames.ColumnNames(c)
	names, ok := frames.ItemsOf(listed)
	if s := c.Shape().Layered; s != nil && c.KnowsOrder(s) {
		for _, name := range s.Names() {
			upper, lower, _ := strings.Cut(name, levelMark)
			names, ok = append(names, frames.Tuple{pyconst.Computed(upper, c.At), pyconst.Computed(lower, c.At)}), true
		}
	}
	if !ok || slices.ContainsFunc(c.Shape().Columns, isNumbered) {
		return nil
	}
	return frames.View{Owner: "pandas.Index", Of: c.Self, Detail: names, Order: frames.OrderOf(listed)}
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
	return c.FrameLike(c.Respell(c.Shape(), names))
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
