package datafile

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/lakepact/lakepact/contract"
)

// This file reads the text in which DuckDB prints bytes, lists, structs and maps, as `query --format csv` does.

// anyScalar is the kind of a printed value, which does not show whether it is a number or a string.
const anyScalar = '?'

var printedByte = regexp.MustCompile(`\\x[0-9A-F]{2}`)

// unescapeBytes reads a\x00b. Text that is not exactly how some bytes are printed is its own bytes.
func unescapeBytes(text string) string {
	if !strings.Contains(text, `\x`) {
		return text
	}
	raw := printedByte.ReplaceAllStringFunc(text, func(escape string) string {
		b, _ := strconv.ParseUint(escape[2:], 16, 8)
		return string([]byte{byte(b)})
	})
	var printed []byte
	for _, b := range []byte(raw) {
		if b < ' ' || b > '~' || b == '\\' || b == '\'' || b == '"' {
			printed = fmt.Appendf(printed, `\x%02X`, b)
		} else {
			printed = append(printed, b)
		}
	}
	if string(printed) != text {
		return text
	}
	return raw
}

// cutPrinted reads [a, 'b, c'], {'x': 1} or {key=value} from the start of text.
func cutPrinted(text string, t contract.Type) (v jsonValue, rest string, ok bool) {
	if !t.Kind.IsNested() || strings.HasPrefix(text, "NULL") {
		v, rest, ok = cutPrintedScalar(text)
		if t.Kind == contract.Binary {
			v.text = unescapeBytes(v.text)
		}
		return v, rest, ok
	}
	opening, closing := "{", "}"
	if t.Kind == contract.List {
		opening, closing = "[", "]"
	}
	v.kind = jsontext.Kind(opening[0])
	rest, ok = strings.CutPrefix(text, opening)
	for ok && !strings.HasPrefix(rest, closing) {
		if len(v.items) > 0 {
			rest, ok = strings.CutPrefix(rest, ", ")
		}
		if ok {
			rest, ok = v.cutPrintedItem(rest, t)
		}
	}
	return v, strings.TrimPrefix(rest, closing), ok
}

// cutPrintedItem adds the next item to a list, struct or map.
func (v *jsonValue) cutPrintedItem(text string, t contract.Type) (rest string, ok bool) {
	itemType := t.Fields[len(t.Fields)-1].Type
	if t.Kind == contract.Map {
		text, ok = v.cutPrintedKey(text, t.Fields[0].Type, "=")
	} else if t.Kind == contract.Struct {
		text, ok = v.cutPrintedKey(text, contract.Of(contract.String), ": ")
		i := slices.IndexFunc(t.Fields, func(field contract.Column) bool { return field.Name == v.keys[len(v.items)] })
		if i < 0 || slices.Contains(v.keys[:len(v.items)], t.Fields[i].Name) {
			return "", false
		}
		itemType = t.Fields[i].Type
	}
	if !ok && t.Kind != contract.List {
		return "", false
	}
	item, rest, ok := cutPrinted(text, itemType)
	v.items = append(v.items, item)
	return rest, ok
}

func (v *jsonValue) cutPrintedKey(text string, t contract.Type, separator string) (string, bool) {
	key, rest, ok := cutPrinted(text, t)
	v.keys = append(v.keys, key.text)
	rest, separated := strings.CutPrefix(rest, separator)
	return rest, ok && separated && key.kind == anyScalar
}

func cutPrintedScalar(text string) (v jsonValue, rest string, ok bool) {
	if !strings.HasPrefix(text, "'") {
		end := strings.IndexAny(text, `"'(),:=[]{}`)
		if end <= 0 || isSpace(text[0]) || isSpace(text[end-1]) {
			return v, "", false
		}
		if strings.EqualFold(text[:end], "null") {
			return jsonNull, text[end:], true
		}
		return jsonValue{kind: anyScalar, text: text[:end]}, text[end:], true
	}
	var value strings.Builder
	for i := 1; i < len(text); i++ {
		if text[i] == '\'' {
			return jsonValue{kind: anyScalar, text: value.String()}, text[i+1:], true
		}
		if text[i] == '\\' && i+1 < len(text) {
			i++
			if text[i] != '\\' && text[i] != '\'' {
				return v, "", false
			}
		}
		value.WriteByte(text[i])
	}
	return v, "", false
}
