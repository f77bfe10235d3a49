package app

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/lakepact/lakepact/internal/catalog"
	"github.com/lakepact/lakepact/internal/iceberg/icetable"
	"github.com/lakepact/lakepact/internal/lake/ingest"
	"github.com/lakepact/lakepact/internal/lake/scan"
)

// CompactResult is what compacting did to each table.
type CompactResult struct {
	Version int    `json:"version"`
	Branch  string `json:"branch"`
	// Commit is empty if no table was compacted.
	Commit string           `json:"commit"`
	Tables []CompactedTable `json:"tables"`
}

// What became of a table.
const (
	Compacted         = "compacted"
	AlreadyCompact    = "unchanged"
	CompactionLeftOut = "skipped"
)

// CompactedTable counts the files of the version that was read, and those that hold its rows afterwards.
type CompactedTable struct {
	Table  string `json:"table"`
	Status string `json:"status"`
	// Reason says why it was skipped.
	Reason            string `json:"reason,omitempty"`
	FilesBefore       int    `json:"files_before"`
	FilesAfter        int    `json:"files_after"`
	DeleteFilesBefore int    `json:"delete_files_before"`
	DeleteFilesAfter  int    `json:"delete_files_after"`
	Rows              int64  `json:"rows"`
}

// Compact joins the small files of some tables, or of all, and folds in their delete files. It makes one commit.
func (e Env) Compact(ctx context.Context, remarks catalog.Remarks, names ...string) (*CompactResult, error) {
	l, err := e.openToChange(ctx)
	if err != nil {
		return nil, err
	}
	defer l.Close()
	if len(names) == 0 {
		if names, err = l.At.Tables(ctx); err != nil {
			return nil, err
		}
	}
	tables, err := l.tablesNamed(ctx, names...)
	if err != nil {
		return nil, err
	}
	result := &CompactResult{Version: formatVersion, Branch: l.At.Ref, Tables: make([]CompactedTable, len(tables))}
	var compactions []catalog.Compaction
	var landed []string
	written := make([]ingest.Result, len(tables))
	defer func() {
		for i, table := range tables {
			if !slices.Contains(landed, table.Name) && !errors.Is(err, catalog.ErrUnknownOutcome) {
				written[i].Discard(ctx)
			}
		}
	}()
	for i, table := range tables {
		if written[i], err = l.compact(ctx, table, &result.Tables[i]); err != nil {
			return nil, fmt.Errorf("no table was compacted, since %s could not be: %w", table.Name, err)
		}
		if written[i].Table != nil {
			compactions = append(compactions, catalog.Compaction{Base: table, State: written[i].State})
		}
	}
	if len(compactions) == 0 {
		return result, nil
	}
	outcome, err := l.Catalog.Compact(ctx, l.At.Ref, compactions, remarks)
	if err != nil {
		return nil, err
	}
	landed = outcome.Changed
	if len(landed) > 0 {
		result.Commit = outcome.Commit
	}
	for i := range result.Tables {
		if t := &result.Tables[i]; t.Status == Compacted && !slices.Contains(landed, t.Table) {
			t.Status, t.Reason = CompactionLeftOut, "another writer changed its files or columns meanwhile; compact it again"
			t.FilesAfter, t.DeleteFilesAfter = t.FilesBefore, t.DeleteFilesBefore
		}
	}
	return result, nil
}

func (l *lake) compact(ctx context.Context, table *catalog.Table, report *CompactedTable) (written ingest.Result, err error) {
	stored, err := scan.Load(ctx, l.Warehouse, table)
	if err != nil {
		return written, err
	}
	*report = CompactedTable{Table: table.Name, Status: AlreadyCompact, Rows: table.Rows}
	if report.FilesBefore, report.DeleteFilesBefore, err = countFiles(ctx, stored); err != nil {
		return written, err
	}
	report.FilesAfter, report.DeleteFilesAfter = report.FilesBefore, report.DeleteFilesBefore
	if table.Draft {
		report.Status, report.Reason = CompactionLeftOut, "it is a draft of an unpublished run"
		return written, nil
	}
	written, err = ingest.Compact(ctx, table.Name, stored, table.Rows)
	if written.Table != nil {
		report.Status = Compacted
		report.FilesAfter, report.DeleteFilesAfter, err = countFiles(ctx, written.Table)
	}
	return written, err
}

func countFiles(ctx context.Context, t *icetable.Table) (data, deletes int, err error) {
	dataFiles, deleteFiles, err := t.Entries(ctx)
	return len(dataFiles), len(deleteFiles), err
}
