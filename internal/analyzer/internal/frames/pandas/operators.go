package pandas

import (
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/frames"
	"github.com/lakepact/lakepact/internal/analyzer/internal/ranges"
	"github.com/lakepact/lakepact/internal/facts"
)

// aligned is a value as a column of some rows. pandas lines a series up by its
// index, so one from other rows may leave gaps.
func aligned(c *frames.Call, v frames.Value, to *frames.Rows) *frames.Column {
	if s, ok := v.(*frames.Series); ok && s.Kind == Frame {
		if s.Rows == to {
			return s.Column()
		}
		if s.Rows.Covers(to) {
			return s.Column().Doubted().FromOtherRows() // Labels that repeat line up by position.
		}
		if s.Rows.Within != nil && to.Covers(s.Rows) {
			return asNumPyStores(frames.NullsMayGrow.Apply(frames.Site{Title: "lining these up", At: c.At}, s.Column().Detached(), nil), c.At)
		}
		return withGaps(c, s.Column(), frames.Because(c.At, unknownAlignment))
	}
	if col := byPosition(v); col != nil {
		return col
	}
	col := frames.AsScalar(v)
	if col == nil {
		c.ExposeValues(v)
		return frames.UnknownColumn("", frames.Reason(v, c.At, "the values given here are not followed"))
	}
	col = col.Detached()
	if _, isLiteral := v.(frames.Constant); !isLiteral && mayHoldNaN(col) && col.Nulls == facts.NeverNull {
		col = col.WithNulls(facts.NullsUnknown, frames.Because(c.At, nanIsNull))
	}
	if kind := col.Type.Kind; !col.Weak || kind.IsTimestamp() || kind == contract.Unsupported {
		col = col.WithType(contract.Type{}, frames.Because(c.At, "the type that pandas gives this value is not known"))
	}
	if _, isLiteral := v.(frames.Constant); isLiteral || col.Storage == frames.PlainStorage || frames.AsScalar(v).Nulls == facts.NeverNull {
		col.Storage = frames.PlainStorage
	} else {
		col.Storage = frames.NullableScalar
	}
	return col
}

// withGaps is a column whose values may have moved to other rows, and left some with a null.
func withGaps(c *frames.Call, col *frames.Column, why *facts.Cause) *frames.Column {
	if col.Is(contract.Null) {
		return col.WithUnknownValues(why)
	}
	moved := col.Filtered(why).Doubted().Detached().FromOtherRows().WithNulls(facts.NullsUnknown, why)
	return asNumPyStores(moved, c.At)
}

// byPosition is the column that an index or the array of a series makes, or nil for any other value.
func byPosition(v frames.Value) *frames.Column {
	switch v := v.(type) {
	case frames.View:
		if v.Owner == "pandas.RowIndex" {
			return v.Detail.(*frames.Column).Detached().FromOtherRows()
		}
	case frames.Method:
		// The array of timestamps loses their zone.
		if s, ok := v.Self.(*frames.Series); ok && s.Kind == Frame && v.Name == "values" && !s.Column().Type.Kind.IsTemporal() && s.Column().Type.Known() {
			return s.Column().Detached().FromOtherRows()
		}
	}
	return nil
}

// combineSeries applies f to series and scalars, row by row.
func combineSeries(c *frames.Call, operands frames.Tuple, f func(frames.Site, []*frames.Column) *frames.Column) frames.Value {
	i := slices.IndexFunc(operands, func(v frames.Value) bool { s, ok := v.(*frames.Series); return ok && s.Kind == Frame })
	if i < 0 {
		return nil
	}
	first, columns := operands[i].(*frames.Series), make([]*frames.Column, len(operands))
	for k, operand := range operands {
		if _, isFrame := operand.(*frames.Frame); isFrame {
			return nil
		}
		columns[k] = aligned(c, operand, first.Rows)
	}
	col := f(c.Site(), columns).Clone()
	col.Name, col.Weak = first.Column().Name, false
	col.Unnamed = slices.ContainsFunc(columns, func(other *frames.Column) bool {
		return other.Extent != frames.OneValue && (other.Unnamed || other.Name != col.Name)
	})
	return seriesLike(c, first, inAnyUnit(c, asNumPyStores(col, c.At)))
}

// united puts two series of different rows on the union of their indexes, as arithmetic does.
func united(c *frames.Call, operands frames.Tuple) frames.Tuple {
	a, okA := operands[0].(*frames.Series)
	b, okB := operands[1].(*frames.Series)
	if !okA || !okB || a.Rows == b.Rows || a.Kind != b.Kind {
		return operands
	}
	s, why := frames.UnknownShape(nil), frames.Because(c.At, unknownAlignment)
	return frames.Tuple{seriesIn(c, s, withGaps(c, a.Column(), why)), seriesIn(c, s, withGaps(c, b.Column(), why))}
}

func operator(c *frames.Call) frames.Value {
	op, operands := c.Name, c.Values()
	if symbol, ok := frames.OperatorOf[op]; ok {
		op, operands = symbol, frames.Tuple{c.Self, c.Arg("right")}
	}
	if frames.Mirrored[op] == "" || op != c.Name {
		operands = united(c, operands) // An operator that compares fails unless the indexes are the same.
	}
	return combineSeries(c, operands, func(at frames.Site, all []*frames.Column) *frames.Column {
		a, b := all[0], all[1]
		switch {
		case frames.Mirrored[op] != "":
			return compare(c, op, a, b)
		case op == "&" || op == "|":
			return frames.Logical(op, a, b)
		}
		t := arithmetic(op, a, b)
		r := frames.Rule{Gives: frames.GivesType(t), Nulls: frames.NullsMayGrow}
		values := frames.RangeOf(frames.PythonOperators[op], t, a, b)
		r.Values = frames.GivesValues(values)
		if op == "**" {
			r.Nulls = frames.UnknownNulls // 1 ** NaN is 1
		} else if t.Known() && (!t.Kind.IsFloat() || values.Limited() || neverNaN(op, a, b)) {
			r.Nulls = frames.NullsPass
		}
		return r.Apply(at, a, b).Offset(op, a, b)
	})
}

// neverNaN reports whether arithmetic on two numbers cannot give a NaN.
func neverNaN(op string, a, b *frames.Column) bool {
	finite := func(c *frames.Column) bool {
		return c.Type.Kind.IsInteger() || c.Values.Closed || c.Values.Min != nil && c.Values.Max != nil
	}
	number := func(c *frames.Column) bool { return c.Storage == frames.PlainStorage || !mayHoldNaN(c) }
	switch {
	case !number(a) || !number(b):
		return false
	case op == "+" || op == "-":
		return finite(a) || finite(b)
	case op == "*":
		return finite(a) && finite(b) || frames.NonZero(a) || frames.NonZero(b)
	}
	return op == "/" && frames.NonZero(b)
}

// comparison is false for a NumPy null, or true for "!=", and null for an Arrow one.
func comparison(op string, a, b *frames.Column) *frames.Column {
	result := frames.Comparison(op, a, b)
	if result.Storage == frames.ArrowStorage && a.Storage == b.Storage || result.Storage == frames.ArrowStorage && (a.Extent == frames.OneValue || b.Extent == frames.OneValue) {
		return result
	}
	t, vague := result.Proofs(), frames.Proof{Unclear: result.Mentions}
	t.No = vague
	if op == "!=" {
		t.Yes = vague
	}
	result.Test, result.Needs = &t, nil
	if result.Storage == frames.PlainStorage {
		return result.WithNulls(facts.NeverNull, nil)
	}
	return frames.NoNewNulls.Apply(frames.Site{Title: "this comparison"}, result, a)
}

func not(at frames.Site, c *frames.Column) *frames.Column {
	if !c.Is(contract.Bool) {
		return frames.Rule{}.Apply(at, c)
	}
	return frames.Negation(c)
}

// arithmetic is the type of "a op b", where NumPy and Arrow agree.
func arithmetic(op string, a, b *frames.Column) contract.Type {
	if op == "/" || a.Is(contract.Float64) || b.Is(contract.Float64) {
		a, b = asFloat(a), asFloat(b)
	}
	x, y := a.Type.Kind, b.Type.Kind
	// NumPy keeps a column's width beside a Python number that fits it.
	keepsWidth := func(c, other *frames.Column) bool {
		fits := other.Weak && other.Is(contract.Int64) && frames.FitsIn(other, contract.Int32) || other.Is(contract.Int32) && other.Storage == frames.PlainStorage
		return c.Is(contract.Int32) && c.Storage == frames.PlainStorage && fits
	}
	countsFlag := func(c, other *frames.Column) bool {
		return c.Is(contract.Bool) && c.Storage == frames.PlainStorage && frames.IsWide(other.Type.Kind) && other.Storage == frames.PlainStorage
	}
	wide := func(c *frames.Column) bool { return frames.IsWide(c.Type.Kind) && !c.Weak }
	// A scalar that is pd.NA leaves an Arrow integer as it is.
	keepsInteger := func(c, other *frames.Column) bool {
		return c.Type.Kind.IsInteger() && c.Storage != frames.PlainStorage && other.Weak && other.Nulls != facts.NeverNull
	}
	switch {
	case op == "+" && x == contract.String && y == contract.String:
		return a.Type
	case op == "-" && x.IsTimestamp() && y.IsTimestamp():
		return frames.Duration
	case op == "*" && countsFlag(a, b):
		return b.Type
	case op == "*" && countsFlag(b, a):
		return a.Type
	case (op == "+" || op == "-" || op == "*") && (keepsWidth(a, b) || keepsWidth(b, a)):
		return contract.Of(contract.Int32)
	case !frames.IsPlainNumber(x) || !frames.IsPlainNumber(y) || ranges.IsUnsigned(x) || ranges.IsUnsigned(y):
	case x == contract.Float32 || y == contract.Float32:
	case keepsInteger(a, b) || keepsInteger(b, a):
	case op == "/" || x == contract.Float64 || y == contract.Float64:
		return contract.Of(contract.Float64)
	case (wide(a) || wide(b)) && (op != "//" && op != "%" || frames.NonZero(b)):
		return contract.Of(contract.Int64)
	}
	return contract.Type{}
}
