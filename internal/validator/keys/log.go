// Package keys finds repeated and unmatched keys exactly, in linear time and bounded memory.
//
// Keys are dealt by hash into partitions, which go to a temporary file once memory is used up. Each
// partition is then small enough for a hash table of its own. A partition that is
// still too large is dealt again. Keys that only ascend, as ids often do, cannot repeat and are never dealt.
package keys

import (
	"encoding/binary"
	"math"
)

const (
	partitions = 256
	escape     = 0xff
)

// A log holds keys with their rows, each partition in the order of arrival.
type log struct {
	parts     [partitions]partition
	chunkSize int
	room      int64 // how many more bytes may stay in memory
	disk      spill
}

// A partition's records are those in kept, then those in spilled, then those in open.
// A record is the distance from the previous record's row in two bytes, the key's length in one, and
// the key. Where either does not fit, the length is escape and both follow as varints.
type partition struct {
	open    []byte
	lastRow int64
	count   int
	kept    [][]byte
	spilled []extent
}

func newLog(memory int64, dir string) *log {
	chunkSize := min(max(memory/(8*partitions), 64), 32<<10)
	return &log{chunkSize: int(chunkSize), room: memory - chunkSize*partitions, disk: spill{dir: dir}}
}

// add needs rows that never decrease.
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
	l.room -= int64(cap(p.open))
	if l.room >= 0 {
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

// each visits a partition's records in order, a few at a time. It may run for several partitions at once.
func (l *log) each(part int, visit func([]record) error) error {
	if err := l.disk.flush(); err != nil {
		return err
	}
	p := &l.parts[part]
	var row int64
	var buffer []byte
	group := make([]record, 0, 64)
	for i := range len(p.kept) + len(p.spilled) + 1 {
		chunk := p.open
		if i < len(p.kept) {
			chunk = p.kept[i]
		} else if i := i - len(p.kept); i < len(p.spilled) {
			var err error
			if buffer, err = l.disk.read(p.spilled[i], buffer); err != nil {
				return err
			}
			chunk = buffer
		}
		for len(chunk) > 0 {
			group, chunk = decode(group[:0], chunk, row)
			row = group[len(group)-1].row
			if err := visit(group); err != nil {
				return err
			}
		}
	}
	return nil
}

// decode fills a group from the start of a chunk, and returns the rest of the chunk.
func decode(group []record, chunk []byte, row int64) ([]record, []byte) {
	for len(chunk) > 0 && len(group) < cap(group) {
		distance, size, start := uint64(binary.LittleEndian.Uint16(chunk)), uint64(chunk[2]), 3
		if size == escape {
			var n, m int
			distance, n = binary.Uvarint(chunk[start:])
			size, m = binary.Uvarint(chunk[start+n:])
			start += n + m
		}
		key := chunk[start:][:size]
		chunk, row = chunk[start+len(key):], row+int64(distance)
		group = append(group, record{key: key, row: row})
	}
	return group, chunk
}

func (l *log) close() {
	if l != nil {
		l.disk.close()
	}
}
