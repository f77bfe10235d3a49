package workspace

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/parsers"
)

func folderWith(t *testing.T, files map[string]string) string {
	t.Helper()
	root := t.TempDir()
	for name, text := range files {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func TestIgnoreRules(t *testing.T) {
	for _, test := range []struct{ rules, ignored, kept string }{
		{"a.sql", "a.sql x/a.sql", "b.sql ba.sql"},
		{"/a.sql", "a.sql", "x/a.sql"},
		{"x/a.sql", "x/a.sql", "y/x/a.sql"},
		{"x/", "x/a.sql y/x/a.sql", "x.sql"},
		{"a.sql/", "a.sql/b.sql", "x/a.sql"},
		{"x/**", "x/a.sql x/y/a.sql", "y/x/a.sql"},
		{"x/**/a.sql", "x/a.sql x/y/z/a.sql", "x/y/b.sql"},
		{"x/*.sql", "x/a.sql", "x/y/a.sql"},
		{"**.sql", "a.sql x/a.sql", "a.py"},
		{"*.sql\n!a.sql", "b.sql", "a.sql x/a.sql"},
		{"*.sql\n!x/", "a.sql", "x/a.sql"},
		{"x\n!x/a.sql", "x/a.sql", "a.sql"},
		{"{a,b}.sql", "{a,b}.sql", "a.sql"},
		{"[ab].sql\n[^a-y].py", "a.sql z.py", "c.sql a.py"},
		{"[\nx/[", "", "[.sql x/a.sql"},
		{"\ufeffa.sql  \r\n#b.sql\r\n\r\n\\#c.sql", "a.sql #c.sql", "#b.sql"},
	} {
		files := map[string]string{ignoreFile: test.rules}
		for name := range strings.FieldsSeq(test.ignored + " " + test.kept) {
			files[name] = ""
		}
		s := scope{folderWith(t, files), &parsers.Project{}, nil}
		found, err := s.files()
		if want := slices.Sorted(strings.FieldsSeq(test.kept)); err != nil || !slices.Equal(slices.Sorted(slices.Values(found)), want) {
			t.Errorf("%q leaves %q, %v; want %q", test.rules, found, err, want)
		}
		for name := range files {
			if s.holds(name) != slices.Contains(found, name) {
				t.Errorf("with %q, holds and the walk differ on %s", test.rules, name)
			}
		}
	}
}

func TestEachFileSkipsOnlyTheFoldersOfTools(t *testing.T) {
	root := folderWith(t, map[string]string{
		"p/lakepact.yml": "", "p/.gitignore": "local.py", "p/local.py": "", "p/.git/a.py": "", "p/env/pyvenv.cfg": "", "p/env/a.py": "",
		"p/conda/conda-meta/history": "", "p/node_modules/a.py": "", "p/lib/site-packages/a.py": "", "p/__pycache__/a.py": "",
	})
	shared := folderWith(t, map[string]string{"b.py": ""})
	for link, target := range map[string]string{"p/shared": shared, "p/twice": shared, "p/loop": root, "outside": folderWith(t, map[string]string{"c.py": ""})} {
		if err := os.Symlink(target, filepath.Join(root, link)); err != nil {
			t.Fatal(err)
		}
	}
	var found []string
	EachFile(root, func(path string) {
		relative, _ := inside(root, path)
		found = append(found, relative)
	})
	if want := []string{"p/.gitignore", "p/lakepact.yml", "p/local.py", "p/shared/b.py"}; !slices.Equal(found, want) {
		t.Errorf("got %q, want %q", found, want)
	}
}
