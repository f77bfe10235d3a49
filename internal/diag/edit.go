package diag

import (
	"cmp"
	"slices"
	"strings"
)

// Apply makes one file's edits, which must not overlap. Insertions at one place keep their order.
func Apply(text string, edits []Edit) string {
	edits = slices.Clone(edits)
	slices.SortStableFunc(edits, func(a, b Edit) int { return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.End, b.End)) })
	var out strings.Builder
	at := 0
	for _, edit := range edits {
		out.WriteString(text[at:edit.Start])
		out.WriteString(edit.Text)
		at = edit.End
	}
	return out.String() + text[at:]
}

// Fixable picks the first fix of each diagnostic, if it is safe or unsafe is set,
// and leaves out those that touch text which an earlier one does.
func Fixable(list []Diagnostic, unsafe bool) (fixes []Fix) {
	touched := map[string][]Edit{}
	for _, d := range list {
		if len(d.Fixes) == 0 || !d.Fixes[0].Safe && !unsafe || slices.ContainsFunc(d.Fixes[0].Edits, func(a Edit) bool {
			return slices.ContainsFunc(touched[a.File], func(b Edit) bool { return a.Start <= b.End && b.Start <= a.End })
		}) {
			continue
		}
		fixes = append(fixes, d.Fixes[0])
		for _, edit := range d.Fixes[0].Edits {
			touched[edit.File] = append(touched[edit.File], edit)
		}
	}
	return fixes
}

// Insert is the edit that adds text at an offset of a file.
func Insert(file string, offset int, text string) Edit {
	return Edit{Location: Span{Start: offset, End: offset}.In(file), Text: text}
}

// WholeLines widens a span to its lines and their ending, if nothing else is on them.
func WholeLines(text string, span Span) (Span, bool) {
	start := len(strings.TrimRight(text[:span.Start], " \t"))
	end := len(text) - len(strings.TrimLeft(text[span.End:], " \t"))
	if start > 0 && text[start-1] != '\n' && text[:start] != BOM || end < len(text) && text[end] != '\r' && text[end] != '\n' {
		return span, false
	}
	return Span{Start: start, End: len(text) - len(strings.TrimPrefix(strings.TrimPrefix(text[end:], "\r"), "\n"))}, true
}
