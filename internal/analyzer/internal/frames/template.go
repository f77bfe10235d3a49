package frames

import (
	"slices"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/pyconst"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/parsers/python"
	"github.com/lakepact/lakepact/parsers/sql"
)

// template is an f-string with stand-ins for the values that are only known at run time.
type template struct {
	text  Constant
	holes []hole
}

// hole is where a stand-in is. One that is no number belongs in quotes.
type hole struct {
	diag.Span
	number bool
}

func (in *Interpreter) formatted(e *python.FString) Value {
	var (
		parts  []Constant
		draft  template
		length int
		typed  = true
	)
	for _, part := range e.Parts {
		field, isField := part.(*python.Formatted)
		if isField {
			part = field.Value
		}
		v := in.eval(part)
		c, ok := constantOf(v).Str()
		if !ok || isField && !field.Plain {
			in.Trace.expose(v)
			s := AsScalar(v)
			typed = typed && s != nil && s.template == nil && s.Type.Known()
			number := typed && IsPlainNumber(s.Type.Kind)
			// This text can be read as a date, a timestamp or a string.
			c = pyconst.String("2000-01-01")
			if number {
				c = pyconst.String("7") // A limit or a rank of 1 would prove a key.
			}
			draft.holes = append(draft.holes, hole{diag.Span{Start: length, End: length + len(c.Text)}, number})
		}
		parts, length = append(parts, c), length+len(c.Text)
	}
	whole, fits := pyconst.Concat(in.at(e), parts...)
	if e.Template {
		return Unknown{}
	}
	if !fits {
		return typedString()
	}
	if len(draft.holes) == 0 {
		return whole
	}
	result := typedString()
	if typed {
		draft.text, result.template = whole, &draft
	} else {
		in.Trace.expose(whole)
	}
	return result
}

func typedString() Scalar {
	s := ScalarOf(contract.Of(contract.String))
	s.Traced = false
	return s
}

var sqlClauses = map[string]bool{
	"where": true, "having": true, "qualify": true, "on": true, "limit": true, "offset": true,
	"select": false, "from": false, "join": false, "group": false, "order": false, "values": false, "window": false,
}

// onlyFilters reports whether every hole of a query is a literal that picks rows,
// so that the names and types of its result do not depend on it.
func (t *template) onlyFilters() bool {
	holes, filtering := t.holes, []bool{false}
	for token := range sql.Tokens(t.text.Text) {
		word, depth := strings.ToLower(token.Text(t.text.Text)), len(filtering)-1
		if filters, starts := sqlClauses[word]; starts {
			filtering[depth] = filters
		} else if word == "(" {
			filtering = append(filtering, filtering[depth])
		} else if word == ")" && depth > 0 {
			filtering = filtering[:depth]
		}
		within := slices.IndexFunc(holes, func(h hole) bool { return h.Start >= token.End })
		if within < 0 {
			within = len(holes)
		}
		for _, h := range holes[:within] {
			if !filtering[len(filtering)-1] || token.Kind != sql.String && (!h.number || token.Span != h.Span) {
				return false
			}
		}
		holes = holes[within:]
	}
	return true
}

// QueryText reads the SQL in a value. exact is false if it holds stand-ins.
func QueryText(v Value) (sql Constant, exact, ok bool) {
	if s, isScalar := v.(Scalar); isScalar && s.template != nil {
		return s.template.text, false, s.template.onlyFilters()
	}
	sql, ok = AsText(v)
	return sql, true, ok
}
