// Package workspace finds and loads projects, their files:, the lock file,
// catalog schemas and the disk cache. It is the analyzer's only link to a disk.
package workspace

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/parsers"
)

// Names of files and folders in a project.
const (
	CatalogFolder = ".lakepact"
	checkoutFile  = ".lakepact-ref"
)

// Place is where a command works: its project, if any, its catalog and its ref.
type Place struct {
	// Root is the project's absolute folder, or the working folder outside a project.
	Root string
	// File is the project file's name, or "" outside a project.
	File string
	// Namespace is where bare table names live.
	Namespace string
	// Catalog is an absolute folder, which need not exist yet, or a URL.
	Catalog string
	// Chosen means that the user named the catalog with a flag or a variable. One
	// that only the project names gets no credentials that are not bound to its host.
	Chosen bool
	// Warehouse is the project's warehouse:, as an absolute folder or a URL, or "".
	Warehouse string
	Ref       string
	// Collecting is for gc, which must open a catalog on a full disk.
	Collecting bool
}

// Locate finds the project at or above dir, and chooses its catalog and ref.
// Either may be given to override the project's. It creates nothing.
func Locate(dir, catalog, ref string) (Place, error) {
	dir, err := existing(dir)
	if err != nil {
		return Place{}, err
	}
	root, file := projectAbove(dir)
	if file == "" {
		return newPlace(dir, &parsers.Project{Namespace: "public"}, resolve(dir, catalog), ref), nil
	}
	text, err := ReadText(filepath.Join(root, file))
	if err != nil {
		return Place{}, err
	}
	project := parsers.ParseProject(file, text)
	if project.Broken {
		// It might name another catalog, or another namespace.
		return Place{}, fmt.Errorf("%s cannot be read: %s; `lakepact check` shows where", filepath.Join(root, file), project.Problems[0].Message)
	}
	return newPlace(root, project, resolve(dir, catalog), ref), nil
}

func newPlace(root string, project *parsers.Project, catalog, ref string) Place {
	p := Place{Root: root, File: project.File, Namespace: project.Namespace, Chosen: catalog != "", Warehouse: resolve(root, project.Warehouse)}
	p.Catalog = cmp.Or(catalog, resolve(root, project.Catalog), nearestCatalog(root))
	p.Ref = cmp.Or(ref, CheckedOut(root))
	return p
}

// existing makes a path absolute, and fails if nothing is there.
func existing(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	if _, err := os.Stat(path); err != nil {
		return "", unreadable(path, err)
	}
	return path, nil
}

// Table gives "namespace.name" for a table written with or without its namespace.
func (p Place) Table(name string) string { return pipeline.Qualify(p.Namespace, name) }

// Checkout makes ref the default in this folder.
func (p Place) Checkout(ref string) error {
	return WriteFile(filepath.Join(p.Root, checkoutFile), []byte(ref+"\n"))
}

// CheckedOut gives the ref that is the default in a project's folder, or in one outside any project.
func CheckedOut(root string) string {
	text, _ := os.ReadFile(filepath.Join(root, checkoutFile))
	return cmp.Or(strings.TrimSpace(string(text)), "main")
}

func resolve(dir, location string) string {
	if location == "" || strings.Contains(location, "://") || filepath.IsAbs(location) {
		return location
	}
	return filepath.Join(dir, location)
}

func projectFile(dir string) string {
	for _, name := range parsers.ProjectFiles {
		if info, err := os.Stat(filepath.Join(dir, name)); err == nil && !info.IsDir() {
			return name
		}
	}
	return ""
}

func projectAbove(dir string) (root, file string) {
	for ; ; dir = filepath.Dir(dir) {
		if file := projectFile(dir); file != "" || dir == filepath.Dir(dir) {
			return dir, file
		}
	}
}

func nearestCatalog(root string) string {
	for dir := root; ; dir = filepath.Dir(dir) {
		if info, err := os.Stat(filepath.Join(dir, CatalogFolder)); err == nil && info.IsDir() {
			return filepath.Join(dir, CatalogFolder)
		}
		if dir == filepath.Dir(dir) {
			return filepath.Join(root, CatalogFolder)
		}
	}
}
