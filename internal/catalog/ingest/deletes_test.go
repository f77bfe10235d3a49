package ingest_test

import (
	"bytes"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/apache/iceberg-go"

	"github.com/lakepact/lakepact/internal/catalog/icemeta"
	"github.com/lakepact/lakepact/internal/catalog/icetable"
	"github.com/lakepact/lakepact/internal/catalog/scan"
	"github.com/lakepact/lakepact/internal/duck"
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

// delete commits a delete file as the REST server would take it.
func (l *lake) delete(base *icetable.Table, d deleteFile) *icetable.Table {
	m := base.Next()
	snapshot := icemeta.Snapshot{ID: m.LastSequenceNumber + 1, SequenceNumber: m.LastSequenceNumber + 1, ParentID: m.CurrentSnapshotID, Summary: map[string]string{"operation": "delete"}}
	snapshot.Timestamp = time.Now().UnixMilli()
	name := fmt.Sprintf("%s/metadata/delete-%d", strings.TrimPrefix(m.Location, "file://"), snapshot.ID)
	db := must(duck.Open(nil))
	defer db.Close()
	conn := must(db.Connect())
	defer conn.Close()
	l.check(conn.Exec(fmt.Sprintf("COPY (%s) TO %s (FORMAT parquet, FIELD_IDS %s)", d.sql, duck.Literal(name), d.ids)))

	spec, content := must(m.Spec(m.DefaultSpecID).Bind()), iceberg.EntryContentPosDeletes
	if d.equality != nil {
		content = iceberg.EntryContentEqDeletes
	}
	rows := int64(len(must(conn.Strings("SELECT '' FROM (" + d.sql + ")"))))
	file := must(iceberg.NewDataFileBuilder(spec, content, name, iceberg.ParquetFile, d.partition, nil, nil, rows, must(os.Stat(name)).Size()))
	if d.equality != nil {
		file.EqualityFieldIDs(d.equality)
	}
	var manifest, list bytes.Buffer
	writer := must(iceberg.NewManifestWriter(2, &manifest, spec, m.Schema(), snapshot.ID, iceberg.WithManifestWriterContent(iceberg.ManifestContentDeletes)))
	l.check(writer.Add(iceberg.NewManifestEntry(iceberg.EntryStatusADDED, &snapshot.ID, nil, nil, file.Build())))
	l.check(writer.Close())
	manifests := must(iceberg.ReadManifestList(bytes.NewReader(must(l.Read(l.ctx, m.Current().ManifestList)))))
	manifests = append(manifests, must(writer.ToManifestFile(name+".avro", int64(manifest.Len()))))
	l.check(iceberg.WriteManifestList(2, &list, snapshot.ID, snapshot.ParentID, &snapshot.SequenceNumber, 0, manifests))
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
