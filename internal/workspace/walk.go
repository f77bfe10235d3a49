package workspace

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// entry is a file or a folder that a walk has found.
type entry struct {
	// path is absolute, and relative starts at the walk's root and has slashes.
	path, relative string
	parent         folder
	// isDir is also set for a link to a folder.
	isDir, isLink bool
}

func (e entry) isLinkOutsideProjects() bool { return e.isLink && RootOf(e.parent.path) == "" }

// walk visits what lies below a folder, apart from the folders of tools, and enters each folder for
// which visit returns true. It follows a link to a folder outside the root once; a link within it leads
// to files that are found anyway. It goes on past a folder that it cannot read, and returns the first such error.
func walk(root folder, visit func(entry) bool) (failure error) {
	top, err := filepath.EvalSymlinks(root.path)
	if err != nil {
		return unreadable(root.path, err)
	}
	followed := []string{top}
	follow := func(link string) bool {
		target, err := filepath.EvalSymlinks(link)
		if err != nil || slices.ContainsFunc(followed, func(seen string) bool { return within(seen, target) || within(target, seen) }) {
			return false
		}
		followed = append(followed, target)
		return true
	}
	var list func(parent folder, prefix string)
	list = func(parent folder, prefix string) {
		children, err := os.ReadDir(parent.path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			failure = cmp.Or(failure, unreadable(parent.path, err))
		}
		for _, child := range children {
			e := entry{filepath.Join(parent.path, child.Name()), prefix + child.Name(), parent, child.IsDir(), child.Type()&fs.ModeSymlink != 0}
			if e.isLink {
				info, err := os.Stat(e.path)
				e.isDir = err == nil && info.IsDir()
			}
			if e.isDir && isToolFolder(e.path) {
				continue
			}
			if visit(e) && e.isDir && (!e.isLink || follow(e.path)) {
				list(parent.enter(e.path), e.relative+"/")
			}
		}
	}
	list(root, "")
	return failure
}

// EachFile visits the user's own files below a folder, even those that git or a project leaves out.
// It follows only the links that lie in a project, and passes over what it cannot read.
func EachFile(root string, visit func(path string)) {
	_ = walk(noFolder.enter(root), func(e entry) bool {
		if !e.isDir {
			visit(e.path)
		}
		return e.isDir && !e.isLinkOutsideProjects()
	})
}

// isToolFolder reports whether a folder is hidden, or holds installed packages or compiled files.
func isToolFolder(dir string) bool {
	return isHidden(dir) || slices.Contains([]string{"node_modules", "__pycache__", "site-packages"}, filepath.Base(dir)) ||
		exists(filepath.Join(dir, "pyvenv.cfg")) || exists(filepath.Join(dir, "conda-meta"))
}

func isHidden(path string) bool { return strings.HasPrefix(filepath.Base(path), ".") }

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// within reports whether a path is a folder itself, or lies below it.
func within(folder, path string) bool {
	_, ok := inside(folder, path)
	return ok
}
