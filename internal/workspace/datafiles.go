package workspace

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/zeebo/xxh3"
	"golang.org/x/sys/unix"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer"
	"github.com/lakepact/lakepact/internal/datafile"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/iceberg/storage"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/parsers"
)

// dataFiles describes a project's files: entries.
type dataFiles struct {
	place   Place
	backend backend
	// pair is set for a project of a Base.
	pair *Pair
	// lock stands in for files that are not there. It and cache may be nil.
	lock  *lockFile
	cache analyzer.Cache
	// locked stands in for files in S3, even while the lock file is written anew.
	locked *lockFile
	// running leaves it to the run to refuse a file that cannot be read, since it may not need that one.
	running bool

	mu sync.Mutex
	// profiles maps each entry's table to its latest description.
	profiles map[string]*profile
}

type profile struct {
	key      analyzer.Key
	stored   *stored
	table    *pipeline.Table
	problems []diag.Diagnostic
	// err is why the files could not be read.
	err error
}

// DataSource gives the path patterns and reading options of a files: entry.
func (p Place) DataSource(entry parsers.DataFile) (patterns []string, options datafile.Options, problems []diag.Diagnostic) {
	options.Root, options.RoundsFractions = p.Root, true
	for _, path := range entry.Paths {
		patterns = append(patterns, resolve(p.Root, path.Value))
	}
	keys := []string{"path", "schema"}
	for _, setting := range datafile.Settings {
		keys = append(keys, setting.Key)
	}
	for _, option := range entry.Options {
		if key := option.Key; !slices.Contains(keys, key.Value) {
			problems = append(problems, diag.New(diag.Syntax, key.At.In(p.File), "a files: entry has no key %q", key.Value).
				WithHelp("its keys are %s", strings.Join(keys, ", ")).Suggest(key.Value, keys, diag.Verbatim))
		} else if err := options.Set(key.Value, option.Value.Value); err != nil {
			problems = append(problems, diag.New(diag.Syntax, option.Value.At.In(p.File), "%v", err))
		}
	}
	return patterns, options, problems
}

// stampOf changes when any of the local files does. It has the time of the last change, which unlike the time of
// modification no archive or copy can set. A file changed a moment ago is not stable: it could change again
// within the same tick of the clock.
func stampOf(patterns []string) (stamp string, stable bool, err error) {
	paths, err := datafile.Expand(slices.DeleteFunc(slices.Clone(patterns), datafile.IsURL))
	if errors.Is(err, datafile.ErrNoMatch) {
		err = errors.Join(err, os.ErrNotExist)
	}
	if err != nil {
		return "", false, err
	}
	var all strings.Builder
	stable = true
	for _, path := range paths {
		var info unix.Stat_t
		err := unix.Stat(path, &info)
		if kind := info.Mode & unix.S_IFMT; err == nil && kind != unix.S_IFREG && kind != unix.S_IFDIR {
			err = errors.New("it is not a regular file")
		}
		if err != nil {
			return "", false, unreadable(path, err)
		}
		_, _ = fmt.Fprintln(&all, path, info.Ino, info.Size, info.Mtim.Nano(), info.Ctim.Nano())
		stable = stable && time.Since(time.Unix(info.Ctim.Unix())) > 2*time.Second
	}
	return all.String(), stable, nil
}

// stamp changes when any entry's files do.
func (p Place) stamp(entries []parsers.DataFile) string {
	var all strings.Builder
	for _, entry := range entries {
		patterns, _, _ := p.DataSource(entry)
		stamp, _, _ := stampOf(patterns)
		all.WriteString(stamp + "\n")
	}
	return all.String()
}

// stamp is stampOf for an entry. Only a run asks S3, so that checking a project sends no credentials.
func (d *dataFiles) stamp(ctx context.Context, patterns []string, options *datafile.Options) (stamp string, stable bool, err error) {
	for _, pattern := range patterns {
		if datafile.IsURL(pattern) {
			err = cmp.Or(err, datafile.CheckURL(pattern))
		}
	}
	if err != nil {
		return err.Error(), false, err
	}
	stamp, stable, err = stampOf(patterns)
	if !d.running || err != nil {
		return stamp, stable, err
	}
	if slices.ContainsFunc(patterns, datafile.IsURL) {
		options.Buckets = storage.NewObjects()
		if options.Listed, err = datafile.List(ctx, patterns, *options); err != nil {
			return "", false, err
		}
	}
	// A run stores what it finds, so it does not rely on a file system's times.
	if content, err := datafile.Digest(ctx, patterns, *options); err == nil {
		return content, stable, nil
	}
	return stamp, stable, nil
}

func (d *dataFiles) File(ctx context.Context, table string, entry parsers.DataFile, declared []contract.Column) (*pipeline.Table, []diag.Diagnostic) {
	patterns, options, problems := d.placeOf(table).DataSource(entry)
	stamp, stable, err := d.stamp(ctx, patterns, &options)
	unread := !d.running && slices.ContainsFunc(patterns, datafile.IsURL)
	asked, _ := json.Marshal([]any{"profile", table, stamp, unread, entry.Options, declared})
	p := &profile{key: xxh3.Hash128(asked).Bytes(), problems: problems}
	d.mu.Lock()
	last := d.profiles[table]
	d.mu.Unlock()
	switch {
	case last != nil && last.key == p.key:
		return last.table, last.problems
	case len(patterns) == 0 || len(problems) > 0:
	case errors.Is(err, os.ErrNotExist) && d.lock != nil && named(d.lock.Files, table)[0] != nil:
		p.stored = named(d.lock.Files, table)[0]
	case err != nil:
		p.err = err
	case unread && len(declared) == 0:
		p.stored, p.err = d.lastLoaded(ctx, table)
	case unread:
	default:
		var summary datafile.Summary
		summary, p.err = d.read(p.key, stable, func() (datafile.Summary, error) { return datafile.Profile(ctx, patterns, declared, options) })
		if len(declared) > 0 {
			summary.Implied = nil // they are the contract's
		}
		if p.err == nil {
			p.stored, p.err = d.describe(ctx, table, summary)
		}
	}
	if p.err != nil {
		message, _, _ := strings.Cut(strings.ReplaceAll(p.err.Error(), d.place.Root+string(os.PathSeparator), ""), "\n")
		p.err = fmt.Errorf("%s: %s", d.place.File, message)
		if !d.running {
			p.problems = []diag.Diagnostic{diag.New(diag.UnknownTable, entry.Paths[0].At.In(d.place.File), "%s", message)}
		}
	}
	p.table = pipeline.UnknownTable(table, !unread || p.err != nil || len(problems) > 0)
	if p.stored != nil {
		p.stored.Name = table
		p.table = p.stored.table(pipeline.FromFile)
		// Files in S3 may have gained columns since they were loaded.
		p.table.Facts.Open = p.table.Facts.Open || unread
	}
	if ctx.Err() == nil {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.profiles[table] = p
	}
	return p.table, p.problems
}

func (d *dataFiles) read(key analyzer.Key, stable bool, profile func() (datafile.Summary, error)) (summary datafile.Summary, err error) {
	if d.cache != nil && json.Unmarshal(d.cache.Get(key), &summary) == nil {
		return summary, nil
	}
	if summary, err = profile(); err != nil {
		return summary, err
	}
	if data, err := json.Marshal(summary); err == nil && stable && d.cache != nil {
		d.cache.Put(key, data)
	}
	return summary, nil
}

// describe leaves out, as a run will, the implied columns that the table lacks as it is stored.
func (d *dataFiles) describe(ctx context.Context, name string, summary datafile.Summary) (_ *stored, err error) {
	var before *stored
	if len(summary.Implied) > 0 {
		if before, err = d.loaded(ctx, name); err != nil {
			return nil, err
		}
	}
	table := &stored{Nulls: map[string]int64{}, Rows: summary.Rows}
	for i, column := range summary.Columns {
		if before != nil && slices.Contains(summary.Implied, column.Name) && !slices.Contains(before.Contract.Names(), column.Name) {
			continue
		}
		table.Contract.Columns = append(table.Contract.Columns, column)
		if column.Nullable && i < len(summary.Nulls) && summary.Nulls[i] >= 0 {
			table.Nulls[column.Name] = summary.Nulls[i]
		}
	}
	return table, nil
}

// loaded returns an entry's table as the catalog has it, or else the lock file, or nil.
func (d *dataFiles) loaded(ctx context.Context, name string) (*stored, error) {
	switch backend := d.backend.(type) {
	case *catalogBackend:
		found, err := backend.tables(ctx, "", []string{name})
		if err != nil {
			return nil, err
		}
		return found[0], nil
	case *lockFile:
		return named(backend.Files, name)[0], nil
	}
	return nil, nil
}

// lastLoaded describes files in S3 by their table in the catalog, or else by the lock file, or gives nil.
func (d *dataFiles) lastLoaded(ctx context.Context, name string) (*stored, error) {
	table, err := d.loaded(ctx, name)
	if table == nil && d.locked != nil {
		table = named(d.locked.Files, name)[0]
	}
	if table == nil {
		return nil, err
	}
	return &stored{Contract: contract.Contract{Columns: table.Contract.Columns}, Nulls: table.Nulls, Rows: table.Rows}, err
}

func (d *dataFiles) sorted() (profiles []*profile) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, table := range slices.Sorted(maps.Keys(d.profiles)) {
		profiles = append(profiles, d.profiles[table])
	}
	return profiles
}

func (d *dataFiles) described() (tables []*stored) {
	for _, p := range d.sorted() {
		if p.stored != nil {
			tables = append(tables, p.stored)
		}
	}
	return tables
}

// Unreadable gives the first reason why a files: entry could not be read, or nil.
// The diagnostics have it too, for editors.
func (w *Workspace) Unreadable() error {
	for _, project := range w.Projects {
		for _, p := range project.sources.sorted() {
			if p.err != nil {
				return p.err
			}
		}
	}
	return nil
}

// Unreadable gives the reason why a files: entry's table could not be read, or nil.
func (p *Project) Unreadable(table string) error {
	files := p.sources.dataFiles
	files.mu.Lock()
	defer files.mu.Unlock()
	if found := files.profiles[table]; found != nil {
		return found.err
	}
	return nil
}
