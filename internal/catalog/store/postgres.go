package store

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"net"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"

	"github.com/lakepact/lakepact/internal/diskfull"
)

// outageWait is how long an operation waits for a lost server to come back.
const outageWait = 30 * time.Second

type postgres struct {
	db     *DB
	config *pgx.ConnConfig
	// namedSchema is the URL's search_path, if it has one, and schema is where the catalog is.
	namedSchema, schema string
	// direct is set once it is known that no pooler stands before the server.
	direct atomic.Bool
}

// OpenPostgres opens the catalog in a database's "lakepact" schema, or in the
// one that the URL's search_path names. It treats seed as OpenFolder does.
func OpenPostgres(ctx context.Context, location string, untrusted bool, seed func(*Conn) error) (*DB, error) {
	config, err := pgx.ParseConfig(location)
	if err != nil || strings.Contains(config.Database, "@") {
		// The parser's own message may quote the password.
		return nil, fmt.Errorf("%s is not a valid PostgreSQL URL; check its options, and percent-encode special characters in a password", Redact(location))
	}
	withheld := untrusted && withholdPassword(config, location)
	p := &postgres{config: config, namedSchema: config.RuntimeParams["search_path"]}
	delete(config.RuntimeParams, "search_path")
	config.RuntimeParams["application_name"] = cmp.Or(config.RuntimeParams["application_name"], "lakepact")
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, 5*time.Second)

	pool := stdlib.OpenDB(*config, stdlib.OptionBeforeConnect(p.guardCancels), stdlib.OptionAfterConnect(p.prepare))
	db := &DB{Name: Redact(location), engine: p, pool: pool, writers: make(chan struct{}, 16)}
	p.db = db
	// Behind a pooler, an idle connection keeps others waiting.
	db.pool.SetConnMaxIdleTime(5 * time.Second)
	db.pool.SetMaxIdleConns(8)
	// Writers may read on a second connection while they hold their first.
	db.pool.SetMaxOpenConns(cap(db.writers) + 8)
	// A server that was never reached is more likely misnamed than restarting, so there is no retry here.
	err = db.fault(db.pool.PingContext(ctx))
	if err == nil {
		err = db.Read(ctx, func(c *Conn) error { return install(c, pgx.Identifier{p.schema}.Sanitize(), seed) })
	} else if withheld {
		err = fmt.Errorf("%w\nhelp: your password was not sent, since only the project names this host; "+
			"name it yourself in LAKEPACT_CATALOG, PGHOST or ~/.pgpass", err)
	}
	if err != nil {
		_ = db.Close()
		return nil, err
	}
	return db, nil
}

func install(c *Conn, home string, seed func(*Conn) error) error {
	has := func(query string) bool { return len(c.Query(query).Texts()) > 0 }
	const installed = "SELECT tablename FROM pg_tables WHERE schemaname = current_schema() AND tablename = 'settings'"
	switch {
	case has(installed):
		return nil
	case seed == nil:
		return fmt.Errorf("%w at %s", ErrMissing, c.db.Name)
	}
	var err error
	c.tx, err = c.db.pool.BeginTx(c.ctx, readCommitted)
	if !c.ok(err) {
		return nil
	}
	defer func() { _ = c.tx.Rollback() }()
	c.Exec("SELECT pg_advisory_xact_lock(hashtextextended(?, 1))", home)
	// Creating a schema takes a privilege that using a prepared one does not.
	if !has("SELECT nspname FROM pg_namespace WHERE nspname = current_schema()") && c.err == nil {
		_, err = c.tx.ExecContext(c.ctx, "CREATE SCHEMA IF NOT EXISTS "+home)
	}
	if !c.ok(err) || has(installed) {
		return nil
	}
	dialect := strings.NewReplacer(" WITHOUT ROWID", "", " BLOB", " BYTEA", " TEXT", ` TEXT COLLATE "C"`)
	_, err = c.tx.ExecContext(c.ctx, dialect.Replace(schema))
	if c.ok(err) && c.run(seed) == nil {
		c.ok(c.tx.Commit())
	}
	return nil
}

type querier interface {
	ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// numbered is a query with PostgreSQL's placeholders. The driver prepares it once per connection.
type numbered struct {
	on    querier
	query string
}

func (n numbered) ExecContext(ctx context.Context, args ...any) (sql.Result, error) {
	return n.on.ExecContext(ctx, n.query, args...)
}

func (n numbered) QueryContext(ctx context.Context, args ...any) (*sql.Rows, error) {
	return n.on.QueryContext(ctx, n.query, args...)
}

func (p *postgres) statement(_ context.Context, tx *sql.Tx, query string) (statement, error) {
	for i := 1; strings.Contains(query, "?"); i++ {
		query = strings.Replace(query, "?", "$"+strconv.Itoa(i), 1)
	}
	if tx != nil {
		return numbered{tx, query}, nil
	}
	return numbered{p.db.pool, query}, nil
}

// begin files the receipt. If an attempt that lost its connection filed it
// too, the insert waits for that attempt to end, and so learns its outcome.
func (*postgres) begin(c *Conn, receipt string, alone bool) bool {
	if c.Exec("INSERT INTO receipts VALUES (?, ?) ON CONFLICT DO NOTHING", receipt, time.Now().UnixMicro()) == 0 {
		return c.err == nil
	}
	const writersLock = "hashtextextended(current_schema(), 0)"
	if alone {
		c.Exec("SELECT pg_advisory_xact_lock(" + writersLock + ")")
		dayAgo := time.Now().Add(-24 * time.Hour).UnixMicro()
		c.Exec("DELETE FROM receipts WHERE issued < ?", dayAgo)
		c.Exec("DELETE FROM leases WHERE began < ? AND NOT "+leaseIsHeld, dayAgo)
	} else {
		c.Exec("SELECT pg_advisory_xact_lock_shared(" + writersLock + ")")
	}
	return false
}

func (*postgres) forUpdate() string { return " FOR UPDATE" }

// damage leaves the server's storage to the server.
func (*postgres) damage(*Conn) []string { return nil }

func (*postgres) explain(err error) error {
	if server, ok := errors.AsType[*pgconn.PgError](err); ok && server.Code == "53100" {
		return fmt.Errorf("%w on its server: %w", diskfull.Err, err)
	}
	return err
}

// undone is never sure, since the commit's record may be on the server's disk whatever follows.
func (*postgres) undone(error) bool { return false }

func (*postgres) patience(err error) time.Duration {
	if server, ok := errors.AsType[*pgconn.PgError](err); ok {
		// Connection trouble, a deadlock, a shutdown or start-up, and too many clients all pass.
		for _, code := range []string{"08", "40", "57P", "53300"} {
			if strings.HasPrefix(server.Code, code) {
				return outageWait
			}
		}
		return 0
	}
	_, network := errors.AsType[net.Error](err)
	for _, lost := range []error{driver.ErrBadConn, io.EOF, io.ErrUnexpectedEOF, pgconn.ErrConnClosed} {
		network = network || errors.Is(err, lost)
	}
	if network || pgconn.SafeToRetry(err) {
		return outageWait
	}
	return 0
}

// IsDropped reports whether an error says that the server lacks the catalog's table or schema.
func IsDropped(err error) bool {
	const undefinedTable, invalidSchema = "42P01", "3F000"
	failure, ok := errors.AsType[*pgconn.PgError](err)
	return ok && (failure.Code == undefinedTable || failure.Code == invalidSchema)
}
