package rewrite

import (
	"strings"
	"testing"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/front"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/parsers"
	"github.com/lakepact/lakepact/parsers/python"
)

func writerOf(text string) *writer {
	w := &writer{
		sources: front.New(&parsers.Project{}, "", nil, nil, nil), text: text, newline: "\n", imported: map[string]string{}, taken: map[string]bool{},
		lists: map[string]*python.ImportFrom{}, extended: map[string][]string{},
	}
	w.sources.Paths = []string{"src/shop/schemas.py"}
	w.readImports(python.Parse(text))
	return w
}

func TestAClassOfASubmoduleJoinsNoListOfImports(t *testing.T) {
	w := writerOf("from pyspark import SparkConf\n")
	name := w.frame(pipeline.SparkFrame)
	if text := diag.Apply(w.text, w.imports()); name != "pyspark.sql.DataFrame" || text != "import pyspark\n"+w.text {
		t.Errorf("got %s after %q", name, text)
	}
}

// A line that starts with + is one to add.
func TestNewImportsGoInTheirSections(t *testing.T) {
	const typing, lp = "+from typing import Annotated\n", "+import lakepact as lp\n"
	for _, marked := range []string{
		"import json\n" + typing + "\n" + lp + "import pandas as pd\n\nfrom shop.schemas import Order\n",
		"#!/bin/python\n" + typing + "+\nimport duckdb\n" + lp + "# why\nimport polars\nx = 1\n",
		"'Doc.'\nfrom __future__ import annotations\n\n" + typing + "+\n" + lp + "+\nfrom . import steps\n",
		typing + "+\n" + lp + "+\nimport schemas\n",
		"from __future__ import annotations\n+\n" + typing + "+\n" + lp,
		"from os import (\n    path,\n)  # noqa\n" + typing + "+\n" + lp + "\nx = 1\n",
		typing + lp + "x = 1\n",
	} {
		var before, want string
		for line := range strings.Lines(marked) {
			added, isNew := strings.CutPrefix(line, "+")
			want += added
			if !isNew {
				before += line
			}
		}
		w := writerOf(before)
		w.member("lakepact", "TableSchema")
		w.annotated()
		if got := diag.Apply(before, w.imports()); got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	}
}

func TestAResultIsNotNamedLikeAnotherSchema(t *testing.T) {
	w := writerOf("")
	w.sources.Schemas = map[string][]*pipeline.Schema{"Revenue": {{}}}
	for _, names := range [][2]string{{"costs", "Costs"}, {"revenue", "RevenueResult"}, {"revenue", "RevenueResult2"}} {
		if got := w.resultClass(names[0], contract.Contract{}); got != names[1] {
			t.Errorf("got %s, want %s", got, names[1])
		}
	}
}
