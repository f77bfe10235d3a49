package pandas

import (
	"slices"

	"github.com/lakepact/lakepact/internal/analyzer/internal/frames"
)

// levelMark stands between the two levels of a name in Shape.Layered.
const levelMark = "\x00"

// layered is the frame whose columns have the names of two levels that s spells with levelMark.
func layered(c *frames.Call, s *frames.Shape) *frames.Shape {
	c.ReadShape(s)
	t := frames.UnknownShape(frames.Because(c.At, "columns with several levels are followed only until they get new names"))
	if !s.Open {
		t.Layered = s
	}
	return t
}

// aggregateLayers follows a list of functions for a column, which gives the names two levels. It gives nil for anything else.
func aggregateLayers(c *frames.Call, function frames.Value) *frames.Shape {
	g := groupingOf(c)
	entries, isDict := frames.EntriesOf(function)
	names, ok := frames.TextsOf(function)
	isList := func(v frames.Value) bool { return frames.OwnerOf(v) == "list" }
	if !isDict || !ok || g.one || !g.asIndex || !slices.ContainsFunc(entries.Values, isList) {
		return nil
	}
	var results []*frames.Column
	for i, name := range names {
		functions, ok := frames.TextsOf(entries.Values[i])
		if !ok || slices.ContainsFunc(functions, func(function frames.Constant) bool { return notAggregates[function.Text] }) {
			return nil
		}
		col := c.Lookup(c.Shape(), name)
		for _, function := range functions {
			results = append(results, frames.RenamedTo(name.Text+levelMark+function.Text, reduce(c, col, function)))
			results[len(results)-1].At = function.At
		}
	}
	return layered(c, grouped(c, results).(*frames.Frame).Shape())
}
