package pyworker

import (
	"crypto/sha256"
	"encoding/hex"
	"os"
	"path/filepath"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/lakepact/lakepact/python"
)

// Unpack writes the embedded Python packages below cache, unless this version
// of them is there already, and returns their folder.
func Unpack(cache string) (string, error) {
	hash := sha256.New()
	files, _ := doublestar.Glob(python.Files, "**/*.py")
	for _, name := range files {
		text, err := python.Files.ReadFile(name)
		if err != nil {
			return "", err
		}
		hash.Write([]byte(name))
		hash.Write(text)
	}
	folder := filepath.Join(cache, "library-"+hex.EncodeToString(hash.Sum(nil)[:10]))
	if holds(folder, files) {
		return folder, nil
	}
	if err := os.MkdirAll(cache, 0o700); err != nil {
		return "", err
	}
	draft, err := os.MkdirTemp(cache, "draft-")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(draft) }()
	if err := os.CopyFS(draft, python.Files); err != nil {
		return "", err
	}
	if os.Rename(draft, folder) == nil || holds(folder, files) { // Another run may have been faster.
		return folder, nil
	}
	if err := os.RemoveAll(folder); err != nil { // Something cleaned half of it away.
		return "", err
	}
	return folder, os.Rename(draft, folder)
}

func holds(folder string, files []string) bool {
	for _, name := range files {
		if _, err := os.Stat(filepath.Join(folder, name)); err != nil {
			return false
		}
	}
	return true
}
