package rowdiff

import (
	"fmt"
	"unicode/utf8"
)

const (
	mostSampledColumns = 100
	// longestSampled is how many characters of a value are shown.
	longestSampled = 200
	// sharedLead is how many bytes are shown before the place where two long values first differ.
	sharedLead = 40
)

// sample copies a row's first columns out of its batch.
func (c *comparison) sample(r row, columns int) Row {
	cells := make(Row, min(columns, mostSampledColumns))
	for i := range cells {
		cells[i] = Cell{c.pairs[i].to.Name, excerpt(r, i, 0)}
	}
	return cells
}

// sampleChange shows long values from where they differ, so that the two never look the same.
func (c *comparison) sampleChange(old, next row, column int) ValueChange {
	a, _ := old.value(column)
	b, _ := next.value(column)
	start := 0
	if max(utf8.RuneCountInString(a), utf8.RuneCountInString(b)) > longestSampled {
		for start < min(len(a), len(b)) && a[start] == b[start] {
			start++
		}
		start = max(0, start-sharedLead)
		for start > 0 && !utf8.RuneStart(a[start]) {
			start--
		}
	}
	return ValueChange{c.sample(next, c.keys), excerpt(old, column, start), excerpt(next, column, start)}
}

func excerpt(r row, column, start int) *string {
	text, isSet := r.value(column)
	if !isSet {
		return nil
	}
	shown := fmt.Sprintf("%.*s", longestSampled, text[start:])
	if start+len(shown) < len(text) {
		shown += "…"
	}
	if start > 0 {
		shown = "…" + shown
	}
	return &shown
}
