package sql

import (
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/diag"
)

// Outline is what a query needs, as plain data that can be cached.
type Outline struct {
	// Tables and Parameters hold every mention, in the order of the text. CTEs are left out.
	Tables     []TableName
	Parameters []Parameter
	// CTEs are the names that WITH clauses define, for suggestions.
	CTEs []string
	// Volatile means that the same inputs may give another result, as with now() or a sample.
	Volatile bool
	// ColumnsFromData means that it has a PIVOT without an IN list, which cannot be bound over empty tables.
	ColumnsFromData bool
	// Open means that the text is broken, so that a listed table may be none, and one may be missing.
	Open bool
	// Faults forbid binding or running the query. After Check, they include its syntax errors.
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
	// Fix, if it has a title, is what the author most likely meant. Its edits name no file.
	Fix diag.Fix
}

func (f Fault) Error() string {
	if f.Help == "" {
		return f.Message
	}
	return f.Message + "; " + f.Help
}

// In returns the fault as a diagnostic in a file.
func (f Fault) In(file string) diag.Diagnostic {
	d := diag.Diagnostic{Rule: f.Rule, Location: f.Span.In(file), Message: f.Message, Help: f.Help}
	if f.Fix.Title == "" {
		return d
	}
	f.Fix.Edits = slices.Clone(f.Fix.Edits)
	for i := range f.Fix.Edits {
		f.Fix.Edits[i].File = file
	}
	return d.WithFix(f.Fix)
}

// finishOutline lists the tables, and puts the outline in order.
func (p *parser) finishOutline() {
	o := &p.Outline
	o.Open = len(p.Errors) > 0
	tokens := p.Tokens[:len(p.Tokens)-1]
	for _, t := range tokens {
		if t.Word != ";" {
			o.Statement = cover(o.Statement, t.Span)
		}
	}
	if len(p.windowUses) > 0 {
		p.doubt()
	}
	for _, item := range p.tables {
		if item.CTE == nil {
			o.addTable(item.Path, p.Dialect)
		}
	}
	if p.Dialect != DuckDB {
		p.doubtMisreadTokens(tokens)
	}
	if p.Dialect != DuckDB && o.Open {
		p.addUnreadTables(tokens)
	}
	slices.SortStableFunc(o.Faults, func(a, b Fault) int { return a.Span.Start - b.Span.Start })
}

func (o *Outline) addTable(path []Ident, dialect Dialect) {
	last := path[len(path)-1]
	table := TableName{Namespace: Namespace(path), Name: last.Text, Span: cover(path[0].Span, last.Span), NameSpan: last.Span}
	if dialect == DuckDB && isFilePath(table.Name) {
		o.Faults = append(o.Faults, fileFault(table))
		return
	}
	o.Tables = append(o.Tables, table)
}

// Namespace gives all that comes before the last dot of a table's name.
func Namespace(path []Ident) string {
	parts := make([]string, len(path)-1)
	for i := range parts {
		parts[i] = path[i].Text
	}
	return strings.Join(parts, ".")
}
