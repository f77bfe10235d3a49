package frames

import (
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/ranges"
	"github.com/lakepact/lakepact/internal/facts"
)

// ValueRule gives what is known of the values of a result of type t.
type ValueRule func(at Site, t contract.Type, operands []*Column) facts.Values

// Computes is the rule of an operation on numbers. A function that is given more operands than the operation takes is not followed.
func Computes(op ranges.Op) ValueRule {
	return func(_ Site, t contract.Type, operands []*Column) facts.Values { return RangeOf(op, t, operands...) }
}

// RangeOf gives the values of an operation whose result is of type t. Python's own numbers are left
// alone, as the width that a library gives them depends on their values.
func RangeOf(op ranges.Op, t contract.Type, columns ...*Column) facts.Values {
	if op != ranges.Convert && !slices.ContainsFunc(columns, func(c *Column) bool { return !c.Weak }) {
		return facts.Values{}
	}
	operands := make([]ranges.Operand, len(columns))
	for i, c := range columns {
		operands[i] = ranges.Operand{Type: c.Type, Values: c.Values, NeverNull: c.Nulls == facts.NeverNull}
	}
	return ranges.Frames.Apply(op, t, operands...)
}

// PythonOperators holds the operations that Polars and pandas write as Python does.
var PythonOperators = map[string]ranges.Op{
	"+": ranges.Add, "-": ranges.Subtract, "*": ranges.Multiply, "/": ranges.Divide, "//": ranges.FloorDivide, "%": ranges.Modulo,
}

// GivesValues is the rule of a function whose results have the same limits, whatever it is given.
func GivesValues(values facts.Values) ValueRule {
	return func(Site, contract.Type, []*Column) facts.Values { return values }
}

// Counted gives the values of a count or a position of at least some number. Their upper limit lets a sum of two be followed.
func Counted(least int64) facts.Values { return ranges.Between(least, ranges.MostRows) }

// CountsFrom is the rule of a function that gives those.
func CountsFrom(least int64) ValueRule { return GivesValues(Counted(least)) }

// CountsRows is the rule of an aggregate that counts nulls too.
func CountsRows(at Site, _ contract.Type, operands []*Column) facts.Values {
	return at.RowCount(operands[0].Extent == PerRow)
}

// CountsValues is the rule of one that passes over nulls, and perhaps over NaN.
func CountsValues(at Site, _ contract.Type, operands []*Column) facts.Values {
	return at.RowCount(hasValueInEachRow(operands[0]))
}

// RowCount gives the values of a count, which is of every row of its group or of only some.
func (at Site) RowCount(ofEveryRow bool) facts.Values {
	if ofEveryRow && !at.MayBeEmpty {
		return Counted(1)
	}
	return Counted(0)
}

func hasValueInEachRow(c *Column) bool {
	return c.Extent == PerRow && c.Nulls == facts.NeverNull && c.Type.Known() && (!c.Type.Kind.IsFloat() || c.Values.Limited())
}

// Totals is the rule of a sum that is zero where it has no value to add.
func Totals(at Site, t contract.Type, operands []*Column) facts.Values {
	if hasValueInEachRow(operands[0]) && !at.MayBeEmpty {
		return RangeOf(ranges.Sum, t, operands[0])
	}
	return RangeOf(ranges.Total, t, operands[0])
}

// Rounds is the rule of rounding to the nearest, given the arguments for its digits and its mode.
func Rounds(digits, mode Value) ValueRule {
	return func(_ Site, t contract.Type, operands []*Column) facts.Values {
		switch count := AsScalar(digits); {
		case mode != nil, digits != nil && count == nil:
			return facts.Values{}
		case digits == nil:
			return RangeOf(ranges.Round, t, operands[0])
		default:
			return RangeOf(ranges.Round, t, operands[0], count)
		}
	}
}

// Clips is the rule of clip, whose operands are a column and then the limits that are given.
func Clips(hasLower bool) ValueRule {
	return func(_ Site, t contract.Type, operands []*Column) facts.Values {
		// A limit is cast to the column's type.
		isExact := func(limit *Column) bool {
			return limit.Nulls == facts.NeverNull && (limit.Type.Equal(t) || limit.Weak && limit.Is(contract.Int64) && (!t.Kind.IsInteger() || FitsIn(limit, t.Kind)))
		}
		switch {
		case slices.ContainsFunc(operands[1:], func(limit *Column) bool { return !isExact(limit) }):
			return facts.Values{}
		case len(operands) == 3:
			return RangeOf(ranges.Clip, t, operands...)
		}
		// A null stays null, so the limit is no value of its own.
		present := append([]*Column{operands[0].WithNulls(facts.NeverNull, nil)}, operands[1:]...)
		if hasLower {
			return RangeOf(ranges.Greatest, t, present...)
		}
		return RangeOf(ranges.Least, t, present...)
	}
}

// Gathers is the rule of a function that makes a list of its operand's values.
func Gathers(_ Site, _ contract.Type, operands []*Column) (v facts.Values) {
	v.Inside = v.Inside.WithPart(facts.Element, &operands[0].Column)
	return v
}

// Beside is c where a condition holds that may be related to it. A limit on c itself has been applied.
func (c *Column) Beside(condition *Column, p Proof) *Column {
	isOwn := c.ID != 0 && slices.Equal(condition.Mentions, []int{c.ID}) && p.proves(c.ID)
	isRelated := slices.ContainsFunc(c.Sources, func(ref contract.ColumnRef) bool { return slices.Contains(condition.Sources, ref) })
	if isOwn || !isRelated {
		return c
	}
	return c.Doubted()
}

// Doubted is c in some of its rows, which may lack its extremes and the nulls inside it.
func (c *Column) Doubted() *Column {
	if v := c.Values; !v.MinOccurs && !v.MaxOccurs && v.Inside == nil {
		return c
	}
	c = c.Clone()
	c.Values = c.Values.Doubted()
	return c
}

// matchedWith is a key in the rows where a join has found it equal to another.
func (c *Column) matchedWith(other *Column) *Column {
	if !facts.MatchExactly(c.Type, other.Type) {
		return c
	}
	c = c.Clone()
	c.Values = c.Values.EqualTo(&other.Column)
	return c
}
