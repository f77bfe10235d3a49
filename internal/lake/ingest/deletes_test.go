package ingest_test

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/apache/iceberg-go"

	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/internal/iceberg/icemeta"
	"github.com/lakepact/lakepact/internal/iceberg/icetable"
	"github.com/lakepact/lakepact/internal/lake/scan"
)

// deleteFile is what another engine writes: a query's rows as Parquet, with these field ids.
type deleteFile struct {
	sql, ids  string
	equality  []int
	partition map[int]any
}

func positions(file iceberg.DataFile, rows string) deleteFile {
	return deleteFile{
		sql: fmt.Sprintf("SELECT %s AS file_path, unnest([%s])::BIGINT AS pos", duck.Literal(file.FilePath()), rows),
		ids: "{file_path: 2147483546, pos: 2147483545}", partition: file.Partition(),
	}
}

func (l *lake) check(err error) {
	l.t.Helper()
	if err != nil {
		l.t.Fatal(err)
	}
}

// outsideFile returns a new path in the table's folder.
func outsideFile(table *icetable.Table) string {
	return strings.TrimPrefix(table.Metadata().Location, "file://") + "/metadata/" + rand.Text()
}

// copyOut writes a query's rows as another engine's Parquet file, with these field ids.
func (l *lake) copyOut(base *icetable.Table, content iceberg.ManifestEntryContent, sql, ids string, partition map[int]any) *iceberg.DataFileBuilder {
	m, name := base.Metadata(), outsideFile(base)
	db := must(duck.Open(nil))
	defer db.Close()
	conn := must(db.Connect())
	defer conn.Close()
	l.check(conn.Exec(fmt.Sprintf("COPY (%s) TO %s (FORMAT parquet, FIELD_IDS %s)", sql, duck.Literal(name), ids)))
	rows := int64(len(must(conn.Strings("SELECT '' FROM (" + sql + ")"))))
	spec := must(m.Spec(m.DefaultSpecID).Bind())
	return must(iceberg.NewDataFileBuilder(spec, content, name, iceberg.ParquetFile, partition, nil, nil, rows, must(os.Stat(name)).Size()))
}

// delete commits a delete file.
func (l *lake) delete(base *icetable.Table, d deleteFile) *icetable.Table {
	if d.equality != nil {
		return l.addFiles(base, l.copyOut(base, iceberg.EntryContentEqDeletes, d.sql, d.ids, d.partition).EqualityFieldIDs(d.equality).Build())
	}
	return l.addFiles(base, l.copyOut(base, iceberg.EntryContentPosDeletes, d.sql, d.ids, d.partition).Build())
}

// addFiles commits data files or delete files as the REST server would take them, in a manifest that iceberg-go writes.
func (l *lake) addFiles(base *icetable.Table, files ...iceberg.DataFile) *icetable.Table {
	m, name := base.Next(), outsideFile(base)
	operation, content := "delete", iceberg.ManifestContentDeletes
	if files[0].ContentType() == iceberg.EntryContentData {
		operation, content = "append", iceberg.ManifestContentData
	}
	snapshot := icemeta.Snapshot{
		ID: m.LastSequenceNumber + 1, SequenceNumber: m.LastSequenceNumber + 1, ParentID: m.CurrentSnapshotID, Timestamp: time.Now().UnixMilli(),
		Summary: map[string]string{"operation": operation}, FirstRowID: m.NextRowID, AddedRows: new(int64),
	}
	var manifest, list bytes.Buffer
	spec := must(m.Spec(m.DefaultSpecID).Bind())
	writer := must(iceberg.NewManifestWriter(m.FormatVersion, &manifest, spec, m.Schema(), snapshot.ID, iceberg.WithManifestWriterContent(content)))
	for _, file := range files {
		l.check(writer.Add(iceberg.NewManifestEntry(iceberg.EntryStatusADDED, &snapshot.ID, nil, nil, file)))
	}
	l.check(writer.Close())
	manifests := append(l.manifests(base), must(writer.ToManifestFile(name+".avro", int64(manifest.Len()))))
	l.check(iceberg.WriteManifestList(m.FormatVersion, &list, snapshot.ID, snapshot.ParentID, &snapshot.SequenceNumber, 0, manifests))
	snapshot.ManifestList = name + "-list.avro"
	l.check(os.WriteFile(name+".avro", manifest.Bytes(), 0o600))
	l.check(os.WriteFile(snapshot.ManifestList, list.Bytes(), 0o600))
	l.check(m.Apply([]icemeta.Update{
		{Action: "add-snapshot", Snapshot: &snapshot},
		{Action: "set-snapshot-ref", RefName: "main", Ref: icemeta.Ref{Type: "branch", SnapshotID: snapshot.ID}},
	}))
	l.check(l.Adopt(l.ctx, base, m))
	return must(l.Save(l.ctx, base, m))
}

func TestPositionDeletes(t *testing.T) {
	l := newLake(t)
	table := l.write("SELECT i AS n, -i AS file_row_number FROM range(5) r(i)")
	table = l.write("SELECT i AS n, -i AS file_row_number FROM range(10, 13) r(i)", appending(table))
	files := must(scan.Whole(l.ctx, table)).Files()
	table = l.delete(l.delete(table, positions(files[0], "1, 3")), positions(files[1], "0"))
	l.expect(table, "SELECT n FROM t ORDER BY n", "0 2 4 11 12")
	l.expect(table, "SELECT n FROM t WHERE n BETWEEN 3 AND 11 ORDER BY n", "4 11")

	// Rewriting a file must not bring its deleted rows back.
	table = l.write("SELECT 2 AS n, 0 AS file_row_number LIMIT 0", overwriting(table, "n = 2"))
	l.expect(table, "SELECT n FROM t ORDER BY n", "0 4 11 12")
	if rows := must(scan.State(l.ctx, table)).Rows; rows != 4 {
		t.Errorf("it is recorded with %d rows", rows)
	}
}

func TestEqualityDeletes(t *testing.T) {
	l := newLake(t)
	const rows = "FROM (VALUES ('a', 1), ('a', 2), ('a', NULL), ('b', 1)) v(part, id)"
	table := l.delete(l.write(rows, by("part")), deleteFile{
		sql: "SELECT unnest([1, NULL]) AS formerly", ids: "{formerly: 2}", equality: []int{2}, partition: map[int]any{1000: "a"},
	})
	l.expect(table, "FROM t ORDER BY ALL", "a,2 b,1")
	// It holds only for the rows that came before it, also once the column is wider.
	l.expect(l.write("SELECT 'a' AS part, 1::BIGINT AS id", appending(table)), "FROM t ORDER BY ALL", "a,1 a,2 b,1")
}

func TestDeletesOfOneDataFileGoWithIt(t *testing.T) {
	l := newLake(t)
	first := l.alter(l.write(row(1, 10)), `{"action": "upgrade-format-version", "format-version": 3}`)
	second := l.write(row(2, 20), appending(first))
	files := must(scan.Whole(l.ctx, second)).Files()
	puffin := outsideFile(second)
	l.check(os.WriteFile(puffin, make([]byte, 20), 0o600))
	vector := func(i int) iceberg.DataFile {
		return must(iceberg.NewDataFileBuilder(*iceberg.UnpartitionedSpec, iceberg.EntryContentPosDeletes, puffin, iceberg.PuffinFile, nil, nil, nil, 1, 20)).
			ReferencedDataFile(files[i].FilePath()).ContentOffset(int64(10 * i)).ContentSizeInBytes(10).Build()
	}
	d, path := positions(files[1], "0"), map[int][]byte{2147483546: []byte(files[1].FilePath())}
	bounded := l.copyOut(second, iceberg.EntryContentPosDeletes, d.sql, d.ids, nil).LowerBoundValues(path).UpperBoundValues(path).Build()

	undone := must(icetable.UndoAppend(l.ctx, first, second, l.addFiles(second, vector(0), vector(1), bounded)))
	_, deletes, err := undone.Entries(l.ctx)
	if err != nil || len(deletes) != 1 || *deletes[0].DataFile().ReferencedDataFile() != files[0].FilePath() || *deletes[0].DataFile().ContentSizeInBytes() != 10 {
		t.Errorf("the delete files are %v, %v", deletes, err)
	}
	if s := undone.Metadata().Current().Summary; s["removed-dvs"] != "1" || s["removed-delete-files"] != "2" || s["removed-position-deletes"] != "2" {
		t.Errorf("the summary is %v", s)
	}
}

func TestOverwriteThatDropsDeletesReplays(t *testing.T) {
	l := newLake(t)
	base := l.write(row(1, 10)+" UNION ALL "+row(1, 11), by("day"))
	file := must(scan.Whole(l.ctx, base)).Files()[0]
	d, path := positions(file, "0"), map[int][]byte{2147483546: []byte(file.FilePath())}
	base = l.addFiles(base, l.copyOut(base, iceberg.EntryContentPosDeletes, d.sql, d.ids, d.partition).LowerBoundValues(path).UpperBoundValues(path).Build())
	merged := must(l.replay(base, l.write(row(1, 12), overwriting(base, "day = 1")), l.write(row(2, 20), appending(base))))
	l.expect(merged, "SELECT n FROM t ORDER BY n", "12 20")
	if _, deletes, err := merged.Entries(l.ctx); err != nil || len(deletes) > 0 {
		t.Errorf("the delete files are %v, %v", deletes, err)
	}
}

func TestDeletesKeepTheirPlaceWhenManifestsAreMerged(t *testing.T) {
	l := newLake(t)
	table := l.write("SELECT 0 AS n")
	for n := 1; n <= 17; n++ {
		// Each row comes just after the delete of its own value, and some go with the next.
		table = l.delete(table, deleteFile{sql: fmt.Sprintf("SELECT unnest([%d, %d]) AS n", n, (n-1)/2*2), ids: "{n: 1}", equality: []int{1}})
		table = l.write(fmt.Sprintf("SELECT %d AS n", n), appending(table))
	}
	if manifests := l.manifests(table); len(manifests) > 6 {
		t.Errorf("it has %d manifests", len(manifests))
	}
	l.expect(table, "FROM t ORDER BY n", "1 3 5 7 9 11 13 15 17")
	l.expect(table, "FROM t WHERE n BETWEEN 4 AND 6", "5")
}
