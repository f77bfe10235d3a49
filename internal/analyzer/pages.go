package analyzer

import (
	"iter"
	"slices"
)

const pageSize = 128

// pages is a list of pointers whose copies share the pages that neither has changed. An edit to a large project
// then allocates little, and so seldom meets a garbage collection.
type pages[T any] struct {
	pages []*[pageSize]*T
	// shared marks the pages that an earlier list has too.
	shared []bool
}

func newPages[T any](size int) pages[T] {
	count := (size + pageSize - 1) / pageSize
	p := pages[T]{make([]*[pageSize]*T, count), make([]bool, count)}
	for i := range p.pages {
		p.pages[i] = new([pageSize]*T)
	}
	return p
}

// fork gives a list to change. The receiver must not change afterwards.
func (p pages[T]) fork() pages[T] {
	return pages[T]{slices.Clone(p.pages), slices.Repeat([]bool{true}, len(p.pages))}
}

func (p pages[T]) at(i int) *T { return p.pages[i/pageSize][i%pageSize] }

// own makes it safe to set an item in parallel with others that are owned.
func (p pages[T]) own(i int) {
	if page := i / pageSize; p.shared[page] {
		p.pages[page], p.shared[page] = new(*p.pages[page]), false
	}
}

func (p pages[T]) set(i int, item *T) {
	p.own(i)
	p.pages[i/pageSize][i%pageSize] = item
}

// all gives the items that are not nil.
func (p pages[T]) all() iter.Seq2[int, *T] {
	return func(yield func(int, *T) bool) {
		for k, page := range p.pages {
			for i, item := range page {
				if item != nil && !yield(k*pageSize+i, item) {
					return
				}
			}
		}
	}
}

func (p pages[T]) values() iter.Seq[*T] {
	return func(yield func(*T) bool) {
		for _, item := range p.all() {
			if !yield(item) {
				return
			}
		}
	}
}
