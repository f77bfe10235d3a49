package ide_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/lakepact/lakepact/internal/analyzer/ide"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/workspace"
)

// TestMarkers runs each fixture in testdata, once with LF and once with CRLF and a byte order mark.
// A marker labels a span of a file, as in «first,second|the text». The lines above the files are
// commands, whose first argument is a label.
func TestMarkers(t *testing.T) {
	files, _ := filepath.Glob("testdata/*.txtar")
	if len(files) == 0 {
		t.Fatal("there are no fixtures")
	}
	for _, file := range files {
		name := strings.TrimSuffix(filepath.Base(file), ".txtar")
		t.Run(name+"/lf", func(t *testing.T) { runFixture(t, file, "", "\n") })
		t.Run(name+"/crlf", func(t *testing.T) { runFixture(t, file, diag.BOM, "\r\n") })
	}
}

// An expected text must occur in the result, unless it starts with "!", when it must not.
var commands = map[string]func(s *scenario, at diag.Location, args []string){
	"hover":      (*scenario).hover,      // LABEL TEXT…
	"definition": (*scenario).definition, // LABEL TARGETS
	"references": (*scenario).references, // LABEL TARGETS
	"complete":   (*scenario).complete,   // LABEL TYPED ITEM…; TYPED replaces the span, and has the cursor at ‸
	"accept":     (*scenario).accept,     // LABEL TYPED ITEM TEXT
	"first":      (*scenario).first,      // LABEL TYPED ITEM…; the list starts with these
	"signature":  (*scenario).signature,  // LABEL TYPED TEXT…; the active parameter is between ‹ and ›
	"rename":     (*scenario).rename,     // LABEL NAME TARGETS TEXT…
	"refuse":     (*scenario).refuse,     // LABEL NAME TEXT…
	"model":      (*scenario).model,      // LABEL NAME HAS-A-CONTRACT
	"contract":   (*scenario).contract,   // LABEL TEXT…; the model's contract is written
	"hints":      (*scenario).hints,      // LABEL TEXT…; the hints are written into the file
	"symbols":    (*scenario).symbols,    // LABEL OUTLINE
	"search":     (*scenario).search,     // LABEL QUERY; the first match is at the label
}

type scenario struct {
	ide.Workspace
	t       *testing.T
	loaded  *workspace.Workspace
	texts   map[string]string
	markers map[string][]diag.Location
	line    string
}

var (
	markerSyntax = regexp.MustCompile(`«([^|»]*)\|([^»]*)»`)
	argument     = regexp.MustCompile("`([^`]*)`|(\\S+)")
)

func runFixture(t *testing.T, file, bom, newline string) {
	t.Parallel()
	archive, err := txtar.ParseFile(file)
	if err != nil {
		t.Fatal(err)
	}
	root := t.TempDir()
	s := &scenario{t: t, texts: map[string]string{}, markers: map[string][]diag.Location{}}
	for _, f := range archive.Files {
		s.save(filepath.Join(root, f.Name), bom+strings.ReplaceAll(string(f.Data), "\n", newline))
	}
	if s.loaded, err = workspace.Open(t.Context(), []string{root}, workspace.Options{Offline: true, NoCache: true}); err != nil {
		t.Fatal(err)
	}
	defer s.loaded.Close()
	s.Workspace = s.edited(nil)
	for _, d := range s.Projects[0].Diagnostics() {
		if d.Severity != diag.Info && !slices.Contains(s.markers["!"+string(d.Rule)], s.Projects[0].Absolute(d.Location)) {
			t.Errorf("no marker labelled !%s expects %+v", d.Rule, d)
		}
	}
	for line := range strings.Lines(string(archive.Comment)) {
		var args []string
		for _, m := range argument.FindAllStringSubmatch(line, -1) {
			args = append(args, strings.ReplaceAll(m[1]+m[2], `\n`, "\n"))
		}
		if len(args) == 0 || args[0] == "#" {
			continue
		}
		s.line = strings.TrimSpace(line)
		if commands[args[0]] == nil || len(s.markers[args[1]]) == 0 {
			t.Fatalf("%s: no such command or label", s.line)
		}
		commands[args[0]](s, s.markers[args[1]][0], args[2:])
	}
}

// save writes a file without its markers, and notes where they were.
func (s *scenario) save(path, text string) {
	for m := markerSyntax.FindStringSubmatchIndex(text); m != nil; m = markerSyntax.FindStringSubmatchIndex(text) {
		for label := range strings.SplitSeq(text[m[2]:m[3]], ",") {
			s.markers[label] = append(s.markers[label], diag.Location{File: path, Span: diag.Span{Start: m[0], End: m[0] + m[5] - m[4]}})
		}
		text = text[:m[0]] + text[m[4]:m[5]] + text[m[1]:]
	}
	s.texts[path] = text
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		s.t.Fatal(err)
	}
}

// edited gives the project with some texts replaced.
func (s *scenario) edited(texts map[string]*string) ide.Workspace {
	next, err := s.loaded.Edit(s.t.Context(), texts)
	if err != nil {
		s.t.Fatal(err)
	}
	p := next.Projects[0]
	return ide.Workspace{Projects: []*ide.Project{{Root: p.Root, Ref: p.Ref, Snapshot: p.Snapshot}}}
}

// applied gives the project after some edits, and the files that they change, joined.
func (s *scenario) applied(edits []diag.Edit) (after ide.Workspace, joined string) {
	byFile, texts := map[string][]diag.Edit{}, map[string]*string{}
	for _, edit := range edits {
		byFile[edit.File] = append(byFile[edit.File], edit)
	}
	for path, list := range byFile {
		texts[path] = new(diag.Apply(s.texts[path], list))
		joined += *texts[path]
	}
	return s.edited(texts), joined
}

func (s *scenario) failf(format string, args ...any) {
	s.t.Errorf("%s\n\t%s", s.line, fmt.Sprintf(format, args...))
}

func (s *scenario) expect(got string, wants []string) {
	got = strings.ReplaceAll(got, "\r\n", "\n")
	for _, want := range wants {
		if text, absent := strings.CutPrefix(want, "!"); strings.Contains(got, text) == absent {
			s.failf("want %q, got:\n%s", want, got)
		}
	}
}

func (s *scenario) expectNoErrors(after ide.Workspace) {
	for _, d := range after.Projects[0].Diagnostics() {
		if d.Severity == diag.Error {
			s.failf("it leaves %+v", d)
		}
	}
}

// expectPlaces takes the start of a file to be the same before and after a byte order mark.
func (s *scenario) expectPlaces(got []diag.Location, label string) {
	show := func(places []diag.Location) (shown []string) {
		for _, at := range places {
			if s.texts[at.File][:at.End] == diag.BOM {
				at.Span = diag.Span{}
			}
			shown = append(shown, fmt.Sprint(filepath.Base(at.File), at.Span))
		}
		slices.Sort(shown)
		return shown
	}
	if have, want := show(got), show(s.markers[label]); !slices.Equal(have, want) {
		s.failf("got  %v\n\twant %v", have, want)
	}
}

func (s *scenario) hover(at diag.Location, wants []string) {
	text, span := s.Hover(s.t.Context(), at.File, at.Start)
	if (text == "") != (len(wants) == 0) || text != "" && span != at.Span {
		s.failf("got %q at %v, and the marker is at %v", text, span, at.Span)
	}
	s.expect(text, wants)
}

func (s *scenario) definition(at diag.Location, args []string) {
	s.expectPlaces(s.Definition(s.t.Context(), at.File, at.Start), args[0])
}

func (s *scenario) references(at diag.Location, args []string) {
	s.expectPlaces(s.References(s.t.Context(), at.File, at.Start, true), args[0])
}

// tryRename makes a rename, and compares the project before and after it.
func (s *scenario) tryRename(at diag.Location, name string) (*ide.Change, error) {
	change, err := s.Rename(s.t.Context(), ide.RenameRequest{File: at.File, Offset: at.Start, To: name})
	if err != nil {
		return nil, err
	}
	if change == nil {
		s.t.Fatalf("%s: there is no name there", s.line)
	}
	after, _ := s.applied(change.Edits)
	return change, change.Compare(s.t.Context(), after)
}

func (s *scenario) rename(at diag.Location, args []string) {
	if _, span := s.NameAt(s.t.Context(), at.File, at.Start); span != at.Span {
		s.failf("the name is at %v, want %v", span, at.Span)
	}
	change, err := s.tryRename(at, args[0])
	if err != nil {
		s.failf("refused: %v", err)
		return
	}
	var places []diag.Location
	for _, edit := range change.Edits {
		places = append(places, edit.Location)
	}
	s.expectPlaces(places, args[1])
	after, text := s.applied(change.Edits)
	s.expect(text, args[2:])
	s.expectNoErrors(after)
}

func (s *scenario) refuse(at diag.Location, args []string) {
	if change, err := s.tryRename(at, args[0]); err == nil {
		s.failf("got %+v", change.Edits)
	} else {
		s.expect(err.Error(), args[1:])
	}
}

func (s *scenario) model(at diag.Location, args []string) {
	if name, contracted := s.ModelAt(at.File, at.Start); name != args[0] || fmt.Sprint(contracted) != args[1] {
		s.failf("got %q, %v", name, contracted)
	}
}

func (s *scenario) contract(at diag.Location, wants []string) {
	p := s.ProjectOf(at.File)
	name, _ := s.ModelAt(at.File, at.Start)
	fix, err := p.WriteContract(name)
	if err != nil {
		s.failf("refused: %v", err)
		return
	}
	for i := range fix.Edits {
		fix.Edits[i].Location = p.Absolute(fix.Edits[i].Location)
	}
	after, text := s.applied(fix.Edits)
	s.expect(text, wants)
	s.expectNoErrors(after)
}

func (s *scenario) hints(at diag.Location, wants []string) {
	var edits []diag.Edit
	for _, hint := range s.Hints(s.t.Context(), at.File, diag.Span{End: len(s.texts[at.File])}) {
		edits = append(edits, diag.Edit{Location: diag.Location{Span: diag.Span{Start: hint.Offset, End: hint.Offset}}, Text: "‹" + hint.Label + "›"})
	}
	s.expect(diag.Apply(s.texts[at.File], edits), wants)
}

// outline writes symbols as "a(b c) d".
func outline(symbols []ide.Symbol) string {
	var names []string
	for _, symbol := range symbols {
		names = append(names, strings.TrimSuffix(symbol.Name+"("+outline(symbol.Columns)+")", "()"))
	}
	return strings.Join(names, " ")
}

func (s *scenario) symbols(at diag.Location, args []string) {
	if got := outline(s.Symbols(at.File)); got != args[0] {
		s.failf("got %s", got)
	}
}

func (s *scenario) search(at diag.Location, args []string) {
	if found := s.Search(s.t.Context(), args[0]); len(found) == 0 || found[0].At != at {
		s.failf("got %+v", found)
	}
}
