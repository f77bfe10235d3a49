package scan

import (
	"slices"
	"time"

	"github.com/apache/iceberg-go"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/duck/pushdown"
	"github.com/lakepact/lakepact/internal/iceberg/icemeta"
)

// sieve tells whether a zone may have a row for which a condition is true, and one for which it is false.
// It compares bounds with the constants that DuckDB has worked out, and judges no row.
type sieve func(zone) (mayPass, mayFail bool)

func anything(zone) (mayPass, mayFail bool) { return true, true }

// sieveMaker makes the sieves of conditions on some columns.
type sieveMaker struct {
	fields []iceberg.NestedField
	// compared and skipped count the comparisons that bounds can and cannot decide.
	compared, skipped int
}

func (m *sieveMaker) sieve(e pushdown.Expr) sieve {
	switch e.Op {
	case pushdown.And:
		return all(m.each(e.Args, func(s sieve) sieve { return s }))
	case pushdown.Or:
		return not(all(m.each(e.Args, not)))
	case pushdown.Not:
		return not(m.sieve(e.Args[0]))
	default:
		return m.counted(m.comparison(e))
	}
}

func (m *sieveMaker) counted(s sieve) sieve {
	if s != nil {
		m.compared++
		return s
	}
	m.skipped++
	return anything
}

func (m *sieveMaker) each(conditions []pushdown.Expr, wrap func(sieve) sieve) (sieves []sieve) {
	for _, condition := range conditions {
		sieves = append(sieves, wrap(m.sieve(condition)))
	}
	return sieves
}

func not(s sieve) sieve {
	return func(z zone) (bool, bool) {
		mayPass, mayFail := s(z)
		return mayFail, mayPass
	}
}

func all(sieves []sieve) sieve {
	return func(z zone) (mayPass, mayFail bool) {
		mayPass = true
		for _, s := range sieves {
			passes, fails := s(z)
			mayPass, mayFail = mayPass && passes, mayFail || fails
		}
		return mayPass, mayFail
	}
}

// comparison returns nil if bounds say nothing of the condition.
func (m *sieveMaker) comparison(e pushdown.Expr) sieve {
	switch {
	case e.Op == pushdown.IsNull:
		return m.isNull(e.Args[0])
	case e.Op == pushdown.Less, e.Op == pushdown.LessOrEqual:
		return m.less(e.Args[0], e.Args[1], e.Op == pushdown.LessOrEqual)
	case e.Op == pushdown.Equal && e.Args[0].Op == pushdown.Constant:
		return m.in(e.Args[1], e.Args[:1])
	case e.Op == pushdown.Equal, e.Op == pushdown.In:
		return m.in(e.Args[0], e.Args[1:])
	case e.Op == pushdown.Call && slices.Contains([]string{"prefix", "starts_with", "^@"}, e.Function):
		return m.startsWith(e.Args[0], e.Args[1])
	}
	return m.in(e, []pushdown.Expr{{Op: pushdown.Constant, Type: contract.Of(contract.Bool), Value: true}})
}

func (m *sieveMaker) isNull(e pushdown.Expr) sieve {
	field, ok := m.source(e)
	if !ok {
		return nil
	}
	return func(z zone) (bool, bool) {
		s := z.spanOf(field)
		return !s.noNulls, !s.noValues
	}
}

func (m *sieveMaker) less(left, right pushdown.Expr, orEqual bool) sieve {
	leftIn, rightIn := m.term(left), m.term(right)
	if leftIn == nil || rightIn == nil || left.Type.Kind != right.Type.Kind {
		return nil
	}
	return func(z zone) (bool, bool) {
		a, b := leftIn(z), rightIn(z)
		hasValues := !a.noValues && !b.noValues
		return hasValues && a.mayPrecede(b, orEqual), hasValues && b.mayPrecede(a, !orEqual)
	}
}

func (m *sieveMaker) startsWith(text, start pushdown.Expr) sieve {
	textIn := m.term(text)
	prefix, isConstant := start.Value.(string)
	if textIn == nil || !isConstant || text.Type.Kind != contract.String {
		return nil
	}
	first, after := span{low: &point{text: prefix}}, span{high: afterPrefix(prefix)}
	return func(z zone) (bool, bool) {
		s := textIn(z)
		return !s.noValues && first.mayPrecede(s, true) && s.mayPrecede(after, false), !s.noValues
	}
}

func (m *sieveMaker) in(e pushdown.Expr, list []pushdown.Expr) sieve {
	valuesIn := m.term(e)
	if valuesIn == nil || slices.ContainsFunc(list, func(item pushdown.Expr) bool { return item.Op != pushdown.Constant || item.Type.Kind != e.Type.Kind }) {
		return nil
	}
	list = slices.DeleteFunc(slices.Clone(list), func(item pushdown.Expr) bool { return item.Value == nil })
	points := make([]*point, len(list))
	for i, item := range list {
		points[i] = pointOf(item.Value, item.Type)
	}
	slices.SortFunc(points, (*point).compare)
	inBuckets := m.buckets(e, list)
	return func(z zone) (bool, bool) {
		s := valuesIn(z)
		found := s.holdsAny(points)
		return !s.noValues && found && inBuckets(z), !s.noValues && (!found || !s.isSingle())
	}
}

// holdsAny takes sorted points.
func (s span) holdsAny(points []*point) bool {
	if s.low != nil {
		first, _ := slices.BinarySearchFunc(points, s.low, (*point).compare)
		points = points[first:]
	}
	return len(points) > 0 && (s.high == nil || points[0].compare(s.high) <= 0)
}

// term returns what gives an expression's span in a zone, or nil unless the expression keeps its column's order.
func (m *sieveMaker) term(e pushdown.Expr) func(zone) span {
	if e.Type.Kind == contract.Unknown {
		return nil
	}
	if e.Op == pushdown.Constant {
		at := pointOf(e.Value, e.Type)
		return func(zone) span { return span{low: at, high: at, noValues: e.Value == nil} }
	}
	if field, ok := m.source(e); ok && icemeta.TypeOf(field.Type).Kind == e.Type.Kind {
		return func(z zone) span { return z.spanOf(field) }
	}
	if len(e.Args) != 1 {
		return nil
	}
	inner, apply := m.term(e.Args[0]), mapping(e)
	if inner == nil || apply == nil {
		return nil
	}
	return func(z zone) span { return apply(inner(z)) }
}

// mapping returns what a cast or a call of one argument does to a span, or nil.
func mapping(e pushdown.Expr) func(span) span {
	from, to := e.Args[0].Type, e.Type
	byCalendar := func(apply func(*point, time.Time) *point) func(span) span {
		return func(s span) span { return s.byCalendar(apply) }
	}
	_, fromTime := nanosIn[from.Kind]
	switch {
	case e.Op == pushdown.Call && e.Function == "year" && fromTime:
		return byCalendar(func(_ *point, t time.Time) *point { return pointOf(int64(t.Year()), to) })
	case e.Op != pushdown.Cast:
		return nil
	case fromTime && to.Kind == contract.Date32:
		return byCalendar(func(_ *point, t time.Time) *point { return pointAt(t.Truncate(24*time.Hour), 0) })
	case fromTime && to.Kind.IsTimestamp():
		return byCalendar(func(p *point, _ time.Time) *point { return p })
	case isExact(from, to):
		return func(s span) span { return s }
	}
	return nil
}

// isExact reports whether a cast of a number gives the same number, if it gives any.
func isExact(from, to contract.Type) bool {
	if to.Kind == contract.Float64 {
		return from.Kind == contract.Int32 || from.Kind == contract.Float32
	}
	isFixed := func(t contract.Type) bool { return t.Kind.IsInteger() || t.Kind == contract.Decimal }
	return isFixed(from) && isFixed(to) && to.Scale >= from.Scale
}

// source returns the column or struct field that an expression is.
func (m *sieveMaker) source(e pushdown.Expr) (source, bool) {
	if e.Op == pushdown.Column && e.Column < len(m.fields) {
		return source{m.fields[e.Column], true}, true
	}
	if e.Op != pushdown.Call || e.Function != "struct_extract" || len(e.Args) != 2 {
		return source{}, false
	}
	parent, _ := m.source(e.Args[0])
	if record, ok := parent.Type.(*iceberg.StructType); ok {
		if i := slices.IndexFunc(record.FieldList, func(field iceberg.NestedField) bool { return e.Args[1].Value == any(field.Name) }); i >= 0 {
			return source{NestedField: record.FieldList[i]}, true
		}
	}
	return source{}, false
}
