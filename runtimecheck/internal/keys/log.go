// Package keys finds repeated and unmatched keys exactly, in linear time and bounded memory.
//
// Keys are dealt by hash into partitions, which go to a temporary file once memory is used up. Each
// partition is then small enough for a hash table that stays in the processor's cache. A partition that is
// still too large is dealt again.
package keys

import (
	"encoding/binary"
	"fmt"
	"os"
	"slices"
)

const partitions = 256

// A log holds keys with their rows, each partition in the order of arrival.
type log struct {
	parts     [partitions]partition
	chunkSize int
	room      int64 // how many more bytes may stay in memory
	dir       string
	file      *os.File
	size      int64
}

// A partition's records are those in kept, then those in spilled, then those in open.
// A record is the distance from the previous record's row, the key's length, and the key.
type partition struct {
	open    []byte
	lastRow int64
	count   int
	kept    [][]byte
	spilled []extent
}

type extent struct {
	offset int64
	size   int
}

func newLog(memory int64, dir string) *log {
	chunkSize := min(max(memory/(8*partitions), 64), 32<<10)
	return &log{chunkSize: int(chunkSize), room: memory - chunkSize*partitions, dir: dir}
}

// add needs rows that never decrease.
func (l *log) add(hash uint64, key []byte, row int64) error {
	p := &l.parts[hash%partitions]
	if len(p.open) >= l.chunkSize-64 && len(p.open) > 0 {
		if err := l.seal(p); err != nil {
			return err
		}
	}
	open := binary.AppendUvarint(p.open, uint64(row-p.lastRow))
	p.open = append(binary.AppendUvarint(open, uint64(len(key))), key...)
	p.lastRow = row
	p.count++
	return nil
}

func (l *log) seal(p *partition) (err error) {
	if l.room -= int64(cap(p.open)); l.room >= 0 {
		p.kept, p.open = append(p.kept, p.open), make([]byte, 0, l.chunkSize)
		return nil
	}
	if l.file == nil {
		if l.file, err = os.CreateTemp(l.dir, "lakepact-keys-"); err == nil {
			_ = os.Remove(l.file.Name()) // where an open file can be unlinked, even a kill leaves nothing
		}
	}
	if err == nil {
		_, err = l.file.Write(p.open)
	}
	if err != nil {
		return fmt.Errorf("cannot set keys aside on disk; free some space, or point TMPDIR at a larger disk: %w", err)
	}
	p.spilled = append(p.spilled, extent{l.size, len(p.open)})
	l.size += int64(len(p.open))
	if p.open = p.open[:0]; cap(p.open) > 2*l.chunkSize {
		p.open = nil
	}
	return nil
}

// each visits a partition's records in order. It may run for several partitions at once.
func (l *log) each(part int, visit func(key []byte, row int64) error) error {
	p := &l.parts[part]
	var row int64
	var buffer []byte
	for i := range len(p.kept) + len(p.spilled) + 1 {
		chunk := p.open
		if i < len(p.kept) {
			chunk = p.kept[i]
		} else if i -= len(p.kept); i < len(p.spilled) {
			buffer = slices.Grow(buffer[:0], p.spilled[i].size)[:p.spilled[i].size]
			if _, err := l.file.ReadAt(buffer, p.spilled[i].offset); err != nil {
				return fmt.Errorf("cannot read back the keys set aside on disk: %w", err)
			}
			chunk = buffer
		}
		for len(chunk) > 0 {
			distance, n := binary.Uvarint(chunk)
			size, m := binary.Uvarint(chunk[n:])
			key := chunk[n+m:][:size]
			chunk, row = chunk[n+m+len(key):], row+int64(distance)
			if err := visit(key, row); err != nil {
				return err
			}
		}
	}
	return nil
}

func (l *log) close() {
	if l != nil && l.file != nil {
		_ = l.file.Close() // its contents are no longer needed
		_ = os.Remove(l.file.Name())
	}
}
