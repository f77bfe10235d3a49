package icemeta

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/apache/iceberg-go"
	"github.com/google/uuid"
)

// Update is one step of a commit in the REST protocol. Action says which fields count.
type Update struct {
	Action              string            `json:"action"`
	UUID                string            `json:"uuid"`
	FormatVersion       int               `json:"format-version"`
	Schema              Schema            `json:"schema"`
	LastColumnID        int               `json:"last-column-id"`
	SchemaID            *int              `json:"schema-id"`
	SchemaIDs           []int             `json:"schema-ids"`
	Spec                *Spec             `json:"spec"`
	SpecID              *int              `json:"spec-id"`
	SpecIDs             []int             `json:"spec-ids"`
	SortOrder           *SortOrder        `json:"sort-order"`
	SortOrderID         *int              `json:"sort-order-id"`
	Snapshot            *Snapshot         `json:"snapshot"`
	SnapshotIDs         []int64           `json:"snapshot-ids"`
	RefName             string            `json:"ref-name"`
	Location            string            `json:"location"`
	Updates             map[string]string `json:"updates"`
	Removals            []string          `json:"removals"`
	Statistics          *Statistics       `json:"statistics"`
	PartitionStatistics *Statistics       `json:"partition-statistics"`
	Ref
}

// updater remembers what a commit added last, which an id of -1 stands for.
type updater struct {
	*Metadata
	schema, spec, order *int
}

// Apply changes m by the updates, in order, and checks the result.
func (m *Metadata) Apply(updates []Update) error {
	u := updater{Metadata: m}
	for _, update := range updates {
		if err := update.Complete(); err != nil {
			return err
		}
		if err := u.apply(update); err != nil {
			return fmt.Errorf("%s: %w", update.Action, err)
		}
	}
	return m.Check()
}

func (m *updater) apply(u Update) error {
	switch u.Action {
	case "assign-uuid":
		if uuid.Validate(u.UUID) != nil || m.Schema() != nil && u.UUID != m.UUID {
			return errors.New("only a new table takes a UUID, and it must be well formed")
		}
		m.UUID = u.UUID
	case "upgrade-format-version":
		if u.FormatVersion < m.FormatVersion || u.FormatVersion > 3 {
			return fmt.Errorf("the table can have format version %d to 3, not %d", m.FormatVersion, u.FormatVersion)
		}
		m.Upgrade(u.FormatVersion)
	case "set-location":
		m.Location = u.Location
	case "set-properties":
		maps.Copy(m.Properties, u.Updates)
	case "remove-properties":
		for _, key := range u.Removals {
			delete(m.Properties, key)
		}
	case "add-schema":
		if err := CheckSchema(u.Schema.Schema); err != nil {
			return err
		}
		m.schema = new(m.AddSchema(u.Schema.Schema))
		m.LastColumnID = max(m.LastColumnID, u.LastColumnID)
	case "add-spec":
		m.spec = new(m.AddSpec(u.Spec.Fields))
	case "add-sort-order":
		m.order = new(m.AddSortOrder(u.SortOrder.Fields))
	case "set-current-schema":
		return choose(&m.CurrentSchemaID, u.SchemaID, m.schema)
	case "set-default-spec":
		return choose(&m.DefaultSpecID, u.SpecID, m.spec)
	case "set-default-sort-order":
		return choose(&m.DefaultSortOrderID, u.SortOrderID, m.order)
	case "remove-schemas":
		m.Schemas = slices.DeleteFunc(m.Schemas, func(s *iceberg.Schema) bool { return slices.Contains(u.SchemaIDs, s.ID) })
	case "remove-partition-specs":
		m.Specs = slices.DeleteFunc(m.Specs, func(s Spec) bool { return slices.Contains(u.SpecIDs, s.ID) })
	case "set-statistics":
		return m.setStatistics(&m.Statistics, u.Statistics)
	case "set-partition-statistics":
		return m.setStatistics(&m.PartitionStatistics, u.PartitionStatistics)
	case "remove-statistics":
		m.Statistics = withoutStatistics(m.Statistics, u.SnapshotID)
	case "remove-partition-statistics":
		m.PartitionStatistics = withoutStatistics(m.PartitionStatistics, u.SnapshotID)
	default:
		return m.applyToSnapshots(u)
	}
	return nil
}

func choose(current, id, lastAdded *int) error {
	if *id == -1 {
		id = lastAdded
	}
	if id == nil {
		return errors.New("-1 stands for one added earlier in the same commit, and there is none")
	}
	*current = *id
	return nil
}

func (m *updater) applyToSnapshots(u Update) error {
	switch u.Action {
	case "add-snapshot":
		return m.AddSnapshot(*u.Snapshot)
	case "set-snapshot-ref":
		return m.SetRef(u.RefName, u.Ref)
	case "remove-snapshot-ref":
		delete(m.Refs, u.RefName)
		if u.RefName == MainBranch {
			m.CurrentSnapshotID = nil
		}
	case "remove-snapshots":
		if m.CurrentSnapshotID != nil && slices.Contains(u.SnapshotIDs, *m.CurrentSnapshotID) {
			return errors.New("the current snapshot cannot be removed")
		}
		m.RemoveSnapshots(u.SnapshotIDs)
	}
	return nil
}

func (m *updater) setStatistics(list *[]Statistics, file *Statistics) error {
	if m.Snapshot(&file.SnapshotID) == nil {
		return errors.New("it needs the statistics of a known snapshot")
	}
	*list = append(withoutStatistics(*list, file.SnapshotID), *file)
	return nil
}

func withoutStatistics(list []Statistics, snapshot int64) []Statistics {
	return slices.DeleteFunc(list, func(s Statistics) bool { return s.SnapshotID == snapshot })
}

// CheckSchema refuses a schema from outside that Lakepact could not read.
func CheckSchema(schema *iceberg.Schema) error {
	return cmp.Or(checkFields(schema.Fields(), 0), checkDefaults(schema.Fields()))
}

const deepestField = 64

func checkFields(fields []iceberg.NestedField, depth int) error {
	if len(fields) == 0 || depth > deepestField {
		return fmt.Errorf("a schema or struct needs a field, and nests at most %d deep", deepestField)
	}
	names := make(map[string]bool, len(fields))
	for _, field := range fields {
		if field.Name == "" || names[field.Name] || field.ID < 0 {
			return fmt.Errorf("the field %q needs a name and an id of its own", field.Name)
		}
		names[field.Name] = true
		if nested, ok := field.Type.(iceberg.NestedType); ok {
			if err := checkFields(nested.Fields(), depth+1); err != nil {
				return err
			}
		} else if Primitive(TypeOf(field.Type)) == nil {
			return fmt.Errorf("the field %q has the type %v, which Lakepact does not support", field.Name, field.Type)
		}
	}
	return nil
}
