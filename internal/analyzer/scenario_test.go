package analyzer

import (
	"fmt"
	"maps"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/internal/testfile"
	"github.com/lakepact/lakepact/parsers"
)

var testEngine = duck.NewBinder()

// shopLake has orders, in which only coupon holds nulls, and two tables with awkward names.
func shopLake() *givenLake {
	lake := givenLake{}
	add := func(name string, nulls map[string]int64, columns ...any) {
		var c contract.Contract
		for pair := range slices.Chunk(columns, 2) {
			c.Columns = append(c.Columns, contract.Column{Name: pair[0].(string), Type: contract.Of(pair[1].(contract.Kind)), Nullable: true})
			nulls[pair[0].(string)] += 0
		}
		lake[strings.ToLower(name)] = pipeline.SourceTable(name, pipeline.FromImport, c, nulls, 4)
	}
	add("public.orders", map[string]int64{"coupon": 3},
		"id", contract.Int64, "status", contract.String, "total", contract.Float64, "placed", contract.TimestampMicro, "coupon", contract.String)
	add("public.Birds", map[string]int64{}, "Body Mass (g)", contract.Int64, "class", contract.String)
	add("other.rates", map[string]int64{}, "rate", contract.Float64)
	return &lake
}

func testSetup(config string) Setup {
	return Setup{Project: parsers.ParseProject("lakepact.yml", config), ProjectText: config, Lake: shopLake(), Engine: testEngine}
}

func mustCheck(t *testing.T, setup Setup, texts map[string]string) *Snapshot {
	t.Helper()
	s, err := New(t.Context(), setup, texts)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

var expectation = regexp.MustCompile(`(?:--|#) want (\S+\[\S+\]) ?([^|\r\n]*)|\| want (\S+\[\S+\]) ?([^|\r\n]*)`)

// TestScenarios checks each project in testdata/scenarios. A comment "want
// level[rule] words" expects that diagnostic on its line, and any other fails.
// A file fixed/NAME is NAME after every diagnostic's first fix, and written/NAME
// is NAME after writing the contracts of the models listed in the file "write".
func TestScenarios(t *testing.T) {
	paths, _ := filepath.Glob("testdata/scenarios/*.txtar")
	if len(paths) == 0 {
		t.Fatal("no scenarios")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			archive, err := txtar.ParseFile(path)
			if err != nil {
				t.Fatal(err)
			}
			all, texts := map[string]string{}, map[string]string{}
			for _, file := range archive.Files {
				all[file.Name] = string(file.Data)
				if (IsSource(file.Name) || testfile.Is(file.Name)) && !strings.HasPrefix(file.Name, "fixed/") && !strings.HasPrefix(file.Name, "written/") {
					texts[file.Name] = string(file.Data)
				}
			}
			s := mustCheck(t, testSetup(all["lakepact.yml"]), texts)
			expectDiagnostics(t, s, append(slices.Collect(maps.Keys(texts)), "lakepact.yml"))
			lean := testSetup(all["lakepact.yml"])
			lean.FindingsOnly = true
			if other := mustCheck(t, lean, texts); !reflect.DeepEqual(other.Diagnostics(), s.Diagnostics()) || other.Summary() != s.Summary() {
				t.Errorf("with FindingsOnly, the check finds %v", other.Diagnostics())
			}
			expectTexts(t, all, "fixed/", apply(t, s, diag.Fixable(s.Diagnostics(), true)...))
			for name := range strings.FieldsSeq(all["write"]) {
				fix, err := s.WriteContract(name)
				if err != nil {
					t.Fatal(err)
				}
				s = apply(t, s, fix)
				expectDiagnostics(t, s, s.Paths())
			}
			expectTexts(t, all, "written/", s)
		})
	}
}

func expectDiagnostics(t *testing.T, s *Snapshot, paths []string) {
	t.Helper()
	var got []string
	for _, d := range s.Diagnostics() {
		text, _ := s.Text(d.File)
		line, _ := diag.NewLines(text).Position(d.Start, diag.Bytes)
		got = append(got, fmt.Sprintf("%s:%d: %s[%s] %s (%s)", d.File, line+1, d.Severity, d.Rule, d.Message, d.Help))
	}
	for _, path := range paths {
		text, _ := s.Text(path)
		for n, line := range strings.Split(text, "\n") {
			for _, m := range expectation.FindAllStringSubmatch(line, -1) {
				head, words := fmt.Sprintf("%s:%d: %s", path, n+1, m[1]+m[3]), strings.TrimSpace(m[2]+m[4])
				if i := slices.IndexFunc(got, func(d string) bool { return strings.HasPrefix(d, head) && strings.Contains(d, words) }); i >= 0 {
					got = slices.Delete(got, i, i+1)
				} else {
					t.Errorf("missing: %s %s", head, words)
				}
			}
		}
	}
	for _, d := range got {
		t.Errorf("unexpected: %s", d)
	}
}

func apply(t *testing.T, s *Snapshot, fixes ...diag.Fix) *Snapshot {
	t.Helper()
	edits := map[string][]diag.Edit{}
	for _, fix := range fixes {
		for _, edit := range fix.Edits {
			edits[edit.File] = append(edits[edit.File], edit)
		}
	}
	delete(edits, "lakepact.yml")
	changes := map[string]*string{}
	for path, list := range edits {
		text, _ := s.Text(path)
		changes[path] = new(diag.Apply(text, list))
	}
	s, err := s.Edit(t.Context(), changes)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

var wantComment = regexp.MustCompile(` *(--|#) want .*`)

func expectTexts(t *testing.T, all map[string]string, prefix string, s *Snapshot) {
	t.Helper()
	for name, want := range all {
		if path, ok := strings.CutPrefix(name, prefix); ok {
			if got, _ := s.Text(path); wantComment.ReplaceAllString(got, "") != want {
				t.Errorf("%s is\n%s\nwant\n%s", name, got, want)
			}
		}
	}
}

func TestHelpNamesABareNull(t *testing.T) {
	s := mustCheck(t, testSetup(""), map[string]string{
		"blank.sql":  "SELECT 1 AS id, NULL AS note",
		"mixed.sql":  "-- lakepact: column note: String | None\nSELECT note FROM blank UNION ALL SELECT id FROM orders",
		"sorted.sql": "SELECT note COLLATE nocase FROM blank",
		"other.sql":  "-- lakepact: column id: String\n-- lakepact: extra = allow\nSELECT id, note FROM blank",
	})
	hinted := map[string]bool{}
	for _, d := range s.Diagnostics() {
		hinted[d.File] = strings.Contains(d.Help, `"note" of "blank" is a bare NULL`)
	}
	if want := map[string]bool{"mixed.sql": true, "sorted.sql": true, "other.sql": false}; !maps.Equal(hinted, want) {
		t.Errorf("got %v in %v", hinted, s.Diagnostics())
	}
}

func TestUnknownColumnPointsAtItsTable(t *testing.T) {
	for _, from := range []string{"a", "a, orders"} {
		found := mustCheck(t, testSetup(""), map[string]string{"a.sql": "SELECT 1 AS n", "b.sql": "SELECT zz FROM " + from}).Diagnostics()
		if len(found) != 1 || len(found[0].Related) != 1 || found[0].Related[0].File != "a.sql" {
			t.Errorf("from %s: got %+v", from, found)
		}
	}
}
