// Package tree is an immutable map from strings to strings, kept as
// content-addressed nodes. Equal maps have equal roots whatever edits led to
// them, so an edit or a comparison costs what differs and not what exists.
package tree

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
)

// These numbers are part of the stored format.
const (
	fanout   = 16
	leafSize = 16
	hashSize = 16

	leafTag   = 'L'
	branchTag = 'B'
)

// ErrCorrupt reports a node whose bytes are not those its address promises.
var ErrCorrupt = errors.New("corrupt table map")

// Nodes holds encoded nodes by address. The empty map has the address "" and no node.
type Nodes interface {
	Node(address string) ([]byte, error)
	PutNode(address string, body []byte) error
}

// Entry is one key and its value. No stored value is empty.
type Entry struct{ Key, Value string }

// node is a leaf of entries sorted by key or, above leafSize of them, a branch
// that spreads them by one digit of the key's hash.
type node struct {
	entries  []Entry
	children *[fanout]child
}

type child struct {
	address string
	size    int
}

// digit picks the child that holds key, depth levels below the root.
func digit(key string, depth int) int {
	sum := sha256.Sum256([]byte(key))
	return int(sum[depth/2]>>(4*(1-depth%2))) % fanout
}

func addressOf(body []byte) string {
	sum := sha256.Sum256(body)
	return hex.EncodeToString(sum[:hashSize])
}

func (n node) size() int {
	if n.children == nil {
		return len(n.entries)
	}
	size := 0
	for _, c := range n.children {
		size += c.size
	}
	return size
}

func appendText(body []byte, text string) []byte {
	return append(binary.AppendUvarint(body, uint64(len(text))), text...)
}

func save(nodes Nodes, n node) (child, error) {
	size := n.size()
	if size == 0 {
		return child{}, nil
	}
	body := append(make([]byte, 0, 1024), leafTag)
	for _, e := range n.entries {
		body = appendText(appendText(body, e.Key), e.Value)
	}
	if n.children != nil {
		body[0] = branchTag
		for _, c := range n.children {
			body = appendText(binary.AppendUvarint(body, uint64(c.size)), c.address)
		}
	}
	address := addressOf(body)
	return child{address, size}, nodes.PutNode(address, body)
}

func load(nodes Nodes, address string) (node, error) {
	if address == "" {
		return node{}, nil
	}
	body, err := nodes.Node(address)
	if err != nil {
		return node{}, err
	}
	if len(body) > 0 && addressOf(body) == address {
		if n, ok := decode(body); ok {
			return n, nil
		}
	}
	return node{}, fmt.Errorf("%w: node %s", ErrCorrupt, address)
}

func decode(body []byte) (n node, ok bool) {
	all, at := string(body), 1
	ok = true
	number := func() int {
		value, width := binary.Uvarint(body[at:])
		if width <= 0 || value > 1<<40 {
			ok = false
			return 0
		}
		at += width
		return int(value)
	}
	text := func() string {
		length := number()
		if length > len(body)-at {
			ok = false
			return ""
		}
		at += length
		return all[at-length : at]
	}
	switch body[0] {
	case leafTag:
		n.entries = make([]Entry, 0, leafSize)
		for ok && at < len(body) {
			n.entries = append(n.entries, Entry{text(), text()})
		}
	case branchTag:
		n.children = new([fanout]child)
		for i := range n.children {
			n.children[i] = child{size: number(), address: text()}
		}
	default:
		ok = false
	}
	return n, ok
}
