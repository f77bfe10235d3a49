package catalog

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/catalog/store"
)

const fileScheme = "file://"

// Warehouse is where a catalog keeps its table files.
type Warehouse struct {
	// Root is "file:///path", not escaped, or "s3://bucket/path".
	Root string
	// Former lists the roots it had before it was moved or copied. Iceberg files still name them.
	Former []string
}

// Warehouse returns the catalog's warehouse.
func (c *Catalog) Warehouse() Warehouse { return c.warehouse }

// Locate returns where a recorded file is now, and whether that is in the warehouse.
func (w Warehouse) Locate(location string) (present string, inside bool) {
	if path, ok := w.relative(location); ok {
		return w.Root + "/" + path, true
	}
	return location, false
}

// relative returns a location's path below the longest root that holds it.
func (w Warehouse) relative(location string) (path string, inside bool) {
	if local := strings.TrimPrefix(location, "file:"); strings.HasPrefix(local, "/") {
		location = fileScheme + "/" + strings.TrimLeft(local, "/")
	} else if object, ok := strings.CutPrefix(location, "s3a://"); ok {
		location = "s3://" + object
	}
	for _, root := range append([]string{w.Root}, w.Former...) {
		if rest, ok := strings.CutPrefix(location, root+"/"); ok && (!inside || len(rest) < len(path)) {
			path, inside = rest, true
		}
	}
	return path, inside && !slices.Contains(strings.Split(path, "/"), "..")
}

var unsafeInPath = regexp.MustCompile(`[^A-Za-z0-9_]+`)

// NewTableLocation returns a folder that no table has used.
func (w Warehouse) NewTableLocation(name string) string {
	namespace, table, _ := strings.Cut(name, ".")
	safe := func(part string) string {
		part = unsafeInPath.ReplaceAllString(part, "_")
		return part[:min(len(part), 64)]
	}
	return fmt.Sprintf("%s/%s/%s-%s", w.Root, safe(namespace), safe(table), store.NewID(6))
}

// warehouseSetting returns how a warehouse is recorded: relative to the catalog's
// folder if the two would move together. A chosen warehouse may hold other
// things, so the catalog takes a folder of its own in it.
func (c *Catalog) warehouseSetting(warehouse, id string) (string, error) {
	own := "/lakepact-" + id
	switch {
	case warehouse == "" && c.folder == "":
		return "", errors.New("a PostgreSQL catalog needs a place for its files: set `warehouse:` in lakepact.yml, or LAKEPACT_WAREHOUSE, to an s3:// URL or a shared folder")
	case warehouse == "":
		return "warehouse", nil
	case strings.HasPrefix(warehouse, "s3://"):
		if strings.ContainsAny(warehouse, "@?#") || strings.Trim(warehouse, "/") == "s3:" {
			return "", errors.New("a warehouse is s3://BUCKET or s3://BUCKET/PATH; its keys and endpoint come from the AWS_* environment variables")
		}
		return strings.TrimRight(warehouse, "/") + own, nil
	}
	folder, err := localFolder(warehouse)
	if err != nil {
		return "", err
	}
	if within, _ := filepath.Rel(filepath.Dir(c.folder), folder); c.folder != "" && filepath.IsLocal(within) {
		return filepath.Rel(c.folder, folder+own)
	}
	return fileScheme + folder + own, nil
}

func (c *Catalog) rootOf(setting string) string {
	if strings.Contains(setting, "://") {
		return setting
	}
	return fileScheme + filepath.Join(c.folder, setting)
}

func (s *session) loadWarehouse(wanted string) error {
	c := s.catalog
	root := c.rootOf(c.settings["warehouse"])
	if wanted != "" {
		setting, err := c.warehouseSetting(wanted, c.settings["id"])
		if err != nil {
			return err
		}
		if moved := c.rootOf(setting); moved != root {
			if _, err := os.Stat(strings.TrimPrefix(moved, fileScheme)); err != nil {
				return fmt.Errorf("the catalog %s keeps its files in %s, not in %s; correct or remove the warehouse setting", c.Location(), root, wanted)
			}
			root = moved
		}
	}
	former := slices.DeleteFunc(s.Query("SELECT root FROM roots").Texts(), func(other string) bool { return other == root })
	c.warehouse = Warehouse{Root: root, Former: former}
	return nil
}

// claimWarehouse refuses a copy of a catalog whose files were not copied with
// it: either one's garbage collection would take the other's files.
func (c *Catalog) claimWarehouse(ctx context.Context) error {
	home := c.settings["home"]
	if home == c.folder || c.settings["warehouse"] != c.warehouse.Root {
		return nil
	}
	if _, err := os.Stat(filepath.Join(home, store.File)); err == nil {
		return refuse(ReadOnly, "use the original, or share one PostgreSQL catalog",
			"the catalog %s is a copy of %s, which owns the warehouse %s", c.folder, home, c.warehouse.Root)
	}
	return c.write(ctx, func(s *session) error {
		s.Exec("UPDATE settings SET value = ? WHERE name = 'home'", c.folder)
		return nil
	})
}
