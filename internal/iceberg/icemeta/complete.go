package icemeta

import (
	"encoding/json"
	"fmt"
	"slices"
)

// Complete returns an error if the update is of an unknown kind or lacks what its kind requires.
func (u Update) Complete() error {
	return complete("update", u.Action, map[string]required{
		"assign-uuid":                 {"uuid", u.UUID != ""},
		"upgrade-format-version":      {"format-version", u.FormatVersion != 0},
		"add-schema":                  {"schema", u.Schema.Schema != nil},
		"set-current-schema":          {"schema-id", u.SchemaID != nil},
		"remove-schemas":              {"schema-ids", u.SchemaIDs != nil},
		"add-spec":                    {"spec", u.Spec != nil},
		"set-default-spec":            {"spec-id", u.SpecID != nil},
		"remove-partition-specs":      {"spec-ids", u.SpecIDs != nil},
		"add-sort-order":              {"sort-order", u.SortOrder != nil},
		"set-default-sort-order":      {"sort-order-id", u.SortOrderID != nil},
		"add-snapshot":                {"a snapshot with timestamp-ms and manifest-list", u.Snapshot != nil && u.Snapshot.Timestamp != 0 && u.Snapshot.ManifestList != ""},
		"remove-snapshots":            {"snapshot-ids", u.SnapshotIDs != nil},
		"set-snapshot-ref":            {"ref-name and type", u.RefName != "" && u.Type != ""},
		"remove-snapshot-ref":         {"ref-name", u.RefName != ""},
		"set-location":                {"location", u.Location != ""},
		"set-properties":              {"updates", u.Updates != nil},
		"remove-properties":           {"removals", u.Removals != nil},
		"set-statistics":              {"statistics with a path, both sizes and whole blob-metadata", u.Statistics.namesFile() && u.Statistics.describesBlobs()},
		"remove-statistics":           {"snapshot-id", u.SnapshotID != 0},
		"set-partition-statistics":    {"partition-statistics with a path and a size", u.PartitionStatistics.namesFile()},
		"remove-partition-statistics": {"snapshot-id", u.SnapshotID != 0},
	})
}

// Complete returns an error if the requirement is of an unknown kind or lacks what its kind requires.
func (r Requirement) Complete() error {
	return complete("requirement", r.Type, map[string]required{
		AssertCreate:        {"", true},
		"assert-table-uuid": {"uuid", r.UUID != ""},
		// Some clients leave out a null snapshot-id.
		"assert-ref-snapshot-id":            {"ref", r.Ref != ""},
		"assert-last-assigned-field-id":     {"last-assigned-field-id", r.LastColumnID != nil},
		"assert-current-schema-id":          {"current-schema-id", r.SchemaID != nil},
		"assert-last-assigned-partition-id": {"last-assigned-partition-id", r.LastPartitionID != nil},
		"assert-default-spec-id":            {"default-spec-id", r.SpecID != nil},
		"assert-default-sort-order-id":      {"default-sort-order-id", r.SortOrderID != nil},
	})
}

type required struct {
	fields string
	given  bool
}

func complete(noun, kind string, kinds map[string]required) error {
	switch needs, known := kinds[kind]; {
	case !known:
		return fmt.Errorf("the %s %q is not supported", noun, kind)
	case !needs.given:
		return fmt.Errorf("the %s %s needs %s", noun, kind, needs.fields)
	}
	return nil
}

func (s *Statistics) namesFile() bool { return s != nil && s.Path != "" && s.Size > 0 }

// describesBlobs matters because other readers refuse the whole table over one incomplete blob.
func (s *Statistics) describesBlobs() bool {
	type blob struct {
		Type           string            `json:"type"`
		SnapshotID     *int64            `json:"snapshot-id"`
		SequenceNumber *int64            `json:"sequence-number"`
		Fields         []int             `json:"fields"`
		Properties     map[string]string `json:"properties"`
	}
	var blobs []blob
	return s.FooterSize != nil && json.Unmarshal(s.Blobs, &blobs) == nil && blobs != nil &&
		!slices.ContainsFunc(blobs, func(b blob) bool {
			return b.Type == "" || b.SnapshotID == nil || b.SequenceNumber == nil || b.Fields == nil
		})
}
