package rest_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

func TestMalformedCommitIsNeverAConflict(t *testing.T) {
	s := newServer(t)
	s.expect(200, "POST", tables, creation("orders", ""))
	const commit = `{"requirements": [{"type": "assert-current-schema-id", "current-schema-id": 7}%s], "updates": [%s]}`
	s.refuses(409, "CommitFailedException", "POST", orders, fmt.Sprintf(commit, "", ""))
	for _, kind := range updateKinds {
		s.refuses(400, kind+" needs", "POST", orders, fmt.Sprintf(commit, "", `{"action": "`+kind+`"}`))
	}
	for _, kind := range requirementKinds {
		s.refuses(400, kind+" needs", "POST", orders, fmt.Sprintf(commit, `, {"type": "`+kind+`"}`, ""))
	}
	s.refuses(400, "not supported", "POST", orders, fmt.Sprintf(commit, "", `{"action": "remove-encryption-key", "key-id": "k"}`))
	s.refuses(400, "not supported", "POST", orders, fmt.Sprintf(commit, `, {"type": "assert-view-uuid"}`, ""))
	s.refuses(400, "updates", "POST", orders, `{}`)
	s.refuses(400, "table-changes", "POST", "/transactions/commit", `{}`)
	s.refuses(400, "identifier", "POST", "/transactions/commit", `{"table-changes": [`+updates()+`]}`)
	s.refuses(400, "source", "POST", "/tables/rename", `{}`)
}

func TestEachRequirementIsChecked(t *testing.T) {
	s := newServer(t)
	uuid := s.expect(200, "POST", tables, creation("orders", ""))["metadata"].(shape)["table-uuid"]
	const commit = `{"requirements": [{"type": "assert-%s: %s}], "updates": []}`
	for requirement, values := range map[string][2]string{
		`table-uuid", "uuid"`:                                       {fmt.Sprintf("%q", uuid), `"other"`},
		`ref-snapshot-id", "ref": "main", "snapshot-id"`:            {"null", "1"},
		`last-assigned-field-id", "last-assigned-field-id"`:         {"1", "2"},
		`current-schema-id", "current-schema-id"`:                   {"0", "1"},
		`last-assigned-partition-id", "last-assigned-partition-id"`: {"999", "1000"},
		`default-spec-id", "default-spec-id"`:                       {"0", "1"},
		`default-sort-order-id", "default-sort-order-id"`:           {"0", "1"},
	} {
		s.expect(200, "POST", orders, fmt.Sprintf(commit, requirement, values[0]))
		s.refuses(409, "CommitFailedException", "POST", orders, fmt.Sprintf(commit, requirement, values[1]))
	}
	s.refuses(409, "CommitFailedException", "POST", orders, `{"requirements": [{"type": "assert-create"}], "updates": []}`)
}

func TestClientsLastColumnIDIsKept(t *testing.T) {
	s := newServer(t)
	s.expect(200, "POST", tables, creation("orders", ""))
	commit := strings.Replace(newSchema(fieldN), `"add-schema",`, `"add-schema", "last-column-id": 5,`, 1)
	if got := s.expect(200, "POST", orders, commit)["metadata"].(shape)["last-column-id"]; fmt.Sprint(got) != "5" {
		t.Errorf("got %v", got)
	}
}

func TestStatisticsMustBeWhole(t *testing.T) {
	s := newServer(t)
	folder := s.expect(200, "POST", tables, creation("orders", ""))["metadata"].(shape)["location"].(string)
	snapshot, file := s.appendRow("shop.orders"), folder+"/metadata/n.stats"
	s.expect(200, "POST", orders, adding(snapshot))
	if err := os.WriteFile(strings.TrimPrefix(file, "file://"), []byte("PFA1"), 0o600); err != nil {
		t.Fatal(err)
	}
	whole := updates(fmt.Sprintf(`{"action": "set-statistics", "statistics": {"snapshot-id": %d, "statistics-path": %q, "file-size-in-bytes": 4,
		"file-footer-size-in-bytes": 4, "blob-metadata": [{"type": "ndv", "snapshot-id": %[1]d, "sequence-number": 1, "fields": [1]}]}}`, snapshot.ID, file))
	for _, key := range []string{"file-footer-size-in-bytes", "blob-metadata", "sequence-number", "fields"} {
		s.refuses(400, "set-statistics needs", "POST", orders, strings.Replace(whole, `"`+key+`"`, `"other"`, 1))
	}
	if got := s.expect(200, "POST", orders, whole)["metadata"].(shape)["statistics"]; len(got.([]any)) != 1 {
		t.Errorf("got %v", got)
	}
}

func TestLoadGivesTheSnapshotsAskedFor(t *testing.T) {
	s := newServer(t)
	s.expect(200, "POST", tables, creation("orders", ""))
	for range 2 {
		s.expect(200, "POST", orders, adding(s.appendRow("shop.orders")))
	}
	count := func(query string) int {
		return len(s.expect(200, "GET", orders+query, "")["metadata"].(shape)["snapshots"].([]any))
	}
	if got := [3]int{count("?snapshots=refs"), count("?snapshots=all"), count("")}; got != [3]int{1, 2, 2} {
		t.Errorf("got %v", got)
	}
	s.refuses(400, "all or refs", "GET", orders+"?snapshots=some", "")
}

func TestADefaultMustBeAValueOfItsType(t *testing.T) {
	s := newServer(t)
	s.expect(200, "POST", tables, creation("orders", ""))
	const list = `{"type": "list", "element-id": 3, "element": "int", "element-required": true}`
	for _, c := range [][2]string{
		{`"int"`, "2147483648"}, {`"long"`, "1.5"}, {`"long"`, `"1"`}, {`"double"`, "true"}, {`"boolean"`, "0"}, {`"string"`, "1"}, {`"date"`, `"soon"`},
		{`"decimal(3, 1)"`, `"100.0"`}, {`"decimal(3, 1)"`, `"0.25"`}, {`"binary"`, `"xy"`}, {`"fixed[2]"`, `"00"`}, {list, "[null]"}, {list, "1"},
	} {
		s.refuses(400, "the default", "POST", orders, newSchema(fieldN, fmt.Sprintf(`{"id": 2, "name": "m", "required": false, "type": %s, "write-default": %s}`, c[0], c[1])))
	}
}

func TestANewTableKeepsItsDefaultsUnderNewIDs(t *testing.T) {
	s := newServer(t)
	reply := s.expect(200, "POST", tables, `{"name": "orders", "schema": {"type": "struct", "fields": [
		{"id": 7, "name": "s", "required": false, "write-default": {"9": 9007199254740993}, "type": {"type": "struct", "fields": [
			{"id": 9, "name": "n", "type": "long", "required": false}, {"id": 8, "name": "x", "type": "double", "required": false, "write-default": 1}]}}]}}`)
	if got := fmt.Sprint(reply); !strings.Contains(got, "write-default:map[2:9007199254740993]") || !strings.Contains(got, "write-default:1.0") {
		t.Errorf("got %s", got)
	}
}

func TestAFixedLengthCannotChangeUnderRows(t *testing.T) {
	s := newServer(t)
	s.expect(200, "POST", tables, creation("orders", ""))
	s.expect(200, "POST", orders, adding(s.appendRow("shop.orders")))
	const code = `{"id": 2, "name": "code", "required": false, "type": %q}`
	s.expect(200, "POST", orders, newSchema(fieldN, fmt.Sprintf(code, "fixed[2]")))
	for _, other := range []string{"fixed[3]", "binary"} {
		s.refuses(400, "cannot change from fixed[2]", "POST", orders, newSchema(fieldN, fmt.Sprintf(code, other)))
	}
}
