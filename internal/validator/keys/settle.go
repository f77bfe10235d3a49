package keys

import "context"

// settle finds one partition's faults. The keys that its set has no room for go to a further index.
func (x *Index) settle(ctx context.Context, part int, seen *set, memory int64, report func([]byte, int64)) error {
	count := 0
	for _, lane := range x.lanes {
		count += lane.parts[part].count
	}
	if x.unique && count < 2 || !x.unique && x.wanted.parts[part].count == 0 {
		return nil
	}
	if x.unique {
		seen.reset(count, memory)
		if differ, err := x.hashesDiffer(part, count, seen.slots); differ || err != nil {
			return err
		}
	}
	seen.reset(count, memory)
	s := settlement{Index: x, seen: seen, room: memory, report: report}
	defer func() { s.rest.Close() }()
	var err error
	for i := 0; i < len(x.lanes) && err == nil; i++ {
		err = x.lanes[i].each(part, s.add)
	}
	if err == nil && !x.unique {
		err = x.wanted.each(part, s.want)
	}
	if err != nil || s.rest == nil {
		return err
	}
	return s.rest.faults(ctx, 1, report)
}

// hashesDiffer reports whether no two of a partition's keys have one hash, which is far quicker to tell than which keys repeat.
// It is false too if the empty table, whose size is a power of two, has no room for so many.
func (x *Index) hashesDiffer(part, count int, table []uint64) (bool, error) {
	differ := 3*count <= 2*len(table)
	visit := func(chunk []byte) error {
		var hashes [groupSize]uint64
		for differ && len(chunk) > 0 {
			n := 0
			for ; n < groupSize && len(chunk) > 0; n++ {
				_, start, end := head(chunk)
				hashes[n], chunk = x.seed.hash(chunk[start:end]), chunk[end:]
			}
			differ = insertAll(table, hashes[:n])
		}
		return nil
	}
	for i := 0; i < len(x.lanes) && differ; i++ {
		if err := x.lanes[i].chunks(part, visit); err != nil {
			return false, err
		}
	}
	return differ, nil
}

// insertAll is false if the table has one of the hashes already, or one that differs only in its last bit.
func insertAll(table, hashes []uint64) bool {
	mask := uint64(len(table) - 1)
	for _, hash := range hashes {
		hash |= 1 // as 0 is a free slot
		slot := hash >> 32 & mask
		for ; table[slot] != 0; slot = (slot + 1) & mask {
			if table[slot] == hash {
				return false
			}
		}
		table[slot] = hash
	}
	return true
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
			s.report(r.key, s.seen.keepLeast(slot, r.row))
		}
		if found || s.seen.put(slot, r.hash, r.key, r.row) {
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
