// Package yamlplace turns the YAML library's lines and columns into spans.
package yamlplace

import (
	"regexp"
	"sort"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/lakepact/lakepact/internal/diag"
)

var (
	errorText = regexp.MustCompile(`^yaml: (?:line (\d+): )?(.*)`)
	// The library numbers lines from 1 in its scanner's errors, and from 0 in its parser's.
	countsFromZero = regexp.MustCompile(`^did not find expected (',' or|key|node|'-'|<)`)
	// For a line that is indented wrongly, it gives the line on which the list or the mapping around it starts.
	namesBlock = regexp.MustCompile(`^did not find expected (key|'-')`)
)

// OfError gives the line that a syntax error is on, and what is wrong there.
func OfError(text string, lines *diag.Lines, cause error) (diag.Span, string) {
	line, message := 1, cause.Error()
	if m := errorText.FindStringSubmatch(message); m != nil {
		line, _ = strconv.Atoi(m[1])
		message = m[2]
	}
	if countsFromZero.MatchString(message) {
		line++
	}
	last, _ := lines.Position(len(strings.TrimRight(text, " \t\r\n")), diag.Bytes)
	index := min(max(line-1, 0), last)
	if namesBlock.MatchString(message) && failsAs(text, cause) {
		index += sort.Search(last-index, func(i int) bool { return failsAs(text[:lines.Line(index+i).End], cause) })
	}
	return lines.Line(index), message
}

// failsAs reports whether the first error in a text's documents is this one.
func failsAs(text string, cause error) bool {
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		if err := decoder.Decode(new(yaml.Node)); err != nil {
			return err.Error() == cause.Error()
		}
	}
}

// Of covers a scalar's value where it is written verbatim, and else the rest of the node's first line.
func Of(text string, lines *diag.Lines, node *yaml.Node) diag.Span {
	start := lines.Offset(node.Line-1, node.Column-1, diag.Characters)
	rest := text[start:]
	if node.Kind == yaml.ScalarNode {
		quote := 0
		if node.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0 && rest != "" {
			quote = 1
		}
		if strings.HasPrefix(rest[quote:], node.Value) {
			return diag.Span{Start: start + quote, End: start + quote + len(node.Value)}
		}
	}
	return diag.Span{Start: start, End: max(start, lines.Line(node.Line-1).End)}
}
