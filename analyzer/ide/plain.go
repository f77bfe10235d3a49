package ide

import (
	"regexp"
	"strings"
)

// marks matches what prose escapes, or the backticks that open code or a block.
var marks = regexp.MustCompile("\\\\.|```+python\n|`+")

// PlainText gives a hover without its Markdown.
func PlainText(hover string) string {
	var plain strings.Builder
	for at := marks.FindStringIndex(hover); at != nil; at = marks.FindStringIndex(hover) {
		mark := hover[at[0]:at[1]]
		plain.WriteString(hover[:at[0]])
		hover = hover[at[1]:]
		if mark[0] == '\\' {
			plain.WriteString(mark[1:])
			continue
		}
		closer := mark
		if ticks, isBlock := strings.CutSuffix(mark, "python\n"); isBlock {
			closer = "\n" + ticks
		} else if len(mark) > 1 {
			hover, closer = strings.TrimPrefix(hover, " "), " "+mark
		}
		var inside string
		inside, hover, _ = strings.Cut(hover, closer)
		plain.WriteString(inside)
	}
	return plain.String() + hover
}
