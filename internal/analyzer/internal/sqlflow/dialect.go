package sqlflow

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/parsers/sql"
)

// dialect holds the rules of an engine that is not there to ask. It is nil for DuckDB.
// Under a dialect, the type in a column's facts is the engine's own, or unknown.
type dialect struct {
	sql.Dialect
	types map[string]contract.Type
	// inputs are the kinds of input columns that the engine surely reads as they are.
	inputs []contract.Kind
	// words are the functions that are written without brackets, with their types.
	words map[string]contract.Type
	// hidden are the names that a query can use, though no table lists them.
	hidden []string
	// valuesColumn starts the names of the columns of VALUES.
	valuesColumn string
	functions    map[string][]overload
}

var dialects = [...]*dialect{sql.Spark: &spark, sql.PostgreSQL: &postgreSQL}

// Vocabulary lists the functions, operators and types that are known of a dialect other than DuckDB's.
func Vocabulary(which sql.Dialect) (functions, types []string) {
	d := dialects[which]
	return slices.Sorted(maps.Keys(d.functions)), slices.Sorted(maps.Keys(d.types))
}

func (d *dialect) is(which sql.Dialect) bool { return d != nil && d.Dialect == which }

// These are not known as types, but say which functions a value fits.
var (
	someNumber   = contract.Type{Name: "number"}
	someInterval = contract.Type{Name: "interval"}
)

var (
	boolean = contract.Of(contract.Bool)
	integer = contract.Of(contract.Int32)
	double  = contract.Of(contract.Float64)
	date    = contract.Of(contract.Date32)
	naive   = contract.Of(contract.TimestampMicro)
	zoned   = contract.Of(contract.TimestampMicroUTC)
)

func isNumeric(t contract.Type) bool { return t.Kind.IsNumber() || t.Name == someNumber.Name }

// input gives a column of an input as the engine reads it.
func (d *dialect) input(c *facts.Column) *facts.Column {
	isOther := func(kind contract.Kind) bool { return !slices.Contains(d.inputs, kind) }
	if !holds(c.Type, isOther) {
		return c
	}
	v := withValues(c, facts.Values{})
	v.Type = contract.Type{}
	return v
}

// shown gives the type that is claimed outside the query.
func (d *dialect) shown(t contract.Type) contract.Type {
	if !t.Known() || t.Kind == contract.Null && d.is(sql.PostgreSQL) {
		return contract.Type{}
	}
	return t
}

func (d *dialect) typeNamed(t *sql.Type) contract.Type {
	switch named := d.types[t.Name]; {
	case t.Name == "list" && len(t.Parts) == 1:
		return listType(d.typeNamed(t.Parts[0].Type), true)
	case named.Name == someNumber.Name:
		return d.decimalNamed(t.Modifiers)
	case named.Kind.IsNumber() && t.Modifiers != nil:
		return someNumber
	default:
		return named
	}
}

func (d *dialect) decimalNamed(modifiers []string) contract.Type {
	if modifiers == nil && d.is(sql.Spark) {
		return contract.DecimalOf(10, 0)
	}
	var digits [2]int
	for i, modifier := range modifiers {
		n, err := strconv.Atoi(modifier)
		if err != nil || i >= len(digits) {
			return someNumber
		}
		digits[i] = n
	}
	return decimalType(digits[0], digits[1])
}

func decimalType(precision, scale int) contract.Type {
	if precision < 1 || precision > contract.MaxPrecision || scale < 0 || scale > precision {
		return someNumber
	}
	return contract.DecimalOf(precision, scale)
}

func listType(element contract.Type, nullable bool) contract.Type {
	if !element.Known() || element.Kind == contract.Null {
		return contract.Type{}
	}
	return contract.ListOf(contract.Column{Type: element, Nullable: nullable})
}

// integerDigits is the precision that Spark gives each kind of whole number as a decimal.
var integerDigits = map[contract.Kind]int{contract.Int8: 3, contract.Int16: 5, contract.Int32: 10, contract.Int64: 20}

// digitsOf gives the digits before and after the point, if t is a whole number or a decimal.
func digitsOf(t contract.Type) (before, after int, ok bool) {
	if t.Kind == contract.Decimal {
		return t.Precision - t.Scale, t.Scale, true
	}
	before, ok = integerDigits[t.Kind]
	return before, 0, ok
}

// common gives the type that the arms of a CASE or the branches of a UNION are brought to.
func (d *dialect) common(values []*facts.Column) contract.Type {
	shared := contract.Of(contract.Null)
	for _, v := range values {
		shared = d.wider(shared, v.Type)
	}
	// PostgreSQL keeps a decimal's digits only if all state the same.
	differs := func(v *facts.Column) bool { return !v.Type.Equal(shared) }
	if d.is(sql.PostgreSQL) && slices.ContainsFunc(values, differs) {
		return withoutDigits(shared)
	}
	return shared
}

func withoutDigits(t contract.Type) contract.Type {
	switch {
	case t.Kind == contract.Decimal:
		return someNumber
	case holds(t, func(kind contract.Kind) bool { return kind == contract.Decimal }):
		return contract.Type{}
	}
	return t
}

func (d *dialect) wider(a, b contract.Type) contract.Type {
	switch {
	case a.Kind == contract.Null:
		return b
	case b.Kind == contract.Null:
		return a
	case a.Known() && a.Equal(b):
		return facts.Either(&facts.Column{Type: a}, &facts.Column{Type: b}).Type
	case !isNumeric(a) || !isNumeric(b):
		return contract.Type{}
	case a.Kind == contract.Float64 || b.Kind == contract.Float64:
		return double
	case a.Kind.IsInteger() && b.Kind.IsInteger():
		if integerDigits[a.Kind] < integerDigits[b.Kind] {
			return b
		}
		return a
	}
	return someNumber
}

// settle gives a value that is one of several their common type.
func (f *flow) settle(v *facts.Column, among []*facts.Column) *facts.Column {
	if f.dialect == nil {
		return v
	}
	return withType(v, f.dialect.common(among))
}

// withType keeps the values only of a copy, and of the types that every engine writes and compares alike.
func withType(v *facts.Column, t contract.Type) *facts.Column {
	typed := *v
	typed.Type, typed.Infinite, typed.InnerNull = t, false, false
	if kind := t.Kind; !kind.IsInteger() && kind != contract.String && kind != contract.Bool && kind != contract.Null && (!v.Copy || !t.Equal(v.Type)) {
		typed.Values = facts.Values{}
	}
	return &typed
}

// typeOfConstant reads a literal's type from how it is written.
func (f *flow) typeOfConstant(e *sql.Expr) contract.Type {
	switch e.Op {
	case sql.Null:
		return contract.Of(contract.Null)
	case sql.Boolean:
		return boolean
	case sql.Text:
		return text
	case sql.OtherConstant:
		if strings.IndexAny(f.textOf(e.Span), `'"`) == 0 {
			return text
		}
		return contract.Type{}
	}
	digits := strings.TrimPrefix(e.Name, "-")
	if n, err := strconv.ParseInt(digits, 10, 64); err == nil && e.Op == sql.Integer {
		const smallestInt32 = 1 << 31 // Its type depends on where its sign is written.
		switch {
		case n < smallestInt32:
			return integer
		case n > smallestInt32:
			return whole
		}
		return someNumber
	}
	hasExponent := strings.ContainsAny(digits, "eE")
	switch {
	case f.dialect.is(sql.PostgreSQL), e.Op == sql.Integer, hasExponent && strings.ContainsAny(f.textOf(e.Span), "bB"):
		return someNumber
	case hasExponent:
		return double
	}
	before, after, _ := strings.Cut(digits, ".")
	return decimalType(max(len(strings.TrimLeft(before, "0"))+len(after), 1), len(after))
}

// TypeNamed gives the type that a cast to t has in a dialect other than DuckDB's. It may be unknown.
func TypeNamed(in sql.Dialect, t *sql.Type) contract.Type {
	return dialects[in].shown(dialects[in].typeNamed(t))
}
