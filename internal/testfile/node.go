package testfile

import (
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/internal/yamlplace"
)

// mostValues bounds a file with its aliases written out.
const mostValues = 1_000_000

// Node is a YAML value with its aliases and merges resolved. A scalar's Text is as written, since only a column's type says what it means.
type Node struct {
	pipeline.Name
	// Tag is YAML's own reading of it, such as !!int, !!null, !!seq or !!map.
	Tag   string
	Items []*Node
	Pairs []Pair

	kind yaml.Kind
	// overridden are the merged keys that others take the place of.
	overridden []*Node
	// size counts the values in it, and hasAnchor tells whether any of them has an anchor.
	size      int
	hasAnchor bool
}

// Pair is one "key: value" of a mapping.
type Pair struct{ Key, Value *Node }

// IsScalar reports whether the node is a single value other than null.
func (n *Node) IsScalar() bool { return n != nil && n.kind == yaml.ScalarNode && !n.IsNull() }

// IsNull reports whether the node is null, ~ or nothing at all, without quotes.
func (n *Node) IsNull() bool { return n.kind == yaml.ScalarNode && n.Tag == "!!null" }

// IsList reports whether the node is a sequence.
func (n *Node) IsList() bool { return n != nil && n.kind == yaml.SequenceNode }

// isMapping reports whether the node holds keys and values.
func (n *Node) isMapping() bool { return n != nil && n.kind == yaml.MappingNode }

// Get gives the value of a key, or nil.
func (n *Node) Get(key string) *Node {
	if i := slices.IndexFunc(n.Pairs, func(p Pair) bool { return p.Key.Text == key }); i >= 0 {
		return n.Pairs[i].Value
	}
	return nil
}

// AllKeys includes the merged keys that are overridden, which a rename must change too. The node may be nil.
func (n *Node) AllKeys() (keys []*Node) {
	if n == nil {
		return nil
	}
	for _, pair := range n.Pairs {
		keys = append(keys, pair.Key)
	}
	return append(keys, n.overridden...)
}

// tree makes Nodes of the library's, in the order of the text.
type tree struct {
	path, text string
	lines      *diag.Lines
	// anchored has nil for a node that is still being read.
	anchored map[*yaml.Node]*Node
	problems []diag.Diagnostic
	// line, column and offset are the last node's, so that a long line is walked once.
	line, column, offset int
}

// documents gives the top node of each YAML document, or none if the text cannot be read.
func documents(path, text string) (tops []*Node, problems []diag.Diagnostic) {
	t := &tree{path: path, text: text, lines: diag.NewLines(text), anchored: map[*yaml.Node]*Node{}}
	decoder, size := yaml.NewDecoder(strings.NewReader(strings.TrimPrefix(text, diag.BOM))), 0
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return tops, t.problems
		} else if err != nil {
			span, message := yamlplace.OfError(text, t.lines, err)
			return nil, []diag.Diagnostic{diag.New(diag.Syntax, span.In(path), "this is not valid YAML: %s", message)}
		}
		top := t.read(document.Content[0])
		tops, size = append(tops, top), size+top.size
		if size > mostValues {
			return nil, []diag.Diagnostic{diag.New(diag.Syntax, top.At, "this file holds more than the limit of %d values", mostValues).WithHelp("split it")}
		}
	}
}

func (t *tree) read(from *yaml.Node) *Node {
	n := &Node{Name: t.name(from), Tag: from.ShortTag(), kind: from.Kind, size: 1, hasAnchor: from.Anchor != ""}
	if from.Kind == yaml.AliasNode {
		return t.follow(from.Alias, n.At)
	}
	parts := make([]*Node, len(from.Content))
	for i, part := range from.Content {
		parts[i] = t.read(part)
		n.size, n.hasAnchor = min(n.size+parts[i].size, mostValues+1), n.hasAnchor || parts[i].hasAnchor
	}
	if n.IsList() {
		n.Items = parts
	} else if n.size <= mostValues {
		n.Pairs, n.overridden = t.pairs(parts)
	}
	if from.Anchor != "" {
		t.anchored[from] = n
	}
	return n
}

// follow leaves a scalar where it is written, which is where an edit must go.
func (t *tree) follow(anchor *yaml.Node, at diag.Location) *Node {
	target := t.anchored[anchor]
	if target == nil {
		t.problems = append(t.problems, diag.New(diag.Syntax, at, "this alias is inside the value that it stands for"))
		return &Node{Name: pipeline.Name{At: at}, Tag: "!!null", kind: yaml.ScalarNode, size: 1}
	}
	alias := *target
	alias.hasAnchor = false
	if alias.kind != yaml.ScalarNode {
		alias.At = at
	}
	return &alias
}

// pairs lets a mapping's own keys override those that it merges in, and an earlier merge a later one.
func (t *tree) pairs(parts []*Node) (pairs []Pair, overridden []*Node) {
	var merged []*Node
	seen := map[string]*Node{}
	for pair := range slices.Chunk(parts, 2) {
		switch key, value := pair[0], pair[1]; {
		case key.Tag == "!!merge" && value.IsList():
			merged = append(merged, value.Items...)
		case key.Tag == "!!merge":
			merged = append(merged, value)
		case key.kind != yaml.ScalarNode:
			t.problems = append(t.problems, diag.New(diag.Syntax, key.At, "a key must be a single value"))
		case seen[key.Text] != nil:
			t.problems = append(t.problems, diag.New(diag.Syntax, key.At, "%q is given twice", key.Text).WithRelated(seen[key.Text].At, "first given here"))
		default:
			seen[key.Text], pairs = key, append(pairs, Pair{key, value})
		}
	}
	for _, other := range merged {
		if !other.isMapping() {
			t.problems = append(t.problems, diag.New(diag.Syntax, other.At, "only keys with values can be merged with <<"))
		}
		for _, pair := range other.Pairs {
			if seen[pair.Key.Text] == nil {
				seen[pair.Key.Text], pairs = pair.Key, append(pairs, pair)
			} else {
				overridden = append(overridden, pair.Key)
			}
		}
		overridden = append(overridden, other.overridden...)
	}
	return pairs, overridden
}

// beforeScalar is an anchor, a tag and an opening quote.
var beforeScalar = regexp.MustCompile(`^(?:[&!]\S*[ \t]+)*["']?`)

// name covers a scalar where it is written verbatim, and else the rest of the node's first line.
func (t *tree) name(from *yaml.Node) pipeline.Name {
	line := t.lines.Line(from.Line - 1)
	if from.Line != t.line || from.Column < t.column {
		t.line, t.column, t.offset = from.Line, 1, line.Start
	}
	for t.column < from.Column && t.offset < line.End {
		_, size := utf8.DecodeRuneInString(t.text[t.offset:])
		t.column, t.offset = t.column+1, t.offset+size
	}
	start := t.offset
	if from.Kind == yaml.ScalarNode {
		start += len(beforeScalar.FindString(t.text[start:line.End]))
	}
	if from.Kind == yaml.ScalarNode && strings.HasPrefix(t.text[start:], from.Value) {
		return pipeline.Name{Text: from.Value, At: diag.Span{Start: start, End: start + len(from.Value)}.In(t.path), Exact: true}
	}
	return pipeline.Name{Text: from.Value, At: diag.Span{Start: t.offset, End: line.End}.In(t.path)}
}
