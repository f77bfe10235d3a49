package keys

import (
	"encoding/binary"
	"hash/maphash"
	"math/bits"
	"math/rand/v2"
)

// A seed is random, so that no data set is always slow, and so that a partition dealt again falls apart.
type seed struct {
	long  maphash.Seed
	short [3]uint64
}

func newSeed() seed {
	return seed{maphash.MakeSeed(), [3]uint64{rand.Uint64(), rand.Uint64(), rand.Uint64()}}
}

// hash takes most keys as two overlapping words, which is cheaper than maphash.
func (s *seed) hash(key []byte) uint64 {
	var first, last uint64
	switch n := len(key); {
	case n < 4 || n > 16:
		return maphash.Bytes(s.long, key)
	case n < 8:
		first, last = uint64(binary.LittleEndian.Uint32(key)), uint64(binary.LittleEndian.Uint32(key[n-4:]))
	default:
		first, last = binary.LittleEndian.Uint64(key), binary.LittleEndian.Uint64(key[n-8:])
	}
	high, low := bits.Mul64(first^s.short[0], last^s.short[1])
	high, low = bits.Mul64(high^s.short[2], low^uint64(len(key)))
	return high ^ low
}
