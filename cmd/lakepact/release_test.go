package main

import (
	"encoding"
	"encoding/json"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/lakepact/lakepact/internal/app"
)

// results has what each command prints under --format json.
var results = map[string]any{
	"branch create": app.RefResult{}, "branch list": app.RefsResult{}, "check": app.CheckResult{}, "checkout": app.CheckoutResult{},
	"describe": app.DescribeResult{}, "diff": app.DiffResult{}, "gc": app.CollectResult{}, "import": app.ImportResult{},
	"init": app.InitResult{}, "lineage": app.LineageResult{}, "lock": app.LockResult{}, "log": app.HistoryResult{},
	"merge": app.MoveResult{}, "query": app.QueryResult{}, "rules": app.RulesResult{}, "run": app.RunResult{},
	"runs": app.RunsResult{}, "search": app.SearchResult{}, "serve": app.ServeResult{}, "status": app.StatusResult{},
	"tables": app.TablesResult{}, "validate": app.ValidateResult{}, "verify": app.VerifyResult{},
}

func TestReleasedJSONKeysStay(t *testing.T) {
	var keys []string
	for command, result := range results {
		keys = append(keys, jsonKeys(command+" ", reflect.TypeOf(result), nil)...)
	}
	holdsRelease(t, "json-keys.txt", keys)
}

func TestReleasedFlagsStay(t *testing.T) {
	var lines []string
	var visit func(*cobra.Command)
	visit = func(command *cobra.Command) {
		path := command.CommandPath()
		lines = append(lines, path)
		for _, alias := range command.Aliases {
			lines = append(lines, path+" as "+alias)
		}
		note := func(flag *pflag.Flag) {
			lines = append(lines, path+" --"+flag.Name)
			if flag.Shorthand != "" {
				lines = append(lines, path+" -"+flag.Shorthand+" for --"+flag.Name)
			}
		}
		command.LocalFlags().VisitAll(note)
		command.InheritedFlags().VisitAll(note)
		for _, inner := range command.Commands() {
			visit(inner)
		}
	}
	visit(rootCommand())
	holdsRelease(t, "flags.txt", lines)
}

// holdsRelease fails for each of the release's lines that today's lack.
func holdsRelease(t *testing.T, name string, today []string) {
	path := "../../testdata/release/" + name
	slices.Sort(today)
	if os.Getenv("LAKEPACT_PIN_RELEASE") != "" {
		if err := os.WriteFile(path, []byte(strings.Join(slices.Compact(today), "\n")+"\n"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	released, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(released)) {
		if _, kept := slices.BinarySearch(today, strings.TrimSpace(line)); !kept {
			t.Errorf("the release has %q, which is gone", strings.TrimSpace(line))
		}
	}
}

// jsonKeys lists each key's path with its kind of value, and again with "always" if it is never left out.
func jsonKeys(path string, t reflect.Type, within []reflect.Type) []string {
	pointer := reflect.PointerTo(t)
	switch {
	case t.Kind() == reflect.Pointer:
		return jsonKeys(path, t.Elem(), within)
	case pointer.Implements(reflect.TypeFor[json.Marshaler]()), t.Kind() == reflect.Interface, slices.Contains(within, t):
		return []string{path}
	case pointer.Implements(reflect.TypeFor[encoding.TextMarshaler]()), t.Kind() == reflect.String:
		return []string{path + " string"}
	case t.Kind() == reflect.Bool:
		return []string{path + " boolean"}
	case t.Kind() == reflect.Slice:
		return jsonKeys(path+"[]", t.Elem(), within)
	case t.Kind() == reflect.Map:
		return jsonKeys(path+".*", t.Elem(), within)
	case t.Kind() != reflect.Struct:
		return []string{path + " number"}
	}
	var keys []string
	within = append(slices.Clip(within), t)
	for field := range t.Fields() {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		switch {
		case field.Anonymous && name == "":
			keys = append(keys, jsonKeys(path, field.Type, within)...)
		case name != "-" && field.IsExported():
			keys = append(keys, jsonKeys(path+"."+name, field.Type, within)...)
			if !strings.Contains(options, "omit") {
				keys = append(keys, path+"."+name+" always")
			}
		}
	}
	return keys
}
