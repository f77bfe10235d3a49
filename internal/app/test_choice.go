package app

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/analyzer"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/ident"
	"github.com/lakepact/lakepact/internal/testfile"
	"github.com/lakepact/lakepact/internal/workspace"
)

// testChoice picks the tests that a request asks for.
type testChoice struct {
	dir                  string
	paths, models, names []*selector
}

// selector is one word of a request.
type selector struct {
	text string
	// path is absolute, if the word is that of a file or a folder.
	path   string
	isUsed bool
}

// chosenTests has a stand-in, with no model, for the faults of a whole file.
type chosenTests struct {
	byProject map[*workspace.Project][]*analyzer.Test
	others    []string
}

func (e Env) testChoice(request TestRequest) testChoice {
	c := testChoice{dir: e.Dir}
	for _, text := range request.Paths {
		c.paths = append(c.paths, &selector{text: text})
		if _, err := os.Stat(e.Abs(text)); err == nil || strings.Contains(text, "/") || testfile.Is(text) {
			c.paths[len(c.paths)-1].path = filepath.Clean(e.Abs(text))
		}
	}
	for _, list := range request.Models {
		for text := range strings.SplitSeq(list, ",") {
			c.models = append(c.models, &selector{text: strings.TrimSpace(text)})
		}
	}
	for _, text := range request.Names {
		c.names = append(c.names, &selector{text: text})
	}
	return c
}

// places are where the projects are sought.
func (c testChoice) places() (paths []string) {
	for _, s := range c.paths {
		if s.path == "" {
			paths = append(paths, c.dir)
		} else {
			paths = append(paths, s.path)
		}
	}
	return paths
}

// selects marks each selector that matches. With none, everything does.
func selects(selectors []*selector, matches func(*selector) bool) bool {
	found := len(selectors) == 0
	for _, s := range selectors {
		if matches(s) {
			s.isUsed, found = true, true
		}
	}
	return found
}

func (s *selector) covers(path string) bool {
	return s.path != "" && (path == s.path || strings.HasPrefix(path, strings.TrimSuffix(s.path, string(filepath.Separator))+string(filepath.Separator)))
}

func (c testChoice) from(w *workspace.Workspace) (*chosenTests, error) {
	chosen := &chosenTests{byProject: map[*workspace.Project][]*analyzer.Test{}, others: []string{}}
	for _, p := range w.Projects {
		isModel := func(name string) bool { return p.Snapshot.Model(name) != nil && !p.Snapshot.Model(name).IsDbt() }
		for _, f := range p.Snapshot.TestFiles() {
			path := filepath.Join(p.Root, f.Path)
			if f.Ours || f.MayBeOurs(isModel) || slices.ContainsFunc(c.paths, func(s *selector) bool { return s.path == path }) {
				chosen.add(p, c.inFile(p, f)...)
			} else if len(c.paths) == 0 || slices.ContainsFunc(c.paths, func(s *selector) bool { return s.covers(path) }) {
				chosen.others = append(chosen.others, relativeTo(c.dir, path))
			}
		}
	}
	return chosen, c.whyNone(w, chosen)
}

func (chosen *chosenTests) add(p *workspace.Project, tests ...*analyzer.Test) {
	if len(tests) > 0 {
		chosen.byProject[p] = append(chosen.byProject[p], tests...)
	}
}

func (c testChoice) inFile(p *workspace.Project, f *analyzer.TestFile) (tests []*analyzer.Test) {
	path := filepath.Join(p.Root, f.Path)
	for _, test := range f.Tests {
		isModel := func(s *selector) bool { return ident.Same(p.Table(s.text), p.Table(test.Model.Text)) }
		isInPath := selects(c.paths, func(s *selector) bool {
			return s.covers(path) || test.Subject != nil && s.covers(filepath.Join(p.Root, test.Subject.File)) || s.path == "" && isModel(s)
		})
		isOfModel := selects(c.models, isModel)
		isNamed := selects(c.names, func(s *selector) bool { return strings.Contains(strings.ToLower(test.Name), strings.ToLower(s.text)) })
		if f.Ours && isInPath && isOfModel && isNamed {
			tests = append(tests, test)
		}
	}
	problems := f.Problems
	const ifNotOurs = "if the file is another tool's, list it under `exclude:` in the project file"
	if !f.Ours && f.Broken {
		problems = []diag.Diagnostic{problems[0].WithHelp("%s", cmp.Or(problems[0].Help, ifNotOurs))}
	} else if !f.Ours {
		problems = []diag.Diagnostic{diag.New(testfile.Invalid, diag.Span{}.In(f.Path), "this file holds no test of a model").WithHelp("%s; %s", testForm, ifNotOurs)}
	}
	if len(problems) == 0 || len(tests) == 0 && len(f.Tests) > 0 && f.Ours {
		return tests
	}
	// What could not be read may hold a test of any model or name.
	mayHold := func(s *selector) bool { return s.covers(path) || s.path == "" || analyzer.IsSource(s.path) }
	if len(tests) == 0 {
		if !selects(c.paths, mayHold) {
			return nil
		}
		selects(slices.Concat(c.models, c.names), mayHold)
	}
	whole := &analyzer.Test{Test: &testfile.Test{Name: relativeTo(c.dir, path), At: problems[0].Location}, Problems: problems}
	return slices.Insert(tests, 0, whole)
}

const testForm = "list each test under `tests:`, with its `model`, the rows `given` by table, and the rows to `expect`"

// whyNone fails if no test is chosen, or if a word of the request chooses none, so that a slip never passes.
func (c testChoice) whyNone(w *workspace.Workspace, chosen *chosenTests) error {
	var models []string
	for _, p := range w.Projects {
		for model := range p.Snapshot.AllModels() {
			models = append(models, model.Name.Text)
		}
	}
	others := ""
	if len(chosen.others) > 0 {
		others = fmt.Sprintf("; %s holds no test of a model: %s", chosen.others[0], testForm)
	}
	if !slices.ContainsFunc(w.Projects, func(p *workspace.Project) bool { return !p.IsDbt() }) {
		return errors.New("dbt runs this project, and Lakepact only checks it; use `dbt test`")
	}
	for _, s := range slices.Concat(c.paths, c.models, c.names) {
		switch {
		case s.isUsed:
		case slices.Contains(c.names, s):
			return unknownName{fmt.Errorf("no test has %q in its name", s.text)}
		case s.path != "":
			return fmt.Errorf("no tests were found at %s%s", s.text, others)
		case slices.Contains(models, s.text):
			return fmt.Errorf("the model %q has no tests%s", s.text, others)
		case slices.Contains(c.paths, s):
			return unknownName{fmt.Errorf("there is no file or model named %q%s", s.text, diag.DidYouMean(s.text, models))}
		default:
			return unknownName{fmt.Errorf("there is no model named %q%s", s.text, diag.DidYouMean(s.text, models))}
		}
	}
	switch {
	case len(chosen.byProject) > 0:
		return nil
	case len(c.paths)+len(c.models)+len(c.names) > 0:
		return errors.New("no test matches all of these choices at once")
	case others != "":
		return errors.New("no tests were found" + others)
	}
	return errors.New("no tests were found; in a file such as NAME.test.yml, " + testForm)
}

// lackTables reports whether a chosen test's model depends on a table of which nothing is known.
func (chosen *chosenTests) lackTables() bool {
	for p, tests := range chosen.byProject {
		for _, test := range tests {
			if test.Subject != nil && p.Snapshot.LacksTables(test.Subject) {
				return true
			}
		}
	}
	return false
}
