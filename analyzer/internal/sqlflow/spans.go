package sqlflow

import (
	"slices"
	"sort"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/parsers/sql"
)

// DuckDB's tree has no place for aliases, outer brackets, or names in lists
// such as USING and EXCLUDE. They are found here, among the tokens.

// tokenAt returns the index of the first token that starts at or after offset.
func (f *flow) tokenAt(offset int) int {
	if f.tokens == nil {
		statement := f.Tree.Outline.Statement
		f.tokens = make([]sql.Token, 0, (statement.End-statement.Start)/4)
		for token := range sql.Tokens(f.Tree.Text) {
			if token.Kind != sql.LineComment && token.Kind != sql.BlockComment {
				f.tokens = append(f.tokens, token)
			}
		}
	}
	return sort.Search(len(f.tokens), func(i int) bool { return f.tokens[i].Start >= offset })
}

// is reports whether the token at i is one of these words or symbols.
func (f *flow) is(i int, words ...string) bool {
	if i < 0 || i >= len(f.tokens) {
		return false
	}
	written := f.tokens[i].Text(f.Tree.Text)
	return slices.ContainsFunc(words, func(word string) bool { return sql.SameName(written, word) })
}

// isKeyword is like is, for words that are mere names after a dot or AS.
func (f *flow) isKeyword(i int, words ...string) bool {
	return f.is(i, words...) && !f.is(i-1, ".", "as")
}

func (f *flow) nesting(i int) int { return sql.Nesting(f.tokens[i].Text(f.Tree.Text)) }

func (f *flow) between(first, last int) diag.Span {
	return diag.Span{Start: f.tokens[first].Start, End: f.tokens[last].End}
}

// place is where an item of a list is written. alias is zero if it has none.
type place struct{ whole, value, alias diag.Span }

func (f *flow) locate(e *sql.Expr) place {
	first, known := f.tokenAt(e.Span.Start), f.tokenAt(e.Span.End)
	if first >= known {
		return place{whole: e.Span, value: e.Span}
	}
	first, last := f.extent(first, known)
	out := place{whole: f.between(first, last), value: f.between(first, last)}
	switch {
	case e.Alias != "" && f.is(first-1, ":") && first > 1:
		out.whole, out.alias = f.between(first-2, last), f.tokens[first-2].Span
	case last-1 > first && f.is(last-1, "as"):
		out.value, out.alias = f.between(first, last-2), f.tokens[last].Span
	case e.Alias != "" && last > first:
		out.value, out.alias = f.between(first, last-1), f.tokens[last].Span
	}
	return out
}

// extent widens the tokens from first up to known to the whole item, with its brackets and a trailing alias.
func (f *flow) extent(first, known int) (int, int) {
	depth, next := 0, first
	for ; next < len(f.tokens); next++ {
		depth += f.nesting(next)
		if depth < 0 {
			// The bracket is the item's own, unless it belongs to a list such as REPLACE (…).
			if !f.is(first-1, "(") || next >= known && f.is(first-2, "replace", "values", "in") {
				break
			}
			first, depth = first-1, 0
		} else if depth == 0 && next >= known && f.endsItem(next) {
			break
		}
	}
	return first, max(first, next-1)
}

func (f *flow) endsItem(i int) bool {
	if f.is(i, "from") && f.is(i-1, "distinct") || f.is(i, "group") && f.is(i-1, "within") {
		return false
	}
	return f.is(i, ",", ";") || f.isKeyword(i, "from", "where", "group", "having", "qualify", "window", "order", "limit", "offset",
		"fetch", "union", "except", "intersect", "using", "tablesample")
}

func itemSpan(c *column) diag.Span {
	if c.item == nil {
		return diag.Span{}
	}
	return c.item.Span
}

// partOf returns the span of one part of a dotted name.
func (f *flow) partOf(e *sql.Expr, part int) diag.Span {
	if e.Span.IsZero() {
		return e.Span
	}
	if i := f.tokenAt(e.Span.Start) + 2*part; i < len(f.tokens) && f.names(i, e.Path[part]) {
		return f.tokens[i].Span
	}
	return e.Span
}

func (f *flow) names(i int, name string) bool {
	return f.tokens[i].Kind != sql.Symbol && sql.SameName(f.tokens[i].Name(f.Tree.Text), name)
}

// firstName and lastName find a column's name within a span, or return zero.
func (f *flow) firstName(within diag.Span, name string) diag.Span {
	for i := f.tokenAt(within.Start); i < len(f.tokens) && f.tokens[i].End <= within.End; i++ {
		if f.names(i, name) && !f.is(i+1, ".", "(") {
			return f.tokens[i].Span
		}
	}
	return diag.Span{}
}

func (f *flow) lastName(within diag.Span, name string) diag.Span {
	for i := f.tokenAt(within.End) - 1; i >= 0 && f.tokens[i].Start >= within.Start; i-- {
		if f.names(i, name) {
			return f.tokens[i].Span
		}
	}
	return diag.Span{}
}

// stretch returns the text of the SELECT that has an item or a table at anchor.
func (f *flow) stretch(anchor int) diag.Span {
	start := f.tokenAt(anchor)
	for depth := 0; start > 0 && (depth > 0 || !f.isKeyword(start, "select", "from") || f.tokens[start].Start == anchor); {
		start--
		depth = max(0, depth-f.nesting(start))
	}
	edge := func(step int) int {
		depth, i := 0, start
		for ; i >= 0 && i < len(f.tokens); i += step {
			depth += step * f.nesting(i)
			if depth < 0 || depth == 0 && (f.is(i, ";") || f.isKeyword(i, "union", "except", "intersect")) {
				break
			}
		}
		return i
	}
	span := diag.Span{End: len(f.Tree.Text)}
	if before := edge(-1); before >= 0 {
		span.Start = f.tokens[before].End
	}
	if after := edge(1); after < len(f.tokens) {
		span.End = f.tokens[after].Start
	}
	return span
}
