package icemeta

import "fmt"

// Requirement is what a commit in the REST protocol takes to be true of the table.
type Requirement struct {
	Type            string `json:"type"`
	UUID            string `json:"uuid"`
	Ref             string `json:"ref"`
	SnapshotID      *int64 `json:"snapshot-id"`
	LastColumnID    *int   `json:"last-assigned-field-id"`
	SchemaID        *int   `json:"current-schema-id"`
	LastPartitionID *int   `json:"last-assigned-partition-id"`
	SpecID          *int   `json:"default-spec-id"`
	SortOrderID     *int   `json:"default-sort-order-id"`
}

// AssertCreate is the requirement that the table does not exist.
const AssertCreate = "assert-create"

// Check returns *Outdated if the requirement does not hold of m, which is nil
// for no table, and another error if it is malformed.
func (r Requirement) Check(m *Metadata) error {
	if err := r.Complete(); err != nil {
		return err
	}
	if (r.Type == AssertCreate) != (m == nil) {
		return &Outdated{"it has been created or dropped"}
	}
	switch r.Type {
	case "assert-table-uuid":
		return expect("its UUID", r.UUID, m.UUID)
	case "assert-ref-snapshot-id":
		ref, exists := m.Refs[r.Ref]
		if exists != (r.SnapshotID != nil) || exists && ref.SnapshotID != *r.SnapshotID {
			return &Outdated{fmt.Sprintf("its ref %q has moved", r.Ref)}
		}
	case "assert-last-assigned-field-id":
		return expect("its last field id", *r.LastColumnID, m.LastColumnID)
	case "assert-current-schema-id":
		return expect("its schema", *r.SchemaID, m.CurrentSchemaID)
	case "assert-last-assigned-partition-id":
		return expect("its last partition field id", *r.LastPartitionID, m.LastPartitionID)
	case "assert-default-spec-id":
		return expect("its partition spec", *r.SpecID, m.DefaultSpecID)
	case "assert-default-sort-order-id":
		return expect("its sort order", *r.SortOrderID, m.DefaultSortOrderID)
	}
	return nil
}

func expect[T comparable](what string, want, got T) error {
	if want != got {
		return &Outdated{fmt.Sprintf("%s is %v, not %v", what, got, want)}
	}
	return nil
}
