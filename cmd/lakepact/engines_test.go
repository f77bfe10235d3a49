package main

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/lakepact/lakepact/internal/testpython"
)

func TestPyIcebergAgreesOnRandomTables(t *testing.T) {
	compareOnRandomTables(t, testpython.Path(t), "with_pyiceberg.py", "12")
}

func TestSparkAgreesOnRandomTables(t *testing.T) {
	python := os.Getenv("LAKEPACT_TEST_SPARK_PYTHON")
	if python == "" {
		t.Skip("LAKEPACT_TEST_SPARK_PYTHON is not set; see scripts/with-spark")
	}
	compareOnRandomTables(t, python, "with_spark.py", "4")
}

// compareOnRandomTables writes one table for each seed. LAKEPACT_TEST_SEEDS asks for more.
func compareOnRandomTables(t *testing.T, python, script, seeds string) {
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
