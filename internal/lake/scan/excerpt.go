package scan

import (
	"context"
	"slices"

	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/iceberg-go"

	"github.com/lakepact/lakepact/internal/iceberg/icemeta"
	"github.com/lakepact/lakepact/internal/iceberg/icetable"
	"github.com/lakepact/lakepact/internal/iceberg/parquetfile"
	"github.com/lakepact/lakepact/internal/iceberg/storage"
	"github.com/lakepact/lakepact/runtimecheck"
)

// A smaller file is fetched whole, in one request. Tests lower this.
var excerptFrom int64 = 256 << 10

// Most footers lie within this many bytes of their file's end.
const usualTail = 32 << 10

// excerpt says which parts of a remote table's data files to fetch. The zero value fetches all.
type excerpt struct {
	fields  []iceberg.NestedField
	listing icetable.Listing
	// unused has the ids of the columns to leave out, and mayMatch, if set, picks row groups.
	unused   map[int]bool
	mayMatch func(zone) bool
}

func (p Part) excerptFor(unused map[int]bool, mayMatch func(zone) bool, listing icetable.Listing) excerpt {
	if !p.table.Warehouse().IsRemote() {
		return excerpt{}
	}
	e := excerpt{fields: p.fields, listing: listing, unused: map[int]bool{}}
	if !p.countsRows() {
		e.mayMatch = mayMatch
	}
	if hasContent(listing.Deletes, iceberg.EntryContentEqDeletes) { // they read columns of their own choice
		return e
	}
	for _, field := range p.table.Metadata().Schema().Fields() {
		e.unused[field.ID] = true
	}
	for i, field := range p.fields {
		if !unused[i] {
			delete(e.unused, field.ID)
		}
	}
	return e
}

// countsRows reports whether the part goes by its rows' positions, which leaving out a row group would change.
func (p Part) countsRows() bool {
	return p.only != nil || slices.ContainsFunc(p.fields, func(field iceberg.NestedField) bool { return field.ID == rowFieldID })
}

func hasContent(entries []iceberg.ManifestEntry, content iceberg.ManifestEntryContent) bool {
	return slices.ContainsFunc(entries, func(entry iceberg.ManifestEntry) bool { return entry.DataFile().ContentType() == content })
}

func (e excerpt) appliesTo(f *file, w *icetable.Warehouse) bool {
	leavesOut := len(e.unused) > 0 || e.mayMatch != nil
	return leavesOut && f.ContentType() == iceberg.EntryContentData && f.FileSizeBytes() >= excerptFrom && !w.HasCopy(f.FilePath())
}

// fetchTail returns a path that ends as the file does, from before its footer.
func fetchTail(ctx context.Context, f *file, w *icetable.Warehouse) (string, error) {
	fetch := func(size int64) (string, error) {
		return w.Excerpt(ctx, f.FilePath(), []storage.Range{{From: max(0, f.FileSizeBytes()-size), To: f.FileSizeBytes()}}, nil)
	}
	path, err := fetch(usualTail)
	if err != nil {
		return "", err
	}
	if size, err := parquetfile.TailSize(path); err == nil && size > usualTail {
		return fetch(size)
	}
	return path, nil
}

// fetch returns a path with the parts of a file that are needed, or "" if none of its rows is.
func (e excerpt) fetch(ctx context.Context, f *file, footer *metadata.FileMetaData, w *icetable.Warehouse) (string, error) {
	if hasContent(e.listing.DeletesOf(f.DataFile), iceberg.EntryContentPosDeletes) { // they count the file's rows from its start
		e.mayMatch = nil
	}
	var groups []int
	trusted, nans := e.ofTheirType(f), f.NaNValueCounts()
	for i := range footer.NumRowGroups() {
		z := zone{metrics: parquetfile.GroupMetrics(footer, i, func(id int) bool { return trusted[id] })}
		z.metrics.NaNs = nans
		if e.mayMatch == nil || e.mayMatch(z) {
			groups = append(groups, i)
		}
	}
	if len(groups) == 0 {
		return "", nil
	}
	ranges, ending, err := parquetfile.Excerpt(footer, groups, func(id int) bool { return !e.unused[id] })
	if err != nil {
		return "", err
	}
	var size int64
	for _, r := range ranges {
		size += r.To - r.From
	}
	if size > f.FileSizeBytes()/4*3 { // a whole copy serves later queries too
		return w.Local(ctx, f.FilePath())
	}
	return w.Excerpt(ctx, f.FilePath(), ranges, ending)
}

// ofTheirType returns the ids of the columns that a file stores in the table's type, so that its bounds are in that type too.
func (e excerpt) ofTheirType(f *file) map[int]bool {
	byID, _ := positionsOf(f.columns)
	same := map[int]bool{}
	for _, field := range e.fields {
		at, stored := byID[field.ID]
		same[field.ID] = stored && runtimecheck.TypeOf(f.columns[at].Type).Equal(icemeta.TypeOf(field.Type))
	}
	return same
}
