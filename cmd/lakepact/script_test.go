package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/lakepact/lakepact/internal/duck"
)

func TestMain(m *testing.M) {
	duck.ServeBinder()
	testscript.Main(m, map[string]func(){"lakepact": main})
}

// TestScripts runs each folder of testdata/script against the real executable.
func TestScripts(t *testing.T) {
	areas, err := os.ReadDir("testdata/script")
	if err != nil {
		t.Fatal(err)
	}
	repository, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	for _, area := range areas {
		t.Run(area.Name(), func(t *testing.T) {
			t.Parallel()
			testscript.Run(t, testscript.Params{
				Dir:                 filepath.Join("testdata/script", area.Name()),
				RequireExplicitExec: true,
				Setup: func(env *testscript.Env) error {
					env.Setenv("HOME", filepath.Join(env.WorkDir, ".home"))
					env.Setenv("REPOSITORY", repository)
					env.Setenv("LAKEPACT_PYTHON", os.Getenv("LAKEPACT_TEST_PYTHON"))
					return nil
				},
			})
		})
	}
}
