package rowformat

import (
	"bufio"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/duck/stream"
	"github.com/lakepact/lakepact/runtimecheck"
)

// writeBinary writes the types that a table would store the result in, so a
// value that DuckDB's own export would alter is refused instead.
func writeBinary(ctx context.Context, out io.Writer, q stream.Query, format Format, limit int64) (Written, error) {
	all, err := stream.Run(ctx, q)
	if err != nil {
		return Written{}, err
	}
	defer all.Release()
	columns := slices.Clone(all.Columns())
	for i, name := range distinctNames(columns) {
		columns[i].Name = name
	}
	some := &limited{RecordReader: all, limit: limit}
	rows, err := runtimecheck.NewReader(ctx, contract.Contract{AllowExtra: true}, some, runtimecheck.Options{Produced: columns})
	if err != nil {
		return Written{}, err
	}
	defer rows.Release()
	buffered := bufio.NewWriter(out)
	write, end, err := binaryWriter(format, buffered, rows.Schema())
	for err == nil && rows.Next() {
		err = write(rows.RecordBatch())
	}
	if err = errors.Join(err, rows.Err()); err != nil {
		return Written{}, err
	}
	return Written{Columns: columns, Truncated: some.truncated}, errors.Join(end(), buffered.Flush())
}

func binaryWriter(format Format, out io.Writer, schema *arrow.Schema) (write func(arrow.RecordBatch) error, end func() error, err error) {
	if format == Arrow {
		w := ipc.NewWriter(out, ipc.WithSchema(schema))
		return w.Write, w.Close, nil
	}
	properties := parquet.NewWriterProperties(parquet.WithCompression(compress.Codecs.Zstd), parquet.WithMaxRowGroupLength(1<<17))
	w, err := pqarrow.NewFileWriter(schema, out, properties, pqarrow.DefaultWriterProps())
	if err != nil {
		return nil, nil, err
	}
	return w.WriteBuffered, w.Close, nil
}
