package modeltest

import (
	"regexp"
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/testfile"
)

// readings are the types that values may have, in the order in which they are tried, each with the YAML tags that it takes.
var readings = []struct {
	contract.Type
	tags []string
}{
	{contract.Of(contract.Bool), []string{"!!bool"}},
	{contract.Of(contract.Int64), []string{"!!int"}},
	{contract.Of(contract.Float64), []string{"!!int", "!!float"}},
	{contract.Of(contract.Date32), []string{"!!timestamp"}},
	{contract.Of(contract.TimestampMicro), []string{"!!timestamp"}},
	{contract.Of(contract.TimestampMicroUTC), []string{"!!timestamp"}},
	{contract.Of(contract.Binary), []string{"!!binary"}},
}

// code is digits that no number keeps: 007, or more than 64 bits hold.
var code = regexp.MustCompile(`^(0\d+|-?\d{20,})$`)

func valuesOf(mappings []*testfile.Node, key string) (values []*testfile.Node) {
	for _, mapping := range mappings {
		if value := mapping.Get(key); value != nil {
			values = append(values, value)
		}
	}
	return values
}

// settle completes a type from the values that are written for it. With none but nulls, it is that of a bare NULL.
func settle(t contract.Type, values []*testfile.Node) contract.Type {
	values = slices.DeleteFunc(slices.Clone(values), (*testfile.Node).IsNull)
	if t.Kind == contract.Unknown || t.Kind == contract.Any || t.Untyped {
		t = shapeOf(values)
	}
	t.Fields = slices.Clone(t.Fields)
	for i, field := range t.Fields {
		var inner []*testfile.Node
		for _, value := range values {
			inner = append(inner, value.Items...)
			for _, pair := range value.Pairs {
				if t.Kind == contract.Map {
					inner = append(inner, []*testfile.Node{pair.Key, pair.Value}[i])
				} else if pair.Key.Text == field.Name {
					inner = append(inner, pair.Value)
				}
			}
		}
		t.Fields[i].Type = settle(field.Type, inner)
	}
	return t
}

// shapeOf leaves the parts of a nested type unknown.
func shapeOf(values []*testfile.Node) contract.Type {
	var fields []contract.Column
	for _, value := range values {
		for _, pair := range value.Pairs {
			if !slices.ContainsFunc(fields, func(field contract.Column) bool { return field.Name == pair.Key.Text }) {
				fields = append(fields, contract.Column{Name: pair.Key.Text, Nullable: true})
			}
		}
	}
	switch {
	case len(values) == 0:
		return contract.Type{Kind: contract.String, Untyped: true}
	case values[0].IsList():
		return contract.ListOf(contract.Column{Nullable: true})
	case len(fields) > 0:
		return contract.StructOf(fields...)
	}
	for _, reading := range readings {
		misfits := func(value *testfile.Node) bool {
			_, err := testfile.Scalar(value.Text, reading.Type)
			return err != nil || !slices.Contains(reading.tags, value.Tag) || code.MatchString(value.Text)
		}
		if !slices.ContainsFunc(values, misfits) {
			return reading.Type
		}
	}
	return contract.Of(contract.String)
}
