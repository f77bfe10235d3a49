package validator

import (
	"cmp"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
)

// A mapped passes on a stream with each batch changed. Finish, if it is set, is called after the last.
type mapped struct {
	array.RecordReader
	change func(*arena, arrow.RecordBatch) ([]arrow.Array, error)
	finish func() error

	current arrow.RecordBatch
	err     error
}

func (m *mapped) Next() bool {
	if m.current != nil {
		m.current.Release()
		m.current = nil
	}
	if m.err != nil {
		return false
	}
	if !m.RecordReader.Next() {
		if m.finish != nil && m.RecordReader.Err() == nil {
			m.err, m.finish = m.finish(), nil
		}
		return false
	}
	var a arena
	defer a.release()
	columns, err := m.change(&a, m.RecordReader.RecordBatch())
	if err != nil {
		m.err = err
		return false
	}
	m.current = array.NewRecordBatch(m.Schema(), columns, int64(columns[0].Len()))
	return true
}

func (m *mapped) RecordBatch() arrow.RecordBatch { return m.current }
func (m *mapped) Record() arrow.RecordBatch      { return m.current }
func (m *mapped) Err() error                     { return cmp.Or(m.err, m.RecordReader.Err()) }
