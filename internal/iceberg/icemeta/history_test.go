package icemeta_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/lakepact/lakepact/internal/iceberg/icemeta"
)

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func encode(value any) string { return string(must(json.Marshal(value))) }

func decode[T any](text string) (value T) {
	check(json.Unmarshal([]byte(text), &value))
	return value
}

func apply(m *icemeta.Metadata, updates string) error {
	return m.Apply(decode[[]icemeta.Update]("[" + updates + "]"))
}

const (
	tableUUID   = "9c12d441-03fe-4693-9a96-a0705ddf69c1"
	firstFields = `{"id": 1, "name": "n", "type": "long", "required": true}, {"id": 2, "name": "word", "type": "string", "required": false},
		{"id": 3, "name": "at", "type": "timestamp", "required": false}`
)

func setSchema(id int, fields string) string {
	return fmt.Sprintf(`{"action": "add-schema", "schema": {"type": "struct", "schema-id": %d, "fields": [%s]}},
		{"action": "set-current-schema", "schema-id": -1}`, id, fields)
}

func setSpec(id int, fields string) string {
	return fmt.Sprintf(`{"action": "add-spec", "spec": {"spec-id": %d, "fields": [%s]}}, {"action": "set-default-spec", "spec-id": -1}`, id, fields)
}

func setOrder(id int, fields string) string {
	return fmt.Sprintf(`{"action": "add-sort-order", "sort-order": {"order-id": %d, "fields": [%s]}},
		{"action": "set-default-sort-order", "sort-order-id": -1}`, id, fields)
}

func setRef(name, kind string, snapshot int64) string {
	return fmt.Sprintf(`{"action": "set-snapshot-ref", "ref-name": %q, "type": %q, "snapshot-id": %d}`, name, kind, snapshot)
}

// nextSnapshot follows the current one. Its id is too long for a float.
func nextSnapshot(m *icemeta.Metadata) icemeta.Snapshot {
	s := icemeta.Snapshot{
		ID: 1<<62 + m.LastSequenceNumber + 1, ParentID: m.CurrentSnapshotID, SequenceNumber: m.LastSequenceNumber + 1, SchemaID: new(m.CurrentSchemaID),
		Timestamp: time.Now().UnixMilli(), ManifestList: "s3://lake/t/list.avro", Summary: map[string]string{"operation": "append"},
	}
	if m.NextRowID != nil {
		s.FirstRowID, s.AddedRows = m.NextRowID, new(int64(7))
	}
	return s
}

func addSnapshot(s icemeta.Snapshot) string {
	return `{"action": "add-snapshot", "snapshot": ` + encode(s) + `}`
}

// newTable has the first fields, and so many snapshots on its main branch.
func newTable(snapshots int) *icemeta.Metadata {
	m := icemeta.New(tableUUID, "s3://lake/t")
	m.LastUpdated = time.Now().UnixMilli()
	check(apply(m, setSchema(0, firstFields)+","+setSpec(0, "")+","+setOrder(0, "")))
	for range snapshots {
		s := nextSnapshot(m)
		check(apply(m, addSnapshot(s)+","+setRef("main", "branch", s.ID)))
	}
	return m
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// randomCommit returns updates that a client may send for m.
func randomCommit(r *rand.Rand, m *icemeta.Metadata) string {
	switch r.IntN(10) {
	case 0:
		id := m.LastColumnID + 1
		return setSchema(m.Schemas[len(m.Schemas)-1].ID+1, fmt.Sprintf(`%s, {"id": %d, "name": "c%[2]d", "required": false, "doc": "It's \"new\".", "type": %s}`,
			strings.Trim(encode(m.Schema().Fields()), "[]"), id, randomType(r, new(id), 2)))
	case 1:
		return randomSpec(r, m)
	case 2:
		return setOrder(m.SortOrders[len(m.SortOrders)-1].ID+1, encode(icemeta.SortField{
			SourceID: 1 + r.IntN(3), Transform: "identity", Direction: pick(r, "asc", "desc"), NullOrder: pick(r, "nulls-first", "nulls-last"),
		}))
	case 3:
		return pick(r,
			fmt.Sprintf(`{"action": "set-properties", "updates": {"k%d": "é<%d>"}}`, r.IntN(3), r.Int()),
			fmt.Sprintf(`{"action": "remove-properties", "removals": ["k%d"]}`, r.IntN(3)),
			fmt.Sprintf(`{"action": "set-location", "location": "s3://lake/t%d"}`, r.IntN(3)),
			fmt.Sprintf(`{"action": "set-current-schema", "schema-id": %d}`, pick(r, m.Schemas...).ID),
			`{"action": "upgrade-format-version", "format-version": 3}`)
	case 4, 5, 6:
		if len(m.Snapshots) > 0 {
			return randomUseOf(r, m, pick(r, m.Snapshots...).ID)
		}
	}
	s := nextSnapshot(m)
	return addSnapshot(s) + "," + setRef(pick(r, "main", "main", "audit"), "branch", s.ID)
}

func randomType(r *rand.Rand, lastID *int, depth int) string {
	next := func() int { *lastID++; return *lastID }
	switch kind := r.IntN(5); {
	case depth == 0:
	case kind == 0:
		return fmt.Sprintf(`{"type": "list", "element-id": %d, "element": %s, "element-required": %t}`, next(), randomType(r, lastID, depth-1), pick(r, true, false))
	case kind == 1:
		return fmt.Sprintf(`{"type": "map", "key-id": %d, "key": "string", "value-id": %d, "value": %s, "value-required": false}`, next(), next(), randomType(r, lastID, depth-1))
	case kind == 2:
		return fmt.Sprintf(`{"type": "struct", "fields": [{"id": %d, "name": "f", "required": false, "type": %s}]}`, next(), randomType(r, lastID, depth-1))
	}
	return encode(pick(r, "boolean", "int", "double", "decimal(38, 9)", "date", "time", "timestamptz", "uuid", "binary", "fixed[3]"))
}

// randomSpec chooses a spec that the table has by its id. If it is added again, iceberg-go alone keeps a second copy.
func randomSpec(r *rand.Rand, m *icemeta.Metadata) string {
	field := pick(r, []icemeta.PartitionField{
		{SourceID: 1, Name: "n_bucket", Transform: "bucket[4]"}, {SourceID: 2, Name: "word", Transform: "identity"},
		{SourceID: 2, Name: "word_start", Transform: "truncate[2]"}, {SourceID: 3, Name: "at_day", Transform: "day"},
	}...)
	field.FieldID = m.LastPartitionID + 1
	for _, spec := range m.Specs {
		if len(spec.Fields) > 0 && spec.Fields[0].Name == field.Name {
			return fmt.Sprintf(`{"action": "set-default-spec", "spec-id": %d}`, spec.ID)
		}
	}
	return setSpec(len(m.Specs), encode(field))
}

// randomUseOf returns an update that names an existing snapshot or ref.
func randomUseOf(r *rand.Rand, m *icemeta.Metadata, id int64) string {
	choices := []string{
		setRef("main", "branch", id),
		fmt.Sprintf(`{"action": "set-snapshot-ref", "ref-name": "v1", "type": "tag", "snapshot-id": %d, "max-ref-age-ms": 5}`, id),
		fmt.Sprintf(`{"action": "set-snapshot-ref", "ref-name": "audit", "type": "branch", "snapshot-id": %d, "min-snapshots-to-keep": 2, "max-snapshot-age-ms": 9}`, id),
		fmt.Sprintf(`{"action": "set-statistics", "snapshot-id": %d, "statistics": {"snapshot-id": %[1]d, "statistics-path": "s3://lake/t/%d", "file-size-in-bytes": 9,
			"file-footer-size-in-bytes": 4, "blob-metadata": [{"type": "apache-datasketches-theta-v1", "snapshot-id": %[1]d, "sequence-number": 1, "fields": [1], "properties": {"ndv": "3"}}]}}`, id, r.Int()),
		fmt.Sprintf(`{"action": "set-partition-statistics", "partition-statistics": {"snapshot-id": %d, "statistics-path": "s3://lake/t/%d", "file-size-in-bytes": 9}}`, id, r.Int()),
		fmt.Sprintf(`{"action": %q, "snapshot-id": %d}`, pick(r, "remove-statistics", "remove-partition-statistics"), id),
	}
	for _, name := range slices.Sorted(maps.Keys(m.Refs)) {
		choices = append(choices, fmt.Sprintf(`{"action": "remove-snapshot-ref", "ref-name": %q}`, name))
	}
	if current := m.Current(); current == nil || current.ID != id {
		return pick(r, pick(r, choices...), fmt.Sprintf(`{"action": "remove-snapshots", "snapshot-ids": [%d]}`, id))
	}
	return pick(r, choices...)
}

// eachCommit visits the commits of seeded random histories, with the table before and after each.
func eachCommit(visit func(seed uint64, before *icemeta.Metadata, updates string, after *icemeta.Metadata)) {
	for seed := range uint64(16) {
		r, before := rand.New(rand.NewPCG(seed, 0)), newTable(0)
		for range 30 {
			updates, after := randomCommit(r, before), before.Clone()
			if err := apply(after, updates); err != nil {
				panic(fmt.Sprintf("seed %d: %s: %v", seed, updates, err))
			}
			visit(seed, before, updates, after)
			before = after
		}
	}
}
