package stream

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow/array"
)

const chunkRows = 2048

// readInOrder reads up to so many rows, whose first column must count from 0.
func readInOrder(t *testing.T, rows *Rows, most int64) (n int64) {
	t.Helper()
	for n < most && rows.Next() {
		for _, value := range rows.RecordBatch().Column(0).(*array.Int64).Int64Values() {
			if value != n {
				t.Fatalf("row %d holds %d", n, value)
			}
			n++
		}
	}
	return n
}

func TestALongResultArrivesWholeAndInOrder(t *testing.T) {
	pool := newPool(t)
	for _, want := range []int64{onDemand * chunkRows, onDemand*chunkRows + 1, 400_001} {
		sql := fmt.Sprintf("SELECT range, [range], uuid(), 'a'::ENUM('a'), '1'::JSON, 'POINT(1 2)'::GEOMETRY FROM range(%d)", want)
		rows, err := Run(t.Context(), Query{SQL: sql, Pool: pool})
		check(t, err)
		if got := readInOrder(t, rows, want+1); got != want || rows.Err() != nil {
			t.Errorf("got %d of %d rows, with %v", got, want, rows.Err())
		}
		rows.Release()
	}
}

func TestALateFailureEndsTheRowsWithItsError(t *testing.T) {
	rows, err := Run(t.Context(), Query{SQL: "SELECT if(range < 4000000, range, error('too late')) FROM range(5000000)"})
	check(t, err)
	defer rows.Release()
	if got := readInOrder(t, rows, 5_000_000); got <= onDemand*chunkRows || !strings.Contains(fmt.Sprint(rows.Err()), "too late") {
		t.Errorf("got %d rows, with %v", got, rows.Err())
	}
}

// The query gives no row after its first millions, and would take days to end.
func TestAFetchAheadThatWouldNotEndIsStopped(t *testing.T) {
	query := Query{SQL: "FROM range(1000000000000000) WHERE sqrt(range) < 2000"}
	for _, cancels := range []bool{false, true} {
		ctx, cancel := context.WithCancel(t.Context())
		rows, err := Run(ctx, query)
		check(t, err)
		if got := readInOrder(t, rows, 2_000_000); got < 2_000_000 {
			t.Fatalf("got %d rows, with %v", got, rows.Err())
		}
		if cancels {
			time.AfterFunc(100*time.Millisecond, cancel)
			for rows.Next() {
			}
			if !errors.Is(rows.Err(), context.Canceled) {
				t.Errorf("got %v, want the cancellation", rows.Err())
			}
		}
		rows.Release()
		cancel()
	}
}
