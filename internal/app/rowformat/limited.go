package rowformat

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
)

// NoRows is the limit that lets no row through.
const NoRows = -1

// limited ends a stream after so many rows, unless limit is 0, and notes whether it had more.
type limited struct {
	array.RecordReader
	limit, seen int64
	truncated   bool
	cut         arrow.RecordBatch
}

func (l *limited) Next() bool {
	if l.cut != nil {
		l.cut.Release()
		l.cut = nil
	}
	if l.limit == NoRows || l.truncated || !l.RecordReader.Next() {
		return false
	}
	batch, room := l.RecordReader.RecordBatch(), l.limit-l.seen
	l.seen += batch.NumRows()
	if l.limit > 0 && batch.NumRows() > room {
		l.truncated = true
		if room == 0 {
			return false
		}
		l.cut = batch.NewSlice(0, room)
	}
	return true
}

func (l *limited) RecordBatch() arrow.RecordBatch {
	if l.cut != nil {
		return l.cut
	}
	return l.RecordReader.RecordBatch()
}
