package catalog

import (
	"context"
	"fmt"

	"github.com/lakepact/lakepact/internal/catalog/ledger"
)

// Revert asks for Tables to go back to their versions at To, or for one Commit to be undone.
type Revert struct {
	Branch  string
	Tables  []string
	To      string
	Commit  string
	Remarks Remarks
	// Cascade also takes back the tables that are in the way.
	Cascade       bool
	AllowBreaking bool
	DryRun        bool
}

// Revert makes a commit that takes back earlier changes. It copies no data.
func (c *Catalog) Revert(ctx context.Context, r Revert) (*Outcome, error) {
	op := operation{branch: r.Branch, remarks: r.Remarks, admit: writable, waived: waive(false, r.AllowBreaking), dryRun: r.DryRun}
	what, words, prepare := ledger.List(r.Tables)+" to "+r.To, append(append([]string{"revert"}, r.Tables...), "--to", r.To), r.ofTables
	if r.Commit != "" {
		what, words, prepare = "commit "+r.Commit, []string{"revert", "--commit", r.Commit}, r.ofCommit
	}
	op.message = "Revert " + what
	var outcome *Outcome
	err := c.read(ctx, func(s *session) error { return prepare(s, &op) })
	if err == nil {
		outcome, err = c.advance(ctx, op)
	}
	words = append(words, "--ref", r.Branch)
	if r.Cascade {
		words = append(words, "--cascade")
	}
	ahead := "take those tables back too: " + command(append(words, "--cascade")...)
	if r.Cascade {
		ahead = "revert the tables to an earlier commit: " + command("revert", "TABLE", "--to", "REF", "--cascade")
	}
	return outcome, advise(err, "revert "+what, map[ledger.Rule]string{
		NeverAhead:         ahead,
		PublishedOnly:      "revert to a published commit, or finish the run with " + command("run", "--resume"),
		ReadersKeepWorking: "revert or drop those tables too, or go ahead with " + command(append(words, "--allow-breaking")...),
		Conflict:           "give up the later writes as well: " + command("revert", "TABLE", "--to", r.Commit+"~1", "--cascade", "--ref", r.Branch),
	})
}

func (r Revert) ofTables(s *session, op *operation) error {
	to, err := s.at(r.To)
	if err != nil {
		return err
	}
	op.uses = []string{to.Commit.ID}
	op.plan = func(p *ledger.Plan, _ *fileWork) error {
		for _, name := range r.Tables {
			if p.Before(name) == nil && p.Table(&to.Commit, name) == nil {
				return fmt.Errorf("%w %s: neither %s nor %s has it; see %s", ErrUnknownTable, name, r.Branch, r.To, command("tables"))
			}
		}
		p.Revert(r.Tables, &to.Commit)
		if r.Cascade {
			p.Cascade(&to.Commit)
		}
		return nil
	}
	return nil
}

func (r Revert) ofCommit(s *session, op *operation) error {
	at, err := s.at(r.Commit)
	if err != nil {
		return err
	}
	undone := &at.Commit
	if len(undone.Parents) == 0 {
		return refuse(Invalid, "", "it is the first commit, and changed nothing")
	}
	op.message = fmt.Sprintf("Revert %s (%s)", Short(undone.ID), undone.Message)
	op.uses = []string{undone.ID, undone.Parents[0]}
	op.plan = func(p *ledger.Plan, files *fileWork) error {
		if bases := ledger.MergeBases(p, undone, p.Head); len(bases) != 1 || bases[0].ID != undone.ID {
			return refuse(Invalid, "see "+command("log", r.Branch), "it is not in the history of %s", r.Branch)
		}
		err := p.Undo(undone, files)
		if err == nil && r.Cascade {
			p.Cascade(p.Commit(undone.Parents[0]))
		}
		return err
	}
	return nil
}
