package sql

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/diag"
)

// Outline is what a query needs, as plain data that can be cached.
type Outline struct {
	// Tables and Parameters hold every mention, in the order of the text. CTEs are left out.
	Tables     []TableName
	Parameters []Parameter
	// CTEs are the names that WITH clauses define, for suggestions. An open outline has none.
	CTEs []string
	// Volatile means that the same inputs may give another result, as with now() or a sample.
	Volatile bool
	// Open means that DuckDB gave no tree, so this was read from the tokens, and may lack names.
	// Without Faults, the query is a PIVOT whose columns depend on its data.
	Open bool
	// Faults forbid binding or running the query.
	Faults []Fault
	// Statement is the query without the comments and semicolons around it.
	Statement diag.Span
}

// TableName is a table as the query spells it.
type TableName struct {
	// Namespace is all that comes before the last dot, or "".
	Namespace, Name string
	// Span is the whole dotted name, without its alias. NameSpan is its last part.
	Span, NameSpan diag.Span
}

// Parameter is a $name. A positional parameter's name is its number.
type Parameter struct {
	Name string
	Span diag.Span
}

// Fault is a syntax error, or a reason to keep a text from the engine.
type Fault struct {
	Rule          diag.Rule
	Message, Help string
	Span          diag.Span
}

func (f Fault) Error() string {
	if f.Help == "" {
		return f.Message
	}
	return f.Message + "; " + f.Help
}

// In returns the fault as a diagnostic in a file.
func (f Fault) In(file string) diag.Diagnostic {
	return diag.Diagnostic{Rule: f.Rule, Location: f.Span.In(file), Message: f.Message, Help: f.Help}
}

// finish tells tables from CTEs, and puts the outline in order.
func (d *decoder) finish() Outline {
	o := &d.outline
	o.Statement = statementSpan(d.source)
	for _, mention := range d.tables {
		from := mention.from
		from.CTE = mention.visible.find(from.Path)
		if from.CTE == nil {
			o.addTable(locateTable(d.source, from.Path, from.Span, o.Statement))
		}
	}
	for i := range o.Faults {
		o.Faults[i].Span = cmp.Or(o.Faults[i].Span, o.Statement)
	}
	// The parser repeats parts of some constructs, such as the subject of a CASE.
	slices.SortStableFunc(o.Tables, func(a, b TableName) int { return a.Span.Start - b.Span.Start })
	slices.SortStableFunc(o.Parameters, func(a, b Parameter) int { return a.Span.Start - b.Span.Start })
	slices.SortStableFunc(o.Faults, func(a, b Fault) int { return a.Span.Start - b.Span.Start })
	o.Tables, o.Parameters, o.Faults = slices.Compact(o.Tables), slices.Compact(o.Parameters), slices.Compact(o.Faults)
	return *o
}

func (o *Outline) addTable(table TableName) {
	if isFilePath(table.Name) {
		o.Faults = append(o.Faults, fileFault(table))
		return
	}
	o.Tables = append(o.Tables, table)
}

func (v *visibleCTEs) find(path []string) *CTE {
	if len(path) > 2 || len(path) == 2 && !SameName(path[0], "recurring") {
		return nil
	}
	for ; v != nil; v = v.outer {
		for _, cte := range v.query.CTEs[:min(v.count, len(v.query.CTEs))] {
			if SameName(cte.Name, path[len(path)-1]) && (len(path) == 1 || cte.Keyed) {
				return cte
			}
		}
	}
	return nil
}

// locateTable finds a dotted name in its FROM item, which may also hold an alias
// on either side. After TABLE and DESCRIBE the item has no span of its own.
func locateTable(text string, path []string, item, statement diag.Span) TableName {
	last := len(path) - 1
	within := cmp.Or(item, statement)
	table := TableName{strings.Clone(strings.Join(path[:last], ".")), strings.Clone(path[last]), within, within}
	matched, start := 0, 0
	for token := range tokensFrom(text[:within.End], within.Start) {
		switch {
		case token.Kind.isComment() || matched > 0 && token.Text(text) == ".":
		case token.Kind == Symbol || !SameName(token.Name(text), path[matched]) || strings.HasPrefix(text[token.End:], ":"):
			matched = 0
		default:
			if matched == 0 {
				start = token.Start
			}
			matched++
			if matched == len(path) {
				table.Span, table.NameSpan = diag.Span{Start: start, End: token.End}, token.Span
				return table
			}
		}
	}
	return table
}

func statementSpan(text string) (span diag.Span) {
	for token := range Tokens(text) {
		if !token.Kind.isComment() && token.Text(text) != ";" {
			span = cover(span, token.Span)
		}
	}
	return span
}

// outlineWithoutTree explains why DuckDB gave no single tree.
func outlineWithoutTree(text string, refused parserError, statements int) Outline {
	o := outlineOfTokens(text)
	// DuckDB gives one answer for other statements and for a PIVOT without an IN list.
	unserialized := strings.HasPrefix(refused.message, "Only SELECT statements")
	switch {
	case refused.kind != "" && !unserialized:
		o.Faults = []Fault{syntaxFault(text, refused, o.Statement)}
	case len(o.Faults) > 0:
	case statements > 1:
		o.Faults = []Fault{secondStatementFault(o.Statement)}
	case !unserialized:
		o.Faults = []Fault{{Rule: diag.InvalidModel, Message: "there is no query here", Help: "write one SELECT"}}
	case !mentionsPivot(text):
		o.Faults = []Fault{notQueryFault("this", o.Statement)}
	}
	return o
}
