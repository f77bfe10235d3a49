package validator

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"pgregory.net/rapid"

	"github.com/lakepact/lakepact/contract"
)

// An oracle judges model values one at a time, as the documentation reads.
type oracle struct {
	rows map[string][]int64 // by "column constraint"
	seen map[string]bool
	row  int64
}

func (o *oracle) broke(path string, constraint any) {
	name := fmt.Sprint(path, " ", constraint)
	o.rows[name] = append(o.rows[name], o.row)
}

func (o *oracle) key(path string, kind contract.ConstraintKind, values ...any) {
	for i, value := range values {
		if value == 0.0 {
			values[i] = 0.0
		}
	}
	key := fmt.Sprintf("%s %s %#v", path, kind, values)
	if o.seen[key] {
		o.broke(path, kind)
	}
	o.seen[key] = true
}

// fields judges a row, a struct, a map's entry or a list's item.
func (o *oracle) fields(pathOf func(string) string, columns []contract.Column, values []any) {
	var paths []string
	var key []any
	nulls, whole := 0, true
	for i, column := range columns {
		fits := o.value(pathOf(column.Name), column, values[i])
		if column.Has(contract.PrimaryKey) {
			paths, key, whole = append(paths, pathOf(column.Name)), append(key, values[i]), whole && fits
			if values[i] == nil {
				nulls++
			}
		}
	}
	for range nulls {
		o.broke(strings.Join(paths, ", "), contract.PrimaryKey)
	}
	if whole && len(key) > 0 {
		o.key(strings.Join(paths, ", "), contract.PrimaryKey, key...)
	}
}

func (o *oracle) value(path string, column contract.Column, value any) bool {
	kind := column.Type.Kind
	if value == nil {
		if !column.Nullable {
			o.broke(path, "required")
		}
		return false
	}
	if n, _ := value.(int64); kind == contract.Int32 && n > math.MaxInt32 || kind == contract.Decimal && n > 999 {
		o.broke(path, "type")
		return false
	}
	for _, c := range column.Constraints {
		if c.Kind == contract.Unique {
			o.key(path, c.Kind, value)
		} else if !holds(c.Kind, value) {
			o.broke(path, c.Kind)
		}
	}
	parts, _ := value.([]any)
	if kind == contract.Struct {
		o.fields(func(name string) string { return path + "." + name }, column.Type.Fields, parts)
		return true
	}
	for _, part := range parts {
		if kind == contract.Map {
			o.fields(func(name string) string { return path + "{" + name + "}" }, column.Type.Fields, part.([]any))
		} else {
			o.fields(func(string) string { return path + "[]" }, column.Type.Fields, []any{part})
		}
	}
	return true
}

func holds(kind contract.ConstraintKind, value any) bool {
	number, size := math.NaN(), 0
	switch value := value.(type) {
	case int64:
		number = float64(value)
	case float64:
		number = value
	case string:
		size = len([]rune(value))
	case []any:
		size = len(value)
	}
	return map[contract.ConstraintKind]bool{
		contract.Range:      number >= 0 && number <= 2,
		contract.Enum:       number == 0 || number == 1 || slices.Contains([]string{"a", "seven77", "more than twelve bytes"}, fmt.Sprint(value)),
		contract.Length:     size == 1 || size == 2,
		contract.Pattern:    fmt.Sprint(value) == "a" || fmt.Sprint(value) == "ab",
		contract.Finite:     number-number == 0,
		contract.PrimaryKey: true,
	}[kind]
}

func (o *oracle) verdicts() map[string]string {
	verdicts := map[string]string{}
	for name, rows := range o.rows {
		verdicts[name] = fmt.Sprint(len(rows), rows[:min(len(rows), 5)])
	}
	return verdicts
}

func verdictsOf(report Report) map[string]string {
	verdicts := map[string]string{}
	for _, v := range report.Violations {
		var rows []int64
		for _, sample := range v.Samples {
			rows = append(rows, sample.Row)
		}
		verdicts[v.Column+" "+v.Constraint] = fmt.Sprint(v.Count, rows)
	}
	return verdicts
}

// The counts and sample rows are the oracle's in every encoding and however the rows are cut into batches.
// What a Reader delivers is what it was given, and no buffer is leaked.
func TestAgreesWithOracle(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		strict := rapid.Bool().Draw(t, "strict")
		c := contract.Contract{Columns: []contract.Column{drawColumn(t, "a", 2, strict), drawColumn(t, "b", 1, strict)}}
		o := oracle{rows: map[string][]int64{}, seen: map[string]bool{}}
		rows := make([]any, rapid.IntRange(0, 12).Draw(t, "rows"))
		for i := range rows {
			rows[i], o.row = []any{drawValue(t, c.Columns[0].Type), drawValue(t, c.Columns[1].Type)}, int64(i+1)
			o.fields(func(name string) string { return name }, c.Columns, rows[i].([]any))
		}
		mem := memory.NewCheckedAllocator(memory.DefaultAllocator)
		e := encoder{t: t, mem: mem}
		whole := array.RecordFromStructArray(e.structs(c.Columns, rows, nil).(*array.Struct), nil)
		cut := rapid.Int64Range(0, whole.NumRows()).Draw(t, "cut")
		batches := []arrow.RecordBatch{whole.NewSlice(0, cut), whole.NewSlice(cut, whole.NumRows())}

		source, _ := array.NewRecordReader(whole.Schema(), batches)
		report, err := Validate(t.Context(), c, source, Options{})
		source.Release()
		if got := verdictsOf(report); err != nil || !maps.Equal(got, o.verdicts()) {
			t.Fatalf("on %v\n got %v, %v\nwant %v", rows, got, err, o.verdicts())
		}

		source, _ = array.NewRecordReader(whole.Schema(), batches)
		checkDelivery(t, c, source, rows, report)
		for _, held := range []interface{ Release() }{source, batches[0], batches[1], whole} {
			held.Release()
		}
		e.release()
		if mem.CurrentAlloc() != 0 {
			t.Fatalf("%d bytes leaked", mem.CurrentAlloc())
		}
	})
}

func checkDelivery(t *rapid.T, c contract.Contract, source array.RecordReader, rows []any, want Report) {
	r, err := NewReader(t.Context(), c, source, Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer r.Release()
	delivered := []any{}
	for r.Next() {
		batch := r.RecordBatch()
		if err := array.ValidateRecordFull(batch); err != nil {
			t.Fatal(err)
		}
		for i := range int(batch.NumRows()) {
			delivered = append(delivered, []any{decode(batch.Column(0), i), decode(batch.Column(1), i)})
		}
	}
	if _, failed := errors.AsType[*Failure](r.Err()); failed != want.Failed() || r.Report().String() != want.String() {
		t.Fatalf("the Reader ends with %v, but Validate says %v", r.Err(), want)
	}
	if fmt.Sprint(delivered) != fmt.Sprint(rows[:len(delivered)]) || !want.Failed() && len(delivered) != len(rows) {
		t.Fatalf("delivered %v of %v", delivered, rows)
	}
	for _, v := range want.Violations {
		if !v.Warn && v.Constraint != "unique" && v.Constraint != "primarykey" && v.Samples[0].Row <= int64(len(delivered)) {
			t.Fatalf("delivered %d rows in spite of %v", len(delivered), v)
		}
	}
}
