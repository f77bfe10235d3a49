package sqlflow

import (
	"slices"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/parsers/sql"
)

// assume narrows the columns to the rows where a condition is true, or where it is false. It is not null in either.
func (f *flow) assume(e *sql.Expr, truth bool, s *scope) {
	if f.spend(1) || f.throughAlias(e, s, func(item *sql.Expr) { f.assume(item, truth, s) }) {
		return
	}
	switch {
	case s.isRolled(e):
		f.nonNull(e, s)
	case e.Class == sql.Conjunction && (e.Op == sql.And) == truth:
		f.assumeAll(e.Args, truth, s)
	case e.Class == sql.Conjunction:
		f.anyOf(len(e.Args), func(i int) { f.assume(e.Args[i], truth, s) })
	case e.Op == sql.Not:
		f.assume(e.Args[0], !truth, s)
	case e.Op == sql.IsNull || e.Op == sql.IsNotNull:
		f.assumeNull(e.Args[0], (e.Op == sql.IsNull) == truth, s)
	case e.Class == sql.Comparison && len(e.Args) == 2:
		f.assumeComparison(e, truth, s)
	case e.Class == sql.Between && len(e.Args) == 3:
		f.assumeBetween(e.Args[0], e.Args[1], e.Args[2], truth, s)
	case e.Op == sql.In:
		f.assumeIn(e.Args[0], e.Args[1:], truth, s)
	case e.Class == sql.Subquery:
		f.assumeSubquery(e, truth, s)
	case e.Op == sql.Coalesce && len(e.Args) == 2 && e.Args[1].Op == sql.Boolean && (e.Args[1].Name == "true") != truth:
		f.assume(e.Args[0], truth, s)
	default:
		f.nonNull(e, s)
		if c := s.columnOf(e); c != nil && c.facts.Type.Kind == contract.Bool {
			f.restrict(c, c.facts.Values.Among(c.facts.Type, facts.Literal{Value: contract.Boolean(truth), At: f.at(e.Span)}))
		} else {
			f.loosenAll(e, s)
		}
	}
}

// assumeAll takes lower bounds last, as a float gains one only once an upper bound has ruled out NaN.
func (f *flow) assumeAll(parts []*sql.Expr, truth bool, s *scope) {
	for _, lower := range [...]bool{false, true} {
		for _, part := range parts {
			op := comparisons[part.Op].when(truth)
			if len(part.Args) == 2 && part.Args[0].Class == sql.Constant {
				op = mirrored[op]
			}
			if strings.HasPrefix(op, ">") == lower {
				f.assume(part, truth, s)
			}
		}
	}
}

// assumeNotTrue narrows to the rows that go on to a CASE's next arm.
func (f *flow) assumeNotTrue(e *sql.Expr, value *facts.Column, s *scope) {
	switch {
	case isNeverNull(value) || e.Op == sql.IsNull || e.Op == sql.IsNotNull:
		f.assume(e, false, s)
	case e.Op == sql.Or && !s.isRolled(e):
		for _, part := range e.Args {
			f.assumeNotTrue(part, unknown, s)
		}
	case comparesWithConstants(e) && s.columnOf(e.Args[0]) != nil && !s.isRolled(e):
		// Such a test is null only for a null, so the other values are those that fail it.
		c, mark := s.columnOf(e.Args[0]), len(f.trail)
		f.assume(e, false, s)
		values := c.facts.Values
		f.undo(mark)
		f.restrict(c, values)
	default:
		f.loosenAll(e, s)
	}
}

func comparesWithConstants(e *sql.Expr) bool {
	_, compares := comparisons[e.Op]
	return (compares || e.Class == sql.Between || e.Op == sql.In) &&
		!slices.ContainsFunc(e.Args[1:], func(arg *sql.Expr) bool { return !isLiteral(arg) })
}

func isLiteral(e *sql.Expr) bool {
	return e.Class == sql.Constant && e.Op != sql.Null || e.Class == sql.Cast && !e.Try && len(e.Args) == 1 && isText(e.Args[0])
}

func (f *flow) assumeNull(e *sql.Expr, null bool, s *scope) {
	if !null {
		f.nonNull(e, s)
		return
	}
	if c := s.columnOf(e); c != nil {
		f.restrict(c, facts.Only())
	}
}

// comparison is an operator, and the one that holds where it is false.
type comparison struct{ op, opposite string }

func (c comparison) when(truth bool) string {
	if truth {
		return c.op
	}
	return c.opposite
}

var comparisons = map[sql.Op]comparison{
	sql.Equal: {"=", "<>"}, sql.NotEqual: {"<>", "="},
	sql.Less: {"<", ">="}, sql.AtLeast: {">=", "<"},
	sql.Greater: {">", "<="}, sql.AtMost: {"<=", ">"},
}

var mirrored = map[string]string{"=": "=", "<>": "<>", "<": ">", ">": "<", "<=": ">=", ">=": "<="}

func (f *flow) assumeComparison(e *sql.Expr, truth bool, s *scope) {
	left, right := e.Args[0], e.Args[1]
	op := comparisons[e.Op].when(truth)
	if isLiteral(left) {
		left, right, op = right, left, mirrored[op]
	}
	switch same := (e.Op == sql.NotDistinctFrom) == truth; {
	case op != "":
		f.compare(left, op, right, s)
	case !isDistinctTest(e):
	case same && right.Op == sql.Boolean && e.Form == sql.Special:
		// This is how the parser writes IS TRUE and IS FALSE.
		f.assume(left.Args[0], right.Name == "true", s)
	case f.dialect.is(sql.Spark) && right.Op != sql.Null && !f.meets(left, right):
		// The constant may convert to a null.
		f.loosenAll(e, s)
		f.blurNulls(e, f.cause(e.Span, "it is not known whether this comparison passes a null"), s)
	case same && isLiteral(right):
		f.compare(left, "=", right, s)
	case right.Op == sql.Null:
		f.assumeNull(left, same, s)
	case isLiteral(right):
		f.narrow(left, "<>", []*sql.Expr{right}, s)
	default:
		f.loosenAll(e, s)
	}
}

// compare narrows to the rows where "left op right" is true.
func (f *flow) compare(left *sql.Expr, op string, right *sql.Expr, s *scope) {
	if left.Op == sql.Coalesce && len(left.Args) == 2 && !s.isRolled(left) {
		f.compareFilled(left, op, right, s)
	}
	if left.Op == sql.Grouping && right.Op == sql.Integer {
		f.assumeGrouping(left.Args, op, right.Name, s)
		return
	}
	f.nonNull(left, s)
	f.nonNull(right, s)
	if op == "=" {
		f.noteEqual(s.columnOf(left), s.columnOf(right))
	}
	f.narrow(left, op, []*sql.Expr{right}, s)
}

// compareFilled follows "coalesce(subject, filler) op right", which passes no null of subject if filler fails it.
func (f *flow) compareFilled(left *sql.Expr, op string, right *sql.Expr, s *scope) {
	subject, filler := left.Args[0], left.Args[1]
	if !isLiteral(filler) || !isLiteral(right) {
		return
	}
	switch passes, known := f.constantPasses(filler, op, right, s.plainKind(subject)); {
	case !known:
		f.blurNulls(subject, f.cause(left.Span, "it is not known whether this comparison passes a null"), s)
	case !passes:
		f.nonNull(subject, s)
	}
}

// constantPasses compares two constants as DuckDB does once left has met a value of this kind, which may be Unknown.
func (f *flow) constantPasses(left *sql.Expr, op string, right *sql.Expr, met contract.Kind) (passes, known bool) {
	a, kind := f.literal(left)
	b, otherKind := f.literal(right)
	switch {
	case kind == contract.Unknown:
		return false, false
	case kind == otherKind && a.Value == b.Value:
		return strings.Contains(op, "="), true
	case kind == contract.String:
		// A quoted constant has no type of its own.
		kind = met
	case kind.IsNumber() && (met == contract.Unknown || met.IsFloat()):
		// Numbers that differ may be the same FLOAT.
		if order, ok := contract.Compare(contract.Of(contract.Float32), a.Value, b.Value); !ok || order == 0 && a.Value != b.Value {
			return false, false
		}
	}
	list, t, ok := f.comparable(&facts.Column{Type: contract.Of(kind)}, op, []*sql.Expr{right})
	if _, err := a.Value.Key(t); !ok || err != nil {
		return false, false
	}
	kept := facts.Only(a).Where(t, op, list...)
	return len(kept.Known) > 0, !kept.Loose
}

// plainKind gives the kind of a column or of a listed function's result, or Unknown.
func (s *scope) plainKind(e *sql.Expr) contract.Kind {
	switch c := s.columnOf(e); {
	case c != nil:
		return c.facts.Type.Kind
	case s.dialect != nil:
	case e.Class == sql.Function:
		return scalars[e.Name].result.Kind
	case e.Class == sql.Cast:
		return castType(e.Type).Kind
	}
	return contract.Unknown
}

// assumeGrouping follows grouping(key) = 0, which holds in the rows that have the key.
func (f *flow) assumeGrouping(keys []*sql.Expr, op, number string, s *scope) {
	kept := op == "=" && number == "0" || len(keys) == 1 && (op == "<>" && number == "1" || op == "<" && number == "1" || op == "<=" && number == "0")
	for _, key := range keys {
		pad := s.rolledPad(key)
		if c := s.columnOf(key); c != nil {
			pad = c.rollup
		}
		if kept && pad != nil {
			f.set(pad, neverNull)
		}
	}
}

func (f *flow) assumeBetween(subject, low, high *sql.Expr, truth bool, s *scope) {
	if truth {
		f.compare(subject, "<=", high, s)
		f.compare(subject, ">=", low, s)
		return
	}
	f.anyOf(2, func(i int) { f.compare(subject, [...]string{"<", ">"}[i], [...]*sql.Expr{low, high}[i], s) })
	f.loosenAll(subject, s)
}

func (f *flow) assumeIn(subject *sql.Expr, list []*sql.Expr, truth bool, s *scope) {
	f.nonNull(subject, s)
	f.narrow(subject, comparison{"=", "<>"}.when(truth), list, s)
}

// assumeSubquery follows x IN (…). NOT IN proves nothing: it holds for a null if the subquery is empty.
func (f *flow) assumeSubquery(e *sql.Expr, truth bool, s *scope) {
	f.loosenAll(e, s)
	if truth && e.Op == sql.AnyRow && len(e.Args) == 1 {
		f.nonNull(e.Args[0], s)
		if c := s.columnOf(e.Args[0]); c != nil && e.Compare == sql.Equal && e.Query.Kind == sql.Select && len(e.Query.Select) == 1 {
			f.noteAmong(c, f.seenValue(e.Query.Select[0]))
		}
	}
	if e.Op != sql.Exists || !truth || e.Query == nil || e.Query.Where == nil {
		return
	}
	// EXISTS mostly compares outer columns, and then passes none of their nulls.
	f.blurNulls(e.Query.Where, f.cause(e.Span, "it is not known whether this EXISTS passes a null"), s)
}

// narrow cuts subject's values down to those for which "subject op one of list" can hold.
func (f *flow) narrow(subject *sql.Expr, op string, list []*sql.Expr, s *scope) {
	if f.throughAlias(subject, s, func(item *sql.Expr) { f.narrow(item, op, list, s) }) {
		return
	}
	if c := s.columnOf(subject); c != nil {
		if literals, t, ok := f.comparable(c.facts, op, list); ok {
			f.restrict(c, c.facts.Values.Where(t, op, literals...))
			return
		}
	} else {
		f.narrowTested(subject, op, list, s)
	}
	f.loosenAll(subject, s)
	for _, other := range list {
		f.loosenAll(other, s)
	}
}

// comparable reads constants that DuckDB compares with v without casting v, and gives the type to compare in.
func (f *flow) comparable(v *facts.Column, op string, list []*sql.Expr) ([]facts.Literal, contract.Type, bool) {
	literals, t := make([]facts.Literal, len(list)), v.Type
	for i, e := range list {
		var kind contract.Kind
		literals[i], kind = f.literal(e)
		switch {
		// A collation follows a string through functions and casts, and makes other strings equal to it.
		case kind == contract.Unknown, !f.comparesAlike(t, op), t.Kind == contract.String && f.mentions("collate"):
			return nil, t, false
		case kind == t.Kind:
		case kind == contract.String && (t.Kind == contract.Date32 || t.Kind == contract.TimestampMicro || t.Kind == contract.TimestampMicroUTC):
		case kind == contract.Date32 && (t.Kind == contract.TimestampMicro || t.Kind == contract.TimestampMicroUTC):
		case (kind == contract.Int64 || kind == contract.Decimal) && t.Kind.IsNumber():
		default:
			return nil, t, false
		}
	}
	return literals, t, true
}
