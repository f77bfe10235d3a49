package pyconst

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/parsers/python"
)

// maxText bounds a string that code builds. A longer one is unknown.
const maxText = 1 << 20

// literals are the string literals that a value is put together from, in order.
type literals []literal

// literal is one whose value starts at an offset of the text.
type literal struct {
	offset int
	file   string
	*python.String
	// cuts have been taken out of its value, one after the other.
	cuts []diag.Span
}

func (v Value) parts() literals {
	if v.literals == nil {
		return nil
	}
	return *v.literals
}

// Computed is a string that the code at a place works out, and that no literal spells.
func Computed(s string, at diag.Location) Value { return Value{contract.String, s, at, &literals{}} }

// Literals counts the string literals that v is put together from.
func (v Value) Literals() int { return len(v.parts()) }

// Locate finds the code that spells a span of v's text, and reports whether
// one literal spells it all. Otherwise it answers with the place of the whole.
func (v Value) Locate(span diag.Span) (diag.Location, bool) {
	for _, l := range v.parts() {
		if own := l.uncut(span.Shift(-l.offset)); 0 <= own.Start && own.End <= len(l.Value) {
			return l.Locate(own).In(l.file), true
		}
	}
	return v.At, false
}

// Spelling returns the code that is this string and no more: the inside of its quotes, or a keyword or attribute.
func (v Value) Spelling() (diag.Location, bool) {
	if v.Literals() == 0 {
		return v.At, v.literals == nil && v.At.File != "" && v.At.End-v.At.Start == len(v.Text)
	}
	first := v.parts()[0]
	return first.Inner.In(first.file), v.Literals() == 1 && first.Value == v.Text && first.At == v.At.Span
}

// Concat joins strings, as + and an f-string do, and keeps track of where each is spelt.
func Concat(at diag.Location, parts ...Value) (Value, bool) {
	var (
		text strings.Builder
		from literals
	)
	for _, part := range parts {
		if part.Kind != contract.String || text.Len()+len(part.Text) > maxText {
			return Value{}, false
		}
		for _, l := range part.parts() {
			l.offset += text.Len()
			from = append(from, l)
		}
		text.WriteString(part.Text)
	}
	return Value{contract.String, text.String(), at, &from}, true
}

// Method calls a method of a string at a place. The items of a collection, which
// join, startswith and endswith take, are given as the arguments themselves.
func (v Value) Method(name string, args []Value, at diag.Location) (Value, bool) {
	if v.Kind != contract.String || slices.ContainsFunc(args, func(arg Value) bool { return arg.Kind != contract.String }) {
		return Value{}, false
	}
	changed := func(s string) (Value, bool) {
		if s == v.Text {
			return v, true
		}
		return Computed(s, at), true
	}
	switch {
	case name == "lower" && len(args) == 0:
		return changed(cases.Lower(language.Und).String(v.Text))
	case name == "upper" && len(args) == 0:
		return changed(cases.Upper(language.Und).String(v.Text))
	case name == "strip" && len(args) == 0:
		return v.stripped(), true
	case name == "replace" && len(args) == 2 && len(v.Text)+strings.Count(v.Text, args[0].Text)*len(args[1].Text) <= maxText:
		return changed(strings.ReplaceAll(v.Text, args[0].Text, args[1].Text))
	case name == "removeprefix" && len(args) == 1:
		return changed(strings.TrimPrefix(v.Text, args[0].Text))
	case name == "removesuffix" && len(args) == 1:
		return changed(strings.TrimSuffix(v.Text, args[0].Text))
	case name == "startswith":
		return Bool(slices.ContainsFunc(args, func(affix Value) bool { return strings.HasPrefix(v.Text, affix.Text) })), true
	case name == "endswith":
		return Bool(slices.ContainsFunc(args, func(affix Value) bool { return strings.HasSuffix(v.Text, affix.Text) })), true
	case name == "join":
		var parts []Value
		for _, arg := range args {
			parts = append(parts, v, arg)
		}
		return Concat(at, parts[min(1, len(parts)):]...)
	}
	return Value{}, false
}

func isSpace(r rune) bool { return unicode.IsSpace(r) || '\x1c' <= r && r <= '\x1f' }

func (v Value) stripped() Value {
	rest, from := strings.TrimLeftFunc(v.Text, isSpace), slices.Clone(v.parts())
	for i := range from {
		from[i].offset -= len(v.Text) - len(rest)
	}
	return Value{contract.String, strings.TrimRightFunc(rest, isSpace), v.At, &from}
}

// Split is the method split of a string.
func (v Value) Split(args []Value) ([]string, bool) {
	switch {
	case v.Kind != contract.String:
	case len(args) == 0:
		return strings.FieldsFunc(v.Text, isSpace), true
	case len(args) == 1 && args[0].Kind == contract.String && args[0].Text != "":
		return strings.Split(v.Text, args[0].Text), true
	}
	return nil, false
}
