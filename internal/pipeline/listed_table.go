package pipeline

import (
	"fmt"
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/facts"
)

// listedTable is a table of a dbt project: what is seen of its rows, and what its tests promise once they have passed.
func listedTable(name string, l *Listing, seen facts.Table) *Table {
	t := &Table{Name: name, Origin: FromModel, Listing: l, At: l.At, Rows: -1}
	t.Contract = contract.Contract{Doc: l.Doc, AllowExtra: !l.Enforced}
	t.Facts.Open = seen.Open && !l.Inserted
	isChanged := l.OtherRows
	for _, made := range l.columnsOf(seen) {
		t.Facts.Columns = append(t.Facts.Columns, l.passedOn(name, made))
		isChanged = isChanged || l.Changes(&made)
	}
	if !isChanged {
		t.Facts.Grain = seen.Grain
		t.Facts.Grain.Keys = slices.Clip(seen.Grain.Keys)
	}
	columns, made := NewFinder(t.Facts.Columns), NewFinder(seen.Columns)
	constraints := map[*facts.Column][]contract.Constraint{}
	for i := range l.Tests {
		if test := &l.Tests[i]; test.Holds {
			t.assume(test, columns, made, constraints)
		}
	}
	for i := range t.Facts.Columns {
		c := &t.Facts.Columns[i]
		if listed := l.Column(c.Name); listed != nil {
			t.Contract.Columns = append(t.Contract.Columns,
				contract.Column{Name: c.Name, Type: c.Type, Nullable: c.Nulls != facts.NeverNull, Doc: listed.Doc, Constraints: constraints[c]})
		}
	}
	return t
}

// columnsOf adds to the columns that are seen those which must be there, in the order in which the table has them.
func (l *Listing) columnsOf(seen facts.Table) (columns []facts.Column) {
	found := NewFinder(seen.Columns)
	if !l.Inserted {
		columns = slices.Clip(seen.Columns)
	}
	for i := range l.Columns {
		listed := &l.Columns[i]
		isTested := func(t Test) bool { return t.Runs && slices.Contains(t.Columns, listed.ColumnName) }
		switch made := found.Find(listed.Text); {
		case made != nil && !l.Inserted, l.Column(listed.Text) != listed:
		case made != nil:
			columns = append(columns, *made)
		case l.Inserted, seen.Open && (l.Enforced || slices.ContainsFunc(l.Tests, isTested)):
			columns = append(columns, facts.Column{Name: listed.Text})
		}
	}
	if l.Inserted && !seen.Open { // A column that the contract lacks is reported there, and not in each reader.
		columns = append(columns, slices.DeleteFunc(slices.Clone(seen.Columns), func(c facts.Column) bool { return l.Column(c.Name) != nil })...)
	}
	return columns
}

// passedOn keeps the warehouse's own type, where a model of ours would store a wider one.
func (l *Listing) passedOn(table string, made facts.Column) facts.Column {
	ref := contract.ColumnRef{Table: table, Column: made.Name}
	c := facts.Column{
		Name: made.Name, Type: made.Type, Nulls: made.Nulls, Values: made.Values.Unplaced(), Infinite: made.Infinite, InnerNull: made.InnerNull,
		Sources: []contract.ColumnRef{ref}, Traced: true, Copy: true,
	}
	c.Values.Within = nil
	// A filter on another column of a seed may well drop the rows that have some value.
	c.Values.Loose = c.Values.Loose || l.Seed && c.Values.Limited()
	if l.OtherRows || l.Changes(&made) {
		c.Values = facts.Values{}
	}
	if l.OtherRows && c.Nulls == facts.NeverNull {
		c.Nulls = facts.NullsUnknown
	}
	if c.Nulls == facts.MaybeNull {
		c.Cause = facts.Cause{Message: fmt.Sprintf("%q of %q may be null", made.Name, Bare(table)), Input: ref}
	}
	if c.Type.Kind == contract.Null {
		c.Type = contract.Type{} // The warehouse picks one.
	}
	if listed := l.Column(made.Name); l.Enforced && listed != nil && (l.Inserted || l.Warehouse == DuckDB) {
		c.Type, c.Values = listed.Type, c.Values.Fit(listed.Type)
	}
	return c
}

// assume adds what a test that has passed shows.
func (t *Table) assume(test *Test, columns, made Finder, constraints map[*facts.Column][]contract.Constraint) {
	var tested []*facts.Column
	for _, name := range test.Columns {
		tested = append(tested, columns.Find(name.Text))
	}
	if slices.Contains(tested, nil) {
		return
	}
	switch test.Kind {
	case NotNull:
		for _, c := range tested {
			c.Nulls, c.Cause = facts.NeverNull, facts.Cause{}
		}
	case Unique, UniqueWithNulls:
		t.assumeKey(test, tested, made)
		isUnique := func(c contract.Constraint) bool { return c.Kind == contract.Unique }
		if len(tested) == 1 && !slices.ContainsFunc(constraints[tested[0]], isUnique) {
			constraints[tested[0]] = append(constraints[tested[0]], contract.Constraint{Kind: contract.Unique})
		}
	case Accepted:
		if allowed, ok := test.Allowed(tested[0].Type); ok {
			assumeValues(t.Name, tested[0], allowed)
			constraints[tested[0]] = append(constraints[tested[0]], allowed)
		}
	case Relationship:
		constraints[tested[0]] = append(constraints[tested[0]], contract.Constraint{Kind: contract.References, Table: test.Target, Column: test.Field.Text})
	case Expression:
		if test.RowCheck != "" && t.Listing.Warehouse == DuckDB {
			t.Contract.Checks = append(t.Contract.Checks, contract.Check{Name: test.Name.Text, Condition: test.RowCheck})
		}
	case OtherTest:
	}
}

// assumeKey takes a table's tested keys for all that it has, unless one is computed. Such a key stands
// for the columns that it is made of, and people join on those.
func (t *Table) assumeKey(test *Test, tested []*facts.Column, made Finder) {
	key, grain := facts.Key{Nullable: test.Kind == Unique}, &t.Facts.Grain
	isPlain := true
	for _, c := range tested {
		key.Columns = append(key.Columns, c.Name)
		seen := made.Find(c.Name)
		isPlain = isPlain && seen != nil && seen.Copy
	}
	i := slices.IndexFunc(grain.Keys, func(other facts.Key) bool { return slices.Equal(other.Columns, key.Columns) })
	if i < 0 {
		grain.Closed = grain.Closed || isPlain && len(grain.Keys) == 0
		grain.Keys = append(grain.Keys, key)
	} else if !key.Nullable {
		grain.Keys = slices.Clone(grain.Keys)
		grain.Keys[i] = key
	}
}

func assumeValues(table string, c *facts.Column, allowed contract.Constraint) {
	if c.Type.Kind.IsFloat() && allowed.Kind == contract.Range && allowed.Max == nil {
		return // NaN passes a lower bound.
	}
	declared := declaredValues(table, contract.Column{Name: c.Name, Type: c.Type, Constraints: []contract.Constraint{allowed}})
	if c.Values.Limited() {
		c.Values = c.Values.Narrowed(c.Type, declared)
		c.Values.Declared = declared.Declared
	} else {
		c.Values = declared
	}
}
