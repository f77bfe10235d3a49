package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/lakepact/lakepact/internal/testpython"
)

const waitingModels = `import os, subprocess, sys, time
import lakepact as lp
import polars as pl

@lp.model(materialization_strategy="APPEND")
def first():
    return pl.DataFrame({"n": [1]})

@lp.model(materialization_strategy="APPEND")
def second(rows=lp.Model("first")):
    assert "lakepact_worker.warm" in sys.modules
    if not os.path.exists("waiting"):
        subprocess.Popen(["sleep", "600"])
        open("waiting", "w").close()
        time.sleep(90)
    return rows
`

// processesIn lists the processes whose working folder is dir.
func processesIn(dir string) (found []string) {
	links, _ := filepath.Glob("/proc/[0-9]*/cwd")
	for _, link := range links {
		if target, _ := os.Readlink(link); target == dir {
			found = append(found, filepath.Dir(link))
		}
	}
	return found
}

func soon(holds func() bool) bool {
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}

func TestAStoppedRunLeavesNoWorkerAndResumes(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGKILL} {
		t.Run(signal.String(), func(t *testing.T) {
			b := newBooks(t)
			b.env = append(b.env, "LAKEPACT_PYTHON="+testpython.Path(t))
			b.file("models.py", waitingModels)
			cmd := exec.CommandContext(t.Context(), "lakepact", "run")
			cmd.Dir, cmd.Env = b.dir, b.env
			if err := cmd.Start(); err != nil {
				t.Fatal(err)
			}
			if !soon(func() bool { _, err := os.Stat(filepath.Join(b.dir, "waiting")); return err == nil }) {
				t.Fatal("the second model did not begin")
			}
			_ = cmd.Process.Signal(signal)
			_ = cmd.Wait()
			if !soon(func() bool { return len(processesIn(b.dir)) == 0 }) {
				t.Errorf("left running: %v", processesIn(b.dir))
			}
			if output := b.must("run", "--resume"); !strings.Contains(output, "adopted") {
				t.Errorf("nothing was adopted:\n%s", output)
			}
			if got := b.must("query", "SELECT count(*) AS n FROM second", "--format", "csv"); got != "n\n1\n" {
				t.Errorf("the resumed run left %q", got)
			}
		})
	}
}

func TestATimeoutLeavesNoWorker(t *testing.T) {
	b := newBooks(t)
	b.env = append(b.env, "LAKEPACT_PYTHON="+testpython.Path(t))
	b.file("models.py", strings.Replace(waitingModels, "def second", "@lp.resources(timeout=2)\ndef second", 1))
	if output, err := b.try("", "run"); err == nil || !strings.Contains(output, "timed out") {
		t.Errorf("%v\n%s", err, output)
	}
	if !soon(func() bool { return len(processesIn(b.dir)) == 0 }) {
		t.Errorf("left running: %v", processesIn(b.dir))
	}
}
