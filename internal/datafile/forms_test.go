package datafile

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/flight"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"github.com/lakepact/lakepact/contract"
)

// oneLeaf saves a Parquet file whose one column has one leaf.
func oneLeaf(t *testing.T, column schema.Node, write func(file.ColumnChunkWriter) (int64, error)) string {
	t.Helper()
	var out bytes.Buffer
	w := file.NewParquetWriter(&out, schema.MustGroup(schema.NewGroupNode("schema", parquet.Repetitions.Required, schema.FieldList{column}, -1)))
	group, err := w.AppendRowGroupChecked()
	if err != nil {
		t.Fatal(err)
	}
	chunk, err := group.NextColumn()
	if err == nil {
		_, err = write(chunk)
	}
	if err = errors.Join(err, group.Close(), w.Close()); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func oldList(name string, repetition parquet.Repetition, item schema.Node) schema.Node {
	return schema.MustGroup(schema.NewGroupNodeConverted(name, repetition, schema.FieldList{item}, schema.ConvertedTypes.List, -1))
}

func TestListsOfTwoLevels(t *testing.T) {
	inner := oldList("array", parquet.Repetitions.Repeated, schema.NewInt32Node("array", parquet.Repetitions.Repeated, -1))
	content := oneLeaf(t, oldList("a", parquet.Repetitions.Optional, inner), func(w file.ColumnChunkWriter) (int64, error) {
		return w.(*file.Int32ColumnChunkWriter).WriteBatch([]int32{1, 2}, []int16{3, 3, 2, 0, 1}, []int16{0, 2, 1, 0, 0})
	})
	runCases(t, "data", nil, []readCase{{"", content, "a List(List(Int32)) | [[1,2],[]] | (null) | []"}})
}

func TestInt96(t *testing.T) {
	const day1970, day9999 = 2_440_588, 5_373_484
	leaf := func() schema.Node { return schema.NewInt96Node("at", parquet.Repetitions.Optional, -1) }
	save := func(column schema.Node, day, nanos uint32) string {
		return oneLeaf(t, column, func(w file.ColumnChunkWriter) (int64, error) {
			return w.(*file.Int96ColumnChunkWriter).WriteBatch([]parquet.Int96{parquet.NewInt96([3]uint32{nanos, 0, day})}, []int16{1, 0}, nil)
		})
	}
	nested := schema.MustGroup(schema.NewGroupNode("s", parquet.Repetitions.Required, schema.FieldList{leaf()}, -1))
	runCases(t, "data", nil, []readCase{
		{"", save(leaf(), day1970, 1), "at TimestampNanoUTC | 1970-01-01T00:00:00.000000001Z | (null)"},
		{"", save(leaf(), day9999, 1000), "at TimestampMicroUTC | 9999-12-31T00:00:00.000001Z | (null)"},
		{"", save(leaf(), day9999, 1), `data: column "at" has both nanoseconds and dates outside`},
		{"", save(nested, day9999, 0), `data: column "s" holds a nested INT96`},
	})
	near, inMicros := save(leaf(), day1970, 0), save(leaf(), day9999, 0)
	got, _ := load(t, nil, "", "a", near, "b", inMicros, "c", near)
	if want := "at TimestampMicroUTC | 1970-01-01T00:00:00Z | (null) | 9999-12-31T00:00:00Z | (null) | 1970-01-01T00:00:00Z | (null)"; got != want {
		t.Errorf("got %s", got)
	}
}

func TestCodecs(t *testing.T) {
	decode := func(name compress.Compression, size int, packed []byte) (string, error) {
		codec, err := compress.GetCodec(name)
		if err != nil {
			return "", err
		}
		plain, err := compress.Decode(codec, make([]byte, size), packed)
		return string(plain), err
	}
	codecs := compress.Codecs
	for _, name := range []compress.Compression{codecs.Snappy, codecs.Gzip, codecs.Brotli, codecs.Zstd, codecs.Lz4, codecs.Lz4Raw} {
		if got, err := decode(name, 0, nil); got != "" || err != nil {
			t.Errorf("an empty page under %s gives %q, %v", name, got, err)
		}
	}
	const block, sized = "\x30abc", "\x00\x00\x00\x04\x30abc"
	for packed, want := range map[string]string{
		block: "abc", "\x00\x00\x00\x06" + sized + sized: "abcabc", strings.Repeat("\x00\x00\x00\x03"+sized, 2): "abcabc",
	} {
		if got, err := decode(codecs.Lz4, len(want), []byte(packed)); got != want || err != nil {
			t.Errorf("%q gives %q, %v", packed, got, err)
		}
	}
	if got, err := decode(codecs.Lz4, 6, []byte("\x00\x00\x00\x06"+sized)); err == nil {
		t.Errorf("half a frame gives %q", got)
	}
}

func savedRows(t *testing.T, format string, field arrow.Field, pandas, rows string) string {
	t.Helper()
	metadata := arrow.MetadataFrom(map[string]string{pandasKey: pandas})
	schema := arrow.NewSchema([]arrow.Field{field}, &metadata)
	batch, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, strings.NewReader(rows))
	if err != nil {
		t.Fatal(err)
	}
	var out bytes.Buffer
	w, err := writers[format](&out, schema)
	if err != nil || errors.Join(w.Write(batch.NewSlice(0, 1)), w.Write(batch.NewSlice(1, batch.NumRows())), w.Close()) != nil {
		t.Fatal("cannot write", format, err)
	}
	return out.String()
}

func TestPandasRangeIndex(t *testing.T) {
	for format := range writers {
		save := func(index string) string {
			return savedRows(t, format, arrow.Field{Name: "n", Type: arrow.PrimitiveTypes.Int64},
				`{"index_columns": [{"kind": "range", `+index+`}]}`, `[{"n": 1}, {"n": 2}]`)
		}
		named := save(`"name": "year", "start": 2030, "stop": 2021, "step": -5`)
		runCases(t, "data", nil, []readCase{
			{"", named, "n Int64, year Int64 | 1, 2030 | 2, 2025"},
			{"", save(`"name": null, "start": 0, "stop": 2, "step": 1`), "n Int64 | 1 | 2"},
			{"", save(`"name": "n", "start": 0, "stop": 2, "step": 1`), "n Int64 | 1 | 2"},
			{"", save(`"name": "stale", "start": 0, "stop": 3, "step": 1`), "n Int64 | 1 | 2"},
		})
		runCases(t, "data", []contract.Column{column("n", contract.Of(contract.Int64))}, []readCase{{"", named, "n Int64 | 1 | 2"}})
	}
}

func TestArrowStreams(t *testing.T) {
	modern := saved(t, "arrow stream")
	// The old framing has no marker, and its padding makes up for those four bytes.
	var old []byte
	for _, message := range strings.Split(modern, "\xff\xff\xff\xff")[1:] {
		size := binary.LittleEndian.Uint32([]byte(message))
		if size > 0 {
			old = append(binary.LittleEndian.AppendUint32(old, size+4), message[4:4+size]+"\x00\x00\x00\x00"+message[4+size:]...)
		}
	}
	runCases(t, "data", nil, []readCase{
		{"", string(old) + "\x00\x00\x00\x00", "n Int32, s String | 1, a | (null), b"},
		{"", string(old), "data: the Arrow stream has no end-of-stream marker"},
		{"", modern + modern, "data: more follows the end of the Arrow stream"},
	})
}

func TestSoundFilesAreNotCalledDamaged(t *testing.T) {
	// Arrow's writer has no durations, which other writers save as integers beside the Arrow schema.
	waits := arrow.NewSchema([]arrow.Field{{Name: "waited", Type: arrow.ListOf(arrow.FixedWidthTypes.Duration_s)}}, nil)
	var duration bytes.Buffer
	w, err := pqarrow.NewFileWriter(arrow.NewSchema([]arrow.Field{{Name: "waited", Type: arrow.ListOf(arrow.PrimitiveTypes.Int64)}}, nil),
		&duration, nil, pqarrow.DefaultWriterProps())
	if err != nil {
		t.Fatal(err)
	}
	stored := base64.StdEncoding.EncodeToString(flight.SerializeSchema(waits, memory.DefaultAllocator))
	if err := errors.Join(w.AppendKeyValueMetadata("ARROW:schema", stored), w.Close()); err != nil {
		t.Fatal(err)
	}
	runCases(t, "data", nil, []readCase{
		{"", duration.String(), `data: column "waited" holds a duration`},
		{"", "PARE\x20\x00\x00\x00", "data: it is an encrypted Parquet file"},
		{"", "FEA1\x00\x00\x00\x00", "data: it is in the first Feather format"},
		{"", "Obj\x01\x04", "data: it is an Avro or ORC file"},
		{"", "PARENT,ORC\n1,2\n", "PARENT Int64, ORC Int64 | 1, 2"},
	})
}
