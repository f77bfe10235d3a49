// Package source holds the text that the checker reads, and the way back from it to the text that people edit.
package source

import (
	"sort"

	"github.com/lakepact/lakepact/internal/diag"
)

// Language is what a model's code is written in. Several kinds of file may share one.
type Language uint8

// The languages. Data is that of a files: entry, which has no code.
const (
	Data Language = iota
	SQL
	Python
)

// MatchesAnyCase reports whether the language takes "Total" and "total" for one name.
func (l Language) MatchesAnyCase() bool { return l == SQL }

// Unit is a text to check, such as a file, a filter inside a query, or a string that Python code puts together.
type Unit struct {
	Text string
	// Pieces say where the parts of Text come from, in order.
	Pieces []Piece
	// Origin stands for any part that no piece covers.
	Origin diag.Location
}

// Piece is a stretch of a unit's text, and the place that it comes from.
type Piece struct {
	Span    diag.Span
	Written diag.Location
	// Exact means that the file holds this very text there, so that an edit can be made in it.
	Exact bool
}

// File is the unit of a file that is read as it is written.
func File(path, text string) Unit { return Written(text, diag.Span{End: len(text)}.In(path), true) }

// Written is a text that comes from one place, which holds it byte for byte if exact is set.
func Written(text string, at diag.Location, exact bool) Unit {
	return Unit{Text: text, Pieces: []Piece{{diag.Span{End: len(text)}, at, exact}}, Origin: at}
}

// Between gives the unit inside two texts that no file holds.
func (u Unit) Between(before, after string) Unit {
	return Unit{Text: before, Origin: u.Origin}.Plus(u).Plus(Unit{Text: after})
}

// Plus gives the unit followed by another.
func (u Unit) Plus(next Unit) Unit {
	joined := Unit{Text: u.Text + next.Text, Origin: u.Origin, Pieces: append(make([]Piece, 0, len(u.Pieces)+len(next.Pieces)), u.Pieces...)}
	for _, piece := range next.Pieces {
		piece.Span = piece.Span.Shift(len(u.Text))
		joined.Pieces = append(joined.Pieces, piece)
	}
	return joined
}

// IsFile reports whether each offset in the text is the same offset in its file.
func (u Unit) IsFile() bool {
	return len(u.Pieces) == 1 && u.Pieces[0].Exact && u.Pieces[0].Written.Start == 0 && u.Pieces[0].Span == diag.Span{End: len(u.Text)}
}

// Locate gives the place that a span of the text comes from, and whether that place holds just this text.
func (u Unit) Locate(span diag.Span) (at diag.Location, exact bool) {
	// A span that ends where one piece meets the next belongs to the first, unless it starts there too.
	first := sort.Search(len(u.Pieces), func(i int) bool { return u.Pieces[i].Span.End > span.Start })
	last := sort.Search(len(u.Pieces), func(i int) bool { return u.Pieces[i].Span.End >= span.End })
	first = min(first, last)
	if last == len(u.Pieces) || u.Pieces[first].Span.Start > span.Start || u.Pieces[last].Span.Start > span.End {
		return u.Origin, false
	}
	from, to := u.Pieces[first], u.Pieces[last]
	at = diag.Span{Start: from.Written.Start, End: to.Written.End}.In(from.Written.File)
	if from.Exact {
		at.Start += span.Start - from.Span.Start
	}
	if to.Exact {
		at.End -= to.Span.End - span.End
	}
	if to.Written.File != at.File || at.End < at.Start {
		return from.Written, false
	}
	return at, first == last && from.Exact
}
