package app

import (
	"context"

	"github.com/lakepact/lakepact/internal/workspace"
)

// LockResult has an entry for each project.
type LockResult struct {
	Version int          `json:"version"`
	Locks   []LockedFile `json:"locks"`
}

// LockedFile is one project's lock file.
type LockedFile struct {
	Path   string `json:"path"`
	Ref    string `json:"ref"`
	Tables int    `json:"tables"`
	// Current means that it was up to date already.
	Current bool `json:"current"`
}

// Lock writes the lock file of each project at, above or below the paths, or only looks whether it would change.
func (e Env) Lock(ctx context.Context, paths []string, onlyCheck bool) (*LockResult, error) {
	roots, err := e.find(paths)
	if err != nil {
		return nil, err
	}
	w, err := e.open(ctx, roots, workspace.Options{Locking: true})
	if err != nil {
		return nil, err
	}
	defer w.Close()
	if err := w.Unreadable(); err != nil {
		return nil, err
	}
	result := &LockResult{Version: formatVersion}
	var locks []*workspace.Lock
	for _, p := range w.Projects {
		lock, err := p.Lock()
		if err != nil {
			return nil, err
		}
		locks = append(locks, lock)
		result.Locks = append(result.Locks, LockedFile{relativeTo(e.Dir, lock.Path), lock.Ref, lock.Tables, lock.Current})
	}
	for _, lock := range locks {
		if !onlyCheck {
			if err := workspace.WriteFile(lock.Path, lock.Text); err != nil {
				return nil, err
			}
		}
	}
	return result, nil
}
