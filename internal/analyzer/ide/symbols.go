package ide

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/analyzer"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/internal/source"
)

// maxSymbols is the most that a search returns.
const maxSymbols = 200

// Symbol is a declaration, for an outline or a search.
type Symbol struct {
	Name, Detail string
	Kind         Kind
	// Owner is a column's schema or model.
	Owner string
	// At is the name, and lies within Whole.
	At    diag.Location
	Whole diag.Span
	// Columns also has, in an outline, the CTEs and aliases inside it.
	Columns []Symbol
}

// Symbols lists what a file declares, in order. It serves the public package, where Lakepact itself uses Outline.
func (w Workspace) Symbols(file string) []Symbol {
	if s, ok := w.document(file); ok {
		return s.symbols()
	}
	return nil
}

// Search finds the tables, schemas and columns whose names hold the query's
// letters in order. Exact names come first, and columns after the rest.
func (w Workspace) Search(ctx context.Context, query string) []Symbol {
	var ranked [2 * matchRanks][]Symbol
	consider := func(symbol Symbol, late int) {
		if rank := match(symbol.Name, query); rank >= 0 && len(ranked[2*rank+late]) < maxSymbols {
			ranked[2*rank+late] = append(ranked[2*rank+late], symbol)
		}
	}
	for s := range w.documents(ctx) {
		for _, symbol := range s.symbols() {
			consider(symbol, 0)
			for _, column := range symbol.Columns {
				consider(column, 1)
			}
		}
	}
	found := slices.Concat(ranked[:]...)
	return found[:min(len(found), maxSymbols)]
}

const matchRanks = 4

// match ranks a name against typed letters: the same, or in any case a prefix, a
// part, or the letters in order. Otherwise it returns -1.
func match(name, typed string) int {
	if name == typed {
		return 0
	}
	name, typed = strings.ToLower(name), strings.ToLower(typed)
	switch at := strings.Index(name, typed); {
	case at == 0:
		return 1
	case at > 0:
		return 2
	}
	for _, letter := range typed {
		var found bool
		_, name, found = strings.Cut(name, string(letter))
		if !found {
			return -1
		}
	}
	return 3
}

// schemas lists the file's classes, or a query's column directives.
func (s document) schemas() []*pipeline.Schema {
	declared := s.project.Declared(s.path)
	if declared == nil {
		return nil
	}
	if s.isSQL() && len(declared.Models) > 0 && declared.Models[0].Output != nil {
		return []*pipeline.Schema{declared.Models[0].Output}
	}
	return slices.Concat(declared.Schemas, declared.Foreign)
}

func (s document) symbols() (symbols []Symbol) {
	p := s.project
	if s.path == p.Project().File {
		for _, file := range p.Project().Files {
			symbols = append(symbols, s.symbol(Table, file.Table.Value, "table from a file", file.Table.At))
		}
		for _, parameter := range p.Project().Parameters {
			symbols = append(symbols, s.symbol(Parameter, parameter.Name.Value, parameter.Type, parameter.Name.At))
		}
	}
	for _, schema := range s.schemas() {
		if schema.Name != "" {
			symbols = append(symbols, s.withFields(s.symbol(Schema, schema.Name, "contract", schema.At.Span), schema))
		}
	}
	for _, model := range p.Models(s.path) {
		symbols = append(symbols, s.modelSymbol(model))
	}
	symbols = slices.DeleteFunc(symbols, func(symbol Symbol) bool { return strings.TrimSpace(symbol.Name) == "" })
	slices.SortFunc(symbols, func(a, b Symbol) int { return cmp.Compare(a.At.Start, b.At.Start) })
	return symbols
}

func (s document) symbol(kind Kind, name, detail string, at diag.Span) Symbol {
	return Symbol{Name: name, Detail: detail, Kind: kind, At: s.project.Absolute(at.In(s.path)), Whole: at}
}

func (s document) modelSymbol(model *analyzer.Checked) Symbol {
	if model.Language == source.Data {
		return s.symbol(Table, model.Name.Text, title(model), model.Name.At.Span)
	}
	if model.Language != source.SQL {
		symbol := s.symbol(Model, model.Name.Text, title(model), model.Function.At.Span)
		symbol.Whole = model.Whole.Span
		return symbol
	}
	symbol := s.symbol(Model, model.Name.Text, title(model), model.Name.At.Span)
	symbol.Whole = diag.Span{End: len(s.text)}
	if model.Output != nil && len(model.Output.Fields) > 0 {
		return s.withFields(symbol, model.Output)
	}
	s.addColumns(&symbol, model.Inference.Output)
	return symbol
}

// withFields adds the fields that a schema does not inherit.
func (s document) withFields(owner Symbol, schema *pipeline.Schema) Symbol {
	for _, field := range schema.Fields {
		if field.At.File == s.path && (schema.Name == "" || field.At.Start > schema.At.Start) {
			column := s.symbol(Column, field.Name, typeText(factsOf(field)), field.At.Span)
			if field.Whole.Contains(field.At.Start) {
				column.Whole = field.Whole.Span
			}
			owner.addColumn(column)
		}
	}
	return owner
}

func (s *Symbol) addColumn(column Symbol) {
	if strings.TrimSpace(column.Name) != "" {
		column.Owner = s.Name
		s.Columns, s.Whole.End = append(s.Columns, column), max(s.Whole.End, column.Whole.End)
	}
}
