package analyzer

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/lakepact/lakepact/internal/duck"
)

type memoryCache struct{ sync.Map }

func (c *memoryCache) Put(key Key, value []byte) { c.Store(key, value) }

func (c *memoryCache) Get(key Key) []byte {
	value, _ := c.Load(key)
	data, _ := value.([]byte)
	return data
}

// dice writes random files over a few names, so that edits often touch each other.
type dice struct{ *rand.Rand }

func (d dice) one(choices ...string) string { return choices[d.IntN(len(choices))] }
func (d dice) table() string {
	return d.one("orders", "orders", "a", "b", "c", "p", "q", "ordrs", "a_quarantine")
}

func (d dice) annotation() string {
	return d.one("Int64", "Int64", "Int64 | None", "String", "Any", "Annotated[Int64, Range(min=0)]",
		`Annotated[Int64, TableField(lineage="orders['id']")]`, `Annotated[Int64, References("a", "id")]`)
}

func (d dice) query() string {
	head := d.one("", "", "-- lakepact: output_schema = S\n", "-- lakepact: output_schema = T\n", "-- lakepact: column id: "+d.annotation()+"\n",
		"-- lakepact: extra = allow\n-- lakepact: column id: "+d.annotation()+"\n", "-- lakepact: column id: S\n") +
		d.one("", "", "", "\n", "-- lakepact: materialization_strategy = APPEND\n", "-- lakepact: name = "+d.table()+"\n",
			"-- lakepact: materialization_strategy = REPLACE\n-- lakepact: on_violation = quarantine\n")
	return head + d.one("SELECT id FROM "+d.table(), "SELECT * FROM "+d.table(), "SELECT id::VARCHAR AS id FROM "+d.table(),
		"SELECT y.id FROM "+d.table()+" x LEFT JOIN "+d.table()+" y ON false", "SELECT -1 AS id, 2 AS more", "SELECT di FROM "+d.table(),
		"SELECT id FROM", "SELECT id FROM "+d.table()+" WHERE id > $floor") + d.one("", "", "  -- lakepact: ignore[type-mismatch]") + "\n"
}

func (d dice) python(path string) string {
	head := "from typing import Annotated\nimport pyarrow as pa\nfrom lakepact import *\n" + d.one("", "\n")
	switch path {
	case "base.py":
		return head + "Key = " + d.annotation() + "\nKEPT = " + d.one(`["id"]`, `["di"]`) + "\n"
	case "steps.py":
		return head + "from schemas import S\nfrom base import KEPT\ndef step(t: Annotated[pa.Table, S])" + d.one("", " -> Annotated[pa.Table, S]") +
			":\n    return " + d.one("t", "t.select(KEPT)", "unknown(t)", `pa.table({"id": ["a"]})`) + "\n"
	case "main.py":
		return d.one("", "import steps\nsteps.step(steps.pa.table({'"+d.one("id", "di")+"': [1]})).select(steps.KEPT)\n")
	case "schemas.py":
		return head + "from base import Key\nclass " + d.one("S", "S", "T") + "(TableSchema):\n    id: " + d.one("Key", d.annotation(), "(") + "\n"
	}
	return head + "from schemas import S\nfrom base import KEPT\nfrom steps import step\n@model()\ndef " + d.one("p", "q") + `(t: Annotated[pa.Table, Model("` + d.table() + `"` +
		d.one("", ", projection_schema=S", `, filter="id > 0"`) + ")])" + d.one("", " -> Annotated[pa.Table, S]") +
		":\n    return " + d.one("t", "t.select(KEPT)", "unknown(t)", "step(t)") + "\n"
}

func (d dice) test() string {
	row := func() string { return d.one("[]", "[{id: 1}]", "[{id: x}]", "[{more: 2}]") }
	return "tests: [{model: " + d.table() + ", given: {" + d.table() + ": " + row() + "}, expect: " + row() + d.one("}]", "}]", ", tags: []}]", "")
}

func (d dice) edit() map[string]*string {
	changes := map[string]*string{}
	for range 1 + d.IntN(2) {
		switch path := d.one("a.sql", "b.sql", "c.sql", "sub/a.sql", "a.sql", "b.sql", "base.py", "schemas.py", "models.py", "models.py", "steps.py", "main.py"); {
		case d.IntN(12) == 0:
			changes[path] = nil
		case strings.HasSuffix(path, ".py"):
			changes[path] = new(d.python(path))
		default:
			changes[path] = new(d.query())
		}
	}
	return changes
}

// everything is all that a snapshot says, with nil and empty lists alike.
func everything(s *Snapshot) string {
	plan, err := s.Plan()
	said := []any{s.Diagnostics(), s.Summary(), plan, fmt.Sprint(err)}
	for c := range s.AllModels() {
		if d, ok := s.Infer(c.Table); ok {
			said = append(said, c.View.Facts, c.View.Excused, d.Columns)
		}
	}
	data, _ := json.MarshalIndent(said, "", " ")
	return strings.ReplaceAll(string(data), "[]", "null")
}

func TestEditsGiveWhatAFreshCheckGives(t *testing.T) {
	seeds, err := strconv.Atoi(os.Getenv("LAKEPACT_TEST_SEEDS"))
	if err != nil {
		seeds = 6
	}
	rules := map[string]bool{}
	for seed := range uint64(seeds) {
		d, texts := dice{rand.New(rand.NewPCG(seed, 1))}, map[string]string{}
		tests := dice{rand.New(rand.NewPCG(seed, 2))}
		plain := testSetup("parameters:\n  floor: {type: int, default: 1}\n")
		cached := plain
		cached.Cache = &memoryCache{}
		edited := mustCheck(t, []Setup{plain, cached}[seed%2], nil)
		for step := range 60 {
			changes := d.edit()
			switch path := tests.one("a.test.yml", "b.test.yml"); tests.IntN(8) {
			case 0:
				changes[path] = nil
			case 1:
				changes = map[string]*string{path: new(tests.test())}
			case 2:
				changes[path] = new(tests.test())
			}
			for path, text := range changes {
				delete(texts, path)
				if text != nil {
					texts[path] = *text
				}
			}
			if edited, err = edited.Edit(t.Context(), changes); err != nil {
				t.Fatal(err)
			}
			fresh := mustCheck(t, plain, texts)
			for name, got := range map[string]*Snapshot{"edited": edited, "cached": mustCheck(t, cached, texts)} {
				if got, want := everything(got), everything(fresh); got != want {
					t.Fatalf("seed %d, step %d: the %s check differs from a fresh one\n%s\nfiles: %q", seed, step, name, firstDifference(got, want), texts)
				}
			}
			for _, found := range fresh.Diagnostics() {
				rules[string(found.Rule)] = true
			}
		}
	}
	if len(rules) < 12 {
		t.Errorf("the edits met only these rules: %v", rules)
	}
}

func firstDifference(got, want string) string {
	i := 0
	for i < min(len(got), len(want)) && got[i] == want[i] {
		i++
	}
	around := func(text string) string { return text[max(0, i-300):min(len(text), i+300)] }
	return "got:\n" + around(got) + "\nwant:\n" + around(want)
}

// countingEngine counts the texts that reach DuckDB.
type countingEngine struct {
	duck.Engine
	parsed, bound atomic.Int64
}

func (e *countingEngine) asked() int64 { return e.parsed.Load() + e.bound.Load() }

func (e *countingEngine) Parse(ctx context.Context, texts []string) ([]string, error) {
	e.parsed.Add(int64(len(texts)))
	return e.Engine.Parse(ctx, texts)
}

func (e *countingEngine) Bind(ctx context.Context, queries []duck.Query) ([]duck.Bound, error) {
	e.bound.Add(int64(len(queries)))
	return e.Engine.Bind(ctx, queries)
}

func TestAnEditRechecksOnlyWhatItTouches(t *testing.T) {
	const declared = "-- lakepact: column id: Int64\n"
	// The typer declines a query with this clause, so the binder sees each one that is followed.
	const rare = " LIMIT 1 + 1"
	texts := map[string]string{"a.sql": declared + "SELECT id FROM orders", "b.sql": "SELECT id FROM a", "c.sql": "SELECT id FROM b", "d.sql": "SELECT 1"}
	for path := range texts {
		texts[path] += rare
	}
	engine := &countingEngine{Engine: testEngine}
	setup := testSetup("")
	setup.Engine, setup.Cache = engine, &memoryCache{}
	s := mustCheck(t, setup, texts)
	for _, c := range []struct {
		path, text string
		bound      int
	}{
		{"a.sql", declared + "SELECT id + 1 AS id FROM orders", 1},
		{"b.sql", "\n\nSELECT id FROM a", 1},
		{"b.sql", "SELECT id::VARCHAR AS id FROM a", 2},
		{"e.sql", "SELECT 2", 1},
	} {
		engine.bound.Store(0)
		next, err := s.Edit(t.Context(), map[string]*string{c.path: new(c.text + rare)})
		if err != nil || engine.bound.Load() != int64(c.bound) || next.Model("d") != s.Model("d") {
			t.Errorf("%s = %q bound %d queries, want %d; d kept: %v; %v", c.path, c.text, engine.bound.Load(), c.bound, next.Model("d") == s.Model("d"), err)
		}
	}
	engine.bound.Store(0)
	mustCheck(t, setup, maps.Clone(texts))
	if engine.asked() != 0 {
		t.Errorf("a cached check asked DuckDB about %d texts", engine.asked())
	}
}

func TestAnEditStopsAtAnOutputThatComesOutTheSame(t *testing.T) {
	s := mustCheck(t, testSetup(""), map[string]string{"a.sql": "SELECT id FROM orders", "b.sql": "SELECT id FROM a", "c.sql": "SELECT id FROM b"})
	for text, reaches := range map[string]bool{"SELECT id, status FROM orders": false, "SELECT total AS id FROM orders": true} {
		next, err := s.Edit(t.Context(), map[string]*string{"a.sql": &text})
		if err != nil || next.Model("b") == s.Model("b") || (next.Model("c") != s.Model("c")) != reaches {
			t.Errorf("%s: want c checked again: %t; %v", text, reaches, err)
		}
	}
}

func TestAnEditToASchemaFollowsNoQueryAgain(t *testing.T) {
	const schema = "import lakepact as lp\nclass Row(lp.TableSchema):\n    id: lp.Int64\n"
	engine := &countingEngine{Engine: testEngine}
	setup := testSetup("")
	setup.Engine = engine
	s := mustCheck(t, setup, map[string]string{"schemas.py": schema, "a.sql": "-- lakepact: output_schema = Row\nSELECT id FROM orders LIMIT 1 + 1"})
	cold := engine.bound.Swap(0)
	next, err := s.Edit(t.Context(), map[string]*string{"schemas.py": new(schema + "    name: lp.String\n")})
	if err != nil || cold == 0 || engine.bound.Load() != 0 || len(next.Diagnostics()) != 1 {
		t.Errorf("%d queries were bound, and then %d; %v %v", cold, engine.bound.Load(), next.Diagnostics(), err)
	}
}

func TestCachedCheckNeedsNoEngine(t *testing.T) {
	texts := map[string]string{"rare.sql": "SELECT jaccard(status, coupon) AS j FROM orders", "declined.sql": "SELECT COLUMNS('id') FROM orders", "wrong.sql": "SELECT di FROM orders"}
	engine := &countingEngine{Engine: testEngine}
	setup := testSetup("")
	setup.Engine, setup.Cache = engine, &memoryCache{}
	mustCheck(t, setup, texts)
	cold := engine.bound.Swap(0)
	mustCheck(t, setup, maps.Clone(texts))
	if cold < 3 || engine.asked() != 0 {
		t.Errorf("a cold check bound %d texts, and a cached one asked DuckDB about %d", cold, engine.asked())
	}
}

func TestEverydayQueriesNeedNoEngine(t *testing.T) {
	engine := &countingEngine{Engine: testEngine}
	setup := testSetup("parameters: {least: 5}")
	setup.Engine = engine
	s := mustCheck(t, setup, map[string]string{
		"a.sql": "SELECT id + 1 AS id, upper(status) AS status, total * 2 AS total, placed::DATE AS day FROM orders WHERE id > $least AND status IN ('a', 'b')",
		"b.sql": "SELECT day, count(*) AS n, sum(total) AS total, rank() OVER (ORDER BY day) AS place FROM a LEFT JOIN other.rates ON total < rate GROUP BY day",
	})
	if engine.asked() != 0 || len(s.Diagnostics()) > 0 {
		t.Errorf("DuckDB was asked about %d texts, and the check found %v", engine.asked(), s.Diagnostics())
	}
}

func TestCancelledEditLeavesTheSnapshot(t *testing.T) {
	s := mustCheck(t, testSetup(""), map[string]string{"a.sql": "SELECT id FROM orders"})
	before := everything(s)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := s.Edit(ctx, map[string]*string{"a.sql": new("SELECT di FROM orders"), "b.py": new("")}); err == nil || everything(s) != before {
		t.Errorf("a cancelled edit gave %v, or changed its snapshot", err)
	}
}
