//go:build !linux

package pyworker

import (
	"context"
	"errors"
	"os"
)

// Warm takes no calls here. On macOS, the system's libraries may abort a process that was forked without an exec.
type Warm struct{}

// Close has nothing to end.
func (*Warm) Close() {}

func (*Warm) fork(context.Context, Call, []*os.File) (func() error, error) {
	return nil, errors.ErrUnsupported
}
