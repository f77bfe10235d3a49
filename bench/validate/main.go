// Command validate times runtimecheck on rows that are in memory, and proves that it finds what was planted.
//
//	validate generate FOLDER SCALE  writes TPC-H lineitem, the same rows shuffled, and four bad rows
//	validate plain|keyed FOLDER     validates that table without or with its key
//	validate shuffled FOLDER        validates the shuffled rows with their key
//	validate unique MILLIONS        checks a unique key on a stream of that many rows
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/lakepact/lakepact/bench/internal/clock"
	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/runtimecheck"
)

func main() {
	if err := dispatch(os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func dispatch(arguments []string) error {
	if len(arguments) == 3 && arguments[0] == "generate" {
		return generate(arguments[1], arguments[2])
	}
	commands := map[string]func(string) error{
		"unique":   unique,
		"plain":    func(folder string) error { return lineitem(folder, "lineitem.parquet", false) },
		"keyed":    func(folder string) error { return lineitem(folder, "lineitem.parquet", true) },
		"shuffled": func(folder string) error { return lineitem(folder, "shuffled.parquet", true) },
	}
	if len(arguments) != 2 || commands[arguments[0]] == nil {
		return errors.New("usage: validate generate FOLDER SCALE, validate plain|keyed|shuffled FOLDER, or validate unique MILLIONS")
	}
	return commands[arguments[0]](arguments[1])
}

// unique streams keys in no order, of which the last repeats the first.
func unique(millions string) error {
	const batchRows = 100_000
	n, err := strconv.Atoi(millions)
	if err != nil {
		return err
	}
	rows := n * 1_000_000
	schema := arrow.NewSchema([]arrow.Field{{Name: "id", Type: arrow.PrimitiveTypes.Int64}}, nil)
	source := array.ReaderFromIter(schema, func(yield func(arrow.RecordBatch, error) bool) {
		keys := make([]int64, batchRows)
		buffers := []*memory.Buffer{nil, memory.NewBufferBytes(arrow.GetBytes(keys))}
		column := array.MakeFromData(array.NewData(arrow.PrimitiveTypes.Int64, batchRows, buffers, nil, 0, 0))
		for first := 0; first < rows; first += batchRows {
			for i := range keys {
				keys[i] = int64(first+i) % int64(rows-1) * 0x5851f42d4c957f2d // an odd factor shuffles without collisions
			}
			if !yield(array.NewRecordBatch(schema, []arrow.Array{column}, batchRows), nil) {
				return
			}
		}
	})
	c := contract.Contract{Columns: []contract.Column{
		{Name: "id", Type: contract.Of(contract.Int64), Constraints: []contract.Constraint{{Kind: contract.Unique}}},
	}}
	var report runtimecheck.Report
	took := clock.Time(func() { report, err = runtimecheck.Validate(context.Background(), c, source, runtimecheck.Options{}) })
	fmt.Printf("%s\n%s\n", report, took)
	return err
}
