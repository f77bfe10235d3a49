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
