package rest_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// What Apache Iceberg's rest-catalog-open-api.yaml lets each operation answer.
// Every reply in these tests is held to it.

// shape describes JSON: an object's keys, where "?" marks an optional one and "*"
// stands for any; a list of one shape; or "string", "integer" or "boolean".
type shape = map[string]any

var (
	texts      = []any{"string"}
	properties = shape{"*": "string"}
	field      = shape{"id": "integer", "name": "string", "required": "boolean", "type": nil, "doc?": "string"}
	snapshot   = shape{
		"snapshot-id": "integer", "parent-snapshot-id?": "integer", "sequence-number?": "integer", "timestamp-ms": "integer",
		"manifest-list": "string", "summary": shape{"operation": "string", "*": "string"}, "schema-id?": "integer",
		"first-row-id?": "integer", "added-rows?": "integer",
	}
	blob          = shape{"type": "string", "snapshot-id": "integer", "sequence-number": "integer", "fields": []any{"integer"}, "properties?": properties}
	tableMetadata = shape{
		"format-version": "integer", "table-uuid": "string", "location?": "string", "last-updated-ms?": "integer", "properties?": properties,
		"schemas?": []any{shape{"type": "string", "fields": []any{field}, "schema-id?": "integer", "identifier-field-ids?": []any{"integer"}}},
		"partition-specs?": []any{shape{"spec-id?": "integer", "fields": []any{
			shape{"field-id?": "integer", "source-id": "integer", "name": "string", "transform": "string"}}}},
		"sort-orders?": []any{shape{"order-id": "integer", "fields": []any{
			shape{"source-id": "integer", "transform": "string", "direction": "string", "null-order": "string"}}}},
		"snapshots?": []any{snapshot}, "refs?": shape{"*": shape{"type": "string", "snapshot-id": "integer"}},
		"snapshot-log?":      []any{shape{"snapshot-id": "integer", "timestamp-ms": "integer"}},
		"metadata-log?":      []any{shape{"metadata-file": "string", "timestamp-ms": "integer"}},
		"current-schema-id?": "integer", "last-column-id?": "integer", "default-spec-id?": "integer", "last-partition-id?": "integer",
		"default-sort-order-id?": "integer", "current-snapshot-id?": "integer", "last-sequence-number?": "integer", "next-row-id?": "integer",
		"statistics?": []any{shape{"snapshot-id": "integer", "statistics-path": "string", "file-size-in-bytes": "integer",
			"file-footer-size-in-bytes": "integer", "blob-metadata": []any{blob}}},
		"partition-statistics?": []any{shape{"snapshot-id": "integer", "statistics-path": "string", "file-size-in-bytes": "integer"}},
	}
	namespaceReply = shape{"namespace": texts, "properties?": properties}
	loadReply      = shape{"metadata-location?": "string", "metadata": tableMetadata}
	errorReply     = shape{"error": shape{"message": "string", "type": "string", "code": "integer"}}
)

const (
	namespacePattern = "/v1/{prefix}/namespaces/{namespace}"
	tablePattern     = namespacePattern + "/tables/{table}"
)

// operations gives the reply to a success, nil for 204, and the client errors beside 400, 401 and 403.
var operations = map[string]struct {
	reply  shape
	errors []int
}{
	"GET /v1/config":                           {shape{"defaults": properties, "overrides": properties, "endpoints?": texts}, []int{404}},
	"GET /v1/{prefix}/namespaces":              {shape{"namespaces": []any{texts}}, []int{404}},
	"POST /v1/{prefix}/namespaces":             {namespaceReply, []int{406, 409}},
	"GET " + namespacePattern:                  {namespaceReply, []int{404}},
	"HEAD " + namespacePattern:                 {nil, []int{404}},
	"DELETE " + namespacePattern:               {nil, []int{404, 409}},
	"POST " + namespacePattern + "/properties": {shape{"updated": texts, "removed": texts, "missing?": texts}, []int{404, 406, 422}},
	"GET " + namespacePattern + "/tables":      {shape{"identifiers": []any{shape{"namespace": texts, "name": "string"}}}, []int{404}},
	"POST " + namespacePattern + "/tables":     {loadReply, []int{404, 409}},
	"GET " + tablePattern:                      {loadReply, []int{404}},
	"HEAD " + tablePattern:                     {nil, []int{404}},
	"POST " + tablePattern:                     {shape{"metadata-location": "string", "metadata": tableMetadata}, []int{404, 409}},
	"DELETE " + tablePattern:                   {nil, []int{404}},
	"POST /v1/{prefix}/tables/rename":          {nil, []int{404, 406, 409}},
	"POST /v1/{prefix}/transactions/commit":    {nil, []int{404, 409}},
}

// errorTypes gives the types of error that go with each status.
var errorTypes = map[int][]string{
	400: {"BadRequestException"},
	401: {"NotAuthorizedException"},
	404: {"NoSuchWarehouseException", "NoSuchNamespaceException", "NoSuchTableException"},
	409: {"AlreadyExistsException", "NamespaceNotEmptyException", "CommitFailedException"},
	422: {"UnprocessableEntityException"},
	500: {"InternalServerError", "CommitStateUnknownException"},
}

// The kinds of table update and requirement that have a required field.
var (
	updateKinds = strings.Fields(`assign-uuid upgrade-format-version add-schema set-current-schema remove-schemas add-spec set-default-spec
		remove-partition-specs add-sort-order set-default-sort-order add-snapshot remove-snapshots set-snapshot-ref remove-snapshot-ref set-location
		set-properties remove-properties set-statistics remove-statistics set-partition-statistics remove-partition-statistics`)
	requirementKinds = strings.Fields(`assert-table-uuid assert-ref-snapshot-id assert-last-assigned-field-id assert-current-schema-id
		assert-last-assigned-partition-id assert-default-spec-id assert-default-sort-order-id`)
)

func conforms(request *http.Request, status int, reply map[string]any) error {
	operation, known := operations[request.Pattern]
	switch {
	case status >= 400:
		if known && status < 500 && !slices.Contains(append(operation.errors, 400, 401, 403), status) {
			return fmt.Errorf("the protocol has no status %d here", status)
		}
		if err := fits(reply, errorReply); err != nil {
			return err
		}
		failure := reply["error"].(shape)
		if failure["code"] != json.Number(fmt.Sprint(status)) {
			return errors.New("the error's code is not the status")
		}
		if types, listed := errorTypes[status]; known && listed && !slices.Contains(types, failure["type"].(string)) {
			return fmt.Errorf("the protocol has no such type of error for status %d", status)
		}
		return nil
	case !known:
		return errors.New("the protocol has no such operation")
	case status == 204 && operation.reply == nil:
		return nil
	case status == 200 && operation.reply != nil:
		return fits(reply, operation.reply)
	}
	return fmt.Errorf("the protocol has no status %d here", status)
}

func fits(value, want any) (err error) {
	ok := true
	switch want := want.(type) {
	case shape:
		var object shape
		object, ok = value.(shape)
		if ok {
			return objectFits(object, want)
		}
	case []any:
		var list []any
		list, ok = value.([]any)
		for _, item := range list {
			err = errors.Join(err, fits(item, want[0]))
		}
	case string:
		ok = fmt.Sprintf("%T", value) == map[string]string{"string": "string", "integer": "json.Number", "boolean": "bool"}[want]
	}
	if !ok {
		return fmt.Errorf("%v is not %v", value, want)
	}
	return err
}

func objectFits(object, want shape) (err error) {
	for key, inner := range want {
		name, optional := strings.CutSuffix(key, "?")
		value, present := object[name]
		switch {
		case key == "*":
			for _, value := range object {
				err = errors.Join(err, fits(value, inner))
			}
		case present:
			err = errors.Join(err, fits(value, inner))
		case !optional:
			err = errors.Join(err, fmt.Errorf("%q is missing", name))
		}
	}
	return err
}
