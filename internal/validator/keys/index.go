package keys

import (
	"bytes"
	"context"
	"runtime"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// With more lanes, their open chunks would take most of a log's memory.
const mostLanes = 4

// An Index is given keys and, for a reference, the keys that must be among them.
type Index struct {
	unique bool
	memory int64
	dir    string
	seed   seed
	// known answers for a small referenced table at once, so that only the misses are logged.
	known         set
	added, wanted *log
	// lanes are added and its siblings.
	lanes []*log
	// ascent holds all the keys, in one partition, for as long as each is greater than the last.
	ascent *log
	last   []byte
}

// NewUnique returns an index whose faults are the keys that repeat, in all their rows but the least.
func NewUnique(memory int64, dir string) *Index {
	x := &Index{unique: true, memory: memory, dir: dir, seed: newSeed(), added: newLog(memory/2, dir), ascent: newLog(memory/4, dir)}
	x.lanes = []*log{x.added}
	return x
}

// NewReferenced returns an index whose faults are the wanted keys that were never added.
func NewReferenced(memory int64, dir string) *Index {
	x := &Index{memory: memory, dir: dir, seed: newSeed(), added: newLog(memory/5, dir), wanted: newLog(memory/5, dir)}
	x.lanes = []*log{x.added}
	x.known.reset(0, memory/10)
	return x
}

// Add copies a key.
func (x *Index) Add(key []byte, row int64) error {
	if x.ascent != nil {
		if bytes.Compare(key, x.last) > 0 {
			x.last = append(x.last[:0], key...)
			return x.ascent.add(0, key, row)
		}
		if err := x.dealAscent(); err != nil {
			return err
		}
	}
	hash := x.seed.hash(key)
	if !x.unique {
		if slot, found := x.known.find(hash, key); found || x.known.put(slot, hash, key, row) {
			return nil
		}
	}
	return x.added.add(hash, key, row)
}

// Lanes returns how many calls of AddAll may run at once, each in a lane of its own. It is at least 1.
func (x *Index) Lanes() int {
	for x.unique && x.ascent == nil && len(x.lanes) < min(runtime.GOMAXPROCS(0), mostLanes) {
		x.lanes = append(x.lanes, x.added.sibling())
	}
	return len(x.lanes)
}

// AddAll is Add for each key of a block.
func (x *Index) AddAll(lane int, b *Block) error {
	if !x.unique {
		return b.Each(x.Add)
	}
	if x.ascent != nil {
		if last, ascends := b.ascendsFrom(x.last); ascends {
			x.last = append(x.last[:0], last...)
			return x.ascent.addAll(b, nil)
		}
		if err := x.dealAscent(); err != nil {
			return err
		}
	}
	return x.lanes[lane].addAll(b, &x.seed)
}

func (x *Index) dealAscent() error {
	ascent := x.ascent
	defer ascent.close()
	x.ascent = nil
	return ascent.each(0, func(group []record) (err error) {
		for i := 0; i < len(group) && err == nil; i++ {
			err = x.Add(group[i].key, group[i].row)
		}
		return err
	})
}

// Want asks for a key, which may yet be added.
func (x *Index) Want(key []byte, row int64) error {
	hash := x.seed.hash(key)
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
				err = ctx.Err()
				if err == nil {
					err = x.settle(ctx, part, &seen, x.memory/int64(4*workers), report)
				}
			}
			return err
		})
	}
	return group.Wait()
}

// Close removes the temporary files.
func (x *Index) Close() {
	if x != nil {
		x.ascent.close()
		x.wanted.close()
		for _, lane := range x.lanes {
			lane.close()
		}
	}
}
