// Package pyenv finds or builds the Python environment that a model runs in.
package pyenv

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/lakepact/lakepact/internal/run/child"
)

// Needs is what a model asks of its environment.
type Needs struct {
	// Declared means that the model has a @python decorator.
	Declared bool
	// Version is a prefix such as "3.12", or "" for any.
	Version string
	// Pip holds requirements, such as "polars==1.44.2".
	Pip []string
	// Libraries are requirements that a built environment gets unless Pip names them.
	Libraries []string
}

// Environment is an interpreter that can run the worker.
type Environment struct {
	Python string
	// Fingerprint changes with the interpreter's version and its packages.
	Fingerprint string
	// Built means that Lakepact made it, so that Needs.Pip is how to add to it.
	Built bool
}

// Finder hands out environments, preparing each once. It is safe for concurrent use.
type Finder struct {
	// Override is an interpreter that takes the place of every environment.
	Override string
	// Project is the project's folder, and Cache holds the environments built.
	Project, Cache string
	// Notify is told when something slow begins.
	Notify func(message string)

	found sync.Map
}

// Find returns the override, else the declared environment, else the
// project's own, else one built with the libraries that the model imports.
func (f *Finder) Find(ctx context.Context, needs Needs) (Environment, error) {
	python := f.Override
	if python == "" && !needs.Declared {
		python = projectPython(f.Project)
	}
	if python != "" {
		return f.once(python, func() (Environment, error) {
			found, err := inspect(ctx, python)
			return found.environment(false), err
		})
	}
	wanted, err := needs.recipe()
	if err != nil {
		return Environment{}, err
	}
	return f.once(wanted.key(), func() (Environment, error) { return f.built(ctx, wanted) })
}

func (f *Finder) once(key string, prepare func() (Environment, error)) (Environment, error) {
	first, _ := f.found.LoadOrStore(key, sync.OnceValues(prepare))
	return first.(func() (Environment, error))()
}

// projectPython looks for a virtual environment in the project or above it in
// its repository, then for an active one that has PyArrow.
func projectPython(project string) string {
	for _, folder := range foldersInRepository(project) {
		for _, name := range []string{".venv", "venv"} {
			if python := interpreterIn(filepath.Join(folder, name)); exists(python) {
				return python
			}
		}
	}
	for _, variable := range []string{"VIRTUAL_ENV", "CONDA_PREFIX"} {
		if active := os.Getenv(variable); active != "" {
			if found, _ := doublestar.Glob(os.DirFS(active), "lib/python3*/site-packages/pyarrow"); len(found) > 0 {
				return interpreterIn(active)
			}
		}
	}
	return ""
}

func foldersInRepository(project string) []string {
	var folders []string
	for folder := project; ; folder = filepath.Dir(folder) {
		folders = append(folders, folder)
		if exists(filepath.Join(folder, ".git")) {
			return folders
		}
		if folder == filepath.Dir(folder) {
			return folders[:1]
		}
	}
}

func interpreterIn(environment string) string { return filepath.Join(environment, "bin", "python") }

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// The probe must parse in any Python, so that an old one gets a clear refusal.
const probe = `import sys
del sys.path[0]
import json, os
folders = [folder for folder in sys.path if os.path.isdir(folder)]
names = set(name for folder in folders for name in os.listdir(folder))
print("\n" + json.dumps({
    "version": "%d.%d.%d" % sys.version_info[:3], "supported": sys.version_info >= (3, 10), "python": sys.executable,
    "arrow": "pyarrow" in names, "packages": sorted(name for name in names if name.endswith("-info"))}))`

type interpreter struct {
	Python, Version  string
	Supported, Arrow bool
	Packages         []string
}

func describe(ctx context.Context, python string) (interpreter, error) {
	printed, err := execute(ctx, python, "-c", probe)
	if err != nil {
		return interpreter{}, err
	}
	for line := range bytes.Lines(printed) {
		var found interpreter
		if json.Unmarshal(line, &found) == nil && found.Version != "" {
			return found, nil
		}
	}
	return interpreter{}, errors.New("it is not a Python interpreter")
}

func (i interpreter) environment(built bool) Environment {
	return Environment{Python: i.Python, Fingerprint: digest(append(i.Packages, i.Version)...), Built: built}
}

// inspect describes an interpreter that can run the worker.
func inspect(ctx context.Context, python string) (interpreter, error) {
	if inside := interpreterIn(python); exists(inside) {
		python = inside
	}
	found, err := describe(ctx, python)
	switch {
	case err != nil:
		return found, fmt.Errorf("cannot run Python at %s: %w; name an interpreter with --python", python, err)
	case !found.Supported:
		return found, fmt.Errorf("%s is Python %s, and models need 3.10 or later; name another with --python", python, found.Version)
	case !found.Arrow:
		return found, fmt.Errorf("%s has no pyarrow, which models need; install it there, or name another interpreter with --python", python)
	}
	return found, nil
}

func digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:10])
}

// execute returns what a program printed. An error carries the end of that.
func execute(ctx context.Context, program string, arguments ...string) ([]byte, error) {
	var printed bytes.Buffer
	cmd := exec.Command(program, arguments...)
	cmd.Stdout, cmd.Stderr = &printed, &printed
	wait, err := child.Start(ctx, cmd)
	if err == nil {
		err = wait()
	}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	if err != nil && printed.Len() > 0 {
		lines := slices.Collect(strings.Lines(strings.TrimSpace(printed.String())))
		return nil, errors.New(strings.Join(lines[max(0, len(lines)-12):], ""))
	}
	return printed.Bytes(), err
}
