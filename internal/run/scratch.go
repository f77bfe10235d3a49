package run

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/lakepact/lakepact/internal/catalog"
	"github.com/lakepact/lakepact/internal/duck/stream"
	"github.com/lakepact/lakepact/internal/iceberg/icetable"
)

const scratchPrefix = "lakepact-run-"

// scratch holds a run's unmaterialized outputs, and whatever its steps spill.
type scratch struct {
	folder    string
	warehouse *icetable.Warehouse
	databases *stream.Pool
}

func newScratch(run string) (scratch, error) {
	folder, err := os.MkdirTemp("", scratchPrefix+run+".")
	if err == nil {
		folder, err = filepath.Abs(folder)
	}
	if err != nil {
		return scratch{}, fmt.Errorf("cannot make a temporary folder: %w; set TMPDIR to another place", err)
	}
	return scratch{folder, icetable.Scratch(filepath.Join(folder, "tables")), &stream.Pool{Dir: folder}}, nil
}

func (s scratch) remove() {
	s.databases.Close()
	_ = os.RemoveAll(s.folder)
}

// sweepScratch removes what this catalog's killed runs left behind.
func sweepScratch(ctx context.Context, lake *catalog.Catalog) {
	folders, _ := doublestar.Glob(os.DirFS(os.TempDir()), scratchPrefix+"*")
	for _, folder := range folders {
		run, _, _ := strings.Cut(strings.TrimPrefix(folder, scratchPrefix), ".")
		if record, err := lake.Run(ctx, run); err == nil && record.Status != "running" {
			_ = os.RemoveAll(filepath.Join(os.TempDir(), folder))
		}
	}
}
