package sqlflow

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/literals"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/parsers/sql"
)

// isComparison reports whether e compares its first argument with each of the others.
func isComparison(e *sql.Expr) bool {
	return e.Class == sql.Comparison || e.Class == sql.Between || e.Op == sql.In || isNullIf(e)
}

func isNullIf(e *sql.Expr) bool {
	return e.Class == sql.Function && e.Name == "nullif" && len(e.Args) == 2 && e.Path == nil
}

func isNullConstant(e *sql.Expr) bool {
	return e.Op == sql.Null || e.Class == sql.Cast && isNullConstant(e.Args[0])
}

// checkComparison finds the tests that cannot do what they seem to.
func (f *flow) checkComparison(e *sql.Expr, at standing) {
	if e.Op == sql.AnyRow {
		f.checkAmongRows(e, at)
		return
	}
	if !isComparison(e) {
		return
	}
	subject, mixed := e.Args[0], at.tried
	for i, other := range e.Args[1:] {
		if isNullConstant(other) || isNullConstant(subject) {
			f.comparedWithNull(e, other, at)
			continue
		}
		f.checkAllowed(e, i+1, at)
		mixed = mixed || f.checkMixed(e.Span, f.sideOf(subject), f.sideOf(other))
		if e.Op == sql.In && at.negated {
			f.checkNotIn(e, f.known(other), "fill in the null with coalesce(), or compare with IS DISTINCT FROM")
		}
	}
}

func (f *flow) comparedWithNull(e, other *sql.Expr, at standing) {
	subject := e.Args[0]
	h := facts.Hazard{
		Kind: facts.NullComparison, At: f.at(e.Span), Subject: "NULL", Column: cmp.Or(nameIn(subject), nameIn(other)),
		Outcome: "is never true", Remedy: "test for a null with IS NULL or IS NOT NULL",
	}
	switch {
	case isDistinctTest(e):
		return
	case e.Op == sql.In && isNullConstant(other) && at.negated:
		h.At, h.Outcome = f.at(other.Span), "is never false, so this NOT IN is never true"
	case e.Op == sql.In && isNullConstant(other):
		h.At = f.at(other.Span)
	case e.Form == sql.Special:
		h.Remedy = "write CASE WHEN " + f.shown(subject, "…") + " IS NULL"
	case (e.Op == sql.Equal || e.Op == sql.NotEqual) && other.Op == sql.Null:
		test := map[sql.Op]string{sql.Equal: "IS NULL", sql.NotEqual: "IS NOT NULL"}[e.Op]
		h.Remedy, h.Fix = "write "+test, diag.Edit{Location: f.at(diag.Span{Start: e.Word.Start, End: other.Span.End}), Text: test}
		if e.Word.Start == subject.Span.End {
			h.Fix.Text = " " + test
		}
	}
	f.hazard(h)
}

// checkAllowed looks at the comparison of e's first argument with its ith.
func (f *flow) checkAllowed(e *sql.Expr, i int, at standing) {
	subject, value, op := e.Args[0], e.Args[i], cmp.Or(comparisons[e.Op].when(!at.negated), "=")
	switch {
	case e.Class == sql.Between && at.negated:
		return
	case e.Class == sql.Between:
		op = [...]string{">=", "<="}[i-1]
	case isLiteral(subject):
		subject, value, op = value, subject, mirrored[op]
	}
	v := f.known(subject)
	if v.Values.Declared == nil {
		return
	}
	// Any value can be told from one that never occurs, so such a test loses no row, and may be a guard.
	losesRows := at.required && op != "<>" && !isNullIf(e) && (e.Op != sql.In || !at.negated) && !isDistinctTest(e)
	if op == "<>" {
		op = "="
	}
	literals, t, ok := f.comparable(v, op, []*sql.Expr{value})
	if !ok || !v.Values.Excludes(t, op, literals[0].Value) || !losesRows && v.Values.IsGuard(t, literals[0].Value) {
		return
	}
	h := v.Values.Declared.Exclusion(f.at(value.Span), op, f.shown(value, "this value"))
	if isText(value) && op == "=" && t.Kind == contract.String {
		h = h.Suggesting(value.Name, v.Values.Declared.Texts(), f.insideQuotes(value))
	}
	f.hazard(h)
}

// checkHeadings looks at the texts that a PIVOT spreads into columns. One that never occurs gives an empty column.
func (f *flow) checkHeadings(p *sql.Pivot, s *scope) {
	if !f.FindHazards || len(f.Tree.Errors) > 0 {
		return
	}
	for _, on := range p.On {
		for _, entry := range on.Entries {
			if len(on.Keys) == 1 && isText(entry) {
				f.eval(entry, s)
				f.checkAllowed(&sql.Expr{Op: sql.In, Args: []*sql.Expr{on.Keys[0], entry}}, 1, standing{})
			}
		}
	}
}

// checkAmongRows looks at a comparison with the rows of a subquery.
func (f *flow) checkAmongRows(e *sql.Expr, at standing) {
	columns := f.compared[e]
	if len(columns) == 1 && !at.tried && e.Compare != 0 {
		f.checkMixed(e.Span, f.sideOf(e.Args[0]), f.sideOfColumn(columns[0]))
	}
	for i := 0; at.negated && e.Compare == sql.Equal && i < len(columns); i++ {
		if f.checkNotIn(e, columns[i].facts, "add IS NOT NULL to the subquery's WHERE, or write NOT EXISTS") {
			return
		}
	}
}

// noteCompared keeps the columns of a subquery that a value is compared with.
func (f *flow) noteCompared(e *sql.Expr, r relation) {
	if e.Op != sql.AnyRow || r.open {
		return
	}
	if f.compared == nil {
		f.compared = map[*sql.Expr][]*column{}
	}
	f.compared[e] = r.columns
}

func (f *flow) checkNotIn(e *sql.Expr, among *facts.Column, remedy string) (found bool) {
	if among.Nulls != facts.MaybeNull {
		return false
	}
	h := facts.Hazard{Kind: facts.NullableNotIn, At: f.at(e.Word), Subject: "NOT IN", Column: among.Cause.Input.Column, Cause: among.Cause, Remedy: remedy}
	if word := f.textOf(e.Word); word == "<>" || word == "!=" || sql.SameName(word, "all") {
		h.Subject = "<> ALL"
	}
	f.hazard(h)
	return true
}

// side is one of two values that are compared.
type side struct {
	// expr is nil for a column that is not written there.
	expr  *sql.Expr
	name  string
	facts *facts.Column
	t     contract.Type
}

func (f *flow) sideOf(e *sql.Expr) side { return side{e, nameIn(e), f.known(e), f.typeAt(e)} }

func (f *flow) sideOfColumn(c *column) side {
	return side{name: c.name, facts: c.facts, t: f.certainType(c.facts, c.exact)}
}

// checkMixed finds text from the data that is compared with a number or a date. PostgreSQL refuses that outright.
func (f *flow) checkMixed(at diag.Span, words, other side) (found bool) {
	if other.t.Kind == contract.String {
		words, other = other, words
	}
	isConverted := isNumeric(other.t) || other.t.Kind.IsTemporal()
	if words.t.Kind != contract.String || !isConverted || len(words.facts.Sources) == 0 || f.dialect.is(sql.PostgreSQL) || f.alwaysConverts(words, other.t) {
		return false
	}
	sort, outcome := literals.SortOf(other.t.Kind), "DuckDB converts the text of every row, and fails at the first that it cannot read"
	if isNumeric(other.t) {
		sort = "a number"
	}
	if f.dialect != nil {
		outcome = "Spark converts the text of every row, and one that it cannot read fails the run or matches nothing"
	}
	h := facts.Hazard{
		Kind: facts.ImplicitCast, At: f.at(at), Column: words.name, Outcome: outcome,
		Subject: fmt.Sprintf("%s is text, and is compared with %s", f.titleOf(words), sort),
		Remedy:  "cast the other side to text, or convert the text with TRY_CAST",
	}
	if words.facts.Copy {
		h.Cause.Input = words.facts.Sources[0]
	}
	if other.expr != nil && other.expr.Class == sql.Constant {
		h.Remedy = "put the number in quotes, or convert the text with TRY_CAST"
	}
	f.hazard(h)
	return true
}

func (f *flow) titleOf(s side) string {
	switch {
	case s.expr != nil && s.name == "":
		return f.shown(s.expr, "this value")
	case s.name == "":
		return "this value"
	}
	return fmt.Sprintf("%q", s.name)
}

// alwaysConverts reports whether text was written from a number or a date, or has only values that are of type t.
func (f *flow) alwaysConverts(words side, t contract.Type) bool {
	if e := words.expr; e != nil && (e.Class == sql.Cast || e.Class == sql.Function) {
		isWritten := func(arg *sql.Expr) bool { return isNumeric(f.typeAt(arg)) || f.typeAt(arg).Kind.IsTemporal() }
		writes := e.Class == sql.Cast || e.Name == "strftime" || e.Name == "date_format"
		if writes && slices.ContainsFunc(e.Args, isWritten) {
			return true
		}
	}
	return words.facts.Values.Closed && !slices.ContainsFunc(words.facts.Values.Known, func(known facts.Literal) bool {
		value := known.Value
		if isNumeric(t) {
			_, isNumber := contract.Number(value.Text)
			return !isNumber
		}
		_, err := value.Key(t)
		return err != nil
	})
}

// checkTruths looks at the conditions among an expression's arguments.
func (f *flow) checkTruths(e *sql.Expr) {
	for i, arg := range e.Args {
		if e.Class == sql.Conjunction || e.Op == sql.Not || e.Class == sql.Case && i%2 == 0 && i+1 < len(e.Args) {
			f.checkTruth(arg)
		}
	}
}

// checkTruth finds a condition that DuckDB binds and then converts row by row. The other engines refuse one outright.
func (f *flow) checkTruth(condition *sql.Expr) {
	if f.dialect != nil {
		return
	}
	s := f.sideOf(condition)
	h := facts.Hazard{Kind: facts.ImplicitCast, At: f.at(condition.Span), Column: s.name, Remedy: "compare it with a value, or test it with IS NOT NULL"}
	switch kind := s.t.Kind; {
	case kind == contract.String && !f.valueOf(condition).IsConstant() && !spellsTruth(s.facts.Values):
		h.Subject = f.titleOf(s) + " is text, and is used as a condition"
		h.Outcome = "DuckDB converts the text of every row, and fails at the first that is no word for true or false"
	case kind.IsTemporal() || kind.IsNested():
		h.Subject = fmt.Sprintf("%s is %s, and is used as a condition", f.titleOf(s), s.t)
		h.Outcome = "DuckDB fails at the first row where it is not null"
	default:
		return
	}
	f.hazard(h)
}

var truthWords = strings.Fields("true false t f yes no y n 1 0")

// spellsTruth reports whether DuckDB reads each value that some text can have as a boolean.
func spellsTruth(v facts.Values) bool {
	return v.Closed && !slices.ContainsFunc(v.Known, func(known facts.Literal) bool {
		return !slices.Contains(truthWords, sql.Fold(known.Value.Text))
	})
}
