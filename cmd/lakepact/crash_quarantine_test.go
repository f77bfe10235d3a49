package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// withQuarantine gives each batch of credits and of checked a good row, a repeated key and a null.
// The repeated key makes the good row be written twice.
func withQuarantine(b *books) *books {
	b.spared = 2
	b.file("credits.sql", `-- lakepact: materialization_strategy = APPEND
-- lakepact: on_violation = quarantine
-- lakepact: max_quarantined = 3
-- lakepact: output_schema = Batch
SELECT unnest([$batch, -$batch - 1, -$batch - 1, NULL]) AS batch
`)
	b.file("schemas.py", "from typing import Annotated\nfrom lakepact import *\nclass Batch(TableSchema):\n    batch: Annotated[Int64, Unique]\n")
	b.must("run", "--full-refresh")
	b.must(b.loadApart(0)...)
	return b
}

func (b *books) loadApart(batch int) []string {
	file := b.file(fmt.Sprint("apart", batch, ".csv"), fmt.Sprintf("batch\n%d\n%d\n%[2]d\nwrong\n", batch, -batch-1))
	return []string{"import", "checked", file, "--mode", "append", "--schema", "Batch", "--quarantine", "--max-quarantined", "3"}
}

// readApart returns a table's batches, and fails unless its quarantine table has the other three rows of just those.
func (b *books) readApart(table string) (batches []int) {
	query := fmt.Sprintf(`SELECT (SELECT string_agg(batch, ' ' ORDER BY batch) FROM %[1]s),
		(SELECT list_sort(list(batch) || list(batch)) FROM %[1]s) = (SELECT list(-batch - 1 ORDER BY -batch) FROM %[1]s_quarantine WHERE batch < 0)
		AND (SELECT 3 * count(*) FROM %[1]s) = (SELECT count(*) FROM %[1]s_quarantine)`, table)
	output := b.must("query", query, "--format", "csv")
	lines := strings.Split(strings.TrimSpace(output), "\n")
	list, isWhole := strings.CutSuffix(lines[len(lines)-1], ",true")
	if !isWhole {
		b.t.Errorf("%s and its quarantine table differ in their batches: %s", table, output)
	}
	for text := range strings.FieldsSeq(list) {
		var batch int
		_, _ = fmt.Sscan(text, &batch) // The callers compare the numbers.
		batches = append(batches, batch)
	}
	return batches
}

func TestCrashInRunWithQuarantine(t *testing.T) {
	b, want := withQuarantine(newBooks(t)), []int{0}
	run := func(step int) []string { return []string{"run", "--param", fmt.Sprint("batch=", step)} }
	b.killAtEachStep(run, func(step int, finished bool) {
		got := b.readApart("credits")
		isPublished := finished || slices.Contains(got, step)
		if isPublished {
			want = append(want, step)
		}
		b.expect(got, want)
		if !isPublished && step > 1 {
			b.must(append(run(step), "--resume")...)
			want = append(want, step)
		}
	})
}

func TestCrashInImportWithQuarantine(t *testing.T) {
	b, want := withQuarantine(newBooks(t)), []int{0}
	b.killAtEachStep(b.loadApart, func(step int, finished bool) {
		got := b.readApart("checked")
		if finished || slices.Contains(got, step) {
			want = append(want, step)
		}
		b.expect(got, want)
	})
}

func TestQuarantinesSideBySideWithGC(t *testing.T) {
	b, want := withQuarantine(newBooks(t)), []int{0, 1, 2, 3}
	var writers []func()
	for _, batch := range want[1:] {
		load := b.loadApart(batch)
		writers = append(writers, func() { b.must(load...) }, func() { b.must("run", "--param", fmt.Sprint("batch=", batch)) })
	}
	b.besideGC(writers...)
	b.expect(b.readApart("credits"), want)
	b.expect(b.readApart("checked"), want)
}
