package declare

import (
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/pyconst"
	"github.com/lakepact/lakepact/internal/marker"
	"github.com/lakepact/lakepact/internal/pipeline"
)

// constrain reads a marker that restricts values. Values are an Enum's.
func (c *columnReader) constrain(it item, m marker.Marker, args map[string]item, values []item) {
	before := len(c.problems)
	constraint := contract.Constraint{Kind: contract.ConstraintKind(m.Kind)}
	if severity, ok := args["severity"]; ok {
		constraint.Warn = c.choice(severity, "severity", "severity") == "warn"
	}
	switch m.Takes {
	case marker.Nothing:
	case marker.Values:
		constraint.Values = c.values(values)
	case marker.Bounds, marker.Sizes:
		constraint.Min, constraint.Max = c.bound(args["min"], "-inf"), c.bound(args["max"], "inf")
		if constraint.Min == nil && constraint.Max == nil && (args["min"].value != nil || args["max"].value != nil) {
			return
		}
	case marker.Regexp:
		pattern, _ := c.name(args["pattern"], "a pattern")
		constraint.Pattern = pattern.Text
	case marker.Target:
		c.reference(&constraint, args)
	}
	if m.Kind == string(contract.PrimaryKey) {
		if c.depth > 0 {
			c.fail(it.at, "a PrimaryKey is a column, not a part of a list or a map")
		} else {
			c.require(it, "PrimaryKey")
		}
	}
	if len(c.problems) == before {
		c.add(it, constraint)
	}
}

func (c *columnReader) reference(constraint *contract.Constraint, args map[string]item) {
	table, ok := c.tableName(args["table"], "a table's name")
	if !ok {
		return
	}
	if column, ok := c.name(args["column"], "a column's name"); ok {
		constraint.Table, constraint.Column = pipeline.Qualify(c.project.Namespace, table.Text), column.Text
		c.field.References = append(c.field.References, pipeline.Reference{Table: table, Column: column})
	}
}

// values reads those of an Enum or a Literal, each once. None is left out, since null passes anyway.
func (c *columnReader) values(items []item) []contract.Value {
	var values []contract.Value
	seen := make(map[contract.Value]bool, len(items))
	for _, it := range items {
		v, ok := literal(it.value)
		if _, isList := it.value.(*sequence); isList {
			c.report(c.fault(it.at, "an Enum takes its values one by one, not as a list").WithHelp("put * before the list"))
			return nil
		}
		if !ok && it.value != pyconst.None {
			c.reject(it, "an allowed value", "a string, a number, a boolean or a date")
			return nil
		}
		if ok && !seen[v] {
			seen[v], values = true, append(values, v)
		}
	}
	return values
}

// bound reads a min or a max. The infinity on its own side is no bound.
func (c *columnReader) bound(it item, infinity string) *contract.Value {
	if it.value == nil || it.value == (pyconst.Value{Kind: contract.Float64, Text: infinity}) {
		return nil
	}
	v, ok := literal(it.value)
	if !ok {
		c.reject(it, "a bound", "a number, a date or a time")
		return nil
	}
	return &v
}

// literals reads Literal[…] as the type of its values, with an Enum.
func (c *columnReader) literals(types []item) {
	var items []item
	for i := 0; i < len(types) && len(items) <= maxItems && len(types) <= maxItems; i++ {
		for _, arg := range types[i].value.(*generic).args {
			c.declaredNullable = c.declaredNullable || arg.value == pyconst.None
			if isNotLiteral(arg) {
				items = append(items, arg)
			} else {
				types = append(types, arg)
			}
		}
	}
	before := len(c.problems)
	values := c.values(items)
	if len(c.problems) > before {
		return
	}
	if len(values) == 0 || slices.ContainsFunc(values, func(v contract.Value) bool { return v.Kind != values[0].Kind }) {
		c.fail(types[0].at, "a Literal needs values, all of one type")
		return
	}
	c.Type = contract.Of(map[contract.ValueKind]contract.Kind{
		contract.TextValue: contract.String, contract.NumberValue: contract.Int64, contract.BoolValue: contract.Bool,
	}[values[0].Kind])
	if t, ok := items[0].value.(*text); ok && t.bytes {
		c.Type = contract.Of(contract.Binary)
	}
	c.add(types[0], contract.Constraint{Kind: contract.Enum, Values: values})
}

// add gives the column a constraint, merged with an earlier one of its kind.
func (c *columnReader) add(it item, constraint contract.Constraint) {
	if err := constraint.Fits(c.Type); err != nil {
		c.fail(it.at, "%s", err)
		return
	}
	constraints := slices.Clone(c.Constraints)
	m := marker.Of(constraint.Kind)
	i := slices.IndexFunc(constraints, func(earlier contract.Constraint) bool {
		if m.Implied == marker.BySame {
			return earlier.String() == constraint.String()
		}
		return earlier.Kind == constraint.Kind && earlier.Warn == constraint.Warn
	})
	if i >= 0 && (c.Type.Known() || constraint.Values == nil && constraint.Min == nil && constraint.Max == nil) {
		constraints[i] = both(c.Type, constraints[i], constraint)
	} else {
		constraints = append(constraints, constraint)
	}
	if !satisfiable(c.Type, constraints) {
		c.fail(it.at, "this %s contradicts an earlier marker: no value passes both", m.Name)
		return
	}
	c.Constraints = constraints
}

// both gives what two constraints of one kind allow together.
func both(t contract.Type, a, b contract.Constraint) contract.Constraint {
	if marker.Of(a.Kind).Takes == marker.Sizes {
		t = contract.Of(contract.Int64)
	}
	if a.Kind == contract.Enum {
		outside := map[contract.Value]bool{}
		for _, v := range b.Outside(t, a.Values) {
			outside[v] = true
		}
		a.Values = slices.DeleteFunc(slices.Clone(a.Values), func(v contract.Value) bool { return outside[v] })
	}
	tighter := func(x, y *contract.Value, sign int) *contract.Value {
		if x == nil {
			return y
		}
		if y != nil {
			if order, _ := contract.Compare(t, *y, *x); order*sign > 0 {
				return y
			}
		}
		return x
	}
	a.Min, a.Max = tighter(a.Min, b.Min, 1), tighter(a.Max, b.Max, -1)
	return a
}

func satisfiable(t contract.Type, constraints []contract.Constraint) bool {
	for _, a := range constraints {
		if a.Fits(t) != nil {
			return false
		}
		for _, b := range constraints {
			if a.Kind == contract.Enum && b.Kind == contract.Range && !a.Warn && !b.Warn && len(b.Outside(t, a.Values)) == len(a.Values) {
				return false
			}
		}
	}
	return true
}
