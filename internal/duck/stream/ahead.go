package stream

import (
	"runtime"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/duckdb/duckdb-go/v2/mapping"
)

// onDemand is how many batches are read before any is read ahead, so that a short result or a preview computes no more than it must.
const onDemand = 16

// readAhead fetches a long result's batches while the earlier ones are used. Until it stops, nothing else may read the result.
//
// DuckDB makes no rows between fetches until its buffer is half empty. The next fetch then waits until the buffer is full again.
// If that fetch comes at once it does the work itself, and otherwise it spins while another thread does. So chunks are fetched in bursts.
type readAhead struct {
	bursts   chan []arrow.RecordBatch
	stopping chan struct{}
	// err is set before bursts is closed.
	err    error
	unread []arrow.RecordBatch
}

func startReadAhead(r *result) *readAhead {
	a := &readAhead{bursts: make(chan []arrow.RecordBatch), stopping: make(chan struct{})}
	go a.read(r)
	return a
}

func (a *readAhead) read(r *result) {
	// malloc keeps a heap for each thread, and the batches should reuse one.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	defer close(a.bursts)
	for ended := false; !ended; {
		var batches []arrow.RecordBatch
		for _, chunk := range fetchBurst(*r.handle) {
			if ended {
				mapping.DestroyDataChunk(&chunk)
				continue
			}
			var batch arrow.RecordBatch
			batch, a.err = r.convert(chunk)
			ended = batch == nil
			if !ended {
				batches = append(batches, batch)
			}
		}
		select {
		case a.bursts <- batches:
		case <-a.stopping:
			release(batches)
			return
		}
	}
}

// fetchBurst stops after a fetch that had to wait, so it holds about as much as DuckDB's buffer. A result's last chunk is nil.
func fetchBurst(result mapping.Result) (chunks []mapping.DataChunk) {
	const most, buffered = 256, 500 * time.Microsecond
	for {
		began := time.Now()
		chunk := mapping.FetchChunk(result)
		chunks = append(chunks, chunk)
		if chunk.Ptr == nil || len(chunks) == most || time.Since(began) > buffered {
			return chunks
		}
	}
}

// next returns nil at the end.
func (a *readAhead) next() (arrow.RecordBatch, error) {
	for len(a.unread) == 0 {
		var more bool
		if a.unread, more = <-a.bursts; !more {
			return nil, a.err
		}
	}
	batch := a.unread[0]
	a.unread = a.unread[1:]
	return batch, nil
}

// stop releases the unread batches, and returns once the result is free.
func (a *readAhead) stop() {
	close(a.stopping)
	release(a.unread)
	for batches := range a.bursts {
		release(batches)
	}
}

func release(batches []arrow.RecordBatch) {
	for _, batch := range batches {
		batch.Release()
	}
}
