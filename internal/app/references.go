package app

import (
	"context"
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/facts"
)

// ReferencesResult has the places that name something and, for a table or a column, all that depends on it.
type ReferencesResult struct {
	Version    int         `json:"version"`
	Ref        string      `json:"ref"`
	References []Reference `json:"references"`
	// Derived and Uses are for a column: the columns downstream that are made from it, and the tables that need it otherwise.
	Derived []contract.ColumnRef `json:"derived"`
	Uses    []Use                `json:"uses"`
	// Readers is for a table: all those downstream.
	Readers []string `json:"readers"`
}

// Reference is a place that names something, with the text of its line.
type Reference struct {
	Range
	Text    string `json:"text"`
	Defines bool   `json:"defines"`
}

// References finds where a target is named and used.
func (e Env) References(ctx context.Context, target Target) (*ReferencesResult, error) {
	return askAbout(ctx, e, target, func(f found) (*ReferencesResult, error) {
		result := &ReferencesResult{
			Version: formatVersion, Ref: f.project.Ref, References: []Reference{},
			Derived: []contract.ColumnRef{}, Uses: []Use{}, Readers: []string{},
		}
		byProject := map[string]places{}
		for _, p := range f.workspace.Projects {
			byProject[p.Root] = newPlaces(f.workspace, p, e.Dir)
		}
		for _, reference := range f.References(ctx) {
			p := f.editor.ProjectOf(reference.File)
			at := byProject[p.Root].of(reference.In(p.Relative(reference.File)))
			result.References = append(result.References, Reference{at, shortened(at.Line), reference.Defines})
		}
		for _, subject := range f.Subjects() {
			lineage, err := LineageIn(ctx, f.workspace, LineageRequest{Name: subject.Table, Column: subject.Column, Downstream: true, Uses: true})
			if err != nil {
				return nil, err
			}
			result.add(subject, lineage)
		}
		return result, nil
	})
}

func (r *ReferencesResult) add(subject contract.ColumnRef, downstream *LineageResult) {
	if subject.Column == "" {
		for _, edge := range downstream.Tables {
			r.Readers = append(r.Readers, edge.To)
		}
		slices.Sort(r.Readers)
		r.Readers = slices.Compact(r.Readers)
		return
	}
	for _, edge := range downstream.Edges {
		r.Derived = append(r.Derived, edge.To)
	}
	r.Derived = facts.SortRefs(r.Derived)
	for _, use := range downstream.Uses {
		if !slices.Contains(r.Uses, use) {
			r.Uses = append(r.Uses, use)
		}
	}
}
