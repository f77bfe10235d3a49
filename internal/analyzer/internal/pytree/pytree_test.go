package pytree

import (
	"strings"
	"testing"

	"github.com/lakepact/lakepact/parsers/python"
)

func TestBindings(t *testing.T) {
	var got []string
	for _, s := range python.Parse(`import a.x, y as b
for c, *d in y:
    with y as e: f = (g := 1)
    def h(y): z = 1
y.z = [y for y in z]
match y:
    case Y(z=i) | [j, y.z]: k: int = 1
`).Body {
		Bindings(s, func(name python.Ident) { got = append(got, name.Name) })
	}
	if strings.Join(got, "") != "abcdefghijk" {
		t.Errorf("got %q", got)
	}
}

func TestMutated(t *testing.T) {
	got := Mutated(python.Parse("a.append(1)\nb[z] = z.copy()\nregister(c)\nprint(z)\nz = 1\ndef f():\n  global d\n  del e[0]\n  g(z)\n"))
	if len(got) != 5 || !got["a"] || !got["b"] || !got["c"] || !got["d"] || !got["e"] {
		t.Errorf("got %v", got)
	}
}
