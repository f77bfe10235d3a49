package rowproof

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/rowcheck"
	"github.com/lakepact/lakepact/parsers/sql"
)

// Reader turns expressions in DuckDB's dialect into terms and formulas.
type Reader struct {
	*Terms
	// Lookup gives the term of a column's name or of an aggregate. It is nil for any other expression, and where it is not known.
	Lookup func(*sql.Expr) *Term
	// TypeOf, which may be nil, gives an expression's type if that is certain.
	TypeOf func(*sql.Expr) contract.Type
}

// IsTrue holds for the rows that pass a filter. A nil filter passes all.
func (r Reader) IsTrue(e *sql.Expr) *Formula {
	if e == nil {
		return nil
	}
	return r.is(e, true)
}

// is holds where a condition is true, or where it is false. It holds in neither case for a null.
func (r Reader) is(e *sql.Expr, truth bool) *Formula {
	r.made++
	switch {
	case r.Exhausted():
		return nil
	case e.Class == sql.Conjunction:
		parts := make([]*Formula, len(e.Args))
		for i, part := range e.Args {
			parts[i] = r.is(part, truth)
		}
		return join(parts, (e.Op == sql.And) == truth)
	case e.Op == sql.Not:
		return r.is(e.Args[0], !truth)
	case e.Op == sql.Boolean:
		return holdsIf(nil, (e.Name == "true") == truth)
	case e.Op == sql.IsNull || e.Op == sql.IsNotNull:
		return holdsIf(isNull(r.Term(e.Args[0])), (e.Op == sql.IsNull) == truth)
	case e.Op == sql.Coalesce && len(e.Args) == 2 && e.Args[1].Op == sql.Boolean:
		filler := e.Args[1].Name == "true"
		return holdsIf(r.is(e.Args[0], !filler), truth != filler)
	case e.Class == sql.Comparison && e.Form == sql.Special && e.Args[0].Class == sql.Cast && e.Args[1].Op == sql.Boolean:
		// This is how the parser writes IS TRUE and IS FALSE.
		return holdsIf(r.is(e.Args[0].Args[0], e.Args[1].Name == "true"), (e.Op == sql.NotDistinctFrom) == truth)
	case e.Class == sql.Comparison, e.Class == sql.Between, e.Op == sql.In:
		if operands := r.terms(e.Args); compareOneByOne(operands) {
			return comparisons(e, operands, truth)
		}
	}
	return r.hasTruth(r.Term(e), truth)
}

func holdsIf(f *Formula, truth bool) *Formula {
	if truth {
		return f
	}
	return not(f)
}

func join(parts []*Formula, needsAll bool) *Formula {
	if needsAll {
		return And(parts...)
	}
	return or(parts...)
}

func (r Reader) hasTruth(term *Term, truth bool) *Formula {
	if term.Type.Kind != contract.Bool {
		term = r.applied("truth", true, term)
		term.Type = contract.Of(contract.Bool)
	}
	return compare(term, sql.Equal, r.literal(contract.Boolean(truth), contract.Of(contract.Bool)))
}

// compareOneByOne reports whether a subject meets each of the other operands as it would alone. DuckDB casts them all to one type.
func compareOneByOne(operands []*Term) bool {
	isLikeFirst := func(t *Term) bool {
		first := operands[1]
		return t.constant != nil && t.Type.Kind == first.Type.Kind && t.Type.Scale == 0 && t.Type.Precision < 10
	}
	if len(operands) < 2 || slices.ContainsFunc(operands, func(t *Term) bool { return t.Type.Kind.IsNested() }) {
		return false
	}
	if len(operands) == 2 || !slices.ContainsFunc(operands[1:], func(t *Term) bool { return !isLikeFirst(t) }) {
		return true
	}
	const most = 100
	for i, a := range operands {
		isApart := func(b *Term) bool {
			return sharedKind(a, b) == contract.Unknown && (i == 0 || a.constant == nil || b.constant == nil)
		}
		if i == most || slices.ContainsFunc(operands[i+1:], isApart) {
			return false
		}
	}
	return true
}

func comparisons(e *sql.Expr, operands []*Term, truth bool) *Formula {
	var parts []*Formula
	for i, other := range operands[1:] {
		op := e.Op
		switch {
		case e.Class == sql.Between:
			op = [...]sql.Op{sql.AtLeast, sql.AtMost}[i]
		case e.Op == sql.In:
			op = sql.Equal
		}
		if !truth {
			op = op.Opposite()
		}
		parts = append(parts, compare(operands[0], op, other))
	}
	return join(parts, (e.Op != sql.In) == truth)
}

// compare holds where "a op b" is true. DuckDB orders all values of a type, NaN too.
func compare(a *Term, op sql.Op, b *Term) *Formula {
	var relation *Formula
	switch op {
	case sql.NotDistinctFrom, sql.DistinctFrom:
		return holdsIf(or(And(isNull(a), isNull(b)), compare(a, sql.Equal, b)), op == sql.NotDistinctFrom)
	case sql.Equal, sql.NotEqual:
		relation = holdsIf(equal(a, b), op == sql.Equal)
	case sql.Less, sql.AtLeast:
		relation = holdsIf(less(a, b), op == sql.Less)
	default:
		relation = holdsIf(upTo(a, b), op == sql.AtMost)
	}
	return And(isPresent(a), isPresent(b), relation)
}

func (r Reader) terms(list []*sql.Expr) []*Term {
	terms := make([]*Term, len(list))
	for i, e := range list {
		terms[i] = r.Term(e)
	}
	return terms
}

// keepsNulls lists the functions that are null wherever an argument is.
var keepsNulls = strings.Fields(`+ - * / // % ~~ !~~ ~~* !~~* abs length lower upper trim round floor ceil starts_with ends_with regexp_matches regexp_full_match`)

// Term gives an expression's value, which is one term for all that are written alike and depend on the same values.
func (r Reader) Term(e *sql.Expr) *Term {
	if r.Exhausted() {
		return r.Any(contract.Type{})
	}
	if term := r.Lookup(e); term != nil {
		return term
	}
	if value, t, ok := literalOf(e); ok {
		return r.literal(value, t)
	}
	var term *Term
	switch {
	case e.Op == sql.Null:
		return r.Null(contract.Type{})
	case !isRepeatable(e):
		term = r.Any(contract.Type{})
	default:
		what := fmt.Sprintf("%d %d %d %q %t", e.Class, e.Op, e.Compare, e.Name, e.Try)
		if e.Type != nil {
			what += fmt.Sprintf(" %q %q", e.Type.Name, e.Type.Modifiers)
		}
		term = r.applied(what, e.Class == sql.Cast || e.Class == sql.Function && slices.Contains(keepsNulls, e.Name), r.terms(e.Args)...)
	}
	if r.TypeOf != nil && !term.Type.Known() {
		term.Type = r.TypeOf(e)
	}
	return term
}

// isRepeatable reports whether an expression's class, name and arguments decide its value.
func isRepeatable(e *sql.Expr) bool {
	switch e.Class {
	case sql.Constant:
		return e.Op != sql.OtherConstant
	case sql.Function:
		isNamed := func(arg *sql.Expr) bool { return arg.Alias.Text != "" }
		return isPlainCall(e) && rowcheck.DependsOnArguments(e) && e.Name != "struct_pack" && !slices.ContainsFunc(e.Args, isNamed)
	case sql.Cast:
		return e.Type != nil && len(e.Type.Parts) == 0
	case sql.Operator:
		return e.Op != sql.Slice && e.Op != sql.Grouping && e.Op != sql.Unpack
	case sql.Placeholder, sql.Comparison, sql.Conjunction, sql.Between, sql.Case, sql.Interval, sql.Collate:
		return true
	}
	return false
}

func isPlainCall(e *sql.Expr) bool {
	return e.Path == nil && e.Filter == nil && e.Orders == nil && !e.Distinct && !e.Exported
}

// Aggregate gives the value of a plain sum, count, mean or extreme over the groups of one query, and nil for any other expression.
func (r Reader) Aggregate(e *sql.Expr, groups *Term) *Term {
	if e.Class != sql.Function || !isPlainCall(e) || !slices.Contains([]string{"sum", "count", "count_star", "avg", "min", "max"}, e.Name) {
		return nil
	}
	args := slices.DeleteFunc(slices.Clone(e.Args), func(arg *sql.Expr) bool {
		return arg.Class == sql.Star && arg.Path == nil && !arg.Star.Columns
	})
	return r.applied(e.Name, false, append(r.terms(args), groups)...)
}

// Field gives a field of a struct, at any depth.
func (ts *Terms) Field(term *Term, path []sql.Ident) *Term {
	for _, name := range path {
		parent := term.Type
		term = ts.applied("."+sql.Fold(name.Text), true, term)
		isNamed := func(field contract.Column) bool { return sql.SameName(field.Name, name.Text) }
		if i := slices.IndexFunc(parent.Fields, isNamed); i >= 0 && parent.Kind == contract.Struct {
			term.Type = parent.Fields[i].Type
		}
	}
	return term
}

// applied gives the result of an operation.
func (ts *Terms) applied(what string, keepsNulls bool, args ...*Term) *Term {
	key := []byte(what)
	var present []*Formula
	for _, arg := range args {
		key, present = fmt.Append(key, " #", arg.id), append(present, isPresent(arg))
	}
	term, isNew := ts.named(string(key))
	if isNew && keepsNulls {
		term.limits = or(isNull(term), And(present...))
	}
	return term
}

func (ts *Terms) literal(value contract.Value, t contract.Type) *Term {
	term, isNew := ts.named(fmt.Sprint("literal ", t, " ", value))
	if isNew {
		term.Type, term.constant, term.limits = t, &value, isPresent(term)
	}
	return term
}

// literalOf reads a constant that is not null. The type of a number is the decimal that has just its digits.
func literalOf(e *sql.Expr) (_ contract.Value, _ contract.Type, ok bool) {
	switch {
	case e.Op == sql.Text:
		return contract.Text(e.Name), contract.Of(contract.String), true
	case e.Op == sql.Boolean:
		return contract.Boolean(e.Name == "true"), contract.Of(contract.Bool), true
	case (e.Op == sql.Integer || e.Op == sql.Fraction) && !strings.ContainsAny(e.Name, "eE") && !strings.HasSuffix(e.Name, "."):
		value, isNumber := contract.Number(e.Name)
		whole, fraction, _ := strings.Cut(strings.TrimPrefix(e.Name, "-"), ".")
		return value, contract.DecimalOf(len(whole)+len(fraction), len(fraction)), isNumber && len(e.Name) <= contract.MaxPrecision
	case e.Class == sql.Cast && !e.Try && e.Type != nil && len(e.Type.Modifiers) == 0 && e.Args[0].Op == sql.Text:
		t := contract.Of(map[string]contract.Kind{"date": contract.Date32, "timestamp": contract.TimestampMicro}[e.Type.Name])
		_, err := contract.Text(e.Args[0].Name).Ordinal(t)
		return contract.Text(e.Args[0].Name), t, err == nil
	}
	return contract.Value{}, contract.Type{}, false
}

// Item gives the value of an item of a select list, whose type may be unknown. As a column, a literal has a type of its own.
func (r Reader) Item(e *sql.Expr, t contract.Type) *Term {
	term := r.Term(e)
	if term.constant != nil {
		column := r.Any(t)
		column.limits = compare(column, sql.Equal, term)
		return column
	}
	if !term.Type.Known() {
		term.Type = t
	}
	return term
}
