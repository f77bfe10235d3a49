package frames

import (
	"slices"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/parsers/python"
	"github.com/lakepact/lakepact/parsers/sql"
)

// template is an f-string with stand-ins for the values that are only known at run time.
type template struct {
	text  constant
	holes []hole
}

// hole is where a stand-in is. One that is no number belongs in quotes.
type hole struct {
	diag.Span
	number bool
}

func (in *interpreter) formatted(e *python.FString) value {
	var (
		parts  []constant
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
		c, ok := v.(constant)
		if !ok || isField && !field.Plain || c.kind != contract.String && c.kind != contract.Int64 {
			in.trace.expose(v)
			s := asScalar(v)
			typed = typed && s != nil && s.template == nil && s.Type.Known()
			number := typed && isPlainNumber(s.Type.Kind)
			// This text can be read as a date, a timestamp or a string.
			if c = text("2000-01-01"); number {
				c = integer(1)
			}
			draft.holes = append(draft.holes, hole{diag.Span{Start: length, End: length + len(c.text)}, number})
		}
		parts, length = append(parts, c), length+len(c.text)
	}
	whole := concatenate(in.at(e), parts...)
	if e.Template {
		return unknown{}
	}
	if len(draft.holes) == 0 {
		return whole
	}
	result := typedString()
	if known, ok := whole.(constant); ok && typed {
		draft.text, result.template = known, &draft
	} else {
		in.trace.expose(whole)
	}
	return result
}

func typedString() scalar {
	s := typed(contract.Of(contract.String))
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
	for token := range sql.Tokens(t.text.text) {
		word, depth := strings.ToLower(token.Text(t.text.text)), len(filtering)-1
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

// queryText reads the SQL in a value. exact is false if it holds stand-ins.
func queryText(v value) (sql constant, exact, ok bool) {
	if s, isScalar := v.(scalar); isScalar && s.template != nil {
		return s.template.text, false, s.template.onlyFilters()
	}
	sql, ok = asText(v)
	return sql, true, ok
}
