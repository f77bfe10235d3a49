package polars

import (
	"slices"

	"github.com/lakepact/lakepact/analyzer/internal/frames"
	"github.com/lakepact/lakepact/analyzer/internal/frames/arrow"
	"github.com/lakepact/lakepact/analyzer/internal/frames/pandas"
	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
)

func defineFrames(reg *frames.Registry) {
	reg.Define("polars", map[string]frames.Operation{
		"DataFrame from_arrow from_pandas": {Params: "data schema * rechunk orient", Run: newPolars(Eager)},
		"LazyFrame":                        {Params: "data schema * orient", Run: newPolars(Lazy)},
		"concat":                           {Params: "items * how rechunk", Run: concat},
	})
	reg.Define("polars.Frame", map[string]frames.Operation{
		"lazy":          {Run: func(c *frames.Call) frames.Value { return c.NewFrame(Lazy, c.Shape()) }},
		"collect":       {Params: "* engine streaming", Run: func(c *frames.Call) frames.Value { return c.NewFrame(Eager, c.Shape()) }},
		"to_arrow":      {Params: "* compat_level", Run: func(c *frames.Call) frames.Value { return c.NewFrame(arrow.Table, c.Shape()) }},
		"to_pandas":     {Params: "* use_pyarrow_extension_array", Run: toPandas},
		"clone rechunk": {Run: frames.Unchanged},
		"pipe":          {Params: "*rest **", Run: frames.Pipe},

		"columns":                {Params: frames.Property, Run: frames.ColumnNames},
		"schema":                 {Params: frames.Property, Run: arrow.SchemaView("polars.Schema")},
		"collect_schema":         {Run: arrow.SchemaView("polars.Schema")},
		"height":                 {Params: frames.Property, Run: frames.GivesRowCount},
		"shape":                  {Params: frames.Property, Run: frames.Dimensions},
		"is_empty":               {Run: frames.GivesFlag},
		"__getitem__ get_column": {Params: "name", Run: item},

		"select":         {Params: "*rest **", Run: selectColumns},
		"with_columns":   {Params: "*rest **", Run: withColumns},
		"with_row_index": {Params: "name offset", Run: withRowIndex},
		"drop":           {Params: "*rest strict", Run: drop},
		"rename":         {Params: "mapping * strict", Run: rename},
		"cast":           {Params: "dtypes * strict", Run: castFrame},
		"fill_null":      {Params: "value", Run: fillFrame},
		"explode":        {Params: "*rest", Run: explode},
		"unnest":         {Params: "*rest", Run: unnest},
		"unpivot":        {Params: "on * index variable_name value_name", Run: unpivot},
		"pivot":          {Params: "on * index values aggregate_function maintain_order sort_columns separator", Run: pivot},

		"filter":          {Params: "*rest **", Run: filter},
		"drop_nulls":      {Params: "subset", Run: dropNullRows},
		"sort":            {Params: "*rest by descending nulls_last maintain_order", Run: sortRows},
		"unique":          {Params: "subset * keep maintain_order", Run: uniqueRows},
		"top_k bottom_k":  {Params: "k * by reverse", Run: topRows},
		"head tail limit": {Params: "n", Run: frames.FirstRows},
		"slice":           {Params: "offset length", Run: frames.SomeRows},
		"reverse":         {Run: func(c *frames.Call) frames.Value { return c.FrameLike(c.Shape().Reordered()) }},
		"sample":          {Params: "n * fraction shuffle seed with_replacement", Run: sample},

		"group_by":         {Params: "*rest maintain_order **", Run: groupBy},
		"join":             {Params: "other on how * left_on right_on suffix coalesce nulls_equal join_nulls validate maintain_order", Run: join},
		"group_by_dynamic": {Params: "index_column * every period offset closed label group_by start_by", Run: groupByTime},
		"join_asof":        {Params: "other * on by strategy tolerance suffix check_sortedness", Run: joinAsOf},
		"vstack": {Params: "other", Run: func(c *frames.Call) frames.Value {
			return stack(c, frames.Tuple{c.Self, c.Arg("other")}, frames.SameType)
		}},
	})
	reg.Define("polars.Schema", map[string]frames.Operation{"names": {Run: frames.ColumnNames}})
	reg.Define("polars.GroupBy", map[string]frames.Operation{
		"agg":       {Params: "*rest **", Run: func(c *frames.Call) frames.Value { return aggregate(c, outputsOf(c)) }},
		"len":       {Params: "name", Run: groupLen},
		"head tail": {Params: "n", Run: groupHead},
		"sum mean min max first last": {Run: func(c *frames.Call) frames.Value {
			return aggregate(c, []output{{expr: c.CallOther(frames.Method{Self: everything(), Name: c.Name, At: c.At}).(*frames.Expr), Argument: frames.Argument{At: c.At}}})
		}},
	})
	reg.Define("polars.Column", map[string]frames.Operation{
		"value_counts": {Params: "* sort name", Run: valueCounts},
		"sum mean":     {Run: seriesTotal},
		"alias": {Params: "name", Run: func(c *frames.Call) frames.Value {
			name, ok := frames.AsText(c.Arg("name"))
			if self := c.Self.(*frames.Series); ok {
				return c.NewSeries(Eager, c.Named(self.Column(), name), self.Rows)
			}
			return nil
		}},
	})
}

func newPolars(kind *frames.Kind) func(*frames.Call) frames.Value {
	return func(c *frames.Call) frames.Value {
		if !frames.IsAbsent(c.Arg("schema")) {
			return withSchema(c, kind)
		}
		data := c.Arg("data")
		if s, ok := frames.FrameArg(data, pandas.Frame); ok {
			return c.NewFrame(kind, pandas.WithoutIndex(s).MapColumns(ConvertColumn))
		}
		if s, ok := c.ThroughArrow(data); ok {
			return c.NewFrame(kind, s.MapColumns(ConvertColumn))
		}
		s := c.FromDict(c.ByColumn(data, true), func(v frames.Value) *frames.Column {
			if given, ok := v.(*frames.Series); ok && given.Kind == Eager {
				return given.Column()
			}
			return c.FromList(v)
		})
		if s == nil {
			c.Expose(data)
			s = frames.UnknownShape(c.Why())
		}
		return c.NewFrame(kind, s)
	}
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

func item(c *frames.Call) frames.Value {
	s := c.Shape()
	if name, ok := frames.AsText(c.Arg("name")); ok {
		c.NoteScope(name.At, s)
		return c.NewSeries(Eager, c.Lookup(s, name), s.Rows)
	}
	if _, isList := c.Arg("name").(*frames.List); isList {
		return c.FrameLike(c.Pick(s, c.Bound["name"]))
	}
	return nil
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
	if why := anyUnnamed(results); why != nil {
		s = s.WithUnknownValues(why).Opened(why).MapColumns(func(col *frames.Column) *frames.Column { return c.Stored(col, col.At) })
	}
	results = slices.DeleteFunc(slices.Clone(results), func(col *frames.Column) bool { return col.Unnamed })
	return s.With(frames.MapColumns(results, func(col *frames.Column) *frames.Column { return c.Stored(col, col.At) })...)
}

func selectColumns(c *frames.Call) frames.Value {
	st, outputs, before := c.Stage(c.Shape()), outputsOf(c), c.Findings.Mark()
	results := evaluate(st, outputs)
	s := st.Shape.WithNoColumns()
	if !slices.ContainsFunc(results, func(col *frames.Column) bool { return col.Extent == frames.PerRow }) {
		// With nothing to broadcast to, an aggregate gives a row even for an empty frame.
		c.Findings.Retract(before)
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
		return col.Unnamed || col.Aliased || col.ID == 0 && len(col.Mentions) > 0
	})
}

func drop(c *frames.Call) frames.Value {
	if names, ok := frames.TextsOf(frames.ValuesOf(frames.Flatten(c.Rest))); ok && !c.FlagIs("strict", true, true) &&
		!slices.ContainsFunc(names, func(name frames.Constant) bool { return name.Text == "*" || isPattern(name.Text) }) {
		return c.FrameLike(c.Drop(c.Shape(), names, false))
	} else if !c.FlagIs("strict", true, true) {
		return c.UnknownLike()
	}
	found, ok := selection(c, c.Shape(), c.Rest)
	if !ok {
		return c.UnknownLike()
	}
	return c.FrameLike(c.Shape().Without(frames.NamesOf(found)...))
}

func rename(c *frames.Call) frames.Value {
	return c.FrameLike(c.Rename(c.Shape(), c.Arg("mapping"), c.FlagIs("strict", true, true)))
}

func castFrame(c *frames.Call) frames.Value {
	types, isDict := frames.EntriesOf(c.Arg("dtypes"))
	columns, ok := c.LookupAll(c.Shape(), c.Arg("dtypes"))
	if !isDict || !ok {
		return nil
	}
	for i, col := range columns {
		columns[i] = c.Stored(cast(c, col, typeOf(types.Values[i]), c.Site()), c.Parens)
	}
	return c.FrameLike(c.Shape().With(columns...))
}

// fillFrame fills the columns whose type suits the value.
func fillFrame(c *frames.Call) frames.Value {
	fill, why := frames.AsScalar(c.Arg("value")), frames.Because(c.At, "which columns %s fills is not known", c.Title())
	if fill == nil {
		return c.FrameLike(c.Shape().WithUnknownValues(why))
	}
	return c.FrameLike(c.Shape().MapColumns(func(col *frames.Column) *frames.Column {
		from, to := fill.Type.Kind, col.Type.Kind
		switch {
		case from.IsNumber() && to.IsNumber() || from == to && (to == contract.Bool || to == contract.String):
			if to == contract.String || to == contract.Decimal {
				// Enums look like strings here, and are not filled.
				return unlessFilled(col, filledIfPlain(c, col, fill, why))
			}
			return unlessFilled(col, c.Stored(frames.Coalesced(supertype(col, fill), col, fill), col.At))
		case to != contract.Unknown && from != contract.Unknown && from != to && to != contract.Null && !from.IsTemporal():
			return col
		}
		return c.Stored(col.WithUnknownValues(why), col.At)
	}))
}

func filledIfPlain(c *frames.Call, col, fill *frames.Column, why *facts.Cause) *frames.Column {
	filled := frames.Mixture(frames.SameType(col, fill), col, fill)
	if col.Nulls != facts.NeverNull {
		filled = filled.WithNulls(facts.NullsUnknown, why)
	}
	return c.Stored(filled, col.At)
}

func filter(c *frames.Call) frames.Value {
	s, conditions := c.Shape(), columnsOrValues(c, c.Rest)
	for _, keyword := range c.Keywords {
		operands := []*frames.Expr{frames.ColumnExpr(Eager, keyword.Key), c.Operand(Eager, keyword.Value)}
		conditions = append(conditions, c.Deferred(Eager, operands, func(_ frames.Site, all []*frames.Column) *frames.Column {
			return compare(c, "==", all[0], all[1])
		}))
	}
	for _, condition := range c.Stage(s).RunAll(conditions) {
		s = s.Where(condition, c.Parens)
	}
	return c.FrameLike(s)
}

func dropNullRows(c *frames.Call) frames.Value {
	s := c.Shape()
	if frames.IsAbsent(c.Arg("subset")) {
		c.ReadShape(s)
		return c.FrameLike(s.WithoutNulls(s.Columns))
	}
	found, ok := selection(c, s, c.Given("subset"))
	if !ok {
		return c.FrameLike(s.Where(frames.UnknownColumns(nil), c.Parens))
	}
	return c.FrameLike(s.WithoutNulls(found))
}

func explode(c *frames.Call) frames.Value {
	found, ok := selection(c, c.Shape(), c.Rest)
	if !ok {
		return nil
	}
	items := frames.MapColumns(found, func(col *frames.Column) *frames.Column {
		return c.Stored(frames.Rule{Gives: elementOf}.Apply(c.Site(), col), c.Parens)
	})
	s := c.Shape().With(items...)
	s.Rows = c.Unnested(c.Shape(), items)
	return c.FrameLike(s)
}

func unnest(c *frames.Call) frames.Value {
	found, ok := selection(c, c.Shape(), c.Rest)
	s, nested := c.Shape().WithColumns(nil), frames.SetOf(frames.NamesOf(found))
	for _, col := range c.Shape().Columns {
		if !nested[col.Name] {
			s.Columns = append(s.Columns, col)
			continue
		}
		ok = ok && col.Is(contract.Struct)
		for _, field := range col.Type.Fields {
			s.Columns = append(s.Columns, c.Stored(frames.RenamedTo(field.Name, fieldOf(col, field.Name, c.Site())), c.Parens))
		}
	}
	if !ok || len(found) == 0 {
		return nil
	}
	return c.FrameLike(s.Distinct(c.At))
}

func unpivot(c *frames.Call) frames.Value {
	index, okIndex := selection(c, c.Shape(), c.Given("index"))
	on, okOn := selection(c, c.Shape(), c.Given("on"))
	variable, okVariable := c.MadeColumn("variable_name", "variable", contract.String)
	values, okValue := c.MadeColumn("value_name", "value", contract.Unknown)
	if frames.IsAbsent(c.Arg("on")) {
		on, okOn = c.Shape().Without(frames.NamesOf(index)...).Columns, !c.Shape().Open
		c.ReadShape(c.Shape())
	}
	if !okIndex || !okOn || !okVariable || !okValue || len(on) == 0 {
		return nil
	}
	c.Trace.NamesBecomeValues(on)
	mixed := frames.Mixture(supertype(on...), on...)
	mixed.Name, mixed.Label = values.Name, values.Label
	s, mixed := frames.NewShape(), c.Stored(mixed, c.Parens)
	s.Columns = append(frames.MapColumns(index, func(col *frames.Column) *frames.Column { return c.Renewed(col).Holding(col) }), variable, mixed)
	s.Rows = c.Unpivoted(c.Shape(), on, variable, mixed)
	return c.FrameLike(s.Distinct(c.At))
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
