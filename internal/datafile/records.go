package datafile

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"strings"
)

// A lineReader splits text at LF, CRLF and CR.
type lineReader struct {
	ctx     context.Context
	scanner *bufio.Scanner
	number  int
	ending  string
}

func newLineReader(ctx context.Context, r io.Reader) *lineReader {
	l := &lineReader{ctx: ctx, scanner: bufio.NewScanner(r)}
	l.scanner.Buffer(make([]byte, 64<<10), maxRowBytes)
	searched := 0 // so that a long line arriving in small reads is searched once
	l.scanner.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		i := lineEnd(data, searched)
		if !atEOF && (i == len(data) || i == len(data)-1 && data[i] == '\r') {
			searched = i
			return 0, nil, nil
		}
		searched = 0
		switch {
		case len(data) == 0:
			return 0, nil, nil
		case i == len(data):
			l.ending = ""
		case data[i] == '\n':
			l.ending = "\n"
		case i+1 < len(data) && data[i+1] == '\n':
			l.ending = "\r\n"
		default:
			l.ending = "\r"
		}
		return i + len(l.ending), data[:i], nil
	})
	return l
}

// lineEnd searches in short windows, so that a file with only one kind of ending is not searched to its end for the other.
func lineEnd(data []byte, from int) int {
	for ; from < len(data); from += 512 {
		window := data[from:min(from+512, len(data))]
		lf := bytes.IndexByte(window, '\n')
		if lf >= 0 {
			window = window[:lf]
		}
		if cr := bytes.IndexByte(window, '\r'); cr >= 0 {
			return from + cr
		}
		if lf >= 0 {
			return from + lf
		}
	}
	return len(data)
}

func (l *lineReader) scan() bool {
	if l.number%4096 == 0 && l.ctx.Err() != nil || !l.scanner.Scan() || l.scanner.Err() != nil {
		return false
	}
	l.number++
	return true
}

func (l *lineReader) bytes() []byte {
	if l.number == 1 {
		return bytes.TrimPrefix(l.scanner.Bytes(), []byte("\ufeff"))
	}
	return l.scanner.Bytes()
}

func (l *lineReader) err() error {
	if errors.Is(l.scanner.Err(), bufio.ErrTooLong) {
		return lineError(l.number+1, "the line is longer than the limit of %d MiB", maxRowBytes>>20)
	}
	if err := l.ctx.Err(); err != nil {
		return err
	}
	return l.scanner.Err()
}

// A record is one CSV row. Space around a field is dropped unless it is inside quotes.
type record struct {
	line       int
	fields     []string
	quoted     bool // some field was in quotes
	strayQuote bool // some other field holds one
}

func (r record) filled() int {
	n := 0
	for _, f := range r.fields {
		if f != "" {
			n++
		}
	}
	return n
}

// A recordReader exists because encoding/csv knows neither CR line ends nor which fields were quoted.
type recordReader struct {
	lines     *lineReader
	delimiter byte
	ending    string // the file's own, which stands for a plain line break inside quotes
}

// next reads a record into the given slice, and returns io.EOF after the last.
func (r *recordReader) next(fields []string) (record, error) {
	if !r.lines.scan() {
		if err := r.lines.err(); err != nil {
			return record{}, err
		}
		return record{}, io.EOF
	}
	if r.ending == "" {
		r.ending = r.lines.ending
	}
	rec := record{line: r.lines.number, fields: fields[:0]}
	rest := string(r.lines.bytes())
	hasQuote := strings.Contains(rest, `"`)
	for {
		if len(rec.fields) == maxColumns {
			return rec, &Error{Line: rec.line, Err: errTooWide}
		}
		rest = r.skipSpace(rest)
		field, closed := "", false
		if strings.HasPrefix(rest, `"`) || strings.HasPrefix(rest, `="`) {
			var err error
			if field, rest, closed, err = r.quotedField(rest); err != nil {
				return rec, err
			}
			rec.quoted = rec.quoted || closed
		}
		if !closed {
			end := strings.IndexByte(rest, r.delimiter)
			if end < 0 {
				end = len(rest)
			}
			field, rest = trimRight(rest[:end]), rest[end:]
			rec.strayQuote = rec.strayQuote || hasQuote && strings.Contains(field, `"`)
		}
		rec.fields = append(rec.fields, field)
		if rest == "" {
			return rec, nil
		}
		rest = rest[1:]
	}
}

func (r *recordReader) skipSpace(s string) string {
	for s != "" && (s[0] == ' ' || s[0] == '\t') && s[0] != r.delimiter {
		s = s[1:]
	}
	return s
}

func trimRight(s string) string {
	for s != "" && (s[len(s)-1] == ' ' || s[len(s)-1] == '\t') {
		s = s[:len(s)-1]
	}
	return s
}

// quotedField reads "…", or the ="…" with which spreadsheets protect leading zeros. When text follows the
// closing quote on the same line, the quotes were part of the value, and closed is false.
func (r *recordReader) quotedField(start string) (field, rest string, closed bool, err error) {
	opened := r.lines.number
	rest = start[strings.IndexByte(start, '"')+1:]
	var text strings.Builder
	for {
		i := strings.IndexByte(rest, '"')
		switch {
		case i < 0:
			text.WriteString(rest)
			if r.lines.ending == r.ending {
				text.WriteByte('\n')
			} else {
				text.WriteString(r.lines.ending)
			}
			if text.Len() > maxRowBytes || !r.lines.scan() {
				if err := r.lines.err(); err != nil {
					return "", "", false, err
				}
				return "", "", false, lineError(opened, `a quote opens here and never closes; inside quotes, write a quote as ""`)
			}
			rest = string(r.lines.bytes())
		case strings.HasPrefix(rest[i+1:], `"`):
			text.WriteString(rest[:i+1])
			rest = rest[i+2:]
		default:
			field, rest = rest[:i], r.skipSpace(rest[i+1:])
			if rest != "" && rest[0] != r.delimiter {
				if opened == r.lines.number {
					return "", start, false, nil
				}
				return "", "", false, lineError(opened,
					`a quote opens here and closes in the middle of a field on line %d; inside quotes, write a quote as ""`, r.lines.number)
			}
			if text.Len() > 0 {
				field = text.String() + field
			}
			return field, rest, true, nil
		}
	}
}
