package workspace

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/zeebo/xxh3"

	"github.com/lakepact/lakepact/internal/analyzer"
	"github.com/lakepact/lakepact/internal/cachedir"
)

// cache is one project's results, in one file of the user's cache folder:
// the program's identity, then keys with length-prefixed values, then a checksum.
// A file that is damaged, or that another build wrote, is ignored.
type cache struct {
	path string

	mu sync.Mutex
	// used has what this process read or wrote, and rest the other entries.
	used, rest map[analyzer.Key][]byte
	usedBytes  int
	changed    bool
}

const (
	keySize = len(analyzer.Key{})
	// generation is how much a long-lived server gathers before it forgets what it has not used since.
	generation = 128 << 20
	// spareEntries are kept beyond those in use, for the next change of branch.
	spareEntries = 2000
)

// identity tells this build of the program from any other.
var identity = sync.OnceValue(func() []byte {
	if path, err := os.Executable(); err == nil {
		if info, err := os.Stat(path); err == nil {
			return fmt.Appendf(nil, "lakepact %d %d\n", info.Size(), info.ModTime().UnixNano())
		}
	}
	return nil
})

func openCache(root string) *cache {
	c := &cache{used: map[analyzer.Key][]byte{}, rest: map[analyzer.Key][]byte{}}
	if dir, err := cachedir.For("check"); err == nil && identity() != nil {
		c.path = filepath.Join(dir, fmt.Sprintf("%016x", xxh3.HashString(root)))
		data, _ := os.ReadFile(c.path)
		c.decode(data)
	}
	return c
}

func (c *cache) decode(data []byte) {
	end := len(data) - 8
	if end < 0 || binary.LittleEndian.Uint64(data[end:]) != xxh3.Hash(data[:end]) {
		return
	}
	data, ours := bytes.CutPrefix(data[:end], identity())
	for ours && len(data) >= keySize+4 {
		key, size := analyzer.Key(data), int(binary.LittleEndian.Uint32(data[keySize:]))
		data = data[keySize+4:]
		if size > len(data) {
			return
		}
		c.rest[key], data = data[:size:size], data[size:]
	}
}

func (c *cache) Get(key analyzer.Key) []byte {
	c.mu.Lock()
	defer c.mu.Unlock()
	if value, ok := c.rest[key]; ok {
		c.use(key, value)
	}
	return c.used[key]
}

func (c *cache) Put(key analyzer.Key, value []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.use(key, value)
	c.changed = true
}

func (c *cache) use(key analyzer.Key, value []byte) {
	c.usedBytes += len(value)
	if c.usedBytes > generation {
		c.rest, c.used, c.usedBytes = c.used, map[analyzer.Key][]byte{}, len(value)
	}
	delete(c.rest, key)
	c.used[key] = value
}

// save is best effort: without the file, the next check is only slower.
func (c *cache) save() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.changed || c.path == "" {
		return
	}
	data := append(make([]byte, 0, c.usedBytes+len(c.used)*(keySize+4)+1<<16), identity()...)
	add := func(entries map[analyzer.Key][]byte) {
		for key, value := range entries {
			data = append(binary.LittleEndian.AppendUint32(append(data, key[:]...), uint32(len(value))), value...)
		}
	}
	add(c.used)
	if len(c.rest) <= spareEntries {
		add(c.rest)
	}
	if os.MkdirAll(filepath.Dir(c.path), 0o700) == nil {
		c.changed = WriteFile(c.path, binary.LittleEndian.AppendUint64(data, xxh3.Hash(data))) != nil
	}
}
