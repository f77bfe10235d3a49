package ide

import (
	"context"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/analyzer"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/source"
)

// Outline is Symbols with what each query names inside itself: its CTEs, their columns and its aliases.
func (w Workspace) Outline(ctx context.Context, file string) []Symbol {
	s, ok := w.document(file)
	if !ok {
		return nil
	}
	symbols := s.symbols()
	for _, model := range s.project.Models(s.path) {
		i := slices.IndexFunc(symbols, func(symbol Symbol) bool { return symbol.Kind == Model && symbol.Name == model.Name.Text })
		if i < 0 || model.Language != source.SQL && !strings.Contains(s.text, "duckdb") {
			continue
		}
		places := s.project.Detail(ctx, model).Places
		if model.Language == source.SQL && len(symbols[i].Columns) == 0 {
			s.addColumns(&symbols[i], places.Draft)
		}
		for _, r := range places.Relations {
			if r.At.File == s.path && symbols[i].Whole.Contains(r.At.Start) {
				symbols[i].nest(s.relationSymbol(r))
			}
		}
	}
	return symbols
}

// addColumns adds the columns that are made inside a symbol.
func (s document) addColumns(owner *Symbol, table facts.Table) {
	for _, made := range table.Columns {
		if made.At.File == s.path && owner.Whole.Contains(made.At.Start) {
			owner.addColumn(s.symbol(Column, made.Name, typeText(made), made.At.Span))
		}
	}
}

func (s document) relationSymbol(r facts.Relation) Symbol {
	symbol := s.symbol(Parameter, r.Name, relationTitle(r), r.At.Span)
	symbol.Whole = diag.Span{Start: min(r.At.Start, r.Whole.Start), End: max(r.At.End, r.Whole.End)}
	if r.IsCTE {
		symbol.Kind = Table
	}
	s.addColumns(&symbol, r.Table)
	return symbol
}

// nest puts a relation in the narrowest CTE around it, in the order of the text.
func (s *Symbol) nest(inner Symbol) {
	for i := range s.Columns {
		switch other := &s.Columns[i]; {
		case other.At == inner.At:
			return
		case other.Kind == Table && other.Whole.Contains(inner.At.Start):
			other.nest(inner)
			return
		}
	}
	inner.Owner = s.Name
	at := slices.IndexFunc(s.Columns, func(other Symbol) bool { return other.At.Start > inner.At.Start })
	if at < 0 {
		at = len(s.Columns)
	}
	s.Columns = slices.Insert(s.Columns, at, inner)
}

// outputOf gives a query's columns, and for a broken one those that its text still shows.
func (s document) outputOf(ctx context.Context, model *analyzer.Checked) facts.Table {
	if known := model.Inference; len(known.Problems) == 0 && len(known.Output.Columns) > 0 {
		return known.Output
	}
	return s.project.Detail(ctx, model).Places.Draft
}
