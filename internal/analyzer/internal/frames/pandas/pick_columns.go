package pandas

import (
	"slices"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/frames"
	"github.com/lakepact/lakepact/internal/analyzer/internal/pyconst"
)

// keepColumns is the receiver with the columns that pass a test, or nil if they are not all known.
func keepColumns(c *frames.Call, keeps func(*frames.Column) bool) frames.Value {
	if frames.ColumnNames(c) == nil {
		return nil
	}
	s := c.Shape()
	c.ReadShape(s)
	return c.FrameLike(s.WithColumns(slices.DeleteFunc(slices.Clone(s.Columns), func(col *frames.Column) bool { return !keeps(col) })))
}

func filterNames(c *frames.Call) frames.Value {
	if across, _ := isAcross(c); !across && !frames.IsAbsent(c.Arg("axis")) {
		return nil
	}
	if like, ok := frames.AsText(c.Arg("like")); ok {
		return keepColumns(c, func(col *frames.Column) bool { return strings.Contains(col.Name, like.Text) })
	}
	names, ok := frames.NamesListed(c.Arg("items"))
	if !ok || frames.OwnerOf(c.Arg("items")) != "list" || frames.ColumnNames(c) == nil {
		return nil
	}
	var present frames.Tuple
	for _, name := range names {
		if c.Shape().Has(name.Text) {
			present = append(present, name)
		}
	}
	return c.FrameLike(c.Pick(c.Shape(), frames.Argument{Value: present, At: c.Parens}))
}

// selectTypes tells numbers from the rest. How the other types count depends on the version and on how they are stored.
func selectTypes(c *frames.Call) frames.Value {
	given := frames.Flatten(c.Given("include", "exclude"))
	if len(given) != 1 || !frames.Identical(given[0].Value, pyconst.String("number")) && !frames.Identical(given[0].Value, frames.External("numpy.number")) {
		return nil
	}
	if slices.ContainsFunc(c.Shape().Columns, func(col *frames.Column) bool {
		_, known := isNumber(c, col)
		return !known
	}) {
		return nil
	}
	return keepColumns(c, func(col *frames.Column) bool {
		number, _ := isNumber(c, col)
		return number == frames.IsAbsent(c.Arg("exclude"))
	})
}

// isNumber reports whether pandas counts a column as a number, and whether that is known.
func isNumber(c *frames.Call, col *frames.Column) (number, known bool) {
	kind := asFloat(col).Type.Kind
	number = frames.IsPlainNumber(kind)
	isStored := col.Storage == frames.PlainStorage || col.Storage == frames.ArrowStorage && !OlderThan(c, 2)
	return number, isStored && (number || kind == contract.String || kind == contract.Bool || kind.IsTimestamp() || kind == contract.Date32)
}

// namedRange is the columns from one name up to and with another.
func namedRange(c *frames.Call, s *frames.Shape, b *frames.Bounds) *frames.Shape {
	if b.Lower == nil && b.Upper == nil {
		return s
	}
	ends := [2]int{0, len(s.Columns) - 1}
	for i, bound := range []frames.Value{b.Lower, b.Upper} {
		if bound == nil {
			continue
		}
		name, ok := frames.AsText(bound)
		if !ok || !s.Has(name.Text) || frames.ColumnNames(c) == nil || !c.KnowsOrder(s) {
			return nil
		}
		c.Mention(s, name)
		ends[i] = s.Position(name.Text)
	}
	c.ReadShape(s)
	return s.WithColumns(s.Columns[min(ends[0], ends[1]+1) : ends[1]+1])
}

// namesAt subscripts a list of names with a position, a slice or a list of positions.
func namesAt(c *frames.Call, names, key frames.Value) frames.Value {
	at := func(key frames.Value) frames.Value {
		return c.CallOther(frames.Method{Self: names, Name: "__getitem__", At: c.At}, frames.Argument{Value: key})
	}
	positions, isList := frames.ItemsOf(key)
	if !isList {
		return at(key)
	}
	picked := make(frames.Tuple, len(positions))
	for i, position := range positions {
		if constant, _ := position.(frames.Constant); constant.Kind != contract.Int64 {
			return nil
		}
		picked[i] = at(position)
	}
	return picked
}
