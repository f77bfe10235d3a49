package declare

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/parsers"
)

const preamble = `import datetime, decimal, enum, functools, os
from typing import *
import pyarrow as pa, polars as pl
import lakepact as lp
from lakepact import *
`

var plainProject = parsers.ParseProject("lakepact.yml", "")

type sources map[string]string

func (s sources) text(path string) string { return s[path] }

func (s sources) program() *Program {
	return NewProgram(plainProject, slices.Sorted(maps.Keys(s)), s.text)
}

// problems lists each as its rule and the text that it is on.
func (s sources) problems(list []diag.Diagnostic) string {
	var lines []string
	for _, d := range diag.Sort(slices.Clone(list)) {
		lines = append(lines, fmt.Sprintf("%s<%s>", d.Rule, s[d.File][d.Start:d.End]))
	}
	return strings.Join(lines, " ")
}

func (s sources) allProblems(p *Program) string {
	var all []diag.Diagnostic
	for path := range s {
		all = append(all, p.File(path).Problems...)
	}
	return s.problems(all)
}

func showColumn(c contract.Column) string {
	if !c.Type.Known() && c.Type.Kind != contract.Any {
		return "?"
	}
	return c.Annotation("", func(c contract.Column) string { return c.Type.String() })
}

func showSchema(s *pipeline.Schema) string {
	var parts []string
	for _, field := range s.Fields {
		parts = append(parts, field.Name+": "+showColumn(field.Column))
	}
	if s.AllowExtra {
		parts = append(parts, "extra")
	}
	if s.MinRows > 0 {
		parts = append(parts, fmt.Sprint("min_rows ", s.MinRows))
	}
	if s.Incomplete {
		parts = append(parts, "incomplete")
	}
	return strings.Join(parts, "; ")
}

var tangle = sources{
	"a.py":            preamble + "from b import B\nclass A(TableSchema):\n  b: 'B | None'\n  n: int\n",
	"b.py":            preamble + "from a import A\nclass B(TableSchema):\n  a: list['A']\n",
	"pkg/__init__.py": "from . import base\nfrom .base import *\n",
	"pkg/base.py":     preamble + "LOW = 0\nclass Base(TableSchema):\n  id: Annotated[int, Range(min=LOW)]\n",
	"m.py":            preamble + "import pkg, b\nclass M(pkg.Base):\n  b: b.B\n@lp.model()\ndef m() -> Annotated[pa.Table, M]:\n  import late\n",
	"late.py":         "",
	"other.py":        preamble + "class O(TableSchema):\n  x: int\n",
}

func TestOrderOfAskingChangesNothing(t *testing.T) {
	reference := tangle.program()
	for first := range tangle {
		p := tangle.program()
		p.File(first)
		var group sync.WaitGroup
		for path := range tangle {
			group.Go(func() {
				if got, want := p.File(path), reference.File(path); !reflect.DeepEqual(got, want) {
					t.Errorf("after %s, %s is\n%+v, not\n%+v", first, path, got, want)
				}
			})
		}
		group.Wait()
	}
	if got := tangle.allProblems(reference); got != "invalid-contract<A>" {
		t.Errorf("schemas that contain each other give %s", got)
	}
}

func TestWithoutRedoesOnlyStaleFiles(t *testing.T) {
	before := tangle.program()
	var stale []string
	for path := range tangle {
		if slices.Contains(before.File(path).Needs, "pkg/base.py") {
			stale = append(stale, path)
		}
	}
	if want := []string{"a.py", "b.py", "late.py", "m.py", "pkg/__init__.py", "pkg/base.py"}; !slices.Equal(before.File("m.py").Needs, want) {
		t.Errorf("m.py needs %v", before.File("m.py").Needs)
	}
	edited := maps.Clone(tangle)
	edited["pkg/base.py"] = strings.Replace(tangle["pkg/base.py"], "LOW = 0", "LOW = 50", 1)
	after, fresh := before.Without(stale, edited.text), edited.program()
	for path := range tangle {
		if !reflect.DeepEqual(after.File(path), fresh.File(path)) {
			t.Errorf("%s differs from a fresh reading", path)
		}
		if shared := after.File(path) == before.File(path); shared == slices.Contains(stale, path) {
			t.Errorf("%s: shared is %v", path, shared)
		}
	}
	if got := showSchema(before.File("m.py").Schemas[0]); !strings.Contains(got, "min=0") {
		t.Errorf("the earlier program changed: %s", got)
	}
}

func TestFunction(t *testing.T) {
	p := tangle.program()
	model := p.File("m.py").Models[0]
	for _, at := range []diag.Span{model.Whole.Span, model.Function.At.Span} {
		if def := p.Function("m.py", at); def == nil || def.Name.Name != "m" {
			t.Errorf("at %v: %v", at, def)
		}
	}
	if p.Function("m.py", diag.Span{}) != nil || p.Function("absent.py", diag.Span{}) != nil {
		t.Error("found a function where there is none")
	}
}

func TestMentions(t *testing.T) {
	files := sources{
		"s.py": preamble + "class Order(TableSchema):\n  id: int\n__all__ = ['Order']\n",
		"m.py": preamble + `import s
from s import Order as O
class T(O):
    one: "list[s.Order]"
    word: Literal["O"]
def f(O):
    from s import Order
    return O, Order
`}
	p := files.program()
	for path, want := range map[string]string{"s.py": "Order Order", "m.py": "Order O* O* Order Order Order"} {
		var got []string
		for _, m := range p.File(path).Mentions {
			if m.Schema == p.File("s.py").Schemas[0].At {
				got = append(got, files[path][m.At.Start:m.At.End]+map[bool]string{true: "*"}[m.Alias])
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s mentions %v, want %s", path, got, want)
		}
	}
}

func TestOtherEncodingsMatterOnlyInOurFiles(t *testing.T) {
	files := sources{"ours.py": "import lakepact # caf\xe9\n", "theirs.py": "# coding: latin-1\n# caf\xe9\n", "m.py": preamble + "from theirs import N\nclass S(TableSchema, min_rows=N): pass\n"}
	if got := files.allProblems(files.program()); got != "unchecked<N> syntax<\xe9>" {
		t.Errorf("got %q", got)
	}
}
