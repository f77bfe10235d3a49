// Package polars describes Polars to the interpreter in frames, with a row for each operation.
package polars

import (
	"strings"

	"github.com/lakepact/lakepact/analyzer/internal/frames"
	"github.com/lakepact/lakepact/analyzer/internal/frames/arrow"
	"github.com/lakepact/lakepact/internal/facts"
)

// The kinds of frame.
var (
	Eager = &frames.Kind{
		Frame: "polars.Frame", Series: "polars.Column", Expr: "polars.Expr", Mutable: true, Contains: true,
		Receive: ConvertColumn, Export: arrow.AsItIs, KeepsName: keepsName,
	}
	Lazy = &frames.Kind{Frame: "polars.Frame", Lazy: true, Contains: true, Receive: ConvertColumn}
)

// Library describes Polars.
var Library = &frames.Library{
	Name: "polars", Modules: []string{"polars.selectors", "polars.col"}, LeavesArguments: true, ReadsIterators: true,
	Define: []func(*frames.Registry){defineFrames, defineExpressions, defineFunctions, defineTypes, defineReaders, defineFallbacks, defineSettings},
	Naming: frames.Naming{
		Role: role, UnlistedRole: unlistedRole, IsPattern: isPattern, TakesExpressions: true,
		PicksByName:  func(row string) bool { return nameReaders[row] || strings.HasPrefix(row, "polars.Expr.name") },
		IgnoresNames: func(function string) bool { return ignoringNames[strings.TrimPrefix(function, "polars.")] },
	},
}

func defineFallbacks(reg *frames.Registry) {
	reg.Otherwise("polars", "DataFrame from_dicts read_csv read_parquet", frames.AnyFrame(Eager))
	reg.Otherwise("polars", "LazyFrame scan_csv scan_parquet", frames.AnyFrame(Lazy))
	reg.Otherwise("polars.Frame", `cast explode fill_nan fill_null filter hstack interpolate join join_asof join_where pivot rename
			select sort sql to_dummies transpose unique unnest unpivot upsample vstack with_columns`, frames.AnyFrameLike)
	reg.Otherwise("polars", `all any approx_n_unique arctan2 business_day_count coalesce concat_list concat_str corr count cov
		cum_count cum_sum date date_ranges datetime duration first fold format int_range int_ranges last lit mean_horizontal nth quantile
		reduce repeat row_index sql_expr std struct sum_horizontal time var`,
		func(_ *frames.Call, why *facts.Cause) frames.Value { return frames.UnknownExpr(Eager, why) })
}

var (
	// renaming are the methods and namespaces of an expression that may not keep its name.
	renaming = frames.Words("alias exclude pipe pipe_with_dtype when then otherwise name struct")
	// nameOrValueRows take names in all their arguments, but more often something else.
	nameOrValueRows = frames.Words(`polars.Frame.filter polars.when polars.When.then polars.duration polars.date polars.int_range
		polars.Expr.when polars.Expr.otherwise polars.Expr.filter polars.Expr.is_between polars.Expr.clip`)
	// valueRows take no names, whatever their parameters are called.
	valueRows = frames.Words("polars.Expr.struct.field polars.Expr.replace_strict polars.Expr.map_elements polars.Expr.map_batches")
	// nameReaders are the followed functions whose expressions depend on the names of columns.
	nameReaders = frames.Words(`polars.struct polars.sql_expr polars.selectors.alpha polars.selectors.alphanumeric
		polars.selectors.by_name polars.selectors.contains polars.selectors.digit polars.selectors.ends_with polars.selectors.exclude
		polars.selectors.expand_selector polars.selectors.matches polars.selectors.starts_with`)
	// ignoringNames are the functions that do not look at the names of their arguments.
	ignoringNames = frames.Words(`DataFrame LazyFrame Series all any approx_n_unique arctan2 business_day_count coalesce concat concat_list
		concat_str corr count cov cum_count cum_sum date date_range date_ranges datetime duration first format
		from_arrow from_epoch int_range int_ranges last lit mean_horizontal nth quantile repeat row_index std
		sum_horizontal time var when selectors.boolean selectors.by_dtype selectors.date selectors.datetime
		selectors.float selectors.integer selectors.numeric selectors.string selectors.temporal`)
)

func keepsName(owner, method string) bool {
	return !renaming[method] && !renaming[strings.TrimPrefix(owner, "polars.Expr.")]
}

func role(c *frames.Call, param string, usual frames.Role) frames.Role {
	switch row := c.Row(); {
	case valueRows[row], strings.HasPrefix(row, "polars.selectors."), param == "**" && c.Name == "filter":
		return frames.AsValues
	case param == "**":
		return usual
	case nameOrValueRows[row]:
		return frames.AsNamesOrValues
	case param == "*rest":
		return frames.AsNames
	}
	return usual
}

// unlistedRole takes a string for a column nearly anywhere, but not in what works on text or on a series.
func unlistedRole(row string, usual frames.Role) frames.Role {
	if strings.HasPrefix(row, "polars.Expr.str.") || strings.HasPrefix(row, "polars.Column.") {
		return usual
	}
	return frames.AsNamesOrValues
}
