package icemeta_test

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/apache/iceberg-go/table"

	"github.com/lakepact/lakepact/internal/iceberg/icemeta"
)

// keys returns the parts of a metadata document as text. It leaves out those that are empty or that the writer's clock sets.
func keys(metadata any) map[string]string {
	var document map[string]any
	decoder := json.NewDecoder(strings.NewReader(encode(metadata)))
	decoder.UseNumber()
	check(decoder.Decode(&document))
	delete(document, "last-updated-ms")
	log, _ := document["snapshot-log"].([]any)
	for _, entry := range log {
		delete(entry.(map[string]any), "timestamp-ms")
	}
	parts := map[string]string{}
	for key, value := range document {
		if text := encode(value); !slices.Contains([]string{"null", "[]", "{}"}, text) {
			parts[key] = text
		}
	}
	return parts
}

func difference(ours, theirs any) (text string) {
	a, b := keys(ours), keys(theirs)
	for key := range b {
		a[key] = cmp.Or(a[key], "nothing")
	}
	for key := range a {
		if a[key] != b[key] {
			text += fmt.Sprintf("\n%s is %s\nbut in iceberg-go %s", key, a[key], b[key])
		}
	}
	return text
}

func applyInIcebergGo(m *icemeta.Metadata, updates string) (table.Metadata, error) {
	var decoded table.Updates
	if err := json.Unmarshal([]byte("["+updates+"]"), &decoded); err != nil {
		return nil, err
	}
	return table.UpdateTableMetadata(must(table.ParseMetadataString(encode(m))), decoded, "")
}

func TestUpdatesAgreeWithIcebergGo(t *testing.T) {
	eachCommit(func(seed uint64, before *icemeta.Metadata, updates string, after *icemeta.Metadata) {
		theirs, err := applyInIcebergGo(before, updates)
		if err != nil {
			t.Fatalf("seed %d: iceberg-go refuses %s: %v", seed, updates, err)
		}
		if text := difference(after, theirs); text != "" {
			t.Fatalf("seed %d: after %s%s", seed, updates, text)
		}
		if text := difference(must(icemeta.Parse([]byte(encode(theirs)))), theirs); text != "" {
			t.Fatalf("seed %d: read from iceberg-go's document%s", seed, text)
		}
	})
}

func TestRequirementsAgreeWithIcebergGo(t *testing.T) {
	var held, failed int
	eachCommit(func(seed uint64, before *icemeta.Metadata, updates string, after *icemeta.Metadata) {
		theirs := must(table.ParseMetadataString(encode(after)))
		for _, requirement := range []table.Requirement{
			table.AssertCreate(), table.AssertTableUUID(theirs.TableUUID()),
			table.AssertRefSnapshotID("main", before.CurrentSnapshotID), table.AssertRefSnapshotID("audit", nil),
			table.AssertLastAssignedFieldID(before.LastColumnID), table.AssertCurrentSchemaID(before.CurrentSchemaID),
			table.AssertLastAssignedPartitionID(before.LastPartitionID), table.AssertDefaultSpecID(before.DefaultSpecID),
			table.AssertDefaultSortOrderID(before.DefaultSortOrderID),
		} {
			got, want := decode[icemeta.Requirement](encode(requirement)).Check(after), requirement.Validate(theirs)
			_, outdated := errors.AsType[*icemeta.Outdated](got)
			switch {
			case got == nil && want == nil:
				held++
			case outdated && want != nil:
				failed++
			default:
				t.Fatalf("seed %d: after %s, %s gives %v, but in iceberg-go %v", seed, updates, encode(requirement), got, want)
			}
		}
	})
	if held == 0 || failed == 0 {
		t.Errorf("%d requirements held and %d failed", held, failed)
	}
}

func TestRefusesWhatIcebergGoRefuses(t *testing.T) {
	m := newTable(2)
	repeated, late := nextSnapshot(m), nextSnapshot(m)
	repeated.ID, late.SequenceNumber = m.Current().ID, m.LastSequenceNumber
	for updates, want := range map[string]string{
		addSnapshot(repeated):                                                                                   "exists already",
		addSnapshot(late):                                                                                       "the table has changed",
		setRef("main", "branch", 5):                                                                             "no snapshot 5",
		setRef("v1", "label", m.Current().ID):                                                                   "cannot be of type",
		`{"action": "vacuum"}`:                                                                                  "not supported",
		`{"action": "set-current-schema"}`:                                                                      "needs schema-id",
		`{"action": "set-current-schema", "schema-id": 9}`:                                                      "needs a current schema",
		`{"action": "set-default-spec", "spec-id": -1}`:                                                         "there is none",
		`{"action": "remove-schemas", "schema-ids": [0]}`:                                                       "needs a current schema",
		`{"action": "remove-partition-specs", "spec-ids": [0]}`:                                                 "needs a current schema, partition spec",
		`{"action": "upgrade-format-version", "format-version": 1}`:                                             "version 2 to 3",
		`{"action": "upgrade-format-version", "format-version": 9}`:                                             "version 2 to 3",
		`{"action": "upgrade-format-version", "format-version": 3},` + addSnapshot(nextSnapshot(m)):             "needs first-row-id",
		setSpec(1, `{"source-id": 9, "field-id": 1000, "name": "p", "transform": "identity"}`):                  "no field 9",
		setOrder(1, `{"source-id": 2, "transform": "day", "direction": "asc", "null-order": "nulls-last"}`):     "does not apply",
		setOrder(1, `{"source-id": 2, "transform": "identity", "direction": "up", "null-order": "nulls-last"}`): "no direction",
	} {
		if err := apply(m.Clone(), updates); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", updates, err, want)
		}
		if _, err := applyInIcebergGo(m, updates); err == nil {
			t.Errorf("iceberg-go takes %s", updates)
		}
	}
}
