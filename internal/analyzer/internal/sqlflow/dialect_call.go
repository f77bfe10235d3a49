package sqlflow

import (
	"slices"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/parsers/sql"
)

// behavior is what a row of a dialect's table says of a function, beside its types.
type behavior struct {
	nulls nullRule
	// why completes "name() …". With the rule sometimes it says when the result is null, and with any other when that is not known.
	why string
	// divides limits why to a divisor that is not written as a number other than zero.
	divides bool
	role    role
}

type role uint8

const (
	perRow role = iota
	// folds marks an aggregate, and picks one that gives a value of its first argument.
	folds
	picks
	// windows marks a function that needs OVER.
	windows
)

// functionRow gives some functions their behavior for some arguments. The tests run every form on the engine.
//
// A form is the arguments, a colon and the result. Each argument is a letter of argumentSorts, and a * repeats the last.
// The result is one of the dialect's types, or a word that resultType knows. The first form that fits applies, and a
// call that fits none is unknown.
type functionRow struct {
	behavior
	names, forms string
}

type overload struct {
	behavior
	arguments, result string
}

func overloads(rows []functionRow) map[string][]overload {
	all := map[string][]overload{}
	for _, row := range rows {
		for name := range strings.FieldsSeq(row.names) {
			for form := range strings.FieldsSeq(row.forms) {
				arguments, result, _ := strings.Cut(form, ":")
				all[name] = append(all[name], overload{row.behavior, arguments, result})
			}
		}
	}
	return all
}

func ofKind(kinds ...contract.Kind) func(*sql.Expr, contract.Type) bool {
	return func(_ *sql.Expr, t contract.Type) bool { return slices.Contains(kinds, t.Kind) }
}

var plainUnits = strings.Fields("year quarter month week day hour minute")

var argumentSorts = map[byte]func(*sql.Expr, contract.Type) bool{
	'_': func(*sql.Expr, contract.Type) bool { return true },
	'b': ofKind(contract.Bool),
	's': ofKind(contract.String),
	'i': ofKind(contract.Int16, contract.Int32),
	'l': ofKind(contract.Int8, contract.Int16, contract.Int32, contract.Int64),
	'w': ofKind(contract.Int8, contract.Int16, contract.Int32, contract.Int64, contract.Float32, contract.Float64),
	'c': ofKind(contract.Decimal),
	'n': func(_ *sql.Expr, t contract.Type) bool { return isNumeric(t) },
	'd': ofKind(contract.Date32),
	't': ofKind(contract.TimestampMicro, contract.TimestampMicroUTC),
	'v': func(_ *sql.Expr, t contract.Type) bool { return t.Name == someInterval.Name },
	'a': ofKind(contract.List),
	'u': func(e *sql.Expr, _ contract.Type) bool {
		return isText(e) && slices.Contains(plainUnits, sql.Fold(e.Name))
	},
}

func (o overload) fits(args []*sql.Expr, values []*facts.Column) bool {
	sorts, repeats := strings.CutSuffix(o.arguments, "*")
	if len(args) < len(sorts) || len(args) > len(sorts) && !repeats {
		return false
	}
	for i, arg := range args {
		// A star is any number of arguments.
		if arg.Op == sql.Unpack && o.nulls != never || !argumentSorts[sorts[min(i, len(sorts)-1)]](arg, values[i].Type) {
			return false
		}
	}
	return true
}

// listed gives the overloads of a call's name. A function of another schema is the user's own.
func (d *dialect) listed(e *sql.Expr) []overload {
	switch {
	case e.Path != nil && e.Path[0].Text != "pg_catalog", e.WithinGroup, slices.ContainsFunc(e.Args, hasAlias):
		return nil
	case e.Name == "date_part" && e.Form == sql.Special:
		return d.functions["extract"]
	}
	return d.functions[e.Name]
}

// isPerRow reports whether a call is surely no aggregate and no generator.
func (d *dialect) isPerRow(e *sql.Expr) bool {
	listed := d.listed(e)
	return e.Form != sql.Call || d.isChoice(e) || listed != nil && listed[0].role == perRow
}

// isChoice reports whether a call is short for a CASE.
func (d *dialect) isChoice(e *sql.Expr) bool {
	return e.Class == sql.Function && e.Path == nil && (e.Name == "nullif" && len(e.Args) == 2 || e.Name == "if" && len(e.Args) == 3 && d.is(sql.Spark))
}

// overloadOf finds the form that a call's arguments fit, once they have been followed.
func (f *flow) overloadOf(e *sql.Expr) overload {
	values := f.seenOf(e.Args...)
	for _, o := range f.dialect.listed(e) {
		if o.fits(e.Args, values) {
			return o
		}
	}
	return overload{}
}

// nullRuleOf says when a call that is no aggregate is null.
func (f *flow) nullRuleOf(e *sql.Expr, s *scope) nullRule {
	if f.dialect == nil {
		return scalarRuleOf(e.Name, arguments(e, s)).nulls
	}
	if o := f.overloadOf(e); o.role == perRow {
		return o.nulls
	}
	return unlisted
}

func (f *flow) aggregationInDialect(e *sql.Expr) aggregation {
	o := f.overloadOf(e)
	return aggregation{nulls: o.nulls, why: o.why, picks: o.role == picks, arguments: len(e.Args)}
}

func (f *flow) callInDialect(e *sql.Expr, s *scope) *facts.Column {
	var v *facts.Column
	switch listed := f.dialect.listed(e); {
	case f.dialect.isChoice(e):
		return f.choice(e, s)
	case e.Class == sql.Window:
		v = f.window(e, e.Args, s)
	case listed != nil && listed[0].role != perRow, e.WithinGroup, e.Filter != nil, e.Orders != nil:
		v = f.aggregate(e, aggregation{}, e.Args, s)
	default:
		v = f.scalarInDialect(e, s)
	}
	o := f.overloadOf(e)
	v = withType(v, f.resultType(e, o))
	// Only these keep the values of an argument, or count from a known number.
	if o.role != picks && o.role != windows && e.Name != "count" && e.Name != "count_star" {
		v.Values = facts.Values{}
	}
	switch called := f.called(e); {
	case o.nulls == unlisted:
		return f.unknown(v, e, "it is not known when "+called+" is null")
	case !isNeverNull(v):
	case o.why != "" && (!o.divides || !isNonZero(e.Args[1])):
		return f.unknown(v, e, called+" "+o.why)
	case f.dialect.is(sql.Spark) && v.Type.Name == someNumber.Name:
		return f.unknown(v, e, called+" "+overflows)
	}
	return v
}

func isNonZero(e *sql.Expr) bool {
	return (e.Op == sql.Integer || e.Op == sql.Fraction) && strings.ContainsAny(e.Name, "123456789") && !strings.ContainsAny(e.Name, "eE")
}

// choice follows if and nullif.
func (f *flow) choice(e *sql.Expr, s *scope) *facts.Column {
	if e.Name == "if" {
		v := f.conditional(e.Args, e, s)
		return withType(v, f.typeOfArms(e.Args))
	}
	v, args := f.nullIf(e, e.Args, s), f.seenOf(e.Args...)
	if t := f.dialect.common(args); t.Known() && t.Equal(args[0].Type) {
		return withType(v, t)
	}
	if isNumeric(args[0].Type) && isNumeric(args[1].Type) {
		return withType(v, someNumber)
	}
	return withType(v, contract.Type{})
}

func (f *flow) scalarInDialect(e *sql.Expr, s *scope) *facts.Column {
	args := f.evalArguments(e, e.Args, s)
	v := derived(args...)
	s.unnests = s.unnests || !f.dialect.isPerRow(e)
	switch o := f.overloadOf(e); o.nulls {
	case withFirst:
		v.Nulls, v.Cause = args[0].Nulls, args[0].Cause
	case withAll:
		v.Nulls, v.Cause = allNull(args)
	case never:
		v.Nulls, v.Cause = facts.NeverNull, facts.Cause{}
	case sometimes:
		return f.maybe(v, e, f.called(e)+" "+o.why)
	default:
	}
	return v
}

func (f *flow) resultType(e *sql.Expr, o overload) contract.Type {
	d, args := f.dialect, f.seenOf(e.Args...)
	var t contract.Type
	switch o.result {
	case "first":
		t = args[0].Type
	case "second":
		t = args[1].Type
	case "common":
		t = d.common(args)
	case "shifted": // The value and the default of lag and lead.
		t = d.wider(args[0].Type, args[2].Type)
		if !t.Equal(args[0].Type) {
			return contract.Type{}
		}
	case "number":
		t = someNumber
	case "strings":
		t = listType(text, false)
	case "collected":
		t = listType(args[0].Type, false)
	case "items":
		t = listType(d.common(args), !isNeverNull(derived(args...)))
	case "added", "multiplied", "summed", "averaged":
		t = sparkDecimal(o.result, e.Args, args)
	default:
		t = d.types[o.result]
	}
	if d.is(sql.PostgreSQL) {
		return withoutDigits(t)
	}
	return t
}
