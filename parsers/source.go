// Package parsers turns the project file and the comments of SQL and Python files
// into plain structs with byte spans. Broken text gives partial results.
//
// It is part of Lakepact's implementation, and has no stable API. Programs use
// the analyzer package.
package parsers

import (
	"strings"
	"unicode/utf8"

	"github.com/lakepact/lakepact/internal/diag"
)

// MaxSourceBytes is the size of the largest source file that is read.
const MaxSourceBytes = 16 << 20

// Text is a value and where it is written. At is inside any quotes.
type Text struct {
	Value string
	At    diag.Span
}

// Unreadable says why a file cannot be read as source text, if that is so.
func Unreadable(path, text string) (diag.Diagnostic, bool) {
	start := diag.Span{}.In(path)
	switch {
	case len(text) > MaxSourceBytes:
		return diag.New(diag.Syntax, start, "this file is larger than the limit of %d MiB", MaxSourceBytes>>20).
			WithHelp("split it, or list it under exclude: in the project file"), true
	case isUTF16(text):
		return diag.New(diag.Syntax, start, "this file is saved as UTF-16").WithHelp("save it as UTF-8"), true
	case utf8.ValidString(text):
		return diag.Diagnostic{}, false
	}
	at := 0
	for {
		r, size := utf8.DecodeRuneInString(text[at:])
		if r == utf8.RuneError && size == 1 {
			break
		}
		at += size
	}
	return diag.New(diag.Syntax, diag.Span{Start: at, End: at + 1}.In(path), "this file is not UTF-8: it holds the byte 0x%02X", text[at]).
		WithHelp("save it as UTF-8"), true
}

// isUTF16 looks for a byte order mark, or for two ASCII characters in either order.
func isUTF16(text string) bool {
	if strings.HasPrefix(text, "\xff\xfe") || strings.HasPrefix(text, "\xfe\xff") {
		return true
	}
	if len(text) < 4 {
		return false
	}
	even, odd := text[0] == 0, text[1] == 0
	return even != odd && even == (text[2] == 0) && odd == (text[3] == 0)
}

// slice returns a part of text without the space around it.
func slice(text string, start, end int) Text {
	part := strings.TrimSpace(text[start:end])
	start += strings.Index(text[start:end], part)
	return Text{part, diag.Span{Start: start, End: start + len(part)}}
}
