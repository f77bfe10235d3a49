package ledger

import (
	"slices"
	"strconv"
)

// The small scope has a source, a parent computed from it, and a child computed from that.
const (
	src = iota
	parent
	child
)

var tableNames = []string{"source", "parent", "child"}

// memory is Records in slices, so that a search can step back by cutting them short.
type memory struct {
	versions []*Version
	peers    [][]Pin
	commits  []*Commit
	tables   [][3]*Version
	// data is what the table files would hold. A version's Metadata is an index into it.
	data []data
}

func index(id string) int {
	i, _ := strconv.Atoi(id)
	return i
}

func (m *memory) Version(id string) *Version {
	if id == "" {
		return nil
	}
	return m.versions[index(id)]
}

func (m *memory) Peers(id string) []Pin {
	if id == "" {
		return nil
	}
	return m.peers[index(id)]
}

func (m *memory) Commit(id string) *Commit { return m.commits[index(id)] }

func (m *memory) Table(c *Commit, name string) *Version {
	return m.tables[index(c.ID)][slices.Index(tableNames, name)]
}

func (m *memory) Changed(a, b *Commit) (names []string) {
	for _, table := range []int{child, parent, src} {
		if m.tables[index(a.ID)][table] != m.tables[index(b.ID)][table] {
			names = append(names, tableNames[table])
		}
	}
	return names
}

func (*memory) ReadersOf(table string) []string {
	next := slices.Index(tableNames, table) + 1
	return tableNames[next:min(next+1, len(tableNames))]
}

// Unmet takes a version's Schema to be the name of its only column.
func (*memory) Unmet(needs []Need, v *Version) []string {
	if len(needs) > 0 && needs[0].Column.Name != v.Schema {
		return []string{"the column is missing"}
	}
	return nil
}

func (m *memory) NewID() string {
	m.versions, m.peers = append(m.versions, nil), append(m.peers, nil)
	return strconv.Itoa(len(m.versions) - 1)
}

// save stores a plan as the catalog would, and returns the new head.
func (m *memory) save(p *Plan) *Commit {
	if p.Empty() {
		return p.Head
	}
	if p.FastForward {
		return p.Merged
	}
	for id, v := range p.Versions {
		m.versions[index(id)] = v
	}
	for id, pins := range p.PeerSets {
		m.peers[index(id)] = pins
	}
	next, tables := p.Next(), m.tables[index(p.Head.ID)]
	next.ID = strconv.Itoa(len(m.commits))
	for name, v := range p.Moves {
		tables[slices.Index(tableNames, name)] = v
	}
	m.commits, m.tables = append(m.commits, next), append(m.tables, tables)
	return next
}
