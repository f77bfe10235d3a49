package icetable

import (
	"slices"
	"strconv"

	"github.com/apache/iceberg-go"

	"github.com/lakepact/lakepact/internal/iceberg/icemeta"
)

// Manifests of about one size are merged once there are this many. So a commit
// lists few, and an entry is written only a few times however often the table is.
const mergeFrom = 16

// fullManifest is the number of files from which a manifest is not merged. Small manifests let a
// query read, and an overwrite write again, only those of its partitions. But each commit lists them all.
func (d *draft) fullManifest() int {
	const least, most, manifests = 128, 8192, 32
	files := 0
	if current := d.metadata.Current(); current != nil {
		files, _ = strconv.Atoi(current.Summary["total-data-files"]) // another engine may leave it out
	}
	return min(max(files/manifests, least), most)
}

// toMerge tells which manifests have too many others of their kind and size.
func toMerge(manifests []iceberg.ManifestFile, full int) []bool {
	type class struct {
		content iceberg.ManifestContent
		spec    int32
		// files is rounded down to a power of mergeFrom, and is 0 for a full manifest.
		files int
	}
	classes, alike := make([]class, len(manifests)), map[class]int{}
	for i, m := range manifests {
		classes[i] = class{content: m.ManifestContent(), spec: m.PartitionSpecID()}
		files := int(m.AddedDataFiles()) + int(m.ExistingDataFiles())
		for size := 1; size <= files && files < full; size *= mergeFrom {
			classes[i].files = size
		}
		alike[classes[i]]++
	}
	merged := make([]bool, len(manifests))
	for i, c := range classes {
		merged[i] = c.files > 0 && alike[c] >= mergeFrom
	}
	return merged
}

// share divides entries among as many full manifests as they fill, each with a range of partitions. Fewer stay as they are.
func (h manifestHeader) share(entries []iceberg.ManifestEntry, full int) [][]iceberg.ManifestEntry {
	shares := make([][]iceberg.ManifestEntry, len(entries)/full)
	fields, err := partitionType(h.spec, h.schema)
	if len(shares) < 2 || err != nil { // encode reports it
		return [][]iceberg.ManifestEntry{entries}
	}
	values := make(map[iceberg.ManifestEntry][]any, len(entries))
	for _, entry := range entries {
		recorded := entry.DataFile().Partition()
		for _, field := range fields {
			value, _ := icemeta.PartitionValue(recorded[field.ID], field.Type) // encode reports it
			values[entry] = append(values[entry], value)
		}
	}
	slices.SortStableFunc(entries, func(a, b iceberg.ManifestEntry) int {
		return slices.CompareFunc(values[a], values[b], compareNullsFirst)
	})
	for i := range shares {
		shares[i] = entries[i*len(entries)/len(shares) : (i+1)*len(entries)/len(shares)]
	}
	return shares
}

func compareNullsFirst(a, b any) int {
	switch {
	case a != nil && b != nil:
		return compareValues(a, b)
	case a != nil:
		return 1
	case b != nil:
		return -1
	}
	return 0
}
