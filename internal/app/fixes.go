package app

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/workspace"
)

// fixAll applies fixes in memory until none is left, and only then writes the files.
func fixAll(ctx context.Context, w *workspace.Workspace, unsafe bool) (_ *workspace.Workspace, fixed int, err error) {
	const mostRounds = 20
	written := map[string]*string{}
	for range mostRounds {
		changes := map[string]*string{}
		for _, p := range w.Projects {
			fixes := diag.Fixable(p.Snapshot.Diagnostics(), unsafe)
			for path, text := range applied(p, fixes...) {
				changes[path], written[path] = &text, &text
			}
			fixed += len(fixes)
		}
		if len(changes) == 0 {
			break
		}
		if w, err = w.Edit(ctx, changes); err != nil {
			return nil, 0, err
		}
	}
	for path, text := range written {
		if err := workspace.WriteFile(path, []byte(*text)); err != nil {
			return nil, 0, err
		}
	}
	return w, fixed, nil
}

// applied gives the new text of each file that the fixes touch, by absolute path.
func applied(p *workspace.Project, fixes ...diag.Fix) map[string]string {
	edits := map[string][]diag.Edit{}
	for _, fix := range fixes {
		for _, edit := range fix.Edits {
			edits[edit.File] = append(edits[edit.File], edit)
		}
	}
	texts := map[string]string{}
	for file, list := range edits {
		text, _ := p.Snapshot.Text(file)
		texts[filepath.Join(p.Root, file)] = diag.Apply(text, list)
	}
	return texts
}

// write makes a fix on the disk. It will not replace a file that the project leaves out.
func write(p *workspace.Project, fix diag.Fix) (paths []string, err error) {
	for _, edit := range fix.Edits {
		_, known := p.Snapshot.Text(edit.File)
		if _, err := os.Lstat(filepath.Join(p.Root, edit.File)); !known && err == nil {
			return nil, fmt.Errorf("%s exists but is not part of the project, so the contract cannot go there", filepath.Join(p.Root, edit.File))
		}
	}
	for path, text := range applied(p, fix) {
		if err := workspace.WriteFile(path, []byte(text)); err != nil {
			return nil, err
		}
		paths = append(paths, path)
	}
	slices.Sort(paths)
	return paths, nil
}
