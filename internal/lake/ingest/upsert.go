package ingest

import (
	"context"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/iceberg/icetable"
	"github.com/lakepact/lakepact/internal/lake/scan"
	"github.com/lakepact/lakepact/internal/nullable"
	"github.com/lakepact/lakepact/internal/validator"
)

// A keylessError refuses an upsert that has no key to go by.
type keylessError struct{ table string }

func (e *keylessError) Error() string {
	return fmt.Sprintf("cannot upsert into %s, since its contract has no PrimaryKey; pass --schema with a contract that marks the columns which tell its rows apart", e.table)
}

// Refusal marks the error as a refused operation.
func (*keylessError) Refusal() {}

// upsert removes the earlier rows that have a key which the write adds or deletes.
func upsert(ctx context.Context, writer *icetable.Writer, kept *kept, request Request, change icetable.Change) error {
	keys, err := writtenKeys(ctx, writer, request, change.Contract.PrimaryKey())
	if err != nil || change.Base == nil {
		return err
	}
	old := kept.old.As(writer.Preview())
	gone, err := old.FindKeys(ctx, keys)
	if err != nil {
		return err
	}
	kept.old = old.Without(gone)
	if err := kept.check(ctx, change, writer.Preview(), request.Check); err != nil {
		return err
	}
	return old.Remove(ctx, writer, gone)
}

// writtenKeys records the keys of the rows that a writer has, and of those that delete.
func writtenKeys(ctx context.Context, writer *icetable.Writer, request Request, columns []string) (icetable.Keys, error) {
	added, err := writer.Seal()
	if err != nil {
		return icetable.Keys{}, err
	}
	keys, err := writer.KeyWriter(columns)
	if err != nil {
		return icetable.Keys{}, err
	}
	sources := []func() (array.RecordReader, error){
		func() (array.RecordReader, error) {
			return scan.Loose(writer.Preview(), added).Read(ctx, columns, scan.Filter{})
		},
	}
	if request.deleting != nil {
		sources = append(sources, request.deleting)
	}
	for _, open := range sources {
		rows, err := open()
		if err == nil {
			err = copyRows(keys, rows)
			rows.Release()
		}
		if err != nil {
			return icetable.Keys{}, err
		}
	}
	return keys.Seal()
}

// checkUpserted adds to a report what the rows of an upsert break together with those that stay.
func checkUpserted(ctx context.Context, request Request, result *Result) error {
	c := result.Table.Contract()
	// Rows that were told apart by the same key still are. Unvalidated ones may never have been.
	mayRepeat := request.Unvalidated || !isPrimaryKey(request.Base.Contract(), c.PrimaryKey())
	return checkWhole(ctx, request.Name, result, request.Check.TempDir, func(constraint contract.Constraint, isColumn bool) bool {
		return constraint.Kind != contract.PrimaryKey || !isColumn || mayRepeat
	})
}

// judgeDeletions has the validator take the rows that match DeleteWhen out of the others. Call the function once it has ended.
func (r *Request) judgeDeletions(ctx context.Context) (closeIt func()) {
	r.Check.Deletes = nil
	if r.DeleteWhen.SQL == "" {
		return func() {}
	}
	matcher := &rowMatcher{ctx: ctx, filter: r.DeleteWhen}
	r.Check.Deletes, r.DeleteWhen = matcher.match, scan.Filter{}
	return matcher.close
}

// delegateDeleting is Delegate with a DeleteWhen. The engine writes all the rows, with no more than their types,
// to a table of their own. They are judged here, since only the key of a row that deletes must keep the contract.
func delegateDeleting(ctx context.Context, w *icetable.Warehouse, request Request, engine Engine) (Result, error) {
	completed := request
	if _, err := keptRows(ctx, &completed, nil); err != nil {
		return Result{}, err
	}
	typed := contract.Contract{Columns: nullable.Columns(completed.Contract.Columns), AllowExtra: request.Contract.AllowExtra, Place: request.Contract.Place}
	all, err := Delegate(ctx, w, Request{Change: icetable.Change{Name: request.Name, Contract: typed}, Check: validator.Options{Produced: request.Check.Produced}}, engine)
	if err != nil {
		return Result{}, err
	}
	defer all.Table.Discard(ctx)
	rows, err := scan.Read(ctx, all.Table, nil, scan.Filter{})
	if err != nil {
		return Result{}, err
	}
	defer rows.Release()
	request.Check.Produced = nil
	return Write(ctx, w, request, rows)
}
