package pandas

import (
	"regexp"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/frames"
	"github.com/lakepact/lakepact/internal/analyzer/internal/literals"
	"github.com/lakepact/lakepact/internal/analyzer/internal/pyconst"
	"github.com/lakepact/lakepact/parsers/python"
)

var comparing = frames.Comparing{
	Mixed: "pandas finds no two such values equal, and refuses to order them", WithNull: "has the same result in every row", NullTest: "isna() or notna()",
	ReadsText:       func(c *frames.Column) bool { return c.Type.Kind.IsTimestamp() && c.Storage != frames.ArrowStorage },
	ReadsListedText: true,
}

// nullNames are the objects besides None that pandas takes for a null.
var nullNames = frames.Words("numpy.nan numpy.NaN math.nan pandas.NA pandas.NaT")

// isNaN reports whether v is the float that pandas takes for a null.
func isNaN(v frames.Value) bool {
	name, ok := v.(frames.External)
	return ok && nullNames[string(name)] && !strings.HasPrefix(string(name), "pandas.")
}

// compare is "a op b", as a call writes it.
func compare(c *frames.Call, op string, a, b *frames.Column) *frames.Column {
	for _, v := range c.Values() {
		if name, ok := v.(frames.External); ok && nullNames[string(name)] {
			c.ComparedWithNull(comparing, string(name))
		}
	}
	return c.Compared(comparing, op, a, b, comparison(op, a, b))
}

// checkFiller looks at what fillna is given. A column that NumPy stores takes any value.
func checkFiller(c *frames.Call, col *frames.Column, filler frames.Value) {
	if col.Storage == frames.ArrowStorage && !col.Type.Kind.IsTemporal() {
		c.CheckFiller(col, filler)
	}
}

// checkQuery looks at the values that the text of a query() tests its columns for.
func checkQuery(c *frames.Call, query frames.Constant) {
	if !slices.ContainsFunc(c.Shape().Columns, func(col *frames.Column) bool { return col.Values.Declared != nil }) {
		return
	}
	// pandas reads & and | as "and" and "or", and has its own words after @ and between backticks.
	tree, faults := python.ParseExpr(query.Text, 0)
	if len(faults) > 0 || strings.ContainsAny(query.Text, "&|`") {
		return
	}
	python.Walk(tree, func(n python.Node) bool {
		test, ok := n.(*python.Compare)
		if !ok || len(test.Ops) != 1 || !slices.Contains([]string{"==", "!=", "in", "not in"}, test.Ops[0]) {
			return true
		}
		name, isName := test.Operands[0].(*python.Name)
		if !isName || !c.Shape().Has(name.ID) {
			return true
		}
		for _, item := range itemsOf(test.Operands[1]) {
			at, _ := query.Locate(item.Span())
			if value, ok := pyconst.Literal(item, at); ok && value.Kind != contract.Null {
				c.CheckAllowed(c.Shape().Column(name.ID), value)
			}
		}
		return true
	})
}

// itemsOf gives the items of a list or a tuple, or else e itself.
func itemsOf(e python.Expr) []python.Expr {
	switch e := e.(type) {
	case *python.List:
		return e.Items
	case *python.Tuple:
		return e.Items
	}
	return []python.Expr{e}
}

var unitInWords = regexp.MustCompile(`^\d*\s*(year|month|week|day|hour|minute|second)s?$`)

func defineSettings(reg *frames.Registry) {
	reg.Takes("pandas.Column.dt", "floor ceil round to_period", "freq", &frames.Setting{
		Fault: frames.Refusing("is no frequency", unitInWords.MatchString), Remedy: `write one such as "D", "h" or "15min"`,
	})
	reg.Takes("pandas.Column.dt", "tz_localize tz_convert", "tz", frames.TimeZone)
	reg.Takes("pandas", "Timestamp", "* tz", frames.TimeZone)
	reg.Takes("pandas", "Timestamp", "ts_input", &frames.Setting{
		Fault: frames.Refusing("is no day of the calendar", literals.IsImpossibleDay), Remedy: "write the year, the month and the day, in that order",
	})
	// A later argument that has no name may be the one that says whether it is a pattern.
	isNamed := func(c *frames.Call, from int) bool { return len(c.Args) <= from || c.Args[from].Name != "" }
	reg.Takes("pandas.Column.str", "contains match fullmatch extract count findall", "pat", frames.Pattern(true, func(c *frames.Call) bool {
		return isNamed(c, 1) && c.KeywordIs("regex", true, true) && c.Keyword("flags") == nil
	}))
	reg.Takes("pandas.Column.str", "replace", "pat", frames.Pattern(true, func(c *frames.Call) bool {
		return c.KeywordIs("regex", true, false) && c.Keyword("flags") == nil
	}))
}
