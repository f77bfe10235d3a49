package validator_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/validator"
)

func streamOfOne(t *testing.T, values arrow.Array) array.RecordReader {
	schema := arrow.NewSchema([]arrow.Field{{Name: "x", Type: values.DataType(), Nullable: true}}, nil)
	rows, err := array.NewRecordReader(schema, []arrow.RecordBatch{array.NewRecordBatch(schema, []arrow.Array{values}, int64(values.Len()))})
	if err != nil {
		t.Fatal(err)
	}
	return rows
}

func TestEachLayoutOfTextKeepsItsValues(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	c := contract.Contract{Columns: []contract.Column{{Name: "x", Type: contract.Of(contract.String), Nullable: true}}}
	for longest := range 16 {
		for _, layout := range []arrow.DataType{arrow.BinaryTypes.LargeString, arrow.BinaryTypes.StringView} {
			given, want := array.NewBuilder(memory.DefaultAllocator, layout), array.NewStringBuilder(memory.DefaultAllocator)
			for range 50 {
				text := strings.Repeat(string(rune('a'+random.IntN(26))), random.IntN(longest+1))
				if random.IntN(5) == 0 {
					given.AppendNull()
					want.AppendNull()
				} else {
					given.(array.StringLikeBuilder).Append(text)
					want.Append(text)
				}
			}
			rows, err := validator.NewReader(t.Context(), c, streamOfOne(t, array.NewSlice(given.NewArray(), 3, 47)), validator.Options{})
			if err != nil || !rows.Next() {
				t.Fatal(err)
			}
			if got := rows.RecordBatch().Column(0); !array.Equal(got, array.NewSlice(want.NewArray(), 3, 47)) {
				t.Errorf("%s of up to %d bytes became %v", layout, longest, got)
			}
		}
	}
}

func TestRepeatedIntegersAreFoundAtEverySize(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	c := contract.Contract{Columns: []contract.Column{
		{Name: "x", Type: contract.Of(contract.Int64), Nullable: true, Constraints: []contract.Constraint{{Kind: contract.Unique}}},
	}}
	for range 50 {
		values, seen, repeats := array.NewInt64Builder(memory.DefaultAllocator), map[int64]bool{}, []int64{}
		for row := range int64(60) {
			n := []int64{0, 64, 4096, 1 << 28, math.MaxInt64}[random.IntN(5)] + random.Int64N(40) - 20
			if random.IntN(9) == 0 {
				values.AppendNull()
				continue
			}
			if seen[n] {
				repeats = append(repeats, row+1)
			}
			seen[n] = true
			values.Append(n)
		}
		report, err := validator.Validate(t.Context(), c, streamOfOne(t, values.NewArray()), validator.Options{})
		count, rows := 0, []int64{}
		for _, violation := range report.Violations {
			count += int(violation.Count)
			for _, sample := range violation.Samples {
				rows = append(rows, sample.Row)
			}
		}
		if err != nil || count != len(repeats) || !slices.Equal(rows, repeats[:min(count, 5)]) {
			t.Errorf("the rows %v repeat, but got %v: %s", repeats, err, report)
		}
	}
}

func TestAnEnumTellsApartTextsOfEveryLength(t *testing.T) {
	enum, values := contract.Constraint{Kind: contract.Enum}, array.NewStringBuilder(memory.DefaultAllocator)
	for n := range 20 {
		allowed := strings.Repeat("a", n)
		enum.Values = append(enum.Values, contract.Text(allowed))
		values.AppendValues([]string{allowed, allowed + "\x00", allowed + "b", "b" + allowed}, nil)
	}
	c := contract.Contract{Columns: []contract.Column{{Name: "x", Type: contract.Of(contract.String), Constraints: []contract.Constraint{enum}}}}
	report, err := validator.Validate(t.Context(), c, streamOfOne(t, values.NewArray()), validator.Options{})
	if err != nil || len(report.Violations) != 1 || report.Violations[0].Count != 60 {
		t.Errorf("%v: %s", err, report)
	}
}
