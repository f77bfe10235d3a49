package frames

import (
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
)

func init() {
	define("polars", map[string]operation{
		"DataFrame from_arrow from_pandas": {"data * rechunk", newPolars(polars)},
		"LazyFrame":                        {"data", newPolars(polarsLazy)},
		"concat":                           {"items * how rechunk", polarsConcat},
	})
	define("polars.Frame", map[string]operation{
		"lazy":          {"", func(c *call) value { return c.newFrame(polarsLazy, c.shape()) }},
		"collect":       {"* engine streaming", func(c *call) value { return c.newFrame(polars, c.shape()) }},
		"to_arrow":      {"* compat_level", func(c *call) value { return c.newFrame(arrow, c.shape()) }},
		"to_pandas":     {"* use_pyarrow_extension_array", polarsToPandas},
		"clone rechunk": {"", unchanged},
		"pipe":          {"*rest **", pipe},

		"columns":                {property, columnNames},
		"schema":                 {property, schemaView("polars.Schema")},
		"collect_schema":         {"", schemaView("polars.Schema")},
		"height":                 {property, rowCount},
		"shape":                  {property, dimensions},
		"is_empty":               {"", givesFlag},
		"__getitem__ get_column": {"name", polarsItem},

		"select":         {"*rest **", polarsSelect},
		"with_columns":   {"*rest **", withColumns},
		"with_row_index": {"name offset", withRowIndex},
		"drop":           {"*rest strict", polarsDrop},
		"rename":         {"mapping * strict", polarsRename},
		"cast":           {"dtypes * strict", polarsCastFrame},
		"fill_null":      {"value", polarsFillFrame},
		"explode":        {"*rest", polarsExplode},
		"unnest":         {"*rest", unnest},
		"unpivot":        {"on * index variable_name value_name", unpivot},

		"filter":                        {"*rest **", polarsFilter},
		"drop_nulls":                    {"subset", polarsDropNullRows},
		"sort":                          {"*rest by descending nulls_last maintain_order", rowsBy("by")},
		"unique":                        {"subset * keep maintain_order", rowsBy("subset")},
		"top_k bottom_k":                {"k * by reverse", rowsBy("by")},
		"head tail limit slice reverse": {"n length offset", someRows},
		"sample":                        {"n * fraction shuffle seed with_replacement", someRows},

		"group_by":         {"*rest maintain_order **", polarsGroupBy},
		"join":             {"other on how * left_on right_on suffix coalesce nulls_equal join_nulls validate maintain_order", polarsJoin},
		"group_by_dynamic": {"index_column * every period offset closed label group_by start_by", groupByTime},
		"join_asof":        {"other * on by strategy tolerance suffix check_sortedness", joinAsOf},
		"vstack":           {"other", func(c *call) value { return c.polarsStack(tuple{c.self, c.arg("other")}, sameType) }},
	})
	define("polars.Schema", map[string]operation{"names": {"", columnNames}})
	define("polars.GroupBy", map[string]operation{
		"agg": {"*rest **", func(c *call) value { return c.aggregate(c.outputs()) }},
		"len": {"name", groupLen},
		"sum mean min max first last": {"", func(c *call) value {
			return c.aggregate([]output{{expr: c.with(method{everything(), c.name, c.at}).(*expr), argument: argument{at: c.at}}})
		}},
	})
	define("polars.Column", map[string]operation{
		"alias": {"name", func(c *call) value {
			name, ok := asText(c.arg("name"))
			if self := c.self.(*series); ok {
				return c.newSeries(polars, c.named(self.column(), name), self.rows)
			}
			return nil
		}},
	})
}

func newPolars(l library) func(*call) value {
	return func(c *call) value {
		data := c.arg("data")
		if s, ok := frameArg(data, arrow, arrowReader, polars); ok {
			return c.newFrame(l, s.each(intoPolars))
		}
		if s, ok := frameArg(data, duckdb); ok {
			return c.newFrame(l, s.each(outOfDuckDB).each(intoPolars))
		}
		if s, ok := frameArg(data, pandas); ok {
			return c.newFrame(l, outOfPandas(s).each(intoPolars))
		}
		s := c.fromDict(data, func(v value) *column {
			if given, ok := v.(*series); ok && given.library == polars {
				return given.column()
			}
			return c.listed(v)
		})
		if s == nil {
			c.expose(data)
			s = unknownShape(c.why())
		}
		return c.newFrame(l, s)
	}
}

func polarsToPandas(c *call) value {
	backed, known := c.flag("use_pyarrow_extension_array", false)
	if !known {
		return nil
	}
	s := c.shape().clone()
	s.labels, s.fromPandas = counted, false
	return c.intoPandas(s, backed, false)
}

func schemaView(owner string) func(*call) value {
	return func(c *call) value {
		names, ok := items(columnNames(c))
		if !ok {
			return nil
		}
		c.flush(c.shape())
		return view{owner, c.newFrame(arrow, c.shape()), names}
	}
}

func dimensions(c *call) value {
	if c.shape().open {
		c.probed = true
		return tuple{rowCount(c), rowCount(c)}
	}
	return tuple{rowCount(c), integer(len(c.shape().columns))}
}

func polarsItem(c *call) value {
	s := c.shape()
	if name, ok := asText(c.arg("name")); ok {
		c.noteScope(name.at, s)
		return c.newSeries(polars, c.lookup(s, name), s.rows)
	}
	if _, isList := c.arg("name").(*list); isList {
		return c.like(c.pick(s, c.bound["name"]))
	}
	return nil
}

// output is an argument that makes columns.
type output struct {
	argument
	expr *expr
}

func (c *call) outputs() []output {
	var all []output
	for _, arg := range slices.Concat(flatten(c.rest), c.keywords) {
		all = append(all, output{arg, c.columnOrValue(arg.value)})
	}
	return all
}

// results evaluates outputs. At says where each comes from.
func (st *stage) results(outputs []output) []*column {
	var all []*column
	for _, o := range outputs {
		columns := st.run(o.expr)
		for _, col := range columns {
			if col = settled(col).clone(); o.name != "" {
				col = st.named(col, o.key)
			}
			if col.id == 0 || col.aliased || col.At.File == "" {
				col.At, col.Expr = o.at, diag.Location{}
				if _, isExpr := o.value.(*expr); isExpr && len(columns) == 1 {
					col.Expr = o.written
				}
			}
			all = append(all, col)
		}
	}
	return all
}

// storing is s with results added to it. One without a name may replace any column.
func (c *call) storing(s *shape, results []*column) *shape {
	if why := anyUnnamed(results); why != nil {
		s = s.blurred(why).opened(why).each(func(col *column) *column { return c.stored(col, col.At) })
	}
	results = slices.DeleteFunc(slices.Clone(results), func(col *column) bool { return col.unnamed })
	return s.with(mapColumns(results, func(col *column) *column { return c.stored(col, col.At) })...)
}

func polarsSelect(c *call) value {
	st, outputs, before := c.stage(c.shape()), c.outputs(), c.findings.mark()
	results := st.results(outputs)
	s := st.shape.only()
	if !slices.ContainsFunc(results, func(col *column) bool { return col.extent == perRow }) {
		// With nothing to broadcast to, an aggregate gives a row even for an empty frame.
		c.findings.retract(before)
		st.mayBeEmpty, s.rows = true, &rows{}
		results = st.results(outputs)
	}
	return c.like(c.storing(s, results))
}

func withColumns(c *call) value {
	return c.like(c.storing(c.shape(), c.stage(c.shape()).results(c.outputs())))
}

// made is a column that an operation adds under the name in a parameter.
func (c *call) made(param, otherwise string, kind contract.Kind) (*column, bool) {
	name, ok := asText(c.arg(param))
	if absent(c.arg(param)) {
		name, ok = text(otherwise), true
	}
	col := typed(contract.Of(kind)).detached()
	col.backing = numpyBacked
	return c.stored(c.named(col, name), c.at), ok
}

func withRowIndex(c *call) value {
	index, ok := c.made("name", "index", contract.UInt32)
	if !ok {
		return nil
	}
	return c.like(c.shape().holding(slices.Concat([]*column{index}, c.shape().columns)).distinct(c.at))
}

// selection finds the columns that arguments name, and reports whether it found them all.
func (c *call) selection(s *shape, args []argument) ([]*column, bool) {
	found := c.stage(s).runAll(c.columnsOrValues(args))
	return found, !slices.ContainsFunc(found, func(col *column) bool { return col.unnamed || col.aliased || col.id == 0 && len(col.mentions) > 0 })
}

func polarsDrop(c *call) value {
	if names, ok := texts(valuesOf(flatten(c.rest))); ok && !c.is("strict", true, true) &&
		!slices.ContainsFunc(names, func(name constant) bool { return name.text == "*" || isPattern(name.text) }) {
		return c.like(c.drop(c.shape(), names, false))
	} else if !c.is("strict", true, true) {
		return c.unknownLike()
	}
	found, ok := c.selection(c.shape(), c.rest)
	if !ok {
		return c.unknownLike()
	}
	return c.like(c.shape().without(namesOf(found)...))
}

func polarsRename(c *call) value {
	return c.like(c.rename(c.shape(), c.arg("mapping"), c.is("strict", true, true)))
}

func polarsCastFrame(c *call) value {
	types, isDict := entriesOf(c.arg("dtypes"))
	columns, ok := c.lookupAll(c.shape(), c.arg("dtypes"))
	if !isDict || !ok {
		return nil
	}
	for i, col := range columns {
		columns[i] = c.stored(c.cast(col, polarsType(types.values[i]), c.site()), c.parens)
	}
	return c.like(c.shape().with(columns...))
}

// polarsFillFrame fills the columns whose type suits the value.
func polarsFillFrame(c *call) value {
	fill, why := asScalar(c.arg("value")), cause(c.at, "which columns %s fills is not known", c.title())
	if fill == nil {
		return c.like(c.shape().blurred(why))
	}
	return c.like(c.shape().each(func(col *column) *column {
		from, to := fill.Type.Kind, col.Type.Kind
		switch {
		case from.IsNumber() && to.IsNumber() || from == to && (to == contract.Bool || to == contract.String):
			if to == contract.String || to == contract.Decimal {
				// Enums look like strings here, and are not filled.
				return c.filledIfPlain(col, fill, why)
			}
			return c.stored(coalesced(supertype(col, fill), col, fill), col.At)
		case to != contract.Unknown && from != contract.Unknown && from != to && to != contract.Null && !from.IsTemporal():
			return col
		}
		return c.stored(col.blurred(why), col.At)
	}))
}

func (c *call) filledIfPlain(col, fill *column, why *facts.Cause) *column {
	filled := mixture(sameType(col, fill), col, fill)
	if col.Nulls != facts.NeverNull {
		filled = filled.withNulls(facts.NullsUnknown, why)
	}
	return c.stored(filled, col.At)
}

func polarsFilter(c *call) value {
	s, conditions := c.shape(), c.columnsOrValues(c.rest)
	for _, keyword := range c.keywords {
		operands := []*expr{reference(polars, keyword.key), c.operand(polars, keyword.value)}
		conditions = append(conditions, c.deferred(polars, operands, func(_ site, all []*column) *column { return comparison("==", all[0], all[1]) }))
	}
	for _, condition := range c.stage(s).runAll(conditions) {
		s = s.where(condition, c.parens)
	}
	return c.like(s)
}

func polarsDropNullRows(c *call) value {
	s := c.shape()
	if absent(c.arg("subset")) {
		c.readShape(s)
		return c.like(s.withoutNulls(s.columns))
	}
	found, ok := c.selection(s, c.given("subset"))
	if !ok {
		return c.like(s.where(anonymous(nil), c.parens))
	}
	return c.like(s.withoutNulls(found))
}

// rowsBy is the row of a method that orders or thins rows by some columns, or by all.
func rowsBy(param string) func(*call) value {
	return func(c *call) value {
		if len(c.given(param)) == 0 {
			c.readShape(c.shape())
		}
		c.selection(c.shape(), c.given(param))
		return someRows(c)
	}
}

func polarsExplode(c *call) value {
	found, ok := c.selection(c.shape(), c.rest)
	if !ok {
		return nil
	}
	s := c.shape().with(mapColumns(found, func(col *column) *column {
		return c.stored(rule{gives: elementOf}.apply(c.site(), col), c.parens)
	})...)
	s.rows = &rows{}
	return c.like(s)
}

func unnest(c *call) value {
	found, ok := c.selection(c.shape(), c.rest)
	s, nested := c.shape().holding(nil), setOf(namesOf(found))
	for _, col := range c.shape().columns {
		if !nested[col.Name] {
			s.columns = append(s.columns, col)
			continue
		}
		ok = ok && col.is(contract.Struct)
		for _, field := range col.Type.Fields {
			s.columns = append(s.columns, c.stored(renamedTo(field.Name, fieldOf(col, field.Name, c.site())), c.parens))
		}
	}
	if !ok || len(found) == 0 {
		return nil
	}
	return c.like(s.distinct(c.at))
}

func unpivot(c *call) value {
	index, okIndex := c.selection(c.shape(), c.given("index"))
	on, okOn := c.selection(c.shape(), c.given("on"))
	variable, okVariable := c.made("variable_name", "variable", contract.String)
	values, okValue := c.made("value_name", "value", contract.Unknown)
	if absent(c.arg("on")) {
		on, okOn = c.shape().without(namesOf(index)...).columns, !c.shape().open
		c.readShape(c.shape())
	}
	if !okIndex || !okOn || !okVariable || !okValue || len(on) == 0 {
		return nil
	}
	c.trace.spell(on)
	mixed := mixture(supertype(on...), on...)
	mixed.Name, mixed.label = values.Name, values.label
	s := newShape()
	s.columns = append(mapColumns(index, c.renewed), variable, c.stored(mixed, c.parens))
	return c.like(s.distinct(c.at))
}
