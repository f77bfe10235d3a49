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

// reserved lists the keywords that cannot name a column without quotes.
const reserved = " all analyse analyze and anti any array as asc asof asymmetric at authorization binary both by case cast check" +
	" collate collation column concurrently constraint create cross default deferrable desc describe distinct do else end except" +
	" false fetch for foreign freeze from full glob group having ilike in initially inner intersect into is isnull join lambda" +
	" lateral leading left like limit natural not notnull null offset on only or order outer overlaps pivot pivot_longer" +
	" pivot_wider placing positional primary qualify references returning right select semi show similar some summarize" +
	" symmetric table tablesample then to trailing true union unique unpack unpivot using variadic verbose when where window with "

func isReserved(word string) bool { return strings.Contains(reserved, " "+Fold(word)+" ") }

// Spell returns a name as a query writes it, in quotes only if it needs them.
func Spell(name string) string {
	if name != "" && isLetter(name[0]) && wordLength(name, false) == len(name) && !isReserved(name) {
		return name
	}
	return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
}
