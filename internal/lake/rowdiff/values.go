package rowdiff

import (
	"fmt"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/internal/duck/stream"
)

// operand is a SQL expression and its type.
type operand struct {
	sql string
	contract.Type
}

// inOneType rewrites two operands in one type, in which equal values are equal and have
// one text, and no two others do. depth numbers the variables of nested lambdas.
func inOneType(a, b operand, depth int) (string, string) {
	switch {
	case a.Kind == contract.Struct && b.Kind == contract.Struct:
		return structsInOneType(a, b, depth)
	case a.Kind == contract.List && b.Kind == contract.List:
		item := fmt.Sprint("v", depth)
		itemA, itemB := inOneType(operand{item, a.Fields[0].Type}, operand{item, b.Fields[0].Type}, depth+1)
		return eachItem(a.sql, item, itemA), eachItem(b.sql, item, itemB)
	case a.Kind == contract.Map && b.Kind == contract.Map:
		return mapsInOneType(a, b, depth)
	case a.Kind == contract.Unsupported || b.Kind == contract.Unsupported:
		return a.text(), b.text()
	case a.Equal(b.Type):
		return a.plain(), b.plain()
	case widens(a.Type, b.Type):
		return a.as(b.Type).plain(), b.plain()
	case widens(b.Type, a.Type):
		return a.plain(), b.as(a.Type).plain()
	case !measureAlike(a.Kind, b.Kind):
		return a.text(), b.text()
	case b.Kind.IsFloat():
		return a.text(), b.spelledAs(a.Type)
	}
	return a.spelledAs(b.Type), b.text()
}

func widens(from, to contract.Type) bool { return !from.Kind.IsNested() && contract.Evolves(from, to) }

// measureAlike reports whether both kinds hold numbers, or both hold points in time.
func measureAlike(a, b contract.Kind) bool {
	isInstant := func(k contract.Kind) bool { return k.IsTimestamp() || k == contract.Date32 }
	return a.IsNumber() && b.IsNumber() || isInstant(a) && isInstant(b)
}

func (o operand) as(t contract.Type) operand { return operand{stream.Cast(o.sql, t), t} }

// plain gives zero and NaN one sign, as SQL's equality does.
func (o operand) plain() string {
	if !o.Kind.IsFloat() {
		return o.sql
	}
	return fmt.Sprintf("CASE WHEN %[1]s = 0 THEN abs(%[1]s) WHEN isnan(%[1]s) THEN %[2]s ELSE %[1]s END", o.sql, stream.Cast("'nan'", o.Type))
}

func (o operand) text() string { return "CAST(" + o.plain() + " AS VARCHAR)" }

// spelledAs gives the text that a value has in another type if that holds it exactly, and else its own text.
func (o operand) spelledAs(t contract.Type) string {
	converted := o.tryAs(t)
	return fmt.Sprintf("CASE WHEN %s = %s THEN %s ELSE %s END", converted.tryAs(o.Type).sql, o.sql, converted.text(), o.text())
}

func (o operand) tryAs(t contract.Type) operand {
	value := o.sql
	if o.Kind == contract.Decimal || t.Kind == contract.Decimal {
		value = o.text() // The float 0.1 is the decimal 0.1, however many places that has.
	}
	name, _ := duck.TypeName(t)
	return operand{"TRY_CAST(" + value + " AS " + name + ")", t}
}

func eachItem(list, item, rewritten string) string {
	if rewritten == item {
		return list
	}
	return fmt.Sprintf("list_transform(%s, lambda %s: %s)", list, item, rewritten)
}

// mapsInOneType sorts the entries, whose order means nothing.
func mapsInOneType(a, b operand, depth int) (string, string) {
	entry := fmt.Sprint("v", depth)
	keyA, keyB := inOneType(operand{entry + ".key", a.Fields[0].Type}, operand{entry + ".key", b.Fields[0].Type}, depth+1)
	valueA, valueB := inOneType(operand{entry + ".value", a.Fields[1].Type}, operand{entry + ".value", b.Fields[1].Type}, depth+1)
	sorted := func(o operand, key, value string) string {
		return "map_from_entries(list_sort(" + eachItem("map_entries("+o.sql+")", entry, "{'key': "+key+", 'value': "+value+"}") + "))"
	}
	return sorted(a, keyA, valueA), sorted(b, keyB, valueB)
}

// structsInOneType matches fields by name. One that a side lacks is null there.
func structsInOneType(a, b operand, depth int) (string, string) {
	var fieldsA, fieldsB []string
	seen := map[string]bool{}
	for _, fields := range [][]contract.Column{b.Fields, a.Fields} {
		for _, f := range fields {
			if seen[f.Name] {
				continue
			}
			seen[f.Name] = true
			valueA, valueB := inOneType(a.member(f), b.member(f), depth)
			name := duck.Literal(f.Name) + ": "
			fieldsA, fieldsB = append(fieldsA, name+valueA), append(fieldsB, name+valueB)
		}
	}
	const record = "CASE WHEN %s IS NOT NULL THEN {%s} END"
	return fmt.Sprintf(record, a.sql, strings.Join(fieldsA, ", ")), fmt.Sprintf(record, b.sql, strings.Join(fieldsB, ", "))
}

func (o operand) member(wanted contract.Column) operand {
	for i, f := range o.Fields {
		if f.Name == wanted.Name {
			return operand{fmt.Sprintf("struct_extract_at(%s, %d)", o.sql, i+1), f.Type}
		}
	}
	return operand{stream.Cast("NULL", wanted.Type), wanted.Type}
}
