package store

import (
	"context"
	"database/sql"
)

// Conn runs queries for one Read or Write. It remembers its first error and
// does nothing from then on, so that callers need not check every query.
type Conn struct {
	ctx context.Context
	db  *DB
	tx  *sql.Tx
	err error
}

// run gives the remembered error precedence, since work's own may be a mere consequence.
func (c *Conn) run(work func(*Conn) error) error {
	c.Fail(work(c))
	return c.err
}

// Err returns the first error.
func (c *Conn) Err() error { return c.err }

// Fail ends the work with err, unless that is nil or the work has failed already.
func (c *Conn) Fail(err error) {
	if c.err == nil {
		c.err = err
	}
}

func (c *Conn) ok(err error) bool {
	c.Fail(c.db.fault(err))
	return c.err == nil
}

// ForUpdate returns the clause that makes a SELECT lock its rows until the transaction ends.
func (c *Conn) ForUpdate() string {
	if c.tx == nil {
		return ""
	}
	return c.db.engine.forUpdate()
}

// Damage returns what the database finds wrong with its own storage.
func (c *Conn) Damage() []string { return c.db.engine.damage(c) }

func (c *Conn) statement(query string) (statement, bool) {
	if c.err != nil {
		return nil, false
	}
	s, err := c.db.engine.statement(c.ctx, c.tx, query)
	return s, c.ok(err)
}

// Exec runs a statement and returns how many rows it changed.
func (c *Conn) Exec(query string, args ...any) int64 {
	s, ok := c.statement(query)
	if !ok {
		return 0
	}
	result, err := s.ExecContext(c.ctx, args...)
	if !c.ok(err) {
		return 0
	}
	changed, err := result.RowsAffected()
	c.ok(err)
	return changed
}

// Query is a SELECT that is yet to run.
type Query struct {
	conn *Conn
	text string
	args []any
}

// Query prepares a SELECT.
func (c *Conn) Query(text string, args ...any) Query { return Query{c, text, args} }

// Each scans every row into fields and calls visit, which must run no query itself.
func (q Query) Each(visit func(), fields ...any) {
	s, ok := q.conn.statement(q.text)
	if !ok {
		return
	}
	rows, err := s.QueryContext(q.conn.ctx, q.args...)
	if !q.conn.ok(err) {
		return
	}
	defer func() { _ = rows.Close() }()
	for rows.Next() && q.conn.ok(rows.Scan(fields...)) {
		visit()
	}
	q.conn.ok(rows.Err())
}

// One scans the only row into fields, and reports whether there was one.
func (q Query) One(fields ...any) (found bool) {
	q.Each(func() { found = true }, fields...)
	return found
}

// Texts returns the only column of every row.
func (q Query) Texts() (all []string) {
	var text string
	q.Each(func() { all = append(all, text) }, &text)
	return all
}
