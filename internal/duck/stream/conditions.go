package stream

/*
#include <stdlib.h>

extern int duckdb_arrow_scan(void *connection, const char *name, void *stream);
*/
import "C"

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/cdata"
	"github.com/duckdb/duckdb-go/v2/mapping"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/duck"
)

// Conditions tells which rows of a batch make each of some conditions false. It
// has a DuckDB of its own, which sees that batch and can reach no file.
type Conditions struct {
	ctx       context.Context
	db        *duck.DB
	conn      *duck.Conn
	unwatch   func()
	feed      *feed
	exported  *cdata.CArrowArrayStream
	from      string
	tests     []string
	params    []duck.Parameter
	statement mapping.PreparedStatement
}

// A ConditionError is DuckDB's refusal of one condition, or its failure over a row.
type ConditionError struct {
	// Index is the condition's position.
	Index int
	Err   error
}

func (e *ConditionError) Error() string { return e.Err.Error() }
func (e *ConditionError) Unwrap() error { return e.Err }

const feedName = "lakepact rows"

// NewConditions binds conditions, each of which must be one expression, over batches of a schema. The columns describe that schema.
// One that names a parameter must be boolean by its form, as `(…) IS TRUE` is.
func NewConditions(ctx context.Context, schema *arrow.Schema, columns []contract.Column, conditions []string, params ...duck.Parameter) (*Conditions, error) {
	selected := make([]string, len(columns))
	for i, column := range columns {
		selected[i] = Cast(fmt.Sprint("#", i+1), column.Type) + " AS " + duck.Quote(column.Name)
	}
	c := &Conditions{ctx: ctx, feed: &feed{schema: schema}, params: params}
	c.from = fmt.Sprintf(" FROM (SELECT %s FROM %s) AS %[2]s", strings.Join(selected, ", "), duck.Quote(feedName))
	err := c.open()
	for i := 0; i < len(conditions) && err == nil; i++ {
		c.tests = append(c.tests, "("+conditions[i]+"\n)")
		err = c.bind(i)
	}
	if err == nil {
		c.statement, err = c.prepare(strings.Join(c.tests, ", "))
	}
	if err != nil {
		c.Close()
		return nil, cmp.Or(ctx.Err(), err)
	}
	return c, nil
}

func (c *Conditions) open() (err error) {
	// One thread keeps the rows in order, and calls the feed only while Breaking waits.
	if c.db, err = duck.Open(map[string]string{"threads": "1", "memory_limit": "2GB"}); err != nil {
		return err
	}
	if c.conn, err = c.db.Connect(); err != nil {
		return err
	}
	c.unwatch = interruptWhenDone(c.ctx, c.conn)
	c.exported = (*cdata.CArrowArrayStream)(C.calloc(1, C.size_t(unsafe.Sizeof(*c.exported))))
	cdata.ExportRecordReader(c.feed, c.exported)
	name := C.CString(feedName)
	defer C.free(unsafe.Pointer(name))
	if mapping.State(C.duckdb_arrow_scan(c.conn.Handle.Ptr, name, unsafe.Pointer(c.exported))) == mapping.StateError {
		return errors.New("DuckDB cannot read these columns from Arrow")
	}
	// The feed gives every column, and DuckDB would take the first of them for those that are left once it has dropped the unused.
	return c.conn.Exec("SET " + gregorian + "; SET disabled_optimizers = 'unused_columns'; " +
		"SET temp_directory = ''; SET enable_external_access = false; SET lock_configuration = true")
}

func (c *Conditions) prepare(selected string) (mapping.PreparedStatement, error) {
	sql := "SELECT " + selected + c.from
	statement, err := c.conn.Prepare(sql)
	if err != nil {
		return statement, err
	}
	if err = duck.BindParameters(statement, c.conn.Fit(sql, c.params)); err != nil {
		mapping.DestroyPrepare(&statement)
	}
	return statement, err
}

func (c *Conditions) bind(i int) error {
	statement, err := c.prepare(c.tests[i])
	if err != nil {
		return &ConditionError{i, err}
	}
	defer mapping.DestroyPrepare(&statement)
	if mapping.NParams(statement) > 0 {
		return nil // Its type is known only when it runs.
	}
	if columns := duck.ResultColumns(statement); len(columns) != 1 || columns[0].Type.Kind != contract.Bool {
		return &ConditionError{i, fmt.Errorf("it gives %s, not true or false", columns[0].Type)}
	}
	return nil
}

// Breaking gives, for each condition, the rows of a batch for which it is false, in order.
func (c *Conditions) Breaking(batch arrow.RecordBatch) ([][]int, error) {
	rows, err := c.run(c.statement, batch)
	for i := 0; i < len(c.tests) && err != nil && c.ctx.Err() == nil; i++ {
		if alone := c.runAlone(i, batch); alone != nil {
			return nil, cmp.Or(c.ctx.Err(), error(&ConditionError{i, alone}))
		}
	}
	return rows, cmp.Or(c.ctx.Err(), err)
}

func (c *Conditions) runAlone(i int, batch arrow.RecordBatch) error {
	statement, err := c.prepare(c.tests[i])
	if err != nil {
		return err
	}
	defer mapping.DestroyPrepare(&statement)
	_, err = c.run(statement, batch)
	return err
}

func (c *Conditions) run(statement mapping.PreparedStatement, batch arrow.RecordBatch) ([][]int, error) {
	c.feed.waiting = batch
	defer func() { c.feed.waiting, c.feed.current = nil, nil }()
	var result mapping.Result
	defer mapping.DestroyResult(&result)
	if mapping.ExecutePrepared(statement, &result) == mapping.StateError {
		return nil, duck.ErrorOf(mapping.ResultError(&result))
	}
	rows, seen := make([][]int, mapping.ColumnCount(&result)), 0
	for chunk := mapping.FetchChunk(result); chunk.Ptr != nil; chunk = mapping.FetchChunk(result) {
		size := int(mapping.DataChunkGetSize(chunk))
		for i := range rows {
			rows[i] = appendFalse(rows[i], mapping.DataChunkGetVector(chunk, mapping.IdxT(i)), size, seen)
		}
		seen += size
		mapping.DestroyDataChunk(&chunk)
	}
	if int64(seen) != batch.NumRows() {
		return nil, fmt.Errorf("DuckDB gave %d answers for %d rows", seen, batch.NumRows())
	}
	return rows, nil
}

// appendFalse adds the numbers of a vector's false rows, counting from first.
func appendFalse(rows []int, vector mapping.Vector, size, first int) []int {
	values := unsafe.Slice((*byte)(mapping.VectorGetData(vector)), size)
	if bytes.IndexByte(values, 0) < 0 {
		return rows
	}
	var valid []uint64
	if mask := mapping.VectorGetValidity(vector); mask != nil {
		valid = unsafe.Slice((*uint64)(mask), (size+63)/64)
	}
	for i, value := range values {
		if value == 0 && (valid == nil || valid[i/64]>>(i%64)&1 == 1) {
			rows = append(rows, first+i)
		}
	}
	return rows
}

// Close frees the database.
func (c *Conditions) Close() {
	if c.conn != nil {
		c.unwatch()
		mapping.DestroyPrepare(&c.statement)
		c.conn.Close()
	}
	if c.db != nil {
		c.db.Close()
	}
	if c.exported != nil {
		cdata.ReleaseCArrowArrayStream(c.exported)
		C.free(unsafe.Pointer(c.exported))
	}
}

// feed is an array.RecordReader that ends after each batch that it is given, so that one prepared statement reads them all.
type feed struct {
	schema           *arrow.Schema
	waiting, current arrow.RecordBatch
}

func (f *feed) Next() bool {
	f.current, f.waiting = f.waiting, nil
	return f.current != nil
}

func (f *feed) Schema() *arrow.Schema          { return f.schema }
func (f *feed) RecordBatch() arrow.RecordBatch { return f.current }
func (f *feed) Record() arrow.RecordBatch      { return f.current }
func (*feed) Err() error                       { return nil }
func (*feed) Retain()                          {}
func (*feed) Release()                         {}
