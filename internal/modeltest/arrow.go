package modeltest

import (
	"math/big"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/internal/testfile"
	"github.com/lakepact/lakepact/runtimecheck"
)

// schemaOf lets every part be null, so that it is the validator that refuses one. The types are all stored ones.
func schemaOf(columns []contract.Column) *arrow.Schema {
	schema, err := runtimecheck.ArrowSchema(pipeline.NullableInside(contract.StructOf(columns...)).Fields)
	if err != nil {
		panic(err)
	}
	return schema
}

// batchOf holds rows in Go's memory, so it need not be released.
func batchOf(columns []contract.Column, rows []testfile.Value) arrow.RecordBatch {
	builder := array.NewRecordBuilder(memory.NewGoAllocator(), schemaOf(columns))
	defer builder.Release()
	for _, row := range rows {
		for i, column := range columns {
			appendValue(builder.Field(i), row.Parts[i], column.Type)
		}
	}
	return builder.NewRecordBatch()
}

func readerOf(batch arrow.RecordBatch) array.RecordReader {
	reader, _ := array.NewRecordReader(batch.Schema(), []arrow.RecordBatch{batch}) // It fails only on another schema.
	return reader
}

func (t *table) reader() array.RecordReader { return readerOf(batchOf(t.contract.Columns, t.rows)) }

// appendValue takes a scalar as testfile.Scalar spells it, so reading it cannot fail.
func appendValue(builder array.Builder, v testfile.Value, t contract.Type) {
	if v.State != testfile.Present {
		builder.AppendNull()
		return
	}
	count := func() *big.Int {
		position, _ := testfile.Ordinal(v.Text, t)
		_, _, step := testfile.Extent(t)
		return position.Quo(position, step).Num()
	}
	switch b := builder.(type) {
	case *array.MapBuilder:
		b.Append(true)
		for _, entry := range v.Parts {
			appendValue(b.KeyBuilder(), entry.Parts[0], t.Fields[0].Type)
			appendValue(b.ItemBuilder(), entry.Parts[1], t.Fields[1].Type)
		}
	case *array.ListBuilder:
		b.Append(true)
		for _, element := range v.Parts {
			appendValue(b.ValueBuilder(), element, t.Fields[0].Type)
		}
	case *array.StructBuilder:
		b.Append(true)
		for i, field := range v.Parts {
			appendValue(b.FieldBuilder(i), field, t.Fields[i].Type)
		}
	case *array.StringBuilder:
		b.Append(v.Text)
	case *array.BinaryBuilder:
		b.AppendString(v.Text)
	case *array.Decimal128Builder:
		b.Append(decimal128.FromBigInt(count()))
	case *array.Date32Builder:
		b.Append(arrow.Date32(count().Int64()))
	case *array.Time64Builder:
		b.Append(arrow.Time64(count().Int64()))
	case *array.TimestampBuilder:
		b.Append(arrow.Timestamp(count().Int64()))
	default:
		_ = b.AppendValueFromString(v.Text)
	}
}

func rowsOf(batch arrow.RecordBatch, columns []contract.Column) []testfile.Value {
	rows := make([]testfile.Value, batch.NumRows())
	for i := range rows {
		rows[i].State = testfile.Present
		for k, column := range columns {
			rows[i].Parts = append(rows[i].Parts, valueAt(batch.Column(k), i, column.Type))
		}
	}
	return rows
}

func valueAt(values arrow.Array, i int, t contract.Type) testfile.Value {
	if values.IsNull(i) {
		return testfile.Value{State: testfile.Null}
	}
	v := testfile.Value{State: testfile.Present}
	counted := func(count *big.Int) string {
		_, _, step := testfile.Extent(t)
		return testfile.OfOrdinal(step.Mul(step, new(big.Rat).SetInt(count)), t)
	}
	switch a := values.(type) {
	case *array.Map:
		start, end := a.ValueOffsets(i)
		for k := int(start); k < int(end); k++ {
			entry := []testfile.Value{valueAt(a.Keys(), k, t.Fields[0].Type), valueAt(a.Items(), k, t.Fields[1].Type)}
			v.Parts = append(v.Parts, testfile.Value{State: testfile.Present, Parts: entry})
		}
	case *array.List:
		start, end := a.ValueOffsets(i)
		for k := int(start); k < int(end); k++ {
			v.Parts = append(v.Parts, valueAt(a.ListValues(), k, t.Fields[0].Type))
		}
	case *array.Struct:
		for k, field := range t.Fields {
			v.Parts = append(v.Parts, valueAt(a.Field(k), i, field.Type))
		}
	case *array.Binary:
		v.Text = string(a.Value(i))
	case *array.Boolean:
		v.Text = strconv.FormatBool(a.Value(i))
	case *array.Float32:
		v.Text = testfile.Float(float64(a.Value(i)), t)
	case *array.Float64:
		v.Text = testfile.Float(a.Value(i), t)
	case *array.Decimal128:
		v.Text = counted(a.Value(i).BigInt())
	case *array.Date32:
		v.Text = counted(big.NewInt(int64(a.Value(i))))
	case *array.Time64:
		v.Text = counted(big.NewInt(int64(a.Value(i))))
	case *array.Timestamp:
		v.Text = counted(big.NewInt(int64(a.Value(i))))
	default:
		v.Text = strings.Clone(a.ValueStr(i))
	}
	return v
}
