package keys

import (
	"bytes"
	"encoding/binary"
	"math/bits"
)

// A set is a hash table of keys that takes no more of them once it has used its memory.
type set struct {
	// A slot has the upper half of a key's hash, and below it 1 + the key's offset in text.
	slots []uint64
	// text has, for each key, a row in eight bytes, the key's length and the key.
	text   []byte
	count  int
	memory int
	// full never clears, so that a key that was turned away once is turned away always.
	full    bool
	fetched uint64
}

const lowerHalf = 1<<32 - 1

// reset empties the set and sizes it for the expected number of keys.
func (s *set) reset(expected int, memory int64) {
	s.memory = int(min(memory, 1<<30))
	size := 1 << bits.Len(uint(max(min(expected+expected/2, s.memory/32), 8)))
	if size > cap(s.slots) {
		s.slots = make([]uint64, size)
	}
	s.slots, s.text, s.count, s.full = s.slots[:size], s.text[:0], 0, false
	clear(s.slots)
}

// fetch hashes a group and loads its slots. These loads do not wait for each other, as those of find would,
// so a table that outgrows the processor's cache costs little more than one that fits.
func (s *set) fetch(group []record, seed *seed) {
	for i := range group {
		group[i].hash = seed.hash(group[i].key)
	}
	slots, sum := s.slots, uint64(0)
	for i := range group {
		sum += slots[group[i].hash>>32&uint64(len(slots)-1)]
	}
	s.fetched = sum // so that the loads are not optimized away
}

// find returns the key's slot, or the free one where it belongs.
func (s *set) find(hash uint64, key []byte) (slot uint64, found bool) {
	mask := uint64(len(s.slots) - 1)
	for slot = hash >> 32 & mask; s.slots[slot] != 0; slot = (slot + 1) & mask {
		if entry := s.slots[slot]; entry>>32 == hash>>32 {
			stored := s.text[entry&lowerHalf-1+8:]
			if size, n := binary.Uvarint(stored); bytes.Equal(stored[n:][:size], key) {
				return slot, true
			}
		}
	}
	return slot, false
}

// put fills the free slot that find returned, unless the set is full. It always takes a first key.
func (s *set) put(slot, hash uint64, key []byte, row int64) bool {
	if s.full {
		return false
	}
	s.slots[slot] = hash&^lowerHalf | uint64(len(s.text)+1)
	s.text = binary.LittleEndian.AppendUint64(s.text, uint64(row))
	s.text = append(binary.AppendUvarint(s.text, uint64(len(key))), key...)
	s.count++
	s.full = len(s.text) > s.memory/2
	if 3*s.count > 2*len(s.slots) {
		s.full = s.full || 16*len(s.slots) > s.memory/2
		if !s.full {
			s.grow()
		}
	}
	return true
}

// keepLeast leaves a found key the lesser of its row and another, and returns the greater.
func (s *set) keepLeast(slot uint64, row int64) int64 {
	stored := s.text[s.slots[slot]&lowerHalf-1:]
	other := int64(binary.LittleEndian.Uint64(stored))
	binary.LittleEndian.PutUint64(stored, uint64(min(row, other)))
	return max(row, other)
}

func (s *set) grow() {
	old := s.slots
	s.slots = make([]uint64, 2*len(old))
	mask := uint64(len(s.slots) - 1)
	for _, entry := range old {
		if entry == 0 {
			continue
		}
		slot := entry >> 32 & mask
		for s.slots[slot] != 0 {
			slot = (slot + 1) & mask
		}
		s.slots[slot] = entry
	}
}
