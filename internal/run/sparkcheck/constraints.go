package sparkcheck

import (
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/spark"
	"github.com/lakepact/lakepact/internal/validator/checklist"
)

// holds is the condition that a constraint puts on a value of type t. It is null or true for a null.
func holds(c contract.Constraint, t contract.Type, value string) string {
	switch c.Kind {
	case contract.Pattern:
		return fmt.Sprintf("%s RLIKE %s", value, spark.Literal(javaPattern(c.Pattern)))
	case contract.Enum:
		allowed := make([]string, len(c.Values))
		for i, v := range c.Values {
			allowed[i] = literal(v, t)
		}
		return fmt.Sprintf("%s IN (%s)", ordinal(t, value), strings.Join(allowed, ", "))
	case contract.Finite:
		return floatsBetween(-math.MaxFloat64, math.MaxFloat64, t, value)
	case contract.Range:
		if t.Kind.IsFloat() {
			low, high := checklist.FloatBounds(c, t)
			return floatsBetween(low, high, t, value)
		}
		return wholeBetween(c, t, value, ordinal(t, value))
	case contract.Length:
		if t.Kind.IsNested() {
			return wholeBetween(c, t, value, "cardinality("+value+")")
		}
		return wholeBetween(c, t, value, "length("+value+")")
	case contract.Unique, contract.PrimaryKey, contract.References: // validate.go judges these
	}
	panic("Spark has no condition on one value for the constraint " + c.Kind)
}

// floatsBetween is false for NaN, which Spark sorts above infinity.
func floatsBetween(low, high float64, t contract.Type, value string) string {
	return fmt.Sprintf("%s BETWEEN %s AND %s", ordinal(t, value), double(low), double(high))
}

// wholeBetween holds a measure of the value to a constraint's bounds.
func wholeBetween(c contract.Constraint, t contract.Type, value, measure string) string {
	low, high := checklist.WholeBounds(c, t)
	if low.Cmp(high) > 0 {
		return value + " IS NULL"
	}
	return fmt.Sprintf("%s BETWEEN %s AND %s", measure, exact(low, t), exact(high, t))
}

// ordinal compares dates and timestamps as numbers, which no calendar or time zone can shift.
func ordinal(t contract.Type, value string) string {
	switch {
	case t.Kind == contract.Date32:
		return "unix_date(" + value + ")"
	case t.Kind.IsTimestamp():
		return "unix_micros(CAST(" + value + " AS TIMESTAMP_LTZ))"
	case t.Kind.IsFloat(): // adding zero turns -0.0 into 0.0, which a long IN list would tell apart
		return "(CAST(" + value + " AS DOUBLE) + 0D)"
	}
	return value
}

func literal(v contract.Value, t contract.Type) string {
	switch t.Kind {
	case contract.String:
		return spark.Literal(v.Text)
	case contract.UUID:
		return spark.Literal(strings.ToLower(v.Text))
	case contract.Binary:
		return fmt.Sprintf("X'%x'", v.Text)
	case contract.Bool:
		return v.Text
	case contract.Float32, contract.Float64:
		return double(checklist.Float(v, t))
	}
	return exact(checklist.Whole(v, t), t)
}

func double(f float64) string { return "double('" + strconv.FormatFloat(f, 'g', -1, 64) + "')" }

func exact(digits *big.Int, t contract.Type) string {
	if t.Kind != contract.Decimal {
		return digits.String() + "L"
	}
	return fmt.Sprintf("CAST('%s' AS %s)", new(big.Rat).SetFrac(digits, checklist.PowerOfTen(t.Scale)).FloatString(t.Scale), typeName(t))
}
