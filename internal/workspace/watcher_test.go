package workspace

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

func TestWatcherNotesSourcesThatChange(t *testing.T) {
	root := folderWith(t, map[string]string{
		"lakepact.yml": "", ".gitignore": "target/", "same.sql": "", "edited.sql": "", "old/a.py": "", "notes.txt": "", "target/a.sql": "",
	})
	shared := folderWith(t, map[string]string{"b.sql": ""})
	in := func(name string) string { return filepath.Join(root, name) }
	if err := os.Symlink(shared, in("shared")); err != nil {
		t.Fatal(err)
	}
	time.Sleep(2 * clockStep)
	w := NewWatcher()
	stop, err := w.Listen()
	if err != nil {
		t.Fatal(err)
	}
	defer stop()
	w.Follow([]string{root})
	w.Sweep()
	if paths := w.Collect(); len(paths) > 0 {
		t.Errorf("with no change it found %q", paths)
	}

	err = os.Rename(in("old"), in("new"))
	for _, name := range []string{"edited.sql", "shared/b.sql", "notes.txt", "target/a.sql"} {
		err = errors.Join(err, os.WriteFile(in(name), []byte("SELECT 1"), 0o600))
	}
	if err != nil {
		t.Fatal(err)
	}
	w.Await(t.Context(), time.Minute)
	want := []string{in("edited.sql"), in("new/a.py"), in("old/a.py"), in("shared/b.sql")}
	if got := slices.Sorted(slices.Values(w.Collect())); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
