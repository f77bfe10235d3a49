package lsp

import (
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/lsptest"
)

// TestMarkers runs each fixture in testdata. A marker labelled !rule expects that
// diagnostic, and any other error or warning fails the fixture. The lines above the
// files are commands, whose first argument is a label; see commands.
//
// Each fixture runs twice: with LF and UTF-16 positions, and with CRLF, a byte
// order mark and UTF-8 positions.
func TestMarkers(t *testing.T) {
	files, _ := filepath.Glob("testdata/*.txtar")
	for _, file := range files {
		name := strings.TrimSuffix(filepath.Base(file), ".txtar")
		t.Run(name+"/lf", func(t *testing.T) { runFixture(t, file, false) })
		t.Run(name+"/crlf", func(t *testing.T) { runFixture(t, file, true) })
	}
}

// An expected text must occur in the result, unless it starts with "!", when it must not.
var commands = map[string]func(s *scenario, at marker, args []string){
	"hover":      (*scenario).hover,      // LABEL TEXT…
	"definition": (*scenario).definition, // LABEL TARGETS
	"references": (*scenario).references, // LABEL TARGETS
	"highlights": (*scenario).highlights, // LABEL TARGETS
	"complete":   (*scenario).complete,   // LABEL TYPED ITEM…; TYPED replaces the span, and has the cursor at ‸
	"accept":     (*scenario).accept,     // LABEL TYPED ITEM TEXT
	"signature":  (*scenario).signature,  // LABEL TYPED TEXT…; the active parameter is between ‹ and ›
	"rename":     (*scenario).rename,     // LABEL NAME TARGETS TEXT…
	"refuse":     (*scenario).refuse,     // LABEL NAME TEXT…
	"action":     (*scenario).action,     // LABEL TITLE TEXT…
	"noaction":   (*scenario).noAction,   // LABEL TITLE
	"hints":      (*scenario).hints,      // LABEL TEXT…; the hints are written into the file
	"symbols":    (*scenario).symbols,    // LABEL OUTLINE
	"search":     (*scenario).search,     // LABEL QUERY; the first match is at the label
}

type scenario struct {
	*editor
	markers map[string][]marker
	line    string
}

var argument = regexp.MustCompile("`([^`]*)`|(\\S+)")

func runFixture(t *testing.T, file string, windows bool) {
	t.Parallel()
	respell, encodings := func(text string) string { return text }, []string{"utf-16"}
	if windows {
		respell, encodings = func(text string) string { return diag.BOM + strings.ReplaceAll(text, "\n", "\r\n") }, []string{"utf-8", "utf-16"}
	}
	script, texts, markers := readFixture(t, file, respell)
	s := &scenario{editor: start(t, texts), markers: markers, line: "diagnostics"}
	s.utf8 = windows
	s.Answers.Store("workspace/applyEdit", object{"applied": true})
	s.Initialize(object{"capabilities": object{
		"general":      object{"positionEncodings": encodings},
		"textDocument": object{"documentSymbol": object{"hierarchicalDocumentSymbolSupport": true}},
	}})
	for path, text := range texts {
		s.Open(path, text)
	}
	s.diagnostics()
	for line := range strings.Lines(script) {
		var args []string
		for _, m := range argument.FindAllStringSubmatch(line, -1) {
			args = append(args, strings.ReplaceAll(m[1]+m[2], `\n`, "\n"))
		}
		if len(args) == 0 || args[0] == "#" {
			continue
		}
		s.line = strings.TrimSpace(line)
		if commands[args[0]] == nil || len(markers[args[1]]) == 0 {
			t.Fatalf("%s: no such command or label", s.line)
		}
		commands[args[0]](s, markers[args[1]][0], args[2:])
	}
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

func (s *scenario) cursor(at marker) object {
	params := s.Document(at.path)
	params["position"] = s.position(s.texts[at.path], at.start)
	return params
}

func (s *scenario) span(at marker) lsptest.Range {
	return lsptest.Range{Start: s.position(s.texts[at.path], at.start), End: s.position(s.texts[at.path], at.end)}
}

func (s *scenario) samePlaces(got []lsptest.Location, label string) {
	var have, want []string
	for _, at := range got {
		have = append(have, fmt.Sprint(s.Path(at.URI), at.Range))
	}
	for _, at := range s.markers[label] {
		want = append(want, fmt.Sprint(at.path, s.span(at)))
	}
	slices.Sort(have)
	if !slices.Equal(have, slices.Sorted(slices.Values(want))) {
		s.failf("%s:\n\tgot  %v\n\twant %v", label, have, want)
	}
}

func (s *scenario) diagnostics() {
	s.sync()
	byRule := map[string][]lsptest.Location{}
	for label := range s.markers {
		if strings.HasPrefix(label, "!") {
			byRule[label] = nil
		}
	}
	for uri, list := range s.Diagnostics() {
		for _, d := range list {
			if _, expected := byRule["!"+d.Code]; expected {
				byRule["!"+d.Code] = append(byRule["!"+d.Code], lsptest.Location{URI: uri, Range: d.Range})
			} else if d.Severity <= 2 {
				s.failf("%s: %+v", s.Path(uri), d)
			}
		}
	}
	for label, places := range byRule {
		s.samePlaces(places, label)
	}
}

func (s *scenario) hover(at marker, wants []string) {
	var hover *struct {
		Contents struct{ Value string }
		Range    lsptest.Range
	}
	s.Call("textDocument/hover", s.cursor(at), &hover)
	switch {
	case (hover == nil) != (len(wants) == 0):
		s.failf("got %+v", hover)
	case hover != nil && hover.Range != s.span(at):
		s.failf("it covers %v, want %v", hover.Range, s.span(at))
	case hover != nil:
		s.expect(hover.Contents.Value, wants)
	}
}

func (s *scenario) definition(at marker, args []string) {
	var places []lsptest.Location
	s.Call("textDocument/definition", s.cursor(at), &places)
	s.samePlaces(places, args[0])
}

func (s *scenario) references(at marker, args []string) {
	var places []lsptest.Location
	params := s.cursor(at)
	params["context"] = object{"includeDeclaration": true}
	s.Call("textDocument/references", params, &places)
	s.samePlaces(places, args[0])
}

func (s *scenario) highlights(at marker, args []string) {
	var places []lsptest.Location
	s.Call("textDocument/documentHighlight", s.cursor(at), &places)
	for i := range places {
		places[i].URI = s.URI(at.path)
	}
	s.samePlaces(places, args[0])
}

// typeAt returns the text with the marker's span replaced, and each completion's edit.
func (s *scenario) typeAt(at marker, typed string) (string, map[string]textEdit) {
	before, after, _ := strings.Cut(s.texts[at.path][:at.start]+typed+s.texts[at.path][at.end:], "‸")
	s.set(at.path, before+after)
	defer s.set(at.path, s.texts[at.path])
	var list struct {
		Items []struct {
			Label    string
			TextEdit textEdit
		}
	}
	params := s.Document(at.path)
	params["position"] = s.position(before, len(before))
	s.Call("textDocument/completion", params, &list)
	edits := map[string]textEdit{}
	for _, item := range list.Items {
		edits[item.Label] = item.TextEdit
	}
	return before + after, edits
}

func (s *scenario) complete(at marker, args []string) {
	_, edits := s.typeAt(at, args[0])
	wrong := len(args) == 1 && len(edits) > 0
	for _, want := range args[1:] {
		label, absent := strings.CutPrefix(want, "!")
		_, offered := edits[label]
		wrong = wrong || offered == absent
	}
	if wrong {
		s.failf("got %q", slices.Sorted(maps.Keys(edits)))
	}
}

func (s *scenario) accept(at marker, args []string) {
	text, edits := s.typeAt(at, args[0])
	s.expect(s.apply(text, edits[args[1]]), args[2:])
}

func (s *scenario) signature(at marker, args []string) {
	before, after, _ := strings.Cut(s.texts[at.path][:at.start]+args[0]+s.texts[at.path][at.end:], "‸")
	s.set(at.path, before+after)
	defer s.set(at.path, s.texts[at.path])
	var help struct {
		Signatures []struct {
			Label      string
			Parameters []struct{ Label [2]int }
		}
		ActiveSignature, ActiveParameter int
	}
	params := s.Document(at.path)
	params["position"] = s.position(before, len(before))
	s.Call("textDocument/signatureHelp", params, &help)
	if (len(help.Signatures) == 0) != (len(args) == 1) {
		s.failf("got %+v", help)
	}
	if len(help.Signatures) > 0 {
		active := help.Signatures[help.ActiveSignature]
		span := active.Parameters[help.ActiveParameter].Label
		s.expect(active.Label[:span[0]]+"‹"+active.Label[span[0]:span[1]]+"›"+active.Label[span[1]:], args[1:])
	}
}

type workspaceEdit struct{ Changes map[string][]textEdit }

// applied returns the files that an edit changes, joined, and how many errors it leaves in them.
func (s *scenario) applied(edit workspaceEdit) (joined string, errors int) {
	overlays := map[string]string{}
	for uri, edits := range edit.Changes {
		before := s.texts[s.Path(uri)]
		overlays[uri] = s.apply(before, edits...)
		joined += overlays[uri]
		if s.utf8 && (!strings.HasPrefix(overlays[uri], diag.BOM) || strings.Count(overlays[uri], "\n") != strings.Count(overlays[uri], "\r\n")) {
			s.failf("the edit lost the file's byte order mark or line endings: %q", overlays[uri])
		}
	}
	var checked struct{ Summary struct{ Errors int } }
	s.Call("lakepact/check", object{"overlays": overlays}, &checked)
	return joined, checked.Summary.Errors
}

func (s *scenario) askRename(at marker, name string) lsptest.Message {
	params := s.cursor(at)
	params["newName"] = name
	return s.Answer(s.Request("textDocument/rename", params))
}

func (s *scenario) rename(at marker, args []string) {
	var prepared struct{ Range lsptest.Range }
	s.Call("textDocument/prepareRename", s.cursor(at), &prepared)
	if prepared.Range != s.span(at) {
		s.failf("prepareRename gave %v", prepared.Range)
	}
	var edit workspaceEdit
	if answer := s.askRename(at, args[0]); json.Unmarshal(answer.Result, &edit) != nil {
		s.failf("refused: %+v", answer.Error)
		return
	}
	var places []lsptest.Location
	for uri, edits := range edit.Changes {
		for _, one := range edits {
			places = append(places, lsptest.Location{URI: uri, Range: one.Range})
		}
	}
	s.samePlaces(places, args[1])
	text, errors := s.applied(edit)
	s.expect(text, args[2:])
	if errors > 0 {
		s.failf("%d errors are left in:\n%s", errors, text)
	}
}

func (s *scenario) refuse(at marker, args []string) {
	if answer := s.askRename(at, args[0]); answer.Error == nil {
		s.failf("got %s", answer.Result)
	} else {
		s.expect(answer.Error.Message, args[1:])
	}
}

type codeAction struct {
	Title, Kind string
	Edit        workspaceEdit
	Command     object
}

func (s *scenario) actionsAt(at marker) (actions []codeAction) {
	params := s.Document(at.path)
	params["range"], params["context"] = s.span(at), object{"diagnostics": []any{}}
	s.Call("textDocument/codeAction", params, &actions)
	return actions
}

func (s *scenario) action(at marker, args []string) {
	actions := s.actionsAt(at)
	for _, action := range actions {
		if !strings.Contains(action.Title, args[0]) {
			continue
		}
		if action.Command != nil {
			s.Call("workspace/executeCommand", action.Command, nil)
			if err := json.Unmarshal(s.Hear("workspace/applyEdit", "").Params, &action); err != nil {
				s.t.Fatal(err)
			}
		}
		_, before := s.applied(workspaceEdit{})
		text, after := s.applied(action.Edit)
		s.expect(text, args[1:])
		if after > before || after == before && action.Kind != string(rewrite) {
			s.failf("%d errors became %d in:\n%s", before, after, text)
		}
		return
	}
	s.failf("got %+v", actions)
}

func (s *scenario) noAction(at marker, args []string) {
	for _, action := range s.actionsAt(at) {
		if strings.Contains(action.Title, args[0]) {
			s.failf("got %q", action.Title)
		}
	}
}

func (s *scenario) hints(at marker, wants []string) {
	var hints []struct {
		Position lsptest.Position
		Label    string
	}
	params := s.Document(at.path)
	params["range"] = s.span(marker{at.path, 0, len(s.texts[at.path])})
	s.Call("textDocument/inlayHint", params, &hints)
	var edits []textEdit
	for _, hint := range hints {
		edits = append(edits, textEdit{lsptest.Range{Start: hint.Position, End: hint.Position}, "‹" + hint.Label + "›"})
	}
	s.expect(s.apply(s.texts[at.path], edits...), wants)
}

type symbol struct {
	Name                  string
	Range, SelectionRange lsptest.Range
	Location              lsptest.Location
	Children              []symbol
}

// outline writes symbols as "a(b c) d". An editor drops an outline whose ranges do not nest.
func (s *scenario) outline(text string, symbols []symbol, within lsptest.Range) string {
	var names []string
	for _, one := range symbols {
		order := []lsptest.Position{within.Start, one.Range.Start, one.SelectionRange.Start, one.SelectionRange.End, one.Range.End, within.End}
		if !slices.IsSortedFunc(order, func(a, b lsptest.Position) int { return s.offset(text, a) - s.offset(text, b) }) {
			s.failf("the ranges of %s do not nest: %v", one.Name, order)
		}
		names = append(names, strings.TrimSuffix(one.Name+"("+s.outline(text, one.Children, one.Range)+")", "()"))
	}
	return strings.Join(names, " ")
}

func (s *scenario) symbols(at marker, args []string) {
	var symbols []symbol
	s.Call("textDocument/documentSymbol", s.Document(at.path), &symbols)
	if got := s.outline(s.texts[at.path], symbols, s.span(marker{at.path, 0, len(s.texts[at.path])})); got != args[0] {
		s.failf("got %s", got)
	}
}

func (s *scenario) search(at marker, args []string) {
	var symbols []symbol
	s.Call("workspace/symbol", object{"query": args[0]}, &symbols)
	if len(symbols) == 0 || symbols[0].Location != (lsptest.Location{URI: s.URI(at.path), Range: s.span(at)}) {
		s.failf("got %+v", symbols)
	}
}
