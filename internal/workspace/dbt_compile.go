package workspace

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/lakepact/lakepact/internal/dbtproject"
	"github.com/lakepact/lakepact/parsers/dbt"
)

// compile is a manifest that has been read. A workspace keeps the last good one of each project,
// since dbt writes one without SQL before it compiles, and other commands leave such a one.
type compile struct {
	stamp    string
	manifest *dbt.Manifest
	// projectText is the dbt_project.yml that was compiled, or "" if that is not known.
	projectText string
}

// largestManifest is far above that of a project with ten thousand models.
const largestManifest = 2 << 30

// targetOf gives the absolute folder in which dbt leaves its results.
func targetOf(root string, pkg *dbtproject.Package) string {
	if chosen := os.Getenv("DBT_TARGET_PATH"); chosen != "" {
		return resolve(root, pkg.Path(filepath.ToSlash(chosen)))
	}
	return resolve(root, pkg.Target)
}

// compileFiles lists the results of dbt's that a check reads.
func compileFiles(root string, pkg *dbtproject.Package) []string {
	target := targetOf(root, pkg)
	return []string{filepath.Join(target, dbtproject.ManifestFile), filepath.Join(target, dbtproject.CatalogFile)}
}

// readCompile gives a project its manifest, and says whether its project file is the one that was compiled.
func (w *Workspace) readCompile(root string, project *dbtproject.Project, projectText string) error {
	file := filepath.Join(targetOf(root, project.Package), dbtproject.ManifestFile)
	kept, _ := w.compiles.Load(file)
	last, _ := kept.(compile)
	info, err := os.Stat(file)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		w.compiles.Delete(file)
		return fmt.Errorf("there is no %s; run `dbt compile` in %s", w.shown(file), filepath.Join(root, project.Dir))
	case err != nil:
		return unreadable(file, err)
	case info.Size() > largestManifest:
		return fmt.Errorf("%s is larger than the limit of %d GiB", w.shown(file), largestManifest>>30)
	}
	isCurrent := true
	if stamp := fmt.Sprint(info.Size(), info.ModTime().UnixNano()); stamp != last.stamp {
		manifest, err := w.readManifest(file, info)
		if err != nil && last.manifest == nil {
			return err
		}
		if isCurrent = err == nil; isCurrent {
			last = compile{stamp: stamp, manifest: manifest}
		}
	}
	if last.projectText == "" && isCurrent && wasCompiled(filepath.Join(root, project.File()), projectText, filepath.Dir(file), last.manifest) {
		last.projectText = projectText
	}
	w.compiles.Store(file, last)
	project.Manifest, project.Changed = last.manifest, !dbt.SameText(projectText, last.projectText)
	return nil
}

func (w *Workspace) readManifest(file string, info fs.FileInfo) (*dbt.Manifest, error) {
	if !info.Mode().IsRegular() {
		return nil, unreadable(file, errors.New("it is not a regular file"))
	}
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, unreadable(file, err)
	}
	manifest, err := dbt.ParseManifest(data)
	if err != nil {
		return nil, fmt.Errorf("%s %w", w.shown(file), err)
	}
	return manifest, nil
}

// wasCompiled reports whether dbt_project.yml had this text at the compile. The manifest does not say, but the state that dbt
// keeps beside it holds the text's digest. Where a manifest was copied without that, only the file's time can tell.
func wasCompiled(file, text, target string, manifest *dbt.Manifest) bool {
	if state, err := readUpTo(filepath.Join(target, "partial_parse.msgpack"), largestManifest); err == nil {
		digest := sha256.Sum256([]byte(dbt.Normalized(text)))
		return strings.Contains(state, hex.EncodeToString(digest[:]))
	}
	compiled, _ := time.Parse(time.RFC3339Nano, manifest.Metadata.GeneratedAt) // The zero time is before any file's.
	saved, _ := ReadText(file)
	info, err := os.Stat(file)
	return err == nil && saved == text && info.ModTime().Before(compiled)
}
