package modeltest

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/dustin/go-humanize/english"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/internal/testfile"
	"github.com/lakepact/lakepact/runtimecheck"
)

// validate holds each table to its contract, and places what breaks one in the test.
func (given tables) validate(ctx context.Context) (problems []diag.Diagnostic, _ error) {
	for _, t := range given {
		enforced := t.contract
		enforced.Columns = pipeline.WithConstraints(enforced.Columns, func(c contract.Constraint, _ bool) bool { return !c.Warn || c.Kind == contract.PrimaryKey })
		report, err := runtimecheck.Validate(ctx, enforced, t.reader(), runtimecheck.Options{Table: t.name, Referenced: given.values})
		if err != nil {
			return nil, fmt.Errorf("cannot hold the rows of %s to its contract: %w", t.title, err)
		}
		for _, violation := range report.Violations {
			if !violation.Warn {
				problems = append(problems, t.explain(violation)...)
			}
		}
	}
	return problems, nil
}

// values gives the validator the column that a References names.
func (given tables) values(_ context.Context, name, column string) (array.RecordReader, error) {
	t := given.named(name)
	i := t.position(column)
	if i < 0 {
		return nil, fmt.Errorf("%s has no column %q", t.title, column)
	}
	rows := make([]testfile.Value, len(t.rows))
	for n, row := range t.rows {
		rows[n].Parts = row.Parts[i : i+1]
	}
	return readerOf(batchOf(t.contract.Columns[i:i+1], rows)), nil
}

// columnsOf gives the positions of the columns that a violation's path starts at.
func (t *table) columnsOf(violation runtimecheck.Violation) (positions []int) {
	if i := t.position(violation.Column); i >= 0 {
		return []int{i}
	}
	for path := range strings.SplitSeq(violation.Column, ", ") {
		i := t.position(path)
		if end := strings.IndexAny(path, ".[{"); i < 0 && end > 0 {
			i = t.position(path[:end])
		}
		if i >= 0 && !slices.Contains(positions, i) {
			positions = append(positions, i)
		}
	}
	return positions
}

// explain points at a written value where there is one, and asks for those that were filled in.
func (t *table) explain(violation runtimecheck.Violation) (problems []diag.Diagnostic) {
	whole := diag.New(testfile.Invalid, t.at, "the given rows break the contract of %q: %s", t.title, violation.Message)
	columns := t.columnsOf(violation)
	if len(columns) > 0 && violation.Check == "" {
		name := t.contract.Columns[columns[0]].Name
		whole = whole.About(name).WithRelated(t.known.Declaration(name), "the column is declared here")
	}
	for _, sample := range violation.Samples {
		if sample.Row == 0 {
			continue
		}
		d, row := whole, t.rows[sample.Row-1]
		d.Location = row.At
		var filled []string
		for _, i := range slices.Backward(columns) {
			if at := row.Parts[i].At; at.File != "" {
				d.Location = at
			} else {
				filled = slices.Insert(filled, 0, strconv.Quote(t.contract.Columns[i].Name))
			}
		}
		if len(filled) > 0 {
			d = d.WithHelp("no value of %s was found that suits it; give one in this row", english.WordSeries(filled, "or"))
		}
		problems = append(problems, d)
	}
	if len(problems) == 0 {
		return append(problems, whole)
	}
	return problems
}
