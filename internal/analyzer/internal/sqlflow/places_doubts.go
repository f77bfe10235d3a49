package sqlflow

import (
	"cmp"
	"slices"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/parsers/sql"
)

// readersOfNames take the name of a table, or a whole query, as a string.
var readersOfNames = []string{"query", "query_table", "identifier"}

// findDoubts looks for each relation's name among the words whose meaning is not known.
func (f *flow) findDoubts(all facts.Places, uses []facts.Use) {
	if len(all.Relations) == 0 {
		return
	}
	known := f.wordsOfKnownMeaning(all, uses)
	doubts := map[string]diag.Location{}
	var general diag.Location
	if len(f.Tree.Errors) > 0 {
		general = f.at(f.Tree.Errors[0].Span)
	} else if f.Tree.Doubtful {
		general = f.at(f.Tree.Outline.Statement)
	}
	for i, token := range f.Tree.Tokens {
		isCalled := i+1 < len(f.Tree.Tokens) && f.Tree.Tokens[i+1].Word == "("
		switch {
		case known[token.Start], token.Kind != sql.Word && token.Kind != sql.QuotedName:
		case !isCalled:
			doubts[sql.Fold(token.Name(f.Tree.Text))] = f.at(token.Span)
		case slices.Contains(readersOfNames, sql.Fold(token.Name(f.Tree.Text))):
			general = f.at(token.Span)
		}
	}
	for i := range all.Relations {
		all.Relations[i].Doubt = cmp.Or(doubts[sql.Fold(all.Relations[i].Name)], general)
	}
}

// wordsOfKnownMeaning gives their starts.
func (f *flow) wordsOfKnownMeaning(all facts.Places, uses []facts.Use) map[int]bool {
	known := map[int]bool{}
	for _, use := range uses {
		known[use.At.Start] = true
	}
	for _, r := range all.Relations {
		known[r.At.Start] = true
		for _, at := range r.Mentions {
			known[at.Start] = true
		}
	}
	note := func(names ...sql.Ident) {
		for _, name := range names {
			known[name.Start] = true
		}
	}
	f.Tree.Inspect(func(node any) {
		switch node := node.(type) {
		case *sql.From:
			if node.CTE == nil {
				note(node.Path...)
			}
		case *sql.Expr:
			note(node.Alias)
			if node.Class == sql.Column {
				note(node.Path[1:]...)
			}
		}
	})
	return known
}
