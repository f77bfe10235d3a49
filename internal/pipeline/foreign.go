package pipeline

import (
	"regexp"
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
)

// Library is a library whose schemas are read as contracts, as messages name it.
type Library string

// The libraries.
const (
	Pandera     Library = "Pandera"
	Dataframely Library = "dataframely"
	Patito      Library = "Patito"
)

// Extra says what a library does with a column that its schema does not list.
type Extra uint8

// The ways to treat such a column.
const (
	KeepsExtra Extra = iota
	RefusesExtra
	DropsExtra
)

// Foreign is what a schema of another library means beyond its fields.
type Foreign struct {
	Library Library
	// Frame is Pandas or Polars.
	Frame Frame
	Extra Extra
	// Unjudged means that the library may mend a frame in ways that are not read, so none is known to be refused.
	Unjudged bool
	// Converts means that a function may receive something other than a frame for it.
	Converts bool
	// NamesIndex means that the index must have the declared levels under their names, and WholeIndex that it has no others.
	NamesIndex, WholeIndex bool
	// UncheckedRows means that a call checks only names and types.
	UncheckedRows bool
	// Members are the class's attributes that are no fields, the library's own among them.
	Members []string
	// Names are the strings with which its options and its checks name columns.
	Names []Name
}

// Presence says whether a frame has a field's column.
type Presence uint8

const (
	// Required is a column without which the frame is refused.
	Required Presence = iota
	// Optional is a column that the frame may lack.
	Optional
	// Added is a column that the library adds if the frame lacks it.
	Added
	// IndexLevel is a level of a pandas index, and no column.
	IndexLevel
)

// ForeignField is what a field of another library means beyond its column.
type ForeignField struct {
	// Attribute is the field's name in its class. With an alias, it is not the column's.
	Attribute Name
	// Overrides has the places where the class's ancestors name the same attribute.
	Overrides []diag.Location
	Presence  Presence
	// Pattern, if set, is an RE2 expression, and the field stands for each column in whose name it is found.
	Pattern string
	// Accepts lists the kinds of column that the library may take. It is empty if none is known to be refused.
	Accepts []contract.Kind
	// Vague means that a valid column may have another type than the field's.
	Vague bool
	// Filled means that the library replaces nulls, and so takes them.
	Filled bool
	// Loose means that the constraints do not tell which values occur, since other checks exclude more, or NaN passes them.
	Loose bool
}

// IsColumn reports whether a field stands for the one column of its name.
func (f *ForeignField) IsColumn() bool { return f.Pattern == "" && f.Presence != IndexLevel }

// IsCertain reports whether every valid frame has the column of the field's name.
func (f *ForeignField) IsCertain() bool { return f.IsColumn() && f.Presence != Optional }

// Matches reports whether a field has a pattern that is found in a name.
func (f *ForeignField) Matches(name string) bool {
	if f.Pattern == "" {
		return false
	}
	found, _ := regexp.MatchString(f.Pattern, name)
	return found
}

// Refuses reports whether the library must refuse a column of this type.
func (f *ForeignField) Refuses(t contract.Type) bool {
	unsure := t.Kind == contract.Unknown || t.Kind == contract.Any || t.Kind == contract.Null
	return len(f.Accepts) > 0 && !unsure && !slices.Contains(f.Accepts, t.Kind)
}

// FieldFor returns the field of another library's schema that stands for a column, or nil.
func (s *Schema) FieldFor(column string) (found *Field) {
	for i := range s.Fields {
		field := &s.Fields[i]
		if field.Foreign.IsColumn() && field.Name == column {
			return field
		}
		if found == nil && field.Foreign.Matches(column) {
			found = field
		}
	}
	return found
}

// Attribute returns the field that is an attribute of another library's class, or nil.
func (s *Schema) Attribute(name string) *Field {
	for i := range s.Fields {
		if own := s.Fields[i].Foreign; own != nil && own.Attribute.Text == name {
			return &s.Fields[i]
		}
	}
	return nil
}

// WithExtra returns another library's schema with another rule for the columns that it does not list.
func (s *Schema) WithExtra(extra Extra) *Schema {
	if s.Incomplete || s.Foreign.Extra == extra {
		return s
	}
	s = s.Varied(func(*Field) {})
	s.Foreign.Extra, s.AllowExtra = extra, extra == KeepsExtra
	return s
}

// Varied returns a copy of another library's schema that may be changed, with each field changed.
func (s *Schema) Varied(change func(*Field)) *Schema {
	varied := *s
	varied.Foreign, varied.Fields = new(*s.Foreign), slices.Clone(s.Fields)
	for i := range varied.Fields {
		varied.Fields[i].Foreign = new(*s.Fields[i].Foreign)
		change(&varied.Fields[i])
	}
	return &varied
}

// foreignFacts gives what holds of a frame that the library finds valid, which messages call by a name.
func (s *Schema) foreignFacts(name string) facts.Table {
	table := facts.Table{Open: s.AllowExtra}
	var certain contract.Contract
	hasKey := true
	for i := range s.Fields {
		switch field := &s.Fields[i]; {
		case field.Foreign.IsCertain():
			table.Columns, certain.Columns = append(table.Columns, s.ColumnFacts(name, field)), append(certain.Columns, field.Column)
		case field.Foreign.Presence != IndexLevel:
			table.Open, hasKey = true, hasKey && !field.Has(contract.PrimaryKey)
		}
	}
	if hasKey && !s.Incomplete {
		table.Grain = declaredGrain(certain)
		// A column that is not known may tell apart the rows that seem to repeat.
		table.Grain.Closed = table.Grain.Closed && !table.Open
	}
	return table
}

// ColumnFacts gives what holds of a field's column in a frame that the library finds valid.
func (s *Schema) ColumnFacts(table string, field *Field) facts.Column {
	c := declaredFacts(table, field.Column)
	c.Sources, c.Traced, c.Copy = nil, false, false
	if field.Foreign.Loose {
		c.Values = facts.Values{}
	}
	if field.Foreign.Vague {
		c.Type, c.Values = contract.Type{}, facts.Values{}
	}
	switch {
	case s.Foreign.UncheckedRows || field.Nullable && field.Foreign.Filled:
		c.Nulls, c.Cause = facts.NullsUnknown, facts.Cause{}
	case !field.Nullable:
		c.Nulls = facts.NeverNull
	}
	return c
}
