package catalog

import (
	"context"
	"fmt"
	"os"
	"strings"
	"syscall"

	"github.com/lakepact/lakepact/internal/catalog/store"
	"github.com/lakepact/lakepact/internal/diskfull"
)

// sharesDiskWithFiles reports whether deleting table files makes room for the catalog.
func (c *Catalog) sharesDiskWithFiles() bool {
	root, local := strings.CutPrefix(c.warehouse.Root, fileScheme)
	if !local || c.folder == "" {
		return false
	}
	own, ownErr := os.Stat(c.folder)
	files, filesErr := os.Stat(root)
	return ownErr == nil && filesErr == nil && own.Sys().(*syscall.Stat_t).Dev == files.Sys().(*syscall.Stat_t).Dev
}

// expireOnFullDisk deletes the garbage first, since recording the expiry takes room.
// Writers are held off throughout, so none can take up a version in between.
func (g *collector) expireOnFullDisk(ctx context.Context, garbage func() []StoredFile) error {
	c := g.catalog
	// An interrupt must not come between the two.
	ctx = context.WithoutCancel(ctx)
	err := c.db.WriteAlone(ctx, func(conn *store.Conn) error {
		s := c.session(ctx, conn)
		g.expire(s, false)
		s.Fail(g.readFiles(ctx))
		if s.Err() != nil {
			return s.Err()
		}
		locations := locationsOf(garbage())
		if len(locations) == 0 {
			return fmt.Errorf("%w, and no unused file is older than --keep and --grace", diskfull.Err)
		}
		g.unrecorded = true
		s.Fail(c.files.Remove(ctx, locations))
		g.expire(s, true)
		return nil
	})
	g.unrecorded = g.unrecorded && err != nil
	return err
}
