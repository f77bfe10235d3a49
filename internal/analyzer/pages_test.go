package analyzer

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestAForkLeavesEarlierPagesAlone(t *testing.T) {
	const size = 3*pageSize + 1
	dice := rand.New(rand.NewPCG(1, 2))
	lists, wants := []pages[int]{newPages[int](size)}, [][]*int{make([]*int, size)}
	for n := range 100 {
		from := dice.IntN(len(lists))
		list, want := lists[from].fork(), slices.Clone(wants[from])
		for range 3 {
			i := dice.IntN(size)
			want[i] = &n
			list.set(i, &n)
		}
		lists, wants = append(lists, list), append(wants, want)
	}
	for k, list := range lists {
		got := make([]*int, size)
		for i := range list.all() {
			got[i] = list.at(i)
		}
		if !slices.Equal(got, wants[k]) {
			t.Fatalf("list %d differs", k)
		}
	}
}
