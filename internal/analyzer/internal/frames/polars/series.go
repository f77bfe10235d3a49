package polars

import (
	"slices"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/frames"
	"github.com/lakepact/lakepact/internal/analyzer/internal/pyconst"
	"github.com/lakepact/lakepact/internal/analyzer/internal/ranges"
)

func defineSeries(reg *frames.Registry) {
	reg.Define("polars", map[string]frames.Operation{"Series": {Params: "name values dtype", Run: newSeries}})
	reg.Define("polars.Frame", map[string]frames.Operation{
		"to_series": {Params: "index", Run: toSeries},
		"is_duplicated is_unique": {Run: func(c *frames.Call) frames.Value {
			c.ReadShape(c.Shape())
			flag := frames.RenamedTo("", frames.ScalarOf(contract.Of(contract.Bool)).Detached())
			flag.Extent, flag.Weak, flag.Traced, flag.Unnamed = frames.PerRow, false, false, true
			return c.NewSeries(Eager, flag, c.Shape().Rows)
		}},
	})
	reg.Define("polars.Column", map[string]frames.Operation{
		"str dt list": {Params: frames.Property, Run: func(c *frames.Call) frames.Value { return frames.View{Owner: "polars.Column." + c.Name, Of: c.Self} }},

		"+ - * / // % == != < <= > >= & |": {Params: "left right", Run: seriesOperator},
		"unary~":                           {Params: "of", Run: func(c *frames.Call) frames.Value { return asExpression(c, "", "not_") }},

		"value_counts":                    {Params: "* sort parallel name normalize", Run: valueCounts},
		"sum mean min max median std var": {Run: seriesTotal},
		"len count n_unique null_count": {Run: func(c *frames.Call) frames.Value {
			return totalOf(c, frames.Rule{Gives: frames.GivesInt64, Nulls: frames.NeverNull})
		}},
		"to_frame": {Params: "name", Run: toFrame},
		"alias rename": {Params: "name", Run: func(c *frames.Call) frames.Value {
			name, ok := frames.AsText(c.Arg("name"))
			if !ok {
				return nil
			}
			self := c.Self.(*frames.Series)
			return c.NewSeries(Eager, c.Named(self.Column(), name), self.Rows)
		}},
	})
}

// likeExpressions are the methods besides those in rules that work on a series as they do on an expression.
var likeExpressions = frames.Words(`cast clip cut drop_nulls fill_nan fill_null filter is_between is_in is_not_null is_null
	not_ qcut rank replace replace_strict shift`)

// seriesMethod follows a method of a series as the same method of an expression, where the two agree.
func seriesMethod(c *frames.Call) frames.Value {
	namespace := strings.TrimPrefix(strings.TrimPrefix(frames.OwnerOf(c.Self), Eager.Series), ".")
	r := rules[strings.TrimPrefix(namespace+"."+c.Name, ".")]
	agrees := r.Gives != nil && r.Reach != frames.Aggregate || namespace == "" && likeExpressions[c.Name] || namespace == "str" || namespace == "list"
	if !agrees || c.ChangesInPlace() || c.IsOpaque() {
		return nil
	}
	return asExpression(c, namespace, c.Name, c.Args...)
}

func asExpression(c *frames.Call, namespace, method string, args ...frames.Argument) frames.Value {
	self := frames.Viewed(c.Self)
	var receiver frames.Value = c.Operand(Eager, self)
	if namespace != "" {
		receiver = frames.View{Owner: Eager.Expr + "." + namespace, Of: receiver}
	}
	return evaluated(c, self.(*frames.Series), c.CallOther(frames.Method{Self: receiver, Name: method, At: c.At}, args...))
}

// evaluated is the series that an expression over one series gives, under the same name.
func evaluated(c *frames.Call, self *frames.Series, v frames.Value) frames.Value {
	e, ok := v.(*frames.Expr)
	if !ok {
		return nil
	}
	s := frames.UnknownShape(frames.Because(c.At, "a series has no other columns"))
	s.Rows = self.Rows
	st := c.Stage(s)
	st.MayBeEmpty = true
	results := st.Run(e)
	if len(results) != 1 {
		return nil
	}
	result, rows, from := withOwnType(results[0]).Clone(), self.Rows, self.Column()
	if result.Extent != frames.PerRow {
		result, rows = result.Detached(), &frames.Rows{}
	}
	result.Name, result.Label, result.Unnamed, result.Aliased, result.Extent = from.Name, from.Label, from.Unnamed, from.Aliased, frames.PerRow
	return c.NewSeries(Eager, result, rows)
}

// seriesOperator follows arithmetic only on the widest numbers, as a series widens the others in its own way.
func seriesOperator(c *frames.Call) frames.Value {
	var operands []*frames.Expr
	for _, v := range c.Values() {
		series, isSeries := v.(*frames.Series)
		if isSeries && series.Kind != Eager || !isSeries && (frames.AsScalar(v) == nil || frames.IsAbsent(v)) {
			return nil
		}
		operands = append(operands, c.Operand(Eager, v))
	}
	return evaluated(c, c.Self.(*frames.Series), c.Deferred(Eager, operands, func(at frames.Site, all []*frames.Column) *frames.Column {
		isOther := func(col *frames.Column) bool { return !frames.IsWide(col.Type.Kind) }
		isNotFlag := func(col *frames.Column) bool { return !col.Is(contract.Bool) }
		switch {
		case frames.Mirrored[c.Name] != "":
			return frames.Comparison(c.Name, all[0], all[1])
		case c.Name == "&" || c.Name == "|":
			if !slices.ContainsFunc(all, isNotFlag) {
				return frames.Logical(c.Name, all[0], all[1])
			}
		case !slices.ContainsFunc(all, isOther):
			return binary(c.Name, all[0], all[1], at)
		}
		return frames.Rule{}.Apply(at, all...)
	}))
}

func newSeries(c *frames.Call) frames.Value {
	name, values := c.Arg("name"), c.Arg("values")
	if _, isList := frames.ItemsOf(name); isList && values == nil {
		name, values = nil, name
	}
	if name == nil {
		name = pyconst.String("")
	}
	text, ok := frames.AsText(name)
	if !ok || values == nil {
		return nil
	}
	col := c.FromList(values)
	if !frames.IsAbsent(c.Arg("dtype")) {
		t := statedType(c.Arg("dtype"))
		col = coded(frames.Converted(col, t.Type, c.Site()).Detached(), t.Coded)
	}
	col = c.Named(col, text)
	col.Unnamed = text.Text == "" // A frame may number it.
	return c.NewSeries(Eager, col, &frames.Rows{})
}

func toSeries(c *frames.Call) frames.Value {
	i, ok := frames.AsInt(c.Arg("index"))
	s := c.Shape()
	if !ok && c.Arg("index") != nil || s.Open || len(s.Columns) > 1 && !c.KnowsOrder(s) || i < 0 || i >= len(s.Columns) {
		return nil
	}
	c.Read(s.Columns[i])
	return c.NewSeries(Eager, s.Columns[i].AsOperand(), s.Rows)
}

func toFrame(c *frames.Call) frames.Value {
	self := c.Self.(*frames.Series)
	col := self.Column()
	if name, ok := frames.AsText(c.Arg("name")); ok {
		col = c.Named(col, name)
	} else if !frames.IsAbsent(c.Arg("name")) {
		return nil
	}
	s := frames.NewShape()
	s.Rows = self.Rows
	return c.NewFrame(Eager, storing(c, s, []*frames.Column{col}))
}

func valueCounts(c *frames.Call) frames.Value {
	self := c.Self.(*frames.Series)
	count, ok := countColumn(c)
	if !ok || self.Column().Unnamed {
		return nil
	}
	groups, s := c.Group(&frames.Shape{Rows: self.Rows}, []*frames.Column{self.Column()}), frames.NewShape()
	s.Rows, s.Columns = groups.Rows, []*frames.Column{c.Stored(groups.Keys[0], c.At), c.Stored(groups.Aggregated(count), c.At)}
	return c.NewFrame(Eager, s.Distinct(c.At))
}

// seriesTotal leaves the type unknown of what may be None, which takes its type from what it meets.
func seriesTotal(c *frames.Call) frames.Value {
	self := c.Self.(*frames.Series)
	c.Stage(&frames.Shape{Rows: self.Rows}).NoteAggregate(c.Name, c.Site(), self.Column())
	if c.Name == "sum" && frames.IsWide(self.Column().Type.Kind) {
		return totalOf(c, frames.Rule{Gives: frames.SameAsInput, Nulls: frames.NeverNull})
	}
	return totalOf(c, frames.Rule{})
}

// totalOf is an aggregate of a series, as a Python value.
func totalOf(c *frames.Call, r frames.Rule) frames.Value {
	r.Reach = frames.Aggregate
	total := r.Apply(c.Site(), c.Self.(*frames.Series).Column()).Detached()
	total.Weak, total.Unnamed, total.Label = total.Type.Known(), false, nil
	return frames.Scalar{Column: total}
}

// universal are the functions of NumPy that take one column and keep its name and its nulls.
var universal = frames.RulesByName(map[string]frames.Rule{
	"log log2 log10 log1p exp expm1 exp2 sqrt cbrt sin cos tan sinh cosh tanh arcsin arccos arctan degrees radians deg2rad rad2deg": {Gives: func(col *frames.Column) contract.Type {
		if ranges.IntegerBits[col.Type.Kind] >= 32 {
			return frames.GivesFloat64(col)
		}
		return frames.SameIf(contract.Kind.IsFloat)(col)
	}},
	"abs absolute negative square sign": {Gives: frames.SameIf(frames.IsPlainNumber)},
	"floor ceil trunc rint":             {Gives: frames.SameIf(contract.Kind.IsFloat)},
})

// pairwise are those of two operands that keep a type which both have.
var pairwise = frames.Words("add gcd lcm maximum minimum multiply power subtract")

// numPyFunction follows one of those on an expression or a series.
func numPyFunction(c *frames.Call) frames.Value {
	name, isNumPy := strings.CutPrefix(c.Name, "numpy.")
	if _, isExpr := c.Args[0].Value.(*frames.Expr); isNumPy && isExpr && len(c.Args) == 2 && c.Args[1].Name == "" && pairwise[name] {
		operands := []*frames.Expr{c.Operand(Eager, c.Args[0].Value), c.Operand(Eager, c.Args[1].Value)}
		return c.Deferred(Eager, operands, func(at frames.Site, all []*frames.Column) *frames.Column {
			var r frames.Rule
			if frames.IsWide(all[0].Type.Kind) && !all[0].Weak && all[0].Type.Equal(all[1].Type) {
				r.Gives = frames.SameAsInput
			}
			return r.Apply(at, all...)
		})
	}
	if !isNumPy || len(c.Args) != 1 {
		return nil
	}
	r := universal[name]
	if r.Gives == nil {
		return nil
	}
	r.Nulls = frames.NullsPass
	e := c.Deferred(Eager, []*frames.Expr{c.Operand(Eager, c.Args[0].Value)}, func(at frames.Site, all []*frames.Column) *frames.Column {
		return r.Apply(at, withOwnType(all[0]))
	})
	if series, ok := c.Args[0].Value.(*frames.Series); ok {
		return evaluated(c, series, e)
	}
	return e
}
