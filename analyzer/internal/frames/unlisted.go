package frames

import (
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/facts"
)

// why explains that the call is not followed, unless something before it already was not.
func (c *call) why() *facts.Cause {
	if why := firstCause(append(c.values(), c.self), 0); why != nil {
		return why
	}
	if _, listed := operations[c.row()]; listed {
		return cause(c.at, "this form of %s is not followed", strings.Replace(c.title(), "this", "the operation", 1))
	}
	return cause(c.at, "%s is not followed", c.title())
}

// unfollowed is a call of code that could do anything with its arguments.
func (c *call) unfollowed(callee value) value {
	why := cause(c.at, "%s is not followed", c.title())
	c.escape(why, append(c.values(), c.self)...)
	c.overwriteSeries(why)
	if c.name == "insert_into" || c.name == "create_view" || c.name == "to_view" {
		c.escape(why, c.connections...) // of a relation that was not followed
	}
	if u, ok := callee.(unknown); ok && u.why != nil && !strings.HasPrefix(u.why.Message, "what ") {
		return u
	}
	return unknown{why}
}

// careful are the modules and built-in functions that leave their arguments as they are.
var careful = setOf(strings.Fields(`polars pyarrow pandas numpy math datetime decimal re json logging warnings os
	abs all any bool dict enumerate float format frozenset hasattr id int isinstance len list max min print range repr
	reversed round set sorted str sum tuple type zip`))

// reckless are the exceptions, and the methods that change their frame or series.
var reckless = strings.Fields(`pandas.eval numpy.put numpy.putmask numpy.place numpy.copyto numpy.random.shuffle
	insert insert_column replace_column drop_in_place extend append pop update isetitem scatter pipe []`)

// unlisted is a call into a library that no row covers.
func (c *call) unlisted() value {
	defer c.traceUnlisted()()
	if c.name == "builtins.exec" || c.name == "builtins.eval" || c.name == "builtins.locals" {
		for _, variable := range c.scope.variables {
			c.escape(c.why(), variable.value)
		}
		c.silent = true
	}
	if name, ok := strings.CutPrefix(c.name, "duckdb."); ok && c.self == nil {
		return c.unlistedOfDuckDB(name)
	}
	if c.changesInPlace() {
		u := unknown{c.why()}
		c.escape(u.why, append(c.values(), c.self)...)
		c.overwrite(c.self, u.why)
		c.overwriteSeries(u.why)
		return u
	}
	owner, why := ownerOf(c.self), c.why()
	if isExpression(c.self) {
		return c.unlistedOnExpr(owner)
	}
	if owner == "pandas.Column.str" || owner == "pandas.Column.dt" {
		return pandasMapped(c)
	}
	for _, v := range append(c.values(), c.self) {
		c.release(why, v)
	}
	if name, ok := strings.CutPrefix(c.name, "polars."); ok && exprMakers[name] {
		return unknownExpr(polars, why)
	}
	if l, ok := frameMakers[c.name]; ok {
		return c.newFrame(l, unknownShape(why))
	}
	if slices.Contains(givesFrame[owner], c.name) {
		return c.like(unknownShape(why))
	}
	if _, onSeries := c.self.(*series); onSeries && dropsName[c.name] {
		return c.trace.attributeOf(unknown{why}, c.name)
	}
	return unknown{why}
}

// frameMakers and givesFrame are the calls that give a frame even where its columns
// are not known, so that a later select can name them again.
var (
	frameMakers = map[string]library{
		"polars.DataFrame": polars, "polars.from_dicts": polars, "polars.read_csv": polars, "polars.read_parquet": polars,
		"polars.LazyFrame": polarsLazy, "polars.scan_csv": polarsLazy, "polars.scan_parquet": polarsLazy,
		"pyarrow.table": arrow, "pyarrow.concat_tables": arrow, "pyarrow.csv.read_csv": arrow, "pyarrow.parquet.read_table": arrow,
		"pandas.DataFrame": pandas, "pandas.merge": pandas, "pandas.get_dummies": pandas, "pandas.json_normalize": pandas,
	}
	givesFrame = map[string][]string{
		"polars.Frame": strings.Fields(`cast explode fill_nan fill_null filter hstack interpolate join join_asof join_where pivot rename
			select sort sql to_dummies transpose unique unnest unpivot upsample vstack with_columns`),
		"pyarrow.Table": strings.Fields("add_column append_column cast drop drop_columns filter flatten join rename_columns select set_column take"),
		"duckdb.Relation": strings.Fields(`aggregate cross distinct drop except_ filter head intersect join limit order project rename
			select set_alias sort union union_by_name unique with_columns`),
		"pandas.Frame": strings.Fields("astype drop dropna explode ffill fillna join melt merge reindex rename replace reset_index sort_values"),
	}
)

// exprMakers are the functions of Polars that give an expression, which an alias can then name.
var exprMakers = setOf(strings.Fields(`all any approx_n_unique arctan2 business_day_count coalesce concat_list concat_str corr count cov
	cum_count cum_sum date date_ranges datetime duration first fold format int_range int_ranges last lit mean_horizontal nth quantile
	reduce repeat row_index sql_expr std struct sum_horizontal time var`))

// renaming are the methods and namespaces of a Polars expression that may not keep its name.
var renaming = setOf(strings.Fields("alias exclude pipe pipe_with_dtype when then otherwise name struct"))

// unlistedOnExpr is a method of an expression that no row covers.
func (c *call) unlistedOnExpr(owner string) value {
	c.exposeValues(c.values()...)
	self, why := c.expr(), c.why()
	sameName := self.library == polars && !renaming[c.name] && !renaming[strings.TrimPrefix(owner, "polars.Expr.")]
	return &expr{library: self.library, eval: func(st *stage) []*column {
		columns := st.run(self)
		if !c.isBlind() && c.name != "alias" {
			st.tellNames(columns)
		}
		if len(c.args) > 0 {
			st.readUnknown()
		}
		if !sameName {
			return []*column{anonymous(why)}
		}
		return mapColumns(columns, func(col *column) *column {
			result := col.blurred(why)
			result.unnamed, result.aliased, result.mentions, result.extent = col.unnamed, col.aliased, col.mentions, unsureExtent
			return result
		})
	}}
}

func (c *call) changesInPlace() bool {
	for _, arg := range c.args {
		if yes, known := truth(arg.value); (arg.name == "inplace" || arg.name == "in_place" || arg.name == "out") && (yes || !known) {
			return true
		}
	}
	switch self := c.self.(type) {
	case nil:
		library, _, _ := strings.Cut(strings.TrimPrefix(c.name, "builtins."), ".")
		unbound := strings.Contains(c.name, ".DataFrame.") && len(framesIn(c.values())) > 0
		return !careful[library] || unbound || slices.Contains(reckless, c.name)
	case *frame, *series:
		if ownerOf(self) == frameOwners[duckdb] && slices.Contains(writing, c.name) {
			return true
		}
		return c.opaque || slices.Contains(reckless, c.name) || strings.HasPrefix(c.name, "__")
	case view:
		return slices.Contains(reckless, c.name)
	case method:
		return slices.Contains(reckless, c.name) || slices.Contains(reckless, self.name)
	case *expr, constant, scalar, tuple, dtype:
		return false
	}
	return true
}
