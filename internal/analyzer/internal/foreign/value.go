package foreign

import (
	"slices"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/pyconst"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/pipeline"
)

// Value is what an expression in a class gives. One that has only its At is not known.
type Value struct {
	At diag.Location
	// Name is the dotted name of an object outside the project, or of what is called or subscripted.
	// A tuple, a list or a set is a call of builtins.tuple or builtins.list, and a dict one of builtins.dict.
	Name     string
	Called   bool
	Args     []Value
	Keywords []Keyword
	// Spread means that there are more arguments, which are not known.
	Spread bool

	// None marks None. Literal is any other constant, and Text is set too for a string.
	None    bool
	Literal *contract.Value
	Text    pipeline.Name

	// Class is set for a base of the project or an inner class.
	Class *Class
}

// Keyword is an argument with a name, or an entry of a dict.
type Keyword struct {
	Name  string
	Value Value
}

// keyword returns the last argument of a name, or nil if there is none or it is None.
func keyword(all []Keyword, name string) *Value {
	for _, k := range slices.Backward(all) {
		if k.Name == name && k.Value.None {
			return nil
		}
		if k.Name == name {
			return &k.Value
		}
	}
	return nil
}

// arg returns the argument with a name, or else the one at a position. It may return nil.
func (v *Value) arg(position int, name string) *Value {
	if position < len(v.Args) && !v.Args[position].None {
		return &v.Args[position]
	}
	return v.option(name)
}

func (v *Value) option(name string) *Value { return keyword(v.Keywords, name) }

// split gives the top-level package of a Name, and its last part.
func (v *Value) split() (top, last string) {
	top, _, _ = strings.Cut(v.Name, ".")
	return top, v.Name[strings.LastIndexByte(v.Name, '.')+1:]
}

// is reports whether v is one of some names in a package, through whichever of its modules.
func (v *Value) is(library string, names ...string) bool {
	top, last := v.split()
	return top == library && slices.Contains(names, last)
}

// isTrue reports whether an argument is known to be True.
func (v *Value) isTrue() bool { return v.equals(contract.Boolean(true)) }

// mayBeTrue reports whether an argument is given, and is not known to be False.
func (v *Value) mayBeTrue() bool { return v != nil && !v.equals(contract.Boolean(false)) }

func (v *Value) equals(literal contract.Value) bool {
	return v != nil && v.Literal != nil && *v.Literal == literal
}

func (v *Value) text() (string, bool) {
	if v == nil || v.Literal == nil {
		return "", false
	}
	return v.Literal.Text, v.Literal.Kind == contract.TextValue
}

func (v *Value) integer() (int, bool) {
	if v == nil || v.Literal == nil || v.Literal.Kind != contract.NumberValue {
		return 0, false
	}
	return pyconst.Value{Kind: contract.Int64, Text: v.Literal.Text}.Int()
}

// items returns those of a collection or a Literal[…]. An enum.Enum class counts as the latter.
func (v *Value) items() ([]Value, bool) {
	return v.Args, v.is("builtins", "tuple", "list") && v.Called || v.is("typing", "Literal")
}

// annotation is a type without its Annotated and its "| None".
type annotation struct {
	Value
	optional bool
	metadata []Value
}

// unwrap opens an annotation. A union of several types stays as it is.
func unwrap(v Value) annotation {
	a := annotation{Value: v}
	for len(a.Args) > 0 {
		switch {
		case a.is("typing", "Annotated"):
			a.metadata, a.Value = slices.Concat(a.Args[1:], a.metadata), a.Args[0]
		case a.is("typing", "Optional"):
			a.optional, a.Value = true, a.Args[0]
		case a.is("typing", "Union"):
			types := slices.DeleteFunc(members(a.Value), func(v Value) bool { return v.None })
			a.optional = a.optional || len(types) < len(members(a.Value))
			if len(types) != 1 {
				a.Args = types
				return a
			}
			a.Value = types[0]
		default:
			return a
		}
	}
	return a
}

// members lists the types of a union, and of the unions in it.
func members(v Value) (all []Value) {
	if !v.is("typing", "Union") {
		return []Value{v}
	}
	for _, arg := range v.Args {
		all = append(all, members(arg)...)
	}
	return all
}

// typePackages hold types, and no alias that could hide a None or a Field.
var typePackages = strings.Fields("builtins typing datetime decimal uuid numpy pandas polars pyarrow pandera")

// isPlainType reports whether an annotation is known to be a type and nothing more.
func (a annotation) isPlainType() bool {
	top, _ := a.split()
	return slices.Contains(typePackages, top)
}
