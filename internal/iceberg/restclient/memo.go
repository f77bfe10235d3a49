package restclient

import (
	"context"
	"errors"
	"reflect"
	"sync"
	"sync/atomic"
)

// ErrPending means that the catalog has not answered yet. The request goes on.
var ErrPending = errors.New("the catalog has not answered yet")

// memo fetches each key once, in the background, and keeps the answer until it is refreshed.
type memo[K comparable, V any] struct {
	// fetch is given the last answer, if there was one.
	fetch func(key K, last V) (V, error)
	// changes counts the answers that differ from what a caller was told.
	changes *atomic.Int64

	mu      sync.Mutex
	answers map[K]*answer[V]
}

type answer[V any] struct {
	ready chan struct{}
	value V
	err   error
	// missed is set if a caller gave up waiting.
	missed bool
}

func (m *memo[K, V]) start(key K) *answer[V] {
	m.mu.Lock()
	defer m.mu.Unlock()
	if a := m.answers[key]; a != nil {
		return a
	}
	if m.answers == nil {
		m.answers = map[K]*answer[V]{}
	}
	a := &answer[V]{ready: make(chan struct{})}
	m.answers[key] = a
	go func() {
		var none V
		value, err := m.fetch(key, none)
		m.mu.Lock()
		defer m.mu.Unlock()
		a.value, a.err = value, err
		if a.missed {
			m.changes.Add(1)
		}
		close(a.ready)
	}()
	return a
}

// get waits for the answer until ctx ends, and then returns ErrPending.
func (m *memo[K, V]) get(ctx context.Context, key K) (V, error) {
	a := m.start(key)
	select {
	case <-a.ready:
	case <-ctx.Done():
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if !a.isReady() {
		a.missed = true
		return a.value, ErrPending
	}
	return a.value, a.err
}

func (a *answer[V]) isReady() bool {
	select {
	case <-a.ready:
		return true
	default:
		return false
	}
}

// refresh fetches every answered key again. A good answer outlasts a failure.
func (m *memo[K, V]) refresh() {
	var all sync.WaitGroup
	m.mu.Lock()
	for key, a := range m.answers {
		if !a.isReady() {
			continue
		}
		last := a.value
		all.Go(func() {
			value, err := m.fetch(key, last)
			m.mu.Lock()
			defer m.mu.Unlock()
			if err == nil && (a.err != nil || !reflect.DeepEqual(value, last)) {
				a.value, a.err = value, nil
				m.changes.Add(1)
			}
		})
	}
	m.mu.Unlock()
	all.Wait()
}
