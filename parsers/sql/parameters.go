package sql

import (
	"slices"

	"github.com/lakepact/lakepact/internal/ident"
)

// Parameters finds each $name and $"name" of a query or a condition, which need not parse.
func Parameters(text string) (found []Parameter) {
	var previous Token
	for token := range Tokens(text) {
		if token.Kind.IsComment() {
			continue
		}
		if parameter, ok := parameterEndingAt(text, previous, token); ok {
			found = append(found, parameter)
		}
		previous = token
	}
	return found
}

// parameterEndingAt reads $name, or the name that follows a $ that stands alone.
func parameterEndingAt(text string, previous, token Token) (Parameter, bool) {
	if previous.Text(text) == "$" {
		return Parameter{token.Name(text), cover(previous.Span, token.Span)}, true
	}
	if token.Kind == Param && len(token.Text(text)) > 1 { // neither ? nor $
		return Parameter{token.Name(text), token.Span}, true
	}
	return Parameter{}, false
}

// UsesParameter reports whether a text names this parameter, in any case.
func UsesParameter(text, name string) bool {
	return slices.ContainsFunc(Parameters(text), func(used Parameter) bool { return ident.Same(used.Name, name) })
}
