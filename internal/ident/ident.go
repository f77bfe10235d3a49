// Package ident says when two names of tables, columns or parameters differ only in case.
//
// It folds every letter, as Spark and Iceberg's libraries do, so that no engine confuses names
// that Lakepact tells apart. Inside one query DuckDB folds only ASCII; sql.Fold follows it there.
package ident

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Fold gives a key that is equal for names that differ only in case.
func Fold(name string) string { return strings.ToLower(name) }

// Same is Fold(a) == Fold(b), and allocates nothing. strings.EqualFold is not: it also takes ς for σ.
func Same(a, b string) bool {
	for a != "" && b != "" {
		x, sizeA := utf8.DecodeRuneInString(a)
		y, sizeB := utf8.DecodeRuneInString(b)
		if x != y && unicode.ToLower(x) != unicode.ToLower(y) {
			return false
		}
		a, b = a[sizeA:], b[sizeB:]
	}
	return a == b
}
