package sqlflow

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/ranges"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/parsers/sql"
)

var arithmetic = byName([]tableRow[ranges.Op]{
	{ranges.Add, `+ add`}, {ranges.Subtract, `- subtract`}, {ranges.Multiply, `* multiply`}, {ranges.Divide, `/ // divide`},
	{ranges.Remainder, `% mod`}, {ranges.Abs, `abs @`}, {ranges.Sign, `sign`}, {ranges.Sqrt, `sqrt`},
	{ranges.Floor, `floor`}, {ranges.Ceil, `ceil ceiling`}, {ranges.Truncate, `trunc`}, {ranges.Round, `round`},
	{ranges.Least, `least`}, {ranges.Greatest, `greatest`}, {ranges.Sum, `sum`}, {ranges.Mean, `avg mean`},
})

// dateParts hold for a date or a timestamp. The parts of an interval have no limits, and a time may be 24:00.
var dateParts = byName([]tableRow[facts.Values]{
	{ranges.Quarter, `quarter`}, {ranges.Month, `month`}, {ranges.Week, `week weekofyear`},
	{ranges.DayOfMonth, `day dayofmonth`}, {ranges.DayOfYear, `dayofyear doy`},
	{ranges.WeekdayFromZero, `dayofweek weekday dow`}, {ranges.WeekdayFromOne, `isodow`},
	{ranges.Hour, `hour`}, {ranges.MinuteOrSecond, `minute second`},
})

// fixedRanges hold whatever the arguments are.
var fixedRanges = byName([]tableRow[facts.Values]{
	{ranges.Between(0, 1), `random percent_rank cume_dist`},
	{ranges.AtLeast(0), `count_if countif array_length list_unique levenshtein damerau_levenshtein hamming`},
})

// ranged adds to the value of a call or a cast what follows from the values of its operands. It needs their exact types.
func (f *flow) ranged(e *sql.Expr, v *facts.Column) *facts.Column {
	isCall := e.Class == sql.Function || e.Class == sql.Window
	if !isCall && e.Class != sql.Cast || v.Values.Limited() || v.Copy {
		return v
	}
	t := f.exactType(e)
	if !t.Kind.IsNumber() || slices.ContainsFunc(e.Args, hasAlias) {
		return v
	}
	values := f.rangeOf(e, t)
	if !values.Limited() {
		return v
	}
	v = withValues(v, values)
	v.Type = t
	return v
}

func (f *flow) exactType(e *sql.Expr) contract.Type {
	if exact := f.valueOf(e); exact.IsSettled() {
		return exact.Type.Contract
	}
	return contract.Type{}
}

func (f *flow) rangeOf(e *sql.Expr, t contract.Type) facts.Values {
	op := arithmetic[e.Name]
	switch {
	case e.Class == sql.Cast:
		op = ranges.Convert
	case op == ranges.None:
		return f.limitsOfCall(e)
	case op == ranges.Subtract && len(e.Args) == 1:
		op = ranges.Negate
	case op == ranges.Add && len(e.Args) == 1:
		op = ranges.Convert
	}
	var few [2]ranges.Operand
	operands := few[:0]
	for _, arg := range e.Args {
		v := f.seenValue(arg)
		operands = append(operands, ranges.Operand{Type: f.exactType(arg), Values: v.Values, NeverNull: isNeverNull(v)})
	}
	return ranges.DuckDB.Apply(op, t, operands...)
}

// limitsOfCall gives the limits of a function that is no arithmetic.
func (f *flow) limitsOfCall(e *sql.Expr) facts.Values {
	part, args := e.Name, e.Args
	if (part == "date_part" || part == "datepart") && len(args) == 2 && isText(args[0]) {
		part, args = sql.Fold(args[0].Name), args[1:]
	}
	if len(args) == 1 && canBeInfinite(f.exactType(args[0]).Kind) && dateParts[part].Limited() {
		return dateParts[part]
	}
	return fixedRanges[e.Name]
}

// seriesEnds gives the first value of a range or a series of whole constants, and the last that it may reach. It is false if there is none.
func seriesEnds(call *sql.Expr) (first, last int64, ok bool) {
	given := []int64{0, 0, 1}
	if len(call.Args) == 0 || len(call.Args) > len(given) {
		return 0, 0, false
	}
	for i, arg := range call.Args {
		n, err := strconv.ParseInt(arg.Name, 10, 62)
		if err != nil || arg.Op != sql.Integer || arg.Alias.Text != "" {
			return 0, 0, false
		}
		given[i] = n
	}
	first, last, direction := given[0], given[1], int64(cmp.Compare(given[2], 0))
	if len(call.Args) == 1 {
		first, last = 0, first
	}
	if call.Name == "range" {
		last -= direction
	}
	return first, last, direction != 0 && (last-first)*direction >= 0
}

// narrowTested notes the limits that a comparison with constants puts on a whole number which is no column.
func (f *flow) narrowTested(subject *sql.Expr, op string, list []*sql.Expr, s *scope) {
	if !isCount(subject) && !f.exactType(subject).Kind.IsInteger() || isLiteral(subject) {
		return
	}
	literals, t, ok := f.comparable(&facts.Column{Type: whole}, op, list)
	if !ok {
		return
	}
	if known := f.remember(subject, s); known != nil {
		values := known.facts.Values
		if isCount(subject) && !values.Limited() {
			values = ranges.AtLeast(0)
		}
		f.set(known, withValues(known.facts, values.Where(t, op, literals...)))
	}
}

func isCount(e *sql.Expr) bool {
	return e.Class == sql.Function && (e.Name == "count" || e.Name == "count_star") && e.Path == nil
}

// isCounted reports whether a condition has shown that an aggregate sees a row, in which its argument is not null.
func (f *flow) isCounted(e *sql.Expr, rule aggregation, in folded, s *scope) bool {
	needsValue := rule.nulls == withAny && !rule.seesNulls && len(e.Args) == 1 && !derived(in.args...).InnerNull
	needsRow := rule.nulls == collects || rule.nulls == withAny && isNeverNull(derived(in.args...))
	return !e.Exported && e.Path == nil && len(s.parameters) == 0 && slices.ContainsFunc(s.tested, func(t remembered) bool {
		count := t.expr
		if !isCount(count) || !isPositive(t.known.facts.Values) || e.Filter != nil && !s.same(count.Filter, e.Filter) {
			return false
		}
		return needsRow || needsValue && !e.WithinGroup && len(count.Args) == 1 && s.same(count.Args[0], e.Args[0])
	})
}

func isPositive(v facts.Values) bool {
	return v.Limited() && len(v.Among(whole, zeroLiteral).Known) == 0
}

var zeroLiteral = facts.Literal{Value: contract.Int(0)}

// noteEqual notes that each of two columns has only values of the other, in the rows that are left.
func (f *flow) noteEqual(a, b *column) {
	if a == nil || b == nil {
		return
	}
	before := a.facts
	f.noteAmong(a, b.facts)
	f.noteAmong(b, before)
}

func (f *flow) noteAmong(c *column, other *facts.Column) {
	t := c.facts.Type
	if c.facts.Copy && other.Copy && facts.MatchExactly(t, other.Type) && f.comparesAlike(t, "=") && (t.Kind.IsInteger() || !f.mentions("collate")) {
		f.restrict(c, c.facts.Values.EqualTo(other).Loosened())
	}
}
