package frames

import (
	"regexp"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
)

func init() {
	define("polars", map[string]operation{
		"col":     {"*rest", func(c *call) value { return c.col(c.rest) }},
		"all":     {"", func(*call) value { return everything() }},
		"exclude": {"*rest", func(c *call) value { return c.excluding(everything(), c.rest) }},
		"lit":     {"value dtype", polarsLiteral},
		"len":     {"", polarsLen},
		"sum mean median min max count first last n_unique": {"*rest", shorthand},

		"when":                          {"*rest", when},
		"coalesce":                      {"*rest", across(func(_ *call, all []*column) *column { return coalesced(supertype(all...), all...) })},
		"min_horizontal max_horizontal": {"*rest", across(extreme)},
		"sum_horizontal":                {"*rest", across(sumAcross)},
		"all_horizontal any_horizontal": {"*rest", across(logicAcross)},
		"concat_str":                    {"*rest separator ignore_nulls", across(concatAcross)},
		"format":                        {"template *rest", polarsFormat},
		"struct":                        {"*rest", across(structAcross)},
		"date": {"*rest", across(func(c *call, all []*column) *column {
			return renamedTo("date", rule{gives: givesDate, nulls: strict}.apply(c.site(), all...))
		})},
		"duration":  {"* weeks days hours minutes seconds", polarsDuration},
		"int_range": {"*rest", across(intRange)},
	})
	define("polars.col", map[string]operation{"__getattr__": {"name", func(c *call) value { return c.col(c.args) }}})
	define("polars.When", map[string]operation{"then": {"value", then}})
	define("polars.Expr", map[string]operation{"when": {"*rest", when}, "otherwise": {"value", otherwise}})
	define("polars.selectors", map[string]operation{
		"all":         {"", selectTypes(func(contract.Kind) bool { return true })},
		"numeric":     {"", selectTypes(contract.Kind.IsNumber)},
		"integer":     {"", selectTypes(contract.Kind.IsInteger)},
		"float":       {"", selectTypes(contract.Kind.IsFloat)},
		"starts_with": {"*rest", selectNames(strings.HasPrefix)},
		"ends_with":   {"*rest", selectNames(strings.HasSuffix)},
		"contains":    {"*rest", selectNames(strings.Contains)},
	})
}

// matching stands for the columns that pass a test, which may be unsure of one.
func matching(at diag.Location, test func(*column) (passes, sure bool)) *expr {
	return &expr{library: polars, eval: func(st *stage) []*column {
		var found []*column
		unsure := st.shape.open
		for _, c := range st.shape.columns {
			passes, sure := test(c)
			if unsure = unsure || !sure; passes && sure && !st.keys[c.Name] {
				st.read(c)
				found = append(found, c.term())
			}
		}
		if st.step(len(st.shape.columns) / 8); unsure {
			st.readUnknown()
			found = append(found, anonymous(reason(unknown{st.shape.why}, at, "which columns this selects is not known")))
		}
		st.trace.move(at)
		st.trace.picked(found)
		for _, input := range st.shape.inputs {
			st.readsAll[input] = true
		}
		return found
	}}
}

func everything() *expr {
	return matching(diag.Location{}, func(*column) (bool, bool) { return true, true })
}

func isPattern(name string) bool { return strings.HasPrefix(name, "^") && strings.HasSuffix(name, "$") }

// columnNamed is what a string means where Polars takes it for a column.
func columnNamed(name constant) *expr {
	if name.text == "*" {
		return everything()
	}
	if !isPattern(name.text) {
		return reference(polars, name)
	}
	pattern, err := regexp.Compile(name.text)
	return matching(name.at, func(c *column) (bool, bool) { return err == nil && pattern.MatchString(c.Name), err == nil })
}

func (c *call) col(args []argument) value {
	args = flatten(args)
	if len(args) == 1 {
		if t, ok := args[0].value.(dtype); ok && (isPlainNumber(t.Kind) || t.Kind == contract.Bool || t.Kind == contract.Date32) {
			return matching(c.parens, func(col *column) (bool, bool) { return col.is(t.Kind), !col.is(contract.Unknown) })
		}
	}
	names, ok := texts(valuesOf(args))
	if !ok || len(names) > 1 && slices.ContainsFunc(names, func(name constant) bool { return name.text == "*" || isPattern(name.text) }) {
		return unknownExpr(polars, c.why())
	}
	parts := c.columnsOrValues(args)
	return &expr{library: polars, eval: func(st *stage) []*column { return st.runAll(parts) }}
}

func (st *stage) runAll(exprs []*expr) []*column {
	var all []*column
	for _, e := range exprs {
		all = append(all, st.run(e)...)
	}
	return all
}

// columnOrValue is an argument in which a string names a column.
func (c *call) columnOrValue(v value) *expr {
	if name, ok := asText(v); ok {
		return columnNamed(name)
	}
	if s, ok := v.(scalar); ok && (s.is(contract.String) || s.is(contract.Unknown)) {
		return unknownExpr(polars, cause(c.at, "which column %s is given is only known at run time", c.title()))
	}
	return c.operand(polars, v)
}

func (c *call) columnsOrValues(args []argument) []*expr {
	var all []*expr
	for _, arg := range flatten(args) {
		all = append(all, c.columnOrValue(arg.value))
	}
	return all
}

func exclude(c *call) value { return c.excluding(c.expr(), c.rest) }

func (c *call) excluding(from *expr, args []argument) value {
	names, ok := texts(valuesOf(flatten(args)))
	gone := map[string]bool{}
	for _, name := range names {
		gone[name.text], ok = true, ok && !isPattern(name.text)
	}
	if !ok {
		return unknownExpr(polars, c.why())
	}
	return &expr{library: polars, selector: from.selector, eval: func(st *stage) []*column {
		for _, name := range names {
			if st.shape.has(name.text) {
				st.mention(st.shape, name)
			}
		}
		return slices.DeleteFunc(slices.Clone(st.run(from)), func(col *column) bool { return gone[col.Name] })
	}}
}

func selectTypes(accepts func(contract.Kind) bool) func(*call) value {
	return func(c *call) value {
		e := matching(c.at, func(col *column) (bool, bool) {
			return accepts(col.Type.Kind), accepts(contract.Unknown) || !col.is(contract.Unknown)
		})
		e.selector = true
		return e
	}
}

func selectNames(has func(name, part string) bool) func(*call) value {
	return func(c *call) value {
		parts, ok := texts(valuesOf(c.rest))
		e := matching(c.at, func(col *column) (bool, bool) {
			return slices.ContainsFunc(parts, func(part constant) bool { return has(col.Name, part.text) }), ok
		})
		e.selector = true
		return e
	}
}

func renamedTo(name string, c *column) *column {
	c = c.clone()
	c.Name, c.label, c.unnamed, c.aliased = name, nil, false, true
	return c
}

func polarsLiteral(c *call) value {
	e := c.operand(polars, c.arg("value"))
	if absent(c.arg("dtype")) {
		return e
	}
	return c.deferred(polars, []*expr{e}, func(at site, all []*column) *column { return converted(all[0], polarsType(c.arg("dtype")), at) })
}

func polarsLen(*call) value {
	count := renamedTo("len", typed(contract.Of(contract.UInt32)).column)
	count.weak = false
	return fixed(polars, count)
}

// shorthand is pl.sum("a") for pl.col("a").sum().
func shorthand(c *call) value {
	if _, ok := texts(c.values()); !ok || len(c.rest) == 0 {
		return nil
	}
	return c.with(method{c.col(c.rest), strings.TrimPrefix(c.name, "polars."), c.at})
}

// arm is one when and its then.
type arm struct{ condition, result *expr }

func when(c *call) value {
	var arms []arm
	if c.self != nil {
		arms = c.expr().arms
	}
	conditions := c.columnsOrValues(c.rest)
	if len(conditions) == 0 {
		return nil
	}
	condition := c.deferred(polars, conditions, func(_ site, all []*column) *column { return foldLogic("&", all) })
	return view{owner: "polars.When", detail: append(slices.Clip(arms), arm{condition: condition})}
}

func foldLogic(op string, all []*column) *column {
	result := all[0]
	for _, next := range all[1:] {
		result = logical(op, result, next)
	}
	return result
}

func then(c *call) value {
	arms := slices.Clone(c.self.(view).detail.([]arm))
	arms[len(arms)-1].result = c.columnOrValue(c.arg("value"))
	unmatched := asScalar(none).withNulls(facts.NeverNull, nil).orNull(cause(c.at, "this when() has no otherwise()"))
	e := c.chain(arms, fixed(polars, unmatched))
	e.arms = arms
	return e
}

func otherwise(c *call) value {
	if len(c.expr().arms) == 0 {
		return nil
	}
	return c.chain(c.expr().arms, c.columnOrValue(c.arg("value")))
}

func (c *call) chain(arms []arm, last *expr) *expr {
	for _, a := range slices.Backward(arms) {
		last = c.deferred(polars, []*expr{a.result, last, a.condition}, func(at site, all []*column) *column {
			return choice(supertype(all[0], all[1]), all[2], all[0], all[1], at.at)
		})
	}
	return last
}

// across is a function of any number of columns.
func across(f func(*call, []*column) *column) func(*call) value {
	return func(c *call) value {
		parts := c.columnsOrValues(c.rest)
		return &expr{library: polars, eval: func(st *stage) []*column {
			all := st.runAll(parts)
			if len(all) == 0 {
				return []*column{anonymous(cause(c.at, "%s is given no column", c.title()))}
			}
			return []*column{f(c, all)}
		}}
	}
}

func extreme(_ *call, all []*column) *column {
	result := coalesced(supertype(mapColumns(all, settled)...), all...).clone()
	if slices.ContainsFunc(all, func(c *column) bool { return c.weak }) && !result.Type.Equal(supertype(all...)) {
		result.Type = contract.Type{}
	}
	result.Values, result.weak = facts.Values{}, false
	return result
}

func sumAcross(c *call, all []*column) *column {
	return rule{gives: func(*column) contract.Type { return sameIf(isWide)(extreme(c, all)) }, nulls: never}.apply(c.site(), all...)
}

func logicAcross(c *call, all []*column) *column {
	result := foldLogic(map[bool]string{true: "&", false: "|"}[c.name == "polars.all_horizontal"], all)
	return result.withType(contract.Of(contract.Bool), nil)
}

func concatAcross(c *call, all []*column) *column {
	r := rule{gives: givesString, nulls: clean}
	if c.is("ignore_nulls", false, false) {
		r.nulls = strict
	}
	return r.apply(c.site(), all...)
}

// polarsFormat leaves the name open, on which versions differ.
func polarsFormat(c *call) value {
	template, ok := asText(c.arg("template"))
	if !ok || strings.Count(template.text, "{") != strings.Count(template.text, "{}") {
		return nil
	}
	return across(func(c *call, all []*column) *column {
		result := concatAcross(c, all)
		result.unnamed = true
		return result
	})(c)
}

func structAcross(c *call, all []*column) *column {
	c.trace.spell(all)
	fields := make([]contract.Column, len(all))
	for i, col := range all {
		fields[i] = contract.Column{Name: col.Name, Type: settled(col).Type, Nullable: col.Nulls != facts.NeverNull}
	}
	r := rule{nulls: never}
	if anyUnnamed(all) == nil {
		r.gives = func(*column) contract.Type { return contract.StructOf(fields...) }
	}
	return r.apply(c.site(), all...)
}

func polarsDuration(c *call) value {
	c.rest = c.args
	return across(func(c *call, all []*column) *column {
		return renamedTo("duration", rule{gives: func(*column) contract.Type { return duration }, nulls: strict}.apply(c.site(), all...))
	})(c)
}

func intRange(c *call, all []*column) *column {
	result := rule{gives: givesInt64, nulls: never, reach: resizing}.apply(c.site(), all...)
	if len(all) == 1 {
		return renamedTo("literal", result)
	}
	return result
}
