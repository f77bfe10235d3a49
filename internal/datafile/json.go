package datafile

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/lakepact/lakepact/contract"
)

// A jsonValue keeps the order of an object's keys and the digits of a number.
type jsonValue struct {
	kind  jsontext.Kind // with 't' for both truth values
	text  string
	keys  []string
	items []jsonValue
}

func readJSON(d *jsontext.Decoder) (jsonValue, error) {
	token, err := d.ReadToken()
	if err != nil {
		return jsonValue{}, err
	}
	v := jsonValue{kind: token.Kind()}
	if v.kind != '{' && v.kind != '[' {
		v.text = token.String()
		if v.kind == 'f' {
			v.kind = 't'
		} else if word, ok := placeholderWords[v.text]; ok && v.kind == '0' {
			v.text = word
		}
		return v, nil
	}
	if d.StackDepth() > maxDepth {
		return v, fmt.Errorf("values are nested deeper than the limit of %d", maxDepth)
	}
	for d.PeekKind() != '}' && d.PeekKind() != ']' {
		item, err := readJSON(d)
		if err == nil && v.kind == '{' {
			v.keys = append(v.keys, item.text)
			item, err = readJSON(d)
		}
		if err != nil {
			return v, err
		}
		v.items = append(v.items, item)
	}
	_, err = d.ReadToken()
	return v, err
}

// String gives a scalar's text, and anything else as JSON.
func (v jsonValue) String() string {
	if v.kind != '{' && v.kind != '[' {
		return v.text
	}
	quoted := func(text string) string {
		spelled, _ := jsontext.AppendQuote(nil, text) // It replaces what is not UTF-8.
		return string(spelled)
	}
	parts := make([]string, len(v.items))
	for i, item := range v.items {
		parts[i] = item.String()
		if item.kind == '"' {
			parts[i] = quoted(item.text)
		}
		if v.kind == '{' {
			parts[i] = quoted(v.keys[i]) + ": " + parts[i]
		}
	}
	return string(rune(v.kind)) + strings.Join(parts, ", ") + string(rune(v.kind+2)) // '}' and ']' are two on
}

// Python's json module writes NaN and Infinity bare, which JSON forbids.
// They pass through the decoder as numerals that no program writes.
var (
	placeholders     = map[string]string{"NaN": "0e-09001", "Infinity": "0e-09002"}
	placeholderWords = map[string]string{"0e-09001": "NaN", "0e-09002": "Infinity", "-0e-09002": "-Infinity"}
	stringOrWord     = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|\b(?:NaN|Infinity)\b`)
)

func withPlaceholders(line []byte) []byte {
	if !bytes.Contains(line, []byte("NaN")) && !bytes.Contains(line, []byte("Infinity")) {
		return line
	}
	return stringOrWord.ReplaceAllFunc(line, func(text []byte) []byte { return []byte(cmp.Or(placeholders[string(text)], string(text))) })
}

// A lineFeeder gives a decoder no more than a line at a time, so that the decoder's place is known.
type lineFeeder struct {
	lines   *lineReader
	pending []byte
	ended   bool
	fed     int // since the last row
}

func (f *lineFeeder) Read(p []byte) (int, error) {
	if f.fed > maxRowBytes {
		return 0, fmt.Errorf("the row is longer than the limit of %d MiB", maxRowBytes>>20)
	}
	for len(f.pending) == 0 {
		f.ended = !f.ended
		if f.ended {
			return copy(p, "\n"), nil
		}
		if !f.lines.scan() {
			return 0, cmp.Or(f.lines.err(), io.EOF)
		}
		f.pending = withPlaceholders(f.lines.bytes())
	}
	n := copy(p, f.pending)
	f.pending, f.fed = f.pending[n:], f.fed+n
	return n, nil
}

// scanJSON visits the objects of a file until visit returns false. They may also stand in one array.
func scanJSON(ctx context.Context, in *input, visit func(row jsonValue, line, size int) (bool, error)) error {
	text, err := in.openText()
	if err != nil {
		return err
	}
	defer closeReader(text)
	feeder := &lineFeeder{lines: newLineReader(ctx, text)}
	d := jsontext.NewDecoder(feeder)
	for more := true; more && err == nil; {
		next := d.PeekKind()
		if next == '[' && d.StackDepth() == 0 || next == ']' {
			_, err = d.ReadToken()
			continue
		}
		var row jsonValue
		line, start := feeder.lines.number, d.InputOffset()
		row, err = readJSON(d)
		if errors.Is(err, io.ErrUnexpectedEOF) {
			return lineError(line, "the file ends inside the row that starts here; copy or export it again")
		} else if err == nil && row.kind != '{' {
			err = errors.New(`a row must be an object, such as {"id": 1}`)
		} else if err == nil {
			more, err = visit(row, line, int(d.InputOffset()-start))
		} else if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
			return lineError(line, "the row that starts here is not valid JSON: %v", syntax.Err)
		}
		feeder.fed = 0
	}
	if located, ok := errors.AsType[*Error](err); ok {
		return located
	}
	if err == nil || errors.Is(err, io.EOF) {
		return nil
	}
	return &Error{Line: feeder.lines.number, Err: err}
}

// A valueDecoder appends a value, with null for any part that is not of its type, and reports whether all of it was.
type valueDecoder func(jsonValue) bool

var (
	jsonNull     = jsonValue{kind: 'n'}
	jsonSpelling = spelling{'.', yearFirst}
)

func newValueDecoder(t contract.Type, b array.Builder) valueDecoder {
	var decode valueDecoder
	accepts := func(v jsonValue) bool { return v.kind == '{' }
	switch b := b.(type) {
	case *array.StructBuilder:
		decodeFields := newFieldsDecoder(t.Fields, b.FieldBuilder)
		decode = func(v jsonValue) bool { b.Append(true); return decodeFields(v, func(int, jsonValue) {}) }
	case *array.MapBuilder:
		decode = newMapDecoder(t, b)
	case *array.ListBuilder:
		accepts = func(v jsonValue) bool { return v.kind == '[' }
		decodeItem := newValueDecoder(t.Fields[0].Type, b.ValueBuilder())
		decode = func(v jsonValue) bool {
			b.Append(true)
			ok := true
			for _, item := range v.items {
				ok = decodeItem(item) && ok
			}
			return ok
		}
	default:
		decodeText := newDecoder(t, b, jsonSpelling)
		accepts = func(v jsonValue) bool { return v.spells(t) }
		decode = func(v jsonValue) bool { return decodeText(v.text) }
	}
	return func(v jsonValue) bool {
		if v.kind == 'n' || !accepts(v) {
			b.AppendNull()
			return v.kind == 'n'
		}
		return decode(v)
	}
}

// spells lets a string stand for what JSON has no form for, and for a decimal, whose digits many readers would round.
func (v jsonValue) spells(t contract.Type) bool {
	switch {
	case v.kind == anyScalar:
		return true
	case v.kind == 't':
		return t.Kind == contract.Bool
	case v.kind == '0':
		return t.Kind.IsNumber()
	case t.Kind.IsFloat():
		n, _ := parseNumber(v.text, '.')
		return v.kind == '"' && n.word
	case t.Kind.IsTimestamp(), t.Kind == contract.Date32:
		m, _ := jsonSpelling.dateTime(v.text)
		return v.kind == '"' && m.order != unknownOrder
	}
	return v.kind == '"' && t.Kind != contract.Bool && !t.Kind.IsInteger()
}

// newFieldsDecoder decodes an object, and calls badCell for each field that is not of its type.
func newFieldsDecoder(fields []contract.Column, builder func(int) array.Builder) func(jsonValue, func(int, jsonValue)) bool {
	index, decoders := map[string]int{}, make([]valueDecoder, len(fields))
	for i, field := range fields {
		index[field.Name], decoders[i] = i, newValueDecoder(field.Type, builder(i))
	}
	seen := make([]bool, len(fields))
	return func(v jsonValue, badCell func(int, jsonValue)) bool {
		ok := true
		clear(seen)
		for j, key := range v.keys {
			i, known := index[key]
			if !known {
				ok = false
				continue
			}
			seen[i] = true
			if !decoders[i](v.items[j]) {
				badCell(i, v.items[j])
				ok = false
			}
		}
		for i, decode := range decoders {
			if !seen[i] {
				decode(jsonNull)
			}
		}
		return ok
	}
}

func newMapDecoder(t contract.Type, b *array.MapBuilder) valueDecoder {
	keyType := t.Fields[0].Type
	if keyType.Kind.IsNested() {
		return func(jsonValue) bool { b.AppendNull(); return false }
	}
	// A map cannot hold a null key even for a moment, so each key is tried on the side first.
	trial := array.NewBuilder(memory.DefaultAllocator, b.KeyBuilder().Type())
	tryKey, decodeKey := newDecoder(keyType, trial, jsonSpelling), newDecoder(keyType, b.KeyBuilder(), jsonSpelling)
	decodeItem := newValueDecoder(t.Fields[1].Type, b.ItemBuilder())
	return func(v jsonValue) bool {
		b.Append(true)
		ok := true
		for i, key := range v.keys {
			ok = tryKey(key) && decodeKey(key) && decodeItem(v.items[i]) && ok
		}
		if trial.Len() > batchRows {
			trial.NewArray().Release()
		}
		return ok
	}
}

func newEmbeddedDecoder(t contract.Type, b array.Builder) decoder {
	decode := newValueDecoder(t, b)
	return func(text string) bool {
		if v, rest, ok := cutPrinted(text, t); ok && rest == "" {
			return decode(v)
		}
		d := jsontext.NewDecoder(strings.NewReader(text))
		v, err := readJSON(d)
		if err != nil || d.InputOffset() != int64(len(text)) {
			b.AppendNull()
			return false
		}
		return decode(v)
	}
}
