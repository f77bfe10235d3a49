// Package parquetfile writes Arrow rows as an Iceberg table's Parquet files,
// and measures them for the manifest in the same pass.
//
// Arrow's own Parquet writer takes several times DuckDB's time, and DuckDB's
// cannot mark a column required or count its NaNs. So pages are encoded here,
// straight from Arrow's buffers and a column to a core, using only the two
// encodings that every reader knows. The footer is Arrow's.
package parquetfile

import (
	"bytes"
	"encoding/binary"
	"io"
	"runtime"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/metadata"
	"golang.org/x/sync/errgroup"
)

const magic = "PAR1"

// Span is the rows from From up to, but not including, To.
type Span struct{ From, To int }

// Rows picks rows of a batch that the schema accepts.
type Rows struct {
	Batch arrow.RecordBatch
	Spans []Span
}

// Len returns how many rows are picked.
func (r Rows) Len() (n int) {
	for _, span := range r.Spans {
		n += span.To - span.From
	}
	return n
}

// Writer writes one file, with one call to its destination for each row group.
type Writer struct {
	out        io.Writer
	schema     *Schema
	compress   bool
	footer     *metadata.FileMetaDataBuilder
	rows, size int64
	offsets    []int64
	totals     []total
}

// NewWriter starts a file, whose pages are compressed with zstd or not at all.
func NewWriter(out io.Writer, schema *Schema, compressed bool) *Writer {
	codec := compress.Codecs.Uncompressed
	if compressed {
		codec = compress.Codecs.Zstd
	}
	// Parquet's readers parse this form, and drop the statistics of a file that lacks it.
	properties := parquet.NewWriterProperties(parquet.WithCompression(codec), parquet.WithCreatedBy("lakepact version 1.0.0"))
	return &Writer{
		out: out, schema: schema, compress: compressed, totals: make([]total, len(schema.leaves)),
		footer: metadata.NewFileMetadataBuilder(schema.parquet, properties, nil),
	}
}

// Size returns the bytes written so far.
func (w *Writer) Size() int64 { return w.size }

// WriteGroup writes at least one row as a row group.
func (w *Writer) WriteGroup(group []Rows) error {
	chunks := make([]chunk, len(w.schema.leaves))
	var encoding errgroup.Group
	encoding.SetLimit(runtime.GOMAXPROCS(0))
	for i := range chunks {
		encoding.Go(func() (err error) {
			chunks[i], err = encodeChunk(&w.schema.leaves[i], group, w.compress)
			return err
		})
	}
	if err := encoding.Wait(); err != nil {
		return err
	}

	rows, pages := 0, [][]byte{w.opening()}
	for _, part := range group {
		rows += part.Len()
	}
	w.rows, w.offsets = w.rows+int64(rows), append(w.offsets, w.size)
	record := w.footer.AppendRowGroup()
	record.SetNumRows(rows)
	for i, c := range chunks {
		if err := c.describe(record.NextColumnChunk(), w.size); err != nil {
			return err
		}
		pages = append(pages, c.pages, []byte{endOfChunk})
		w.size += int64(len(c.pages)) + 1
		w.totals[i].size += int64(len(c.pages))
		w.totals[i].nullRows += int64(c.nullRows)
		w.totals[i].widen(&w.schema.leaves[i], c.bounds)
	}
	if err := record.Finish(0, int16(len(w.offsets)-1)); err != nil {
		return err
	}
	_, err := w.out.Write(bytes.Join(pages, nil))
	return err
}

// opening returns the bytes that start a file, the first time it is called.
func (w *Writer) opening() []byte {
	if w.size > 0 {
		return nil
	}
	w.size = int64(len(magic))
	return []byte(magic)
}

func (c chunk) describe(record *metadata.ColumnChunkMetaDataBuilder, offset int64) error {
	info := metadata.ChunkMetaInfo{
		NumValues: int64(c.slots), IndexPageOffset: -1, DataPageOffset: offset + int64(c.dictionarySize),
		CompressedSize: int64(len(c.pages)), UncompressedSize: int64(c.uncompressed),
	}
	plain := map[parquet.Encoding]int32{parquet.Encodings.Plain: 1}
	pages := metadata.EncodingStats{DataEncodingStats: plain}
	if c.dictionarySize > 0 {
		info.DictPageOffset = offset
		pages = metadata.EncodingStats{DictEncodingStats: plain, DataEncodingStats: map[parquet.Encoding]int32{parquet.Encodings.RLEDict: 1}}
	}
	record.SetStats(c.statistics())
	return record.Finish(info, c.dictionarySize > 0, false, pages)
}

// Close writes the footer.
func (w *Writer) Close() (Metrics, error) {
	footer, err := w.footer.Finish()
	if err != nil {
		return Metrics{}, err
	}
	opening := w.opening()
	var encoded bytes.Buffer
	if _, err := footer.WriteTo(&encoded, nil); err != nil {
		return Metrics{}, err
	}
	tail := append(footerChecksum(encoded.Bytes()), encoded.Bytes()...)
	tail = append(binary.LittleEndian.AppendUint32(tail, uint32(encoded.Len())), magic...)
	w.size += int64(len(tail))
	_, err = w.out.Write(append(opening, tail...))
	return w.metrics(), err
}
