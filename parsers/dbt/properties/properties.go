// Package properties reads the YAML in which a dbt project describes its tables, with the place of each value.
package properties

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/yamlplace"
)

// File is one YAML file. One that has Problems has nothing else.
type File struct {
	Root     *Node
	Entries  []Entry
	Problems []diag.Diagnostic
}

// Entry describes a model, one version of a model, a seed, a snapshot or a source's table.
type Entry struct {
	// Section is models, seeds, snapshots or sources.
	Section string
	// Name is a scalar without Jinja.
	Name *Node
	// Own is its mapping. Parent is that of its source, or of the model that it is a version of.
	Own, Parent *Node
	// Version is "" if it is none.
	Version string
}

// mostItems bounds the columns and tests of a file, which aliases can multiply.
const mostItems = 1_000_000

// Parse reads a file.
func Parse(path, text string) *File {
	c := &converter{path: path, text: text, lines: diag.NewLines(text), anchored: map[*yaml.Node]*Node{}}
	var top yaml.Node
	if err := yaml.Unmarshal([]byte(strings.TrimPrefix(text, diag.BOM)), &top); err != nil {
		at, message := yamlplace.OfError(text, c.lines, err)
		return &File{Problems: []diag.Diagnostic{diag.New(diag.Syntax, at.In(path), "this is not valid YAML: %s", message)}}
	}
	f := &File{}
	if len(top.Content) > 0 {
		f.Root = c.convert(top.Content[0])
	}
	if !f.listEntries() {
		return &File{Problems: []diag.Diagnostic{diag.New(diag.Syntax, c.lines.Line(0).In(path), "this file has over %d tables, columns and tests", mostItems).WithHelp("split it")}}
	}
	return f
}

// listEntries reports whether they are within the limit.
func (f *File) listEntries() bool {
	items := 0
	add := func(e Entry) bool {
		if e.Name.IsScalar() && !e.Name.HasJinja() {
			f.Entries = append(f.Entries, e)
		}
		items += 1 + len(e.Tests()) + len(e.Parent.Get("columns").List())
		for _, column := range e.Columns() {
			items += 1 + len(TestsOf(column)) + len(column.Get("constraints").List())
		}
		return items <= mostItems
	}
	for _, section := range []string{"models", "seeds", "snapshots", "sources"} {
		for _, item := range f.Root.Get(section).List() {
			if slices.ContainsFunc(entriesOf(section, item), func(e Entry) bool { return !add(e) }) {
				return false
			}
		}
	}
	return true
}

func entriesOf(section string, item *Node) (entries []Entry) {
	if section == "sources" {
		for _, table := range item.Get("tables").List() {
			entries = append(entries, Entry{Section: section, Name: table.Get("name"), Own: table, Parent: item})
		}
		return entries
	}
	for _, version := range item.Get("versions").List() {
		number, _ := version.Get("v").Printed()
		entries = append(entries, Entry{Section: section, Name: item.Get("name"), Own: version, Parent: item, Version: cmp.Or(number, "?")})
	}
	if entries == nil {
		entries = []Entry{{Section: section, Name: item.Get("name"), Own: item}}
	}
	return entries
}

// Get gives the entry's own value at a path, or else its parent's.
func (e Entry) Get(path ...string) *Node { return cmp.Or(e.Own.Get(path...), e.Parent.Get(path...)) }

// Columns gives the mapping of each column. A version has those that it includes of its model's, and then its own.
func (e Entry) Columns() (columns []*Node) {
	var choice *Node
	for _, item := range e.Own.Get("columns").List() {
		if item.Get("name").IsScalar() {
			columns = append(columns, item)
		} else if item.Get("include") != nil {
			choice = item
		}
	}
	if e.Version == "" {
		return columns
	}
	isLeftOut := func(column *Node) bool {
		isNamed := func(item *Node) bool { return item.String() == column.Get("name").String() }
		isIncluded := choice == nil || choice.Get("include").IsScalar() || slices.ContainsFunc(choice.Get("include").List(), isNamed)
		return !column.Get("name").IsScalar() || !isIncluded || slices.ContainsFunc(choice.Get("exclude").List(), isNamed)
	}
	return append(slices.DeleteFunc(slices.Clone(e.Parent.Get("columns").List()), isLeftOut), columns...)
}

// Tests gives those that stand under no column.
func (e Entry) Tests() []*Node {
	if e.Version != "" && testList(e.Own) == nil {
		return TestsOf(e.Parent)
	}
	return TestsOf(e.Own)
}

// TestsOf gives the tests of a column.
func TestsOf(column *Node) []*Node { return testList(column).List() }

func testList(n *Node) *Node { return cmp.Or(n.Get("data_tests"), n.Get("tests")) }
