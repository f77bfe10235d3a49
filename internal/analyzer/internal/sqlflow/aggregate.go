package sqlflow

import (
	"slices"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/ranges"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/parsers/sql"
)

// folded is what an aggregate or a window function reads from the rows that pass its FILTER.
type folded struct {
	args []*facts.Column
	// filter is nil without FILTER. It counts as a source, as a CASE's condition does.
	filter *facts.Column
	orders []*facts.Column
}

// fold follows a call's parts over the rows as they were at mark, before later conditions narrowed them.
func (f *flow) fold(e *sql.Expr, args []*sql.Expr, mark int, s *scope) (in folded) {
	mark = min(mark, len(f.trail))
	lifted, folding := f.lift(mark), s.folding
	s.folding = true
	within := f.enter(e, s)
	keys := e.Orders
	if e.Frame != nil {
		f.evalAll(e.Frame.Partitions, s)
		f.evalAll(e.Frame.Offsets, s)
		keys = append(slices.Clip(keys), e.Frame.Orders...)
	}
	for _, key := range keys {
		f.each(key, s, func() { in.orders = append(in.orders, f.eval(key, s)) })
	}
	if e.Filter != nil {
		in.filter = f.eval(e.Filter, s)
		f.checkCondition(e.Filter)
		f.doubtRelatedTo(e.Filter, s)
		f.assume(e.Filter, true, s)
	}
	in.args = f.evalAll(args, s)
	s.folding, s.within = folding, within
	f.undo(mark)
	f.redo(lifted)
	return in
}

func (f *flow) aggregate(e *sql.Expr, rule aggregation, args []*sql.Expr, s *scope) *facts.Column {
	found, foundOutside := s.found, s.foundOutside()
	in := f.fold(e, args, s.ungrouped, s)
	if s.found == found && s.foundOutside() > foundOutside {
		// An aggregate of an outer query's columns belongs to that query.
		f.decline()
		return f.unknown(derived(in.args...), e, "an aggregate of an outer query's columns is not followed")
	}
	s.aggregated = true
	empty := ""
	if !s.hasGroups() {
		empty = "there are no rows"
	}
	v := f.summary(e, rule, in, empty)
	if f.dialect == nil && !isNeverNull(v) && f.isCounted(e, rule, in, s) {
		return withNulls(v, facts.NeverNull, facts.Cause{})
	}
	return v
}

// underCondition withdraws the evidence about an aggregate or a window, if a condition has been assumed since the mark of its rows.
func (f *flow) underCondition(v *facts.Column, mark int) *facts.Column {
	if len(f.trail) > mark && v.Values.HasEvidence() {
		return withValues(v, v.Values.Doubted())
	}
	return v
}

func (s *scope) foundOutside() (found int) {
	for at := s.outer; at != nil; at = at.outer {
		found += at.found
	}
	return found
}

// summary applies an aggregate's rule. empty says when it may see no row at all.
func (f *flow) summary(e *sql.Expr, rule aggregation, in folded, empty string) *facts.Column {
	if f.dialect != nil {
		rule = f.aggregationInDialect(e)
	}
	// percentile_cont(0.5) WITHIN GROUP (ORDER BY x) reads x.
	if e.WithinGroup {
		in.args = append(in.orders, in.args...)
	}
	v := derived(in.args...)
	switch {
	case rule.picks && len(in.args) == rule.arguments:
		v = pickedFrom(in.args[0], in.args[1:]...)
		v.Type, v.Values = in.args[0].Type, in.args[0].Picked()
	case rule.nulls == collects && len(in.args) == 1:
		v = listOf(in.args)
	}
	if in.filter != nil {
		v.DependOn(in.filter)
		empty = "no row passes its FILTER"
	}
	switch {
	case e.Exported || rule.nulls == unlisted:
		v = f.unknown(derived(v), e, "it is not known when "+e.Name+"() is null")
		v.InnerNull = v.InnerNull || mayGiveInnerNull(e.Name)
		return v
	case rule.nulls == never:
		v = ordinary(v)
		v.Nulls, v.Cause, v.Type = facts.NeverNull, facts.Cause{}, contract.Of(contract.Int64)
		v.Values = ranges.AtLeast(0)
		if empty == "" && strings.HasPrefix(e.Name, "count") && derived(in.args...).Nulls == facts.NeverNull {
			v.Values = ranges.AtLeast(1)
		}
	case rule.nulls == sometimes:
		return f.maybe(v, e, e.Name+"() "+rule.why)
	}
	if empty != "" && rule.nulls != never {
		return f.maybe(v, e, e.Name+"() is null when "+empty)
	}
	return v
}

func (f *flow) window(e *sql.Expr, args []*sql.Expr, s *scope) *facts.Column {
	in := f.fold(e, args, s.unwindowed, s)
	empty := ""
	if !holdsCurrentRow(e.Frame) {
		empty = "its frame is empty"
	}
	switch e.Name {
	case "row_number", "rank", "dense_rank", "rank_dense", "ntile", "percent_rank", "cume_dist":
		// A rank is made of nothing but its ordering.
		v, nulls := ordinary(derived(slices.Concat(in.args, in.orders)...)), derived(in.args...)
		v.Nulls, v.Cause = nulls.Nulls, nulls.Cause
		if e.Name != "percent_rank" && e.Name != "cume_dist" {
			v.Type, v.Values = contract.Of(contract.Int64), ranges.AtLeast(1)
		}
		if e.Name == "ntile" && len(e.Args) == 1 && e.Args[0].Op == sql.Integer && in.args[0].Values.Closed {
			v.Values = v.Values.Bounded(whole, "<=", in.args[0].Values.Known[0].Value)
		}
		// With an ordering of its own, ntile shares out the frame instead of the partition.
		if e.Name == "ntile" && e.Orders != nil && empty != "" {
			return f.maybe(v, e, "ntile() is null when "+empty)
		}
		return v
	case "lag", "lead":
		return f.shifted(e, in.args)
	case "first_value", "last_value":
		return f.summary(e, aggregates["first"], in, empty)
	case "nth_value":
		return f.maybe(derived(in.args...), e, "nth_value() is null where its frame is too short")
	}
	return f.summary(e, aggregationOf(e), in, empty)
}

// shifted follows lag and lead, whose arguments are a value, a distance and a default.
func (f *flow) shifted(e *sql.Expr, args []*facts.Column) *facts.Column {
	if len(args) == 0 || slices.ContainsFunc(e.Args, hasAlias) {
		return f.unknown(derived(args...), e, "named arguments of "+e.Name+"() are not followed")
	}
	v := derived(args...)
	if len(args) < 3 {
		v = pickedFrom(args[0], args[1:]...)
		v.Type, v.Values = args[0].Type, args[0].Picked()
		return f.maybe(v, e, e.Name+"() is null at the edge of its window")
	}
	// The default is cast to the value's type, which may round it.
	if either := facts.Either(args[0], args[2]); either.Type.Known() && either.Type.Kind != contract.Decimal {
		v.Type, v.Values = either.Type, either.Values
	}
	return v
}

// holdsCurrentRow reports whether a frame always has the row that it is for.
func holdsCurrentRow(frame *sql.Frame) bool {
	for _, offset := range frame.Offsets {
		plain := walk(offset, func(e *sql.Expr) bool {
			return e.Class == sql.Cast || e.Class == sql.Interval || e.Class == sql.Constant && e.Name != "" && !strings.Contains(e.Name, "-")
		})
		if !plain {
			return false
		}
	}
	return frame.Unit == "" || frame.Start <= sql.CurrentRow && frame.End >= sql.CurrentRow && (frame.Exclude == "" || frame.Exclude == "ties")
}

// isAggregate reports whether e folds the rows of a group.
func isAggregate(e *sql.Expr) bool {
	if e.Class != sql.Function || e.Form == sql.Infix {
		return false
	}
	_, listed := aggregates[e.Name]
	return listed || e.WithinGroup
}

func aggregationOf(e *sql.Expr) aggregation {
	if kind, ok := strings.CutPrefix(e.Name, "percentile_"); ok && e.WithinGroup {
		return aggregates["quantile_"+kind]
	}
	return aggregates[e.Name]
}
