package icetable

import (
	"context"
	"slices"

	"github.com/lakepact/lakepact/internal/iceberg/icemeta"
)

// Before returns the rows of the base under the schema being written. Discard it after use.
func (w *Writer) Before() (*Table, error) {
	return w.draft.warehouse.Save(w.ctx, nil, w.draft.metadata.Clone())
}

// Blank returns a table with no rows, whose data files would fit the version
// being written. Another engine fills it. Discard it after use.
func (w *Writer) Blank() (*Table, error) {
	m := w.draft.metadata.Clone()
	m.Snapshots, m.SnapshotLog, m.MetadataLog, m.CurrentSnapshotID = nil, nil, nil, nil
	// Take removes every file that the table names, so it must name none of the base's.
	m.Refs, m.Statistics, m.PartitionStatistics = map[string]icemeta.Ref{}, nil, nil
	delete(m.Properties, historyProperty)
	return w.draft.warehouse.Save(w.ctx, nil, m)
}

// Take makes the data files of a filled Blank the writer's own, and removes the rest of it.
func (w *Writer) Take(filled *Table) error {
	// Even after an interrupt, so that Abort knows every file.
	ctx := context.WithoutCancel(w.ctx)
	data, _, err := filled.Entries(ctx)
	if err != nil {
		return err
	}
	files := DataFiles(data)
	var others []string
	isData := paths(files)
	err = filled.warehouse.Walk(ctx, filled.location, func(location string, _ int64) bool {
		others = append(others, location)
		return true
	})
	for path := range paths(files) {
		w.draft.written = append(w.draft.written, path)
		isData[filled.warehouse.Present(path)] = true
	}
	filled.warehouse.discard(ctx, slices.DeleteFunc(others, func(location string) bool { return isData[location] }))
	w.edit.add = append(w.edit.add, files...)
	return err
}
