// Package store is the catalog's database: one schema and one set of queries,
// on SQLite or PostgreSQL. It makes transactions durable and repeatable, and
// tells live processes from dead ones. It knows nothing of what the rows mean.
package store

import (
	"cmp"
	"context"
	"crypto/rand"
	"database/sql"
	_ "embed"
	"encoding/hex"
	"errors"
	"fmt"
	"time"

	"github.com/lakepact/lakepact/internal/crash"
)

// Errors that callers tell apart.
var (
	ErrMissing        = errors.New("there is no catalog")
	ErrUnknownOutcome = errors.New("the commit was cut short, so the change may or may not have been made")
)

//go:embed schema.sql
var schema string

// readCommitted lets a writer that waited for a lock see what its holder wrote, whatever the server's default. SQLite ignores it.
var readCommitted = &sql.TxOptions{Isolation: sql.LevelReadCommitted}

// engine is what differs between the two databases.
type engine interface {
	// statement returns a way to run a query written with ? placeholders.
	statement(ctx context.Context, tx *sql.Tx, query string) (statement, error)
	// begin starts a write. It reports done if an earlier attempt with this receipt was committed.
	begin(c *Conn, receipt string, alone bool) (done bool)
	// patience says for how long an error is worth retrying.
	patience(err error) time.Duration
	// explain gives a full disk's error its plain name, and returns any other as it is.
	explain(err error) error
	// undone reports whether a commit that failed with an error is sure to have had no effect.
	undone(err error) bool
	// forUpdate is the clause that locks a selected row.
	forUpdate() string
	// damage returns what the database itself finds wrong with its storage.
	damage(c *Conn) []string
	lease(ctx context.Context, id string) (release func(), err error)
	leases(ctx context.Context) (map[string]time.Time, error)
}

type statement interface {
	ExecContext(ctx context.Context, args ...any) (sql.Result, error)
	QueryContext(ctx context.Context, args ...any) (*sql.Rows, error)
}

// DB is an open database. It is safe for concurrent use.
type DB struct {
	// Name says where it is, without any password.
	Name string
	// Note is what the user should know of how it was found, or "".
	Note string

	engine engine
	pool   *sql.DB
	// writers bounds this process's open transactions, and queues the rest in order.
	writers chan struct{}
	// unflushed is the same database, with commits that do not wait for the disk. It may be nil.
	unflushed *DB
}

// Close releases the connections.
func (db *DB) Close() (err error) {
	if db.unflushed != nil {
		err = db.unflushed.Close()
	}
	return errors.Join(err, db.pool.Close())
}

// NewID returns size random bytes in hexadecimal.
func NewID(size int) string {
	id := make([]byte, size)
	_, _ = rand.Read(id) // It never fails.
	return hex.EncodeToString(id)
}

// Lease marks this process as at work until release is called or it dies.
func (db *DB) Lease(ctx context.Context, id string) (release func(), err error) {
	return db.engine.lease(ctx, id)
}

// Leases returns when each live lease was taken.
func (db *DB) Leases(ctx context.Context) (map[string]time.Time, error) {
	return db.engine.leases(ctx)
}

// Read calls work outside any transaction, and again after an outage.
func (db *DB) Read(ctx context.Context, work func(*Conn) error) error {
	return db.retry(ctx, func() error { return (&Conn{ctx: ctx, db: db}).run(work) })
}

// Write calls work in a transaction, which takes effect at most once however
// often outages make it start again.
func (db *DB) Write(ctx context.Context, work func(*Conn) error) error {
	return db.write(ctx, false, work)
}

// WriteUnflushed is Write for work that can be done again. It survives the death of this process. A loss of
// power may undo it, along with all that followed, until the next Write makes it durable.
func (db *DB) WriteUnflushed(ctx context.Context, work func(*Conn) error) error {
	return cmp.Or(db.unflushed, db).write(ctx, false, work)
}

// WriteAlone is Write with every other writer held off.
func (db *DB) WriteAlone(ctx context.Context, work func(*Conn) error) error {
	return db.write(ctx, true, work)
}

func (db *DB) write(ctx context.Context, alone bool, work func(*Conn) error) error {
	select {
	case db.writers <- struct{}{}:
		defer func() { <-db.writers }()
	case <-ctx.Done():
		return ctx.Err()
	}
	receipt, inDoubt := NewID(16), false
	err := db.retry(ctx, func() error {
		// An interrupt must not abort a commit half way, so only the statements heed it.
		tx, err := db.pool.BeginTx(context.WithoutCancel(ctx), readCommitted)
		if err != nil {
			return db.fault(err)
		}
		defer func() { _ = tx.Rollback() }()
		c := &Conn{ctx: ctx, db: db, tx: tx}
		if done := db.engine.begin(c, receipt, alone); done || c.err != nil {
			return c.err
		}
		inDoubt = false
		if err := c.run(work); err != nil {
			return err
		}
		crash.Point()
		err = tx.Commit()
		crash.Point()
		inDoubt = err != nil && !db.engine.undone(err)
		return db.fault(err)
	})
	if err != nil && inDoubt {
		return fmt.Errorf("%w; `lakepact log` will show which: %w", ErrUnknownOutcome, err)
	}
	return err
}

func (db *DB) retry(ctx context.Context, attempt func() error) error {
	var firstFailure time.Time
	for pause := 5 * time.Millisecond; ; pause = min(2*pause, time.Second) {
		err := attempt()
		failure, ours := errors.AsType[*fault](err)
		switch {
		case !ours:
			return err
		case ctx.Err() != nil:
			return ctx.Err()
		case firstFailure.IsZero():
			firstFailure = time.Now()
		}
		if time.Since(firstFailure) >= db.engine.patience(failure.cause) {
			return err
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// fault is an error of the database, as opposed to one of the work done in it.
type fault struct {
	name  string
	cause error
}

func (f *fault) Error() string { return fmt.Sprintf("cannot use the catalog %s: %v", f.name, f.cause) }
func (f *fault) Unwrap() error { return f.cause }

func (db *DB) fault(err error) error {
	if err == nil {
		return nil
	}
	return &fault{db.Name, db.engine.explain(err)}
}
