package ingest_test

import (
	"cmp"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/internal/duck/stream"
	"github.com/lakepact/lakepact/internal/iceberg/icetable"
	"github.com/lakepact/lakepact/internal/lake/ingest"
)

// BenchmarkWriteLineitem streams TPC-H's lineitem from Parquet into a table, beside
// DuckDB copying it to zstd Parquet. LAKEPACT_BENCH_SCALE sets the scale factor.
func BenchmarkWriteLineitem(b *testing.B) {
	dir := b.TempDir()
	input := filepath.Join(dir, "lineitem.parquet")
	db := must(duck.Open(nil))
	defer db.Close()
	conn := must(db.Connect())
	defer conn.Close()
	exec := func(sql string) {
		if err := conn.Exec(sql); err != nil {
			b.Fatal(err)
		}
	}
	exec("CALL dbgen(sf = " + cmp.Or(os.Getenv("LAKEPACT_BENCH_SCALE"), "0.1") + "); COPY lineitem TO " + duck.Literal(input) + " (COMPRESSION zstd)")
	source := stream.Source{SQL: "FROM " + stream.ReadParquet([]string{input}), Files: []string{input}}
	warehouse := must(icetable.Open("file://" + dir))

	var ours, theirs cost
	var table *icetable.Table
	for b.Loop() {
		theirs.add(func() {
			exec("COPY (" + source.SQL + ") TO " + duck.Literal(input+".copy") + " (FORMAT parquet, COMPRESSION zstd)")
		})
		ours.add(func() {
			rows := must(stream.Run(b.Context(), stream.Query{SQL: "FROM lineitem", Views: []stream.View{{Name: "lineitem", Source: source}}}))
			defer rows.Release()
			request := ingest.Request{Change: icetable.Change{Name: "lineitem", Contract: contract.Contract{AllowExtra: true}}}
			request.Check.Produced = rows.Columns()
			table = must(ingest.Write(b.Context(), warehouse, request, rows)).Table
		})
	}
	data, _, err := table.Entries(b.Context())
	if err != nil {
		b.Fatal(err)
	}
	var size int64
	for _, file := range icetable.DataFiles(data) {
		size += file.FileSizeBytes()
	}
	b.ReportMetric(ours.wall.Seconds()/theirs.wall.Seconds(), "time/copy")
	b.ReportMetric(ours.cpu.Seconds()/theirs.cpu.Seconds(), "cpu/copy")
	b.ReportMetric(float64(size)/float64(must(os.Stat(input+".copy")).Size()), "size/copy")
}

type cost struct{ wall, cpu time.Duration }

func (c *cost) add(work func()) {
	cpu := func() time.Duration {
		var usage syscall.Rusage
		_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
		return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	began, used := time.Now(), cpu()
	work()
	c.wall, c.cpu = c.wall+time.Since(began), c.cpu+cpu()-used
}
