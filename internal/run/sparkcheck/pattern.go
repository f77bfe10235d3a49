package sparkcheck

import (
	"fmt"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
)

// javaPattern rewrites a valid RE2 pattern so that Java matches the same whole strings. The two differ on
// line ends, classes, case folding and word boundaries, so none of Java's shorthands is used.
func javaPattern(pattern string) string {
	tree, _ := syntax.Parse(pattern, syntax.Perl)
	return `\A` + group(tree) + `\z`
}

const (
	afterWord  = `(?<=[0-9A-Z_a-z])`
	beforeWord = `(?=[0-9A-Z_a-z])`
	afterGap   = `(?<![0-9A-Z_a-z])`
	beforeGap  = `(?![0-9A-Z_a-z])`
)

var javaAtoms = map[syntax.Op]string{
	syntax.OpNoMatch:        `(?!)`,
	syntax.OpEmptyMatch:     ``,
	syntax.OpAnyCharNotNL:   `[^\n]`,
	syntax.OpAnyChar:        `(?s:.)`,
	syntax.OpBeginLine:      `(?:\A|(?<=\n))`,
	syntax.OpEndLine:        `(?=\n|\z)`,
	syntax.OpBeginText:      `\A`,
	syntax.OpEndText:        `\z`,
	syntax.OpWordBoundary:   `(?:` + afterWord + beforeGap + `|` + afterGap + beforeWord + `)`,
	syntax.OpNoWordBoundary: `(?:` + afterWord + beforeWord + `|` + afterGap + beforeGap + `)`,
}

var repeats = map[syntax.Op]string{syntax.OpStar: "*", syntax.OpPlus: "+", syntax.OpQuest: "?"}

// group leaves a class bare, since Java repeats one without recursion.
func group(re *syntax.Regexp) string {
	if re.Op == syntax.OpCharClass && len(re.Rune) > 0 || re.Op == syntax.OpAnyCharNotNL {
		return java(re)
	}
	return "(?:" + java(re) + ")"
}

func java(re *syntax.Regexp) string {
	var parts []string
	switch re.Op {
	case syntax.OpLiteral:
		for _, r := range re.Rune {
			cases := []rune{r, r}
			for other := unicode.SimpleFold(r); other != r && re.Flags&syntax.FoldCase != 0; other = unicode.SimpleFold(other) {
				cases = append(cases, other, other)
			}
			parts = append(parts, class(cases))
		}
	case syntax.OpCharClass:
		return class(re.Rune)
	case syntax.OpStar, syntax.OpPlus, syntax.OpQuest:
		return group(re.Sub[0]) + repeats[re.Op]
	case syntax.OpRepeat:
		return strings.Replace(fmt.Sprintf("%s{%d,%d}", group(re.Sub[0]), re.Min, re.Max), ",-1}", ",}", 1)
	case syntax.OpConcat, syntax.OpCapture, syntax.OpAlternate:
		for _, sub := range re.Sub {
			parts = append(parts, java(sub))
		}
		if re.Op == syntax.OpAlternate {
			return "(?:" + strings.Join(parts, "|") + ")"
		}
	default:
		return javaAtoms[re.Op]
	}
	return strings.Join(parts, "")
}

func class(ranges []rune) string {
	if len(ranges) == 0 {
		return javaAtoms[syntax.OpNoMatch]
	}
	var text strings.Builder
	for pair := range slices.Chunk(ranges, 2) {
		fmt.Fprintf(&text, `\x{%x}-\x{%x}`, pair[0], pair[1])
	}
	return "[" + text.String() + "]"
}
