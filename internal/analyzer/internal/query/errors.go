package query

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/internal/ident"
	"github.com/lakepact/lakepact/parsers/sql"
)

var (
	// DuckDB gives most of its errors about a column no subtype.
	missingColumn = regexp.MustCompile(`(?:does not have a column named|Could not find key) "(.+?)"|` +
		`Column "(.+?)" (?:in \w+ list not found|does not exist on \w+ side)`)
	quotedName = regexp.MustCompile(`"(.+?)"`)
)

// explain turns the binder's error into a diagnostic.
func (q *Query) explain(failure *duck.Error) diag.Diagnostic {
	message, rest, _ := strings.Cut(failure.Message, "\n")
	column := ""
	if match := missingColumn.FindStringSubmatch(message); match != nil {
		column = match[1] + match[2]
	} else if failure.Subtype == "COLUMN_NOT_FOUND" {
		column = failure.Name
	}
	at := q.place(failure, message, column).In(q.file)
	if column != "" {
		return diag.NoColumn(at, column).Suggest(column, failure.Candidates, nil)
	}
	d := diag.New(diag.InvalidQuery, at, "%s", strings.TrimRight(message, "!. "))
	if kind := strings.ToLower(failure.Kind); kind == "parser" || kind == "syntax" {
		d.Rule = diag.Syntax
	}
	if _, tables, ok := strings.Cut(rest, "Candidate tables: "); ok {
		tables, _, _ = strings.Cut(tables, "\n")
		d = d.WithHelp("this FROM clause has %s", tables)
	}
	if failure.Subtype == "MISSING_ENTRY" {
		d = d.Suggest(failure.Name, failure.Candidates, nil)
	}
	return d
}

// place finds the text that an error is about. Where DuckDB does not say, it is
// the first name that the message quotes, or the set operation that it speaks of.
func (q *Query) place(failure *duck.Error, message, column string) diag.Span {
	if span := failure.Span; failure.Located && span.Start >= 0 && span.End <= len(q.tree.Text) {
		if span.Start == span.End {
			return q.tokenAt(span.Start)
		}
		return span
	}
	words := []string{column}
	if match := quotedName.FindStringSubmatch(message); match != nil {
		words[0] = cmp.Or(column, match[1])
	} else if strings.HasPrefix(message, "Set operations") {
		words = []string{"union", "except", "intersect"}
	}
	for _, token := range q.tree.Tokens {
		for _, word := range words {
			if (token.Kind == sql.Word || token.Kind == sql.QuotedName) && ident.Same(token.Name(q.tree.Text), word) {
				return token.Span
			}
		}
	}
	return q.tokenAt(q.tree.Outline.Statement.Start)
}

func (q *Query) tokenAt(offset int) diag.Span {
	if i := q.tree.TokenAt(offset); i < len(q.tree.Tokens) {
		return q.tree.Tokens[i].Span
	}
	return diag.Span{Start: offset, End: offset}
}
