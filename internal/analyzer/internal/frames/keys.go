package frames

import (
	"maps"
	"slices"

	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/grain"
	"github.com/lakepact/lakepact/internal/pipeline"
)

// keying is what is known of the keys of some Rows. New Rows know none, so an operation that makes them loses
// every key unless it uses a function that says what it does to them. It grows as formulas are met, and what it
// says of one never changes, so a branch has nothing to take back.
type keying struct {
	known *grain.Rows
	ids   map[*formula]grain.ID
	// repeats are the declared keys that the query which made these rows can repeat.
	repeats []repeatedKey
}

type repeatedKey struct {
	columns []*formula
	cause   *facts.Cause
}

func (k *keying) bind(f *formula, id grain.ID) {
	if k.ids == nil {
		k.ids = map[*formula]grain.ID{}
	}
	if f != nil && id != 0 {
		k.ids[f] = id
	}
}

func (k *keying) idOf(f *formula) grain.ID {
	if id, met := k.ids[f]; met || f == nil {
		return id
	}
	id := grain.NewID()
	k.bind(f, id)
	switch {
	case f.constant:
		k.known = k.known.Computed(id)
	case f.converts != nil:
		source := k.idOf(f.converts)
		k.known = k.known.Converted(id, source)
	default:
		reads, picked := k.idsOf(f.reads), k.idOf(f.picked)
		k.known = k.known.Varying(id, reads...).Guessed(id, reads...)
		if picked != 0 {
			k.known = k.known.Guessed(picked, id)
		}
	}
	return id
}

func (k *keying) idsOf(formulas []*formula) []grain.ID {
	ids := make([]grain.ID, len(formulas))
	for i, f := range formulas {
		ids[i] = k.idOf(f)
	}
	return ids
}

func (k *keying) columnIDs(columns []*Column) []grain.ID {
	ids := make([]grain.ID, len(columns))
	for i, c := range columns {
		ids[i] = k.idOf(c.formula)
	}
	return ids
}

// number makes the formula of a column that numbers the rows of each partition.
func (k *keying) number(partition []*formula) *formula {
	f, id, ids := unknownFormula(), grain.NewID(), k.idsOf(partition)
	k.bind(f, id)
	k.known = k.known.Ranked(id, ids...)
	return f
}

// grain gives what is known of the rows of s and of all its columns. Any other formula must have been met before.
func (s *Shape) grain() *grain.Rows {
	var required []grain.ID
	for _, c := range slices.Concat(s.Columns, s.Index) {
		id := s.Rows.idOf(c.formula)
		if c.Nulls == facts.NeverNull {
			required = append(required, id)
		}
	}
	return s.Rows.known.Present(required...)
}

// next gives new rows in which the formulas of r keep their meaning.
func (r *Rows) next(known *grain.Rows) *Rows {
	return &Rows{keying: keying{known: known, ids: maps.Clone(r.ids)}}
}

func (s *Shape) subset(known *grain.Rows) *Shape {
	t := s.Subset()
	t.Rows.keying = s.Rows.next(known).keying
	return t
}

// Realigned gives the rows of s, with their keys, as rows that no earlier series lines up with.
func (s *Shape) Realigned() *Rows { return &Rows{keying: s.Reordered().Rows.keying} }

// WithoutKeys is s where its rows may have been copied or added to, and series still line up with them.
func (s *Shape) WithoutKeys() *Shape {
	forget := func(c *Column) *Column { return c.withFormula(newColumnFormula(c.Name)) }
	t := s.MapColumns(forget)
	if s.Index != nil {
		t.Index = MapColumns(s.Index, forget)
	}
	return t.Unbounded()
}

// Unbounded is s where it may have several rows, even if it had at most one.
func (s *Shape) Unbounded() *Shape {
	if !s.Rows.known.IsUnique() {
		return s
	}
	t := s.Clone()
	t.Rows = &Rows{Within: s.Rows}
	return t
}

func (c *Call) cause() grain.Cause { return grain.Cause{What: "this " + c.Title(), At: c.At} }

// load gives s the keys of a table with its columns.
func (s *Shape) load(name string, table facts.Table, query grain.Cause) {
	known, ids := grain.LoadResult(pipeline.Bare(name), table, query)
	s.Rows.known = known
	for i, c := range s.Columns {
		s.Rows.bind(c.formula, ids[i])
	}
}

// keys gives the grain of s, and a verdict on each declared key.
func (s *Shape) keys(declared [][]string) (facts.Grain, []facts.KeyVerdict) {
	// Libraries differ on which floats are the same, and on the nulls inside nested values.
	ids := s.Rows.columnIDs(MapColumns(s.Columns, func(c *Column) *Column {
		if kind := c.Type.Kind; kind.IsFloat() || kind.IsNested() {
			return c.Blurred()
		}
		return c
	}))
	found, verdicts := s.grain().Conclude(s.table(), ids, declared, func(a, b string) bool { return a == b })
	for i, verdict := range verdicts {
		for _, repeat := range s.Rows.repeats {
			if slices.Equal(repeat.columns, s.formulasNamed(verdict.Columns)) {
				verdicts[i].Repeat = repeat.cause
			}
		}
	}
	return found, verdicts
}

// formulasNamed returns nil unless all the columns are there.
func (s *Shape) formulasNamed(names []string) (all []*formula) {
	for _, name := range names {
		if !s.Has(name) {
			return nil
		}
		all = append(all, s.Column(name).formula)
	}
	return all
}

// keyedTable is s as a query reads it.
func (in *Interpreter) keyedTable(s *Shape) facts.Table {
	table := s.table()
	if in.Grain {
		table.Grain, _ = s.keys(nil)
	}
	return table
}

// eitherKeys gives s, which has new rows and the columns that a and b share, the keys that hold for both.
func (s *Shape) eitherKeys(a, b *Shape) {
	columns := slices.Concat(s.Columns, s.Index)
	branch := func(from *Shape) grain.Branch {
		own := MapColumns(s.Columns, func(c *Column) *Column { return from.Column(c.Name) })
		ids := from.Rows.columnIDs(slices.Concat(own, s.Index))
		return grain.Branch{Rows: from.grain(), Columns: ids}
	}
	ids := make([]grain.ID, len(columns))
	for i, c := range columns {
		if s.Rows.ids[c.formula] == 0 {
			s.Rows.bind(c.formula, grain.NewID())
		}
		ids[i] = s.Rows.ids[c.formula]
	}
	s.Rows.known = grain.Either(branch(a), branch(b), ids)
}
