package polars

import (
	"regexp"
	"slices"
	"strconv"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/frames"
	"github.com/lakepact/lakepact/internal/facts"
)

// defineNested adds the functions that make lists and structs, and take them apart.
func defineNested(reg *frames.Registry) {
	reg.Define("polars", map[string]frames.Operation{
		"element":     {Run: func(*frames.Call) frames.Value { return element }},
		"concat_list": {Params: "*rest", Run: across(listAcross)},
		"struct":      {Params: "*rest **", Run: newStruct},
	})
	reg.Define("polars.Expr", map[string]frames.Operation{
		"list.eval list.agg": {Params: "expr * parallel", Run: evalInLists},
		"list.concat list.set_union list.set_intersection list.set_difference": {Params: "other", Run: joinLists},
		"list.to_struct":             {Params: "* fields", Run: listToStruct},
		"struct.field":               {Params: "*rest name", Run: structField},
		"struct.unnest":              {Run: func(c *frames.Call) frames.Value { return fields(c, nil) }},
		"struct.rename_fields":       {Params: "names", Run: renameFields},
		"value_counts":               {Params: "* sort parallel name normalize", Run: countValues},
		"str.split_exact str.splitn": {Params: "by n", Run: splitToStruct},
		"str.extract_groups":         {Params: "pattern", Run: extractGroups},
	})
}

func listOf(t contract.Type) contract.Type {
	return contract.ListOf(contract.Column{Type: t, Nullable: true})
}

// structOf is a struct whose fields all have one type.
func structOf(t contract.Type, names []string) contract.Type {
	all := make([]contract.Column, len(names))
	for i, name := range names {
		all[i] = contract.Column{Name: name, Type: t, Nullable: true}
	}
	return contract.StructOf(all...)
}

// elements is a column with the type of a list's elements, and nothing else.
func elements(col *frames.Column) *frames.Column {
	item := frames.UnknownColumn("", col.Why)
	item.Type, item.Coded = frames.ElementOf(col), col.Coded
	return item
}

// ofElements applies a rule to the elements of a list.
func ofElements(gives frames.TypeRule) frames.TypeRule {
	return func(col *frames.Column) contract.Type { return gives(elements(col)) }
}

// elementName stands for the elements of a list, in the frame that list.eval sees.
const elementName = "\x00"

var element = &frames.Expr{Kind: Eager, Eval: func(st *frames.Stage) []*frames.Column {
	if i := st.Shape.Position(elementName); i >= 0 {
		return []*frames.Column{st.Shape.Columns[i].AsOperand()}
	}
	return []*frames.Column{frames.UnknownColumns(st.Shape.Why)}
}}

func evalInLists(c *frames.Call) frames.Value {
	inner := c.Operand(Eager, c.Arg("expr"))
	return mapExpr(c, func(at frames.Site, col *frames.Column) *frames.Column {
		s := frames.UnknownShape(frames.Because(c.At, "other columns are not followed inside %s", c.Title()))
		s.Columns = []*frames.Column{c.Stored(frames.RenamedTo(elementName, elements(col)), c.At)}
		st := c.Stage(s)
		st.MayBeEmpty = true
		results := st.Run(inner)
		r := frames.Rule{Nulls: frames.NullsMayGrow}
		if len(results) != 1 {
			return r.Apply(at, col)
		}
		result := withOwnType(results[0])
		switch {
		case c.Name == "eval":
			r.Gives, r.Nulls = frames.GivesType(listOf(result.Type)), frames.NullsPass
		case result.Extent == frames.OneValue:
			r.Gives, r.Nulls = frames.GivesType(result.Type), frames.UnknownNulls
		case result.Extent != frames.UnknownExtent:
			r.Gives = frames.GivesType(listOf(result.Type))
		}
		made := r.Apply(at, col).Clone()
		made.Coded = result.Coded
		if !result.Type.Known() {
			at.Stage.ReadUnknown()
		}
		return made
	})
}

// listAcross takes a list for its elements, and anything else for one.
func listAcross(c *frames.Call, all []*frames.Column) *frames.Column {
	items := frames.MapColumns(all, func(col *frames.Column) *frames.Column {
		if col.Is(contract.List) {
			return elements(col)
		}
		return withOwnType(col)
	})
	r := frames.Rule{Gives: frames.GivesType(listOf(supertype(items...))), Nulls: frames.NeverNull}
	if slices.ContainsFunc(all, func(col *frames.Column) bool {
		return col.Is(contract.List) || col.Is(contract.Unknown) || col.Is(contract.Null)
	}) {
		r.Nulls = frames.NoNewNulls
	}
	return r.Apply(c.Site(), all...)
}

func joinLists(c *frames.Call) frames.Value {
	operands := append([]*frames.Expr{c.Expr()}, columnsOrValues(c, c.Given("other"))...)
	return c.Deferred(Eager, operands, func(at frames.Site, all []*frames.Column) *frames.Column {
		r := frames.Rule{Nulls: frames.NoNewNulls}
		if frames.SameType(all...).Kind == contract.List {
			r.Gives = frames.GivesType(listOf(frames.ElementOf(all[0])))
		}
		return r.Apply(at, all...)
	})
}

func listToStruct(c *frames.Call) frames.Value {
	names, ok := frames.NamesListed(c.Arg("fields"))
	if !ok {
		return nil
	}
	return mapExpr(c, frames.Rule{Gives: func(col *frames.Column) contract.Type { return structOf(frames.ElementOf(col), textsOf(names)) }}.Unary)
}

func textsOf(names []frames.Constant) []string {
	texts := make([]string, len(names))
	for i, name := range names {
		texts[i] = name.Text
	}
	return texts
}

func newStruct(c *frames.Call) frames.Value {
	if c.Keyword("schema") != nil || c.Keyword("eager") != nil {
		return nil
	}
	return across(structAcross)(c)
}

func structAcross(c *frames.Call, all []*frames.Column) *frames.Column {
	c.Trace.NamesBecomeValues(all)
	parts := make([]contract.Column, len(all))
	for i, col := range all {
		parts[i] = contract.Column{Name: col.Name, Type: withOwnType(col).Type, Nullable: col.Nulls != facts.NeverNull}
	}
	r := frames.Rule{Nulls: frames.NeverNull, Values: func(frames.Site, contract.Type, []*frames.Column) (v facts.Values) {
		for _, col := range all {
			v.Inside = v.Inside.WithPart(col.Name, &col.Column)
		}
		return v
	}}
	if anyUnnamed(all) == nil {
		r.Gives = frames.GivesType(contract.StructOf(parts...))
	}
	return r.Apply(c.Site(), all...).TupleOf(all)
}

func structField(c *frames.Call) frames.Value {
	names, ok := frames.TextsOf(frames.ValuesOf(frames.Flatten(c.Given("name"))))
	switch {
	case ok && len(names) == 1 && names[0].Text == "*":
		return fields(c, nil)
	case !ok || len(names) == 0 || slices.ContainsFunc(names, isSeveral):
		return nil
	}
	return fields(c, names)
}

// fields stands for the named fields of a struct, or with no names for all.
func fields(c *frames.Call, written []frames.Constant) frames.Value {
	self, at := c.Expr(), c.Site()
	var names []string
	if written != nil {
		names = textsOf(written)
	}
	return &frames.Expr{Kind: Eager, Eval: func(st *frames.Stage) (found []*frames.Column) {
		for _, col := range st.Run(self) {
			if names == nil && !col.Is(contract.Struct) {
				found = append(found, frames.UnknownColumns(frames.Reason(frames.Unknown{Why: col.Why}, c.At, "the fields of this are not known")))
			}
			wanted := names
			if names == nil && col.Is(contract.Struct) {
				wanted = contract.Contract{Columns: col.Type.Fields}.Names()
			}
			for _, name := range wanted {
				field := frames.RenamedTo(name, fieldOf(col, name, at))
				field.Label = &frames.Label{}
				found = append(found, field)
			}
			for _, name := range written {
				c.NoteMember(col, name, fieldOf(col, name.Text, at))
			}
			if !inFieldOrder(wanted, col.Type) {
				found = append(found, perhaps("", frames.Because(c.At, "the order in which %s gives these fields is not known", c.Title())))
			}
		}
		return found
	}}
}

// inFieldOrder reports whether names are in a struct's own order, which some versions restore.
func inFieldOrder(names []string, t contract.Type) bool {
	all := contract.Contract{Columns: t.Fields}.Names()
	return len(names) < 2 || slices.Equal(names, slices.DeleteFunc(all, func(name string) bool { return !slices.Contains(names, name) }))
}

func fieldOf(col *frames.Column, name string, at frames.Site) *frames.Column {
	field, ok := contract.Contract{Columns: col.Type.Fields}.Column(name)
	r := frames.Rule{Gives: frames.GivesType(field.Type), Nulls: frames.NullsMayGrow}
	if ok && !field.Nullable {
		r.Nulls = frames.NullsPass
	}
	return r.Apply(at, col)
}

func renameFields(c *frames.Call) frames.Value {
	names, ok := frames.TextsOf(c.Arg("names"))
	return mapExpr(c, frames.Rule{Nulls: frames.NullsPass, Gives: func(col *frames.Column) contract.Type {
		if !ok || !col.Is(contract.Struct) || len(names) != len(col.Type.Fields) {
			return contract.Type{}
		}
		renamed := slices.Clone(col.Type.Fields)
		for i, name := range names {
			renamed[i].Name = name.Text
		}
		return contract.StructOf(renamed...)
	}}.Unary)
}

// countColumn is the column in which value_counts gives a count or a share.
func countColumn(c *frames.Call) (*frames.Column, bool) {
	shares, known := c.Flag("normalize", false)
	name, kind := "count", contract.UInt32
	if shares {
		name, kind = "proportion", contract.Float64
	}
	count, ok := c.MadeColumn("name", name, kind)
	return count, ok && known
}

func countValues(c *frames.Call) frames.Value {
	count, ok := countColumn(c)
	return mapExpr(c, func(at frames.Site, col *frames.Column) *frames.Column {
		c.Trace.NamesBecomeValues([]*frames.Column{col, count})
		r := frames.Rule{Nulls: frames.NeverNull, Reach: frames.Resizing}
		if ok && !col.Unnamed {
			r.Gives = frames.GivesType(contract.StructOf(contract.Column{Name: col.Name, Type: col.Type, Nullable: col.Nulls != facts.NeverNull}, contract.Column{Name: count.Name, Type: count.Type}))
		}
		return r.Apply(at, col)
	})
}

func splitToStruct(c *frames.Call) frames.Value {
	const mostFields = 1000
	n, ok := frames.AsInt(c.Arg("n"))
	if c.Name == "split_exact" {
		n++
	}
	if !ok || n < 1 || n > mostFields {
		return nil
	}
	names := make([]string, n)
	for i := range names {
		names[i] = "field_" + strconv.Itoa(i)
	}
	return rule(c, frames.Rule{Gives: frames.GivesType(structOf(contract.Of(contract.String), names)), Params: "by"})
}

func extractGroups(c *frames.Call) frames.Value {
	text, ok := frames.AsText(c.Arg("pattern"))
	pattern, err := regexp.Compile(text.Text)
	if !ok || err != nil || pattern.NumSubexp() == 0 {
		return nil
	}
	names := slices.Clone(pattern.SubexpNames()[1:])
	for i, name := range names {
		if name == "" {
			names[i] = strconv.Itoa(i + 1)
		}
	}
	return mapExpr(c, frames.Rule{Gives: frames.GivesType(structOf(contract.Of(contract.String), names))}.Unary)
}
