package pipeline

import (
	"slices"

	"github.com/lakepact/lakepact/contract"
)

// WithConstraints gives each column, at every depth, those of its constraints that are wanted. isColumn is false for a nested field.
func WithConstraints(columns []contract.Column, wanted func(c contract.Constraint, isColumn bool) bool) []contract.Column {
	columns = slices.Clone(columns)
	for i := range columns {
		c := &columns[i]
		c.Constraints = slices.DeleteFunc(slices.Clone(c.Constraints), func(c contract.Constraint) bool { return !wanted(c, true) })
		c.Type.Fields = WithConstraints(c.Type.Fields, func(c contract.Constraint, _ bool) bool { return wanted(c, false) })
	}
	return columns
}
