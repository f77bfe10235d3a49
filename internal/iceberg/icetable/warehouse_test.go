package icetable_test

import (
	"bytes"
	"context"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/io"
	"github.com/apache/iceberg-go/table"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/iceberg/icemeta"
	"github.com/lakepact/lakepact/internal/iceberg/icetable"
	"github.com/lakepact/lakepact/internal/iceberg/storage"
	"github.com/lakepact/lakepact/internal/writemode"
	"github.com/lakepact/lakepact/runtimecheck"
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

type row struct {
	ID   int64   `json:"id"`
	N    *int32  `json:"n"`
	Word *string `json:"word"`
}

func column(name string, kind contract.Kind) contract.Column {
	return contract.Column{Name: name, Type: contract.Of(kind), Nullable: name != "id"}
}

var columns = []contract.Column{column("id", contract.Int64), column("n", contract.Int32), column("word", contract.String)}

// rowsOf has each id in n too.
func rowsOf(ids ...int64) (rows []row) {
	for _, id := range ids {
		rows = append(rows, row{ID: id, N: new(int32(id))})
	}
	return rows
}

func change(base *icetable.Table, mode writemode.Mode, partitionedBy ...string) icetable.Change {
	return icetable.Change{Name: "public.t", Base: base, Mode: mode, Contract: contract.Contract{Columns: columns}, PartitionedBy: partitionedBy}
}

type warehouse struct {
	*icetable.Warehouse
	t   *testing.T
	ctx context.Context
	dir string
}

func newWarehouse(t *testing.T) warehouse {
	t.Parallel()
	dir := t.TempDir()
	return warehouse{must(icetable.Open("file://" + dir)), t, t.Context(), dir}
}

func (w warehouse) start(c icetable.Change, rows []row) *icetable.Writer {
	text := must(json.Marshal(append([]row{}, rows...)))
	batch, _, err := array.RecordFromJSON(memory.DefaultAllocator, must(runtimecheck.ArrowSchema(columns)), bytes.NewReader(text))
	check(err)
	defer batch.Release()
	writer := must(w.NewWriter(w.ctx, c))
	check(writer.Write(batch))
	return writer
}

func (w warehouse) write(c icetable.Change, rows []row) *icetable.Table {
	return must(w.start(c, rows).Commit())
}

// overwrite replaces the files of a table partitioned by n that have this n.
func (w warehouse) overwrite(base *icetable.Table, n int32, rows []row) *icetable.Table {
	writer := w.start(change(base, writemode.Overwrite), rows)
	writer.Drop(slices.DeleteFunc(w.dataFiles(base), func(file iceberg.DataFile) bool { return !inPartition(file, n) }), "the filter")
	return must(writer.Commit())
}

func inPartition(file iceberg.DataFile, n int32) bool {
	return must(icemeta.PartitionValue(file.Partition()[1000], iceberg.PrimitiveTypes.Int32)) == n
}

func (w warehouse) dataFiles(t *icetable.Table) []iceberg.DataFile {
	data, _, err := t.Entries(w.ctx)
	check(err)
	return icetable.DataFiles(data)
}

func (w warehouse) inIcebergGo(t *icetable.Table) *table.Table {
	return must(table.NewFromLocation(w.ctx, table.Identifier{"t"}, t.Location(), io.LoadFSFunc(nil, t.Location()), nil))
}

func idsIn(rows arrow.Table) (ids []int64) {
	defer rows.Release()
	for _, chunk := range rows.Column(0).Data().Chunks() {
		ids = append(ids, chunk.(*array.Int64).Int64Values()...)
	}
	slices.Sort(ids)
	return ids
}

func (w warehouse) expect(t *icetable.Table, want ...int64) {
	w.t.Helper()
	if got := idsIn(must(w.inIcebergGo(t).Scan().ToArrowTable(w.ctx))); !slices.Equal(got, want) {
		w.t.Errorf("got the rows %v, want %v", got, want)
	}
}

// planned returns all rows of the files that iceberg-go keeps for a filter, going by their recorded bounds.
// Its own filtered read will not do: it takes a row group in which half the values are null for all null.
func (w warehouse) planned(t *icetable.Table, filter iceberg.BooleanExpression) (ids []int64) {
	for _, task := range must(w.inIcebergGo(t).Scan(table.WithRowFilter(filter)).PlanFiles(w.ctx)) {
		file := bytes.NewReader(must(w.Read(w.ctx, task.File.FilePath())))
		ids = append(ids, idsIn(must(pqarrow.ReadTable(w.ctx, file, nil, pqarrow.ArrowReadProperties{}, memory.DefaultAllocator)))...)
	}
	return ids
}

func (w warehouse) stored() (locations []string) {
	check(filepath.WalkDir(w.dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			locations = append(locations, "file://"+path)
		}
		return err
	}))
	return locations
}

func TestWalkVisitsWhatAVersionNeeds(t *testing.T) {
	w := newWarehouse(t)
	version := w.write(change(nil, writemode.Replace, "n"), rowsOf(1, 2))
	version = w.overwrite(w.write(change(version, writemode.Append), rowsOf(3)), 1, nil)
	unneeded, dataFiles := w.stored(), 0
	check(w.Walk(w.ctx, version.Location(), func(location string, size int64) bool {
		if actual := len(must(w.Read(w.ctx, location))); size >= 0 && size != int64(actual) {
			t.Errorf("%s has %d bytes, but is recorded with %d", location, actual, size)
		}
		dataFiles += strings.Count(location, ".parquet")
		unneeded = slices.DeleteFunc(unneeded, func(other string) bool { return other == location })
		return true
	}))
	if dataFiles != 2 {
		t.Errorf("it needs %d data files, want 2", dataFiles)
	}
	check(w.Remove(w.ctx, unneeded))
	w.expect(version, 2, 3)
}

func TestWriteThatIsGivenUpLeavesNoFile(t *testing.T) {
	w := newWarehouse(t)
	base := w.write(change(nil, writemode.Replace, "n"), rowsOf(1))
	before := w.stored()
	for name, giveUp := range map[string]func(*icetable.Writer, context.CancelFunc){
		"aborted":             func(writer *icetable.Writer, _ context.CancelFunc) { writer.Abort() },
		"aborted once sealed": func(writer *icetable.Writer, _ context.CancelFunc) { must(writer.Seal()); writer.Abort() },
		"discarded":           func(writer *icetable.Writer, _ context.CancelFunc) { must(writer.Commit()).Discard(w.ctx) },
		"cancelled once sealed": func(writer *icetable.Writer, cancel context.CancelFunc) {
			must(writer.Seal())
			cancel()
			if _, err := writer.Commit(); err == nil {
				t.Error("a cancelled write was committed")
			}
		},
	} {
		ctx, cancel := context.WithCancel(w.ctx)
		giveUp(warehouse{Warehouse: w.Warehouse, ctx: ctx}.start(change(base, writemode.Append), rowsOf(2, 3)), cancel)
		cancel()
		if after := w.stored(); !slices.Equal(after, before) {
			t.Errorf("%s: the files went from %q to %q", name, before, after)
		}
	}
}

func TestOnlyTablesFilesAreListedReadOrRemoved(t *testing.T) {
	w := newWarehouse(t)
	folder := w.write(change(nil, writemode.Replace), rowsOf(1)).Metadata().Location
	own, notes := w.stored(), filepath.Join(w.dir, "notes.txt")
	check(os.WriteFile(notes, []byte("mine"), 0o600))
	var listed []string
	check(w.List(w.ctx, func(location string, _ storage.Entry) { listed = append(listed, location) }))
	slices.Sort(listed)
	if !slices.Equal(listed, own) {
		t.Errorf("it lists %q, want %q", listed, own)
	}
	for _, location := range []string{notes, "file://" + notes, folder + "/data/../../notes.txt"} {
		if _, err := w.Read(w.ctx, location); err == nil {
			t.Errorf("%s was read", location)
		}
		if err := w.Remove(w.ctx, []string{location}); err == nil {
			t.Errorf("%s was removed", location)
		}
	}
}

func TestAdoptTakesOnlyWholeFilesOfTheTable(t *testing.T) {
	w := newWarehouse(t)
	base := w.write(change(nil, writemode.Replace), rowsOf(1))
	next := w.write(change(base, writemode.Append), rowsOf(2))
	if err := w.Adopt(w.ctx, base, next.Next()); err != nil {
		t.Fatal(err)
	}
	refuses := func(next *icetable.Table, want string) {
		t.Helper()
		m := next.Next()
		m.Location = base.Metadata().Location
		if err := w.Adopt(w.ctx, base, m); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	refuses(w.write(change(nil, writemode.Replace), rowsOf(3)), "outside the data and metadata folders")
	check(os.Truncate(must(w.Local(w.ctx, w.dataFiles(next)[1].FilePath())), 9))
	refuses(next, "has 9 bytes")
}
