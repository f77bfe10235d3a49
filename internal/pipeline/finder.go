package pipeline

import (
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/ident"
)

// ByName maps each name to its first column.
func ByName(columns []facts.Column) map[string]*facts.Column {
	index := make(map[string]*facts.Column, len(columns))
	for i := len(columns) - 1; i >= 0; i-- {
		index[columns[i].Name] = &columns[i]
	}
	return index
}

// Finder finds columns by a name in any case.
type Finder map[string]*facts.Column

// NewFinder prefers a column with exactly the name.
func NewFinder(columns []facts.Column) Finder {
	f := Finder(ByName(columns))
	for i := range columns {
		if folded := ident.Fold(columns[i].Name); f[folded] == nil {
			f[folded] = &columns[i]
		}
	}
	return f
}

// Find returns nil if there is no such column.
func (f Finder) Find(name string) *facts.Column {
	if c := f[name]; c != nil {
		return c
	}
	return f[ident.Fold(name)]
}
