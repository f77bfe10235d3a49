package lsp

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/lakepact/lakepact/internal/lsptest"
)

// TestStorm sends edits, requests and cancellations without waiting for any, and
// compares the diagnostics that it ends with to those of a fresh server on the
// same texts. LAKEPACT_TEST_STORMS asks for more seeds.
func TestStorm(t *testing.T) {
	seeds, _ := strconv.Atoi(os.Getenv("LAKEPACT_TEST_STORMS"))
	for seed := range cmp.Or(seeds, 2) {
		t.Run(strconv.Itoa(seed), func(t *testing.T) {
			t.Parallel()
			fixture := []string{"navigate", "rename", "complete"}[seed%3]
			_, texts, _ := readFixture(t, "testdata/"+fixture+".txtar", func(text string) string { return text })
			s := &storm{editor: start(t, texts), Rand: rand.New(rand.NewPCG(uint64(seed), 0)), first: texts, open: map[string]string{}}
			s.paths = slices.DeleteFunc(slices.Sorted(maps.Keys(texts)), func(path string) bool { return strings.HasSuffix(path, ".csv") })
			s.Initialize(nil)
			for range 3 {
				s.blow(80)
				s.compare()
			}
		})
	}
}

type storm struct {
	*editor
	*rand.Rand
	paths       []string
	first, open map[string]string
	asked       []int
}

var scraps = []string{"", "", "", "x", " ", "\n", "\r\n", "(", ")", `"`, "'", ",", ".", "🚕", "fare", "color", " | None", "-- ", "$", " AS ", "trips", "paid"}

func pick[T any](s *storm, list []T) T { return list[s.IntN(len(list))] }

func (s *storm) somewhere(text string, from, within int) int {
	offset := min(len(text), from+s.IntN(within+1))
	for offset > 0 && offset < len(text) && (!utf8.RuneStart(text[offset]) || text[offset-1] == '\r') {
		offset++
	}
	return offset
}

func (s *storm) blow(steps int) {
	methods := slices.DeleteFunc(slices.Sorted(maps.Keys(requests)), func(method string) bool {
		return !strings.HasPrefix(method, "textDocument/") && method != "workspace/symbol" && method != "lakepact/check"
	})
	for range steps {
		path := pick(s, s.paths)
		text, isOpen := s.open[path]
		switch roll := s.IntN(20); {
		case roll < 1 && !isOpen && !strings.HasSuffix(path, ".yml"):
			s.toggleOnDisk(path)
		case !isOpen:
			s.open[path] = s.first[path]
			s.Open(path, s.first[path])
		case roll < 2:
			delete(s.open, path)
			s.Notify("textDocument/didClose", s.Document(path))
		case roll < 5:
			s.open[path] = s.first[path]
			s.set(path, s.first[path])
		case roll < 10:
			start := s.somewhere(text, 0, len(text))
			end, scrap := s.somewhere(text, start, 6), pick(s, scraps)
			s.open[path] = text[:start] + scrap + text[end:]
			s.version++
			s.Change(path, s.version, &lsptest.Range{Start: s.position(text, start), End: s.position(text, end)}, scrap)
		case roll < 12 && len(s.asked) > 0:
			s.Notify("$/cancelRequest", object{"id": s.asked[len(s.asked)-1]})
		default:
			params := s.Document(path)
			params["position"], params["newName"] = s.position(text, s.somewhere(text, 0, len(text))), "renamed"
			params["range"] = lsptest.Range{End: s.position(text, len(text))}
			s.asked = append(s.asked, s.Request(pick(s, methods), params))
		}
	}
}

func (s *storm) toggleOnDisk(path string) {
	if os.Remove(filepath.Join(s.Root, path)) == nil {
		delete(s.texts, path)
	} else {
		s.save(path, s.first[path])
	}
	s.Notify("workspace/didChangeWatchedFiles", object{"changes": []object{{"uri": s.URI(path), "type": 2}}})
}

func (s *storm) compare() {
	for _, id := range s.asked {
		if failure := s.Answer(id).Error; failure != nil && failure.Code != -32800 && failure.Code != -32803 {
			s.t.Errorf("request %d failed: %+v", id, *failure)
		}
	}
	s.asked = nil
	texts := maps.Clone(s.texts)
	maps.Copy(texts, s.open)
	fresh := start(s.t, texts)
	fresh.Initialize(nil)
	if got, want := s.shown(), fresh.shown(); !reflect.DeepEqual(got, want) {
		s.t.Fatalf("after the storm:\n%v\nafresh:\n%v\nwith the texts %q", got, want, texts)
	}
}

// shown gives the diagnostics by path, without the folder's own name.
func (e *editor) shown() map[string]string {
	e.Call("lakepact/check", nil, nil)
	shown := map[string]string{}
	for uri, list := range e.Diagnostics() {
		shown[e.Path(uri)] = strings.NewReplacer(e.URI(""), "", e.Root, "").Replace(fmt.Sprintf("%+v", list))
	}
	return shown
}
