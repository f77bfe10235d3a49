package workspace

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// folderOf writes "name" as an empty file and "name=text" with that text.
func folderOf(t *testing.T, entries ...string) (root string, files map[string]string) {
	files = map[string]string{}
	for _, entry := range entries {
		name, text, _ := strings.Cut(entry, "=")
		files[name] = text
	}
	return folderWith(t, files), files
}

func discover(t *testing.T, root, paths string) Roots {
	t.Helper()
	var absolute []string
	for path := range strings.FieldsSeq(paths) {
		absolute = append(absolute, filepath.Join(root, path))
	}
	roots, err := Discover(root, absolute...)
	if err != nil {
		t.Fatal(err)
	}
	return roots
}

const ourTable = "=[tool.lakepact]"

func TestDiscover(t *testing.T) {
	for _, test := range []struct{ name, files, paths, want string }{
		{"no pyproject", "a/b.py", "a/b.py", ".[a/b.py]"},
		{"the nearest pyproject", "pyproject.toml a/pyproject.toml a/src/b.py", "a/src", "a[a/src]"},
		{"an outer one with settings", "pyproject.toml" + ourTable + " a/pyproject.toml", "a", ".[a]"},
		{"a uv workspace", "pyproject.toml=[tool.uv.workspace] a/pyproject.toml", "a/pyproject.toml", ".[a]"},
		{"not past a repository", "pyproject.toml" + ourTable + " a/.git/HEAD a/pyproject.toml", "a", "a[a]"},
		{"two roots", "a/pyproject.toml b/pyproject.toml", "a b", "a[a] b[b]"},
		{"a root takes in those below", "a/pyproject.toml", "a .", ".[. a]"},
		{"a project above", "lakepact.yml a/pyproject.toml" + ourTable, "a", ".[]"},
		{"a project below", "pyproject.toml a.py p/lakepact.yml", ".", "p[]"},
		{"Python named beside a project", "a.py p/lakepact.yml", "a.py p", ".[a.py] p[]"},
		{"settings above a project", "pyproject.toml" + ourTable + " p/lakepact.yml", ".", ".[.] p[]"},
		{"settings beside a project", "a/pyproject.toml" + ourTable + " p/lakepact.yml p/q/pyproject.toml" + ourTable, ".", "a[a] p[]"},
	} {
		root, _ := folderOf(t, strings.Fields(test.files)...)
		roots := discover(t, root, test.paths)
		var got []string
		for _, dir := range roots.Dirs {
			var named []string
			for _, path := range roots.Loose[dir] {
				relative, _ := inside(root, path)
				named = append(named, relative)
			}
			relative, _ := inside(root, dir)
			got = append(got, fmt.Sprint(relative, named))
		}
		if strings.Join(got, " ") != test.want {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}

func TestWhichLooseFilesAreRead(t *testing.T) {
	const excluding = "=tool.lakepact.exclude=['old','*_pb2.py']"
	for _, test := range []struct{ name, read, skipped, paths string }{
		{"tools", "a.py build/a.py", "a.sql venv/a.py e/pyvenv.cfg e/a.py .tox/a.py dist/a.py x/_build/a.py node_modules/a.py", "."},
		{"ignored", "a.py", ".gitignore=g* .ignore=i* .git/info/exclude=e* g.py i/a.py x/e.py", "."},
		{"excluded", "old.py x/a.py", "pyproject.toml" + excluding + " old/a.py x/old/a.py x/a_pb2.py", "."},
		{"excluded by an inner root", "old/a.py x/a.py", "x/pyproject.toml" + excluding + " x/old/a.py", "."},
		{"named though left out", "a.py old/x/a.py g.py venv/a.py", "pyproject.toml" + excluding + " .gitignore=g* g2.py old/dist/a.py", "old g.py venv"},
		{"a project below", "a.py", "pyproject.toml" + ourTable + " p/lakepact.yml p/a.py", "."},
		{"all of a root for one file", "a.py x/y/a.py", "pyproject.toml", "a.py"},
		{"only what a lone file could import", "a.py b.py lib/a.py src/shop/a.py", "photos/2020/a.py", "a.py"},
	} {
		root, files := folderOf(t, strings.Fields(test.read+" "+test.skipped)...)
		if err := os.Symlink(folderWith(t, map[string]string{"a.py": ""}), filepath.Join(root, "link")); err != nil {
			t.Fatal(err)
		}
		files["link/a.py"] = ""
		roots := discover(t, root, test.paths)
		w, err := Open(t.Context(), roots.Dirs, Options{Loose: roots.Loose, NoCache: true})
		if err != nil {
			t.Fatal(err)
		}
		w.Close()
		p, want := w.Projects[0], slices.Sorted(strings.FieldsSeq(test.read))
		if got := p.Snapshot.Paths(); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", test.name, got, want)
		}
		for name := range files {
			if (looseScope{root, p.Snapshot.Project().Loose}).holds(name) != slices.Contains(want, name) {
				t.Errorf("%s: holds and the walk differ on %s", test.name, name)
			}
		}
	}
}
