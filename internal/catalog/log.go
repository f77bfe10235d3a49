package catalog

import (
	"cmp"
	"context"
	"slices"
	"time"
)

// LogEntry is a commit and the tables that it changed from its first parent.
type LogEntry struct {
	Commit  string    `json:"commit"`
	Parents []string  `json:"parents"`
	Author  string    `json:"author"`
	Time    time.Time `json:"time"`
	Message string    `json:"message"`
	Run     string    `json:"run,omitempty"`
	Tables  []string  `json:"tables"`
	// Expired commits can no longer be branched from or reverted to.
	Expired bool `json:"expired,omitempty"`
	Remarks
}

// Log returns the history, each commit before its parents. It keeps to the
// commits that keep accepts, unless that is nil, and to limit of them, unless that is 0.
func (at *Snapshot) Log(ctx context.Context, keep func(LogEntry) bool, limit int) ([]LogEntry, error) {
	return fetch(ctx, at.catalog, func(s *session) ([]LogEntry, error) {
		entries, seen := []LogEntry{}, map[string]bool{}
		for waiting := []*Commit{&at.Commit}; len(waiting) > 0 && (limit <= 0 || len(entries) < limit); {
			slices.SortFunc(waiting, func(a, b *Commit) int { return cmp.Or(cmp.Compare(b.Depth, a.Depth), b.Time.Compare(a.Time)) })
			c := waiting[0]
			waiting = waiting[1:]
			entry := LogEntry{c.ID, append([]string{}, c.Parents...), c.Author, c.Time, c.Message, c.Run, []string{}, c.Expired, c.Remarks}
			for i, parent := range c.Parents {
				if i == 0 {
					entry.Tables = s.Changed(s.Commit(parent), c)
				}
				if !seen[parent] {
					seen[parent] = true
					waiting = append(waiting, s.Commit(parent))
				}
			}
			if keep == nil || keep(entry) {
				entries = append(entries, entry)
			}
		}
		return entries, nil
	})
}
