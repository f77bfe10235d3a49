// Package icetable reads and writes Iceberg tables in a warehouse. A Table is
// one immutable version. Every change returns another, whose files are durable
// but belong to no commit until the catalog names it.
package icetable

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/lakepact/lakepact/internal/crash"
	"github.com/lakepact/lakepact/internal/iceberg/storage"
)

// Warehouse holds tables, each in a folder of its own below one root.
type Warehouse struct {
	root    string
	store   storage.Store
	scratch bool
}

// Open returns the warehouse at a file:// or s3:// root. It creates nothing.
func Open(root string) (*Warehouse, error) {
	store, err := storage.Open(root)
	// Iceberg's readers take a location as a URL and never unescape it, so such a path goes bare.
	if strings.ContainsAny(root, "#?%") {
		root = strings.TrimPrefix(root, "file://")
	}
	return &Warehouse{root: strings.TrimSuffix(root, "/"), store: store}, err
}

// Scratch returns a warehouse for tables that last as long as a run. They are
// neither compressed nor flushed to disk. dir is absolute.
func Scratch(dir string) *Warehouse {
	return &Warehouse{root: filepath.ToSlash(dir), store: storage.Scratch(dir), scratch: true}
}

// tableFolder is a table's readable name and 128 random bits.
const tableFolder = `[A-Za-z0-9_][A-Za-z0-9_.]*-[0-9a-f]{32}`

var (
	recordedFile   = regexp.MustCompile(`^.*/(` + tableFolder + `/(?:data|metadata)/.+)$`)
	storedFile     = regexp.MustCompile(`^` + tableFolder + `/(?:data|metadata)/`)
	recordedFolder = regexp.MustCompile(`/(` + tableFolder + `)/?$`)
	unsafeInFolder = regexp.MustCompile(`[^A-Za-z0-9_.]+`)
)

// key returns a file's path below the root. Whatever root the location was
// recorded under is dropped, so a moved or copied warehouse reads its own files
// and no location leads outside it.
func key(location string) (string, error) {
	match := recordedFile.FindStringSubmatch(location)
	if match == nil || !fs.ValidPath(match[1]) {
		return "", fmt.Errorf("%q is not in a table's data or metadata folder in this warehouse", location)
	}
	return match[1], nil
}

func (w *Warehouse) location(key string) string { return w.root + "/" + key }

// Present returns where a recorded file or table folder is now.
func (w *Warehouse) Present(location string) string {
	if key, err := key(location); err == nil {
		return w.location(key)
	}
	if match := recordedFolder.FindStringSubmatch(location); match != nil {
		return w.location(match[1])
	}
	return location
}

// NewLocation returns an unused folder for a table of this name.
func (w *Warehouse) NewLocation(name string) string {
	name = strings.TrimLeft(unsafeInFolder.ReplaceAllString(name, "_"), ".")
	if name == "" {
		name = "table"
	}
	return w.location(name[:min(len(name), 64)] + "-" + randomName())
}

// IsLocation reports whether a folder is one that NewLocation could return.
func (w *Warehouse) IsLocation(location string) bool {
	return recordedFolder.MatchString(location) && w.Present(location) == location
}

func randomName() string {
	var bits [16]byte
	_, _ = rand.Read(bits[:]) // it never fails
	return hex.EncodeToString(bits[:])
}

// Read returns the file recorded at a location.
func (w *Warehouse) Read(ctx context.Context, location string) ([]byte, error) {
	key, err := key(location)
	if err != nil {
		return nil, err
	}
	return w.store.Read(ctx, key)
}

// Local returns a path on this machine that holds the file recorded at a location.
func (w *Warehouse) Local(ctx context.Context, location string) (string, error) {
	key, err := key(location)
	if err != nil {
		return "", err
	}
	return w.store.Local(ctx, key)
}

// IsRemote reports whether files must be fetched to be read.
func (w *Warehouse) IsRemote() bool {
	_, remote := w.store.(storage.Remote)
	return remote
}

// HasCopy reports whether Local would fetch nothing. The warehouse must be remote.
func (w *Warehouse) HasCopy(location string) bool {
	key, err := key(location)
	return err == nil && w.store.(storage.Remote).HasCopy(key)
}

// Excerpt is Local for some ranges of a file, as storage.Remote has it. The warehouse must be remote.
func (w *Warehouse) Excerpt(ctx context.Context, location string, ranges []storage.Range, ending []byte) (string, error) {
	key, err := key(location)
	if err != nil {
		return "", err
	}
	return w.store.(storage.Remote).Excerpt(ctx, key, ranges, ending)
}

// ClientSettings returns what another engine needs to find the files, apart from credentials.
func (w *Warehouse) ClientSettings() map[string]string { return w.store.ClientSettings() }

// List visits the files of all tables. Anything else below the root is left out.
func (w *Warehouse) List(ctx context.Context, visit func(location string, file storage.Entry)) error {
	return w.store.Walk(ctx, func(file storage.Entry) {
		if storedFile.MatchString(file.Key) {
			visit(w.location(file.Key), file)
		}
	})
}

// Remove deletes files. A missing one is fine.
func (w *Warehouse) Remove(ctx context.Context, locations []string) error {
	return inParallel(ctx, locations, func(ctx context.Context, _ int, location string) error {
		key, err := key(location)
		if err != nil {
			return err
		}
		crash.Point()
		return w.store.Remove(ctx, key)
	})
}
