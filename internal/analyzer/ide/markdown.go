package ide

import (
	"regexp"
	"strings"
)

type paragraphs []string

func (p *paragraphs) add(text string) {
	if text != "" {
		*p = append(*p, text)
	}
}

func (p paragraphs) String() string { return strings.Join(p, "\n\n") }

// An underscore between letters is no markup, and is common in docs.
var markup = regexp.MustCompile("[\\\\`*\\[\\]<>&#|~]|\\b_|_\\b")

// prose keeps a user's text from being read as Markdown, where it could load an image.
func prose(text string) string { return markup.ReplaceAllString(text, `\$0`) }

func fence(text, least string) string {
	for strings.Contains(text, least) {
		least += "`"
	}
	return least
}

func code(text string) string {
	text = strings.NewReplacer("\n", " ", "\r", " ").Replace(text)
	ticks := fence(text, "`")
	if len(ticks) > 1 {
		text = " " + text + " "
	}
	return ticks + text + ticks
}

func block(text string) string {
	ticks := fence(text, "```")
	return ticks + "python\n" + text + "\n" + ticks
}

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
