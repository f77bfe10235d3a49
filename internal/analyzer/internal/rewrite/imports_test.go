package rewrite

import (
	"testing"

	"github.com/lakepact/lakepact/internal/analyzer/internal/front"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/parsers/python"
)

func TestAClassOfASubmoduleJoinsNoListOfImports(t *testing.T) {
	w := &writer{
		sources: &front.Sources{}, text: "from pyspark import SparkConf\n", newline: "\n", imported: map[string]string{}, taken: map[string]bool{},
		lists: map[string]*python.ImportFrom{}, extended: map[string][]string{},
	}
	w.readImports(python.Parse(w.text))
	name := w.frame(pipeline.SparkFrame)
	if text := diag.Apply(w.text, w.imports()); name != "pyspark.sql.DataFrame" || text != w.text+"import pyspark\n" {
		t.Errorf("got %s after %q", name, text)
	}
}
