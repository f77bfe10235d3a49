package rewrite

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/parsers/python"
)

// New imports go where isort and Ruff would put them: by section, whole modules first, and then by name.

type section uint8

const (
	future section = iota
	standard
	installed
	local
)

// everydayModules are of the standard library. To take a rarer one for an installed package only misplaces a line.
var everydayModules = strings.Fields(`abc argparse asyncio base64 bisect calendar collections concurrent configparser contextlib copy
	csv dataclasses datetime decimal enum functools glob gzip hashlib heapq http importlib inspect io itertools json logging math
	multiprocessing operator os pathlib pickle pprint random re shutil sqlite3 statistics string subprocess sys tempfile textwrap
	threading time tomllib traceback types typing unittest urllib uuid warnings xml zipfile zoneinfo`)

// importLine is an import statement. One that the file has covers whole lines, and one to add has only its text.
type importLine struct {
	module, text string
	isFrom       bool
	section      section
	lines        diag.Span
}

func compareImports(a, b importLine) int {
	form := map[bool]int{true: 1}
	return cmp.Or(cmp.Compare(a.section, b.section), form[a.isFrom]-form[b.isFrom], cmp.Compare(strings.ToLower(a.module), strings.ToLower(b.module)), cmp.Compare(a.text, b.text))
}

func (w *writer) sectionOf(module string) section {
	top, _, _ := strings.Cut(module, ".")
	isIt := func(path string) bool {
		return strings.Contains("/"+path, "/"+top+"/") || strings.HasSuffix("/"+path, "/"+top+".py")
	}
	switch {
	case top == "__future__":
		return future
	case slices.Contains(everydayModules, top):
		return standard
	case top == "" || usualNames[top] == "" && slices.ContainsFunc(w.sources.Paths, isIt):
		return local
	}
	return installed
}

// noteLines notes where an import lies, given the offset at which the lines before it end.
func (w *writer) noteLines(statement python.Stmt, after int) {
	line := importLine{lines: diag.Span{Start: strings.LastIndexByte(w.text[:statement.Span().Start], '\n') + 1, End: w.importsEnd}}
	if len(w.present) > 0 { // Comments above the first one are about the file.
		line.lines.Start = aboveComments(w.text, line.lines.Start)
	}
	line.lines.Start = max(line.lines.Start, after)
	switch statement := statement.(type) {
	case *python.Import:
		if len(statement.Names) > 0 {
			line.module = statement.Names[0].Name.Name
		}
	case *python.ImportFrom:
		line.module, line.isFrom = strings.Repeat(".", statement.Level)+statement.Module.Name, true
	default:
		return
	}
	w.present = append(w.present, line)
}

// insertImports gives the edits that add the missing lines. A section that is new is set off by a blank line.
func (w *writer) insertImports() (edits []diag.Edit) {
	for _, lines := range [][]importLine{w.present, w.missing} {
		for i := range lines {
			lines[i].section = w.sectionOf(lines[i].module)
		}
	}
	slices.SortFunc(w.missing, compareImports)
	for i, line := range w.missing {
		at, text := w.importsEnd, line.text+w.newline
		isBeside := func(other importLine) bool { return other.section == line.section }
		own := slices.DeleteFunc(slices.Clone(w.present), func(other importLine) bool { return !isBeside(other) })
		follows := func(other importLine) bool { return compareImports(line, other) < 0 }
		next, nextInOwn := slices.IndexFunc(w.present, follows), slices.IndexFunc(own, follows)
		switch {
		case nextInOwn >= 0:
			at = own[nextInOwn].lines.Start
		case len(own) > 0:
			at = own[len(own)-1].lines.End
		case next >= 0:
			at = w.present[next].lines.Start
			if !slices.ContainsFunc(w.missing[i+1:], isBeside) {
				text += w.newline
			}
		case len(w.present) > 0 && !slices.ContainsFunc(w.missing[:i], isBeside):
			text = w.newline + text
		}
		if k := slices.IndexFunc(edits, func(edit diag.Edit) bool { return edit.Start == at }); k >= 0 {
			edits[k].Text += text
			continue
		}
		if at == len(w.text) && strings.TrimPrefix(w.text, diag.BOM) != "" && !strings.HasSuffix(w.text, "\n") {
			text = w.newline + text
		}
		edits = append(edits, diag.Insert(w.path, at, text))
	}
	return edits
}
