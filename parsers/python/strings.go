package python

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/source"
)

// Locate returns the text in the file that spells a span of Value.
func (s *String) Locate(span diag.Span) diag.Span {
	if span.Start >= len(s.Value) {
		return diag.Span{Start: s.Inner.End, End: s.Inner.End}
	}
	unit := source.Unit{Text: s.Value, Pieces: s.pieces}
	if s.pieces == nil {
		unit = source.Written(s.Value, s.Inner.In(""), true)
	}
	// An empty span lies just before the byte that follows it.
	at, _ := unit.Locate(diag.Span{Start: span.Start, End: min(max(span.End, span.Start+1), len(s.Value))})
	if span.End <= span.Start {
		at.End = at.Start
	}
	return at.Span
}

// decoder gathers the value of adjacent stretches of string text.
type decoder struct {
	value   []byte
	pieces  []source.Piece
	inner   diag.Span
	started bool
	inexact bool
}

// add decodes text, which is part of lit and starts at offset.
func (d *decoder) add(lit *literal, text string, offset int) {
	if !d.started {
		d.inner.Start, d.started = offset, true
	}
	d.inner.End = offset + len(text)
	special := "\r\\"
	if lit.formatted() {
		special += "{}"
	}
	for text != "" {
		value, size, verbatim := text, len(text), true
		if i := strings.IndexAny(text, special); i > 0 {
			value, size = text[:i], i
		} else if i == 0 {
			value, size = d.escape(lit, text)
			verbatim = false
		}
		if value != "" {
			span, written := diag.Span{End: len(value)}.Shift(len(d.value)), diag.Span{End: size}.Shift(offset)
			d.pieces = append(d.pieces, source.Piece{Span: span, Written: written.In(""), Exact: verbatim})
		}
		d.value, text, offset = append(d.value, value...), text[size:], offset+size
	}
}

// escape decodes the special text at the start of text.
func (d *decoder) escape(lit *literal, text string) (value string, size int) {
	bytes := strings.Contains(lit.prefix, "b")
	switch {
	case text[0] == '\r':
		return "\n", breakLength(text)
	case strings.HasPrefix(text, "{{") || strings.HasPrefix(text, "}}"):
		return text[:1], 2
	case text[0] != '\\' || lit.raw() || len(text) == 1:
		return text[:1], 1
	case isBreak(text[1]):
		return "", 1 + breakLength(text[1:])
	case text[1] == '\'' || text[1] == '"':
		return text[1:2], 2
	case bytes && strings.IndexByte("NuU", text[1]) >= 0:
		return text[:1], 1
	case text[1] == 'N':
		d.inexact = true
	}
	r, _, rest, err := strconv.UnquoteChar(text, 0)
	size = len(text) - len(rest)
	if digits := text[1:min(4, len(text))]; '0' <= text[1] && text[1] <= '7' {
		size = 1 + len(digits) - len(strings.TrimLeft(digits, "01234567"))
		code, _ := strconv.ParseInt(text[1:size], 8, 32)
		r, err = rune(code), nil
	}
	switch {
	case err != nil:
		return text[:1], 1
	case bytes:
		return string([]byte{byte(r)}), size
	}
	return string(utf8.AppendRune(nil, r)), size
}

func (d *decoder) string(at diag.Span) *String {
	return &String{Expression: exprAt(at), Value: string(d.value), Inexact: d.inexact, Inner: d.inner, pieces: d.pieces}
}

// string converts one literal, or several side by side.
func (p *parser) string(pieces []*node) Expr {
	var (
		d      decoder
		joined FString
		bytes  bool
		fields bool
	)
	flush := func() {
		if len(d.value) > 0 {
			joined.Parts = append(joined.Parts, d.string(d.inner))
		}
		d = decoder{}
	}
	at := diag.Span{Start: pieces[0].at.Start, End: pieces[len(pieces)-1].at.End}
	for _, piece := range pieces {
		lit, ok := scanLiteral(p.text, min(max(piece.at.Start-p.offset, 0), len(p.text)))
		if !ok {
			return p.bad(at, invalid)
		}
		bytes, fields = strings.Contains(lit.prefix, "b"), fields || lit.formatted()
		text := p.text[lit.inner.Start:lit.inner.End]
		if len(pieces) == 1 && !fields && !strings.ContainsAny(text, "\r\\") {
			return &String{Expression: p.expression(at), Value: text, Bytes: bytes, Inner: lit.inner.Shift(p.offset)}
		}
		joined.Template = strings.Contains(lit.prefix, "t")
		from := lit.inner.Start
		for _, f := range lit.fields {
			d.add(&lit, p.text[from:f.at.Start], from+p.offset)
			flush()
			joined.Parts, from = append(joined.Parts, p.field(f)), f.at.End
		}
		d.add(&lit, p.text[from:lit.inner.End], from+p.offset)
	}
	if !fields {
		s := d.string(p.clamp(at))
		s.Bytes = bytes
		return s
	}
	flush()
	joined.Expression = p.expression(at)
	return &joined
}

func (p *parser) field(f field) Expr {
	value, errors := ParseExpr(p.text[f.value.Start:f.value.End], f.value.Start+p.offset)
	p.errors = append(p.errors, errors...)
	return &Formatted{exprAt(f.at.Shift(p.offset)), value, f.value.End+1 == f.at.End}
}
