package sqlflow

import (
	"maps"
	"slices"
)

// ListedFunctions returns the scalar functions and the aggregates whose nulls a table states.
func ListedFunctions() (scalar, aggregate []string) {
	aggregate = slices.DeleteFunc(slices.Sorted(maps.Keys(aggregates)), func(name string) bool { return aggregates[name].nulls == unlisted })
	return slices.Sorted(maps.Keys(scalars)), aggregate
}

// IsAggregate reports whether a name is in the table of aggregates, with a rule or without.
func IsAggregate(name string) bool {
	_, ok := aggregates[name]
	return ok
}
