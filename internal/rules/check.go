package rules

import (
	"cmp"
	"slices"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
)

// Verdict is what the rules found of one model.
type Verdict struct {
	Problems []diag.Diagnostic
	// Unseen lists the declared columns whose presence or type is not known.
	Unseen []string
	// Unproved has the required columns of which it is not known whether they hold a null.
	Unproved []*facts.Column
	// Proved counts the declared columns whose type and nullability are certain to hold.
	Proved int
	Proofs Proofs
	// Unknown says why the output is not wholly known, or is nil. Its Input names the table that it is due to, if any.
	Unknown   *facts.Cause
	Inherited []Inherited
}

// Check applies every rule to a model.
func Check(m *Model) Verdict {
	for _, rule := range all {
		if rule.model != nil {
			rule.model(m)
		}
	}
	for i := range m.Needs {
		checkNeed(m, &m.Needs[i])
	}
	var v Verdict
	if m.Sound && !m.Expectation {
		v = checkOutput(m)
	}
	offerRightNames(m)
	v.Unknown, v.Inherited = unknownOf(m), m.inherited
	for i := range m.found {
		m.found[i] = withBareNull(m, m.found[i])
		m.found[i].Model = m.Name.Text
	}
	v.Problems, m.found = m.found, nil
	return v
}

func checkNeed(m *Model, need *Need) {
	for _, rule := range all {
		if rule.need != nil {
			rule.need(m, need)
		}
	}
	for _, column := range need.projection() {
		for _, rule := range all {
			if rule.projected != nil && column.isKnown() {
				rule.projected(m, &column)
			}
		}
	}
}

func checkOutput(m *Model) Verdict {
	out := outputOf(m)
	out.findSlips()
	for _, rule := range all {
		if rule.output != nil {
			rule.output(m, out)
		}
		for i := 0; rule.column != nil && i < len(out.declared); i++ {
			rule.column(m, &out.declared[i])
		}
	}
	if m.Listing != nil {
		checkListing(m, &out.Verdict)
	} else {
		out.Proofs.Constraints = out.provedConstraints(m)
	}
	return out.Verdict
}

// CheckClaim applies the rules about declared lineage.
func CheckClaim(m *Model, claim Claim) (found []diag.Diagnostic) {
	for _, rule := range all {
		if rule.claim != nil {
			rule.claim(m, &claim)
		}
	}
	found, m.found = m.found, nil
	for i := range found {
		found[i].Model, found[i].Column = m.Name.Text, cmp.Or(found[i].Column, claim.Field)
	}
	return found
}

// CheckLinks applies the rules about how models fit together.
func CheckLinks(links Links) (found []diag.Diagnostic) {
	for _, rule := range slices.Backward(all) {
		if rule.links != nil {
			found = append(found, rule.links(links)...)
		}
	}
	return found
}

// Shown gives a project's findings as they are shown: sorted, at their final levels, and without the suppressed ones.
func Shown(found []diag.Diagnostic, levels map[diag.Rule]diag.Severity, suppressions []Suppressions) []diag.Diagnostic {
	said := map[diag.Rule]bool{}
	found = slices.DeleteFunc(diag.Sort(withoutRepeats(found)), func(d diag.Diagnostic) bool {
		repeats := said[d.Rule]
		said[d.Rule] = Named(d.Rule).once
		return repeats
	})
	found = suppress(found, suppressions)
	for i, d := range found {
		found[i].Severity = cmp.Or(d.Severity, Named(d.Rule).Level)
		// A finding that is milder than its rule stays so, unless the rule is milder still.
		if chosen, ok := levels[d.Rule]; ok && (d.Severity == diag.Default || chosen > d.Severity) {
			found[i].Severity = chosen
		}
	}
	return slices.DeleteFunc(found, func(d diag.Diagnostic) bool { return d.Severity == diag.Off })
}
