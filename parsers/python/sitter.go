package python

/*
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

// The part of tree-sitter's api.h that is used here. The imported packages define it.
typedef struct { uint32_t context[4]; const void *id, *tree; } TSNode;
typedef struct { const void *tree, *id; uint32_t context[3]; } TSTreeCursor;
extern const void *tree_sitter_python(void);
extern void *ts_parser_new(void);
extern bool ts_parser_set_language(void *, const void *);
extern void *ts_parser_parse_string(void *, const void *, const char *, uint32_t);
extern void ts_parser_delete(void *);
extern TSNode ts_tree_root_node(const void *);
extern void ts_tree_delete(void *);
extern uint32_t ts_node_descendant_count(TSNode), ts_node_start_byte(TSNode), ts_node_end_byte(TSNode);
extern uint16_t ts_node_symbol(TSNode);
extern bool ts_node_has_error(TSNode);
extern TSTreeCursor ts_tree_cursor_new(TSNode);
extern TSNode ts_tree_cursor_current_node(const TSTreeCursor *);
extern bool ts_tree_cursor_goto_first_child(TSTreeCursor *), ts_tree_cursor_goto_next_sibling(TSTreeCursor *),
	ts_tree_cursor_goto_parent(TSTreeCursor *);
extern void ts_tree_cursor_delete(TSTreeCursor *);

typedef struct { uint32_t start, end, parent, children; uint16_t symbol; bool broken; } flat_node;

// flatten parses text with a fresh parser and lists the nodes in pre-order.
static flat_node *flatten(const char *text, uint32_t size, uint32_t *count) {
	void *parser = ts_parser_new();
	ts_parser_set_language(parser, tree_sitter_python());
	void *tree = ts_parser_parse_string(parser, NULL, text, size);
	ts_parser_delete(parser);
	TSNode root = ts_tree_root_node(tree);
	uint32_t room = ts_node_descendant_count(root), n = 0, parent = 0;
	flat_node *nodes = malloc(room * sizeof(flat_node));
	TSTreeCursor cursor = ts_tree_cursor_new(root);
	for (bool more = nodes != NULL; more && n < room; n++) {
		TSNode node = ts_tree_cursor_current_node(&cursor);
		nodes[n] = (flat_node){ts_node_start_byte(node), ts_node_end_byte(node), parent, 0,
			ts_node_symbol(node), ts_node_has_error(node)};
		if (n > 0) nodes[parent].children++;
		if (ts_tree_cursor_goto_first_child(&cursor)) {
			parent = n;
			continue;
		}
		while (more && !ts_tree_cursor_goto_next_sibling(&cursor)) {
			more = ts_tree_cursor_goto_parent(&cursor);
			parent = nodes[parent].parent;
		}
	}
	ts_tree_cursor_delete(&cursor);
	ts_tree_delete(tree);
	*count = n;
	return nodes;
}
*/
import "C"

import (
	"slices"
	"strings"
	"sync"
	"unsafe"

	sitter "github.com/smacker/go-tree-sitter"
	"github.com/smacker/go-tree-sitter/python"

	"github.com/lakepact/lakepact/internal/diag"
)

// symbol is a kind of node in tree-sitter's grammar.
type symbol struct {
	kind       string
	named      bool
	startsLine bool
}

var errorSymbol = symbol{kind: "ERROR", named: true}

var symbols = sync.OnceValue(func() []symbol {
	language := python.GetLanguage()
	table := make([]symbol, language.SymbolCount())
	for i := range table {
		kind := language.SymbolName(sitter.Symbol(i))
		table[i] = symbol{kind: kind, named: language.SymbolType(sitter.Symbol(i)) == sitter.SymbolTypeRegular}
		for _, suffix := range []string{"_statement", "_definition", "_clause", "decorator"} {
			table[i].startsLine = table[i].startsLine || strings.HasSuffix(kind, suffix)
		}
	}
	return table
})

// node is a node of tree-sitter's tree.
type node struct {
	*symbol
	at     diag.Span
	kids   []node
	broken bool
}

// concrete parses code, which starts at offset in its file, and also returns the
// offsets at which statements and clauses start. The tree crosses from C in one
// call, because the binding's seven calls a node cost twice the parse itself.
func concrete(code []byte, offset int) (root *node, starts []int) {
	return new(buffers).tree(code, func(at int) int { return at + offset })
}

// buffers holds a tree and its code. They are several times the size of what is made of them, so files reuse them.
type buffers struct {
	nodes  []node
	placed []*node
	// code is a shortened text, and origins has the offset in the file of each of its bytes and of its end.
	code    []byte
	origins []int32
}

var spareBuffers = sync.Pool{New: func() any { return new(buffers) }}

// shortened is concrete with one space for each run of them that is no indentation. Most of a file
// may be such runs, in the place of its strings and comments, and tree-sitter is slow to pass over them.
func (b *buffers) shortened(code []byte, offset int) (root *node, starts []int) {
	b.code, b.origins = b.code[:0], b.origins[:0]
	indenting := true
	for at := 0; at < len(code); at++ {
		c := code[at]
		b.code, b.origins = append(b.code, c), append(b.origins, int32(at+offset))
		indenting = c == '\n' || indenting && (c == ' ' || c == '\t' || c == '\f')
		for c == ' ' && !indenting && at+1 < len(code) && code[at+1] == ' ' {
			at++
		}
	}
	b.origins = append(b.origins, int32(len(code)+offset))
	return b.tree(b.code, func(at int) int { return int(b.origins[at]) })
}

// tree parses code, whose offsets locate turns into those of the file. The result lasts until b is used again.
func (b *buffers) tree(code []byte, locate func(int) int) (root *node, starts []int) {
	var count C.uint32_t
	first := C.flatten((*C.char)(unsafe.Pointer(unsafe.SliceData(code))), C.uint32_t(len(code)), &count)
	defer C.free(unsafe.Pointer(first))
	if count == 0 {
		return &node{symbol: &errorSymbol, broken: true}, nil
	}
	table := symbols()
	b.nodes, b.placed = slices.Grow(b.nodes[:0], int(count)), slices.Grow(b.placed[:0], int(count))
	nodes, placed, used := b.nodes[:count], b.placed[:count], 1
	for i, flat := range unsafe.Slice(first, count) {
		n := &nodes[0]
		if i > 0 {
			parent := placed[flat.parent]
			parent.kids = parent.kids[:len(parent.kids)+1]
			n = &parent.kids[len(parent.kids)-1]
		}
		end := used + int(flat.children)
		*n = node{&errorSymbol, diag.Span{Start: locate(int(flat.start)), End: locate(int(flat.end))}, nodes[used:used:end], true}
		if int(flat.symbol) < len(table) {
			n.symbol, n.broken = &table[flat.symbol], bool(flat.broken)
		}
		if n.startsLine {
			starts = append(starts, n.at.Start)
		}
		placed[i], used = n, end
	}
	return &nodes[0], starts
}

// parts returns the children that are not punctuation or keywords.
func (n *node) parts() []*node {
	parts := make([]*node, 0, len(n.kids))
	for i := range n.kids {
		if n.kids[i].named {
			parts = append(parts, &n.kids[i])
		}
	}
	return parts
}

// part returns the i-th of parts, or nil.
func (n *node) part(i int) *node {
	for k := range n.kids {
		if n.kids[k].named {
			if i == 0 {
				return &n.kids[k]
			}
			i--
		}
	}
	return nil
}

// child returns the first child of a kind, or nil.
func (n *node) child(kind string) *node {
	for i := range n.kids {
		if n.kids[i].kind == kind {
			return &n.kids[i]
		}
	}
	return nil
}

// after returns the child that follows a token, or nil.
func (n *node) after(token string) *node {
	for i := 1; i < len(n.kids); i++ {
		if before := n.kids[i-1]; !before.named && before.kind == token {
			return &n.kids[i]
		}
	}
	return nil
}
