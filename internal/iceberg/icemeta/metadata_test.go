package icemeta_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/apache/iceberg-go"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/iceberg/icemeta"
)

func TestMetadataSurvivesARoundTrip(t *testing.T) {
	eachCommit(func(seed uint64, _ *icemeta.Metadata, _ string, m *icemeta.Metadata) {
		if got, want := encode(must(icemeta.Parse([]byte(encode(m))))), encode(m); got != want {
			t.Fatalf("seed %d\n got %s\nwant %s", seed, got, want)
		}
	})
}

func TestChangingACloneLeavesTheOriginal(t *testing.T) {
	versions := map[*icemeta.Metadata]string{}
	eachCommit(func(_ uint64, _ *icemeta.Metadata, _ string, m *icemeta.Metadata) { versions[m] = encode(m) })
	for m, want := range versions {
		if got := encode(m); got != want {
			t.Fatalf("a later commit changed\n%s into\n%s", want, got)
		}
	}
}

func TestParse(t *testing.T) {
	const schema = `{"type": "struct", "schema-id": 4, "fields": [` + firstFields + `]}`
	old := must(icemeta.Parse([]byte(`{"format-version": 1, "current-snapshot-id": -1, "schema": ` + schema + `}`)))
	if old.Schema().NumFields() != 3 || old.CurrentSnapshotID != nil {
		t.Errorf("version 1 is read as %s", encode(old))
	}
	for document, want := range map[string]string{
		`{"format-version": 4, "schemas": [` + schema + `]}`:                         "format version 4",
		`{"format-version": 2, "current-schema-id": 1, "schemas": [` + schema + `]}`: "no current schema",
		`{"format-version": 2, "schemas": [null]}`:                                   "no current schema",
		`{"format-version": 2, "schemas": [`:                                         "unexpected end",
	} {
		if _, err := icemeta.Parse([]byte(document)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", document, err, want)
		}
	}
}

func TestDefaultsKeepTheirDigitsAndFitTheirType(t *testing.T) {
	for _, c := range []struct{ kind, value, stored string }{
		{"long", "9007199254740993", "9007199254740993"}, {"double", "1", "1.0"}, {"decimal(4, 2)", `"12.50"`, `"12.50"`},
		{"int", "2147483648", ""}, {"long", `"1"`, ""}, {"decimal(4, 2)", `"123.5"`, ""}, {"fixed[2]", `"00"`, ""}, {"date", `"soon"`, ""},
	} {
		m := newTable(0)
		err := apply(m, setSchema(1, fmt.Sprintf(`{"id": 4, "name": "d", "required": false, "type": %q, "write-default": %s}`, c.kind, c.value)))
		stored := encode(must(icemeta.Parse([]byte(encode(m)))).Schema())
		if c.stored == "" && err == nil || c.stored != "" && !strings.Contains(stored, `"write-default":`+c.stored) {
			t.Errorf("the %s %s gives %s, %v", c.kind, c.value, stored, err)
		}
	}
}

func TestSince(t *testing.T) {
	m := newTable(3)
	first, second := m.Snapshots[0].ID, m.Snapshots[1].ID
	expect := func(ancestor *int64, count int, reached bool) {
		t.Helper()
		if snapshots, ok := m.Since(ancestor); len(snapshots) != count || ok != reached {
			t.Errorf("got %d snapshots and %t, want %d and %t", len(snapshots), ok, count, reached)
		}
	}
	expect(nil, 3, true)
	expect(&first, 2, true)
	expect(m.CurrentSnapshotID, 0, true)
	expect(new(int64(5)), 3, false)
	m.Snapshots[0].ParentID = m.CurrentSnapshotID // a cycle
	expect(nil, 3, false)
	m.RemoveSnapshots([]int64{second})
	expect(&first, 1, false)
}

func TestSnapshotLogNeverGoesBackInTime(t *testing.T) {
	m := newTable(1)
	s := nextSnapshot(m)
	s.Timestamp -= 3_600_000
	check(apply(m, addSnapshot(s)+","+setRef("main", "branch", s.ID)))
	if len(m.SnapshotLog) != 2 || m.SnapshotLog[1].Timestamp < m.SnapshotLog[0].Timestamp {
		t.Errorf("the log is %v", m.SnapshotLog)
	}
}

func TestContractSurvivesAnotherEnginesChange(t *testing.T) {
	m := newTable(0)
	c := contract.Contract{Doc: "Words.", Columns: icemeta.Columns(m.Schema().Fields())}
	c.Columns[0].Constraints = []contract.Constraint{{Kind: contract.PrimaryKey}}
	check(m.SetContract(c, true))
	m = must(icemeta.Parse([]byte(encode(m))))
	if got := must(m.Contract(m.Schema())); encode(got) != encode(c) || !m.Declared() {
		t.Errorf("got %s, want %s", encode(got), encode(c))
	}

	check(apply(m, setSchema(1, firstFields+`, {"id": 4, "name": "theirs", "type": "int", "required": true, "doc": "Added."}`)))
	c.Columns = append(c.Columns, contract.Column{Name: "theirs", Type: contract.Of(contract.Int32), Doc: "Added."})
	if got := must(m.Contract(m.Schema())); encode(got) != encode(c) {
		t.Errorf("got %s, want %s", encode(got), encode(c))
	}
	if outside := must(m.Outside()); !slices.Equal(outside.Required, []int{4}) || !slices.Equal(outside.Documented, []int{4}) || outside.Comment != "" {
		t.Errorf("another engine is said to have set %+v", outside)
	}
}

func TestPartitionValue(t *testing.T) {
	types := iceberg.PrimitiveTypes
	for _, c := range []struct {
		value any
		as    iceberg.Type
		want  any
	}{
		{int32(-7), types.Int64, int64(-7)}, {float32(0.5), types.Float64, 0.5}, {iceberg.Date(3), types.Date, int32(3)},
		{iceberg.NewLiteral("a"), types.String, "a"}, {nil, types.Int32, nil},
	} {
		if got, err := icemeta.PartitionValue(c.value, c.as); got != c.want || err != nil {
			t.Errorf("%#v as %s is %#v, %v", c.value, c.as, got, err)
		}
	}
	for value, as := range map[any]iceberg.Type{int32(65): types.String, 1.5: types.Int64, "a": types.UUID} {
		if got, err := icemeta.PartitionValue(value, as); err == nil {
			t.Errorf("%#v is taken for the %s %#v", value, as, got)
		}
	}
}
