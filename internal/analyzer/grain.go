package analyzer

import (
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/pipeline"
)

// Grain lists sets of columns that tell a table's rows apart: the keys that
// readers can rely on, or else those that its model's code is seen to keep.
func (s *Snapshot) Grain(table *pipeline.Table) []facts.Key {
	if keys := table.Facts.Grain.Keys; len(keys) > 0 || table.Model == nil {
		return keys
	}
	return s.inferredKeys(s.Model(table.Name))
}

// inferredKeys gives them under their declared names. Those of one run's rows say nothing of a table that keeps earlier ones.
func (s *Snapshot) inferredKeys(c *Checked) (keys []facts.Key) {
	if c.Strategy.Incremental() || c.Listing != nil && c.Listing.OtherRows || len(c.made.Columns) == 0 {
		return nil
	}
	output := c.Inference.Output
	if !c.job.NeedsGrain() {
		output = s.Detail(s.ctx, c).Output
	}
	names := output.Names()
	if len(names) != len(c.made.Columns) {
		return nil
	}
	for _, key := range output.Grain.Keys {
		key.Columns = slices.Clone(key.Columns)
		for i, name := range key.Columns {
			key.Columns[i] = c.made.Columns[slices.Index(names, name)].Name
		}
		keys = append(keys, key)
	}
	return keys
}

// markKeys turns a grain into constraints: the first key that can be is the primary one, and other single columns are unique.
// A key with a column that is not described is left out.
func (d *Description) markKeys(keys []facts.Key, hasPrimary bool) {
	for _, key := range keys {
		var members []*Described
		for i := range d.Columns {
			if slices.Contains(key.Columns, d.Columns[i].Name) {
				members = append(members, &d.Columns[i])
			}
		}
		if len(members) == 0 || len(members) < len(key.Columns) || slices.ContainsFunc(members, cannotBeKey) {
			continue
		}
		switch {
		case !hasPrimary && !slices.ContainsFunc(members, func(c *Described) bool { return c.Nullable }):
			hasPrimary = true
			for _, c := range members {
				c.Constraints = append(c.Constraints, contract.Constraint{Kind: contract.PrimaryKey})
			}
		case len(members) == 1:
			members[0].Constraints = append(members[0].Constraints, contract.Constraint{Kind: contract.Unique})
		}
	}
}

func cannotBeKey(c *Described) bool {
	return !c.Type.Known() || c.Type.Kind.IsNested() || c.Type.Kind.IsFloat()
}
