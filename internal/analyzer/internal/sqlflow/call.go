package sqlflow

import (
	"slices"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/parsers/sql"
)

func (f *flow) call(e *sql.Expr, s *scope) *facts.Column {
	args := arguments(e, s)
	if e.Class == sql.Window {
		return f.underCondition(f.window(e, args, s), s.unwindowed)
	}
	if isAggregate(e) {
		return f.underCondition(f.aggregate(e, aggregationOf(e), args, s), s.ungrouped)
	}
	switch {
	case e.Name == "if" && len(args) == 3:
		return f.conditional(args, e, s)
	case e.Name == "nullif" && len(args) == 2:
		return f.nullIf(e, args, s)
	case e.Name == "error":
		f.evalAll(args, s)
		return &facts.Column{Type: contract.Of(contract.Null), Nulls: facts.NeverNull, Values: facts.Only(), Traced: true}
	}
	values := f.evalArguments(e, args, s)
	switch {
	case e.Name == "list_value":
		return listOf(values)
	case e.Name == "struct_pack":
		made := structOf(args, values)
		for i, arg := range args {
			f.noteMember(made.Type, arg.Alias, values[i], true)
		}
		return made
	case e.Name == "struct_extract" && len(e.Args) == 2:
		return f.extract(e, values)
	case isReduction(e.Name) && len(values) > 1:
		return f.reduced(e, args, values)
	case isUnnest(e.Name) && len(values) == 1:
		return f.unnested(values[0], e, s)
	}
	return f.scalar(e, values, s)
}

func hasAlias(e *sql.Expr) bool { return e.Alias.Text != "" }

// arguments returns a call's arguments. In x.lower(), the first is x.
func arguments(e *sql.Expr, s *scope) []*sql.Expr {
	if len(e.Path) == 0 || s.dialect != nil {
		return e.Args
	}
	switch sql.Fold(e.Path[len(e.Path)-1].Text) {
	case "main", "system", "pg_catalog":
		if s.resolve(e.Path).column == nil {
			return e.Args
		}
	}
	receiver := &sql.Expr{Class: sql.Column, Path: e.Path, Span: diag.Span{Start: e.Path[0].Start, End: e.Path[len(e.Path)-1].End}}
	return append([]*sql.Expr{receiver}, e.Args...)
}

func (f *flow) scalar(e *sql.Expr, args []*facts.Column, s *scope) *facts.Column {
	rule, v := scalarRuleOf(e.Name, arguments(e, s)), derived(args...)
	if rule.labelled && len(args) > 1 {
		v.Infinite = facts.Derived(args[1:]...).Infinite
	}
	switch rule.nulls {
	case withFirst:
		if len(args) > 0 {
			first := derived(args[0])
			v.Nulls, v.Cause = first.Nulls, first.Cause
		}
	case withAll:
		v.Nulls, v.Cause = allNull(args)
	case withSome, withAllAtMost:
		if rule.nulls == withAllAtMost && slices.ContainsFunc(args, func(arg *facts.Column) bool { return isNeverNull(derived(arg)) }) {
			v.Nulls, v.Cause = facts.NeverNull, facts.Cause{}
		}
		if !isNeverNull(v) {
			v = f.unknown(v, e, "it is not known whether "+e.Name+"() passes a null")
		}
	case never:
		v.Nulls, v.Cause = facts.NeverNull, facts.Cause{}
	case sometimes:
		v = f.maybe(v, e, e.Name+"() "+rule.why)
	case withAny:
		if (rule.finite || rule.finiteWith == len(args)) && v.Infinite && isNeverNull(v) {
			v = f.unknown(v, e, e.Name+"() is null for an infinite date, which text can spell")
		}
		if e.Name == "make_date" && len(args) == 1 {
			v = f.dateOfOne(e, args[0], v)
		}
	default:
		// It may be a macro that unnests.
		s.unnests = true
		v = f.unknown(v, e, "it is not known when "+e.Name+"() is null")
		v.Infinite = true
	}
	v.Type, v.Values = rule.result, rule.values
	f.followElements(e, args, v)
	switch {
	case rule.finite, rule.result.Kind == contract.Int64:
		return ordinary(v)
	case rule.result.Kind == contract.String, rule.writes:
		v.Infinite = true
	}
	givesText := rule.result.Kind == contract.String || e.Name == "->>" || e.Name == "concat" || strings.Contains(e.Name, "json")
	v.InnerNull = mayGiveInnerNull(e.Name) || v.InnerNull && !givesText
	return v
}

// dateOfOne follows make_date of a struct, which is null where a field is, or of a count of days, the largest of which is infinite.
func (f *flow) dateOfOne(e *sql.Expr, arg, v *facts.Column) *facts.Column {
	switch kind := arg.Type.Kind; {
	case kind == contract.Struct && slices.ContainsFunc(arg.Type.Fields, func(c contract.Column) bool { return c.Nullable }):
		return f.maybe(v, e, "make_date() is null where a field of its struct is")
	case kind == contract.Struct:
		return v
	case !kind.IsInteger() && isNeverNull(v):
		v = f.unknown(v, e, "it is not known whether make_date() is given a struct with a null field")
	}
	return mayBeInfinite(v)
}

func (f *flow) nullIf(e *sql.Expr, args []*sql.Expr, s *scope) *facts.Column {
	values := f.evalAll(args, s)
	v := pickedFrom(values[0], values[1])
	v.Type, v.Values = values[0].Type, values[0].Values.Loosened()
	if list, t, ok := f.comparable(values[0], "=", args[1:]); ok {
		v.Values = values[0].Values.Except(t, list...)
	}
	return f.maybe(v, e, "nullif() gives null where its arguments are equal")
}
