package analyzer

import (
	"maps"
	"slices"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/internal/testfile"
	"github.com/lakepact/lakepact/parsers"
)

// TestFile is a *.test.yml file with its names looked up. It is never changed.
type TestFile struct {
	*testfile.File
	// Ours is false for another tool's file, of which nothing is reported.
	Ours  bool
	Tests []*Test

	// models and tables have each answer that its findings depend on.
	models map[string]*Checked
	tables map[string]*pipeline.Table
}

// Test is a test with its names looked up.
type Test struct {
	*testfile.Test
	// Subject is its model, or nil.
	Subject *Checked
	// Tables are those that it may give.
	Tables []TestTable
	// Problems includes those of its text.
	Problems []diag.Diagnostic
}

// TestTable is a table that a model reads or adds to, or that a References names.
type TestTable struct {
	Name string
	// Table is nil if nothing is known of it.
	Table *pipeline.Table
	// Read means that the model reads it.
	Read bool
	// Given is zero if the test does not give it.
	Given testfile.Pair
}

// TestFiles lists the test files by path, those of other tools included.
func (s *Snapshot) TestFiles() (files []*TestFile) {
	for _, path := range slices.Sorted(maps.Keys(s.tests)) {
		files = append(files, s.tests[path])
	}
	return files
}

// TestFile returns the test file at a path, or nil.
func (s *Snapshot) TestFile(path string) *TestFile { return s.tests[path] }

// takeTests reads the test files among some changes, and returns the other changes.
func (u *update) takeTests(changes map[string]*string) map[string]*string {
	u.tests = make(map[string]*TestFile, len(u.old.tests))
	maps.Copy(u.tests, u.old.tests)
	changes = maps.Clone(changes)
	for path, text := range changes {
		if !testfile.Is(path) || u.sources.Reads(path) {
			continue
		}
		delete(changes, path)
		if text == nil {
			delete(u.tests, path)
		} else if why, isUnreadable := parsers.Unreadable(path, *text); isUnreadable {
			u.tests[path] = &TestFile{File: testfile.Unreadable(path, *text, why)}
		} else {
			u.tests[path] = &TestFile{File: testfile.Parse(path, *text)}
		}
	}
	return changes
}

// checkTests looks again at each test file that is new, or whose models or tables are.
func (u *update) checkTests() {
	for path, f := range u.tests {
		if f.models == nil || u.relinked || !u.answersAlike(f) {
			u.tests[path] = u.linkTests(f.File)
		}
	}
}

func (s *Snapshot) answersAlike(f *TestFile) bool {
	for name, model := range f.models {
		if s.Model(name) != model {
			return false
		}
	}
	for name, table := range f.tables {
		if s.Table(name, true) != table {
			return false
		}
	}
	return true
}

func (s *Snapshot) testProblems() (all []diag.Diagnostic) {
	for _, f := range s.tests {
		if !f.Ours {
			continue
		}
		all = append(all, f.Problems...)
		for _, t := range f.Tests {
			all = append(all, t.Problems...)
		}
	}
	for i := range all {
		all[i].SparesRun = true
	}
	return all
}
