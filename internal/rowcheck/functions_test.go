package rowcheck

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/parsers/sql"
)

var update = flag.Bool("update", false, "write refused.txt from the engine's catalog")

// ofTheSession matches what DuckDB calls consistent, though it reads the session, the build or the plan, or draws lots.
var ofTheSession = regexp.MustCompile(`^(__|current_|pg_|has_|inet_(client|server)|json_(de)?serialize_|(col|obj|shobj)_description$)|^(` +
	`alias|getenv|getvariable|get_block_size|in_search_path|index_key|reservoir_quantile|session_user|stats|txid_current|user|vector_type|version)$`)

func TestRefusedFunctionsAreTheEngines(t *testing.T) {
	db, err := duck.Open(nil)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	conn, err := db.Connect()
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	functions, err := conn.Strings(`SELECT DISTINCT lower(function_name), function_type, stability, macro_definition FROM duckdb_functions()
		WHERE function_type <> 'pragma' ORDER BY ALL`)
	if err != nil {
		t.Fatal(err)
	}
	// The binder knows these without its catalog.
	table := map[string]string{"unnest": makesRows, "unlist": makesRows, "grouping": aggregate, "grouping_id": aggregate}
	isScalar := map[string]bool{}
	for _, f := range functions {
		isScalar[f[0]] = isScalar[f[0]] || f[1] == "scalar" || f[1] == "macro"
	}
	for _, f := range functions {
		switch name, kind, stability := f[0], f[1], f[2]; {
		case ofTheSession.MatchString(name), kind == "scalar" && stability != "CONSISTENT", sql.VolatilityOf(name+"()") != sql.Steady:
			table[name] = changes
		case kind == "aggregate" || kind == "window":
			table[name] = aggregate
		case !isScalar[name] && table[name] == "":
			table[name] = makesRows
		}
	}
	for known := 0; known != len(table); {
		known = len(table)
		for _, f := range functions {
			if f[1] != "macro" || table[f[0]] != "" {
				continue
			}
			if why := whyBodyIsRefused(t, f[3], table); why != "" {
				table[f[0]] = why
			}
		}
	}
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(table)) {
		fmt.Fprintln(&text, name, table[name])
	}
	if *update {
		if err := os.WriteFile("refused.txt", []byte(text.String()), 0o600); err != nil {
			t.Fatal(err)
		}
	} else if text.String() != refusedText {
		t.Error("refused.txt is stale; run this test with -update, and read the engine's new functions for any that ofTheSession lacks")
	}
}

func whyBodyIsRefused(t *testing.T, body string, table map[string]string) (why string) {
	tree := sql.Parse("SELECT "+body, sql.DuckDB)
	if len(tree.Errors) > 0 && strings.Contains(body, "(") {
		t.Errorf("the macro %s calls something, and does not parse", body)
	}
	tree.Inspect(func(node any) {
		switch e, _ := node.(*sql.Expr); {
		case e == nil || why != "":
		case e.Class == sql.Subquery:
			why = makesRows
		case e.Class == sql.Window:
			why = aggregate
		case e.Class == sql.Column && slices.Contains(bareCalls, sql.Fold(e.Path[0].Text)):
			why = changes
		case e.Class == sql.Function:
			call := *e
			call.Path = nil // In a macro, that is a schema.
			why = whyRefused(&call, table)
		}
	})
	return why
}
