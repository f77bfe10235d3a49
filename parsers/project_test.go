package parsers

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/rules"
)

const fullProject = `# café
name: taxi
namespace: "city"
catalog: .lakepact
warehouse: s3://bucket/lake
exclude: [scratch/**]
files:
  trips: data/trips.csv
  zones: {path: ["dätä/a.csv", b.csv], schema: Zone, delimiter: ";", missing: [NA, NULL]}
parameters:
  since: {type: date, default: "2019-03-01", description: First day.}
  floor: 1_000
  code: 007
  token: {type: secret}
rules:
  possible-null: error
  unchecked: off
`

func showProject(p *Project, text string) string {
	at := func(t Text) string { return text[t.At.Start:t.At.End] }
	parts := []string{p.Name, p.Namespace, p.Catalog, p.Warehouse, p.PythonVersion, strings.Join(append(p.Exclude, p.IncludePaths...), ",")}
	for _, file := range p.Files {
		parts = append(parts, at(file.Table)+":"+at(file.Schema))
		for _, path := range file.Paths {
			parts = append(parts, at(path))
		}
		for _, option := range file.Options {
			parts = append(parts, at(option.Key)+"="+at(option.Value))
		}
	}
	for _, parameter := range p.Parameters {
		parts = append(parts, fmt.Sprintf("$%s:%s=%s", at(parameter.Name), parameter.Type, parameter.Default))
	}
	for _, rule := range slices.Sorted(maps.Keys(p.Rules)) {
		parts = append(parts, fmt.Sprintf("%s=%s", rule, p.Rules[rule]))
	}
	for _, d := range p.Problems {
		parts = append(parts, "<"+text[d.Start:d.End]+">")
		for _, fix := range d.Fixes {
			parts = append(parts, "fix:"+fix.Edits[0].Text)
		}
	}
	if p.Broken {
		parts = append(parts, "broken")
	}
	return strings.Join(strings.Fields(strings.Join(parts, " ")), " ")
}

func TestProjectAsPeopleSaveIt(t *testing.T) {
	const want = "taxi city .lakepact s3://bucket/lake scratch/** trips: data/trips.csv zones:Zone dätä/a.csv b.csv delimiter=; missing=NA missing=NULL " +
		"$since:date=2019-03-01 $floor:int=1000 $code:str=007 $token:secret= possible-null=error unchecked=off"
	for _, text := range []string{
		fullProject,
		diag.BOM + strings.ReplaceAll(fullProject[len("# café\n"):], "\n", "\r\n"),
		strings.ReplaceAll(fullProject, "\n  ", "\n\t"),
	} {
		if got := showProject(ParseProject("lakepact.yml", text), text); got != want {
			t.Errorf("%q\n got %s\nwant %s", text, got, want)
		}
	}
}

var projectCases = map[string]string{
	"":                                         "public",
	"files:\nparameters:\n":                    "public",
	"nme: a\nfile: {}":                         "public <nme> fix:name <file> fix:files broken",
	"name: a\nname: b":                         "a public <name> broken",
	"name: a\nfiles: {t: [\nrules: {}\n":       "a public <files: {t: [> broken",
	"- a":                                      "public <- a> broken",
	"namespace: a.b\nname: [x]":                "public <a.b> <[x]>",
	"files:\n  t:\n  u: {pth: a}":              "public t: u: <t> <pth> fix:path",
	"rules: {cycel: off, cycle: warn}":         "public <cycel> fix:cycle <warn>",
	"parameters: {n: {type: integer}}":         "public $n:str= <integer>",
	"parameters: {n: {type: int, default: x}}": "public $n:int=0 <x>",
	"files:\n  a: &a {path: x, decimal: ','}\n  b: {<<: *a, path: y}": "public a: x decimal=, b: y decimal=,",
	"files:\n  t:\n    path: x\n    comment: #\n":                     "public t: x <comment>",
	"files:\n  t:\n\t\tpath: x\n":                                     "public t: path: x <t> < >",
	"files:\n\tt: x\nnme: a\n":                                        "public t: x <nme> fix:name",
	"name: caf\xe9":                                                   "public <\xe9> broken",
	"n\x00a\x00m\x00e\x00":                                            "public <> broken",
}

func TestProjectProblems(t *testing.T) {
	for text, want := range projectCases {
		if got := showProject(ParseProject("lakepact.yml", text), text); got != want {
			t.Errorf("%q\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestBauplanProject(t *testing.T) {
	text := `project: {id: 1, name: demo}
defaults: {python: {version: 3.10}}
include_paths: [sql/*.sql]
anything: else
parameters:
  rate: {default: 1.5, required: true}
  sealed: {type: secret, default: c2VjcmV0, key: kms}
  far: {type: vault, default: "awsssm:///a"}
`
	want := "demo bauplan 3.10 sql/*.sql $rate:float=1.5 $sealed:secret= $far:secret="
	if got := showProject(ParseProject("bauplan_project.yaml", text), text); got != want {
		t.Errorf("got %s", got)
	}
}

func TestSizeLimit(t *testing.T) {
	text := strings.Repeat("#", MaxSourceBytes+1)
	if problem, ok := Unreadable("m.py", text); !ok || !strings.Contains(problem.Message, "16 MiB") {
		t.Errorf("got %+v", problem)
	}
	if _, ok := Unreadable("m.py", text[1:]); ok {
		t.Error("a file at the limit is refused")
	}
}

func TestIgnores(t *testing.T) {
	text := "a\r\nb = 1  # type: ignore  # lakepact: ignore[cycle, unchecked] why\r\n"
	ignores, problems := Ignores("m.py", text, []diag.Span{{Start: strings.Index(text, "#"), End: len(text) - 2}})
	if len(ignores) != 1 || len(problems) != 0 {
		t.Fatalf("got %v, %v", ignores, problems)
	}
	at := func(s diag.Span) string { return text[s.Start:s.End] }
	if got := ignores[0]; at(got.Line) != text[3:len(text)-2] || at(got.Comment) != "# lakepact: ignore[cycle, unchecked]" || at(got.Rules[1].At) != "unchecked" {
		t.Errorf("got %+v", got)
	}
}

// jsonSchema is as much of JSON Schema as says which words are allowed.
type jsonSchema struct {
	Properties    map[string]jsonSchema
	PropertyNames *jsonSchema
	Enum          []any
	Defs          map[string]jsonSchema `json:"$defs"`
}

func TestJSONSchemaAgreesWithTheParser(t *testing.T) {
	data, err := os.ReadFile("../docs/lakepact.schema.json")
	var schema jsonSchema
	if err == nil {
		err = json.Unmarshal(data, &schema)
	}
	if err != nil {
		t.Fatal(err)
	}
	keys := func(s jsonSchema) []string { return slices.Sorted(maps.Keys(s.Properties)) }
	for _, pair := range [][2]any{
		{keys(schema), slices.Sorted(slices.Values(projectKeys))},
		{keys(schema.Defs["parameter"]), slices.Sorted(slices.Values(parameterKeys))},
		{schema.Defs["parameter"].Properties["type"].Enum, parameterTypes},
		{schema.Properties["rules"].PropertyNames.Enum, rules.Names()},
		{schema.Defs["level"].Enum, rules.Levels},
	} {
		if got, want := fmt.Sprint(pair[0]), fmt.Sprint(pair[1]); got != want {
			t.Errorf("the schema has %s, and the parser %s", got, want)
		}
	}
}

func FuzzProject(f *testing.F) {
	f.Add(fullProject)
	for text := range projectCases {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, name := range ProjectFiles {
			// Showing it cuts out every span.
			if p := ParseProject(name, text); showProject(p, text) == "" || p.Broken && len(p.Problems) == 0 {
				t.Errorf("got %+v", p)
			}
		}
	})
}

func TestTabIsNamedAsTheCause(t *testing.T) {
	text := "files:\n  t:\n    path: x\n\tschema: Y\n"
	problems := ParseProject("lakepact.yml", text).Problems
	if !slices.ContainsFunc(problems, func(d diag.Diagnostic) bool {
		return strings.Contains(d.Message, "a tab") && text[d.Start:d.End] == "\t"
	}) {
		t.Errorf("got %+v", problems)
	}
}
