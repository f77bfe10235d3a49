package catalog

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/catalog/ledger"
	"github.com/lakepact/lakepact/internal/colname"
	"github.com/lakepact/lakepact/internal/writemode"
)

// The ledger's records that callers meet.
type (
	// Commit is one state of the whole lake.
	Commit = ledger.Commit
	// Remarks are what a commit's author adds to its message.
	Remarks = ledger.Remarks
	// Read is a version that another was computed from.
	Read = ledger.Read
	// Need is what a reader requires of one column.
	Need = ledger.Need
	// Loaded lists the files that a writer's code loaded.
	Loaded = ledger.Loaded
	// Loss is what one table gives up when a merge takes it from the other side.
	Loss = ledger.Loss
)

// State is what the catalog records of an Iceberg table, so that checking opens no file.
type State struct {
	// Metadata is the location of the Iceberg metadata file.
	Metadata string
	Contract contract.Contract
	Rows     int64
	// Nulls counts each column's nulls. A column that is absent has an unknown count.
	Nulls map[string]int64
	// Retypable lists the columns that have had neither a type nor a value, and may still take any type.
	// Nil says nothing, and an empty list says that there is none.
	Retypable []string
	// Scope is that of the write that made the version.
	Scope writemode.Scope
}

// Table is one version of a table.
type Table struct {
	State
	Name, Version string
	// Content names the rows. It outlasts adoption, publication and compaction.
	Content string
	// Project, Model and Run say what wrote it, and Fingerprint from what.
	Project, Model, Run, Fingerprint string
	Loaded                           Loaded
	Draft, Unvalidated               bool
	Reads                            []Read
}

// Reader is a published table and what it needs of one input.
type Reader struct {
	Table   string `json:"table"`
	Project string `json:"project,omitempty"`
	Needs   []Need `json:"needs,omitempty"`
}

// table returns nil for a tombstone.
func (s *session) table(v *ledger.Version) *Table {
	if !v.Exists() {
		return nil
	}
	return &Table{
		State: State{
			Metadata: s.catalog.warehouse.Root + "/" + v.Metadata, Contract: s.contract(v.Schema),
			Rows: v.Rows, Nulls: v.Nulls, Retypable: v.Retypable, Scope: v.Scope,
		},
		Name: v.Table, Version: v.ID, Content: v.Content,
		Project: v.Project, Model: v.Model, Run: v.Run, Fingerprint: v.Fingerprint, Loaded: v.Loaded,
		Draft: v.Draft, Unvalidated: v.Unvalidated, Reads: v.Reads,
	}
}

// data turns a state into its record, whose location is relative to the warehouse.
func (s *session) data(state State) ledger.Data {
	path, inside := s.catalog.warehouse.relative(state.Metadata)
	if !inside {
		s.Fail(fmt.Errorf("the table metadata %q is outside the warehouse %s", state.Metadata, s.catalog.warehouse.Root))
	}
	body := s.encodeContract(state.Contract)
	sum := sha256.Sum256([]byte(body))
	id := hex.EncodeToString(sum[:16])
	s.unsaved[id] = body
	return ledger.Data{Metadata: path, Schema: id, Rows: state.Rows, Nulls: state.Nulls, Retypable: state.Retypable, Scope: state.Scope}
}

// promise is what a reader can rely on: a model's contract, or a source's with
// the columns that hold no null taken as required.
func (t *Table) promise() contract.Contract {
	c := t.Contract
	c.AllowExtra = false
	if t.Model == "" {
		c.Columns = slices.Clone(c.Columns)
		for i, column := range c.Columns {
			if nulls, known := t.Nulls[column.Name]; known && nulls == 0 {
				c.Columns[i].Nullable = false
			}
		}
	}
	return c
}

func (t *Table) columns() map[string]contract.Column { return colname.Index(t.promise().Columns) }

// Used returns a read of some of the table's columns.
func (t *Table) Used(columns ...string) Read {
	read, have := Read{Table: t.Name, Version: t.Version}, t.columns()
	for _, name := range columns {
		if column, ok := have[name]; ok {
			read.Needs = append(read.Needs, usedColumn(column))
		}
	}
	return read
}

func usedColumn(c contract.Column) Need {
	return Need{Column: contract.Column{Name: c.Name, Type: c.Type, Nullable: true}}
}

// Projected returns a read of the table through a projection. Whatever this
// version does not promise, the reader got by filtering, and so does not need.
func (t *Table) Projected(projection contract.Contract) Read {
	read, have := Read{Table: t.Name, Version: t.Version}, t.columns()
	for _, want := range projection.Columns {
		column, ok := have[want.Name]
		if !ok {
			continue
		}
		want.Doc, want.Lineage = "", nil
		want.Nullable = want.Nullable || column.Nullable
		if len(column.Satisfies(want)) > 0 {
			want.Constraints = nil
		}
		if len(column.Satisfies(want)) > 0 {
			read.Needs = append(read.Needs, usedColumn(column))
		} else {
			read.Needs = append(read.Needs, Need{Column: want, Declared: true})
		}
	}
	return read
}
