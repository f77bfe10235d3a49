package icetable

import (
	"encoding/json"
	"strconv"

	"github.com/apache/iceberg-go"

	"github.com/lakepact/lakepact/internal/iceberg/icemeta"
	"github.com/lakepact/lakepact/internal/writemode"
)

// Keys of a snapshot's summary.
const (
	replayedKey = icemeta.PropertyPrefix + "replayed-snapshot"
	filtersKey  = icemeta.PropertyPrefix + "overwrite-filters"
	byRowKey    = icemeta.PropertyPrefix + "by-row"
)

// summary gives the operation and the running totals that engines plan with.
// moved are the parent's entries that the snapshot writes anew.
func (e edit) summary(parent *icemeta.Snapshot, moved []iceberg.ManifestEntry) map[string]string {
	summary := map[string]string{"operation": "overwrite", "engine-name": "lakepact"}
	switch {
	case e.sameRows:
		summary["operation"] = "replace"
	case e.mode == writemode.Append, parent == nil, e.byRow && !e.removesRows():
		summary["operation"] = "append"
	}
	if e.byRow {
		summary[byRowKey] = "true"
	}
	if !e.mode.KeepsRows() {
		summary[icemeta.ReplacedKey] = "true"
	}
	if e.replayed != nil {
		summary[replayedKey] = strconv.FormatInt(*e.replayed, 10)
	}
	if len(e.filters) > 0 {
		encoded, _ := json.Marshal(e.filters) // strings always encode
		summary[filtersKey] = string(encoded)
	}
	added, removed := map[string]int64{}, map[string]int64{}
	for _, file := range e.add {
		tally(added, file)
	}
	for _, entry := range moved {
		if entry.Status() == iceberg.EntryStatusDELETED {
			tally(removed, entry.DataFile())
		}
	}
	for what, n := range added {
		summary["added-"+what] = strconv.FormatInt(n, 10)
	}
	for what, n := range removed {
		verb := "removed-"
		if what == "records" || what == "data-files" {
			verb = "deleted-"
		}
		summary[verb+what] = strconv.FormatInt(n, 10)
	}
	for _, what := range []string{"records", "data-files", "files-size", "delete-files", "position-deletes", "equality-deletes"} {
		total := added[what]
		if parent != nil && e.mode.KeepsRows() {
			before, err := strconv.ParseInt(parent.Summary["total-"+what], 10, 64)
			if err != nil {
				continue
			}
			total += before - removed[what]
		}
		summary["total-"+what] = strconv.FormatInt(total, 10)
	}
	return summary
}

func tally(counts map[string]int64, file iceberg.DataFile) {
	files, rows, size := "data-files", "records", file.FileSizeBytes()
	switch {
	case file.ContentType() == iceberg.EntryContentEqDeletes:
		files, rows = "equality-delete-files", "equality-deletes"
	case file.ContentSizeInBytes() != nil: // vectors share a file
		files, rows, size = "dvs", "position-deletes", *file.ContentSizeInBytes()
	case file.ContentType() == iceberg.EntryContentPosDeletes:
		files, rows = "position-delete-files", "position-deletes"
	}
	if file.ContentType() != iceberg.EntryContentData {
		counts["delete-files"]++
	}
	counts[files]++
	counts[rows] += file.Count()
	counts["files-size"] += size
}
