package tree

import (
	"errors"
	"maps"
	"slices"
	"strconv"
	"testing"

	"pgregory.net/rapid"
)

type memory struct {
	nodes map[string][]byte
	reads int
}

func (m *memory) Node(address string) ([]byte, error) { m.reads++; return m.nodes[address], nil }

func (m *memory) PutNode(address string, body []byte) error { m.nodes[address] = body; return nil }

func entriesOf(m map[string]string) (entries []Entry) {
	for key, value := range m {
		entries = append(entries, Entry{key, value})
	}
	return entries
}

func TestAgreesWithAMapWhateverTheEdits(t *testing.T) {
	edit := rapid.Custom(func(t *rapid.T) Entry {
		return Entry{strconv.Itoa(rapid.IntRange(0, 60).Draw(t, "key")), rapid.SampledFrom([]string{"", "a", "b"}).Draw(t, "value")}
	})
	rapid.Check(t, func(t *rapid.T) {
		nodes, want, root := &memory{nodes: map[string][]byte{}}, map[string]string{}, ""
		for _, edits := range rapid.SliceOfN(rapid.SliceOfN(edit, 10, 80), 1, 6).Draw(t, "edits") {
			old, oldRoot := maps.Clone(want), root
			for _, e := range edits {
				want[e.Key] = e.Value
			}
			root, _ = Set(nodes, root, edits)
			if fresh, _ := Set(nodes, "", entriesOf(want)); fresh != root {
				t.Fatalf("the root depends on the order of edits")
			}
			var differences []Difference
			for _, key := range slices.Sorted(maps.Keys(want)) {
				if got, _ := Get(nodes, root, key); got != want[key] {
					t.Fatalf("%s is %q, not %q", key, got, want[key])
				}
				if old[key] != want[key] {
					differences = append(differences, Difference{key, old[key], want[key]})
				}
			}
			if got, _ := Diff(nodes, oldRoot, root); !slices.Equal(got, differences) {
				t.Fatalf("the differences are %v, not %v", got, differences)
			}
		}
	})
}

func TestAnEditAndItsDiffTouchOnePath(t *testing.T) {
	nodes, all := &memory{nodes: map[string][]byte{}}, map[string]string{}
	for i := range 20_000 {
		all[strconv.Itoa(i)] = "old"
	}
	before, _ := Set(nodes, "", entriesOf(all))
	stored := len(nodes.nodes)
	nodes.reads = 0
	after, _ := Set(nodes, before, []Entry{{"7", "new"}})
	if got, _ := Diff(nodes, before, after); !slices.Equal(got, []Difference{{"7", "old", "new"}}) {
		t.Fatal(got)
	}
	if written := len(nodes.nodes) - stored; written > 5 || nodes.reads > 20 {
		t.Errorf("wrote %d nodes and read %d", written, nodes.reads)
	}
}

func TestDamageIsNoticed(t *testing.T) {
	nodes := &memory{nodes: map[string][]byte{}}
	root, _ := Set(nodes, "", []Entry{{"key", "value"}})
	nodes.nodes[root][len(nodes.nodes[root])-1]++
	if _, err := Get(nodes, root, "key"); !errors.Is(err, ErrCorrupt) {
		t.Fatal(err)
	}
}
