// Package rowproof shows that what is known of a row keeps a condition from being false. It knows
// nulls, the order of values, and that one expression of the same values has one value.
// It evaluates nothing, and gives up on the rest.
package rowproof

import "slices"

// Formula is a statement about one row, which is true or false and never null. Nil is always true.
type Formula struct {
	kind  kind
	parts []*Formula
	a, b  *Term
}

type kind uint8

const (
	all kind = iota
	some
	null
	notNull
	// These compare a with b. Of a null they say nothing, since it may stand anywhere in the order.
	below
	atMost
)

var never = &Formula{kind: some}

// And holds where all its parts do.
func And(parts ...*Formula) *Formula { return &Formula{kind: all, parts: parts} }

func or(parts ...*Formula) *Formula {
	if slices.Contains(parts, nil) {
		return nil
	}
	return &Formula{kind: some, parts: parts}
}

func not(f *Formula) *Formula {
	if f == nil {
		return never
	}
	opposite := &Formula{kind: [...]kind{all: some, some: all, null: notNull, notNull: null, below: atMost, atMost: below}[f.kind], a: f.a}
	if f.b != nil {
		opposite.a, opposite.b = f.b, f.a
	}
	for _, part := range f.parts {
		opposite.parts = append(opposite.parts, not(part))
	}
	return opposite
}

func isNull(t *Term) *Formula    { return &Formula{kind: null, a: t} }
func isPresent(t *Term) *Formula { return &Formula{kind: notNull, a: t} }
func less(a, b *Term) *Formula   { return &Formula{kind: below, a: a, b: b} }
func upTo(a, b *Term) *Formula   { return &Formula{kind: atMost, a: a, b: b} }
func equal(a, b *Term) *Formula  { return And(upTo(a, b), upTo(b, a)) }

// withLimits adds what is known of each term that a formula speaks of.
func withLimits(f *Formula) *Formula {
	whole, seen := And(f), map[*Term]bool{nil: true}
	var visit func(*Formula)
	visit = func(f *Formula) {
		if f == nil {
			return
		}
		for _, t := range [...]*Term{f.a, f.b} {
			if !seen[t] {
				seen[t], whole.parts = true, append(whole.parts, t.limits)
				visit(t.limits)
			}
		}
		for _, part := range f.parts {
			visit(part)
		}
	}
	visit(f)
	return whole
}
