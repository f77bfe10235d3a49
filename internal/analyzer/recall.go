package analyzer

import (
	"slices"
	"strconv"

	"github.com/lakepact/lakepact/internal/analyzer/internal/front"
	"github.com/lakepact/lakepact/internal/source"
)

// recall takes a task's outcome from the last snapshot or from the cache, if either has it. Some of dbt's
// nodes take theirs from a YAML file, which is not in the key.
func (u *update) recall(t *task) {
	last := t.last
	t.last, t.ownKey = nil, u.ownKeyOf(t)
	isSameCode := last != nil && last.ownKey == t.ownKey
	switch {
	case isSameCode && !t.IsDbt() && !last.job.Transient && slices.Equal(last.job.Tables[:last.job.Reads], t.Tables[:t.Reads]):
		t.Outcome, t.Cheap, t.cached = last.job.Outcome, last.job.Cheap, true
	case isSameCode && last.job.Cheap:
		// The cache is unlikely to have it, and hashing the inputs takes a good part of the time that following it does.
	case u.sources.Cache != nil:
		t.cached = u.sources.Recall(t.key(), &t.Outcome)
	}
}

func (s *Snapshot) ownKeyOf(t *task) Key {
	parts := []string{"infer", string(s.sources.Key[:]), string(t.Source.CodeKey[:]), string(t.Source.ContextKey[:]), t.Function.Text, t.Table}
	if t.Schema != nil && (t.Condition().Text != "" || len(t.Schema.Checks) > 0) {
		key := front.KeyOfValue(t.Schema)
		parts = append(parts, string(key[:]))
	}
	if t.Listing != nil {
		key := front.KeyOfValue([]any{t.HasConstraints(), t.Listing.RowChecks()})
		parts = append(parts, string(key[:]))
	}
	for _, names := range t.DeclaredKeys() {
		parts = append(append(parts, "key"), names...)
	}
	isEnforced := s.sources.Running && t.Language == source.Python
	return front.KeyOf(append(parts, strconv.FormatBool(t.Inferred()), strconv.FormatBool(t.HasConstraints()), strconv.FormatBool(isEnforced))...)
}

func (t *task) key() Key {
	parts := []string{string(t.ownKey[:])}
	for _, input := range t.Tables[:t.Reads] {
		var key Key
		if input != nil {
			key = input.Key()
		}
		parts = append(parts, string(key[:]))
	}
	return front.KeyOf(parts...)
}
