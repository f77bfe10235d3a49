package sqlflow

import (
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/sqltypes"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/parsers/sql"
)

// standing is what the expressions around one make of it.
type standing struct {
	// negated means that it is under an odd number of NOTs, and required that a row must pass it, or its negation, to be kept.
	negated, required bool
	// tried means that its failure gives a null.
	tried bool
}

// findHazards looks at each expression of a query that has been followed, with the values that its parts had.
func (f *flow) findHazards() {
	if !f.FindHazards || len(f.Tree.Errors) > 0 {
		return
	}
	standings := make([]standing, f.Tree.Exprs)
	require := func(conditions ...*sql.Expr) {
		for _, condition := range conditions {
			if condition != nil {
				standings[condition.ID].required = true
				f.checkTruth(condition)
			}
		}
	}
	f.Tree.Inspect(func(node any) {
		switch node := node.(type) {
		case *sql.Query:
			require(node.Where, node.Having, node.Qualify)
		case *sql.From:
			require(node.On)
		case *sql.Expr:
			if len(node.Args) == 0 || len(f.hazards) >= facts.MostHazards {
				return
			}
			at := standings[node.ID]
			for _, arg := range node.Args {
				standings[arg.ID] = at.inside(node)
			}
			f.checkComparison(node, at)
			if !at.tried {
				f.checkLiterals(node)
				f.checkTruths(node)
			}
		}
	})
}

// inside gives the standing of e's arguments.
func (at standing) inside(e *sql.Expr) standing {
	switch {
	case e.Op == sql.Not:
		at.negated = !at.negated
	case e.Class == sql.Conjunction:
		at.required = at.required && (e.Op == sql.And) != at.negated
	default:
		return standing{tried: at.tried || e.Op == sql.Try}
	}
	return at
}

func (f *flow) hazard(h facts.Hazard) {
	if len(f.hazards) < facts.MostHazards {
		f.hazards = append(f.hazards, h)
	}
}

// known is the value that e had, also where it names an alias that comes later in the query.
func (f *flow) known(e *sql.Expr) *facts.Column {
	if entry := f.entry(e); entry != nil && entry.item != nil {
		e = entry.item
	}
	return f.seenValue(e)
}

// typeAt gives an expression's type where that is certain.
func (f *flow) typeAt(e *sql.Expr) contract.Type { return f.certainType(f.known(e), f.valueOf(e)) }

// certainType goes by a value's facts in a dialect, and otherwise by its exact type. JSON and an ENUM do not count as strings.
func (f *flow) certainType(v *facts.Column, exact sqltypes.Value) contract.Type {
	if f.dialect != nil {
		return v.Type
	}
	if t := exact.Type; t != nil && (t.Contract.Kind != contract.String || t.SQL == "VARCHAR") {
		return t.Contract
	}
	return contract.Type{}
}

// insideQuotes gives the place of a string's content, if it is written as it reads.
func (f *flow) insideQuotes(e *sql.Expr) diag.Location {
	if written := f.textOf(e.Span); len(written) != len(e.Name)+2 || written[1:len(written)-1] != e.Name {
		return diag.Location{}
	}
	return f.at(diag.Span{Start: e.Span.Start + 1, End: e.Span.End - 1})
}

// shown is an expression's text, where that is short enough for a message.
func (f *flow) shown(e *sql.Expr, otherwise string) string {
	const longest = 60
	if written := f.textOf(e.Span); written != "" && len(written) <= longest && !slices.Contains([]byte(written), '\n') {
		return written
	}
	return otherwise
}

// nameIn gives the name of the column that e is, or "".
func nameIn(e *sql.Expr) string {
	if e.Class != sql.Column {
		return ""
	}
	return e.Path[len(e.Path)-1].Text
}
