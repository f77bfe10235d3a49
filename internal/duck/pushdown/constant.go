package pushdown

import (
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"math"
	"math/big"
	"regexp"

	"github.com/lakepact/lakepact/contract"
)

type logicalType struct {
	ID   string `json:"id"`
	Info *struct {
		Alias string `json:"alias"`
		Width int    `json:"width"`
		Scale int    `json:"scale"`
	} `json:"type_info"`
}

var kinds = map[string]contract.Kind{
	"BOOLEAN": contract.Bool, "TINYINT": contract.Int8, "SMALLINT": contract.Int16, "INTEGER": contract.Int32, "BIGINT": contract.Int64,
	"FLOAT": contract.Float32, "DOUBLE": contract.Float64, "VARCHAR": contract.String, "BLOB": contract.Binary, "UUID": contract.UUID,
	"DATE": contract.Date32, "TIME": contract.Time, "TIMESTAMP": contract.TimestampMicro, "TIMESTAMP WITH TIME ZONE": contract.TimestampMicroUTC,
	"TIMESTAMP_NS": contract.TimestampNano, "TIMESTAMPTZ_NS": contract.TimestampNanoUTC,
}

// plain returns the zero type for one whose values may compare in a way of their own.
func (t logicalType) plain() contract.Type {
	switch {
	case t.Info == nil:
		return contract.Of(kinds[t.ID])
	case t.ID == "DECIMAL" && t.Info.Alias == "":
		return contract.DecimalOf(t.Info.Width, t.Info.Scale)
	}
	return contract.Type{}
}

type constant struct {
	Type   logicalType     `json:"type"`
	IsNull bool            `json:"is_null"`
	Value  json.RawMessage `json:"value"`
}

func (c constant) expr() Expr {
	e := Expr{Op: Constant, Type: c.Type.plain()}
	if e.Type.Kind == contract.Unknown {
		return Expr{}
	}
	if c.IsNull {
		return e
	}
	if e.Value = c.value(e.Type.Kind); e.Value == nil {
		return Expr{}
	}
	return e
}

var escapedByte = regexp.MustCompile(`\\x[0-9A-F]{2}`)

// value returns nil for what it cannot read, and for an infinite number or time.
func (c constant) value(kind contract.Kind) any {
	switch kind {
	case contract.Bool:
		return decoded(c.Value, func(b bool) any { return b })
	case contract.Float32, contract.Float64:
		return decoded(c.Value, func(f float64) any { return f })
	case contract.String:
		if len(c.Value) == 0 { // the plan leaves out what is empty
			return ""
		}
		return decoded(c.Value, func(text string) any { return text })
	case contract.Binary:
		return decoded(c.Value, func(text string) any {
			return escapedByte.ReplaceAllFunc([]byte(text), func(escape []byte) []byte {
				b, _ := hex.DecodeString(string(escape[2:])) // the pattern has two digits
				return b
			})
		})
	case contract.UUID: // DuckDB turns the top bit over, so that UUIDs sort as signed numbers.
		return decoded(c.Value, func(h halves) any {
			return binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(nil, uint64(h.Upper)^1<<63), h.Lower)
		})
	case contract.Decimal:
		if digits := decoded(c.Value, func(n int64) any { return big.NewInt(n) }); digits != nil {
			return digits
		}
		return decoded(c.Value, func(h halves) any {
			digits := new(big.Int).Lsh(big.NewInt(h.Upper), 64)
			return digits.Add(digits, new(big.Int).SetUint64(h.Lower))
		})
	}
	return decoded(c.Value, func(n int64) any {
		infinity := int64(math.MaxInt64)
		if kind == contract.Date32 {
			infinity = math.MaxInt32
		}
		if !kind.IsInteger() && (n >= infinity || n <= -infinity) {
			return nil
		}
		return n
	})
}

// halves is a number of 128 bits.
type halves struct {
	Upper int64  `json:"upper"`
	Lower uint64 `json:"lower"`
}

func decoded[T any](text json.RawMessage, convert func(T) any) any {
	var value T
	if json.Unmarshal(text, &value) != nil {
		return nil
	}
	return convert(value)
}
