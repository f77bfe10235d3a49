// Package dbtproject says which files a dbt project and its packages have, and what dbt_project.yml sets for each.
package dbtproject

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/parsers/dbt"
	"github.com/lakepact/lakepact/parsers/dbt/properties"
)

// The names of dbt's own files.
const (
	File         = "dbt_project.yml"
	ManifestFile = "manifest.json"
	CatalogFile  = "catalog.json"
)

// Project is what is known of a dbt project besides the texts of its files. It is never changed.
// Its paths are relative to the root of the Lakepact project that has it, with slashes.
type Project struct {
	// Package is the project's own.
	*Package
	// Installed are the packages that `dbt deps` has put in place.
	Installed []*Package
	// Manifest is empty if Trouble says why there is none.
	Manifest *dbt.Manifest
	Trouble  string
	// Catalog is from catalog.json, or else from the lock file.
	Catalog dbt.Catalog
	// Changed means that dbt_project.yml may differ from the one that was compiled.
	Changed bool
}

// Package is a dbt_project.yml.
type Package struct {
	Name string
	// Root is the file's YAML.
	Root *properties.Node
	// Dir is its folder, which the other paths start with.
	Dir                                               string
	Models, SeedDirs, Snapshots, Tests, Macros, Other []string
	// Target and InstallDir may be absolute.
	Target, InstallDir string
}

// ParsePackage reads the dbt_project.yml of a folder. After an error, it gives dbt's defaults.
func ParsePackage(dir, text string) (*Package, error) {
	file := properties.Parse(path.Join(dir, File), text)
	p := &Package{Dir: dir, Root: file.Root, Name: file.Root.Get("name").String()}
	var err error
	if len(file.Problems) > 0 {
		line, _ := diag.NewLines(text).Position(file.Problems[0].Start, diag.Bytes)
		err = fmt.Errorf("has a fault in line %d: %s", line+1, file.Problems[0].Message)
	} else if p.Name == "" {
		err = errors.New("gives the project no name")
	}
	p.Models, p.SeedDirs, p.Snapshots = p.paths("model-paths", "models"), p.paths("seed-paths", "seeds"), p.paths("snapshot-paths", "snapshots")
	p.Tests, p.Macros = p.paths("test-paths", "tests"), p.paths("macro-paths", "macros")
	p.Other = append(p.paths("analysis-paths", "analyses"), p.paths("function-paths", "functions")...)
	p.Target, p.InstallDir = p.Path(p.word("target-path", "target")), p.Path(p.word("packages-install-path", "dbt_packages"))
	return p, err
}

// Path places a path that is written relative to the package.
func (p *Package) Path(written string) string {
	if written = strings.ReplaceAll(written, `\`, "/"); path.IsAbs(written) {
		return written
	}
	return path.Join(p.Dir, written)
}

// Relative undoes Path.
func (p *Package) Relative(file string) string { return strings.TrimPrefix(file, p.Dir+"/") }

// File is the package's dbt_project.yml.
func (p *Package) File() string { return p.Path(File) }

func (p *Package) word(key, usual string) string {
	if given := p.Root.Get(key); given.String() != "" && !given.HasJinja() {
		return given.Text
	}
	return usual
}

func (p *Package) paths(key, usual string) (paths []string) {
	given := p.Root.Get(key)
	if given == nil || given.IsScalar() {
		return []string{p.Path(usual)}
	}
	for _, item := range given.List() {
		if item.IsScalar() && !path.IsAbs(item.Text) {
			paths = append(paths, p.Path(item.Text))
		}
	}
	return paths
}

// Folders lists those in which dbt looks for the package's files.
func (p *Package) Folders() []string {
	return slices.Concat(p.Models, p.SeedDirs, p.Snapshots, p.Tests, p.Macros, p.Other)
}

// Settings lists what the project file says of one of its nodes for a key such as "enabled", the innermost first.
func (p *Package) Settings(resource dbt.Resource, file, name, key string) (values []*properties.Node) {
	section, folders := string(resource)+"s", p.Models
	switch resource {
	case dbt.Seed:
		folders = p.SeedDirs
	case dbt.Snapshot:
		folders = p.Snapshots
	case dbt.Test:
		folders = p.Tests
		if p.Root.Get("data_tests") != nil {
			section = "data_tests"
		}
	default:
	}
	below := strings.TrimPrefix(file, folderOf(folders, file)+"/")
	steps := append([]string{section, p.Name}, strings.Split(strings.TrimSuffix(below, path.Ext(below)), "/")...)
	if resource == dbt.Snapshot {
		steps = append(steps, name)
	}
	level := p.Root
	for _, step := range steps {
		level = level.Get(step)
		if given := cmp.Or(level.Get("+"+key), level.Get(key)); given != nil {
			values = append(values, given)
		}
	}
	slices.Reverse(values)
	return values
}

// FoldersAbove lists those between one of the package's own folders and a file in it.
func (p *Package) FoldersAbove(file string) []string {
	steps := strings.Split(strings.TrimPrefix(file, folderOf(p.Folders(), file)+"/"), "/")
	return steps[:len(steps)-1]
}

func folderOf(folders []string, file string) string {
	for _, folder := range folders {
		if within(folder, file) {
			return folder
		}
	}
	return ""
}

func within(folder, file string) bool {
	return folder == "." || len(file) > len(folder) && file[len(folder)] == '/' && file[:len(folder)] == folder
}

// FileKind is what dbt makes of a file.
type FileKind uint8

// The kinds. A Properties file is YAML that describes nodes.
const (
	NotRead FileKind = iota
	SQLModel
	PythonModel
	SnapshotFile
	SingularTest
	MacroFile
	SeedFile
	Properties
	Settings
)

func isYAML(file string) bool { return path.Ext(file) == ".yml" || path.Ext(file) == ".yaml" }

// KindOf says what a file is, and in which package. The tests of installed packages are not read.
func (p *Project) KindOf(file string) (FileKind, *Package) {
	if p == nil {
		return NotRead, nil
	}
	if !p.IsInstalled(file) {
		return p.kindOf(file), p.Package
	}
	for _, installed := range p.Installed {
		if kind := installed.kindOf(file); kind != NotRead && kind != SingularTest {
			return kind, installed
		}
	}
	return NotRead, nil
}

func (p *Package) kindOf(file string) FileKind {
	in := func(folders []string) bool { return folderOf(folders, file) != "" }
	extension := path.Ext(file)
	isSQL := strings.EqualFold(extension, ".sql")
	switch {
	case isYAML(file) && file == p.File():
		return Settings
	case isYAML(file) && in(p.Folders()) && file != p.Path("profiles.yml"):
		return Properties
	case isSQL && in(p.Models):
		return SQLModel
	case extension == ".py" && in(p.Models):
		return PythonModel
	case isSQL && in(p.Snapshots):
		return SnapshotFile
	case isSQL && in(p.Macros):
		return MacroFile
	case isSQL && in(p.Tests) && !within(folderOf(p.Tests, file)+"/generic", file) && !within(folderOf(p.Tests, file)+"/fixtures", file):
		return SingularTest
	case strings.EqualFold(extension, ".csv") && in(p.SeedDirs):
		return SeedFile
	}
	return NotRead
}

// IsInstalled reports whether a file belongs to an installed package, which the project's people do not edit.
func (p *Project) IsInstalled(file string) bool { return p != nil && within(p.InstallDir, file) }

// MayCreate reports whether a node, a hook or a macro may create a function or a type of this name in the warehouse.
func (p *Project) MayCreate(name string) bool {
	creates := regexp.MustCompile(`(?i)\bcreate\s+(\w+\s+){0,3}(macro|function|type)\s+(if\s+not\s+exists\s+)?(.*\.)?"?` + regexp.QuoteMeta(name) + `\b`)
	mentions := func(text string) bool {
		return strings.Contains(strings.ToLower(text), "create") && creates.MatchString(text)
	}
	for _, n := range p.Manifest.Nodes {
		if mentions(n.Raw) || slices.ContainsFunc(slices.Concat(n.Config.PreHooks, n.Config.PostHooks), mentions) {
			return true
		}
	}
	for _, function := range p.Manifest.Functions {
		if strings.EqualFold(function.Name, name) {
			return true
		}
	}
	for _, macro := range p.Manifest.Macros {
		if mentions(macro.SQL) {
			return true
		}
	}
	return p.Changed
}
