package diag

import (
	"sort"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// BOM is the byte order mark. It is part of a file's text and takes no column.
const BOM = "\xef\xbb\xbf"

// Unit is what a column counts.
type Unit uint8

// Terminals count characters; editors count UTF-16 units or bytes.
const (
	Characters Unit = iota
	UTF16
	Bytes
)

func (u Unit) width(r rune, size int) int {
	switch u {
	case UTF16:
		return max(1, utf16.RuneLen(r))
	case Bytes:
		return size
	default:
		return 1
	}
}

// Lines converts between byte offsets and zero-based lines and columns. A line
// ends at LF, CRLF or CR.
type Lines struct {
	text   string
	starts []int
}

// NewLines indexes text.
func NewLines(text string) *Lines {
	starts := []int{len(text) - len(strings.TrimPrefix(text, BOM))}
	for i := range len(text) {
		if text[i] == '\n' || text[i] == '\r' && !strings.HasPrefix(text[i+1:], "\n") {
			starts = append(starts, i+1)
		}
	}
	return &Lines{text, starts}
}

// Position returns the line and column of an offset, which is clamped to the text.
func (l *Lines) Position(offset int, unit Unit) (line, column int) {
	offset = min(max(offset, l.starts[0]), len(l.text))
	line = sort.SearchInts(l.starts, offset+1) - 1
	for rest := l.text[l.starts[line]:offset]; rest != ""; {
		r, size := utf8.DecodeRuneInString(rest)
		column, rest = column+unit.width(r, size), rest[size:]
	}
	return line, column
}

// Offset is the inverse of Position. A position past the end of its line or of
// the text is clamped.
func (l *Lines) Offset(line, column int, unit Unit) int {
	span := l.Line(line)
	at := span.Start
	for column > 0 && at < span.End {
		r, size := utf8.DecodeRuneInString(l.text[at:])
		column, at = column-unit.width(r, size), at+size
	}
	return at
}

// Line returns a line's span without its ending.
func (l *Lines) Line(line int) Span {
	if line >= len(l.starts) {
		return Span{len(l.text), len(l.text)}
	}
	line = max(line, 0)
	start, end := l.starts[line], len(l.text)
	if line+1 < len(l.starts) {
		end = l.starts[line+1]
	}
	return Span{start, start + len(strings.TrimRight(l.text[start:end], "\r\n"))}
}
