package catalog

import (
	"context"
	"errors"

	"github.com/lakepact/lakepact/internal/catalog/ledger"
	"github.com/lakepact/lakepact/internal/catalog/store"
	"github.com/lakepact/lakepact/internal/catalog/tree"
)

// Outcome is what an operation did to a branch or, in a dry run, would do.
type Outcome struct {
	// Commit is the branch's head afterwards.
	Commit  string   `json:"commit"`
	Changed []string `json:"changed"`
	// Replayed tables keep the rows of two writers. Preferred ones were conflicts
	// settled for one side, and Carried ones had to follow other tables.
	Replayed  []string `json:"replayed,omitempty"`
	Preferred []string `json:"preferred,omitempty"`
	Carried   []string `json:"carried,omitempty"`
	// Discarded says what the side that was not preferred lost.
	Discarded []Loss `json:"discarded,omitempty"`
	// Validated tables held rows from outside, which have now been checked.
	Validated []string `json:"validated,omitempty"`
	// Warnings say what was let through although a rule objects.
	Warnings    []string `json:"warnings,omitempty"`
	FastForward bool     `json:"fast_forward,omitempty"`
	Squashed    bool     `json:"squashed,omitempty"`
	// RowCounts has an entry for each changed table.
	RowCounts []RowCounts `json:"-"`
}

// operation is one way of moving a branch.
type operation struct {
	branch, message, run string
	remarks              Remarks
	// admit refuses a branch that the operation may not move.
	admit func(*session, *Snapshot) error
	// plan works out the change on a head. It is called again if the head moves.
	plan   func(*ledger.Plan, *fileWork) error
	waived []ledger.Rule
	// uses lists the other commits whose files the change relies on.
	uses             []string
	validate, dryRun bool
	// unflushed marks a draft, which its run's publication or failure makes durable.
	unflushed bool
	// finish runs in the transaction that moves the branch.
	finish func(*session, *Outcome) error
}

// advance carries out an operation. It plans without a lock, since that may
// mean work on files, and swaps the head if it is still the same. If it is not,
// it plans once more under the lock, so that no writer can lose for ever.
func (c *Catalog) advance(ctx context.Context, op operation) (*Outcome, error) {
	work := c.fileWork(ctx)
	var outcome Outcome
	var plan *ledger.Plan
	decide := func(conn *store.Conn) error {
		if work.Conn != nil && work.Err() != nil {
			work.restart(conn)
		}
		work.Conn = conn
		head, err := op.head(work.session)
		if err != nil || plan != nil && plan.Head.ID == head.ID {
			return err
		}
		plan, work.plan = nil, ledger.NewPlan(work.session, head)
		outcome, err = op.decide(work)
		if err == nil && work.Err() == nil {
			plan = work.plan
		}
		return err
	}
	write := c.db.Write
	if op.unflushed {
		write = c.db.WriteUnflushed
	}
	err := c.db.Read(ctx, decide)
	if err == nil && !op.dryRun && (!plan.Empty() || op.finish != nil) {
		err = write(ctx, func(conn *store.Conn) error {
			if err := decide(conn); err != nil || conn.Err() != nil {
				return err
			}
			outcome.Commit = work.apply(op, plan, outcome.Validated)
			if op.finish == nil {
				return nil
			}
			return op.finish(work.session, &outcome)
		})
	}
	work.close(err == nil && !op.dryRun || errors.Is(err, ErrUnknownOutcome))
	if err != nil {
		return nil, err
	}
	return &outcome, nil
}

func (op operation) head(s *session) (*Commit, error) {
	at, err := s.at(op.branch)
	if err != nil {
		return nil, err
	}
	err = op.admit(s, at)
	for _, commit := range op.uses {
		if err == nil {
			err = s.usable(commit)
		}
	}
	return &at.Commit, err
}

func (op operation) decide(work *fileWork) (outcome Outcome, err error) {
	p := work.plan
	if work.catalog.files != nil {
		p.Carrier = work
	}
	if err := op.plan(p, work); err != nil {
		return outcome, err
	}
	refusal, warnings := p.Check(op.waived...)
	if refusal != nil {
		return outcome, refusal
	}
	outcome = Outcome{
		Commit: p.Head.ID, Changed: append([]string{}, p.Moved()...), Warnings: warnings,
		Replayed: p.Replayed, Preferred: p.Preferred, Carried: p.Carried, Discarded: p.Discarded,
		FastForward: p.FastForward, Squashed: p.Squashed, RowCounts: rowCountsOf(p),
	}
	if err := work.validateReferences(); err != nil {
		return outcome, err
	}
	if op.validate {
		outcome.Validated, err = work.validateMoves()
	}
	return outcome, err
}

// apply stores a plan and returns the branch's new head.
func (s *session) apply(op operation, p *ledger.Plan, validated []string) string {
	if p.Empty() {
		return p.Head.ID
	}
	next := p.Merged
	if !p.FastForward {
		s.saveRecords(p)
		next = p.Next()
		next.ID, next.Author, next.Time, next.Message, next.Run = store.NewID(commitIDSize), Author(), now(), op.message, op.run
		next.Remarks = op.remarks
		edits := make([]tree.Entry, 0, len(p.Moves))
		for name, v := range p.Moves {
			edits = append(edits, tree.Entry{Key: name, Value: entryOf(v)})
		}
		var err error
		next.Root, err = tree.Set(s, p.Head.Root, edits)
		s.failInTree(err)
		s.Exec("INSERT INTO commits (id, body) VALUES (?, ?)", next.ID, s.encode(next))
	}
	for _, name := range validated {
		s.markValidated(p.Moves[name].ID)
	}
	if s.Exec("UPDATE refs SET head = ? WHERE name = ? AND head = ?", next.ID, op.branch, p.Head.ID) != 1 {
		s.Fail(errors.New("the branch moved although it was locked"))
	}
	s.logMove(op.branch, p.Head.ID, next.ID)
	return next.ID
}

func (s *session) saveRecords(p *ledger.Plan) {
	for _, id := range sortedKeys(s.unsaved) {
		s.Exec("INSERT INTO contracts VALUES (?, ?) ON CONFLICT DO NOTHING", id, s.unsaved[id])
	}
	for id, pins := range p.PeerSets {
		s.Exec("INSERT INTO peers VALUES (?, ?)", id, s.encode(pins))
	}
	for id, v := range p.Versions {
		if len(v.Scope.Keys) > 0 {
			s.raiseFormat(keysFormat)
		}
		s.Exec("INSERT INTO versions (id, body, unvalidated) VALUES (?, ?, ?)", id, s.encode(v), v.Unvalidated)
	}
	for _, name := range p.Moved() {
		if v := p.Moves[name]; v != nil && p.Versions[v.ID] != nil {
			for _, r := range v.Reads {
				s.Exec("INSERT INTO readers VALUES (?, ?) ON CONFLICT DO NOTHING", r.Table, name)
			}
		}
	}
}

func writable(_ *session, at *Snapshot) error { return at.Writable() }

// waive lists the rules that the user's flags set aside.
func waive(stale, breaking bool) (rules []ledger.Rule) {
	if stale {
		rules = append(rules, NoNewMismatch)
	}
	if breaking {
		rules = append(rules, ReadersKeepWorking)
	}
	return rules
}
