package ledger

import (
	"errors"
	"slices"

	"github.com/lakepact/lakepact/internal/writemode"
)

// A compaction changes no row, so to the rules a side that only compacted a table has not changed it.
// Where the other side has, the result follows both, so that a later merge finds it on either side.

// Original returns v or, for a compaction, the version that it stands for.
func Original(r Records, v *Version) *Version {
	for v != nil && v.Compacted {
		v = r.Version(v.Base)
	}
	return v
}

// Alike reports whether only compactions tell two versions apart.
func Alike(r Records, u, w *Version) bool { return idOf(Original(r, u)) == idOf(Original(r, w)) }

// standingFor returns a version that is base with other files.
func standingFor(base *Version, data Data) Version {
	v := *base
	v.Base, v.Compacted, v.ReadsItself, v.Expired, v.Imported, v.Undoes = base.ID, true, false, false, nil, nil
	if base.Exists() {
		v.Kind, v.Data, v.Keeps, v.Scope = Append, data, []string{base.ID}, writemode.Scope{ByRow: true}
	}
	return v
}

// Compact plans to give the table of base other files with the same rows. If it has moved
// on and the compaction cannot be carried over, or if it is a draft, it is left as it is.
func (p *Plan) Compact(base *Version, data Data) {
	head := p.Before(base.Table)
	if !head.Exists() || head.Draft {
		return
	}
	if head.ID != base.ID {
		var err error
		if data, err = p.carry(base, &Version{Table: base.Table, Data: data}, head); err != nil {
			return
		}
	}
	p.move(base.Table, p.add(standingFor(head, data), head))
}

var errNotCarried = errors.New("the compaction cannot be carried over")

func (p *Plan) carry(base, compacted, head *Version) (Data, error) {
	if p.Carrier == nil || !base.Exists() || base.Expired || !head.Exists() || base.Metadata == compacted.Metadata {
		return Data{}, errNotCarried
	}
	return p.Carrier.CarryCompaction(base, compacted, head)
}

// passCompaction returns what a table becomes where one side changed it since base, and the other at most compacted it.
func (p *Plan) passCompaction(base, changed, compacted *Version) *Version {
	if precedes(p, compacted, changed) || !precedes(p, Original(p, compacted), changed) { // In the latter case it was reverted.
		return changed
	}
	data := changed.Data
	if Alike(p, base, compacted) {
		if carried, err := p.carry(base, compacted, changed); err == nil {
			data = carried
		}
	}
	return p.add(standingFor(changed, data), changed, compacted)
}

// joinCompactions merges a table whose sides are alike. It takes the later one's files, or else the target's.
func (p *Plan) joinCompactions(source, target *Version) {
	if precedes(p, target, source) {
		p.move(source.Table, source)
	} else {
		p.move(target.Table, p.passCompaction(nil, target, source))
	}
}

// withoutCompactions returns the versions that are writes of their own.
func withoutCompactions(versions []*Version) []*Version {
	return slices.DeleteFunc(slices.Clone(versions), func(v *Version) bool { return v.Compacted })
}
