package app

import (
	"maps"
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/pipeline"
)

// Use says that a table needs a column whose values it is not seen to hold: it
// filters, joins, groups or orders by it, tests it, or refers to it.
type Use struct {
	From contract.ColumnRef `json:"from"`
	To   string             `json:"to"`
	// Maybe means that the table reads the column's table with code that could not be followed.
	Maybe bool `json:"maybe,omitempty"`
}

// needed gives the columns of other tables that one needs in any way, and the inputs of which it may need any.
func (f tableGraph) needed(t *graphTable) (columns []contract.ColumnRef, anyOf []string) {
	columns = t.needs
	if t.Model != nil {
		columns, anyOf = t.project.Snapshot.Model(t.Name).Uses()
	}
	columns = slices.Concat(columns, pipeline.Referenced(t.Contract.Columns), f.related(t.Listing))
	isOutside := func(table string) bool { return table == t.Name || f.tables[table] == nil }
	columns = slices.DeleteFunc(columns, func(ref contract.ColumnRef) bool { return isOutside(ref.Table) })
	return facts.SortRefs(columns), slices.DeleteFunc(anyOf, isOutside)
}

// related lists the targets of dbt's relationships.
func (f tableGraph) related(listing *pipeline.Listing) (targets []contract.ColumnRef) {
	if listing == nil {
		return nil
	}
	for _, test := range listing.Tests {
		target := f.tables[test.Target]
		if test.Kind != pipeline.Relationship || target == nil {
			continue
		}
		if column := pipeline.NewFinder(target.Facts.Columns).Find(test.Field.Text); column != nil {
			targets = append(targets, contract.ColumnRef{Table: target.Name, Column: column.Name})
		}
	}
	return targets
}

// usesOf gives the uses of these columns, in their order.
func (f tableGraph) usesOf(columns []contract.ColumnRef) []Use {
	type pair struct {
		column contract.ColumnRef
		table  string
	}
	settled := map[pair]bool{}
	users, mayUse, readers := map[contract.ColumnRef][]string{}, map[string][]string{}, map[string][]string{}
	for _, name := range slices.Sorted(maps.Keys(f.tables)) {
		for _, column := range f.columns(name) {
			sources, _ := f.sources(column)
			for _, source := range sources {
				settled[pair{source, name}] = true
			}
		}
		needed, anyOf := f.needed(f.tables[name])
		for _, column := range needed {
			users[column] = append(users[column], name)
		}
		for _, input := range anyOf {
			mayUse[input] = append(mayUse[input], name)
		}
		for _, input := range f.tables[name].inputs {
			readers[input] = append(readers[input], name)
		}
	}
	uses := []Use{}
	add := func(column contract.ColumnRef, tables []string, maybe bool) {
		for _, table := range tables {
			if table != column.Table && !settled[pair{column, table}] {
				settled[pair{column, table}], uses = true, append(uses, Use{column, table, maybe})
			}
		}
	}
	for _, column := range columns {
		if column.Column == "" {
			continue
		}
		add(column, users[column], false)
		add(column, mayUse[column.Table], true)
		// Uses are recorded only of the columns that a table is known to have.
		if _, known := f.tables[column.Table].Facts.Column(column.Column); !known {
			add(column, readers[column.Table], true)
		}
	}
	return uses
}
