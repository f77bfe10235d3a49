package main

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

func TestPyIcebergAgreesOnRandomTables(t *testing.T) {
	compareOnRandomTables(t, "LAKEPACT_TEST_PYTHON", "with_pyiceberg.py", "12")
}

func TestSparkAgreesOnRandomTables(t *testing.T) {
	compareOnRandomTables(t, "LAKEPACT_TEST_SPARK_PYTHON", "with_spark.py", "4")
}

// compareOnRandomTables writes one table for each seed. LAKEPACT_TEST_SEEDS asks for more.
func compareOnRandomTables(t *testing.T, interpreter, script, seeds string) {
	python := os.Getenv(interpreter)
	if python == "" {
		t.Skip(interpreter + " is not set; see the Makefile")
	}
	t.Parallel()
	testdata, err := filepath.Abs("testdata")
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), python, "-B", filepath.Join(testdata, "engines", script), cmp.Or(os.Getenv("LAKEPACT_TEST_SEEDS"), seeds))
	cmd.Dir = t.TempDir()
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + cmd.Dir, "PYTHONPATH=" + testdata, "LAKEPACT_TEST_SPARK=" + os.Getenv("LAKEPACT_TEST_SPARK")}
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
}
