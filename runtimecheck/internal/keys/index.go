package keys

import (
	"context"
	"hash/maphash"
	"runtime"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// An Index is given keys and, for a reference, the keys that must be among them.
type Index struct {
	unique bool
	memory int64
	dir    string
	seed   maphash.Seed
	// known answers for a small referenced table at once, so that only the misses are logged.
	known         set
	added, wanted *log
}

// NewUnique returns an index whose faults are the keys that were added before.
func NewUnique(memory int64, dir string) *Index {
	return &Index{unique: true, memory: memory, dir: dir, seed: maphash.MakeSeed(), added: newLog(memory/2, dir)}
}

// NewReferenced returns an index whose faults are the wanted keys that were never added.
func NewReferenced(memory int64, dir string) *Index {
	x := &Index{memory: memory, dir: dir, seed: maphash.MakeSeed(), added: newLog(memory/5, dir), wanted: newLog(memory/5, dir)}
	x.known.reset(0, memory/10)
	return x
}

// Add copies a key. Rows never decrease from one call to the next.
func (x *Index) Add(key []byte, row int64) error {
	hash := maphash.Bytes(x.seed, key)
	if !x.unique {
		if slot, found := x.known.find(hash, key); found || x.known.put(slot, hash, key) {
			return nil
		}
	}
	return x.added.add(hash, key, row)
}

// Want asks for a key, which may yet be added. Rows never decrease from one call to the next.
func (x *Index) Want(key []byte, row int64) error {
	hash := maphash.Bytes(x.seed, key)
	if _, found := x.known.find(hash, key); found {
		return nil
	}
	return x.wanted.add(hash, key, row)
}

// Faults reports every fault, one at a time and in no particular order. A key is valid only during its call.
func (x *Index) Faults(ctx context.Context, report func(key []byte, row int64)) error {
	var turn sync.Mutex
	return x.faults(ctx, min(runtime.GOMAXPROCS(0), 8), func(key []byte, row int64) {
		turn.Lock()
		defer turn.Unlock()
		report(key, row)
	})
}

func (x *Index) faults(ctx context.Context, workers int, report func([]byte, int64)) error {
	var next atomic.Int32
	group, ctx := errgroup.WithContext(ctx)
	for range workers {
		group.Go(func() (err error) {
			var seen set
			for part := int(next.Add(1)) - 1; part < partitions && err == nil; part = int(next.Add(1)) - 1 {
				if err = ctx.Err(); err == nil {
					err = x.settle(ctx, part, &seen, x.memory/int64(4*workers), report)
				}
			}
			return err
		})
	}
	return group.Wait()
}

// settle finds one partition's faults. The keys that its set has no room for go to a further index.
func (x *Index) settle(ctx context.Context, part int, seen *set, memory int64, report func([]byte, int64)) error {
	if x.unique && x.added.parts[part].count < 2 || !x.unique && x.wanted.parts[part].count == 0 {
		return nil
	}
	var rest *Index
	defer func() { rest.Close() }()
	seen.reset(x.added.parts[part].count, memory)
	err := x.added.each(part, func(key []byte, row int64) error {
		hash := maphash.Bytes(x.seed, key)
		slot, found := seen.find(hash, key)
		if found && x.unique {
			report(key, row)
		}
		if found || seen.put(slot, hash, key) {
			return nil
		}
		if rest == nil {
			rest = x.further(memory)
		}
		return rest.Add(key, row)
	})
	if err == nil && !x.unique {
		err = x.wanted.each(part, func(key []byte, row int64) error {
			if x.holds(seen, key) {
				return nil
			}
			if rest != nil {
				return rest.Want(key, row)
			}
			report(key, row)
			return nil
		})
	}
	if err != nil || rest == nil {
		return err
	}
	return rest.faults(ctx, 1, report)
}

func (x *Index) holds(seen *set, key []byte) bool {
	hash := maphash.Bytes(x.seed, key)
	_, found := seen.find(hash, key)
	if !found {
		_, found = x.known.find(hash, key)
	}
	return found
}

func (x *Index) further(memory int64) *Index {
	if x.unique {
		return NewUnique(memory, x.dir)
	}
	return NewReferenced(memory, x.dir)
}

// Close removes the temporary files.
func (x *Index) Close() {
	if x != nil {
		x.added.close()
		x.wanted.close()
	}
}
