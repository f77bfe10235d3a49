package graph

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func reaches(needs [][]int, from, to int, seen map[int]bool) bool {
	seen[from] = true
	return slices.ContainsFunc(needs[from], func(next int) bool { return next == to || !seen[next] && reaches(needs, next, to, seen) })
}

func TestOrderAgreesWithReachability(t *testing.T) {
	dice := rand.New(rand.NewPCG(3, 4))
	for range 500 {
		needs := make([][]int, 1+dice.IntN(8))
		for range dice.IntN(12) {
			from := dice.IntN(len(needs))
			needs[from] = append(needs[from], dice.IntN(len(needs)))
		}
		order, cycles, group := Order(needs)
		for a := range needs {
			for b := range a {
				forth, back := reaches(needs, a, b, map[int]bool{}), reaches(needs, b, a, map[int]bool{})
				together := group[a] != 0 && group[a] == group[b]
				if together != (forth && back) || forth != back && forth != (slices.Index(order, b) < slices.Index(order, a)) {
					t.Fatalf("%v: order %v and groups %v are wrong about %d and %d", needs, order, group, a, b)
				}
			}
		}
		for _, cycle := range cycles {
			for i, node := range cycle {
				if len(cycle) < 2 || !slices.Contains(needs[node], cycle[(i+1)%len(cycle)]) {
					t.Fatalf("%v has no cycle %v", needs, cycle)
				}
			}
		}
	}
}
