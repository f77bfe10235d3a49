package sqlflow

import (
	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/parsers/sql"
)

// doubtRelatedTo calls doubtRelated for each column that a condition reads.
func (f *flow) doubtRelatedTo(condition *sql.Expr, s *scope) {
	var present *sql.Expr
	walk(condition, func(e *sql.Expr) bool {
		if e.Op == sql.IsNotNull || e.Op == sql.IsNull {
			present = e.Args[0]
		}
		if e.Class != sql.Column {
			return true
		}
		m := s.resolve(e.Path)
		// Any test but that of the whole value for null may look inside it.
		if c := m.column; c != nil && c.facts.Values.Inside != nil && (e != present || m.part < len(e.Path)-1) {
			f.loosen(c)
		}
		switch {
		case m.column == nil:
		case m.alias:
			for _, t := range m.scope.tables {
				f.doubtMadeWith(m.column, t)
			}
		default:
			f.doubtRelated(m.column)
		}
		return !f.spend(1)
	})
}

// doubtRelated withdraws the evidence about the columns that a subquery made together
// with tested, since a condition on the one may narrow the others too.
func (f *flow) doubtRelated(tested *column) {
	if tested.table != nil && !tested.table.stored {
		f.doubtMadeWith(tested, tested.table)
	}
}

func (f *flow) doubtMadeWith(tested *column, t *table) {
	var related []*column
	for _, source := range tested.facts.Sources {
		related = append(related, t.madeFrom(source)...)
	}
	// Constants tell the rows of VALUES, or the branches of a UNION, apart.
	if len(tested.facts.Sources) == 0 && len(tested.facts.Values.Known) > 1 {
		related = t.columns
	}
	if f.spend(len(related) / 8) {
		return
	}
	for _, c := range related {
		v := c.facts
		if c == tested {
			continue
		}
		if v.Values.Limited() || v.Values.HasEvidence() {
			f.loosen(c)
		}
		// Two copies may come from two sides of a join, which notNull tells by their causes.
		copies := t == tested.table && v.Copy && tested.facts.Copy
		if v.Nulls == facts.MaybeNull && !copies {
			f.set(c, withNulls(c.facts, facts.NullsUnknown, maybeRuledOut(v.Cause)))
		}
	}
}

// madeFrom returns the table's columns that have this source.
func (t *table) madeFrom(source contract.ColumnRef) []*column {
	if t.bySource == nil {
		t.bySource = map[contract.ColumnRef][]*column{}
		for _, c := range t.columns {
			for _, ref := range c.facts.Sources {
				t.bySource[ref] = append(t.bySource[ref], c)
			}
		}
	}
	return t.bySource[source]
}

func maybeRuledOut(cause facts.Cause) facts.Cause {
	return facts.Cause{At: cause.At, Message: "a later condition may or may not rule out the null that comes from here"}
}
