// Package contract is Lakepact's vocabulary: types, columns, constraints, the
// cast table, subtyping and diffs. The checker, the validator and the catalog
// all ask it, so they cannot disagree.
//
// Every value here round-trips through encoding/json.
package contract

import (
	"slices"

	"github.com/lakepact/lakepact/internal/ident"
)

// Contract describes a table: its columns and what holds for its rows.
type Contract struct {
	// Name is the schema's name in the source, if it has one.
	Name    string   `json:"name,omitempty"`
	Doc     string   `json:"doc,omitempty"`
	Columns []Column `json:"columns"`
	// AllowExtra makes the contract partial: undeclared columns are kept.
	AllowExtra bool  `json:"allow_extra,omitempty"`
	MinRows    int64 `json:"min_rows,omitempty"`
	// Checks hold for each row.
	Checks []Check `json:"checks,omitempty"`
	// Place is where the contract is written, as file:line:column. It is for
	// messages and is never stored.
	Place string `json:"-"`
}

// Column is a table's column, a struct's field, a list's element, or a map's
// key or value.
type Column struct {
	Name        string       `json:"name"`
	Type        Type         `json:"type"`
	Nullable    bool         `json:"nullable,omitempty"`
	Doc         string       `json:"doc,omitempty"`
	Constraints []Constraint `json:"constraints,omitempty"`
	// Lineage lists the columns that this one derives from.
	Lineage []ColumnRef `json:"lineage,omitempty"`
	// Place is as in Contract.
	Place string `json:"-"`
}

// ColumnRef names a column of a table. Table is "namespace.name".
type ColumnRef struct {
	Table  string `json:"table"`
	Column string `json:"column"`
}

// Column returns the column with exactly this name.
func (c Contract) Column(name string) (Column, bool) {
	return find(c.Columns, name)
}

// Names returns the column names in order.
func (c Contract) Names() []string {
	names := make([]string, len(c.Columns))
	for i, column := range c.Columns {
		names[i] = column.Name
	}
	return names
}

// PrimaryKey returns the names of the columns that are unique together.
func (c Contract) PrimaryKey() []string {
	var key []string
	for _, column := range c.Columns {
		if column.Has(PrimaryKey) {
			key = append(key, column.Name)
		}
	}
	return key
}

// Has reports whether the column carries a constraint of this kind.
func (c Column) Has(kind ConstraintKind) bool {
	return slices.ContainsFunc(c.Constraints, func(k Constraint) bool { return k.Kind == kind })
}

// Respell renames produced columns, at every depth, to the declared name that
// differs from theirs only in case. It is how SQL identifiers match a contract.
// An exact match always wins, and the arguments are not changed.
func Respell(produced, declared []Column) []Column {
	exact := byName(declared)
	taken := byName(produced)
	folded := make(map[string]Column, len(declared))
	for _, column := range declared {
		if _, ok := taken[column.Name]; !ok {
			folded[ident.Fold(column.Name)] = column
		}
	}
	out := slices.Clone(produced)
	for i, column := range out {
		match, ok := exact[column.Name]
		if !ok {
			match, ok = folded[ident.Fold(column.Name)]
		}
		if ok {
			out[i].Name, out[i].Type = match.Name, respellType(column.Type, match.Type)
		}
	}
	return out
}

func respellType(produced, declared Type) Type {
	switch {
	case produced.Kind != declared.Kind || len(produced.Fields) == 0:
	case produced.Kind == Struct:
		produced.Fields = Respell(produced.Fields, declared.Fields)
	case len(produced.Fields) == len(declared.Fields):
		produced.Fields = slices.Clone(produced.Fields)
		for i := range produced.Fields {
			produced.Fields[i].Type = respellType(produced.Fields[i].Type, declared.Fields[i].Type)
		}
	}
	return produced
}

func find(columns []Column, name string) (Column, bool) {
	for i := range columns {
		if columns[i].Name == name {
			return columns[i], true
		}
	}
	return Column{}, false
}

func byName(columns []Column) map[string]Column {
	index := make(map[string]Column, len(columns))
	for _, column := range columns {
		index[column.Name] = column
	}
	return index
}
