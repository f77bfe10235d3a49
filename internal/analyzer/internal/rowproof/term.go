package rowproof

import (
	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/facts"
)

// Term is one value in a row.
type Term struct {
	// Type may be unknown at first. Set it only to what DuckDB gives the value.
	Type contract.Type
	id   int
	// value is the term itself, or the one that it is an exact cast of.
	value *Term
	// limits holds whatever the row is.
	limits *Formula
	// constant is set for a literal, and for a bound from a column's facts, which isLimit marks.
	constant *contract.Value
	isLimit  bool
}

// Terms makes the terms of one proof. Its zero value is ready for use.
type Terms struct {
	made  int
	byKey map[string]*Term
}

// maxTerms bounds the work of following one query.
const maxTerms = 200_000

// Exhausted reports whether the query is too large for anything to be proved.
func (ts *Terms) Exhausted() bool { return ts.made > maxTerms }

// Any gives a value of which only the type is known.
func (ts *Terms) Any(t contract.Type) *Term {
	ts.made++
	term := &Term{Type: t, id: ts.made}
	term.value = term
	return term
}

// Null gives a value that is null.
func (ts *Terms) Null(t contract.Type) *Term {
	term := ts.Any(t)
	term.limits = isNull(term)
	return term
}

// named gives one term for each key, and reports whether it is new.
func (ts *Terms) named(key string) (_ *Term, isNew bool) {
	if term := ts.byKey[key]; term != nil {
		ts.made++
		return term, false
	}
	if ts.byKey == nil {
		ts.byKey = map[string]*Term{}
	}
	ts.byKey[key] = ts.Any(contract.Type{})
	return ts.byKey[key], true
}

// Column gives a value of a column, within what is known of that.
func (ts *Terms) Column(known facts.Column) *Term {
	term := ts.Any(known.Type)
	term.limits = ts.within(term, known)
	return term
}

// within says that a term is a value of a column.
func (ts *Terms) within(term *Term, known facts.Column) *Formula {
	const mostListed = 64
	limit := func(value contract.Value) *Term {
		bound := ts.Any(known.Type)
		bound.constant, bound.isLimit = &value, true
		return bound
	}
	var values []*Formula
	if known.Values.Min != nil {
		values = append(values, upTo(limit(*known.Values.Min), term))
	}
	if known.Values.Max != nil {
		values = append(values, upTo(term, limit(*known.Values.Max)))
	}
	if known.Values.Closed && len(known.Values.Known) <= mostListed {
		var listed []*Formula
		for _, literal := range known.Values.Known {
			listed = append(listed, equal(term, limit(literal.Value)))
		}
		values = append(values, or(listed...))
	}
	switch {
	case known.Nulls == facts.NeverNull:
		return And(append(values, isPresent(term))...)
	case len(values) > 0:
		return or(isNull(term), And(values...))
	}
	return nil
}

// As gives a term cast to a type. Of a cast that may change a value, it knows only that a null stays null.
func (ts *Terms) As(term *Term, t contract.Type) *Term {
	if t.Known() && term.Type.Equal(t) {
		return term
	}
	cast := ts.Any(t)
	cast.limits = or(isNull(cast), isPresent(term))
	if isExact(term.Type) && isExact(t) && term.Type.Scale <= t.Scale {
		cast.value = term.value
	}
	return cast
}
