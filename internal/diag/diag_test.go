package diag

import "testing"

func TestPositionsRoundTripInEveryUnit(t *testing.T) {
	const text = BOM + "a\r\né😀x\rlast"
	lines := NewLines(text)
	x := len(BOM + "a\r\né😀")
	for unit, want := range map[Unit]int{Characters: 2, UTF16: 3, Bytes: 6} {
		if line, column := lines.Position(x, unit); line != 1 || column != want || lines.Offset(line, column, unit) != x {
			t.Errorf("unit %d: x is at %d:%d", unit, line, column)
		}
	}
	if line, column := lines.Position(0, UTF16); line != 0 || column != 0 || lines.Offset(0, 0, UTF16) != len(BOM) {
		t.Errorf("the BOM takes a column: %d:%d", line, column)
	}
	if lines.Offset(0, 99, UTF16) != len(BOM)+1 || lines.Offset(99, 0, UTF16) != len(text) || lines.Offset(2, 0, UTF16) != len(text)-4 {
		t.Error("positions out of range are not clamped")
	}
}

func TestNearestSuggestsOnlyPlausibleSlips(t *testing.T) {
	for name, want := range map[string]string{"totl": "total", "TOTAL": "total", "di": "id", "price": "", "x": ""} {
		if got := Nearest(name, []string{"id", "total", "y"}); got != want {
			t.Errorf("Nearest(%q) = %q, want %q", name, got, want)
		}
	}
}

func TestFixableLeavesOutUnsafeAndOverlappingFixes(t *testing.T) {
	with := func(safe bool, start, end int, text string) Diagnostic {
		return Diagnostic{}.WithFix(Fix{Safe: safe, Edits: []Edit{{Span{start, end}.In("a"), text}}})
	}
	list := []Diagnostic{with(true, 0, 2, "X"), with(true, 1, 3, "Y"), with(false, 4, 5, "Z"), {}}
	for unsafe, want := range map[bool]string{false: "Xcde", true: "XcdZ"} {
		var edits []Edit
		for _, fix := range Fixable(list, unsafe) {
			edits = append(edits, fix.Edits...)
		}
		if got := Apply("abcde", edits); got != want {
			t.Errorf("unsafe %v gives %q, want %q", unsafe, got, want)
		}
	}
}
