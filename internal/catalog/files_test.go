package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/lakepact/lakepact/internal/catalog/store"
)

// memoryFiles stands in for Iceberg, so that thousands of operations take a
// second. A metadata file lists data files, and a data file is named for its batch of rows.
type memoryFiles struct {
	warehouse Warehouse

	mu    sync.Mutex
	files map[string]memoryFile
	// before, if set, runs ahead of each Replay, Walk and Remove, and may fail it.
	before func(call string) error
	// invalid is what Validate returns.
	invalid error
}

func (m *memoryFiles) Validate(context.Context, Validation) error { return m.invalid }

type memoryFile struct {
	lists    []string
	modified time.Time
}

func (m *memoryFiles) put(name string, lists []string) string {
	m.mu.Lock()
	defer m.mu.Unlock()
	location := fmt.Sprintf("%s/%s/%s", m.warehouse.Root, store.NewID(6), name)
	m.files[location] = memoryFile{lists, time.Now()}
	return location
}

func (m *memoryFiles) get(location string) ([]string, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	file, ok := m.files[location]
	if !ok {
		return nil, fmt.Errorf("%s: %w", location, fs.ErrNotExist)
	}
	return slices.Clone(file.lists), nil
}

func (m *memoryFiles) dataOf(t *Table) ([]string, error) {
	if t == nil {
		return nil, nil
	}
	return m.get(t.Metadata)
}

// batches reads a whole table.
func (m *memoryFiles) batches(t *Table) ([]string, error) {
	data, err := m.dataOf(t)
	for i, location := range data {
		_, missing := m.get(location)
		data[i], err = location[strings.LastIndex(location, "/")+1:], cmp.Or(err, missing)
	}
	slices.Sort(data)
	return data, err
}

func (m *memoryFiles) call(name string) error {
	if m.before == nil {
		return nil
	}
	return m.before(name)
}

// combine gives head the files that change added to old, or takes them away.
func (m *memoryFiles) combine(old, change, head *Table, add bool) (State, error) {
	was, err1 := m.dataOf(old)
	is, err2 := m.dataOf(change)
	data, err3 := m.dataOf(head)
	if err := errors.Join(err1, err2, err3); err != nil {
		return State{}, err
	}
	for _, file := range is {
		switch i := slices.Index(data, file); {
		case slices.Contains(was, file):
		case add:
			data = append(data, file)
		case i < 0:
			return State{}, Incompatible("its rows are gone")
		default:
			data = slices.Delete(data, i, i+1)
		}
	}
	return State{Metadata: m.put("metadata", data), Contract: head.Contract, Rows: int64(len(data))}, nil
}

func (m *memoryFiles) Replay(_ context.Context, base, source, target *Table) (State, error) {
	if err := m.call("replay"); err != nil {
		return State{}, err
	}
	return m.combine(base, source, target, true)
}

func (m *memoryFiles) Undo(_ context.Context, before, after, head *Table) (State, error) {
	return m.combine(before, after, head, false)
}

func (m *memoryFiles) CarryCompaction(context.Context, *Table, *Table, *Table) (State, error) {
	return State{}, Incompatible("these files are never joined")
}

func (m *memoryFiles) Walk(_ context.Context, metadata string, visit func(string, int64) bool) error {
	if err := m.call("walk"); err != nil || !visit(metadata, 1) {
		return err
	}
	data, err := m.get(metadata)
	for _, location := range data {
		visit(location, 1)
	}
	return err
}

func (m *memoryFiles) Faults(_ context.Context, metadata string) ([]string, error) {
	data, err := m.get(metadata)
	if slices.ContainsFunc(data, func(location string) bool { return strings.HasSuffix(location, "/misleading") }) {
		return []string{"it misleads"}, err
	}
	return nil, err
}

func (m *memoryFiles) List(_ context.Context, visit func(StoredFile)) error {
	m.mu.Lock()
	files := maps.Clone(m.files)
	m.mu.Unlock()
	for location, file := range files {
		visit(StoredFile{location, 1, file.modified})
	}
	return nil
}

func (m *memoryFiles) Remove(_ context.Context, locations []string) error {
	if err := m.call("remove"); err != nil {
		return err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, location := range locations {
		delete(m.files, location)
	}
	return nil
}
