package query

import (
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/source"
)

// relocate moves an inference's places from a unit's text to where that text is written.
// A fix is kept only where the file holds the very text, and so is a use, unless allUses is set.
func relocate(inference *facts.Inference, unit source.Unit, allUses bool) {
	if unit.IsFile() || unit.Pieces == nil {
		return
	}
	move := func(at *diag.Location) (exact bool) {
		if at.File == unit.Origin.File {
			*at, exact = unit.Locate(at.Span)
		}
		return exact
	}
	for i := range inference.Problems {
		d := &inference.Problems[i]
		move(&d.Location)
		for k := range d.Related {
			move(&d.Related[k].Location)
		}
		d.Fixes = keepIf(d.Fixes, func(fix *diag.Fix) bool {
			edits := len(fix.Edits)
			fix.Edits = keepIf(fix.Edits, func(edit *diag.Edit) bool { return move(&edit.Location) })
			return len(fix.Edits) == edits
		})
	}
	inference.Uses = keepIf(inference.Uses, func(use *facts.Use) bool {
		move(&use.Origin)
		if allUses {
			move(&use.Column.At)
		}
		return move(&use.At) || allUses
	})
	inference.Places = inference.Places.Moved(move)
	for i := range inference.Hazards {
		move(&inference.Hazards[i].At)
		move(&inference.Hazards[i].Cause.At)
		if !move(&inference.Hazards[i].Fix.Location) {
			inference.Hazards[i].Fix = diag.Edit{}
		}
	}
	for _, key := range inference.Keys {
		if key.Repeat != nil {
			move(&key.Repeat.At)
		}
	}
	for i := range inference.Scopes {
		move(&inference.Scopes[i].At)
	}
	for i := range inference.Steps {
		move(&inference.Steps[i].At)
	}
	if inference.Lost != nil {
		inference.Lost = new(*inference.Lost)
		move(&inference.Lost.At)
	}
	for i := range inference.Output.Columns {
		c := &inference.Output.Columns[i]
		move(&c.At)
		move(&c.Cause.At)
		if !move(&c.Expr) {
			c.Expr = diag.Location{}
		}
		c.Values = c.Values.Moved(func(at diag.Location) diag.Location {
			move(&at)
			return at
		})
	}
}

// keepIf copies the items that pass a test, which may change its copy.
func keepIf[T any](list []T, test func(*T) bool) (kept []T) {
	for _, item := range list {
		if test(&item) {
			kept = append(kept, item)
		}
	}
	return kept
}
