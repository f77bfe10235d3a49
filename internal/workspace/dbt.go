package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/lakepact/lakepact/internal/dbtproject"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/parsers"
	"github.com/lakepact/lakepact/parsers/dbt"
)

const dbtIgnoreFile = ".dbtignore"

func isDbtRoot(dir string) bool {
	info, err := os.Stat(filepath.Join(dir, dbtproject.File))
	return err == nil && !info.IsDir()
}

// dbtRootAbove gives the folder of the dbt project that a path lies in, or "". An installed package belongs to the project around it.
func dbtRootAbove(dir string) string {
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if isDbtRoot(dir) && filepath.Base(filepath.Dir(dir)) != "dbt_packages" {
			return dir
		}
	}
	return ""
}

// dbtRootsBelow lists the dbt projects below a folder, but not those inside another, which are its packages or their tests.
func dbtRootsBelow(dir string) (roots []string) {
	if !isFolder(dir) {
		return nil
	}
	// A folder that cannot be read shows no project.
	_ = walk(openFolder(dir), func(e entry) bool {
		if !e.isDir || e.isLink || e.parent.ignores(e.path, true) {
			return false
		}
		if isDbtRoot(e.path) {
			roots = append(roots, e.path)
			return false
		}
		return true
	})
	return roots
}

// dbtRootOf gives the absolute folder that a project's dbt: names, or "".
func dbtRootOf(root string) string {
	file := projectFile(root)
	text, _ := ReadText(filepath.Join(root, file)) // Loading says why it cannot be read.
	if named := parsers.ParseProject(file, text).Dbt.Value; named != "" {
		return filepath.Clean(resolve(root, named))
	}
	return ""
}

// HasProjectFile reports whether a folder has one that is not dbt's.
func HasProjectFile(dir string) bool { return projectFile(dir) != "" }

// IsDbt reports whether the project is a dbt project alone, with no project file of Lakepact's.
func (p Place) IsDbt() bool { return p.File == dbtproject.File }

// dbtAlone is the project that a folder with only a dbt_project.yml stands for.
func dbtAlone() *parsers.Project {
	return &parsers.Project{File: dbtproject.File, Namespace: "public", Dbt: parsers.Text{Value: "."}}
}

// openDbt reads the settings of the dbt project that a project has inside its folder, or returns nil.
func (w *Workspace) openDbt(root string, project *parsers.Project) (*dbtproject.Project, error) {
	if project.Dbt.Value == "" {
		return nil, nil
	}
	folder := resolve(root, project.Dbt.Value)
	if !isDbtRoot(folder) {
		project.Problems = append(project.Problems, diag.New(diag.Syntax, project.Dbt.At.In(project.File), "there is no %s in %q", dbtproject.File, project.Dbt.Value).
			WithHelp("name the dbt project's folder, relative to this file"))
		return nil, nil
	}
	dir, isInside := inside(root, folder)
	if !isInside {
		return nil, nil // It is checked as a project of its own, beside this one.
	}
	text, err := w.read(filepath.Join(folder, dbtproject.File))
	if err != nil {
		return nil, err
	}
	opened := &dbtproject.Project{Manifest: &dbt.Manifest{}}
	opened.Package, err = dbtproject.ParsePackage(dir, text)
	if w.options.Running {
		return opened, nil // A run reads dbt's tables from the catalog.
	}
	if err != nil {
		err = fmt.Errorf("%s %w", w.shown(filepath.Join(folder, dbtproject.File)), err)
	} else {
		err = w.readCompile(root, opened, text)
	}
	if err != nil && !w.options.Isolated {
		return nil, err
	}
	if err != nil {
		opened.Trouble = err.Error()
	}
	opened.Installed = w.installedPackages(root, opened.Package)
	opened.Catalog, err = w.readDbtCatalog(root, opened)
	return opened, w.unlessServing(err)
}

// shown gives a path as the user would write it.
func (w *Workspace) shown(file string) string {
	if relative, ok := inside(w.options.Dir, file); ok {
		return relative
	}
	return file
}

func (w *Workspace) installedPackages(root string, own *dbtproject.Package) (installed []*dbtproject.Package) {
	children, _ := os.ReadDir(resolve(root, own.InstallDir)) // Without it, the manifest still names their tables.
	for _, child := range children {
		dir := path.Join(own.InstallDir, child.Name())
		text, err := w.read(filepath.Join(root, dir, dbtproject.File))
		if err != nil {
			continue
		}
		if pkg, err := dbtproject.ParsePackage(dir, text); err == nil {
			installed = append(installed, pkg)
		}
	}
	return installed
}

// dbtScope decides which files are a dbt project's. As in dbt, Git's ignore files have no say.
type dbtScope struct {
	root string
	*dbtproject.Project
}

// open gives a folder of a package, under the rules of its .dbtignore.
func (s dbtScope) open(pkg *dbtproject.Package, dir string) folder {
	top := folder{rules: noFolder.rules, files: []string{dbtIgnoreFile}}.enter(filepath.Join(s.root, pkg.Dir))
	return folder{path: filepath.Join(s.root, dir), rules: top.rules}
}

func (s dbtScope) holds(relative string) bool {
	kind, pkg := s.KindOf(relative)
	return kind != dbtproject.NotRead && !s.open(pkg, pkg.Dir).ignores(filepath.Join(s.root, relative), false)
}

func (s dbtScope) files() (files []string, failure error) {
	files = []string{s.File()}
	for _, pkg := range slices.Concat([]*dbtproject.Package{s.Package}, s.Installed) {
		for _, dir := range pkg.Folders() {
			if !isFolder(filepath.Join(s.root, dir)) {
				continue
			}
			failure = cmp.Or(failure, walk(s.open(pkg, dir), func(e entry) bool {
				relative := path.Join(dir, e.relative)
				if e.parent.ignores(e.path, e.isDir) || relative == s.Target || relative == s.InstallDir {
					return false
				}
				if kind, _ := s.KindOf(relative); kind != dbtproject.NotRead && !e.isDir {
					files = append(files, relative)
				}
				return true
			}))
		}
	}
	slices.Sort(files)
	return slices.Compact(files), failure
}

// takes reports whether a file or a folder of the project around is left to dbt.
func (s dbtScope) takes(relative string) bool {
	if s.Project == nil {
		return false
	}
	if s.Dir != "." {
		return relative == s.Dir
	}
	return relative == s.Target || relative == s.InstallDir || slices.Contains(s.Folders(), relative) || isDbtRoot(filepath.Join(s.root, relative))
}

// readDbtSources adds the files of a dbt project to some texts.
func (w *Workspace) readDbtSources(ctx context.Context, s dbtScope, texts map[string]string) error {
	files, err := s.files()
	if err != nil {
		return err
	}
	own, err := w.readFiles(ctx, s.root, files, s.holds, w.unlessServing)
	maps.Copy(texts, own)
	return err
}

// ErrDbtRuns is the error for a run of a dbt project.
var ErrDbtRuns = errors.New("dbt runs this project, and Lakepact only checks it; use `dbt build`")

// IsLeftToDbt reports whether a project that was opened for a run has only dbt's models.
func (p *Project) IsLeftToDbt() bool {
	settings := p.Snapshot.Project()
	return p.IsDbt() || settings.Dbt.Value != "" && len(settings.Files) == 0 && p.Snapshot.Summary().Models == 0
}

// isReadByDbt reports whether a file's name is that of one which only a dbt project has among its sources.
func isReadByDbt(file string) bool {
	return slices.Contains([]string{".yml", ".yaml", ".csv", dbtIgnoreFile}, filepath.Ext(file))
}

// reloadsDbt reports whether a change to a file needs more than that file to be read again.
func (p *Project) reloadsDbt(file string) bool {
	project := p.Snapshot.Dbt()
	if project == nil {
		return false
	}
	name := filepath.Base(file)
	isSetting := (name == dbtproject.File || name == dbtIgnoreFile) && within(filepath.Join(p.Root, project.Dir), file)
	return isSetting || slices.Contains(compileFiles(p.Root, project.Package), file)
}
