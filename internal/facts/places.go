package facts

import (
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
)

// Places is what an editor shows of some code besides the uses of its columns. Broken code has them too.
type Places struct {
	Relations   []Relation
	Expressions []Expression
	Members     []Member
	// Alike has the sets of columns that the code pairs by their name without writing it, as when it stacks frames.
	Alike [][]Tie
	// Draft is a query's output as far as its text can be read.
	Draft Table
}

// Relation is a CTE, or an item of a FROM clause that has an alias.
type Relation struct {
	Name string
	// At is the name where it is given, and Whole the definition around it.
	At, Whole diag.Location
	IsCTE     bool
	// Of is what an alias stands for, if that has a name.
	Of    string
	Table Table
	// Mentions are the other places that name it.
	Mentions []diag.Location
	// Doubt is a place that may name it too, and Shown one where the name may reach the result. Either may be zero.
	Doubt, Shown diag.Location
}

// Expression is what a piece of code gives: a Table if it stands for several columns, and otherwise a Column.
type Expression struct {
	At diag.Location
	// Word is the part of At that belongs to no other code, or all of it.
	Word   diag.Location
	Column Column
	Table  *Table
}

// Member is a place that names a field of a struct. Its Output is set if the field gives a column its name.
type Member struct {
	Use
	Struct contract.Type
}

// Plus adds the places of more code.
func (p Places) Plus(more Places) Places {
	p.Relations, p.Expressions = slices.Concat(p.Relations, more.Relations), slices.Concat(p.Expressions, more.Expressions)
	p.Members, p.Alike = slices.Concat(p.Members, more.Members), slices.Concat(p.Alike, more.Alike)
	return p
}

// Moved gives the places in another text. move reports whether that text holds the very code,
// and what it does not hold is left out, except that a relation keeps a doubt for it.
func (p Places) Moved(move func(*diag.Location) (exact bool)) (moved Places) {
	for _, r := range p.Relations {
		written := r.Mentions
		r.Mentions = nil
		move(&r.Whole)
		move(&r.Doubt)
		move(&r.Shown)
		for _, at := range written {
			if move(&at) {
				r.Mentions = append(r.Mentions, at)
			} else {
				r.Doubt = at
			}
		}
		if move(&r.At) {
			moved.Relations = append(moved.Relations, r)
		}
	}
	for _, e := range p.Expressions {
		isWritten := move(&e.Word)
		// An expression may hold code from elsewhere, as long as its own text starts it.
		start := diag.Span{Start: e.At.Start, End: e.At.Start + 1}.In(e.At.File)
		move(&e.At)
		if isWritten || move(&start) {
			moved.Expressions = append(moved.Expressions, e)
		}
	}
	for _, m := range p.Members {
		move(&m.Column.At)
		if move(&m.At) {
			moved.Members = append(moved.Members, m)
		}
	}
	for _, ties := range p.Alike {
		ties = slices.Clone(ties)
		for i := range ties {
			move(&ties[i].Origin)
		}
		moved.Alike = append(moved.Alike, ties)
	}
	moved.Draft = p.Draft
	moved.Draft.Columns = slices.Clone(p.Draft.Columns)
	for i := range moved.Draft.Columns {
		move(&moved.Draft.Columns[i].At)
	}
	return moved
}
