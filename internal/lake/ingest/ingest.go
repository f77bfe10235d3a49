// Package ingest validates rows against a contract and writes them as the next
// version of a table. Imports, a project's files and models all come through it.
package ingest

import (
	"context"
	"errors"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/catalog"
	"github.com/lakepact/lakepact/internal/iceberg/icetable"
	"github.com/lakepact/lakepact/internal/lake/scan"
	"github.com/lakepact/lakepact/internal/untyped"
	"github.com/lakepact/lakepact/internal/validator"
	"github.com/lakepact/lakepact/internal/writemode"
)

// Request describes a write. Its contract may be partial: the other columns
// are then those of the rows.
type Request struct {
	icetable.Change
	// Unvalidated is set if the base's rows have not been checked against its contract.
	Unvalidated bool
	// Filter names the rows that an Overwrite replaces. A new row outside it is a violation.
	Filter scan.Filter
	// DeleteWhen names the new rows that delete their key, and are not stored.
	DeleteWhen scan.Filter
	// Check is completed here with the table's name and the rows that stay in it.
	Check validator.Options
	// Annotate, if set, adds docs and lineage to the contract as the rows completed it.
	Annotate func(contract.Contract) contract.Contract
	// Quarantine, if set, sets aside the rows that break the contract.
	Quarantine *Quarantine
	// Inspect, if set, is given the new rows that are stored and those that delete, once they have kept the contract.
	// Both begin with the same columns. Its error fails the write.
	Inspect func(stored, deleting array.RecordReader) error

	// writeAgain, if set, is called in place of failing when a finished Upsert breaks a key.
	writeAgain func() error
	// anyNewRows lets an Overwrite add rows outside its filter.
	anyNewRows bool
	// deleting opens the rows that matched DeleteWhen, once all have been validated.
	deleting func() (array.RecordReader, error)
	// whole is the contract of an Upsert into a table, if Contract is the part of it that new rows keep by themselves.
	whole *contract.Contract
}

// fixFilter makes the filter name one set of rows, since an overwrite and any later replay each apply it.
func (r *Request) fixFilter() error {
	if r.Filter.ByChance() {
		return fmt.Errorf("the overwrite filter %s picks rows by chance, so the new rows cannot be held to it; filter on the columns alone", r.Filter.SQL)
	}
	r.Filter = r.Filter.AtOneTime()
	return nil
}

// Result is a version that no commit names yet.
type Result struct {
	Table *icetable.Table
	State catalog.State
	// Report counts the new rows and lists the warnings.
	Report validator.Report
	// Notes say what was detected in files.
	Notes []string
	// Quarantine is the table of the rows that were set aside, if the request asked for one.
	Quarantine *Result
}

// Write validates and writes rows. Violations are a *validator.Failure. After
// any error, no file is left.
func Write(ctx context.Context, w *icetable.Warehouse, request Request, rows array.RecordReader) (Result, error) {
	if err := request.fixFilter(); err != nil {
		return Result{}, err
	}
	defer request.judgeDeletions(ctx)()
	if request.Quarantine != nil {
		return writeApart(ctx, w, request, rows)
	}
	kept, err := keptRows(ctx, &request, rows)
	if err != nil {
		return Result{}, err
	}
	checked, err := validator.NewReader(ctx, request.Contract, rows, request.Check)
	if err != nil {
		return Result{}, err
	}
	defer checked.Release()
	if request.Check.Deletes != nil {
		request.deleting = checked.Deleted
	}
	return writeVersion(ctx, w, request, checked.Contract(), kept, func(writer *icetable.Writer) (validator.Report, error) {
		err := copyRows(writer, checked)
		return checked.Report(), err
	})
}

// writeVersion makes a version with the resolved contract, of the kept rows and those that fill adds.
func writeVersion(
	ctx context.Context, w *icetable.Warehouse, request Request, resolved contract.Contract, kept *kept,
	fill func(*icetable.Writer) (validator.Report, error),
) (Result, error) {
	change := request.Change
	if request.whole != nil {
		resolved = restored(resolved, *request.whole)
	}
	change.Contract = resolved
	change.Contract.Columns = untyped.Cleared(resolved.Columns) // The contract may be the table's, from earlier rows.
	change.Contract.AllowExtra = change.Contract.AllowExtra && change.Declared
	if request.Annotate != nil {
		change.Contract = request.Annotate(change.Contract)
	}
	writer, err := w.NewWriter(ctx, change)
	if err != nil {
		return Result{}, err
	}
	defer writer.Abort()
	kept.writer = writer
	if !request.Mode.Traits().Keyed { // An upsert learns from its rows which are kept.
		if err := kept.check(ctx, change, writer.Preview(), request.Check); err != nil {
			return Result{}, err
		}
	}
	report, err := fill(writer)
	if err != nil {
		return Result{}, err
	}
	inspect, err := request.inspection(ctx, writer, resolved.Names())
	if err != nil {
		return Result{}, err
	}
	switch request.Mode {
	case writemode.Replace, writemode.Append: // They remove all of the earlier rows, or none.
	case writemode.Overwrite:
		err = overwrite(ctx, writer, kept, request, report)
	case writemode.Upsert:
		err = upsert(ctx, writer, kept, request, change)
	}
	if err != nil {
		return Result{}, err
	}
	return finish(ctx, writer, report, func(result *Result) error {
		if request.whole == nil {
			return inspect()
		}
		err := checkUpserted(ctx, request, result)
		if _, isBroken := errors.AsType[*validator.Failure](err); isBroken && request.writeAgain != nil {
			return request.writeAgain()
		}
		if err != nil {
			return err
		}
		return inspect()
	})
}

// finish commits a writer's version, and discards it again unless it passes a last check.
func finish(ctx context.Context, writer *icetable.Writer, report validator.Report, check func(*Result) error) (Result, error) {
	table, err := writer.Commit()
	if err != nil {
		return Result{}, err
	}
	result := Result{Table: table, Report: report}
	if result.State, err = scan.State(ctx, table); err == nil {
		err = check(&result)
	}
	if err != nil {
		table.Discard(ctx)
		return Result{}, err
	}
	return result, nil
}

func copyRows(writer interface{ Write(arrow.RecordBatch) error }, rows array.RecordReader) error {
	for rows.Next() {
		if err := writer.Write(rows.RecordBatch()); err != nil {
			return err
		}
	}
	return rows.Err()
}
