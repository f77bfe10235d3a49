package icetable

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strconv"

	"github.com/lakepact/lakepact/internal/iceberg/icemeta"
)

// Every version repeats these lists, so their length decides how much a commit adds.
const (
	keptSnapshots = 16
	// Snapshots leave the list several at a time, since each time costs a history file.
	spareSnapshots = 8
	// Snapshots off the main line are other engines' work on branches of the table's own.
	keptOtherSnapshots = 1000
	keptMetadataFiles  = 8

	// keptSnapshotsProperty is how Iceberg's engines ask for a longer list.
	keptSnapshotsProperty = "history.expire.min-snapshots-to-keep"
)

// shorten takes old snapshots off the list. They go to the history files, with any that another engine has removed.
func (d *draft) shorten(ctx context.Context) error {
	m, before := d.metadata, d.base.metadata
	m.RemoveSnapshots(oldSnapshots(m, before.LastSequenceNumber))
	gone := slices.DeleteFunc(slices.Clone(before.Snapshots), func(s icemeta.Snapshot) bool { return m.Snapshot(&s.ID) != nil })
	if len(gone) == 0 {
		return nil
	}
	line, _ := m.Since(nil)
	if len(line) == 0 || slices.ContainsFunc(line, replacesAll) { // no replay looks further back
		delete(m.Properties, historyProperty)
		return nil
	}
	oldest := m.Snapshot(&line[len(line)-1].ID)
	if !onlyAppended(before, oldest.ParentID) {
		oldest.Summary = standingIn(oldest.Summary)
	}
	return d.remember(ctx, gone)
}

// oldSnapshots spares those that have a name, and those after a sequence number, which their writer may look for.
func oldSnapshots(m *icemeta.Metadata, upTo int64) (ids []int64) {
	kept := keptSnapshots
	if asked, err := strconv.Atoi(m.Properties[keptSnapshotsProperty]); err == nil {
		kept = max(kept, asked)
	}
	if asked := m.Refs[icemeta.MainBranch].MinSnapshots; asked != nil {
		kept = max(kept, *asked)
	}
	line, _ := m.Since(nil)
	onLine := map[int64]bool{}
	for _, s := range line {
		onLine[s.ID] = true
	}
	others := slices.DeleteFunc(slices.Clone(m.Snapshots), func(s icemeta.Snapshot) bool { return onLine[s.ID] })
	old := others[:max(0, len(others)-keptOtherSnapshots)]
	if len(line)-spareSnapshots > kept {
		old = append(old, line[kept:]...)
	}
	for _, s := range old {
		if s.SequenceNumber <= upTo && !isNamed(m, s.ID) {
			ids = append(ids, s.ID)
		}
	}
	return ids
}

// isNamed reports whether one of the table's own branches or tags points at a snapshot.
func isNamed(m *icemeta.Metadata, id int64) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(m.Refs)), func(ref icemeta.Ref) bool { return ref.SnapshotID == id })
}

// onlyAppended reports whether a snapshot and those listed before it did nothing else since the table was last replaced.
func onlyAppended(m *icemeta.Metadata, id *int64) bool {
	line, _ := (&icemeta.Metadata{Snapshots: m.Snapshots, CurrentSnapshotID: id}).Since(nil)
	for _, s := range line {
		if replacesAll(s) {
			break
		}
		if s.Operation() != "append" || s.Summary[filtersKey] != "" {
			return false
		}
	}
	return true
}

const (
	// standsInKey holds the keys of a snapshot's own summary that standingIn has changed.
	standsInKey = icemeta.PropertyPrefix + "stands-in"
	everyRow    = `["{\"sql\":\"true\"}"]`
)

// standingIn makes a snapshot stand for the overwrites before it, as one whose filter takes every row. A replay that
// has no history files, as in a release that knows none, then refuses where it would take them for appends.
func standingIn(summary map[string]string) map[string]string {
	summary = ownSummary(summary)
	own := map[string]string{}
	for _, key := range []string{filtersKey, replayedKey} {
		if value, ok := summary[key]; ok {
			own[key] = value
		}
		delete(summary, key)
	}
	encoded, _ := json.Marshal(own) // text always encodes
	summary[standsInKey], summary[filtersKey] = string(encoded), everyRow
	return summary
}

// ownSummary returns a copy of a summary, as it was before standingIn.
func ownSummary(summary map[string]string) map[string]string {
	summary = maps.Clone(summary)
	var own map[string]string
	if json.Unmarshal([]byte(summary[standsInKey]), &own) == nil {
		delete(summary, standsInKey)
		delete(summary, filtersKey)
		maps.Copy(summary, own)
	}
	return summary
}
