package lsp

import (
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/internal/app"
)

var renameSeed = flag.Uint64("rename.seed", 1, "the seed of TestRenameKeepsRows")

const readerHeader = `import logging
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
	source, reader, code, to string
	mustAccept               bool
}

// TestRenameKeepsRows runs each reader in testdata before and after each rename that is accepted.
func TestRenameKeepsRows(t *testing.T) {
	python := os.Getenv("LAKEPACT_TEST_PYTHON")
	if python == "" {
		t.Skip("LAKEPACT_TEST_PYTHON is not set")
	}
	t.Setenv("LAKEPACT_PYTHON", python)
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

	before := runReaders(t, e, accepted)
	for path, list := range edits {
		e.save(path, e.apply(files[path], list...))
	}
	for i, after := range runReaders(t, e, accepted) {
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
		"u.sql":        "SELECT id, id * 10 AS total, 5 - id AS rank FROM range(1, 5) r(id)\n",
	}
	for line := range strings.Lines(string(readers)) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		parts := strings.SplitN(strings.TrimSpace(line), " ", 3)
		for _, to := range []string{"price", riskyNames[random.IntN(len(riskyNames))]} {
			n := len(cases)
			c := renameCase{fmt.Sprintf("s%d.sql", n), fmt.Sprintf("r%d", n), parts[2], to, to == "price" && parts[1] == "any"}
			cases = append(cases, c)
			files[c.source] = "SELECT id, [3, 1, 7, 3][id]::BIGINT AS amount, [2, 6, 1, 4][id]::BIGINT AS tip, ['a', 'b'][id % 2 + 1] AS kind FROM range(1, 5) r(id)\n"
			input := fmt.Sprintf("s%d", n)
			if carrier := random.IntN(2 * len(carriers)); carrier < len(carriers) {
				files["c"+c.source], input = fmt.Sprintf(carriers[carrier], input), "c"+input
			}
			if parts[0] == "sql" {
				files[c.reader+".sql"] = fmt.Sprintf("-- lakepact: materialization_strategy = REPLACE\nWITH t AS (FROM %s) FROM (%s)\n", input, c.code)
				continue
			}
			files[c.reader+".py"] = fmt.Sprintf(`%s

@lp.model(materialization_strategy="REPLACE")
def %s(t: Annotated[%[3]s, lp.Model(%[4]q)], u: Annotated[%[3]s, lp.Model("u")]):
    %[5]s
`, readerHeader, c.reader, frameTypes[parts[0]], input, c.code)
		}
	}
	return cases, files
}

// result is a table, with its rows sorted and without the names in them.
type result struct{ names, rows []string }

func runReaders(t *testing.T, e *editor, cases []renameCase) (results []result) {
	t.Helper()
	env := app.Env{Dir: e.Root, Catalog: t.TempDir() + "/catalog", Log: io.Discard}
	var request app.RunRequest
	for _, c := range cases {
		request.Select = append(request.Select, "+"+c.reader)
	}
	run, err := env.Run(t.Context(), request)
	if err != nil {
		t.Fatal(err)
	}
	if !run.Succeeded() {
		t.Fatalf("the run failed: %s %+v", run.Error, run.Diagnostics)
	}
	for _, c := range cases {
		table, err := env.Query(t.Context(), app.QueryRequest{SQL: "FROM " + c.reader})
		var rows []map[string]json.RawMessage
		if err != nil || json.Unmarshal(table.Rows, &rows) != nil || len(rows) == 0 {
			t.Fatalf("%s gives no rows: %v", c.code, err)
		}
		var got result
		for _, column := range table.Columns {
			got.names = append(got.names, column.Name)
		}
		for _, row := range rows {
			got.rows = append(got.rows, strings.Join(each(got.names, func(name string) string { return string(row[name]) }), " "))
		}
		slices.Sort(got.rows)
		results = append(results, got)
	}
	return results
}
