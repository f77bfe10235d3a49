package keys

import (
	"iter"
	"math/bits"
)

const pageBits = 4096

// Small is a set of the whole numbers from 0 up to a limit, at one bit each. Most ids are such numbers.
type Small struct {
	limit uint64
	pages []*[pageBits / 64]uint64
}

// NewSmall returns a set that takes about this many bytes at most.
func NewSmall(memory int64) *Small { return &Small{limit: 8 * uint64(min(memory, 32<<20))} }

// Takes reports whether the set has a place for a number.
func (s *Small) Takes(n int64) bool { return uint64(n) < s.limit }

// Add records a number that the set takes, and reports whether it was there already.
func (s *Small) Add(n int64) bool {
	at := uint64(n) / pageBits
	if at >= uint64(len(s.pages)) || s.pages[at] == nil {
		s.addPage(int(at))
	}
	word, bit := &s.pages[at][uint64(n)%pageBits/64], uint64(1)<<(n&63)
	before := *word
	*word |= bit
	return before&bit != 0
}

// Blank returns an empty set that takes the same numbers.
func (s *Small) Blank() *Small { return &Small{limit: s.limit} }

// All gives the numbers in order.
func (s *Small) All() iter.Seq[int64] {
	return func(yield func(int64) bool) {
		for at, page := range s.pages {
			for i := 0; page != nil && i < len(page); i++ {
				for word := page[i]; word != 0; word &= word - 1 {
					if !yield(int64(at*pageBits + i*64 + bits.TrailingZeros64(word))) {
						return
					}
				}
			}
		}
	}
}

func (s *Small) addPage(at int) {
	if at >= len(s.pages) {
		s.pages = append(s.pages, make([]*[pageBits / 64]uint64, at+1-len(s.pages))...)
	}
	s.pages[at] = new([pageBits / 64]uint64)
}
