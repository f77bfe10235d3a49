package catalog

import (
	"context"

	"github.com/lakepact/lakepact/internal/catalog/ledger"
)

// Compaction is other files for the rows of a version. They must already be durable.
type Compaction struct {
	Base  *Table
	State State
}

// Compact gives tables other files, in one commit. It leaves out a table that another writer has
// meanwhile changed within the compacted files. The outcome's Changed has the rest.
func (c *Catalog) Compact(ctx context.Context, branch string, compactions []Compaction, remarks Remarks) (*Outcome, error) {
	names := make([]string, len(compactions))
	for i, compaction := range compactions {
		names[i] = compaction.Base.Name
	}
	outcome, err := c.advance(ctx, operation{
		branch: branch, message: "Compact " + ledger.List(names), remarks: remarks, admit: writable,
		plan: func(p *ledger.Plan, files *fileWork) error {
			for _, compaction := range compactions {
				p.Compact(p.Version(compaction.Base.Version), files.data(compaction.State))
			}
			return nil
		},
	})
	return outcome, advise(err, "compact "+branch, nil)
}
