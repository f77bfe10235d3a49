package catalog

import (
	"context"
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/catalog/ledger"
	"github.com/lakepact/lakepact/internal/rowcheck"
)

// TableDiff is how one table differs between two commits.
type TableDiff struct {
	Name string `json:"name"`
	// Change is "added", "dropped", "appended", "changed", or "same-rows" when only metadata differs.
	Change string `json:"change"`
	// Side says who changed it since the commits' common ancestor: "from", "to" or "both".
	// Merging to into from keeps what from alone changed, and "both" is a conflict.
	Side string `json:"side"`
	// The counts are null where there is no table.
	RowsFrom *int64            `json:"rows_from"`
	RowsTo   *int64            `json:"rows_to"`
	Contract []contract.Change `json:"contract"`
	// Breaking means that something a reader could rely on no longer holds.
	Breaking bool `json:"breaking"`
	// Breaks lists the published tables that do rely on it.
	Breaks      []string `json:"breaks,omitempty"`
	Unvalidated bool     `json:"unvalidated,omitempty"`
	Draft       bool     `json:"draft,omitempty"`
}

// Diff returns the tables that differ at another commit, sorted. It opens no table file.
func (at *Snapshot) Diff(ctx context.Context, to *Snapshot) ([]TableDiff, error) {
	return fetch(ctx, at.catalog, func(s *session) ([]TableDiff, error) {
		from, to := &at.Commit, &to.Commit
		diffs, bases := []TableDiff{}, ledger.MergeBases(s, from, to)
		for _, name := range s.Changed(from, to) {
			old, next := s.Table(from, name), s.Table(to, name)
			if !old.Exists() && !next.Exists() {
				continue
			}
			d := s.diffVersions(old, next)
			d.Name, d.Side = name, "both"
			unchanged := func(v *ledger.Version) bool {
				return !slices.ContainsFunc(bases, func(base *Commit) bool { return entryOf(s.Table(base, name)) != entryOf(v) })
			}
			if unchanged(old) {
				d.Side = "to"
			} else if unchanged(next) {
				d.Side = "from"
			}
			d.Breaks = s.brokenBy(name, old, next, from, to, bases)
			d.Breaking = d.Breaking || len(d.Breaks) > 0
			diffs = append(diffs, d)
		}
		return diffs, nil
	})
}

func (s *session) diffVersions(old, next *ledger.Version) TableDiff {
	d := TableDiff{Change: "changed", Contract: []contract.Change{}}
	if old.Exists() {
		d.RowsFrom = &old.Rows
	}
	if !next.Exists() {
		d.Change, d.Breaking = "dropped", true
		return d
	}
	d.RowsTo, d.Unvalidated, d.Draft = &next.Rows, next.Unvalidated, next.Draft
	if !old.Exists() {
		d.Change = "added"
		for _, column := range s.contract(next.Schema).Columns {
			d.Contract = append(d.Contract, contract.Change{Kind: contract.ColumnAdded, Column: column.Name, To: column.Type.String()})
		}
		return d
	}
	if old.Content == next.Content {
		d.Change = "same-rows"
	} else if ledger.OnlyAppended(s, old, next) {
		d.Change = "appended"
	}
	d.Contract = append(d.Contract, rowcheck.Diff(s.contract(old.Schema), s.contract(next.Schema))...)
	d.Breaking = slices.ContainsFunc(d.Contract, func(c contract.Change) bool { return c.Breaking })
	return d
}

// brokenBy returns the readers that old satisfies and next does not. Each is taken as a merge would leave it.
func (s *session) brokenBy(name string, old, next *ledger.Version, from, to *Commit, bases []*Commit) (broken []string) {
	for _, table := range s.ReadersOf(name) {
		reader := s.Table(to, table)
		if len(bases) > 0 && entryOf(reader) == entryOf(s.Table(bases[0], table)) {
			reader = s.Table(from, table)
		}
		if reader.Exists() && slices.ContainsFunc(reader.Reads, func(r Read) bool {
			return r.Table == name && len(ledger.Shortfalls(s, r, next)) > len(ledger.Shortfalls(s, r, old))
		}) {
			broken = append(broken, table)
		}
	}
	return broken
}
