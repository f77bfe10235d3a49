package catalog

import (
	"context"
	"slices"

	"github.com/lakepact/lakepact/internal/catalog/ledger"
)

// TableStatus says how a table stands in its commit.
type TableStatus struct {
	Name    string `json:"name"`
	Rows    int64  `json:"rows"`
	Columns int    `json:"columns"`
	Project string `json:"project,omitempty"`
	// Stale is set if an input has moved on, or is stale itself. StaleInputs names those.
	Stale       bool     `json:"stale"`
	StaleInputs []string `json:"stale_inputs,omitempty"`
	// Broken says where its inputs no longer have what it read.
	Broken      []string `json:"broken,omitempty"`
	Unvalidated bool     `json:"unvalidated"`
	Draft       bool     `json:"draft"`
}

// Status returns the status of every table, sorted by name.
func (at *Snapshot) Status(ctx context.Context) ([]TableStatus, error) {
	return fetch(ctx, at.catalog, func(s *session) ([]TableStatus, error) {
		names := s.names(&at.Commit, false)
		all := make([]TableStatus, len(names))
		// dependants holds, for each table, those that are stale only if it is.
		dependants := map[string][]*TableStatus{}
		var stale []*TableStatus
		markStale := func(t *TableStatus, input string) {
			if !t.Stale {
				t.Stale, stale = true, append(stale, t)
			}
			if !slices.Contains(t.StaleInputs, input) {
				t.StaleInputs = append(t.StaleInputs, input)
			}
		}
		for i, name := range names {
			v, t := s.Table(&at.Commit, name), &all[i]
			*t = TableStatus{Name: name, Rows: v.Rows, Columns: len(s.contract(v.Schema).Columns), Project: v.Project, Unvalidated: v.Unvalidated, Draft: v.Draft}
			for _, r := range v.Reads {
				if r.Ref != "" || r.Inherited {
					continue
				}
				input := s.Table(&at.Commit, r.Table)
				if input.Exists() && input.Content == s.Version(r.Version).Content {
					dependants[r.Table] = append(dependants[r.Table], t)
				} else {
					markStale(t, r.Table)
				}
				for _, problem := range ledger.Shortfalls(s, r, input) {
					t.Broken = append(t.Broken, r.Table+": "+problem)
				}
			}
		}
		for i := 0; i < len(stale); i++ {
			for _, t := range dependants[stale[i].Name] {
				markStale(t, stale[i].Name)
			}
		}
		return all, nil
	})
}
