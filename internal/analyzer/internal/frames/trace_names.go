package frames

import (
	"slices"
	"strconv"
	"strings"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
)

// A series or an expression knows its column's name. Any use that is not listed here may turn that
// name into data, so a missing entry refuses a sound rename and never accepts a wrong one.
// The lists serve every library, as they also apply to a value whose library is unknown.
var (
	// dropsName are the attributes of a series that give something without its name.
	dropsName = Words(`all any arg_max arg_min argmax argmin array as_py count dtype dtypes empty has_nulls hasnans
		is_empty is_monotonic_decreasing is_monotonic_increasing is_sorted is_unique item len length max mean median min n_unique
		null_count nunique prod product shape size std sum to_list to_numpy to_pylist tolist type values var`)
	// keepsName are the methods of a series or an expression that at most pass its name on to their result.
	keepsName = Words(`[] abs add append approx_n_unique arccos arcsin arctan arg_sort arg_unique astype at backward_fill
		between bfill bottom_k cast cbrt ceil clip clone combine_first copy cos cum_count cum_max cum_min cum_prod cum_sum cummax cummin
		cumprod cumsum cut degrees diff div drop_duplicates drop_nans drop_null drop_nulls dropna duplicated eq eq_missing ewm ewm_mean
		ewm_std ewm_var exp expanding explode ffill fill_nan fill_null fillna filter first floor floordiv forward_fill gather ge get gt
		hash head iat iloc implode interpolate is_between is_duplicated is_finite is_first_distinct is_in is_infinite is_last_distinct
		is_nan is_not_nan is_not_null is_null is_valid isin isna kurtosis last le limit loc log log10 log1p lt mask mod mode mul ne
		ne_missing neg nlargest notna nsmallest otherwise over pct_change pow qcut quantile radians rank rechunk replace replace_strict
		reverse rle_id rolling rolling_max rolling_mean rolling_mean_by rolling_median rolling_min rolling_quantile rolling_std
		rolling_sum rolling_sum_by rolling_var round round_sig_figs sample shift shuffle sign sin skew slice sort sort_by sort_index
		sort_values sqrt sub tail take tan then to_arrow to_pandas to_physical top_k truediv unique when where xor`)
	// valueNamespaces hold only methods that work on values.
	valueNamespaces = Words("arr bin cat dt list str")
	// ignoringNames are those of Python that do not look at the names of their arguments.
	ignoringNames = Words(`builtins.abs builtins.all builtins.any builtins.bool builtins.enumerate builtins.isinstance
		builtins.len builtins.list builtins.max builtins.min builtins.round builtins.set builtins.sorted builtins.sum builtins.tuple builtins.zip`)
)

// methodIgnoresName reports whether an attribute gives the same values whatever its object is called.
func methodIgnoresName(self Value, name string) bool {
	switch self := self.(type) {
	case View:
		return valueNamespaces[self.Owner[strings.LastIndex(self.Owner, ".")+1:]]
	case Method:
		if valueNamespaces[self.Name] {
			return true
		}
	}
	return dropsName[name] || keepsName[name] || valueNamespaces[name]
}

func (c *Call) ignoresNames() bool {
	if c.Self != nil {
		return c.receiver() == nil && OwnerOf(c.Self) != "list" && methodIgnoresName(c.Self, c.Name)
	}
	ignores := c.library().Naming.IgnoresNames
	return ignoringNames[c.Name] || ignores != nil && ignores(c.Name)
}

// exposeNames records that code which is not followed gets the names of some columns.
func (t *Trace) exposeNames(columns []*Column) {
	switch {
	case len(columns) == 0:
	case t.passTo == nil:
		t.escape(columns)
	default:
		for _, c := range columns {
			if !slices.Contains(t.inherited[t.passTo], c) {
				t.inherited[t.passTo] = append(t.inherited[t.passTo], c)
			}
		}
	}
}

// passNames makes the names that are exposed go to the unknown values with a cause, until its result is called.
// With a nil cause they escape.
func (t *Trace) passNames(to *facts.Cause) (undo func()) {
	if t == nil {
		return func() {}
	}
	outer := t.passTo
	t.passTo = to
	return func() { t.passTo = outer }
}

// ignoreNames is passNames for code that takes only the values of a series.
func (t *Trace) ignoreNames(when bool) (undo func()) {
	if t == nil || !when {
		return func() {}
	}
	return t.passNames(&facts.Cause{})
}

// ExposeValues is Expose for code that takes only the values of a series.
func (in *Interpreter) ExposeValues(values ...Value) {
	defer in.Trace.ignoreNames(true)()
	in.Expose(values...)
}

// attributeOf is an attribute of an unknown value, which may be a series with a column's name.
func (t *Trace) attributeOf(u Unknown, name string) Unknown {
	if t == nil || len(t.inherited[u.Why]) == 0 {
		return u
	}
	if dropsName[name] {
		return Unknown{new(*u.Why)}
	}
	if !methodIgnoresName(u, name) {
		t.exposeNames(t.inherited[u.Why])
	}
	return u
}

// ExposeNames records that an operation may make data of the names of an expression's columns.
func (st *Stage) ExposeNames(columns []*Column) {
	if st.Trace == nil {
		return
	}
	if slices.ContainsFunc(columns, func(c *Column) bool { return c.Unnamed }) {
		columns = st.Shape.Columns
	}
	st.Trace.escape(columns)
}

// NamedInCode records a column that a text names, with the attribute that the text takes of it, if any.
// isWord means that the name could also mean something else there.
func (t *Trace) NamedInCode(c *Column, attribute string, isWord bool) {
	if t == nil {
		return
	}
	t.add(facts.Resolves, strconv.FormatBool(isWord))
	if attribute != "" && !methodIgnoresName(nil, attribute) {
		t.escape([]*Column{c})
	}
}

// RestOfCode records a text without the columns that it names. If it reaches out to variables, it may name more.
func (t *Trace) RestOfCode(at diag.Location, text string, reachesOut bool) {
	t.Move(at)
	t.add(facts.Value, text)
	if reachesOut {
		t.add(facts.Text, text)
	}
}
