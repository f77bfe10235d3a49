package pandas

import (
	"github.com/lakepact/lakepact/internal/analyzer/internal/frames"
)

// defineWindows adds rolling, expanding and weighted windows, whose statistics are NumPy floats whatever they are given.
func defineWindows(reg *frames.Registry) {
	const rolling, weighted = "window min_periods center * closed", "com span halflife alpha * min_periods adjust ignore_na"
	over := func(c *frames.Call) frames.Value { return frames.View{Owner: "pandas.Window", Of: c.Self} }
	for _, owner := range []string{Frame.Frame, Frame.Series, "pandas.GroupBy"} {
		reg.Define(owner, map[string]frames.Operation{
			"rolling": {Params: rolling, Run: over}, "expanding": {Params: "min_periods", Run: over}, "ewm": {Params: weighted, Run: over},
		})
	}
	reg.Define("pandas.Window", map[string]frames.Operation{
		"sum mean median std var min max count skew kurt": {Params: "* ddof", Run: windowStatistic},
		"quantile": {Params: "q", Run: windowStatistic},
		"apply":    {Params: "func raw", Run: windowStatistic},
	})
}

func windowStatistic(c *frames.Call) frames.Value {
	c.ExposeValues(c.Values()...)
	statistic := func(col *frames.Column) *frames.Column {
		result := frames.Rule{Gives: frames.GivesFloat64, Reach: frames.Window}.Apply(c.Site(), col)
		result.Storage = frames.PlainStorage
		return result
	}
	switch self := c.Self.(frames.View).Of.(type) {
	case *frames.Series:
		return seriesLike(c, self, statistic(self.Column()))
	case *frames.Frame:
		// pandas 1 leaves out the columns on which the statistic fails.
		if !OlderThan(c, 2) {
			return c.FrameLike(eachColumn(c, self.Shape(), func(col *frames.Series) frames.Value { return seriesLike(c, col, statistic(col.Column())) }))
		}
	case frames.View:
		if g := regrouped(on(c, self)); g.one && g.asIndex {
			return seriesIn(c, frames.UnknownShape(nil), statistic(g.chosen[0]).Detached())
		}
	}
	return nil
}
