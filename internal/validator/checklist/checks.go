package checklist

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/rowcheck"
)

// A Check is a row check whose condition is known to be a plain expression.
type Check struct {
	*Rule
	// Fields are the columns that it names.
	Fields []*Field
}

// Cannot says why a check could not be judged.
func Cannot(check contract.Check, err error) error {
	if check.Place != "" {
		return fmt.Errorf("cannot judge the check %q of %s: %w", check.Name, check.Place, err)
	}
	return fmt.Errorf("cannot judge the check %q: %w", check.Name, err)
}

func checkMessage(check contract.Check, count int64) string {
	if count == 1 {
		return fmt.Sprintf("1 row breaks the check %q: %s", check.Name, check.Condition)
	}
	return fmt.Sprintf("%d rows break the check %q: %s", count, check.Name, check.Condition)
}

// addChecks leaves out a check that names a column which has been reported as faulty.
func (p *Plan) addChecks(declared []contract.Column) error {
	for i, check := range p.Contract.Checks {
		if slices.ContainsFunc(p.Contract.Checks[:i], func(other contract.Check) bool { return other.Name == check.Name }) {
			return fmt.Errorf("the contract has two checks named %q", check.Name)
		}
		condition, fault := rowcheck.Parse(check.Condition)
		if fault != nil {
			return Cannot(check, errors.New(fault.Error()))
		}
		names, fault := condition.Columns(contract.Contract{Columns: declared}.Names())
		rule := &Rule{Column: strings.Join(names, ", "), Name: RowCheck, Place: cmp.Or(check.Place, p.Contract.Place), Check: check}
		switch {
		case fault == nil:
		case fault.Rule == diag.UnknownColumn && p.Contract.AllowExtra: // Other rows might have had it.
			rule.Fault = Cannot(contract.Check{Name: check.Name}, fault).Error()
		default:
			return Cannot(check, errors.New(fault.Error()))
		}
		p.add(rule)
		fields := make([]*Field, len(names))
		for i, name := range names {
			fields[i] = p.Column(name)
		}
		if fault == nil && !slices.Contains(fields, nil) {
			p.Checks = append(p.Checks, Check{rule, fields})
		}
	}
	return nil
}

// CheckedColumns gives the columns that any check names, in the contract's order.
func (p *Plan) CheckedColumns() (fields []*Field) {
	for _, f := range p.Columns {
		if slices.ContainsFunc(p.Checks, func(check Check) bool { return slices.Contains(check.Fields, f) }) {
			fields = append(fields, f)
		}
	}
	return fields
}
