package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/lakepact/lakepact/internal/catalog/store"
)

const (
	folderName   = ".lakepact"
	checkoutFile = "checkout"
)

// IsPostgres reports whether a location is a PostgreSQL URL.
func IsPostgres(location string) bool { return store.IsPostgres(location) }

// Redact returns a location without its passwords.
func Redact(location string) string { return store.Redact(location) }

// Nearest returns the closest .lakepact folder at or above dir that holds a
// catalog or was left empty for one. Failing that, it says where dir's own would be.
func Nearest(dir string) (location string, found bool) {
	if absolute, err := filepath.Abs(dir); err == nil {
		dir = absolute
	}
	for at := dir; ; at = filepath.Dir(at) {
		folder := filepath.Join(at, folderName)
		if _, err := os.Stat(filepath.Join(folder, store.File)); err == nil {
			return folder, true
		}
		if entries, err := os.ReadDir(folder); err == nil && len(entries) == 0 {
			return folder, false
		}
		if at == filepath.Dir(at) {
			return filepath.Join(dir, folderName), false
		}
	}
}

// CheckedOut returns the ref last checked out in a project's folder, or main.
func CheckedOut(projectDir string) string {
	text, _ := os.ReadFile(filepath.Join(projectDir, folderName, checkoutFile))
	return cmp.Or(strings.TrimSpace(string(text)), Main)
}

// CheckOut makes ref the default in a project's folder.
func CheckOut(projectDir, ref string) error {
	folder := filepath.Join(projectDir, folderName)
	draft := filepath.Join(folder, checkoutFile+"."+store.NewID(4))
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	if err := errors.Join(ignoreInGit(folder), os.WriteFile(draft, []byte(ref+"\n"), 0o666)); err != nil {
		return err
	}
	return os.Rename(draft, filepath.Join(folder, checkoutFile))
}

func ignoreInGit(folder string) error {
	path := filepath.Join(folder, ".gitignore")
	if _, err := os.Stat(path); err == nil {
		return nil
	}
	return os.WriteFile(path, []byte("*\n"), 0o666)
}

// localFolder gives a folder, which need not exist yet, its one absolute spelling.
func localFolder(location string) (string, error) {
	path := strings.TrimPrefix(location, "file://")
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
