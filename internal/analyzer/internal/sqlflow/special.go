package sqlflow

// Two values are not null themselves, and give a null further on: an infinite
// date, whose parts are null, and JSON's own null, which a cast turns into SQL's.

import (
	"regexp"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/facts"
)

var spellsInfinity = regexp.MustCompile(`(?i)\binf(inity)?\b`)

func holds(t contract.Type, is func(contract.Kind) bool) bool {
	return is(t.Kind) || slices.ContainsFunc(t.Fields, func(c contract.Column) bool { return holds(c.Type, is) })
}

func isString(kind contract.Kind) bool { return kind == contract.String }

func canBeInfinite(kind contract.Kind) bool { return kind == contract.Date32 || kind.IsTimestamp() }

func mayBeInfinite(v *facts.Column) *facts.Column {
	changed := *v
	changed.Infinite = true
	return &changed
}

// ordinary marks a new value, such as a number or a truth value, as neither of the two.
func ordinary(v *facts.Column) *facts.Column {
	v.Infinite, v.InnerNull = false, false
	return v
}

// hasInnerNull reports whether a type has a null of its own.
func hasInnerNull(typeName string) bool {
	return typeName == "json" || typeName == "variant" || typeName == "union"
}

// mayGiveInnerNull reports whether a function may return such a type.
func mayGiveInnerNull(function string) bool {
	switch function {
	case "json_extract_string", "json_extract_path_text", "json_array_length", "json_contains", "json_exists", "json_keys",
		"json_type", "json_valid", "json_value", "json_pretty":
		return false
	}
	return strings.Contains(function, "json") || strings.Contains(function, "variant") || function == "union_value"
}
