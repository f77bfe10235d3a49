package rest_test

import (
	"strings"
	"testing"
)

func TestUnreadableNamesAreRefused(t *testing.T) {
	s := newServer(t)
	s.expect(200, "POST", tables, creation("orders", ""))
	nested := func(name, field string) string {
		return `{"id": 2, "name": "` + name + `", "required": false, "type": {"type": "struct", "fields": [{"id": 3, "name": "` + field + `", "type": "int", "required": false}]}}`
	}
	for fields, problem := range map[string]string{
		`{"id": 2, "name": "N", "type": "int", "required": false}`:                        "differ only in case",
		nested("a", "b") + `, {"id": 4, "name": "a.b", "type": "int", "required": false}`: "have one path",
		nested("a", ""): "name",
	} {
		for _, more := range []string{"", `, "stage-create": true`} {
			s.refuses(400, problem, "POST", tables, strings.Replace(creation("other", more), fieldN, fieldN+", "+fields, 1))
		}
		s.refuses(400, problem, "POST", orders, newSchema(fieldN, fields))
	}
}
