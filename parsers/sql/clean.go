package sql

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/lakepact/lakepact/internal/diag"
)

// Past these, DuckDB may exhaust its stack or its memory, and that ends the process.
const (
	maxBytes = 4 << 20
	maxDepth = 200
)

// Clean prepares a text for DuckDB, or refuses it. Outside quotes, a byte order
// mark or an unusual space becomes as many ASCII spaces as it has bytes, so that
// DuckDB's offsets are offsets into text.
func Clean(text string) (string, *Fault) {
	if len(text) > maxBytes {
		return "", &Fault{Rule: diag.InvalidQuery, Help: "move long lists of values into a table",
			Message: fmt.Sprintf("the query has %d bytes, and the limit is %d MiB", len(text), maxBytes>>20)}
	}
	if fault := checkEncoding(text); fault != nil {
		return "", fault
	}
	var cleaned []byte
	blank := func(from, to int) {
		for i := from; i < to; i++ {
			if text[i] < utf8.RuneSelf {
				continue
			}
			for n := range oddSpaceLength(text[i:]) {
				if cleaned == nil {
					cleaned = []byte(text)
				}
				cleaned[i+n] = ' '
			}
		}
	}
	unquoted, depth := 0, 0
	for token := range Tokens(text) {
		if token.Kind == String || token.Kind == QuotedName {
			blank(unquoted, token.Start)
			unquoted = token.End
		}
		depth = max(0, depth+Nesting(token.Text(text)))
		if depth > maxDepth {
			return "", &Fault{Rule: diag.InvalidQuery, Span: token.Span, Help: "name the inner parts in a WITH clause",
				Message: fmt.Sprintf("the query nests more than %d deep", maxDepth)}
		}
	}
	blank(unquoted, len(text))
	if cleaned != nil {
		return string(cleaned), nil
	}
	return text, nil
}

// Nesting returns 1 for a token that opens a bracket, -1 for one that closes it, and otherwise 0.
func Nesting(token string) int {
	switch token {
	case "(", "[", "{":
		return 1
	case ")", "]", "}":
		return -1
	}
	return 0
}

func checkEncoding(text string) *Fault {
	if at := strings.IndexByte(text, 0); at >= 0 {
		return &Fault{Rule: diag.Syntax, Span: diag.Span{Start: at, End: at + 1},
			Message: "the query holds a NUL byte", Help: "remove it, or save the file as UTF-8"}
	}
	if utf8.ValidString(text) {
		return nil
	}
	at := 0
	for {
		r, size := utf8.DecodeRuneInString(text[at:])
		if r == utf8.RuneError && size == 1 {
			return &Fault{Rule: diag.Syntax, Span: diag.Span{Start: at, End: at + 1},
				Message: "the query is not valid UTF-8", Help: "save the file as UTF-8"}
		}
		at += size
	}
}
