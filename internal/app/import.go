package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/catalog"
	"github.com/lakepact/lakepact/internal/datafile"
	"github.com/lakepact/lakepact/internal/iceberg/icetable"
	"github.com/lakepact/lakepact/internal/iceberg/storage"
	"github.com/lakepact/lakepact/internal/lake/ingest"
	"github.com/lakepact/lakepact/internal/lake/scan"
	"github.com/lakepact/lakepact/internal/reason"
	"github.com/lakepact/lakepact/internal/writemode"
	"github.com/lakepact/lakepact/runtimecheck"
)

// ImportRequest loads files into a table.
type ImportRequest struct {
	Table string
	// Files are paths, s3:// URLs or globs; "-" is standard input.
	Files []string
	// Mode is one of ImportModes, and create by default.
	Mode string
	// Where is the SQL condition on the rows that overwrite replaces.
	Where string
	// Schema names a contract in the project. Without it, a table keeps the contract it has.
	Schema string
	// Once passes over the files that the table has loaded. It makes append the default mode.
	Once bool
	// PartitionedBy is nil to keep the table's partitioning.
	PartitionedBy []string
	Options       datafile.Options
	// Quarantine sets aside the rows that break the contract, up to MaxQuarantined: a count, or a percentage.
	Quarantine     bool
	MaxQuarantined string
	Remarks        catalog.Remarks
}

// ImportResult is the commit that an import made.
type ImportResult struct {
	Version int    `json:"version"`
	Table   string `json:"table"`
	Mode    string `json:"mode"`
	Branch  string `json:"branch"`
	// Commit is empty if the rows were refused, or if no file was new.
	Commit string `json:"commit"`
	// Files are those that were read.
	Files      []string     `json:"files"`
	PassedOver []PassedOver `json:"passed_over,omitempty"`
	// Rows counts those read from the files.
	Rows     int64        `json:"rows"`
	Columns  []ColumnType `json:"columns"`
	Detected []string     `json:"detected"`
	// Quarantined is how many of the rows were set aside.
	Quarantined int64 `json:"quarantined,omitempty"`
	// Violations are those of severity "warn" and of rows set aside, unless the rows were refused.
	Violations []runtimecheck.Violation `json:"violations"`
}

// ColumnType is a column's name and its type as commands print it.
type ColumnType struct {
	Name string `json:"name"`
	Type string `json:"type"`
}

func columnTypes(columns []contract.Column) []ColumnType {
	types := make([]ColumnType, len(columns))
	for i, column := range columns {
		types[i] = ColumnType{column.Name, column.Type.String()}
	}
	return types
}

// ImportModes lists create, which replaces a table that must not exist, and then the write
// modes. Append is the first of those, since it loses no rows.
func ImportModes() []string {
	modes := []string{"create", string(writemode.Append)}
	for _, traits := range writemode.All {
		if traits.Mode != writemode.Append {
			modes = append(modes, string(traits.Mode))
		}
	}
	return modes
}

// onceAttempts is how often an import with --once starts, when other writers keep getting in first.
const onceAttempts = 8

// Import writes the files' rows to a table in one commit, or changes nothing.
// If the rows break their contract, the error comes with a result that lists the violations.
func (e Env) Import(ctx context.Context, request ImportRequest) (*ImportResult, error) {
	for attempt := 1; ; attempt++ {
		result, err := e.importFiles(ctx, request)
		refusal, refused := errors.AsType[*catalog.Refusal](err)
		if !request.Once || !refused || refusal.Rule != catalog.Conflict || attempt == onceAttempts {
			return result, err
		}
	}
}

func (e Env) importFiles(ctx context.Context, request ImportRequest) (*ImportResult, error) {
	if request.Once {
		request.Mode = cmp.Or(request.Mode, string(writemode.Append))
	}
	request.Mode = cmp.Or(request.Mode, "create")
	request.Options.Root, request.Options.Buckets = e.Dir, storage.NewObjects()
	write, err := e.prepareImport(ctx, request)
	if err == nil {
		request.Options.Listed, err = datafile.List(ctx, e.paths(request.Files), request.Options)
	}
	if err != nil {
		return nil, err
	}
	l, err := e.openLake(ctx, true)
	if err != nil {
		return nil, err
	}
	defer l.Close()
	base, err := l.At.Table(ctx, write.Name)
	if err == nil && base == nil {
		err = l.At.CheckNames(ctx, write.Name)
	}
	if err != nil {
		return nil, err
	}
	if base != nil && request.Mode == "create" {
		return nil, reason.With("table-exists", refuse("%s exists already on %s; pass --mode %s", write.Name, l.At.Ref, english.WordSeries(ImportModes()[1:], "or")))
	}
	if write.Base, err = scan.Load(ctx, l.Warehouse, base); err != nil {
		return nil, err
	}
	write.Unvalidated = base != nil && base.Unvalidated
	if write.Base != nil && write.Base.Declared() && !write.Declared {
		write.Contract, write.Declared = write.Base.Contract(), true
	}
	quarantineBase, err := loadQuarantine(ctx, l, write)
	if err != nil {
		return nil, err
	}
	write.Check.Referenced = scan.Referenced(l.Warehouse, l.lookup(ctx))
	chosen, err := e.chooseFiles(ctx, l, write, request)
	if err != nil {
		return nil, err
	}
	result := &ImportResult{
		Version: formatVersion, Table: write.Name, Mode: request.Mode, Branch: l.At.Ref, Files: chosen.names(), PassedOver: chosen.passed,
		Columns: []ColumnType{}, Detected: []string{}, Violations: []runtimecheck.Violation{},
	}
	if len(result.Files) == 0 && request.Once {
		return result, nil
	}
	request.Options.Optional, request.Options.Known = chosen.optionalColumns(write)
	written, err := ingest.Files(ctx, l.Warehouse, write, nil, request.Options)
	chosen.recording.Wait()
	for _, note := range written.Notes {
		_, _ = fmt.Fprintln(e.Log, note)
	}
	result.Detected = append(result.Detected, written.Notes...)
	if failure, broken := errors.AsType[*runtimecheck.Failure](err); broken {
		result.Rows, result.Violations = failure.Rows, failure.Violations
		return result, fmt.Errorf("nothing was imported into %s:\n%w%s", write.Name, err, inferredTypesHelp(write, failure))
	}
	if err != nil {
		return nil, err
	}
	if err := chosen.stillHolds(ctx); err != nil {
		written.Discard(ctx)
		return nil, err
	}
	source := "from"
	if request.Options.NoRows { // With the usual words, --once would take the files for loaded.
		source = "with the columns of"
	}
	outcome, err := l.Catalog.Commit(ctx, catalog.Change{
		Branch: l.At.Ref, Message: fmt.Sprintf("Import %s (%s) %s %s", write.Name, request.Mode, source, nameFiles(result.Files)), Remarks: request.Remarks,
		Writes: withQuarantine(catalog.Write{Table: write.Name, Kind: catalog.Kind(write.Mode), State: written.State, Base: base, Imported: chosen.records}, written, quarantineBase),
	})
	if err != nil {
		if !errors.Is(err, catalog.ErrUnknownOutcome) {
			written.Discard(ctx)
		}
		return nil, err
	}
	e.warn(outcome)
	if len(written.Report.Violations) > 0 {
		_, _ = fmt.Fprintln(e.Log, written.Report)
	}
	result.Commit, result.Columns = outcome.Commit, columnTypes(written.State.Contract.Columns)
	result.Rows, result.Quarantined, result.Violations = written.Report.Rows, written.Report.Quarantined, written.Report.Violations
	return result, nil
}

// inferredTypesHelp explains a type that a value must have although nobody declared it.
func inferredTypesHelp(write ingest.Request, failure *runtimecheck.Failure) string {
	isOfType := func(v runtimecheck.Violation) bool { return v.Constraint == "type" }
	if write.Declared || write.Base == nil || !write.Mode.KeepsRows() || !slices.ContainsFunc(failure.Violations, isOfType) {
		return ""
	}
	return "\nhelp: the table took its types from its first files; if they are too narrow, load all its files again with --mode replace"
}

// prepareImport refuses what it can before a catalog is created for it.
func (e Env) prepareImport(ctx context.Context, request ImportRequest) (write ingest.Request, err error) {
	mode := writemode.Mode(request.Mode)
	if request.Mode == "create" {
		mode = writemode.Replace
	}
	switch {
	case !mode.Known():
		return write, reason.With(reason.InvalidArgument, fmt.Errorf("unknown mode %q; choose %s", request.Mode, english.WordSeries(ImportModes(), "or")))
	case request.Once && (!mode.KeepsRows() || mode.Traits().Filtered):
		return write, reason.With(reason.InvalidArgument, fmt.Errorf("--once goes with --mode append or upsert, since --mode %s would lose the rows of the files that it passes over", request.Mode))
	case request.Once && request.Options.NoRows:
		return write, reason.With(reason.InvalidArgument, errors.New("--no-rows loads no file, so --once does not go with it"))
	case mode.Traits().Filtered != (request.Where != ""):
		return write, reason.With(reason.InvalidArgument, errors.New(`--mode overwrite and --where go together, as in --mode overwrite --where "day = '2026-01-31'"`))
	}
	place, err := e.place()
	if err != nil {
		return write, err
	}
	write.Change = icetable.Change{Mode: mode, Contract: contract.Contract{AllowExtra: true}, PartitionedBy: request.PartitionedBy}
	if write.Name, err = catalog.TableName(place.Namespace, request.Table); err != nil {
		return write, err
	}
	if write.Quarantine, err = quarantineOf(request); err != nil {
		return write, reason.With(reason.InvalidArgument, err)
	}
	write.Filter.SQL = request.Where
	if request.Where != "" {
		if err := checkWhere(ctx, request.Where); err != nil {
			return write, err
		}
	}
	write.Declared = request.Schema != ""
	if write.Declared {
		if write.Contract, err = e.contractNamed(ctx, request.Schema); err != nil {
			return write, err
		}
	}
	return write, nil
}

func checkWhere(ctx context.Context, condition string) error {
	outline, _, err := outlineQuery(ctx, "SELECT 1 WHERE ("+condition+"\n)")
	if err == nil && len(outline.Tables) > 0 {
		err = errors.New("it cannot read a table")
	}
	if err != nil {
		return reason.With(reason.InvalidCondition, fmt.Errorf("--where takes one SQL condition: %w", err))
	}
	return nil
}

func (e Env) paths(patterns []string) []string {
	paths := make([]string, len(patterns))
	for i, pattern := range patterns {
		paths[i] = e.path(pattern)
	}
	return paths
}

// path finds a file that the user named. It stays as typed where that works, for messages.
func (e Env) path(name string) string {
	if working, _ := os.Getwd(); working == e.Dir || name == "-" || datafile.IsURL(name) {
		return name
	}
	return e.Abs(name)
}

// nameFiles leaves folders out of the log, which others read.
func nameFiles(files []string) string {
	switch {
	case len(files) > 1:
		return fmt.Sprintf("%s and %d more", filepath.Base(files[0]), len(files)-1)
	case files[0] == "-":
		return "standard input"
	}
	return filepath.Base(files[0])
}
