package ledger

import (
	"errors"
	"slices"
)

// Revert plans to point tables back at their versions in another commit.
func (p *Plan) Revert(tables []string, to *Commit) {
	for _, table := range tables {
		p.move(table, p.Table(to, table))
	}
}

// Cascade also takes back to a commit every table that is in the way of the plan.
func (p *Plan) Cascade(to *Commit) {
	take := func(table string) bool {
		v := p.Table(to, table)
		if idOf(v) == idOf(p.After(table)) {
			return false
		}
		if _, moved := p.Moves[table]; !moved {
			p.Carried = append(p.Carried, table)
		}
		p.move(table, v)
		return true
	}
	for moving := true; moving; {
		moving = false
		for _, a := range p.ahead() {
			if take(a.table) {
				moving = true
				continue
			}
			// The table is where it should be, so what it rests on must come too.
			for _, other := range slices.Concat(a.inputs, a.peers) {
				moving = take(other) || moving
			}
		}
	}
	slices.Sort(p.Carried)
}

// Undo plans to take back what one commit changed. A table that has not moved
// since points back; one that the commit appended to loses those rows.
func (p *Plan) Undo(c *Commit, files Rewriter) error {
	parent := p.Commit(c.Parents[0])
	var conflicts []conflict
	var later []string
	for _, table := range p.Changed(parent, c) {
		before, after, head := p.Table(parent, table), p.Table(c, table), p.Before(table)
		appended := OnlyAppended(p, before, after) || !before.Exists() && after.Exists() && Original(p, after).onlyAdds()
		switch {
		case idOf(head) == idOf(after), idOf(head) == idOf(before):
			p.move(table, before)
		case Alike(p, before, after), Alike(p, before, head):
		case Alike(p, after, head):
			p.move(table, before)
		case !head.Exists() || !precedes(p, after, head):
			conflicts = append(conflicts, conflict{table, errors.New("the branch does not hold that write")})
		case !appended:
			conflicts = append(conflicts, conflict{table, errors.New("only an append can be taken out from under later writes")})
		default:
			later = append(later, table)
		}
	}
	for _, table := range later {
		if err := p.undoAppend(p.Table(parent, table), p.Table(c, table), files); err != nil {
			conflicts = append(conflicts, conflict{table, err})
		}
	}
	return refuseConflicts("%s changed again after that commit", conflicts)
}

func (p *Plan) undoAppend(before, after *Version, files Rewriter) error {
	head := p.Before(after.Table)
	laterWrites := withoutCompactions(since(p, after, head))
	if slices.ContainsFunc(laterWrites, func(v *Version) bool { return v.Kind == Replace || v.Kind == Drop }) {
		return errors.New("its rows were replaced since")
	}
	var earlier Version
	if before.Exists() {
		earlier = *before
	} else {
		before = nil
	}
	written, later := p.withScopeSince(before, after), p.withScopeSince(after, head)
	// Rows that may have moved are found by their values, so equal rows of another write would be taken for them.
	byRow := written.Scope.ByRow || later.Scope.ByRow
	if byRow && !p.stillHolds(head, before, after) {
		return errors.New("that write has already been taken out, by a revert or by --prefer")
	}
	data, err := files.Undo(before, written, later)
	if err != nil {
		return err
	}
	// What the head inherited from the undone write alone goes with its rows.
	var reads []Read
	for _, r := range head.Reads {
		same := func(other Read) bool { return other.Version == r.Version && !other.Inherited }
		usedLater := slices.ContainsFunc(laterWrites, func(v *Version) bool { return slices.ContainsFunc(v.Reads, same) })
		if usedLater || !slices.ContainsFunc(after.Reads, same) {
			reads = append(reads, r)
		}
	}
	peers := head.Peers
	if peers != "" && after.Peers != earlier.Peers {
		undone := map[Pin]bool{}
		for _, pin := range p.Peers(after.Peers) {
			undone[pin] = true
		}
		kept := slices.DeleteFunc(slices.Clone(p.Peers(peers)), func(pin Pin) bool { return undone[pin] })
		peers = p.addPeers(p.newest(append(kept, p.Peers(earlier.Peers)...)))
	}
	p.move(head.Table, p.add(Version{
		Table: head.Table, Kind: Undone, Data: data, Base: head.ID, Reads: p.joinReads(reads, earlier.Reads), Peers: peers,
		Draft: head.Draft, Unvalidated: head.Unvalidated, Project: head.Project, Model: head.Model, Undoes: idsOf(since(p, before, after)),
	}, head))
	return nil
}

// stillHolds reports whether the writes from before to after count in head.
func (p *Plan) stillHolds(head, before, after *Version) bool {
	writes := idsOf(withoutCompactions(sinceBy(accepted, p, before, after)))
	undoesOne := func(v *Version) bool {
		return slices.ContainsFunc(v.Undoes, func(id string) bool { return slices.Contains(writes, id) })
	}
	return reaches(p, head, after, accepted) && !slices.ContainsFunc(sinceBy(accepted, p, after, head), undoesOne)
}
