// Package session keeps projects checked while an editor changes them, and gives
// each request an unchanging view of them. It knows no protocol.
package session

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/lakepact/lakepact/internal/app"
)

const (
	// pollInterval is how often a session asks whether a ref has moved.
	pollInterval = 500 * time.Millisecond
	// staleAfter is how long a check may go on after a newer edit has arrived.
	staleAfter = 250 * time.Millisecond
)

// ErrInternal marks a fault of Lakepact's own.
var ErrInternal = errors.New("internal error")

// Contain turns a panic in work into an ErrInternal, so that it costs only that work.
func Contain(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%w: %v; this is a bug in Lakepact", ErrInternal, cause)
		}
	}()
	return work()
}

// Overlay is a file's text in an editor, saved or not.
type Overlay struct {
	Text    string
	Version int32
}

// Observer hears from a session's own goroutine.
type Observer struct {
	// Changed gets each new view, unless newer edits are waiting already.
	Changed func(*View)
	// Loading is called when projects begin to load, and its result when they have.
	Loading func() (done func())
}

// Session keeps the projects of some folders checked while they are edited, and
// follows their files and refs. Its methods never block: they queue work, which
// one goroutine does in order.
type Session struct {
	observer Observer
	stop     context.CancelFunc
	running  sync.WaitGroup
	started  sync.Once
	start    func()

	mu    sync.Mutex
	queue []step
	wake  chan struct{}

	announced atomic.Pointer[View]
	recovered atomic.Bool

	// Only the session's goroutine touches this, apart from its watcher.
	*loader
}

// A step changes what is to be checked, or is a turn to read the outcome.
type step struct {
	change func(*loader)
	turn   *Turn
}

// Turn is a place in a session's queue.
type Turn struct {
	ctx context.Context
	// before runs when everything earlier has been checked.
	before func(context.Context) error
	ready  chan struct{}
	view   *View
	err    error
}

// New prepares a session, which loads nothing until it is started or given work.
func New(env app.Env, folders []string, observer Observer) *Session {
	ctx, stop := context.WithCancel(context.Background())
	s := &Session{observer: observer, stop: stop, wake: make(chan struct{}, 1), loader: newLoader(env, folders, observer.Loading)}
	s.start = func() {
		s.running.Go(func() { s.work(ctx) })
		s.running.Go(func() { repeat(ctx, s.watcher.Sweep) })
		s.running.Go(func() { repeat(ctx, func() { s.retry(ctx) }) })
	}
	return s
}

// Start loads the projects.
func (s *Session) Start() { s.started.Do(s.start) }

// Close ends the session. Every turn must have been used.
func (s *Session) Close() {
	s.started.Do(func() {})
	s.stop()
	s.running.Wait()
	s.close()
}

// Edit checks a file as this text from now on, whatever the disk holds.
func (s *Session) Edit(path string, overlay Overlay) {
	s.enqueue(step{change: func(l *loader) { l.edit(path, overlay) }})
}

// Revert goes back to a file's text on disk.
func (s *Session) Revert(path string) { s.enqueue(step{change: func(l *loader) { l.revert(path) }}) }

// Changed says that files were created, changed or deleted on disk.
func (s *Session) Changed(paths ...string) {
	s.enqueue(step{change: func(l *loader) { l.changed(paths) }})
}

// ChangeFolders adds and removes folders in which projects are sought.
func (s *Session) ChangeFolders(added, removed []string) {
	s.enqueue(step{change: func(l *loader) { l.changeFolders(added, removed) }})
}

// Reserve takes a turn that sees every change made so far, and no later one.
func (s *Session) Reserve(ctx context.Context) *Turn { return s.reserve(ctx, nil) }

// ReserveFresh is Reserve, after a look at the disk and the catalog.
func (s *Session) ReserveFresh(ctx context.Context) *Turn {
	return s.reserve(ctx, func(ctx context.Context) error {
		s.watcher.Sweep()
		s.changed(s.watcher.Collect())
		s.reload = len(s.view.failures) > 0
		if err := s.update(ctx); err != nil {
			return err
		}
		s.refresh(ctx)
		return s.update(ctx)
	})
}

// SetRef checks against another ref the projects that share a catalog with the one
// at path, or all if path is "". The ref "" goes back to each project's checkout.
func (s *Session) SetRef(ctx context.Context, path, ref string) *Turn {
	return s.reserve(ctx, func(ctx context.Context) error { return s.setRef(ctx, path, ref) })
}

func (s *Session) reserve(ctx context.Context, before func(context.Context) error) *Turn {
	turn := &Turn{ctx: ctx, before: before, ready: make(chan struct{})}
	s.enqueue(step{turn: turn})
	return turn
}

// Use waits for the turn and hands over its view, which is valid until use returns
// and stops asking the catalog when the turn's context ends. It must be called, once.
func (t *Turn) Use(use func(*View) error) error {
	select {
	case <-t.ctx.Done():
		go func() {
			<-t.ready
			t.view.release()
		}()
		return t.ctx.Err()
	case <-t.ready:
	}
	defer t.view.release()
	if t.err != nil {
		return t.err
	}
	return use(t.view.withContext(t.ctx))
}

func (s *Session) enqueue(next step) {
	s.Start()
	s.mu.Lock()
	s.queue = append(s.queue, next)
	s.mu.Unlock()
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

func (t *Turn) wanted() bool { return t != nil && t.ctx.Err() == nil }

// take applies the changes at the head of the queue, and returns the first turn
// behind them that is still wanted, if any.
func (s *Session) take() *Turn {
	for {
		s.mu.Lock()
		if len(s.queue) == 0 {
			s.mu.Unlock()
			return nil
		}
		next := s.queue[0]
		s.queue = s.queue[1:]
		s.mu.Unlock()
		switch {
		case next.turn.wanted():
			return next.turn
		case next.turn != nil:
			next.turn.refuse(next.turn.ctx.Err())
		default:
			next.change(s.loader)
		}
	}
}

func (t *Turn) refuse(err error) {
	t.err = err
	close(t.ready)
}

// waiting reports whether changes are queued, and whether a wanted turn comes before them.
func (s *Session) waiting() (changes, turnFirst bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	i := slices.IndexFunc(s.queue, func(next step) bool { return next.change != nil })
	return i >= 0, i >= 0 && slices.ContainsFunc(s.queue[:i], func(next step) bool { return next.turn.wanted() })
}

func (s *Session) work(ctx context.Context) {
	poll := time.NewTicker(pollInterval)
	defer poll.Stop()
	for ctx.Err() == nil {
		turn := s.take()
		err := s.updateUnlessStale(ctx, turn)
		if err == nil && turn.wanted() && turn.before != nil {
			err = Contain(func() error { return turn.before(ctx) })
		}
		changes, _ := s.waiting()
		if !changes && s.view != s.announced.Load() && ctx.Err() == nil {
			s.announce()
		}
		switch {
		case turn != nil && err != nil:
			turn.refuse(err)
		case turn != nil:
			turn.view = s.view.retain()
			close(turn.ready)
		case err == nil:
			select {
			case <-ctx.Done():
			case <-s.wake:
			case <-poll.C:
				s.refresh(ctx)
				s.changed(s.watcher.Collect())
				s.reload = s.recovered.Swap(false) && len(s.view.failures) > 0 || s.reload
			}
		}
	}
	for turn := s.take(); turn != nil; turn = s.take() {
		turn.refuse(ctx.Err())
	}
}

func (s *Session) announce() {
	s.announced.Store(s.view)
	if err := Contain(func() error { s.observer.Changed(s.view); return nil }); err != nil {
		_, _ = fmt.Fprintln(s.env.Log, "lakepact:", err)
	}
}

// repeat does a task every second, or less often if it would take more than a fiftieth of the time.
func repeat(ctx context.Context, task func()) {
	for rest := time.Second; ; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(rest):
		}
		began := time.Now()
		task()
		rest = min(max(time.Second, 50*time.Since(began)), time.Minute)
	}
}

// retry notices when a project that failed can be read again.
func (s *Session) retry(ctx context.Context) {
	view := s.announced.Load()
	if view != nil && slices.ContainsFunc(view.failures, func(f failure) bool { return probe(ctx, s.env, f.root, f.ref) == nil }) {
		s.recovered.Store(true)
	}
}

// updateUnlessStale gives up on a slow check whose outcome nobody waits for and a
// newer edit has overtaken. The changes stay pending, and join the next check.
func (s *Session) updateUnlessStale(ctx context.Context, turn *Turn) error {
	if s.reload || s.rediscover || len(s.pending) == 0 {
		return s.update(ctx)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(staleAfter):
				if changes, turnFirst := s.waiting(); changes && !turnFirst && !turn.wanted() {
					cancel()
				}
			}
		}
	}()
	return s.update(ctx)
}
