package ide

import (
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/diag"
)

// pythonPlace is where a cursor stands in Python text that may not parse.
type pythonPlace struct {
	brackets []bracket
	// quote opens the string that the cursor is in, if any, and start is where that
	// string's text or the comment around the cursor begins.
	quote   string
	comment bool
	start   int
}

// bracket is one that is still open.
type bracket struct {
	open byte
	// callee is the name just before it.
	callee string
	// argument counts the commas so far, and keyword names the present argument.
	argument int
	keyword  string
	// subject is the first argument, or name=, if that is a string.
	subject string
}

// bracket counts outwards from the innermost, and is zero beyond the outermost.
func (p pythonPlace) bracket(out int) bracket {
	if out >= len(p.brackets) {
		return bracket{}
	}
	return p.brackets[len(p.brackets)-1-out]
}

// scanPython reads a span of text, and says what is open at its end.
func scanPython(text string, span diag.Span) (p pythonPlace) {
	text = text[:span.End]
	for i := span.Start; i < len(text); i++ {
		top := &bracket{}
		if len(p.brackets) > 0 {
			top = &p.brackets[len(p.brackets)-1]
		}
		switch c := text[i]; c {
		case '#':
			if lineEnd(text, i) == len(text) {
				p.comment, p.start = true, i
			}
			i = lineEnd(text, i) - 1
		case '"', '\'':
			quote, end, closed := scanString(text, i)
			if !closed && end == len(text) {
				p.quote, p.start = quote, i+len(quote)
			} else if closed && (top.keyword == "name" || top.keyword == "" && top.argument == 0) {
				top.subject = text[i+len(quote) : end-len(quote)]
			}
			i = end - 1
		case '(', '[', '{':
			p.brackets = append(p.brackets, bracket{open: c, callee: nameBefore(text, i)})
		case ')', ']', '}':
			p.brackets = p.brackets[:max(0, len(p.brackets)-1)]
		case ',':
			top.argument, top.keyword = top.argument+1, ""
		case '=':
			if name := nameBefore(text, i); name != "" && !strings.HasPrefix(text[i+1:], "=") {
				top.keyword = name
			}
		case '\n':
			if startsDefinition(text[i+1:]) {
				p.brackets = nil
			}
		}
	}
	return p
}

func nameBefore(text string, offset int) string {
	text = strings.TrimRight(text[:offset], " ")
	return text[wordAround(text, len(text), "").Start:]
}

func lineEnd(text string, offset int) int {
	if n := strings.IndexAny(text[offset:], "\r\n"); n >= 0 {
		return offset + n
	}
	return len(text)
}

// startsDefinition tells where an unclosed bracket stops mattering.
func startsDefinition(line string) bool {
	return strings.HasPrefix(line, "def ") || strings.HasPrefix(line, "class ") || strings.HasPrefix(line, "@")
}

// scanString measures the string that opens at start. One with a single quote ends with its line.
func scanString(text string, start int) (quote string, end int, closed bool) {
	quote = text[start : start+1]
	if triple := strings.Repeat(quote, 3); strings.HasPrefix(text[start:], triple) {
		quote = triple
	}
	for i := start + len(quote); i < len(text); i++ {
		switch {
		case text[i] == '\\':
			i++
		case strings.HasPrefix(text[i:], quote):
			return quote, i + len(quote), true
		case len(quote) == 1 && (text[i] == '\n' || text[i] == '\r'):
			return quote, i, false
		}
	}
	return quote, len(text), false
}

// closing returns where the cursor's string has its closing quote, or -1 if it
// has none. A quote that leaves the line's last string open belongs to another.
func (p pythonPlace) closing(text string) int {
	quote, end, closed := scanString(text, p.start-len(p.quote))
	if !closed || scanPython(text, diag.Span{Start: end, End: lineEnd(text, end)}).quote == quote {
		return -1
	}
	return end - len(quote)
}

// mend puts a name in place of a span of the cursor's string, and closes the
// string and whichever brackets around it the rest of the definition does not.
func (p pythonPlace) mend(text string, replace diag.Span, name string) string {
	head, tail := text[:replace.Start]+name, text[replace.End:]
	if closing := p.closing(text); closing < 0 {
		head += p.quote
	} else {
		head, tail = head+text[replace.End:closing]+p.quote, text[closing+len(p.quote):]
	}
	return p.closeBrackets(head, tail)
}

// closeBrackets joins the text up to the cursor with the rest, and closes whichever brackets the rest of the definition does not.
func (p pythonPlace) closeBrackets(head, tail string) string {
	rest := len(tail)
	for i := range len(tail) {
		if tail[i] == '\n' && startsDefinition(tail[i+1:]) {
			rest = i
			break
		}
	}
	var openers []byte
	for _, b := range p.brackets {
		openers = append(openers, b.open)
	}
	probe := string(openers) + tail[:rest]
	missing := min(len(openers), len(scanPython(probe, diag.Span{End: len(probe)}).brackets))

	// Closers already on the line are kept, and the missing ones follow them.
	typed := min(len(openers)-missing, len(tail)-len(strings.TrimLeft(tail, ")]}")))
	head, tail, openers = head+tail[:typed], tail[typed:], openers[:len(openers)-typed]
	for _, open := range slices.Backward(openers[len(openers)-missing:]) {
		head += string(")]}"[strings.IndexByte("([{", open)])
	}
	return head + tail
}
