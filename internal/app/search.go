package app

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode"

	"github.com/lakepact/lakepact/internal/analyzer"
	"github.com/lakepact/lakepact/internal/workspace"
)

// SearchResult lists tables, the best match first.
type SearchResult struct {
	Version int          `json:"version"`
	Tables  []FoundTable `json:"tables"`
	// Total counts all that match.
	Total int `json:"total"`
}

// FoundTable is a model or a table, with those of its columns that match.
type FoundTable struct {
	Name    string        `json:"name"`
	Doc     string        `json:"doc"`
	Columns []FoundColumn `json:"columns"`
	score   int
}

// FoundColumn is a column whose name or doc matches.
type FoundColumn struct {
	Name string `json:"name"`
	Doc  string `json:"doc"`
}

// Search finds models and tables by the words in their names and docs, and in
// their columns'. With no words it lists them all.
func (e Env) Search(ctx context.Context, text string, limit int) (*SearchResult, error) {
	return askHere(ctx, e, func(w *workspace.Workspace) (*SearchResult, error) { return search(w, text, limit), nil })
}

func search(w *workspace.Workspace, text string, limit int) *SearchResult {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	result, seen := &SearchResult{Version: formatVersion, Tables: []FoundTable{}}, map[string]bool{}
	for _, p := range w.Projects {
		for _, name := range p.Snapshot.TableNames() {
			if d, ok := p.Snapshot.Describe(name); ok && !seen[name] {
				if found := match(d, words); found.score > 0 || len(words) == 0 {
					seen[name], result.Tables = true, append(result.Tables, found)
				}
			}
		}
	}
	slices.SortFunc(result.Tables, func(a, b FoundTable) int { return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(a.Name, b.Name)) })
	result.Total, result.Tables = len(result.Tables), result.Tables[:min(limit, len(result.Tables))]
	return result
}

// match ranks first by how many of the words occur, and then by where.
func match(d *analyzer.Description, words []string) FoundTable {
	found := FoundTable{Name: d.Table.Name, Doc: d.Doc, Columns: []FoundColumn{}}
	best := make([]int, len(words))
	look := func(text string, weight int) (hit bool) {
		text = strings.ToLower(text)
		for i, word := range words {
			// Without its plural ending, "fares" finds "fare".
			if len(word) > 3 {
				word = strings.TrimSuffix(word, "s")
			}
			if strings.Contains(text, word) {
				best[i], hit = max(best[i], 10+weight), true
			}
		}
		return hit
	}
	look(found.Name, 3)
	look(found.Doc, 2)
	for _, column := range d.Columns {
		if look(column.Name+" "+column.Doc, 1) {
			found.Columns = append(found.Columns, FoundColumn{column.Name, column.Doc})
		}
	}
	for _, score := range best {
		found.score += score
	}
	return found
}
