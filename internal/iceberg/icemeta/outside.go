package icemeta

import (
	"encoding/json"
	"slices"

	"github.com/apache/iceberg-go"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/colname"
)

const outsideProperty = PropertyPrefix + "outside"

// Outside is what other engines, and no contract, said of a table. It outlasts
// the writes that keep the table's rows.
type Outside struct {
	// Required and Documented list field ids.
	Required   []int `json:"required,omitempty"`
	Documented []int `json:"documented,omitempty"`
	// Comment is the table's doc.
	Comment string `json:"comment,omitempty"`
}

// Outside returns what SetOutside last stored, with what has been added to the recorded contract since.
func (m *Metadata) Outside() (Outside, error) {
	recorded, err := m.Recorded()
	if err != nil {
		return Outside{}, err
	}
	var known, found Outside
	if encoded, ok := m.Properties[outsideProperty]; ok {
		if err := json.Unmarshal([]byte(encoded), &known); err != nil {
			return Outside{}, damaged(outsideProperty, err)
		}
	}
	if comment := m.Properties[commentProperty]; comment != recorded.Doc || comment == known.Comment {
		found.Comment = comment
	}
	found.add(m.Schema().Fields(), recorded.Columns, known)
	return found, nil
}

func (o *Outside) add(fields []iceberg.NestedField, recorded []contract.Column, known Outside) {
	byName := colname.Index(recorded)
	for _, field := range fields {
		column, isRecorded := byName[field.Name]
		if field.Required && (!isRecorded || column.Nullable || slices.Contains(known.Required, field.ID)) {
			o.Required = append(o.Required, field.ID)
		}
		if field.Doc != "" && (field.Doc != column.Doc || slices.Contains(known.Documented, field.ID)) {
			o.Documented = append(o.Documented, field.ID)
		}
		if nested, ok := field.Type.(iceberg.NestedType); ok {
			o.add(nested.Fields(), column.Type.Fields, known)
		}
	}
}

// SetOutside records which parts of the recorded contract are other engines'.
func (m *Metadata) SetOutside(o Outside) {
	encoded, _ := json.Marshal(o) // numbers and text always encode
	m.Properties[outsideProperty] = string(encoded)
	if string(encoded) == "{}" {
		delete(m.Properties, outsideProperty)
	}
}

// UnconstrainedColumns returns the columns as they bind new rows whose contract does not
// name them: with no constraint, and required only where another engine said so.
func (m *Metadata) UnconstrainedColumns() []contract.Column {
	outside, _ := m.Outside() // a write asks again, and fails
	fields := m.Schema().Fields()
	columns := Columns(fields)
	outside.relax(columns, fields)
	return columns
}

func (o Outside) relax(columns []contract.Column, fields []iceberg.NestedField) {
	for i, field := range fields {
		column := &columns[i]
		column.Nullable = !slices.Contains(o.Required, field.ID)
		if nested, ok := field.Type.(iceberg.NestedType); ok {
			o.relax(column.Type.Fields, nested.Fields())
		}
		if column.Type.Kind == contract.Map {
			column.Type.Fields[0].Nullable = false
		}
	}
}
