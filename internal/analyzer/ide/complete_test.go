package ide_test

import (
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/internal/analyzer/ide"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/workspace"
)

func (s *scenario) withTyped(at diag.Location, typed string) (w ide.Workspace, text string, offset int) {
	before, after, _ := strings.Cut(s.texts[at.File][:at.Start]+typed+s.texts[at.File][at.End:], "‸")
	text = before + after
	return s.edited(map[string]*string{at.File: &text}), text, len(before)
}

// typeAt returns, by label, the file's text after each completion that is offered.
func (s *scenario) typeAt(at diag.Location, typed string) map[string]string {
	w, text, offset := s.withTyped(at, typed)
	found := w.Complete(s.t.Context(), at.File, offset)
	completed := map[string]string{}
	for _, item := range found.Items {
		completed[item.Label] = text[:found.Replace.Start] + item.Text + text[found.Replace.End:]
	}
	return completed
}

func (s *scenario) complete(at diag.Location, args []string) {
	completed := s.typeAt(at, args[0])
	wrong := len(args) == 1 && len(completed) > 0
	for _, want := range args[1:] {
		label, absent := strings.CutPrefix(want, "!")
		_, offered := completed[label]
		wrong = wrong || offered == absent
	}
	if wrong {
		s.failf("got %q", slices.Sorted(maps.Keys(completed)))
	}
}

func (s *scenario) accept(at diag.Location, args []string) {
	s.expect(s.typeAt(at, args[0])[args[1]], args[2:])
}

func (s *scenario) first(at diag.Location, args []string) {
	w, _, offset := s.withTyped(at, args[0])
	var labels []string
	for _, item := range w.Complete(s.t.Context(), at.File, offset).Items {
		labels = append(labels, item.Label)
	}
	if want := args[1:]; len(labels) < len(want) || !slices.Equal(labels[:len(want)], want) {
		s.failf("got %q", labels[:min(len(labels), 12)])
	}
}

func (s *scenario) signature(at diag.Location, args []string) {
	w, _, offset := s.withTyped(at, args[0])
	all, active := w.Signatures(at.File, offset)
	if (len(all) == 0) != (len(args) == 1) {
		s.failf("got %+v", all)
	}
	if len(all) > 0 {
		label, span := all[active].Label, all[active].Parameters[all[active].Active]
		s.expect(label[:span.Start]+"‹"+label[span.Start:span.End]+"›"+label[span.End:]+"\n"+all[active].Doc, args[1:])
	}
}

// openShop loads a copy of testdata/shop.
func openShop(t *testing.T) (s *scenario, root string) {
	root = t.TempDir()
	if err := os.CopyFS(root, os.DirFS("testdata/shop")); err != nil {
		t.Fatal(err)
	}
	loaded, err := workspace.Open(t.Context(), []string{root}, workspace.Options{Offline: true, NoCache: true})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { loaded.Close() })
	return &scenario{t: t, loaded: loaded}, root
}

// Whatever stretch of a file is missing, a completion replaces a span around the cursor.
func TestCompletionInTornText(t *testing.T) {
	t.Parallel()
	s, root := openShop(t)
	project, random := s.edited(nil).Projects[0], rand.New(rand.NewPCG(1, 2))
	for _, name := range append(slices.Clone(project.Paths()), "lakepact.yml") {
		whole, _ := project.Text(name)
		for range 8 {
			start := random.IntN(len(whole))
			file, text := filepath.Join(root, name), whole[:start]+whole[min(len(whole), start+random.IntN(40)):]
			w := s.edited(map[string]*string{file: &text})
			for offset := max(0, start-6); offset <= min(len(text), start+6); offset++ {
				w.Signatures(file, offset)
				if found := w.Complete(t.Context(), file, offset); len(found.Items) > 0 && (!found.Replace.Contains(offset) || found.Replace.End > len(text)) {
					t.Errorf("at %d of %q, it replaces %v", offset, text, found.Replace)
				}
			}
		}
	}
}
