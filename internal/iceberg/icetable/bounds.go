package icetable

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"

	"github.com/apache/iceberg-go"

	"github.com/lakepact/lakepact/internal/iceberg/parquetfile"
)

// summaries gives the manifest list's bounds of each partition field. A null bound
// means that there is no value, so if one field can have no bounds, none has.
func summaries(ranges []valueRange) []iceberg.FieldSummary {
	out := make([]iceberg.FieldSummary, len(ranges))
	for i, r := range ranges {
		if r.signs.Mixed() {
			return nil
		}
		out[i] = iceberg.FieldSummary{ContainsNull: r.null, ContainsNaN: &r.nan, LowerBound: bound(r.least), UpperBound: bound(r.greatest)}
	}
	return out
}

// valueRange sums up one partition field's values, in the forms of icemeta.PartitionValue.
type valueRange struct {
	null, nan       bool
	least, greatest any
	signs           parquetfile.UUIDSigns
}

func (r *valueRange) add(value any, t iceberg.Type) {
	if id, ok := value.([]byte); ok && t == (iceberg.UUIDType{}) {
		r.signs.Add(id)
	}
	switch {
	case value == nil:
		r.null = true
	case isNaN(value):
		r.nan = true
	case r.least == nil:
		r.least, r.greatest = value, value
	case compareValues(value, r.least) < 0:
		r.least = value
	case compareValues(value, r.greatest) > 0:
		r.greatest = value
	}
}

func isNaN(value any) bool {
	single, _ := value.(float32)
	double, _ := value.(float64)
	return math.IsNaN(float64(single) + double)
}

func compareValues(a, b any) int {
	switch a := a.(type) {
	case int32:
		return cmp.Compare(a, b.(int32))
	case int64:
		return cmp.Compare(a, b.(int64))
	case float32:
		return compareValues(float64(a), float64(b.(float32)))
	case float64: // -0 comes before 0
		return cmp.Or(cmp.Compare(a, b.(float64)), cmp.Compare(math.Copysign(1, a), math.Copysign(1, b.(float64))))
	case iceberg.Decimal:
		return a.Val.Cmp(b.(iceberg.Decimal).Val)
	}
	return bytes.Compare(*bound(a), *bound(b))
}

// bound gives a value in Iceberg's binary form. Only nil has none.
func bound(value any) *[]byte {
	encoded := []byte{}
	switch value := value.(type) {
	case nil:
		return nil
	case string:
		encoded = append(encoded, value...)
	case iceberg.Decimal:
		encoded, _ = iceberg.DecimalLiteral(value).MarshalBinary() // it never fails
	default:
		encoded, _ = binary.Append(encoded, binary.LittleEndian, value) // the other forms all have a size
	}
	return &encoded
}
