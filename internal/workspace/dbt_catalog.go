package workspace

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"

	"github.com/lakepact/lakepact/internal/dbtproject"
	"github.com/lakepact/lakepact/parsers/dbt"
)

// readDbtCatalog gives the source tables of catalog.json, and for the others those of the lock file.
func (w *Workspace) readDbtCatalog(root string, project *dbtproject.Project) (dbt.Catalog, error) {
	tables := dbt.Catalog{}
	if lock, _ := readLock(root); lock != nil { // Connecting reports a damaged one.
		maps.Copy(tables, lock.DbtSources)
	}
	file := filepath.Join(targetOf(root, project.Package), dbtproject.CatalogFile)
	text, err := readUpTo(file, largestManifest)
	if errors.Is(err, fs.ErrNotExist) {
		return tables, nil
	} else if err != nil {
		return tables, err
	}
	found, err := dbt.ParseCatalog(text)
	if err != nil {
		return tables, fmt.Errorf("%s %w", w.shown(file), err)
	}
	maps.Copy(tables, found)
	return tables, nil
}

// dbtSourcesToLock leaves out the tables that the last compile does not have.
func (p *Project) dbtSourcesToLock() dbt.Catalog {
	project := p.Snapshot.Dbt()
	if project == nil {
		return nil
	}
	tables := maps.Clone(project.Catalog)
	maps.DeleteFunc(tables, func(id string, _ dbt.CatalogTable) bool { return project.Manifest.Sources[id] == nil })
	return tables
}
