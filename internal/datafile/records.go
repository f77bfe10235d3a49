package datafile

import (
	"bytes"
	"cmp"
	"io"
	"slices"
	"strconv"
	"strings"
)

// noMark stands for a separator, quote or escape that a file does not use, since no line holds it.
const noMark = '\n'

// A dialect is the marks that are not data in a CSV file.
type dialect struct {
	delimiter     byte // 0 where each line is one field
	quote, escape byte
	comment       string
}

func dialectOf(opts Options, delimiter byte) dialect {
	d := dialect{delimiter, cmp.Or(opts.quote, '"'), cmp.Or(opts.escape, noMark), opts.comment}
	if d.escape == d.quote {
		d.escape = noMark // a doubled quote is always read as one
	}
	return d
}

// NeedsQuotes reports whether text written bare between commas would be read as something else. The separator is
// detected from the header, and in a table of one column from every row; such text is decisive.
func NeedsQuotes(text string, decisive bool) bool {
	return text == "" || isSpace(text[0]) || isSpace(text[len(text)-1]) ||
		strings.ContainsAny(text, ",\"\r\n") || decisive && strings.ContainsAny(text, separators)
}

// A record is one CSV row. Space around a field is dropped unless it is inside quotes.
type record struct {
	line       int
	fields     []string
	quoted     bool  // some field was in quotes
	strayQuote bool  // some other field holds one
	emptyTexts []int // the fields written ""
	// multilineWidth is how many separators, plus one, both the first and the last of the record's several lines have.
	multilineWidth int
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

func (r record) hasEmptyText(field int) bool {
	_, found := slices.BinarySearch(r.emptyTexts, field)
	return found
}

// A recordReader exists because encoding/csv knows neither CR line ends nor which fields were quoted.
type recordReader struct {
	lines *lineReader
	dialect
	seen quoting
}

// quoting is what a file's lines have shown besides their fields.
type quoting struct {
	backslash int // the first line where a quoted field makes sense only if \" is a quote
	comments  int64
}

// next reads a record into the given slice, and returns io.EOF after the last.
func (r *recordReader) next(fields []string) (record, error) {
	for {
		if !r.lines.scan() {
			return record{}, cmp.Or(r.lines.err(), io.EOF)
		}
		if r.comment == "" || !bytes.HasPrefix(r.lines.bytes(), []byte(r.comment)) {
			break
		}
		r.seen.comments++
	}
	rec, first := record{line: r.lines.number, fields: fields[:0]}, string(r.lines.bytes())
	hasQuote := strings.IndexByte(first, r.quote) >= 0
	for rest := first; ; rest = rest[1:] {
		if len(rec.fields) == maxColumns {
			return rec, &Error{Line: rec.line, Err: errTooWide}
		}
		var field string
		var closed bool
		var err error
		rest = r.skipSpace(rest)
		if r.opensQuote(rest) {
			field, rest, closed, err = r.quotedField(rest)
		}
		if closed {
			rec.noteQuoted(field)
		} else if err == nil {
			field, rest, err = r.bareField(rest)
			rec.strayQuote = rec.strayQuote || hasQuote && strings.IndexByte(field, r.quote) >= 0
		}
		if err != nil {
			return rec, err
		}
		rec.fields = append(rec.fields, field)
		if rest == "" {
			break
		}
	}
	if rec.quoted && r.lines.number > rec.line {
		if n := strings.Count(first, string(r.delimiter)); n == bytes.Count(r.lines.bytes(), []byte{r.delimiter}) {
			rec.multilineWidth = n + 1
		}
	}
	return rec, nil
}

func (r *record) noteQuoted(field string) {
	r.quoted = true
	if field == "" {
		r.emptyTexts = append(r.emptyTexts, len(r.fields))
	}
}

func isSpace(b byte) bool { return b == ' ' || b == '\t' }

func (r *recordReader) skipSpace(s string) string {
	for s != "" && isSpace(s[0]) && s[0] != r.delimiter {
		s = s[1:]
	}
	return s
}

// opensQuote also holds for the ="…" with which spreadsheets protect leading zeros.
func (r *recordReader) opensQuote(s string) bool {
	return s != "" && s[0] == r.quote || r.quote == '"' && strings.HasPrefix(s, `="`)
}

// find returns the position of the first mark or escape, or the length of s.
func (r *recordReader) find(s string, mark byte) int {
	if r.escape == noMark {
		if i := strings.IndexByte(s, mark); i >= 0 {
			return i
		}
		return len(s)
	}
	i := 0
	for i < len(s) && s[i] != mark && s[i] != r.escape {
		i++
	}
	return i
}

// unescape writes what the escape at the start of s stands for. Before an ordinary character it is itself, as in \N.
func (r *recordReader) unescape(text *strings.Builder, s string) (rest string) {
	if len(s) > 1 && (s[1] == r.quote || s[1] == r.escape || s[1] == r.delimiter) {
		s = s[1:]
	}
	text.WriteByte(s[0])
	return s[1:]
}

// nextLine carries a field on to the following line, if there is one. The line break keeps its bytes.
func (r *recordReader) nextLine(text *strings.Builder) (string, bool) {
	ending := r.lines.ending
	if text.Len() > maxRowBytes || !r.lines.scan() {
		return "", false
	}
	text.WriteString(ending)
	return string(r.lines.bytes()), true
}

func (r *recordReader) bareField(rest string) (field, after string, err error) {
	var text strings.Builder
	for {
		i := r.find(rest, r.delimiter)
		if i == len(rest) || rest[i] == r.delimiter {
			field = strings.TrimRight(rest[:i], " \t")
			if text.Len() > 0 {
				field = text.String() + field
			}
			return field, rest[i:], nil
		}
		text.WriteString(rest[:i])
		if i < len(rest)-1 {
			rest = r.unescape(&text, rest[i:])
			continue
		}
		line, more := r.lines.number, false
		rest, more = r.nextLine(&text)
		if !more {
			return "", "", cmp.Or(r.lines.err(), lineError(line, "the line ends in the escape %c, and the value never ends", r.escape))
		}
	}
}

// quotedField reads a field in quotes. When text follows the closing quote on the same line, the quotes were part
// of the value, and closed is false.
func (r *recordReader) quotedField(start string) (field, rest string, closed bool, err error) {
	opened, backslash := r.lines.number, false
	rest = start[strings.IndexByte(start, r.quote)+1:]
	var text strings.Builder
	defer func() {
		if backslash && r.seen.backslash == 0 && (!closed || r.lines.number > opened) {
			r.seen.backslash = opened
		}
	}()
	for {
		i := r.find(rest, r.quote)
		if i == len(rest) || i == len(rest)-1 && rest[i] == r.escape {
			text.WriteString(rest[:i])
			var more bool
			rest, more = r.nextLine(&text)
			if !more {
				return "", "", false, cmp.Or(r.lines.err(), r.quoteError(opened, "never closes"))
			}
			continue
		}
		if rest[i] == r.escape {
			text.WriteString(rest[:i])
			rest = r.unescape(&text, rest[i:])
			continue
		}
		backslash = backslash || i > 0 && rest[i-1] == '\\'
		if i+1 < len(rest) && rest[i+1] == r.quote {
			text.WriteString(rest[:i+1])
			rest = rest[i+2:]
			continue
		}
		field, rest = rest[:i], r.skipSpace(rest[i+1:])
		switch {
		case rest == "" || rest[0] == r.delimiter:
			if text.Len() > 0 {
				field = text.String() + field
			}
			return field, rest, true, nil
		case opened == r.lines.number:
			return "", start, false, nil
		}
		return "", "", false, r.quoteError(opened, "closes in the middle of a field on line "+strconv.Itoa(r.lines.number))
	}
}

func (r *recordReader) quoteError(line int, fault string) error {
	return lineError(line, `a quote opens here and %s; inside quotes, write a quote as %c%[2]c. If the file writes \%[2]c, use %s, and if it quotes nothing, --quote none`,
		fault, r.quote, advice("escape", `\`))
}
