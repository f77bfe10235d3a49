package polars

import (
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/frames"
	"github.com/lakepact/lakepact/internal/analyzer/internal/frames/arrow"
	"github.com/lakepact/lakepact/internal/analyzer/internal/frames/pandas"
	"github.com/lakepact/lakepact/internal/analyzer/internal/pyconst"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
)

func defineFrames(reg *frames.Registry) {
	reg.Define("polars", map[string]frames.Operation{
		"DataFrame from_arrow from_pandas": {Params: "data schema * rechunk orient schema_overrides", Run: newFrame(Eager)},
		"LazyFrame":                        {Params: "data schema * orient schema_overrides", Run: newFrame(Lazy)},
		"concat":                           {Params: "items * how rechunk parallel strict", Run: concat},
		"select":                           {Params: "*rest **", Run: selectAlone},
		"from_dict":                        {Params: "data schema", Run: newFrame(Eager)},
	})
	reg.Define("polars.Frame", map[string]frames.Operation{
		"lazy":                              {Run: func(c *frames.Call) frames.Value { return c.NewFrame(Lazy, c.Shape()) }},
		"collect":                           {Params: "* engine streaming optimizations", Run: func(c *frames.Call) frames.Value { return c.NewFrame(Eager, c.Shape()) }},
		"to_arrow":                          {Params: "* compat_level", Run: func(c *frames.Call) frames.Value { return c.NewFrame(arrow.Table, c.Shape()) }},
		"to_pandas":                         {Params: "* use_pyarrow_extension_array", Run: toPandas},
		"clone rechunk cache shrink_to_fit": {Run: frames.Unchanged},
		"set_sorted": {Params: "*rest column descending nulls_last", Run: func(c *frames.Call) frames.Value {
			selection(c, c.Shape(), c.Given("column"))
			return frames.Unchanged(c)
		}},
		"pipe": {Params: "*rest **", Run: frames.Pipe},

		"columns":                {Params: frames.Property, Run: frames.ColumnNames},
		"__setattr__":            {Params: "name value", Run: setColumnNames},
		"schema":                 {Params: frames.Property, Run: arrow.SchemaView("polars.Schema")},
		"collect_schema":         {Run: arrow.SchemaView("polars.Schema")},
		"height":                 {Params: frames.Property, Run: frames.GivesRowCount},
		"shape":                  {Params: frames.Property, Run: frames.Dimensions},
		"width":                  {Params: frames.Property, Run: frames.Width},
		"is_empty":               {Run: frames.GivesFlag},
		"__getitem__ get_column": {Params: "name", Run: item},

		"select select_seq":             {Params: "*rest **", Run: selectColumns},
		"with_columns with_columns_seq": {Params: "*rest **", Run: withColumns},
		"with_row_index":                {Params: "name offset", Run: withRowIndex},
		"insert_column":                 {Params: "index column", Run: insertColumn},
		"drop":                          {Params: "*rest strict", Run: drop},
		"rename":                        {Params: "mapping * strict", Run: rename},

		"filter":           {Params: "*rest **", Run: filter},
		"remove":           {Params: "*rest", Run: removeRows},
		"drop_nans":        {Params: "subset", Run: dropNaNRows},
		"drop_nulls":       {Params: "subset", Run: dropNullRows},
		"sort":             {Params: "*rest by descending nulls_last maintain_order multithreaded", Run: sortRows},
		"unique":           {Params: "subset * keep maintain_order", Run: uniqueRows},
		"top_k bottom_k":   {Params: "k * by reverse", Run: topRows},
		"iter_slices":      {Params: "n_rows", Run: frames.InBatches},
		"head tail limit":  {Params: "n", Run: frames.FirstRows},
		"slice":            {Params: "offset length", Run: frames.SomeRows},
		"gather_every":     {Params: "n offset", Run: frames.SomeRows},
		"first last clear": {Run: func(c *frames.Call) frames.Value { return c.FrameLike(c.Shape().AtMost(pyconst.Int(1))) }},
		"reverse":          {Run: func(c *frames.Call) frames.Value { return c.FrameLike(c.Shape().Reordered()) }},
		"sample":           {Params: "n * fraction shuffle seed with_replacement", Run: sample},

		"group_by":         {Params: "*rest maintain_order **", Run: groupBy},
		"join":             {Params: "other on how * left_on right_on suffix coalesce nulls_equal join_nulls validate maintain_order", Run: join},
		"group_by_dynamic": {Params: "index_column * every period offset closed label group_by start_by include_boundaries", Run: groupByTime},
		"rolling":          {Params: "index_column * period offset closed group_by", Run: groupByTime},
		"join_asof":        {Params: "other * on left_on right_on by by_left by_right strategy tolerance suffix check_sortedness allow_exact_matches coalesce", Run: joinAsOf},
		"join_where":       {Params: "other *rest suffix", Run: joinWhere},
		"update":           {Params: "other on how * left_on right_on include_nulls", Run: update},
		"hstack":           {Params: "columns", Run: hstack},
		"extend":           {Params: "other", Run: extend},
		"vstack merge_sorted": {Params: "other key", Run: func(c *frames.Call) frames.Value {
			selection(c, c.Shape(), c.Given("key"))
			return stack(c, frames.Tuple{c.Self, c.Arg("other")}, frames.SameType)
		}},
	})
	reg.Define("polars.Schema", map[string]frames.Operation{"names": {Run: frames.ColumnNames}})
	reg.Define("polars.GroupBy", map[string]frames.Operation{
		"agg":       {Params: "*rest **", Run: func(c *frames.Call) frames.Value { return aggregate(c, outputsOf(c)) }},
		"len":       {Params: "name", Run: groupLen},
		"head tail": {Params: "n", Run: groupHead},
		"sum mean median min max first last n_unique all": {Run: groupEach},
		"quantile": {Params: "quantile interpolation", Run: groupEach},
	})
}

// item is a subscript: a name, a list of names, a slice of rows, or such a slice and then names.
func item(c *frames.Call) frames.Value {
	s, key := c.Shape(), c.Bound["name"]
	if pair, ok := key.Value.(frames.Tuple); ok && len(pair) == 2 {
		rows, isSlice := pair[0].(*frames.Bounds)
		if !isSlice {
			return nil
		}
		if rows.Lower != nil || rows.Upper != nil {
			s = s.Sampled()
		}
		key.Value = pair[1]
		if _, isSlice := key.Value.(*frames.Bounds); isSlice && c.KnowsOrder(s) {
			key.Value = c.CallOther(frames.Method{Self: frames.ColumnNames(c), Name: "__getitem__", At: c.At}, key)
		}
	} else if rows, ok := key.Value.(*frames.Bounds); ok && isScalarOrAbsent(rows.Lower) && isScalarOrAbsent(rows.Upper) {
		// A slice of names picks columns.
		if slices.ContainsFunc([]frames.Value{rows.Lower, rows.Upper}, func(v frames.Value) bool { return v != nil && !frames.AsScalar(v).Is(contract.Int64) }) {
			return nil
		}
		return frames.SomeRows(c)
	}
	if name, ok := frames.AsText(key.Value); ok {
		c.NoteScope(name.At, s)
		return c.NewSeries(Eager, c.Lookup(s, name), s.Rows)
	}
	if names, _ := frames.ItemsOf(key.Value); len(names) > 0 && frames.OwnerOf(key.Value) == "list" {
		return c.FrameLike(c.Pick(s, key))
	}
	return nil
}

func toPandas(c *frames.Call) frames.Value {
	backed, known := c.Flag("use_pyarrow_extension_array", false)
	if !known {
		return nil
	}
	s := c.Shape().Clone()
	s.IndexKind, s.HasMetadata = frames.CountedIndex, false
	return pandas.ConvertFrame(c, s, backed, false)
}

// output is an argument that makes columns.
type output struct {
	frames.Argument
	expr *frames.Expr
}

func outputsOf(c *frames.Call) []output {
	var all []output
	for _, arg := range slices.Concat(frames.Flatten(c.Rest), c.Keywords) {
		all = append(all, output{arg, columnOrValue(c, arg.Value)})
	}
	return all
}

// evaluate evaluates outputs. At says where each comes from.
func evaluate(st *frames.Stage, outputs []output) []*frames.Column {
	var all []*frames.Column
	for _, o := range outputs {
		columns := st.Run(o.expr)
		for _, col := range columns {
			col = withOwnType(col).Clone()
			if o.Name != "" {
				col = st.Named(col, o.Key)
			}
			if col.ID == 0 || col.Aliased || col.At.File == "" {
				col.At, col.Expr = o.At, diag.Location{}
				if _, isExpr := o.Value.(*frames.Expr); isExpr && len(columns) == 1 {
					col.Expr = o.Written
				}
			}
			all = append(all, col)
		}
	}
	return all
}

// storing is s with results added to it. One without a name may replace any column.
func storing(c *frames.Call, s *frames.Shape, results []*frames.Column) *frames.Shape {
	var named []*frames.Column
	for _, col := range results {
		why := anyUnnamed([]*frames.Column{col})
		switch {
		case why == nil:
			named = append(named, c.Stored(col, col.At))
		case !col.Optional:
			s = c.AllOverwritten(s, why).Opened(why)
		case s.Has(col.Name):
			s = s.With(c.Overwritten(s.Column(col.Name), why))
		default:
			s = s.Opened(why)
		}
	}
	c.NoteReplaced(s, named...)
	return s.With(named...)
}

// selectAlone is pl.select, which has no frame.
func selectAlone(c *frames.Call) frames.Value {
	if c.Keyword("eager") != nil {
		return nil
	}
	return c.CallOther(frames.Method{Self: c.NewFrame(Eager, frames.UnknownShape(c.Why())), Name: "select", At: c.At}, c.Args...)
}

func selectColumns(c *frames.Call) frames.Value {
	st, outputs, before := c.Stage(c.Shape()), outputsOf(c), c.Mark()
	results := evaluate(st, outputs)
	s := st.Shape.WithNoColumns()
	if !slices.ContainsFunc(results, func(col *frames.Column) bool { return col.Extent == frames.PerRow }) {
		// With nothing to broadcast to, an aggregate gives a row even for an empty frame.
		c.Retract(before)
		st.MayBeEmpty = true
		results = evaluate(st, outputs)
		s.Rows = c.Selected(st.Shape, results)
	} else if slices.ContainsFunc(results, mayAddRows) {
		return c.FrameLike(storing(c, s, results).WithoutKeys())
	}
	return c.FrameLike(storing(c, s, results))
}

func withColumns(c *frames.Call) frames.Value {
	return c.FrameLike(storing(c, c.Shape(), evaluate(c.Stage(c.Shape()), outputsOf(c))))
}

func withRowIndex(c *frames.Call) frames.Value {
	index, ok := c.MadeColumn("name", "index", contract.UInt32)
	if !ok {
		return nil
	}
	offset, _ := frames.AsInt(c.Arg("offset"))
	index.Values = frames.Counted(int64(offset))
	index = c.Stored(c.Stage(c.Shape()).Numbered(index, offset), c.At)
	return c.FrameLike(c.Shape().WithColumns(slices.Concat([]*frames.Column{index}, c.Shape().Columns)).Distinct(c.At))
}

// selection finds the columns that arguments name, and reports whether it found them all.
func selection(c *frames.Call, s *frames.Shape, args []frames.Argument) ([]*frames.Column, bool) {
	found := c.Stage(s).RunAll(columnsOrValues(c, args))
	return found, !slices.ContainsFunc(found, func(col *frames.Column) bool {
		return col.Unnamed || col.Aliased || col.Extent == frames.OneValue || col.ID == 0 && len(col.Mentions) > 0
	})
}

func drop(c *frames.Call) frames.Value {
	s := c.Shape()
	var found []*frames.Column
	names, ok := frames.TextsOf(frames.ValuesOf(frames.Flatten(c.Rest)))
	if c.FlagIs("strict", true, true) {
		found, _ = selection(c, s, c.Rest)
	} else if ok && !slices.ContainsFunc(names, isSeveral) {
		return c.FrameLike(c.Drop(s, names, false))
	} else {
		found = c.Stage(s).Run(selectorOf(c.Rest).expr(c.At, false))
	}
	for _, col := range found {
		switch {
		case col.Unnamed && !col.Optional, col.Aliased, col.ID == 0 && len(col.Mentions) > 0:
			return c.UnknownLike()
		case col.Unnamed && col.Name != "":
			s = s.Opened(col.Why)
		}
	}
	return c.FrameLike(s.Without(frames.NamesOf(found)...))
}

// insertColumn changes its frame, and returns it.
func insertColumn(c *frames.Call) frames.Value {
	s := c.Shape()
	i, ok := frames.AsInt(c.Arg("index"))
	added := evaluate(c.Stage(s), []output{{c.Bound["column"], columnOrValue(c, c.Arg("column"))}})
	if !ok || i < 0 || i > len(s.Columns) || s.Open || len(added) != 1 || added[0].Unnamed {
		return nil
	}
	c.SetShape(s.WithColumns(slices.Insert(slices.Clone(s.Columns), i, c.Stored(added[0], added[0].At))).Distinct(c.At))
	return c.Self
}

func rename(c *frames.Call) frames.Value {
	return c.FrameLike(c.Rename(c.Shape(), c.Arg("mapping"), c.FlagIs("strict", true, true)))
}

func anyUnnamed(columns []*frames.Column) *facts.Cause {
	if i := slices.IndexFunc(columns, func(c *frames.Column) bool { return c.Unnamed }); i >= 0 {
		if columns[i].Why != nil {
			return columns[i].Why
		}
		return frames.Because(columns[i].At, "the name of this column is not known")
	}
	return nil
}

// setColumnNames is an assignment to columns, which a lazy frame does not allow.
func setColumnNames(c *frames.Call) frames.Value {
	if c.Frame().Kind.Lazy || !frames.Identical(c.Arg("name"), pyconst.String("columns")) {
		return nil
	}
	return c.SetShape(c.Retitle(c.Shape(), c.Arg("value")))
}
