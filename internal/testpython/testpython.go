// Package testpython gives tests the interpreter that the Makefile installs.
package testpython

import (
	"os"
	"testing"
)

// Path fails the test if there is no interpreter, since a skip would look like a pass.
func Path(t testing.TB) string {
	t.Helper()
	python := os.Getenv("LAKEPACT_TEST_PYTHON")
	if python == "" {
		t.Fatal("this test needs Python; run `make test`, or run `make python` and set LAKEPACT_TEST_PYTHON to the absolute path of .tools/python/bin/python")
	}
	return python
}

// Dbt gives dbt's executable, and fails the test if there is none.
func Dbt(t testing.TB) string {
	t.Helper()
	dbt := os.Getenv("LAKEPACT_TEST_DBT")
	if dbt == "" {
		t.Fatal("this test needs dbt; run `make test`, or run `make dbt` and set LAKEPACT_TEST_DBT to the absolute path of .tools/dbt/bin/dbt")
	}
	return dbt
}
