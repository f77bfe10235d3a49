package sqlflow

import (
	"slices"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/parsers/sql"
)

// eval returns what is known of an expression's value, and notes its exact type. The
// type in the result is only what narrowing needs.
func (f *flow) eval(e *sql.Expr, s *scope) *facts.Column {
	if f.spend(1) {
		return unknown
	}
	if f.dialect != nil {
		return f.evalInDialect(e, s)
	}
	v := f.compute(e, s)
	f.assignType(e, s)
	v = f.recall(e, f.ranged(e, v), s)
	f.seen[e.ID] = v
	return v
}

// seenValue gives the value that an expression had when it was last followed. One that the parser did not make has no ID.
func (f *flow) seenValue(e *sql.Expr) *facts.Column {
	if e.ID == 0 || f.seen[e.ID] == nil {
		return unknown
	}
	return f.seen[e.ID]
}

func (f *flow) evalAll(list []*sql.Expr, s *scope) []*facts.Column {
	values := make([]*facts.Column, len(list))
	for i, e := range list {
		values[i] = f.eval(e, s)
	}
	return values
}

func (f *flow) compute(e *sql.Expr, s *scope) *facts.Column {
	switch e.Class {
	case sql.Column:
		return f.reference(e, s)
	case sql.Star, sql.Positional:
		if c := s.columnOf(e); c != nil {
			c.markRead()
			s.found++
			return starValue(e, c)
		}
		return unknown
	case sql.Constant:
		return f.constant(e)
	case sql.Placeholder:
		return f.parameter(e)
	case sql.Function, sql.Window:
		return f.call(e, s)
	case sql.Case:
		return f.conditional(e.Args, e, s)
	case sql.Cast:
		return f.cast(e, s)
	case sql.Subquery:
		return f.subquery(e, s)
	case sql.Operator:
		return f.operator(e, s)
	case sql.Comparison:
		if isDistinctTest(e) {
			return ordinary(certain(f.evalAll(e.Args, s)...))
		}
		return ordinary(derived(f.evalAll(e.Args, s)...))
	case sql.Conjunction:
		return f.conjunction(e, s)
	case sql.Between:
		return ordinary(derived(f.evalAll(e.Args, s)...))
	case sql.Collate:
		return derived(f.evalAll(e.Args, s)...)
	case sql.Interval:
		return ordinary(derived(f.evalAll(e.Args, s)...))
	case sql.Broken:
		return unknown
	}
	return f.notFollowed(e, s)
}

func (f *flow) parameter(e *sql.Expr) *facts.Column {
	v := neverNull
	if f.TextParameter == nil || f.TextParameter(e.Name) {
		v = mayBeInfinite(v)
	}
	if f.NonNullParameter != nil && f.NonNullParameter(e.Name) {
		return v
	}
	return f.unknown(v, e, "it is not known whether $"+e.Name+" is null")
}

func (f *flow) notFollowed(e *sql.Expr, s *scope) *facts.Column {
	return f.unknown(derived(append(f.evalAll(e.Args, s), unknown)...), e, "this expression is not followed")
}

// derived is a value that is computed from these, which DuckDB may cast first.
func derived(from ...*facts.Column) *facts.Column {
	v := facts.Derived(from...)
	if v.InnerNull && v.Nulls == facts.NeverNull {
		v.Nulls, v.Cause = facts.NullsUnknown, facts.Cause{Message: "a null inside JSON, a VARIANT or a UNION becomes SQL's when it is cast"}
	}
	return &v
}

// pickedFrom is a value that is taken whole from among the values or the items of
// source, and is null where that or one of the columns that choose it is.
func pickedFrom(source *facts.Column, by ...*facts.Column) *facts.Column {
	nulls := facts.Derived(source, derived(by...))
	v := withNulls(new(facts.Derived(source)), nulls.Nulls, nulls.Cause)
	v.Parts = source.Parts
	v.DependOn(by...)
	return v
}

// certain is a value that is computed from these and is never null.
func certain(from ...*facts.Column) *facts.Column {
	v := derived(from...)
	v.Nulls, v.Cause = facts.NeverNull, facts.Cause{}
	return v
}

func (f *flow) maybe(v *facts.Column, e *sql.Expr, why string) *facts.Column {
	return withNulls(v, facts.MaybeNull, f.cause(e.Span, why))
}

func (f *flow) unknown(v *facts.Column, e *sql.Expr, why string) *facts.Column {
	return withNulls(v, facts.NullsUnknown, f.cause(e.Span, why))
}

func (f *flow) null(at diag.Span, why string) *facts.Column {
	return &facts.Column{Type: contract.Of(contract.Null), Nulls: facts.MaybeNull, Cause: f.cause(at, why), Values: facts.Only(), Traced: true}
}

func (f *flow) constant(e *sql.Expr) *facts.Column {
	if e.Op == sql.Null {
		return f.null(e.Span, "this is NULL")
	}
	literal, kind := f.literal(e)
	if e.Op == sql.OtherConstant {
		return mayBeInfinite(neverNull)
	}
	if kind == contract.Unknown {
		return neverNull
	}
	v := withValues(neverNull, facts.Only(literal))
	v.Type, v.Infinite = contract.Of(kind), kind == contract.String && spellsInfinity.MatchString(e.Name)
	return v
}

// literal reads a constant, or a date or timestamp written as one. Its kind is Unknown if e is neither.
func (f *flow) literal(e *sql.Expr) (facts.Literal, contract.Kind) {
	out, kind := facts.Literal{At: f.at(e.Span)}, contract.Unknown
	switch {
	case e.Class == sql.Cast && len(e.Args) == 1 && isText(e.Args[0]) && f.dialect == nil:
		if t := castType(e.Type); t.Kind.IsTemporal() {
			out.Value, kind = contract.Text(e.Args[0].Name), t.Kind
			if _, err := out.Value.Key(t); err != nil {
				kind = contract.Unknown
			}
		}
	case e.Class != sql.Constant:
	case e.Op == sql.Text:
		out.Value, kind = contract.Text(e.Name), contract.String
	case e.Op == sql.Boolean:
		out.Value, kind = contract.Boolean(e.Name == "true"), contract.Bool
	case e.Op == sql.Integer || e.Op == sql.Fraction:
		var ok bool
		out.Value, ok = contract.Number(strings.ReplaceAll(e.Name, "_", ""))
		switch {
		case !ok || len(e.Name) > contract.MaxPrecision:
		case strings.ContainsAny(e.Name, "eE"):
			kind = contract.Float64
		case e.Op == sql.Integer:
			kind = contract.Int64
		default:
			kind = contract.Decimal
		}
	}
	return out, kind
}

func (f *flow) operator(e *sql.Expr, s *scope) *facts.Column {
	switch e.Op {
	case sql.Not, sql.In:
		return ordinary(derived(f.evalAll(e.Args, s)...))
	case sql.IsNull, sql.IsNotNull, sql.Grouping:
		return ordinary(certain(f.evalAll(e.Args, s)...))
	case sql.Arrow:
		v := f.maybe(derived(f.evalAll(e.Args, s)...), e, "this JSON path may find nothing")
		v.InnerNull = true
		return v
	case sql.AnyItem:
		args := f.evalAll(e.Args, s)
		if v := ordinary(derived(append(args, f.element(args[len(args)-1], e))...)); isNeverNull(v) {
			return v
		}
		return f.unknown(ordinary(derived(args...)), e, "it is not known whether this list holds nulls")
	case sql.Coalesce:
		return f.coalesce(e.Args, s)
	case sql.Try:
		return f.maybe(derived(f.evalAll(e.Args, s)...), e, "TRY gives null where its expression fails")
	case sql.Field, sql.Index:
		return f.extract(e, f.evalAll(e.Args, s))
	case sql.Slice:
		args := f.evalAll(e.Args, s)
		v := derived(args...)
		if args[0].Type.Kind == contract.List {
			v.Type = args[0].Type
		}
		return v
	case sql.Unpack:
		for _, arg := range e.Args {
			f.each(arg, s, func() { f.eval(arg, s) })
		}
		return f.unknown(unknown, e, "unpacked columns are not followed")
	}
	return f.notFollowed(e, s)
}

// conjunction knows that a IS NOT NULL AND a > 0 is never null: where a is, the first part decides.
func (f *flow) conjunction(e *sql.Expr, s *scope) *facts.Column {
	defer f.undo(len(f.trail))
	parts := make([]*facts.Column, len(e.Args))
	for i, part := range e.Args {
		parts[i] = f.eval(part, s)
		if part.Op == sql.IsNull || part.Op == sql.IsNotNull {
			f.assume(part, e.Op == sql.And, s)
		}
	}
	return ordinary(derived(parts...))
}

// coalesce is null only if all its arguments are. Those after one that never is are not reached.
func (f *flow) coalesce(args []*sql.Expr, s *scope) *facts.Column {
	values := f.evalAll(args, s)
	out := facts.Either(values...)
	if reached := slices.IndexFunc(values, isNeverNull); reached >= 0 && reached+1 < len(values) && out.Type.Known() {
		out.Values = facts.Either(values[:reached+1]...).Values
	}
	out.Nulls, out.Cause = allNull(values)
	return &out
}

func isNeverNull(v *facts.Column) bool { return v.Nulls == facts.NeverNull }

// allNull says whether all these values can be null at once.
func allNull(values []*facts.Column) (facts.Nulls, facts.Cause) {
	if len(values) == 0 || slices.ContainsFunc(values, isNeverNull) {
		return facts.NeverNull, facts.Cause{}
	}
	last := values[len(values)-1]
	for _, v := range values {
		if v.Nulls == facts.NullsUnknown {
			return v.Nulls, v.Cause
		}
		if v != last && v.Cause.OneSide && v.Cause.At == last.Cause.At && !slices.Equal(v.Sources, last.Sources) {
			return facts.NullsUnknown, facts.Cause{At: v.Cause.At, Message: "it is not known whether both sides of this FULL JOIN can be null"}
		}
	}
	return last.Nulls, last.Cause
}

// conditional follows when, then, …, else. Each result sees the columns as its own condition leaves them.
func (f *flow) conditional(parts []*sql.Expr, e *sql.Expr, s *scope) *facts.Column {
	const narrowedArms = 64
	start := len(f.trail)
	defer f.undo(start)
	var conditions, results []*facts.Column
	addResult := func(v *facts.Column) {
		if f.leavesNoRow(start) {
			v = withValues(withNulls(v, facts.NeverNull, facts.Cause{}), facts.Only())
		}
		results = append(results, v)
	}
	for ; len(parts) > 1; parts = parts[2:] {
		condition, narrowed := f.eval(parts[0], s), len(results) < narrowedArms
		conditions = append(conditions, condition)
		if !narrowed {
			addResult(f.eval(parts[1], s))
			continue
		}
		f.doubtRelatedTo(parts[0], s)
		mark := len(f.trail)
		f.assume(parts[0], true, s)
		addResult(f.eval(parts[1], s))
		f.undo(mark)
		f.assumeNotTrue(parts[0], condition, s)
	}
	for _, otherwise := range parts {
		if otherwise.Op == sql.Null && otherwise.Span.IsZero() {
			addResult(f.null(e.Span, "this CASE has no ELSE"))
			f.assignType(otherwise, s)
		} else {
			addResult(f.eval(otherwise, s))
		}
	}
	out := facts.Either(results...)
	out.DependOn(conditions...)
	out.Copy = false
	return &out
}

func (f *flow) subquery(e *sql.Expr, s *scope) *facts.Column {
	left := f.evalAll(e.Args, s)
	r := f.query(e.Query, s)
	f.typeSubquery(e, r, s)
	f.noteCompared(e, r)
	if e.Op == sql.Exists {
		return &facts.Column{Nulls: facts.NeverNull}
	}
	f.readAll(r)
	if e.Op == sql.AnyRow && len(e.Args) == 1 && e.Args[0].Name == "row" && !r.open && len(r.columns) > 1 && f.dialect == nil {
		for _, field := range e.Args[0].Args {
			left = append(left, f.seenValue(field))
		}
		for _, c := range r.columns {
			left = append(left, c.facts)
		}
		// Whether a null in one field decides the comparison depends on the others.
		if v := ordinary(derived(left...)); isNeverNull(v) && e.Args[0].Class == sql.Function {
			return v
		}
	}
	if r.open || len(r.columns) != 1 {
		return f.unknown(derived(append(left, unknown)...), e, "this subquery is not followed")
	}
	v := r.columns[0].facts
	switch {
	case e.Op == sql.AllRows:
		return listOf([]*facts.Column{v})
	case e.Op != sql.OneValue:
		return ordinary(derived(append(left, v)...))
	case !r.nonEmpty:
		return f.maybe(v, e, "this subquery may find no row")
	}
	return v
}

func isDistinctTest(e *sql.Expr) bool { return e.Op == sql.DistinctFrom || e.Op == sql.NotDistinctFrom }
