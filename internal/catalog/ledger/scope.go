package ledger

import (
	"slices"

	"github.com/lakepact/lakepact/internal/writemode"
)

// withScopeSince returns v with the scope of all the writes that it has and base lacks.
func (p *Plan) withScopeSince(base, v *Version) *Version {
	side := *v
	side.Scope = writemode.Scope{}
	for _, u := range since(p, base, v) {
		side.Scope = side.Scope.With(u.Scope)
	}
	return &side
}

// KeyFiles returns the key files that a replay among some versions of one table may read. A nil one stands for the time before the table.
func KeyFiles(r Records, versions []*Version) (files []writemode.KeyFile) {
	given, followed := map[string]bool{}, map[string]bool{}
	for _, v := range versions {
		given[idOf(v)] = true
	}
	// The writes in question precede some of the versions, and not all. So they lie between one of those and the first or last of a line.
	var firsts []*Version
	var one *Version
	for _, v := range versions {
		if v == nil || !slices.ContainsFunc(v.Prev, func(id string) bool { return given[id] }) {
			firsts = append(firsts, v)
		}
		if v != nil {
			one, files = v, append(files, v.Scope.Keys...)
			for _, id := range v.Prev {
				followed[id] = true
			}
		}
	}
	var between []*Version
	for _, v := range firsts {
		between = append(between, since(r, v, one)...)
	}
	for _, v := range versions {
		if v != nil && !followed[v.ID] {
			between = append(between, since(r, one, v)...)
		}
	}
	for _, v := range between {
		files = append(files, v.Scope.Keys...)
	}
	return files
}
