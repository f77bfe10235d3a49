package keys

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// The smallest memory makes partitions spill and be dealt again.
var memories = []int64{64 << 20, 256 << 10, 8 << 10}

func faultsOf(t *testing.T, x *Index) map[int64]string {
	t.Helper()
	faults := map[int64]string{}
	if err := x.Faults(t.Context(), func(key []byte, row int64) { faults[row] += string(key) }); err != nil {
		t.Fatal(err)
	}
	return faults
}

func TestAgreesWithMap(t *testing.T) {
	for _, memory := range memories {
		random, dir := rand.New(rand.NewPCG(1, uint64(memory))), t.TempDir()
		draw := func() string {
			n := random.IntN(30_000)
			return fmt.Sprint(n, strings.Repeat("x", n%1000/990*n%300))
		}
		unique, referenced := NewUnique(memory, dir), NewReferenced(memory, dir)
		added, repeats, misses := map[string]bool{}, map[int64]string{}, map[int64]string{}
		for row := range int64(30_000) {
			key, wanted := draw(), draw()
			if added[key] {
				repeats[row] = key
			}
			added[key], misses[row] = true, wanted
			if unique.Add([]byte(key), row) != nil || referenced.Add([]byte(key), 0) != nil || referenced.Want([]byte(wanted), row) != nil {
				t.Fatal("cannot add")
			}
		}
		maps.DeleteFunc(misses, func(_ int64, key string) bool { return added[key] })
		if got := faultsOf(t, unique); !maps.Equal(got, repeats) {
			t.Errorf("in %d bytes: %d repeats, want %d", memory, len(got), len(repeats))
		}
		if got := faultsOf(t, referenced); !maps.Equal(got, misses) {
			t.Errorf("in %d bytes: %d misses, want %d", memory, len(got), len(misses))
		}
		if spilled := unique.added.disk.file != nil; spilled != (memory < 1<<20) {
			t.Errorf("in %d bytes: spilled is %v", memory, spilled)
		}
		unique.Close()
		referenced.Close()
		if left, _ := os.ReadDir(dir); len(left) > 0 {
			t.Errorf("left %v behind", left)
		}
	}
}

func TestAscendingKeysAreRemembered(t *testing.T) {
	const n = 20_000
	for _, memory := range memories {
		x := NewUnique(memory, t.TempDir())
		add := func(key, row int64) {
			if err := x.Add(fmt.Appendf(nil, "%06d", key), row); err != nil {
				t.Fatal(err)
			}
		}
		for key := range int64(n) {
			add(key, key)
		}
		if got := faultsOf(t, x); len(got) > 0 || x.ascent == nil {
			t.Errorf("in %d bytes: got %v", memory, got)
		}
		add(n-1, n)
		add(7, 1<<40)
		if got := faultsOf(t, x); !maps.Equal(got, map[int64]string{n: "019999", 1 << 40: "000007"}) {
			t.Errorf("in %d bytes: got %v", memory, got)
		}
		x.Close()
	}
}

func TestFailedWriteIsNoVerdict(t *testing.T) {
	x := NewUnique(1<<10, t.TempDir())
	defer x.Close()
	var err error
	for row := int64(0); row < 1000 && err == nil; row++ {
		err = x.Add([]byte("key"), row)
		if row == 500 {
			_ = x.added.disk.file.Close()
		}
	}
	if err == nil {
		err = x.Faults(t.Context(), func([]byte, int64) {})
	}
	if err == nil || !strings.Contains(err.Error(), "cannot set keys aside") {
		t.Errorf("got %v", err)
	}
}

func TestNowhereToSpill(t *testing.T) {
	x := NewUnique(1<<10, filepath.Join(t.TempDir(), "absent"))
	defer x.Close()
	var err error
	for row := int64(0); row < 1000 && err == nil; row++ {
		err = x.Add([]byte("key"), row)
	}
	if err == nil || !strings.Contains(err.Error(), "TMPDIR") {
		t.Errorf("got %v", err)
	}
}
