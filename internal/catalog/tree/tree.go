package tree

import (
	"maps"
	"slices"
	"strings"
)

// Get returns the value of key, or "" if it has none.
func Get(nodes Nodes, root, key string) (string, error) {
	for depth := 0; ; depth++ {
		n, err := load(nodes, root)
		if err != nil {
			return "", err
		}
		if n.children != nil {
			root = n.children[digit(key, depth)].address
			continue
		}
		for _, e := range n.entries {
			if e.Key == key {
				return e.Value, nil
			}
		}
		return "", nil
	}
}

// Set returns the root of the map with the edits made. An empty value removes its key.
func Set(nodes Nodes, root string, edits []Entry) (string, error) {
	top, err := set(nodes, root, edits, 0)
	return top.address, err
}

func set(nodes Nodes, address string, edits []Entry, depth int) (child, error) {
	n, err := load(nodes, address)
	if err != nil {
		return child{}, err
	}
	if n.children == nil {
		entries := applied(n.entries, edits)
		if len(entries) <= leafSize {
			return save(nodes, node{entries: entries})
		}
		n, edits = node{children: new([fanout]child)}, entries
	}
	var groups [fanout][]Entry
	for _, e := range edits {
		i := digit(e.Key, depth)
		groups[i] = append(groups[i], e)
	}
	for i, group := range groups {
		if len(group) == 0 {
			continue
		}
		if n.children[i], err = set(nodes, n.children[i].address, group, depth+1); err != nil {
			return child{}, err
		}
	}
	if n.size() > leafSize {
		return save(nodes, n)
	}
	// The shape must depend on the entries alone, so a branch that has shrunk becomes a leaf again.
	var entries []Entry
	for _, c := range n.children {
		if err := Walk(nodes, c.address, nil, func(e Entry) { entries = append(entries, e) }); err != nil {
			return child{}, err
		}
	}
	return save(nodes, node{entries: applied(entries, nil)})
}

// applied returns the entries after the edits, sorted.
func applied(entries, edits []Entry) []Entry {
	values := make(map[string]string, len(entries)+len(edits))
	for _, e := range slices.Concat(entries, edits) {
		values[e.Key] = e.Value
	}
	var result []Entry
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if values[key] != "" {
			result = append(result, Entry{key, values[key]})
		}
	}
	return result
}

// Walk visits every entry, in no useful order. Given seen, it skips the nodes
// in it and adds the rest, so that walking many related maps costs what differs.
func Walk(nodes Nodes, root string, seen map[string]bool, visit func(Entry)) error {
	if seen[root] {
		return nil
	}
	if seen != nil {
		seen[root] = true
	}
	n, err := load(nodes, root)
	if err != nil {
		return err
	}
	for _, e := range n.entries {
		visit(e)
	}
	if n.children != nil {
		for _, c := range n.children {
			if err := Walk(nodes, c.address, seen, visit); err != nil {
				return err
			}
		}
	}
	return nil
}

// Difference is a key with its two values; "" stands for none.
type Difference struct{ Key, From, To string }

// Diff returns the keys on which two maps differ, sorted.
func Diff(nodes Nodes, from, to string) ([]Difference, error) {
	found, err := diff(nodes, from, to, nil)
	slices.SortFunc(found, func(a, b Difference) int { return strings.Compare(a.Key, b.Key) })
	return found, err
}

func diff(nodes Nodes, from, to string, found []Difference) ([]Difference, error) {
	if from == to {
		return found, nil
	}
	a, err := load(nodes, from)
	if err != nil {
		return nil, err
	}
	b, err := load(nodes, to)
	if err != nil {
		return nil, err
	}
	if a.children != nil && b.children != nil {
		for i := range fanout {
			if found, err = diff(nodes, a.children[i].address, b.children[i].address, found); err != nil {
				return nil, err
			}
		}
		return found, nil
	}
	// One side is a leaf, so all but a few of the other's entries are differences.
	old := map[string]string{}
	if err := Walk(nodes, from, nil, func(e Entry) { old[e.Key] = e.Value }); err != nil {
		return nil, err
	}
	err = Walk(nodes, to, nil, func(e Entry) {
		if old[e.Key] != e.Value {
			found = append(found, Difference{e.Key, old[e.Key], e.Value})
		}
		delete(old, e.Key)
	})
	for key, value := range old {
		found = append(found, Difference{key, value, ""})
	}
	return found, err
}
