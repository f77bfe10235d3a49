package catalog

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/lakepact/lakepact/internal/catalog/store"
)

const fileScheme = "file://"

// Warehouse is where a catalog keeps its table files.
type Warehouse struct {
	// Root is "file:///path", not escaped, or "s3://bucket/path".
	Root string
}

// Warehouse returns the catalog's warehouse.
func (c *Catalog) Warehouse() Warehouse { return c.warehouse }

// relative returns a location's path below the root, which is all that the
// catalog records, so that the warehouse can move.
func (w Warehouse) relative(location string) (path string, inside bool) {
	return strings.CutPrefix(strings.TrimPrefix(location, fileScheme), strings.TrimPrefix(w.Root, fileScheme)+"/")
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

// findWarehouse chooses the root. A folder other than the recorded one is accepted if the files were moved there.
func (c *Catalog) findWarehouse(wanted string) error {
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
	c.warehouse = Warehouse{Root: root}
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
