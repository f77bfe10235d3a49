package duck

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/duckdb/duckdb-go/v2/mapping"

	"github.com/lakepact/lakepact/internal/ident"
)

// Engine parses and binds queries, and runs none of a user's. It is safe for parallel use.
type Engine interface {
	// Parse gives each text's json_serialize_sql, or "" where DuckDB gave no answer.
	Parse(ctx context.Context, texts []string) ([]string, error)
	Bind(ctx context.Context, queries []Query) ([]Bound, error)
	Close()
}

const (
	// bindDeadline is far above any real query's need: TPC-DS takes milliseconds.
	bindDeadline = 5 * time.Second
	// mostTables bounds memory, at about 19 KB a table.
	mostTables = 4000
	// batchSize spreads the fixed cost of a call over many texts or tables.
	batchSize = 64
)

// Binder is an Engine in this process. It opens DuckDB at its first use, with
// no access to files and a locked configuration.
type Binder struct {
	mu       sync.Mutex
	deadline time.Duration
	db       *DB
	sessions []*session
	// tables maps lower-case names to column lists. A namespace maps to "".
	tables map[string]string
	// stuck means that a thread has been left behind in DuckDB.
	stuck atomic.Bool
}

// NewBinder returns a Binder that has not opened DuckDB yet.
func NewBinder() *Binder { return &Binder{deadline: bindDeadline} }

func (b *Binder) open() (err error) {
	if b.db == nil {
		b.tables = map[string]string{}
		b.db, err = Open(map[string]string{"threads": "1", "memory_limit": "2GB"})
		if err != nil {
			return err
		}
	}
	if b.sessions != nil {
		return nil
	}
	// Settings are per connection, so all are opened before the lock goes on.
	for range min(runtime.GOMAXPROCS(0), 16) {
		conn, err := b.db.Connect()
		if err != nil {
			return err
		}
		b.sessions = append(b.sessions, &session{Conn: conn})
		if err := conn.Exec("PRAGMA disable_optimizer"); err != nil {
			return err
		}
	}
	return b.sessions[0].Exec("SET temp_directory = ''; SET enable_external_access = false; SET lock_configuration = true")
}

// Close frees DuckDB. The next call opens it again.
func (b *Binder) Close() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.close()
}

func (b *Binder) close() {
	for _, s := range b.sessions {
		if s != nil {
			s.Close()
		}
	}
	if b.db != nil {
		b.db.Close()
	}
	b.db, b.sessions = nil, nil
}

// each shares out n jobs among the sessions, and returns the jobs that passed
// their deadline. DuckDB can ignore an interrupt, so such a session is abandoned;
// a job therefore hands its results to keep, which is not called if it is late.
func (b *Binder) each(ctx context.Context, n int, job func(s *session, i int) (keep func())) (late []int) {
	var next atomic.Int64
	var mu sync.Mutex
	var working sync.WaitGroup
	for at, s := range b.sessions[:min(n, len(b.sessions))] {
		working.Add(1)
		go func() {
			for i := int(next.Add(1)) - 1; i < n && ctx.Err() == nil; i = int(next.Add(1)) - 1 {
				timer := time.AfterFunc(b.deadline, func() {
					mapping.Interrupt(s.Handle)
					mu.Lock()
					late, b.sessions[at] = append(late, i), nil
					mu.Unlock()
					b.stuck.Store(true)
					working.Done()
				})
				keep := job(s, i)
				if !timer.Stop() {
					return
				}
				keep()
			}
			working.Done()
		}()
	}
	working.Wait()
	if len(late) > 0 {
		b.close()
	}
	return late
}

// Parse implements Engine.
func (b *Binder) Parse(ctx context.Context, texts []string) ([]string, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	trees := make([]string, len(texts))
	if len(texts) == 0 {
		return trees, nil
	}
	if err := b.open(); err != nil {
		return nil, err
	}
	batches := slices.Collect(slices.Chunk(texts, batchSize))
	b.each(ctx, len(batches), func(s *session, i int) func() {
		parsed, err := s.parse(batches[i])
		if err != nil {
			parsed = make([]string, len(batches[i]))
			for j := range parsed {
				if one, err := s.parse(batches[i][j : j+1]); err == nil {
					parsed[j] = one[0]
				}
			}
		}
		return func() { copy(trees[i*batchSize:], parsed) }
	})
	return trees, ctx.Err()
}

// Bind implements Engine.
func (b *Binder) Bind(ctx context.Context, queries []Query) ([]Bound, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	answers := make([]Bound, len(queries))
	todo := make([]int, len(queries))
	for i := range todo {
		todo[i] = i
	}
	failed := map[Table]error{}
	for len(todo) > 0 && ctx.Err() == nil {
		if len(b.tables) > mostTables {
			b.close()
		}
		if err := b.open(); err != nil {
			return nil, err
		}
		round, tables := nextRound(queries, todo)
		if late := b.create(ctx, tables, failed); late {
			continue
		}
		late := b.each(ctx, len(round), func(s *session, i int) func() {
			answer := s.bindOver(queries[round[i]], failed)
			return func() { answers[round[i]] = answer }
		})
		for _, i := range late {
			answers[round[i]].Unchecked = fmt.Sprintf("DuckDB's binder did not finish in %s", b.deadline)
		}
		todo = slices.DeleteFunc(todo, func(i int) bool {
			return answers[i].Columns != nil || answers[i].Types != nil || answers[i].Error != nil || answers[i].Unchecked != ""
		})
	}
	return answers, ctx.Err()
}

func (s *session) bindOver(q Query, failed map[Table]error) Bound {
	for _, table := range q.Tables {
		if err := failed[table]; err != nil {
			return Bound{Unchecked: fmt.Sprintf("DuckDB cannot hold %q: %v", table.Name, err)}
		}
	}
	return s.bind(q)
}

// nextRound picks queries that agree on what their tables are, and lists those tables.
// A namespace is listed as a table with no name and no columns.
func nextRound(queries []Query, todo []int) (round []int, tables []Table) {
	agreed := map[string]string{}
	for _, i := range todo {
		if len(tables) >= mostTables/4 {
			break
		}
		if slices.ContainsFunc(queries[i].Tables, func(t Table) bool {
			columns, ok := agreed[ident.Fold(t.Name)]
			return ok && columns != t.Columns
		}) {
			continue
		}
		round = append(round, i)
		for _, table := range append(slices.Clip(queries[i].Tables), Table{Name: queries[i].Namespace + "."}) {
			if _, ok := agreed[ident.Fold(table.Name)]; !ok {
				agreed[ident.Fold(table.Name)], tables = table.Columns, append(tables, table)
			}
		}
	}
	return round, tables
}

// create makes the tables that are missing or differ, and adds to failed those
// that it cannot make. It reports whether it ran out of time and lost the database.
func (b *Binder) create(ctx context.Context, tables []Table, failed map[Table]error) bool {
	var missing []Table
	for _, table := range tables {
		namespace, name, _ := strings.Cut(table.Name, ".")
		if _, ok := b.tables[ident.Fold(namespace)]; !ok {
			failed[table] = b.sessions[0].Exec("CREATE SCHEMA IF NOT EXISTS " + Quote(namespace))
			if failed[table] == nil {
				b.tables[ident.Fold(namespace)] = ""
			}
		}
		if columns, ok := b.tables[ident.Fold(table.Name)]; name != "" && failed[table] == nil && (!ok || columns != table.Columns) {
			missing = append(missing, table)
		}
	}
	var mu sync.Mutex
	batches := slices.Collect(slices.Chunk(missing, batchSize))
	late := b.each(ctx, len(batches), func(s *session, i int) func() {
		errs := s.create(batches[i])
		return func() {
			mu.Lock()
			defer mu.Unlock()
			for j, table := range batches[i] {
				failed[table] = errs[j]
				if errs[j] == nil {
					b.tables[ident.Fold(table.Name)] = table.Columns
				}
			}
		}
	})
	for _, i := range late {
		for _, table := range batches[i] {
			failed[table] = context.DeadlineExceeded
		}
	}
	return len(late) > 0
}

func (s *session) create(tables []Table) []error {
	var sql strings.Builder
	for _, table := range tables {
		fmt.Fprintf(&sql, "CREATE OR REPLACE TABLE %s (%s);", QuoteTable(table.Name), table.Columns)
	}
	if len(tables) == 1 {
		return []error{s.Exec(sql.String())}
	}
	errs := make([]error, len(tables))
	if s.Exec("BEGIN;"+sql.String()+"COMMIT") != nil {
		_ = s.Exec("ROLLBACK") // it fails if the text did not parse, and no transaction began
		for i := range tables {
			errs[i] = s.create(tables[i : i+1])[0]
		}
	}
	return errs
}
