package storage

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/lakepact/lakepact/internal/cachedir"
)

const (
	// A copy goes when it has not been used for a week or, while the cache is over
	// its size, for a few hours. One used more recently may still be being read.
	cacheBytes = 10 << 30
	cacheAge   = 7 * 24 * time.Hour
	cacheInUse = 6 * time.Hour
)

// cache keeps local copies of remote files for DuckDB, which reads only from
// disk. Files never change, so a copy is never stale. Processes share it.
type cache struct {
	once sync.Once
	dir  string
	err  error
}

func (c *cache) open() {
	c.dir, c.err = cachedir.For("s3")
	if c.err != nil {
		return
	}
	c.err = os.MkdirAll(c.dir, 0o700)
	if c.err == nil {
		c.trim()
	}
}

func (c *cache) trim() {
	entries, _ := os.ReadDir(c.dir) // a cache that cannot be trimmed still works
	var files []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	var size int64
	for _, file := range files {
		size += min(file.Size(), file.Sys().(*syscall.Stat_t).Blocks*512) // an excerpt's gaps take no room
		if idle := time.Since(file.ModTime()); idle > cacheAge || size > cacheBytes && idle > cacheInUse {
			_ = os.Remove(filepath.Join(c.dir, file.Name()))
		}
	}
}

// find returns where a file's copy belongs and whether it is there, which counts as a use.
func (c *cache) find(bucket, prefix, key string) (path string, found bool, err error) {
	c.once.Do(c.open)
	if err := cmp.Or(c.err, checkKey(key)); err != nil {
		return "", false, err
	}
	sum, now := sha256.Sum256([]byte(bucket+"/"+prefix+key)), time.Now()
	path = filepath.Join(c.dir, hex.EncodeToString(sum[:20]))
	return path, os.Chtimes(path, now, now) == nil, nil
}

func (c *cache) temporary() (*os.File, error) { return os.CreateTemp(c.dir, "partial-") }

func (c *cache) fill(path string, body io.Reader) error {
	return c.put(path, func(file *os.File) error {
		_, err := io.Copy(file, body)
		return err
	})
}

// put leaves at path what write writes, or nothing.
func (c *cache) put(path string, write func(*os.File) error) error {
	file, err := c.temporary()
	if err != nil {
		return err
	}
	err = write(file)
	if err == nil {
		err = c.keep(file, path)
	}
	if err != nil {
		_ = os.Remove(file.Name())
	}
	return errors.Join(err, file.Close())
}

// keep flushes first, so that a crash cannot leave a partial copy under the final name.
func (*cache) keep(file *os.File, path string) error {
	if err := file.Sync(); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}
