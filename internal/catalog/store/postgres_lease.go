package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
)

// A lease is a row and a lock held by a connection of its own, which the server
// releases when that connection ends.
const leaseIsHeld = `EXISTS (SELECT FROM pg_locks WHERE locktype = 'advisory' AND objsubid = 1
	AND (classid::bigint << 32 | objid::bigint) = hashtextextended(leases.id, 2))`

func (p *postgres) lease(ctx context.Context, id string) (func(), error) {
	began := time.Now().UnixMicro()
	var conn *pgx.Conn
	take := func(ctx context.Context) (err error) {
		if conn, err = p.connect(ctx, nil); err != nil {
			return p.db.fault(err)
		}
		if err := p.prepare(ctx, conn); err != nil {
			return p.db.fault(err)
		}
		_, err = conn.Exec(ctx, "SELECT pg_advisory_lock_shared(hashtextextended($1, 2))", id)
		if err == nil {
			_, err = conn.Exec(ctx, "INSERT INTO leases VALUES ($1, $2) ON CONFLICT DO NOTHING", id, began)
		}
		if err != nil {
			_ = conn.Close(ctx)
		}
		return p.db.fault(err)
	}
	if err := p.db.retry(ctx, func() error { return take(ctx) }); err != nil {
		return nil, err
	}
	held, stop := context.WithCancel(context.WithoutCancel(ctx))
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		for held.Err() == nil {
			// Nothing is ever sent, so this returns when the connection is lost or the lease released.
			_, _ = conn.WaitForNotification(held)
			_ = conn.Close(held)
			for held.Err() == nil && take(held) != nil {
				time.Sleep(100 * time.Millisecond)
			}
		}
		if conn != nil {
			_ = conn.Close(held)
		}
	}()
	return func() {
		stop()
		<-stopped
		// The row means nothing without its lock, so failing to delete it does no harm.
		brief, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
		defer cancel()
		_, _ = p.db.pool.ExecContext(brief, "DELETE FROM leases WHERE id = $1", id)
	}, nil
}

func (p *postgres) leases(ctx context.Context) (map[string]time.Time, error) {
	live := map[string]time.Time{}
	return live, p.db.Read(ctx, func(c *Conn) error {
		var id string
		var began int64
		c.Query("SELECT id, began FROM leases WHERE "+leaseIsHeld).Each(func() { live[id] = time.UnixMicro(began) }, &id, &began)
		return nil
	})
}
