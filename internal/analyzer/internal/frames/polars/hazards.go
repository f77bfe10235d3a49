package polars

import (
	"regexp"

	"github.com/lakepact/lakepact/internal/analyzer/internal/frames"
)

var comparing = frames.Comparing{Mixed: "Polars refuses to compare the two", WithNull: "is never true", NullTest: "is_null() or is_not_null()"}

// compare is "a op b", as a call writes it.
func compare(c *frames.Call, op string, a, b *frames.Column) *frames.Column {
	return c.Compared(comparing, op, a, b, frames.Comparison(op, a, b))
}

var durationText = regexp.MustCompile(`^[+-]?(\d+(ns|us|ms|s|m|h|d|w|mo|q|y|i))*(_saturating)?$`)

func defineSettings(reg *frames.Registry) {
	length := &frames.Setting{
		Fault:  frames.Refusing("is no duration", func(text string) bool { return !durationText.MatchString(text) }),
		Remedy: `write numbers with the units ns, us, ms, s, m, h, d, w, mo, q or y, as in "1mo" or "1h30m"`,
	}
	reg.Takes("polars.Expr.dt", "truncate round", "every", length)
	reg.Takes("polars.Expr.dt", "offset_by", "by", length)
	for _, name := range []string{"every", "period", "offset"} {
		reg.Takes("polars.Frame", "group_by_dynamic rolling upsample", "* "+name, length)
	}
	reg.Takes("polars.Expr.dt", "epoch", "time_unit", frames.Unit("ns us ms s d"))
	reg.Takes("polars.Expr.dt", "replace_time_zone convert_time_zone", "time_zone", frames.TimeZone)
	reg.Takes("polars.Expr.str", "to_datetime", "* time_zone", frames.TimeZone)
	reg.Takes("polars", "Datetime", "time_unit time_zone", frames.TimeZone)
	reg.Takes("polars.Expr.str", "contains count_matches extract find replace replace_all", "pattern", frames.Pattern(false, func(c *frames.Call) bool {
		return c.KeywordIs("literal", false, false) && c.KeywordIs("strict", true, true)
	}))
}
