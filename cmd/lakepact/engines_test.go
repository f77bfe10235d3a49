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
	compareOnRandomTables(t, testpython.Path(t), "with_pyiceberg.py", "random_tables", "12")
}

func TestPyIcebergAgreesOnRandomUpserts(t *testing.T) {
	compareOnRandomTables(t, testpython.Path(t), "with_pyiceberg.py", "keyed_tables", "4")
}

func sparkPython(t *testing.T) string {
	python := os.Getenv("LAKEPACT_TEST_SPARK_PYTHON")
	if python == "" {
		t.Skip("LAKEPACT_TEST_SPARK_PYTHON is not set; see scripts/with-spark")
	}
	return python
}

func TestSparkAgreesOnRandomTables(t *testing.T) {
	compareOnRandomTables(t, sparkPython(t), "with_spark.py", "random_tables", "4")
}

func TestSparkAgreesOnRandomUpserts(t *testing.T) {
	compareOnRandomTables(t, sparkPython(t), "with_spark.py", "keyed_tables", "1")
}

// compareOnRandomTables writes one table for each seed. LAKEPACT_TEST_SEEDS asks for more.
func compareOnRandomTables(t *testing.T, python, script, tables, seeds string) {
	t.Parallel()
	testdata, err := filepath.Abs("testdata")
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), python, "-B", filepath.Join(testdata, "engines", script), tables, cmp.Or(os.Getenv("LAKEPACT_TEST_SEEDS"), seeds))
	cmd.Dir = t.TempDir()
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + cmd.Dir, "PYTHONPATH=" + testdata, "LAKEPACT_TEST_SPARK=" + os.Getenv("LAKEPACT_TEST_SPARK")}
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
}
