package ingest_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/apache/iceberg-go"
	"github.com/google/uuid"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/iceberg/icemeta"
	"github.com/lakepact/lakepact/internal/iceberg/icetable"
	"github.com/lakepact/lakepact/internal/lake/ingest"
	"github.com/lakepact/lakepact/internal/lake/scan"
)

// alter applies another engine's updates to a table, or to none.
func (l *lake) alter(base *icetable.Table, updates ...string) *icetable.Table {
	l.t.Helper()
	m := icemeta.New(uuid.NewString(), l.NewLocation("t"))
	if base != nil {
		m = base.Next()
	}
	var decoded []icemeta.Update
	l.check(json.Unmarshal([]byte("["+strings.Join(updates, ",")+"]"), &decoded))
	l.check(m.Apply(decoded))
	return must(l.Load(l.ctx, must(l.Save(l.ctx, base, m)).Location()))
}

func withSchema(body string) string {
	return `{"action": "add-schema", "schema": {"type": "struct", ` + body + `}}, {"action": "set-current-schema", "schema-id": -1}`
}

// create makes a table as another engine would.
func (l *lake) create(schema, partitionFields string) *icetable.Table {
	return l.alter(nil, withSchema(schema),
		`{"action": "add-spec", "spec": {"fields": [`+partitionFields+`]}}, {"action": "set-default-spec", "spec-id": -1}`,
		`{"action": "add-sort-order", "sort-order": {"fields": []}}`, `{"action": "set-properties", "updates": {"comment": "Theirs.", "owner": "them"}}`)
}

func TestDefaultsKeepTheirValues(t *testing.T) {
	l := newLake(t)
	fields, want := `{"id": 1, "name": "n", "type": "int", "required": false}`, "1"
	cases := [][3]string{
		{`"long"`, "-9007199254740993", "-9007199254740993"},
		{`"int"`, "1000000", "1000000"},
		{`"double"`, "1.0", "1.0"},
		{`"float"`, `"-Infinity"`, "-inf"},
		{`"boolean"`, "false", "false"},
		{`"string"`, `"it's\u0000"`, "it's\x00"},
		{`"decimal(38, 2)"`, `"123456789012345678901234567890123456.78"`, "123456789012345678901234567890123456.78"},
		{`"fixed[2]"`, `"00FF"`, `\x00\xFF`},
		{`"uuid"`, `"f79c3e09-677c-4bbd-a479-3f349cb785e7"`, "f79c3e09-677c-4bbd-a479-3f349cb785e7"},
		{`"time"`, `"22:31:08.123456"`, "22:31:08.123456"},
		{`"timestamptz_ns"`, `"2017-11-16T22:31:08.123456789+00:00"`, "2017-11-16 22:31:08.123456789+00"},
		{`{"type": "list", "element-id": 50, "element": "long", "element-required": false}`, "[9007199254740993,null]", "[9007199254740993, NULL]"},
		{`{"type": "map", "key-id": 51, "key": "date", "value-id": 52, "value": "binary", "value-required": true}`, `{"keys":["2026-01-31"],"values":["61"]}`, "{2026-01-31=a}"},
		{`{"type": "map", "key-id": 53, "key": "int", "value-id": 54, "value": "int", "value-required": true}`, `{"keys":[],"values":[]}`, "{}"},
		{`{"type": "struct", "fields": [{"id": 55, "name": "a", "type": "int", "required": false},
			{"id": 56, "name": "b", "type": "long", "required": true, "initial-default": 9007199254740995}]}`, `{"55":7}`, "{'a': 7, 'b': 9007199254740995}"},
	}
	for i, c := range cases {
		fields += fmt.Sprintf(`, {"id": %d, "name": "c%[1]d", "required": false, "type": %s, "initial-default": %s, "write-default": %[3]s}`, i+2, c[0], c[1])
		want += "," + c[2]
	}
	table := l.alter(l.write("SELECT 1 AS n"), `{"action": "upgrade-format-version", "format-version": 3}`, withSchema(`"fields": [`+fields+`]`))
	l.expect(table, "FROM t", want)

	nulls := "SELECT 2 AS n"
	for i := range cases {
		nulls += fmt.Sprint(", NULL AS c", i+2)
	}
	table = l.write(nulls, appending(table))
	l.expect(table, "FROM t", want+" 2"+strings.Repeat(",NULL", len(cases)))
	stored := string(must(json.Marshal(table.Metadata().Schema())))
	for _, c := range cases {
		if !strings.Contains(stored, `"initial-default":`+c[1]+`,"write-default":`+c[1]) {
			t.Errorf("the default %s is not in %s", c[1], stored)
		}
	}
}

func TestColumnsWithOtherDefaultsDoNotReplay(t *testing.T) {
	l := newLake(t)
	base := l.write("SELECT 1 AS n")
	const fields = `"fields": [{"id": 1, "name": "n", "type": "int", "required": false}, {"id": 2, "name": "m", "type": "int", "required": false, "initial-default": %d}]`
	if _, err := l.replay(base, l.alter(base, withSchema(fmt.Sprintf(fields, 1))), l.alter(base, withSchema(fmt.Sprintf(fields, 2)))); err == nil {
		t.Error("the old rows took one side's default")
	}
}

func TestAColumnThatAFileLacksComesFromItsPartition(t *testing.T) {
	l := newLake(t)
	const values = `true AS a, -1 AS b, -9223372036854775807 AS c, 0.1::FLOAT AS d, 'inf'::DOUBLE AS e, -0.05::DECIMAL(38, 2) AS f, 'it''s' || chr(0) AS g,
		''::BLOB AS h, md5('')::UUID AS i, DATE '1969-12-31' AS j, TIME '23:59:59.999999' AS k, make_timestamp(-1) AS l,
		make_timestamp(1)::TIMESTAMPTZ AS m, make_timestamp_ns(-1) AS o, make_timestamp_ns(1)::TIMESTAMPTZ_NS AS p, {'v': 'in'} AS s`
	whole := l.write("SELECT 1 AS n, "+values+" UNION ALL BY NAME SELECT 2 AS n", by(strings.Fields("a b c d e f g h i j k l m o p s.v")...))
	table := l.write("SELECT 0 AS n, "+values+" LIMIT 0", replacing(whole))
	var files []iceberg.DataFile
	for i, file := range must(scan.Whole(l.ctx, whole)).Files() {
		files = append(files, l.copyOut(table, iceberg.EntryContentData, fmt.Sprint("SELECT ", i+1, " AS n"), "{n: 1}", file.Partition()).Build())
	}
	table = l.addFiles(table, files...)
	l.expect(table, "FROM t ORDER BY n", l.query(whole, "FROM t ORDER BY n"))
	l.expect(table, "SELECT n FROM t WHERE s.v = 'in' AND b = -1", "1")
	l.expect(l.delete(table, deleteFile{sql: "SELECT -1 AS b", ids: "{b: 3}", equality: []int{3}, partition: files[0].Partition()}), "SELECT n FROM t", "2")
}

func TestAppendKeepsWhatAnotherEngineSet(t *testing.T) {
	l := newLake(t)
	table := l.create(`"identifier-field-ids": [1], "fields": [
		{"id": 1, "name": "id", "type": "int", "required": true, "doc": "The key."},
		{"id": 2, "name": "s", "required": false, "type": {"type": "struct", "fields": [{"id": 4, "name": "v", "type": "int", "required": true, "doc": "Within."}]}},
		{"id": 3, "name": "n", "type": "int", "required": false}]`, "")
	const rows = "SELECT 1 AS id, {'v': 1} AS s, 1 AS n"
	// A model's contract may name some columns, and its annotations know no doc.
	partly := func(columns ...contract.Column) option {
		return func(r *ingest.Request) {
			r.Contract, r.Declared = contract.Contract{Columns: columns, AllowExtra: true}, true
			r.Annotate = func(c contract.Contract) contract.Contract {
				for i := range c.Columns {
					c.Columns[i].Doc = ""
				}
				return c
			}
		}
	}
	n := optional(column("n", contract.Int32))
	for _, how := range []option{func(*ingest.Request) {}, partly(n), partly(n), partly(column("id", contract.Int32))} {
		table = l.write(rows, appending(table), how)
		m := table.Metadata()
		id, _ := m.Schema().FindFieldByID(1)
		v, _ := m.Schema().FindFieldByID(4)
		got := fmt.Sprintln(m.Schema().IdentifierFieldIDs, id, v, m.Properties["comment"], m.Properties["owner"])
		if want := "[1] 1: id: required int (The key.) 4: v: required int (Within.) Theirs. them\n"; got != want {
			t.Errorf("got %swant %s", got, want)
		}
	}
	l.refuses("id", "SELECT NULL::INT AS id, {'v': 1} AS s, 1 AS n", appending(table))
	l.refuses("s.v", "SELECT 1 AS id, {'v': NULL::INT} AS s, 1 AS n", appending(table))
	l.refuses("identifies its rows", rows, appending(table), partly(optional(column("id", contract.Int32))))
	if m := l.write(rows, replacing(table)).Metadata(); len(m.Schema().IdentifierFieldIDs) > 0 || m.Schema().Field(0).Required {
		t.Errorf("a replace kept the key: %v", m.Schema())
	}

	// What a contract required is required only for as long as it says so.
	table = l.write("SELECT 1 AS n", partly(column("n", contract.Int32)))
	l.expect(l.write("SELECT NULL AS n", appending(table), partly()), "FROM t", "1 NULL")
}

func TestFixedColumnsTakeAppends(t *testing.T) {
	l := newLake(t)
	table := l.create(`"fields": [{"id": 1, "name": "code", "type": "fixed[2]", "required": false},
		{"id": 2, "name": "codes", "required": false, "type": {"type": "list", "element-id": 3, "element": "fixed[16]", "element-required": false}}]`,
		`{"source-id": 1, "name": "code", "transform": "identity"}, {"source-id": 1, "name": "hash", "transform": "bucket[4]"}`)
	table = l.write("SELECT unnest(['ab', NULL, 'ab', 'cd'])::BLOB AS code, ['0123456789abcdef'::BLOB] AS codes", appending(table))
	table = l.write("SELECT 'cd'::BLOB AS code, []::BLOB[] AS codes", overwriting(table, "code = 'cd'"))
	l.expect(table, "SELECT code, codes[1] FROM t ORDER BY code", "ab,0123456789abcdef ab,0123456789abcdef cd,NULL NULL,0123456789abcdef")
	if len(table.Metadata().Schemas) != 1 {
		t.Errorf("the schema became %v", table.Metadata().Schema())
	}
	l.refuses(`"code" is fixed[2], and cannot hold a value of length 3`, "SELECT 'abc'::BLOB AS code, NULL AS codes", appending(table))
	l.expect(l.write("SELECT 'abc'::BLOB AS code", replacing(table)), "FROM t", "abc")
}

func TestAnotherEnginesPartitionsTakeAppends(t *testing.T) {
	l := newLake(t)
	table := l.create(`"fields": [{"id": 1, "name": "to", "required": false, "type": {"type": "struct", "fields": [{"id": 2, "name": "city", "type": "string", "required": false}]}}]`,
		`{"source-id": 2, "name": "to.city", "transform": "identity"}, {"source-id": 2, "name": "to_city", "transform": "truncate[1]"},
		{"source-id": 9, "name": "dropped", "transform": "void"}`)
	table = l.write(`SELECT unnest([{'city': 'Oslo'}, NULL, {'city': NULL}]) AS "to"`, appending(table))
	var partitions []map[int]any
	for _, file := range must(scan.Whole(l.ctx, table)).Files() {
		partitions = append(partitions, file.Partition())
	}
	if got, want := fmt.Sprint(len(table.Metadata().Specs), partitions), "1 [map[1000:Oslo 1001:O 1002:<nil>] map[1000:<nil> 1001:<nil> 1002:<nil>]]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	l.refuses(`no column "l.element"`, "SELECT [1] AS l", by("l.element"))
}
