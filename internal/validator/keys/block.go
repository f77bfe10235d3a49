package keys

import "bytes"

// Slack is how many bytes a Block's text has after the start of any key, so that a short key is copied in one move.
const Slack = 16

// A Block is some keys with their rows. Each key is Text[Starts[i]:Ends[i]].
type Block struct {
	Text         []byte
	Starts, Ends []int
	Rows         []int64
}

// Each visits the keys in order, until the visitor fails.
func (b *Block) Each(visit func(key []byte, row int64) error) error {
	for i, start := range b.Starts {
		if err := visit(b.Text[start:b.Ends[i]], b.Rows[i]); err != nil {
			return err
		}
	}
	return nil
}

// Keep drops the keys whose rows are not wanted.
func (b *Block) Keep(isWanted func(row int) bool) {
	n := 0
	for i, row := range b.Rows {
		if isWanted(int(row)) {
			b.Starts[n], b.Ends[n], b.Rows[n] = b.Starts[i], b.Ends[i], row
			n++
		}
	}
	b.Starts, b.Ends, b.Rows = b.Starts[:n], b.Ends[:n], b.Rows[:n]
}

// ascendsFrom reports whether each key is greater than the one before, and returns the last if so.
func (b *Block) ascendsFrom(last []byte) ([]byte, bool) {
	for i, start := range b.Starts {
		key := b.Text[start:b.Ends[i]]
		if bytes.Compare(key, last) <= 0 {
			return nil, false
		}
		last = key
	}
	return last, true
}
