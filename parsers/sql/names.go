package sql

import (
	"strings"
	"unicode/utf8"
)

// SameName reports whether two identifiers match. DuckDB ignores the case of ASCII letters only.
func SameName(a, b string) bool {
	if len(a) != len(b) {
		return false
	}
	for i := range len(a) {
		if lower(a[i]) != lower(b[i]) {
			return false
		}
	}
	return true
}

// Fold returns a key that is equal for identifiers that match.
func Fold(name string) string {
	for i := range len(name) {
		if lower(name[i]) != name[i] {
			folded := []byte(name)
			for j, c := range folded {
				folded[j] = lower(c)
			}
			return string(folded)
		}
	}
	return name
}

func lower(c byte) byte {
	if c >= 'A' && c <= 'Z' {
		return c | ' '
	}
	return c
}

// Spell returns a name as DuckDB's dialect writes it, in quotes only if it needs them.
func Spell(name string) string { return DuckDB.Spell(name) }

// Spell returns a name as a query in this dialect writes it.
func (d Dialect) Spell(name string) string {
	isPlain := name != "" && isLetter(name[0]) && wordLength(name, false) == len(name) && !d.reserves(Fold(name))
	switch {
	case d == Spark && (!isPlain || utf8.RuneCountInString(name) < len(name)):
		return "`" + strings.ReplaceAll(name, "`", "``") + "`"
	case !isPlain || d == PostgreSQL && Fold(name) != name:
		return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
	}
	return name
}
