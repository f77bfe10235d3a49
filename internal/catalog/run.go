package catalog

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/lakepact/lakepact/internal/catalog/ledger"
	"github.com/lakepact/lakepact/internal/catalog/store"
)

// RunSpec describes a run that is about to begin.
type RunSpec struct {
	// Target is the state that the project was checked against.
	Target  *Snapshot
	Project string
	// Parameters are recorded, so they must hold no secret.
	Parameters map[string]string
	// Resume names a failed run whose finished steps this one may adopt.
	Resume string
	// DryRun runs cannot publish, and so may start from any ref.
	DryRun bool
	// Each is set for a run that repeats steps for several values of a parameter.
	Each *Each
}

// Run is a run in progress. Its steps are drafts on its own branch until it
// publishes them all. It is safe for concurrent use.
type Run struct {
	ID, Branch string

	catalog *Catalog
	record  RunRecord
	// resumed lists the runs that this one continues, newest first.
	resumed []string
	release func()
}

// BeginRun records a run, takes its lease and opens its branch.
func (c *Catalog) BeginRun(ctx context.Context, spec RunSpec) (*Run, error) {
	if err := spec.Target.Writable(); err != nil && !spec.DryRun {
		return nil, advise(err, "run", nil)
	}
	id := store.NewID(runIDSize)
	r := &Run{ID: id, Branch: runPrefix + id, catalog: c}
	r.record = RunRecord{
		ID: id, Status: Running, Project: spec.Project, Target: spec.Target.Ref, Branch: r.Branch, Author: Author(),
		Start: spec.Target.Commit.ID, DryRun: spec.DryRun, Parameters: spec.Parameters, Each: spec.Each, Began: now(),
	}
	var err error
	if spec.Resume != "" {
		if r.resumed, err = fetch(ctx, c, func(s *session) ([]string, error) { return s.resumeChain(spec) }); err != nil {
			return nil, err
		}
		r.record.Resumes = r.resumed[0]
	}
	if r.release, err = c.db.Lease(ctx, id); err != nil {
		return nil, err
	}
	if err := c.write(ctx, r.begin); err != nil {
		r.Close()
		return nil, advise(err, "run", nil)
	}
	return r, nil
}

func (s *session) resumeChain(spec RunSpec) ([]string, error) {
	old, err := s.findRun(spec.Resume)
	if err != nil {
		return nil, err
	}
	if old.Project != spec.Project {
		return nil, refuse(Invalid, "", "cannot resume run %s: it belongs to the project %s", old.ID, old.Project)
	}
	chain := []string{old.ID}
	for id := old.Resumes; id != ""; id = s.runRecord(id).Resumes {
		chain = append(chain, id)
	}
	return chain, resumable(old)
}

func (r *Run) begin(s *session) error {
	if err := s.usable(r.record.Start); err != nil {
		return err
	}
	// Taking the old run over means that neither it nor a second resumption can publish the same steps.
	if old := r.record.Resumes; old != "" && !r.record.DryRun {
		if status := s.runStatus(old); status == Resumed || status == Published {
			return resumable(&RunRecord{ID: old, Status: status})
		}
		s.Exec("UPDATE runs SET status = ? WHERE id = ?", Resumed, old)
	}
	s.Exec("INSERT INTO runs VALUES (?, ?, ?, ?, ?, ?)", r.ID, r.record.Project, r.record.Target, r.record.Began.UnixMicro(), Running, s.encode(r.record.stored()))
	s.createRef(r.Branch, Branch, r.record.Start)
	return nil
}

// Close releases the lease. A run that has not ended then reads as interrupted.
func (r *Run) Close() { r.release() }

// Table returns a table at the tip of the run's branch, or nil.
func (r *Run) Table(ctx context.Context, name string) (*Table, error) {
	at, err := r.catalog.At(ctx, r.Branch)
	if err != nil {
		return nil, err
	}
	return at.Table(ctx, name)
}

// Base returns the version to build a table on: the run's draft for the value before, else its last that is no draft, or nil.
func (r *Run) Base(ctx context.Context, name string) (*Table, error) {
	return fetch(ctx, r.catalog, func(s *session) (*Table, error) {
		return s.table(cmp.Or(r.ownDraft(s, name), ledger.LastPublished(s, s.Table(s.Commit(r.record.Start), name)))), nil
	})
}

func (r *Run) stillRunning(s *session) error {
	if status := s.runStatus(r.ID); status != Running {
		return refuse(Conflict, "see "+command("runs"), "run %s is no longer running: it is recorded as %s", r.ID, status)
	}
	return nil
}

// Commit makes a write a draft on the run's branch.
func (r *Run) Commit(ctx context.Context, w Write) (*Table, error) {
	return r.draft(ctx, w, nil, nil)
}

// Adopt commits the resumed run's draft of a table instead of w, whose State is
// not needed. It returns nil unless that draft has w's fingerprint, kind and base, and still holds.
func (r *Run) Adopt(ctx context.Context, w Write, holds func(*Table) bool) (*Table, error) {
	var tip string
	var beside *Table
	old, err := fetch(ctx, r.catalog, func(s *session) (*Table, error) {
		for _, id := range r.resumed {
			ref, ok := s.ref(runPrefix + id)
			if !ok {
				continue
			}
			draftOf := func(w Write) *Table {
				v := s.Table(s.Commit(ref.Commit), w.Table)
				if !v.Exists() || !v.Draft || v.Run != id || v.Kind != w.Kind || !ledger.Alike(s, s.Version(v.Base), s.Version(w.baseID())) {
					return nil
				}
				draft := s.table(v)
				draft.Scope.ByRow = draft.Scope.ByRow || v.Base != w.baseID() // Its files are those from before a compaction.
				return draft
			}
			if w.Beside != nil {
				beside = draftOf(*w.Beside)
			}
			if own := draftOf(w); own != nil && own.Fingerprint == w.Fingerprint && (w.Beside == nil || beside != nil) {
				tip = ref.Commit
				return own, nil
			}
		}
		return nil, nil
	})
	if old == nil || w.Fingerprint == "" || !holds(old) {
		return nil, err
	}
	w.State, w.Loaded = old.State, old.Loaded
	contents := map[string]string{w.Table: old.Content}
	if w.Beside != nil {
		w.Beside = new(*w.Beside)
		w.Beside.State, contents[w.Beside.Table] = beside.State, beside.Content
	}
	return r.draft(ctx, w, contents, []string{tip})
}

// draft takes, by table, the contents of the drafts that it adopts.
func (r *Run) draft(ctx context.Context, w Write, contents map[string]string, uses []string) (draft *Table, err error) {
	add := func(p *ledger.Plan, files *fileWork, w Write) (*ledger.Version, error) {
		w.Project = cmp.Or(w.Project, r.record.Project)
		record := files.record(w)
		record.Run, record.Content = r.ID, contents[w.Table]
		return p.Draft(record)
	}
	_, err = r.catalog.advance(ctx, operation{
		branch: r.Branch, message: "Draft " + w.Table, run: r.ID, uses: uses, waived: waive(false, true), unflushed: true,
		admit: func(s *session, _ *Snapshot) error { return r.stillRunning(s) },
		plan: func(p *ledger.Plan, files *fileWork) error {
			v, err := add(p, files, w)
			if err == nil && w.Beside != nil {
				_, err = add(p, files, *w.Beside)
			}
			draft = files.table(v)
			return err
		},
	})
	if err != nil {
		return nil, err
	}
	return draft, nil
}

// Record keeps a step's outcome as JSON, in place of any earlier one of that name.
func (r *Run) Record(ctx context.Context, step string, record any) error {
	ctx = context.WithoutCancel(ctx)
	return r.catalog.db.WriteUnflushed(ctx, func(conn *store.Conn) error {
		s := r.catalog.session(ctx, conn)
		s.Exec("INSERT INTO steps VALUES (?, ?, ?, ?) ON CONFLICT (run, name) DO UPDATE SET body = excluded.body", r.ID, step, now().UnixMicro(), s.encode(record))
		return nil
	})
}

// Publish turns the drafts into published versions, moves the target, records
// the success and deletes the run's branch, all in one transaction.
func (r *Run) Publish(ctx context.Context, allowBreaking bool) (*Outcome, error) {
	if r.record.DryRun {
		return nil, errors.New("a dry run cannot publish")
	}
	tip, err := r.catalog.At(ctx, r.Branch)
	if err != nil {
		return nil, err
	}
	outcome, err := r.catalog.advance(ctx, operation{
		branch: r.record.Target, message: strings.TrimSpace("Run " + r.record.Project), run: r.ID,
		waived: waive(false, allowBreaking), uses: []string{tip.Commit.ID},
		admit: func(s *session, at *Snapshot) error { return cmp.Or(at.Writable(), r.stillRunning(s)) },
		plan: func(p *ledger.Plan, files *fileWork) error {
			return p.Publish(p.Commit(r.record.Start), &tip.Commit, files)
		},
		finish: func(s *session, outcome *Outcome) error {
			r.end(s, Published, outcome.Commit, "")
			for _, id := range append([]string{r.ID}, r.resumed...) {
				s.closeRunBranch(id)
			}
			return nil
		},
	})
	again := "run again from the new head, keeping the steps that still hold: " + command("run", "--resume", r.ID)
	return outcome, advise(err, "publish to "+r.record.Target, map[ledger.Rule]string{
		Conflict: again, NeverAhead: again, PublishedOnly: again,
		ReadersKeepWorking: "rebuild or drop those tables too, or publish anyway by resuming the run with --allow-breaking",
	})
}

func (s *session) closeRunBranch(id string) {
	if ref, ok := s.ref(runPrefix + id); ok {
		s.deleteRef(ref.Name, ref.Commit)
	}
}

func (r *Run) end(s *session, status, commit, problem string) {
	record := r.record
	record.Status, record.Commit, record.Error, record.Ended = status, commit, problem, now()
	s.Exec("UPDATE runs SET status = ?, body = ? WHERE id = ? AND status = ?", status, s.encode(record.stored()), r.ID, Running)
}

// Fail ends the run and keeps its branch. It works even if ctx is cancelled.
func (r *Run) Fail(ctx context.Context, cause error) error {
	status := Failed
	if errors.Is(cause, context.Canceled) {
		status = Interrupted
	}
	return r.catalog.write(context.WithoutCancel(ctx), func(s *session) error {
		r.end(s, status, "", cause.Error())
		return nil
	})
}

// Discard ends a dry run and deletes its branch.
func (r *Run) Discard(ctx context.Context) error {
	return r.catalog.write(context.WithoutCancel(ctx), func(s *session) error {
		r.end(s, DryRun, "", "")
		s.closeRunBranch(r.ID)
		return nil
	})
}
