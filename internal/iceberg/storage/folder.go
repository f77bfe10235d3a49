package storage

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"syscall"

	"golang.org/x/sync/errgroup"

	"github.com/lakepact/lakepact/internal/diskfull"
)

// folder goes through os.Root, so that a symbolic link cannot lead out of it.
type folder struct {
	dir     string
	durable bool
}

func (f folder) path(key string) string { return filepath.Join(f.dir, filepath.FromSlash(key)) }

func (folder) ClientSettings() map[string]string { return nil }

func (f folder) within(key string, do func(*os.Root) error) error {
	if err := checkKey(key); err != nil {
		return err
	}
	root, err := os.OpenRoot(f.dir)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	err = do(root)
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		failed.Path = f.path(key)
	}
	return err
}

func (f folder) Read(ctx context.Context, key string) (data []byte, err error) {
	size, err := f.Size(ctx, key)
	if err != nil {
		return nil, err
	}
	if size > maxReadSize {
		return nil, errTooLarge(f.path(key))
	}
	data = make([]byte, size)
	return data, f.within(key, func(root *os.Root) error {
		file, err := root.Open(key)
		if err != nil {
			return err
		}
		_, err = io.ReadFull(file, data)
		return errors.Join(err, file.Close())
	})
}

// maxReadSize bounds what is read into memory: metadata, manifests and deletion vectors.
const maxReadSize = 1 << 30

func errTooLarge(name string) error {
	return fmt.Errorf("%s is over %d MiB, the limit for a table's metadata files", name, maxReadSize>>20)
}

func (f folder) Local(ctx context.Context, key string) (string, error) {
	_, err := f.Size(ctx, key)
	return f.path(key), err
}

func (f folder) Size(_ context.Context, key string) (size int64, err error) {
	err = f.within(key, func(root *os.Root) error {
		info, err := root.Stat(key)
		if err != nil {
			return err
		}
		if !info.Mode().IsRegular() {
			return fmt.Errorf("%s is not a regular file", f.path(key))
		}
		size = info.Size()
		return nil
	})
	return size, err
}

func (f folder) Create(key string) (*Upload, error) {
	if err := os.MkdirAll(f.dir, 0o777); err != nil {
		return nil, f.explain(err)
	}
	create := func(root *os.Root) error {
		if err := root.MkdirAll(path.Dir(key), 0o777); err != nil {
			return err
		}
		file, err := root.OpenFile(key, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if err != nil {
			return err
		}
		return file.Close()
	}
	// Another process may prune the empty folder between the two steps.
	err := f.within(key, create)
	for tries := 0; tries < 3 && errors.Is(err, fs.ErrNotExist); tries++ {
		err = f.within(key, create)
	}
	if err != nil {
		return nil, f.explain(err)
	}
	return &Upload{path: f.path(key), finish: func(context.Context) error { return nil }, explain: f.explain}, nil
}

func (f folder) explain(err error) error {
	if f.durable {
		return diskfull.InLake(err)
	}
	return diskfull.Name(err)
}

// Sync flushes the files and, once, each folder up to the root's parent, since any of them may be new.
// Flushes that wait together share the file system's commit.
func (f folder) Sync(keys ...string) error {
	if !f.durable {
		return nil
	}
	names := map[string]bool{f.dir: true}
	for _, key := range keys {
		for ; key != "."; key = path.Dir(key) {
			names[f.path(key)] = true
		}
	}
	var flushing errgroup.Group
	flushing.SetLimit(16)
	for name := range names {
		flushing.Go(func() error { return flush(name) })
	}
	flushing.Go(func() error {
		if err := flush(filepath.Dir(f.dir)); !errors.Is(err, fs.ErrPermission) {
			return err
		}
		return nil
	})
	return f.explain(flushing.Wait())
}

func flush(name string) error {
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	err = file.Sync()
	if errors.Is(err, syscall.EINVAL) || errors.Is(err, errors.ErrUnsupported) {
		err = nil // some network file systems cannot flush a folder
	}
	return errors.Join(err, file.Close())
}

func (f folder) Remove(_ context.Context, key string) error {
	err := f.within(key, func(root *os.Root) error {
		if err := root.Remove(key); err != nil {
			return err
		}
		for dir := path.Dir(key); dir != "." && root.Remove(dir) == nil; {
			dir = path.Dir(dir)
		}
		return nil
	})
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

func (f folder) Walk(ctx context.Context, visit func(Entry)) error {
	return fs.WalkDir(os.DirFS(f.dir), ".", func(key string, entry fs.DirEntry, err error) error {
		var info fs.FileInfo
		if err == nil && entry.Type().IsRegular() {
			info, err = entry.Info()
		}
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil // removed meanwhile, or nothing was written yet
		case err != nil:
			return fmt.Errorf("listing %s: %w", f.dir, err)
		case info != nil:
			visit(Entry{Key: key, Size: info.Size(), Modified: info.ModTime()})
		}
		return ctx.Err()
	})
}
