package validator

import (
	"encoding/binary"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/lakepact/lakepact/contract"
)

// A textSet answers for most short strings with no unpredictable branch, and asks a map about the rest.
type textSet struct {
	all   map[string]bool
	short [512]shortText
}

// A shortText is a string of up to 15 bytes, with one more than its length in the sixteenth. No string gives zero.
type shortText struct{ low, high uint64 }

// shortMasks keep as many bytes as their index.
var shortMasks = func() (masks [16]shortText) {
	for n := range masks {
		masks[n] = shortText{1<<(8*min(n, 8)) - 1, 1<<(8*max(n-8, 0)) - 1}
	}
	return masks
}()

func shortOf(room *[16]byte, n uint64) shortText {
	mask := shortMasks[n%16]
	return shortText{binary.LittleEndian.Uint64(room[:8]) & mask.low, binary.LittleEndian.Uint64(room[8:])&mask.high | (n+1)<<56}
}

func (t shortText) slot() uint64 { return (t.low*0x9e3779b97f4a7c15 + t.high*0xc2b2ae3d27d4eb4f) >> 55 }

func newTextSet(allowed []contract.Value) *textSet {
	s := &textSet{all: setOf(allowed, func(v contract.Value) string { return v.Text })}
	for text := range s.all {
		var room [16]byte
		if copy(room[:], text) < len(room) {
			short := shortOf(&room, uint64(len(text)))
			s.short[short.slot()] = short
		}
	}
	return s
}

func (s *textSet) outside(values arrow.Array) (bad []int) {
	offsets, text := bytesOf(values)
	start := int(offsets[0])
	for i, offset := range offsets[1:] {
		from, end := start, int(offset)
		start = end
		if n := uint64(end - from); n < 16 && from+16 <= len(text) {
			short := shortOf((*[16]byte)(text[from:from+16]), n)
			if s.short[short.slot()] == short {
				continue
			}
		}
		if !s.all[string(text[from:end])] {
			bad = append(bad, i)
		}
	}
	return bad
}
