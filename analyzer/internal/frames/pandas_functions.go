package frames

import (
	"github.com/lakepact/lakepact/contract"
)

func numpyWhere(c *call) value {
	return c.combineSeries(c.values(), func(at site, all []*column) *column {
		if len(all) != 3 {
			return mystery("", c.why())
		}
		t := sameType(all[1], all[2])
		if isWide(all[1].Type.Kind) && isWide(all[2].Type.Kind) {
			t = arrowNumber(all[1], all[2])
		}
		result := choice(t, all[0], all[1], all[2], at.at).detached()
		plain := result.backing == numpyBacked && !all[1].is(contract.Null) && !all[2].is(contract.Null)
		if !plain || !isWide(t.Kind) && t.Kind != contract.Bool && t.Kind != contract.String {
			return result.blurred(cause(at.at, "the type that %s gives here is not known", at.title))
		}
		return result
	})
}

func toDatetime(c *call) value {
	return c.mapSeries(func(at site, col *column) *column {
		// The unit depends on the version of pandas, and text such as "NaT" gives a null.
		r := rule{nulls: fallible}
		if col.Type.Kind.IsTemporal() && absent(c.arg("errors")) {
			r.nulls = strict
		}
		if col.Type.Kind.IsTimestamp() && col.backing == numpyBacked && absent(c.arg("utc")) {
			r.gives = same
		}
		result := r.apply(at, col)
		if col.backing != numpyBacked {
			result.backing = unsureBacking
		}
		return result
	})
}

func toNumeric(c *call) value {
	return c.mapSeries(func(at site, col *column) *column {
		if col.Type.Kind.IsInteger() {
			return col
		}
		return rule{gives: sameIf(isDouble), nulls: fallible}.apply(at, col)
	})
}
