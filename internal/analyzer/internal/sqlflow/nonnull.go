package sqlflow

import (
	"slices"

	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/parsers/sql"
)

// nonNull narrows to the rows where e is not null, and so is none of the arguments that would make it null.
func (f *flow) nonNull(e *sql.Expr, s *scope) {
	if f.spend(1) || e.Class == sql.Constant || f.throughAlias(e, s, func(item *sql.Expr) { f.nonNull(item, s) }) {
		return
	}
	if c := s.columnOf(e); c != nil {
		f.notNull(c)
		return
	}
	if known := f.remember(e, s); known != nil {
		f.set(known, withNulls(known.facts, facts.NeverNull, facts.Cause{}))
	}
	if s.isRolled(e) {
		return
	}
	if e.Class == sql.Column {
		if parent := s.resolve(e.Path).column; parent != nil {
			f.notNull(parent)
		}
	}
	for _, arg := range f.passesNulls(e, s) {
		f.nonNull(arg, s)
	}
	if e.Class != sql.Function || e.Name == "nullif" || e.Name == "if" {
		return
	}
	if rule := f.nullRuleOf(e, s); rule == unlisted || rule == withSome || rule == withAllAtMost {
		f.doubtNulls(e, s)
	}
}

// passesNulls returns the arguments whose null makes e null.
func (f *flow) passesNulls(e *sql.Expr, s *scope) []*sql.Expr {
	_, compares := comparisons[e.Op]
	switch {
	case compares, e.Class == sql.Cast && e.Type.Name != "union", e.Class == sql.Collate, e.Class == sql.Interval, e.Op == sql.Not, e.Op == sql.Try:
		return e.Args
	case e.Class == sql.Between, e.Op == sql.Arrow, e.Op == sql.In, e.Op == sql.Field, e.Op == sql.Index:
		return e.Args[:1]
	case e.Class != sql.Function:
		return nil
	}
	args := arguments(e, s)
	switch rule := f.nullRuleOf(e, s); {
	case rule == withAny || rule == sometimes:
		return args
	case rule == withFirst || e.Name == "nullif":
		return args[:min(1, len(args))]
	}
	return nil
}

// doubtNulls makes it unknown whether the arguments of an unlisted function that gave a value can be null.
func (f *flow) doubtNulls(call *sql.Expr, s *scope) {
	if isAggregate(call) {
		return
	}
	for _, arg := range arguments(call, s) {
		f.blurNulls(arg, f.cause(call.Span, "it is not known whether "+call.Name+"() passes a null"), s)
	}
}

// blurNulls makes it unknown whether the columns in e can be null, where they could.
func (f *flow) blurNulls(e *sql.Expr, why facts.Cause, s *scope) {
	walk(e, func(part *sql.Expr) bool {
		if c := s.columnOf(part); c != nil {
			for _, nullable := range append([]*column{c}, c.pads...) {
				if nullable.facts.Nulls == facts.MaybeNull {
					f.set(nullable, withNulls(nullable.facts, facts.NullsUnknown, why))
				}
			}
		}
		return !f.spend(1)
	})
}

// notNull narrows to the rows where c has a value. No outer join has filled those in.
func (f *flow) notNull(c *column) {
	for _, pad := range c.pads {
		if !isNeverNull(pad.facts) {
			f.set(pad, neverNull)
		}
	}
	before := c.facts
	if isNeverNull(before) {
		return
	}
	f.set(c, withNulls(before, facts.NeverNull, facts.Cause{}))
	if before.Nulls != facts.MaybeNull || c.table == nil || c.table.stored || f.spend(len(c.table.columns)/8) {
		return
	}
	// A subquery's other columns that were null for the same reason may be so no longer.
	for _, other := range c.table.columns {
		if other.facts.Nulls == facts.MaybeNull && other.facts.Cause == before.Cause {
			f.set(other, withNulls(other.facts, facts.NullsUnknown, maybeRuledOut(before.Cause)))
		}
	}
}

func (f *flow) restrict(c *column, values facts.Values) {
	// A total row's null says nothing of the values under it, which other keys may be made from.
	if c.rollup != nil && !isNeverNull(c.rollup.facts) {
		values = c.facts.Values.Loosened()
	}
	f.set(c, withValues(c.facts, values))
}

func (f *flow) loosen(c *column) {
	if !c.facts.Values.Loose {
		f.restrict(c, c.facts.Values.Loosened())
	}
}

// loosenAll marks the values of all that a condition reads as loose, because it is not understood.
func (f *flow) loosenAll(e *sql.Expr, s *scope) {
	if f.spend(1) || isLiteral(e) || f.throughAlias(e, s, func(item *sql.Expr) { f.loosenAll(item, s) }) {
		return
	}
	if c := s.columnOf(e); c != nil {
		f.loosen(c)
		return
	}
	args := e.Args
	if e.Class == sql.Function {
		args = arguments(e, s)
	}
	if e.Query != nil && e.Query.Where != nil {
		args = append(slices.Clip(args), e.Query.Where)
	}
	if isAggregate(e) || e.Class == sql.Case || e.Op == sql.Coalesce || e.Name == "if" {
		if known := f.remember(e, s); known != nil {
			f.loosen(known)
		}
	}
	for _, arg := range args {
		f.loosenAll(arg, s)
	}
}

// throughAlias applies a condition on an alias of the select list to the alias's expression.
func (f *flow) throughAlias(e *sql.Expr, s *scope, apply func(item *sql.Expr)) bool {
	if e.Class != sql.Column {
		return false
	}
	m := s.resolve(e.Path)
	if m.item == nil {
		return false
	}
	if m.scope == s && findStar(m.item) == nil {
		s.substituting = true
		apply(m.item)
		s.substituting = false
	}
	return true
}

// maxTested bounds the expressions that a scope remembers, as each one costs a comparison with every other.
const maxTested = 64

// remember returns the column that holds what conditions have said of e, or nil if it cannot be kept.
func (f *flow) remember(e *sql.Expr, s *scope) *column {
	if s.query == nil || len(s.parameters) > 0 {
		return nil
	}
	for _, t := range s.tested {
		if s.same(t.expr, e) {
			return t.known
		}
	}
	if len(s.tested) == maxTested || !s.same(e, e) {
		return nil
	}
	s.tested = append(s.tested, remembered{e, f.newColumn("", unknown)})
	return s.tested[len(s.tested)-1].known
}

func (f *flow) forgetTested(s *scope) {
	for _, t := range s.tested {
		f.set(t.known, unknown)
	}
}

// recall adds what grouping sets and earlier conditions say of e to its value.
func (f *flow) recall(e *sql.Expr, v *facts.Column, s *scope) *facts.Column {
	if pad := s.rolledPad(e); pad != nil && !isNeverNull(pad.facts) {
		v = withNulls(v, facts.MaybeNull, pad.facts.Cause)
	}
	if s.blurred && isNeverNull(v) {
		return f.unknown(v, e, "the keys of these grouping sets are not followed")
	}
	if len(s.parameters) > 0 {
		return v
	}
	for _, t := range s.tested {
		known := t.known.facts
		proves := isNeverNull(known) && !isNeverNull(v)
		limits := known.Values.Limited()
		if (proves || limits || known.Values.Loose && v.Values.HasEvidence()) && s.same(t.expr, e) {
			v = withValues(v, v.Values)
			v.Values.Loose = v.Values.Loose || known.Values.Loose
			if limits {
				v.Values = v.Values.Narrowed(whole, known.Values).Loosened()
			}
			if proves {
				v.Nulls, v.Cause = facts.NeverNull, facts.Cause{}
			}
			break
		}
	}
	return v
}
