package main

import (
	"fmt"
	"slices"
	"testing"
)

func backfillOf(first int) (args []string, batches []int) {
	return []string{"run", "--each", fmt.Sprintf("batch=%d..%d", first, first+1)}, []int{first, first + 1}
}

func TestCrashInBackfill(t *testing.T) {
	b, want := newBooks(t), []int{0}
	b.spared = 4
	b.killAtEachStep(func(step int) []string { args, _ := backfillOf(10 * step); return args }, func(step int, finished bool) {
		args, batches := backfillOf(10 * step)
		_, runs := b.read()
		if finished || slices.Contains(runs, batches[0]) {
			want = append(want, batches...)
			b.expect(runs, want)
			return
		}
		b.expect(runs, want)
		if step > 1 {
			b.must(append(args, "--resume")...)
			want = append(want, batches...)
		}
	})
}

func TestBackfillsSideBySideWithGC(t *testing.T) {
	b, want := newBooks(t), []int{0}
	var writers []func()
	for first := 10; first <= 40; first += 10 {
		args, batches := backfillOf(first)
		want, writers = append(want, batches...), append(writers, func() { b.must(args...) })
	}
	b.besideGC(writers...)
	_, runs := b.read()
	b.expect(runs, want)
}
