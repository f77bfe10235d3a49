package polars

import (
	"regexp"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/frames"
	"github.com/lakepact/lakepact/internal/analyzer/internal/ranges"
	"github.com/lakepact/lakepact/internal/diag"
)

// selector is the Detail of an expression that only picks columns.
type selector struct {
	// takes says whether it takes the column at a position, if it can be sure.
	takes func(st *frames.Stage, i int) (yes, sure bool)
	// names are the columns that it spells out.
	names []frames.Constant
}

func defineSelectors(reg *frames.Registry) {
	byKind := map[string]func(contract.Kind) bool{
		"numeric": contract.Kind.IsNumber, "integer": contract.Kind.IsInteger, "float": contract.Kind.IsFloat,
		"signed_integer":   func(k contract.Kind) bool { return k.IsInteger() && !ranges.IsUnsigned(k) },
		"unsigned_integer": ranges.IsUnsigned, "datetime": contract.Kind.IsTimestamp, "nested": contract.Kind.IsNested,
		"boolean": frames.KindIs(contract.Bool), "date": frames.KindIs(contract.Date32), "time": frames.KindIs(contract.TimeNano), "decimal": frames.KindIs(contract.Decimal),
		"binary": frames.KindIs(contract.Binary), "list": frames.KindIs(contract.List), "struct": frames.KindIs(contract.Struct),
		// The one unsupported type that Polars is known to give is a duration.
		"duration": frames.KindIs(contract.Unsupported), "temporal": func(k contract.Kind) bool { return k.IsTemporal() || k == contract.Unsupported },
	}
	for name, accepts := range byKind {
		reg.Define("polars.selectors", map[string]frames.Operation{name: {Run: func(c *frames.Call) frames.Value { return ofKind(accepts).expr(c.At, true) }}})
	}
	reg.Define("polars.selectors", map[string]frames.Operation{
		"all":         {Run: func(c *frames.Call) frames.Value { return anyColumn.expr(c.At, true) }},
		"string":      {Params: "* include_categorical", Run: selectText},
		"starts_with": {Params: "*rest", Run: selectNames(strings.HasPrefix)},
		"ends_with":   {Params: "*rest", Run: selectNames(strings.HasSuffix)},
		"contains":    {Params: "*rest", Run: selectNames(strings.Contains)},
		"matches":     {Params: "pattern", Run: selectMatches},
		"by_dtype":    {Params: "*rest", Run: func(c *frames.Call) frames.Value { return selectorOf(c.Rest).expr(c.At, true) }},
		"exclude":     {Params: "*rest", Run: func(c *frames.Call) frames.Value { return anyColumn.with("-", selectorOf(c.Rest)).expr(c.At, true) }},
		"by_name":     {Params: "*rest", Run: func(c *frames.Call) frames.Value { return asSelector(colExpr(c, c.Rest), true) }},
		"by_index":    {Params: "*rest", Run: func(c *frames.Call) frames.Value { return asSelector(nth(c), true) }},
		"first last":  {Run: func(c *frames.Call) frames.Value { return asSelector(atEnd(c), true) }},
	})
	reg.Define("polars", map[string]frames.Operation{
		"col":     {Params: "*rest", Run: func(c *frames.Call) frames.Value { return colExpr(c, c.Rest) }},
		"nth":     {Params: "*rest", Run: nth},
		"exclude": {Params: "*rest", Run: func(c *frames.Call) frames.Value { return anyColumn.with("-", selectorOf(c.Rest)).expr(c.At, false) }},
	})
	reg.Define("polars.col", map[string]frames.Operation{"__getattr__": {Params: "name", Run: func(c *frames.Call) frames.Value { return colExpr(c, c.Args) }}})
	reg.Define("polars.Expr", map[string]frames.Operation{
		"as_expr": {Run: func(c *frames.Call) frames.Value { return asSelector(c.Self, false) }},
		"exclude": {Params: "*rest", Run: exclude},
	})
}

// ofTest is the selector of the columns that pass a test.
func ofTest(test func(*frames.Column) (yes, sure bool)) selector {
	return selector{takes: func(st *frames.Stage, i int) (bool, bool) { return test(st.Shape.Columns[i]) }}
}

var (
	anyColumn = ofTest(func(*frames.Column) (bool, bool) { return true, true })
	unsure    = ofTest(func(*frames.Column) (bool, bool) { return false, false })
)

func ofKind(accepts func(contract.Kind) bool) selector {
	return ofTest(func(col *frames.Column) (bool, bool) { return accepts(col.Type.Kind), !col.Is(contract.Unknown) })
}

// ofType is unsure where a type has parameters that are not followed, such as a zone or a set of categories.
func ofType(t frames.DType) selector {
	return ofTest(func(col *frames.Column) (bool, bool) {
		switch {
		case !t.Known() || col.Is(contract.Unknown):
			return false, false
		case t.Kind.IsTimestamp() && col.Type.Kind.IsTimestamp():
			return true, t.Kind == contract.TimestampMicro && col.Is(t.Kind)
		case !col.Is(t.Kind):
			return false, true
		case t.Kind == contract.String:
			return !t.Coded, !col.Coded
		}
		inner := frames.ElementOf(col).Kind
		return true, t.Equal(col.Type) && (!t.Kind.IsNested() || frames.IsPlainNumber(inner) || inner == contract.String && !col.Coded && !t.Coded)
	})
}

// ofPythonNumber is sure only of the widest type, as some functions take int or float for the narrower ones too.
func ofPythonNumber(accepts func(contract.Kind) bool) selector {
	return ofTest(func(col *frames.Column) (bool, bool) {
		kind := col.Type.Kind
		return accepts(kind), frames.IsWide(kind) || !accepts(kind) && kind != contract.Unknown
	})
}

func ofPattern(text string) selector {
	pattern, err := regexp.Compile(text)
	return ofTest(func(col *frames.Column) (bool, bool) {
		// Polars' classes, such as \w, go beyond ASCII.
		isASCII := !strings.ContainsFunc(col.Name, func(r rune) bool { return r > 127 })
		return err == nil && pattern.MatchString(col.Name), err == nil && (isASCII || !strings.Contains(text, `\`))
	})
}

// ofWildcard takes the columns of a name that stands for several.
func ofWildcard(name string) selector {
	if name == "*" {
		return anyColumn
	}
	return ofPattern(name)
}

// selectorOf takes the columns that any of some names, patterns, types and selectors stand for.
func selectorOf(args []frames.Argument) selector {
	var (
		names  []frames.Constant
		others []selector
	)
	for _, arg := range frames.Flatten(args) {
		name, isText := frames.AsText(arg.Value)
		e, isExpr := arg.Value.(*frames.Expr)
		switch {
		case isText && isSeveral(name):
			others = append(others, ofWildcard(name.Text))
		case isText:
			names = append(names, name)
		case isExpr:
			others = append(others, selectorIn(e))
		case frames.Identical(arg.Value, frames.External("builtins.int")):
			others = append(others, ofPythonNumber(contract.Kind.IsInteger))
		case frames.Identical(arg.Value, frames.External("builtins.float")):
			others = append(others, ofPythonNumber(contract.Kind.IsFloat))
		default:
			others = append(others, ofType(dtypeOf(arg.Value)))
		}
	}
	listed := frames.SetOf(textsOf(names))
	union := ofTest(func(col *frames.Column) (bool, bool) { return listed[col.Name], true })
	union.names = names
	for _, other := range others {
		union = union.with("|", other)
	}
	return union
}

func selectorIn(e *frames.Expr) selector {
	if s, ok := e.Detail.(selector); ok {
		return s
	}
	return unsure
}

// with combines two selectors as sets.
func (s selector) with(op string, other selector) selector {
	return selector{names: slices.Concat(s.names, other.names), takes: func(st *frames.Stage, i int) (bool, bool) {
		st.Step(1)
		a, sureA := s.takes(st, i)
		b, sureB := other.takes(st, i)
		switch op {
		case "|":
			return a && sureA || b && sureB, sureA && sureB || a && sureA || b && sureB
		case "^":
			return a != b, sureA && sureB
		case "-":
			b = !b
		}
		return a && b, sureA && sureB || !a && sureA || !b && sureB
	}}
}

// expr stands for the columns that s takes, in the frame's order. combines means that operators treat it as a set.
func (s selector) expr(at diag.Location, combines bool) *frames.Expr {
	return &frames.Expr{Kind: Eager, Selector: combines, Detail: s, Eval: func(st *frames.Stage) []*frames.Column {
		for _, name := range s.names {
			if st.Shape.Has(name.Text) {
				st.Mention(st.Shape, name)
			}
		}
		var found []*frames.Column
		for i, col := range st.Shape.Columns {
			switch yes, sure := s.takes(st, i); {
			case st.GroupKeys[col.Name]:
			case !sure:
				found = append(found, perhaps(col.Name, frames.Reason(frames.Unknown{Why: col.Why}, at, "which columns this selects is not known")))
			case yes:
				st.Read(col)
				found = append(found, col.AsOperand())
			}
		}
		st.Step(len(st.Shape.Columns) / 8)
		if st.Shape.Open {
			found = append(found, perhaps("", frames.Reason(frames.Unknown{Why: st.Shape.Why}, at, "which columns this selects is not known")))
		}
		if anyUnnamed(found) != nil {
			st.ReadUnknown()
		}
		st.Trace.Move(at)
		st.Trace.Picked(found)
		st.ReadInputs(st.Shape)
		return found
	}}
}

func everything() *frames.Expr { return anyColumn.expr(diag.Location{}, false) }

func isPattern(name string) bool { return strings.HasPrefix(name, "^") && strings.HasSuffix(name, "$") }

// isSeveral reports whether a name stands for any number of columns.
func isSeveral(name frames.Constant) bool { return name.Text == "*" || isPattern(name.Text) }

// columnNamed is what a string means where Polars takes it for a column.
func columnNamed(name frames.Constant) *frames.Expr {
	if !isSeveral(name) {
		return frames.ColumnExpr(Eager, name)
	}
	return ofWildcard(name.Text).expr(name.At, false)
}

// colExpr gives plain names in the order written, and any other columns in the frame's.
func colExpr(c *frames.Call, args []frames.Argument) frames.Value {
	args = frames.Flatten(args)
	names, areNames := frames.TextsOf(frames.ValuesOf(args))
	if areNames && !slices.ContainsFunc(names, isSeveral) {
		parts := columnsOrValues(c, args)
		return &frames.Expr{Kind: Eager, Detail: selectorOf(args), Eval: func(st *frames.Stage) []*frames.Column { return st.RunAll(parts) }}
	}
	if !areNames && slices.ContainsFunc(args, func(arg frames.Argument) bool { return !dtypeOf(arg.Value).Known() }) {
		return frames.UnknownExpr(Eager, c.Why())
	}
	return selectorOf(args).expr(c.Parens, false)
}

func asSelector(v frames.Value, combines bool) frames.Value {
	e, ok := v.(*frames.Expr)
	if !ok {
		return nil
	}
	return &frames.Expr{Kind: Eager, Eval: e.Eval, Detail: e.Detail, Selector: combines}
}

func exclude(c *frames.Call) frames.Value {
	from, ok := c.Expr().Detail.(selector)
	if !ok {
		return nil
	}
	return from.with("-", selectorOf(c.Rest)).expr(c.At, c.Expr().Selector)
}

// selectText is in doubt of coded text with either option, as an enum is no categorical.
func selectText(c *frames.Call) frames.Value {
	return ofType(frames.DType{Type: contract.Of(contract.String)}).expr(c.At, true)
}

func selectNames(has func(name, part string) bool) func(*frames.Call) frames.Value {
	return func(c *frames.Call) frames.Value {
		parts, ok := frames.TextsOf(frames.ValuesOf(frames.Flatten(c.Rest)))
		return ofTest(func(col *frames.Column) (bool, bool) {
			return slices.ContainsFunc(parts, func(part frames.Constant) bool { return has(col.Name, part.Text) }), ok
		}).expr(c.At, true)
	}
}

// selectMatches wraps its pattern as Polars does, which changes what a bare | means.
func selectMatches(c *frames.Call) frames.Value {
	pattern, ok := frames.AsText(c.Arg("pattern"))
	if !ok {
		return unsure.expr(c.At, true)
	}
	text := pattern.Text
	if !strings.HasPrefix(text, "^") {
		text = "^.*" + text
	}
	if !strings.HasSuffix(text, "$") {
		text += ".*$"
	}
	return ofPattern(text).expr(c.At, true)
}

func nth(c *frames.Call) frames.Value {
	var positions []int
	for _, arg := range frames.Flatten(c.Rest) {
		i, ok := frames.AsInt(arg.Value)
		if !ok {
			return nil
		}
		positions = append(positions, i)
	}
	return atPositions(c.At, positions...)
}

// atEnd is the first or the last column.
func atEnd(c *frames.Call) frames.Value {
	if strings.HasSuffix(c.Name, "last") {
		return atPositions(c.At, -1)
	}
	return atPositions(c.At, 0)
}

// atPositions gives columns in the order written. A negative position counts from the end.
func atPositions(at diag.Location, positions ...int) *frames.Expr {
	isKnown := func(st *frames.Stage) bool { return st.KnowsOrder(st.Shape) && len(st.GroupKeys) == 0 }
	among := func(positions ...int) selector {
		return selector{takes: func(st *frames.Stage, i int) (bool, bool) {
			return slices.Contains(positions, i) || slices.Contains(positions, i-len(st.Shape.Columns)), isKnown(st)
		}}
	}
	return &frames.Expr{Kind: Eager, Detail: among(positions...), Eval: func(st *frames.Stage) (found []*frames.Column) {
		if !isKnown(st) {
			return st.Run(frames.UnknownExpr(Eager, frames.Because(at, "which columns this selects is not known")))
		}
		for _, i := range positions {
			found = append(found, st.Run(among(i).expr(at, false))...)
		}
		return found
	}}
}

// setOperation is an operator that combines selectors, or nil for one that works on their values.
func setOperation(c *frames.Call, op string, left, right frames.Value) frames.Value {
	a, _ := left.(*frames.Expr)
	b, _ := right.(*frames.Expr)
	combines := func(e *frames.Expr) bool { return e != nil && e.Selector }
	if !combines(a) && !combines(b) || !strings.Contains("|&-^", op) {
		return nil
	}
	if combines(a) && combines(b) {
		return selectorIn(a).with(op, selectorIn(b)).expr(c.At, true)
	}
	// Versions differ on whether a plain column counts as a selector here.
	isValues := func(v frames.Value) bool {
		e, isExpr := v.(*frames.Expr)
		if !isExpr {
			return frames.AsScalar(v) != nil && !frames.AsScalar(v).Is(contract.String)
		}
		_, picks := e.Detail.(selector)
		return !e.Selector && (!picks || op == "-")
	}
	if isValues(left) || isValues(right) {
		return nil
	}
	return frames.UnknownExpr(Eager, frames.Because(c.At, "this combination of selectors is not followed"))
}
