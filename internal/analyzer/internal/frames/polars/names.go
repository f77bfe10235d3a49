package polars

import (
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/analyzer/internal/frames"
	"github.com/lakepact/lakepact/internal/analyzer/internal/pyconst"
	"github.com/lakepact/lakepact/internal/facts"
)

func defineNames(reg *frames.Registry) {
	reg.Define("polars.Expr", map[string]frames.Operation{
		"alias":             {Params: "name", Run: alias},
		"name.prefix":       {Params: "prefix", Run: affixName(func(name, text string) string { return text + name })},
		"name.suffix":       {Params: "suffix", Run: affixName(func(name, text string) string { return name + text })},
		"name.to_lowercase": {Run: affixName(func(name, _ string) string { return strings.ToLower(name) })},
		"name.to_uppercase": {Run: affixName(func(name, _ string) string { return strings.ToUpper(name) })},
		"name.map":          {Params: "function", Run: mapName},
		"name.keep":         {Run: keepName},
	})
}

// perhaps stands for a column that may be absent, or with no name for those that an open frame is not known to have.
func perhaps(name string, why *facts.Cause) *frames.Column {
	col := frames.UnknownColumns(why)
	col.Name, col.Optional = name, true
	return col
}

func alias(c *frames.Call) frames.Value {
	name, ok := frames.AsText(c.Arg("name"))
	why := frames.Reason(c.Arg("name"), c.Parens, "this name is only known at run time")
	return c.Deferred(Eager, []*frames.Expr{c.Expr()}, func(_ frames.Site, all []*frames.Column) *frames.Column {
		if !ok {
			return frames.UnknownColumns(why)
		}
		return c.Named(all[0], name)
	})
}

func affixName(spell func(name, text string) string) func(*frames.Call) frames.Value {
	return func(c *frames.Call) frames.Value {
		var affix frames.Constant
		for _, v := range c.Values() {
			var ok bool
			if affix, ok = frames.AsText(v); !ok {
				return nil
			}
		}
		return respelled(c, func(name string) (string, bool) { return spell(name, affix.Text), true })
	}
}

// mapName follows only a function that gives the same whenever it is called, as a lazy frame calls it late.
func mapName(c *frames.Call) frames.Value {
	function := c.Arg("function")
	if !frames.IsSelfContained(function) {
		return nil
	}
	return respelled(c, func(name string) (string, bool) {
		spelt, ok := frames.AsText(c.CallOther(function, frames.Argument{Value: pyconst.String(name)}))
		return spelt.Text, ok
	})
}

func respelled(c *frames.Call, spell func(name string) (string, bool)) frames.Value {
	return mapExpr(c, func(_ frames.Site, col *frames.Column) *frames.Column {
		// Polars versions differ on whether an alias or the first column is renamed.
		isFirst := !col.Unnamed && col.Label != nil && len(col.Mentions) > 0 || col.Unnamed && col.Optional && col.Name != ""
		name, ok := "", isFirst && !col.Aliased
		if ok {
			name, ok = spell(col.Name)
		}
		if !ok {
			return frames.UnknownColumns(frames.Because(c.At, "the name that %s gives here is not known", c.Title()))
		}
		col = col.Clone()
		col.Name, col.Label, col.Aliased = name, &frames.Label{}, true
		return col
	})
}

// keepName gives a result the name of the one column that it is computed from.
func keepName(c *frames.Call) frames.Value {
	return mapExpr(c, func(at frames.Site, col *frames.Column) *frames.Column {
		roots := slices.DeleteFunc(slices.Clone(at.Stage.Shape.Columns), func(root *frames.Column) bool { return !slices.Contains(col.Mentions, root.ID) })
		if len(roots) != 1 || col.Unnamed || col.Extent == frames.UnknownExtent || col.Aliased {
			return frames.UnknownColumns(frames.Because(c.At, "the name that %s gives here is not known", c.Title()))
		}
		col = col.Clone()
		col.Name, col.Label = roots[0].Name, roots[0].Label
		return col
	})
}

// keepsName reports whether a method of an expression that no row covers keeps its name.
func keepsName(owner, method string) bool {
	switch strings.TrimPrefix(owner, "polars.Expr.") {
	case "name":
		return strings.HasSuffix(method, "_fields")
	case "struct":
		return method == "with_fields" || method == "rename_fields" || method == "json_encode"
	}
	return !renaming[method]
}

// renaming are the methods of an expression that may not keep its name.
var renaming = frames.Words("alias exclude pipe pipe_with_dtype when then otherwise name struct")
