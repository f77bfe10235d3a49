package declare

import (
	"slices"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/parsers/python"
)

// slips returns the text after each slip of one key within the part of it between two "§".
func slips(marked string) (texts []string) {
	parts := strings.Split(marked, "§")
	text := strings.Join(parts, "")
	for i := len(parts[0]); i < len(parts[0])+len(parts[1]); i++ {
		texts = append(texts, text[:i]+text[i+1:], text[:i]+text[i+1:i+2]+text[i:i+1]+text[i+2:])
		for _, key := range []string{"x", " ", "(", ")", ".", ",", ":", "=", `"`, "@", "\n"} {
			texts = append(texts, text[:i]+key+text[i:], text[:i]+key+text[i+1:])
		}
	}
	return texts
}

func TestNoSlipHidesAModel(t *testing.T) {
	const helper = "\n\ndef helper():\n    return 1\n\n\n"
	for _, marked := range []string{
		"import lakepact as lp\n" + helper + "§@lp.model(name='a')\ndef f(t=§lp.Model('t')):\n    return t\n",
		"import bauplan\n§\n\n@bauplan.python('3.12')\n@bauplan.expectation\ndef f():§\n    return True\n",
		"§import lakepact as lp§\n" + helper + "@lp.model()\ndef f():\n    return []\n",
		"§from lakepact import Model, model\n\n\n@model()\n§def f(t=Model('t')):\n    return t\n",
	} {
		for _, text := range slips(marked) {
			if f := (sources{"m.py": text}).program().File("m.py"); len(f.Models)+len(f.Problems) == 0 {
				t.Errorf("neither a model nor a word about it in %q", text)
			}
		}
	}
}

func TestBrokenImportThatASchemaNeedsIsAnError(t *testing.T) {
	for _, marked := range []string{
		"§from lakepact import Int64, TableSchema§\nclass S(TableSchema):\n    id: Int64\n",
		"§import lakepact as lp§\nclass S(lp.TableSchema):\n    id: lp.Int64\n",
		"import lakepact as lp\n§from typing import Annotated§\nclass S(lp.TableSchema):\n    id: Annotated[int, lp.Unique]\n",
	} {
		for _, text := range slips(marked) {
			problems := sources{"m.py": text}.program().File("m.py").Problems
			if len(python.Parse(text).Errors) > 0 && !slices.ContainsFunc(problems, func(d diag.Diagnostic) bool { return d.Rule != diag.Unchecked }) {
				t.Errorf("no error in %q", text)
			}
		}
	}
}

func TestSyntaxThatNoDeclarationNeedsIsNotJudged(t *testing.T) {
	files := sources{
		"m.py":      "lazy import lakepact as lp\nUNUSED = 1 +\n@lp.model()\ndef f(): pass\n\ndef helper():\n  import a b\n",
		"stars.py":  "import lakepact as lp\nfor name in *['a'], *['b']:\n  pass\nd = {}\nd[*[1]] = 1\n@lp.model()\ndef h(): pass\n",
		"script.py": "'Shows what lakepact made.'\n@app.route('/')\ndef index(): pass\n",
		"theirs.py": "import a b\n@route\ndf f(): pass\n@app.model()\ndef g(): pass\n",
	}
	if got := files.allProblems(files.program()); got != "" {
		t.Errorf("got %s", got)
	}
}
