package validator

import (
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"pgregory.net/rapid"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/validator/sample"
)

// A model value is nil, an int64, a float64, a string or a bool, or a []any of a list's items,
// a struct's fields or a map's entries, each entry a []any of two.

var domains = map[contract.Kind][]any{
	contract.Int32:   {int64(-1), int64(0), int64(1), int64(2), int64(300), int64(math.MaxInt32), int64(math.MaxInt32 + 1)},
	contract.Int64:   {int64(-1), int64(0), int64(1), int64(2), int64(256), int64(math.MinInt64), int64(math.MaxInt64)},
	contract.Decimal: {int64(-1), int64(0), int64(1), int64(2), int64(999), int64(1000)},
	contract.Float64: {-1.5, 0.0, math.Copysign(0, -1), 1.0, 2.0, math.NaN(), -math.NaN(), math.Inf(1)},
	contract.String:  {"", "a", "ab", "a\x00", "é😀", "seven77", "more than twelve bytes", "more than twelve bytez"},
	contract.Bool:    {true, false},
}

var (
	zero, one, two = contract.Int(0), contract.Int(1), contract.Int(2)
	unique         = contract.Constraint{Kind: contract.Unique}
	primaryKey     = contract.Constraint{Kind: contract.PrimaryKey}
	length         = contract.Constraint{Kind: contract.Length, Min: &one, Max: &two}
	onNumbers      = []contract.Constraint{
		unique, primaryKey, {Kind: contract.Range, Min: &zero, Max: &two}, {Kind: contract.Enum, Values: []contract.Value{zero, one}},
	}
	markers = map[contract.Kind][]contract.Constraint{
		contract.Int32: onNumbers, contract.Int64: onNumbers, contract.Decimal: onNumbers,
		contract.Float64: append(slices.Clip(onNumbers), contract.Constraint{Kind: contract.Finite}),
		contract.String: {
			unique, primaryKey, length, {Kind: contract.Pattern, Pattern: "a|ab"},
			{Kind: contract.Enum, Values: []contract.Value{contract.Text("a"), contract.Text("seven77"), contract.Text("more than twelve bytes")}},
		},
		contract.Bool: {unique}, contract.List: {length}, contract.Map: {length},
	}
)

func chance(t *rapid.T, oneIn int) bool { return rapid.IntRange(1, oneIn).Draw(t, "chance") == oneIn }

func oneOf[T any](t *rapid.T, choices ...T) T { return rapid.SampledFrom(choices).Draw(t, "choice") }

func drawColumn(t *rapid.T, name string, depth int, strict bool) contract.Column {
	kinds := []contract.Kind{contract.Int32, contract.Int64, contract.Decimal, contract.Float64, contract.String, contract.Bool}
	if depth > 0 {
		kinds = append([]contract.Kind{contract.List, contract.Struct, contract.Map}, kinds...)
	}
	column := contract.Column{Name: name, Type: contract.Of(oneOf(t, kinds...)), Nullable: !strict || !chance(t, 3)}
	switch column.Type.Kind {
	case contract.Decimal:
		column.Type = contract.DecimalOf(5, 2)
	case contract.List:
		column.Type = contract.ListOf(drawColumn(t, "", depth-1, strict))
	case contract.Map:
		column.Type = contract.MapOf(contract.Column{Type: contract.Of(contract.String)}, drawColumn(t, "", depth-1, strict))
	case contract.Struct:
		column.Type = contract.StructOf(drawColumn(t, "x", depth-1, strict), drawColumn(t, "y", depth-1, strict))
	}
	for _, marker := range markers[column.Type.Kind] {
		if chance(t, 3) {
			marker.Warn = !strict
			column.Constraints = append(column.Constraints, marker)
		}
	}
	return column
}

func drawValue(t *rapid.T, typ contract.Type) any {
	if chance(t, 5) {
		return nil
	}
	parts := []any{}
	switch typ.Kind {
	case contract.Struct:
		return []any{drawValue(t, typ.Fields[0].Type), drawValue(t, typ.Fields[1].Type)}
	case contract.List:
		for range oneOf(t, 1, 0, 3) {
			parts = append(parts, drawValue(t, typ.Fields[0].Type))
		}
	case contract.Map:
		for _, key := range []string{"k", "l", "m"}[:oneOf(t, 1, 0, 3)] {
			parts = append(parts, []any{key, drawValue(t, typ.Fields[1].Type)})
		}
	default:
		return oneOf(t, domains[typ.Kind]...)
	}
	return parts
}

// An encoder writes model values in encodings of its choice, with junk wherever Arrow allows it.
type encoder struct {
	arena
	t   *rapid.T
	mem memory.Allocator
}

func (e *encoder) encode(typ contract.Type, values []any) arrow.Array {
	padded := append([]any{drawValue(e.t, typ)}, values...)
	var out arrow.Array
	switch oneOf(e.t, "plain", "plain", "plain", "dictionary", "runs") {
	case "dictionary":
		indices, valid := make([]int32, len(padded)), []byte(nil)
		for i, value := range padded {
			indices[i] = int32(len(padded) - 1 - i)
			if value == nil && chance(e.t, 2) {
				valid = setNull(valid, len(padded), i)
			}
		}
		slices.Reverse(padded)
		words := e.plain(typ, padded)
		coded := &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int32, ValueType: words.DataType()}
		out = e.keep(array.NewDictionaryArray(coded, e.build(coded.IndexType, len(padded), valid, buffersOf(indices)), words))
	case "runs":
		ends := make([]int32, len(padded))
		for i := range ends {
			ends[i] = int32(i + 3)
		}
		runs := e.build(arrow.PrimitiveTypes.Int32, len(ends), nil, buffersOf(ends))
		out = e.keep(array.NewRunEndEncodedArray(runs, e.plain(typ, padded), len(padded), 2))
	default:
		out = e.plain(typ, padded)
	}
	return e.slice(out, 1, out.Len())
}

func (e *encoder) plain(typ contract.Type, values []any) arrow.Array {
	if !typ.Kind.IsNested() {
		return e.scalars(typ.Kind, values)
	}
	var valid []byte
	values = slices.Clone(values)
	for i := range values {
		if values[i] == nil {
			valid = setNull(valid, len(values), i)
		}
		for values[i] == nil {
			values[i] = drawValue(e.t, typ)
		}
	}
	if typ.Kind == contract.Struct {
		return e.structs(typ.Fields, values, valid)
	}
	var items []any
	offsets, sizes := []int32{0}, []int32(nil)
	for _, list := range values {
		items = append(items, list.([]any)...)
		offsets, sizes = append(offsets, int32(len(items))), append(sizes, int32(len(list.([]any))))
	}
	var child arrow.Array
	if typ.Kind == contract.Map {
		child = e.structs(typ.Fields, items, nil)
	} else {
		child = e.encode(typ.Fields[0].Type, items)
	}
	if chance(e.t, 3) {
		return e.build(arrow.ListViewOf(child.DataType()), len(values), valid, append(buffersOf(offsets), buffersOf(sizes)...), child)
	}
	return e.build(arrow.ListOf(child.DataType()), len(values), valid, buffersOf(offsets), child)
}

// structs reverses the fields, which must then be matched by name.
func (e *encoder) structs(fields []contract.Column, values []any, valid []byte) arrow.Array {
	var children []arrow.Array
	var described []arrow.Field
	for i, field := range slices.Backward(fields) {
		child := e.encode(field.Type, partsAt(values, i))
		children, described = append(children, child), append(described, arrow.Field{Name: field.Name, Type: child.DataType()})
	}
	return e.build(arrow.StructOf(described...), len(values), valid, nil, children...)
}

func partsAt(values []any, i int) (parts []any) {
	for _, value := range values {
		parts = append(parts, value.([]any)[i])
	}
	return parts
}

func (e *encoder) scalars(kind contract.Kind, values []any) arrow.Array {
	stored := arrowTypes[kind]
	switch kind {
	case contract.String:
		stored = oneOf[arrow.DataType](e.t, stored, arrow.BinaryTypes.LargeString, arrow.BinaryTypes.StringView)
	case contract.Int32, contract.Int64:
		stored = oneOf[arrow.DataType](e.t, arrow.PrimitiveTypes.Int64, &arrow.Decimal128Type{Precision: 20})
	case contract.Decimal:
		stored = &arrow.Decimal128Type{Precision: 10}
	}
	b := array.NewBuilder(e.mem, stored)
	defer b.Release()
	for _, value := range values {
		switch value := value.(type) {
		case nil:
			b.AppendNull()
		case bool:
			b.(*array.BooleanBuilder).Append(value)
		case float64:
			b.(*array.Float64Builder).Append(value)
		case string:
			b.(interface{ Append(string) }).Append(value)
		case int64:
			if decimals, ok := b.(*array.Decimal128Builder); ok {
				decimals.Append(decimal128.FromI64(value))
			} else {
				b.(*array.Int64Builder).Append(value)
			}
		}
	}
	return e.keep(b.NewArray())
}

// decode gives the model value of a delivered one.
func decode(values arrow.Array, i int) any {
	if values.IsNull(i) {
		return nil
	}
	parts := []any{}
	switch values := values.(type) {
	case *array.Struct:
		return []any{decode(values.Field(0), i), decode(values.Field(1), i)}
	case array.ListLike:
		for j, end := span(values, i); j < end; j++ {
			parts = append(parts, decode(values.ListValues(), j))
		}
		return parts
	case *array.Decimal128:
		return float64(values.Value(i).BigInt().Int64()) / 100
	case *array.Float64:
		return values.Value(i)
	}
	return sample.At(values, i)
}
