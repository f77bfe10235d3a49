// Package storage keeps a warehouse's files, in a folder or in S3. A file is
// written once and never changed. It is named by its key, a slash-separated
// path below the root, and no key reaches outside the root.
package storage

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"time"
)

// Store is a tree of files. A missing one is fs.ErrNotExist.
type Store interface {
	// Read returns a whole file.
	Read(ctx context.Context, key string) ([]byte, error)
	// Local returns a path on this machine that holds the file.
	Local(ctx context.Context, key string) (string, error)
	// Size returns a file's length.
	Size(ctx context.Context, key string) (int64, error)
	// Create starts a new file.
	Create(key string) (*Upload, error)
	// Sync returns once these files, whoever wrote them, would survive a crash.
	Sync(keys ...string) error
	// Remove deletes a file, if it is there.
	Remove(ctx context.Context, key string) error
	// Walk visits every file.
	Walk(ctx context.Context, visit func(Entry)) error
	// ClientSettings returns what another engine needs to find the files, apart from credentials.
	ClientSettings() map[string]string
}

// ErrUnavailable marks a failure of the service that holds the files, which may be temporary.
var ErrUnavailable = errors.New("the warehouse is unavailable")

// Entry is a stored file.
type Entry struct {
	Key      string
	Size     int64
	Modified time.Time
}

// Open returns the store at a file:// or s3:// root. It creates nothing.
func Open(root string) (Store, error) {
	if dir, ok := strings.CutPrefix(root, "file://"); ok {
		return folder{dir: dir, durable: true}, nil
	}
	if path, ok := strings.CutPrefix(root, "s3://"); ok {
		return newBucket(path), nil
	}
	return nil, fmt.Errorf("the warehouse %q is neither a folder nor an s3:// URL", root)
}

// Scratch returns a folder whose files need not survive a crash.
func Scratch(dir string) Store { return folder{dir: dir} }

// Write stores a whole file, which is durable after Sync.
func Write(ctx context.Context, store Store, key string, data []byte) error {
	upload, err := store.Create(key)
	if err != nil {
		return err
	}
	_, err = upload.Write(data)
	if err == nil {
		err = upload.Finish(ctx)
	}
	if err != nil {
		upload.Abort()
	}
	return err
}

func checkKey(key string) error {
	if !fs.ValidPath(key) || key == "." || strings.ContainsAny(key, "\\\x00") {
		return fmt.Errorf("%q is not a path inside the warehouse", key)
	}
	return nil
}
