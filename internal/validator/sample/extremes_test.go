package sample

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

func TestExtremeTimeIsShownAsItWasWritten(t *testing.T) {
	for unit, want := range map[arrow.TimeUnit][2]string{arrow.Nanosecond: {"2262-04-11", "1677-09-21"}, arrow.Microsecond: {"infinity", "-infinity"}} {
		b := array.NewTimestampBuilder(memory.DefaultAllocator, &arrow.TimestampType{Unit: unit})
		b.AppendValues([]arrow.Timestamp{math.MaxInt64, -math.MaxInt64}, nil)
		values := b.NewArray()
		for i := range want {
			if got := fmt.Sprint(At(values, i)); !strings.HasPrefix(got, want[i]) {
				t.Errorf("in %s: got %s, want %s", unit, got, want[i])
			}
		}
	}
}
