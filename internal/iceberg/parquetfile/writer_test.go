package parquetfile_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	parquet "github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
	"github.com/apache/iceberg-go"
	"pgregory.net/rapid"

	"github.com/lakepact/lakepact/internal/iceberg/icemeta"
	"github.com/lakepact/lakepact/internal/iceberg/parquetfile"
	"github.com/lakepact/lakepact/runtimecheck"
)

func drawField(t *rapid.T, id *int, depth int) iceberg.NestedField {
	*id++
	field := iceberg.NestedField{ID: *id, Name: fmt.Sprint("c", *id), Required: rapid.Bool().Draw(t, "required")}
	field.Type = rapid.SampledFrom([]iceberg.Type{
		iceberg.BooleanType{}, iceberg.Int32Type{}, iceberg.Int64Type{}, iceberg.Float64Type{}, iceberg.StringType{},
		iceberg.DecimalTypeOf(9, 0), iceberg.DecimalTypeOf(18, 0), iceberg.DecimalTypeOf(25, 0),
	}).Draw(t, "type")
	if depth == 3 || rapid.Bool().Draw(t, "flat") {
		return field
	}
	inner := drawField(t, id, depth+1)
	*id++
	field.Type = rapid.SampledFrom([]iceberg.Type{
		&iceberg.ListType{ElementID: inner.ID, Element: inner.Type, ElementRequired: inner.Required},
		&iceberg.MapType{KeyID: *id, KeyType: iceberg.StringType{}, ValueID: inner.ID, ValueType: inner.Type, ValueRequired: inner.Required},
		&iceberg.StructType{FieldList: []iceberg.NestedField{{ID: *id, Name: "n", Type: iceberg.Int32Type{}}, inner}},
	}).Draw(t, "nesting")
	return field
}

// drawValue returns a value in the form that Arrow reads from JSON.
func drawValue(t *rapid.T, field iceberg.NestedField) any {
	n := rapid.IntRange(-3, 3).Draw(t, "n")
	if n == 3 && !field.Required {
		return nil
	}
	record := func(fields []iceberg.NestedField) map[string]any {
		values := map[string]any{}
		for _, inner := range fields {
			values[inner.Name] = drawValue(t, inner)
		}
		return values
	}
	items := []any{}
	switch kind := field.Type.(type) {
	case iceberg.BooleanType:
		return n > 0
	case iceberg.StringType:
		return "abc"[:max(n, -n)]
	case iceberg.DecimalType:
		return fmt.Sprint(n * 1000)
	case *iceberg.StructType:
		return record(kind.FieldList)
	case *iceberg.ListType:
		for range max(n, -n) {
			items = append(items, drawValue(t, kind.ElementField()))
		}
		return items
	case *iceberg.MapType:
		for range max(n, -n) {
			items = append(items, record(kind.Fields()))
		}
		return items
	}
	return n
}

func check(t rapid.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Arrow's own reader gets back any rows, picked from slices of batches of any shape.
func TestRowsReadBack(t *testing.T) {
	ctx := t.Context()
	rapid.Check(t, func(t *rapid.T) {
		field := drawField(t, new(int), 0)
		layout, err := parquetfile.NewSchema(iceberg.NewSchema(0, field))
		check(t, err)
		schema, err := runtimecheck.ArrowSchema(icemeta.Columns([]iceberg.NestedField{field}))
		check(t, errors.Join(err, layout.Accepts(schema)))
		values := make([]map[string]any, 40)
		for i := range values {
			values[i] = map[string]any{field.Name: drawValue(t, field)}
		}
		text, err := json.Marshal(values)
		check(t, err)
		whole, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, bytes.NewReader(text))
		check(t, err)

		var file bytes.Buffer
		var want []string
		writer := parquetfile.NewWriter(&file, layout, rapid.Bool().Draw(t, "compressed"))
		for range rapid.IntRange(1, 2).Draw(t, "row groups") {
			rows := parquetfile.Rows{Batch: whole.NewSlice(rapid.Int64Range(0, 20).Draw(t, "offset"), 40)}
			for range rapid.IntRange(1, 60).Draw(t, "spans") {
				from := rapid.IntRange(0, 19).Draw(t, "from")
				span := parquetfile.Span{From: from, To: rapid.IntRange(from+1, 20).Draw(t, "to")}
				rows.Spans, want = append(rows.Spans, span), append(want, texts(rows.Batch.Column(0))[span.From:span.To]...)
			}
			check(t, writer.WriteGroup([]parquetfile.Rows{rows}))
		}
		metrics, err := writer.Close()
		check(t, err)

		table, err := pqarrow.ReadTable(ctx, bytes.NewReader(file.Bytes()), nil, pqarrow.ArrowReadProperties{}, memory.DefaultAllocator)
		check(t, err)
		var got []string
		for _, chunk := range table.Column(0).Data().Chunks() {
			got = append(got, texts(chunk)...)
		}
		if fmt.Sprint(got) != fmt.Sprint(want) || metrics.Rows != int64(len(want)) || metrics.Size != int64(file.Len()) ||
			metrics.Nulls[field.ID] != int64(table.Column(0).NullN()) {
			t.Fatalf("%s:\n got %v\nwant %v\nwith %+v", field, got, want, metrics)
		}
	})
}

func texts(values arrow.Array) []string {
	all := make([]string, values.Len())
	for i := range all {
		all[i] = values.ValueStr(i)
	}
	return all
}

// A dictionary's codes take from 1 to 14 bits. Many of these words share their length, and their first and last bytes.
func TestDictionariesOfEverySizeReadBack(t *testing.T) {
	layout, err := parquetfile.NewSchema(iceberg.NewSchema(0, iceberg.NestedField{ID: 1, Name: "word", Type: iceberg.StringType{}}))
	check(t, err)
	schema := arrow.NewSchema([]arrow.Field{{Name: "word", Type: arrow.BinaryTypes.String}}, nil)
	for bits := 1; bits <= 14; bits++ {
		words := array.NewStringBuilder(memory.DefaultAllocator)
		for i := range 8<<bits + bits {
			if n := i / 2 * 7 % (1 << bits); n == 1 {
				words.Append("")
			} else {
				words.Append(fmt.Sprint("<", n, ">"))
			}
		}
		want := words.NewArray()
		var file bytes.Buffer
		writer := parquetfile.NewWriter(&file, layout, true)
		batch := array.NewRecordBatch(schema, []arrow.Array{want}, int64(want.Len()))
		check(t, writer.WriteGroup([]parquetfile.Rows{{Batch: batch, Spans: []parquetfile.Span{{To: want.Len()}}}}))
		_, err := writer.Close()
		check(t, err)

		reader, err := parquet.NewParquetReader(bytes.NewReader(file.Bytes()))
		check(t, err)
		chunk, err := reader.MetaData().RowGroup(0).ColumnChunk(0)
		check(t, err)
		table, err := pqarrow.ReadTable(t.Context(), bytes.NewReader(file.Bytes()), nil, pqarrow.ArrowReadProperties{}, memory.DefaultAllocator)
		check(t, err)
		if same := array.Equal(table.Column(0).Data().Chunk(0), want); !same || !chunk.HasDictionaryPage() {
			t.Errorf("with codes of %d bits: the same words %t, a dictionary %t", bits, same, chunk.HasDictionaryPage())
		}
	}
}
