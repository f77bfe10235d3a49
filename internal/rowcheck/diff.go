package rowcheck

import (
	"slices"
	"strconv"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/parsers/sql"
)

// Diff is contract.Diff, except that a check which the new ones still imply breaks nothing.
func Diff(from, to contract.Contract) []contract.Change {
	changes := contract.Diff(from, to)
	for _, old := range from.Checks {
		i := slices.IndexFunc(changes, func(c contract.Change) bool { return c.Breaking && c.Column == "" && c.From == old.String() })
		if i >= 0 && implies(to.Checks, old.Condition) {
			changes[i].Breaking = false
		}
	}
	return changes
}

// implies reports whether each part of a condition that AND joins is also such a part of one of the checks.
func implies(checks []contract.Check, condition string) bool {
	var kept []string
	for _, check := range checks {
		kept = append(kept, conjuncts(words(check.Condition))...)
	}
	return !slices.ContainsFunc(conjuncts(words(condition)), func(part string) bool { return !slices.Contains(kept, part) })
}

// words gives a condition's tokens without its comments. Keywords are in one case, and so are names, which are all in quotes.
func words(text string) (out []string) {
	var columns []sql.Ident
	if condition, fault := Parse(text); fault == nil {
		columns = condition.Names
	}
	for token := range sql.Tokens(text) {
		isColumn := slices.ContainsFunc(columns, func(name sql.Ident) bool { return name.Span == token.Span })
		isField := len(out) > 0 && out[len(out)-1] == "." && (token.Kind == sql.Word || token.Kind == sql.QuotedName)
		switch {
		case token.Kind.IsComment():
		case isColumn || isField:
			out = append(out, strconv.Quote(sql.Fold(token.Name(text))))
		case token.Kind == sql.Word:
			out = append(out, sql.Fold(token.Text(text)))
		default:
			out = append(out, token.Text(text))
		}
	}
	return out
}

// conjuncts splits an expression at each AND that joins two conditions which must both hold.
func conjuncts(expression []string) []string {
	var joins []int
	depth, betweens, outer := 0, 0, 0
	for i, word := range expression {
		if depth == 0 {
			outer++
		}
		switch {
		case word == "(" || word == "[" || word == "{" || word == "case":
			depth++
		case word == ")" || word == "]" || word == "}" || word == "end":
			depth--
		case depth != 0:
		case word == "or" || word == "->": // These bind less tightly than AND.
			return []string{strings.Join(expression, " ")}
		case word == "between":
			betweens++
		case word == "and" && betweens > 0:
			betweens--
		case word == "and":
			joins = append(joins, i)
		}
	}
	if outer == 1 && depth == 0 && expression[0] == "(" {
		return conjuncts(expression[1 : len(expression)-1])
	}
	if len(joins) == 0 {
		return []string{strings.Join(expression, " ")}
	}
	var parts []string
	start := 0
	for _, end := range append(joins, len(expression)) {
		parts = append(parts, conjuncts(expression[start:end])...)
		start = end + 1
	}
	return parts
}
