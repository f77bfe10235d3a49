package lsp

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/internal/app"
	"github.com/lakepact/lakepact/internal/testpython"
)

var renameSeed = flag.Uint64("rename.seed", 1, "the seed of TestRenameKeepsRows")

const stored = "-- lakepact: materialization_strategy = REPLACE\n"

const pythonReader = `import logging
import os
from typing import Annotated

import duckdb
import lakepact as lp
import pandas as pd
import polars as pl
import polars.selectors as cs
import pyarrow as pa
import pyarrow.compute as pc


def large(df):
    return df.query("amount > 2")


@lp.model()
def %s(t: Annotated[%[2]s, lp.Model(%[3]q)], u: Annotated[%[2]s, lp.Model("u")]):
    %[4]s
`

var (
	frameTypes = map[string]string{"polars": "pl.DataFrame", "pandas": "pd.DataFrame", "arrow": "pa.Table"}
	// riskyNames are those of aliases, other tables' columns and pandas attributes, and a keyword.
	riskyNames = []string{"total", "total", "total", "TOTAL", "rank", "size", "count", "x", "order"}
	// carriers stand between the renamed column and its reader.
	carriers = []string{"SELECT * FROM %s", "SELECT id, amount, tip, kind FROM %s", "WITH c AS (FROM %s WHERE amount > 0) SELECT c.* FROM c"}
)

// renameCase is a chain of models that shares no column with another.
type renameCase struct {
	source, input, reader string
	language, code, to    string
	mustAccept            bool
}

// TestRenameKeepsRows runs each reader in testdata before and after each rename that is accepted.
func TestRenameKeepsRows(t *testing.T) {
	python := testpython.Path(t)
	t.Parallel()
	cases, files := renameProject(t, rand.New(rand.NewPCG(*renameSeed, 0)))
	e := start(t, files)
	e.Initialize(nil)

	edits := map[string][]textEdit{}
	var accepted []renameCase
	for _, c := range cases {
		params := e.Document(c.source)
		params["position"], params["newName"] = e.position(files[c.source], strings.Index(files[c.source], "amount")), c.to
		answer := e.Answer(e.Request("textDocument/rename", params))
		if answer.Error != nil {
			if c.mustAccept {
				t.Errorf("%s\n\tto %s: %s", c.code, c.to, answer.Error.Message)
			} else if testing.Verbose() {
				t.Logf("%s\n\tto %s: %s", c.code, c.to, answer.Error.Message)
			}
			continue
		}
		var edit workspaceEdit
		if err := json.Unmarshal(answer.Result, &edit); err != nil || len(edit.Changes) == 0 {
			t.Fatalf("%s: got %s", c.code, answer.Result)
		}
		for uri, list := range edit.Changes {
			edits[e.Path(uri)] = append(edits[e.Path(uri)], list...)
		}
		accepted = append(accepted, c)
	}

	before := runReaders(t, e, python, accepted)
	for path, list := range edits {
		e.save(path, e.apply(files[path], list...))
	}
	for i, after := range runReaders(t, e, python, accepted) {
		c, want := accepted[i], before[i]
		for k, name := range want.names {
			if name == "amount" && slices.Contains(after.names, c.to) && !slices.Contains(after.names, name) {
				want.names[k] = c.to
			}
		}
		if !slices.Equal(after.names, want.names) || !slices.Equal(after.rows, want.rows) {
			t.Errorf("%s\n\tto %s gives %v\n\twant %v", c.code, c.to, after, want)
		}
	}
}

// renameProject gives each reader twice: once for a name that nothing has, and once for a risky one.
func renameProject(t *testing.T, random *rand.Rand) (cases []renameCase, files map[string]string) {
	readers, err := os.ReadFile("testdata/rename-readers.txt")
	if err != nil {
		t.Fatal(err)
	}
	files = map[string]string{
		"lakepact.yml": "parameters:\n  least: {type: int, default: 1}\n",
		"u.sql":        stored + "SELECT id, id * 10 AS total, 5 - id AS rank FROM range(1, 5) r(id)\n",
	}
	for line := range strings.Lines(string(readers)) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		parts := strings.SplitN(strings.TrimSpace(line), " ", 3)
		for _, to := range []string{"price", riskyNames[random.IntN(len(riskyNames))]} {
			n := len(cases)
			c := renameCase{
				source: fmt.Sprintf("s%d.sql", n), input: fmt.Sprintf("s%d", n), reader: fmt.Sprintf("r%d", n),
				language: parts[0], code: parts[2], to: to, mustAccept: to == "price" && parts[1] == "any",
			}
			files[c.source] = "SELECT id, [3, 1, 7, 3][id]::BIGINT AS amount, [2, 6, 1, 4][id]::BIGINT AS tip, ['a', 'b'][id % 2 + 1] AS kind FROM range(1, 5) r(id)\n"
			if carrier := random.IntN(2 * len(carriers)); carrier < len(carriers) {
				files["c"+c.source], c.input = fmt.Sprintf(carriers[carrier], c.input), "c"+c.input
			}
			cases = append(cases, c)
			if c.language == "sql" {
				files[c.reader+".sql"] = stored + fmt.Sprintf("WITH t AS (FROM %s) FROM (%s)\n", c.input, c.code)
				continue
			}
			files[c.input+".sql"] = stored + files[c.input+".sql"]
			files[c.reader+".py"] = fmt.Sprintf(pythonReader, c.reader, frameTypes[c.language], c.input, c.code)
		}
	}
	return cases, files
}

// result is a table, with its rows sorted and without the names in them.
type result struct{ names, rows []string }

// table has its rows as JSON objects.
type table struct {
	Name  string
	Names []string
	Rows  []map[string]json.RawMessage
}

func (from table) result(t *testing.T) result {
	if len(from.Rows) == 0 {
		t.Fatalf("%s has no rows to compare", from.Name)
	}
	rows := each(from.Rows, func(row map[string]json.RawMessage) string {
		return strings.Join(each(from.Names, func(name string) string { return string(row[name]) }), " ")
	})
	slices.Sort(rows)
	return result{from.Names, rows}
}

// runSQL runs some models into a new catalog, and reads them all in one query.
func runSQL(t *testing.T, e *editor, models []string) map[string]table {
	t.Helper()
	env := app.Env{Dir: e.Root, Catalog: filepath.Join(t.TempDir(), "catalog"), Log: io.Discard}
	var request app.RunRequest
	request.Select = each(models, func(model string) string { return "+" + model })
	if run, err := env.Run(t.Context(), request); err != nil || !run.Succeeded() {
		t.Fatalf("the run failed: %v %+v", err, run)
	}
	return readTables(t, env, models)
}

func readTables(t *testing.T, env app.Env, models []string) map[string]table {
	t.Helper()
	read, err := env.Query(t.Context(), app.QueryRequest{SQL: strings.Join(each(models, func(model string) string {
		return fmt.Sprintf("SELECT json_object('name', '%s', 'names', json_keys(to_json(first(m))), 'rows', list(m ORDER BY m))::VARCHAR AS text FROM %[1]s m", model)
	}), " UNION ALL ")})
	var rows []struct{ Text string }
	if err != nil || json.Unmarshal(read.Rows, &rows) != nil {
		t.Fatalf("cannot read the tables: %v", err)
	}
	tables := map[string]table{}
	for _, row := range rows {
		var one table
		if err := json.Unmarshal([]byte(row.Text), &one); err != nil {
			t.Fatal(err)
		}
		tables[one.Name] = one
	}
	return tables
}

// runReaders runs the project's SQL, and calls each Python reader on the tables that it gives.
func runReaders(t *testing.T, e *editor, python string, cases []renameCase) []result {
	t.Helper()
	tables := runSQL(t, e, append(each(cases, func(c renameCase) string {
		if c.language == "sql" {
			return c.reader
		}
		return c.input
	}), "u"))
	var questions []object
	for _, c := range cases {
		if c.language != "sql" {
			inputs := []table{tables[c.input], tables["u"]}
			questions = append(questions, object{"file": filepath.Join(e.Root, c.reader+".py"), "name": c.reader, "language": c.language, "inputs": inputs})
		}
	}
	var log bytes.Buffer
	command := exec.CommandContext(t.Context(), python, "testdata/call_readers.py")
	command.Env = append(os.Environ(), "PYTHONPATH=../python", "PYTHONDONTWRITEBYTECODE=1")
	command.Stdin, command.Stderr = bytes.NewReader(plain(questions)), &log
	output, err := command.Output()
	var answers []table
	if err != nil || json.Unmarshal(output, &answers) != nil {
		t.Fatalf("Python failed: %v\n%s", err, &log)
	}
	for _, answer := range answers {
		tables[answer.Name] = answer
	}
	return each(cases, func(c renameCase) result { return tables[c.reader].result(t) })
}

func TestRenameWarnsOfLosingHistory(t *testing.T) {
	t.Parallel()
	const appended = "-- lakepact: materialization_strategy = APPEND\nSELECT 1 AS minutes\n"
	files := map[string]string{"lakepact.yml": "", "visits.sql": appended, "days.sql": stored + "SELECT 1 AS day\n", "both.sql": "SELECT 1 AS n FROM visits, days\n"}
	e := start(t, files)
	if run, err := (app.Env{Dir: e.Root, Log: io.Discard}).Run(t.Context(), app.RunRequest{}); err != nil || !run.Succeeded() {
		t.Fatalf("the run failed: %v %+v", err, run)
	}
	e.save("unrun.sql", appended)
	e.Initialize(object{"capabilities": object{"workspace": object{"workspaceEdit": object{
		"documentChanges": true, "resourceOperations": []string{"rename"}, "changeAnnotationSupport": object{},
	}}}})
	rename := func(path, old string) (edit, refusal string) {
		params := e.Document(path)
		params["position"], params["newName"] = e.position(e.texts[path], strings.Index(e.texts[path], old)), "calls"
		answer := e.Answer(e.Request("textDocument/rename", params))
		if answer.Error != nil {
			return "", answer.Error.Message
		}
		return string(answer.Result), ""
	}

	if edit, _ := rename("both.sql", "visits"); !strings.Contains(edit, `"needsConfirmation":true`) || strings.Count(edit, `"annotationId"`) != 2 {
		t.Errorf("got %s, want the edit and the move to need confirmation", edit)
	}
	e.Hear("window/showMessage", "is incremental, and its stored rows keep that name")
	for path, old := range map[string]string{"both.sql": "days", "unrun.sql": "minutes"} {
		if edit, refusal := rename(path, old); edit == "" || strings.Contains(edit, "annotationId") {
			t.Errorf("%s has no history to lose, but got %s%s", old, edit, refusal)
		}
	}
	if _, refusal := rename("visits.sql", "minutes"); !strings.Contains(refusal, "--full-refresh") {
		t.Errorf("got %q, want a refusal, since the stored rows cannot take the column", refusal)
	}
}

func TestRenameWarnsWithoutACatalog(t *testing.T) {
	t.Parallel()
	e := start(t, map[string]string{"lakepact.yml": "", "visits.sql": "-- lakepact: materialization_strategy = APPEND\nSELECT 1 AS minutes\n"})
	e.Initialize(nil)
	params := e.Document("visits.sql")
	params["position"], params["newName"] = object{"line": 1, "character": 12}, "length"
	e.returns("textDocument/rename", params, `"newText":"length"`)
	e.Hear("window/showMessage", "its stored rows keep the column")
}
