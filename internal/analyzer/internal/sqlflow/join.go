package sqlflow

import (
	"slices"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/parsers/sql"
)

// joining is a join whose two sides have been followed.
type joining struct {
	*sql.From
	left, right rows
	// keys are the pairs of columns that USING or NATURAL compares.
	keys [][2]*column
}

func (f *flow) join(item *sql.From, outer *scope) rows {
	j := joining{From: item}
	first := f.born
	j.left = f.from(item.Left, outer)
	middle := f.born
	j.right = f.from(item.Right, &scope{dialect: f.dialect, outer: outer, rows: j.left, placement: placement{lateral: true}})
	if f.spend(len(j.left.columns)/8 + len(j.right.columns)) {
		return rows{open: true}
	}
	kind := item.Join
	switch {
	case item.Match == sql.ByPosition:
		kind = sql.Full
	case kind == sql.Left && j.right.nonEmpty && item.On != nil && item.On.Op == sql.Boolean && item.On.Name == "true":
		kind = sql.Inner
	case item.Match == sql.Natural && (j.left.isOpen() || j.right.isOpen()):
		kind = sql.OtherJoin
	}
	f.pairKeys(&j)
	if !f.dialect.spellsKeysAlike(&j) {
		kind = sql.OtherJoin
	}
	last, mark := f.born, len(f.trail)
	f.checkSharedKeys(&j)
	f.match(&j, outer)
	f.checkJoin(&j)
	f.keepJoin(&j)

	// What the condition proves holds only on the sides whose rows must pass it.
	switch kind {
	case sql.Inner, sql.Semi:
		f.keepBorn(mark, first, last)
	case sql.Left:
		f.keepBorn(mark, middle, last)
	case sql.Right:
		f.keepBorn(mark, first, middle)
	default:
		f.undo(mark)
	}
	out := f.joined(&j, kind)
	f.joinGrain(&j, kind, outer, &out)
	out.isCorrelated, out.isOneRow = j.left.isCorrelated || j.right.isCorrelated, false
	return out
}

func (r *rows) isOpen() bool { return r.open || r.find("") != nil }

func (f *flow) pairKeys(j *joining) {
	names := j.Using
	if j.Match == sql.Natural {
		for _, c := range j.left.columns {
			if c.name != "" && j.right.find(c.name) != nil {
				names = append(names, sql.Ident{Text: c.name})
			}
		}
	}
	for _, name := range names {
		j.keys = append(j.keys, [2]*column{f.key(&j.left, name), f.key(&j.right, name)})
	}
}

// key finds the column that USING names on one side.
func (f *flow) key(side *rows, written sql.Ident) *column {
	s, name, at := &scope{dialect: f.dialect, rows: *side}, written.Text, written.Span
	if c := s.visible(name); c != nil {
		f.declineIf(s.isAmbiguous(name))
		c.markRead()
		if !at.IsZero() {
			f.noteUse(at, c, false)
		}
		return c
	}
	if !side.isOpen() && !at.IsZero() {
		f.missing(written, side.tables, nil, diag.Edit{})
	}
	c := f.newColumn(name, unknown)
	if side.open {
		side.columns = append(side.columns, c)
	}
	return c
}

// match narrows both sides to the rows that find a partner.
func (f *flow) match(j *joining, outer *scope) {
	for i, pair := range j.keys {
		if j.Match != sql.AsOf || i < len(j.keys)-1 {
			f.noteEqual(pair[0], pair[1])
		}
		for _, c := range pair {
			f.doubtRelated(c)
			f.notNull(c)
			f.loosen(c)
		}
	}
	if j.On != nil {
		f.filter(j.On, &scope{dialect: f.dialect, outer: outer, rows: beside(j.left, j.right), clause: inOn, placement: placement{outerJoin: j.Join != sql.Inner}})
	}
}

// beside puts two sides' columns next to each other.
func beside(left, right rows) rows {
	out := rows{tables: slices.Concat(left.tables, right.tables), open: left.open || right.open, placed: left.placed}
	out.columns = slices.Concat(left.columns, right.columns)
	out.shared.columns = slices.Concat(left.shared.columns, right.shared.columns)
	if !left.open {
		out.placed = len(left.columns) + right.placed
	}
	return out
}

func (f *flow) joined(j *joining, kind sql.Join) rows {
	switch kind {
	case sql.Semi, sql.Anti:
		j.left.nonEmpty = false
		var keys []*column
		for _, pair := range j.keys {
			keys = append(keys, pair[0])
		}
		f.keysFirst(j, &j.left, keys)
		return j.left
	case sql.Inner, sql.Left, sql.Right, sql.Full:
	default:
		return f.unknownJoin(j)
	}
	out := beside(j.left, j.right)
	out.nonEmpty = kind == sql.Left && j.left.nonEmpty || j.Match == sql.Cross && j.left.nonEmpty && j.right.nonEmpty
	for i, pair := range j.keys {
		// The last key of an ASOF join is only the nearest, not an equal.
		if kind == sql.Inner && (j.Match != sql.AsOf || i < len(j.keys)-1) {
			both := derived(pair[0].unqualified(), pair[1].unqualified())
			both.Copy = pair[0].unqualified().Copy && pair[1].unqualified().Copy
			pair[0].partner = both
		}
		f.share(&out, pair[0], pair[1], kind)
	}
	f.keysFirst(j, &out, out.shared.columns[max(0, len(out.shared.columns)-len(j.keys)):])
	cause := f.cause(j.Span, "this "+kind.String()+" JOIN may find no match")
	cause.OneSide = kind == sql.Full && j.Match != sql.ByPosition
	if j.Match == sql.ByPosition {
		cause.Message = "this POSITIONAL JOIN fills the shorter side with nulls"
	}
	if kind == sql.Left || kind == sql.Full {
		f.noteUnmatched(f.pad(j.right, cause), j)
	}
	if kind == sql.Right || kind == sql.Full {
		f.noteUnmatched(f.pad(j.left, cause), j)
	}
	return out
}

func (f *flow) unknownJoin(j *joining) rows {
	f.lose(j.Span, "this join")
	out := beside(j.left, j.right)
	for _, t := range out.tables {
		f.readAll(relation{columns: t.columns, starred: t.starred})
		t.columnSet, t.open = columnSet{}, true
	}
	return rows{tables: out.tables, open: true}
}

// share replaces a pair of keys with the one column that stands for both, in the left one's place.
func (f *flow) share(out *rows, left, right *column, kind sql.Join) {
	var shared *column
	switch kind {
	case sql.Right:
		shared = right
	case sql.Full:
		either := facts.Either(left.unqualified(), right.unqualified())
		shared = f.newColumn(left.name, &either)
		shared.naming = left.naming
		if left.exact.Type.Is(right.exact.Type) {
			shared.exact = left.exact
		}
	default:
		shared = left
	}
	shared = f.sharedKey(shared, left, right)
	if i := slices.Index(out.columns, left); i >= 0 {
		at := slices.Index(out.columns, right)
		out.columns[i] = shared
		if at >= 0 {
			out.columns = slices.Delete(out.columns, at, at+1)
		}
		if at >= 0 && at < out.placed {
			out.placed--
		}
	}
	out.shared.columns = slices.DeleteFunc(out.shared.columns, func(c *column) bool { return c == left || c == right })
	out.shared.columns = append(out.shared.columns, shared)
}

// pad lets one side of an outer join be all nulls.
func (f *flow) pad(side rows, cause facts.Cause) *column {
	pad := f.newColumn("", withNulls(neverNull, facts.MaybeNull, cause))
	add := func(columns []*column) {
		f.spend(len(columns))
		for _, c := range columns {
			if len(c.pads) == 0 || c.pads[len(c.pads)-1] != pad {
				c.pads = append(c.pads, pad)
			}
		}
	}
	add(side.columns)
	for _, t := range side.tables {
		add(t.columns)
	}
	return pad
}
