package catalog

import (
	"context"

	"github.com/lakepact/lakepact/internal/catalog/ledger"
)

// RowCounts are a table's numbers of rows on either side of a commit. A table that is not there has none.
type RowCounts struct {
	Table      string `json:"table"`
	RowsBefore int64  `json:"rows_before"`
	RowsAfter  int64  `json:"rows_after"`
}

func rowCountsOf(p *ledger.Plan) (counts []RowCounts) {
	for _, table := range p.Moved() {
		counts = append(counts, RowCounts{table, p.Before(table).RowCount(), p.After(table).RowCount()})
	}
	return counts
}

// RowCounts compares the run's drafts with the commit that it began from.
func (r *Run) RowCounts(ctx context.Context) ([]RowCounts, error) {
	return fetch(ctx, r.catalog, func(s *session) (counts []RowCounts, _ error) {
		tip, err := s.at(r.Branch)
		if err != nil {
			return nil, err
		}
		start := s.Commit(r.record.Start)
		for _, table := range s.Changed(start, &tip.Commit) {
			counts = append(counts, RowCounts{table, s.Table(start, table).RowCount(), s.Table(&tip.Commit, table).RowCount()})
		}
		return counts, nil
	})
}
