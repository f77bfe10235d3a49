package ledger

import (
	"fmt"
	"maps"
	"slices"
)

// Check returns the first rule that the plan breaks, and as warnings what the
// waived rules object to. It takes the head to be sound, and looks only at what
// the plan could disturb.
func (p *Plan) Check(waived ...Rule) (_ *Refusal, warnings []string) {
	for _, rule := range []struct {
		name  Rule
		check func() *Refusal
	}{
		{PublishedOnly, p.publishedOnly},
		{NeverAhead, p.neverAhead},
		{NoNewMismatch, p.noNewMismatch},
		{ReadersKeepWorking, p.brokenReaders},
	} {
		switch refusal := rule.check(); {
		case refusal == nil:
		case slices.Contains(waived, rule.name):
			warnings = append(warnings, refusal.Details...)
		default:
			return refusal, nil
		}
	}
	return nil, warnings
}

func (p *Plan) publishedOnly() *Refusal {
	if p.Head.Forked || p.opensDrafts {
		return nil
	}
	var drafts []string
	for table, v := range p.Moves {
		if isDraft(v) {
			drafts = append(drafts, table)
		}
	}
	// Discarding a draft in a conflict does not make the rest of its branch fit to merge.
	for table := range p.origins {
		if isDraft(p.Table(p.source, table)) {
			drafts = append(drafts, table)
		}
	}
	drafts = distinct(drafts)
	if len(drafts) == 0 {
		return nil
	}
	return refuse(PublishedOnly, drafts, "%s would come from a run that was never published", List(drafts))
}

// aheadTable is a table that rests on versions of other tables which its branch has not reached.
type aheadTable struct {
	table         string
	inputs, peers []string
}

func (p *Plan) ahead() []aheadTable {
	suspects, movedBack := map[string]bool{}, false
	seen := map[string]bool{}
	for table, v := range p.Moves {
		suspects[table] = true
		old := p.Before(table)
		if precedes(p, old, v) {
			continue
		}
		movedBack = true
		for _, reader := range p.ReadersOf(table) {
			suspects[reader] = true
		}
		// Whatever has a lost version among its peers was published with it, and so is among that version's.
		for _, lost := range since(p, v, old) {
			if !seen[lost.Peers] {
				seen[lost.Peers] = true
				for _, pin := range p.Peers(lost.Peers) {
					suspects[pin.Table] = true
				}
			}
		}
	}
	var found []aheadTable
	unreached := map[string][]string{}
	for _, table := range slices.Sorted(maps.Keys(suspects)) {
		v, old := p.After(table), p.Before(table)
		if v == nil {
			continue
		}
		if old == nil || movedBack {
			old = &Version{}
		}
		if l := p.aheadBy(v, old, unreached); len(l.inputs)+len(l.peers) > 0 {
			found = append(found, l)
		}
	}
	return found
}

// aheadBy checks what v rests on, apart from what it shares with sound, which is
// known to hold. unreached remembers the answer for each set of peers.
func (p *Plan) aheadBy(v, sound *Version, unreached map[string][]string) aheadTable {
	l := aheadTable{table: v.Table}
	held := map[string]bool{}
	for _, r := range sound.Reads {
		held[r.Version] = r.Ref == ""
	}
	for _, r := range v.Reads {
		if r.Ref == "" && !held[r.Version] && !precedes(p, p.Version(r.Version), p.After(r.Table)) {
			l.inputs = append(l.inputs, r.Table)
		}
	}
	if v.Peers == sound.Peers {
		return l
	}
	var known bool
	l.peers, known = unreached[v.Peers]
	if !known {
		for _, pin := range p.Peers(sound.Peers) {
			held[pin.Version] = true
		}
		for _, pin := range p.Peers(v.Peers) {
			if !held[pin.Version] && !precedes(p, p.Version(pin.Version), p.After(pin.Table)) {
				l.peers = append(l.peers, pin.Table)
			}
		}
		unreached[v.Peers] = l.peers
	}
	return l
}

func (l aheadTable) String() string {
	if len(l.inputs) > 0 {
		return fmt.Sprintf("%s was computed from a version of %s that the branch would not have", l.table, List(l.inputs))
	}
	return fmt.Sprintf("%s was published with a version of %s that the branch would not have", l.table, List(l.peers))
}

func (p *Plan) neverAhead() *Refusal {
	found := p.ahead()
	if len(found) == 0 {
		return nil
	}
	refusal := &Refusal{Rule: NeverAhead}
	for _, l := range found {
		refusal.Tables = append(refusal.Tables, l.table)
		refusal.Details = append(refusal.Details, l.String())
	}
	refusal.Problem = List(refusal.Tables) + " would be ahead of the rest of the branch"
	return refusal
}

func (p *Plan) noNewMismatch() *Refusal {
	refusal := &Refusal{Rule: NoNewMismatch}
	for _, table := range slices.Sorted(maps.Keys(p.origins)) {
		origin := p.origins[table]
		for _, side := range []Side{Source, Target} {
			output, _ := p.sides(table, side)
			if origin != side && origin != both || !output.Exists() {
				continue
			}
			for _, r := range output.Reads {
				if from := p.origins[r.Table]; r.Ref != "" || from == "" || from == side || from == origin {
					continue
				}
				beside, _ := p.sides(r.Table, side)
				if input := p.After(r.Table); !OnlyAppended(p, beside, input) && !OnlyAppended(p, p.Version(r.Version), input) {
					refusal.Tables = append(refusal.Tables, table)
					refusal.Details = append(refusal.Details, fmt.Sprintf("%s was computed on the %s side, and the other side has since replaced rows of its input %s", table, side, r.Table))
				}
			}
		}
	}
	refusal.Tables = distinct(refusal.Tables)
	if len(refusal.Tables) == 0 {
		return nil
	}
	refusal.Problem = List(refusal.Tables) + " would no longer match the rows it was computed from"
	return refusal
}

// brokenReaders returns the published tables whose inputs the plan leaves short
// of what they need, or nil. What was already broken at the head does not count.
func (p *Plan) brokenReaders() *Refusal {
	suspects := map[string]bool{}
	for table := range p.Moves {
		suspects[table] = true
		for _, reader := range p.ReadersOf(table) {
			suspects[reader] = true
		}
	}
	refusal := &Refusal{Rule: ReadersKeepWorking}
	for _, table := range slices.Sorted(maps.Keys(suspects)) {
		reader := p.After(table)
		if !reader.Exists() || reader.Draft {
			continue
		}
		rewritten := !Alike(p, reader, p.Before(table))
		for _, r := range reader.Reads {
			if _, moved := p.Moves[r.Table]; !moved && !rewritten {
				continue
			}
			for _, problem := range Shortfalls(p, r, p.After(r.Table)) {
				if rewritten || !slices.Contains(Shortfalls(p, r, p.Before(r.Table)), problem) {
					refusal.Tables = append(refusal.Tables, table)
					refusal.Details = append(refusal.Details, fmt.Sprintf("%s reads %s: %s", table, r.Table, problem))
				}
			}
		}
	}
	refusal.Tables = distinct(refusal.Tables)
	if len(refusal.Tables) == 0 {
		return nil
	}
	refusal.Problem = "this would break " + List(refusal.Tables)
	return refusal
}

// Shortfalls says how an input, which may be nil, fails what a read needs of it.
func Shortfalls(records Records, r Read, input *Version) []string {
	switch {
	case r.Ref != "" || r.Inherited:
		return nil
	case !input.Exists():
		return []string{"the table is gone"}
	case input.ID == r.Version:
		return nil
	}
	return distinct(records.Unmet(r.Needs, input))
}

// Audit checks, with no shortcut, the rules that hold of a commit on its own.
// tables must be all the names in it.
func Audit(r Records, c *Commit, tables []string) (faults []string) {
	p, drafts := NewPlan(r, c), 0
	unreached := map[string][]string{}
	for _, table := range tables {
		v := p.Before(table)
		if v.Draft {
			drafts++
		} else if p.readsDraft(v) {
			faults = append(faults, table+" is published but was computed from a draft")
		}
		if l := p.aheadBy(v, &Version{}, unreached); len(l.inputs)+len(l.peers) > 0 {
			faults = append(faults, table+" is ahead of "+List(distinct(slices.Concat(l.inputs, l.peers))))
		}
	}
	if drafts != c.Drafts || drafts > 0 && !c.Forked {
		faults = append(faults, fmt.Sprintf("it holds %d drafts that are not accounted for", drafts))
	}
	return faults
}
