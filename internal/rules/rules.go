// Package rules holds the checker's rules, one to a file, each with its text, its example, its check
// and its fixes. A rule reads a view of what is known, and does no inference and no I/O.
package rules

import (
	"cmp"
	"slices"

	"github.com/lakepact/lakepact/internal/diag"
)

// Rule is all that there is to one rule. The rule reference is generated from these, and each
// example is a test: it must give exactly that rule's diagnostic.
type Rule struct {
	Name  diag.Rule
	Level diag.Severity
	// Summary says when the rule applies, and Explanation what to do about it.
	Summary, Explanation string
	// Example holds a project's files, each after a line "-- name --".
	Example string
	// once means that only the first finding in a project is shown.
	once bool

	// A rule has a check for each kind of thing that it looks at. One that has none is found while a text is read.
	model     func(*Model)
	need      func(*Model, *Need)
	projected func(*Model, *projectedColumn)
	// output and column see only a model whose code has no fault.
	output func(*Model, *output)
	column func(*Model, *outputColumn)
	// listing sees a dbt table whose code has no fault, and test each of its tests that stops a build.
	listing func(*Model, *listed)
	test    func(*Model, *tested)
	claim   func(*Model, *Claim)
	links   func(Links) []diag.Diagnostic
}

// all is sorted by level, and then by name.
var all []*Rule

func register(rule Rule) struct{} {
	all = append(all, &rule)
	slices.SortFunc(all, func(a, b *Rule) int { return cmp.Or(cmp.Compare(a.Level, b.Level), cmp.Compare(a.Name, b.Name)) })
	return struct{}{}
}

// All lists the rules. The caller must not change it.
func All() []*Rule { return all }

// Names lists the rules' names, in the order of All.
func Names() (names []string) {
	for _, rule := range all {
		names = append(names, string(rule.Name))
	}
	return names
}

// Named returns a rule, or nil.
func Named(name diag.Rule) *Rule {
	for _, rule := range all {
		if rule.Name == name {
			return rule
		}
	}
	return nil
}

// The parts that several examples share.
const (
	projectWithOrders = "-- lakepact.yml --\nfiles:\n  orders: orders.csv\n-- orders.csv --\nid,total,coupon\n1,12.5,\n2,40.0,SPRING\n"
	projectWithKeys   = "-- orders.sql --\n-- lakepact: column id: Annotated[Int64, PrimaryKey]\n-- lakepact: column shipping: Float64\nSELECT 1 AS id, 4.5::DOUBLE AS shipping\n" +
		"-- items.sql --\n-- lakepact: column order_id: Annotated[Int64, PrimaryKey]\n-- lakepact: column line: Annotated[Int64, PrimaryKey]\nSELECT 1 AS order_id, 1 AS line\n"
	ranBefore    = "It needs a catalog, which a lock file does not replace here. In the example, `before` holds the project as it was last run."
	pythonHead   = "-- models.py --\nfrom typing import Annotated\n\nimport pyarrow as pa\n\nimport lakepact as lp\n\n\n"
	pythonReader = "\n\n@lp.model()\ndef reader(rows: Annotated[pa.Table, lp.Model(\"clean\", projection_schema=Wanted)]):\n    return rows\n"
)
