package frames

import (
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/facts"
)

// A series or an expression knows its column's name. Any use that is not listed here may turn that
// name into data, so a missing entry refuses a sound rename and never accepts a wrong one.
var (
	// dropsName are the attributes of a series that give something without its name.
	dropsName = setOf(strings.Fields(`all any arg_max arg_min argmax argmin array as_py count dtype dtypes empty has_nulls hasnans
		is_empty is_monotonic_decreasing is_monotonic_increasing is_sorted is_unique item len length max mean median min n_unique
		null_count nunique prod product shape size std sum to_list to_numpy to_pylist tolist type values var`))
	// keepsName are the methods of a series or an expression that at most pass its name on to their result.
	keepsName = setOf(strings.Fields(`[] abs add append approx_n_unique arccos arcsin arctan arg_sort arg_unique astype at backward_fill
		between bfill bottom_k cast cbrt ceil clip clone combine_first copy cos cum_count cum_max cum_min cum_prod cum_sum cummax cummin
		cumprod cumsum cut degrees diff div drop_duplicates drop_nans drop_null drop_nulls dropna duplicated eq eq_missing ewm ewm_mean
		ewm_std ewm_var exp expanding explode ffill fill_nan fill_null fillna filter first floor floordiv forward_fill gather ge get gt
		hash head iat iloc implode interpolate is_between is_duplicated is_finite is_first_distinct is_in is_infinite is_last_distinct
		is_nan is_not_nan is_not_null is_null is_valid isin isna kurtosis last le limit loc log log10 log1p lt mask mod mode mul ne
		ne_missing neg nlargest notna nsmallest otherwise over pct_change pow qcut quantile radians rank rechunk replace replace_strict
		reverse rle_id rolling rolling_max rolling_mean rolling_mean_by rolling_median rolling_min rolling_quantile rolling_std
		rolling_sum rolling_sum_by rolling_var round round_sig_figs sample shift shuffle sign sin skew slice sort sort_by sort_index
		sort_values sqrt sub tail take tan then to_arrow to_pandas to_physical top_k truediv unique when where xor`))
	// valueNamespaces hold only methods that work on values.
	valueNamespaces = setOf(strings.Fields("arr bin cat dt list str"))
	// blindFunctions do not look at the names of their arguments. Nor does anything of NumPy or pyarrow.compute.
	blindFunctions = setOf(strings.Fields(`builtins.abs builtins.all builtins.any builtins.bool builtins.enumerate builtins.isinstance
		builtins.len builtins.list builtins.max builtins.min builtins.round builtins.set builtins.sorted builtins.sum builtins.tuple
		builtins.zip pandas.cut pandas.isna pandas.notna pandas.qcut pandas.to_datetime pandas.to_numeric pandas.to_timedelta
		pyarrow.array pyarrow.chunked_array
		polars.DataFrame polars.LazyFrame polars.Series polars.all polars.any polars.approx_n_unique polars.arctan2
		polars.business_day_count polars.coalesce polars.concat polars.concat_list polars.concat_str polars.corr polars.count polars.cov
		polars.cum_count polars.cum_sum polars.date polars.date_range polars.date_ranges polars.datetime polars.duration polars.first
		polars.format polars.from_arrow polars.from_epoch polars.int_range polars.int_ranges polars.last polars.lit polars.mean_horizontal
		polars.nth polars.quantile polars.repeat polars.row_index polars.std polars.sum_horizontal polars.time polars.var polars.when
		polars.selectors.boolean polars.selectors.by_dtype polars.selectors.date polars.selectors.datetime polars.selectors.float
		polars.selectors.integer polars.selectors.numeric polars.selectors.string polars.selectors.temporal`))
)

// isBlindMethod reports whether an attribute gives the same values whatever its object is called.
func isBlindMethod(self value, name string) bool {
	switch self := self.(type) {
	case view:
		return valueNamespaces[self.owner[strings.LastIndex(self.owner, ".")+1:]]
	case method:
		if valueNamespaces[self.name] {
			return true
		}
	}
	return dropsName[name] || keepsName[name] || valueNamespaces[name]
}

func (c *call) isBlind() bool {
	if c.self != nil {
		return c.receiver() == nil && ownerOf(c.self) != "list" && isBlindMethod(c.self, c.name)
	}
	return blindFunctions[c.name] || strings.HasPrefix(c.name, "numpy.") || strings.HasPrefix(c.name, "pyarrow.compute.")
}

// tell records that code which is not followed gets the names of some columns.
func (t *trace) tell(columns []*column) {
	switch {
	case len(columns) == 0:
	case t.heir == nil:
		t.escape(columns)
	default:
		for _, c := range columns {
			if !slices.Contains(t.inherited[t.heir], c) {
				t.inherited[t.heir] = append(t.inherited[t.heir], c)
			}
		}
	}
}

// passNames makes the names that are told go to the unknown values with a cause, until its result is called.
// With a nil cause they escape.
func (t *trace) passNames(heir *facts.Cause) (undo func()) {
	if t == nil {
		return func() {}
	}
	outer := t.heir
	t.heir = heir
	return func() { t.heir = outer }
}

// ignoreNames is passNames for code that takes only the values of a series.
func (t *trace) ignoreNames(when bool) (undo func()) {
	if t == nil || !when {
		return func() {}
	}
	return t.passNames(&facts.Cause{})
}

// exposeValues is expose for code that takes only the values of a series.
func (in *interpreter) exposeValues(values ...value) {
	defer in.trace.ignoreNames(true)()
	in.expose(values...)
}

// attributeOf is an attribute of an unknown value, which may be a series with a column's name.
func (t *trace) attributeOf(u unknown, name string) unknown {
	if t == nil || len(t.inherited[u.why]) == 0 {
		return u
	}
	if dropsName[name] {
		return unknown{new(*u.why)}
	}
	if !isBlindMethod(u, name) {
		t.tell(t.inherited[u.why])
	}
	return u
}

// tellNames records that an operation may make data of the names of an expression's columns.
func (st *stage) tellNames(columns []*column) {
	if st.trace == nil {
		return
	}
	if slices.ContainsFunc(columns, func(c *column) bool { return c.unnamed }) {
		columns = st.shape.columns
	}
	st.trace.escape(columns)
}
