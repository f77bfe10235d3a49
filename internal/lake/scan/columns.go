package scan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/internal/duck/stream"
	"github.com/lakepact/lakepact/internal/iceberg/icemeta"
	"github.com/lakepact/lakepact/internal/untyped"
	"github.com/lakepact/lakepact/parsers/sql"
)

// forSQL gives the rows as a query or a filter sees them: each column has a name that no
// other answers to, and one that was stored without a type has none.
func (p Part) forSQL(source stream.Source, fileColumn string) stream.Source {
	columns := icemeta.Columns(p.fields)
	stored := map[string]contract.Type{}
	for _, column := range p.table.Contract().Columns {
		if untyped.In(column.Type) {
			stored[column.Name] = untyped.FromStored(column.Type)
		}
	}
	if len(stored) == 0 && len(twinsIn(columns)) == 0 {
		return source
	}
	selected := sqlNames(columns)
	for i, name := range selected {
		value := fmt.Sprint("#", i+1)
		if t, found := stored[columns[i].Name]; found {
			value = stream.Cast(value, t)
		}
		selected[i] = value + " AS " + duck.Quote(name)
	}
	if fileColumn != "" {
		selected = append(selected, duck.Quote(fileColumn))
	}
	source.SQL = "SELECT " + strings.Join(selected, ", ") + " FROM (" + source.SQL + ")"
	return source
}

// sqlNames numbers each name that SQL would take for an earlier one, as DuckDB does.
func sqlNames(columns []contract.Column) []string {
	first := make(map[string]int, len(columns))
	for i := len(columns) - 1; i >= 0; i-- {
		first[sql.Fold(columns[i].Name)] = i
	}
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = column.Name
		for n := 1; ; n++ {
			if owner, taken := first[sql.Fold(names[i])]; !taken || owner == i {
				break
			}
			names[i] = fmt.Sprint(column.Name, "_", n)
		}
		first[sql.Fold(names[i])] = i
	}
	return names
}

// named gives a column that a query produced its stored names back, at every depth.
func named(produced, stored contract.Column) contract.Column {
	produced.Name = stored.Name
	if len(produced.Type.Fields) == len(stored.Type.Fields) {
		produced.Type.Fields = slices.Clone(produced.Type.Fields)
		for i, field := range stored.Type.Fields {
			produced.Type.Fields[i] = named(produced.Type.Fields[i], field)
		}
	}
	return produced
}

// twins maps each name, at any depth, that differs only in case from an earlier one beside it, to its name in SQL.
// Only a scratch table, or one that an earlier Lakepact stored, has any.
type twins map[string]string

func twinsIn(columns []contract.Column) twins {
	found := twins{}
	found.add(columns)
	return found
}

func (t twins) add(columns []contract.Column) {
	for i, name := range sqlNames(columns) {
		if name != columns[i].Name {
			t[columns[i].Name] = name
		}
		t.add(columns[i].Type.Fields)
	}
}

func (p Part) twins() twins { return twinsIn(icemeta.Columns(p.fields)) }
