package pipeline

import (
	"regexp"
	"slices"

	"github.com/lakepact/lakepact/contract"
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
	// WholeIndex means that the index has the declared levels, under their names, and no others.
	WholeIndex bool
	// Members are the class's attributes that are no fields, the library's own among them.
	Members []string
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
	found, _ := regexp.MatchString(f.Pattern, name)
	return found && f.Pattern != ""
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
