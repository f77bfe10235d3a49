package sqlflow

import (
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/sqltypes"
	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/parsers/sql"
)

// typing is the state of the proof that a query is valid. The proof covers the ordinary forms
// of a query, and declines anything else, which leaves the query to DuckDB's binder.
type typing struct {
	// typed has an entry for each expression, by its ID.
	typed    []typed
	declined bool
	// DuckDB cannot plan some correlated subqueries beside a join that is neither inner nor left.
	correlated, hasRareJoin bool
}

type typed struct {
	value sqltypes.Value
	// A name stands for a column of scope, followed by fields, or for an item of its select list.
	scope  *scope
	column *column
	fields []sql.Ident
	item   *sql.Expr
}

func (f *flow) decline() { f.declined = true }

func (f *flow) declineIf(unproved bool) { f.declined = f.declined || unproved }

// entry returns where an expression's type is kept, or nil if none is.
func (f *flow) entry(e *sql.Expr) *typed {
	if f.Typer == nil || e.ID == 0 {
		return nil
	}
	return &f.typed[e.ID]
}

func (f *flow) valueOf(e *sql.Expr) sqltypes.Value {
	if entry := f.entry(e); entry != nil {
		return entry.value
	}
	return sqltypes.Value{}
}

func (f *flow) appendValues(values []sqltypes.Value, list []*sql.Expr) []sqltypes.Value {
	for _, e := range list {
		values = append(values, f.valueOf(e))
	}
	return values
}

// provedColumns gives the query's columns as the binder would, or nil if it is not proved valid.
func (f *flow) provedColumns(result relation) []contract.Column {
	if f.Typer == nil || !f.Tree.IsSure() || f.declined || f.correlated && f.hasRareJoin || len(f.suspects) > 0 || result.open || f.lost != nil {
		return nil
	}
	columns := make([]contract.Column, len(result.columns))
	for i, c := range result.columns {
		if c.name == "" || !c.exact.IsSettled() {
			return nil
		}
		columns[i] = contract.Column{Name: c.name, Type: c.exact.Type.Contract, Nullable: true}
	}
	return columns
}

// assignType types an expression whose parts have been typed.
func (f *flow) assignType(e *sql.Expr, s *scope) {
	entry := f.entry(e)
	if entry == nil {
		f.decline()
		return
	}
	switch e.Class {
	case sql.Column, sql.Subquery: // Following them has typed them.
	case sql.Constant:
		entry.value = sqltypes.Literal(e)
	case sql.Placeholder:
		entry.value = sqltypes.Parameter(f.ParameterKind(e.Name))
	case sql.Star, sql.Positional, sql.Broken, sql.Lambda, sql.Collate:
		entry.value = sqltypes.Value{}
	default:
		entry.value = f.typeOfOperation(e, s)
	}
	f.declineIf(entry.value.Type == nil)
}

func (f *flow) typeOfOperation(e *sql.Expr, s *scope) sqltypes.Value {
	var few [8]sqltypes.Value
	in := sqltypes.Operands{Args: f.appendValues(few[:0], e.Args), Orders: f.appendValues(nil, e.Orders), Aggregate: isAggregate(e)}
	isTest := e.Class == sql.Conjunction || e.Op == sql.Not
	switch {
	case e.Path != nil || e.Class == sql.Function && isUnnest(e.Name) || e.Filter != nil && !in.Aggregate && e.Class != sql.Window:
		return sqltypes.Value{}
	case e.Op == sql.Grouping:
		f.checkGroupingCall(e, s)
		return sqltypes.Column(sqltypes.BigInt)
	case isTest:
		for _, arg := range e.Args {
			f.checkCondition(arg)
		}
	case e.Class == sql.Case:
		for i := 0; i+1 < len(e.Args); i += 2 {
			f.checkCondition(e.Args[i])
		}
	case e.Class == sql.Window:
		in.Keys, in.Offsets = f.appendValues(nil, e.Frame.Orders), f.appendValues(nil, e.Frame.Offsets)
		f.declineIf(slices.ContainsFunc(in.Offsets, func(v sqltypes.Value) bool { return !v.IsConstant() }))
	}
	// DuckDB takes a bare constant among these keys for a position, or refuses it.
	f.declineIf(slices.ContainsFunc(in.Orders, sqltypes.Value.IsConstant))
	readsRow := slices.ContainsFunc(in.Args, func(v sqltypes.Value) bool { return !v.IsConstant() })
	if readsRow && (isTest || e.Op == sql.IsNull || e.Op == sql.IsNotNull) {
		return sqltypes.Column(sqltypes.Boolean)
	}
	v, failure := f.Typer.Operation(e, in)
	if v.Type == nil && failure == nil && len(f.suspects) > 0 && e.Form == sql.Call && e.Class == sql.Function {
		failure = f.Typer.Missing(e.Name)
	}
	if failure != nil {
		f.refusedOperation(e, failure)
	}
	return v
}

// checkCondition leaves a condition that needs a cast to the binder.
func (f *flow) checkCondition(e *sql.Expr) {
	t := f.valueOf(e).Type
	f.declineIf(t != sqltypes.Boolean && t != sqltypes.Null)
}

func (f *flow) checkLimit(e *sql.Expr) {
	f.declineIf(e.Class != sql.Constant || e.Op != sql.Integer || e.Name[0] == '-' || len(e.Name) > 15)
}

func (f *flow) typeSubquery(e *sql.Expr, r relation, s *scope) {
	entry := f.entry(e)
	if entry == nil {
		return
	}
	entry.value = sqltypes.Value{}
	f.declineIf(s.query == nil && s.clause != inOn || s.outerJoin || s.clause == inGroupBy || len(s.parameters) > 0 || r.open)
	switch {
	case e.Op == sql.Exists:
		entry.value = sqltypes.Column(sqltypes.Boolean)
	case r.open:
	case len(r.columns) != 1:
		f.tooManyColumns(e, len(r.columns))
	case !r.columns[0].exact.IsSettled():
	case e.Op == sql.OneValue:
		entry.value = sqltypes.Column(r.columns[0].exact.Type)
	case e.Op == sql.AnyRow && e.Compare != 0:
		var failure *duck.Error
		entry.value, failure = f.Typer.AnyRow(f.valueOf(e.Args[0]), e.Compare, r.columns[0].exact.Type)
		if failure != nil {
			f.cannotCompare(e, f.valueOf(e.Args[0]), r.columns[0].exact)
		}
	}
}

// typeOfParameter gives the type of a lambda's nth parameter, where it maps or filters a list.
func (f *flow) typeOfParameter(call, lambda *sql.Expr, n int) *sqltypes.Type {
	list := f.valueOf(call.Args[0]).Type
	switch call.Name {
	case "list_transform", "list_apply", "list_filter", "array_transform", "array_apply", "array_filter":
	default:
		return nil
	}
	switch {
	case list == nil || len(call.Args) != 2 || lambda != call.Args[1] || n > 1:
		return nil
	case n == 0:
		return list.Element()
	case sql.SameName(lambda.Path[0].Text, lambda.Path[1].Text):
		return nil
	}
	return sqltypes.BigInt
}

// typeLambda lets a lambda stand for a column of its body's type.
func (f *flow) typeLambda(lambda *sql.Expr) {
	if entry := f.entry(lambda); entry != nil && f.valueOf(lambda.Args[0]).IsSettled() {
		entry.value = sqltypes.Column(f.valueOf(lambda.Args[0]).Type)
	}
}

// typeOfUnnest types a whole item of the select list that unnests one list.
func (f *flow) typeOfUnnest(e *sql.Expr) sqltypes.Value {
	list := f.valueOf(e.Args[0]).Type
	isPlain := len(e.Args) == 1 && e.Args[0].Alias.Text == "" && e.Path == nil && e.Filter == nil && e.Orders == nil && !e.Distinct && !e.Exported && !e.IgnoreNulls
	if list == nil || list.Element() == nil || !isPlain {
		f.decline()
		return sqltypes.Value{}
	}
	return sqltypes.Column(list.Element())
}

func (f *flow) typeOfCells(cells []sqltypes.Value) (v sqltypes.Value) {
	if f.Typer != nil {
		v, _ = f.Typer.Rows(cells)
	}
	f.declineIf(v.Type == nil)
	return v
}

func (f *flow) typeOfTableFunction(item *sql.From) (v sqltypes.Value) {
	if f.Typer != nil && item.Function.Path == nil && !item.Ordinality {
		v, _ = f.Typer.TableFunction(item.Function, f.appendValues(nil, item.Function.Args))
	}
	// Without a list of columns, both the alias and the function's name mean the one column.
	f.declineIf(v.Type == nil || item.Alias.Text != "" && len(item.Columns) == 0)
	return v
}

// sharedType gives the type that the branches of a set operation bring a column to.
func (f *flow) sharedType(branches []sqltypes.Value) sqltypes.Value {
	if f.Typer == nil || slices.ContainsFunc(branches, func(v sqltypes.Value) bool { return !v.IsSettled() }) {
		f.decline()
		return sqltypes.Value{}
	}
	shared := sqltypes.Column(branches[0].Type)
	for _, branch := range branches[1:] {
		next, _ := f.Typer.Union(shared.Type, branch.Type)
		if next.Type == nil {
			f.decline()
			return next
		}
		shared = next
	}
	return shared
}
