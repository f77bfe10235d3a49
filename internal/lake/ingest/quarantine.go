package ingest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/catalog"
	"github.com/lakepact/lakepact/internal/iceberg/icetable"
	"github.com/lakepact/lakepact/internal/lake/scan"
	"github.com/lakepact/lakepact/internal/quarantine"
	"github.com/lakepact/lakepact/internal/reason"
	"github.com/lakepact/lakepact/internal/validator"
	"github.com/lakepact/lakepact/internal/writemode"
)

// Quarantine asks a write to put the rows that break the contract in a table of their own.
type Quarantine struct {
	Limit quarantine.Limit
	// Base is the table that has that one's name, or nil.
	Base *icetable.Table
}

const quarantineUnfit = "quarantine-unfit"

// A quarantineError refuses a table that cannot take the rows which are set aside.
type quarantineError struct{ table, reason string }

func (e *quarantineError) Error() string {
	return fmt.Sprintf("cannot set rows aside in %s, since %s; keep what you need of it elsewhere, and then run `lakepact drop %[1]s`", e.table, e.reason)
}

// Refusal marks the error as a refused operation.
func (*quarantineError) Refusal() {}

// QuarantineWrite describes the write to a quarantine table that goes with another. It rests on the
// same inputs, but needs nothing of them: that is for the other to say.
func QuarantineWrite(w catalog.Write, base *catalog.Table) catalog.Write {
	own := catalog.Write{
		Table: w.Table + quarantine.Suffix, Kind: catalog.Kind(quarantineMode(writemode.Mode(w.Kind))), Base: base,
		Project: w.Project, Model: w.Model, Fingerprint: w.Fingerprint,
	}
	for _, read := range w.Reads {
		if read.Table != w.Table {
			read.Needs = nil
			own.Reads = append(own.Reads, read)
		}
	}
	return own
}

// Complete fills in a QuarantineWrite with this result, which is that table's.
func (r Result) Complete(w *catalog.Write) {
	w.State = r.State
	w.SameRows = w.Kind == catalog.Append && w.Base != nil && r.Report.Rows == 0 && len(contract.Diff(w.Base.Contract, r.State.Contract)) == 0
}

// quarantineMode treats earlier rows as their table does. They have no key that a later row could replace them by.
func quarantineMode(mode writemode.Mode) writemode.Mode {
	if mode.KeepsRows() && !mode.Traits().Filtered {
		return writemode.Append
	}
	return mode
}

// Discard removes the files of both tables. Call it only when it is certain that no commit names them.
func (r Result) Discard(ctx context.Context) {
	if r.Table != nil {
		r.Table.Discard(ctx)
	}
	if r.Quarantine != nil {
		r.Quarantine.Discard(ctx)
	}
}

func writeApart(ctx context.Context, w *icetable.Warehouse, request Request, rows array.RecordReader) (Result, error) {
	asked := request.Quarantine
	if asked.Base != nil && !quarantine.Is(asked.Base.Contract()) {
		return Result{}, reason.With(quarantineUnfit, &quarantineError{request.Name + quarantine.Suffix, "that is the name of an unrelated table"})
	}
	request.Quarantine = nil
	kept, err := keptRows(ctx, &request, rows)
	if err != nil {
		return Result{}, err
	}
	judged, options, stored := request.Contract, request.Check, new(kept.old)
	if request.whole != nil {
		judged, judged.MinRows = *request.whole, 0
		options.Replaceable = func(ctx context.Context, columns []string) (array.RecordReader, error) {
			return stored.Read(ctx, columns, scan.Filter{})
		}
	}
	checked, err := validator.NewQuarantineReader(ctx, judged, rows, options, string(asked.Limit))
	if err != nil {
		return Result{}, err
	}
	defer checked.Release()
	request.deleting = checked.Deleted
	result, err := writeKept(ctx, w, request, kept, stored, checked)
	if err != nil {
		return Result{}, err
	}
	aside, err := writeSetAside(ctx, w, request, asked.Base, result.Table, checked)
	result.Quarantine = &aside
	if err == nil && aside.Report.Rows != result.Report.Quarantined {
		err = fmt.Errorf("%d rows were set aside, but %d of them were read back", result.Report.Quarantined, aside.Report.Rows)
	}
	if err != nil {
		result.Discard(ctx)
		return Result{}, err
	}
	return result, nil
}

// errWrittenAgain abandons a version whose rows have gone into another.
var errWrittenAgain = errors.New("the rows were written again")

// writeKept writes the rows as they come, which is all that it takes unless some turn out to have a faulty key. It gives stored the next version's schema.
func writeKept(
	ctx context.Context, w *icetable.Warehouse, request Request, kept *kept, stored *scan.Part, checked *validator.QuarantineReader,
) (Result, error) {
	var written scan.Part
	var again Result
	first := request
	first.writeAgain = func() (err error) {
		again, err = writeReviewed(ctx, w, request, written, checked)
		return cmp.Or(err, errWrittenAgain)
	}
	result, err := writeVersion(ctx, w, first, checked.Contract(), kept, func(writer *icetable.Writer) (validator.Report, error) {
		if err := copyRows(writer, checked); err != nil {
			return checked.Report(), err
		}
		files, err := writer.Seal()
		written, *stored = scan.Loose(writer.Preview(), files), stored.As(writer.Preview())
		if err == nil && !checked.IsFinal() {
			err = first.writeAgain()
		}
		return checked.Report(), err
	})
	if errors.Is(err, errWrittenAgain) {
		return again, nil
	}
	return result, err
}

// writeReviewed makes a plain write of some written rows, less those with a faulty key. So what is kept is judged once more.
func writeReviewed(ctx context.Context, w *icetable.Warehouse, request Request, written scan.Part, checked *validator.QuarantineReader) (Result, error) {
	rows, err := checked.Review(func(ctx context.Context, columns []string) (array.RecordReader, error) {
		return written.Read(ctx, columns, scan.Filter{})
	})
	if err != nil {
		return Result{}, err
	}
	defer rows.Release()
	request.Contract, request.Check.Produced = checked.Contract(), nil
	result, err := Write(ctx, w, request, rows)
	found, report := result.Report.Violations, checked.Report()
	failure, isBroken := errors.AsType[*validator.Failure](err)
	if isBroken && !report.Failed() {
		found = failure.Violations
	}
	for _, v := range found {
		if !v.Warn || !slices.ContainsFunc(report.Violations, warnsOf(v)) {
			report.Violations = append(report.Violations, v)
		}
	}
	result.Report = report
	if isBroken {
		err = &validator.Failure{Report: report}
	}
	return result, err
}

// writeSetAside partitions its table as the other is, so that two overwrites which can both be kept there can be here too.
func writeSetAside(
	ctx context.Context, w *icetable.Warehouse, request Request, base, written *icetable.Table, checked *validator.QuarantineReader,
) (Result, error) {
	own := Request{Filter: request.Filter, anyNewRows: true, Change: icetable.Change{
		Name: request.Name + quarantine.Suffix, Base: base, Mode: quarantineMode(request.Mode),
		Contract: quarantine.Contract(written.Contract().Columns), Declared: true, PartitionedBy: append([]string{}, written.PartitionedBy()...),
	}}
	for _, path := range request.Retypable {
		if isUsed, err := hasValue(ctx, base, path); err != nil {
			return Result{}, err
		} else if !isUsed {
			own.Retypable = append(own.Retypable, path)
		}
	}
	rows, err := checked.SetAside()
	if err != nil {
		return Result{}, err
	}
	defer rows.Release()
	result, err := Write(ctx, w, own, rows)
	if refused, ok := errors.AsType[*icetable.EvolutionError](err); ok {
		err = reason.With(quarantineUnfit, &quarantineError{own.Name, fmt.Sprintf("it has rows of an earlier contract, and column %q %s", refused.Column, refused.Reason)})
	}
	return result, err
}
