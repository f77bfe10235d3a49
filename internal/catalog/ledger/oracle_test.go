package ledger

import (
	"errors"
	"strconv"
	"strings"
)

// set is a set of writes, each numbered by its place in memory.data.
type set uint64

func only(write int) set            { return 1 << write }
func (s set) covers(other set) bool { return s&other == other }

// data is a table's rows and where they came from. The oracle judges a branch by
// this alone, and never by a version record.
type data struct {
	// rows holds the writes whose rows are in the table, and past all that it ever held.
	rows, past set
	// removed holds the writes whose rows an upsert or a delete took out.
	removed set
	// input holds the rows that it was computed from.
	input set
	// run is the write of the parent in the full run that made it, if one did.
	run set
	// column is the name of its column, and wants that of the column it read.
	column, wants string
}

func (m *memory) store(d data) Data {
	m.data = append(m.data, d)
	return Data{Metadata: strconv.Itoa(len(m.data) - 1), Schema: d.column}
}

func (m *memory) dataOf(v *Version) data {
	if !v.Exists() {
		return data{}
	}
	rows, _, _ := strings.Cut(v.Metadata, compactedMark)
	return m.data[index(rows)]
}

func (m *memory) dataAt(c *Commit) (all [3]data) {
	for table, v := range m.tables[index(c.ID)] {
		all[table] = m.dataOf(v)
	}
	return all
}

func (m *memory) Replay(base, source, target *Version) (Data, error) {
	d := m.dataOf(target)
	added := m.dataOf(source).rows &^ m.dataOf(base).rows
	if d.rows&added != 0 {
		panic("a replay would add the same rows twice")
	}
	removed := m.dataOf(base).rows &^ m.dataOf(source).rows
	if !d.rows.covers(removed) {
		return Data{}, errors.New("both removed the same rows")
	}
	d.removed |= m.dataOf(source).removed
	d.rows, d.past = d.rows&^removed|added, d.past|m.dataOf(source).past
	return m.store(d), nil
}

func (m *memory) Undo(before, after, head *Version) (Data, error) {
	d := m.dataOf(head)
	added := m.dataOf(after).rows &^ m.dataOf(before).rows
	if !d.rows.covers(added) {
		return Data{}, errors.New("the rows are gone")
	}
	d.rows &^= added
	return m.store(d), nil
}

// notePreferences records that a side which lost a conflict is in the table's past.
func (m *memory) notePreferences(p *Plan) {
	for _, v := range p.Versions {
		if v.Kind == Chosen && v.Base == v.Prev[0] {
			d := m.dataOf(v)
			for _, id := range v.Prev {
				d.past |= m.dataOf(p.Version(id)).past
			}
			v.Data = m.store(d)
		}
	}
}

// The inconsistent states.
const (
	unpublishedRows = "rows of an unpublished run"
	halfARun        = "half of a run"
	mismatch        = "a merge put an output beside other rows than it was computed from"
	drift           = "a reader lost its column"
)

// judge looks at a branch that is no run's and no fork of one.
func judge(now [3]data, published set) string {
	p, c := now[parent], now[child]
	switch {
	case !published.covers(p.rows | c.rows):
		return unpublishedRows
	case !now[src].past.covers(p.input), !p.past.covers(c.input):
		return halfARun
	case p.run != 0 && p.run != c.run:
		return halfARun
	}
	return ""
}

// judgeMerge looks at outputs that one side changed and that matched their input there.
func judgeMerge(source, target, now [3]data) string {
	for output := parent; output <= child; output++ {
		for _, sides := range [][2][3]data{{source, target}, {target, source}} {
			from, other, d := sides[0], sides[1], now[output]
			if d.rows == from[output].rows && d.rows != other[output].rows &&
				from[output-1].rows.covers(d.input) && !now[output-1].rows.covers(d.input) {
				return mismatch
			}
		}
	}
	return ""
}

func readable(tables [3]data) bool {
	return tables[child].rows == 0 || tables[child].wants == tables[parent].column
}
