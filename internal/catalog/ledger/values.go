package ledger

import "slices"

// A run for several values of a parameter writes a table once for each. Every
// such draft stands for all of those writes, so the last is published like any other.

// fold restates a write that was built on its own run's draft as one write on that draft's base.
func (p *Plan) fold(w Write) Write {
	earlier := p.Version(w.Base)
	if !isDraft(earlier) || earlier.Run != w.Run {
		return w
	}
	w.Base = earlier.Base
	if !w.Kind.Incremental() {
		return w
	}
	// No one step gives these rows, so none may adopt them or count as unchanged.
	w.Fingerprint = ""
	w.ReadsItself = w.ReadsItself || earlier.ReadsItself
	// Each draft lists only its own key files, or the records would grow with the square of the values.
	scope := earlier.Scope
	scope.Keys = nil
	w.Scope = scope.With(w.Scope)
	if w.Kind == Append || earlier.Kind == Replace {
		w.Kind = earlier.Kind
	}
	if base := p.Version(w.Base); w.SameRows && (!base.Exists() || base.Content != earlier.Content) {
		w.SameRows, w.Content = false, earlier.Content
	}
	return w
}

// withAllKeys returns a draft with the key files of all the values that it stands for.
func (p *Plan) withAllKeys(draft *Version) Version {
	v := *draft
	if v.Kind != Upsert {
		return v
	}
	v.Scope.Keys = slices.Clone(v.Scope.Keys)
	for at := draft; len(at.Prev) > 0; {
		at = p.Version(at.Prev[0])
		if !at.Draft || at.Run == "" || at.Run != draft.Run {
			break
		}
		v.Scope.Keys = append(v.Scope.Keys, at.Scope.Keys...)
	}
	return v
}

// lastDraft returns the draft at tip that stands for this one too, or else id itself.
func (p *Plan) lastDraft(id string, tip *Commit) string {
	v := p.Version(id)
	if !isDraft(v) || v.Run == "" {
		return id
	}
	if last := p.Table(tip, v.Table); isDraft(last) && last.Run == v.Run {
		return last.ID
	}
	return id
}

// TakeOver plans, on a run's branch, to adopt the drafts that an earlier run made between two of its
// commits. The caller sees to it that their inputs have the same rows here.
func (p *Plan) TakeOver(from, to *Commit, run string) error {
	p.OpenDrafts()
	var drafts []*Version
	for _, table := range p.Changed(from, to) {
		v, head := p.withAllKeys(p.Table(to, table)), p.Before(table)
		base := LastPublished(p, head)
		if !Alike(p, p.Version(v.Base), base) {
			return refuse(Conflict, []string{table}, "another writer has changed %s", table)
		}
		if v.Base != idOf(base) { // The draft's files are those from before a compaction.
			v.Base, v.Scope.ByRow = base.ID, true
		}
		v.Run, v.Reads = run, slices.Clone(v.Reads)
		draft := p.add(v, head)
		p.move(table, draft)
		drafts = append(drafts, draft)
	}
	for _, v := range drafts {
		for i, r := range v.Reads {
			then, now := p.Version(r.Version), p.After(r.Table)
			if r.Ref == "" && now.Exists() && (then.Draft || then.Content == now.Content) {
				v.Reads[i].Version = now.ID
			}
		}
	}
	return nil
}
