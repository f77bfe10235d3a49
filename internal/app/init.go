package app

import (
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/lakepact/lakepact/parsers"
)

//go:embed starter/lakepact.yml starter/*.sql starter/*.py starter/data
var starter embed.FS

// InitRequest asks for a new project in Dir, which need not exist or be empty.
type InitRequest struct {
	Dir string
}

// InitResult lists the files written, from the project's folder.
type InitResult struct {
	Version int      `json:"version"`
	Path    string   `json:"path"`
	Files   []string `json:"files"`
}

// Init writes a small project that checks and runs. It replaces no file, and leaves none behind if it fails.
func (e Env) Init(request InitRequest) (*InitResult, error) {
	result := &InitResult{Version: formatVersion, Path: filepath.Clean(request.Dir)}
	root := e.Abs(result.Path)
	files, err := fs.Sub(starter, "starter")
	if err == nil {
		err = fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				result.Files = append(result.Files, name)
			}
			return err
		})
	}
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Concat(parsers.ProjectFiles, result.Files) {
		if _, err := os.Lstat(filepath.Join(root, name)); err == nil {
			return nil, refuse("%s already exists; name another folder, as in `lakepact init shop`", filepath.Join(result.Path, name))
		}
	}
	if err := os.CopyFS(root, files); err != nil {
		for _, name := range result.Files {
			_ = os.Remove(filepath.Join(root, name))
		}
		return nil, fmt.Errorf("cannot write a project in %s: %w", result.Path, err)
	}
	return result, nil
}
