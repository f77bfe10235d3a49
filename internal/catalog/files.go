package catalog

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/catalog/ledger"
)

// Files does the work on table files that the catalog cannot.
type Files interface {
	// Replay returns target with what source did since base, which is nil if both
	// sides created the table. It returns Incompatible unless both have one schema
	// and neither overwrote a partition that the other wrote to.
	Replay(ctx context.Context, base, source, target *Table) (State, error)
	// Undo returns head without the rows that after added to before, which may be nil.
	Undo(ctx context.Context, before, after, head *Table) (State, error)
	// Walk visits every file that a version needs, with its recorded size or -1.
	// When visit returns false, the files listed in that one may be skipped.
	// It spells each location as List does: under the present root, whatever was recorded.
	Walk(ctx context.Context, metadata string, visit func(location string, size int64) bool) error
	// List visits every file in the warehouse.
	List(ctx context.Context, visit func(StoredFile)) error
	// Remove deletes files. One that is missing is no error.
	Remove(ctx context.Context, locations []string) error
}

// StoredFile is a file in the warehouse.
type StoredFile struct {
	Location string
	Size     int64
	Modified time.Time
}

// Validation asks for a table's rows to be checked against its contract.
type Validation struct {
	Table *Table
	// KeysOnly is set when each row is known to be valid, and only their combination is new.
	KeysOnly bool
	// Lookup returns the table that a References marker names, or nil.
	Lookup func(name string) (*Table, error)
}

var errNoFiles = errors.New("the catalog was opened without access to its table files")

// fileWork is the ledger's Rewriter. It remembers its results, so that planning
// again after losing a race repeats only the work on tables that moved.
type fileWork struct {
	*session
	plan      *ledger.Plan
	rewritten map[[3]string]ledger.Data
	valid     map[string]bool
	release   func()
}

func (f *fileWork) close() {
	if f.release != nil {
		f.release()
	}
}

func (f *fileWork) Replay(base, source, target *ledger.Version) (ledger.Data, error) {
	return f.rewrite(Files.Replay, base, source, target)
}

func (f *fileWork) Undo(before, after, head *ledger.Version) (ledger.Data, error) {
	return f.rewrite(Files.Undo, before, after, head)
}

type rewriting func(Files, context.Context, *Table, *Table, *Table) (State, error)

func (f *fileWork) rewrite(how rewriting, old, change, head *ledger.Version) (ledger.Data, error) {
	key := [3]string{"", change.Metadata, head.Metadata}
	if old != nil {
		key[0] = old.Metadata
	}
	if data, ok := f.rewritten[key]; ok {
		return data, nil
	}
	a, b, c := f.table(old), f.table(change), f.table(head)
	if err := f.begin(); err != nil {
		return ledger.Data{}, err
	}
	state, err := how(f.catalog.Files, f.ctx, a, b, c)
	if err == nil && hasTableConstraint(state.Contract) {
		err = f.validate(&Table{State: state, Name: head.Table}, true)
	}
	if err != nil {
		return ledger.Data{}, f.verdict(err)
	}
	f.rewritten[key] = f.data(state)
	return f.rewritten[key], nil
}

// begin holds off garbage collection, from the first file that is written.
func (f *fileWork) begin() (err error) {
	if f.catalog.Files == nil {
		f.Fail(errNoFiles)
	}
	if f.Err() == nil && f.release == nil {
		f.release, err = f.catalog.Hold(f.ctx)
		f.Fail(err)
	}
	return f.Err()
}

// verdict makes a fault end the operation, so that it is not taken for a conflict and settled.
func (f *fileWork) verdict(err error) error {
	if _, refused := errors.AsType[*Refusal](err); !refused {
		f.Fail(err)
	}
	return err
}

func hasTableConstraint(c contract.Contract) bool {
	return c.MinRows > 0 || slices.ContainsFunc(c.Columns, func(column contract.Column) bool {
		return column.Has(contract.Unique) || column.Has(contract.PrimaryKey)
	})
}

func (f *fileWork) validate(t *Table, keysOnly bool) error {
	if f.catalog.Validate == nil {
		f.Fail(errNoFiles)
	}
	if f.Err() != nil {
		return f.Err()
	}
	return f.catalog.Validate(f.ctx, Validation{Table: t, KeysOnly: keysOnly, Lookup: func(name string) (*Table, error) {
		if name == t.Name {
			return t, nil
		}
		return f.table(f.plan.After(name)), f.Err()
	}})
}

// validateMoves checks the unvalidated versions that the plan brings in, and returns their tables.
func (f *fileWork) validateMoves() ([]string, error) {
	var validated []string
	refusal := &Refusal{Rule: Invalid}
	for _, name := range f.plan.Moved() {
		v := f.plan.Moves[name]
		if !v.Exists() || !v.Unvalidated {
			continue
		}
		if !f.valid[v.Metadata] {
			if err := f.verdict(f.validate(f.table(v), false)); err != nil {
				refusal.Tables = append(refusal.Tables, name)
				refusal.Details = append(refusal.Details, name+": "+err.Error())
				continue
			}
		}
		f.valid[v.Metadata] = true
		validated = append(validated, name)
	}
	if len(refusal.Tables) > 0 {
		refusal.Problem = "rows written from outside break the contract of " + ledger.List(refusal.Tables)
		return nil, refusal
	}
	return validated, nil
}

// MarkValidated records that a version's rows were found to keep its contract.
func (c *Catalog) MarkValidated(ctx context.Context, t *Table) error {
	return c.write(ctx, func(s *session) error { s.markValidated(t.Version); return nil })
}

func (s *session) markValidated(id string) {
	s.Exec("UPDATE versions SET unvalidated = FALSE WHERE id = ?", id)
}
