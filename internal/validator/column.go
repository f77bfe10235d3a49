package validator

import (
	"cmp"
	"slices"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/validator/checklist"
)

// A checker casts and tests one column, or one part of a nested column.
//
// It judges every slot of the array it is given. Its parent then keeps the hits in the slots that its own
// values use. So nothing counts under a null parent, and a dictionary's values are judged once.
type checker struct {
	*checklist.Field
	target arrow.DataType
	tests  []test // one for each of Values
	parts  []*checker
	// wanted is false where nobody uses the cast values, which then need not be made.
	wanted     bool
	dictionary dictionaryMemo
}

// A hit is a value that breaks a rule.
type hit struct {
	slot int
	rule *checklist.Rule
	// values and index locate the value itself, which may be deep within the slot. A null has none.
	values arrow.Array
	index  int
}

func newChecker(f *checklist.Field, wanted bool) *checker {
	c := &checker{Field: f, target: arrowType(f.To.Type), wanted: wanted || len(f.Values) > 0 || f.To.Type.Kind == contract.Map}
	for _, rule := range f.Values {
		c.tests = append(c.tests, newTest(rule.Constraint, f.To.Type))
	}
	for _, part := range f.Fields {
		c.parts = append(c.parts, newChecker(part, c.wanted))
	}
	return c
}

// check returns the values as the declared type, if they are wanted.
func (c *checker) check(a *arena, values arrow.Array) (out arrow.Array, hits []hit, err error) {
	if n := values.Len(); n == 0 || c.From.Kind == contract.Null || values.DataType().ID() == arrow.NULL {
		for i := range n {
			hits = c.null(hits, i)
		}
		return a.nulls(c.target, n), hits, nil
	}
	switch values := values.(type) {
	case array.ExtensionArray:
		return c.check(a, values.Storage())
	case *array.Dictionary:
		return c.checkDictionary(a, values)
	case *array.RunEndEncoded:
		return c.checkRuns(a, values)
	case *array.Struct:
		out, hits, err = c.checkStructs(a, values, c.target)
	case array.ListLike:
		out, hits, err = c.checkLists(a, values)
	default:
		out, hits, err = c.checkScalars(a, values)
	}
	if err != nil {
		return nil, nil, err
	}
	if len(c.Nulls) > 0 && values.NullN() > 0 {
		for _, i := range failing(values.Len(), values.IsValid) {
			hits = c.null(hits, i)
		}
	}
	for i, test := range c.tests {
		hits = appendHits(hits, c.Values[i], out, test(out))
	}
	return out, hits, nil
}

func (c *checker) null(hits []hit, slot int) []hit {
	for _, rule := range c.Nulls {
		hits = append(hits, hit{slot: slot, rule: rule})
	}
	return hits
}

func appendHits(hits []hit, rule *checklist.Rule, values arrow.Array, slots []int) []hit {
	for _, i := range slots {
		if values.IsValid(i) {
			hits = append(hits, hit{i, rule, values, i})
		}
	}
	return hits
}

func (c *checker) checkScalars(a *arena, values arrow.Array) (arrow.Array, []hit, error) {
	if !c.wanted && c.Verdict != contract.Checked && !c.To.Type.Kind.IsTemporal() {
		return nil, nil, nil
	}
	cast := conversion{arena: a, values: values, from: c.From, to: c.To.Type, target: c.target}
	out, err := cast.run(c.Verdict == contract.Checked)
	if err == nil {
		cast.misfits = append(cast.misfits, unreadableTimes(out, c.To.Type.Kind)...)
		slices.Sort(cast.misfits)
	}
	return out, appendHits(nil, c.Misfit, values, slices.Compact(cast.misfits)), err
}

// lift gives each of n slots the hits in the span of inner slots that it uses.
func lift(inner []hit, n int, spanOf func(i int) (int, int)) (hits []hit) {
	if len(inner) == 0 {
		return nil
	}
	if bySlot := func(a, b hit) int { return cmp.Compare(a.slot, b.slot) }; !slices.IsSortedFunc(inner, bySlot) {
		slices.SortStableFunc(inner, bySlot)
	}
	for i := range n {
		start, end := spanOf(i)
		first, _ := slices.BinarySearchFunc(inner, start, func(h hit, slot int) int { return cmp.Compare(h.slot, slot) })
		for _, h := range inner[first:] {
			if h.slot >= end {
				break
			}
			h.slot = i
			hits = append(hits, h)
		}
	}
	return hits
}

func (c *checker) checkStructs(a *arena, values *array.Struct, target arrow.DataType) (out arrow.Array, hits []hit, err error) {
	fields := make([]arrow.Array, len(c.parts))
	for i, part := range c.parts {
		var inner []hit
		if fields[i], inner, err = part.check(a, values.Field(part.Source)); err != nil {
			return nil, nil, err
		}
		hits = append(hits, slices.DeleteFunc(inner, func(h hit) bool { return values.IsNull(h.slot) })...)
	}
	if !c.wanted {
		return nil, hits, nil
	}
	out = a.build(target, values.Len(), validityOf(values), nil, fields...)
	if values.NullN() > 0 { // Parquet writers refuse lists that hide under a null
		out, err = a.take(out, failing(values.Len(), func(int) bool { return false }))
	}
	return out, hits, err
}

func (c *checker) checkLists(a *arena, lists array.ListLike) (out arrow.Array, hits []hit, err error) {
	n, first, last := lists.Len(), lists.ListValues().Len(), 0
	for i := range n {
		if start, end := span(lists, i); start < end {
			first, last = min(first, start), max(last, end)
		}
	}
	first = min(first, last)
	spanOf := func(i int) (int, int) { start, end := span(lists, i); return start - first, end - first }
	items, valid := a.slice(lists.ListValues(), first, last), validityOf(lists)
	if c.To.Type.Kind == contract.Map {
		return c.checkMaps(a, lists, items, spanOf)
	}
	items, hits, err = c.parts[0].check(a, items)
	if err == nil && c.wanted {
		out, err = a.gatherLists(c.target, n, valid, items, spanOf)
	}
	return out, lift(hits, n, spanOf), err
}

// checkMaps takes a map with a null entry or a repeated key for a misfit. A null key is its key's hit.
func (c *checker) checkMaps(a *arena, lists array.ListLike, items arrow.Array, spanOf func(int) (int, int)) (arrow.Array, []hit, error) {
	n, valid, entryType := lists.Len(), validityOf(lists), c.target.(*arrow.MapType).Elem()
	entries, hits := a.nulls(entryType, 0), []hit(nil)
	pairs, paired := items.(*array.Struct)
	if paired && pairs.Len() > 0 {
		var err error
		if entries, hits, err = c.checkStructs(a, pairs, entryType); err != nil {
			return nil, nil, err
		}
		hits = lift(hits, n, spanOf)
	}
	keys, seen := entries.(*array.Struct).Field(0), map[string]int{}
	for i := range n {
		misfit, keyless := false, false
		for j, end := spanOf(i); j < end && !misfit; j++ {
			misfit = !paired || pairs.IsNull(j)
			if !misfit && keys.IsValid(j) {
				key := identity(keys, j)
				misfit, seen[key] = seen[key] == i+1, i+1
			} else {
				keyless = true
			}
		}
		if misfit {
			hits = append(hits, hit{i, c.Misfit, lists, i})
		}
		if misfit || keyless {
			valid = setNull(valid, n, i)
		}
	}
	out, err := a.gatherLists(c.target, n, valid, entries, spanOf)
	return out, hits, err
}

// identity is equal for equal values. Arrow's own spelling of a decimal is rounded.
func identity(values arrow.Array, i int) string {
	if decimals, ok := values.(*array.Decimal128); ok {
		return decimals.Value(i).BigInt().String()
	}
	return values.ValueStr(i)
}

// A dictionaryMemo keeps the verdict on a dictionary for the batches that share it.
type dictionaryMemo struct {
	arena
	source, out arrow.Array
	hits        []hit
}

// sameMemory relies on a being retained, so that its memory cannot have been reused.
func sameMemory(a, b arrow.ArrayData) bool {
	return a == b || a.Len() == b.Len() && a.Offset() == b.Offset() && a.DataType().ID() != arrow.DICTIONARY &&
		slices.EqualFunc(a.Children(), b.Children(), sameMemory) &&
		slices.EqualFunc(a.Buffers(), b.Buffers(), func(x, y *memory.Buffer) bool {
			return x == y || x != nil && y != nil && x.Len() == y.Len() && unsafe.SliceData(x.Bytes()) == unsafe.SliceData(y.Bytes())
		})
}

func (c *checker) checkDictionary(a *arena, values *array.Dictionary) (arrow.Array, []hit, error) {
	memo := c.dictionary
	if words := values.Dictionary(); memo.source == nil || !sameMemory(memo.source.Data(), words.Data()) {
		c.dictionary = dictionaryMemo{}
		memo.release()
		words.Retain()
		memo.source = memo.keep(words)
		var err error
		if memo.out, memo.hits, err = c.check(&memo.arena, words); err != nil {
			memo.release()
			return nil, nil, err
		}
		a.arrays = append(a.arrays, c.dictionary.arrays...) // of a dictionary within this one
		c.dictionary = memo
	}
	if !c.wanted && len(memo.hits) == 0 && values.NullN() == 0 {
		return nil, nil, nil
	}
	picks := make([]int, values.Len())
	for i := range picks {
		picks[i] = -1
		if values.IsValid(i) {
			picks[i] = values.GetValueIndex(i)
		}
	}
	return c.expand(a, memo.out, memo.hits, picks)
}

func (c *checker) checkRuns(a *arena, values *array.RunEndEncoded) (arrow.Array, []hit, error) {
	first, picks := values.GetPhysicalOffset(), make([]int, values.Len())
	for i := range picks {
		picks[i] = values.GetPhysicalIndex(i) - first
	}
	out, hits, err := c.check(a, a.slice(values.Values(), first, first+picks[len(picks)-1]+1))
	if err != nil {
		return nil, nil, err
	}
	return c.expand(a, out, hits, picks)
}

// expand decodes an encoding whose distinct values have been judged.
func (c *checker) expand(a *arena, distinct arrow.Array, inner []hit, picks []int) (out arrow.Array, hits []hit, err error) {
	hits = lift(inner, len(picks), func(i int) (int, int) { return picks[i], picks[i] + 1 })
	for i, pick := range picks {
		if pick < 0 {
			hits = c.null(hits, i)
		}
	}
	if c.wanted {
		out, err = a.take(distinct, picks)
	}
	return out, hits, err
}

func (c *checker) release() {
	c.dictionary.release()
	for _, part := range c.parts {
		part.release()
	}
}
