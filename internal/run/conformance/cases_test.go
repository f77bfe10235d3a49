// Package conformance runs the cases in testdata/conformance on every engine.
package conformance

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/run/pyworker"
	"github.com/lakepact/lakepact/internal/workspace"
)

const casesFolder = "../../../testdata/conformance"

// A testCase has the keys that the folder's README describes.
type testCase struct {
	Name, Options, Cast, Key string
	Contract, Input          byColumn[string]
	Values, Stored, Existing byColumn[[]any]
	Referenced               []any
	Violations               map[string]int64

	number   int
	declared contract.Contract
	queries  map[string]string // by dialect
	cannot   map[string]string // why an engine cannot run the case
	// What the checker makes of the DuckDB query.
	inferred []contract.Column
	errors   []diag.Diagnostic
}

// A byColumn keeps a mapping's order. Anything but a mapping belongs to the column v.
type byColumn[T any] struct {
	names  []string
	values map[string]T
}

func (b *byColumn[T]) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind != yaml.MappingNode {
		node = &yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{{Kind: yaml.ScalarNode, Value: "v"}, node}}
	}
	for pair := range slices.Chunk(node.Content, 2) {
		b.names = append(b.names, pair[0].Value)
	}
	return node.Decode(&b.values)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func readCases(t *testing.T) (cases []*testCase) {
	for _, path := range must(filepath.Glob(casesFolder + "/*.yaml")) {
		if path == skippedFile {
			continue
		}
		var more []*testCase
		decoder := yaml.NewDecoder(bytes.NewReader(must(os.ReadFile(path))))
		decoder.KnownFields(true)
		if err := decoder.Decode(&more); err != nil {
			t.Fatal(path, err)
		}
		cases = append(cases, more...)
	}
	for i, c := range cases {
		c.number, c.Cast = i, cmp.Or(c.Cast, "same")
	}
	return cases
}

// produce fills in the queries and what each engine cannot produce, and returns the folder with each Python library's streams.
func produce(t *testing.T, python string, cases []*testCase) string {
	inputs := make([][]map[string]any, len(cases))
	for i, c := range cases {
		for _, name := range c.Input.names {
			inputs[i] = append(inputs[i], map[string]any{"name": name, "type": c.Input.values[name], "values": c.Values.values[name]})
		}
	}
	folder := t.TempDir()
	var log bytes.Buffer
	cmd := exec.CommandContext(t.Context(), python, "testdata/produce.py", folder)
	cmd.Env = append(os.Environ(), "PYTHONPATH="+must(pyworker.Unpack(t.TempDir())))
	cmd.Stdin, cmd.Stderr = bytes.NewReader(must(json.Marshal(inputs))), &log
	output, err := cmd.Output()
	var answers []struct{ Queries, Cannot map[string]string }
	if err != nil || json.Unmarshal(output, &answers) != nil {
		t.Fatal(err, log.String())
	}
	for i, c := range cases {
		c.queries, c.cannot = answers[i].Queries, answers[i].Cannot
	}
	return folder
}

// check writes the cases as a project, and takes their contracts and diagnostics from the checker.
func check(t *testing.T, cases []*testCase) {
	schemas := "from typing import Annotated, Any, Literal\nfrom lakepact import *\nfrom structs import Point, Tagged\n"
	files := map[string]string{
		"lakepact.yml": "files: {other: other.csv, own: other.csv}", "other.csv": "id\n1\n",
		"structs.py": string(must(os.ReadFile(casesFolder + "/structs.py"))),
	}
	for _, c := range cases {
		schemas += fmt.Sprintf("class Case%d(TableSchema, %s):\n", c.number, c.Options)
		for _, name := range c.Contract.names {
			schemas += fmt.Sprintf("    %s: %s\n", name, c.Contract.values[name])
		}
		if query, ok := c.queries["duckdb"]; ok {
			files[fmt.Sprintf("case%d.sql", c.number)] = fmt.Sprintf("-- lakepact: output_schema = Case%d\n%s", c.number, query)
		}
	}
	files["schemas.py"] = schemas
	root := t.TempDir()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(root, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	project := must(workspace.Open(t.Context(), []string{root}, workspace.Options{Dir: root, NoCache: true}))
	defer project.Close()
	snapshot := project.Projects[0].Snapshot
	for _, d := range snapshot.Diagnostics() {
		var number int
		if _, err := fmt.Sscanf(strings.TrimPrefix(d.Model, "public."), "case%d", &number); err != nil {
			t.Errorf("%s: %s", d.File, d.Message)
		} else if d.Severity == diag.Error {
			cases[number].errors = append(cases[number].errors, d)
		}
	}
	for _, c := range cases {
		c.declared = must(snapshot.Contract(fmt.Sprint("Case", c.number)))
		if model := snapshot.Model(fmt.Sprint("public.case", c.number)); model != nil {
			for _, column := range model.Inference.Output.Columns {
				c.inferred = append(c.inferred, contract.Column{Name: column.Name, Type: column.Type})
			}
		}
	}
}
