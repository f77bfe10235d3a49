package workspace

import (
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/lakepact/lakepact/internal/dbtproject"
	"github.com/lakepact/lakepact/internal/gitrev"
	"github.com/lakepact/lakepact/parsers"
)

// Base is a workspace's projects as they were at a git revision. They see the same catalog, and it must be closed before the workspace.
type Base struct {
	// Name is the revision as it was given, and Commit its merge base with the work tree.
	Name, Commit string
	Pairs        []*Pair
	// Unread says what could not be read there.
	Unread []string

	revision *gitrev.Revision
}

// Pair is one project on both sides.
type Pair struct {
	// Before is nil for a project that is new or could not be read, and After for one that is removed.
	Before, After *Project
	// Folder is where it was, from the top of the repository, or "" if it is new. Root is where it is, or would be, in the work tree.
	Folder, Root string

	place Place
	// untracked has the files: entries whose data git does not hold, and which are read from Root.
	untracked map[string]bool
}

// Close removes the base's files.
func (b *Base) Close() { b.revision.Close() }

// Base opens what the projects were where the work tree parted from a revision, and the projects below the paths that it has removed since.
func (w *Workspace) Base(ctx context.Context, name string, paths []string) (*Base, error) {
	dir := paths[0]
	if !isFolder(dir) {
		dir = filepath.Dir(dir)
	}
	revision, err := gitrev.Open(ctx, dir, name)
	if err != nil {
		return nil, fmt.Errorf("cannot compare with %q: %w", name, errors.Join(ctx.Err(), err))
	}
	b := &Base{Name: name, Commit: revision.Commit, revision: revision}
	if err = b.pair(ctx, w, paths); err == nil {
		err = b.load(ctx, w)
	}
	if err != nil {
		b.Close()
		return nil, fmt.Errorf("cannot compare with %q: %w", name, err)
	}
	return b, nil
}

func isRoot(dir string) bool { return projectFile(dir) != "" || isDbtRoot(dir) }

// folderOf gives a path of the work tree from the top of the repository.
func (b *Base) folderOf(dir string) (string, bool) {
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	return inside(b.revision.Top, dir)
}

func (b *Base) copyOf(folder string) string { return filepath.Join(b.revision.Dir, folder) }

func (b *Base) pair(ctx context.Context, w *Workspace, paths []string) error {
	files := b.revision.Paths()
	removed, err := b.removedFolders(ctx, files)
	if err != nil {
		return err
	}
	for _, p := range w.Projects {
		if p.Loose() {
			continue
		}
		folder, ok := b.folderOf(p.Root)
		if !ok {
			return fmt.Errorf("the project in %s lies outside the repository %s; check it by itself", p.Root, b.revision.Top)
		}
		if _, err := b.revision.Copy(ctx, path.Join(folder, p.File), isProjectFile); err != nil {
			return err
		}
		if !isRoot(b.copyOf(folder)) {
			if b.inOtherRepository(folder) {
				return fmt.Errorf("the project in %s lies in a repository of its own; check it by itself", p.Root)
			}
			folder = movedFrom(p, removed, files)
			removed = slices.DeleteFunc(removed, func(other string) bool { return other == folder })
		}
		b.Pairs = append(b.Pairs, &Pair{After: p, Folder: folder, Root: p.Root, place: p.Place})
	}
	for _, folder := range removed {
		if slices.ContainsFunc(paths, func(given string) bool { return b.isBelow(folder, given) }) {
			root := filepath.Join(b.revision.Top, folder)
			b.Pairs = append(b.Pairs, &Pair{Folder: folder, Root: root, place: newPlace(root, &parsers.Project{}, w.options.Catalog, w.options.Ref)})
		}
	}
	if len(b.Pairs) == 0 {
		return errors.New("only the tables of a project are compared, and there is none here; `lakepact init` starts one")
	}
	return nil
}

func (b *Base) isBelow(folder, given string) bool {
	above, ok := b.folderOf(given)
	return ok && within(above, folder)
}

// inOtherRepository reports whether a folder lies in a clone that is no submodule, and of which the revision can say nothing.
func (b *Base) inOtherRepository(folder string) bool {
	for ; folder != "."; folder = path.Dir(folder) {
		if isFolder(filepath.Join(b.revision.Top, folder, ".git")) && !isFolder(b.copyOf(folder)) {
			return true
		}
	}
	return false
}

// removedFolders copies the files that say where projects are, and lists the projects that the work tree lacks.
func (b *Base) removedFolders(ctx context.Context, files []string) (folders []string, _ error) {
	for _, file := range files {
		if !isProjectFile(file) && !IsIgnoreFile(file) {
			continue
		}
		if _, err := b.revision.Copy(ctx, file, ChangesScope); err != nil {
			return nil, err
		}
	}
	roots, _ := rootsBelow(b.revision.Dir)
	for _, root := range slices.Concat([]string{b.revision.Dir}, roots, dbtRootsBelow(b.revision.Dir)) {
		folder, _ := inside(b.revision.Dir, root)
		owner := ownRootOf(root)
		isPartOfOwner := owner != root && within(b.revision.Dir, owner) && dbtRootOf(owner) == root
		if isRoot(root) && !isPartOfOwner && !isRoot(filepath.Join(b.revision.Top, folder)) && !slices.Contains(folders, folder) {
			folders = append(folders, folder)
		}
	}
	return folders, nil
}

// movedFrom gives the removed project that had most of a project's source files, or "".
func movedFrom(p *Project, removed, files []string) (from string) {
	most := 0
	for _, folder := range removed {
		shared := 0
		for _, file := range p.Snapshot.Paths() {
			if _, found := slices.BinarySearch(files, path.Join(folder, file)); found && file != dbtproject.File {
				shared++
			}
		}
		if shared > most {
			most, from = shared, folder
		}
	}
	return from
}

func (b *Base) load(ctx context.Context, w *Workspace) error {
	earlier := &Workspace{options: w.options, engine: w.engine, catalogs: w.catalogs, compiles: new(sync.Map), pairs: map[string]*Pair{}}
	earlier.options.Note = func(string) {}
	var loaded []*Pair
	for _, pair := range b.Pairs {
		if pair.Folder == "" {
			continue
		}
		if err := b.copyProject(ctx, pair, w, earlier); err != nil {
			return err
		}
	}
	for _, pair := range b.Pairs {
		if pair.Folder == "" {
			continue
		}
		root := b.copyOf(pair.Folder)
		earlier.pairs[root] = pair
		var kept *cache
		if pair.After != nil {
			kept = pair.After.cache
		}
		earlier.options.NoCache = kept == nil
		p, err := earlier.load(ctx, root, w.options.Ref, kept)
		if ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil {
			b.Unread = append(b.Unread, strings.ReplaceAll(err.Error(), b.revision.Dir+"/", ""))
			continue
		}
		earlier.Projects, loaded = append(earlier.Projects, p), append(loaded, pair)
	}
	b.Unread = append(b.Unread, b.revision.Unread...)
	if _, err := earlier.shareOutputs(ctx); err != nil {
		return err
	}
	for i, pair := range loaded {
		pair.Before = earlier.Projects[i]
	}
	return nil
}
