package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/internal/testpython"
)

var fencedBlock = regexp.MustCompile("(?ms)^```(\\w+)(?: title=\"([^\"]+)\")?\n(.*?)^```$")

func TestTutorial(t *testing.T) { followPage(t, "tutorial.md") }

func TestFunctionsTutorial(t *testing.T) { followPage(t, "functions.md") }

func TestDbtTutorial(t *testing.T) { followPage(t, "dbt.md", filepath.Dir(testpython.Dbt(t))) }

func TestRecipes(t *testing.T) { followPage(t, "recipes.md") }

func TestBranchRulesPage(t *testing.T) { followPage(t, "branch-rules.md") }

// A reference page also has blocks that only show a form, which are neither a console nor a file.
func TestExamplesOfReferencePages(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"branches", "corrections", "exit-statuses", "files", "quarantine", "running", "tables", "testing"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			followBlocks(t, slices.DeleteFunc(blocksOf(t, name+".md"), func(block []string) bool { return block[1] != "console" && block[2] == "" }))
		})
	}
}

// followPage does what a page of the docs tells its reader to, and expects what it shows. The page may use
// the programs in the folders that tools lists, and those that are installed beside the tests' Python.
func followPage(t *testing.T, name string, tools ...string) {
	t.Parallel()
	followBlocks(t, blocksOf(t, name), tools...)
}

func blocksOf(t *testing.T, name string) [][]string {
	page, err := os.ReadFile(filepath.Join("../../docs", name))
	if err != nil {
		t.Fatal(err)
	}
	steps, _, _ := strings.Cut(string(page), "<!-- The tests follow this page to here. -->")
	return fencedBlock.FindAllStringSubmatch(steps, -1)
}

func followBlocks(t *testing.T, blocks [][]string, tools ...string) {
	// TestMain has put this executable first on PATH, as lakepact.
	self, system, _ := strings.Cut(os.Getenv("PATH"), ":")
	path := slices.Concat([]string{self}, tools, []string{filepath.Dir(testpython.Path(t)), system})
	reader := &tutorialReader{T: t, dir: t.TempDir(), home: t.TempDir(), path: strings.Join(path, ":")}
	for _, block := range blocks {
		switch language, file, body := block[1], filepath.Join(reader.dir, block[2]), block[3]; {
		case language == "console":
			for _, step := range strings.Split("\n"+body, "\n$ ")[1:] {
				command, shown, _ := strings.Cut(step, "\n")
				reader.run(command, strings.TrimSuffix(shown, "\n"))
			}
		case block[2] == "":
			t.Fatalf("this block is neither a console nor a file:\n%s", body)
		case language == "diff":
			reader.patch(file, body)
		default:
			reader.save(file, body)
		}
	}
	if reader.commands == 0 {
		t.Fatal("the tutorial has no commands")
	}
}

type tutorialReader struct {
	*testing.T
	dir, home, path string
	commands        int
}

func (r *tutorialReader) run(command, shown string) {
	r.commands++
	if folder, ok := strings.CutPrefix(command, "cd "); ok {
		r.dir = filepath.Join(r.dir, folder)
		return
	}
	shell := exec.CommandContext(r.Context(), "sh", "-c", command)
	shell.Dir = r.dir
	shell.Env = []string{"PATH=" + r.path, "HOME=" + r.home, "LAKEPACT_PYTHON=" + os.Getenv("LAKEPACT_TEST_PYTHON")}
	shell.Env = append(shell.Env, gitIdentity...)
	output, err := shell.CombinedOutput()
	if fails := strings.HasSuffix(command, "# fails"); fails && shell.ProcessState.ExitCode() != 1 || !fails && err != nil {
		r.Fatalf("$ %s\n%s%v", command, output, err)
	}
	pattern := strings.ReplaceAll(regexp.QuoteMeta(shown), "…", "(?s:.*)")
	if shown != "" && !regexp.MustCompile("(?m)^"+pattern+"$").Match(output) {
		r.Fatalf("$ %s\n%s\nbut the tutorial shows\n%s", command, output, shown)
	}
}

func (r *tutorialReader) patch(file, diff string) {
	var before, after string
	for line := range strings.Lines(diff) {
		if line[0] != '+' {
			before += line[1:]
		}
		if line[0] != '-' {
			after += line[1:]
		}
	}
	text, err := os.ReadFile(file)
	if err != nil || !strings.Contains(string(text), before) {
		r.Fatalf("%s does not hold\n%s%v", file, before, err)
	}
	r.save(file, strings.Replace(string(text), before, after, 1))
}

func (r *tutorialReader) save(file, text string) {
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		r.Fatal(err)
	}
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		r.Fatal(err)
	}
}
