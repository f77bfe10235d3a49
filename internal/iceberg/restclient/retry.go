package restclient

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"sync"
	"time"
)

const (
	attempts = 3
	// maxWait bounds how long one request follows the catalog's Retry-After.
	maxWait = time.Minute
)

var errBusy = errors.New("it is busy")

// transient marks a failure that may be gone in a moment.
type transient struct {
	error
	// retryAt is zero unless the catalog said when to ask again.
	retryAt time.Time
}

func (p transient) Unwrap() error { return p.error }

func isTransient(status int) bool {
	return status == http.StatusTooManyRequests || status >= http.StatusInternalServerError
}

// retryAt reads Retry-After, which is seconds or a date on the server's clock.
func retryAt(header http.Header) time.Time {
	value, now := header.Get("Retry-After"), time.Now()
	if seconds, err := strconv.ParseUint(value, 10, 32); err == nil {
		return now.Add(time.Duration(seconds) * time.Second)
	}
	date, err := http.ParseTime(value)
	if err != nil {
		return time.Time{}
	}
	if sent, err := http.ParseTime(header.Get("Date")); err == nil {
		return now.Add(date.Sub(sent))
	}
	return date
}

// retrier repeats requests to one catalog. A wait that one is told of holds for all.
type retrier struct {
	mu        sync.Mutex
	notBefore time.Time
}

// postpone returns the first moment for a request, which is no earlier than until.
func (r *retrier) postpone(until time.Time) time.Time {
	r.mu.Lock()
	defer r.mu.Unlock()
	if until.After(r.notBefore) {
		r.notBefore = until
	}
	return r.notBefore
}

func (r *retrier) do(ctx context.Context, request func() error) error {
	deadline, failures := time.Now().Add(maxWait), 0
	for try := 1; ; try++ {
		if err := r.awaitTurn(ctx, deadline); err != nil {
			return err
		}
		err := request()
		failure, again := errors.AsType[transient](err)
		if !again {
			return err
		}
		if failure.retryAt.IsZero() {
			failures++
		}
		r.postpone(failure.retryAt)
		switch {
		case failures == attempts:
			return err
		case time.Now().After(deadline):
			return fmt.Errorf("%w after %s: %w", errBusy, maxWait, err)
		}
		if err := sleep(ctx, time.Duration(try)*150*time.Millisecond); err != nil {
			return err
		}
	}
}

func (r *retrier) awaitTurn(ctx context.Context, deadline time.Time) error {
	for {
		turn := r.postpone(time.Time{})
		wait := time.Until(turn)
		switch {
		case wait <= 0:
			return nil
		case turn.After(deadline):
			return fmt.Errorf("%w, and asks to be left alone for %s; try again then", errBusy, wait.Round(time.Second))
		}
		if err := sleep(ctx, wait); err != nil {
			return err
		}
	}
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
