package contract

import "slices"

// Verdict says what happens when a produced type meets a declared one.
type Verdict uint8

// The verdicts, from best to worst. A nested type gets the worst of its parts'.
const (
	// Same values, in whatever encoding.
	Same Verdict = iota
	// Widened values always fit.
	Widened
	// Checked values are tried one by one. Only outputs may rely on that.
	Checked
	// Undecided means that one of the types is not known.
	Undecided
	// Refused needs a cast in the model.
	Refused
)

func (v Verdict) String() string {
	return [...]string{"same", "widened", "checked", "undecided", "refused"}[min(v, Refused)]
}

// A castRow applies when the kinds are among from and to, and when holds.
type castRow struct {
	from, to []Kind
	when     func(from, to Type) bool
	verdict  Verdict
}

var (
	integers     = []Kind{Int8, Int16, Int32, Int64, Int128, UInt8, UInt16, UInt32, UInt64, UInt128}
	hugeIntegers = []Kind{Int128, UInt128}
	declaredInts = []Kind{Int32, Int64}
)

// castTable is the one statement of which scalar casts exist. The first row
// that applies wins; with none, the cast is refused.
var castTable = []castRow{
	{from: []Kind{FixedBinary}, to: []Kind{Binary}, verdict: Same},

	{from: []Kind{Int8, Int16, UInt8, UInt16}, to: declaredInts, verdict: Widened},
	{from: []Kind{Int32, UInt32}, to: []Kind{Int64}, verdict: Widened},
	{from: integers, to: []Kind{Decimal}, when: holdsAllDigits, verdict: Widened},
	{from: []Kind{Int8, Int16, Int32, UInt8, UInt16, UInt32, Float16, Float32}, to: []Kind{Float64}, verdict: Widened},
	{from: []Kind{Float16}, to: []Kind{Float32}, verdict: Widened},
	{from: []Kind{Decimal}, to: []Kind{Float64}, when: func(from, _ Type) bool { return from.Precision <= 15 }, verdict: Widened},
	{from: []Kind{Decimal}, to: []Kind{Decimal}, when: holdsAllDigits, verdict: Widened},
	{from: []Kind{TimestampSecond, TimestampMilli}, to: []Kind{TimestampMicro}, verdict: Widened},
	{from: []Kind{TimestampSecondUTC, TimestampMilliUTC}, to: []Kind{TimestampMicroUTC}, verdict: Widened},
	{from: []Kind{TimeSecond, TimeMilli}, to: []Kind{Time}, verdict: Widened},

	{from: integers, to: declaredInts, verdict: Checked},
	{from: []Kind{Decimal}, to: declaredInts, when: func(from, _ Type) bool { return from.Scale == 0 }, verdict: Checked},
	{from: append([]Kind{Decimal}, integers...), to: []Kind{Float64}, verdict: Checked},
	{from: []Kind{Decimal}, to: []Kind{Decimal}, when: func(from, to Type) bool { return to.Scale >= from.Scale }, verdict: Checked},
	{from: hugeIntegers, to: []Kind{Decimal}, verdict: Checked},
	{from: []Kind{TimestampNano}, to: []Kind{TimestampMicro}, verdict: Checked},
	{from: []Kind{TimestampMicro}, to: []Kind{TimestampNano}, verdict: Checked},
	{from: []Kind{TimestampNanoUTC}, to: []Kind{TimestampMicroUTC}, verdict: Checked},
	{from: []Kind{TimestampMicroUTC}, to: []Kind{TimestampNanoUTC}, verdict: Checked},
	{from: []Kind{TimeNano}, to: []Kind{Time}, verdict: Checked},
	{from: []Kind{Date64}, to: []Kind{Date32}, verdict: Checked},
	{from: []Kind{Binary}, to: []Kind{UUID}, verdict: Checked},
	{from: []Kind{FixedBinary}, to: []Kind{UUID}, when: func(from, _ Type) bool { return from.Size == 16 }, verdict: Checked},
}

var integerDigits = map[Kind]int{
	Int8: 3, UInt8: 3, Int16: 5, UInt16: 5, Int32: 10, UInt32: 10, Int64: 19, UInt64: 20, Int128: 39, UInt128: 39,
}

func holdsAllDigits(from, to Type) bool {
	whole, ok := integerDigits[from.Kind]
	if !ok {
		whole = from.Precision - from.Scale
	}
	return to.Scale >= from.Scale && to.Precision-to.Scale >= whole
}

// Cast judges a produced type against a declared one. It looks at types only:
// nulls and constraints are a matter of values.
func Cast(from, to Type) Verdict {
	switch {
	case from.Kind == Null, from.Untyped:
		return Same
	case to.Kind == Any:
		stored, ok := from.Stored()
		if !ok {
			return Refused
		}
		if !from.Known() {
			return Same
		}
		return Cast(from, stored)
	case from.Kind == Unknown || from.Kind == Any || to.Kind == Unknown:
		return Undecided
	case from.Kind.IsNested() || to.Kind.IsNested():
		return castNested(from, to)
	case from.Equal(to) && from.Kind != Unsupported:
		return Same
	}
	for _, row := range castTable {
		if slices.Contains(row.from, from.Kind) && slices.Contains(row.to, to.Kind) && (row.when == nil || row.when(from, to)) {
			return row.verdict
		}
	}
	return Refused
}

func castNested(from, to Type) Verdict {
	if from.Kind == List && to.Kind == Map && len(from.Fields) == 1 {
		return max(Checked, Cast(from.Fields[0].Type, StructOf(to.Fields...)))
	}
	if from.Kind != to.Kind || len(from.Fields) != len(to.Fields) {
		return Refused
	}
	verdict := Same
	produced := byName(from.Fields)
	for i, want := range to.Fields {
		have, ok := from.Fields[i], true
		if to.Kind == Struct {
			have, ok = produced[want.Name]
		}
		if !ok {
			return Refused
		}
		verdict = max(verdict, Cast(have.Type, want.Type))
	}
	return verdict
}

// Evolves reports whether Iceberg lets a stored column change from one type to
// another without rewriting its files.
func Evolves(from, to Type) bool {
	switch {
	case from.Kind == Int32 && to.Kind == Int64, from.Kind == Float32 && to.Kind == Float64:
		return true
	case from.Kind != to.Kind:
		return false
	case from.Kind == Decimal:
		return to.Scale == from.Scale && to.Precision >= from.Precision
	case from.Kind.IsNested():
		return fieldsEvolve(from.Fields, to.Fields)
	}
	return from.Equal(to)
}

func fieldsEvolve(from, to []Column) bool {
	old := byName(from)
	for _, field := range to {
		was, ok := old[field.Name]
		if ok && (!Evolves(was.Type, field.Type) || was.Nullable && !field.Nullable) || !ok && !field.Nullable {
			return false
		}
		delete(old, field.Name)
	}
	return len(old) == 0
}
