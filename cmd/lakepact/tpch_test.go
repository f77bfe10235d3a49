package main

import (
	"encoding/csv"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/internal/duck"
)

func TestTPCHModelsStoreThePublishedAnswers(t *testing.T) {
	t.Parallel()
	project := t.TempDir()
	answers := writeTPCH(t, project)
	lakepact := func(arguments ...string) string {
		cmd := exec.CommandContext(t.Context(), "lakepact", arguments...)
		var problems strings.Builder
		cmd.Dir, cmd.Stderr, cmd.Env = project, &problems, append(os.Environ(), "HOME="+project, "LAKEPACT_CATALOG=", "LAKEPACT_REF=")
		printed, err := cmd.Output()
		if err != nil {
			t.Fatalf("lakepact %v: %v\n%s%s", arguments, err, printed, &problems)
		}
		return string(printed)
	}
	lakepact("run")
	if len(answers) != 22 {
		t.Fatalf("%d answers", len(answers))
	}
	for _, answer := range answers {
		got, want := cells(t, lakepact("query", "FROM q"+answer[0], "--format", "csv"), ','), cells(t, answer[1], '|')
		if len(got) != len(want) {
			t.Fatalf("query %s has %d cells, not %d", answer[0], len(got), len(want))
		}
		for i := range want {
			if !sameCell(got[i], want[i]) {
				t.Fatalf("cell %d of query %s is %q, not %q", i, answer[0], got[i], want[i])
			}
		}
	}
}

// writeTPCH writes a project at scale 0.01, and returns each query's number and answer.
func writeTPCH(t *testing.T, project string) [][]string {
	check := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	db, err := duck.Open(nil)
	check(err)
	defer db.Close()
	conn, err := db.Connect()
	check(err)
	defer conn.Close()
	check(conn.Exec("CALL dbgen(sf = 0.01)"))
	settings := "files:\n"
	for _, table := range strings.Fields("customer lineitem nation orders part partsupp region supplier") {
		check(conn.Exec("COPY " + table + " TO " + duck.Literal(filepath.Join(project, table+".parquet"))))
		settings += fmt.Sprintf("  %s: %[1]s.parquet\n", table)
	}
	check(os.WriteFile(filepath.Join(project, "lakepact.yml"), []byte(settings), 0o600))
	queries, err := conn.Strings("SELECT query_nr::VARCHAR, query FROM tpch_queries()")
	check(err)
	for _, query := range queries {
		check(os.WriteFile(filepath.Join(project, "q"+query[0]+".sql"), []byte("-- lakepact: materialization_strategy = REPLACE\n"+query[1]), 0o600))
	}
	answers, err := conn.Strings("SELECT query_nr::VARCHAR, answer FROM tpch_answers() WHERE scale_factor = 0.01")
	check(err)
	return answers
}

// cells lists the values below the header. An empty line is one null.
func cells(t *testing.T, text string, separator rune) (values []string) {
	reader := csv.NewReader(strings.NewReader(strings.ReplaceAll(text, "\n\n", "\n\"\"\n")))
	reader.Comma = separator
	rows, err := reader.ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range rows[1:] {
		values = append(values, row...)
	}
	return values
}

// sameCell allows for the order in which floats are summed, and for how the answers spell them.
func sameCell(got, want string) bool {
	a, errA := strconv.ParseFloat(got, 64)
	b, errB := strconv.ParseFloat(want, 64)
	if errA == nil && errB == nil {
		return math.Abs(a-b) <= 1e-12*math.Abs(b)
	}
	return got == want || got == "" && want == "NULL"
}
