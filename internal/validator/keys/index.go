package keys

import (
	"bytes"
	"context"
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
	seed   seed
	// known answers for a small referenced table at once, so that only the misses are logged.
	known         set
	added, wanted *log
	// ascent holds all the keys, in one partition, for as long as each is greater than the last.
	ascent *log
	last   []byte
}

// NewUnique returns an index whose faults are the keys that were added before.
func NewUnique(memory int64, dir string) *Index {
	return &Index{unique: true, memory: memory, dir: dir, seed: newSeed(), added: newLog(memory/2, dir), ascent: newLog(memory/4, dir)}
}

// NewReferenced returns an index whose faults are the wanted keys that were never added.
func NewReferenced(memory int64, dir string) *Index {
	x := &Index{memory: memory, dir: dir, seed: newSeed(), added: newLog(memory/5, dir), wanted: newLog(memory/5, dir)}
	x.known.reset(0, memory/10)
	return x
}

// Add copies a key. Rows never decrease from one call to the next.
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
		if slot, found := x.known.find(hash, key); found || x.known.put(slot, hash, key) {
			return nil
		}
	}
	return x.added.add(hash, key, row)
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

// Want asks for a key, which may yet be added. Rows never decrease from one call to the next.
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

// settle finds one partition's faults. The keys that its set has no room for go to a further index.
func (x *Index) settle(ctx context.Context, part int, seen *set, memory int64, report func([]byte, int64)) error {
	if x.unique && x.added.parts[part].count < 2 || !x.unique && x.wanted.parts[part].count == 0 {
		return nil
	}
	seen.reset(x.added.parts[part].count, memory)
	s := settlement{Index: x, seen: seen, room: memory, report: report}
	defer func() { s.rest.Close() }()
	err := x.added.each(part, s.add)
	if err == nil && !x.unique {
		err = x.wanted.each(part, s.want)
	}
	if err != nil || s.rest == nil {
		return err
	}
	return s.rest.faults(ctx, 1, report)
}

// A settlement is the work on one partition.
type settlement struct {
	*Index
	seen   *set
	rest   *Index
	room   int64
	report func([]byte, int64)
}

func (s *settlement) add(group []record) error {
	s.seen.fetch(group, &s.seed)
	for _, r := range group {
		slot, found := s.seen.find(r.hash, r.key)
		if found && s.unique {
			s.report(r.key, r.row)
		}
		if found || s.seen.put(slot, r.hash, r.key) {
			continue
		}
		if s.rest == nil {
			s.rest = s.further(s.room)
		}
		if err := s.rest.Add(r.key, r.row); err != nil {
			return err
		}
	}
	return nil
}

func (s *settlement) want(group []record) error {
	s.seen.fetch(group, &s.seed)
	for _, r := range group {
		_, found := s.seen.find(r.hash, r.key)
		if !found {
			_, found = s.known.find(r.hash, r.key)
		}
		switch {
		case found:
		case s.rest == nil:
			s.report(r.key, r.row)
		default:
			if err := s.rest.Want(r.key, r.row); err != nil {
				return err
			}
		}
	}
	return nil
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
		x.ascent.close()
		x.added.close()
		x.wanted.close()
	}
}
