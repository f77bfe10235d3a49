// Package icemeta is Iceberg's table metadata document, and the updates and
// requirements by which the REST protocol changes it. It does no I/O.
//
// iceberg-go has these too, in a package whose initialisation would add a tenth
// of a second to every command. Its schemas and transforms are used.
package icemeta

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/apache/iceberg-go"
)

// MainBranch is the Iceberg ref that names a table's current snapshot.
const MainBranch = "main"

// NameMapping is the property that says which field a column without an id belongs to.
const NameMapping = "schema.name-mapping.default"

// Metadata is one version of a table.
type Metadata struct {
	FormatVersion       int               `json:"format-version"`
	UUID                string            `json:"table-uuid"`
	Location            string            `json:"location"`
	LastSequenceNumber  int64             `json:"last-sequence-number"`
	LastUpdated         int64             `json:"last-updated-ms"`
	LastColumnID        int               `json:"last-column-id"`
	Schemas             []*iceberg.Schema `json:"schemas"`
	CurrentSchemaID     int               `json:"current-schema-id"`
	Specs               []Spec            `json:"partition-specs"`
	DefaultSpecID       int               `json:"default-spec-id"`
	LastPartitionID     int               `json:"last-partition-id"`
	SortOrders          []SortOrder       `json:"sort-orders"`
	DefaultSortOrderID  int               `json:"default-sort-order-id"`
	Properties          map[string]string `json:"properties"`
	CurrentSnapshotID   *int64            `json:"current-snapshot-id,omitempty"`
	NextRowID           *int64            `json:"next-row-id,omitempty"`
	Refs                map[string]Ref    `json:"refs"`
	Snapshots           []Snapshot        `json:"snapshots,omitempty"`
	SnapshotLog         []SnapshotLog     `json:"snapshot-log,omitempty"`
	MetadataLog         []MetadataLog     `json:"metadata-log,omitempty"`
	Statistics          []Statistics      `json:"statistics,omitempty"`
	PartitionStatistics []Statistics      `json:"partition-statistics,omitempty"`
}

// Spec says how rows are split into partitions.
type Spec struct {
	ID     int              `json:"spec-id"`
	Fields []PartitionField `json:"fields"`
}

// PartitionField is one transform of one column.
type PartitionField struct {
	SourceID  int    `json:"source-id"`
	FieldID   int    `json:"field-id"`
	Name      string `json:"name"`
	Transform string `json:"transform"`
}

// SortOrder is how writers are asked to sort. Lakepact keeps it and does not sort.
type SortOrder struct {
	ID     int         `json:"order-id"`
	Fields []SortField `json:"fields"`
}

// SortField is one key of a SortOrder.
type SortField struct {
	SourceID  int    `json:"source-id"`
	Transform string `json:"transform"`
	Direction string `json:"direction"`
	NullOrder string `json:"null-order"`
}

// Snapshot is a table's rows at one moment.
type Snapshot struct {
	ID             int64             `json:"snapshot-id"`
	ParentID       *int64            `json:"parent-snapshot-id,omitempty"`
	SequenceNumber int64             `json:"sequence-number"`
	Timestamp      int64             `json:"timestamp-ms"`
	ManifestList   string            `json:"manifest-list"`
	Summary        map[string]string `json:"summary"`
	SchemaID       *int              `json:"schema-id,omitempty"`
	FirstRowID     *int64            `json:"first-row-id,omitempty"`
	AddedRows      *int64            `json:"added-rows,omitempty"`
}

// Operation is append, overwrite, delete, or replace for a rewrite that keeps the rows.
func (s Snapshot) Operation() string { return s.Summary["operation"] }

// Ref is a branch or tag inside one table.
type Ref struct {
	SnapshotID     int64  `json:"snapshot-id"`
	Type           string `json:"type"`
	MinSnapshots   *int   `json:"min-snapshots-to-keep,omitempty"`
	MaxSnapshotAge *int64 `json:"max-snapshot-age-ms,omitempty"`
	MaxRefAge      *int64 `json:"max-ref-age-ms,omitempty"`
}

// SnapshotLog records when a snapshot became current.
type SnapshotLog struct {
	SnapshotID int64 `json:"snapshot-id"`
	Timestamp  int64 `json:"timestamp-ms"`
}

// MetadataLog names an earlier metadata file.
type MetadataLog struct {
	File      string `json:"metadata-file"`
	Timestamp int64  `json:"timestamp-ms"`
}

// Statistics names a file of statistics that another engine computed.
type Statistics struct {
	SnapshotID int64           `json:"snapshot-id"`
	Path       string          `json:"statistics-path"`
	Size       int64           `json:"file-size-in-bytes"`
	FooterSize *int64          `json:"file-footer-size-in-bytes,omitempty"`
	Blobs      json.RawMessage `json:"blob-metadata,omitempty"`
}

// New returns a table that has no schema yet.
func New(uuid, location string) *Metadata {
	return &Metadata{
		FormatVersion: 2, UUID: uuid, Location: location, CurrentSchemaID: -1, DefaultSpecID: -1,
		LastPartitionID: iceberg.PartitionDataIDStart - 1, Properties: map[string]string{}, Refs: map[string]Ref{},
	}
}

// Parse reads a metadata document of format version 1, 2 or 3.
func Parse(data []byte) (*Metadata, error) {
	var document struct {
		Metadata
		Schemas    []Schema `json:"schemas"`
		OnlySchema Schema   `json:"schema"` // version 1
	}
	if err := json.Unmarshal(nameTheNameless(data), &document); err != nil {
		return nil, err
	}
	m := document.Clone()
	if m.FormatVersion < 1 || m.FormatVersion > 3 {
		return nil, fmt.Errorf("it has Iceberg format version %d, and this Lakepact reads 1 to 3", m.FormatVersion)
	}
	for _, schema := range document.Schemas {
		m.Schemas = append(m.Schemas, schema.Schema)
	}
	if only := document.OnlySchema.Schema; len(m.Schemas) == 0 && only != nil {
		m.Schemas, m.CurrentSchemaID = []*iceberg.Schema{only}, only.ID
	}
	if slices.Contains(m.Schemas, nil) || m.Schema() == nil {
		return nil, errors.New("it has no current schema")
	}
	if m.CurrentSnapshotID != nil && *m.CurrentSnapshotID == -1 {
		m.CurrentSnapshotID = nil
	}
	return m, nil
}

// Clone returns a copy that can be changed.
func (m *Metadata) Clone() *Metadata {
	c := *m
	c.Schemas, c.Specs, c.SortOrders = slices.Clone(m.Schemas), slices.Clone(m.Specs), slices.Clone(m.SortOrders)
	c.Snapshots, c.SnapshotLog, c.MetadataLog = slices.Clone(m.Snapshots), slices.Clone(m.SnapshotLog), slices.Clone(m.MetadataLog)
	c.Statistics, c.PartitionStatistics = slices.Clone(m.Statistics), slices.Clone(m.PartitionStatistics)
	c.Properties, c.Refs = map[string]string{}, map[string]Ref{}
	maps.Copy(c.Properties, m.Properties)
	maps.Copy(c.Refs, m.Refs)
	return &c
}

// Schema returns the current schema.
func (m *Metadata) Schema() *iceberg.Schema { return m.schemaByID(m.CurrentSchemaID) }

// schemaByID returns a schema, or nil.
func (m *Metadata) schemaByID(id int) *iceberg.Schema {
	if i := slices.IndexFunc(m.Schemas, func(s *iceberg.Schema) bool { return s.ID == id }); i >= 0 {
		return m.Schemas[i]
	}
	return nil
}

// Spec returns a partition spec, or nil.
func (m *Metadata) Spec(id int) *Spec {
	if i := slices.IndexFunc(m.Specs, func(s Spec) bool { return s.ID == id }); i >= 0 {
		return &m.Specs[i]
	}
	return nil
}

// IsPartitioned reports whether the spec with this id divides rows.
func (m *Metadata) IsPartitioned(id int) bool {
	spec := m.Spec(id)
	return spec != nil && slices.ContainsFunc(spec.Fields, func(p PartitionField) bool { return p.Transform != "void" })
}

// Snapshot returns a snapshot, or nil if there is none or id is nil.
func (m *Metadata) Snapshot(id *int64) *Snapshot {
	for i := len(m.Snapshots) - 1; id != nil && i >= 0; i-- {
		if m.Snapshots[i].ID == *id {
			return &m.Snapshots[i]
		}
	}
	return nil
}

// Current returns the current snapshot, or nil if nothing was ever written.
func (m *Metadata) Current() *Snapshot { return m.Snapshot(m.CurrentSnapshotID) }

// Since returns the snapshots after ancestor up to the current one, newest
// first, and whether they do lead back to it. A nil ancestor is the empty table.
func (m *Metadata) Since(ancestor *int64) (snapshots []Snapshot, reached bool) {
	for id := m.CurrentSnapshotID; id != nil; {
		if ancestor != nil && *id == *ancestor {
			return snapshots, true
		}
		snapshot := m.Snapshot(id)
		if snapshot == nil || len(snapshots) == len(m.Snapshots) {
			return snapshots, false
		}
		snapshots, id = append(snapshots, *snapshot), snapshot.ParentID
	}
	return snapshots, ancestor == nil
}

// Bind gives the spec in iceberg-go's form.
func (s Spec) Bind() (iceberg.PartitionSpec, error) {
	fields := make([]iceberg.PartitionField, len(s.Fields))
	for i, field := range s.Fields {
		transform, err := iceberg.ParseTransform(field.Transform)
		if err != nil {
			return iceberg.PartitionSpec{}, err
		}
		fields[i] = iceberg.PartitionField{SourceIDs: []int{field.SourceID}, FieldID: field.FieldID, Name: field.Name, Transform: transform}
	}
	return iceberg.NewPartitionSpecID(s.ID, fields...), nil
}
