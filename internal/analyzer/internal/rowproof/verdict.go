package rowproof

import (
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/rowcheck"
	"github.com/lakepact/lakepact/parsers/sql"
)

// Case is one way in which a row can come about.
type Case struct {
	// Columns has a term for each column, or nil where nothing is known.
	Columns []*Term
	Known   *Formula
}

// Verdicts judges a contract's checks on an output, each of whose rows is one of the cases. The facts of its columns
// count too, so that with no case they are all that is known.
func (ts *Terms) Verdicts(declared contract.Contract, output facts.Table, cases []Case) []facts.CheckVerdict {
	if len(cases) == 0 {
		cases = []Case{{Columns: make([]*Term, len(output.Columns))}}
	}
	verdicts := make([]facts.CheckVerdict, len(declared.Checks))
	for i, check := range declared.Checks {
		s := &search{links: map[*Formula]link{}}
		mayBreak := func(c Case) bool {
			known := And(c.Known)
			broken := ts.breaks(check, output.Names(), func(at int) *Term {
				term, limits := ts.stored(c.Columns[at], output.Columns[at], declared)
				known.parts = append(known.parts, limits)
				return term
			})
			return broken == nil || ts.Exhausted() || s.isPossible(assumed{}, []*Formula{withLimits(And(append(broken, known)...))})
		}
		verdicts[i] = facts.CheckVerdict{Name: check.Name, Proved: !slices.ContainsFunc(cases, mayBreak)}
	}
	return verdicts
}

// stored gives an output's value as the table's type holds it, and what its column's facts say of it.
func (ts *Terms) stored(term *Term, made facts.Column, declared contract.Contract) (*Term, *Formula) {
	if term == nil || term.Type.Known() && !term.Type.Equal(made.Type) {
		term = ts.Any(made.Type)
	}
	term.Type = made.Type
	t, _ := made.Type.Stored()
	if name, fault := rowcheck.Column(sql.Ident{Text: made.Name}, declared.Names()); fault == nil {
		if column, _ := declared.Column(name); column.Type.Kind != contract.Any {
			t = column.Type
		}
	}
	cast := ts.As(term, t)
	return cast, And(ts.within(term, made), ts.within(cast, facts.Column{Nulls: made.Nulls}))
}

// Keeps holds for a row of a table that has these checks.
func (ts *Terms) Keeps(checks []contract.Check, names []string, columns []*Term) *Formula {
	known := And()
	for _, check := range checks {
		if broken := ts.breaks(check, names, func(at int) *Term { return columns[at] }); broken != nil {
			known.parts = append(known.parts, not(broken[0]), not(broken[1]))
		}
	}
	return known
}

// breaks says in two ways that a check is false: of the condition as a whole, which serves where its parts
// are not understood, and of those parts. It is nil for a check that is not valid.
func (ts *Terms) breaks(check contract.Check, columns []string, termAt func(int) *Term) []*Formula {
	condition, fault := rowcheck.Parse(check.Condition)
	if fault != nil {
		return nil
	}
	names, fault := condition.Columns(columns)
	if fault != nil {
		return nil
	}
	terms := make([]*Term, len(names))
	for i, name := range names {
		terms[i] = termAt(slices.Index(columns, name))
	}
	r := Reader{Terms: ts, Lookup: func(e *sql.Expr) *Term {
		if e.Class != sql.Column {
			return nil
		}
		return ts.Field(terms[slices.IndexFunc(names, func(name string) bool { return sql.SameName(name, e.Path[0].Text) })], e.Path[1:])
	}}
	whole := r.hasTruth(ts.applied("check "+check.Condition, false, terms...), false)
	if condition.Root == nil {
		return []*Formula{whole, whole}
	}
	return []*Formula{whole, r.is(condition.Root, false)}
}
