package contract

import "slices"

// Check is a condition that spans a row's columns. A row breaks it only if the condition is false, so a null passes.
type Check struct {
	Name string `json:"name"`
	// Condition is an expression in DuckDB's SQL, which depends on the row's values alone.
	Condition string `json:"condition"`
	// Place is as in Contract.
	Place string `json:"-"`
}

// String gives the check as a directive writes it.
func (c Check) String() string { return "check " + c.Name + ": " + c.Condition }

// requires reports whether the contract has a check with this condition, under any name.
func (c Contract) requires(condition string) bool {
	return slices.ContainsFunc(c.Checks, func(check Check) bool { return check.Condition == condition })
}

// diffChecks pairs checks by name. A change breaks readers if a condition is gone.
func diffChecks(from, to Contract) (out []Change) {
	for _, old := range from.Checks {
		change := Change{Kind: ConstraintChanged, From: old.String(), Breaking: !to.requires(old.Condition)}
		if i := slices.IndexFunc(to.Checks, func(c Check) bool { return c.Name == old.Name }); i >= 0 {
			change.To = to.Checks[i].String()
		}
		if change.From != change.To {
			out = append(out, change)
		}
	}
	for _, added := range to.Checks {
		if !slices.ContainsFunc(from.Checks, func(c Check) bool { return c.Name == added.Name }) {
			out = append(out, Change{Kind: ConstraintChanged, To: added.String()})
		}
	}
	return out
}
