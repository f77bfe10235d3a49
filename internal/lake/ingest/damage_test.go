package ingest_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/parquet/file"

	"github.com/lakepact/lakepact/internal/duck/stream"
	"github.com/lakepact/lakepact/internal/lake/scan"
)

func TestDamagedFileGivesAnErrorOrItsOwnRows(t *testing.T) {
	l := newLake(t)
	table := l.write("SELECT range % 3 = 0 AS b, range / 7 AS f, hash(range)::VARCHAR AS s FROM range(100)")
	const sql = "FROM t WHERE f > 1"
	want := l.query(table, sql)
	path := l.files()[slices.IndexFunc(l.files(), func(path string) bool { return strings.HasSuffix(path, ".parquet") })]
	sound := must(os.ReadFile(path))
	reader := must(file.OpenParquetFile(path, false))
	page := func(column int) int {
		return int(must(reader.MetaData().RowGroup(0).ColumnChunk(column)).DataPageOffset())
	}
	footer := len(sound) - 8 - reader.MetaData().Size()
	_ = reader.Close()

	read := func(at int, bit byte) error {
		damaged := slices.Clone(sound)
		damaged[at] ^= bit
		_ = os.Remove(path)
		if err := os.WriteFile(path, damaged, 0o600); err != nil {
			t.Fatal(err)
		}
		source, err := scan.Source(l.ctx, table)
		if err != nil {
			return err
		}
		got, err := run(l.ctx, stream.Query{SQL: sql, Views: []stream.View{{Name: "t", Source: source}}})
		if err == nil && got != want {
			t.Errorf("with bit %#x of byte %d flipped, the file gave other rows", bit, at)
		}
		return err
	}
	_ = read(page(0)+1, 0x04) // A page's type,
	_ = read(page(0)+8, 0x08) // and its number of values.
	named := func(at int) {
		if err := read(at, 0x01); err == nil || !strings.Contains(err.Error(), "is damaged") || !strings.Contains(err.Error(), ".parquet") {
			t.Errorf("with byte %d changed: got %v, want the file called damaged", at, err)
		}
	}
	for at := page(2) + 100; at < footer-20; at += 300 {
		named(at)
	}
	for at := footer; at < len(sound)-8; at++ {
		named(at)
	}
}
