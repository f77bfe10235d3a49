package parsers

import (
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/pyproject"
	"github.com/lakepact/lakepact/internal/rules"
	"github.com/lakepact/lakepact/internal/source"
)

// ProjectFiles are the names that make a folder a project, in order of preference.
var ProjectFiles = []string{"lakepact.yml", "lakepact.yaml", "bauplan_project.yml", "bauplan_project.yaml"}

// Project is a project file.
type Project struct {
	File    string
	Bauplan bool
	// Namespace is never empty.
	Name, Namespace, Catalog, Warehouse string
	// PythonVersion and IncludePaths come only from Bauplan's file.
	PythonVersion string
	IncludePaths  []string
	Exclude       []string
	Files         []DataFile
	Parameters    []Parameter
	Rules         map[diag.Rule]diag.Severity
	Problems      []diag.Diagnostic
	// Broken means that files or parameters may be missing, for a reason among Problems.
	Broken bool
	// Dbt is the folder of the dbt project that is checked with this one, with slashes. Its Value is "" if there is none.
	Dbt Text
	// Loose is set, and File is "", for Python that has no project file.
	Loose *pyproject.Loose
}

// DataFile is an entry of "files:".
type DataFile struct {
	Table Text
	// Paths holds names or globs. If it is empty, that has been reported.
	Paths  []Text
	Schema Text
	// Options are the other keys, unchecked. A list gives one for each item.
	Options []Option
}

// Option is a key with one value.
type Option struct {
	Key, Value Text
}

var projectKeys = []string{"name", "namespace", "catalog", "warehouse", "exclude", "files", "parameters", "rules", "dbt"}

// ParseProject reads a project file. Its name says whether it is Bauplan's.
func ParseProject(file, text string) *Project {
	p := &Project{File: file, Namespace: "public"}
	if strings.HasPrefix(strings.ToLower(path.Base(file)), "bauplan_project.") {
		p.Bauplan, p.Namespace = true, "bauplan"
	}
	if problem, ok := Unreadable(file, text); ok {
		p.Problems, p.Broken = []diag.Diagnostic{problem}, true
		return p
	}
	d := &document{path: file, source: text, lines: diag.NewLines(text)}
	for _, e := range d.root() {
		if p.Bauplan {
			p.setBauplan(d, e)
		} else {
			p.set(d, e)
		}
	}
	d.reportTabs()
	p.Problems, p.Broken = diag.Sort(d.problems), d.broken
	return p
}

func (p *Project) set(d *document, e entry) {
	switch e.key.Value {
	case "name":
		p.Name = d.word(e)
	case "namespace":
		if name, ok := d.scalar(e); ok && (name.Value == "" || strings.Contains(name.Value, ".")) {
			d.report(d.fault(name.At, "a namespace is one name, without dots"))
		} else if ok {
			p.Namespace = name.Value
		}
	case "catalog":
		p.Catalog = d.word(e)
	case "warehouse":
		p.Warehouse = d.word(e)
	case "dbt":
		if p.Dbt, _ = d.scalar(e); p.Dbt.Value != "" {
			p.Dbt.Value = path.Clean(strings.TrimSuffix(strings.ReplaceAll(p.Dbt.Value, `\`, "/"), "dbt_project.yml"))
		}
	case "exclude":
		p.Exclude = source.Values(d.list(e))
	case "files":
		for _, file := range d.entries(e.value, "files") {
			p.Files = append(p.Files, dataFile(d, file))
		}
	case "parameters":
		p.setParameters(d, e)
	case "rules":
		p.setRules(d, e)
	default:
		d.unknown("key", e.key, projectKeys)
		meant := diag.Nearest(e.key.Value, projectKeys)
		d.broken = d.broken || meant == "files" || meant == "parameters"
	}
}

// setBauplan passes over the keys that mean something only to Bauplan's service.
func (p *Project) setBauplan(d *document, e entry) {
	if name, ok := descend(d, e, "project", "name"); ok {
		p.Name = d.word(name)
	}
	if version, ok := descend(d, e, "defaults", "python", "version"); ok {
		p.PythonVersion = d.word(version)
	}
	if paths, ok := descend(d, e, "include_paths"); ok {
		p.IncludePaths = append(p.IncludePaths, source.Values(d.list(paths))...)
	}
	if paths, ok := descend(d, e, "project", "include_paths"); ok {
		p.IncludePaths = append(p.IncludePaths, source.Values(d.list(paths))...)
	}
	if e.key.Value == "parameters" {
		p.setParameters(d, e)
	}
}

// descend finds the entry at a path of keys, the first of which is e's own.
func descend(d *document, e entry, keys ...string) (entry, bool) {
	if e.key.Value != keys[0] || len(keys) == 1 {
		return e, e.key.Value == keys[0]
	}
	if e.value.Kind == yaml.MappingNode {
		for _, child := range d.entries(e.value, keys[0]) {
			if found, ok := descend(d, child, keys[1:]...); ok {
				return found, true
			}
		}
	}
	return entry{}, false
}

func dataFile(d *document, e entry) DataFile {
	file, before := DataFile{Table: e.key}, len(d.problems)
	if parts := strings.Split(e.key.Value, "."); len(parts) > 2 || slices.Contains(parts, "") {
		d.report(d.fault(e.key.At, "%q is not a table's name: write name or namespace.name", e.key.Value))
	}
	fields := []entry{{Text{Value: "path"}, e.value}}
	if e.value.Kind == yaml.MappingNode {
		fields = d.entries(e.value, e.key.Value)
	}
	hasPath := slices.ContainsFunc(fields, func(field entry) bool { return field.key.Value == "path" })
	for _, field := range fields {
		switch key := field.key; {
		case key.Value == "path":
			file.Paths = slices.DeleteFunc(d.list(field), func(t Text) bool { return t.Value == "" })
		case key.Value == "schema":
			file.Schema, _ = d.scalar(field)
		case !hasPath && diag.Nearest(key.Value, []string{"path"}) != "":
			d.unknown("key", key, []string{"path"})
		case diag.Nearest(key.Value, []string{"schema"}) != "":
			d.unknown("key", key, []string{"schema"})
		case key.Value == "comment" && isNull(field.value):
			d.report(d.fault(key.At, "comment has no value").WithHelp("a # starts a comment in this file too, so write comment: '#'"))
		default:
			for _, value := range d.list(field) {
				file.Options = append(file.Options, Option{key, value})
			}
		}
	}
	if len(file.Paths) == 0 && len(d.problems) == before {
		d.report(d.fault(e.key.At, "%q has no path", e.key.Value).WithHelp("write it like %s: data/%[1]s.csv", e.key.Value))
	}
	return file
}

func (p *Project) setRules(d *document, e entry) {
	p.Rules = map[diag.Rule]diag.Severity{}
	for _, rule := range d.entries(e.value, "rules") {
		level, given := d.scalar(rule)
		d.problems = append(d.problems, rules.ChooseLevel(p.Rules, d.path, rule.key, level, given)...)
	}
}
