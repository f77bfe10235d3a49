package catalog

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/lakepact/lakepact/internal/catalog/store"
)

// folderName is the default catalog's, which lies among a project's sources.
const folderName = ".lakepact"

// IsPostgres reports whether a location is a PostgreSQL URL.
func IsPostgres(location string) bool { return store.IsPostgres(location) }

// Redact returns a location without its passwords.
func Redact(location string) string { return store.Redact(location) }

// Note returns what the user should know of how the catalog was found, or "".
func (c *Catalog) Note() string { return c.db.Note }

func ignoreInGit(folder string) error {
	path := filepath.Join(folder, ".gitignore")
	if _, err := os.Stat(path); err == nil {
		return nil
	}
	return os.WriteFile(path, []byte("*\n"), 0o666)
}

// localFolder gives a folder, which need not exist yet, its one absolute spelling.
func localFolder(location string) (string, error) {
	path := strings.TrimPrefix(location, fileScheme)
	if path == "" || strings.Contains(path, "://") {
		return "", fmt.Errorf("cannot keep a catalog or its files at %q: a catalog is a folder or a postgres:// URL, "+
			"and a warehouse a folder or an s3:// URL", Redact(location))
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	for rest := ""; ; path, rest = filepath.Dir(path), filepath.Join(filepath.Base(path), rest) {
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			return filepath.Join(resolved, rest), nil
		} else if path == filepath.Dir(path) {
			return "", err
		}
	}
}
