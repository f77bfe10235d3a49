// Package sqlflow follows a query's syntax tree. It resolves each name, gives each expression its
// type, and finds which outputs can be null and why, which values they can take, and which input
// columns they come from. What it does not understand is unknown.
package sqlflow

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/sqltypes"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/parsers/sql"
)

// Request is a query with what is known of its inputs.
type Request struct {
	File string
	Tree *sql.Tree
	// Table resolves a name as the query spells it. It returns the table's full
	// name, or "" and an open table if there is none. The columns carry their own
	// sources, nulls and values, and are not changed.
	Table func(namespace, name string) (string, facts.Table)
	// Generated means that no person wrote the tables' names in the query, so messages use those that Table returns.
	Generated bool
	// Bound is the binder's output, which decides names and types. It is nil if there is none.
	Bound []contract.Column
	// NonNullParameter may be nil.
	NonNullParameter func(name string) bool
	// TextParameter reports whether a parameter may be text. If it is nil, any may.
	TextParameter func(name string) bool
	// Typer, if it is set, types the expressions of DuckDB's dialect. ParameterKind gives the kind of each parameter.
	Typer         *sqltypes.Typer
	ParameterKind func(name string) contract.Kind
	// Grain asks for the output's keys, and for a verdict on each of DeclaredKeys.
	Grain        bool
	DeclaredKeys [][]string
	// FindHazards asks for the hazards of comparisons, literals and outer joins.
	FindHazards bool
	// Declared, if it has row checks, asks for a verdict on each. Checks gives those of an input, by its full name, and may be nil.
	Declared contract.Contract
	Checks   func(table string) []contract.Check
	// Detail asks for Uses, Scopes and Places.
	Detail bool
}

// Result is what following a query has shown.
type Result struct {
	facts.Inference
	// Valid means that DuckDB is sure to accept the query, and to give Output's names and types.
	Valid bool
	// Suspects has the mistakes that were found, in the order of the text. Problems holds none of them.
	Suspects []Suspect
}

// Suspect is a mistake that the engine has yet to confirm.
type Suspect struct {
	diag.Diagnostic
	// Mask takes the mistake out of the text.
	Mask diag.Edit
}

// maxSteps bounds the expressions and columns that one query may visit. Stars
// over self-joins and nested recursion can grow exponentially.
const maxSteps = 2_000_000

// flow is the state of one inference.
type flow struct {
	Request
	inputs   []*input
	byName   map[string]*input
	ctes     map[*sql.CTE]relation
	trail    []change
	suspects []Suspect
	hazards  []facts.Hazard
	uses     []use
	scopes   []facts.Scope
	aliased  map[*sql.Expr]*column
	followed *followed
	typing
	places
	// dialect is nil for DuckDB. seen has the value of each expression, by its ID.
	dialect *dialect
	seen    []*facts.Column
	// compared has the columns of each subquery that a value is compared with, and readers counts those of each CTE.
	compared     map[*sql.Expr][]*column
	readers      map[*sql.CTE]int
	hasUnmatched bool
	// lost is the first construct whose columns could not be named.
	lost *facts.Cause
	// writing is the star that WriteOut was asked about, and written has its items.
	writing *sql.Expr
	written []string
	// mentioned keeps the answers of mentions.
	mentioned map[string]bool
	// born counts the columns made so far.
	born, steps int
}

// input is a table that the query reads.
type input struct {
	name    string
	table   facts.Table
	read    []bool
	readAll bool
}

// Infer follows one query. Its locations are offsets into the tree's text.
func Infer(request Request) Result {
	f := newFlow(request)
	result := relation{open: true}
	if f.Tree.Root != nil && (f.Detail || !f.Tree.Outline.ColumnsFromData) {
		result = f.query(f.Tree.Root, nil)
		f.readAll(result)
	}
	switch statement := f.Tree.Outline.Statement; {
	case f.steps > maxSteps:
		f = newFlow(request)
		result = f.giveUp(f.cause(statement, "the query is too large to follow"))
	case f.Tree.Outline.ColumnsFromData:
		result = f.giveUp(f.cause(statement, "the columns of a PIVOT without an IN list depend on the data"))
	case f.Tree.Root == nil:
		result = f.giveUp(f.cause(statement, "it uses a form of SQL that the checker does not follow"))
	}
	var out Result
	if f.Bound == nil {
		f.Bound = f.provedColumns(result)
		out.Valid = f.Bound != nil
	}
	out.Output, out.Scopes = f.output(result), f.scopes
	// A key of USING that both sides lack is one slip, and a shared expression is followed more than once.
	slices.SortStableFunc(f.suspects, func(a, b Suspect) int { return cmp.Or(a.Start-b.Start, a.End-b.End) })
	out.Suspects = slices.CompactFunc(f.suspects, func(a, b Suspect) bool { return a.Span == b.Span })
	out.Uses, out.Lost = f.finishUses(), f.whyLost(out.Output)
	out.Reads, out.ReadsAll = f.reads()
	f.findHazards()
	f.concludeGrain(result, &out.Inference)
	out.Checks = f.checkVerdicts(result, out.Output)
	out.Places = f.finishPlaces(out.Inference)
	return out
}

func newFlow(request Request) *flow {
	f := &flow{Request: request, byName: map[string]*input{}, dialect: dialects[request.Tree.Dialect]}
	f.seen = make([]*facts.Column, f.Tree.Exprs)
	if len(f.Declared.Checks) > 0 {
		f.followed = &followed{map[*sql.Query]relation{}, map[*sql.Query]*scope{}, map[*sql.From]joining{}}
	}
	if f.Detail {
		f.places = newPlaces()
	}
	if f.Typer != nil {
		f.typed = make([]typed, f.Tree.Exprs)
	}
	return f
}

func (f *flow) giveUp(why facts.Cause) relation {
	f.lost = &why
	for _, table := range f.Tree.Outline.Tables {
		f.input(table.Namespace, table.Name).readAll = true
	}
	return relation{open: true}
}

func (f *flow) input(namespace, name string) *input {
	full, table := f.Table(namespace, name)
	if known := f.byName[full]; known != nil && full != "" {
		return known
	}
	in := &input{name: full, table: table, read: make([]bool, len(table.Columns)), readAll: table.Open}
	f.inputs, f.byName[full] = append(f.inputs, in), in
	return in
}

func (f *flow) reads() (columns []contract.ColumnRef, tables []string) {
	for _, in := range f.inputs {
		if in.name == "" {
			continue
		}
		for i, read := range in.read {
			if read {
				columns = append(columns, contract.ColumnRef{Table: in.name, Column: in.table.Columns[i].Name})
			}
		}
		if in.readAll {
			tables = append(tables, in.name)
		}
	}
	slices.Sort(tables)
	return facts.SortRefs(columns), tables
}

// output joins what was inferred with what the binder says.
func (f *flow) output(result relation) facts.Table {
	if f.Bound == nil {
		return f.unboundOutput(result)
	}
	matched := matchBound(result, f.Bound)
	out := facts.Table{Columns: make([]facts.Column, len(f.Bound))}
	for i, bound := range f.Bound {
		c := &out.Columns[i]
		c.At, c.Infinite = f.at(f.Tree.Outline.Statement), true
		if matched[i] != nil {
			*c = f.finish(matched[i], bound.Name)
		}
		// A copy keeps its input's type, which also says which nested values are required.
		switch {
		case !bound.Type.Kind.IsNested(), matched[i] == nil, matched[i].facts.InnerNull:
			c.Type = bound.Type
		case !c.Type.Equal(bound.Type):
			c.Type = facts.Requiring(bound.Type, c.Type)
		}
		c.Name, c.Values, c.Infinite = bound.Name, c.Values.Fit(c.Type), c.Infinite && holds(c.Type, canBeInfinite)
	}
	return out
}

func (f *flow) unboundOutput(result relation) facts.Table {
	out := facts.Table{Open: result.open}
	for _, c := range result.columns {
		if c.name == "" {
			out.Open = true
			continue
		}
		known := f.finish(c, c.name)
		if f.dialect != nil {
			known.Type, known.Infinite = f.dialect.shown(known.Type), false
		} else if !known.Copy {
			known.Type = contract.Type{}
		}
		if c.exact.IsSettled() && !known.Type.Known() && f.Detail {
			known.Type = c.exact.Type.Contract
		}
		out.Columns = append(out.Columns, known)
	}
	return out
}

// matchBound pairs each of the binder's columns with the inferred one, or with nil.
func matchBound(result relation, bound []contract.Column) []*column {
	agree := func(c *column, b contract.Column) bool { return c.name == "" || sql.SameName(c.name, b.Name) }
	if !result.open && slices.EqualFunc(result.columns, bound, agree) {
		return result.columns
	}
	matched := make([]*column, len(bound))
	inferred, counts := columnSet{columns: result.columns}, map[string]int{}
	for _, b := range bound {
		counts[sql.Fold(b.Name)]++
	}
	for i, b := range bound {
		if result.open && counts[sql.Fold(b.Name)] == 1 {
			matched[i] = inferred.find(b.Name)
		}
	}
	return matched
}

func (f *flow) finish(c *column, name string) facts.Column {
	out := *c.facts
	out.Parts, out.InnerNull = nil, false
	out.Name, out.At, out.Expr = name, f.at(f.Tree.Outline.Statement), diag.Location{}
	if c.item != nil && !c.item.Span.IsZero() {
		out.At = f.at(cmp.Or(c.written, c.item.Whole()))
		if c.castable {
			out.Expr = f.at(c.item.Span)
		}
	}
	if c.naming != nil {
		c.naming.output = cmp.Or(c.naming.output, name)
	}
	return out
}

func (f *flow) whyLost(out facts.Table) *facts.Cause {
	unknown := out.Open
	for i := range out.Columns {
		c := &out.Columns[i]
		if c.Nulls == facts.NullsUnknown && c.Cause.At.File == f.File && c.Cause.Message != "" && f.lost == nil {
			return new(c.Cause)
		}
		unknown = unknown || c.Nulls == facts.NullsUnknown
	}
	if !unknown {
		return nil
	}
	return f.lost
}

func (f *flow) at(span diag.Span) diag.Location { return span.In(f.File) }

// cause places a reason, on the whole query if the construct has no span.
func (f *flow) cause(at diag.Span, message string) facts.Cause {
	return facts.Cause{Message: message, At: f.at(cmp.Or(at, f.Tree.Outline.Statement))}
}

// lose notes that some columns cannot be named from here on.
func (f *flow) lose(at diag.Span, what string) {
	if f.lost == nil {
		cause := f.cause(at, "the columns of "+what+" are not followed")
		f.lost = &cause
	}
}

// mentions reports whether the text has this lower-case word anywhere, in any case.
func (f *flow) mentions(word string) bool {
	found, asked := f.mentioned[word]
	if !asked {
		if f.mentioned == nil {
			f.mentioned = map[string]bool{}
		}
		found = strings.Contains(sql.Fold(f.Tree.Text), word)
		f.mentioned[word] = found
	}
	return found
}

// spend counts work, and reports whether the budget is used up.
func (f *flow) spend(steps int) bool {
	f.steps += steps
	return f.steps > maxSteps
}
