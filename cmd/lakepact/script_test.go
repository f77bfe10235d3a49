package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/lakepact/lakepact/internal/duck"
)

func TestMain(m *testing.M) {
	duck.ServeBinder()
	testscript.Main(m, map[string]func(){"lakepact": main})
}

// gitIdentity lets a test commit.
var gitIdentity = []string{"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com", "GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com", "GIT_CONFIG_NOSYSTEM=1"}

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
				// [env:NAME] holds where the tests were given that variable.
				Condition: func(condition string) (bool, error) {
					if name, ok := strings.CutPrefix(condition, "env:"); ok {
						return os.Getenv(name) != "", nil
					}
					// [mounts] holds where a script can mount a small disk that only it sees.
					if condition == "mounts" {
						return exec.Command("unshare", "-rm", "mount", "-t", "tmpfs", "tmpfs", t.TempDir()).Run() == nil, nil
					}
					return false, fmt.Errorf("unknown condition %q", condition)
				},
				Setup: func(env *testscript.Env) error {
					env.Setenv("HOME", filepath.Join(env.WorkDir, ".home"))
					env.Setenv("REPOSITORY", repository)
					env.Setenv("LAKEPACT_PYTHON", os.Getenv("LAKEPACT_TEST_PYTHON"))
					env.Setenv("DBT", os.Getenv("LAKEPACT_TEST_DBT"))
					env.Setenv("DO_NOT_TRACK", "1")
					for _, variable := range gitIdentity {
						name, value, _ := strings.Cut(variable, "=")
						env.Setenv(name, value)
					}
					for _, name := range []string{
						"LAKEPACT_TEST_SPARK", "LAKEPACT_TEST_SPARK_PYTHON", "LAKEPACT_TEST_POSTGRES", "LAKEPACT_TEST_S3", "LAKEPACT_TEST_NESSIE",
						"AWS_ENDPOINT_URL", "AWS_REGION", "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_EC2_METADATA_DISABLED",
					} {
						env.Setenv(name, os.Getenv(name))
					}
					return nil
				},
			})
		})
	}
}
