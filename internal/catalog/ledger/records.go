// Package ledger decides what an operation does to a branch and whether the
// consistency rules allow it. It works on immutable records and does no I/O:
// the catalog supplies the records and stores the resulting Plan.
package ledger

import (
	"time"

	"github.com/lakepact/lakepact/internal/writemode"
)

// Kind says how a version came from the ones before it.
type Kind string

// The kinds of version. A writer states Drop or any writemode.Mode.
const (
	Replace        = Kind(writemode.Replace)
	Append         = Kind(writemode.Append)
	Overwrite      = Kind(writemode.Overwrite)
	Upsert         = Kind(writemode.Upsert)
	Drop      Kind = "drop"   // a tombstone
	Chosen    Kind = "chosen" // one side of a conflict
	Undone    Kind = "undone" // an earlier append taken out
)

// Incremental reports whether a writer made the version by building on the rows of the one before.
func (k Kind) Incremental() bool { return writemode.Mode(k).KeepsRows() }

// Data describes the Iceberg table behind a version.
type Data struct {
	// Metadata is the location of the Iceberg metadata file.
	Metadata string `json:"metadata,omitempty"`
	// Schema is the address of the table's contract in the catalog.
	Schema string `json:"schema,omitempty"`
	Rows   int64  `json:"rows,omitempty"`
	// Nulls counts each column's nulls. A column that is absent has an unknown count.
	Nulls map[string]int64 `json:"nulls,omitempty"`
	// Retypable lists the columns that have had neither a type nor a value, and may still take any type.
	// Nil says nothing, since the first release leaves it out. An empty list says that there is none.
	Retypable []string `json:"retypable,omitzero"`
	// Scope is that of the write that made the version.
	Scope writemode.Scope `json:"scope,omitzero"`
}

// Version is one state of one table. Its JSON form is the stored format.
type Version struct {
	ID    string `json:"id"`
	Table string `json:"table"`
	Kind  Kind   `json:"kind"`
	Data
	// Prev lists the versions of this name that it replaced.
	Prev []string `json:"prev,omitempty"`
	// Depth exceeds that of everything in Prev, which bounds searches through it.
	Depth int64 `json:"depth"`
	// Base is the version that its files were built on.
	Base string `json:"base,omitempty"`
	// Keeps lists earlier versions all of whose rows it holds.
	Keeps []string `json:"keeps,omitempty"`
	// Content names the rows. It outlasts adoption, publication and compaction.
	Content string `json:"content,omitempty"`
	// Compacted marks a version that stands for Base in every way, and may only have other files.
	Compacted bool   `json:"compacted,omitempty"`
	Reads     []Read `json:"reads,omitempty"`
	// ReadsItself is set when its rows were computed from Base.
	ReadsItself bool `json:"reads_itself,omitempty"`
	// Peers is the id of the set of versions published with it. One set serves a whole run.
	Peers string `json:"peers,omitempty"`
	Draft bool   `json:"draft,omitempty"`
	// Fingerprint is the writer's digest of all that decided the rows.
	Fingerprint string `json:"fingerprint,omitempty"`
	Loaded      Loaded `json:"loaded,omitzero"`
	Project     string `json:"project,omitempty"`
	Model       string `json:"model,omitempty"`
	Run         string `json:"run,omitempty"`
	// Imported lists the data files that this write loaded, and Undoes the writes that an Undone took out.
	Imported []Import `json:"imported,omitempty"`
	Undoes   []string `json:"undoes,omitempty"`

	// Unvalidated is set until the rows have been checked against the contract.
	Unvalidated bool `json:"-"`
	// Expired is set once garbage collection may have taken the files.
	Expired bool `json:"-"`
}

// Loaded is the part of a fingerprint that is known only once the writer's code has run.
type Loaded struct {
	// Files are paths from the project's folder, and Digest stands for what they all held.
	Files  []string `json:"files"`
	Digest string   `json:"digest"`
}

// Exists reports whether v is a table, as opposed to nil or a tombstone.
func (v *Version) Exists() bool { return v != nil && v.Kind != Drop }

// RowCount is 0 for nil and for a tombstone.
func (v *Version) RowCount() int64 {
	if !v.Exists() {
		return 0
	}
	return v.Rows
}

func idOf(v *Version) string {
	if v == nil {
		return ""
	}
	return v.ID
}

// Read is a version that another was computed from.
type Read struct {
	Table   string `json:"table"`
	Version string `json:"version"`
	Needs   []Need `json:"needs,omitempty"`
	// Ref is set for an input read from another ref, which the rules leave alone.
	Ref string `json:"ref,omitempty"`
	// Inherited is set when only rows kept from an earlier write came from it.
	Inherited bool `json:"inherited,omitempty"`
}

// Pin names a version that a branch must have reached.
type Pin struct {
	Table   string `json:"table"`
	Version string `json:"version"`
}

// Commit is one state of the whole lake. Its JSON form is the stored format.
type Commit struct {
	ID string `json:"id"`
	// Parents starts with the head that the commit replaced.
	Parents []string  `json:"parents,omitempty"`
	Author  string    `json:"author,omitempty"`
	Time    time.Time `json:"time"`
	Message string    `json:"message"`
	Run     string    `json:"run,omitempty"`
	Remarks
	// Root is the address of the table map.
	Root string `json:"root,omitempty"`
	// Depth exceeds that of every parent.
	Depth int64 `json:"depth"`
	// Drafts counts the drafts in the table map.
	Drafts int `json:"drafts,omitempty"`
	// Forked is set when it or an ancestor holds a draft, as on run branches and their forks.
	Forked bool `json:"forked,omitempty"`

	// Expired is set once garbage collection may have taken its tables' files.
	Expired bool `json:"-"`
}

// Remarks are what a commit's author adds to its message.
type Remarks struct {
	Body       string            `json:"body,omitempty"`
	Properties map[string]string `json:"properties,omitempty"`
}

// Records is the stored history. A source that can fail remembers its first
// error, answers with empty records from then on, and discards the result.
type Records interface {
	// Version returns nil for "".
	Version(id string) *Version
	Commit(id string) *Commit
	// Peers returns nil for "".
	Peers(id string) []Pin
	// Table returns a table's version or tombstone in a commit, or nil.
	Table(c *Commit, name string) *Version
	// Changed returns the sorted names on which two commits differ.
	Changed(a, b *Commit) []string
	// ReadersOf returns every table that has read this one, on any branch.
	ReadersOf(table string) []string
	// Unmet says how a version falls short of a reader's needs.
	Unmet(needs []Need, v *Version) []string
	// NewID returns an id that was never used.
	NewID() string
}

// Rewriter makes table files. When the rows cannot be combined, its error says why.
type Rewriter interface {
	// Replay returns target with what source did since base, which may be nil. Each side has the scope of all its writes since.
	Replay(base, source, target *Version) (Data, error)
	// Undo returns head without the rows that after added to before, which may be nil. The scopes are as for Replay.
	Undo(before, after, head *Version) (Data, error)
}

// Carrier makes the files of a version that follows both a compaction and another write.
type Carrier interface {
	// CarryCompaction returns head with the files that compacted has in place of base's, or fails if head changed those.
	CarryCompaction(base, compacted, head *Version) (Data, error)
}
