package ingest

import (
	"context"
	"fmt"

	"github.com/lakepact/lakepact/internal/iceberg/icetable"
	"github.com/lakepact/lakepact/internal/lake/scan"
	"github.com/lakepact/lakepact/internal/validator"
)

// holdToFilter refuses new rows that the filter does not match.
func holdToFilter(ctx context.Context, writer *icetable.Writer, filter scan.Filter, report validator.Report) error {
	added, err := writer.Seal()
	if err != nil {
		return err
	}
	outside, err := scan.Loose(writer.Preview(), added).Count(ctx, filter.Not())
	if err != nil {
		return fmt.Errorf("applying the filter %s: %w", filter.SQL, err)
	}
	if outside > 0 {
		report.Violations = append(report.Violations, validator.Violation{
			Constraint: "overwrite_filter", Count: outside, Samples: []validator.Sample{},
			Message: fmt.Sprintf("%d of the %d new rows do not match the overwrite filter %s", outside, report.Rows, filter.SQL),
		})
		return &validator.Failure{Report: report}
	}
	return nil
}

// overwrite drops the files that hold a matching row, and writes their other rows again.
func overwrite(ctx context.Context, writer *icetable.Writer, kept *kept, request Request, report validator.Report) error {
	filter := request.Filter
	if !request.anyNewRows {
		if err := holdToFilter(ctx, writer, filter, report); err != nil {
			return err
		}
	}
	touched, mixed, err := kept.old.Split(ctx, filter)
	if err != nil {
		return err
	}
	writer.Drop(touched, filter.Encode())
	if len(mixed.Files()) == 0 {
		return nil
	}
	others, err := mixed.Read(ctx, nil, filter.Not())
	if err != nil {
		return err
	}
	defer others.Release()
	return copyRows(writer, others)
}
