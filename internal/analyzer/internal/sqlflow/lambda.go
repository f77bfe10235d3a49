package sqlflow

import (
	"slices"

	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/parsers/sql"
)

// evalArguments follows a lambda's body with its parameters in scope. The lambda itself is never null.
func (f *flow) evalArguments(call *sql.Expr, args []*sql.Expr, s *scope) []*facts.Column {
	values := make([]*facts.Column, len(args))
	for i, arg := range args {
		if arg.Class != sql.Lambda {
			values[i] = f.eval(arg, s)
			continue
		}
		outer := s.parameters
		for n, name := range arg.Path {
			parameter := lambdaParameter{name.Text, f.typeOfParameter(call, arg, n), unknownFrom()}
			if i == 1 {
				parameter.value = f.valueOfParameter(call, values[0], n)
			}
			s.parameters = append(slices.Clip(s.parameters), parameter)
		}
		values[i] = certain(f.eval(arg.Args[0], s))
		f.typeLambda(arg)
		s.parameters = outer
	}
	return values
}

// valueOfParameter says whether a lambda's nth parameter is never null. It has no sources, as the call has the list's.
// What a reduction has gathered is taken to be as its elements are, which reduced then confirms.
func (f *flow) valueOfParameter(call *sql.Expr, list *facts.Column, n int) *facts.Column {
	elements, rule := 1, elementRules[call.Name]
	if isReduction(call.Name) {
		elements = 2
	} else if rule != filtered && rule != mapped {
		return unknownFrom()
	}
	element := f.element(list, call)
	switch {
	case n >= elements:
		return neverNull
	case !isNeverNull(element) || list.InnerNull:
		return unknownFrom()
	case elements == 2:
		return mayBeInfinite(neverNull)
	}
	v := *neverNull
	v.Infinite = list.Infinite
	if element.Type.Kind.IsNested() {
		v.Type = element.Type
	}
	return &v
}

func isReduction(function string) bool {
	return function == "list_reduce" || function == "array_reduce" || function == "reduce"
}

// reduced follows list_reduce, which gives an element, its first value or its lambda's, and fails where it has none.
func (f *flow) reduced(call *sql.Expr, args []*sql.Expr, values []*facts.Column) *facts.Column {
	v := mayBeInfinite(derived(values...))
	if args[1].Class == sql.Lambda && isNeverNull(derived(v, f.element(values[0], call), f.seenValue(args[1].Args[0]))) {
		return v
	}
	return f.unknown(v, call, "it is not known whether "+call.Name+"() meets a null")
}
