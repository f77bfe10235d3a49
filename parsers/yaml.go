package parsers

import (
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/source"
	"github.com/lakepact/lakepact/internal/yamlplace"
)

// document reads YAML nodes as Text, and collects what is wrong with them.
type document struct {
	path, source string
	lines        *diag.Lines
	problems     []diag.Diagnostic
	// broken means that some of the text was left out.
	broken bool
}

// entry is one "key: value" of a mapping.
type entry struct {
	key   Text
	value *yaml.Node
}

var (
	indentation = regexp.MustCompile(`(?m)^[ \t]+`)
	tabbedLine  = regexp.MustCompile(`(?m)^( *\t[ \t]*)[^\s#]`)
	spacedLine  = regexp.MustCompile(`(?m)^\t* [ \t]*[^\s#]`)
	topLevelKey = regexp.MustCompile(`(?m)^\w+:`)
)

// root returns the top-level entries. After a syntax error, it returns those that parse alone.
func (d *document) root() []entry {
	source := strings.TrimPrefix(d.source, diag.BOM)
	var top yaml.Node
	err := yaml.Unmarshal([]byte(source), &top)
	if err != nil && strings.Contains(source, "\t") {
		// YAML forbids indenting with tabs, but editors do it.
		source = indentation.ReplaceAllStringFunc(source, func(s string) string { return strings.Repeat(" ", len(s)) })
		err = yaml.Unmarshal([]byte(source), &top)
	}
	if err != nil {
		return d.entries(d.salvage(source, err), "the project file")
	}
	if len(top.Content) == 0 {
		return nil
	}
	return d.entries(top.Content[0], "the project file")
}

func (d *document) salvage(source string, cause error) *yaml.Node {
	const mostBlocks = 64
	d.broken = true
	whole := &yaml.Node{Kind: yaml.MappingNode}
	starts := append(topLevelKey.FindAllStringIndex(source, mostBlocks), []int{len(source)})
	for i := range len(starts) - 1 {
		padding := strings.Repeat("\n", strings.Count(source[:starts[i][0]], "\n"))
		var block yaml.Node
		err := yaml.Unmarshal([]byte(padding+source[starts[i][0]:starts[i+1][0]]), &block)
		if err == nil && len(block.Content) == 1 && block.Content[0].Kind == yaml.MappingNode {
			whole.Content = append(whole.Content, block.Content[0].Content...)
		}
	}
	d.reportSyntax(cause)
	return whole
}

func (d *document) reportSyntax(cause error) {
	span, message := yamlplace.OfError(d.source, d.lines, cause)
	problem := d.fault(source.Slice(d.source, span.Start, span.End).At, "this is not valid YAML: %s", message)
	if strings.Contains(message, "escape") || strings.Contains(message, "hexdecimal") {
		problem = problem.WithHelp("write a path with forward slashes, or in single quotes")
	} else if strings.Contains(message, "alphabetic") || strings.Contains(message, "unknown anchor") {
		problem = problem.WithHelp("put a pattern that starts with * in quotes")
	}
	d.report(problem)
}

// reportTabs explains the problems of a file that indents with both tabs and spaces, where lines that look aligned are not.
func (d *document) reportTabs() {
	tab := tabbedLine.FindStringSubmatchIndex(d.source)
	if len(d.problems) > 0 && tab != nil && spacedLine.MatchString(d.source) {
		d.report(d.fault(diag.Span{Start: tab[2], End: tab[3]}, "a tab indents this line, and YAML allows only spaces").
			WithHelp("indent every line with spaces"))
	}
}

func (d *document) fault(at diag.Span, format string, args ...any) diag.Diagnostic {
	return diag.New(diag.Syntax, at.In(d.path), format, args...)
}

func (d *document) report(problem diag.Diagnostic) { d.problems = append(d.problems, problem) }

// unknown reports a word that is none of the known ones.
func (d *document) unknown(what string, word Text, known []string) {
	d.report(diag.UnknownWord(word.At.In(d.path), what, word.Value, known))
}

func (d *document) span(node *yaml.Node) diag.Span { return yamlplace.Of(d.source, d.lines, node) }

func follow(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func isNull(node *yaml.Node) bool { return node.Kind == yaml.ScalarNode && node.ShortTag() == "!!null" }

// entries reads a mapping, with what it merges in through "<<". A null is an empty one.
func (d *document) entries(node *yaml.Node, what string) []entry {
	node = follow(node)
	if node.Kind != yaml.MappingNode {
		if !isNull(node) {
			d.broken = true
			d.report(d.fault(d.span(node), "%s must hold lines of the form key: value", what))
		}
		return nil
	}
	var list []entry
	var merged []*yaml.Node
	seen := map[string]diag.Span{}
	for pair := range slices.Chunk(node.Content, 2) {
		if value := follow(pair[1]); pair[0].ShortTag() == "!!merge" && value.Kind == yaml.MappingNode {
			merged = value.Content
			continue
		}
		key := Text{Value: pair[0].Value, At: d.span(pair[0])}
		if pair[0].Kind != yaml.ScalarNode {
			d.report(d.fault(key.At, "a key in %s must be a name", what))
		} else if first, twice := seen[key.Value]; twice {
			d.broken = true
			d.report(d.fault(key.At, "%q is given twice", key.Value).WithRelated(first.In(d.path), "first given here"))
		} else {
			seen[key.Value] = key.At
			list = append(list, entry{key, follow(pair[1])})
		}
	}
	for pair := range slices.Chunk(merged, 2) {
		if _, overridden := seen[pair[0].Value]; !overridden {
			list = append(list, entry{Text{Value: pair[0].Value, At: d.span(pair[0])}, follow(pair[1])})
		}
	}
	return list
}

// scalar reads one value. A null is as good as none.
func (d *document) scalar(e entry) (Text, bool) {
	if e.value.Kind != yaml.ScalarNode {
		d.report(d.fault(d.span(e.value), "%s takes a single value", e.key.Value))
		return Text{}, false
	}
	if isNull(e.value) {
		return Text{}, false
	}
	return Text{Value: e.value.Value, At: d.span(e.value)}, true
}

// word reads one value without its place.
func (d *document) word(e entry) string {
	text, _ := d.scalar(e)
	return text.Value
}

// list reads one value, or a list of them. In a list, NULL is a word like any other.
func (d *document) list(e entry) []Text {
	if e.value.Kind == yaml.ScalarNode && e.value.Value == "" && isNull(e.value) {
		return nil
	}
	items := []*yaml.Node{e.value}
	if e.value.Kind == yaml.SequenceNode {
		items = e.value.Content
	}
	var texts []Text
	for _, item := range items {
		item = follow(item)
		if item.Kind == yaml.ScalarNode {
			texts = append(texts, Text{Value: item.Value, At: d.span(item)})
		} else {
			d.report(d.fault(d.span(item), "%s takes a value or a list of values", e.key.Value))
		}
	}
	return texts
}
