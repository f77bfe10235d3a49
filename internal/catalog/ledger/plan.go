package ledger

import (
	"maps"
	"slices"
)

// Plan is the effect of one operation on one head. As Records, it shows the
// stored history together with what the operation adds.
type Plan struct {
	Records
	Head *Commit
	// Carrier, if set, lets a compaction outlast a write that did not know of it.
	Carrier Carrier
	// Moves gives each changed table's next version; nil removes the name.
	Moves map[string]*Version
	// Versions and PeerSets are the new records, by id.
	Versions map[string]*Version
	PeerSets map[string][]Pin

	// Merged is the second parent, if there is one.
	Merged *Commit
	// FastForward is set when the branch moves to Merged and no commit is made.
	FastForward bool
	// Squashed is set when a fork is merged without its history.
	Squashed bool
	// Replayed lists the tables that keep the rows of two writers, Preferred the
	// conflicts settled for one side, and Carried the tables that had to follow others.
	Replayed, Preferred, Carried []string
	// Discarded says what the side that was not preferred loses.
	Discarded []Loss

	opensDrafts bool
	source      *Commit
	origins     map[string]Side
	unions      map[[2]string]string
}

// NewPlan starts a plan that changes nothing.
func NewPlan(r Records, head *Commit) *Plan {
	return &Plan{
		Records: r, Head: head,
		Moves: map[string]*Version{}, Versions: map[string]*Version{}, PeerSets: map[string][]Pin{},
		unions: map[[2]string]string{},
	}
}

// Version returns a new or stored version.
func (p *Plan) Version(id string) *Version {
	if v, ok := p.Versions[id]; ok {
		return v
	}
	return p.Records.Version(id)
}

// Peers returns a new or stored set of peers.
func (p *Plan) Peers(id string) []Pin {
	if pins, ok := p.PeerSets[id]; ok {
		return pins
	}
	return p.Records.Peers(id)
}

// Before returns a table's version at the head.
func (p *Plan) Before(table string) *Version { return p.Table(p.Head, table) }

// After returns a table's version once the plan is carried out.
func (p *Plan) After(table string) *Version {
	if v, ok := p.Moves[table]; ok {
		return v
	}
	return p.Before(table)
}

// Moved returns the names of the changed tables, sorted.
func (p *Plan) Moved() []string { return slices.Sorted(maps.Keys(p.Moves)) }

// Empty reports whether the branch stays where it is.
func (p *Plan) Empty() bool { return len(p.Moves) == 0 && p.Merged == nil }

// Next returns the commit that records the plan, short of its id, table map and description.
func (p *Plan) Next() *Commit {
	c := &Commit{Parents: []string{p.Head.ID}, Depth: p.Head.Depth + 1, Drafts: p.Head.Drafts, Forked: p.Head.Forked}
	if p.Merged != nil {
		c.Parents = append(c.Parents, p.Merged.ID)
		c.Depth = max(c.Depth, p.Merged.Depth+1)
		c.Forked = c.Forked || p.Merged.Forked
	}
	for table, v := range p.Moves {
		if isDraft(p.Before(table)) {
			c.Drafts--
		}
		if isDraft(v) {
			c.Drafts++
		}
	}
	c.Forked = c.Forked || c.Drafts > 0
	return c
}

func isDraft(v *Version) bool { return v != nil && v.Draft }

func (p *Plan) move(table string, v *Version) {
	if idOf(v) == idOf(p.Before(table)) {
		delete(p.Moves, table)
	} else {
		p.Moves[table] = v
	}
}

// add records a copy of v, under a new id, as the successor of prev.
func (p *Plan) add(v Version, prev ...*Version) *Version {
	v.ID, v.Prev, v.Depth = p.NewID(), nil, 1
	for _, u := range prev {
		if u != nil {
			v.Prev = append(v.Prev, u.ID)
			v.Depth = max(v.Depth, u.Depth+1)
		}
	}
	if v.Content == "" {
		v.Content = v.ID
	}
	p.Versions[v.ID] = &v
	return &v
}

func (p *Plan) addPeers(pins []Pin) string {
	id := p.NewID()
	p.PeerSets[id] = pins
	return id
}

// makePeers makes new versions each other's peers, beside those they inherited.
func (p *Plan) makePeers(versions []*Version) {
	if len(versions) < 2 {
		return
	}
	pins := make([]Pin, len(versions))
	for i, v := range versions {
		pins[i] = Pin{v.Table, v.ID}
	}
	together := p.addPeers(pins)
	for _, v := range versions {
		v.Peers = p.joinPeers(together, v.Peers)
	}
}

// joinPeers returns a set with the newest version of each table in two sets.
// Where neither version precedes the other, both stay.
func (p *Plan) joinPeers(a, b string) string {
	if a == "" || a == b {
		return b
	}
	if id, ok := p.unions[[2]string{a, b}]; ok {
		return id
	}
	id := a
	if pins := p.newest(slices.Concat(p.Peers(a), p.Peers(b))); !slices.Equal(pins, p.Peers(a)) {
		id = p.addPeers(pins)
	}
	p.unions[[2]string{a, b}] = id
	return id
}

// newest drops repeats, and the pins that another of the same table follows.
func (p *Plan) newest(pins []Pin) []Pin {
	byTable := map[string][]string{}
	for _, pin := range pins {
		byTable[pin.Table] = append(byTable[pin.Table], pin.Version)
	}
	var kept []Pin
	seen := map[Pin]bool{}
	for _, pin := range pins {
		followed := slices.ContainsFunc(byTable[pin.Table], func(other string) bool {
			return other != pin.Version && precedes(p, p.Version(pin.Version), p.Version(other))
		})
		if !followed && !seen[pin] {
			kept = append(kept, pin)
		}
		seen[pin] = true
	}
	return kept
}

// joinReads returns one read for each newest input of latest and earlier. Only
// latest still has needs. Reads from other refs are not inherited.
func (p *Plan) joinReads(latest, earlier []Read) []Read {
	var reads []Read
	var pins []Pin
	needs, direct := map[string][]Need{}, map[string]bool{}
	for _, r := range latest {
		if r.Ref != "" {
			reads = append(reads, r)
			continue
		}
		pins = append(pins, Pin{r.Table, r.Version})
		needs[r.Table] = joinNeeds(needs[r.Table], r.Needs)
		direct[r.Table] = direct[r.Table] || !r.Inherited
	}
	for _, r := range earlier {
		if r.Ref == "" {
			pins = append(pins, Pin{r.Table, r.Version})
		}
	}
	for _, pin := range p.newest(pins) {
		reads = append(reads, Read{Table: pin.Table, Version: pin.Version, Needs: needs[pin.Table], Inherited: !direct[pin.Table]})
	}
	return reads
}
