package foreign

import (
	"regexp"
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/pipeline"
)

// field is one that is being read.
type field struct{ pipeline.Field }

func newField(m Member) field {
	f := pipeline.Field{At: m.Name.At, Whole: m.Whole, Annotation: m.Whole, Foreign: &pipeline.ForeignField{Attribute: m.Name}}
	f.Name = m.Name.Text
	if m.Annotation != nil {
		f.Annotation = m.Annotation.At
	}
	return field{f}
}

// alias gives the column another name if one is given, and reports whether its name is known.
func (f *field) alias(given *Value) bool {
	name, known := given.text()
	if known {
		f.Name, f.At = name, given.Text.At
	}
	return known || given == nil
}

func (f *field) setType(t dtype) {
	f.Type, f.Foreign.Accepts, f.Foreign.Vague = t.Type, t.accepts, t.vague
}

// describe takes the column's doc, and its mark as unique, from the arguments that all the libraries name alike.
func (f *field) describe(call *Value) {
	f.Doc, _ = call.option("description").text()
	if call.option("unique").isTrue() {
		f.Constraints = append(f.Constraints, contract.Constraint{Kind: contract.Unique})
	}
}

// constrain adds a constraint, unless it says nothing certain about the field's type.
func (f *field) constrain(c contract.Constraint) {
	if !f.Type.Known() || c.Fits(f.Type) != nil {
		f.Foreign.Loose = true
		return
	}
	i := slices.IndexFunc(f.Constraints, func(other contract.Constraint) bool { return other.Kind == c.Kind })
	switch {
	case i < 0:
		f.Constraints = append(f.Constraints, c)
	case c.Min != nil && c.Max == nil && f.Constraints[i].Min == nil:
		f.Constraints[i].Min = c.Min
	case c.Max != nil && c.Min == nil && f.Constraints[i].Max == nil:
		f.Constraints[i].Max = c.Max
	default:
		f.Foreign.Loose = true
	}
}

// A check turns the argument of an option into a constraint.
type check func(*field, *Value)

// applyChecks runs the check of each argument that has one. Any argument that is not among the plain ones may exclude more values.
func (f *field) applyChecks(call *Value, checks map[string]check, plain []string) {
	for _, k := range call.Keywords {
		switch apply := checks[k.Name]; {
		case k.Value.None:
		case apply != nil:
			apply(f, &k.Value)
		case !slices.Contains(plain, k.Name):
			f.Foreign.Loose = true
		}
	}
}

func oneOf(f *field, v *Value) {
	items, known := v.items()
	c := contract.Constraint{Kind: contract.Enum}
	for _, item := range items {
		known = known && (item.Literal != nil || item.None)
		if item.Literal != nil {
			c.Values = append(c.Values, *item.Literal)
		}
	}
	if known {
		f.constrain(c)
	} else {
		f.Foreign.Loose = true
	}
}

func equalTo(f *field, v *Value) { oneOf(f, &Value{Name: "typing.Literal", Args: []Value{*v}}) }

func atLeast(f *field, v *Value) {
	f.constrain(contract.Constraint{Kind: contract.Range, Min: v.Literal})
}
func atMost(f *field, v *Value) {
	f.constrain(contract.Constraint{Kind: contract.Range, Max: v.Literal})
}
func above(f *field, v *Value) { atLeast(f, f.past(v, 1)) }
func below(f *field, v *Value) { atMost(f, f.past(v, -1)) }

// past gives the inclusive bound for an exclusive one. Only an integer has a next value; any other bound lets one value too many through.
func (f *field) past(bound *Value, step int) *Value {
	const most = 1 << 62
	n, whole := bound.integer()
	if !whole || !f.Type.Kind.IsInteger() || n > most || n < -most {
		f.Foreign.Loose = true
		return bound
	}
	return &Value{Literal: new(contract.Int(int64(n + step)))}
}

func shortest(f *field, v *Value) {
	f.constrain(contract.Constraint{Kind: contract.Length, Min: v.Literal})
}
func longest(f *field, v *Value) {
	f.constrain(contract.Constraint{Kind: contract.Length, Max: v.Literal})
}

// unicodeClass finds the classes that match letters beyond ASCII in the libraries, and not in RE2.
var unicodeClass = regexp.MustCompile(`\\[wWbB]`)

// matching makes the check of a pattern that may come after a prefix, and may be followed by anything.
func matching(prefix string) check {
	return func(f *field, v *Value) {
		pattern, known := v.text()
		if _, err := regexp.Compile(pattern); !known || err != nil || unicodeClass.MatchString(pattern) {
			f.Foreign.Loose = true
			return
		}
		f.constrain(contract.Constraint{Kind: contract.Pattern, Pattern: prefix + "(?:" + pattern + ")" + anyText})
	}
}

const anyText = "(?s:.*)"
