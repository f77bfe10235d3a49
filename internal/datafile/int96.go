package datafile

import (
	"cmp"
	"context"
	"encoding/binary"
	"math"
	"os"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
)

// Spark writes timestamps as INT96: nanoseconds of the day, then the Julian day. Arrow reads them as nanoseconds
// since 1970, which do not reach 9999-12-31. A column with such a date is read as microseconds.

var microTimestamp = &arrow.TimestampType{Unit: arrow.Microsecond, TimeZone: "UTC"}

func columnsBeyondNanos(ctx context.Context, f *os.File) (names []string, err error) {
	r, err := openFooter(f, nil)
	if err != nil {
		return nil, err
	}
	schema := r.MetaData().Schema
	for i := range schema.NumColumns() {
		column, inMicros := schema.Column(i), false
		for group := 0; column.PhysicalType() == parquet.Types.Int96 && group < r.NumRowGroups() && !inMicros; group++ {
			if inMicros, err = hasDateBeyondNanos(ctx, r.RowGroup(group), i); err != nil {
				return nil, err
			}
		}
		if !inMicros {
			continue
		}
		if len(column.ColumnPath()) > 1 || column.MaxRepetitionLevel() > 0 {
			return nil, unsupportedf("column %q holds a nested INT96 timestamp outside the years 1677 to 2262; %s", column.ColumnPath()[0], avoidInt96)
		}
		names = append(names, column.Name())
	}
	return names, nil
}

const avoidInt96 = "export it in microseconds, which in Spark is spark.sql.parquet.outputTimestampType=TIMESTAMP_MICROS"

func hasDateBeyondNanos(ctx context.Context, group *file.RowGroupReader, column int) (bool, error) {
	chunk, err := group.Column(column)
	if err != nil {
		return false, err
	}
	const step = 4096
	values, defined, repeats := make([]parquet.Int96, step), make([]int16, step), make([]int16, step)
	for chunk.HasNext() {
		_, n, err := chunk.(*file.Int96ColumnChunkReader).ReadBatch(step, values, defined, repeats)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return false, err
		}
		for _, value := range values[:n] {
			if _, err := value.ToTimestamp(); err != nil {
				return true, nil
			}
		}
	}
	return false, chunk.Err()
}

func int96ToMicros(name string, column arrow.Array) (arrow.Array, error) {
	const julian1970, microsPerDay = 2_440_588, int64(24 * time.Hour / time.Microsecond)
	raw, out := column.(*array.FixedSizeBinary), array.NewTimestampBuilder(memory.DefaultAllocator, microTimestamp)
	for i := range raw.Len() {
		if raw.IsNull(i) {
			out.AppendNull()
			continue
		}
		nanos := int64(binary.LittleEndian.Uint64(raw.Value(i)))
		day := int64(int32(binary.LittleEndian.Uint32(raw.Value(i)[8:]))) - julian1970
		switch {
		case nanos < 0 || nanos >= int64(24*time.Hour) || max(day, -day) >= math.MaxInt64/microsPerDay:
			return nil, unsupportedf("column %q holds an INT96 value that no timestamp type can hold; %s", name, avoidInt96)
		case nanos%1000 != 0:
			return nil, unsupportedf("column %q has both nanoseconds and dates outside the years 1677 to 2262, and no timestamp type holds both; %s", name, avoidInt96)
		}
		out.Append(arrow.Timestamp(day*microsPerDay + nanos/1000))
	}
	return out.NewArray(), nil
}
