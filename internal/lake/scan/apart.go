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
	shared, theirs := map[string]int{}, other.listing()
	for _, file := range other.Files() {
		shared[rowsIdentity(file, theirs)]++
	}
	ours, all := p.listing(), p.data
	p.data = nil
	for _, entry := range all {
		if identity := rowsIdentity(entry.DataFile(), ours); shared[identity] > 0 {
			shared[identity]--
		} else {
			p.data = append(p.data, entry)
		}
	}
	p.deletes = ours.DeletesOf(p.Files()...)
	return p
}

// Stored returns the part's rows with the columns of its schema, in their order and stored types, and their number.
func (p Part) Stored(ctx context.Context) (source stream.Source, columns int, err error) {
	source, err = p.source(ctx, "")
	return source, len(p.fields), err
}

// rowsIdentity is the same for two data files only if they give the same rows.
func rowsIdentity(data iceberg.DataFile, listing icetable.Listing) string {
	var names []string
	for _, d := range icetable.DataFiles(listing.DeletesOf(data)) {
		name := fmt.Sprint(d.FilePath(), d.EqualityFieldIDs())
		if offset := d.ContentOffset(); offset != nil {
			name += fmt.Sprint(*offset)
		}
		names = append(names, name)
	}
	slices.Sort(names)
	return fmt.Sprintf("%q %s %q", data.FilePath(), icetable.Partition(data), names)
}
