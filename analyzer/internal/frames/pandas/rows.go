package pandas

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/lakepact/lakepact/analyzer/internal/frames"
	"github.com/lakepact/lakepact/analyzer/internal/pyconst"
	"github.com/lakepact/lakepact/contract"
)

// stageOf stands for the rows of a series.
func stageOf(c *frames.Call, s *frames.Series) *frames.Stage {
	return c.Stage(&frames.Shape{Rows: s.Rows})
}

// groupStage stands for the groups of a groupby.
func groupStage(c *frames.Call) *frames.Stage {
	st := c.Stage(c.Shape())
	st.Groups = groupingOf(c).keys
	return st
}

// groupsOf gives the rows of a grouping. A key of unknown type may be categorical, and so make groups of no row of s.
func groupsOf(c *frames.Call, s *frames.Shape, keys []*frames.Column, observed bool) frames.Groups {
	if !observed && slices.ContainsFunc(keys, func(key *frames.Column) bool { return !key.Type.Known() }) {
		s = frames.NewShape()
	}
	return c.Group(s, keys)
}

// comparesValues is false of a lone column that may hold NumPy arrays, which pandas tells apart by their identity.
// Beside another column, they make it fail.
func comparesValues(columns ...*frames.Column) bool {
	return len(columns) != 1 || columns[0].Type.Known()
}

// withKeys adds what a method of col says of keys to its result.
func withKeys(c *frames.Call, st *frames.Stage, col, result *frames.Column) *frames.Column {
	switch method, _ := c.Option("method", ""); {
	case c.Name == "duplicated" && comparesValues(col):
		return st.OncePer(result, false, col)
	case c.Name == "cumcount":
		return st.Numbered(result, 0)
	case c.Name == "rank" && method == "first" && c.FlagIs("pct", false, false):
		return st.Numbered(result, 1)
	}
	return result
}

// columnsIn finds the columns that a method orders or thins rows by. Without any, it uses all.
func columnsIn(c *frames.Call, param string) ([]*frames.Column, bool) {
	found, ok := c.LookupAll(c.Shape().WithIndex(), c.Arg(param))
	if !ok {
		c.ReadShape(c.Shape())
	}
	return found, ok && len(found) > 0
}

func sortRows(c *frames.Call) *frames.Shape {
	columnsIn(c, "by")
	return c.Shape().Reordered()
}

func topRows(c *frames.Call) *frames.Shape {
	columnsIn(c, "columns")
	if keep, _ := c.Option("keep", "first"); keep != "first" && keep != "last" {
		return c.Shape().Sampled()
	}
	return c.Shape().AtMost(c.Arg("n"))
}

func dropDuplicates(c *frames.Call) *frames.Shape {
	switch found, ok := subsetOf(c); {
	case !ok || !comparesValues(found...):
		return c.Shape().Sampled()
	case frames.IsAbsent(c.Arg("subset")):
		return c.Deduplicated(c.Shape())
	default:
		return c.Shape().OnePer(found)
	}
}

// subsetOf finds the columns of the parameter subset, which are all of them unless it is given.
func subsetOf(c *frames.Call) ([]*frames.Column, bool) {
	found, ok := columnsIn(c, "subset")
	if s := c.Shape(); frames.IsAbsent(c.Arg("subset")) {
		return frames.MapColumns(s.Columns, (*frames.Column).AsOperand), !s.Open && len(s.Columns) > 0
	}
	return found, ok
}

func duplicated(c *frames.Call) frames.Value {
	columns, ok := subsetOf(c)
	if !ok {
		return nil
	}
	result := frames.RuleNamed(rules, "duplicated").Apply(c.Site(), columns...)
	if comparesValues(columns...) {
		result = c.Stage(c.Shape()).OncePer(result, false, columns...)
	}
	result.Unnamed, result.Storage = true, frames.PlainStorage
	return c.NewSeries(Frame, result, c.Shape().Rows)
}

func countRows(c *frames.Call) frames.Value {
	columns, ok := subsetOf(c)
	if !ok {
		return nil
	}
	return counted(c, c.Shape(), columns)
}

// groupHead gives some rows of each group, as they are in the frame.
func groupHead(c *frames.Call) frames.Value {
	g, s := groupingOf(c), c.Shape()
	_, isOne := frames.AsInt(c.Arg("n"))
	switch {
	case g.narrowed, c.Name == "nth" && (!isOne || OlderThan(c, 2)):
		return nil
	case c.Name == "nth":
		return c.FrameLike(s.OnePer(g.keys))
	}
	return c.FrameLike(s.AtMostPer(c.Arg("n"), g.keys))
}

var comparesWithNumber = regexp.MustCompile(`^\s*(\w+)\s*(==|<=|<)\s*(\d{1,9})\s*$`)

// queried is the rows that the text of a query picks. Only one comparison with a whole number is read.
func queried(s *frames.Shape, query frames.Constant, known bool) *frames.Shape {
	if parts := comparesWithNumber.FindStringSubmatch(query.Text); known && parts != nil && s.Has(parts[1]) {
		n, _ := strconv.Atoi(parts[3])
		return s.PickedBy(frames.Comparison(parts[2], s.Columns[s.Position(parts[1])].AsOperand(), frames.AsScalar(pyconst.Int(n))))
	}
	named := slices.DeleteFunc(slices.Clone(s.Columns), func(col *frames.Column) bool { return !strings.Contains(query.Text, col.Name) })
	if !known || len(named) == 0 || strings.Contains(query.Text, "@") {
		return s.Sampled()
	}
	return s.PickedOn(named)
}

func explode(c *frames.Call) *frames.Shape {
	lists, ok := c.LookupAll(c.Shape(), c.Arg("column"))
	if !ok {
		return nil
	}
	items := frames.MapColumns(lists, func(col *frames.Column) *frames.Column {
		return c.Stored(col.WithUnknownValues(frames.Because(c.At, "the type that %s gives here is not known", c.Title())), c.Parens)
	})
	s := c.Shape().Subset().With(items...)
	s.Rows = c.Unnested(c.Shape(), items)
	return s
}

func melt(c *frames.Call) frames.Value {
	from := c.Shape()
	kept, okKept := c.LookupAll(from, c.Arg("id_vars"))
	on, okOn := c.LookupAll(from, c.Arg("value_vars"))
	if frames.IsAbsent(c.Arg("value_vars")) {
		on, okOn = from.Without(frames.NamesOf(kept)...).Columns, true
		c.ReadShape(from)
	}
	name, okName := c.MadeColumn("var_name", "variable", contract.String)
	value, okValue := c.MadeColumn("value_name", "value", contract.Unknown)
	if from.Open || !okKept || !okOn || !okName || !okValue || len(on) == 0 {
		return nil
	}
	c.Trace.NamesBecomeValues(on)
	mixed := frames.Mixture(contract.Type{}, on...).WithUnknownValues(frames.Because(c.At, "the type that %s gives here is not known", c.Title()))
	mixed.Name, mixed.Label = value.Name, value.Label
	s, mixed := frames.NewShape(), c.Stored(mixed, c.Parens)
	s.Columns = append(frames.MapColumns(kept, func(col *frames.Column) *frames.Column { return c.Renewed(col).Holding(col) }), name, mixed)
	s.Rows = c.Unpivoted(from, on, name, mixed)
	return c.FrameLike(s.Distinct(c.At))
}

// pivot has a row for each index, and columns that the data names. Several values or functions would give those two levels.
func pivot(c *frames.Call) frames.Value {
	from := c.Shape()
	_, isOneValue := frames.AsText(c.Arg("values"))
	_, isOneLevel := frames.AsText(c.Arg("columns"))
	function, isName := c.Option("aggfunc", "mean")
	names, ok := frames.TextsOf(c.Arg("index"))
	if !isOneValue || !isOneLevel || !isName || !ok || len(names) == 0 {
		return nil
	}
	c.Expose(c.Self)
	st, all := c.Stage(from), from.WithIndex()
	index, _ := c.LookupAll(all, c.Arg("index"))
	on, _ := c.LookupAll(all, c.Arg("columns"))
	values, _ := c.LookupAll(all, c.Arg("values"))
	st.Groups = slices.Concat(index, on)
	if c.Name == "pivot_table" {
		st.NoteAggregate(function, c.Site(), values[0])
	}
	why := frames.Because(c.At, "%s takes its columns from the data", c.Title())
	groups, s := groupsOf(c, from, index, false), frames.UnknownShape(why)
	s.Rows, s.IndexKind = groups.Rows, frames.KeyedIndex
	s.Index = frames.MapColumns(groups.Keys, func(key *frames.Column) *frames.Column {
		return c.Stored(key.WithUnknownValues(why), key.At).Holding(key)
	})
	return c.FrameLike(s)
}
