package facts

import (
	"slices"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
)

// Declared is what the Enum or the Range of a table's column allows. It is never changed.
type Declared struct {
	Column contract.ColumnRef
	Values Values
}

// Where returns what is left of a column of type t for which "column op list" holds.
// With =, it equals one of the list, and with <> none. With <, <=, > or >=, the list has one value.
func (v Values) Where(t contract.Type, op string, list ...Literal) Values {
	switch op {
	case "=":
		return v.Among(t, list...)
	case "<>":
		return v.Except(t, list...)
	}
	return v.Bounded(t, op, list[0].Value)
}

// Excludes reports whether a contract is the reason that no value passes "column op value".
// A value that only an earlier filter has ruled out is not excluded, since people test for those on purpose.
func (v Values) Excludes(t contract.Type, op string, value contract.Value) bool {
	if v.Declared == nil || op == "=" && slices.Contains(v.Declared.Values.Known, Literal{Value: value}) {
		return false
	}
	return v.Declared.Values.Where(t, op, Literal{Value: value}).isEmpty() && v.Where(t, op, Literal{Value: value}).isEmpty()
}

// IsGuard reports whether an excluded comparison is one that careful code makes anyway:
// a test for zero before a division, or for a value past the very bound that the contract states.
func (v Values) IsGuard(t contract.Type, value contract.Value) bool {
	order, isNumber := contract.Compare(t, value, contract.Int(0))
	return isNumber && order == 0 && !v.Declared.Values.Closed || !v.Excludes(t, "=", value)
}

var relations = map[string]string{"<": "below ", "<=": "at most ", ">": "above ", ">=": "at least "}

// Exclusion is the hazard of "column op written" at a place, where written is a value as the code spells it.
func (d *Declared) Exclusion(at diag.Location, op, written string) Hazard {
	kind, constraint := OutsideRange, contract.Constraint{Kind: contract.Range, Min: d.Values.Min, Max: d.Values.Max}
	if d.Values.Closed {
		kind, constraint = OutsideEnum, contract.Constraint{Kind: contract.Enum}
		for _, known := range d.Values.Known {
			constraint.Values = append(constraint.Values, known.Value)
		}
	}
	return Hazard{
		Kind: kind, At: at, Subject: relations[op] + written, Column: d.Column.Column,
		Cause: Cause{Message: "it is declared " + constraint.Abridged(), Input: d.Column},
	}
}

// Texts lists the values of an Enum of strings.
func (d *Declared) Texts() (texts []string) {
	for _, known := range d.Values.Known {
		if known.Value.Kind == contract.TextValue {
			texts = append(texts, known.Value.Text)
		}
	}
	return texts
}

// Suggesting adds the candidate that a string was most likely meant to be. inside is the
// text between the string's quotes, and is zero if the fix should not write there.
func (h Hazard) Suggesting(text string, candidates []string, inside diag.Location) Hazard {
	h.Nearest = diag.Nearest(text, candidates)
	// These would need an escape in some kind of string.
	if h.Nearest != "" && inside.File != "" && !strings.ContainsAny(h.Nearest, "\\\"'{}\r\n") {
		h.Fix = diag.Edit{Location: inside, Text: h.Nearest}
	}
	return h
}
