// Package sparkcheck compiles a contract to Spark SQL, so that a cluster casts and
// validates rows that never reach this process. Its verdicts are runtimecheck's.
//
// A relation is a table's or view's quoted name, or a query in parentheses. Its
// columns are those produced, in that order. The session is in UTC and ANSI mode.
package sparkcheck

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/spark/sparksql"
	"github.com/lakepact/lakepact/internal/validator/checklist"
	"github.com/lakepact/lakepact/runtimecheck"
)

// Options are those of runtimecheck, with relations in place of readers.
type Options struct {
	Projection bool
	// Existing is the rows that stay in the table, with the contract's names, or "".
	Existing string
	Table    string
	// Referenced returns another table's relation, and the type that its contract gives the column.
	Referenced func(ctx context.Context, table, column string) (string, contract.Type, error)
}

// A Cast turns produced rows into a contract's.
type Cast struct {
	// Contract has each Any resolved, and a partial contract's other columns added.
	Contract contract.Contract

	plan     *checklist.Plan
	produced int
}

// Compile runs nothing. Columns or types that do not fit are a *runtimecheck.Failure.
func Compile(c contract.Contract, produced []contract.Column, opts Options) (*Cast, error) {
	cast, err := compile(c, produced, opts)
	if err == nil && cast.plan.Faulty() {
		return nil, &runtimecheck.Failure{Report: report(cast.plan, 0, nil)}
	}
	return cast, err
}

func compile(c contract.Contract, produced []contract.Column, opts Options) (*Cast, error) {
	plan, err := checklist.New(c, produced, checklist.Options{Projection: opts.Projection})
	if err != nil {
		return nil, err
	}
	for _, f := range plan.Columns {
		if !writable(f) {
			plan.Refuse(f, "which Spark cannot write to Iceberg; choose another type or engine")
		}
	}
	return &Cast{Contract: plan.Contract, plan: plan, produced: len(produced)}, nil
}

func writable(f *checklist.Field) bool {
	_, ok := sparksql.TypeName(f.To.Type)
	return ok
}

// Query selects a relation's rows as the contract's columns. It fails over a value that a cast would change.
func (c *Cast) Query(relation string) string {
	column := c.columns(relation)
	selected := make([]string, len(c.plan.Columns))
	for i, f := range c.plan.Columns {
		selected[i] = strictCast(f, column(f).value, 0) + " AS " + sparksql.Quote(f.To.Name)
	}
	return fmt.Sprintf("SELECT %s FROM %s", strings.Join(selected, ", "), c.from(relation))
}

// from renames the columns by position, since Spark does not tell names apart by case.
func (c *Cast) from(relation string) string {
	names := make([]string, c.produced)
	for i := range names {
		names[i] = fmt.Sprint("c", i)
	}
	return fmt.Sprintf("%s AS produced(%s)", relation, strings.Join(names, ", "))
}

func (c *Cast) columns(relation string) func(*checklist.Field) place {
	from := c.from(relation)
	var key string
	if fields := c.plan.PrimaryKey(); !slices.ContainsFunc(fields, func(f *checklist.Field) bool { return !writable(f) }) {
		for _, f := range fields {
			key += ", " + lenientCast(f, fmt.Sprint("c", f.Source))
		}
	}
	return func(f *checklist.Field) place { return place{from, "true", fmt.Sprint("c", f.Source), key} }
}

// A finding is the values that break one rule.
type finding struct {
	count   int64
	samples []runtimecheck.Sample
}

func report(plan *checklist.Plan, rows int64, findings map[*checklist.Rule]finding) runtimecheck.Report {
	r := runtimecheck.Report{Rows: rows, Violations: []runtimecheck.Violation{}}
	for _, rule := range plan.Rules {
		found := findings[rule]
		if rule.Fault != "" {
			found.count = 1
		}
		if found.count > 0 {
			r.Violations = append(r.Violations, runtimecheck.Violation{
				Column: rule.Column, Constraint: rule.Name, Check: rule.Check.Name, Count: found.count, Samples: append([]runtimecheck.Sample{}, found.samples...),
				Warn: rule.Constraint.Warn, Message: rule.Message(found.count), Place: rule.Place,
			})
		}
	}
	return r
}
