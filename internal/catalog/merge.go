package catalog

import (
	"cmp"
	"context"
	"fmt"

	"github.com/lakepact/lakepact/internal/catalog/ledger"
)

// Merge asks for one ref's changes to be brought into a branch.
type Merge struct {
	Source, Into string
	Message      string
	Remarks      Remarks
	// NoFastForward makes a commit where the branch could just move. So do remarks, which need one.
	NoFastForward bool
	// Prefer is "source" or "target" to settle conflicts for that side.
	Prefer string
	// Replay keeps both sides' rows where they can be combined.
	Replay                    bool
	AllowStale, AllowBreaking bool
	DryRun                    bool
}

// Merge moves a branch by a three-way merge, or forward if it has not diverged.
// It is the only way to move a protected branch.
func (c *Catalog) Merge(ctx context.Context, m Merge) (*Outcome, error) {
	prefer := ledger.Side(m.Prefer)
	if prefer != "" && prefer != ledger.Source && prefer != ledger.Target {
		return nil, fmt.Errorf("a merge can prefer source or target, not %q", m.Prefer)
	}
	source, err := c.At(ctx, m.Source)
	if err != nil {
		return nil, err
	}
	outcome, err := c.advance(ctx, operation{
		branch: m.Into, message: cmp.Or(m.Message, fmt.Sprintf("Merge %s into %s", m.Source, m.Into)), remarks: m.Remarks,
		waived: waive(m.AllowStale, m.AllowBreaking), uses: []string{source.Commit.ID}, validate: true, dryRun: m.DryRun,
		admit: func(_ *session, at *Snapshot) error { return at.movable() },
		plan: func(p *ledger.Plan, files *fileWork) error {
			var replay ledger.Rewriter
			if m.Replay {
				replay = files
			}
			err := p.Merge(&source.Commit, prefer, replay)
			if m.NoFastForward || m.Remarks.Body != "" || len(m.Remarks.Properties) > 0 {
				p.FastForward = false
			}
			return err
		},
	})
	return outcome, advise(err, fmt.Sprintf("merge %s into %s", m.Source, m.Into), c.mergeAdvice(ctx, m, err))
}
