package rewrite

import (
	"strings"

	"github.com/lakepact/lakepact/internal/analyzer/internal/front"
	"github.com/lakepact/lakepact/internal/diag"
)

// Items replaces one item of a select list by several. Each gets a line if that one has its own, or if the line would be long.
func Items(s *front.Sources, at diag.Location, items []string) diag.Edit {
	const widest = 100
	w := newWriter(s, at.File)
	before := strings.TrimPrefix(w.text[strings.LastIndexByte(w.text[:at.Start], '\n')+1:at.Start], diag.BOM)
	indent, text := before[:len(before)-len(strings.TrimLeft(before, " \t"))], strings.Join(items, ", ")
	switch {
	case indent == before:
		text = strings.Join(items, ","+w.newline+indent)
	case len(before)+len(text) > widest:
		text = strings.Join(items, ","+w.newline+indent+w.indent)
	}
	// SELECT*FROM needs no spaces, but names do.
	if at.Start > 0 && !strings.ContainsAny(w.text[at.Start-1:at.Start], " \t\n,") {
		text = " " + text
	}
	if at.End < len(w.text) && !strings.ContainsAny(w.text[at.End:at.End+1], " \t\r\n,);") {
		text += " "
	}
	return diag.Edit{Location: at, Text: text}
}
