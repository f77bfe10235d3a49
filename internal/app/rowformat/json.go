package rowformat

import (
	"bufio"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/duck"
)

// jsonValue rewrites a value so that to_json keeps all of it: decimals, NaN and
// infinities become strings, at any depth.
func jsonValue(value string, t contract.Type, depth int) string {
	item := fmt.Sprint("v", depth)
	switch {
	case t.Kind.IsFloat():
		return strings.ReplaceAll(`CASE WHEN isnan(@) THEN '"NaN"' WHEN @ = 'inf' THEN '"Infinity"' WHEN @ = '-inf' THEN '"-Infinity"' `+
			`ELSE @::VARCHAR END::JSON`, "@", value)
	case t.Kind == contract.Decimal, t.Kind == contract.Unsupported && t.Name != "TUPLE" && t.Name != "VARIANT":
		return value + "::VARCHAR"
	case t.Kind == contract.List:
		return fmt.Sprintf("list_transform(%s, lambda %s: %s)", value, item, jsonValue(item, t.Fields[0].Type, depth+1))
	case t.Kind == contract.Map:
		return fmt.Sprintf("map_from_entries(list_transform(map_entries(%s), lambda %s: {'key': %[2]s.key::VARCHAR, 'value': %s}))",
			value, item, jsonValue(item+".value", t.Fields[1].Type, depth+1))
	case t.Kind == contract.Struct:
		fields := make([]string, len(t.Fields))
		for i, field := range t.Fields {
			fields[i] = duck.Literal(field.Name) + ": " + jsonValue(fmt.Sprintf("struct_extract_at(%s, %d)", value, i+1), field.Type, depth)
		}
		return fmt.Sprintf("CASE WHEN %s IS NOT NULL THEN {%s} END", value, strings.Join(fields, ", "))
	}
	return value
}

// jsonPrinter writes an array of objects, one to a line.
type jsonPrinter struct {
	out    *bufio.Writer
	keys   [][]byte
	opened bool
}

func newJSONPrinter(out *bufio.Writer, columns []contract.Column) *jsonPrinter {
	p := &jsonPrinter{out: out}
	for _, name := range distinctNames(columns) {
		key, _ := json.Marshal(name) // text always encodes
		p.keys = append(p.keys, append(key, ": "...))
	}
	return p
}

func (p *jsonPrinter) row(cells []cell) {
	line := append(p.out.AvailableBuffer(), ",\n  "...)
	if !p.opened {
		line[0], p.opened = '[', true
	}
	_, _ = p.out.Write(p.appendObject(line, cells)) // Flush reports the error
}

func (p *jsonPrinter) appendObject(line []byte, cells []cell) []byte {
	line = append(line, '{')
	for i, c := range cells {
		if i > 0 {
			line = append(line, ", "...)
		}
		if c.null {
			c.text = "null"
		}
		line = append(append(line, p.keys[i]...), c.text...)
	}
	return append(line, '}')
}

func (p *jsonPrinter) end() {
	closing := "[]\n"
	if p.opened {
		closing = "\n]\n"
	}
	_, _ = p.out.WriteString(closing)
}

// jsonLinesPrinter writes the objects with no array around them.
type jsonLinesPrinter struct{ *jsonPrinter }

func (p jsonLinesPrinter) row(cells []cell) {
	_, _ = p.out.Write(append(p.appendObject(p.out.AvailableBuffer(), cells), '\n')) // Flush reports the error
}

func (jsonLinesPrinter) end() {}
