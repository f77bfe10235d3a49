package pyconst

import (
	"slices"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
)

// Dedent is textwrap.dedent. What is left of the text can still be located.
func (v Value) Dedent() (Value, bool) {
	lines := strings.Split(v.Text, "\n")
	margin, known := marginOf(lines)
	if v.Kind != contract.String || !known || len(lines)*v.Literals() > maxText {
		return Value{}, false
	}
	from, start := slices.Clone(v.parts()), 0
	for i := range from {
		from[i].cuts = slices.Clip(from[i].cuts)
	}
	for i, line := range lines {
		n := len(margin)
		if strings.TrimLeft(line, " \t") == "" {
			n = len(line)
		}
		for k := range from {
			from[k].cut(start, n)
		}
		lines[i] = line[n:]
		start += len(lines[i]) + 1
	}
	if text := strings.Join(lines, "\n"); text != v.Text {
		return Value{contract.String, text, v.At, &from}, true
	}
	return v, true
}

// marginOf gives the indentation that all lines with text share. It is not known
// if a line holds only unusual spaces, which versions of Python treat differently.
func marginOf(lines []string) (margin string, known bool) {
	isFirst := true
	for _, line := range lines {
		rest := strings.TrimLeft(line, " \t")
		switch {
		case rest == "":
		case strings.TrimFunc(rest, isSpace) == "":
			return "", false
		case isFirst:
			margin, isFirst = line[:len(line)-len(rest)], false
		default:
			n := 0
			for n < min(len(margin), len(line)) && margin[n] == line[n] {
				n++
			}
			margin = margin[:n]
		}
	}
	return margin, true
}

// cut notes that n bytes at an offset are taken out of the text that l is part of.
func (l *literal) cut(at, n int) {
	before := min(max(l.offset-at, 0), n)
	l.offset -= before
	if own := (diag.Span{Start: at - l.offset, End: at - l.offset + n - before}); n > before && own.Start <= len(l.Value) {
		l.cuts = append(l.cuts, own)
	}
}

// uncut gives the span that a part of what is left of l has in its value.
func (l *literal) uncut(span diag.Span) diag.Span {
	for _, cut := range slices.Backward(l.cuts) {
		if n := cut.End - cut.Start; cut.Start <= span.Start {
			span = span.Shift(n)
		} else if cut.Start < span.End {
			span.End += n
		}
	}
	return span
}
