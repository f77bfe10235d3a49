package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/internal/app"
)

const (
	feesModel = `-- lakepact: materialization_strategy = REPLACE
-- lakepact: column id: Annotated[Int64, PrimaryKey]
-- lakepact: column fee: Float64 | None
WITH paid AS (FROM orders WHERE status = 'paid')
SELECT id, shipping AS fee FROM paid
`
	shop = `-- shop/lakepact.yml --
files:
  orders: orders.csv
-- shop/orders.csv --
id,status,shipping
1,paid,4.5
2,open,3.0
-- shop/models/fees.sql --
` + feesModel + `-- shop/models/takings.sql --
SELECT sum(fee) AS total FROM fees
-- shop/models/dear.py --
from typing import Annotated

import lakepact as lp
import pyarrow as pa


@lp.model()
def dear(rows: Annotated[pa.Table, lp.Model("fees", filter="fee > 1")]) -> pa.Table:
    return rows.select(["id"])
`
)

func (a *agent) run(cmd *exec.Cmd) string {
	a.t.Helper()
	out, err := cmd.CombinedOutput()
	if err != nil {
		a.t.Fatalf("%v: %v: %s", cmd.Args, err, out)
	}
	return string(out)
}

func decoded[T any](t *testing.T, text string) (result T) {
	if err := json.Unmarshal([]byte(text), &result); err != nil {
		t.Fatal(err)
	}
	return result
}

func TestAgentIsToldWhenItReadsAnotherRefThanItRanOn(t *testing.T) {
	a := newAgent(t, shop, "shop")
	a.call("branches", nil, false, `"ref":"main"`, `"name":"main"`)
	a.call("runs", nil, false, `"runs":[]`)
	a.run(a.lakepact("run", "shop", "--select", "+fees"))
	a.run(a.lakepact("-C", filepath.Join(a.dir, "shop"), "tag", "create", "v1"))
	a.save("shop/models/fees.sql", strings.Replace(feesModel, "shipping AS", "shipping * 2 AS", 1))
	a.call("create_branch", object{"name": "dev"}, false, `{"ref":"dev","from":"main","version":1,"name":"dev"`)

	fee, onDev := object{"sql": "SELECT fee FROM fees"}, object{"ref": "dev", "select": []string{"fees"}}
	a.call("run", object{"ref": "dev", "select": []string{"fees"}, "dry_run": true}, false, `{"ref":"dev","version"`)
	a.call("query", fee, false, `{"ref":"main","version"`)
	ran := decoded[app.RunResult](t, a.call("run", onDev, false, `{"ref":"dev","version"`))
	const note = "This answer is about main, but your last run published to dev."
	a.call("query", fee, false, `{"ref":"main","note":"`+note, "4.5")
	a.call("query", object{"sql": "FROM nothing"}, true, note)
	a.call("describe", object{"name": "fees"}, false, note, `"ref":"main","source":"models/fees.sql","line":1`)
	a.call("search", nil, false, note)
	a.call("query", object{"sql": fee["sql"], "ref": "main"}, false, `{"ref":"main","version"`)
	a.call("query", object{"sql": fee["sql"], "ref": "dev"}, false, `{"ref":"dev","version"`, "9.0")
	a.call("query", object{"sql": "FROM nothing", "ref": "v1"}, true, "\nref: v1")

	a.call("diff", object{"to": "dev", "rows": true}, false, `{"ref":"dev","version"`,
		`"rows":{"added":0,"removed":0,"changed":1,`, `"samples":[{"key":{"id":"1"},"old":"4.5","new":"9.0"}]`)
	a.call("diff", object{"to": "dev", "rows": true, "samples": 0, "tables": []string{"fees"}}, false, `"changed":1,"samples":[]`)
	a.call("diff", object{"to": "dev", "tables": []string{"orders"}}, false, `"tables":[]`)
	a.call("branches", nil, false, `{"ref":"main","version"`, `"name":"dev","kind":"branch"`, `"name":"v1","kind":"tag"`)
	if listed := decoded[app.RunsResult](t, a.call("runs", object{"limit": 1}, false, `"target":"dev"`)); len(listed.Runs) != 1 || listed.Runs[0].ID != ran.Run {
		t.Errorf("the runs are %v, want only %s", listed.Runs, ran.Run)
	}
	a.call("run_details", object{"run": ran.Run}, false, `{"ref":"dev"`, `"steps":[{`)

	a.call("set_ref", object{"ref": "nowhere"}, true, "nowhere")
	a.call("set_ref", object{"ref": "dev"}, false, `"ref":"dev"`)
	a.call("query", fee, false, `{"ref":"dev","version"`, "9.0")
	a.call("check", nil, false, `{"ref":"dev","version"`)
	a.call("set_ref", object{"ref": "main"}, false, `"ref":"main"`)
	a.call("query", fee, false, `{"ref":"main","version"`)
}

func TestAgentAboveSeveralProjects(t *testing.T) {
	a := newAgent(t, shop+"-- other/lakepact.yml --\n-- other/one.sql --\nSELECT 1 AS n\n", "")
	inShop := filepath.Join(a.dir, "shop")
	a.run(a.lakepact("-C", inShop, "branch", "create", "dev"))
	a.run(a.lakepact("-C", inShop, "checkout", "dev"))
	a.call("search", nil, false, `"ref":"dev, main"`)
	a.call("describe", object{"name": "dear"}, false, `"ref":"dev","source":"shop/models/dear.py","line":8`)
	a.call("describe", object{"name": "orders"}, false, `"source":"shop/lakepact.yml","line":2`)
	a.call("preview", object{"name": "one"}, false, `"ref":"main"`, `"rows":[["1"]]`)
	a.call("preview", object{"name": "takings"}, false, `"ref":"dev"`, `"rows":[["4.5"]]`)
}

func TestAgentPreviewsWithoutPublishing(t *testing.T) {
	a := newAgent(t, shop, "shop")
	a.call("preview", object{"name": "fees", "cte": "paid"}, false, `"rows":[["1","paid","4.5"]]`)
	everyOrder := object{"models/fees.sql": strings.Replace(feesModel, "status = 'paid'", "true", 1)}
	a.call("preview", object{"name": "takings", "overlays": everyOrder}, false, `"rows":[["7.5"]]`)
	a.call("preview", object{"name": "fresh", "overlays": object{"fresh.sql": "FROM range(9)"}, "limit": 1}, false, `"rows":[["0"]],"truncated":true`)
	a.call("preview", object{"name": "fees", "overlays": object{"../fees.sql": feesModel}}, true, "fees.sql is not")
	a.call("preview", object{"name": "dear", "overlays": object{"models/dear.py": ""}}, true, "not a SQL file")
	a.call("preview", object{"name": "feez"}, true, `did you mean "fees"`)
	if _, err := os.Stat(filepath.Join(a.dir, "shop", ".lakepact")); err == nil {
		t.Error("a preview made a catalog")
	}
}

func TestAgentRunsTests(t *testing.T) {
	const tests = `tests:
  - name: paid orders have fees
    model: fees
    given:
      orders: [{id: 1, status: paid, shipping: 2}, {id: 2, status: open, shipping: 3}]
    expect: [{id: 1, fee: 2}]
`
	a := newAgent(t, shop, "shop")
	a.call("test", object{"overlays": object{"fees.test.yml": tests}}, false, `{"ref":"main"`, `"passed":1`)
	a.call("test", nil, true, "test.yml")
	a.save("shop/fees.test.yml", tests)
	doubled := object{"models/fees.sql": strings.Replace(feesModel, "shipping AS", "shipping * 2 AS", 1)}
	a.call("test", object{"select": []string{"fees"}, "overlays": doubled}, true, `"failed":1`, `"kind":"differs"`)
	a.call("test", object{"names": []string{"paid"}}, false, `"passed":1`)
	a.call("test", object{"overlays": object{"models/dear.py": ""}}, true, "not a SQL file")
}

func TestAgentFindsReferencesAndUses(t *testing.T) {
	a := newAgent(t, shop, "shop")
	for _, c := range []struct {
		target object
		want   string
	}{
		{object{"name": "fees", "column": "fee"},
			"models/dear.py:8:61 models/fees.sql:3:21! models/fees.sql:5:24 models/takings.sql:1:12 [public.takings.total] [public.dear] []"},
		{object{"file": "models/fees.sql", "line": 3, "col": 22},
			"models/dear.py:8:61 models/fees.sql:3:21! models/fees.sql:5:24 models/takings.sql:1:12 [public.takings.total] [public.dear] []"},
		{object{"name": "orders", "column": "status"}, "models/fees.sql:4:33 [] [public.fees] []"},
		{object{"name": "orders"}, "lakepact.yml:2:3! models/fees.sql:4:20 [] [] [public.dear public.fees public.takings]"},
		{object{"file": "models/fees.sql", "line": 5, "col": 33}, "models/fees.sql:4:6! models/fees.sql:5:33 [] [] []"},
	} {
		result, got := decoded[app.ReferencesResult](t, a.call("references", c.target, false, `"text":"`)), ""
		for _, reference := range result.References {
			got += reference.String() + map[bool]string{true: "!"}[reference.Defines] + " "
		}
		var derived, users []string
		for _, column := range result.Derived {
			derived = append(derived, column.Table+"."+column.Column)
		}
		for _, use := range result.Uses {
			users = append(users, use.To)
		}
		if got += fmt.Sprint(derived, users, result.Readers); got != c.want {
			t.Errorf("%v:\n got %s\nwant %s", c.target, got, c.want)
		}
	}
	a.call("references", object{"name": "fees", "column": "fe"}, true, `did you mean "fee"`)
	a.call("references", nil, true, "give either")
	a.call("references", object{"file": "models/takings.sql", "line": 1, "col": 99}, true, "is named at models/takings.sql:1:99")
	a.call("references", object{"file": "orders.csv", "line": 1, "col": 1}, true, "orders.csv is not")
}

func TestAgentRenamesByAPatchThatGitApplies(t *testing.T) {
	// The server is in a folder of a project, which is in a folder of a repository.
	a := newAgent(t, shop, "shop/models")
	const odd = `shop/é "big" fees.sql`
	a.save(odd, "\ufeff-- lakepact: name = big\r\nSELECT fee\r\nFROM fees")
	a.save("shop/small fees.sql", "-- lakepact: name = small\nSELECT -fee AS refund FROM fees\n")
	git := func(dir string, args ...string) *exec.Cmd {
		return exec.Command("git", append([]string{"-C", dir}, args...)...)
	}
	a.run(git(a.dir, "init", "-q"))
	apply := func(target object) {
		a.run(git(a.dir, "add", "shop"))
		result := decoded[app.RenameResult](t, a.call("rename", target, false, `"patch":"--- `))
		a.run(git(a.dir, "diff", "--exit-code"))
		cmd := git(result.Directory, "apply")
		cmd.Stdin = strings.NewReader(result.Patch)
		a.run(cmd)
		a.call("check", nil, false, `"errors":0`)
	}
	apply(object{"name": "fees", "column": "fee", "to": "charge"})
	apply(object{"name": "fees", "to": "charges"})
	apply(object{"file": "charges.sql", "line": 4, "col": 6, "to": "settled"})
	for name, want := range map[string]string{
		odd:                       "\ufeff-- lakepact: name = big\r\nSELECT charge\r\nFROM charges",
		"shop/small fees.sql":     "SELECT -charge AS refund FROM charges\n",
		"shop/models/dear.py":     `lp.Model("charges", filter="charge > 1")`,
		"shop/models/charges.sql": "SELECT id, shipping AS charge FROM settled\n",
	} {
		if text, err := os.ReadFile(filepath.Join(a.dir, name)); err != nil || !strings.Contains(string(text), want) {
			t.Errorf("%s lacks %q: %v\n%s", name, want, err, text)
		}
	}
	a.call("describe", object{"name": "fees"}, true, "no model or table")

	a.call("rename", object{"name": "charges", "column": "charge", "to": "id"}, true, "already")
	a.call("rename", object{"name": "charges", "to": "charges"}, true, "has that name")
	a.call("rename", object{"name": "charges", "to": "../up"}, true, "cannot be a name")
	a.call("rename", object{"name": "orders", "column": "status", "to": "state"}, true, "no model here makes")
}

func TestToolsSayWhatTheyMayDo(t *testing.T) {
	listed, err := newAgent(t, shop, "").session.ListTools(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	manual, err := os.ReadFile("../../docs/agents.md")
	if err != nil {
		t.Fatal(err)
	}
	got := map[string]string{}
	for _, tool := range listed.Tools {
		if hints := tool.Annotations; !hints.ReadOnlyHint || *hints.DestructiveHint || *hints.OpenWorldHint {
			got[tool.Name] = fmt.Sprintf("destructive=%v open=%v", *hints.DestructiveHint, *hints.OpenWorldHint)
		}
		if !strings.Contains(string(manual), "`"+tool.Name+"`") {
			t.Errorf("the manual leaves out %s", tool.Name)
		}
	}
	want := map[string]string{
		"set_ref": "destructive=false open=false", "create_branch": "destructive=false open=false",
		"preview": "destructive=false open=true", "test": "destructive=false open=true", "run": "destructive=true open=true",
	}
	if !maps.Equal(got, want) {
		t.Errorf("the tools that do more than read are %v", got)
	}
}

func TestAgentSeesWhatAnUnsavedEditBreaks(t *testing.T) {
	a := newAgent(t, shop, "shop")
	commit := exec.CommandContext(t.Context(), "sh", "-c", "git init -b main && git add . && git commit -m first")
	commit.Dir, commit.Env = a.dir, append([]string{"PATH=" + os.Getenv("PATH")}, gitIdentity...)
	a.run(commit)
	looser := object{"models/fees.sql": strings.Replace(feesModel, "Annotated[Int64, PrimaryKey]", "Int64", 1)}
	a.call("check", object{"base": "main"}, false, `"compared":2`, `"tables":[]`)
	a.call("check", object{"base": "main", "overlays": looser}, false, `"rule":"breaking-change"`, `"breaking":true,"readers":["public.dear"`)
	a.call("check", object{"base": "main", "overlays": looser, "allow_breaking": true}, false, `"rule":"breaking-change","severity":"info"`, `"errors":0`)
	a.call("check", object{"base": "nowhere"}, true, "unknown revision")
}
