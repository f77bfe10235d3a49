package validator

import (
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/lakepact/lakepact/internal/validator/checklist"
)

// heldRows keeps the rows that are set aside in a temporary file, since their keys are not yet judged.
type heldRows struct {
	// schema is that of the quarantine table.
	schema *arrow.Schema
	dir    string
	file   *os.File
	writer *ipc.Writer
}

// add takes the contract's columns, and the reasons for each row.
func (h *heldRows) add(columns []arrow.Array, reasons [][]reason) (err error) {
	if h.file == nil {
		if h.file, err = os.CreateTemp(h.dir, "lakepact-quarantine-"); err != nil {
			return cannotHold(err)
		}
		_ = os.Remove(h.file.Name()) // where an open file can be unlinked, even a kill leaves nothing
		h.writer = ipc.NewWriter(h.file, ipc.WithSchema(h.schema))
	}
	var a arena
	defer a.release()
	all := make([]arrow.Array, len(columns), len(columns)+1)
	for i, column := range columns {
		all[i] = a.wrap(relabeled(column.Data(), h.schema.Field(i).Type))
	}
	batch := array.NewRecordBatch(h.schema, append(all, a.reasons(h.schema.Field(len(columns)).Type, reasons)), int64(len(reasons)))
	defer batch.Release()
	return cannotHold(h.writer.Write(batch))
}

// addSome takes some rows of the contract's columns, with no reasons yet.
func (h *heldRows) addSome(columns []arrow.Array, slots []int) error {
	if len(slots) == 0 {
		return nil
	}
	var a arena
	defer a.release()
	some, err := a.takeAll(columns, slots)
	if err != nil {
		return err
	}
	return h.add(some, make([][]reason, len(slots)))
}

func cannotHold(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot set rows aside on disk; free some space, or point TMPDIR at a larger disk: %w", err)
}

// relabeled gives values a type that differs from theirs only in what may be null.
func relabeled(data arrow.ArrayData, t arrow.DataType) *array.Data {
	children := slices.Clone(data.Children())
	for i, child := range children {
		children[i] = relabeled(child, t.(arrow.NestedType).Fields()[i].Type)
		defer children[i].Release()
	}
	return array.NewData(t, data.Len(), data.Buffers(), children, data.NullN(), data.Offset())
}

// read gives the rows that have been added so far.
func (h *heldRows) read() (array.RecordReader, error) {
	if h.file == nil {
		return array.NewRecordReader(h.schema, nil)
	}
	size, err := h.file.Seek(0, io.SeekCurrent)
	if err != nil {
		return nil, err
	}
	return ipc.NewReader(io.NewSectionReader(h.file, 0, size))
}

// close ignores errors, since the contents are no longer needed.
func (h *heldRows) close() {
	if h.file != nil {
		_ = h.file.Close()
		_ = os.Remove(h.file.Name())
	}
}

// A reason is one entry of _violations, field by field. Nil is null.
type reason [4]*string

func reasonFor(rule *checklist.Rule, value *string) reason {
	r := reason{&rule.Column, &rule.Name, nil, value}
	if rule.Name == checklist.RowCheck {
		r[2] = &rule.Check.Name
	}
	return r
}

func (a *arena) reasons(t arrow.DataType, rows [][]reason) arrow.Array {
	lists := array.NewBuilder(memory.DefaultAllocator, t).(*array.ListBuilder)
	defer lists.Release()
	entries := lists.ValueBuilder().(*array.StructBuilder)
	for _, row := range rows {
		lists.Append(true)
		for _, r := range row {
			entries.Append(true)
			for i, text := range r {
				if field := entries.FieldBuilder(i).(*array.StringBuilder); text == nil {
					field.AppendNull()
				} else {
					field.Append(*text)
				}
			}
		}
	}
	return a.keep(lists.NewArray())
}

func readReasons(column arrow.Array) [][]reason {
	lists := column.(*array.List)
	entries, rows := lists.ListValues().(*array.Struct), make([][]reason, lists.Len())
	for row := range rows {
		for at, end := span(lists, row); at < end; at++ {
			var r reason
			for i := range r {
				if field := entries.Field(i).(*array.String); field.IsValid(at) {
					r[i] = new(field.Value(at))
				}
			}
			rows[row] = append(rows[row], r)
		}
	}
	return rows
}
