package validator_test

import (
	"math"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/validator"
)

func TestTimesThatWouldNotReadBackAreViolations(t *testing.T) {
	const firstMicro, day = -9223372022400000000, 86400e6
	types := arrow.FixedWidthTypes
	for _, c := range []struct {
		arrow.DataType
		fits, misfits []int64
	}{
		{types.Timestamp_ns, []int64{math.MaxInt64 - 1, math.MinInt64 + 2}, []int64{math.MaxInt64, math.MinInt64 + 1, math.MinInt64}},
		{types.Timestamp_us, []int64{math.MaxInt64 - 1, firstMicro}, []int64{math.MaxInt64, firstMicro - 1}},
		{types.Timestamp_ms, []int64{firstMicro / 1000}, []int64{math.MaxInt64, firstMicro/1000 - 1}},
		{types.Time64us, []int64{0, day}, []int64{-1, day + 1}},
		{types.Date64, []int64{(math.MaxInt32 - 1) * day / 1000}, []int64{math.MaxInt32 * day / 1000}},
	} {
		values := append(c.misfits, c.fits...)
		data := array.NewData(c.DataType, len(values), []*memory.Buffer{nil, memory.NewBufferBytes(arrow.GetBytes(values))}, nil, 0, 0)
		schema := arrow.NewSchema([]arrow.Field{{Name: "v", Type: c.DataType}}, nil)
		rows, _ := array.NewRecordReader(schema, []arrow.RecordBatch{array.NewRecordBatch(schema, []arrow.Array{array.MakeFromData(data)}, int64(len(values)))})
		report, err := validator.Validate(t.Context(), contract.Contract{AllowExtra: true}, rows, validator.Options{})
		if err != nil || len(report.Violations) != 1 {
			t.Fatalf("%s: %v, %v", c.DataType, report, err)
		}
		got := report.Violations[0]
		if n := int64(len(c.misfits)); got.Count != n || got.Samples[len(got.Samples)-1].Row != n {
			t.Errorf("%s: want the first %d rows refused, got %v", c.DataType, n, report)
		}
	}
}
