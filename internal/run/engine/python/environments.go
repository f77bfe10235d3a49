package python

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync/atomic"

	"github.com/lakepact/lakepact/graph"
	"github.com/lakepact/lakepact/internal/cachedir"
	"github.com/lakepact/lakepact/internal/run/engine"
	"github.com/lakepact/lakepact/internal/run/pyenv"
	"github.com/lakepact/lakepact/internal/run/pyworker"
)

// Engine serves one run. Prepare every step before running any, and close it after the last.
type Engine struct {
	// Root is the project's folder, and Version the project's version of Python, or "".
	Root, Version string
	// Sources returns the text of each Python file in the project.
	Sources func() []string
	// Unsaved has the texts that take the place of files, by absolute path.
	Unsaved map[string]string
	// Override is an interpreter that takes the place of every environment.
	Override string
	// Notify is told when something slow begins.
	Notify func(message string)

	finder       *pyenv.Finder
	environments map[*graph.Step]pyenv.Environment
	interpreters map[string]*interpreter
	// library is the folder of the Python package, and projectLibraries what the project imports.
	library          string
	projectLibraries []string
}

// An interpreter is shared by the steps whose environment it is.
type interpreter struct {
	steps  int
	called atomic.Bool
	warm   pyworker.Warm
}

// warmFor returns nil for what may be the interpreter's only call, which a warm Python would not speed up.
func (e *Engine) warmFor(step *graph.Step) *pyworker.Warm {
	python := e.interpreters[e.environments[step].Python]
	if !python.called.Swap(true) && python.steps == 1 {
		return nil
	}
	return &python.warm
}

// Close ends the warm Pythons.
func (e *Engine) Close() {
	for _, python := range e.interpreters {
		python.warm.Close()
	}
}

// Prepare finds or builds the step's environment.
func (e *Engine) Prepare(ctx context.Context, name string, step *graph.Step) (_ engine.Setup, err error) {
	if e.finder == nil {
		cache := e.cache()
		if e.library, err = pyworker.Unpack(cache); err != nil {
			return engine.Setup{}, fmt.Errorf("cannot unpack the Python package: %w; set LAKEPACT_CACHE_DIR to a writable folder", err)
		}
		e.finder = &pyenv.Finder{Override: e.Override, Project: e.Root, Cache: cache, Notify: e.Notify}
		e.environments, e.interpreters = map[*graph.Step]pyenv.Environment{}, map[string]*interpreter{}
	}
	if e.environments[step], err = e.finder.Find(ctx, e.needs(step)); err != nil {
		return engine.Setup{}, fmt.Errorf("%s: %w", name, err)
	}
	python := e.environments[step].Python
	e.interpreters[python] = cmp.Or(e.interpreters[python], &interpreter{})
	e.interpreters[python].steps++
	return engine.Setup{Environment: e.environments[step].Fingerprint, LoadsFiles: true}, nil
}

// cache falls back on the project for a user with no writable home.
func (e *Engine) cache() string {
	if folder, err := cachedir.For("python"); err == nil && os.MkdirAll(folder, 0o700) == nil {
		return folder
	}
	return filepath.Join(e.Root, ".lakepact-python")
}

func (e *Engine) needs(step *graph.Step) pyenv.Needs {
	needs := pyenv.Needs{Version: e.Version, Declared: step.Environment != nil}
	if needs.Declared {
		needs.Version, needs.Pip = cmp.Or(step.Environment.Version, needs.Version), step.Environment.Pip
	}
	if e.Override != "" {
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
		file := filepath.Join(e.Root, step.File)
		saved, _ := os.ReadFile(file) // The worker reports a missing file.
		needs.Libraries = append(needs.Libraries, pyenv.Libraries(cmp.Or(e.Unsaved[file], string(saved)), false)...)
		return needs
	}
	if e.projectLibraries == nil {
		e.projectLibraries = []string{}
		for _, text := range e.Sources() {
			e.projectLibraries = append(e.projectLibraries, pyenv.Libraries(text, true)...)
		}
	}
	needs.Libraries = append(needs.Libraries, e.projectLibraries...)
	return needs
}
