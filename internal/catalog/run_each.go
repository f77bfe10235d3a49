package catalog

import (
	"context"
	"errors"

	"github.com/lakepact/lakepact/internal/catalog/ledger"
)

// Each is what a run for several values of a parameter records of them.
type Each struct {
	Parameter string `json:"parameter"`
	// Values are as the user wrote them, and Count is how many they are.
	Values string `json:"values"`
	Count  int    `json:"count"`
	Progress
	// From and To are the run's commits before its first value and after the last that is done.
	From string `json:"from,omitempty"`
	To   string `json:"to,omitempty"`
}

// Progress says how many values are done, and stands for all that decided their rows.
type Progress struct {
	Done        int    `json:"done"`
	Fingerprint string `json:"fingerprint,omitempty"`
	Loaded      Loaded `json:"loaded,omitzero"`
}

// Flag is what follows --each to ask for the same values.
func (e *Each) Flag() string { return e.Parameter + "=" + e.Values }

// eachMark follows the project's name in the stored record of such a run. A release that
// would resume it for one value takes it for another project's, and refuses.
const eachMark = " (with --each, which needs a later release)"

func (r RunRecord) stored() RunRecord {
	if r.Each != nil {
		r.Project += eachMark
	}
	return r
}

// BeginValues is called before a run's first value. It takes over the values that a resumed
// run finished, if holds accepts their record, and says how far that gets this run.
func (r *Run) BeginValues(ctx context.Context, holds func(Progress) bool) (Progress, error) {
	var earlier []Each
	err := r.catalog.read(ctx, func(s *session) error {
		tip, _ := s.ref(r.Branch)
		r.record.Each.From, earlier = tip.Commit, nil
		for _, id := range r.resumed {
			if each := s.runRecord(id).Each; each != nil && each.Done > 0 {
				earlier = append(earlier, *each)
			}
		}
		return nil
	})
	if err != nil {
		return Progress{}, err
	}
	for _, each := range earlier {
		if !holds(each.Progress) {
			continue
		}
		_, err := r.catalog.advance(ctx, operation{
			branch: r.Branch, message: "Adopt the finished values", run: r.ID, uses: []string{each.To}, waived: waive(false, true),
			admit: func(s *session, _ *Snapshot) error { return r.stillRunning(s) },
			plan: func(p *ledger.Plan, _ *fileWork) error {
				return p.TakeOver(p.Commit(each.From), p.Commit(each.To), r.ID)
			},
		})
		if _, refused := errors.AsType[*Refusal](err); refused {
			continue
		}
		if err != nil {
			return Progress{}, err
		}
		return each.Progress, r.EndValue(ctx, each.Progress)
	}
	return Progress{}, nil
}

// EndValue records that every step has finished for one more value. No step may be running.
func (r *Run) EndValue(ctx context.Context, progress Progress) error {
	return r.catalog.write(context.WithoutCancel(ctx), func(s *session) error {
		tip, _ := s.ref(r.Branch)
		r.record.Each.Progress, r.record.Each.To = progress, tip.Commit
		s.Exec("UPDATE runs SET body = ? WHERE id = ? AND status = ?", s.encode(r.record.stored()), r.ID, Running)
		return nil
	})
}

// ownDraft returns what a run for several values has made of a table so far, or nil.
func (r *Run) ownDraft(s *session, name string) *ledger.Version {
	if r.record.Each == nil {
		return nil
	}
	tip, found := s.ref(r.Branch)
	if !found {
		return nil
	}
	if v := s.Table(s.Commit(tip.Commit), name); v.Exists() && v.Draft && v.Run == r.ID {
		return v
	}
	return nil
}
