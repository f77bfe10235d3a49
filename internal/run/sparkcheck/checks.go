package sparkcheck

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/rowcheck"
	"github.com/lakepact/lakepact/internal/spark/sparksql"
	"github.com/lakepact/lakepact/internal/validator"
	"github.com/lakepact/lakepact/internal/validator/checklist"
)

// checkRows fetches the columns that the row checks name, since a condition is in DuckDB's SQL and only DuckDB can judge it.
// It leaves out a check on a column that cannot be cast, which has been reported.
func (v *validation) checkRows(ctx context.Context) error {
	var checks []contract.Check
	rules := map[string]*checklist.Rule{}
	for _, check := range v.plan.Checks {
		if !slices.ContainsFunc(check.Fields, v.cannotCast) {
			checks, rules[check.Check.Name] = append(checks, check.Check), check.Rule
		}
	}
	if len(checks) == 0 {
		return nil
	}
	part, column := rowcheck.Part(v.Contract, checks), v.columns(v.relation)
	if key := v.plan.PrimaryKey(); len(key) > 0 && !slices.ContainsFunc(key, v.cannotCast) {
		part = rowcheck.Keyed(v.Contract, checks)
	}
	var selected []string
	for _, name := range part.Names() {
		f := v.plan.Column(name)
		selected = append(selected, strictCast(f, column(f).value, 0)+" AS "+sparksql.Quote(name))
	}
	rows, err := v.session.Query(ctx, fmt.Sprintf("SELECT %s FROM %s", strings.Join(selected, ", "), v.from(v.relation)))
	if err != nil {
		return err
	}
	defer rows.Release()
	report, err := validator.Validate(ctx, part, rows, validator.Options{Produced: part.Columns, SkipKeys: true})
	for _, violation := range report.Violations {
		if violation.Check == "" {
			return fmt.Errorf("the cluster's rows cannot be checked here: %s", violation.Message)
		}
		for i := range violation.Samples {
			violation.Samples[i].Row = 0
		}
		v.findings[rules[violation.Check]] = finding{violation.Count, violation.Samples}
	}
	return err
}

func (v *validation) cannotCast(f *checklist.Field) bool {
	return !writable(f) || v.findings[f.Misfit].count > 0 || slices.ContainsFunc(f.Fields, v.cannotCast)
}
