package ingest_test

import (
	"bytes"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/apache/iceberg-go"

	"github.com/lakepact/lakepact/internal/iceberg/icetable"
	"github.com/lakepact/lakepact/internal/lake/scan"
)

func (l *lake) manifests(table *icetable.Table) []iceberg.ManifestFile {
	return must(iceberg.ReadManifestList(bytes.NewReader(must(l.Read(l.ctx, table.Metadata().Current().ManifestList)))))
}

func (l *lake) expectFaults(table *icetable.Table, want string) {
	l.t.Helper()
	if got := strings.Join(must(l.Faults(l.ctx, table.Location())), "; "); !strings.Contains(got, want) || want == "" && got != "" {
		l.t.Errorf("the faults are %q, want %q", got, want)
	}
}

func partitionBounds(manifest iceberg.ManifestFile) (text string) {
	for _, summary := range manifest.Partitions() {
		for _, bound := range []*[]byte{summary.LowerBound, summary.UpperBound} {
			if bound == nil {
				text += "null "
			} else {
				text += fmt.Sprintf("[%x] ", *bound)
			}
		}
		text += fmt.Sprint(summary.ContainsNull, *summary.ContainsNaN)
	}
	return text
}

func TestPartitionBounds(t *testing.T) {
	l := newLake(t)
	const low, high = "00000000-0000-0000-8000-00000000000", "ff000000-0000-0000-8000-00000000000"
	for values, want := range map[string]string{
		"['a', '']":                                 "[] [61] false false",
		"['', NULL]":                                "[] [] true false",
		"[NULL]::TEXT[]":                            "null null true false",
		"['']::BLOB[]":                              "[] [] false false",
		"[true, false]":                             "[00] [01] false false",
		"[1, -2, 256]":                              "[feffffff] [00010000] false false",
		"['0', '-0', 'nan']::FLOAT[]":               "[00000080] [00000000] false true",
		"[128, -129, 0]::DECIMAL(20, 0)[]":          "[ff7f] [0080] false false",
		"['" + low + "1']::UUID[]":                  "[00000000000000008000000000000001] [00000000000000008000000000000001] false false",
		"['" + low + "1', '" + high + "1']::UUID[]": "",
	} {
		sql := "SELECT unnest(" + values + ") AS p"
		// The second write carries the first one's bounds over.
		table := l.write(sql, appending(l.write(sql, by("p"))))
		for _, manifest := range l.manifests(table) {
			if got := partitionBounds(manifest); got != want {
				t.Errorf("%s has the bounds %s, want %s", values, got, want)
			}
		}
		l.expectFaults(table, "")
	}
}

func TestUUIDsHaveBoundsOnlyIfAllReadersOrderThemAlike(t *testing.T) {
	l := newLake(t)
	table := l.write(`FROM (VALUES
		('10000000-0000-0000-8000-000000000000'::UUID, '70000000-0000-0000-8000-000000000000'::UUID, '10000000-0000-0000-7000-000000000000'::UUID),
		('70000000-0000-0000-9000-000000000000', '80000000-0000-0000-8000-000000000000', '10000000-0000-0000-8000-000000000000')) v(alike, high, low)`)
	file := must(scan.Whole(l.ctx, table)).Files()[0]
	if lower, upper := file.LowerBoundValues(), file.UpperBoundValues(); len(lower) != 1 || len(upper) != 1 || lower[1][0] != 0x10 || upper[1][0] != 0x70 {
		t.Errorf("the bounds are %x and %x", lower, upper)
	}
}

func TestNextWriteMendsAManifestThatMisleads(t *testing.T) {
	l := newLake(t)
	for _, c := range []struct {
		column string
		values []any
		fault  string
	}{
		{"''", []any{"", "a"}, "empty value"},
		{"''", []any{"", nil}, "empty value"},
		{"0::DECIMAL(9, 0)", []any{iceberg.Decimal{}, nil}, "decimal scale"},
	} {
		table := l.write("SELECT 0 AS n, "+c.column+" AS p LIMIT 0", by("p"))
		var files []iceberg.DataFile
		for _, value := range c.values {
			files = append(files, l.copyOut(table, iceberg.EntryContentData, "SELECT 1 AS n", "{n: 1}", map[int]any{1000: value}).Build())
		}
		table = l.addFiles(table, files...)
		l.expectFaults(table, c.fault)
		mended := l.write("SELECT 2 AS n, NULL AS p", appending(table))
		l.expectFaults(mended, "")
		l.expect(mended, "FROM t WHERE n = 1 ORDER BY p", l.query(table, "FROM t ORDER BY p"))
		if kept, err := mended.KeepsRowsOf(l.ctx, table); !kept || err != nil {
			t.Errorf("mending changed the files: %v", err)
		}
	}
}

func TestReplaceRecordsWhatItRemoved(t *testing.T) {
	l := newLake(t)
	table := l.write("SELECT i AS n, 'p' || i % 2 AS gone FROM range(5) r(i)", by("gone"))
	table = l.delete(table, positions(must(scan.Whole(l.ctx, table)).Files()[0], "0"))
	replaced := l.write("SELECT 9 AS n", replacing(table), by([]string{}...))
	snapshot := replaced.Metadata().Current()
	var entries []string
	for _, manifest := range l.manifests(replaced) {
		for _, e := range must(iceberg.ReadManifest(manifest, bytes.NewReader(must(l.Read(l.ctx, manifest.FilePath()))), false)) {
			entries = append(entries, fmt.Sprint(e.Status(), e.SnapshotID() == snapshot.ID, e.SequenceNum(), e.DataFile().Count(), e.DataFile().Partition()))
		}
	}
	if got, want := strings.Join(entries, ", "), "1 true 3 1 map[], 2 true 1 3 map[1000:p0], 2 true 1 2 map[1000:p1], 2 true 2 1 map[1000:p0]"; got != want {
		t.Errorf("the entries are %s, want %s", got, want)
	}
	for key, want := range map[string]string{"deleted-records": "5", "removed-delete-files": "1", "total-records": "1", "total-delete-files": "0"} {
		if got := snapshot.Summary[key]; got != want {
			t.Errorf("%s is %q, want %s", key, got, want)
		}
	}
	if manifests := l.manifests(l.write("SELECT 10 AS n", appending(replaced))); len(manifests) != 2 {
		t.Errorf("the next snapshot has %d manifests", len(manifests))
	}
}

func TestReplaceNeedsNoSoundManifest(t *testing.T) {
	l := newLake(t)
	table := l.write("SELECT 1 AS n")
	path := strings.TrimPrefix(l.manifests(table)[0].FilePath(), "file://")
	l.check(os.WriteFile(path, []byte("torn"), 0o600))
	l.expect(l.write("SELECT 2 AS n", replacing(table)), "FROM t", "2")
	l.check(os.Remove(path))
	l.expect(l.write("SELECT 3 AS n", replacing(table)), "FROM t", "3")
}

func TestPartitionFieldsHaveNamesOfTheirOwn(t *testing.T) {
	l := newLake(t)
	expect := func(table *icetable.Table, want string) *icetable.Table {
		t.Helper()
		var names []string
		for _, spec := range table.Metadata().Specs {
			names = append(names, spec.Fields[0].Name)
		}
		if got := strings.Join(names, " "); got != want {
			t.Errorf("the specs have the fields %s, want %s", got, want)
		}
		l.expectFaults(table, "")
		return table
	}
	const rows = "SELECT 1 AS n"
	table := expect(l.write(rows, appending(l.write(rows, by("bucket(4, n)"))), by("bucket(2, n)")), "n_bucket_1000 n_bucket")
	table = expect(l.write(rows, appending(table), by("bucket(4, n)")), "n_bucket_1000 n_bucket")
	table = expect(l.write(rows+", 2 AS n_bucket", appending(table), by("n")), "n_bucket_1000 n_bucket_1001 n")
	table = expect(l.write("SELECT 'a' AS n", replacing(table)), "n_bucket_1000 n_bucket_1001 n_1002 n")

	table = l.alter(table, `{"action": "add-spec", "spec": {"fields": [{"source-id": 3, "name": "n_1002", "transform": "truncate[1]"}]}}`)
	l.expectFaults(table, "shares its name")
	expect(l.write("SELECT 'b' AS n", appending(table)), "n_bucket_1000 n_bucket_1001 n_1002 n n_1002_1004")
}
