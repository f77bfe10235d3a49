package run

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/lakepact/lakepact/graph"
	"github.com/lakepact/lakepact/internal/cachedir"
	"github.com/lakepact/lakepact/internal/workspace"
	"github.com/lakepact/lakepact/runtimecheck/run/internal/pyenv"
	"github.com/lakepact/lakepact/runtimecheck/run/internal/pyworker"
)

// preparePython gives each Python step its environment.
func (s *session) preparePython(ctx context.Context) (err error) {
	var finder *pyenv.Finder
	for _, t := range s.tasks {
		if t.step == nil || t.step.IsSQL() {
			continue
		}
		if finder == nil {
			cache := s.pythonCache()
			finder = &pyenv.Finder{Override: s.Python, Project: s.Place.Root, Cache: cache, Notify: s.Observer.Noted}
			if s.library, err = pyworker.Unpack(cache); err != nil {
				return fmt.Errorf("cannot unpack the Python package: %w; set LAKEPACT_CACHE_DIR to a writable folder", err)
			}
		}
		if t.environment, err = finder.Find(ctx, s.pythonNeeds(t.step)); err != nil {
			return fmt.Errorf("%s: %w", t.report.Model, err)
		}
	}
	return nil
}

// pythonCache falls back on the project for a user with no writable home.
func (s *session) pythonCache() string {
	if folder, err := cachedir.For("python"); err == nil && os.MkdirAll(folder, 0o700) == nil {
		return folder
	}
	return filepath.Join(s.Place.Root, ".lakepact-python")
}

func (s *session) pythonNeeds(step *graph.Step) pyenv.Needs {
	needs := pyenv.Needs{Version: s.Plan.Project.PythonVersion, Declared: step.Environment != nil}
	if needs.Declared {
		needs.Version, needs.Pip = cmp.Or(step.Environment.Version, needs.Version), step.Environment.Pip
	}
	if s.Python != "" {
		return needs
	}
	if step.Spark {
		needs.Libraries = append(needs.Libraries, pyenv.Library("pyspark"))
	}
	for _, input := range step.Inputs {
		if library := pyenv.Library(string(input.Frame)); library != "" {
			needs.Libraries = append(needs.Libraries, library)
		}
	}
	// A declared environment gets only what loading its file takes. The others share one.
	if needs.Declared {
		source, _ := os.ReadFile(filepath.Join(s.Place.Root, step.File)) // The worker reports a missing file.
		needs.Libraries = append(needs.Libraries, pyenv.Libraries(string(source), false)...)
		return needs
	}
	if s.projectLibraries == nil {
		s.projectLibraries = librariesBelow(s.Place.Root)
	}
	needs.Libraries = append(needs.Libraries, s.projectLibraries...)
	return needs
}

func librariesBelow(root string) []string {
	libraries := []string{}
	workspace.EachFile(root, func(path string) {
		if !strings.HasSuffix(path, ".py") {
			return
		}
		text, _ := workspace.ReadText(path)
		libraries = append(libraries, pyenv.Libraries(text, true)...)
	})
	return libraries
}
