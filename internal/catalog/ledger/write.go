package ledger

import (
	"errors"
	"fmt"
	"slices"
)

// Write is a table as its writer left it. Of the Version, the writer gives
// Table, Kind, Data, Base, Reads and the descriptive fields.
type Write struct {
	Version
	// SameRows marks a write that changed none.
	SameRows bool
}

// derive works out what a write inherits from the version it was built on.
func (p *Plan) derive(w Write) (Version, error) {
	v, base := w.Version, p.Version(w.Base)
	v.Reads = nil
	for _, r := range w.Reads {
		r.Version = idOf(Original(p, p.Version(r.Version)))
		switch draft := isDraft(p.Version(r.Version)); {
		case r.Ref != "" && draft:
			return v, refuse(PublishedOnly, []string{r.Table}, "%s reads %s from %s, where it is a draft of an unpublished run", v.Table, r.Table, r.Ref)
		case r.Ref == "" && r.Table == v.Table:
			v.ReadsItself = true
			v.Draft = v.Draft || draft
		case r.Version != "":
			v.Reads = append(v.Reads, r)
		}
	}
	var earlier []Read
	if v.Kind.Incremental() && base.Exists() {
		earlier, v.Peers = base.Reads, base.Peers
		v.Draft = v.Draft || base.Draft
		v.Unvalidated = v.Unvalidated || base.Unvalidated
		if v.onlyAdds() {
			v.Keeps = []string{base.ID}
		}
		if w.SameRows {
			v.Content, v.Fingerprint, v.Project, v.Model = base.Content, base.Fingerprint, base.Project, base.Model
			v.Loaded, v.Reads = base.Loaded, append(v.Reads, base.Reads...)
		}
	}
	v.Reads = p.joinReads(v.Reads, earlier)
	v.Draft = v.Draft || p.readsDraft(&v)
	return v, nil
}

// onlyAdds reports whether a write left every earlier row as it was.
func (v *Version) onlyAdds() bool { return v.Kind == Append || v.Kind == Upsert && !v.Scope.Removes }

func (p *Plan) readsDraft(v *Version) bool {
	return slices.ContainsFunc(v.Reads, func(r Read) bool { return isDraft(p.Version(r.Version)) })
}

// Draft plans one step of a run, on the run's branch.
func (p *Plan) Draft(w Write) (*Version, error) {
	v, err := p.derive(p.fold(w))
	if err != nil {
		return nil, err
	}
	v.Draft = true
	p.OpenDrafts()
	draft := p.add(v, p.Before(v.Table))
	p.move(v.Table, draft)
	return draft, nil
}

// OpenDrafts lets the plan put drafts on a branch that has none yet, as a run's own may.
func (p *Plan) OpenDrafts() { p.opensDrafts = true }

// Write plans writes made together outside a run. A table that has moved since
// it was read is replayed if it can be, and is otherwise a conflict.
func (p *Plan) Write(writes []Write, files Rewriter) error {
	versions := make([]*Version, len(writes))
	for i, w := range writes {
		v, err := p.derive(w)
		if err != nil {
			return err
		}
		prev, head := p.Version(w.Base), p.Before(w.Table)
		if start := LastPublished(p, head); idOf(start) == w.Base || !start.Exists() && !prev.Exists() {
			// Rows built without a draft's may take its place, unless they are meant to add to it.
			if !isDraft(head) || !w.Kind.Incremental() {
				prev = head
			}
		}
		versions[i] = p.add(v, prev)
	}
	return p.land(versions, files)
}

// Publish plans the end of a run that went from start to tip on its own branch.
func (p *Plan) Publish(start, tip *Commit, files Rewriter) error {
	var versions []*Version
	published := map[string]*Version{}
	for _, table := range p.Changed(start, tip) {
		draft := p.Table(tip, table)
		v := p.add(p.withAllKeys(draft), p.Table(start, table))
		v.Draft = isDraft(p.Version(v.Base)) && (v.Kind.Incremental() || v.ReadsItself)
		published[draft.ID] = v
		versions = append(versions, v)
	}
	for _, v := range versions {
		v.Reads = slices.Clone(v.Reads)
		for i, r := range v.Reads {
			if input := published[p.lastDraft(r.Version, tip)]; input != nil {
				v.Reads[i].Version = input.ID
			}
		}
	}
	// On a fork, what rests on an earlier run's draft stays one, at any distance.
	for spreading := true; spreading; {
		spreading = false
		for _, v := range versions {
			if !v.Draft && p.readsDraft(v) {
				v.Draft, spreading = true, true
			}
		}
	}
	return p.land(versions, files)
}

// land makes new versions each other's peers and moves their tables to them.
func (p *Plan) land(versions []*Version, files Rewriter) error {
	p.makePeers(versions)
	var conflicts []conflict
	for _, v := range versions {
		var prev *Version
		if len(v.Prev) > 0 {
			prev = p.Version(v.Prev[0])
		}
		head := p.Before(v.Table)
		if idOf(head) == idOf(prev) {
			p.move(v.Table, v)
			continue
		}
		if Alike(p, head, prev) {
			p.move(v.Table, p.passCompaction(prev, v, head))
			continue
		}
		err := errReadsItself
		if !v.ReadsItself {
			err = p.replay(prev, v, head, files)
		}
		if err != nil {
			conflicts = append(conflicts, conflict{v.Table, err})
		}
	}
	return refuseConflicts("another writer changed %s meanwhile", conflicts)
}

// replay moves a table to a version that has the changes of both sides.
func (p *Plan) replay(base, source, target *Version, files Rewriter) error {
	for _, side := range []*Version{source, target} {
		if err := p.replayable(base, side); err != nil {
			return err
		}
	}
	if err := importedTwice(p, source, target); err != nil {
		return err
	}
	if files == nil {
		return errors.New("this write cannot be replayed")
	}
	v := Version{
		Table: source.Table, Kind: Append, Base: target.ID, Project: source.Project, Model: source.Model, Run: source.Run,
		Unvalidated: source.Unvalidated || target.Unvalidated,
	}
	for _, sides := range [][2]*Version{{source, target}, {target, source}} {
		if slices.ContainsFunc(since(p, base, sides[0]), func(u *Version) bool { return !u.onlyAdds() }) {
			v.Kind = Overwrite
		} else {
			v.Keeps = append(v.Keeps, sides[1].ID)
		}
	}
	if !base.Exists() {
		base = nil
	} else if base.Expired {
		return errors.New("gc has removed the version that both sides started from")
	}
	var err error
	if v.Data, err = files.Replay(base, p.withScopeSince(base, source), p.withScopeSince(base, target)); err != nil {
		return err
	}
	v.Reads = p.joinReads(source.Reads, target.Reads)
	v.Peers = p.joinPeers(source.Peers, target.Peers)
	p.move(v.Table, p.add(v, target, source))
	p.Replayed = append(p.Replayed, v.Table)
	return nil
}

var (
	errReverted    = errors.New("one side reverted it")
	errReadsItself = errors.New("it was computed from its own earlier rows")
)

func (p *Plan) replayable(base, side *Version) error {
	switch {
	case side == nil || !precedes(p, base, side):
		return errReverted
	case !side.Exists():
		return errors.New("one side dropped it")
	case isDraft(base) || side.Draft:
		// Its rows may be on the other side too, published under another id.
		return errors.New("one side rests on a draft")
	}
	for _, v := range since(p, base, side) {
		if v.Kind.Incremental() {
			continue
		}
		switch v.Kind {
		case Drop:
			return errors.New("one side dropped it")
		case Undone:
			return errors.New("one side undid an append")
		case Chosen:
			return errors.New("one side took it from another branch with --prefer")
		default:
			return errors.New("one side replaced all its rows")
		}
	}
	return nil
}

type conflict struct {
	table string
	why   error
}

func refuseConflicts(format string, conflicts []conflict) error {
	if len(conflicts) == 0 {
		return nil
	}
	refusal := &Refusal{Rule: Conflict}
	for _, c := range conflicts {
		refusal.Tables = append(refusal.Tables, c.table)
		if c.why != nil {
			refusal.Details = append(refusal.Details, fmt.Sprintf("%s: %v", c.table, c.why))
		}
	}
	refusal.Problem = fmt.Sprintf(format, List(refusal.Tables))
	return refusal
}
