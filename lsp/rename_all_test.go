package lsp

import (
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/lakepact/lakepact/internal/app"
	"github.com/lakepact/lakepact/internal/lsptest"
	"github.com/lakepact/lakepact/internal/testpython"
)

var (
	anyWord = regexp.MustCompile(`[\pL_][\pL\pN_]*`)
	// givenName finds an alias or a CTE. The shop writes types in capitals.
	givenName = regexp.MustCompile(`\b(?:AS|as) ([a-z_]+)|([a-z_]+) AS \(`)
	// renamed starts each new name, which so sorts in another place.
	renamed = regexp.MustCompile(`^z\d+_`)
)

// TestRenameEveryName renames each name of a realistic project, runs the project and compares all its rows.
// Renames that touch different words share a run.
func TestRenameEveryName(t *testing.T) {
	python := testpython.Path(t)
	t.Parallel()
	files := shopFiles(t)
	s := &scenario{editor: start(t, files)}
	s.Initialize(nil)

	all := everyRename{scenario: s, given: sourceNames(files), met: map[lsptest.Location]bool{}}
	for _, path := range slices.Sorted(maps.Keys(files)) {
		if !strings.HasPrefix(path, "data/") {
			all.inFile(path)
		}
	}
	slices.Sort(all.ofSources)
	t.Logf("%d names are renamed in %d runs, and %d refused. These are a source's: %s", all.accepted, len(all.batches), len(all.refused), slices.Compact(all.ofSources))
	if total := all.accepted + len(all.refused); total < 150 || all.accepted*100 < total*95 {
		t.Errorf("%d of %d names are renamed", all.accepted, total)
	}
	t.Log(strings.Join(all.refused, "\n"))

	want := runAll(t, files, python)
	for i, batch := range all.batches {
		changed := maps.Clone(files)
		for uri, edits := range batch {
			changed[s.Path(uri)] = s.apply(files[s.Path(uri)], edits...)
		}
		got := runAll(t, changed, python)
		if len(got) != len(want) {
			t.Errorf("run %d gives the tables %v", i, slices.Sorted(maps.Keys(got)))
		}
		for name, table := range want {
			if !slices.Equal(got[name].names, table.names) || !slices.Equal(got[name].rows, table.rows) {
				t.Errorf("run %d: %s is %v, want %v", i, name, got[name], table)
			}
		}
	}
}

func shopFiles(t *testing.T) map[string]string {
	more, err := txtar.ParseFile("testdata/shop-more.txt")
	if err != nil {
		t.Fatal(err)
	}
	files, shop := map[string]string{}, os.DirFS("../internal/analyzer/ide/testdata/shop")
	for _, f := range more.Files {
		files[f.Name] = string(f.Data)
	}
	err = fs.WalkDir(shop, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.HasPrefix(path, ".") {
			return err
		}
		text, err := fs.ReadFile(shop, path)
		files[path] = string(text)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

// sourceNames has the names of the tables that are loaded from files, and the words in their first lines.
func sourceNames(files map[string]string) map[string]bool {
	names := map[string]bool{}
	for path, text := range files {
		if name, isData := strings.CutPrefix(path, "data/"); isData {
			name = strings.TrimSuffix(name, filepath.Ext(name))
			header, _, _ := strings.Cut(text, "\n")
			for _, word := range append(anyWord.FindAllString(header, -1), name, "raw_"+name) {
				names[word] = true
			}
		}
	}
	return names
}

type everyRename struct {
	*scenario
	given map[string]bool
	// met has the places of the names that have been tried.
	met                map[lsptest.Location]bool
	accepted           int
	refused, ofSources []string
	batches            []map[string][]textEdit
}

func (r *everyRename) inFile(path string) {
	text, mustBeNames := r.texts[path], map[int]bool{}
	for _, m := range givenName.FindAllStringSubmatchIndex(text, -1) {
		mustBeNames[max(m[2], m[4])] = strings.HasSuffix(path, ".sql")
	}
	for _, word := range anyWord.FindAllStringIndex(text, -1) {
		at := marker{path, word[0], word[1]}
		place := lsptest.Location{URI: r.URI(path), Range: r.span(at)}
		if r.met[place] {
			continue
		}
		var prepared struct{ Range lsptest.Range }
		r.Call("textDocument/prepareRename", r.cursor(at), &prepared)
		if prepared.Range == place.Range {
			r.try(at)
		} else if mustBeNames[at.start] {
			r.t.Errorf("%s in %s is not taken for a name", text[at.start:at.end], path)
		}
	}
}

func (r *everyRename) try(at marker) {
	name := r.texts[at.path][at.start:at.end]
	to := fmt.Sprintf("z%d_%s", r.accepted, name)
	answer := r.askRename(at, to)
	if answer.Error != nil {
		r.noteRefusal(at, name, answer.Error.Message)
		return
	}
	var edit workspaceEdit
	if err := json.Unmarshal(answer.Result, &edit); err != nil || len(edit.Changes) == 0 {
		r.t.Fatalf("%s in %s: got %s", name, at.path, answer.Result)
	}
	r.accepted++
	for uri, edits := range edit.Changes {
		for _, one := range edits {
			// A word that gets an alias is still the input's name, which has its own turn.
			r.met[lsptest.Location{URI: uri, Range: one.Range}] = one.NewText == to
		}
	}
	r.addToBatch(edit.Changes)
}

func (r *everyRename) noteRefusal(at marker, name, why string) {
	var places []lsptest.Location
	params := r.cursor(at)
	params["context"] = object{"includeDeclaration": true}
	r.Call("textDocument/references", params, &places)
	isOfSource := r.given[name] && (strings.Contains(why, "no model here makes") || strings.Contains(why, "struct"))
	if isOfSource {
		r.ofSources = append(r.ofSources, at.path+":"+name)
	} else {
		r.refused = append(r.refused, at.path+": "+why)
	}
	// The references of a source's column include those of the models that could rename it.
	for _, place := range places {
		r.met[place] = r.met[place] || !isOfSource
	}
}

func (r *everyRename) addToBatch(changes map[string][]textEdit) {
	isFree := func(batch map[string][]textEdit) bool {
		for uri, edits := range changes {
			for _, edit := range edits {
				if slices.ContainsFunc(batch[uri], func(other textEdit) bool { return other.Range.Start == edit.Range.Start }) {
					return false
				}
			}
		}
		return true
	}
	i := slices.IndexFunc(r.batches, isFree)
	if i < 0 {
		i, r.batches = len(r.batches), append(r.batches, map[string][]textEdit{})
	}
	for uri, edits := range changes {
		r.batches[i][uri] = append(r.batches[i][uri], edits...)
	}
}

// runAll runs a project in a new folder, and gives each table under the names that it first had.
func runAll(t *testing.T, files map[string]string, python string) map[string]result {
	t.Helper()
	e := &editor{Client: &lsptest.Client{Root: t.TempDir()}, t: t, texts: map[string]string{}}
	for path, text := range files {
		e.save(path, text)
	}
	env := app.Env{Dir: e.Root, Log: io.Discard}
	var request app.RunRequest
	request.Python = python
	run, err := env.Run(t.Context(), request)
	if err != nil || !run.Succeeded() {
		t.Fatalf("the run failed: %v %+v", err, run)
	}
	var models []string
	for _, step := range run.Steps {
		if step.Kind == "model" {
			models = append(models, step.Model)
		}
	}
	results := map[string]result{}
	for name, table := range readTables(t, env, models) {
		one := table.result(t)
		one.names = each(one.names, func(name string) string { return renamed.ReplaceAllString(name, "") })
		results[renamed.ReplaceAllString(name[strings.IndexByte(name, '.')+1:], "")] = one
	}
	if len(results) < 25 {
		t.Fatalf("only %d tables are compared", len(results))
	}
	return results
}
