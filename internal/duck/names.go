package duck

import "strings"

// Quote writes any name as a SQL identifier.
func Quote(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

// QuoteTable writes "namespace.name" as two identifiers.
func QuoteTable(table string) string {
	namespace, name, qualified := strings.Cut(table, ".")
	if !qualified {
		return Quote(table)
	}
	return Quote(namespace) + "." + Quote(name)
}

// Literal writes text as a SQL string, for the places that take no parameter.
func Literal(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }
