// Package catalog keeps a lake's history: commits that map table names to
// versions of Iceberg tables, the branches and tags that name commits, and the
// runs that make them. A branch moves in one transaction, and only if the
// consistency rules allow it. Table files are reached only through Files.
package catalog

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/lakepact/lakepact/internal/catalog/store"
)

// The versions of the stored format. A catalog has the first that can hold what is in it.
const (
	firstFormat = 1
	// keysFormat has versions with key files, which an earlier release's gc would delete.
	keysFormat = 2

	latestFormat = keysFormat
)

// Main is the branch that every catalog has.
const Main = "main"

// Options says which catalog to open.
type Options struct {
	// Location is a folder or a postgres:// URL.
	Location string
	// Warehouse is the folder or s3:// URL for table files. It is recorded when
	// the catalog is created; a catalog in a folder keeps them there by default.
	Warehouse string
	// Create makes the catalog if there is none.
	Create bool
	// Untrusted is set when only a project file names the location. A server then
	// gets no password that the user has not tied to its host.
	Untrusted bool
	// Collecting lets a catalog in a folder open on a full disk, where it keeps other processes waiting until it is closed.
	Collecting bool
	// Files opens the table files in the catalog's warehouse. Without it the catalog
	// cannot replay, undo, validate, collect or verify.
	Files func(Warehouse) (Files, error)
}

// Catalog is an open catalog. It is safe for concurrent use, by many processes.
type Catalog struct {
	// files is nil if the options gave none.
	files Files

	db *store.DB
	// folder is empty on PostgreSQL.
	folder string
	// path names the database as it was asked for, and file is what lay there. Both are unset on PostgreSQL.
	path      string
	file      fs.FileInfo
	warehouse Warehouse
	settings  map[string]string
	nodes     *lru.Cache[string, []byte]
}

// Open opens a catalog. If there is none and none is to be created, it returns ErrNoCatalog.
func Open(ctx context.Context, options Options) (*Catalog, error) {
	c := &Catalog{settings: map[string]string{}}
	c.nodes, _ = lru.New[string, []byte](1 << 14) // Only a size below 1 is an error.
	var seed func(*store.Conn) error
	if options.Create {
		seed = func(conn *store.Conn) error { return c.seed(ctx, conn, options.Warehouse) }
	}
	var err error
	if IsPostgres(options.Location) {
		c.db, err = store.OpenPostgres(ctx, options.Location, options.Untrusted, seed)
	} else {
		c.folder, err = localFolder(options.Location)
	}
	if err == nil && c.db == nil {
		c.db, err = store.OpenFolder(ctx, c.folder, options.Collecting, seed)
		c.path = filepath.Join(strings.TrimPrefix(options.Location, fileScheme), store.File)
		c.file, _ = os.Stat(c.path) // If it has gone already, it counts as replaced.
	}
	if err != nil {
		return nil, err
	}
	err = c.read(ctx, func(s *session) error { return s.loadSettings(options.Warehouse) })
	if err == nil && options.Create {
		err = c.claimWarehouse(ctx)
	}
	if err == nil && options.Files != nil {
		c.files, err = options.Files(c.warehouse)
	}
	if err != nil {
		_ = c.Close()
		return nil, err
	}
	return c, nil
}

// Close releases the catalog's connections.
func (c *Catalog) Close() error { return c.db.Close() }

// Replaced reports whether the location has lost the catalog that was opened, as
// after it is deleted, made anew or restored. A process that lives on must then open it again.
// An error, such as an outage, says nothing either way.
func (c *Catalog) Replaced(ctx context.Context) (bool, error) {
	if c.path != "" {
		// SQLite goes on reading a file that has been deleted.
		present, err := os.Stat(c.path)
		if err != nil || !os.SameFile(c.file, present) {
			return true, nil
		}
	}
	ids, err := fetch(ctx, c, func(s *session) ([]string, error) {
		return s.Query("SELECT value FROM settings WHERE name = 'id'").Texts(), nil
	})
	if store.IsDropped(err) {
		return true, nil
	}
	return err == nil && !slices.Equal(ids, []string{c.settings["id"]}), err
}

// Location says where the catalog is, without any password.
func (c *Catalog) Location() string { return c.db.Name }

func (c *Catalog) seed(ctx context.Context, conn *store.Conn, warehouse string) error {
	id := store.NewID(6)
	setting, err := c.warehouseSetting(warehouse, id)
	if err != nil {
		return err
	}
	for name, value := range map[string]string{"format": strconv.Itoa(firstFormat), "id": id, "warehouse": setting, "home": c.folder} {
		conn.Exec("INSERT INTO settings VALUES (?, ?)", name, value)
	}
	first := &Commit{ID: store.NewID(commitIDSize), Author: Author(), Time: now(), Message: "Create the catalog", Depth: 1}
	s := c.session(ctx, conn)
	s.Exec("INSERT INTO commits (id, body) VALUES (?, ?)", first.ID, s.encode(first))
	s.createRef(Main, Branch, first.ID)
	if filepath.Base(c.folder) == folderName {
		return ignoreInGit(c.folder)
	}
	return nil
}

func (s *session) loadSettings(warehouse string) error {
	c := s.catalog
	var name, value string
	s.Query("SELECT name, value FROM settings").Each(func() { c.settings[name] = value }, &name, &value)
	switch format, err := strconv.Atoi(c.settings["format"]); {
	case err != nil:
		return s.damaged("it records no format")
	case format > latestFormat:
		return fmt.Errorf("the catalog %s has format %d, and this Lakepact reads up to format %d; upgrade Lakepact", c.Location(), format, latestFormat)
	}
	return c.findWarehouse(warehouse)
}

// format reads the setting anew, since another process may have raised it.
func (s *session) format() (format int) {
	for _, text := range s.Query("SELECT value FROM settings WHERE name = 'format'").Texts() {
		format, _ = strconv.Atoi(text) // loadSettings has refused any other text
	}
	return format
}

func (s *session) raiseFormat(format int) {
	if s.format() < format {
		s.Exec("UPDATE settings SET value = ? WHERE name = 'format'", strconv.Itoa(format))
	}
}

// Hold tells garbage collection that a write is under way, so that it spares the
// files written and the commits read from now until release is called.
func (c *Catalog) Hold(ctx context.Context) (release func(), err error) {
	return c.db.Lease(ctx, store.NewID(8))
}

// now has the precision that the store keeps.
func now() time.Time { return time.Now().UTC().Truncate(time.Microsecond) }

var userName = sync.OnceValue(func() string {
	if current, err := user.Current(); err == nil {
		return current.Username
	}
	return ""
})

// Author is the name that this process's commits and runs record.
func Author() string {
	if name := os.Getenv("LAKEPACT_AUTHOR"); name != "" {
		return name
	}
	return userName()
}
