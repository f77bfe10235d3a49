package rowdiff

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
)

// row is a distinct row that one side has more often than the other. It lasts as long as its batch.
type row struct {
	batch arrow.RecordBatch
	index int
}

// surplus is how many more of it the new side has. It is negative for a row that went.
func (r row) surplus() int64 {
	return r.batch.Column(int(r.batch.NumCols()) - 1).(*array.Int64).Value(r.index)
}

func (r row) value(column int) (text string, isSet bool) {
	values, index := r.batch.Column(min(column, separateColumns)), r.index
	if rest, isPacked := values.(*array.List); isPacked {
		start, _ := rest.ValueOffsets(index)
		values, index = rest.ListValues(), int(start)+column-separateColumns
	}
	if values.IsNull(index) {
		return "", false
	}
	return values.(*array.String).Value(index), true
}

func (r row) agrees(other row, column int) bool {
	text, isSet := r.value(column)
	otherText, otherIsSet := other.value(column)
	return text == otherText && isSet == otherIsSet
}

// tally takes rows in the order of their keys, and holds at most two.
type tally struct {
	*comparison
	byColumn []ColumnChange
	// held has the first row of the present key, and a second while the two may be one changed row.
	held []row
	// added and removed count the present key's rows.
	added, removed int64
}

func newTally(c *comparison) *tally {
	return &tally{comparison: c, byColumn: make([]ColumnChange, len(c.pairs))}
}

func (t *tally) take(r row) {
	if len(t.held) > 0 && !t.sameKey(t.held[0], r) {
		t.endKey()
	}
	wasPaired := t.mayPair()
	t.added, t.removed = t.added+max(r.surplus(), 0), t.removed+max(-r.surplus(), 0)
	if len(t.held) == 0 || t.mayPair() {
		r.batch.Retain()
		t.held = append(t.held, r)
	}
	if t.mayPair() {
		return
	}
	if wasPaired {
		for _, earlier := range t.held {
			if earlier != r {
				t.unmatched(earlier)
			}
		}
	}
	t.unmatched(r)
}

// mayPair reports whether the present key has at most one row on each side so far.
func (t *tally) mayPair() bool { return t.added <= 1 && t.removed <= 1 }

func (t *tally) sameKey(a, b row) bool {
	for column := range t.keys {
		if !a.agrees(b, column) {
			return false
		}
	}
	return t.keys > 0
}

func (t *tally) endKey() {
	switch {
	case !t.mayPair():
		if t.added > 0 && t.removed > 0 {
			t.RepeatedKeys++
		}
	case len(t.held) == 1:
		t.unmatched(t.held[0])
	case len(t.held) == 2 && t.held[0].surplus() < 0:
		t.changed(t.held[0], t.held[1])
	case len(t.held) == 2:
		t.changed(t.held[1], t.held[0])
	}
	t.release()
	t.added, t.removed = 0, 0
}

func (t *tally) release() {
	for _, r := range t.held {
		r.batch.Release()
	}
	t.held = t.held[:0]
}

func (t *tally) unmatched(r row) {
	total, samples, copies := &t.Added, &t.AddedSamples, r.surplus()
	if copies < 0 {
		total, samples, copies = &t.Removed, &t.RemovedSamples, -copies
	}
	*total += copies
	for range min(copies, int64(t.Samples-len(*samples))) {
		*samples = append(*samples, t.sample(r, len(t.pairs)))
	}
}

func (t *tally) changed(old, next row) {
	t.Changed++
	for column := t.keys; column < len(t.pairs); column++ {
		if old.agrees(next, column) {
			continue
		}
		change := &t.byColumn[column]
		change.Changed++
		if len(change.Samples) < t.Samples {
			change.Samples = append(change.Samples, t.sampleChange(old, next, column))
		}
	}
}

func (t *tally) finish() {
	t.endKey()
	for i, change := range t.byColumn {
		if change.Changed > 0 {
			t.Columns = append(t.Columns, ColumnChange{t.pairs[i].to.Name, change.Changed, append([]ValueChange{}, change.Samples...)})
		}
	}
}
