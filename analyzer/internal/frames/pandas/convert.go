package pandas

import "github.com/lakepact/lakepact/analyzer/internal/frames"

func toDatetime(c *frames.Call) frames.Value {
	return mapSeries(c, func(at frames.Site, col *frames.Column) *frames.Column {
		// The unit depends on the version of pandas, and text such as "NaT" gives a null.
		r := frames.Rule{Nulls: frames.NullsMayGrow}
		if col.Type.Kind.IsTemporal() && frames.IsAbsent(c.Arg("errors")) {
			r.Nulls = frames.NullsPass
		}
		if col.Type.Kind.IsTimestamp() && col.Storage == frames.PlainStorage && frames.IsAbsent(c.Arg("utc")) {
			r.Gives = frames.SameAsInput
		}
		result := r.Apply(at, col)
		if col.Storage != frames.PlainStorage {
			result.Storage = frames.UnknownStorage
		}
		return result
	})
}

func toNumeric(c *frames.Call) frames.Value {
	return mapSeries(c, func(at frames.Site, col *frames.Column) *frames.Column {
		if col.Type.Kind.IsInteger() {
			return col
		}
		return frames.Rule{Gives: sameIfDouble, Nulls: frames.NullsMayGrow}.Apply(at, col)
	})
}

// cut puts each value in a bin. Bins with labels of text give categories of that text.
func cut(c *frames.Call) frames.Value {
	result, ok := mapped(c).(*frames.Series)
	if !ok {
		return nil
	}
	if _, isText := frames.NamesListed(c.Arg("labels")); isText {
		return seriesLike(c, result, asCategories(result.Column(), nil))
	}
	return result
}
