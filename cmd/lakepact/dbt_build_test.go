package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/internal/app"
	"github.com/lakepact/lakepact/internal/testpython"
)

// planted is a mistake in the example. It must be found on the line that holds at, and make dbt fail a node whose id has fails in it.
type planted struct{ file, old, new, at, finding, fails string }

// Each is in a model that no other reads, so that one build shows them all.
var plantedInDbt = []planted{
	{"member_activity.sql", "coalesce(totals.loans, 0)", "totals.loans", "totals.loans", "warning[possible-null]", "not_null_member_activity_loans"},
	{"overdue_loans.sql", "'letter'", "'warning'", "'warning'", "warning[possible-violation]", "accepted_values_overdue_loans_notice"},
	{
		"member_cards.sql", "as members\n", "as members\njoin {{ source('desk', 'loans') }} as loans on loans.member_id = members.member_id\n",
		"members.member_id", "warning[possible-duplicate]", "unique_member_cards_member_id",
	},
	{"catalogue.sql", "id as book_id", "cast(id as bigint) as book_id", "as book_id", "error[type-mismatch]", "model.library.catalogue"},
	{"branch_directory.sql", "    name,\n", "    name,\n    has_cafe,\n", "has_cafe", "error[extra-column]", "model.library.branch_directory"},
	{"marts.yml", "name: branch_name", "name: branch_title", "branch_title", "error[missing-column]", "not_null_member_cards_branch_title"},
	{"marts.yml", "[branch, status]", "[branch, state]", "[branch, state]", "error[missing-column]", "unique_combination_of_columns_branch_loans"},
	{"marts.yml", "where: loans > 0", "where: lons > 0", "lons", "error[unknown-column]", "not_null_member_activity_fine_cents"},
	{"marts.yml", "field: member_id", "field: id", "field: id", "error[unknown-column]", "relationships_member_activity"},
}

// leftToDbt lists the example's tests that depend on its sources' rows, on earlier runs or on more than the checker proves.
var leftToDbt = []string{
	"branch_loans unique branch", "loan_history not_null loan_id", "loan_history unique loan_id", "member_activity not_null fine_cents",
	"stg_loans not_null lent_on", "stg_loans relationships member_id",
}

func TestDbtBuildOnDuckDB(t *testing.T) { compareWithDbt(t, leftToDbt, "DBT_TARGET=duckdb") }

func TestDbtBuildOnPostgreSQL(t *testing.T) {
	server, err := url.Parse(os.Getenv("LAKEPACT_TEST_POSTGRES"))
	if err != nil || server.Host == "" {
		t.Skip("set LAKEPACT_TEST_POSTGRES, as scripts/with-services does")
	}
	password, _ := server.User.Password()
	// A condition on two columns is proved only in DuckDB's dialect.
	compareWithDbt(t, append([]string{"stg_loans dbt_utils.expression_is_true "}, leftToDbt...), "DBT_TARGET=postgres", "PGHOST="+server.Hostname(),
		"PGPORT="+server.Port(), "PGUSER="+server.User.Username(), "PGPASSWORD="+password, "PGDATABASE="+strings.TrimPrefix(server.Path, "/"))
}

func compareWithDbt(t *testing.T, left []string, env ...string) {
	p := newDbtExample(t, env)
	p.must("dbt", "build")
	p.must("dbt", "docs", "generate")
	if found := p.findings(); found != nil {
		t.Errorf("the example has findings: %q", found)
	}
	var unproved []string
	for test, isProved := range p.verdicts() {
		if !isProved {
			unproved = append(unproved, test)
		}
	}
	if slices.Sort(unproved); !slices.Equal(unproved, slices.Sorted(slices.Values(left))) {
		t.Errorf("left to dbt: %q\nwant %q", unproved, left)
	}
	p.compareSeedTypes()

	for _, model := range []string{"stg_members", "stg_loans", "loan_history"} {
		p.must("lakepact", "infer", "--write", model)
	}
	var want []string
	for _, mistake := range plantedInDbt {
		want = append(want, p.plant(mistake))
	}
	found, verdicts := p.findings(), p.verdicts()
	if slices.Sort(want); !slices.Equal(found, want) {
		t.Errorf("found %q\nwant %q", found, want)
	}
	output, _ := p.command("dbt", "build").CombinedOutput()
	failed := p.failedNodes(verdicts)
	for _, mistake := range plantedInDbt {
		if !slices.ContainsFunc(failed, func(id string) bool { return strings.Contains(id, mistake.fails) }) {
			t.Errorf("dbt does not fail %s", mistake.fails)
		}
	}
	if len(failed) != len(plantedInDbt) {
		t.Errorf("dbt fails %q\n%s", failed, output)
	}
}

type dbtExample struct {
	*testing.T
	dir string
	env []string
}

// newDbtExample takes dbt_utils from the folder in LAKEPACT_TEST_DBT_UTILS, or else stands in for it.
func newDbtExample(t *testing.T, env []string) *dbtExample {
	t.Parallel()
	p := &dbtExample{t, t.TempDir(), append(env, "PATH="+os.Getenv("PATH"), "HOME="+t.TempDir(), "DO_NOT_TRACK=1")}
	for _, name := range []string{"macros", "models", "seeds"} {
		p.check(os.CopyFS(filepath.Join(p.dir, name), os.DirFS("../../examples/dbt_library/"+name)))
	}
	for _, name := range []string{"dbt_project.yml", "packages.yml", "profiles.yml"} {
		text, err := os.ReadFile("../../examples/dbt_library/" + name)
		p.check(cmp.Or(err, os.WriteFile(filepath.Join(p.dir, name), text, 0o600)))
	}
	p.check(os.CopyFS(filepath.Join(p.dir, "dbt_packages/dbt_utils"), os.DirFS(cmp.Or(os.Getenv("LAKEPACT_TEST_DBT_UTILS"), "testdata/dbt_utils"))))
	return p
}

func (p *dbtExample) check(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

// command finds lakepact where TestMain has put it.
func (p *dbtExample) command(name string, args ...string) *exec.Cmd {
	if name == "dbt" {
		name = testpython.Dbt(p)
	}
	cmd := exec.CommandContext(p.Context(), name, args...)
	cmd.Dir, cmd.Env = p.dir, p.env
	return cmd
}

func (p *dbtExample) must(name string, args ...string) {
	p.Helper()
	if output, err := p.command(name, args...).CombinedOutput(); err != nil {
		p.Fatalf("%s %q: %v\n%s", name, args, err, output)
	}
}

func (p *dbtExample) ask(result any, args ...string) {
	p.Helper()
	output, err := p.command("lakepact", append(args, "--format", "json")...).Output()
	if json.Unmarshal(output, result) != nil {
		p.Fatalf("lakepact %q: %v\n%s", args, err, output)
	}
}

func (p *dbtExample) artifact(name string, into any) {
	p.Helper()
	text, err := os.ReadFile(filepath.Join(p.dir, "target", name))
	p.check(cmp.Or(err, json.Unmarshal(text, into)))
}

// findings lists the errors and warnings, sorted.
func (p *dbtExample) findings() (found []string) {
	var result app.CheckResult
	p.ask(&result, "check")
	for _, d := range result.Diagnostics {
		if d.Severity != "info" {
			p.Logf("%s: %s", d.File, d.Message)
			found = append(found, fmt.Sprintf("%s:%d %s[%s]", filepath.Base(d.File), d.Start.Line, d.Severity, d.Rule))
		}
	}
	slices.Sort(found)
	return found
}

// verdicts says whether each test of a model or a seed is proved, by its table, its name and its column.
func (p *dbtExample) verdicts() map[string]bool {
	proved := map[string]bool{}
	models, _ := filepath.Glob(filepath.Join(p.dir, "models/*/*.sql"))
	for _, file := range append(models, "books", "branches") {
		var result app.DescribeResult
		table := strings.TrimSuffix(filepath.Base(file), ".sql")
		p.ask(&result, "describe", table)
		for _, test := range result.Tests {
			if len(test.Columns) != 1 {
				test.Columns = []string{""}
			}
			proved[table+" "+test.Name+" "+test.Columns[0]] = test.Proved
		}
	}
	return proved
}

func (p *dbtExample) compareSeedTypes() {
	var catalog struct {
		Nodes map[string]struct {
			Columns map[string]struct{ Type string }
		}
	}
	p.artifact("catalog.json", &catalog)
	ours := map[string]string{"integer": "Int32", "double": "Float64", "varchar": "String", "text": "String", "date": "Date32", "timestamp": "TimestampMicro", "boolean": "Bool"}
	for _, seed := range []string{"books", "branches"} {
		var result app.DescribeResult
		p.ask(&result, "describe", seed)
		loaded := catalog.Nodes["seed.library."+seed].Columns
		if len(result.Columns) != len(loaded) {
			p.Fatalf("%s has the columns %v, and dbt loads %v", seed, result.Columns, loaded)
		}
		for _, column := range result.Columns {
			word, _, _ := strings.Cut(strings.ToLower(loaded[column.Name].Type), " ")
			if column.Type == nil || *column.Type != ours[word] {
				p.Errorf("%s of %s is not typed as dbt's %s", column.Name, seed, word)
			}
		}
	}
}

// plant gives the finding that is expected.
func (p *dbtExample) plant(mistake planted) string {
	file := filepath.Join(p.dir, "models/marts", mistake.file)
	old, err := os.ReadFile(file)
	text := strings.Replace(string(old), mistake.old, mistake.new, 1)
	p.check(cmp.Or(err, os.WriteFile(file, []byte(text), 0o600)))
	before, _, _ := strings.Cut(text, mistake.at)
	return fmt.Sprintf("%s:%d %s", mistake.file, 1+strings.Count(before, "\n"), mistake.finding)
}

// failedNodes lists those of the last build, and expects it to have passed each proved test.
func (p *dbtExample) failedNodes(verdicts map[string]bool) (failed []string) {
	var manifest struct {
		Nodes map[string]struct {
			Table  string                           `json:"attached_node"`
			Column string                           `json:"column_name"`
			Test   struct{ Namespace, Name string } `json:"test_metadata"`
		}
	}
	var run struct {
		Results []struct {
			ID     string `json:"unique_id"`
			Status string
		}
	}
	p.artifact("manifest.json", &manifest)
	p.artifact("run_results.json", &run)
	passed := map[string]bool{}
	for _, result := range run.Results {
		node := manifest.Nodes[result.ID]
		name := strings.TrimPrefix(node.Test.Namespace+"."+node.Test.Name, ".")
		passed[node.Table[strings.LastIndexByte(node.Table, '.')+1:]+" "+name+" "+node.Column] = result.Status == "pass"
		if result.Status == "fail" || result.Status == "error" {
			failed = append(failed, result.ID)
		}
	}
	for test, isProved := range verdicts {
		if isProved && !passed[test] {
			p.Errorf("%s is proved, and dbt does not pass it", test)
		}
	}
	return failed
}
