package pandas

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/lakepact/lakepact/internal/analyzer/internal/frames"
	"github.com/lakepact/lakepact/internal/analyzer/internal/pyconst"
)

// stageOf stands for the rows of a series.
func stageOf(c *frames.Call, s *frames.Series) *frames.Stage {
	return c.Stage(&frames.Shape{Rows: s.Rows})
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
	if frames.IsAbsent(c.Arg("subset")) {
		s := c.Shape()
		return frames.MapColumns(s.Columns, (*frames.Column).AsOperand), !s.Open && len(s.Columns) > 0
	}
	return found, ok
}

func duplicated(c *frames.Call) frames.Value {
	columns, ok := subsetOf(c)
	if !ok {
		return nil
	}
	result := rules["duplicated"].Apply(c.Site(), columns...)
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

var comparesWithNumber = regexp.MustCompile(`^\s*(\w+)\s*(==|<=|<)\s*(\d{1,9})\s*$`)

// queried is the rows that the text of a query picks. Only one comparison with a whole number is read.
func queried(s *frames.Shape, query frames.Constant, known bool) *frames.Shape {
	if parts := comparesWithNumber.FindStringSubmatch(query.Text); known && parts != nil && s.Has(parts[1]) {
		n, _ := strconv.Atoi(parts[3])
		return s.PickedBy(frames.Comparison(parts[2], s.Column(parts[1]).AsOperand(), frames.AsScalar(pyconst.Int(n))))
	}
	named := slices.DeleteFunc(slices.Clone(s.Columns), func(col *frames.Column) bool { return !strings.Contains(query.Text, col.Name) })
	if !known || len(named) == 0 || strings.Contains(query.Text, "@") {
		return s.Sampled()
	}
	return s.PickedOn(named)
}

func sample(c *frames.Call) *frames.Shape {
	if name, ok := frames.AsText(c.Arg("weights")); ok {
		c.Lookup(c.Shape(), name)
	}
	if c.FlagIs("replace", false, false) {
		return c.Shape().Sampled()
	}
	return c.Shape().Subset()
}

func dropna(c *frames.Call) *frames.Shape {
	if across, known := isAcross(c); across || !known {
		return nil
	}
	s := c.Shape()
	columns, ok := c.LookupAll(s, c.Arg("subset"))
	if frames.IsAbsent(c.Arg("subset")) {
		columns, ok = s.Columns, true
		c.ReadShape(s)
	}
	if how, _ := c.Option("how", "any"); !ok || how != "any" || c.Arg("thresh") != nil {
		c.ReadShape(s)
		return s.Where(frames.UnknownColumns(nil), c.Parens)
	}
	return s.WithoutNulls(columns)
}

// queryRows knows only that the columns named in the text are restricted.
func queryRows(c *frames.Call) *frames.Shape {
	query, known := frames.AsText(c.Arg("expr"))
	if known {
		lookUpQuery(c, query)
	}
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
