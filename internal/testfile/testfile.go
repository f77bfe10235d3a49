// Package testfile reads *.test.yml files, and their values by the types of columns. It knows nothing of a project.
package testfile

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/pipeline"
)

// Invalid is the rule for a test that cannot be run as it is written.
const Invalid diag.Rule = "invalid-test"

// Keys are those of one test.
var Keys = []string{"name", "description", "model", "parameters", "given", "expect"}

// Is reports whether a file has the name of a test file. Other tools use such names too.
func Is(path string) bool {
	return strings.HasSuffix(path, ".test.yml") || strings.HasSuffix(path, ".test.yaml")
}

// File is a file with such a name, read as if it were ours. It is never changed.
type File struct {
	Path, Text string
	Tests      []*Test
	// Problems are those outside any one test.
	Problems []diag.Diagnostic
	// Broken means that the text could not be read at all.
	Broken bool

	// isSure means that some entry can only be a test of ours. The entries that may be one name these models.
	isSure bool
	models []string
}

// Test gives a model rows, and expects rows.
type Test struct {
	Name string
	At   diag.Location
	// Entry is all that it writes.
	Entry *Node
	// Model has no Text if the test names none.
	Model      pipeline.Name
	Parameters []Pair
	// Given has a list of rows for each table's name. Each row is a mapping.
	Given    []Pair
	Expect   []*Node
	Problems []diag.Diagnostic
}

// IsOurs tells a file of model tests from another tool's.
func (f *File) IsOurs(isModel func(string) bool) bool {
	return f.isSure || slices.ContainsFunc(f.models, isModel)
}

// MayBeOurs is true of a file that is not known to be ours, but is named for one of our models, names one, or has our keys and does not parse.
func (f *File) MayBeOurs(isModel func(string) bool) bool {
	stem, _, _ := strings.Cut(filepath.Base(f.Path), ".test.")
	return isModel(stem) || slices.ContainsFunc(modelsNamedIn(f.Text), isModel) || f.Broken && len(f.models) > 0
}

// Parse reads a file. What is wrong with one test leaves the others whole.
func Parse(path, text string) *File {
	tops, problems := documents(path, text)
	if tops == nil && len(problems) > 0 {
		return Unreadable(path, text, problems[0])
	}
	f := &File{Path: path, Text: text, Problems: problems}
	for _, top := range tops {
		f.readDocument(top)
	}
	if len(f.Tests)+len(f.Problems) == 0 {
		f.report(diag.New(Invalid, diag.Span{}.In(path), "this file holds no test").WithHelp("list them under `tests:`"))
	}
	return f
}

var (
	rowsKey  = regexp.MustCompile(`\b(given|expect)["']?:`)
	modelKey = regexp.MustCompile(`\bmodel["']?:\s*["']?([\pL\pN_.-]+)`)
)

// Unreadable is a file with one problem that hides all else, so only its words can tell whose it is.
func Unreadable(path, text string, why diag.Diagnostic) *File {
	f := &File{Path: path, Text: text, Problems: []diag.Diagnostic{why}, Broken: true}
	words := wordsOf(text)
	if strings.Contains(words, "tests") && rowsKey.MatchString(words) {
		f.models = modelsNamedIn(text)
	}
	return f
}

// wordsOf also reads the ASCII in UTF-16.
func wordsOf(text string) string { return strings.ReplaceAll(text, "\x00", "") }

func modelsNamedIn(text string) (names []string) {
	for _, m := range modelKey.FindAllStringSubmatch(wordsOf(text), -1) {
		names = append(names, m[1])
	}
	return names
}

func (f *File) report(d diag.Diagnostic) { f.Problems = append(f.Problems, d) }

func (f *File) readDocument(top *Node) {
	if !top.isMapping() && !top.IsNull() {
		f.report(diag.New(Invalid, top.At, "the tests must be listed under `tests:`"))
		f.recognize(top)
	}
	for _, pair := range top.Pairs {
		switch known := []string{"tests"}; {
		case pair.Key.Text == "tests":
			f.readTests(pair)
		case diag.Nearest(pair.Key.Text, known) != "":
			f.report(unknownKey(pair.Key, known))
			f.recognize(pair.Value)
		case !pair.Value.hasAnchor: // Any key may hold what the tests share.
			f.report(unknownKey(pair.Key, known))
		}
	}
}

func unknownKey(key *Node, known []string) diag.Diagnostic {
	d := diag.New(Invalid, key.At, "unknown key %q", key.Text).WithHelp("use one of: %s", strings.Join(known, ", "))
	return Suggest(d, key.Name, known)
}

// Suggest adds the nearest of some names to a finding on a name, with a fix where the name is written as it is.
func Suggest(d diag.Diagnostic, name pipeline.Name, known []string) diag.Diagnostic {
	if name.Exact && plainName.MatchString(diag.Nearest(name.Text, known)) {
		return d.Suggest(name.Text, known, diag.Verbatim)
	}
	return d.Suggest(name.Text, known, nil)
}

// recognize looks for entries in the form of our tests, and allows for a slip in a key.
func (f *File) recognize(list *Node) {
	entries := list.Items
	if list.isMapping() {
		entries = []*Node{list}
	}
	for _, entry := range entries {
		parts, hasOtherKey := map[string]*Node{}, false
		for _, pair := range entry.Pairs {
			key := pair.Key.Text
			if !slices.Contains(Keys, key) {
				key = diag.Nearest(key, Keys)
			}
			parts[key], hasOtherKey = pair.Value, hasOtherKey || key == ""
		}
		model, given, expect := parts["model"], parts["given"], parts["expect"]
		hasTables := given.isMapping() && !slices.ContainsFunc(given.Pairs, func(p Pair) bool { return !isRows(p.Value) })
		fits := len(slices.DeleteFunc([]bool{model.IsScalar(), hasTables, isRows(expect)}, func(ok bool) bool { return !ok }))
		f.isSure = f.isSure || fits == 3 || fits == 2 && !hasOtherKey
		if model.IsScalar() && (fits == 2 || !hasOtherKey && cmp.Or(given, expect) != nil) {
			f.models = append(f.models, model.Text)
		}
	}
}

func isRows(n *Node) bool {
	return n.IsList() && !slices.ContainsFunc(n.Items, func(row *Node) bool { return !row.isMapping() })
}

func (f *File) readTests(tests Pair) {
	f.recognize(tests.Value)
	if !tests.Value.IsList() {
		f.report(diag.New(Invalid, tests.Key.At, "`tests` takes a list").WithHelp("start each test with a dash"))
	}
	for _, entry := range tests.Value.Items {
		t := &Test{Name: fmt.Sprintf("test %d", len(f.Tests)+1), At: entry.At, Entry: entry}
		t.read(entry)
		f.Tests = append(f.Tests, t)
	}
}

func (t *Test) report(d diag.Diagnostic) { t.Problems = append(t.Problems, d) }

func (t *Test) read(entry *Node) {
	for _, pair := range entry.Pairs {
		switch pair.Key.Text {
		case "name":
			t.Name = cmp.Or(t.scalar(pair).Text, t.Name)
		case "description":
		case "model":
			t.Model = t.scalar(pair)
		case "parameters":
			for _, parameter := range t.mapping(pair, "a value for each parameter", "{rate: 0.2}") {
				t.scalar(parameter)
				t.Parameters = append(t.Parameters, parameter)
			}
		case "given":
			for _, table := range t.mapping(pair, "a list of rows for each table", "{orders: [{id: 1}]}") {
				t.Given = append(t.Given, Pair{table.Key, &Node{Name: table.Value.Name, Items: t.rows(table)}})
			}
		case "expect":
			t.Expect = t.rows(pair)
		default:
			t.report(unknownKey(pair.Key, Keys))
		}
	}
	switch {
	case len(t.Problems) > 0: // What is missing may only be misspelled.
	case entry.Get("model") == nil:
		t.report(diag.New(Invalid, t.At, "this test names no model").WithHelp("add `model:` with its name"))
	case entry.Get("expect") == nil:
		t.report(diag.New(Invalid, t.At, "this test expects nothing").WithHelp("list the rows under `expect:`, or write `expect: []` for none"))
	}
}

func (t *Test) scalar(pair Pair) pipeline.Name {
	if !pair.Value.IsScalar() {
		t.report(diag.New(Invalid, pair.Key.At, "%q takes a single value", pair.Key.Text))
		return pipeline.Name{}
	}
	return pair.Value.Name
}

func (t *Test) mapping(pair Pair, what, example string) []Pair {
	if !pair.Value.isMapping() && !pair.Value.IsNull() {
		t.report(diag.New(Invalid, pair.Key.At, "%q takes %s, under its name", pair.Key.Text, what).
			WithHelp("write it like `%s: %s`, with no dash before a name", pair.Key.Text, example))
	}
	return pair.Value.Pairs
}

func (t *Test) rows(pair Pair) (rows []*Node) {
	if !pair.Value.IsList() {
		help := "start each row with a dash, or write [] for none"
		if pair.Value.Get("rows").IsList() { // As dbt and SQLMesh have it.
			help = "list the rows right here, without the key `rows`"
		}
		t.report(diag.New(Invalid, pair.Key.At, "%q takes a list of rows", pair.Key.Text).WithHelp("%s", help))
	}
	for _, row := range pair.Value.Items {
		if row.isMapping() {
			rows = append(rows, row)
		} else {
			t.report(diag.New(Invalid, row.At, "a row names its columns").WithHelp("write it like {id: 1, name: Ana}, or {} to name none"))
		}
	}
	return rows
}
