package datafile

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/runtimecheck"
)

type batchWriter interface {
	Write(arrow.RecordBatch) error
	Close() error
}

var writers = map[string]func(io.Writer, *arrow.Schema) (batchWriter, error){
	"parquet": func(w io.Writer, s *arrow.Schema) (batchWriter, error) {
		return pqarrow.NewFileWriter(s, w, nil, pqarrow.DefaultWriterProps())
	},
	"arrow file": func(w io.Writer, s *arrow.Schema) (batchWriter, error) {
		return ipc.NewFileWriter(w, ipc.WithSchema(s))
	},
	"arrow stream": func(w io.Writer, s *arrow.Schema) (batchWriter, error) {
		return ipc.NewWriter(w, ipc.WithSchema(s)), nil
	},
}

func saved(t *testing.T, format string) string {
	t.Helper()
	schema := arrow.NewSchema([]arrow.Field{
		{Name: "n", Type: arrow.PrimitiveTypes.Int16, Nullable: true},
		{Name: "s", Type: arrow.BinaryTypes.String},
		{Name: pandasIndex, Type: arrow.PrimitiveTypes.Int64},
	}, nil)
	rows := `[{"n": 1, "s": "a", "__index_level_0__": 4}, {"s": "b", "__index_level_0__": 9}]`
	batch, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, strings.NewReader(rows))
	if err != nil {
		t.Fatal(err)
	}
	var out bytes.Buffer
	w, err := writers[format](&out, schema)
	if err != nil || errors.Join(w.Write(batch), w.Close()) != nil {
		t.Fatal("cannot write", format, err)
	}
	return out.String()
}

func TestColumnarFormats(t *testing.T) {
	for format := range writers {
		content, torn := saved(t, format), [2]string{"it is damaged", "it is damaged"}
		if format == "arrow stream" {
			torn = [2]string{"cut short", "no end-of-stream marker"}
		}
		runCases(t, "data", nil, []readCase{
			{"", content, "n Int32, s String | 1, a | (null), b"},
			{"", gzipped(content), "n Int32, s String | 1, a | (null), b"},
			{"", content[:len(content)-20], torn[0]},
			{"", content[:len(content)-8], torn[1]},
		})
	}
}

func TestNullTypedColumn(t *testing.T) {
	batch := array.NewRecordBatch(arrow.NewSchema([]arrow.Field{{Name: "n", Type: arrow.Null, Nullable: true}}, nil), []arrow.Array{array.NewNull(1)}, 1)
	var out bytes.Buffer
	w := ipc.NewWriter(&out, ipc.WithSchema(batch.Schema()))
	if err := errors.Join(w.Write(batch), w.Close()); err != nil {
		t.Fatal(err)
	}
	runCases(t, "data", nil, []readCase{{"", out.String(), "n String | (null)"}})
}

func TestParquetAnnotations(t *testing.T) {
	empty := func(logical schema.LogicalType, physical parquet.Type, size int) string {
		leaf := schema.MustPrimitive(schema.NewPrimitiveNodeLogical("a", parquet.Repetitions.Optional, logical, physical, size, -1))
		root := schema.MustGroup(schema.NewGroupNode("schema", parquet.Repetitions.Required, schema.FieldList{leaf}, -1))
		var out bytes.Buffer
		if err := file.NewParquetWriter(&out, root).Close(); err != nil {
			t.Fatal(err)
		}
		return out.String()
	}
	runCases(t, "data", nil, []readCase{
		{"", empty(schema.JSONLogicalType{}, parquet.Types.ByteArray, -1), "a String"},
		{"", empty(schema.EnumLogicalType{}, parquet.Types.ByteArray, -1), "a String"},
		{"", empty(schema.IntervalLogicalType{}, parquet.Types.FixedLenByteArray, 12), `column "a" is an interval`},
	})
}

func TestFormatsAreWidenedTogether(t *testing.T) {
	parquet := saved(t, "parquet")
	got, _ := load(t, nil, "", "a.parquet", parquet, "b.csv", "s,n\nc,3000000000\n")
	if want := "n Int64, s String | 1, a | (null), b | 3000000000, c"; got != want {
		t.Errorf("got %s", got)
	}
	got, _ = load(t, nil, "", "a.parquet", parquet, "b.csv", "s,n\nc,x\n")
	if !strings.Contains(got, `b.csv: its column "n" is String, but is Int16`) {
		t.Errorf("got %s", got)
	}
}

func TestUndecodedTextIsATypeViolation(t *testing.T) {
	c := contract.Contract{Columns: []contract.Column{column("n", contract.Of(contract.Int64)), column("s", contract.Of(contract.String))}}
	load(t, c.Columns, "", "a.csv", "s,n\na,1\nb,many\nc,\n")
	r, err := Open(t.Context(), []string{"a.csv"}, c.Columns, Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer r.Release()
	report, err := runtimecheck.Validate(t.Context(), c, r, runtimecheck.Options{})
	want := "error[type]: \"n\" has 1 value that Int64 cannot hold\n  row 2: \"many\"\n\n" +
		"error[required]: \"n\" has 1 null value, but is required\n  row 3: null"
	if err != nil || report.String() != want {
		t.Errorf("got %v\n%s", err, report)
	}
}
