// Package keys finds repeated and unmatched keys exactly, in linear time and bounded memory.
//
// Keys are dealt by hash into partitions, which go to a temporary file once memory is used up. Each
// partition is then small enough for a hash table of its own. Where no two hashes in it are equal, no two keys are, and
// any other has its keys compared. A partition that is still too large is dealt again.
// Keys that only ascend, as ids often do, cannot repeat and are never dealt.
package keys

import (
	"encoding/binary"
	"math"
	"sync/atomic"
)

const (
	partitions = 256
	escape     = 0xff
	headSize   = 3
)

// A log holds keys with their rows, each partition in the order of arrival.
type log struct {
	parts     [partitions]partition
	chunkSize int
	room      *atomic.Int64 // how many more bytes may stay in memory
	disk      spill
}

// A partition's records are those in kept, then those in spilled, then those in open.
// A record is the distance from the previous record's row in two bytes, the key's length in one, and
// the key. Where either does not fit, the length is escape and both follow as varints. A distance wraps around where rows decrease.
type partition struct {
	open    []byte
	lastRow int64
	count   int
	kept    [][]byte
	spilled []extent
}

func newLog(memory int64, dir string) *log {
	chunkSize := min(max(memory/(8*partitions), 64), 32<<10)
	l := &log{chunkSize: int(chunkSize), room: new(atomic.Int64), disk: spill{dir: dir}}
	l.room.Store(memory - chunkSize*partitions)
	return l
}

// sibling returns an empty log that shares this one's memory, and can be filled at the same time.
func (l *log) sibling() *log {
	l.room.Add(-int64(l.chunkSize * partitions))
	return &log{chunkSize: l.chunkSize, room: l.room, disk: spill{dir: l.disk.dir}}
}

// addAll deals keys by their hashes, or without a seed puts them all in the first partition.
func (l *log) addAll(b *Block, seed *seed) error {
	text, starts := b.Text, b.Starts
	ends, rows := b.Ends[:len(starts)], b.Rows[:len(starts)]
	for i, start := range starts {
		size, hash := ends[i]-start, uint64(0)
		if seed != nil {
			hash = seed.hash(text[start:ends[i]])
		}
		p := &l.parts[hash%partitions]
		at, distance := len(p.open), uint64(rows[i]-p.lastRow)
		if size > Slack || distance > math.MaxUint16 || at+headSize+Slack > cap(p.open) {
			if err := l.add(hash, text[start:ends[i]], rows[i]); err != nil {
				return err
			}
			continue
		}
		room := p.open[at : at+headSize+Slack]
		binary.LittleEndian.PutUint32(room, uint32(distance)|uint32(size)<<16)
		short := [Slack]byte(text[start : start+Slack])
		*(*[Slack]byte)(room[headSize:]) = short
		p.open, p.lastRow = p.open[:at+headSize+size], rows[i]
		p.count++
	}
	return nil
}

// add takes the least room for rows that increase by little.
func (l *log) add(hash uint64, key []byte, row int64) error {
	p := &l.parts[hash%partitions]
	if len(p.open) >= l.chunkSize-64 && len(p.open) > 0 {
		if err := l.seal(p); err != nil {
			return err
		}
	}
	open, distance := p.open, uint64(row-p.lastRow)
	if distance <= math.MaxUint16 && len(key) < escape {
		open = append(open, byte(distance), byte(distance>>8), byte(len(key)))
	} else {
		open = binary.AppendUvarint(binary.AppendUvarint(append(open, 0, 0, escape), distance), uint64(len(key)))
	}
	p.open = append(open, key...)
	p.lastRow = row
	p.count++
	return nil
}

func (l *log) seal(p *partition) error {
	if l.room.Add(-int64(cap(p.open))) >= 0 {
		p.kept, p.open = append(p.kept, p.open), make([]byte, 0, l.chunkSize)
		return nil
	}
	at, empty, err := l.disk.write(p.open)
	if err != nil {
		return err
	}
	if cap(empty) < l.chunkSize || cap(empty) > 2*l.chunkSize {
		empty = make([]byte, 0, l.chunkSize)
	}
	p.spilled, p.open = append(p.spilled, at), empty
	return nil
}

type record struct {
	key  []byte
	row  int64
	hash uint64 // for the visitor to fill in
}

// chunks visits a partition's chunks in order. It may run for several partitions at once.
func (l *log) chunks(part int, visit func(chunk []byte) error) (err error) {
	if err := l.disk.flush(); err != nil {
		return err
	}
	p := &l.parts[part]
	for _, chunk := range p.kept {
		if err := visit(chunk); err != nil {
			return err
		}
	}
	var buffer []byte
	for _, at := range p.spilled {
		if buffer, err = l.disk.read(at, buffer); err != nil {
			return err
		}
		if err := visit(buffer); err != nil {
			return err
		}
	}
	return visit(p.open)
}

// groupSize is how many records are looked up together, so that their waits for memory overlap.
const groupSize = 64

// each visits a partition's records in order, a few at a time.
func (l *log) each(part int, visit func([]record) error) error {
	var row int64
	group := make([]record, 0, groupSize)
	return l.chunks(part, func(chunk []byte) error {
		for len(chunk) > 0 {
			for group = group[:0]; len(chunk) > 0 && len(group) < groupSize; {
				distance, start, end := head(chunk)
				row += int64(distance)
				group, chunk = append(group, record{key: chunk[start:end], row: row}), chunk[end:]
			}
			if err := visit(group); err != nil {
				return err
			}
		}
		return nil
	})
}

// head reads a chunk's first record, whose key is chunk[start:end].
func head(chunk []byte) (distance uint64, start, end int) {
	if chunk[2] != escape {
		return uint64(binary.LittleEndian.Uint16(chunk)), headSize, headSize + int(chunk[2])
	}
	distance, n := binary.Uvarint(chunk[headSize:])
	size, m := binary.Uvarint(chunk[headSize+n:])
	return distance, headSize + n + m, headSize + n + m + int(size)
}

func (l *log) close() {
	if l != nil {
		l.disk.close()
	}
}
