package ingest

import (
	"context"
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/datafile"
	"github.com/lakepact/lakepact/internal/iceberg/icetable"
	"github.com/lakepact/lakepact/internal/validator"
)

// Files writes the rows of CSV, JSON Lines, Parquet or Arrow files.
func Files(ctx context.Context, w *icetable.Warehouse, request Request, patterns []string, options datafile.Options) (Result, error) {
	// Text is decoded as the table's types, so that a file of whole numbers still fits its column of prices.
	stored := request.undeclared()
	options.Stored = contract.Contract{Columns: stored}.Names()
	if request.Base != nil && !request.Declared {
		options.Stored = request.Base.Contract().Names()
		for _, column := range request.Base.Contract().Columns {
			if column.Type.Kind.IsFloat() {
				options.Floats = append(options.Floats, column.Name)
			}
		}
	}
	if request.keepsRows() && !request.Declared {
		var err error
		if stored, err = request.unsetRetypable(ctx, stored); err != nil {
			return Result{}, err
		}
	}
	rows, err := datafile.Open(ctx, patterns, slices.Concat(request.Contract.Columns, stored), options)
	if err != nil {
		return Result{}, err
	}
	defer rows.Release()
	if !request.Declared {
		request.addRetypable(validator.ColumnsOf(rows.Schema()))
	}
	result, err := Write(ctx, w, request, rows)
	result.Notes = rows.Notes()
	return result, err
}
