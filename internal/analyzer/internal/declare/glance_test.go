package declare

import (
	"maps"
	"slices"
	"testing"

	"github.com/lakepact/lakepact/parsers"
)

func programOf(texts map[string]string) *Program {
	return NewProgram(parsers.ParseProject("lakepact.yml", ""), slices.Sorted(maps.Keys(texts)), func(path string) string { return texts[path] })
}

func TestAFileIsFollowedHoweverItImportsFrames(t *testing.T) {
	for _, statement := range []string{
		"import pkg.rows", "import os, pkg.rows as r", "from pkg import rows", "from pkg.rows import *", "from . import rows", "from.rows import x",
		"from .rows import x", "from ..pkg import rows", "from pkg import (\n    other,  # a (b)\n    rows,\n)", "from pkg \\\n  import other, \\\r\n rows",
		"def f():\n    from pkg import rows", "x = 1; import pkg.rows", "\ufefffrom pkg import rows", "# taken from\nimport pkg.rows", "from pkg import important",
	} {
		p := programOf(map[string]string{
			"pkg/__init__.py": "", "pkg/other.py": "", "pkg/rows.py": "import pandas\n", "pkg/important.py": "from . import rows\n", "pkg/user.py": statement + "\n",
		})
		if len(p.File("pkg/user.py").Functions) == 0 {
			t.Errorf("a file with %q is not followed", statement)
		}
	}
}

func TestAFileWithoutFramesIsNotParsed(t *testing.T) {
	p := programOf(map[string]string{"views.py": "import forms\n@login_required\ndef index(:\n", "forms.py": "class Model: ...\n", "rows.py": "import polars\n"})
	if needs := p.File("views.py").Needs; !slices.Equal(needs, []string{"forms.py", "views.py"}) {
		t.Errorf("it needs %q", needs)
	}
	if p.moduleAt("views.py").tree != nil || p.moduleAt("forms.py").tree != nil {
		t.Error("a file was parsed")
	}
}

func TestOnlyAFunctionThatCanMakeAFrameIsFollowed(t *testing.T) {
	for function, isFrameless := range map[string]bool{
		"def f(rows: pl.DataFrame) -> pl.DataFrame:\n    kept: pl.DataFrame = rows\n    return kept": true,
		"def f(rows): return wrap_df(rows)":                       true,
		"def f(rows: pl.DataFrame): return pl.DataFrame(rows)":    false,
		"def f(rows: pl.DataFrame = pl.DataFrame()): return rows": false,
	} {
		p := programOf(map[string]string{"m.py": "import polars as pl\nfrom polars._utils.wrap import wrap_df\n" + function + "\n"})
		if p.IsFrameless("m.py", p.Code("m.py", p.File("m.py").Functions[1].Name.At.Start)) != isFrameless {
			t.Errorf("for %q, frameless is not %t", function, isFrameless)
		}
	}
}
