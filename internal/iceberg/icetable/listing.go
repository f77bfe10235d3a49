package icetable

import (
	"context"
	"slices"

	"github.com/apache/iceberg-go"

	"github.com/lakepact/lakepact/internal/iceberg/icemeta"
)

// Listing is a version's files, with the delete files that may apply to each data file.
type Listing struct {
	Data, Deletes []iceberg.ManifestEntry
	// applying has positions in Deletes, for every data file by its recorded location.
	applying map[string][]int
}

// List is Entries as a Listing. A nil table has no files.
func (t *Table) List(ctx context.Context) (Listing, error) {
	data, deletes, err := t.Entries(ctx)
	if err != nil || t == nil {
		return Listing{}, err
	}
	return NewListing(t.metadata, data, deletes), nil
}

// NewListing matches delete files to data files as Iceberg's readers do.
func NewListing(m *icemeta.Metadata, data, deletes []iceberg.ManifestEntry) Listing {
	const everywhere = ""
	byFile, byPartition := map[string][]int{}, map[string][]int{}
	for i, entry := range deletes {
		file := entry.DataFile()
		switch path := dataFileOf(file); {
		case path != "":
			byFile[path] = append(byFile[path], i)
		case m.IsPartitioned(int(file.SpecID())):
			byPartition[Partition(file)] = append(byPartition[Partition(file)], i)
		default:
			byPartition[everywhere] = append(byPartition[everywhere], i)
		}
	}
	l := Listing{Data: data, Deletes: deletes, applying: make(map[string][]int, len(data))}
	for _, entry := range data {
		path := entry.DataFile().FilePath()
		l.applying[path] = byFile[path]
		if len(byPartition) == 0 {
			continue
		}
		for _, i := range slices.Concat(byPartition[everywhere], byPartition[Partition(entry.DataFile())]) {
			byPosition := deletes[i].DataFile().ContentType() == iceberg.EntryContentPosDeletes
			if later := deletes[i].SequenceNum() - entry.SequenceNum(); later > 0 || later == 0 && byPosition {
				l.applying[path] = append(l.applying[path], i)
			}
		}
	}
	return l
}

// Has reports whether a data file is listed.
func (l Listing) Has(file iceberg.DataFile) bool {
	_, found := l.applying[file.FilePath()]
	return found
}

// DeletesOf returns the delete files that may apply to any of these data files.
func (l Listing) DeletesOf(files ...iceberg.DataFile) (deletes []iceberg.ManifestEntry) {
	var positions []int
	for _, file := range files {
		positions = append(positions, l.applying[file.FilePath()]...)
	}
	slices.Sort(positions)
	for _, i := range slices.Compact(positions) {
		deletes = append(deletes, l.Deletes[i])
	}
	return deletes
}

// Except returns the data files that other lacks, or has with other delete files.
func (l Listing) Except(other Listing) []iceberg.DataFile {
	return slices.DeleteFunc(DataFiles(l.Data), func(file iceberg.DataFile) bool {
		return other.Has(file) && slices.Equal(l.deletePaths(file), other.deletePaths(file))
	})
}

func (l Listing) deletePaths(file iceberg.DataFile) (paths []string) {
	for _, i := range l.applying[file.FilePath()] {
		paths = append(paths, l.Deletes[i].DataFile().FilePath())
	}
	slices.Sort(paths)
	return paths
}

// spent returns the delete files that apply to nothing once some data files are gone.
// Deletion vectors are left out, since they share their files. Each goes with its data file.
func (l Listing) spent(gone []iceberg.DataFile) []iceberg.DataFile {
	needed := DataFiles(l.DeletesOf(except(DataFiles(l.Data), gone)...))
	return slices.DeleteFunc(except(DataFiles(l.Deletes), needed), func(file iceberg.DataFile) bool { return file.FileFormat() == iceberg.PuffinFile })
}
