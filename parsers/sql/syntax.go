package sql

import (
	"strconv"
	"strings"

	"github.com/lakepact/lakepact/internal/diag"
)

// parserError is DuckDB's answer when it has no tree to give.
type parserError struct{ kind, message, location string }

// span reads a location, which is written "[start,length]".
func (e parserError) span() (diag.Span, bool) {
	first, second, _ := strings.Cut(strings.Trim(e.location, "[]"), ",")
	start, err := strconv.Atoi(first)
	length, _ := strconv.Atoi(second)
	return diag.Span{Start: start, End: start + length}, err == nil && start >= 0 && length >= 0
}

func syntaxFault(text string, refused parserError, statement diag.Span) Fault {
	fault := Fault{Rule: diag.Syntax, Message: refused.message, Span: statement}
	if refused.kind != "parser" && refused.kind != "syntax" {
		fault.Rule = diag.InvalidQuery
	}
	span, ok := refused.span()
	if !ok {
		return fault
	}
	span = diag.Span{Start: min(span.Start, len(text)), End: min(span.End, len(text))}
	if span.Start == span.End {
		for token := range Tokens(text) {
			if token.End > span.Start {
				span = token.Span
				break
			}
		}
	}
	if line := strings.IndexAny(text[span.Start:span.End], "\r\n"); line > 0 {
		span.End = span.Start + line
	}
	fault.Span = span
	fault.Message, _, _ = strings.Cut(fault.Message, "\n")
	if strings.HasPrefix(fault.Message, "unterminated") {
		fault.Message, _, _ = strings.Cut(fault.Message, " at or near")
	}
	fault.Help = syntaxHelp(text, span)
	return fault
}

// syntaxHelp names the way out of slips that other dialects and tools invite.
func syntaxHelp(text string, at diag.Span) string {
	var before string
	for token := range Tokens(text[:at.Start]) {
		if !token.Kind.isComment() {
			before = Fold(token.Text(text))
		}
	}
	word, rest := text[at.Start:at.End], text[at.End:]
	switch {
	case word == "{" && (before == "{" || strings.HasPrefix(rest, "{")) || word == "%" && before == "{":
		return "SQL models are not templates: name a table directly, and write a parameter as $name"
	case word == ":" && rest != "" && isLetter(rest[0]):
		return "write a parameter as $name"
	case before == "top":
		return "write LIMIT at the end of the query"
	case isReserved(word) && (before == "from" || before == "join"):
		return "if " + word + " is a table's name, write it as " + Spell(word)
	}
	return ""
}
