package polars

import (
	"regexp"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/analyzer/internal/frames"
	"github.com/lakepact/lakepact/analyzer/internal/pyconst"
	"github.com/lakepact/lakepact/analyzer/internal/ranges"
	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
)

func defineFunctions(reg *frames.Registry) {
	reg.Define("polars", map[string]frames.Operation{
		"col":     {Params: "*rest", Run: func(c *frames.Call) frames.Value { return colExpr(c, c.Rest) }},
		"all":     {Run: func(*frames.Call) frames.Value { return everything() }},
		"exclude": {Params: "*rest", Run: func(c *frames.Call) frames.Value { return excluding(c, everything(), c.Rest) }},
		"lit":     {Params: "value dtype", Run: literal},
		"len":     {Run: lenExpr},
		"sum mean median min max count first last n_unique": {Params: "*rest", Run: shorthand},

		"when": {Params: "*rest", Run: when},
		"coalesce": {Params: "*rest", Run: across(func(_ *frames.Call, all []*frames.Column) *frames.Column {
			return frames.Coalesced(supertype(all...), all...)
		})},
		"min_horizontal max_horizontal": {Params: "*rest", Run: across(extreme)},
		"sum_horizontal":                {Params: "*rest", Run: across(sumAcross)},
		"all_horizontal any_horizontal": {Params: "*rest", Run: across(logicAcross)},
		"concat_str":                    {Params: "*rest separator ignore_nulls", Run: across(concatAcross)},
		"format":                        {Params: "template *rest", Run: formatExpr},
		"struct":                        {Params: "*rest", Run: across(structAcross)},
		"date": {Params: "*rest", Run: across(func(c *frames.Call, all []*frames.Column) *frames.Column {
			return frames.RenamedTo("date", frames.Rule{Gives: frames.GivesDate, Nulls: frames.NullsPass}.Apply(c.Site(), all...))
		})},
		"duration":  {Params: "* weeks days hours minutes seconds", Run: duration},
		"int_range": {Params: "*rest dtype", Run: intRange},
	})
	reg.Define("polars.col", map[string]frames.Operation{"__getattr__": {Params: "name", Run: func(c *frames.Call) frames.Value { return colExpr(c, c.Args) }}})
	reg.Define("polars.When", map[string]frames.Operation{"then": {Params: "value", Run: then}})
	reg.Define("polars.Expr", map[string]frames.Operation{"when": {Params: "*rest", Run: when}, "otherwise": {Params: "value", Run: otherwise}})
	reg.Define("polars.selectors", map[string]frames.Operation{
		"all":         {Run: selectTypes(func(contract.Kind) bool { return true })},
		"numeric":     {Run: selectTypes(contract.Kind.IsNumber)},
		"integer":     {Run: selectTypes(contract.Kind.IsInteger)},
		"float":       {Run: selectTypes(contract.Kind.IsFloat)},
		"starts_with": {Params: "*rest", Run: selectNames(strings.HasPrefix)},
		"ends_with":   {Params: "*rest", Run: selectNames(strings.HasSuffix)},
		"contains":    {Params: "*rest", Run: selectNames(strings.Contains)},
	})
}

// matching stands for the columns that pass a test, whose result may be unknown.
func matching(at diag.Location, test func(*frames.Column) (passes, sure bool)) *frames.Expr {
	return &frames.Expr{Kind: Eager, Eval: func(st *frames.Stage) []*frames.Column {
		var found []*frames.Column
		open := st.Shape.Open
		for _, c := range st.Shape.Columns {
			passes, sure := test(c)
			open = open || !sure
			if passes && sure && !st.GroupKeys[c.Name] {
				st.Read(c)
				found = append(found, c.AsOperand())
			}
		}
		st.Step(len(st.Shape.Columns) / 8)
		if open {
			st.ReadUnknown()
			found = append(found, frames.UnknownColumns(frames.Reason(frames.Unknown{Why: st.Shape.Why}, at, "which columns this selects is not known")))
		}
		st.Trace.Move(at)
		st.Trace.Picked(found)
		for _, input := range st.Shape.Inputs {
			st.ReadsAll[input] = true
		}
		return found
	}}
}

func everything() *frames.Expr {
	return matching(diag.Location{}, func(*frames.Column) (bool, bool) { return true, true })
}

func isPattern(name string) bool { return strings.HasPrefix(name, "^") && strings.HasSuffix(name, "$") }

// columnNamed is what a string means where Polars takes it for a column.
func columnNamed(name frames.Constant) *frames.Expr {
	if name.Text == "*" {
		return everything()
	}
	if !isPattern(name.Text) {
		return frames.ColumnExpr(Eager, name)
	}
	pattern, err := regexp.Compile(name.Text)
	return matching(name.At, func(c *frames.Column) (bool, bool) { return err == nil && pattern.MatchString(c.Name), err == nil })
}

func colExpr(c *frames.Call, args []frames.Argument) frames.Value {
	args = frames.Flatten(args)
	if len(args) == 1 {
		if t, ok := args[0].Value.(frames.DType); ok && (frames.IsPlainNumber(t.Kind) || t.Kind == contract.Bool || t.Kind == contract.Date32) {
			return matching(c.Parens, func(col *frames.Column) (bool, bool) { return col.Is(t.Kind), !col.Is(contract.Unknown) })
		}
	}
	names, ok := frames.TextsOf(frames.ValuesOf(args))
	if !ok || len(names) > 1 && slices.ContainsFunc(names, func(name frames.Constant) bool { return name.Text == "*" || isPattern(name.Text) }) {
		return frames.UnknownExpr(Eager, c.Why())
	}
	parts := columnsOrValues(c, args)
	return &frames.Expr{Kind: Eager, Eval: func(st *frames.Stage) []*frames.Column { return st.RunAll(parts) }}
}

// columnOrValue is an argument in which a string names a column.
func columnOrValue(c *frames.Call, v frames.Value) *frames.Expr {
	if name, ok := frames.AsText(v); ok {
		return columnNamed(name)
	}
	if s, ok := v.(frames.Scalar); ok && (s.Is(contract.String) || s.Is(contract.Unknown)) {
		return frames.UnknownExpr(Eager, frames.Because(c.At, "which column %s is given is only known at run time", c.Title()))
	}
	return c.Operand(Eager, v)
}

func columnsOrValues(c *frames.Call, args []frames.Argument) []*frames.Expr {
	var all []*frames.Expr
	for _, arg := range frames.Flatten(args) {
		all = append(all, columnOrValue(c, arg.Value))
	}
	return all
}

func exclude(c *frames.Call) frames.Value { return excluding(c, c.Expr(), c.Rest) }

func excluding(c *frames.Call, from *frames.Expr, args []frames.Argument) frames.Value {
	names, ok := frames.TextsOf(frames.ValuesOf(frames.Flatten(args)))
	gone := map[string]bool{}
	for _, name := range names {
		gone[name.Text], ok = true, ok && !isPattern(name.Text)
	}
	if !ok {
		return frames.UnknownExpr(Eager, c.Why())
	}
	return &frames.Expr{Kind: Eager, Selector: from.Selector, Eval: func(st *frames.Stage) []*frames.Column {
		for _, name := range names {
			if st.Shape.Has(name.Text) {
				st.Mention(st.Shape, name)
			}
		}
		return slices.DeleteFunc(slices.Clone(st.Run(from)), func(col *frames.Column) bool { return gone[col.Name] })
	}}
}

func selectTypes(accepts func(contract.Kind) bool) func(*frames.Call) frames.Value {
	return func(c *frames.Call) frames.Value {
		e := matching(c.At, func(col *frames.Column) (bool, bool) {
			return accepts(col.Type.Kind), accepts(contract.Unknown) || !col.Is(contract.Unknown)
		})
		e.Selector = true
		return e
	}
}

func selectNames(has func(name, part string) bool) func(*frames.Call) frames.Value {
	return func(c *frames.Call) frames.Value {
		parts, ok := frames.TextsOf(frames.ValuesOf(c.Rest))
		e := matching(c.At, func(col *frames.Column) (bool, bool) {
			return slices.ContainsFunc(parts, func(part frames.Constant) bool { return has(col.Name, part.Text) }), ok
		})
		e.Selector = true
		return e
	}
}

func literal(c *frames.Call) frames.Value {
	e := c.Operand(Eager, c.Arg("value"))
	if frames.IsAbsent(c.Arg("dtype")) {
		return e
	}
	return c.Deferred(Eager, []*frames.Expr{e}, func(at frames.Site, all []*frames.Column) *frames.Column {
		c.CheckCast(all[0], typeOf(c.Arg("dtype")))
		return frames.Converted(all[0], typeOf(c.Arg("dtype")), at)
	})
}

func lenExpr(*frames.Call) frames.Value {
	count := frames.RenamedTo("len", frames.ScalarOf(contract.Of(contract.UInt32)).Column)
	count.Weak = false
	return rowCount(count.AsHeight())
}

// rowCount stands for the number of rows of a frame, or of each group.
func rowCount(count *frames.Column) *frames.Expr {
	return &frames.Expr{Kind: Eager, Eval: func(st *frames.Stage) []*frames.Column {
		count := count.Clone()
		count.Values = frames.Site{MayBeEmpty: st.MayBeEmpty}.RowCount(true)
		return []*frames.Column{count}
	}}
}

// shorthand is pl.sum("a") for pl.col("a").sum().
func shorthand(c *frames.Call) frames.Value {
	if _, ok := frames.TextsOf(c.Values()); !ok || len(c.Rest) == 0 {
		return nil
	}
	return c.CallOther(frames.Method{Self: colExpr(c, c.Rest), Name: strings.TrimPrefix(c.Name, "polars."), At: c.At})
}

// arm is one when and its then.
type arm struct{ condition, result *frames.Expr }

func when(c *frames.Call) frames.Value {
	var arms []arm
	if c.Self != nil {
		arms, _ = c.Expr().Detail.([]arm)
	}
	conditions := columnsOrValues(c, c.Rest)
	if len(conditions) == 0 {
		return nil
	}
	condition := c.Deferred(Eager, conditions, func(_ frames.Site, all []*frames.Column) *frames.Column { return foldLogic("&", all) })
	return frames.View{Owner: "polars.When", Detail: append(slices.Clip(arms), arm{condition: condition})}
}

func foldLogic(op string, all []*frames.Column) *frames.Column {
	result := all[0]
	for _, next := range all[1:] {
		result = frames.Logical(op, result, next)
	}
	return result
}

func then(c *frames.Call) frames.Value {
	arms := slices.Clone(c.Self.(frames.View).Detail.([]arm))
	arms[len(arms)-1].result = columnOrValue(c, c.Arg("value"))
	unmatched := frames.AsScalar(pyconst.None).WithNulls(facts.NeverNull, nil).OrNull(frames.Because(c.At, "this when() has no otherwise()"))
	e := chain(c, arms, frames.FixedExpr(Eager, unmatched))
	e.Detail = arms
	return e
}

func otherwise(c *frames.Call) frames.Value {
	arms, _ := c.Expr().Detail.([]arm)
	if len(arms) == 0 {
		return nil
	}
	return chain(c, arms, columnOrValue(c, c.Arg("value")))
}

func chain(c *frames.Call, arms []arm, last *frames.Expr) *frames.Expr {
	for _, a := range slices.Backward(arms) {
		last = c.Deferred(Eager, []*frames.Expr{a.result, last, a.condition}, func(at frames.Site, all []*frames.Column) *frames.Column {
			return frames.Choose(supertype(all[0], all[1]), all[2], all[0], all[1], at.At)
		})
	}
	return last
}

// across is a function of any number of columns.
func across(f func(*frames.Call, []*frames.Column) *frames.Column) func(*frames.Call) frames.Value {
	return func(c *frames.Call) frames.Value {
		parts := columnsOrValues(c, c.Rest)
		return &frames.Expr{Kind: Eager, Eval: func(st *frames.Stage) []*frames.Column {
			all := st.RunAll(parts)
			if len(all) == 0 {
				return []*frames.Column{frames.UnknownColumns(frames.Because(c.At, "%s is given no column", c.Title()))}
			}
			return []*frames.Column{f(c, all)}
		}}
	}
}

func extreme(c *frames.Call, all []*frames.Column) *frames.Column {
	result := frames.Coalesced(supertype(frames.MapColumns(all, withOwnType)...), all...).Clone()
	if slices.ContainsFunc(all, func(c *frames.Column) bool { return c.Weak }) && !result.Type.Equal(supertype(all...)) {
		result.Type = contract.Type{}
	}
	op := map[string]ranges.Op{"polars.min_horizontal": ranges.Least, "polars.max_horizontal": ranges.Greatest}[c.Name]
	result.Values, result.Weak = frames.RangeOf(op, result.Type, all...), false
	return result
}

func sumAcross(c *frames.Call, all []*frames.Column) *frames.Column {
	return frames.Rule{Gives: func(*frames.Column) contract.Type { return frames.SameIf(frames.IsWide)(extreme(c, all)) }, Nulls: frames.NeverNull}.Apply(c.Site(), all...)
}

func logicAcross(c *frames.Call, all []*frames.Column) *frames.Column {
	result := foldLogic(map[bool]string{true: "&", false: "|"}[c.Name == "polars.all_horizontal"], all)
	return result.WithType(contract.Of(contract.Bool), nil)
}

func concatAcross(c *frames.Call, all []*frames.Column) *frames.Column {
	r := frames.Rule{Gives: frames.GivesString, Nulls: frames.NoNewNulls}
	if c.FlagIs("ignore_nulls", false, false) {
		r.Nulls = frames.NullsPass
	}
	return r.Apply(c.Site(), all...)
}

// formatExpr leaves the name unknown, on which versions differ.
func formatExpr(c *frames.Call) frames.Value {
	template, ok := frames.AsText(c.Arg("template"))
	if !ok || strings.Count(template.Text, "{") != strings.Count(template.Text, "{}") {
		return nil
	}
	return across(func(c *frames.Call, all []*frames.Column) *frames.Column {
		result := concatAcross(c, all)
		result.Unnamed = true
		return result
	})(c)
}

func structAcross(c *frames.Call, all []*frames.Column) *frames.Column {
	c.Trace.NamesBecomeValues(all)
	fields := make([]contract.Column, len(all))
	for i, col := range all {
		fields[i] = contract.Column{Name: col.Name, Type: withOwnType(col).Type, Nullable: col.Nulls != facts.NeverNull}
	}
	r := frames.Rule{Nulls: frames.NeverNull, Values: func(frames.Site, contract.Type, []*frames.Column) (v facts.Values) {
		for _, col := range all {
			v.Inside = v.Inside.WithPart(col.Name, &col.Column)
		}
		return v
	}}
	if anyUnnamed(all) == nil {
		r.Gives = func(*frames.Column) contract.Type { return contract.StructOf(fields...) }
	}
	return r.Apply(c.Site(), all...).TupleOf(all)
}

func duration(c *frames.Call) frames.Value {
	c.Rest = c.Args
	return across(func(c *frames.Call, all []*frames.Column) *frames.Column {
		return frames.RenamedTo("duration", frames.Rule{Gives: func(*frames.Column) contract.Type { return frames.Duration }, Nulls: frames.NullsPass}.Apply(c.Site(), all...))
	})(c)
}

func intRange(c *frames.Call) frames.Value {
	bounds, gives := columnsOrValues(c, c.Rest), frames.GivesInt64
	if c.Arg("dtype") != nil {
		gives = func(*frames.Column) contract.Type { return typeOf(c.Arg("dtype")) }
	}
	return &frames.Expr{Kind: Eager, Eval: func(st *frames.Stage) []*frames.Column {
		all := st.RunAll(bounds)
		if len(all) == 0 {
			return []*frames.Column{frames.UnknownColumns(frames.Because(c.At, "%s is given no column", c.Title()))}
		}
		result := st.Ranged(frames.Rule{Gives: gives, Nulls: frames.NeverNull, Reach: frames.Resizing}.Apply(c.Site(), all...), all...)
		if len(all) == 1 {
			result = frames.RenamedTo("literal", result)
		}
		return []*frames.Column{result}
	}}
}
