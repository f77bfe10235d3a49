package pandas

import (
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/frames"
	"github.com/lakepact/lakepact/internal/analyzer/internal/pyconst"
	"github.com/lakepact/lakepact/internal/facts"
)

const countParams = "sort ascending normalize dropna"

// defineReductions adds what makes one value of a series, of each column or of each row.
func defineReductions(reg *frames.Registry) {
	reg.Define("pandas.Column", map[string]frames.Operation{
		"sum prod mean median std var sem min max count nunique any all": {Params: "* ddof", Run: func(c *frames.Call) frames.Value { return reduceSeries(c, c.Name) }},
		"quantile": {Params: "q", Run: func(c *frames.Call) frames.Value {
			if c.Arg("q") != nil && frames.AsScalar(c.Arg("q")) == nil {
				return nil
			}
			return reduceSeries(c, c.Name)
		}},
	})
	reg.Define("pandas.Frame", map[string]frames.Operation{"sum mean median std min max count any all": {Params: "axis", Run: reduceFrame}})
}

func reduceSeries(c *frames.Call, name string) frames.Value {
	self, at := seriesArg(c), c.Site()
	at.MayBeEmpty = !self.Rows.Some
	stageOf(c, self).NoteAggregate(name, at, self.Column())
	result := aggregate(name, self.Column(), at).Detached()
	// NumPy's scalars have widths of their own, and an empty series gives a NaN.
	isExact := frames.IsWide(result.Type.Kind) || result.Is(contract.Bool)
	result.Weak = isExact && result.Nulls == facts.NeverNull || result.Is(contract.Float64)
	if name == "quantile" && !self.Column().Is(contract.Float64) && self.Column().Storage != frames.PlainStorage || self.Items != nil {
		result.Weak = false // Whole quantiles of masked integers stay integers.
	}
	if self.Column().Storage != frames.PlainStorage && result.Is(contract.Bool) && OlderThan(c, 2) {
		return frames.Scalar{Column: unfollowed(c, result)}
	}
	if !result.Weak {
		result = result.WithType(contract.Type{}, c.Site().WhyNoType())
	}
	return frames.Scalar{Column: result}
}

// reduceFrame gives a value for each row, or else for each column.
func reduceFrame(c *frames.Call) frames.Value {
	s := c.Shape()
	across, known := isAcross(c)
	if !known || s.Open || len(s.Columns) == 0 || frames.Identical(c.Arg("axis"), pyconst.None) {
		return nil
	}
	c.ReadShape(s)
	operands := frames.MapColumns(s.Columns, (*frames.Column).AsOperand)
	r := frames.Rule{Gives: frames.Gives(reducedKind(c, operands))}
	isTest := c.Name == "any" || c.Name == "all"
	isPlainOnly := !slices.ContainsFunc(operands, func(col *frames.Column) bool { return col.Storage != frames.PlainStorage })
	if c.Name == "count" || isTest && isPlainOnly || r.Gives(nil).Kind == contract.Int64 && isWhole(operands) {
		r.Nulls = frames.NeverNull
	}
	result := r.Apply(c.Site(), operands...)
	if !isPlainOnly {
		result.Storage = frames.UnknownStorage
	}
	result = nameless(asNumPyStores(result, c.At))
	if across {
		return seriesIn(c, s, result)
	}
	c.Trace.NamesBecomeValues(s.Columns)
	return seriesIn(c, frames.UnknownShape(nil), result.Detached().FromOtherRows())
}

// isWhole reports whether columns are sure to have no null.
func isWhole(columns []*frames.Column) bool {
	return !slices.ContainsFunc(columns, func(col *frames.Column) bool { return col.Nulls != facts.NeverNull || mayHoldNaN(col) })
}

func reducedKind(c *frames.Call, columns []*frames.Column) contract.Kind {
	switch c.Name {
	case "count":
		return contract.Int64
	case "any", "all":
		return contract.Bool
	}
	t := meltedType(columns)
	switch {
	case OlderThan(c, 2) && (columns[0].Storage != frames.PlainStorage || t.Kind != contract.Float64):
	case t.Kind == contract.Bool && c.Name == "sum" && columns[0].Storage == frames.PlainStorage:
		return contract.Int64
	case !frames.IsWide(t.Kind):
	case c.Name == "sum":
		return t.Kind
	case t.Kind == contract.Float64, c.Name != "min" && c.Name != "max":
		return contract.Float64
	}
	return contract.Unknown
}

func valueCounts(c *frames.Call) frames.Value {
	self := seriesArg(c)
	col := self.Column()
	if col.Unnamed {
		return nil
	}
	return counted(c, stageOf(c, self).Shape, []*frames.Column{col})
}

// counted is the series of how often each set of values of some columns is in s.
func counted(c *frames.Call, s *frames.Shape, columns []*frames.Column) frames.Value {
	shares, okShares := c.Flag("normalize", false)
	dropna, okDrop := c.Flag("dropna", true)
	name, r := "count", frames.Rule{Gives: frames.GivesInt64, Nulls: frames.NeverNull, Values: frames.CountsFrom(0)}
	if shares {
		name, r = "proportion", frames.Rule{Gives: frames.GivesFloat64}
	}
	// pandas 1 gives the counts the name of the series, and their index none.
	if !okShares || !okDrop || slices.Contains(frames.NamesOf(columns), name) || OlderThan(c, 2) {
		return nil
	}
	groups := groupsOf(c, s, columns, false)
	if !comparesValues(columns...) || !dropna {
		groups.Rows = &frames.Rows{} // None and NaN may be counted apart.
	}
	count := groups.Aggregated(frames.RenamedTo(name, r.Apply(c.Site(), columns...)))
	count.Storage = frames.UnknownStorage
	result := c.NewSeries(Frame, count, groups.Rows)
	result.IndexKind = frames.KeyedIndex
	result.Index = frames.MapColumns(groups.Keys, func(key *frames.Column) *frames.Column { return asKey(c, key, dropna) })
	return result
}
