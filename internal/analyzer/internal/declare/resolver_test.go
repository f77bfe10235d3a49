package declare

import (
	"strings"
	"testing"
)

func TestResolver(t *testing.T) {
	files := sources{
		"pkg/__init__.py": "from .tools import *\nfrom . import deep\nfrom m import loop\n",
		"pkg/tools.py":    "import polars as pl\ndef tidy(df): pass\nKEEP = ['a']\nGROWS = []\nGROWS.append(1)\n",
		"pkg/deep.py":     "def dig(): pass\n",
		"pkg/unseen.py":   "def hidden(): pass\n",
		"m.py": `import pkg, pyarrow.compute
from pkg import tidy as clean, KEEP, GROWS, pl, loop
from pyarrow import compute as pc
TWICE = 1
TWICE = 2
def len(): pass
`}
	p := files.program()
	for dotted, want := range map[string]string{
		"clean": "pkg/tools.py def tidy(df): pass", "KEEP": "pkg/tools.py ['a']", "pkg.deep.dig": "pkg/deep.py def dig(): pass",
		"pl": "polars", "pc": "pyarrow.compute", "pyarrow": "pyarrow", "sum": "builtins.sum", "len": "m.py def len(): pass",
		"GROWS": "", "TWICE": "", "loop": "", "pkg.unseen.hidden": "",
	} {
		parts := strings.Split(dotted, ".")
		symbol := p.Global("m.py", parts[0])
		for _, part := range parts[1:] {
			symbol = p.Member(symbol.Module, part)
		}
		got := symbol.External
		if symbol.Function != nil {
			got = symbol.File + " " + files[symbol.File][symbol.Function.At.Start:symbol.Function.At.End]
		} else if symbol.Value != nil {
			got = symbol.File + " " + files[symbol.File][symbol.Value.Span().Start:symbol.Value.Span().End]
		}
		if got != want {
			t.Errorf("%s is %q, want %q", dotted, got, want)
		}
	}
	if symbol := p.Member(p.Import("pkg/__init__.py", 1, "tools").Module, "tidy"); symbol.Function == nil {
		t.Errorf("a relative import gives %+v", symbol)
	}
}
