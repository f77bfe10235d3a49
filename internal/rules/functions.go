package rules

import (
	"slices"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/pipeline"
)

// CheckFunction applies the rules about code to a function that is no model. It has no table, and stops no run.
func CheckFunction(m *Model) []diag.Diagnostic {
	for _, rule := range all {
		if rule.model != nil {
			rule.model(m)
		}
	}
	checkCounts(m, nil)
	offerRightNames(m)
	for i := range m.found {
		m.found[i].SparesRun = true
	}
	return m.found
}

// CheckHandoff holds a frame against an annotation. It says nothing of what is not known.
func CheckHandoff(h pipeline.Handoff) []diag.Diagnostic {
	m := &Model{
		Model: &pipeline.Model{OutputName: pipeline.Name{At: h.At}}, Schema: h.To.Schema, subject: h.Subject,
		Body: facts.Inference{Output: h.Table, Keys: h.Keys},
	}
	if h.Role != pipeline.AsResult {
		// Whatever made the columns may have other uses, so the place to change is this one.
		m.Body.Output.Columns = slices.Clone(h.Table.Columns)
		for i := range m.Body.Output.Columns {
			m.Body.Output.Columns[i].At = diag.Location{}
		}
	}
	if foreign := m.Schema.Foreign; foreign != nil && foreign.Unjudged {
		return nil
	} else if foreign != nil {
		m.Schema = asContract(m, h)
	}
	out := outputOf(m)
	for i, field := range out.schema.Fields {
		if slices.Contains(h.Lacks, field.Name) {
			out.absent = append(out.absent, &out.schema.Fields[i])
		}
	}
	if h.Role == pipeline.AsResult {
		out.findSlips()
	}
	checkMissing(m, out)
	checkUndeclared(m, out)
	checkKeys(m, out)
	for i := range out.declared {
		checkOutputType(m, &out.declared[i])
		checkOutputNull(m, &out.declared[i])
		checkKnownValues(m, &out.declared[i])
	}
	for i, d := range m.found {
		if h.Role == pipeline.AsArgument {
			d = d.WithRelated(h.To.At, "the parameter is annotated here")
		}
		if d.Rule == extraColumn && h.Role == pipeline.AsArgument && !h.Validated {
			d = asWarning(d) // Most functions work on a wider frame than they ask for.
		}
		m.found[i] = d
	}
	return m.found
}

// withoutRepeats drops a finding that spares a run if another says as much of the same place, since
// a function is followed both by itself and from its callers.
func withoutRepeats(found []diag.Diagnostic) []diag.Diagnostic {
	type finding struct {
		at     diag.Location
		rule   diag.Rule
		column string
	}
	said := map[finding]bool{}
	for _, d := range found {
		if !d.SparesRun {
			said[finding{d.Location, d.Rule, d.Column}] = true
		}
	}
	return slices.DeleteFunc(found, func(d diag.Diagnostic) bool {
		key := finding{d.Location, d.Rule, d.Column}
		repeats := d.SparesRun && said[key]
		said[key] = true
		return repeats
	})
}
