package validator

import (
	"errors"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
)

// For fewer rows, waking another processor costs more than it saves.
const worthSharing = 16 << 10

// inParallel runs n tasks, on every processor if shared is set. Batches come from other
// programs, so a panic over one that contradicts its own layout is returned as an error.
func inParallel(n int, shared bool, task func(i int) error) error {
	workers := 1
	if shared {
		workers = max(min(n, runtime.GOMAXPROCS(0)), 1)
	}
	var next atomic.Int64
	errs := make([]error, workers)
	work := func(worker int) {
		defer func() {
			if cause := recover(); cause != nil {
				errs[worker] = fmt.Errorf("an Arrow batch is malformed: %v", cause)
			}
		}()
		for i := next.Add(1) - 1; i < int64(n) && errs[worker] == nil; i = next.Add(1) - 1 {
			errs[worker] = task(int(i))
		}
	}
	var others sync.WaitGroup
	for worker := 1; worker < workers; worker++ {
		others.Go(func() { work(worker) })
	}
	work(0)
	others.Wait()
	return errors.Join(errs...)
}
