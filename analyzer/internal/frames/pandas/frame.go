package pandas

import (
	"slices"
	"strings"

	"github.com/lakepact/lakepact/analyzer/internal/frames"
	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/facts"
)

func defineFrames(reg *frames.Registry) {
	reg.Define("pandas", map[string]frames.Operation{
		"DataFrame":  {Params: "data * columns", Run: newPandas},
		"merge":      {Params: "left right " + mergeParams, Run: func(c *frames.Call) frames.Value { return merge(c, c.Arg("left")) }},
		"concat":     {Params: "objs * ignore_index sort", Run: concat},
		"merge_asof": {Params: "left right on * by suffixes tolerance allow_exact_matches direction", Run: mergeAsOf},
	})
	reg.Define("pandas.Index", map[string]frames.Operation{
		"tolist to_list": {Run: func(c *frames.Call) frames.Value { return c.NewList(c.Self.(frames.View).Detail.(frames.Tuple)) }},
		"str": {Params: frames.Property, Run: func(c *frames.Call) frames.Value {
			return frames.View{Owner: "pandas.Index.str", Of: nil, Detail: c.Self.(frames.View).Detail}
		}},
		"str.lower str.upper str.strip str.replace": {Params: "old new", Run: respellIndex},
	})
	reg.Define("pandas.Frame", map[string]frames.Operation{
		"columns":     {Params: frames.Property, Run: columnIndex},
		"shape":       {Params: frames.Property, Run: frames.Dimensions},
		"empty":       {Params: frames.Property, Run: frames.GivesFlag},
		"loc":         {Params: frames.Property, Run: func(c *frames.Call) frames.Value { return frames.View{Owner: "pandas.Loc", Of: c.Self} }},
		"__getattr__": {Params: "name", Run: attribute},
		"__getitem__": {Params: "key", Run: item},
		"__setitem__": {Params: "key value", Run: setItem},
		"__setattr__": {Params: "name value", Run: setColumnNames},
		"__delitem__": {Params: "key", Run: deleteColumn},
		"insert":      {Params: "loc column value", Run: insertColumn},
		"copy":        {Run: frames.Unchanged},
		"pipe":        {Params: "*rest **", Run: pipeCopy},

		"assign":      {Params: "**", Run: assignColumns},
		"rename":      {Params: "* columns inplace errors", Run: inPlace(rename)},
		"drop":        {Params: "labels * axis columns inplace errors", Run: inPlace(dropColumns)},
		"astype":      {Params: "dtype", Run: astypeFrame},
		"fillna":      {Params: "value * inplace", Run: inPlace(fillFrame)},
		"round":       {Params: "decimals", Run: round},
		"reset_index": {Params: "* drop inplace", Run: inPlace(resetOrDropIndex)},
		"set_index":   {Params: "keys * inplace", Run: inPlace(setIndex)},

		"dropna":             {Params: "* subset how inplace ignore_index", Run: inPlace(dropna)},
		"query":              {Params: "expr * inplace", Run: inPlace(queryRows)},
		"sort_values":        {Params: "by * ascending kind na_position inplace ignore_index", Run: inPlace(sortRows)},
		"drop_duplicates":    {Params: "subset * keep inplace ignore_index", Run: inPlace(dropDuplicates)},
		"duplicated":         {Params: "subset keep", Run: duplicated},
		"nlargest nsmallest": {Params: "n columns keep", Run: inPlace(topRows)},
		"sort_index":         {Params: "* ascending inplace ignore_index", Run: inPlace(func(c *frames.Call) *frames.Shape { return c.Shape().Reordered() })},
		"head tail":          {Params: "n", Run: func(c *frames.Call) frames.Value { return asView(c, frames.FirstRows(c)) }},
		"sample":             {Params: "n frac * random_state", Run: frames.SomeRows},

		"merge":   {Params: "right " + mergeParams, Run: func(c *frames.Call) frames.Value { return merge(c, c.Self) }},
		"groupby": {Params: "by * as_index sort dropna observed", Run: groupBy},

		"value_counts": {Params: "subset * sort ascending", Run: countRows},
		"explode":      {Params: "column ignore_index", Run: inPlace(explode)},
		"melt":         {Params: "id_vars value_vars var_name value_name", Run: melt},
		"pivot":        {Params: "* columns index values", Run: pivot},
		"pivot_table":  {Params: "values index columns aggfunc fill_value", Run: pivot},
	})
	reg.Define("pandas.Loc", map[string]frames.Operation{"__getitem__": {Params: "key", Run: locItem}, "__setitem__": {Params: "key value", Run: locSetItem}})
}

// inPlace is the row of a method that takes inplace, and perhaps ignore_index.
func inPlace(change func(*frames.Call) *frames.Shape) func(*frames.Call) frames.Value {
	return func(c *frames.Call) frames.Value {
		itself, known := c.Flag("inplace", false)
		recount, sure := c.Flag("ignore_index", false)
		if !known || !sure {
			return nil
		}
		s := change(c)
		if s != nil && recount {
			s = withFreshIndex(s)
		}
		if s == nil || !itself {
			return c.FrameLike(s)
		}
		return c.SetShape(s)
	}
}

// withFreshIndex is s with a fresh index.
func withFreshIndex(s *frames.Shape) *frames.Shape {
	t := s.Clone()
	t.IndexKind, t.Index = frames.CountedIndex, nil
	if s.IndexKind != frames.CountedIndex {
		t.Rows = s.Realigned()
	}
	return t
}

func newPandas(c *frames.Call) frames.Value {
	if !frames.IsAbsent(c.Arg("columns")) {
		return fromData(c)
	}
	if s, ok := frames.FrameArg(c.Arg("data"), Frame); ok {
		// Older pandas shares the columns between the two.
		copied := c.NewFrame(Frame, s)
		copied.MayBe(&c.Arg("data").(*frames.Frame).Cell)
		return copied
	}
	var shared *frames.Series
	s := c.FromDict(c.ByColumn(c.Arg("data"), false), func(v frames.Value) *frames.Column {
		if given, ok := v.(*frames.Series); ok && shared == nil {
			shared = given
		} else if ok && given.Rows != shared.Rows {
			shared = &frames.Series{}
		}
		return values(c, v, shared)
	})
	if s == nil || shared != nil && shared.Rows == nil {
		return nil
	}
	if shared != nil {
		s.Rows, s.IndexKind = shared.Rows, frames.UnknownIndex
		if shared.Owner != nil && shared.Owner.Shape().Rows == shared.Rows {
			s.IndexKind, s.Index = shared.Owner.Shape().IndexKind, shared.Owner.Shape().Index
		}
		s = explained(s, frames.Because(c.At, "the index of this frame is not known"))
	}
	return c.NewFrame(Frame, s)
}

// explained records why s would be open, if its index turns out to matter.
func explained(s *frames.Shape, why *facts.Cause) *frames.Shape {
	t := s.Opened(why)
	t.Open = s.Open
	return t
}

// values is the column that pandas makes of a list, a scalar or a series like shared.
func values(c *frames.Call, v frames.Value, shared *frames.Series) *frames.Column {
	if _, isList := v.(*frames.List); !isList {
		if shared == nil {
			return aligned(c, v, nil)
		}
		return aligned(c, v, shared.Rows)
	}
	col := c.FromList(v)
	col.Storage = frames.PlainStorage
	if kind := col.Type.Kind; kind != contract.String && kind != contract.Bool && !frames.IsWide(kind) || mayHoldNaN(col) {
		return col.WithUnknownValues(frames.Because(c.At, "the type that pandas gives these values is not known"))
	}
	return asNumPyStores(col, c.At)
}

func seriesOf(c *frames.Call, s *frames.Shape, name frames.Constant) frames.Value {
	c.NoteScope(name.At, s)
	result := c.NewSeries(Frame, c.Lookup(s, name), s.Rows)
	result.Owner = c.Frame()
	if s.IndexKind == frames.KeyedIndex {
		result.Index = s.Index
	}
	return result
}

func attribute(c *frames.Call) frames.Value {
	name, _ := frames.AsText(c.Arg("name"))
	if !c.Shape().Has(name.Text) || frames.InPlaceMethods[name.Text] {
		return nil
	}
	return asView(c, seriesOf(c, c.Shape(), name))
}

func item(c *frames.Call) frames.Value {
	key := c.Bound["key"]
	if name, ok := frames.AsText(key.Value); ok {
		return asView(c, seriesOf(c, c.Shape(), name))
	}
	if _, isList := key.Value.(*frames.List); isList {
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

func locItem(c *frames.Call) frames.Value {
	key := c.Bound["key"]
	parts, isPair := key.Value.(frames.Tuple)
	if !isPair || len(parts) != 2 {
		return pickedBy(c, key.Value, c.FrameLike(masked(c, c.Shape(), key)))
	}
	s := masked(c, c.Shape(), frames.Argument{Value: parts[0], At: key.At})
	if name, ok := frames.AsText(parts[1]); ok && s != nil {
		return pickedBy(c, parts[0], seriesOf(c, s, name))
	}
	if _, isList := parts[1].(*frames.List); !isList || s == nil {
		return nil
	}
	return c.FrameLike(c.Pick(s, frames.Argument{Value: parts[1], At: key.At}))
}

func rename(c *frames.Call) *frames.Shape {
	errors, _ := c.Option("errors", "ignore")
	return c.Rename(c.Shape(), c.Arg("columns"), errors == "raise")
}

func dropColumns(c *frames.Call) *frames.Shape {
	what := c.Arg("columns")
	if axis, _ := c.Option("axis", "0"); axis == "1" || axis == "columns" && frames.IsAbsent(what) {
		what = c.Arg("labels")
	}
	names, ok := frames.TextsOf(what)
	errors, _ := c.Option("errors", "raise")
	if !ok {
		return nil
	}
	return c.Drop(c.Shape(), names, errors == "raise")
}

// perColumn reads an argument that is one value for all columns or a dictionary of them.
func perColumn(c *frames.Call, arg frames.Value, strict bool, change func(*frames.Column, frames.Value) *frames.Column) *frames.Shape {
	s := c.Shape()
	apply := func(col *frames.Column, v frames.Value) *frames.Column {
		changed := inAnyUnit(c, asNumPyStores(change(col, v), c.At)).Clone()
		changed.Name, changed.Label, changed.Unnamed = col.Name, col.Label, false
		return c.Stored(changed, c.Parens)
	}
	mapping, isDict := frames.EntriesOf(arg)
	names, ok := frames.TextsOf(arg)
	if _, isScalar := arg.(frames.Constant); !isDict && (isScalar || frames.OwnerOf(arg) != "object" && frames.AsScalar(arg) != nil || typeOf(arg).Known()) {
		return s.MapColumns(func(col *frames.Column) *frames.Column { return apply(col.AsOperand(), arg) })
	}
	if !isDict || !ok {
		return nil
	}
	var changed []*frames.Column
	for i, name := range names {
		if strict || s.Has(name.Text) {
			changed = append(changed, apply(c.Lookup(s, name), mapping.Values[i]))
		}
	}
	return s.With(changed...)
}

func astypeFrame(c *frames.Call) frames.Value {
	return c.FrameLike(perColumn(c, c.Arg("dtype"), true, func(col *frames.Column, t frames.Value) *frames.Column { return astype(col, typeOf(t), c.Site()) }))
}

func fillFrame(c *frames.Call) *frames.Shape {
	if c.FlagIs("inplace", true, false) {
		c.Overwrite(c.Self, frames.Because(c.At, "before pandas 3, this also changes the views of its frame"))
	}
	return perColumn(c, c.Arg("value"), false, func(col *frames.Column, fill frames.Value) *frames.Column {
		if col.Nulls == facts.NeverNull && !mayHoldNaN(col) {
			return col
		}
		checkFiller(c, col, fill)
		return fillNulls(c.Site(), []*frames.Column{col, aligned(c, fill, c.Shape().Rows)})
	})
}

func round(c *frames.Call) frames.Value {
	return c.FrameLike(c.Shape().MapColumns(func(col *frames.Column) *frames.Column {
		if kind := col.Type.Kind; !kind.IsNumber() && kind != contract.Unknown {
			return col
		}
		rounded := c.Stored(frames.Rule{Gives: frames.SameIf(frames.IsPlainNumber), Nulls: frames.NoNewNulls}.Apply(c.Site(), col), col.At)
		if n, known := frames.AsInt(c.Arg("decimals")); col.Type.Kind.IsInteger() && (known && n >= 0 || c.Arg("decimals") == nil) {
			return rounded.Holding(col)
		}
		return rounded
	}))
}

func resetOrDropIndex(c *frames.Call) *frames.Shape {
	drop, known := c.Flag("drop", false)
	switch {
	case !known:
		return nil
	case drop:
		return withFreshIndex(c.Shape())
	}
	return resetIndex(c, c.Shape())
}

func resetIndex(c *frames.Call, s *frames.Shape) *frames.Shape {
	index := s.Index
	if s.IndexKind == frames.UnknownIndex || s.IndexKind != frames.KeyedIndex && (s.Open || s.Has("index")) {
		return withFreshIndex(s).Opened(frames.Because(c.At, "the index of this frame is not known"))
	}
	if s.IndexKind != frames.KeyedIndex {
		position, _ := c.MadeColumn("", "index", contract.Int64)
		if s.IndexKind == frames.CountedIndex {
			position = c.Stored(c.Stage(s).Numbered(position, 0), c.At)
		}
		index = []*frames.Column{position}
	}
	return withFreshIndex(s).WithColumns(slices.Concat(index, s.Columns)).Distinct(c.At)
}

func setIndex(c *frames.Call) *frames.Shape {
	keys, ok := c.LookupAll(c.Shape(), c.Arg("keys"))
	if !ok || len(keys) == 0 {
		return nil
	}
	s := c.Shape().Without(frames.NamesOf(keys)...)
	s.IndexKind, s.Rows = frames.KeyedIndex, c.Shape().Realigned()
	s.Index = frames.MapColumns(keys, func(given *frames.Column) *frames.Column {
		key := given
		if key.Storage != frames.ArrowStorage && key.Type.Kind.IsInteger() && !key.Is(contract.Int64) {
			key = key.WithType(contract.Type{}, frames.Because(c.At, "pandas may keep evenly spaced integers as a range of 64 bits"))
		}
		return c.Renewed(asLevel(c, key)).Holding(given)
	})
	return s
}

func dropna(c *frames.Call) *frames.Shape {
	s := c.Shape()
	columns, ok := c.LookupAll(s, c.Arg("subset"))
	if frames.IsAbsent(c.Arg("subset")) {
		columns, ok = s.Columns, true
		c.ReadShape(s)
	}
	if how, _ := c.Option("how", "any"); !ok || how != "any" {
		c.ReadShape(s)
		return s.Where(frames.UnknownColumns(nil), c.Parens)
	}
	return s.WithoutNulls(columns)
}

// queryRows knows only that the columns named in the text are restricted.
func queryRows(c *frames.Call) *frames.Shape {
	query, known := frames.AsText(c.Arg("expr"))
	checkQuery(c, query)
	why := frames.Because(c.Parens, "what a query() proves is not followed")
	return queried(c.Shape(), query, known).MapColumns(func(col *frames.Column) *frames.Column {
		if known && !strings.Contains(query.Text, col.Name) {
			return col
		}
		c.Read(col)
		return col.Filtered(why)
	})
}

func columnIndex(c *frames.Call) frames.Value {
	if names, ok := frames.ItemsOf(frames.ColumnNames(c)); ok {
		return frames.View{Owner: "pandas.Index", Of: c.Self, Detail: names}
	}
	return nil
}

// pipeCopy allows for both versions: newer pandas passes a copy, and older pandas the frame itself.
func pipeCopy(c *frames.Call) frames.Value {
	copied := c.NewFrame(Frame, c.Shape())
	copied.MayBe(&c.Frame().Cell)
	piped := *c
	piped.Self = copied
	return frames.Pipe(&piped)
}
