package rest_test

import (
	"encoding/json"
	"strings"
	"testing"
)

var postPaths = []string{orders, tables, "/transactions/commit", "/tables/rename", "/namespaces", "/namespaces/shop/properties", tables + "/staged"}

// post is a body for one of postPaths.
type post struct {
	path uint8
	body string
}

func (s *server) seeds() []post {
	s.expect(200, "POST", tables, creation("orders", ""))
	return []post{
		{0, adding(s.appendRow("shop.orders"))},
		{0, newSchema(fieldN, `{"id": 2, "name": "l", "required": false, "type": {"type": "list", "element-id": 3, "element-required": true, "element": "date"}}`)},
		{0, updates(`{"action": "add-spec", "spec": {"fields": [{"source-id": 1, "name": "b", "transform": "bucket[4]"}]}}`, `{"action": "set-default-spec", "spec-id": -1}`)},
		{0, updates(`{"action": "remove-schemas", "schema-ids": [0, 1]}`, `{"action": "remove-partition-specs", "spec-ids": [0]}`)},
		{0, updates(`{"action": "upgrade-format-version", "format-version": 3}`, `{"action": "remove-snapshot-ref", "ref-name": "main"}`)},
		{0, updates(`{"action": "set-statistics", "statistics": {"snapshot-id": 1, "statistics-path": "x"}}`, `{"action": "add-snapshot"}`, `null`)},
		{0, `{"requirements": [{"type": "assert-table-uuid"}, {"type": "assert-default-spec-id"}, null]}`},
		{1, creation("t", `, "stage-create": true, "partition-spec": {"fields": [{"source-id": 1, "name": "p", "transform": "identity"}]}`)},
		{1, creation("u", `, "write-order": {"fields": [{"source-id": 1, "transform": "identity", "direction": "asc", "null-order": "nulls-last"}]}`)},
		{1, `{"name": "v", "schema": {"type": "struct", "fields": [{"id": 1, "name": "m", "required": true, "type": {"type": "map"}}, null]}}`},
		{2, `{"table-changes": [{"identifier": {"namespace": ["shop"], "name": "orders"}, "updates": [{"action": "set-properties", "updates": {"a": "b"}}]}, {}]}`},
		{3, `{"source": {"namespace": ["shop"], "name": "u"}, "destination": {"namespace": ["shop"], "name": "w"}}`},
		{4, `{"namespace": ["\u0000"], "properties": {"a": "\u0000"}}`},
		{5, `{"updates": {"": ""}, "removals": [null]}`},
		{6, `{"requirements": [{"type": "assert-create"}], "updates": [{"action": "assign-uuid", "uuid": "x"}]}`},
		{6, `{"requirements": [{"type": "assert-create"}], "updates": []}`},
	}
}

// survives holds that no request is the server's fault, and that none leaves a table unreadable.
func (s *server) survives(p post) {
	if status, reply := s.send("POST", postPaths[int(p.path)%len(postPaths)], p.body); status >= 500 {
		s.t.Errorf("%s: got %v", p.body, reply)
	}
	if status, reply := s.send("GET", orders, ""); status != 200 && status != 404 {
		s.t.Fatalf("after %s, the table loads as %v", p.body, reply)
	}
}

func FuzzHandlers(f *testing.F) {
	s := newServer(f)
	for _, seed := range s.seeds() {
		f.Add(seed.path, seed.body)
	}
	f.Fuzz(func(t *testing.T, path uint8, body string) {
		s.t = t
		s.survives(post{path, body})
	})
}

// A fuzzer seldom keeps JSON well formed, so each value of each seed is also spoilt in turn.
func TestSpoiltRequests(t *testing.T) {
	s := newServer(t)
	for _, seed := range s.seeds() {
		var body any
		decoder := json.NewDecoder(strings.NewReader(seed.body))
		decoder.UseNumber()
		if decoder.Decode(&body) != nil {
			t.Fatalf("%s is not JSON", seed.body)
		}
		spoil(body, func(value any) { body = value }, func() { s.survives(post{seed.path, string(must(json.Marshal(body)))}) })
	}
}

func spoil(value any, set func(any), try func()) {
	others := []any{nil}
	switch value := value.(type) {
	case map[string]any:
		others = append(others, map[string]any{})
		for key, inner := range value {
			spoil(inner, func(other any) { value[key] = other }, try)
		}
	case []any:
		others = append(others, []any{}, append(value[:len(value):len(value)], value...))
		for i, inner := range value {
			spoil(inner, func(other any) { value[i] = other }, try)
		}
	case json.Number:
		others = append(others, -1, 1<<31)
	case string:
		others = append(others, "\x00")
	}
	for _, other := range others {
		set(other)
		try()
	}
	set(value)
}
