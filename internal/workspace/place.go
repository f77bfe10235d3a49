// Package workspace finds and loads projects, their files:, the lock file,
// catalog schemas and the disk cache. It is the analyzer's only link to a disk.
package workspace

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Names of files and folders in a project.
const (
	CatalogFolder = ".lakepact"
	checkoutFile  = ".lakepact-ref"
)

var projectFiles = []string{"lakepact.yml", "lakepact.yaml", "bauplan_project.yml", "bauplan_project.yaml"}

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
}

// Locate finds the project at or above dir, and settles its catalog and ref.
// Either may be given to override the project's. It creates nothing.
func Locate(dir, catalog, ref string) (Place, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return Place{}, err
	}
	if _, err := os.Stat(dir); err != nil {
		return Place{}, fmt.Errorf("cannot work in %s: %w", dir, errors.Unwrap(err))
	}
	place := Place{Root: dir, Namespace: "public"}
	if root, file := projectAbove(dir); file != "" {
		place.Root, place.File = root, file
		if err := place.readSettings(); err != nil {
			return Place{}, err
		}
	}
	if catalog != "" {
		place.Catalog, place.Chosen = resolve(dir, catalog), true
	}
	place.Catalog = cmp.Or(place.Catalog, nearestCatalog(place.Root))
	place.Ref = cmp.Or(ref, place.checkedOut(), "main")
	return place, nil
}

func (p *Place) readSettings() error {
	if strings.HasPrefix(p.File, "bauplan") {
		p.Namespace = "bauplan"
	}
	return nil
}

// Table gives "namespace.name" for a table written with or without its namespace.
func (p Place) Table(name string) string {
	if strings.Contains(name, ".") {
		return name
	}
	return p.Namespace + "." + name
}

// Checkout makes ref the default in this folder.
func (p Place) Checkout(ref string) error {
	return WriteFile(filepath.Join(p.Root, checkoutFile), []byte(ref+"\n"))
}

func (p Place) checkedOut() string {
	text, _ := os.ReadFile(filepath.Join(p.Root, checkoutFile))
	return strings.TrimSpace(string(text))
}

func resolve(dir, location string) string {
	if location == "" || strings.Contains(location, "://") || filepath.IsAbs(location) {
		return location
	}
	return filepath.Join(dir, location)
}

func projectFile(dir string) string {
	for _, name := range projectFiles {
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

// WriteFile replaces a file in one step, keeping its mode and any link to it.
func WriteFile(path string, data []byte) error {
	mode := fs.FileMode(0o644)
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if info, err := os.Stat(path); err == nil {
		mode = info.Mode().Perm()
	}
	temp, err := os.CreateTemp(filepath.Dir(path), ".lakepact-*.tmp")
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	_, err = temp.Write(data)
	if err = errors.Join(err, temp.Chmod(mode), temp.Close()); err == nil {
		err = os.Rename(temp.Name(), path)
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, errors.Join(err, os.Remove(temp.Name())))
	}
	return nil
}
