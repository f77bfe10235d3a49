package source

import (
	"strings"
	"unicode/utf8"

	"github.com/lakepact/lakepact/internal/diag"
)

// MaxBytes is the size of the largest source file that is read.
const MaxBytes = 16 << 20

// Text is a value and where it is written. At is inside any quotes.
type Text struct {
	Value string
	At    diag.Span
}

// Unreadable says why a file cannot be read as source text, if that is so.
func Unreadable(path, text string) (diag.Diagnostic, bool) {
	start := diag.Span{}.In(path)
	switch {
	case len(text) > MaxBytes:
		return diag.New(diag.Syntax, start, "this file is larger than the limit of %d MiB", MaxBytes>>20).
			WithHelp("split it, or list it under exclude: in the project file"), true
	case isUTF16(text):
		return diag.New(diag.Syntax, start, "this file is saved as UTF-16").WithHelp("save it as UTF-8"), true
	}
	at := FirstNotUTF8(text)
	if at < 0 {
		return diag.Diagnostic{}, false
	}
	return diag.New(diag.Syntax, diag.Span{Start: at, End: at + 1}.In(path), "this file is not UTF-8: it holds the byte 0x%02X", text[at]).
		WithHelp("save it as UTF-8"), true
}

// FirstNotUTF8 gives the offset of the first byte that is no UTF-8, or -1.
func FirstNotUTF8(text string) int {
	if utf8.ValidString(text) {
		return -1
	}
	for at := 0; ; {
		r, size := utf8.DecodeRuneInString(text[at:])
		if r == utf8.RuneError && size == 1 {
			return at
		}
		at += size
	}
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

// Slice returns a part of text without the space around it.
func Slice(text string, start, end int) Text {
	part := strings.TrimSpace(text[start:end])
	start += strings.Index(text[start:end], part)
	return Text{part, diag.Span{Start: start, End: start + len(part)}}
}

// Values gives texts without their places.
func Values(texts []Text) (list []string) {
	for _, text := range texts {
		list = append(list, text.Value)
	}
	return list
}
