package contract

import (
	"fmt"
	"strings"
)

// Annotation writes the column's type, nullability and constraints in the
// contract language, such as Annotated[Int64 | None, Range(min=0)].
// Prefix, such as "lp.", goes before each of Lakepact's names. A struct is
// written as whatever structName returns for it. More markers may follow.
func (c Column) Annotation(prefix string, structName func(Column) string, more ...string) string {
	t, ok := c.Type.Stored()
	if !ok || t.Kind == Unknown {
		t = Of(Any)
	}
	text := prefix + t.Kind.String()
	var markers []string
	switch t.Kind {
	case Decimal:
		markers = append(markers, fmt.Sprintf("%sPrecision(%d, %d)", prefix, t.Precision, t.Scale))
	case Struct:
		c.Type = t
		text = structName(c)
	case List, Map:
		parts := make([]string, len(t.Fields))
		for i, field := range t.Fields {
			field.Name = c.Name
			parts[i] = field.Annotation(prefix, structName)
		}
		text = map[Kind]string{List: "list", Map: "dict"}[t.Kind] + "[" + strings.Join(parts, ", ") + "]"
	}
	if c.Nullable && t.Kind != Any {
		text += " | None"
	}
	for _, constraint := range c.Constraints {
		markers = append(markers, prefix+constraint.String())
	}
	markers = append(markers, more...)
	if len(markers) == 0 {
		return text
	}
	return "Annotated[" + text + ", " + strings.Join(markers, ", ") + "]"
}
