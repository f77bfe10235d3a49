package arrow

import (
	"slices"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/frames"
	"github.com/lakepact/lakepact/internal/analyzer/internal/pyconst"
)

func defineTables(reg *frames.Registry) {
	reg.Define("pyarrow", map[string]frames.Operation{
		"table Table.from_arrays record_batch RecordBatch.from_arrays":                        {Params: "data names * schema", Run: newTable},
		"Table.from_pydict Table.from_pylist RecordBatch.from_pydict RecordBatch.from_pylist": {Params: "data schema", Run: newTable},
		"concat_tables": {Params: "tables * promote_options", Run: concatTables},
	})
	reg.Define("pyarrow.RecordBatchReader", map[string]frames.Operation{
		"read_all": {Run: func(c *frames.Call) frames.Value {
			return c.NewFrame(Table, relabelled(c.Shape().Reordered(), c.Shape()))
		}},
	})
	reg.Define("pyarrow.Schema", map[string]frames.Operation{
		"names": {Params: frames.Property, Run: frames.ColumnNames},
		"get_field_index": {Params: "name", Run: func(c *frames.Call) frames.Value {
			if name, ok := frames.AsText(c.Arg("name")); ok {
				return pyconst.Int(c.Shape().Position(name.Text))
			}
			return nil
		}},
	})
	reg.Define("pyarrow.Table", map[string]frames.Operation{
		"column_names":       {Params: frames.Property, Run: frames.ColumnNames},
		"schema":             {Params: frames.Property, Run: SchemaView("pyarrow.Schema")},
		"num_rows":           {Params: frames.Property, Run: frames.GivesRowCount},
		"num_columns":        {Params: frames.Property, Run: frames.Width},
		"shape":              {Params: frames.Property, Run: frames.Dimensions},
		"__getitem__ column": {Params: "name", Run: column},
		"combine_chunks":     {Run: frames.Unchanged},
		"to_batches":         {Params: "max_chunksize", Run: frames.InBatches},
		"to_reader":          {Params: "max_chunksize", Run: func(c *frames.Call) frames.Value { return c.NewFrame(Reader, c.Shape()) }},

		"select":            {Params: "columns", Run: selectColumns},
		"remove_column":     {Params: "i", Run: removeColumn},
		"drop drop_columns": {Params: "columns", Run: drop},
		"rename_columns":    {Params: "names", Run: rename},
		"append_column":     {Params: "field_ column", Run: placeColumn(0)},
		"add_column":        {Params: "i field_ column", Run: placeColumn(0)},
		"set_column":        {Params: "i field_ column", Run: placeColumn(1)},
		"cast":              {Params: "target_schema", Run: func(c *frames.Call) frames.Value { return c.FrameLike(Conform(c, c.Shape(), c.Arg("target_schema"))) }},

		"filter": {Params: "mask", Run: filter},
		"drop_null": {Run: func(c *frames.Call) frames.Value {
			c.ReadShape(c.Shape())
			return rows(c, c.Shape().WithoutNulls(c.Shape().Columns))
		}},
		"sort_by":  {Params: "sorting * null_placement", Run: sort},
		"slice":    {Params: "offset length", Run: func(c *frames.Call) frames.Value { return rows(c, c.Shape().AtMost(c.Arg("length"))) }},
		"group_by": {Params: "keys use_threads", Run: groupBy},
		"join":     {Params: "right_table keys right_keys join_type left_suffix right_suffix coalesce_keys use_threads", Run: join},
	})
	reg.Define("pyarrow.TableGroupBy", map[string]frames.Operation{"aggregate": {Params: "aggregations", Run: aggregate}})
}

// relabelled is s with the pandas metadata of the table that it came from.
func relabelled(s *frames.Shape, from *frames.Shape) *frames.Shape {
	if from.HasMetadata {
		return s
	}
	t := s.Clone()
	t.IndexKind = frames.CountedIndex
	return t
}

func rows(c *frames.Call, s *frames.Shape) frames.Value { return c.FrameLike(relabelled(s, c.Shape())) }

func newTable(c *frames.Call) frames.Value {
	data, array := c.Arg("data"), func(v frames.Value) *frames.Column { return arrayOf(c, v) }
	s := c.FromDict(c.ByColumn(data, false), array)
	if names, ok := frames.ItemsOf(c.Arg("names")); ok {
		if arrays, ok := frames.ItemsOf(data); ok && len(arrays) == len(names) && !frames.DoubtsOrder(data, c.Arg("names")) {
			s = c.FromDict(c.NewDict(&frames.Entries{Keys: names, Values: arrays}), array)
		}
	}
	if given, ok := c.ThroughArrow(data); ok {
		s = given
	}
	if s == nil {
		c.Expose(c.Values()...)
		s = frames.UnknownShape(c.Why())
	}
	if !frames.IsAbsent(c.Arg("schema")) {
		s = Conform(c, s, c.Arg("schema"))
	}
	return c.NewFrame(Table, s)
}

// Conform picks and casts the columns that a schema lists.
func Conform(c *frames.Call, s *frames.Shape, to frames.Value) *frames.Shape {
	target, ok := to.(*schema)
	if !ok {
		c.ReadShape(s)
		return frames.UnknownShape(frames.Reason(to, c.At, "the schema given to %s is not known", c.Title()))
	}
	t := s.WithNoColumns()
	for _, f := range target.fields {
		col := c.Lookup(s.Opened(frames.Because(c.At, "the values given to %s are not followed", c.Title())), f.name)
		t.Columns = append(t.Columns, c.Stored(frames.Converted(col, f.t.Type, c.Site()).CastFrom(col), f.name.At))
	}
	return t.Distinct(c.At)
}

func concatTables(c *frames.Call) frames.Value {
	if parts, ok := frames.FramesArg(c.Arg("tables"), Table); ok {
		s := c.Stack(parts, frames.SameType)
		s.IndexKind = parts[0].IndexKind
		return c.NewFrame(Table, s)
	}
	return nil
}

func column(c *frames.Call) frames.Value {
	s := c.Shape()
	if bounds, isSlice := c.Arg("name").(*frames.Bounds); isSlice && c.Name == "__getitem__" {
		c.ExposeValues(bounds.Lower, bounds.Upper)
		return rows(c, s.Sampled())
	}
	name, ok := frames.AsText(nameAt(c, c.Arg("name")))
	if !ok {
		return nil
	}
	c.NoteScope(name.At, s)
	return c.NewSeries(Table, c.Lookup(s, name), s.Rows)
}

// nameAt gives the name of the column at a position, and leaves any other value as it is.
func nameAt(c *frames.Call, v frames.Value) frames.Value {
	s := c.Shape()
	if i, ok := frames.AsInt(v); ok && c.KnowsOrder(s) && 0 <= i && i < len(s.Columns) {
		return pyconst.String(s.Columns[i].Name)
	}
	return v
}

func selectColumns(c *frames.Call) frames.Value {
	columns := c.Bound["columns"]
	if all, ok := frames.ItemsOf(columns.Value); ok {
		names := make(frames.Tuple, len(all))
		for i, item := range all {
			names[i] = nameAt(c, item)
		}
		columns.Value = names
	}
	return c.FrameLike(c.Pick(c.Shape(), columns))
}

func removeColumn(c *frames.Call) frames.Value {
	if name, ok := frames.AsText(nameAt(c, c.Arg("i"))); ok {
		return c.FrameLike(c.Shape().Without(name.Text))
	}
	return nil
}

func drop(c *frames.Call) frames.Value {
	if names, ok := frames.TextsOf(c.Arg("columns")); ok {
		return c.FrameLike(c.Drop(c.Shape(), names, true))
	}
	return nil
}

func rename(c *frames.Call) frames.Value {
	if _, isDict := frames.EntriesOf(c.Arg("names")); isDict {
		return c.FrameLike(c.Rename(c.Shape(), c.Arg("names"), true))
	}
	return c.FrameLike(c.Retitle(c.Shape(), c.Arg("names")))
}

// placeColumn puts a column in at a position, or at the end, in place of this many.
func placeColumn(replaced int) func(*frames.Call) frames.Value {
	return func(c *frames.Call) frames.Value {
		s := c.Shape()
		name, ok := frames.AsText(c.Arg("field_"))
		if f, isField := c.Arg("field_").(*field); isField {
			name, ok = f.name, true
		}
		i, isInt := frames.AsInt(c.Arg("i"))
		if c.Arg("i") == nil {
			i, isInt = len(s.Columns), true
		} else if s.Open {
			return nil
		}
		if !ok || !isInt || i < 0 || i+replaced > len(s.Columns) {
			return nil
		}
		// A list here is one of chunks.
		col := frames.UnknownColumn("", frames.Reason(c.Arg("column"), c.Bound["column"].At, "the values of this column are not followed"))
		if given, isSeries := c.Arg("column").(*frames.Series); isSeries {
			col = arrayOf(c, given).Detached()
			if given.Kind == Table && given.Rows == s.Rows {
				col = col.Holding(given.Column())
			}
		} else if chunks, _ := frames.ItemsOf(c.Arg("column")); len(chunks) == 1 && frames.OwnerOf(c.Arg("field_")) == "str" {
			col = arrayOf(c, chunks[0]).Detached()
		}
		added := c.Stored(c.Named(col, name), c.Parens)
		return c.FrameLike(s.WithColumns(slices.Replace(slices.Clone(s.Columns), i, i+replaced, added)).Distinct(c.At))
	}
}

func filter(c *frames.Call) frames.Value {
	s := c.Shape()
	for _, condition := range c.Stage(s).Run(c.Operand(Table, c.Arg("mask"))) {
		if !condition.Traced {
			c.ReadShape(s)
		}
		s = s.Where(condition, c.Parens)
	}
	return rows(c, s)
}

func sort(c *frames.Call) frames.Value {
	keys, ok := frames.ItemsOf(c.Arg("sorting"))
	if !ok {
		keys = frames.Tuple{c.Arg("sorting")}
	}
	for _, key := range keys {
		if pair, ok := frames.ItemsOf(key); ok && len(pair) > 0 {
			key = pair[0]
		}
		if name, ok := frames.AsText(key); ok && !strings.HasPrefix(name.Text, ".") {
			c.Lookup(c.Shape(), name)
		} else {
			c.ReadShape(c.Shape())
		}
	}
	return rows(c, c.Shape().Reordered())
}

func groupBy(c *frames.Call) frames.Value {
	if keys, ok := frames.TextsOf(c.Arg("keys")); ok {
		return frames.View{Owner: "pyarrow.TableGroupBy", Of: c.Self, Detail: keys}
	}
	return nil
}

func aggregate(c *frames.Call) frames.Value {
	from, s := c.Shape(), frames.NewShape()
	c.NoteScope(c.Parens, from)
	keys := c.Self.(frames.View).Detail.([]frames.Constant)
	st := c.Stage(from)
	for _, key := range keys {
		st.Groups = append(st.Groups, c.Lookup(from, key))
	}
	groups := c.Group(from, st.Groups)
	s.Rows = groups.Rows
	for i, key := range groups.Keys {
		s.Columns = append(s.Columns, c.Stored(key, keys[i].At))
	}
	all, ok := frames.ItemsOf(c.Arg("aggregations"))
	for _, item := range all {
		col := aggregation(c, st, groups, item)
		if col == nil {
			return nil
		}
		s.Columns = append(s.Columns, col)
	}
	if !ok {
		return nil
	}
	return c.FrameLike(s.Distinct(c.At))
}

// aggregation is the column for one (column, function, options) of a group_by.
func aggregation(c *frames.Call, st *frames.Stage, groups frames.Groups, item frames.Value) *frames.Column {
	parts, ok := frames.ItemsOf(item)
	if !ok || len(parts) < 2 {
		return nil
	}
	function, ok := frames.AsText(parts[1])
	name, isName := frames.AsText(parts[0])
	result := frames.ScalarOf(contract.Of(contract.Int64)).Column
	switch {
	case ok && function.Text == "count_all":
		result.Name, result.Values = function.Text, frames.Site{MayBeEmpty: len(st.Groups) == 0}.RowCount(true)
	case !ok || !isName || strings.HasPrefix(function.Text, "hash_"):
		return nil
	default:
		r := aggregates[function.Text]
		if function.Text == "list" || function.Text == "distinct" {
			r = frames.Rule{Gives: frames.ListOf, Nulls: frames.NeverNull}
		}
		if function.Text == "list" {
			r.Values = frames.Gathers
		}
		if len(parts) > 2 {
			r.Values = nil // Its options may count nulls, or give zero for no rows.
		}
		if len(parts) > 2 && r.Nulls != frames.NeverNull {
			r.Nulls = frames.UnknownNulls
		}
		r.Reach = frames.Aggregate
		at, col := frames.Site{Title: function.Text, At: function.At, MayBeEmpty: len(st.Groups) == 0}, c.Lookup(st.Shape, name)
		st.NoteAggregate(function.Text, at, col)
		result = r.Apply(at, col)
		result.Name, result.Label = name.Text+"_"+function.Text, nil
	}
	return c.Stored(groups.Aggregated(result), function.At)
}

func join(c *frames.Call) frames.Value {
	right, ok := frames.FrameArg(c.Arg("right_table"), Table)
	if !ok {
		return nil
	}
	j, rightNames := frames.Join{Left: c.Shape(), Right: right}, c.Arg("right_keys")
	if frames.IsAbsent(rightNames) {
		rightNames = c.Arg("keys")
		defer c.NoteSharedScope("keys", j.Left, right)()
	}
	c.NoteScope(c.Bound["right_keys"].At, right)
	leftKeys, okLeft := c.LookupAll(j.Left, c.Arg("keys"))
	rightKeys, okRight := c.LookupAll(right, rightNames)
	j.LeftKeys, j.RightKeys = leftKeys, rightKeys
	how, _ := c.Option("join_type", "left outer")
	if !okLeft || !okRight || len(leftKeys) != len(rightKeys) {
		return nil
	}
	if how == "left semi" || how == "left anti" {
		j.KeepsLeft, j.Match = how == "left anti", frames.LeftOnly
		kept, _ := c.JoinSides(j)
		return c.FrameLike(frames.Beside(kept, kept.WithNoColumns()))
	}
	if !j.SetKind(strings.TrimSuffix(how, " outer")) {
		return nil
	}
	return c.FrameLike(beside(c, j))
}

func beside(c *frames.Call, j frames.Join) *frames.Shape {
	leftSuffix, okLeft := c.Option("left_suffix", "")
	rightSuffix, okRight := c.Option("right_suffix", "")
	coalesce, known := c.Flag("coalesce_keys", true)
	if !okLeft || !okRight || !known || (j.Left.Open || j.Right.Open) && leftSuffix+rightSuffix != "" {
		return nil
	}
	left, right := c.JoinSides(j)
	switch {
	case !coalesce:
	case j.KeepsRight && !j.KeepsLeft:
		left = left.Without(frames.NamesOf(j.LeftKeys)...)
	default:
		right = right.Without(frames.NamesOf(j.RightKeys)...)
		for i, key := range j.LeftKeys {
			if j.KeepsRight && right.Has(key.Name) {
				return nil
			} else if j.KeepsRight {
				left = left.With(c.MergedKey(j, i))
			}
		}
	}
	return frames.Beside(c.Suffixed(left, right, leftSuffix), c.Suffixed(right, left, rightSuffix)).Distinct(c.At)
}

// SchemaView is the row that gives a frame's schema, whose methods are the rows of owner.
func SchemaView(owner string) func(*frames.Call) frames.Value {
	return func(c *frames.Call) frames.Value {
		listed := frames.ColumnNames(c)
		names, ok := frames.ItemsOf(listed)
		if !ok {
			return nil
		}
		c.Flush(c.Shape())
		return frames.View{Owner: owner, Of: c.NewFrame(Table, c.Shape()), Detail: names, Order: frames.OrderOf(listed)}
	}
}
