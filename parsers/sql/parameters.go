package sql

import (
	"slices"
	"strings"
)

// ParameterNames lists each $name and $"name" of a query or a condition, which need not parse.
func ParameterNames(text string) (names []string) {
	bareDollar := false
	for token := range Tokens(text) {
		if token.Kind.isComment() {
			continue
		}
		switch written := token.Text(text); {
		case bareDollar:
			names, bareDollar = append(names, token.Name(text)), false
		case written == "$":
			bareDollar = true
		case token.Kind == Param && written != "?":
			names = append(names, token.Name(text))
		}
	}
	return names
}

// UsesParameter reports whether a text names this parameter, in any case.
func UsesParameter(text, name string) bool {
	return slices.ContainsFunc(ParameterNames(text), func(used string) bool { return strings.EqualFold(used, name) })
}
