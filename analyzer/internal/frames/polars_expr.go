package frames

import (
	"slices"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/facts"
)

func init() {
	for names, r := range polarsRules {
		define("polars.Expr", map[string]operation{names: {r.params, func(c *call) value { return c.polarsRule(r) }}})
	}
	define("polars.Expr", map[string]operation{
		"str dt list arr struct name": {property, func(c *call) value { return view{owner: "polars.Expr." + c.name, of: c.self} }},
		"alias":                       {"name", alias},
		"name.prefix":                 {"text", respellName(func(name, text string) string { return text + name })},
		"name.suffix":                 {"text", respellName(func(name, text string) string { return name + text })},
		"name.to_lowercase":           {"", respellName(func(name, _ string) string { return strings.ToLower(name) })},
		"name.to_uppercase":           {"", respellName(func(name, _ string) string { return strings.ToUpper(name) })},
		"pipe":                        {"*rest **", pipe},
		"exclude":                     {"*rest", exclude},

		"+ - * / // % ** == != < <= > >= & |":                             {"left right", polarsOperator},
		"add sub mul truediv floordiv mod pow eq ne lt le gt ge and_ or_": {"right", polarsOperator},
		"unary~ not_": {"of", polarsNot},
		"unary-":      {"of", func(c *call) value { return c.polarsRule(rule{gives: sameIf(contract.Kind.IsNumber), nulls: strict}) }},
		"is_null is_not_null": {"", func(c *call) value {
			return c.mapExpr(func(_ site, col *column) *column { return nullTest(col, c.name == "is_null") })
		}},
		"is_in":      {"other", polarsIsIn},
		"is_between": {"lower_bound upper_bound closed", polarsBetween},

		"cast":       {"dtype * strict", polarsCast},
		"fill_null":  {"value strategy", polarsFillNull},
		"fill_nan":   {"value", polarsFillNaN},
		"drop_nulls": {"", polarsDropNulls},
		"clip":       {"lower_bound upper_bound", polarsClip},
		"shift":      {"n * fill_value", polarsShift},
		"rank":       {"method * descending seed", polarsRank},
		"over":       {"*rest partition_by order_by descending nulls_last", over},
		"filter":     {"*rest", polarsFilterExpr},
		"sort_by":    {"*rest by descending nulls_last maintain_order", polarsSortBy},
		"replace":    {"old new", func(c *call) value { return c.polarsRule(rule{params: "old new"}) }},
		"replace_strict map_elements map_batches": {"*rest return_dtype **", polarsMapped},

		"str.to_date":     {"format * strict exact", parsed(func(*call) contract.Type { return contract.Of(contract.Date32) })},
		"str.to_integer":  {"* base strict", parsed(func(*call) contract.Type { return contract.Of(contract.Int64) })},
		"str.to_datetime": {"format * time_unit time_zone strict exact", parsed(parsedTimestamp)},
		"str.strptime":    {"dtype format * strict exact", parsed(parsedAs)},
		"dt.replace_time_zone dt.convert_time_zone": {"time_zone", rezone},
		"struct.field": {"name", structField},
	})
}

func (r rule) unary(at site, c *column) *column { return r.apply(at, c) }

// expr is the receiver of a method of an expression or of one of its namespaces.
func (c *call) expr() *expr {
	if v, ok := c.self.(view); ok {
		return v.of.(*expr)
	}
	return c.self.(*expr)
}

// mapExpr applies f to each column of the receiver.
func (c *call) mapExpr(f func(site, *column) *column) value {
	return c.deferred(polars, []*expr{c.expr()}, func(at site, all []*column) *column { return f(at, settled(all[0])) })
}

var (
	// counting are the parameters that take a number, so that a string names a column.
	counting = setOf(strings.Fields("base index k length n offset"))
	// optional are those for which a null means that none is given.
	optional = setOf(strings.Fields("characters limit min_samples seed"))
)

// polarsRule applies r. An argument is an operand too, unless it is a constant that gives no null.
func (c *call) polarsRule(r rule) value {
	operands, tolerant := []*expr{c.expr()}, false
	for _, name := range strings.Fields(r.params) {
		v := c.arg(name)
		_, isConstant := v.(constant)
		_, isText := asText(v)
		isOptional := optional[name] || name == "length" && c.name == "slice"
		switch {
		case v == nil || absent(v) && isOptional:
		case counting[name] && (isText || !isConstant):
			operands = append(operands, c.columnOrValue(v))
		case absent(v) || !isConstant:
			operands = append(operands, c.operand(polars, v))
		}
		tolerant = tolerant || !absent(v) && (isOptional || name == "value")
	}
	return c.deferred(polars, operands, func(at site, all []*column) *column {
		all[0] = settled(all[0])
		r := r
		if tolerant && r.nulls == strict && slices.ContainsFunc(all[1:], func(col *column) bool { return col.Nulls != facts.NeverNull }) {
			r.nulls = clean
		}
		return r.apply(at, all...)
	})
}

func alias(c *call) value {
	name, ok := asText(c.arg("name"))
	why := reason(c.arg("name"), c.parens, "this name is only known at run time")
	return c.deferred(polars, []*expr{c.expr()}, func(_ site, all []*column) *column {
		if !ok {
			return anonymous(why)
		}
		return c.named(all[0], name)
	})
}

func respellName(spell func(name, text string) string) func(*call) value {
	return func(c *call) value {
		affix, ok := asText(c.arg("text"))
		if !ok && c.arg("text") != nil {
			return nil
		}
		return c.mapExpr(func(_ site, col *column) *column {
			// Polars versions differ on whether an alias or the first column is renamed.
			if col.unnamed || col.label == nil || len(col.mentions) == 0 || col.aliased {
				return anonymous(cause(c.at, "the name that %s gives here is not known", c.title()))
			}
			col = col.clone()
			col.Name, col.label, col.aliased = spell(col.Name, affix.text), &label{}, true
			return col
		})
	}
}

var operatorOf = map[string]string{
	"add": "+", "sub": "-", "mul": "*", "div": "/", "truediv": "/", "floordiv": "//", "mod": "%", "pow": "**",
	"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">=", "and_": "&", "or_": "|",
}

func polarsOperator(c *call) value {
	op, left, right := c.name, c.arg("left"), c.arg("right")
	if symbol, ok := operatorOf[op]; ok {
		op, left = symbol, c.self
	}
	if _, isExpr := left.(*expr); !isExpr && mirrored[op] != "" {
		op, left, right = mirrored[op], right, left
	}
	_, isText := asText(right)
	if c.expr().selector && (asScalar(left) == nil && asScalar(right) == nil || isText) && mirrored[op] == "" || isText && op == "**" {
		return unknownExpr(polars, cause(c.at, "this combination of selectors is not followed"))
	}
	return c.deferred(polars, []*expr{c.operand(polars, left), c.operand(polars, right)}, func(at site, all []*column) *column {
		return polarsBinary(op, all[0], all[1], at)
	})
}

func polarsBinary(op string, a, b *column, at site) *column {
	r := rule{gives: func(*column) contract.Type { return polarsArithmetic(op, a, b) }, nulls: strict}
	switch {
	case mirrored[op] != "":
		return comparison(op, a, b)
	case op == "&" || op == "|":
		return logical(op, a, b)
	case (op == "//" || op == "%") && !nonZero(b) && !a.Type.Kind.IsFloat() && !b.Type.Kind.IsFloat():
		r.nulls = fallible
	}
	result := r.apply(at, a, b)
	result.weak = a.weak && b.weak
	return result
}

func polarsNot(c *call) value {
	if c.expr().selector {
		return unknownExpr(polars, cause(c.at, "this combination of selectors is not followed"))
	}
	return c.mapExpr(func(_ site, col *column) *column { return negation(col) })
}

func polarsIsIn(c *call) value {
	options, known := members(c.arg("other"))
	if !known {
		return c.polarsRule(rule{gives: givesBool, params: "other"})
	}
	return c.mapExpr(func(_ site, col *column) *column {
		result := membership(col, options)
		result.test.no.limits = notNull(col.needs)
		return result
	})
}

func polarsBetween(c *call) value {
	closed, _ := c.option("closed", "both")
	ops, ok := map[string][2]string{"both": {">=", "<="}, "left": {">=", "<"}, "right": {">", "<="}, "none": {">", "<"}}[closed]
	if !ok {
		return nil
	}
	operands := []*expr{c.expr(), c.columnOrValue(c.arg("lower_bound")), c.columnOrValue(c.arg("upper_bound"))}
	return c.deferred(polars, operands, func(_ site, all []*column) *column {
		return logical("&", comparison(ops[0], all[0], all[1]), comparison(ops[1], all[0], all[2]))
	})
}

func polarsCast(c *call) value {
	return c.mapExpr(func(at site, col *column) *column { return c.cast(col, polarsType(c.arg("dtype")), at) })
}

// cast converts col. Unless it is strict, a value that does not fit becomes null.
func (c *call) cast(col *column, t contract.Type, at site) *column {
	result := converted(col, t, at)
	switch {
	case c.is("strict", true, true) || t.Known() && t.Equal(col.Type):
		return result
	case col.is(contract.String) && c.is("strict", false, true):
		return result.orNull(cause(at.at, "%s with strict=False gives a null for text that it cannot read", at.title))
	}
	return fallible.apply(at, result, col)
}

func parsed(target func(*call) contract.Type) func(*call) value {
	return func(c *call) value {
		return c.mapExpr(func(at site, col *column) *column { return c.cast(col, target(c), at) })
	}
}

// parsedTimestamp is known only if the format has no zone and no fraction, which would set the type.
func parsedTimestamp(c *call) contract.Type {
	format, ok := asText(c.arg("format"))
	unit, _ := c.option("time_unit", "us")
	if !ok || slices.ContainsFunc([]string{"z", "Z", "f", "+"}, func(mark string) bool { return strings.Contains(format.text, mark) }) {
		return contract.Type{}
	}
	return timestampOf(unit, c.arg("time_zone"))
}

func parsedAs(c *call) contract.Type {
	t := polarsType(c.arg("dtype"))
	if t.Kind.IsTimestamp() && !parsedTimestamp(c).Known() {
		return contract.Type{}
	}
	return t
}

func rezone(c *call) value {
	return c.mapExpr(rule{gives: func(col *column) contract.Type { return inZone(col.Type, c.arg("time_zone")) }, nulls: strict}.unary)
}

func polarsFillNull(c *call) value {
	if strategy, _ := c.option("strategy", ""); strategy == "zero" || strategy == "one" {
		return c.mapExpr(rule{gives: sameIf(isPlainNumber), nulls: never}.unary)
	} else if absent(c.arg("value")) {
		return c.mapExpr(rule{gives: sameIf(isWide), nulls: strict, reach: window}.unary)
	}
	return c.deferred(polars, []*expr{c.expr(), c.operand(polars, c.arg("value"))}, func(_ site, all []*column) *column {
		return coalesced(supertype(all...), all...)
	})
}

func polarsFillNaN(c *call) value {
	return c.deferred(polars, []*expr{c.expr(), c.operand(polars, c.arg("value"))}, func(_ site, all []*column) *column {
		if !all[0].Type.Kind.IsFloat() {
			return rule{nulls: clean}.apply(c.site(), all...)
		}
		return mixture(supertype(all...), all...)
	})
}

func polarsDropNulls(c *call) value {
	return c.mapExpr(rule{gives: same, nulls: never, reach: resizing, picks: true}.unary)
}

func polarsClip(c *call) value {
	operands := []*expr{c.expr()}
	for _, bound := range c.given("lower_bound", "upper_bound") {
		operands = append(operands, c.columnOrValue(bound.value))
	}
	return c.deferred(polars, operands, func(at site, all []*column) *column {
		all[0] = settled(all[0])
		result := rule{gives: sameIf(contract.Kind.IsNumber), nulls: clean}.apply(at, all...)
		if all[0].Nulls == facts.MaybeNull {
			return result.orNull(&all[0].Cause)
		}
		return result
	})
}

func polarsShift(c *call) value {
	if absent(c.arg("fill_value")) {
		return c.polarsRule(rule{gives: same, nulls: needsNeighbour, reach: window, picks: true, params: "n"})
	}
	operands := []*expr{c.expr(), c.operand(polars, c.arg("fill_value"))}
	if _, isInt := asInt(c.arg("n")); !isInt && c.arg("n") != nil {
		operands = append(operands, c.columnOrValue(c.arg("n")))
	}
	return c.deferred(polars, operands, func(at site, all []*column) *column {
		t := supertype(all[:2]...)
		if !t.Equal(all[0].Type) || all[0].weak {
			t = contract.Type{}
		}
		result := mixture(t, all[:2]...)
		if len(all) > 2 && all[2].Nulls != facts.NeverNull {
			return fallible.apply(at, result, nil)
		}
		return result
	})
}

func polarsRank(c *call) value {
	r := rule{nulls: strict, reach: window}
	if how, known := c.option("method", "average"); how == "average" {
		r.gives = givesFloat64
	} else if known {
		r.gives = givesCount
	}
	return c.mapExpr(r.unary)
}

// alongside is the receiver, evaluated with other expressions that only group, order or filter its rows.
func (c *call) alongside(others []*expr, f func(st *stage, own func() []*column, others []*column) []*column) value {
	self := c.expr()
	return &expr{library: polars, eval: func(st *stage) []*column {
		return f(st, func() []*column { return st.run(self) }, st.runAll(others))
	}}
}

func over(c *call) value {
	return c.alongside(c.columnsOrValues(c.given("partition_by", "order_by")), func(st *stage, own func() []*column, _ []*column) []*column {
		outer := st.mayBeEmpty
		st.mayBeEmpty = false
		columns := own()
		st.mayBeEmpty = outer
		return mapColumns(columns, func(col *column) *column {
			spread := settled(col).detached()
			spread.mentions, spread.aliased = col.mentions, col.aliased
			// A window over a literal stays one value.
			if spread.extent = perRow; len(col.mentions) == 0 && col.extent == single && col.Name != "len" {
				spread.extent = unsureExtent
			}
			return spread
		})
	})
}

func polarsFilterExpr(c *call) value {
	return c.alongside(c.columnsOrValues(c.rest), func(_ *stage, own func() []*column, conditions []*column) []*column {
		return mapColumns(own(), func(col *column) *column {
			kept := settled(col)
			for _, condition := range conditions {
				kept = kept.under(condition.proofs().yes, cause(c.at, "what this condition proves is not known"))
			}
			kept = kept.detached()
			kept.extent, kept.mentions, kept.aliased = some, col.mentions, col.aliased
			return kept
		})
	})
}

func polarsSortBy(c *call) value {
	r, at := rule{gives: same, nulls: strict, reach: window, picks: true}, c.site()
	return c.alongside(c.columnsOrValues(c.given("by")), func(_ *stage, own func() []*column, _ []*column) []*column {
		return mapColumns(own(), func(col *column) *column { return r.apply(at, settled(col)) })
	})
}

func mapColumns(columns []*column, f func(*column) *column) []*column {
	return (&shape{columns: columns}).each(f).columns
}

// polarsMapped is a function that is not followed, whose type may be stated.
func polarsMapped(c *call) value {
	c.exposeValues(c.values()...)
	t := polarsType(c.arg("return_dtype"))
	mapped := c.mapExpr(func(at site, col *column) *column {
		result := rule{gives: func(*column) contract.Type { return t }}.apply(at, col)
		if result.Traced = false; c.name != "replace_strict" {
			result.extent = unsureExtent
		}
		return result
	})
	inner, ok := mapped.(*expr)
	if !ok || c.trace == nil || c.name == "replace_strict" {
		return mapped
	}
	getsSeries := c.name == "map_batches" || slices.ContainsFunc(c.keywords, func(arg argument) bool { return arg.name == "pass_name" })
	return &expr{library: polars, eval: func(st *stage) []*column {
		columns := inner.eval(st)
		if getsSeries || len(st.keys) > 0 { // Some versions give map_elements each group as a series.
			st.tellNames(columns)
		}
		return columns
	}}
}

func structField(c *call) value {
	name, ok := asText(c.arg("name"))
	if !ok || name.text == "*" || strings.HasPrefix(name.text, "^") {
		return nil
	}
	return c.mapExpr(func(at site, col *column) *column {
		result := fieldOf(col, name.text, at)
		result.Name, result.label, result.aliased, result.unnamed = name.text, &label{}, true, false
		return result
	})
}

func fieldOf(col *column, name string, at site) *column {
	field, ok := contract.Contract{Columns: col.Type.Fields}.Column(name)
	r := rule{gives: func(*column) contract.Type { return field.Type }, nulls: fallible}
	if ok && !field.Nullable {
		r.nulls = strict
	}
	return r.apply(at, col)
}
