package ledger

import (
	"errors"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/lakepact/lakepact/internal/writemode"
)

// Side is a side of a merge.
type Side string

// The sides of a merge.
const (
	Source Side = "source"
	Target Side = "target"
	both   Side = "both"
)

var errNoBase = errors.New("the sides have no one common version of it")

// Merge plans to bring source into the head. Conflicts are replayed where
// replay is given and can do it, and otherwise go to the preferred side, if any.
func (p *Plan) Merge(source *Commit, prefer Side, replay Rewriter) error {
	bases := MergeBases(p, source, p.Head)
	if len(bases) == 1 && bases[0].ID == source.ID {
		return nil
	}
	p.source, p.origins = source, map[string]Side{}
	p.Squashed = source.Forked && !p.Head.Forked
	if !p.Squashed {
		p.Merged = source
		p.FastForward = !source.Forked && len(bases) == 1 && bases[0].ID == p.Head.ID
	}
	var conflicts []conflict
	for _, table := range p.Changed(p.Head, source) {
		s, t := p.Table(source, table), p.Before(table)
		base, agreed := p.baseOf(table, bases)
		// A squashed merge leaves no common ancestor behind, so the versions must show what it already brought.
		within := func(u, w *Version) bool {
			return p.Squashed && precedes(p, Original(p, base), u) && precedes(p, Original(p, u), w)
		}
		switch {
		case p.FastForward && Alike(p, s, t):
			p.move(table, s)
		case Alike(p, s, t):
			p.joinCompactions(s, t)
		case p.FastForward:
			p.origins[table] = Source
			p.move(table, s)
		case agreed && (Alike(p, base, t) || within(t, s)):
			p.origins[table] = Source
			p.move(table, p.passCompaction(base, s, t))
		case agreed && (Alike(p, base, s) || within(s, t)):
			p.origins[table] = Target
			p.move(table, p.passCompaction(base, t, s))
		case !s.Exists() && !t.Exists(), s.Exists() && t.Exists() && s.Metadata == t.Metadata:
			p.choose(table, Target)
			p.origins[table] = both
		case replay == nil:
			conflicts = append(conflicts, conflict{table, nil})
		case !agreed:
			conflicts = append(conflicts, conflict{table, errNoBase})
		default:
			p.origins[table] = both
			base, err := p.replayBase(base, s, t)
			if err == nil && (p.readItself(base, s) || p.readItself(base, t)) {
				err = errReadsItself
			}
			if err == nil {
				err = p.replay(base, s, t, replay)
			}
			if err != nil {
				conflicts = append(conflicts, conflict{table, err})
			}
		}
	}
	if prefer == "" {
		return refuseConflicts("both sides changed %s", conflicts)
	}
	for _, c := range conflicts {
		p.choose(c.table, prefer)
		p.Preferred = append(p.Preferred, c.table)
	}
	p.carryPeers(prefer)
	for _, table := range distinct(slices.Concat(p.Preferred, p.Carried)) {
		p.noteLoss(table, prefer)
	}
	// Outputs that were chosen together can be taken back only together.
	var outputs []*Version
	for _, table := range slices.Concat(p.Preferred, p.Carried) {
		if s, t := p.sides(table, Source); s != nil && s.Peers != "" || t != nil && t.Peers != "" {
			outputs = append(outputs, p.Moves[table])
		}
	}
	p.makePeers(outputs)
	return nil
}

// readItself reports whether one side has written rows since base that depend on the table's earlier rows.
func (p *Plan) readItself(base, side *Version) bool {
	return slices.ContainsFunc(since(p, base, side), func(v *Version) bool {
		if before := p.Version(v.Base); before != nil && before.Content == v.Content {
			return false
		}
		return v.ReadsItself || slices.ContainsFunc(v.Reads, func(r Read) bool { return r.Table == v.Table })
	})
}

// Loss is what one table gives up when a merge takes it from the other side.
type Loss struct {
	Table string `json:"table"`
	// Writes counts the losing side's writes that the other side lacks.
	Writes int `json:"writes"`
	// RowsBefore is the losing side's number of rows, and RowsAfter the winning side's.
	RowsBefore int64 `json:"rows_before"`
	RowsAfter  int64 `json:"rows_after"`
	// Versions are those writes, newest first.
	Versions []*Version `json:"-"`
}

func (l Loss) String() string {
	return fmt.Sprintf("%s lost, and %s in place of %s", english.Plural(l.Writes, "write", ""), english.Plural(int(l.RowsAfter), "row", ""), humanize.Comma(l.RowsBefore))
}

func (p *Plan) noteLoss(table string, side Side) {
	winner, loser := p.sides(table, side)
	lost := withoutCompactions(sinceBy(accepted, p, winner, loser))
	p.Discarded = append(p.Discarded, Loss{Table: table, Writes: len(lost), RowsBefore: loser.RowCount(), RowsAfter: winner.RowCount(), Versions: lost})
}

// ReplayBases returns the earlier versions that merging two commits with replay would read, and the tables that both sides created.
func ReplayBases(r Records, a, b *Commit) (needed []*Version, created []string) {
	p, bases := NewPlan(r, a), MergeBases(r, a, b)
	for _, table := range r.Changed(a, b) {
		s, t := r.Table(a, table), r.Table(b, table)
		base, _ := p.baseOf(table, bases)
		if idOf(base) == idOf(s) || idOf(base) == idOf(t) {
			continue
		}
		base, _ = p.replayBase(base, s, t)
		switch {
		case p.replayable(base, s) != nil || p.replayable(base, t) != nil:
		case base.Exists():
			needed = append(needed, base)
		default:
			created = append(created, table)
		}
	}
	return needed, created
}

// replayBase returns the version to replay from. It is later than the merge
// base's if a squash or a revert has already carried rows from side to side.
func (p *Plan) replayBase(base, source, target *Version) (*Version, error) {
	if base := Original(p, base); !precedes(p, base, source) || !precedes(p, base, target) {
		return nil, errReverted
	}
	common := versionWalk(p, replaced).common(idOf(source), idOf(target))
	// A compaction that both sides have is of no account beside a later write that both have.
	for i := len(common) - 1; i >= 0; i-- {
		v := p.Version(common[i])
		if v.Compacted && slices.ContainsFunc(common, func(id string) bool { return id != v.ID && precedes(p, Original(p, v), p.Version(id)) }) {
			common = slices.Delete(common, i, i+1)
		}
	}
	switch len(common) {
	case 0:
		return nil, nil
	case 1:
		return p.Version(common[0]), nil
	}
	return nil, errNoBase
}

// baseOf returns a table's version in the merge bases, and whether they agree on it.
func (p *Plan) baseOf(table string, bases []*Commit) (base *Version, agreed bool) {
	for i, c := range bases {
		v := p.Table(c, table)
		if i > 0 && !Alike(p, v, base) {
			return nil, false
		}
		base = v
	}
	return base, true
}

// sides returns a table's version on one side of the merge, and on the other.
func (p *Plan) sides(table string, side Side) (this, other *Version) {
	if side == Source {
		return p.Table(p.source, table), p.Before(table)
	}
	return p.Before(table), p.Table(p.source, table)
}

// choose gives a table one side's rows, in a version that follows both sides.
func (p *Plan) choose(table string, side Side) {
	winner, loser := p.sides(table, side)
	v := Version{Table: table, Kind: Drop, Base: idOf(winner)}
	if winner.Exists() {
		v = *winner
		v.Kind, v.Base, v.Keeps, v.Compacted, v.Scope = Chosen, winner.ID, []string{winner.ID}, false, writemode.Scope{}
	}
	p.origins[table] = side
	p.move(table, p.add(v, winner, loser))
}

// carryPeers keeps runs whole: where a conflict discards one output of a run,
// the preferred side also decides the tables that still hold the others.
func (p *Plan) carryPeers(side Side) {
	for todo := slices.Clone(p.Preferred); len(todo) > 0; todo = todo[1:] {
		winner, loser := p.sides(todo[0], side)
		for _, lost := range withoutCompactions(sinceBy(accepted, p, winner, loser)) {
			for _, pin := range p.Peers(lost.Peers) {
				if p.mustFollow(pin, lost, side) {
					p.choose(pin.Table, side)
					p.Replayed = slices.DeleteFunc(p.Replayed, func(table string) bool { return table == pin.Table })
					p.Carried = append(p.Carried, pin.Table)
					todo = append(todo, pin.Table)
				}
			}
		}
	}
	slices.Sort(p.Carried)
}

// mustFollow reports whether the merge would keep an output whose peer it has discarded.
func (p *Plan) mustFollow(peer Pin, lost *Version, side Side) bool {
	switch origin := p.origins[peer.Table]; {
	case origin == "" || origin == side:
		return false
	case origin == both && !(lost.Kind.Incremental() && slices.Contains(p.Replayed, peer.Table)):
		// Beside replayed rows, a table that each run replaces is only stale. Discarded appends would never come back.
		return false
	}
	output := p.Version(peer.Version)
	kept, other := p.sides(peer.Table, side)
	return reaches(p, other, output, builtOn) && !reaches(p, kept, output, accepted)
}
