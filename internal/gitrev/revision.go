// Package gitrev copies files of a git commit into a temporary folder. It only reads
// git's objects: it changes nothing in the repository, and runs none of its programs.
package gitrev

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Revision is a commit, and the folder that its files are copied to. Paths count from the top of the repository, with slashes.
type Revision struct {
	Commit string
	// Top is the work tree and Dir the copy. Neither has a link in it.
	Top, Dir string
	// Unread says what was asked for, and this clone cannot give.
	Unread []string

	entries []entry
	objects map[string]*objects
	root    *os.Root
	written map[string]bool
}

// entry is a file, a link, or a submodule that could not be listed.
type entry struct {
	path, mode, id string
	// repository is the folder of the one that has its object.
	repository string
}

const (
	linkMode      = "120000"
	submoduleMode = "160000"
	// hiddenMode is not one of git's.
	hiddenMode = "hidden"
)

// Open finds the commit at which the work in a folder's repository parted from a revision: their merge base.
func Open(ctx context.Context, dir, name string) (*Revision, error) {
	top, err := git(ctx, dir, "rev-parse", "--show-toplevel")
	if errors.Is(err, exec.ErrNotFound) {
		return nil, errors.New("git is not on PATH; install it")
	} else if err != nil {
		return nil, fmt.Errorf("git finds no work tree at %s: %w", dir, err)
	}
	r := &Revision{Top: top, objects: map[string]*objects{}, written: map[string]bool{}}
	if r.Commit, err = mergeBase(ctx, top, name); err != nil {
		return nil, err
	}
	if r.entries, err = list(ctx, top, r.Commit, ""); err != nil {
		return nil, fmt.Errorf("git cannot list its files; if this is a partial clone, clone without --filter: %w", err)
	}
	if r.entries, err = leaveOutHidden(ctx, top, r.entries); err != nil {
		return nil, fmt.Errorf("git cannot list the work tree's files: %w", err)
	}
	slices.SortFunc(r.entries, func(a, b entry) int { return strings.Compare(a.path, b.path) })
	if err := r.makeDir(); err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

func commitOf(ctx context.Context, top, name string) (string, error) {
	// A suffix would become part of a name such as ":/text", so the object is peeled apart.
	object, err := git(ctx, top, "rev-parse", "--verify", "--quiet", "--end-of-options", name)
	if err != nil || strings.HasPrefix(object, "^") {
		return "", errors.Join(err, os.ErrNotExist)
	}
	return git(ctx, top, "rev-parse", "--verify", "--quiet", "--end-of-options", object+"^{commit}")
}

func mergeBase(ctx context.Context, top, name string) (string, error) {
	unlessShallow := func(fault, advice string) error {
		if shallow, _ := git(ctx, top, "rev-parse", "--is-shallow-repository"); shallow == "true" {
			return fmt.Errorf("%s in this shallow clone; fetch the branch and its history with `git fetch --unshallow`, or give actions/checkout `fetch-depth: 0`", fault)
		}
		return fmt.Errorf("%s; %s", fault, advice)
	}
	commit, err := commitOf(ctx, top, name)
	if err != nil {
		advice := "name a branch, a tag or a commit that has been fetched"
		if _, err := commitOf(ctx, top, "refs/remotes/origin/"+name); err == nil {
			return "", fmt.Errorf("it is an unknown revision; did you mean %q?", "origin/"+name)
		}
		return "", unlessShallow("it is an unknown revision", advice)
	}
	commits := []string{"merge-base", commit, "HEAD"}
	// During a merge, the work tree holds the other side's changes too.
	if merging, err := commitOf(ctx, top, "MERGE_HEAD"); err == nil {
		commits = append(commits, merging)
	}
	base, err := git(ctx, top, commits...)
	if err != nil {
		return "", unlessShallow("it shares no history with HEAD", "name the branch that this one started from")
	}
	return base, nil
}

// list gives a commit's files, with those of each submodule that is checked out.
func list(ctx context.Context, repository, commit, prefix string) (entries []entry, _ error) {
	out, err := git(ctx, repository, "ls-tree", "-r", "-z", "--full-tree", commit)
	if err != nil {
		return nil, err
	}
	for line := range strings.SplitSeq(out, "\x00") {
		head, name, _ := strings.Cut(line, "\t")
		fields := strings.Fields(head)
		if len(fields) != 3 || !filepath.IsLocal(name) || path.Clean(name) != name || name == "." {
			continue // Git would not check it out either.
		}
		e := entry{prefix + name, fields[0], fields[2], repository}
		if e.mode == submoduleMode {
			entries = append(entries, listSubmodule(ctx, e, filepath.Join(repository, name))...)
		} else {
			entries = append(entries, e)
		}
	}
	return entries, nil
}

// listSubmodule gives nothing for an empty folder, of which the work tree shows nothing either.
func listSubmodule(ctx context.Context, e entry, dir string) []entry {
	if children, err := os.ReadDir(dir); err == nil && len(children) == 0 {
		return nil
	}
	if top, _ := git(ctx, dir, "rev-parse", "--show-toplevel"); top == dir {
		if entries, err := list(ctx, dir, e.id, e.path+"/"); err == nil {
			return entries
		}
	}
	return []entry{e}
}

// makeDir gives the copy the work tree's name, which a project at the top may go by, and the mark of a repository's top.
func (r *Revision) makeDir() error {
	temp, err := os.MkdirTemp("", "lakepact-base-")
	if err != nil {
		return err
	}
	r.Dir = filepath.Join(temp, filepath.Base(filepath.Join("top", filepath.Base(r.Top))))
	if err := os.MkdirAll(filepath.Join(r.Dir, ".git"), 0o700); err != nil {
		return err
	}
	resolved, err := filepath.EvalSymlinks(r.Dir)
	if err != nil {
		return err
	}
	r.Dir = resolved
	r.root, err = os.OpenRoot(r.Dir)
	return err
}

// Close removes the copy.
func (r *Revision) Close() {
	for _, o := range r.objects {
		o.close()
	}
	if r.root != nil {
		_ = r.root.Close()
	}
	if r.Dir != "" {
		_ = os.RemoveAll(filepath.Dir(r.Dir)) // What is left lies among the system's temporary files.
	}
}

// Paths lists the commit's files and links, sorted.
func (r *Revision) Paths() (paths []string) {
	for _, e := range r.entries {
		if e.mode != submoduleMode && e.mode != hiddenMode {
			paths = append(paths, e.path)
		}
	}
	return paths
}

func (r *Revision) search(name string) (int, bool) {
	return slices.BinarySearchFunc(r.entries, name, func(e entry, name string) int { return strings.Compare(e.path, name) })
}

// at gives the entry with this path, or those below it, or the link or the submodule that the path leads through.
func (r *Revision) at(name string) []entry {
	if name == "." {
		return r.entries
	}
	for above := name; above != "."; above = path.Dir(above) {
		if i, found := r.search(above); found && (above == name || r.entries[i].mode == linkMode || r.entries[i].mode == submoduleMode) {
			return r.entries[i : i+1]
		}
	}
	first, _ := r.search(name + "/")
	end, _ := r.search(name + "0") // This follows the slash.
	return r.entries[first:end]
}
