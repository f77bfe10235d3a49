package yamlplace

import (
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/lakepact/lakepact/internal/diag"
)

func TestAnErrorIsOnTheLineThatIsIndentedWrongly(t *testing.T) {
	const head = "version: 2\nmodels:\n  - name: a\n    columns:\n      - name: b\n        tests: [\n          unique]\n"
	const tail = "\n      - name: d\n  - name: e\n"
	for _, wrong := range []string{"     - name: c", "       doc: c", "   doc: c", " - name: c"} {
		for _, text := range []string{head + wrong, head + wrong + tail, diag.BOM + strings.ReplaceAll(head+wrong+tail, "\n", "\r\n")} {
			at, message := OfError(text, diag.NewLines(text), yaml.Unmarshal([]byte(text), new(yaml.Node)))
			if got := text[at.Start:at.End]; got != wrong {
				t.Errorf("%q is at %q, want %q", message, got, wrong)
			}
		}
	}
}

func TestAnErrorIsPlacedInALaterDocument(t *testing.T) {
	const text = "a: 1\n---\nb:\n  - c: 1\n    d: 2\n   e: 3\n  - f: 4\n"
	decoder := yaml.NewDecoder(strings.NewReader(text))
	if err := decoder.Decode(new(yaml.Node)); err != nil {
		t.Fatal(err)
	}
	at, _ := OfError(text, diag.NewLines(text), decoder.Decode(new(yaml.Node)))
	if got := text[at.Start:at.End]; got != "   e: 3" {
		t.Errorf("the error is at %q", got)
	}
}

// The project file is parsed again with spaces for its tabs, so its error is not that of its own text.
func TestTheErrorOfARespeltTextStaysOnItsBlock(t *testing.T) {
	const text = "a: 1\nb:\n\t\tc:\n\t\t\t\td: 1\n\t\t\te: 2\nf: 3\n"
	at, _ := OfError(text, diag.NewLines(text), yaml.Unmarshal([]byte(strings.ReplaceAll(text, "\t", " ")), new(yaml.Node)))
	if got := text[at.Start:at.End]; got != "\t\tc:" {
		t.Errorf("the error is at %q", got)
	}
}
