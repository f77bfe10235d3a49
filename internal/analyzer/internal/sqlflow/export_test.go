package sqlflow

import (
	"maps"
	"slices"

	"github.com/lakepact/lakepact/parsers/sql"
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

// Form is one way to call a function of a dialect's table.
type Form struct {
	Name, Arguments string
	Folds, Windows  bool
}

// Forms returns a dialect's table of functions, and the names of its types.
func Forms(which sql.Dialect) (forms []Form, types []string) {
	d := dialects[which]
	for _, name := range slices.Sorted(maps.Keys(d.functions)) {
		for _, o := range d.functions[name] {
			forms = append(forms, Form{name, o.arguments, o.role == folds || o.role == picks, o.role == windows})
		}
	}
	return forms, slices.Sorted(maps.Keys(d.types))
}
