package icemeta

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/apache/iceberg-go"
)

// AddSchema returns the id of an equal schema, which it adds if there is none.
func (m *Metadata) AddSchema(schema *iceberg.Schema) int {
	id := 0
	for _, known := range m.Schemas {
		if known.Equals(schema) {
			return known.ID
		}
		id = max(id, known.ID+1)
	}
	m.Schemas = append(m.Schemas, iceberg.NewSchemaWithIdentifiers(id, schema.IdentifierFieldIDs, schema.Fields()...))
	m.LastColumnID = max(m.LastColumnID, schema.HighestFieldID())
	return id
}

// AddSpec is AddSchema for a partition spec. A field with no id gets the one
// that the same transform of the same column had before, else a new one.
func (m *Metadata) AddSpec(fields []PartitionField) int {
	fields = append([]PartitionField{}, fields...)
	for i, field := range fields {
		if field.FieldID == 0 {
			fields[i].FieldID = m.partitionFieldID(field)
		}
		m.LastPartitionID = max(m.LastPartitionID, fields[i].FieldID)
	}
	id := 0
	for _, known := range m.Specs {
		if slices.Equal(known.Fields, fields) {
			return known.ID
		}
		id = max(id, known.ID+1)
	}
	m.Specs = append(m.Specs, Spec{ID: id, Fields: fields})
	return id
}

func (m *Metadata) partitionFieldID(field PartitionField) int {
	for _, spec := range m.Specs {
		for _, known := range spec.Fields {
			if known.SourceID == field.SourceID && known.Transform == field.Transform {
				return known.FieldID
			}
		}
	}
	return m.LastPartitionID + 1
}

// AddSortOrder is AddSchema for a sort order. Unsorted is always order 0.
func (m *Metadata) AddSortOrder(fields []SortField) int {
	id := min(len(fields), 1)
	for _, known := range m.SortOrders {
		if slices.Equal(known.Fields, fields) {
			return known.ID
		}
		if len(fields) > 0 {
			id = max(id, known.ID+1)
		}
	}
	m.SortOrders = append(m.SortOrders, SortOrder{ID: id, Fields: append([]SortField{}, fields...)})
	return id
}

// Upgrade raises the format version, if it is lower.
func (m *Metadata) Upgrade(version int) {
	m.FormatVersion = max(m.FormatVersion, version)
	if m.FormatVersion >= 3 && m.NextRowID == nil {
		m.NextRowID = new(int64)
	}
}

// AddSnapshot adds a snapshot without making it current.
func (m *Metadata) AddSnapshot(s Snapshot) error {
	switch {
	case m.Snapshot(&s.ID) != nil:
		return fmt.Errorf("snapshot %d exists already", s.ID)
	case !slices.Contains([]string{"append", "overwrite", "delete", "replace"}, s.Operation()):
		return fmt.Errorf("snapshot %d has the unknown operation %q", s.ID, s.Operation())
	case s.SchemaID != nil && m.schemaByID(*s.SchemaID) == nil:
		return fmt.Errorf("snapshot %d has the unknown schema %d", s.ID, *s.SchemaID)
	case s.SequenceNumber <= m.LastSequenceNumber:
		return &Outdated{fmt.Sprintf("sequence number %d is not after the table's %d", s.SequenceNumber, m.LastSequenceNumber)}
	}
	if m.NextRowID != nil {
		if s.FirstRowID == nil || s.AddedRows == nil || *s.AddedRows < 0 {
			return fmt.Errorf("snapshot %d needs first-row-id and added-rows in format version 3", s.ID)
		}
		if *s.FirstRowID < *m.NextRowID {
			return &Outdated{fmt.Sprintf("first-row-id %d is before the table's next, %d", *s.FirstRowID, *m.NextRowID)}
		}
		m.NextRowID = new(*s.FirstRowID + *s.AddedRows)
	}
	m.Snapshots, m.LastSequenceNumber = append(m.Snapshots, s), s.SequenceNumber
	return nil
}

// SetRef points a branch or tag of the table at a snapshot.
func (m *Metadata) SetRef(name string, ref Ref) error {
	snapshot := m.Snapshot(&ref.SnapshotID)
	switch {
	case snapshot == nil:
		return fmt.Errorf("there is no snapshot %d", ref.SnapshotID)
	case name == "" || ref.Type != "branch" && (ref.Type != "tag" || name == MainBranch):
		return fmt.Errorf("the ref %q cannot be of type %q", name, ref.Type)
	}
	m.Refs[name] = ref
	if name == MainBranch && m.Current() != snapshot {
		m.CurrentSnapshotID = &ref.SnapshotID
		// Readers refuse a log that goes back in time, whatever the writers' clocks say.
		at := snapshot.Timestamp
		if n := len(m.SnapshotLog); n > 0 {
			at = max(at, m.SnapshotLog[n-1].Timestamp)
		}
		m.SnapshotLog = append(m.SnapshotLog, SnapshotLog{SnapshotID: ref.SnapshotID, Timestamp: at})
	}
	return nil
}

// RemoveSnapshots forgets snapshots, with the refs, history and statistics that need them.
func (m *Metadata) RemoveSnapshots(ids []int64) {
	gone := make(map[int64]bool, len(ids))
	for _, id := range ids {
		gone[id] = true
	}
	m.Snapshots = slices.DeleteFunc(m.Snapshots, func(s Snapshot) bool { return gone[s.ID] })
	maps.DeleteFunc(m.Refs, func(_ string, ref Ref) bool { return gone[ref.SnapshotID] })
	if m.Current() == nil {
		m.CurrentSnapshotID = nil
	}
	// A gap in the log would send time travel to the wrong snapshot.
	for i, entry := range slices.Backward(m.SnapshotLog) {
		if gone[entry.SnapshotID] {
			m.SnapshotLog = m.SnapshotLog[i+1:]
			break
		}
	}
	stale := func(s Statistics) bool { return gone[s.SnapshotID] }
	m.Statistics, m.PartitionStatistics = slices.DeleteFunc(m.Statistics, stale), slices.DeleteFunc(m.PartitionStatistics, stale)
}

// Check returns an error unless the table's parts fit together.
func (m *Metadata) Check() error {
	schema, spec := m.Schema(), m.Spec(m.DefaultSpecID)
	order := slices.IndexFunc(m.SortOrders, func(o SortOrder) bool { return o.ID == m.DefaultSortOrderID })
	if schema == nil || spec == nil || order < 0 {
		return errors.New("a table needs a current schema, partition spec and sort order")
	}
	names, ids := map[string]bool{}, map[int]bool{}
	for _, field := range spec.Fields {
		if field.Name == "" || names[field.Name] || ids[field.FieldID] {
			return fmt.Errorf("the partition field %q needs a name and an id of its own", field.Name)
		}
		names[field.Name], ids[field.FieldID] = true, true
		if err := checkTransform(schema, field.SourceID, field.Transform); err != nil {
			return fmt.Errorf("partition field %q: %w", field.Name, err)
		}
	}
	for _, field := range m.SortOrders[order].Fields {
		if field.Direction != "asc" && field.Direction != "desc" || field.NullOrder != "nulls-first" && field.NullOrder != "nulls-last" {
			return fmt.Errorf("sort order: %q, %q is no direction and null order", field.Direction, field.NullOrder)
		}
		if err := checkTransform(schema, field.SourceID, field.Transform); err != nil {
			return fmt.Errorf("sort order: %w", err)
		}
	}
	return nil
}

func checkTransform(schema *iceberg.Schema, sourceID int, name string) error {
	transform, err := iceberg.ParseTransform(name)
	if err != nil || name == "void" {
		return err
	}
	source, ok := schema.FindFieldByID(sourceID)
	if !ok {
		return fmt.Errorf("the schema has no field %d", sourceID)
	}
	if PathTo(schema.Fields(), sourceID) == nil {
		return fmt.Errorf("%q is within a list or a map, so a row has no one value for it", source.Name)
	}
	if _, unknown := transform.(iceberg.UnknownTransform); unknown || !transform.CanTransform(source.Type) {
		return fmt.Errorf("%s does not apply to %q, which is %s", name, source.Name, source.Type)
	}
	return nil
}

// Outdated says that a change was made for an earlier version of the table.
// Making it again from the present one may work.
type Outdated struct{ Reason string }

func (e *Outdated) Error() string { return "the table has changed: " + e.Reason }
