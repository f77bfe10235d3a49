package ingest

import (
	"context"
	"fmt"
	"slices"

	"github.com/apache/iceberg-go"

	"github.com/lakepact/lakepact/internal/iceberg/icetable"
	"github.com/lakepact/lakepact/internal/lake/scan"
	"github.com/lakepact/lakepact/internal/validator"
)

// One query reads whole partitions, and takes no further one once it has this many files.
const filesPerQuery = 1000

// Compact writes a version with the rows of base, which has so many, in fewer files and without delete files.
// The result has no table if there is nothing to do. After any error, no file is left.
func Compact(ctx context.Context, name string, base *icetable.Table, rows int64) (Result, error) {
	listing, err := base.List(ctx)
	if err != nil {
		return Result{}, err
	}
	groups := listing.Compactable()
	writer, err := base.Compaction(ctx, name, listing, slices.Concat(groups...))
	if writer == nil {
		return Result{}, err
	}
	defer writer.Abort()
	old, err := scan.Whole(ctx, base)
	if err != nil {
		return Result{}, err
	}
	var files []iceberg.DataFile
	for i, group := range groups {
		files = append(files, group...)
		if len(files) < filesPerQuery && i < len(groups)-1 {
			continue
		}
		if err := old.Of(files).CopyTo(ctx, writer); err != nil {
			return Result{}, err
		}
		if _, err := writer.Seal(); err != nil {
			return Result{}, err
		}
		files = nil
	}
	return finish(ctx, writer, validator.Report{}, func(result *Result) error {
		if result.State.Rows != rows {
			return fmt.Errorf("%s is recorded with %d rows, but its compacted files would hold %d; run `lakepact verify`", name, rows, result.State.Rows)
		}
		return nil
	})
}
