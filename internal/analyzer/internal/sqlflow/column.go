package sqlflow

import (
	"slices"
	"strconv"

	"github.com/lakepact/lakepact/internal/analyzer/internal/sqltypes"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/grain"
	"github.com/lakepact/lakepact/parsers/sql"
)

// Facts are shared between columns and never changed, only replaced.
var (
	unknown   = &facts.Column{Infinite: true, InnerNull: true}
	neverNull = &facts.Column{Nulls: facts.NeverNull, Traced: true}
)

// column is a column of a relation, or of a table in a FROM clause. A condition
// narrows it by replacing its facts through the trail.
type column struct {
	// name is "" where DuckDB names the column after its expression.
	name string
	// exact is DuckDB's type. It is a constant only as an item of the select list that made it.
	exact sqltypes.Value
	// facts hold for the rows that no pad fills in.
	facts *facts.Column
	// pads are the outer joins and grouping sets that can put a null here. A pad
	// is itself a column, shared by all that it fills, whose facts say whether it still can.
	pads   []*column
	rollup *column
	// unmatched are the rows of outer joins in which it is null, besides those of its pads.
	unmatched []*unmatched
	born      int
	table     *table
	// carried is the column of the relation before, if this one was made from it.
	carried *column
	// partner is the other side's key in an inner join with USING, which the bare name stands for too.
	partner *facts.Column

	// input and index are set for an input's column that only stars have carried here.
	input *input
	index int
	// item made the column, and is castable if a cast around it would change the column's type.
	item     *sql.Expr
	castable bool
	// written is where it is made, if that is more than item.
	written diag.Span
	naming  *naming
	// id stands for its values in its relation's grain, and numbers marks a row_number().
	id      grain.ID
	numbers bool
}

// value is what is known of the column now, pads included.
func (c *column) value() *facts.Column {
	v := c.facts
	for _, pad := range slices.Backward(c.pads) {
		if pad.facts.Nulls == facts.MaybeNull {
			return withNulls(v, facts.MaybeNull, pad.facts.Cause)
		}
		if pad.facts.Nulls == facts.NullsUnknown && isNeverNull(v) {
			v = withNulls(v, facts.NullsUnknown, pad.facts.Cause)
		}
	}
	return v
}

// unqualified is the value of the column under its bare name, or in a bare star.
func (c *column) unqualified() *facts.Column {
	if c.partner == nil {
		return c.value()
	}
	v := *c.value()
	v.DependOn(c.partner)
	v.Copy = v.Copy && c.partner.Copy
	return &v
}

func (c *column) markRead() {
	if c.input != nil {
		c.input.read[c.index] = true
	}
}

func withNulls(v *facts.Column, nulls facts.Nulls, cause facts.Cause) *facts.Column {
	changed := *v
	changed.Nulls, changed.Cause = nulls, cause
	return &changed
}

func withValues(v *facts.Column, values facts.Values) *facts.Column {
	changed := *v
	changed.Values = values
	return &changed
}

func (f *flow) newColumn(name string, v *facts.Column) *column {
	f.born++
	return &column{name: name, facts: v, born: f.born}
}

// carry returns c as a column of the next relation.
func (f *flow) carry(c *column) *column {
	next := f.newColumn(c.name, c.value())
	next.input, next.index, next.item, next.castable, next.naming = c.input, c.index, c.item, c.castable, c.naming
	next.id, next.numbers, next.unmatched = c.id, c.numbers, c.nullIn()
	next.carried = c
	next.exact, next.written = sqltypes.Column(c.exact.Type), c.written
	if !c.exact.IsSettled() {
		next.exact.Type = nil
	}
	return next
}

// relation is the result of a query.
type relation struct {
	columns []*column
	// open means that there are other columns, somewhere after the first placed ones.
	open   bool
	placed int
	// nonEmpty means that there is always a row.
	nonEmpty bool
	// starred are the inputs whose new columns a star would pick up.
	starred []*input
	grain   *grain.Rows
}

func (r *relation) add(c *column) { r.columns = append(r.columns, c) }

// reopen notes that unknown columns come next.
func (r *relation) reopen() {
	if !r.open {
		r.open, r.placed = true, len(r.columns)
	}
}

// positioned returns the columns whose position is known.
func (r *relation) positioned() []*column {
	if r.open {
		return r.columns[:r.placed]
	}
	return r.columns
}

// readAll notes that every column of r matters, even those that nothing names.
func (f *flow) readAll(r relation) {
	for _, c := range r.columns {
		c.markRead()
	}
	for _, in := range r.starred {
		in.readAll = true
	}
}

// instance copies r for use as a table, under its aliases, with names made unique as DuckDB does.
func (f *flow) instance(r relation, aliases []sql.Ident) relation {
	f.declineIf(len(aliases) > len(r.columns))
	if f.spend(len(r.columns)) {
		return relation{open: true}
	}
	source, known := r.columns, len(r.positioned())
	r.columns = make([]*column, 0, len(source))
	for i, c := range source {
		c = f.carry(c)
		switch {
		case i < known && i < len(aliases):
			c.markRead()
			c.name = aliases[i].Text
			f.defineName(c, aliases[i])
		case i >= known && len(aliases) > known:
			continue
		case i >= known:
			// One of the unknown columns before it may have its name.
			c.markRead()
			c.facts = unknown
		}
		r.add(c)
	}
	if r.open && len(aliases) > known {
		for _, alias := range aliases[known:] {
			c := f.newColumn(alias.Text, unknown)
			f.defineName(c, alias)
			r.add(c)
		}
		r.placed = len(aliases)
	}
	if f.dialect == nil {
		renameRepeats(r.columns)
	}
	return r
}

func renameRepeats(columns []*column) {
	if !hasRepeats(columns) {
		return
	}
	repeats := make(map[string]int, len(columns))
	for _, c := range columns {
		name := c.name
		for key := sql.Fold(name); name != "" && repeats[key] > 0; key = sql.Fold(c.name) {
			c.name, c.naming = name+"_"+strconv.Itoa(repeats[key]), nil
			repeats[key]++
			name = c.name
		}
		repeats[sql.Fold(c.name)] = 1
	}
}

// hasRepeats spares a short list the cost of a map. It is true of every long one.
func hasRepeats(columns []*column) bool {
	const few = 24
	for i, c := range columns {
		if i == few || (&columnSet{columns: columns[:i]}).find(c.name) != nil {
			return true
		}
	}
	return false
}

// columnSet finds columns by name, through an index once there are many.
type columnSet struct {
	columns []*column
	index   map[string]*column
	indexed int
}

// find returns the first column of this name, or nil.
func (s *columnSet) find(name string) *column {
	const few = 48
	if len(s.columns) <= few {
		for _, c := range s.columns {
			if sql.SameName(c.name, name) {
				return c
			}
		}
		return nil
	}
	if s.index == nil {
		s.index = make(map[string]*column, len(s.columns))
	}
	for _, c := range s.columns[s.indexed:] {
		if key := sql.Fold(c.name); s.index[key] == nil {
			s.index[key] = c
		}
	}
	s.indexed = len(s.columns)
	return s.index[sql.Fold(name)]
}
