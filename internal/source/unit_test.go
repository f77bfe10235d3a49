package source

import (
	"testing"

	"github.com/lakepact/lakepact/internal/diag"
)

func TestLocate(t *testing.T) {
	const file = `f("ab" + NAME + "cd")`
	at := func(start, end int) diag.Location { return diag.Span{Start: start, End: end}.In("f.py") }
	unit := Written("ab", at(3, 5), true).Plus(Written("xyz", at(9, 13), false)).Plus(Written("cd", at(17, 19), true))
	unit.Origin = at(2, 20)
	unit = unit.Between("<", ">")
	for _, c := range []struct {
		start, end int
		want       string
		exact      bool
	}{
		{1, 3, "ab", true}, {2, 3, "b", true}, {3, 3, "", true}, {7, 8, "d", true},
		{4, 5, "NAME", false}, {2, 4, `b" + NAME`, false}, {2, 7, `b" + NAME + "c`, false},
		{0, 2, `"ab" + NAME + "cd"`, false}, {8, 9, `"ab" + NAME + "cd"`, false},
	} {
		got, exact := unit.Locate(diag.Span{Start: c.start, End: c.end})
		if text := file[got.Start:got.End]; text != c.want || exact != c.exact {
			t.Errorf("%q is at %q, exact: %v; want %q, %v", unit.Text[c.start:c.end], text, exact, c.want, c.exact)
		}
	}
	if unit.IsFile() || !File("f.py", file).IsFile() {
		t.Error("only a whole file keeps its offsets")
	}
}
