package properties

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/yamlplace"
)

// Node is a YAML value, with its aliases followed and what it merges in through "<<". A nil Node is one that
// is absent or null, and its methods can be called.
type Node struct {
	// Text is a scalar's value. At holds it byte for byte if Exact, and is otherwise the rest of the node's first line.
	Text  string
	At    diag.Location
	Exact bool
	// Items are a list's, and Pairs a mapping's.
	Items []*Node
	Pairs []Pair
	// Block marks a list or a mapping that is written on lines of its own and has no anchor, so that lines can be added to it.
	Block bool
	// Next is where the node after it starts, or the length of the text.
	Next int

	kind    yaml.Kind
	isPlain bool
}

// Pair is one "key: value" of a mapping.
type Pair struct{ Key, Value *Node }

// Pair finds a key. If a mapping gives it twice, the last one counts.
func (n *Node) Pair(key string) (Pair, bool) {
	for _, pair := range slices.Backward(n.Mapping()) {
		if pair.Key.Text == key {
			return pair, true
		}
	}
	return Pair{}, false
}

// Get gives the value at a path of keys.
func (n *Node) Get(path ...string) *Node {
	for _, key := range path {
		pair, _ := n.Pair(key)
		n = pair.Value
	}
	return n
}

// Mapping gives a mapping's pairs.
func (n *Node) Mapping() []Pair {
	if n == nil {
		return nil
	}
	return n.Pairs
}

// List gives a list's items.
func (n *Node) List() []*Node {
	if n == nil {
		return nil
	}
	return n.Items
}

// IsScalar is false of a null.
func (n *Node) IsScalar() bool { return n != nil && n.kind == yaml.ScalarNode }

// String gives a scalar as it is written, and "" for anything else.
func (n *Node) String() string {
	if n == nil {
		return ""
	}
	return n.Text
}

var jinja = regexp.MustCompile(`\{[{%#]|^\s*(env_var|ref|var|source|doc)\s*\(.+\)\s*$`)

// HasJinja reports whether only dbt knows what a scalar stands for.
func (n *Node) HasJinja() bool { return n.IsScalar() && jinja.MatchString(n.Text) }

// dbt reads YAML 1.1, which has more ways to write these than the library's version.
var (
	truths       = strings.Fields("true True TRUE yes Yes YES on On ON")
	falsehoods   = strings.Fields("false False FALSE no No NO off Off OFF")
	wholeNumber  = regexp.MustCompile(`^(0|-?[1-9]\d*)$`)
	fraction     = regexp.MustCompile(`^-?(0|[1-9]\d{0,14})\.\d+$`)
	otherNumeric = regexp.MustCompile(`^([-+]?(0[xb][\da-fA-F_]+|\d[\d_:]*|[\d_:]*\.[\d_]*([eE][-+]\d+)?|\.(?i:inf|nan))|\d{4}-\d\d?-\d\d?[Tt \t]+\d.*)$`)
)

// Bool reads true or false.
func (n *Node) Bool() (value, ok bool) {
	if !n.IsScalar() || !n.isPlain {
		return false, false
	}
	value = slices.Contains(truths, n.Text)
	return value, value || slices.Contains(falsehoods, n.Text)
}

// Printed gives a scalar as dbt prints it into SQL, where a bare yes is True and 1.50 is 1.5.
func (n *Node) Printed() (text string, ok bool) {
	value, isBool := n.Bool()
	switch {
	case !n.IsScalar() || n.HasJinja():
		return "", false
	case isBool && value:
		return "True", true
	case isBool:
		return "False", true
	case !n.isPlain || wholeNumber.MatchString(n.Text):
		return n.Text, true
	case fraction.MatchString(n.Text):
		number, _ := strconv.ParseFloat(n.Text, 64)
		text = strconv.FormatFloat(number, 'f', -1, 64)
		if !strings.Contains(text, ".") {
			text += ".0"
		}
		return text, !strings.Contains(text, "0.0000") // Python gives such a small number an exponent.
	}
	return n.Text, !otherNumeric.MatchString(n.Text)
}

// converter makes one Node for each of the library's, so that an alias costs nothing.
type converter struct {
	path, text string
	lines      *diag.Lines
	anchored   map[*yaml.Node]*Node
	// ended has the nodes whose Next is not known yet.
	ended []*Node
	// inAnchors counts the anchored nodes around the present one.
	inAnchors int
}

func (c *converter) convert(from *yaml.Node) *Node {
	at := yamlplace.Of(c.text, c.lines, from)
	isNull := from.Kind == yaml.ScalarNode && from.ShortTag() == "!!null"
	for _, before := range c.ended {
		before.Next = at.Start
	}
	c.ended = c.ended[:0]
	switch {
	case from.Kind == yaml.AliasNode:
		return c.anchored[from.Alias]
	case isNull:
		return nil
	}
	n := &Node{At: at.In(c.path), Next: len(c.text), kind: from.Kind, isPlain: from.Style == 0}
	if from.Anchor != "" {
		c.inAnchors++
		defer func() { c.inAnchors, c.anchored[from] = c.inAnchors-1, n }()
	}
	n.Block = from.Kind != yaml.ScalarNode && n.isPlain && c.inAnchors == 0
	switch from.Kind {
	case yaml.SequenceNode:
		for _, item := range from.Content {
			n.Items = append(n.Items, c.convert(item))
		}
	case yaml.MappingNode:
		n.Pairs = c.pairs(from)
	default:
		n.Text, n.Exact = from.Value, c.text[at.Start:at.End] == from.Value
	}
	c.ended = append(c.ended, n)
	return n
}

func (c *converter) pairs(from *yaml.Node) (own []Pair) {
	var merged []*Node
	for pair := range slices.Chunk(from.Content, 2) {
		key, value := c.convert(pair[0]), c.convert(pair[1])
		if pair[0].ShortTag() == "!!merge" {
			merged = append(append(merged, value), value.List()...)
		} else if key.IsScalar() {
			own = append(own, Pair{key, value})
		}
	}
	if merged == nil {
		return own
	}
	given := map[string]bool{}
	for _, pair := range own {
		given[pair.Key.Text] = true
	}
	for _, mapping := range merged {
		for _, pair := range slices.Backward(mapping.Mapping()) {
			if !given[pair.Key.Text] {
				own, given[pair.Key.Text] = append(own, pair), true
			}
		}
	}
	return own
}
