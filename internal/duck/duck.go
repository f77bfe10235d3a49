// Package duck wraps embedded DuckDB: connections, names and types, and the
// parser and binder that the checker asks about a query without running it.
package duck

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"github.com/duckdb/duckdb-go/v2/mapping"

	"github.com/lakepact/lakepact/internal/diag"
)

// DB is an in-memory database.
type DB struct {
	handle mapping.Database
	locked bool
}

// Open starts a database that never loads or downloads an extension. Settings
// are those that DuckDB takes at start-up.
func Open(settings map[string]string) (*DB, error) {
	var config mapping.Config
	mapping.CreateConfig(&config)
	defer mapping.DestroyConfig(&config)
	for _, group := range []map[string]string{{"autoload_known_extensions": "false", "autoinstall_known_extensions": "false"}, settings} {
		for name, value := range group {
			if mapping.SetConfig(config, name, value) == mapping.StateError {
				return nil, fmt.Errorf("DuckDB refuses the setting %s = %s", name, value)
			}
		}
	}
	db, message := &DB{}, ""
	if mapping.OpenExt("", &db.handle, config, &message) == mapping.StateError {
		return nil, fmt.Errorf("cannot start DuckDB: %s", message)
	}
	return db, nil
}

// Close frees the database once its connections are closed.
func (db *DB) Close() { mapping.Close(&db.handle) }

// Conn is a connection, for one goroutine at a time.
type Conn struct{ Handle mapping.Connection }

// dialect has the settings of every connection.
var dialect = []string{"errors_as_json = true", "TimeZone = 'UTC'", "lambda_syntax = 'ENABLE_SINGLE_ARROW'"}

// Connect opens a connection in UTC, with Lakepact's dialect, whose errors are *Error values.
func (db *DB) Connect() (*Conn, error) {
	c := &Conn{}
	if mapping.Connect(db.handle, &c.Handle) == mapping.StateError {
		return nil, &Error{Message: "cannot connect to DuckDB"}
	}
	if db.locked {
		return c, nil
	}
	if err := c.Exec("SET " + strings.Join(dialect, "; SET ")); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// Lock gives every later connection these settings, each written as "name = value", and lets none change any.
func (db *DB) Lock(settings ...string) error {
	c, err := db.Connect()
	if err != nil {
		return err
	}
	defer c.Close()
	err = c.Exec("SET GLOBAL " + strings.Join(slices.Concat(dialect, settings, []string{"lock_configuration = true"}), "; SET GLOBAL "))
	db.locked = err == nil
	return err
}

// Close ends the connection.
func (c *Conn) Close() { mapping.Disconnect(&c.Handle) }

// Exec runs statements and drops their results.
func (c *Conn) Exec(sql string) error {
	var result mapping.Result
	defer mapping.DestroyResult(&result)
	if mapping.Query(c.Handle, sql, &result) == mapping.StateError {
		return ErrorOf(mapping.ResultError(&result))
	}
	return nil
}

// Prepare binds one statement. The caller destroys it; after an error there is none, and that does no harm.
func (c *Conn) Prepare(sql string) (mapping.PreparedStatement, error) {
	var statement mapping.PreparedStatement
	if mapping.Prepare(c.Handle, sql, &statement) == mapping.StateError {
		defer mapping.DestroyPrepare(&statement)
		return mapping.PreparedStatement{}, ErrorOf(mapping.PrepareError(statement))
	}
	return statement, nil
}

// Strings runs a query whose columns are all VARCHAR, and returns its rows. A null reads as "".
func (c *Conn) Strings(sql string, parameters ...Parameter) ([][]string, error) {
	statement, err := c.Prepare(sql)
	if err != nil {
		return nil, err
	}
	defer mapping.DestroyPrepare(&statement)
	if err := BindParameters(statement, parameters); err != nil {
		return nil, err
	}
	return readStrings(statement)
}

func readStrings(statement mapping.PreparedStatement) ([][]string, error) {
	var result mapping.Result
	defer mapping.DestroyResult(&result)
	if mapping.ExecutePrepared(statement, &result) == mapping.StateError {
		return nil, ErrorOf(mapping.ResultError(&result))
	}
	for i := range mapping.ColumnCount(&result) {
		if mapping.ColumnType(&result, i) != mapping.TypeVarchar {
			return nil, fmt.Errorf("column %d is not text", i+1)
		}
	}
	var rows [][]string
	for chunk := mapping.FetchChunk(result); chunk.Ptr != nil; chunk = mapping.FetchChunk(result) {
		rows = append(rows, chunkStrings(chunk)...)
		mapping.DestroyDataChunk(&chunk)
	}
	return rows, nil
}

func chunkStrings(chunk mapping.DataChunk) [][]string {
	rows := make([][]string, mapping.DataChunkGetSize(chunk))
	for column := range mapping.DataChunkGetColumnCount(chunk) {
		vector := mapping.DataChunkGetVector(chunk, column)
		cells := unsafe.Slice((*mapping.StringT)(mapping.VectorGetData(vector)), len(rows))
		validity := mapping.VectorGetValidity(vector)
		for row := range rows {
			text := ""
			if validity == nil || mapping.ValidityRowIsValid(validity, mapping.IdxT(row)) {
				text = mapping.StringTData(&cells[row])
			}
			rows[row] = append(rows[row], text)
		}
	}
	return rows
}

// Error is what DuckDB says about a statement.
type Error struct {
	// Kind is DuckDB's exception type, such as Binder, Catalog or Parser.
	Kind string
	// Subtype is COLUMN_NOT_FOUND, MISSING_ENTRY, NO_MATCHING_FUNCTION or "".
	Subtype string
	Message string
	// Span is in the statement's bytes, if Located. It may be empty.
	Span    diag.Span
	Located bool
	// Name is what was not found, and Candidates what DuckDB thinks was meant.
	Name       string
	Candidates []string
}

func (e *Error) Error() string { return e.Message }

// ErrorOf reads an error message of a connection that Connect opened.
func ErrorOf(message string) *Error {
	var fields map[string]string
	if json.Unmarshal([]byte(message[max(0, strings.IndexByte(message, '{')):]), &fields) != nil {
		return &Error{Message: message}
	}
	e := &Error{Kind: fields["exception_type"], Subtype: fields["error_subtype"], Message: fields["exception_message"], Name: fields["name"]}
	if fields["candidates"] != "" {
		e.Candidates = strings.Split(fields["candidates"], ",")
	}
	if start, err := strconv.Atoi(fields["position"]); err == nil {
		_, tail, _ := strings.Cut(fields["location"], ",")
		length, _ := strconv.Atoi(strings.Trim(tail, " ]"))
		e.Span, e.Located = diag.Span{Start: start, End: start + length}, true
	}
	return e
}
