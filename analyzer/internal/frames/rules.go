package frames

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
)

// rule describes a function of columns.
type rule struct {
	gives typeRule
	nulls nullRule
	reach reach
	// picks means that each value of the result is one of the first operand's.
	picks bool
	// params are its other parameters, as in operation.params.
	params string
}

// typeRule gives a result's type from the first operand. Nil gives an unknown type.
type typeRule func(*column) contract.Type

// nullRule says when a function gives a null.
type nullRule uint8

const (
	unsureNulls nullRule = iota
	// strict is null exactly where an operand is.
	strict
	// fallible is null where an operand is, and perhaps elsewhere.
	fallible
	// clean has no null if its operands have none.
	clean
	never
	// needsValue is null if there is no value to aggregate.
	needsValue
	// needsTwo is null for fewer than two values.
	needsTwo
	// needsNeighbour is null in a row that has none before or after it.
	needsNeighbour
)

// reach says which rows a function looks at.
type reach uint8

const (
	ownRow reach = iota
	// window gives a value for each row, from any rows.
	window
	aggregate
	// resizing gives any number of values.
	resizing
)

// site is where a function is applied.
type site struct {
	title string
	at    diag.Location
	// mayBeEmpty means that an aggregate gives a row even if there are none to aggregate.
	mayBeEmpty bool
}

func (c *call) site() site { return site{title: c.title(), at: c.at, mayBeEmpty: true} }

func (r rule) apply(at site, operands ...*column) *column {
	first, result := operands[0], derived(operands...)
	if r.gives != nil {
		result.Type = r.gives(first)
	}
	if !result.Type.Known() {
		if r.nulls == needsValue && !r.picks && !first.Type.Kind.IsNumber() {
			r.nulls = fallible // the mean of text may be a null rather than an error
		}
		result.why = cmp.Or(result.why, cause(at.at, "the type that %s gives here is not known", at.title))
	}
	if r.picks && result.Type.Equal(first.Type) {
		result.Values, result.Copy = first.Values, first.Copy && len(result.Sources) == 1
		result.Values.Loose = result.Values.Loose || r.reach != window && len(first.Values.Known) > 0
	}
	if r.reach != ownRow || r.nulls != strict && r.nulls != fallible {
		result.needs = nil
	}
	if r.reach != ownRow {
		result.gaps = nil
	}
	result = r.nulls.apply(at, result, first)
	switch r.reach {
	case aggregate:
		result.extent = single
	case resizing:
		result.extent = some
	}
	return result
}

func (n nullRule) apply(at site, result, first *column) *column {
	why := cause(at.at, "whether %s gives a null is not known", at.title)
	switch n {
	case strict:
		return result
	case never:
		return result.withNulls(facts.NeverNull, nil)
	case clean:
		if result.Nulls == facts.NeverNull {
			return result
		}
		gaps := result.gaps
		result = result.withNulls(facts.NullsUnknown, why)
		result.gaps = gaps
		return result
	case fallible:
		if result.gaps = nil; result.Nulls == facts.MaybeNull {
			return result
		}
	case needsValue:
		if first.extent == perRow && at.mayBeEmpty || first.extent == some {
			return result.orNull(cause(at.at, "%s of no rows is null", at.title))
		}
		if first.extent == perRow || first.extent == single && !at.mayBeEmpty {
			return result
		}
	case needsTwo:
		return result.orNull(cause(at.at, "%s of fewer than two values is null", at.title))
	case needsNeighbour:
		return result.orNull(cause(at.at, "%s gives a null where there is no other row to look at", at.title))
	}
	result.gaps = nil
	return result.withNulls(facts.NullsUnknown, why)
}

func always(kind contract.Kind) typeRule {
	return func(*column) contract.Type { return contract.Of(kind) }
}

var (
	givesBool    = always(contract.Bool)
	givesString  = always(contract.String)
	givesInt64   = always(contract.Int64)
	givesFloat64 = always(contract.Float64)
	givesDate    = always(contract.Date32)
	duration     = contract.Type{Kind: contract.Unsupported, Name: "Duration"}
)

func same(c *column) contract.Type { return c.Type }

// sameIf keeps the types of some kinds, and knows nothing of the others.
func sameIf(accepts func(contract.Kind) bool) typeRule {
	return func(c *column) contract.Type {
		if accepts(c.Type.Kind) {
			return c.Type
		}
		return contract.Type{}
	}
}

// by maps each kind to another.
func by(kinds map[contract.Kind]contract.Kind) typeRule {
	return func(c *column) contract.Type { return contract.Of(kinds[c.Type.Kind]) }
}

// forNumbers gives a kind for integers, and for Float64.
func forNumbers(kind contract.Kind) typeRule {
	return func(c *column) contract.Type {
		if c.Type.Kind.IsInteger() || c.is(contract.Float64) {
			return contract.Of(kind)
		}
		return contract.Type{}
	}
}

func isPlainNumber(k contract.Kind) bool { return k.IsInteger() || k.IsFloat() }

func isString(k contract.Kind) bool { return k == contract.String }

func listOf(c *column) contract.Type {
	return contract.ListOf(contract.Column{Type: c.Type, Nullable: c.Nulls != facts.NeverNull})
}

func elementOf(c *column) contract.Type {
	if c.is(contract.List) {
		return c.Type.Fields[0].Type
	}
	return contract.Type{}
}

var integerBits = map[contract.Kind]int{
	contract.Int8: 8, contract.Int16: 16, contract.Int32: 32, contract.Int64: 64,
	contract.UInt8: 8, contract.UInt16: 16, contract.UInt32: 32, contract.UInt64: 64,
}

func isUnsigned(k contract.Kind) bool { return k >= contract.UInt8 && k <= contract.UInt128 }

// commonInteger is the narrowest integer of up to 64 bits that holds both, or Unknown.
func commonInteger(a, b contract.Kind) contract.Kind {
	if integerBits[a] == 0 || integerBits[b] == 0 {
		return contract.Unknown
	}
	if isUnsigned(a) && !isUnsigned(b) {
		a, b = b, a
	}
	if isUnsigned(a) == isUnsigned(b) || integerBits[a] > integerBits[b] {
		return slices.MaxFunc([]contract.Kind{a, b}, func(x, y contract.Kind) int { return integerBits[x] - integerBits[y] })
	}
	return map[int]contract.Kind{8: contract.Int16, 16: contract.Int32, 32: contract.Int64}[integerBits[b]]
}

// fits reports whether every value of a Python integer is known to be one of a kind.
func fits(c *column, kind contract.Kind) bool {
	if kind == contract.Int64 {
		return true
	}
	return integerBits[kind] > 0 && c.Values.Closed && !slices.ContainsFunc(c.Values.Known, func(l facts.Literal) bool {
		_, err := strconv.ParseInt(l.Value.Text, 10, integerBits[kind])
		if isUnsigned(kind) {
			_, err = strconv.ParseUint(l.Value.Text, 10, integerBits[kind])
		}
		return err != nil
	})
}

// nonZero reports whether a divisor is a literal other than zero.
func nonZero(c *column) bool {
	literal, ok := c.literal()
	f, err := strconv.ParseFloat(literal.Text, 64)
	return ok && err == nil && f != 0
}

// converted is c cast to t by a cast that fails rather than give a null.
func converted(c *column, t contract.Type, at site) *column {
	result := derived(c)
	result.Type, result.why = t, nil
	if c.Nulls == facts.NullsUnknown {
		result.why = c.why
	}
	if !t.Known() {
		result.why = cause(at.at, "the type that %s is given is not known", at.title)
	}
	if t.Known() && t.Equal(c.Type) || t.Kind.IsInteger() && c.Type.Kind.IsInteger() {
		result.Values, result.Copy = c.Values, c.Copy
	}
	return result
}

// dtype is a library's object for a type. name is the row that made it.
type dtype struct {
	contract.Type
	name    string
	backing backing
}

// defineTypes adds a row for each type that needs no arguments.
func defineTypes(owner, params string, kinds map[string]contract.Kind) {
	for names, kind := range kinds {
		define(owner, map[string]operation{names: {params, func(c *call) value { return dtype{Type: contract.Of(kind), name: c.name} }}})
	}
}

var timestamps = map[string][2]contract.Kind{
	"s":  {contract.TimestampSecond, contract.TimestampSecondUTC},
	"ms": {contract.TimestampMilli, contract.TimestampMilliUTC},
	"us": {contract.TimestampMicro, contract.TimestampMicroUTC},
	"ns": {contract.TimestampNano, contract.TimestampNanoUTC},
}

// timestampOf is the timestamp type with a unit and a zone, which may be absent.
func timestampOf(unit string, zone value) contract.Type {
	if _, named := asText(zone); named {
		return contract.Of(timestamps[unit][1])
	}
	if absent(zone) {
		return contract.Of(timestamps[unit][0])
	}
	return contract.Type{}
}

// inZone is a timestamp's type in another zone.
func inZone(t contract.Type, zone value) contract.Type {
	for unit, kinds := range timestamps {
		if slices.Contains(kinds[:], t.Kind) {
			return timestampOf(unit, zone)
		}
	}
	return contract.Type{}
}

// decimalOf reads a decimal type from two arguments.
func decimalOf(precision, scale value) contract.Type {
	p, okP := asInt(precision)
	s, okS := asInt(scale)
	if okP && (okS || scale == nil) {
		return contract.DecimalOf(p, s)
	}
	return contract.Type{}
}
