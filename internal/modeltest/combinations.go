package modeltest

import (
	"iter"
	"slices"
)

// combinations gives a position below each size, in the order of the positions' sum. The slice is reused.
func combinations(sizes []int) iter.Seq[[]int] {
	return func(yield func([]int) bool) {
		// room has the largest sum of the positions from each one on.
		picks, room := make([]int, len(sizes)), make([]int, len(sizes)+1)
		for k, size := range slices.Backward(sizes) {
			room[k] = room[k+1] + size - 1
		}
		var spread func(k, sum int) bool
		spread = func(k, sum int) bool {
			if k == len(sizes) {
				return yield(picks)
			}
			for picks[k] = max(0, sum-room[k+1]); picks[k] <= min(sum, sizes[k]-1); picks[k]++ {
				if !spread(k+1, sum-picks[k]) {
					return false
				}
			}
			return true
		}
		for sum := 0; sum <= room[0] && spread(0, sum); sum++ {
			continue
		}
	}
}
