package workspace

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/analyzer"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/ident"
	"github.com/lakepact/lakepact/parsers/dbt"
)

// lockName is the lock file's name in a project's folder.
const lockName = "lakepact.lock"

const (
	// A lock file has the first format that can hold it, so that a release refuses only one that it would misread.
	plainLockVersion  = 1
	checksLockVersion = 2
	lockVersion       = checksLockVersion

	maxLockBytes = 128 << 20
)

// lockFile is all that a check asked of the catalog and of the files: entries.
type lockFile struct {
	Version int    `json:"version"`
	Ref     string `json:"ref"`
	// Tables are at Ref. Pinned has those that inputs read with ref=, by that ref.
	Tables  []*stored                    `json:"tables,omitempty"`
	Pinned  map[string][]*stored         `json:"pinned,omitempty"`
	Files   []*stored                    `json:"files,omitempty"`
	Readers map[string][]analyzer.Reader `json:"readers,omitempty"`
	// DbtSources are from catalog.json. A release that reads no dbt project has no use for them, so they need no new format.
	DbtSources dbt.Catalog `json:"dbt_sources,omitempty"`
}

// readLock returns nil if the project has no lock file.
func readLock(root string) (*lockFile, error) {
	path := filepath.Join(root, lockName)
	if info, err := os.Stat(path); err == nil && info.Size() > maxLockBytes {
		return nil, fmt.Errorf("%s is over the limit of %d MiB; split the project, or check against the catalog", path, maxLockBytes>>20)
	}
	text, err := readUpTo(path, maxLockBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	lock, err := parseLock(text)
	if err != nil {
		return nil, fmt.Errorf("%s %w", path, err)
	}
	return lock, nil
}

func parseLock(text string) (*lockFile, error) {
	text = strings.TrimPrefix(text, diag.BOM)
	var header struct{ Version int }
	if json.Unmarshal([]byte(text), &header) == nil && header.Version > lockVersion {
		return nil, fmt.Errorf("has format %d, and this Lakepact reads up to %d; upgrade it", header.Version, lockVersion)
	}
	lock := &lockFile{}
	err := json.Unmarshal([]byte(text), lock)
	if syntax := (*json.SyntaxError)(nil); errors.As(err, &syntax) {
		err = fmt.Errorf("line %d: %w", 1+strings.Count(text[:max(0, syntax.Offset-1)], "\n"), err)
	}
	if err == nil && (lock.Version < 1 || slices.ContainsFunc(lock.all(), func(s *stored) bool { return s == nil || !strings.Contains(s.Name, ".") })) {
		err = errors.New("its version or a table's name is missing")
	}
	if err != nil {
		return nil, fmt.Errorf("is damaged (%w); `lakepact lock` writes it anew", err)
	}
	for _, table := range lock.all() {
		table.Rows = -1
	}
	return lock, nil
}

func (l *lockFile) all() []*stored {
	return slices.Concat(l.Tables, l.Files, slices.Concat(slices.Collect(maps.Values(l.Pinned))...))
}

func named(list []*stored, names ...string) []*stored {
	byName := make(map[string]*stored, len(list))
	for _, table := range list {
		byName[ident.Fold(table.Name)] = table
	}
	found := make([]*stored, len(names))
	for i, name := range names {
		found[i] = byName[ident.Fold(name)]
	}
	return found
}

func (l *lockFile) tables(_ context.Context, ref string, names []string) ([]*stored, error) {
	if ref != "" {
		return named(l.Pinned[ref], names...), nil
	}
	return named(l.Tables, names...), nil
}

func (l *lockFile) names(context.Context) (names []string, _ error) {
	for _, table := range l.Tables {
		names = append(names, table.Name)
	}
	return names, nil
}

func (l *lockFile) readers(_ context.Context, table string) ([]analyzer.Reader, error) {
	return l.Readers[table], nil
}

func (l *lockFile) text() []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(l) // it is plain data
	return out.Bytes()
}

// essence is the lock without its null counts, which change with every append
// but decide nothing unless they leave zero.
func (l *lockFile) essence() []byte {
	copied, _ := parseLock(string(l.text()))
	for _, table := range copied.all() {
		for column, count := range table.Nulls {
			table.Nulls[column] = min(count, 1)
		}
	}
	copied.Ref = ""
	return copied.text()
}

// Lock is a project's lock file as it should be.
type Lock struct {
	Path string
	Ref  string
	Text []byte
	// Tables counts the sources in it.
	Tables int
	// Current means that the file on disk leads to the same findings.
	Current bool
}

// Lock gathers what checking the project asked of its sources.
func (p *Project) Lock() (*Lock, error) {
	dbtSources := p.dbtSourcesToLock()
	isEmpty := p.sources.backend == nil && len(p.Snapshot.Project().Files) == 0 && len(dbtSources) == 0
	if isEmpty && p.Snapshot.Dbt() != nil {
		return nil, fmt.Errorf("there are no sources to lock for %s; run `dbt docs generate`, or name a catalog with --catalog", p.Root)
	}
	if isEmpty || p.sources.hasTables() {
		return nil, fmt.Errorf("there is no catalog to lock for %s; name one with --catalog", p.Root)
	}
	lock := p.sources.asked()
	lock.Version, lock.Ref, lock.DbtSources = plainLockVersion, p.Ref, dbtSources
	if backend, ok := p.sources.backend.(*foreignBackend); ok {
		lock.Ref = cmp.Or(backend.servedRef(), p.Ref)
	}
	for _, table := range lock.all() {
		if len(table.Contract.Checks) > 0 {
			lock.Version = checksLockVersion
		}
		if table.Unknown {
			return nil, fmt.Errorf("cannot lock %s, whose columns are unknown at this ref; give it that branch or tag, or lock another ref", table.Name)
		}
	}
	// What the project itself publishes is no news to its check, and would change with every run.
	for table, readers := range lock.Readers {
		lock.Readers[table] = slices.DeleteFunc(slices.Clone(readers), p.Snapshot.Owns)
		if len(lock.Readers[table]) == 0 {
			delete(lock.Readers, table)
		}
	}
	old, _ := readLock(p.Root) // a damaged one is only out of date
	return &Lock{filepath.Join(p.Root, lockName), lock.Ref, lock.text(), len(lock.all()) + len(dbtSources), old != nil && bytes.Equal(old.essence(), lock.essence())}, nil
}
