package stream

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/lakepact/lakepact/internal/duck"
)

// pooledBytes and pooledFiles bound the inputs that cost less to copy than DuckDB costs to start.
const (
	pooledBytes = 8 << 20
	pooledFiles = 32
)

// Pool keeps databases between queries on small inputs, whose time would go on starting DuckDB.
//
// DuckDB fixes for good which files a database may read. So each of these reads one folder, which
// holds copies of one query's files while it runs. Each query has a connection of its own.
type Pool struct {
	// Dir holds the databases' folders.
	Dir string

	mu     sync.Mutex
	idle   []*pooled
	closed bool
}

// pooled is a database that serves one query at a time.
type pooled struct {
	*duck.DB
	pool   *Pool
	folder string
	// copies maps each file of the present query to its copy, and tidy undoes what the query's set-up made.
	copies map[string]string
	tidy   []string
}

// Close ends the idle databases, and each of the others once its query ends.
func (p *Pool) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, db := range p.idle {
		db.close()
	}
	p.idle, p.closed = nil, true
}

// suitsPool reports whether a query has small inputs, and neither needs nor can make a change that outlasts its connection.
func (q Query) suitsPool() bool {
	if q.Pool == nil || len(q.Settings) > 0 || !q.Now.IsZero() {
		return false
	}
	var files, size int64
	for _, view := range q.Views {
		if view.isDeferred() || view.isWide() { // Both need a change of settings.
			return false
		}
		for _, file := range view.Files {
			info, err := os.Stat(file)
			if err != nil {
				return false
			}
			files, size = files+1, size+info.Size()
			if files > pooledFiles || size > pooledBytes {
				return false
			}
		}
	}
	return q.readsOnlyViews()
}

func (p *Pool) take() (*pooled, error) {
	p.mu.Lock()
	if last := len(p.idle) - 1; last >= 0 {
		defer p.mu.Unlock()
		db := p.idle[last]
		p.idle = p.idle[:last]
		return db, nil
	}
	p.mu.Unlock()
	db := &pooled{pool: p, folder: filepath.Join(p.Dir, "database-"+rand.Text())}
	if err := db.start(); err != nil {
		db.close()
		return nil, err
	}
	return db, nil
}

func (db *pooled) start() (err error) {
	if err := os.MkdirAll(db.inputs(), 0o700); err != nil {
		return err
	}
	if db.DB, err = duck.Open(startSettings(filepath.Join(db.folder, "spill"))); err != nil {
		return err
	}
	return db.Lock(gregorian, "allowed_directories = "+List([]string{db.inputs(), escapeGlob(db.inputs())}), "enable_external_access = false")
}

func (db *pooled) inputs() string { return filepath.Join(db.folder, "inputs") }

func (db *pooled) close() {
	if db.DB != nil {
		db.Close()
	}
	_ = os.RemoveAll(db.folder)
}

// fileList matches the start of what ReadParquet writes.
var fileList = regexp.MustCompile(`read_parquet\(\[(?:'[^']*'(?:, )?)*\]`)

// admit copies the views' files, and returns views that read the copies.
func (db *pooled) admit(ctx context.Context, q Query) ([]View, error) {
	db.copies, db.tidy = map[string]string{}, []string{dropSchema(q.Namespace)}
	views := slices.Clone(q.Views)
	for i, view := range views {
		var renames []string
		for _, file := range view.Files {
			if err := errors.Join(ctx.Err(), db.copy(file)); err != nil {
				return nil, err
			}
			renames = append(renames, duck.Literal(escapeGlob(file)), duck.Literal(escapeGlob(db.copies[file])))
		}
		// A path elsewhere in the text is a value, as in the match with a delete file.
		views[i].SQL = fileList.ReplaceAllStringFunc(view.SQL, strings.NewReplacer(renames...).Replace)
		db.tidy = append(db.tidy, dropSchema(view.Namespace))
		if isMain(view.Namespace) {
			db.tidy = append(db.tidy, "DROP VIEW IF EXISTS "+view.qualified())
		}
	}
	return views, nil
}

func (db *pooled) copy(file string) error {
	if db.copies[file] != "" {
		return nil
	}
	data, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	db.copies[file] = filepath.Join(db.inputs(), rand.Text()+".parquet")
	return os.WriteFile(db.copies[file], data, 0o600)
}

func isMain(namespace string) bool { return namespace == "" || strings.EqualFold(namespace, "main") }

// dropSchema gives an empty statement for the one schema that a database must have.
func dropSchema(namespace string) string {
	if isMain(namespace) {
		return ""
	}
	return "DROP SCHEMA IF EXISTS " + schemaName(namespace) + " CASCADE"
}

// withFileNames makes an error of DuckDB's name the files, and not their copies.
func (db *pooled) withFileNames(err error) error {
	failure, ok := errors.AsType[*duck.Error](err)
	if !ok {
		return err
	}
	// The words of an error that wraps it are already fixed.
	before, _ := strings.CutSuffix(err.Error(), failure.Message)
	for file, copied := range db.copies {
		failure.Message = strings.ReplaceAll(failure.Message, copied, file)
	}
	if before == "" {
		return failure
	}
	return fmt.Errorf("%s%w", before, failure)
}

// empty removes the query's views, schemas and files, and reports whether nothing is left of them.
func (db *pooled) empty(conn *duck.Conn) bool {
	slices.Sort(db.tidy)
	err := conn.Exec(strings.Join(slices.Compact(db.tidy), "; "))
	for _, copied := range db.copies {
		err = errors.Join(err, os.Remove(copied))
	}
	return err == nil
}

// giveBack keeps an emptied database for the next query, and closes any other.
func (db *pooled) giveBack(emptied bool) {
	db.pool.mu.Lock()
	defer db.pool.mu.Unlock()
	if emptied && !db.pool.closed {
		db.pool.idle = append(db.pool.idle, db)
		return
	}
	db.close()
}
