package workspace

import (
	"context"
	"errors"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/dbtproject"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/parsers"
)

// copyProject takes from git what a check of a project reads. The work tree stands in for what is seldom
// committed: data, a lock file, and dbt's results and packages.
func (b *Base) copyProject(ctx context.Context, pair *Pair, present, earlier *Workspace) error {
	root := b.copyOf(pair.Folder)
	project := dbtAlone()
	if file := projectFile(root); file != "" {
		text, _ := ReadText(filepath.Join(root, file)) // Loading says why it cannot be read.
		project = parsers.ParseProject(file, text)
	}
	if _, err := b.revision.Copy(ctx, pair.Folder, func(file string) bool {
		isMark := slices.Contains([]string{lockName, "pyvenv.cfg"}, path.Base(file))
		return isMark || isSourceAnywhere(file) || IsIgnoreFile(file) || project.Dbt.Value != "" && isReadByDbt(file)
	}); err != nil {
		return err
	}
	if lock := filepath.Join(root, lockName); !exists(lock) {
		if err := b.link(lock, filepath.Join(pair.Root, lockName)); err != nil {
			return err
		}
	}
	pair.untracked = map[string]bool{}
	for _, entry := range project.Files {
		isTracked, err := b.copyData(ctx, root, entry)
		if err != nil {
			return err
		}
		pair.untracked[pipeline.Qualify(project.Namespace, entry.Table.Value)] = !isTracked
	}
	if pair.After == nil || pair.After.Snapshot.Dbt() == nil || project.Dbt.Value == "" {
		return nil
	}
	return b.shareCompile(pair.After, root, project, present, earlier)
}

// link makes a path of the copy lead to one of the work tree, if there is something.
func (b *Base) link(from, to string) error {
	name, ok := inside(b.revision.Dir, from)
	if !ok || name == "." || !exists(to) {
		return nil
	}
	return b.revision.Link(name, to)
}

var plainBraces = strings.NewReplacer("{", `\{`, "}", `\}`)

// copyData reports whether git holds files for each of an entry's paths.
func (b *Base) copyData(ctx context.Context, root string, entry parsers.DataFile) (bool, error) {
	for _, written := range entry.Paths {
		pattern, ok := inside(b.revision.Dir, resolve(root, written.Value))
		if !ok {
			return false, nil
		}
		files, err := b.revision.Copy(ctx, pattern, func(file string) bool { return !isHidden(file) })
		if wildcard := strings.IndexAny(pattern, "*?["); files == 0 && err == nil && wildcard >= 0 {
			globs := []string{plainBraces.Replace(pattern)}
			files, err = b.revision.Copy(ctx, path.Dir(pattern[:wildcard]), func(file string) bool { return !isHidden(file) && matchesAny(globs, file) })
		}
		if files == 0 || err != nil {
			return false, err
		}
	}
	return true, nil
}

// shareCompile lets the base's dbt files be read as edits to the work tree's last compile.
func (b *Base) shareCompile(after *Project, root string, project *parsers.Project, present, earlier *Workspace) error {
	folder := resolve(root, project.Dbt.Value)
	dir, isInside := inside(root, folder)
	if !isInside {
		return nil
	}
	text, _ := ReadText(filepath.Join(folder, dbtproject.File))
	was, _ := dbtproject.ParsePackage(dir, text) // Loading reports either fault.
	is := after.Snapshot.Dbt().Package
	from, to := targetOf(root, was), targetOf(after.Root, is)
	if compiled, ok := present.compiles.Load(filepath.Join(to, dbtproject.ManifestFile)); ok {
		earlier.compiles.Store(filepath.Join(from, dbtproject.ManifestFile), compiled)
	}
	return errors.Join(b.link(from, to), b.link(resolve(root, was.InstallDir), resolve(after.Root, is.InstallDir)))
}

// placeOf gives the place whose folder a files: entry is read from.
func (d *dataFiles) placeOf(table string) Place {
	place := d.place
	if d.pair != nil && d.pair.untracked[table] {
		place.Root = d.pair.Root
	}
	return place
}
