package pandas

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/frames"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
)

func definePicks(reg *frames.Registry) {
	indexer := func(owner string) frames.Operation {
		return frames.Operation{Params: frames.Property, Run: func(c *frames.Call) frames.Value { return frames.View{Owner: owner, Of: c.Self} }}
	}
	reg.Define("pandas.Frame", map[string]frames.Operation{
		"loc at":        indexer("pandas.Loc"),
		"iloc iat":      indexer("pandas.Positions"),
		"__getattr__":   {Params: "name", Run: attribute},
		"__getitem__":   {Params: "key", Run: item},
		"get":           {Params: "key default", Run: getColumn},
		"filter":        {Params: "items like * axis", Run: filterNames},
		"select_dtypes": {Params: "include exclude", Run: selectTypes},
	})
	reg.Define("pandas.Loc", map[string]frames.Operation{"__getitem__": {Params: "key", Run: locItem}, "__setitem__": {Params: "key value", Run: setCells}})
	reg.Define("pandas.Positions", map[string]frames.Operation{
		"__getitem__": {Params: "position", Run: ilocItem},
		"__setitem__": {Params: "position value", Run: overwriteValues},
	})
	reg.Define("pandas.Row", map[string]frames.Operation{"__getitem__ __getattr__": {Params: "key", Run: rowItem}})
}

func seriesOf(c *frames.Call, s *frames.Shape, name frames.Constant) frames.Value {
	c.NoteScope(name.At, s)
	return seriesIn(c, s, c.Lookup(s, name))
}

// addedAttributes are those that well-known packages give every frame, and the one that groupby gives a group.
var addedAttributes = frames.Words(`active_geometry_name area bounds centroid crs ds geo geometry hvplot iplot length name pandera
	parallel_apply pint progress_apply sf spatial stb swifter ta vbt viz ww`)

// namesColumn reports whether an attribute is a column, or a misspelling of one. Any package can add an attribute
// to frames, so one that is like no column is left alone.
func namesColumn(c *frames.Call, name string) bool {
	s := c.Shape()
	if s.Has(name) {
		return !frames.InPlaceMethods[name] && name != c.Frame().Hides
	}
	return (!s.Open || s.Others != nil) && !addedAttributes[name] && !strings.HasPrefix(name, "_") && diag.Nearest(name, s.Names()) != ""
}

// noteAttributes tells the editor which columns an attribute can name: those that no method hides.
func noteAttributes(c *frames.Call, name frames.Constant) {
	if c.Detail {
		isFree := func(column string) bool { return !c.Libraries.Reserves(Frame.Frame, column) }
		c.NoteScope(name.At, c.Shape().Without(slices.DeleteFunc(c.Shape().Names(), isFree)...))
	}
}

func attribute(c *frames.Call) frames.Value {
	name, _ := frames.AsText(c.Arg("name"))
	noteAttributes(c, name)
	if !namesColumn(c, name.Text) {
		return nil
	}
	return asView(c, seriesOf(c, c.Shape(), name))
}

func getColumn(c *frames.Call) frames.Value {
	if name, ok := frames.AsText(c.Arg("key")); ok && c.Shape().Has(name.Text) {
		return asView(c, seriesOf(c, c.Shape(), name))
	}
	return nil
}

// resolved is a key, or what it gives for the receiver if it is a function.
func resolved(c *frames.Call, key frames.Value) frames.Value {
	if _, isFunction := key.(*frames.Function); isFunction {
		return c.CallOther(key, frames.Argument{Value: c.Frame(), At: c.At})
	}
	return key
}

func item(c *frames.Call) frames.Value {
	key := c.Bound["key"]
	key.Value = resolved(c, key.Value)
	if name, ok := frames.AsText(key.Value); ok {
		return asView(c, seriesOf(c, c.Shape(), name))
	}
	if owner := frames.OwnerOf(key.Value); owner == "list" || owner == "set" || owner == "pandas.Index" {
		c.NoteScope(key.At, c.Shape())
		return c.FrameLike(c.Pick(c.Shape(), key))
	}
	return pickedBy(c, key.Value, c.FrameLike(masked(c, c.Shape(), key)))
}

// pickedBy is the result of picking rows by a key. A mask copies them, and a slice does not.
func pickedBy(c *frames.Call, key, result frames.Value) frames.Value {
	if _, isSlice := key.(*frames.Bounds); isSlice {
		return asView(c, result)
	}
	return result
}

// masked is the rows of s that a boolean series or a slice picks.
func masked(c *frames.Call, s *frames.Shape, key frames.Argument) *frames.Shape {
	if b, ok := key.Value.(*frames.Bounds); ok {
		if b.Lower == nil && b.Upper == nil {
			return s
		}
		return s.Sampled()
	}
	mask, ok := key.Value.(*frames.Series)
	if !ok || mask.Kind != Frame {
		return nil
	}
	// Other series hold labels, but not one that is computed from the frame's own rows.
	if col := mask.Column(); !col.Is(contract.Bool) && (col.Type.Known() || !mask.Rows.Covers(s.Rows)) {
		return nil
	}
	kept := s.Where(aligned(c, mask, s.Rows), key.At)
	if _, byLabel := c.Self.(frames.View); byLabel && !mask.Column().IsCondition() {
		kept.Rows = s.Subset().Rows // If it holds labels after all, it may name a row twice.
	}
	return kept
}

// labelled is the rows that a key of loc picks, if it is sure to pick any number of them.
func labelled(c *frames.Call, key frames.Argument) *frames.Shape {
	key.Value = resolved(c, key.Value)
	if s := masked(c, c.Shape(), key); s != nil {
		return s
	}
	if !isSeveral(key.Value) {
		return nil
	}
	c.ExposeValues(key.Value)
	// The key may be a mask that is not understood.
	return c.Shape().Where(frames.UnknownColumns(nil), key.At).Subset()
}

// isSeveral reports whether a key is a collection of labels or positions.
func isSeveral(key frames.Value) bool {
	owner := frames.OwnerOf(key)
	return owner == Frame.Series || owner == "list" || owner == "pandas.RowIndex"
}

func locItem(c *frames.Call) frames.Value {
	key := c.Bound["key"]
	parts, isPair := key.Value.(frames.Tuple)
	if !isPair || len(parts) != 2 {
		return pickedBy(c, key.Value, c.FrameLike(labelled(c, key)))
	}
	s := labelled(c, frames.Argument{Value: parts[0], At: key.At})
	if s == nil {
		return nil
	}
	switch columns := parts[1].(type) {
	case frames.Constant:
		if name, ok := frames.AsText(columns); ok {
			return pickedBy(c, parts[0], seriesOf(c, s, name))
		}
	case *frames.List:
		return c.FrameLike(c.Pick(s, frames.Argument{Value: columns, At: key.At}))
	case *frames.Bounds:
		return asView(c, c.FrameLike(namedRange(c, s, columns)))
	}
	return nil
}

// positioned is the rows that a slice or a collection of positions picks.
func positioned(c *frames.Call, s *frames.Shape, key frames.Value) *frames.Shape {
	if _, isSlice := key.(*frames.Bounds); isSlice {
		return masked(c, s, frames.Argument{Value: key})
	}
	if !isSeveral(key) {
		return nil
	}
	c.ExposeValues(key)
	return s.Where(frames.UnknownColumns(nil), c.At).Subset()
}

func ilocItem(c *frames.Call) frames.Value {
	parts, isPair := c.Arg("position").(frames.Tuple)
	if _, isOne := frames.AsInt(c.Arg("position")); isOne {
		return rowOf(c, c.Shape())
	}
	if !isPair || len(parts) != 2 {
		return asView(c, c.FrameLike(positioned(c, c.Shape(), c.Arg("position"))))
	}
	s := positioned(c, c.Shape(), parts[0])
	if b, isSlice := parts[1].(*frames.Bounds); isSlice && b.Lower == nil && b.Upper == nil {
		return asView(c, c.FrameLike(s))
	}
	// In pandas 1, a merge with no rows moves its keys.
	names := frames.ColumnNames(c)
	if s == nil || names == nil || !c.KnowsOrder(s) || OlderThan(c, 2) {
		return nil
	}
	c.ReadShape(s) // Dropping any column would move the others.
	picked := namesAt(c, names, parts[1])
	if name, ok := frames.AsText(picked); ok {
		return asView(c, seriesOf(c, s, name))
	}
	return asView(c, c.FrameLike(c.Pick(s, frames.Argument{Value: picked, At: c.At})))
}

// rowOf is any one row of s. It has a frame of its own, which a change to the row makes unknown.
func rowOf(c *frames.Call, s *frames.Shape) frames.Value {
	return frames.View{Owner: "pandas.Row", Of: asView(c, c.NewFrame(Frame, s))}
}

func rowItem(c *frames.Call) frames.Value {
	s := c.Shape()
	name, ok := frames.AsText(c.Arg("key"))
	if !ok || c.Name == "__getattr__" && (!s.Has(name.Text) || seriesAttributes[name.Text] || c.Libraries.Reserves(Frame.Frame, name.Text)) {
		return nil
	}
	c.NoteScope(name.At, s)
	col := c.Lookup(s, name)
	// A row is a series of one type, so an integer stays one only among its like, or among objects.
	amongObjects := slices.ContainsFunc(s.Columns, func(other *frames.Column) bool { return other.Is(contract.String) })
	if !amongObjects && (s.Open || !frames.SameType(s.Columns...).Known()) && !col.Is(contract.Float64) {
		col = col.WithUnknownValues(frames.Because(c.At, "pandas gives all the values of a row one type"))
	}
	return element(c, col)
}

// element is any one value of a column, as Python sees it.
func element(c *frames.Call, col *frames.Column) frames.Value {
	item := frames.Rule{Gives: frames.SameAsInput, Nulls: frames.NoNewNulls}.Apply(c.Site(), col).Detached()
	item.Extent, item.Weak = frames.OneValue, true
	if mayHoldNaN(col) && col.Storage != frames.PlainStorage {
		item = item.WithNulls(facts.NullsUnknown, frames.Because(c.At, nanIsNull))
	}
	switch kind := col.Type.Kind; {
	case kind == contract.String, kind == contract.Float64:
	case item.Nulls == facts.NeverNull && (kind == contract.Int64 || kind == contract.Bool || kind.IsTemporal()):
	default:
		return frames.Unknown{Why: cmp.Or(col.Why, frames.Because(c.At, "the type that a value of %q has in Python is not known", col.Name))}
	}
	return frames.Scalar{Column: item}
}
