package catalog

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/lakepact/lakepact/internal/catalog/ledger"
	"github.com/lakepact/lakepact/internal/writemode"
)

// Kind says how a write treats the rows that were there. It is Drop, or a writemode.Mode.
type Kind = ledger.Kind

// The kinds of write. Creating a table is a Replace, or an Append if other writers may be adding to it too.
const (
	Replace   = ledger.Replace
	Append    = ledger.Append
	Overwrite = ledger.Overwrite
	Upsert    = ledger.Upsert
	Drop      = ledger.Drop
)

// Write is a table as its writer left it. Its files must already be durable.
type Write struct {
	Table string
	Kind  Kind
	State
	// Base is the version that the files were built on, or nil if there was none.
	Base *Table
	// SameRows marks a write that changed none.
	SameRows bool
	// Imported lists the data files that the rows came from.
	Imported []Import
	// Unvalidated is set if the rows were not checked against the contract.
	Unvalidated                 bool
	Reads                       []Read
	Project, Model, Fingerprint string
	Loaded                      Loaded
	// Beside is a second table that one step of a run writes. Both become drafts in one commit, and are adopted together or not at all.
	Beside *Write
}

func (w Write) baseID() string {
	if w.Base == nil {
		return ""
	}
	return w.Base.Version
}

// Change is a set of writes that land together, as each other's peers.
type Change struct {
	Branch, Message string
	Remarks         Remarks
	Writes          []Write
	// Outside marks the writes of another engine. They are never replayed and,
	// since their reads are unknown, are drafts wherever drafts could be read.
	Outside bool
}

func (s *session) record(w Write) ledger.Write {
	name, err := TableName("", w.Table)
	s.Fail(err)
	v := ledger.Version{
		Table: name, Kind: w.Kind, Reads: w.Reads, Unvalidated: w.Unvalidated, Imported: w.Imported,
		Project: w.Project, Model: w.Model, Fingerprint: w.Fingerprint, Loaded: w.Loaded, Base: w.baseID(),
	}
	if writemode.Mode(w.Kind).Known() {
		v.Data = s.data(w.State)
	} else if w.Kind != Drop {
		s.Fail(fmt.Errorf("the write to %s is of the unknown kind %q", name, w.Kind))
	}
	return ledger.Write{Version: v, SameRows: w.SameRows}
}

// Commit moves a branch by writes made outside a run. Since sources do change,
// breaking a reader is only a warning.
func (c *Catalog) Commit(ctx context.Context, change Change) (*Outcome, error) {
	op := operation{branch: cmp.Or(change.Branch, Main), message: change.Message, remarks: change.Remarks, admit: writable, waived: waive(false, true)}
	id, onRun := strings.CutPrefix(op.branch, runPrefix)
	if onRun && change.Outside {
		op.run, op.admit = id, func(s *session, at *Snapshot) error {
			if at.Branch == "" || s.runStatus(id) != Running {
				return at.Writable()
			}
			return nil
		}
	}
	op.plan = func(p *ledger.Plan, files *fileWork) error {
		writes, seen := make([]ledger.Write, len(change.Writes)), map[string]bool{}
		for i, w := range change.Writes {
			if seen[w.Table] {
				return refuse(Invalid, "", "one commit writes %s twice", w.Table)
			}
			seen[w.Table] = true
			writes[i] = files.record(w)
			writes[i].Draft = change.Outside && w.Kind != Drop && (onRun || p.Head.Drafts > 0)
		}
		if !change.Outside {
			return p.Write(writes, files)
		}
		if onRun {
			p.OpenDrafts()
		}
		return p.Write(writes, nil)
	}
	outcome, err := c.advance(ctx, op)
	return outcome, advise(err, "write to "+op.branch, map[ledger.Rule]string{Conflict: "nothing was written; try again"})
}
