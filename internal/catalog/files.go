package catalog

import (
	"context"
	"errors"
	"time"

	"github.com/lakepact/lakepact/contract"
)

// Files does the work on table files that the catalog cannot.
type Files interface {
	// Replay returns target with what source did since base, which is nil if both sides created
	// the table. Each side has the scope of all its writes since. It returns Incompatible unless
	// both have one schema, and neither wrote a partition, a key or a row that the other did.
	Replay(ctx context.Context, base, source, target *Table) (State, error)
	// Undo returns head without the rows that after added to before, which may be nil.
	Undo(ctx context.Context, before, after, head *Table) (State, error)
	// CarryCompaction returns head with the files that compacted has in place of base's. It returns Incompatible if head changed those.
	CarryCompaction(ctx context.Context, base, compacted, head *Table) (State, error)
	// Validate returns Incompatible if a version's rows break its contract.
	Validate(ctx context.Context, version Validation) error
	// Walk visits every file that a version needs, with its recorded size or -1.
	// When visit returns false, the files listed in that one may be skipped.
	// It spells each location as List does: under the present root, whatever was recorded.
	Walk(ctx context.Context, metadata string, visit func(location string, size int64) bool) error
	// Faults says how a version misleads other engines, until its table is next written.
	Faults(ctx context.Context, metadata string) ([]string, error)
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
	// Part, if it is set, is all of the contract that the rows may break. Other columns need not be read.
	Part *contract.Contract
	// Lookup returns the table that a References marker names, or nil.
	Lookup func(name string) (*Table, error)
}

var errNoFiles = errors.New("the catalog was opened without access to its table files")

// MarkValidated records that a version's rows were found to keep its contract.
func (c *Catalog) MarkValidated(ctx context.Context, t *Table) error {
	return c.write(ctx, func(s *session) error { s.markValidated(t.Version); return nil })
}

func (s *session) markValidated(id string) {
	s.Exec("UPDATE versions SET unvalidated = FALSE WHERE id = ?", id)
}
