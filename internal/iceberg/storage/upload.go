package storage

import (
	"context"
	"errors"
	"os"

	"github.com/lakepact/lakepact/internal/crash"
)

// Upload is a file being written. It holds no descriptor between writes, so a
// table with thousands of partitions can have one open for each.
type Upload struct {
	path   string
	finish func(context.Context) error
	// explain names a full disk.
	explain func(error) error
}

// Write appends to the file.
func (u *Upload) Write(p []byte) (int, error) {
	file, err := os.OpenFile(u.path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return 0, err
	}
	n, err := file.Write(p)
	return n, u.explain(errors.Join(err, file.Close()))
}

// Finish returns once the file can be read. It is durable after the store's Sync.
func (u *Upload) Finish(ctx context.Context) error {
	crash.Point()
	return u.explain(u.finish(ctx))
}

// Abort drops an unfinished file.
func (u *Upload) Abort() { _ = os.Remove(u.path) }
