package arrow

import (
	"slices"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/frames"
	"github.com/lakepact/lakepact/internal/facts"
)

// defineArrays adds the functions that make arrays, pick their rows, and take lists and structs apart.
func defineArrays(reg *frames.Registry) {
	reg.Define("pyarrow", map[string]frames.Operation{
		"repeat": {Params: "value size", Run: func(c *frames.Call) frames.Value { return repeated(c, c.Arg("value")) }},
		"nulls": {Params: "size type", Run: func(c *frames.Call) frames.Value {
			col := frames.UnknownColumn("", frames.Because(c.At, "whether %s gives any rows is not known", c.Title()))
			col.Type = TypeOf(c.Arg("type"))
			return c.NewSeries(Table, col, &frames.Rows{})
		}},
	})
	reg.Define("pyarrow.compute", map[string]frames.Operation{
		"filter":       {Params: "of mask", Run: pickRows},
		"take":         {Params: "of indices", Run: pickRows},
		"struct_field": {Params: "of indices", Run: structField},
		"min_element_wise max_element_wise": {Params: "*rest", Run: func(c *frames.Call) frames.Value {
			return ofAll(c, func(all []*frames.Column) frames.Rule {
				return frames.Rule{Gives: frames.GivesType(common(all...)), Nulls: frames.NoNewNulls}
			})
		}},
	})
	reg.Define("pyarrow.Array", map[string]frames.Operation{
		"filter":                  {Params: "mask", Run: pickRows},
		"take":                    {Params: "indices", Run: pickRows},
		"slice":                   {Params: "offset length", Run: unary(frames.Rule{Gives: frames.SameAsInput, Nulls: frames.NullsPass, Reach: frames.Resizing, Picks: true}.Unary)},
		"unique drop_null is_nan": {Run: func(c *frames.Call) frames.Value { return unary(rules[c.Name].Unary)(c) }},
	})
	reg.Define("pyarrow.Table", map[string]frames.Operation{"take": {Params: "indices", Run: takeRows}, "flatten": {Run: flatten}})
}

// ofAll applies a rule that depends on all the arguments.
func ofAll(c *frames.Call, rule func([]*frames.Column) frames.Rule) frames.Value {
	if len(c.Args) == 0 {
		return nil
	}
	return compute(c, c.Values(), func(at frames.Site, all []*frames.Column) *frames.Column { return rule(all).Apply(at, all...) })
}

// repeated is an array that holds one value any number of times.
func repeated(c *frames.Call, v frames.Value) frames.Value {
	if frames.AsScalar(v) == nil {
		return nil
	}
	return c.NewSeries(Table, c.FromList(frames.Tuple{v}), &frames.Rows{})
}

// pickRows is filter or take, on a table or an array.
func pickRows(c *frames.Call) frames.Value {
	by := c.Given("mask", "indices")
	switch subject := c.Subject().(type) {
	case *frames.Frame:
		if subject.Kind == Table {
			return c.CallOther(frames.Method{Self: subject, Name: strings.TrimPrefix(c.Name, "pyarrow.compute."), At: c.At}, by...)
		}
	case *frames.Series:
		c.ExposeValues(frames.ValuesOf(by)...)
		return unary(frames.Rule{Gives: frames.SameAsInput, Reach: frames.Resizing}.Unary)(c)
	}
	return nil
}

// takeRows gives a row of nulls for an index that is null.
func takeRows(c *frames.Call) frames.Value {
	why := frames.Because(c.At, "which rows %s takes is not known", c.Title())
	indices := arrayOf(c, c.Arg("indices"))
	return rows(c, c.Shape().Subset().MapColumns(func(col *frames.Column) *frames.Column {
		col = col.Filtered(why).Doubted()
		if indices.Nulls != facts.NeverNull {
			col = c.Renewed(col.WithNulls(facts.NullsUnknown, why))
		}
		return col
	}))
}

func fieldOf(c *frames.Call, col *frames.Column, name string) *frames.Column {
	field, ok := contract.Contract{Columns: col.Type.Fields}.Column(name)
	r := frames.Rule{Nulls: frames.NullsMayGrow}
	if ok && col.Is(contract.Struct) {
		r.Gives = frames.GivesType(field.Type)
	}
	return r.Apply(c.Site(), col)
}

func structField(c *frames.Call) frames.Value {
	name, ok := frames.AsText(c.Arg("indices"))
	if !ok {
		return nil
	}
	return unary(func(_ frames.Site, col *frames.Column) *frames.Column {
		field := fieldOf(c, col, name.Text)
		c.NoteMember(col, name, field)
		return field
	})(c)
}

// flatten puts the fields of each struct in its place, as "struct.field".
func flatten(c *frames.Call) frames.Value {
	from := c.Shape()
	if from.Open || slices.ContainsFunc(from.Columns, func(col *frames.Column) bool { return col.Is(contract.Unknown) }) {
		return nil
	}
	s := from.WithColumns(nil)
	for _, col := range from.Columns {
		if !col.Is(contract.Struct) {
			s.Columns = append(s.Columns, col)
			continue
		}
		c.Trace.NamesBecomeValues([]*frames.Column{col})
		for _, field := range col.Type.Fields {
			s.Columns = append(s.Columns, c.Stored(frames.RenamedTo(col.Name+"."+field.Name, fieldOf(c, col, field.Name)), c.At))
		}
	}
	return c.FrameLike(s.Distinct(c.At))
}

func listOfText(c *frames.Column) contract.Type {
	return contract.ListOf(contract.Column{Type: frames.SameIf(frames.KindIs(contract.String))(c), Nullable: true})
}
