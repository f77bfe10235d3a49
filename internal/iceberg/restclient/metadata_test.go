package restclient

import (
	"encoding/json"
	"fmt"
	"testing"
)

func describe(t *testing.T, document, ref string) string {
	var m metadata
	if err := json.Unmarshal([]byte(document), &m); err != nil {
		t.Fatal(err)
	}
	table, err := m.at(ref)
	if err != nil {
		return err.Error()
	}
	text := fmt.Sprint(table.Rows, " rows")
	for _, column := range table.Contract.Columns {
		text += fmt.Sprint("; ", column.Name, " ", column.Type, " ", column.Nullable)
	}
	return text
}

func TestANewerFormatGivesItsSchema(t *testing.T) {
	got := describe(t, `{"format-version": 9, "current-schema-id": 0, "current-snapshot-id": 1, "partition-specs": {"all": "new"},
		"snapshots": [{"snapshot-id": 1, "manifest-list": {"inline": []}, "summary": {"total-records": "3", "depth": 2}}],
		"schemas": [{"schema-id": 0, "fields": [
			{"id": 1, "name": "id", "type": "long", "required": true, "write-default": {"type": "apply", "function": "next"}},
			{"id": 2, "name": "span", "type": "interval"},
			{"id": 3, "name": "near", "type": {"type": "vector", "size": 3}},
			{"id": 4, "name": "legs", "type": {"type": "list", "element-id": 5, "element-required": true, "element":
				{"type": "struct", "fields": [{"id": 6, "name": "took", "type": "interval", "required": true}]}}},
			{"id": 7, "name": "fees", "type": {"type": "map", "key-id": 8, "key": "string", "value-id": 9, "value": "decimal(9,2)"}}]}]}`, "")
	expect(t, got, "3 rows; id Int64 false; span interval true; near vector true; legs List(Struct(took interval)) true; fees Map(String,Decimal(9,2)) true")
}

func TestWhatTheMetadataDoesNotSayIsNotMadeUp(t *testing.T) {
	const document = `{"current-schema-id": 1, "current-snapshot-id": 2,
		"schemas": [{"schema-id": 1, "fields": [{"id": 1, "name": "id", "type": "int"}]}],
		"snapshots": [{"snapshot-id": 1, "schema-id": 0}, {"snapshot-id": 2, "summary": {"total-records": "7", "total-delete-files": "1"}}],
		"refs": {"old": {"type": "tag", "snapshot-id": 1}, "lost": {"type": "tag", "snapshot-id": 5}}}`
	expect(t, describe(t, document, ""), "-1 rows; id Int32 true")
	expect(t, describe(t, document, "old"), "lacks the schema 0")
	expect(t, describe(t, document, "lost"), `lacks the snapshot of the tag "lost"`)
	expect(t, describe(t, "null", ""), "lacks the schema")
}
