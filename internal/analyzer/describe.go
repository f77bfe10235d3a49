package analyzer

import (
	"cmp"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/front"
	"github.com/lakepact/lakepact/internal/colname"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/internal/untyped"
)

// Description is a table's contract, with what is inferred filled in.
type Description struct {
	Table   *pipeline.Table
	Doc     string
	Columns []Described
	// Open means that there may be other columns.
	Open bool
	// Lost says where and why a model's code could not be followed, if it is Open for that reason.
	Lost *facts.Cause
	// function is set for the result of a function that is no model, whose Table is stored nowhere.
	function *front.Job
}

// IsTable is false of a function's result.
func (d *Description) IsTable() bool { return d.function == nil }

// Described is a column with its doc, constraints and lineage.
type Described struct {
	contract.Column
	NullsUnknown bool
}

// Describe gives what readers of a model or a table can rely on.
func (s *Snapshot) Describe(name string) (*Description, bool) {
	table := s.Table(name, true)
	if table == nil {
		return nil, false
	}
	d := &Description{Table: table, Doc: table.Contract.Doc, Open: table.Facts.Open}
	c := s.Model(table.Name)
	if table.Model != nil {
		d.Doc, d.Lost = cmp.Or(d.Doc, table.Model.Doc), c.Inference.Lost
	}
	stated, finder := colname.Index(table.Contract.Columns), newColumnFinder()
	for _, known := range table.Facts.Columns {
		known.Type = untyped.ToStored(known.Type)
		column := describe(known)
		if declared, ok := stated[known.Name]; ok {
			column = Described{Column: declared, NullsUnknown: column.NullsUnknown && table.Listing != nil}
			if !declared.Type.Known() && known.Type.Known() {
				column.Type = known.Type
			}
		}
		if table.Model != nil {
			column.Lineage = s.withClaims(c, known.Name, finder.made(c, known.Name).Sources)
			column.Doc = s.docOf(finder, contract.ColumnRef{Table: table.Name, Column: known.Name})
		}
		d.Columns = append(d.Columns, column)
	}
	return d, true
}

// UseColumnsOf takes the columns from the table that a model published, for code that cannot be followed.
func (d *Description) UseColumnsOf(published *pipeline.Table) {
	d.Columns, d.Open = nil, false
	for _, seen := range published.Facts.Columns {
		seen.Type = untyped.ToStored(seen.Type)
		d.Columns = append(d.Columns, describe(seen))
	}
}

func describe(known facts.Column) Described {
	return Described{
		Column:       contract.Column{Name: known.Name, Type: known.Type, Nullable: known.Nulls != facts.NeverNull},
		NullsUnknown: known.Nulls == facts.NullsUnknown,
	}
}

// docOf gives a column's own doc, or that of the column that it is a plain copy of.
func (s *Snapshot) docOf(finder columnFinder, ref contract.ColumnRef) string {
	// Chains of copies are cut off, so that describing every table stays linear.
	const longest = 100
	queue := []contract.ColumnRef{ref}
	for next := 0; next < min(len(queue), longest); next++ {
		ref := queue[next]
		table := s.Table(ref.Table, false)
		if table == nil {
			continue
		}
		if column := finder.declared(table.Contract, ref.Column); column.Doc != "" {
			return column.Doc
		}
		if table.Model == nil {
			continue
		}
		c := s.Model(ref.Table)
		made := finder.made(c, ref.Column)
		if !made.Copy {
			continue
		}
		for _, from := range made.Sources {
			for i, in := range c.Model.Inputs {
				if in.Projection != nil && c.job.Needs[i].Table == from.Table && in.Projection.Field(from.Column) != nil && in.Projection.Field(from.Column).Doc != "" {
					return in.Projection.Field(from.Column).Doc
				}
			}
		}
		queue = append(queue, made.Sources...)
	}
	return ""
}

// Infer gives the contract that a model's code, or a table's data, is seen to keep.
func (s *Snapshot) Infer(name string) (*Description, bool) {
	d, ok := s.Describe(name)
	if !ok {
		return nil, false
	}
	known := d.Table.Facts
	if c := s.Model(d.Table.Name); d.Table.Model != nil {
		known = c.made
	}
	described := make(map[string]*Described, len(d.Columns))
	for i := range d.Columns {
		described[d.Columns[i].Name] = &d.Columns[i]
	}
	inferred := &Description{Table: d.Table, Doc: d.Doc, Open: known.Open, Lost: d.Lost}
	for _, seen := range known.Columns {
		column := describe(seen)
		column.Nullable = column.Nullable || d.Table.Listing != nil && d.Table.Listing.OtherRows
		if stated := described[seen.Name]; stated != nil {
			column.Doc, column.Lineage = stated.Doc, stated.Lineage
			if d.Table.Model == nil {
				column.Type, column.Constraints = stated.Type, stated.Constraints
			}
		}
		inferred.Columns = append(inferred.Columns, column)
	}
	if d.Table.Model != nil {
		// Its grain is what the code keeps, whatever the contract declares.
		inferred.Table = new(*d.Table)
		inferred.Table.Facts.Grain = facts.Grain{}
		inferred.markKeys(s.Grain(inferred.Table), false)
	}
	return inferred, true
}
