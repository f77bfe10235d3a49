package restclient

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"github.com/apache/iceberg-go"

	"github.com/lakepact/lakepact/internal/iceberg/icemeta"
)

// metadata is the part of a table's metadata that gives its columns and rows.
// Nothing else is decoded, so a newer format version reads like a known one.
type metadata struct {
	Schemas           []schema               `json:"schemas"`
	OnlySchema        *schema                `json:"schema"` // version 1
	CurrentSchemaID   int                    `json:"current-schema-id"`
	CurrentSnapshotID *int64                 `json:"current-snapshot-id"`
	Snapshots         []snapshot             `json:"snapshots"`
	Refs              map[string]icemeta.Ref `json:"refs"`
	Properties        map[string]string      `json:"properties"`
}

type snapshot struct {
	ID       int64 `json:"snapshot-id"`
	SchemaID *int  `json:"schema-id"`
	Summary  struct {
		Records     string `json:"total-records"`
		DeleteFiles string `json:"total-delete-files"`
	} `json:"summary"`
}

// at describes the table at one of its Iceberg refs or, given "", as it is.
func (m *metadata) at(name string) (*Table, error) {
	if len(m.Schemas) == 0 && m.OnlySchema != nil {
		m.Schemas, m.CurrentSchemaID = []schema{*m.OnlySchema}, m.OnlySchema.ID
	}
	schemaID, state := m.CurrentSchemaID, m.snapshot(m.CurrentSnapshotID)
	if name != "" {
		ref, has := m.Refs[name]
		if !has {
			return &Table{Rows: -1, LacksRef: true}, nil
		}
		state = m.snapshot(&ref.SnapshotID)
		// In Iceberg a branch has the table's schema, and a tag its snapshot's.
		switch {
		case ref.Type != "tag":
		case state == nil:
			return nil, fmt.Errorf("its metadata lacks the snapshot of the tag %q", name)
		case state.SchemaID != nil:
			schemaID = *state.SchemaID
		}
	}
	columns, err := schemaByID(m.Schemas, schemaID)
	if err != nil {
		return nil, err
	}
	t := &Table{Rows: state.rows(), hasRef: true}
	t.Contract, err = (&icemeta.Metadata{Properties: m.Properties}).Contract(columns)
	return t, err
}

func (m *metadata) snapshot(id *int64) *snapshot {
	if i := slices.IndexFunc(m.Snapshots, func(s snapshot) bool { return id != nil && s.ID == *id }); i >= 0 {
		return &m.Snapshots[i]
	}
	return nil
}

// rows is -1 if unknown. The summary's total includes the rows that delete files hide.
func (s *snapshot) rows() int64 {
	if s == nil || s.Summary.DeleteFiles != "" && s.Summary.DeleteFiles != "0" {
		return -1
	}
	if rows, err := strconv.ParseInt(s.Summary.Records, 10, 64); err == nil {
		return rows
	}
	return -1
}

type schema struct {
	ID     int     `json:"schema-id"`
	Fields []field `json:"fields"`
}

type field struct {
	ID       int       `json:"id"`
	Name     string    `json:"name"`
	Type     fieldType `json:"type"`
	Required bool      `json:"required"`
	Doc      string    `json:"doc"`
}

func schemaByID(schemas []schema, id int) (*iceberg.Schema, error) {
	i := slices.IndexFunc(schemas, func(s schema) bool { return s.ID == id })
	if i < 0 || schemas[i].Fields == nil {
		return nil, fmt.Errorf("its metadata lacks the schema %d", id)
	}
	return iceberg.NewSchema(id, nested(schemas[i].Fields)...), nil
}

func nested(fields []field) []iceberg.NestedField {
	all := make([]iceberg.NestedField, len(fields))
	for i, f := range fields {
		all[i] = iceberg.NestedField{ID: f.ID, Name: f.Name, Type: f.Type.Type, Required: f.Required, Doc: f.Doc}
	}
	return all
}

// fieldType decodes a type at any depth, and keeps the name of one that it does not know.
type fieldType struct{ iceberg.Type }

func (t *fieldType) UnmarshalJSON(data []byte) error {
	var name string
	if json.Unmarshal(data, &name) == nil {
		var known iceberg.NestedField
		t.Type = newerType(name)
		if json.Unmarshal(fmt.Appendf(nil, `{"id": 1, "name": "c", "required": false, "type": %s}`, data), &known) == nil {
			t.Type = known.Type
		}
		return nil
	}
	var parts struct {
		Type                string
		Fields              []field
		Element, Key, Value fieldType
		ElementID           int  `json:"element-id"`
		KeyID               int  `json:"key-id"`
		ValueID             int  `json:"value-id"`
		ElementRequired     bool `json:"element-required"`
		ValueRequired       bool `json:"value-required"`
	}
	if err := json.Unmarshal(data, &parts); err != nil {
		return err
	}
	switch parts.Type {
	case "struct":
		t.Type = &iceberg.StructType{FieldList: nested(parts.Fields)}
	case "list":
		t.Type = &iceberg.ListType{ElementID: parts.ElementID, Element: parts.Element.Type, ElementRequired: parts.ElementRequired}
	case "map":
		t.Type = &iceberg.MapType{
			KeyID: parts.KeyID, KeyType: parts.Key.Type, ValueID: parts.ValueID, ValueType: parts.Value.Type, ValueRequired: parts.ValueRequired,
		}
	default:
		t.Type = newerType(parts.Type)
	}
	return nil
}

// newerType is a type that iceberg-go does not know.
type newerType string

func (t newerType) String() string                 { return string(t) }
func (t newerType) Type() string                   { return string(t) }
func (t newerType) Equals(other iceberg.Type) bool { return other == iceberg.Type(t) }
