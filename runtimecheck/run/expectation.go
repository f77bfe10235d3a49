package run

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/lakepact/lakepact/runtimecheck"
)

const sampleRows = 5

// unmet is an expectation's verdict, as opposed to a fault that kept it from giving one.
type unmet struct{ error }

func (s *session) expect(ctx context.Context, t *task) error {
	in, err := s.gather(ctx, t, nil)
	if err != nil {
		return err
	}
	err = s.perform(ctx, t, in, func(ctx context.Context) error {
		if t.onSpark() {
			return s.expectOnSpark(ctx, t, in)
		}
		if !t.step.IsSQL() {
			return t.verdict(s.callAndWait(ctx, t, in, nil))
		}
		made, err := s.runQuery(ctx, t, in)
		if err != nil {
			return err
		}
		return made.close(t.expectNoRows(&counted{made.rows, t}))
	})
	if t.step.Warn && errors.As(err, &unmet{}) {
		t.report.Status, t.report.Warnings = Warned, append(t.report.Warnings, err.Error())
		return nil
	}
	return err
}

func (t *task) expectNoRows(rows array.RecordReader) error {
	var samples []runtimecheck.Sample
	for rows.Next() {
		batch := rows.RecordBatch()
		for row := range min(int(batch.NumRows()), sampleRows-len(samples)) {
			cells := make([]string, batch.NumCols())
			for i, column := range batch.Columns() {
				cells[i] = fmt.Sprintf("%s=%.300s", batch.ColumnName(i), column.ValueStr(row))
			}
			samples = append(samples, runtimecheck.Sample{Row: int64(len(samples) + 1), Value: strings.Join(cells, ", ")})
		}
	}
	if err := rows.Err(); err != nil || t.rows.Load() == 0 {
		return err
	}
	message := fmt.Sprintf("the query must return no rows, and returned %d", t.rows.Load())
	for _, sample := range samples {
		message += fmt.Sprintf("\n  %s", sample.Value)
	}
	return t.unmet(message, t.rows.Load(), samples)
}

func (t *task) unmet(message string, count int64, samples []runtimecheck.Sample) error {
	place := fmt.Sprintf("%s:%d", t.step.File, t.step.Line)
	summary, _, _ := strings.Cut(message, "\n")
	t.report.Violations = append(t.report.Violations, Violation{Violation: runtimecheck.Violation{
		Constraint: "expectation", Count: count, Samples: append([]runtimecheck.Sample{}, samples...),
		Warn: t.step.Warn, Message: summary, Place: place,
	}})
	return unmet{fmt.Errorf("%s: %s", place, message)}
}
