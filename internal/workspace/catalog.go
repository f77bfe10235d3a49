package workspace

import (
	"cmp"
	"context"
	"os"

	"github.com/lakepact/lakepact/internal/catalog"
	"github.com/lakepact/lakepact/internal/iceberg/restclient"
)

// OpenCatalog opens the place's catalog. Unless create is set, a catalog that
// does not exist is catalog.ErrNoCatalog, and nothing is made. files may be nil.
func (p Place) OpenCatalog(ctx context.Context, create bool, files func(catalog.Warehouse) (catalog.Files, error)) (*catalog.Catalog, error) {
	if restclient.Is(p.Catalog) {
		return nil, &catalog.Refusal{
			Rule:    catalog.ReadOnly,
			Problem: "the catalog " + catalog.Redact(p.Catalog) + " is an Iceberg REST catalog, which serves only check, describe, infer, lock and the editor",
			Advice:  "give a folder or a postgres:// URL with --catalog",
		}
	}
	return catalog.Open(ctx, catalog.Options{
		Location: p.Catalog, Warehouse: cmp.Or(os.Getenv("LAKEPACT_WAREHOUSE"), p.Warehouse), Create: create, Untrusted: !p.Chosen,
		Collecting: p.Collecting, Files: files,
	})
}
