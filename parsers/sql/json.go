package sql

import (
	"encoding/json"
	"strings"
)

// reader walks the compact JSON that DuckDB writes. It builds no maps, and a
// string without escapes is a slice of the input. On anything unexpected it sets
// broken and jumps to the end, so that every loop over it stops.
type reader struct {
	text   string
	at     int
	broken bool
}

func (r *reader) fail() { r.broken, r.at = true, len(r.text) }

func (r *reader) peek() byte {
	if r.at < len(r.text) {
		return r.text[r.at]
	}
	return 0
}

func (r *reader) expect(c byte) {
	if r.peek() != c {
		r.fail()
		return
	}
	r.at++
}

// more steps to the next item of a list or object, and reports whether there is one.
func (r *reader) more(closer byte) bool {
	switch r.peek() {
	case closer:
		r.at++
		return false
	case ',':
		r.at++
	case 0:
		r.fail()
		return false
	}
	return true
}

// object calls field with each key. It must read the value.
func (r *reader) object(field func(key string)) {
	for r.expect('{'); r.more('}'); {
		key := r.string()
		r.expect(':')
		field(key)
	}
}

// list calls item for each value. It must read the value.
func (r *reader) list(item func()) {
	for r.expect('['); r.more(']'); {
		item()
	}
}

func (r *reader) string() string {
	r.expect('"')
	start, escaped := r.at, false
	for i := start; i < len(r.text); i++ {
		switch r.text[i] {
		case '\\':
			escaped = true
			i++
		case '"':
			r.at = i + 1
			if escaped {
				return r.unescape(r.text[start-1 : i+1])
			}
			return r.text[start:i]
		}
	}
	r.fail()
	return ""
}

func (r *reader) unescape(quoted string) (text string) {
	if json.Unmarshal([]byte(quoted), &text) != nil {
		r.fail()
	}
	return text
}

func (r *reader) strings() (list []string) {
	r.list(func() { list = append(list, r.string()) })
	return list
}

// scalar reads a number, true, false or null.
func (r *reader) scalar() string {
	start := r.at
	for r.at < len(r.text) && r.text[r.at] != ',' && r.text[r.at] != '}' && r.text[r.at] != ']' {
		r.at++
	}
	if r.at == start {
		r.fail()
		return ""
	}
	return r.text[start:r.at]
}

func (r *reader) bool() bool { return r.scalar() == "true" }

// int reads a count or an offset, and gives -1 for anything else.
func (r *reader) int() int {
	digits, n := r.scalar(), 0
	for i := range len(digits) {
		if !isDigit(digits[i]) || i >= 9 {
			return -1
		}
		n = n*10 + int(digits[i]-'0')
	}
	return n
}

// skip passes over a value.
func (r *reader) skip() {
	switch r.peek() {
	case '{':
		r.object(func(string) { r.skip() })
	case '[':
		r.list(r.skip)
	case '"':
		r.string()
	default:
		r.scalar()
	}
}

// leading returns the string under the next object's first key, if that is key.
func (r *reader) leading(key string) string {
	rest := r.text[r.at:]
	for _, part := range [...]string{`{"`, key, `":"`} {
		var ok bool
		rest, ok = strings.CutPrefix(rest, part)
		if !ok {
			return ""
		}
	}
	value, _, _ := strings.Cut(rest, `"`)
	return value
}
