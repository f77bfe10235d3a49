package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"strings"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

const defaultSchema = "lakepact"

// guardCancels changes one connection's settings, so that it sends no cancel request to a pooler.
// PgBouncer 1.18 crashes if the sender of one leaves before the answer, as an interrupted command does.
func (p *postgres) guardCancels(_ context.Context, config *pgx.ConnConfig) error {
	var connected atomic.Bool
	dial := config.DialFunc
	config.AfterConnect = func(context.Context, *pgconn.PgConn) error { connected.Store(true); return nil }
	config.DialFunc = func(ctx context.Context, network, address string) (net.Conn, error) {
		// Once connected, the driver dials only to cancel.
		if connected.Load() && !p.direct.Load() {
			return nil, errors.ErrUnsupported
		}
		return dial(ctx, network, address)
	}
	return nil
}

// connect opens a connection outside the pool.
func (p *postgres) connect(ctx context.Context, startup map[string]string) (*pgx.Conn, error) {
	config := p.config.Copy()
	maps.Copy(config.RuntimeParams, startup)
	_ = p.guardCancels(ctx, config) // It never fails.
	return pgx.ConnectConfig(ctx, config)
}

// prepare points a new connection at the catalog's schema. A startup parameter
// would be quicker, but a pooler refuses that or drops it without a word.
func (p *postgres) prepare(ctx context.Context, conn *pgx.Conn) (err error) {
	defer func() {
		if err != nil {
			_ = conn.Close(ctx)
		}
	}()
	// The first connection is made alone, by OpenPostgres.
	if p.schema == "" {
		if err := p.chooseSchema(ctx, conn); err != nil {
			return err
		}
	}
	_, err = conn.Exec(ctx, "SELECT set_config('search_path', $1, false) WHERE current_schema() IS DISTINCT FROM $2::name",
		pgx.QueryExecModeExec, pgx.Identifier{p.schema}.Sanitize(), p.schema)
	return err
}

// holdsCatalog tests a row of pg_namespace. Other programs also have a table named settings, so it asks for more.
const holdsCatalog = `(SELECT count(*) = 5 FROM pg_class WHERE relnamespace = pg_namespace.oid
	AND relname IN ('settings', 'commits', 'refs', 'moves', 'receipts') AND has_table_privilege(pg_class.oid, 'SELECT'))`

// chooseSchema takes the schema that the URL asks for, unless the catalog is in the
// role's own, usually public. The first release puts it there behind a pooler that drops search_path.
func (p *postgres) chooseSchema(ctx context.Context, conn *pgx.Conn) error {
	wanted := cmp.Or(p.namedSchema, defaultSchema)
	var own string
	var inOwn, inWanted bool
	var backend uint32
	err := conn.QueryRow(ctx, `SELECT coalesce(current_schema(), ''), pg_backend_pid(),
		EXISTS (SELECT FROM pg_namespace WHERE nspname = current_schema() AND `+holdsCatalog+`),
		EXISTS (SELECT FROM pg_namespace WHERE nspname = $1::name AND `+holdsCatalog+`)`,
		pgx.QueryExecModeExec, wanted).Scan(&own, &backend, &inOwn, &inWanted)
	if err != nil {
		return err
	}
	// A pooler makes up the process id that it greets a client with.
	chosen, pooled := wanted, backend != conn.PgConn().PID()
	p.direct.Store(!pooled)
	switch {
	case !inOwn || own == wanted:
	case p.namedSchema == "" && !inWanted:
		chosen = own
	case p.namedSchema != "" && inWanted, !pooled:
	default:
		dropped, err := p.dropsSearchPath(ctx)
		if err != nil {
			return err
		}
		if dropped {
			chosen = own
			p.db.Note = fmt.Sprintf("this pooler leads to the catalog in the schema %s, and a direct connection to the schema %s; "+
				"set search_path=%[1]s in the catalog's URL to use the same one everywhere", own, wanted)
		}
	}
	if pooled && chosen != own && p.sharesBackend(ctx, backend) {
		return errors.New("its pooler is in transaction mode, and runs hold session locks; use session mode, or connect directly")
	}
	p.schema = chosen
	return nil
}

// dropsSearchPath reports whether search_path is accepted at start-up, and has no effect.
func (p *postgres) dropsSearchPath(ctx context.Context) (bool, error) {
	const sent = "lakepact_probe"
	var got string
	err := p.askAnew(ctx, map[string]string{"search_path": sent}, "SELECT current_setting('search_path')", &got)
	if refused, ok := errors.AsType[*pgconn.PgError](err); ok && strings.Contains(refused.Message, "search_path") {
		return false, nil
	}
	return got != sent, err
}

// sharesBackend reports whether a second client gets the first one's server process,
// which would pass our search_path on to other clients. A busy pooler may give it another.
func (p *postgres) sharesBackend(ctx context.Context, first uint32) bool {
	// In session mode, a full pool keeps the second client waiting.
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	var second uint32
	return p.askAnew(ctx, nil, "SELECT pg_backend_pid()", &second) == nil && second == first
}

func (p *postgres) askAnew(ctx context.Context, startup map[string]string, query string, into any) error {
	conn, err := p.connect(ctx, startup)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(ctx) }()
	return conn.QueryRow(ctx, query, pgx.QueryExecModeExec).Scan(into)
}
