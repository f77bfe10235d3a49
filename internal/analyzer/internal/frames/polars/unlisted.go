package polars

import (
	"strings"

	"github.com/lakepact/lakepact/internal/analyzer/internal/frames"
	"github.com/lakepact/lakepact/internal/facts"
)

func defineFallbacks(reg *frames.Registry) {
	reg.Otherwise("polars", "DataFrame from_dict from_dicts from_records json_normalize read_csv read_parquet read_json read_ndjson read_ipc", frames.AnyFrame(Eager))
	reg.Otherwise("polars", "LazyFrame scan_csv scan_parquet scan_ndjson scan_ipc", frames.AnyFrame(Lazy))
	reg.Otherwise("polars.Frame", `corr hstack join join_asof join_where map_rows match_to_schema merge_sorted pivot rename
			select sql to_dummies transpose unnest unpivot unstack upsample vstack`, frames.AnyFrameLike)
	reg.Otherwise("polars", `all any arange arctan2 arg_sort_by arg_where business_day_count coalesce concat_arr concat_list concat_str corr count cov
		cum_count cum_fold cum_reduce cum_sum cum_sum_horizontal date date_range date_ranges datetime datetime_range datetime_ranges duration
		field first fold format int_range int_ranges last lit map_batches mean_horizontal nth ones quantile reduce repeat rolling_corr
		rolling_cov row_index sql_expr std struct sum_horizontal time var when zeros`, func(c *frames.Call, why *facts.Cause) frames.Value {
		if c.Keyword("eager") != nil {
			return frames.Unknown{Why: why}
		}
		return frames.UnknownExpr(Eager, why)
	})
}

var (
	// pickingRows are the methods of a frame that give some of its rows, whatever their arguments.
	pickingRows = frames.Words("bottom_k drop_nans drop_nulls filter gather_every head limit remove sample slice sort tail top_k unique")
	// changingValues are those that keep the names of its columns.
	changingValues = frames.Words("cast explode fill_nan fill_null shift")
)

// unlisted keeps what a call cannot change, in a form that no row covers.
func unlisted(c *frames.Call) frames.Value {
	if strings.HasPrefix(frames.OwnerOf(c.Self), Eager.Series) {
		return seriesMethod(c)
	}
	adds := c.Name == "with_columns"
	if _, onFrame := c.Self.(*frames.Frame); !onFrame || !adds && !pickingRows[c.Name] && !changingValues[c.Name] {
		return nil
	}
	s, why := c.Shape(), c.Why()
	c.Expose(c.ValuesAndSelf()...)
	if pickingRows[c.Name] {
		return c.FrameLike(s.Subset().MapColumns(func(col *frames.Column) *frames.Column { return col.Filtered(why).Doubted() }))
	}
	s = c.AllOverwritten(s.Subset(), why)
	if adds {
		s = s.Opened(why)
	}
	return c.FrameLike(s)
}
