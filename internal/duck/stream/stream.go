// Package stream runs one query on a DuckDB that it has to itself, and streams the result
// as Arrow. The query can read the files of the views it was given, and no others.
package stream

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/duckdb/duckdb-go/v2/mapping"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diskfull"
	"github.com/lakepact/lakepact/internal/duck"
)

// Query is one SELECT and everything that it may see.
type Query struct {
	SQL    string
	Params []duck.Parameter
	// Namespace is where the query's bare table names are looked up.
	Namespace string
	Views     []View
	// Now, if set, is the time that the query sees.
	Now time.Time
	// TempDir is where DuckDB spills. It defaults to the system's.
	TempDir string
	// Settings are DuckDB's own, such as memory_limit.
	Settings map[string]string
	// Pool, if set, may lend the database.
	Pool *Pool
	// Reshape, if set, gets the query's columns and returns the expressions to
	// select instead, in which #1 is the first. SQL then has no parameters and no semicolon.
	Reshape func([]contract.Column) []string
}

// Rows is a query's result, as an array.RecordReader. A UUID arrives as text
// and a HUGEINT as a decimal, so judge the types by Columns.
type Rows struct {
	result
	ctx context.Context
	// One of db and lent is set.
	db        *duck.DB
	lent      *pooled
	conn      *duck.Conn
	statement mapping.PreparedStatement
	// parameters have their widths, once those are chosen.
	parameters []duck.Parameter
	spill      string
	unwatch    func()

	refs  atomic.Int64
	batch arrow.RecordBatch
	// complete means that the query gave all its rows.
	ended, complete bool
	err             error
}

// Run starts a query, which ctx interrupts. What DuckDB refuses is a *duck.Error.
func Run(ctx context.Context, q Query) (*Rows, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	r := &Rows{ctx: ctx, spill: filepath.Join(cmp.Or(q.TempDir, os.TempDir()), "lakepact-spill-"+rand.Text())}
	r.refs.Store(1)
	open := r.open
	if q.suitsPool() {
		open = r.borrow
	}
	err := open(q)
	if err == nil {
		err = r.prepare(q)
	}
	if err == nil && q.Reshape != nil {
		err = r.reshape(q)
	}
	if err == nil {
		err = r.start(r.statement)
	}
	if err != nil {
		r.fail(err)
		r.Release()
		return nil, r.err
	}
	return r, nil
}

// gregorian keeps the calendar from following the machine's locale.
const gregorian = "Calendar = 'gregorian'"

func startSettings(spill string) map[string]string {
	// The file cache would keep every byte read, and each is read once.
	return map[string]string{"temp_directory": spill, "enable_external_file_cache": "false"}
}

func (r *Rows) connect(db *duck.DB) (err error) {
	if r.conn, err = db.Connect(); err == nil {
		r.unwatch = interruptWhenDone(r.ctx, r.conn)
	}
	return err
}

// borrow is open on a database of the pool's.
func (r *Rows) borrow(q Query) (err error) {
	if r.lent, err = q.Pool.take(); err != nil {
		return diskfull.Name(err)
	}
	views, err := r.lent.admit(r.ctx, q)
	if err != nil {
		return diskfull.Name(err)
	}
	if err := r.connect(r.lent.DB); err != nil {
		return err
	}
	if err := r.conn.Exec(useSchema(q.Namespace)); err != nil {
		return err
	}
	return r.define(views, q.SQL)
}

func (r *Rows) open(q Query) (err error) {
	settings := startSettings(r.spill)
	maps.Copy(settings, q.Settings)
	r.db, err = duck.Open(settings)
	if err != nil {
		return err
	}
	if err := r.connect(r.db); err != nil {
		return err
	}
	setup := "SET " + gregorian + "; " + useSchema(q.Namespace)
	if !q.Now.IsZero() {
		setup += stopClock(q.Now)
	}
	if err := r.conn.Exec(setup); err != nil {
		return err
	}
	views := q.Views
	if slices.ContainsFunc(views, View.isDeferred) {
		if views, err = r.openDeferred(q); err != nil {
			return err
		}
	}
	if slices.ContainsFunc(views, View.isWide) {
		// This one compares each selected expression with every other.
		if err := r.conn.Exec("SET disabled_optimizers = 'projection_placement'"); err != nil {
			return err
		}
	}
	if err := r.conn.Exec(confinement(views) + "; SET lock_configuration = true"); err != nil {
		return err
	}
	return r.define(views, q.SQL)
}

// define makes the views that are not yet there, and lets each check the query.
func (r *Rows) define(views []View, query string) error {
	for _, view := range views {
		if err := view.define(r.conn); err != nil {
			return view.failure(err)
		}
	}
	for _, view := range views {
		if err := view.check(r.conn, query); err != nil {
			return view.failure(err)
		}
	}
	return nil
}

func (r *Rows) prepare(q Query) (err error) {
	mapping.DestroyPrepare(&r.statement)
	if r.statement, err = r.conn.Prepare(q.SQL); err != nil {
		return err
	}
	if !r.isQuery(q.SQL) {
		return errors.New("only a SELECT can be run")
	}
	if r.parameters == nil {
		r.parameters = r.conn.Fit(q.SQL, q.Params)
	}
	return duck.BindParameters(r.statement, r.parameters)
}

// isQuery looks twice at a statement that holds a PIVOT, whose type is the same
// whatever surrounds it. Only a query can be described.
func (r *Rows) isQuery(sql string) bool {
	if kind := mapping.PreparedStatementType(r.statement); kind != mapping.StatementTypeMulti {
		return kind == mapping.StatementTypeSelect
	}
	described, err := r.conn.Prepare("DESCRIBE " + sql)
	mapping.DestroyPrepare(&described)
	return err == nil
}

func (r *Rows) reshape(q Query) error {
	columns := duck.ResultColumns(r.statement)
	if mapping.PreparedStatementType(r.statement) == mapping.StatementTypeMulti {
		// Only running it tells its columns.
		if err := r.start(r.statement); err != nil {
			return err
		}
		r.close()
		columns, r.columns = r.columns, nil
	}
	q.SQL = "SELECT " + strings.Join(q.Reshape(columns), ", ") + " FROM (" + q.SQL + "\n)"
	return r.prepare(q)
}

// interruptWhenDone keeps interrupting, since DuckDB forgets an interrupt that
// comes between two statements. The connection is safe to close once stop returns.
func interruptWhenDone(ctx context.Context, conn *duck.Conn) (stop func()) {
	stopping, stopped := make(chan struct{}), make(chan struct{})
	cancel := context.AfterFunc(ctx, func() {
		defer close(stopped)
		for {
			mapping.Interrupt(conn.Handle)
			select {
			case <-stopping:
				return
			case <-time.After(20 * time.Millisecond):
			}
		}
	})
	return func() {
		close(stopping)
		if !cancel() {
			<-stopped
		}
	}
}

// Columns returns the result's names and DuckDB's logical types.
func (r *Rows) Columns() []contract.Column { return r.columns }

// Schema returns the batches' schema.
func (r *Rows) Schema() *arrow.Schema { return r.schema }

// Next moves to the next batch. When it returns false, ask Err.
func (r *Rows) Next() bool {
	r.dropBatch()
	if r.ended {
		return false
	}
	r.err = r.ctx.Err()
	if r.err == nil {
		r.batch, r.err = r.next()
	}
	if r.err != nil {
		r.fail(r.err)
	}
	r.ended = r.batch == nil
	r.complete = r.ended && r.err == nil
	return !r.ended
}

func (r *Rows) fail(err error) {
	if r.lent != nil {
		err = r.lent.withFileNames(err)
	}
	r.err = cmp.Or(r.ctx.Err(), err)
}

func (r *Rows) dropBatch() {
	if r.batch != nil {
		r.batch.Release()
		r.batch = nil
	}
}

// RecordBatch returns the batch, which lasts until Next unless it is retained.
func (r *Rows) RecordBatch() arrow.RecordBatch { return r.batch }

// Record is RecordBatch under its older name.
func (r *Rows) Record() arrow.RecordBatch { return r.batch }

// Err returns why the rows ended early, if they did.
func (r *Rows) Err() error { return r.err }

// Retain adds a reference.
func (r *Rows) Retain() { r.refs.Add(1) }

// Release drops a reference. The last one stops the query, and closes its database or gives it back.
func (r *Rows) Release() {
	if r.refs.Add(-1) != 0 {
		return
	}
	r.dropBatch()
	r.ended = true
	emptied := false
	if r.conn != nil {
		r.unwatch()
		if !r.complete {
			mapping.Interrupt(r.conn.Handle)
		}
		r.close()
		mapping.DestroyPrepare(&r.statement)
		// A query that failed or was stopped may have left its database in any state.
		emptied = r.lent != nil && r.complete && r.lent.empty(r.conn)
		r.conn.Close()
	}
	if r.lent != nil {
		r.lent.giveBack(emptied)
	}
	if r.db != nil {
		r.db.Close()
		_ = os.RemoveAll(r.spill) // DuckDB removes it too, unless it failed midway
	}
}
