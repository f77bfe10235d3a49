package pyconst

import (
	"encoding/json"
	"math/rand/v2"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/testpython"
)

func TestDedentAgreesWithPythonAndKeepsPlaces(t *testing.T) {
	random, claims := rand.New(rand.NewPCG(1, 2)), map[string]string{}
	for range 500 {
		code := `"`
		for i := range 14 {
			code += []string{" ", "  ", `\t`, `\n`, `\n  `, `\n   `, `" + "`, string(rune('A' + i))}[random.IntN(8)]
		}
		code += `"`
		given, _ := parse(code)
		v, known := given.Dedent()
		if !known {
			t.Fatalf("%s is not known", code)
		}
		claims[given.Text] = v.Text
		for i, r := range v.Text {
			at, ok := v.Locate(diag.Span{Start: i, End: i + 1})
			if r >= 'A' && (!ok || code[at.Start:at.End] != string(r)) {
				t.Errorf("in %s, %s is placed at %v", code, strconv.QuoteRune(r), at)
			}
		}
	}
	input, _ := json.Marshal(claims)
	command := exec.CommandContext(t.Context(), testpython.Path(t), "-c", `import json, sys, textwrap
for text, claim in json.load(sys.stdin).items():
    if textwrap.dedent(text) != claim:
        print(f"{text!r} does not give {claim!r}")`)
	command.Stdin = strings.NewReader(string(input))
	if wrong, err := command.CombinedOutput(); err != nil || len(wrong) > 0 {
		t.Errorf("%v\n%s", err, wrong)
	}
}
