package pyconst

import "slices"

// Range lists range(args…), if it has no more than most items.
func Range(args []Value, most int) ([]Value, bool) {
	bounds := []int{0, 0, 1}
	if len(args) == 0 || len(args) > len(bounds) {
		return nil, false
	}
	if len(args) == 1 {
		args = []Value{Int(0), args[0]}
	}
	for i, arg := range args {
		n, ok := arg.Int()
		if !ok || n != int(int32(n)) {
			return nil, false
		}
		bounds[i] = n
	}
	start, stop, step := bounds[0], bounds[1], bounds[2]
	if step == 0 || (stop-start)/step > most {
		return nil, false
	}
	var all []Value
	for n := start; step > 0 && n < stop || step < 0 && n > stop; n += step {
		all = append(all, Int(n))
	}
	return all, true
}

// Index is items[key].
func Index[T any](items []T, key Value) (item T, ok bool) {
	i, ok := key.Int()
	if !ok || i < -len(items) || i >= len(items) {
		return item, false
	}
	return items[(i+len(items))%len(items)], true
}

// Sorted is sorted(items). constant gives the zero Value for an item that is none.
func Sorted[T any](items []T, constant func(T) Value) ([]T, bool) {
	known := true
	items = slices.SortedStableFunc(slices.Values(items), func(a, b T) int {
		n, ok := order(constant(a), constant(b))
		known = known && ok
		return n
	})
	return items, known
}
