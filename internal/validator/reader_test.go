package validator

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/lakepact/lakepact/contract"
)

func ints(name string, constraints ...contract.Constraint) contract.Column {
	return contract.Column{Name: name, Type: contract.Of(contract.Int64), Nullable: true, Constraints: constraints}
}

func table(columns ...contract.Column) contract.Contract { return contract.Contract{Columns: columns} }

// rowsOf gives a batch for each JSON object, with columns of one type.
func rowsOf(t arrow.DataType, names, rows string) array.RecordReader {
	var fields []arrow.Field
	for name := range strings.FieldsSeq(names) {
		fields = append(fields, arrow.Field{Name: name, Type: t, Nullable: true})
	}
	return array.NewJSONReader(strings.NewReader(rows), arrow.NewSchema(fields, nil))
}

var int32s, int64s = arrow.PrimitiveTypes.Int32, arrow.PrimitiveTypes.Int64

func expect(t *testing.T, c contract.Contract, source array.RecordReader, opts Options, want ...string) {
	t.Helper()
	report, err := Validate(t.Context(), c, source, opts)
	var got []string
	for _, v := range report.Violations {
		var samples []string
		for _, s := range v.Samples {
			samples = append(samples, strings.ReplaceAll(fmt.Sprint(s), " <nil>}", "}"))
		}
		got = append(got, fmt.Sprint(v.Column, " ", v.Constraint, " ", v.Count, " ", samples))
	}
	if err != nil {
		got = append(got, err.Error())
	}
	if strings.Join(got, "\n") != strings.Join(want, "\n") {
		t.Errorf("got %q\nwant %q", got, want)
	}
}

func TestKeysHoldWithExistingRows(t *testing.T) {
	c := table(ints("a", primaryKey), ints("b", primaryKey), ints("c"))
	c.MinRows = 5
	opts := Options{ExistingRows: 2, Existing: func(_ context.Context, columns []string) (array.RecordReader, error) {
		return rowsOf(int32s, strings.Join(columns, " "), `{"a":1,"b":1} {"a":1,"b":2}`), nil
	}}
	expect(t, c, rowsOf(int64s, "a b c", `{"a":2,"b":1} {"a":1,"b":2}`), opts, "a, b primarykey 1 [{2 [1 2]}]", " min_rows 1 []")
	expect(t, c, rowsOf(int64s, "a b c", `{"a":2,"b":1} {"a":2,"b":2} {"a":2,"b":3}`), opts)
}

func TestSamplesGiveTheirRowsKey(t *testing.T) {
	const rows = `{"a":1,"b":2,"c":3} {"a":4,"b":5,"c":9000000000}`
	narrow := contract.Column{Name: "c", Type: contract.Of(contract.Int32)}
	expect(t, table(ints("a", primaryKey), ints("b"), narrow), rowsOf(int64s, "a b c", rows), Options{}, "c type 1 [{2 9000000000 4}]")
	expect(t, table(ints("a", primaryKey), ints("b", primaryKey), narrow), rowsOf(int64s, "a b c", rows), Options{}, "c type 1 [{2 9000000000 [4 5]}]")
}

func TestKeySamplesReadBack(t *testing.T) {
	for _, c := range []struct {
		stored      arrow.DataType
		value, want string
	}{
		{int32s, "-2", "-2"}, {int64s, "66051", "66051"}, {arrow.PrimitiveTypes.Float32, "0.1", "0.1"},
		{arrow.FixedWidthTypes.Boolean, "true", "true"}, {arrow.BinaryTypes.String, `"é"`, "é"}, {arrow.BinaryTypes.Binary, `"AAE="`, "0x0001"},
		{arrow.FixedWidthTypes.Date32, `"1969-12-31"`, "1969-12-31"}, {&arrow.Decimal128Type{Precision: 30, Scale: 2}, `"-1.50"`, "-1.50"},
	} {
		column := contract.Column{Name: "a", Type: TypeOf(c.stored), Constraints: []contract.Constraint{unique}}
		expect(t, table(column), rowsOf(c.stored, "a", strings.Repeat(`{"a":`+c.value+"}", 2)), Options{}, "a unique 1 [{2 "+c.want+"}]")
	}
}

func TestReferences(t *testing.T) {
	c := table(ints("id"), ints("boss", contract.Constraint{Kind: contract.References, Table: "public.staff", Column: "id"}))
	rows := func() array.RecordReader {
		return rowsOf(int64s, "id boss", `{"id":1,"boss":2} {"id":2,"boss":7} {"id":3,"boss":9} {"id":4}`)
	}
	from := func(t arrow.DataType, rows string) Options {
		return Options{Referenced: func(_ context.Context, _, column string) (array.RecordReader, error) {
			return rowsOf(t, column, rows), nil
		}}
	}
	expect(t, c, rows(), from(int32s, `{"id":7} {"id":null} {"id":9}`), "boss references 1 [{1 2}]")
	expect(t, c, rows(), Options{Table: "public.staff", Existing: func(context.Context, []string) (array.RecordReader, error) {
		return rowsOf(int64s, "boss id", `{"id":7}`), nil
	}}, "boss references 1 [{3 9}]")

	const cannot = `cannot check References("public.staff", "id") on "boss": `
	expect(t, c, rows(), Options{}, cannot+"that table is not available")
	expect(t, c, rows(), from(arrow.BinaryTypes.String, ""), cannot+"String values cannot be compared with Int64 ones; give both columns one type")
}

func TestProjection(t *testing.T) {
	narrow := contract.Column{Name: "b", Type: contract.Of(contract.Int32)}
	expect(t, table(ints("a")), rowsOf(int32s, "a b", `{"a":1}`), Options{Projection: true})
	expect(t, table(narrow), rowsOf(int64s, "a b", `{"b":1}`), Options{Projection: true}, "b type 1 []")
}

func TestSchemaFaultsDoNotHideValues(t *testing.T) {
	c := table(ints("fare"), ints("n", unique))
	_, err := NewReader(t.Context(), c, rowsOf(int64s, "fair n", `{"n":1} {"n":1}`), Options{})
	failure, ok := errors.AsType[*Failure](err)
	if !ok || len(failure.Violations) != 3 || !strings.Contains(err.Error(), `"fare" is declared, but is not there; is it "fair"?`) {
		t.Fatalf("got %v", err)
	}
	if text, _ := json.Marshal(failure.Report); !strings.Contains(string(text), `{"column":"fair","constraint":"extra","count":1,"samples":[],`) {
		t.Errorf("got %s", text)
	}
	expect(t, table(ints("a")), rowsOf(int64s, "a a", ""), Options{}, "a extra 1 []")
}

func TestPartialContractIsResolved(t *testing.T) {
	c := contract.Contract{AllowExtra: true, Columns: []contract.Column{{Name: "b", Type: contract.Of(contract.Any), Nullable: true}}}
	r, err := NewReader(t.Context(), c, rowsOf(arrow.PrimitiveTypes.Uint64, "a b", `{"a":1,"b":2}`), Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer r.Release()
	if got := contract.StructOf(r.Contract().Columns...).String(); got != "Struct(b Decimal(20,0),a Decimal(20,0))" {
		t.Errorf("got %s", got)
	}
	if !r.Next() || r.RecordBatch().Column(0).ValueStr(0) != "2" {
		t.Errorf("got %v, %v", r.RecordBatch(), r.Err())
	}
}

func TestUnusableContract(t *testing.T) {
	expect(t, table(ints("a", length)), rowsOf(int64s, "a", ""), Options{},
		`the contract of "a" is invalid: Length needs a string, a binary, a list or a map, not Int64`)
}

func TestSourceErrorIsNoVerdict(t *testing.T) {
	if _, err := Validate(t.Context(), table(ints("a")), rowsOf(int64s, "a", `{"a":1} {"a":"x"}`), Options{}); err == nil {
		t.Error("a failed source passed")
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Validate(ctx, table(ints("a")), rowsOf(int64s, "a", `{"a":1}`), Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func oneBatch(columns ...arrow.Array) array.RecordReader {
	var fields []arrow.Field
	for i, column := range columns {
		fields = append(fields, arrow.Field{Name: string(rune('a' + i)), Type: column.DataType()})
	}
	batch := array.NewRecordBatch(arrow.NewSchema(fields, nil), columns, -1)
	source, _ := array.NewRecordReader(batch.Schema(), []arrow.RecordBatch{batch})
	return source
}

func TestLargeBatchSpillsAndKeepsItsRowNumbers(t *testing.T) {
	values := make([]int64, pieceRows+10)
	for i := range values {
		values[i] = int64(i)
	}
	values[pieceRows+4], values[pieceRows+5] = 3, -1
	column := new(arena).build(int64s, len(values), nil, buffersOf(values))
	c := table(ints("a", unique), ints("b", contract.Constraint{Kind: contract.Range, Min: &zero}))
	expect(t, c, oneBatch(column, column), Options{MemoryLimit: 1 << 20, TempDir: t.TempDir()},
		fmt.Sprintf("a unique 1 [{%d 3}]", pieceRows+5), fmt.Sprintf("b range 1 [{%d -1}]", pieceRows+6))
}

// From the second batch on, processors share the rows. Each repeat lies in another share than the first of its key, and after a null.
func TestKeysInNoOrderKeepTheirRowNumbers(t *testing.T) {
	const n = 2 * pieceRows
	values, valid := make([]int64, n), setNull(nil, n, n-9)
	for i := range values {
		values[i] = int64(-1 - i*7919%n)
	}
	values[n-1], values[n-2], values[pieceRows] = values[pieceRows+5], values[pieceRows+5], values[pieceRows-1]
	items := new(arena).build(int64s, n, valid, buffersOf(values))
	offsets := make([]int32, n+1)
	for i := range offsets {
		offsets[i] = int32(i / 2 * 2)
	}
	lists := new(arena).build(arrow.ListOf(int64s), n, nil, buffersOf(offsets), items)
	c := table(ints("a", unique), contract.Column{Name: "b", Type: contract.ListOf(ints("", unique))})
	want := func(column string, rows ...int) string {
		return fmt.Sprintf("%s unique 3 [{%d %d} {%d %d} {%d %[5]d}]", column, rows[0], values[pieceRows], rows[1], values[n-1], rows[2])
	}
	expect(t, c, oneBatch(items, lists), Options{MemoryLimit: 8 << 20, TempDir: t.TempDir()}, want("a", pieceRows+1, n-1, n), want("b[]", pieceRows+2, n, n))
}

func TestSharedDictionaryIsJudgedOnce(t *testing.T) {
	coded := &arrow.DictionaryType{IndexType: int32s, ValueType: int64s}
	column, err := array.DictArrayFromJSON(memory.DefaultAllocator, coded, "[0, 1, 0]", "[5, 6]")
	if err != nil {
		t.Fatal(err)
	}
	c, _ := comparison(contract.Of(contract.Int64), contract.Of(contract.Int64))
	judged := 0
	c.Values, c.tests = append(c.Values, c.Misfit), []test{func(values arrow.Array) []int { judged += values.Len(); return nil }}
	var a arena
	for i := range 3 {
		if _, _, err := c.check(&a, a.slice(column, i, i+1)); err != nil {
			t.Fatal(err)
		}
	}
	if judged != 2 {
		t.Errorf("judged %d values", judged)
	}
}

func TestMalformedBatchIsAnError(t *testing.T) {
	coded := &arrow.DictionaryType{IndexType: int32s, ValueType: int64s}
	column, _ := array.DictArrayFromJSON(memory.DefaultAllocator, coded, "[9]", "[5]")
	if _, err := Validate(t.Context(), table(ints("a", unique)), oneBatch(column), Options{}); err == nil || !strings.Contains(err.Error(), "malformed") {
		t.Errorf("got %v", err)
	}
}
