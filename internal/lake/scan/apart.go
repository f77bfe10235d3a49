package scan

import (
	"context"
	"fmt"
	"slices"

	"github.com/apache/iceberg-go"

	"github.com/lakepact/lakepact/internal/duck/stream"
	"github.com/lakepact/lakepact/internal/iceberg/icetable"
)

// Apart leaves out the data files that another part has too, with the same rows deleted.
// It opens no file. The caller must know that both parts read such a file's columns alike.
func (p Part) Apart(other Part) Part {
	shared, theirs := map[string]int{}, other.indexDeletes()
	for _, entry := range other.data {
		shared[rowsIdentity(entry, theirs.applyingTo(entry))]++
	}
	rest, ours, needed := Part{table: p.table, fields: p.fields}, p.indexDeletes(), map[int]bool{}
	for _, entry := range p.data {
		deletes := ours.applyingTo(entry)
		if identity := rowsIdentity(entry, deletes); shared[identity] > 0 {
			shared[identity]--
			continue
		}
		rest.data = append(rest.data, entry)
		for _, d := range deletes {
			needed[d.position] = true
		}
	}
	for i, entry := range p.deletes {
		if needed[i] {
			rest.deletes = append(rest.deletes, entry)
		}
	}
	return rest
}

// Stored returns the part's rows with the columns of its schema, in their order and stored types, and their number.
func (p Part) Stored(ctx context.Context) (source stream.Source, columns int, err error) {
	source, err = p.source(ctx, "")
	return source, len(p.fields), err
}

// rowsIdentity is the same for two data files only if they give the same rows.
func rowsIdentity(data iceberg.ManifestEntry, deletes []file) string {
	names := make([]string, len(deletes))
	for i, d := range deletes {
		names[i] = fmt.Sprint(d.FilePath(), d.EqualityFieldIDs())
		if offset := d.ContentOffset(); offset != nil {
			names[i] += fmt.Sprint(*offset)
		}
	}
	slices.Sort(names)
	return fmt.Sprintf("%q %s %q", data.DataFile().FilePath(), icetable.Partition(data.DataFile()), names)
}

// deleteIndex finds the delete files that may apply to a data file, from their entries alone.
type deleteIndex struct {
	equality deleteFiles
	// Position deletes go by the data file that they name, or by their partition if they may name several.
	byFile, byPartition map[string][]file
	unpartitioned       []file
}

func (p Part) indexDeletes() deleteIndex {
	index := deleteIndex{equality: deleteFiles{metadata: p.table.Metadata()}, byFile: map[string][]file{}, byPartition: map[string][]file{}}
	for i, entry := range p.deletes {
		d := file{DataFile: entry.DataFile(), position: i, sequence: entry.SequenceNum()}
		switch target, partition := icetable.DataFileOf(d), icetable.Partition(d); {
		case d.ContentType() == iceberg.EntryContentEqDeletes:
			index.equality.equality = append(index.equality.equality, d)
		case target != "":
			index.byFile[target] = append(index.byFile[target], d)
		case len(d.Partition()) == 0:
			index.unpartitioned = append(index.unpartitioned, d)
		default:
			index.byPartition[partition] = append(index.byPartition[partition], d)
		}
	}
	return index
}

func (index deleteIndex) applyingTo(entry iceberg.ManifestEntry) []file {
	data := file{DataFile: entry.DataFile(), sequence: entry.SequenceNum()}
	return slices.Concat(index.equality.equalityFor(data), index.byFile[data.FilePath()], index.byPartition[icetable.Partition(data)], index.unpartitioned)
}
