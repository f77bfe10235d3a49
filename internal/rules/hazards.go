package rules

import (
	"slices"
	"strconv"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/pipeline"
)

// hazards lists those of some kinds in the model's code and its filters. Code that has a fault gives none.
func (m *Model) hazards(kinds ...facts.HazardKind) (found []facts.Hazard) {
	add := func(hazards []facts.Hazard, problems []diag.Diagnostic) {
		for _, hazard := range hazards {
			if len(problems) == 0 && slices.Contains(kinds, hazard.Kind) {
				found = append(found, hazard)
			}
		}
	}
	if m.Sound {
		add(m.Body.Hazards, nil)
		add(m.Overwrite.Hazards, m.Overwrite.Problems)
	}
	for i := range m.Needs {
		add(m.Needs[i].FilterHazards, m.Needs[i].FilterProblems)
	}
	return found
}

// withCause points at a cause that has a place of its own.
func withCause(d diag.Diagnostic, cause facts.Cause) diag.Diagnostic {
	if cause.At.File == "" || cause.At == d.Location {
		return d
	}
	return d.WithRelated(cause.At, "%s", cause.Message)
}

// reportHazard adds to a hazard's finding its cause, the value that was meant and its fix.
func (m *Model) reportHazard(d diag.Diagnostic, h facts.Hazard) {
	d = withCause(d, h.Cause).About(h.Column)
	if field := m.fieldOf(h.Cause.Input); field != nil {
		d = d.WithRelated(field.Annotation, "it is declared here")
	}
	title := "Change to " + strings.TrimSpace(h.Fix.Text)
	if h.Nearest != "" {
		d, title = d.WithHelp("did you mean %q?", h.Nearest), "Change to "+strconv.Quote(h.Nearest)
	}
	if h.Fix.File != "" {
		d = d.WithFix(diag.Fix{Title: title, Edits: []diag.Edit{h.Fix}})
	}
	m.report(d)
}

// fieldOf finds what declares a column of one of the model's inputs. A projection's constraints win over its table's.
func (m *Model) fieldOf(ref contract.ColumnRef) *pipeline.Field {
	for _, need := range m.Needs {
		if need.Found == nil || need.Found.Name != ref.Table {
			continue
		}
		if need.Input != nil && need.Input.Projection != nil {
			if field := need.Input.Projection.Field(ref.Column); field != nil && (field.Has(contract.Enum) || field.Has(contract.Range)) {
				return field
			}
		}
		if need.Found.Schema != nil {
			return need.Found.Schema.Field(ref.Column)
		}
	}
	return nil
}
