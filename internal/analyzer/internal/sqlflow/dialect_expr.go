package sqlflow

import (
	"slices"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/parsers/sql"
)

// evalInDialect is eval for an engine other than DuckDB. It notes each value, from which the expression around it takes its type.
func (f *flow) evalInDialect(e *sql.Expr, s *scope) *facts.Column {
	var v *facts.Column
	switch e.Class {
	case sql.Function, sql.Window:
		v = f.callInDialect(e, s)
	case sql.Cast:
		v = f.castInDialect(e, s)
	default:
		v = f.compute(e, s)
		v = withType(f.doubtConversions(e, v), f.typeInDialect(e, v))
	}
	v = f.recall(e, v, s)
	f.seen[e.ID] = v
	return v
}

// seenOf gives the values that these expressions had when they were last followed.
func (f *flow) seenOf(list ...*sql.Expr) []*facts.Column {
	values := make([]*facts.Column, len(list))
	for i, e := range list {
		values[i] = f.seenValue(e)
	}
	return values
}

func (f *flow) typeInDialect(e *sql.Expr, v *facts.Column) contract.Type {
	switch e.Class {
	case sql.Column, sql.Star:
		return v.Type
	case sql.Constant:
		return f.typeOfConstant(e)
	case sql.Placeholder:
		if f.ParameterKind != nil && !f.ParameterKind(e.Name).IsTimestamp() {
			return contract.Of(f.ParameterKind(e.Name))
		}
	case sql.Comparison, sql.Conjunction, sql.Between:
		return boolean
	case sql.Interval:
		return someInterval
	case sql.Case:
		return f.typeOfArms(e.Args)
	}
	switch e.Op {
	case sql.Not, sql.In, sql.IsNull, sql.IsNotNull, sql.AnyItem, sql.AnyRow, sql.Exists:
		return boolean
	case sql.Coalesce:
		return f.dialect.common(f.seenOf(e.Args...))
	case sql.OneValue, sql.Field:
		return v.Type
	case sql.Index:
		if of := f.seenOf(e.Args[0])[0].Type; of.Kind == contract.List || of.Kind == contract.Map {
			return of.Fields[len(of.Fields)-1].Type
		}
		return v.Type
	case sql.Grouping:
		return someNumber
	}
	return contract.Type{}
}

// typeOfArms types when, then, …, else.
func (f *flow) typeOfArms(parts []*sql.Expr) contract.Type {
	var arms []*facts.Column
	for i, part := range parts {
		switch {
		case i%2 == 0 && i+1 < len(parts):
		case part.Op == sql.Null:
			arms = append(arms, f.null(part.Span, ""))
		default:
			arms = append(arms, f.seenOf(part)...)
		}
	}
	return f.dialect.common(arms)
}

// doubtConversions withdraws what holds in only one of Spark's modes. Without ANSI, a conversion that fails gives null.
func (f *flow) doubtConversions(e *sql.Expr, v *facts.Column) *facts.Column {
	const why = "it is not known whether these values convert to one type"
	compares := e.Class == sql.Comparison && !isDistinctTest(e) || e.Class == sql.Between || e.Op == sql.In
	switch {
	case !f.dialect.is(sql.Spark):
	case e.Op == sql.Index && f.seenOf(e.Args[0])[0].Type.Kind == contract.List:
		return f.unknown(v, e, "an index that finds nothing is an error or a null, as Spark's mode has it")
	case !isNeverNull(v):
	case e.Op == sql.AnyRow, compares && slices.ContainsFunc(e.Args[1:], func(other *sql.Expr) bool { return !f.meets(e.Args[0], other) }):
		return f.unknown(v, e, why)
	}
	return v
}

// meets reports whether two values are compared with no conversion that could fail.
func (f *flow) meets(left, right *sql.Expr) bool {
	both := f.seenOf(left, right)
	a, b := both[0].Type, both[1].Type
	isDay := func(t contract.Type) bool { return canBeInfinite(t.Kind) }
	return a.Known() && a.Equal(b) || isNumeric(a) && isNumeric(b) || isDay(a) && (isDay(b) || spells(right, a))
}

// spells reports whether e is a quoted date or timestamp of this type.
func spells(e *sql.Expr, t contract.Type) bool {
	_, err := contract.Text(e.Name).Key(t)
	return isText(e) && canBeInfinite(t.Kind) && err == nil
}

func (f *flow) castInDialect(e *sql.Expr, s *scope) *facts.Column {
	from, to := f.eval(e.Args[0], s), f.dialect.typeNamed(e.Type)
	v := withType(derived(from), to)
	// A length or a precision may cut a value short.
	cuts := to.Kind != contract.Decimal && e.Type.Modifiers != nil || strings.HasPrefix(e.Type.Name, "char") && !strings.HasSuffix(e.Type.Name, "varying")
	switch {
	case from.Type.Kind == contract.Null:
		v.Values = from.Values
	case to.Known() && to.Equal(from.Type) && !cuts:
		v.Type, v.Values, v.Copy = from.Type, from.Values, from.Copy
	case to.Kind.IsInteger() && from.Type.Kind.IsInteger() && integerDigits[from.Type.Kind] < integerDigits[to.Kind]:
		v.Values = from.Values.Fit(to)
	case v.Nulls == facts.MaybeNull || spells(e.Args[0], to) || to.Kind == contract.String && from.Type.Known():
	case e.Try:
		return f.maybe(v, e, "TRY_CAST gives null for a value that it cannot convert")
	case isNeverNull(v) && !f.castGivesValue(e, from.Type, to):
		return f.unknown(v, e, "it is not known whether this cast can give null")
	}
	return v
}

// castGivesValue reports whether a cast of a value gives a value or fails the query, and so gives no null.
func (f *flow) castGivesValue(e *sql.Expr, from, to contract.Type) bool {
	if f.dialect.is(sql.PostgreSQL) {
		// JSON's own null may become SQL's.
		return from.Known() || from.Name != "" || to.Kind == contract.String
	}
	switch before, after, isExact := digitsOf(from); {
	case to.Name == someInterval.Name:
		return strings.EqualFold(f.textOf(e.Span)[:min(len("interval"), e.Span.End-e.Span.Start)], "interval") && isText(e.Args[0])
	case to.Kind == contract.Decimal:
		// Rounding may add a digit.
		return isExact && (before < to.Precision-to.Scale || before == to.Precision-to.Scale && after <= to.Scale)
	case to.Kind.IsNumber(), to.Kind == contract.Bool:
		return isNumeric(from) || from.Kind == contract.Bool
	}
	return canBeInfinite(to.Kind) && canBeInfinite(from.Kind)
}

// comparesAlike reports whether the dialect surely agrees with DuckDB on which values of a type pass a comparison.
// The order of text depends on a collation.
func (f *flow) comparesAlike(t contract.Type, op string) bool {
	return f.dialect == nil || t.Kind.IsInteger() || t.Kind == contract.Float64 || t.Kind == contract.Bool ||
		t.Kind == contract.String && (op == "=" || op == "<>")
}
