package catalog

import (
	"context"
	"slices"

	"github.com/lakepact/lakepact/internal/catalog/ledger"
)

// Import is a data file that a write loaded.
type Import = ledger.Import

// ImportedFiles returns the files that a table has loaded since its rows were last replaced, newest first.
func (at *Snapshot) ImportedFiles(ctx context.Context, table string) ([]Import, error) {
	files, _, err := at.imports(ctx, table)
	return files, err
}

// imports also returns the versions that name no file and are not a run's.
func (at *Snapshot) imports(ctx context.Context, table string) (files []Import, others map[string]bool, err error) {
	err = at.catalog.read(ctx, func(s *session) error {
		files, others = nil, map[string]bool{}
		for _, v := range ledger.Writes(s, s.Table(&at.Commit, table)) {
			files = append(files, v.Imported...)
			isDelete := v.Kind == Overwrite && v.Scope.ByRow
			if len(v.Imported) == 0 && v.Run == "" && v.Content == v.ID && !isDelete {
				others[v.ID] = true
			}
		}
		return nil
	})
	return files, others, err
}

// Imports is ImportedFiles, with the commits of the writes that name no file and are not a run's.
// If there are any, it reads the whole log.
func (at *Snapshot) Imports(ctx context.Context, table string) (files []Import, unrecorded []LogEntry, err error) {
	files, others, err := at.imports(ctx, table)
	if err != nil || len(others) == 0 {
		return files, nil, err
	}
	commits, err := at.Log(ctx, func(c LogEntry) bool { return slices.Contains(c.Tables, table) }, 0)
	if err != nil {
		return nil, nil, err
	}
	unrecorded, err = fetch(ctx, at.catalog, func(s *session) ([]LogEntry, error) {
		return slices.DeleteFunc(slices.Clone(commits), func(c LogEntry) bool {
			v := s.Table(s.Commit(c.Commit), table)
			if v != nil && v.Compacted && len(v.Prev) == 2 {
				v = s.Version(v.Base)
			}
			// A write that was replayed onto another is the second of those that the result follows.
			return v == nil || !others[v.ID] && (len(v.Prev) < 2 || !others[v.Prev[1]])
		}), nil
	})
	return files, unrecorded, err
}
