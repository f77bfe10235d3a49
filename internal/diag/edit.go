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
