package sql

import "strings"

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

// Spell returns a name as a query writes it, in quotes only if it needs them.
func Spell(name string) string {
	if name != "" && isLetter(name[0]) && wordLength(name, false) == len(name) && !DuckDB.reserves(Fold(name)) {
		return name
	}
	return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
}
