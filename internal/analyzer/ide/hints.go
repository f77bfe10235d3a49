package ide

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/source"
)

// A frame's hint names this many columns, and no hint's type is longer than hintType.
const (
	hintColumns = 4
	hintType    = 48
)

// Hint is text to show at an offset.
type Hint struct {
	Offset int
	Label  string
}

// Hints gives the inferred types within a span: of a query's columns, of the
// columns that Python names anew, and the columns of each frame that it assigns.
func (w Workspace) Hints(ctx context.Context, file string, within diag.Span) (hints []Hint) {
	s, ok := w.document(file)
	if !ok {
		return nil
	}
	for _, model := range slices.Concat(s.project.Models(s.path), s.project.Functions(s.path)) {
		if model.Language == source.SQL {
			hints = append(hints, s.queryHints(s.outputOf(ctx, model))...)
		} else if model.Whole.Start <= within.End && within.Start <= model.Whole.End {
			hints = append(hints, s.frameHints(s.project.Detail(ctx, model))...)
		}
	}
	hints = slices.DeleteFunc(hints, func(hint Hint) bool { return !within.Contains(hint.Offset) })
	slices.SortStableFunc(hints, func(a, b Hint) int { return cmp.Compare(a.Offset, b.Offset) })
	return slices.CompactFunc(hints, func(a, b Hint) bool { return a.Offset == b.Offset })
}

func typeHint(offset int, column facts.Column) Hint {
	return Hint{offset, ": " + shortened(typeText(column), hintType)}
}

// queryHints leaves out a star, which makes several columns at one place.
func (s document) queryHints(output facts.Table) (hints []Hint) {
	made := map[int]int{}
	for _, column := range output.Columns {
		made[column.At.End]++
	}
	for _, column := range output.Columns {
		if column.At.File == s.path && made[column.At.End] == 1 && column.Type.Kind != contract.Unknown {
			hints = append(hints, typeHint(column.At.End, column))
		}
	}
	return hints
}

func (s document) frameHints(detail facts.Inference) (hints []Hint) {
	for _, use := range detail.Uses {
		if use.Defines && use.At.File == s.path && use.Column.Type.Kind != contract.Unknown {
			rest := s.text[use.At.End:]
			hints = append(hints, typeHint(len(s.text)-len(strings.TrimLeft(rest, `"'`)), use.Column))
		}
	}
	for _, variable := range detail.Variables {
		names := variable.Table.Names()
		if !variable.Assigned || variable.At.File != s.path || len(names) == 0 {
			continue
		}
		if more := len(names) - hintColumns; more > 1 {
			names = append(names[:hintColumns], fmt.Sprintf("+%d", more))
		}
		if variable.Table.Open {
			names = append(names, "…")
		}
		hints = append(hints, Hint{variable.At.End, ": [" + strings.Join(names, ", ") + "]"})
	}
	return hints
}
