// Package rowcheck reads the condition of a row check. Tables from anywhere may store one, so
// it passes only an expression that depends on one row's values and on nothing else.
package rowcheck

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/nullable"
	"github.com/lakepact/lakepact/parsers/sql"
)

// A condition is parsed between these. The line ending closes a comment.
const before, after = "SELECT (", "\n)"

// Condition is a check's expression.
type Condition struct {
	// Root is nil if the parser is not sure what the text means. Its spans are not offsets into that text.
	Root *sql.Expr
	// Names are the places in the text that name a column, in order.
	Names []sql.Ident
}

// Parse reads a condition. A fault's span is in text.
func Parse(text string) (*Condition, *sql.Fault) {
	if fault := oneExpression(text); fault != nil {
		return nil, fault
	}
	tree := sql.Parse(before+sql.ForEngine(text)+after, sql.DuckDB)
	r := &reader{}
	switch {
	case len(tree.Errors) > 0:
		r.fault = &tree.Errors[0].Fault
	case tree.Root != nil:
		r.read(tree.Root.Select[0], nil)
	}
	switch {
	case r.fault != nil:
	case len(tree.Outline.Faults) > 0:
		r.fault = &tree.Outline.Faults[0]
	case tree.Root == nil:
		return nil, refusal(diag.Span{End: len(text)}, "this check is nested too deeply", "split it into several checks")
	case len(r.names) == 0:
		return nil, refusal(diag.Span{End: len(text)}, "this check names no column", "write a condition on a row, such as leaves > arrives")
	}
	if r.fault != nil {
		return nil, &sql.Fault{Rule: r.fault.Rule, Message: r.fault.Message, Help: r.fault.Help, Span: within(text, r.fault.Span)}
	}
	c := &Condition{}
	for _, name := range r.names {
		c.Names = append(c.Names, sql.Ident{Text: name.Text, Span: within(text, name.Span)})
	}
	slices.SortFunc(c.Names, func(a, b sql.Ident) int { return a.Start - b.Start })
	c.Names = slices.Compact(c.Names)
	if tree.IsSure() {
		c.Root = tree.Root.Select[0]
	}
	return c, nil
}

// within moves a span of the parsed text into the condition's own.
func within(text string, at diag.Span) diag.Span {
	at = at.Shift(-len(before))
	return diag.Span{Start: min(max(at.Start, 0), len(text)), End: min(max(at.End, 0), len(text))}
}

func refusal(at diag.Span, message, help string) *sql.Fault {
	return &sql.Fault{Rule: diag.InvalidContract, Span: at, Message: message, Help: help}
}

// oneExpression refuses a text that could end the brackets that it is put in.
func oneExpression(text string) *sql.Fault {
	var open []diag.Span
	isEmpty := true
	for token := range sql.Tokens(text) {
		isEmpty = isEmpty && token.Kind.IsComment()
		switch token.Text(text) {
		case "(", "[", "{":
			open = append(open, token.Span)
		case ")", "]", "}":
			if len(open) == 0 {
				return &sql.Fault{Rule: diag.Syntax, Span: token.Span, Message: "this bracket closes nothing"}
			}
			open = open[:len(open)-1]
		case ";":
			return refusal(token.Span, "a check is one condition, so it cannot hold a semicolon", "remove it and what follows")
		}
		if token.Unclosed {
			return &sql.Fault{Rule: diag.Syntax, Span: token.Span, Message: "this quote or comment is never closed"}
		}
	}
	switch {
	case len(open) > 0:
		return &sql.Fault{Rule: diag.Syntax, Span: open[0], Message: "this bracket is never closed"}
	case isEmpty:
		return refusal(diag.Span{End: len(text)}, "this check has no condition", "write one, such as leaves > arrives")
	}
	return nil
}

// reader lists the names in an expression, and finds the first thing that a check cannot hold.
type reader struct {
	names []sql.Ident
	fault *sql.Fault
}

const oneRowHelp = "a check sees one row; test several with an expectation"

func (r *reader) read(e *sql.Expr, parameters []sql.Ident) {
	if e == nil || r.fault != nil {
		return
	}
	switch e.Class {
	case sql.Subquery:
		r.fault = refusal(e.Span, "a check cannot hold a subquery", "a check sees one row; use References, or an expectation")
	case sql.Window:
		r.fault = refusal(e.Word, "a check cannot call the window function "+e.Name, oneRowHelp)
	case sql.Placeholder:
		r.fault = refusal(e.Span, "a check cannot use a parameter", "it is stored with the table, so write the value out")
	case sql.Star, sql.Positional:
		r.fault = refusal(e.Span, "a check must name each of its columns", "")
	case sql.Lambda:
		parameters = slices.Concat(parameters, e.Path)
	case sql.Function:
		r.fault = refusedCall(e)
	}
	isParameter := func(parameter sql.Ident) bool { return sql.SameName(parameter.Text, e.Path[0].Text) }
	if e.Class != sql.Lambda && len(e.Path) > 0 && !slices.ContainsFunc(parameters, isParameter) {
		r.names = append(r.names, e.Path[0])
	}
	for _, part := range slices.Concat(e.Args, e.Orders, []*sql.Expr{e.Filter}) {
		r.read(part, parameters)
	}
}

// Columns gives those of a table's columns that the condition names, each once, in the order of the text.
// SQL matches a name in any case.
func (c *Condition) Columns(table []string) (named []string, _ *sql.Fault) {
	for _, name := range c.Names {
		column, fault := Column(name, table)
		if fault != nil {
			return nil, fault
		}
		if !slices.Contains(named, column) {
			named = append(named, column)
		}
	}
	return named, nil
}

// Column finds the column that one of a condition's Names means. The fault's rule is UnknownColumn if there is none.
func Column(name sql.Ident, table []string) (string, *sql.Fault) {
	matches := func(column string) bool { return sql.SameName(column, name.Text) }
	i := slices.IndexFunc(table, matches)
	switch {
	case i >= 0 && slices.ContainsFunc(table[i+1:], matches):
		return "", refusal(name.Span, fmt.Sprintf("several columns are named %q in some case, and SQL cannot tell them apart", name.Text), "rename one")
	case i >= 0:
		return table[i], nil
	case slices.Contains(bareCalls, sql.Fold(name.Text)):
		return "", refusal(name.Span, "a check cannot use "+name.Text+", which "+reasons[changes].clause, reasons[changes].help)
	}
	fault := &sql.Fault{Rule: diag.UnknownColumn, Span: name.Span, Message: fmt.Sprintf("there is no column %q to check", name.Text)}
	if nearest := diag.Nearest(name.Text, table); nearest != "" {
		fault.Help = fmt.Sprintf("did you mean %q?", nearest)
	}
	return "", fault
}

// OneLine drops a condition's comments and leaves one space for each gap, so that its layout is no part of a contract.
func OneLine(text string) string {
	var line strings.Builder
	var last sql.Token
	for token := range sql.Tokens(text) {
		switch {
		case token.Kind.IsComment() && !token.Unclosed:
			continue
		case line.Len() == 0 || token.Start == last.End:
		case token.Kind == sql.String && last.Kind == sql.String && strings.Contains(text[last.End:token.Start], "\n"):
			line.WriteByte('\n') // SQL joins two strings across a line's end.
		default:
			line.WriteByte(' ')
		}
		line.WriteString(token.Text(text))
		last = token
	}
	return line.String()
}

// Needs gives the columns of a contract that one of its checks names. For a check that is not
// valid it gives them all, and leaves the fault to the validator.
func Needs(c contract.Contract, check contract.Check) []string {
	condition, fault := Parse(check.Condition)
	if fault != nil {
		return c.Names()
	}
	names, fault := condition.Columns(c.Names())
	if fault != nil {
		return c.Names()
	}
	return names
}

// Part gives a contract that asks only for these checks of c. It has the columns that they name, with no constraint.
func Part(c contract.Contract, checks []contract.Check) contract.Contract {
	part := contract.Contract{Name: c.Name, Place: c.Place, Checks: checks}
	var needed []string
	for _, check := range checks {
		needed = append(needed, Needs(c, check)...)
	}
	for _, column := range c.Columns {
		if slices.Contains(needed, column.Name) {
			part.Columns = append(part.Columns, column)
		}
	}
	part.Columns = nullable.Columns(part.Columns)
	return part
}

// Keyed is Part with the primary key of c, by which a report names a row.
func Keyed(c contract.Contract, checks []contract.Check) contract.Contract {
	part := Part(c, checks)
	for _, name := range c.PrimaryKey() {
		column, _ := c.Column(name)
		column.Nullable, column.Constraints = true, []contract.Constraint{{Kind: contract.PrimaryKey}}
		part.Columns = append(slices.DeleteFunc(part.Columns, func(named contract.Column) bool { return named.Name == name }), column)
	}
	return part
}

// IsAmong reports whether one of some checks has a check's condition, under any name.
func IsAmong(check contract.Check, checks []contract.Check) bool {
	return slices.ContainsFunc(checks, func(other contract.Check) bool { return other.Condition == check.Condition })
}
