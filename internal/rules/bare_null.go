package rules

import (
	"fmt"
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/pipeline"
)

// withBareNull adds to a finding about types that one of its columns is a bare NULL, since
// such a column is stored as text and its author may well take it for text.
func withBareNull(m *Model, d diag.Diagnostic) diag.Diagnostic {
	used := m.Body.Reads
	switch d.Rule {
	case typeMismatch, IncompatibleChange:
		made, _ := m.Body.Output.Column(d.Column)
		used = made.Sources
	case diag.InvalidQuery:
	default:
		return d
	}
	i := slices.IndexFunc(used, m.isBareNull)
	if i < 0 {
		return d
	}
	hint := fmt.Sprintf("%q of %q is a bare NULL, which takes the type of what it meets; `NULL::VARCHAR` there makes it text", used[i].Column, pipeline.Bare(used[i].Table))
	if d.Help != "" {
		hint += "; otherwise, " + d.Help
	}
	d.Help = hint
	return d
}

func (m *Model) isBareNull(ref contract.ColumnRef) bool {
	return slices.ContainsFunc(m.Needs, func(need Need) bool {
		if need.Found == nil || need.Found.Name != ref.Table {
			return false
		}
		column, _ := need.Found.Facts.Column(ref.Column)
		return column.Type.Kind == contract.Null
	})
}
