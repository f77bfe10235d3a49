// Package polars describes Polars to the interpreter in frames, with a row for each operation.
package polars

import (
	"strings"

	"github.com/lakepact/lakepact/internal/analyzer/internal/frames"
	"github.com/lakepact/lakepact/internal/analyzer/internal/frames/arrow"
)

// The kinds of frame.
var (
	Eager = &frames.Kind{
		Frame: "polars.Frame", Series: "polars.Column", Expr: "polars.Expr", Mutable: true, Contains: true,
		Receive: ConvertColumn, Export: arrow.AsItIs, KeepsName: keepsName,
	}
	Lazy = &frames.Kind{Frame: "polars.Frame", Lazy: true, Contains: true, Receive: ConvertColumn}
)

// The function refers to Eager, so it cannot be in its declaration.
func init() { Eager.Intercept = numPyFunction }

// Library describes Polars.
var Library = &frames.Library{
	Name: "polars", Modules: []string{"polars.selectors", "polars.col"}, LeavesArguments: true, ReadsIterators: true,
	Define: []func(*frames.Registry){
		defineFrames, defineColumnwise, defineReshaping, defineSeries, defineExpressions, defineSelectors, defineNames, defineNested,
		defineTimes, defineWindows, defineFunctions, defineTypes, defineReaders, defineFallbacks, defineSettings,
	},
	Unlisted: unlisted,
	Naming: frames.Naming{
		Role: role, UnlistedRole: unlistedRole, IsPattern: isPattern, TakesExpressions: true,
		PicksByName:  func(row string) bool { return nameReaders[row] || strings.HasPrefix(row, "polars.Expr.name") },
		IgnoresNames: func(function string) bool { return ignoringNames[strings.TrimPrefix(function, "polars.")] },
	},
}

var (
	// nameOrValueRows take names in all their arguments, but more often something else.
	nameOrValueRows = frames.Words(`polars.Frame.filter polars.when polars.When.then polars.duration polars.date polars.int_range
		polars.arange polars.time polars.datetime polars.int_ranges polars.Frame.remove polars.Frame.join_where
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

func role(c *frames.Call, param string, usual frames.Role) frames.Role {
	switch row := c.Row(); {
	case row == "polars.selectors.by_name", row == "polars.selectors.exclude":
		return frames.AsNames
	case row == "polars.Frame.__setattr__" && param == "value":
		return frames.AsNames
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
