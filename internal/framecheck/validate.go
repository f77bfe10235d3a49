package framecheck

import (
	"bytes"
	"context"
	"errors"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/validator"
)

// A table is the pieces of one request, read as batches. It replies to each piece but the last when it moves to the next.
type table struct {
	*ipc.Reader
	server *server
	piece  request
	// broken ends the conversation.
	err, broken error

	cast   bytes.Buffer
	writer *ipc.Writer
}

func (s *server) validate(ctx context.Context, asked request) error {
	t := &table{server: s, piece: asked}
	report, err := t.judge(ctx, asked)
	for t.advance() { // What could not be judged is still answered.
	}
	if t.broken != nil {
		return t.broken
	}
	if err != nil {
		return s.send(reply{Error: err.Error()})
	}
	return s.send(reply{Report: &report, Text: report.String(), body: t.takeCast()})
}

func (t *table) judge(ctx context.Context, asked request) (report validator.Report, err error) {
	class, err := t.server.class(ctx, asked)
	if err != nil {
		return report, err
	}
	if err := t.open(); err != nil {
		return report, err
	}
	c, opts := class.contract, validator.Options{Checks: t.server.checks}
	c.Columns = slices.DeleteFunc(slices.Clone(c.Columns), func(column contract.Column) bool { return slices.Contains(asked.Skipped, column.Name) })
	if len(asked.Returned) == 0 {
		return validator.Validate(ctx, c, t, opts)
	}
	rows, err := validator.NewReader(ctx, c, t, opts)
	if err == nil {
		defer rows.Release()
		for err == nil && rows.Next() {
			err = t.keep(rows.RecordBatch(), asked.Returned)
		}
		report, err = rows.Report(), errors.Join(err, rows.Err())
	}
	if failure, ok := errors.AsType[*validator.Failure](err); ok {
		return failure.Report, nil
	}
	return report, err
}

// keep adds some columns of a batch to the reply to the present piece.
func (t *table) keep(batch arrow.RecordBatch, names []string) error {
	fields, columns := make([]arrow.Field, len(names)), make([]arrow.Array, len(names))
	for i, name := range names {
		at := batch.Schema().FieldIndices(name)[0]
		fields[i], columns[i] = batch.Schema().Field(at), batch.Column(at)
	}
	part := array.NewRecordBatch(arrow.NewSchema(fields, nil), columns, batch.NumRows())
	defer part.Release()
	if t.writer == nil {
		t.cast.Reset()
		t.writer = ipc.NewWriter(&t.cast, ipc.WithSchema(part.Schema()))
	}
	return t.writer.Write(part)
}

func (t *table) takeCast() []byte {
	if t.writer == nil {
		return nil
	}
	_ = t.writer.Close() // It writes to memory.
	t.writer = nil
	return t.cast.Bytes()
}

func (t *table) open() error {
	data, err := t.server.files[t.piece.File].bytes(t.piece.Size)
	if err != nil {
		return err
	}
	reader, err := ipc.NewReaderFromMessageReader(&messages{rest: data})
	if err == nil {
		t.Reader = reader
	}
	return err
}

// advance replies to the present piece and receives the next, if there is one.
func (t *table) advance() bool {
	if t.piece.Last || t.broken != nil {
		return false
	}
	if t.broken = t.server.send(reply{body: t.takeCast()}); t.broken == nil {
		t.piece, t.broken = t.server.receive()
	}
	return t.broken == nil
}

func (t *table) Next() bool {
	for t.Err() == nil {
		if t.Reader.Next() {
			return true
		}
		if t.Err() != nil || !t.advance() {
			break
		}
		t.err = t.open()
	}
	return false
}

func (t *table) Err() error { return errors.Join(t.broken, t.err, t.Reader.Err()) }

// A table's memory is mapped or collected, so it counts no references.
func (*table) Retain()  {}
func (*table) Release() {}
