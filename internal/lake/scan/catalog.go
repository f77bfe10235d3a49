package scan

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/iceberg-go"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/catalog"
	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/internal/iceberg/icetable"
	"github.com/lakepact/lakepact/internal/iceberg/storage"
	"github.com/lakepact/lakepact/internal/writemode"
	"github.com/lakepact/lakepact/parsers/sql"
)

// State returns what the catalog records of a version. It reads rows only to
// count them where the files' own counts fall short, as when some are deleted.
func State(ctx context.Context, t *icetable.Table) (catalog.State, error) {
	state, err := countedState(ctx, t)
	if err != nil {
		return state, err
	}
	// A column of nulls may be taken for untyped unless there is a list, if only an empty one.
	if slices.ContainsFunc(state.Contract.Columns, func(c contract.Column) bool {
		return c.Type.Kind == contract.String && c.Nullable && state.Nulls[c.Name] == state.Rows
	}) {
		state.Retypable = []string{}
	}
	for _, name := range t.Retypable() {
		isUnused, err := lacksValues(ctx, t, state, name)
		if err != nil {
			return state, err
		}
		if isUnused {
			state.Retypable = append(state.Retypable, name)
		}
	}
	return state, nil
}

// lacksValues reports whether a table has a column of that name, with only nulls in it.
func lacksValues(ctx context.Context, t *icetable.Table, state catalog.State, name string) (bool, error) {
	if _, isColumn := state.Contract.Column(name); !isColumn {
		return false, nil
	}
	if nulls, isCounted := state.Nulls[name]; isCounted {
		return nulls == state.Rows, nil
	}
	isUsed, err := HasValue(ctx, t, name)
	return !isUsed, err
}

// HasValue reports whether any row has a value in a column, or in the field that a path leads to through structs.
func HasValue(ctx context.Context, t *icetable.Table, path ...string) (bool, error) {
	whole, err := Whole(ctx, t)
	if err != nil {
		return false, err
	}
	quoted := make([]string, len(path))
	for i, part := range path {
		quoted[i] = duck.Quote(part)
	}
	values, err := whole.Count(ctx, Filter{SQL: strings.Join(quoted, ".") + " IS NOT NULL"})
	return values > 0, err
}

func countedState(ctx context.Context, t *icetable.Table) (catalog.State, error) {
	state := catalog.State{Metadata: t.Location(), Contract: t.Contract(), Scope: t.Scope()}
	var exact bool
	var err error
	if state.Rows, state.Nulls, exact, err = t.Counts(ctx); err != nil || exact {
		return state, err
	}
	whole, err := Whole(ctx, t)
	if err != nil {
		return state, err
	}
	live, err := whole.live(ctx)
	if err != nil {
		return state, err
	}
	deleted := state.Rows - live.Len()
	state.Rows = live.Len()
	return state, whole.countNulls(ctx, state.Nulls, deleted)
}

// countNulls adds the counts of the columns whose every null may be in a deleted row, since a column with none counts as required.
func (p Part) countNulls(ctx context.Context, nulls map[string]int64, deleted int64) error {
	recorded, files := map[int]int64{}, map[int]int{}
	for _, file := range p.Files() {
		for id, n := range file.NullValueCounts() {
			recorded[id] += n
			files[id]++
		}
	}
	var names, counts []string
	for i, field := range p.fields {
		if n := recorded[field.ID]; files[field.ID] == len(p.data) && n > 0 && n <= deleted {
			names, counts = append(names, field.Name), append(counts, fmt.Sprintf("count(*) - count(#%d)", i+1))
		}
	}
	if len(names) == 0 {
		return nil
	}
	rows, err := p.selectPassing(ctx, strings.Join(counts, ", "), Filter{})
	if err != nil {
		return err
	}
	defer rows.Release()
	for rows.Next() {
		for i, name := range names {
			nulls[name] = rows.RecordBatch().Column(i).(*array.Int64).Value(0)
		}
	}
	return rows.Err()
}

// Load returns the version that the catalog names, or nil for nil.
func Load(ctx context.Context, w *icetable.Warehouse, t *catalog.Table) (*icetable.Table, error) {
	if t == nil {
		return nil, nil
	}
	return w.Load(ctx, t.Metadata)
}

// Referenced reads the columns that References markers name, from the tables that lookup finds.
func Referenced(w *icetable.Warehouse, lookup func(name string) (*catalog.Table, error)) func(ctx context.Context, table, column string) (array.RecordReader, error) {
	return func(ctx context.Context, table, column string) (array.RecordReader, error) {
		found, err := lookup(table)
		if err != nil {
			return nil, err
		}
		if found == nil {
			return nil, fmt.Errorf("%w %s, which the contract references", catalog.ErrUnknownTable, table)
		}
		t, err := w.Load(ctx, found.Metadata)
		if err != nil {
			return nil, err
		}
		return Read(ctx, t, []string{column}, Filter{})
	}
}

// Files does the catalog's work on the tables in a warehouse.
type Files struct{ *icetable.Warehouse }

// Replay implements catalog.Files.
func (f Files) Replay(ctx context.Context, base, source, target *catalog.Table) (catalog.State, error) {
	scopes := [2]writemode.Scope{source.Scope, target.Scope}
	byRow := source.Scope.ByRow || target.Scope.ByRow
	state, err := f.rewrite(ctx, base, source, target, func(ctx context.Context, a, b, c *icetable.Table) (*icetable.Table, error) {
		if byRow {
			return replayRows(ctx, target.Name, a, b, c, scopes)
		}
		return icetable.Replay(ctx, a, b, c, matches)
	})
	state.Scope.ByRow = byRow
	return state, err
}

// Undo implements catalog.Files.
func (f Files) Undo(ctx context.Context, before, after, head *catalog.Table) (catalog.State, error) {
	if !after.Scope.ByRow && !head.Scope.ByRow {
		return f.rewrite(ctx, before, after, head, icetable.UndoAppend)
	}
	return f.rewrite(ctx, before, after, head, func(ctx context.Context, a, b, c *icetable.Table) (*icetable.Table, error) {
		return undoRows(ctx, head.Name, a, b, c, head.Scope)
	})
}

// CarryCompaction implements catalog.Files.
func (f Files) CarryCompaction(ctx context.Context, base, compacted, head *catalog.Table) (catalog.State, error) {
	return f.rewrite(ctx, base, compacted, head, icetable.CarryCompaction)
}

func (f Files) rewrite(ctx context.Context, a, b, c *catalog.Table, how func(ctx context.Context, a, b, c *icetable.Table) (*icetable.Table, error)) (catalog.State, error) {
	var versions [3]*icetable.Table
	for i, t := range []*catalog.Table{a, b, c} {
		var err error
		if versions[i], err = Load(ctx, f.Warehouse, t); err != nil {
			return catalog.State{}, err
		}
	}
	t, err := how(ctx, versions[0], versions[1], versions[2])
	if conflict, ok := errors.AsType[icetable.Conflict](err); ok {
		err = catalog.Incompatible(string(conflict))
	}
	if err != nil {
		return catalog.State{}, err
	}
	return State(ctx, t)
}

// List implements catalog.Files.
func (f Files) List(ctx context.Context, visit func(catalog.StoredFile)) error {
	return f.Warehouse.List(ctx, func(location string, file storage.Entry) {
		visit(catalog.StoredFile{Location: location, Size: file.Size, Modified: file.Modified})
	})
}

// Encode gives the form in which a snapshot keeps an overwrite's filter.
// Parameters that the filter does not name are left out, as they may be secrets.
func (f Filter) Encode() string {
	f.Params = slices.DeleteFunc(slices.Clone(f.Params), func(p duck.Parameter) bool { return !sql.UsesParameter(f.SQL, p.Name) })
	encoded, _ := json.Marshal(f) // text always encodes
	return string(encoded)
}

func decodeFilter(t *icetable.Table, encoded string) (filter Filter, err error) {
	if err := json.Unmarshal([]byte(encoded), &filter); err != nil {
		return filter, fmt.Errorf("an overwrite's filter in %s is damaged: %w", t.Location(), err)
	}
	return filter, nil
}

func matches(ctx context.Context, t *icetable.Table, files []iceberg.DataFile, encoded string) (bool, error) {
	filter, err := decodeFilter(t, encoded)
	if err != nil {
		return false, err
	}
	n, err := Loose(t, files).Count(ctx, filter)
	return n > 0, err
}
