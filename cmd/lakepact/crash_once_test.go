package main

import (
	"fmt"
	"testing"
)

var importOnce = []string{"import", "loads", "*.csv", "--once"}

func TestCrashInImportOnce(t *testing.T) {
	b, want := newBooks(t), []int{0}
	b.killAtEachStep(func(step int) []string {
		b.load(step, "main")
		want = append(want, step)
		return importOnce
	}, func(int, bool) {
		b.must(importOnce...)
		loads, _ := b.read()
		b.expect(loads, want)
	})
}

func TestRacingImportsLoadAFileOnce(t *testing.T) {
	b, want := newBooks(t), []int{0}
	var writers []func()
	for batch := 1; batch <= 6; batch++ {
		b.load(batch, "main")
		want = append(want, batch)
		writers = append(writers, func() {
			b.must("import", "loads", fmt.Sprintf("[0-%d].csv", batch), "--once")
			b.must(importOnce...)
		})
	}
	b.besideGC(writers...)
	loads, _ := b.read()
	b.expect(loads, want)
}
