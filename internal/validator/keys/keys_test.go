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

// blockOf numbers some keys from a row on, at a step that may be 0.
func blockOf(keys []string, row, step int64) *Block {
	var b Block
	for i, key := range keys {
		b.Starts, b.Text = append(b.Starts, len(b.Text)), append(b.Text, key...)
		b.Ends, b.Rows = append(b.Ends, len(b.Text)), append(b.Rows, row+step*int64(i))
	}
	b.Text = append(b.Text, make([]byte, Slack)...)
	return &b
}

// Few keys repeat, so that some partitions have none. Some blocks ascend, and some rows lie too far apart for a short record.
func TestBlocksAgreeWithMap(t *testing.T) {
	for trial := range 12 {
		random, memory := rand.New(rand.NewPCG(2, uint64(trial))), memories[trial%len(memories)]
		spell := func(n int) string { return fmt.Sprintf("%05d", n) + strings.Repeat("x", n%16+n%1000/995*300) }
		x, seen, repeats := NewUnique(memory, t.TempDir()), map[string]bool{}, map[int64]string{}
		var earlier []string
		for _, n := range random.Perm(30_000)[:trial%2*200] {
			earlier, seen[spell(n)] = append(earlier, spell(n)), true
		}
		step := []int64{1, 70_000}[trial/2%2]
		for first := 0; first < 20_000; first += 500 {
			keys := make([]string, 500)
			for i := range keys {
				keys[i] = spell(first + i)
				if first >= trial*2000 && random.IntN(200) == 0 {
					keys[i] = spell(random.IntN(20_000))
				}
				if seen[keys[i]] {
					repeats[1+step*int64(first+i)] = keys[i]
				}
				seen[keys[i]] = true
			}
			if err := x.AddAll(random.IntN(x.Lanes()), blockOf(keys, 1+step*int64(first), step)); err != nil {
				t.Fatal(err)
			}
		}
		if len(earlier) > 0 && x.AddAll(0, blockOf(earlier, 0, 0)) != nil {
			t.Fatal("cannot add")
		}
		if got := faultsOf(t, x); !maps.Equal(got, repeats) {
			t.Errorf("trial %d: %d repeats, want %d", trial, len(got), len(repeats))
		}
		x.Close()
	}
}

func TestKeysWithOneHashDoNotRepeat(t *testing.T) {
	x := NewUnique(1<<20, t.TempDir())
	defer x.Close()
	x.seed.short = [3]uint64{} // A key that starts with a zero word then has the hash 0.
	zeros := string(make([]byte, 8))
	keys := []string{zeros + "second..", zeros + "first...", zeros + "third...", zeros + "first..."}
	if x.seed.hash([]byte(keys[0])) != x.seed.hash([]byte(keys[1])) || x.AddAll(0, blockOf(keys, 1, 1)) != nil {
		t.Fatal("cannot add keys with one hash")
	}
	if got := faultsOf(t, x); !maps.Equal(got, map[int64]string{4: keys[3]}) {
		t.Errorf("got %v", got)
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
