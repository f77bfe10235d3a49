package sqlflow

import (
	"slices"

	"github.com/lakepact/lakepact/internal/facts"
)

// change is one step of narrowing. The trail lists them, so that what a
// condition proves can be taken back where the condition no longer holds.
type change struct {
	column *column
	other  *facts.Column
}

// swap applies the change if it is undone, and undoes it if it is applied.
func (c *change) swap() { c.column.facts, c.other = c.other, c.column.facts }

func (f *flow) set(c *column, v *facts.Column) {
	f.trail = append(f.trail, change{c, c.facts})
	c.facts = v
}

// undo takes back all that was set since the trail had this length.
func (f *flow) undo(mark int) {
	for i := len(f.trail) - 1; i >= mark; i-- {
		f.trail[i].swap()
	}
	f.trail = f.trail[:mark]
}

// lift undoes the changes since mark, and returns them for redo.
func (f *flow) lift(mark int) []change {
	f.spend(len(f.trail) - mark)
	lifted := f.trail[mark:]
	f.undo(mark)
	return slices.Clone(lifted)
}

func (f *flow) redo(lifted []change) {
	for _, c := range lifted {
		f.set(c.column, c.other)
	}
}

// keepBorn undoes the changes since mark, except to columns born after first and up to last.
func (f *flow) keepBorn(mark, first, last int) {
	f.redo(slices.DeleteFunc(f.lift(mark), func(c change) bool { return c.column.born <= first || c.column.born > last }))
}

// anyOf narrows to what holds whichever one of count branches is taken.
func (f *flow) anyOf(count int, branch func(i int)) {
	mark := len(f.trail)
	outcomes := map[*column][]*facts.Column{}
	var order []*column
	for i := range count {
		branch(i)
		seen := map[*column]bool{}
		for _, c := range slices.Backward(f.lift(mark)) {
			if seen[c.column] {
				continue
			}
			seen[c.column] = true
			if outcomes[c.column] == nil {
				order = append(order, c.column)
			}
			outcomes[c.column] = append(outcomes[c.column], c.other)
		}
	}
	for _, c := range order {
		if len(outcomes[c]) < count {
			continue
		}
		either := facts.Either(outcomes[c]...)
		merged := withNulls(c.facts, either.Nulls, either.Cause)
		merged.Values = either.Values
		merged.Values.Loose = slices.ContainsFunc(outcomes[c], func(v *facts.Column) bool { return v.Values.Loose })
		f.set(c, merged)
	}
}

// leavesNoRow reports whether the conditions since mark have ruled out both null and every value of some column.
func (f *flow) leavesNoRow(mark int) bool {
	empty := func(v *facts.Column) bool { return isNeverNull(v) && v.Values.Closed && len(v.Values.Known) == 0 }
	f.spend((len(f.trail) - mark) / 8)
	return slices.ContainsFunc(f.trail[mark:], func(c change) bool { return empty(c.column.facts) && !empty(c.other) && empty(c.column.value()) })
}
