package pyenv

import (
	"archive/zip"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/internal/testpython"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// offlineIndex makes the installers see only stand-ins, whose requirements are as loose as the real packages'.
func offlineIndex(t *testing.T) {
	folder := t.TempDir()
	for _, release := range [][3]string{
		{"shade", "1.0"}, {"shade", "2.0"}, {"numpy", "1.26.4"}, {"numpy", "2.1.0"},
		{"pyarrow", "14.0.2", "Requires-Dist: numpy\n"}, {"pyarrow", "25.0.1"}, {"pyarrow", "26.0.0"},
		{"pandas", "1.5.3", "Requires-Dist: numpy\n"}, {"pandas", "2.2.0", "Requires-Dist: numpy<2\n"}, {"pandas", "2.2.2", "Requires-Dist: numpy\n"},
	} {
		name, version := release[0], release[1]
		file := must(os.Create(filepath.Join(folder, fmt.Sprintf("%s-%s-py3-none-any.whl", name, version))))
		wheel := zip.NewWriter(file)
		info := name + "-" + version + ".dist-info/"
		for path, text := range map[string]string{
			name + "/__init__.py": fmt.Sprintf("version = %q", version),
			info + "METADATA":     fmt.Sprintf("Metadata-Version: 2.1\nName: %s\nVersion: %s\n%s", name, version, release[2]),
			info + "WHEEL":        "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
			info + "RECORD":       "",
		} {
			must(must(wheel.Create(path)).Write([]byte(text)))
		}
		must(0, wheel.Close())
		must(0, file.Close())
	}
	for name, value := range map[string]string{
		"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": folder, "UV_OFFLINE": "1", "UV_FIND_LINKS": folder,
		"UV_NO_CACHE": "1", "UV_PYTHON_DOWNLOADS": "never", "VIRTUAL_ENV": "", "CONDA_PREFIX": "", "PYENV_ROOT": folder,
	} {
		t.Setenv(name, value)
	}
}

// onlyOnPath leaves nothing on PATH but these programs of the test environment.
func onlyOnPath(t *testing.T, programs ...string) {
	python := testpython.Path(t)
	folder := t.TempDir()
	for _, program := range programs {
		must(0, os.Symlink(must(filepath.EvalSymlinks(filepath.Join(filepath.Dir(python), program))), filepath.Join(folder, program)))
	}
	t.Setenv("PATH", folder)
	offlineIndex(t)
}

func finder(t *testing.T, cache string, builds *int) *Finder {
	return &Finder{Project: t.TempDir(), Cache: cache, Notify: func(string) { *builds++ }}
}

func shadeVersion(environment Environment) string {
	return strings.TrimSpace(string(must(exec.Command(environment.Python, "-c", "import shade; print(shade.version)").Output())))
}

func TestDeclaredEnvironmentIsBuiltOnce(t *testing.T) {
	for name, programs := range map[string][]string{"uv": {"python3", "uv"}, "pip": {"python3"}} {
		t.Run(name, func(t *testing.T) {
			onlyOnPath(t, programs...)
			cache, builds := t.TempDir(), 0
			needs := Needs{Declared: true, Pip: []string{"shade==1.0"}}
			first := must(finder(t, cache, &builds).Find(t.Context(), needs))
			again := must(finder(t, cache, &builds).Find(t.Context(), needs))
			if got := shadeVersion(first); got != "1.0" || builds != 1 || again != first {
				t.Errorf("shade %s after %d builds; %v, then %v", got, builds, first, again)
			}
		})
	}
}

func arrowAndNumPy(environment Environment) string {
	printed := must(exec.Command(environment.Python, "-c", "import numpy, pyarrow; print(pyarrow.version, numpy.version)").Output())
	return strings.TrimSpace(string(printed))
}

func TestPyArrowSuitsNumPy(t *testing.T) {
	onlyOnPath(t, "python3", "uv")
	builds := 0
	f := finder(t, t.TempDir(), &builds)
	for pip, want := range map[string]string{
		"pandas==2.2.2":             "26.0.0 2.1.0",
		"pandas==2.2.0":             "25.0.1 1.26.4",
		"pandas==1.5.3":             "25.0.1 1.26.4",
		"numpy==1.26.4 pyarrow>=20": "25.0.1 1.26.4",
		"pyarrow==14.0.2":           "14.0.2 1.26.4",
	} {
		if got := arrowAndNumPy(must(f.Find(t.Context(), Needs{Declared: true, Pip: strings.Fields(pip)}))); got != want {
			t.Errorf("%s gives PyArrow and NumPy %s, want %s", pip, got, want)
		}
	}
	_, err := f.Find(t.Context(), Needs{Declared: true, Pip: []string{"pandas==2.2.0", "pyarrow==26.0.0"}})
	if err == nil || !strings.Contains(err.Error(), "NumPy 1") || !strings.Contains(err.Error(), "pip=") {
		t.Errorf("pins that cannot load together: %v", err)
	}
}

func TestCachedEnvironmentThatCannotLoadIsBuiltAgain(t *testing.T) {
	onlyOnPath(t, "python3", "uv")
	cache, builds := t.TempDir(), 0
	needs := Needs{Declared: true, Pip: []string{"pandas==2.2.0"}}
	wanted := must(needs.recipe())
	create, install := installer(installed(t.Context(), ""), "", filepath.Join(cache, wanted.key()))
	must(execute(t.Context(), create[0], create[1:]...))
	must(execute(t.Context(), install[0], append(install[1:], wanted.requirements...)...))
	for range 2 {
		if got := arrowAndNumPy(must(finder(t, cache, &builds).Find(t.Context(), needs))); got != "25.0.1 1.26.4" || builds != 1 {
			t.Errorf("PyArrow and NumPy %s after %d builds", got, builds)
		}
	}
}

func TestChoiceOfEnvironment(t *testing.T) {
	onlyOnPath(t, "python3", "uv")
	builds := 0
	f := finder(t, t.TempDir(), &builds)
	find := func(needs Needs) Environment { return must(f.Find(t.Context(), needs)) }
	old, recent := Needs{Declared: true, Pip: []string{"shade==1.0"}}, Needs{Declared: true, Pip: []string{"shade>1"}}
	if find(old).Fingerprint == find(recent).Fingerprint {
		t.Error("other packages give the same fingerprint")
	}
	if !find(Needs{}).Built {
		t.Error("a project with no environment was not given one")
	}
	must(0, os.Rename(filepath.Dir(filepath.Dir(find(recent).Python)), filepath.Join(f.Project, ".venv")))
	if own := find(Needs{}); own.Built || shadeVersion(own) != "2.0" || shadeVersion(find(old)) != "1.0" {
		t.Error("the project's environment must serve exactly the models that declare none")
	}
	f.Override = filepath.Join(f.Project, ".venv")
	if shadeVersion(find(old)) != "2.0" {
		t.Error("the override did not replace a declared environment")
	}
}

func TestWhatCannotBeHadNamesTheWayOut(t *testing.T) {
	for _, programs := range [][]string{{"python3", "uv"}, {"python3"}} {
		onlyOnPath(t, programs...)
		cache, builds := t.TempDir(), 0
		for _, version := range []string{"3.99", "3.9", "--help"} {
			_, err := finder(t, cache, &builds).Find(t.Context(), Needs{Declared: true, Version: version})
			if err == nil || !strings.Contains(err.Error(), "--python") || !strings.Contains(err.Error(), version) {
				t.Errorf("Python %s with %v: %v", version, programs, err)
			}
		}
		if left := must(os.ReadDir(cache)); len(left) > 0 {
			t.Errorf("a failed build left %v", left)
		}
	}
	if _, err := (Needs{Pip: []string{"--target=x"}}).recipe(); err == nil {
		t.Error("an option passed for a requirement")
	}
	if _, err := (&Finder{Override: "no-such-python"}).Find(t.Context(), Needs{}); err == nil || !strings.Contains(err.Error(), "--python") {
		t.Errorf("a missing interpreter: %v", err)
	}
}

func TestLibraries(t *testing.T) {
	source := "import os, polars as pl\r\nfrom pandas.api import types\nimport pandasql\n# import numpy\ndef f():\n    import duckdb\n"
	if got := Libraries(source, false); !slices.Equal(got, []string{"polars", "pandas"}) {
		t.Errorf("on loading: %v", got)
	}
	if got := Libraries(source, true); !slices.Equal(got, []string{"polars", "pandas", "duckdb"}) {
		t.Errorf("in all: %v", got)
	}
}
