package stream

/*
#include <stdint.h>
#include <stdlib.h>

// The driver has these only behind a build tag, which `go install` would not
// pass. The library that it links has them all the same.
extern int duckdb_pending_prepared_streaming(void *statement, void **pending);
extern void *duckdb_result_get_arrow_options(void *result);
extern void duckdb_destroy_arrow_options(void **options);
extern void *duckdb_to_arrow_schema(void *options, void **types, const char **names, uint64_t count, void *schema);
extern void *duckdb_data_chunk_to_arrow(void *options, void *chunk, void *array);
*/
import "C"

import (
	"strings"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/cdata"
	"github.com/duckdb/duckdb-go/v2/mapping"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/duck"
)

// result is a query's streamed output, read as Arrow.
type result struct {
	handle  *mapping.Result
	options unsafe.Pointer
	schema  *arrow.Schema
	columns []contract.Column
	// given counts the batches that were fetched on demand. ahead fetches the rest.
	given int
	ahead *readAhead
}

// start runs a statement as far as its first rows.
func (r *result) start(statement mapping.PreparedStatement) error {
	var handle unsafe.Pointer
	state := C.duckdb_pending_prepared_streaming(statement.Ptr, &handle)
	pending := mapping.PendingResult{Ptr: handle}
	defer mapping.DestroyPending(&pending)
	if mapping.State(state) == mapping.StateError {
		return duck.ErrorOf(mapping.PendingError(pending))
	}
	r.handle = new(mapping.Result)
	if mapping.ExecutePending(pending, r.handle) == mapping.StateError {
		return runError(mapping.ResultError(r.handle))
	}
	r.options = C.duckdb_result_get_arrow_options(unsafe.Pointer(r.handle))
	return r.describe()
}

func (r *result) describe() error {
	count := mapping.ColumnCount(r.handle)
	types, names := make([]unsafe.Pointer, count), make([]*C.char, count)
	for i := range count {
		name, logical := mapping.ColumnName(r.handle, i), mapping.ColumnLogicalType(r.handle, i)
		defer mapping.DestroyLogicalType(&logical)
		types[i], names[i] = logical.Ptr, C.CString(name)
		defer C.free(unsafe.Pointer(names[i]))
		r.columns = append(r.columns, contract.Column{Name: name, Type: duck.TypeOf(logical), Nullable: true})
	}
	var exported cdata.CArrowSchema
	err := takeError(C.duckdb_to_arrow_schema(r.options, unsafe.SliceData(types), unsafe.SliceData(names), C.uint64_t(count), unsafe.Pointer(&exported)))
	if err == nil {
		r.schema, err = cdata.ImportCArrowSchema(&exported)
	}
	return err
}

// next returns nil at the end.
func (r *result) next() (arrow.RecordBatch, error) {
	if r.ahead == nil && r.given == onDemand {
		r.ahead = startReadAhead(r)
	}
	if r.ahead != nil {
		return r.ahead.next()
	}
	r.given++
	return r.convert(mapping.FetchChunk(*r.handle))
}

// convert destroys a fetched chunk. There is none at the end, and a stream that fails also just ends, so it asks why.
func (r *result) convert(chunk mapping.DataChunk) (arrow.RecordBatch, error) {
	if chunk.Ptr == nil {
		if message := mapping.ResultError(r.handle); message != "" {
			return nil, runError(message)
		}
		return nil, nil
	}
	defer mapping.DestroyDataChunk(&chunk)
	var exported cdata.CArrowArray
	if err := takeError(C.duckdb_data_chunk_to_arrow(r.options, chunk.Ptr, unsafe.Pointer(&exported))); err != nil {
		return nil, err
	}
	return cdata.ImportCRecordBatchWithSchema(&exported, r.schema)
}

// runError explains DuckDB's words for a page that fails its checksum, which name the file.
func runError(message string) error {
	err := duck.ErrorOf(message)
	if strings.Contains(err.Message, "ZSTD Decompression failure") {
		err.Message += "; the file is damaged, so restore it from a backup, or replace its table"
	}
	return err
}

// close waits for a fetch that is under way, so interrupt a query that has not ended.
func (r *result) close() {
	if r.ahead != nil {
		r.ahead.stop()
		r.ahead = nil
	}
	if options := r.options; options != nil {
		C.duckdb_destroy_arrow_options(&options)
	}
	if r.handle != nil {
		mapping.DestroyResult(r.handle)
	}
	r.handle, r.options = nil, nil
}

func takeError(handle unsafe.Pointer) error {
	if handle == nil {
		return nil
	}
	data := mapping.ErrorData{Ptr: handle}
	defer mapping.DestroyErrorData(&data)
	if !mapping.ErrorDataHasError(data) {
		return nil
	}
	return duck.ErrorOf(mapping.ErrorDataMessage(data))
}
