package icetable

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"strconv"
	"strings"

	"github.com/lakepact/lakepact/internal/iceberg/icemeta"
	"github.com/lakepact/lakepact/internal/iceberg/storage"
)

const (
	// historyProperty names the newest history file, in the table's metadata folder.
	historyProperty = icemeta.PropertyPrefix + "history"

	// A history file is written again with the next snapshots, until it holds this many.
	snapshotsPerFile = 512
	maxHistoryBytes  = 1 << 30
)

// historyFile holds what a replay needs to know of the snapshots that the metadata has stopped listing.
// Its JSON form is the stored format. A table stays whole without it, so it may be missing.
type historyFile struct {
	// Earlier names the file with the snapshots before these.
	Earlier   string         `json:"earlier,omitempty"`
	Snapshots []pastSnapshot `json:"snapshots"`
}

type pastSnapshot struct {
	ID             int64             `json:"snapshot-id"`
	ParentID       *int64            `json:"parent-snapshot-id,omitempty"`
	SequenceNumber int64             `json:"sequence-number"`
	Summary        map[string]string `json:"summary"`
}

func historyLocation(m *icemeta.Metadata, name string) string {
	return m.Location + "/metadata/" + name
}

// readHistory returns nil for no name, and for a file that is lost.
func (w *Warehouse) readHistory(ctx context.Context, m *icemeta.Metadata, name string) (*historyFile, error) {
	if name == "" {
		return nil, nil
	}
	data, err := w.Read(ctx, historyLocation(m, name))
	if isLost(err) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("reading a table's history: %w", err)
	}
	var file historyFile
	text, err := gzip.NewReader(bytes.NewReader(data))
	if err == nil {
		data, err = io.ReadAll(io.LimitReader(text, maxHistoryBytes))
	}
	if err != nil || json.Unmarshal(data, &file) != nil {
		return nil, nil //nolint:nilerr // a damaged file is as lost as a missing one
	}
	return &file, nil
}

// walkHistory visits a version's history files, newest first, until visit returns false.
func (w *Warehouse) walkHistory(ctx context.Context, m *icemeta.Metadata, visit func(location string, size int64) bool) error {
	for name := m.Properties[historyProperty]; ; {
		file, err := w.readHistory(ctx, m, name)
		if file == nil || !visit(historyLocation(m, name), -1) {
			return err
		}
		name = file.Earlier
	}
}

// remember adds snapshots to the draft's history files.
func (d *draft) remember(ctx context.Context, snapshots []icemeta.Snapshot) error {
	name := d.metadata.Properties[historyProperty]
	file, err := d.warehouse.readHistory(ctx, d.metadata, name)
	switch {
	case err != nil:
		return err
	case file == nil:
		file = &historyFile{}
	case len(file.Snapshots) >= snapshotsPerFile:
		file = &historyFile{Earlier: name}
	}
	for _, s := range snapshots {
		summary := maps.Clone(s.Summary)
		maps.DeleteFunc(summary, func(key, _ string) bool { return key != "operation" && !strings.HasPrefix(key, icemeta.PropertyPrefix) })
		file.Snapshots = append(file.Snapshots, pastSnapshot{s.ID, s.ParentID, s.SequenceNumber, summary})
	}
	var encoded bytes.Buffer
	compressor := gzip.NewWriter(&encoded)
	_ = json.NewEncoder(compressor).Encode(file) // numbers and text always encode, and a buffer takes them
	_ = compressor.Close()
	key := d.newFile("metadata", "-history.gz")
	d.metadata.Properties[historyProperty] = path.Base(key)
	return storage.Write(ctx, d.warehouse.store, key, encoded.Bytes())
}

// history finds a version's snapshots, listed or not. It reads history files only as far as it must.
type history struct {
	table  *Table
	found  map[int64]*icemeta.Snapshot
	unread string
	read   map[string]bool
	err    error
}

func historyOf(t *Table) *history {
	h := &history{table: t, found: map[int64]*icemeta.Snapshot{}, read: map[string]bool{"": true}}
	if t != nil {
		h.unread = t.metadata.Properties[historyProperty]
		for i, s := range t.metadata.Snapshots {
			h.found[s.ID] = &t.metadata.Snapshots[i]
		}
	}
	return h
}

func (h *history) find(ctx context.Context, id int64) *icemeta.Snapshot {
	for h.found[id] == nil && !h.read[h.unread] {
		h.read[h.unread] = true
		var file *historyFile
		file, h.err = h.table.warehouse.readHistory(ctx, h.table.metadata, h.unread)
		if file == nil {
			break
		}
		for _, s := range file.Snapshots {
			h.found[s.ID] = &icemeta.Snapshot{ID: s.ID, ParentID: s.ParentID, SequenceNumber: s.SequenceNumber, Summary: s.Summary}
		}
		h.unread = file.Earlier
	}
	return h.found[id]
}

// snapshotsSince returns the snapshots whose changes t has and base, which may be nil, lacks. They come newest first,
// and end at one that replaced the table. Old ones have only their ids, their operation and Lakepact's own keys.
// Where history is lost and did more than append, the last one has the filter that takes every row.
func (t *Table) snapshotsSince(ctx context.Context, base *Table) ([]icemeta.Snapshot, error) {
	own, common := historyOf(t), historyOf(base)
	var snapshots []icemeta.Snapshot
	seen := map[int64]bool{} // another engine may give a snapshot any parent
	for id := t.metadata.CurrentSnapshotID; id != nil && !seen[*id]; {
		seen[*id] = true
		found := own.find(ctx, *id)
		if found == nil {
			break
		}
		if base != nil && found.SequenceNumber <= base.metadata.LastSequenceNumber && common.find(ctx, *id) != nil {
			break
		}
		s := *found
		id = s.ParentID
		if s.Summary[standsInKey] != "" && id != nil && (own.find(ctx, *id) != nil || common.find(ctx, *id) != nil) {
			s.Summary = ownSummary(s.Summary)
		}
		// After an earlier replay, base is not among t's snapshots, but a copy of its changes is.
		if original, err := strconv.ParseInt(s.Summary[replayedKey], 10, 64); err == nil && common.find(ctx, original) != nil {
			continue
		}
		snapshots = append(snapshots, s)
		if replacesAll(s) {
			break
		}
	}
	return snapshots, errors.Join(own.err, common.err)
}

func replacesAll(s icemeta.Snapshot) bool { return s.Summary[icemeta.ReplacedKey] != "" }
