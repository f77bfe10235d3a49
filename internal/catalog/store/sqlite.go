package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/gofrs/flock"
	"github.com/mattn/go-sqlite3"

	"github.com/lakepact/lakepact/internal/diskfull"
)

// File is the name of the database in a catalog's folder.
const File = "catalog.db"

// lockWait is how long a writer waits for others, one of which may be validating a large table.
const lockWait = 30 * time.Minute

type sqlite struct {
	folder   string
	pool     *sql.DB
	prepared sync.Map
}

// OpenFolder opens the SQLite database in an absolute folder. If there is none,
// it creates one and fills it with seed or, given no seed, returns ErrMissing.
// With exclusive set, a disk too full to share the database is no obstacle, and other processes then wait.
func OpenFolder(ctx context.Context, folder string, exclusive bool, seed func(*Conn) error) (*DB, error) {
	path := filepath.Join(folder, File)
	switch _, err := os.Stat(path); {
	case errors.Is(err, fs.ErrNotExist) && seed == nil:
		return nil, fmt.Errorf("%w at %s", ErrMissing, folder)
	case errors.Is(err, fs.ErrNotExist):
		if err := create(ctx, path, seed); err != nil {
			return nil, fmt.Errorf("cannot create a catalog at %s: %w", folder, diskfull.Name(err))
		}
	case err != nil:
		return nil, fmt.Errorf("cannot open the catalog %s: %w", folder, err)
	}
	db, err := openChecked(ctx, path, "mode=rw")
	if diskfull.Is(err) && exclusive {
		// This keeps the log's index in memory, where sharing it takes a file.
		db, err = openChecked(ctx, path, "mode=rw&vfs=unix-excl")
	}
	if err == nil || diskfull.Is(err) {
		return db, err
	}
	switch cause, _ := errors.AsType[sqlite3.Error](err); cause.Code {
	case sqlite3.ErrReadonly, sqlite3.ErrCantOpen:
		// A read-only folder has no room for the log's index. Without a log, the file is complete.
		if _, logErr := os.Stat(path + "-wal"); logErr != nil {
			return openFile(path, "mode=ro&immutable=1"), nil
		}
	case sqlite3.ErrCorrupt, sqlite3.ErrNotADB, sqlite3.ErrError:
		err = fmt.Errorf("%w; %s is damaged or is not a Lakepact catalog", err, File)
	}
	return nil, err
}

func openChecked(ctx context.Context, path, options string) (*DB, error) {
	db := openFile(path, options)
	if err := db.Read(ctx, func(c *Conn) error { c.Query("SELECT name FROM settings").Texts(); return nil }); err != nil {
		_ = db.Close()
		return nil, err
	}
	return db, nil
}

func openFile(path, options string) *DB {
	writers := make(chan struct{}, 1)
	db := openPool(path, options+"&_sync=FULL", writers)
	db.unflushed = openPool(path, options+"&_sync=NORMAL", writers)
	return db
}

func openPool(path, options string, writers chan struct{}) *DB {
	// The busy timeout is short because SQLite's own wait cannot be interrupted.
	source := url.URL{Scheme: "file", Path: path, RawQuery: options + "&_txlock=immediate&_busy_timeout=200"}
	pool, _ := sql.Open("sqlite3", source.String()) // It fails only for an unknown driver.
	pool.SetMaxIdleConns(8)
	folder := filepath.Dir(path)
	return &DB{Name: folder, engine: &sqlite{folder: folder, pool: pool}, pool: pool, writers: writers}
}

// create builds the database under another name, so that nobody sees half of one.
func create(ctx context.Context, path string, seed func(*Conn) error) error {
	folder, draft := filepath.Dir(path), path+".new"
	if err := os.MkdirAll(filepath.Join(folder, leaseFolder), 0o777); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(folder, leaseFolder, ".create"))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer func() { _ = lock.Close() }()
	if _, err := os.Stat(path); err == nil {
		return nil
	}
	for _, suffix := range []string{"", "-wal", "-shm", "-journal"} {
		_ = os.Remove(draft + suffix)
	}
	db := openFile(draft, "mode=rwc&_journal=WAL")
	_, err := db.pool.ExecContext(ctx, "BEGIN;"+schema+"COMMIT;")
	if err == nil {
		err = db.Write(ctx, seed)
	}
	if err = errors.Join(err, db.Close()); err != nil {
		return err
	}
	if err := os.Rename(draft, path); err != nil {
		return err
	}
	return errors.Join(syncFolder(folder), syncFolder(filepath.Dir(folder)))
}

func syncFolder(path string) error {
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}

func (s *sqlite) statement(ctx context.Context, tx *sql.Tx, query string) (statement, error) {
	known, ok := s.prepared.Load(query)
	if !ok {
		fresh, err := s.pool.PrepareContext(ctx, query)
		if err != nil {
			return nil, err
		}
		known, _ = s.prepared.LoadOrStore(query, fresh)
	}
	stmt := known.(*sql.Stmt)
	if tx != nil {
		stmt = tx.StmtContext(ctx, stmt)
	}
	return uninterrupted{stmt}, ctx.Err()
}

// uninterrupted spares the driver a goroutine for each row. Every statement is
// short, so it is enough to notice an interrupt between them.
type uninterrupted struct{ *sql.Stmt }

func (u uninterrupted) ExecContext(ctx context.Context, args ...any) (sql.Result, error) {
	return u.Stmt.ExecContext(context.WithoutCancel(ctx), args...)
}

func (u uninterrupted) QueryContext(ctx context.Context, args ...any) (*sql.Rows, error) {
	return u.Stmt.QueryContext(context.WithoutCancel(ctx), args...)
}

// begin has nothing to do: every SQLite writer is alone, and learns how its commit ended.
func (*sqlite) begin(*Conn, string, bool) bool { return false }

func (*sqlite) forUpdate() string { return "" }

func (*sqlite) damage(c *Conn) []string {
	return slices.DeleteFunc(c.Query("PRAGMA integrity_check").Texts(), func(line string) bool { return line == "ok" })
}

func (*sqlite) explain(err error) error {
	cause, _ := errors.AsType[sqlite3.Error](err)
	switch {
	case cause.Code == sqlite3.ErrFull:
		return diskfull.InLake(syscall.ENOSPC)
	case diskfull.Is(cause.SystemErrno):
		return diskfull.InLake(cause.SystemErrno)
	}
	return err
}

// undone holds when there was no room to write the log, whose last record is the commit.
func (*sqlite) undone(err error) bool {
	cause, _ := errors.AsType[sqlite3.Error](err)
	return cause.Code == sqlite3.ErrFull
}

func (*sqlite) patience(err error) time.Duration {
	if cause, _ := errors.AsType[sqlite3.Error](err); cause.Code == sqlite3.ErrBusy {
		return lockWait
	}
	return 0
}

// A lease is a locked file, since the system unlocks it the moment its holder dies.
const leaseFolder = "leases"

func (s *sqlite) lease(_ context.Context, id string) (func(), error) {
	lock := flock.New(filepath.Join(s.folder, leaseFolder, id), flock.SetPermissions(0o666))
	err := os.MkdirAll(filepath.Dir(lock.Path()), 0o777)
	if err == nil {
		err = lock.Lock()
	}
	if err != nil {
		return nil, fmt.Errorf("cannot write to the catalog %s: %w", s.folder, diskfull.InLake(err))
	}
	return func() {
		_ = os.Remove(lock.Path())
		_ = lock.Close()
	}, nil
}

func (s *sqlite) leases(context.Context) (map[string]time.Time, error) {
	entries, err := os.ReadDir(filepath.Join(s.folder, leaseFolder))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	live := map[string]time.Time{}
	for _, entry := range entries {
		info, err := entry.Info()
		if err != nil || entry.Name()[0] == '.' {
			continue
		}
		probe := flock.New(filepath.Join(s.folder, leaseFolder, entry.Name()), flock.SetFlag(os.O_RDONLY))
		free, err := probe.TryRLock()
		_ = probe.Close()
		switch {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			return nil, err
		case !free:
			live[entry.Name()] = info.ModTime()
		case time.Since(info.ModTime()) > time.Hour:
			// A younger file may be one that its owner is about to lock.
			_ = os.Remove(probe.Path())
		}
	}
	return live, nil
}
