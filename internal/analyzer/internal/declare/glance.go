package declare

import (
	"slices"
	"strings"
	"unicode"
)

// Parsing is most of a check's cost, and most Python has nothing to do with frames or models.
// A look at a file's words tells which files need no tree.

// glance is what a file's text shows without being parsed. It errs towards showing too much.
type glance struct {
	// matters means that the file itself may name a frame, a contract or a model.
	matters bool
	// imports has each file of the project that it may import.
	imports []string
}

func (p *Program) glanceAt(path string) glance {
	m := p.moduleAt(path)
	m.glanced.Do(func() {
		text := p.text(path)
		m.glance.matters = mayMatter(text)
		if !m.glance.matters {
			m.glance.imports = p.layout.possibleImports(path, text)
		}
	})
	return m.glance
}

// unrelatedFile returns nil if a file must be parsed.
func (p *Program) unrelatedFile(path string) *File {
	m := p.moduleAt(path)
	m.classified.Do(func() {
		if needs, ok := p.unrelated(path); ok {
			m.unrelated = &File{Needs: needs}
		}
	})
	return m.unrelated
}

// unrelated reports whether neither a file nor any that it may import matters. It then lists them all, sorted.
func (p *Program) unrelated(path string) (needs []string, ok bool) {
	needs, seen := []string{path}, map[string]bool{path: true}
	for i := 0; i < len(needs); i++ {
		shown := p.glanceAt(needs[i])
		if shown.matters {
			return nil, false
		}
		for _, imported := range shown.imports {
			if !seen[imported] {
				seen[imported], needs = true, append(needs, imported)
			}
		}
	}
	slices.Sort(needs)
	return needs, true
}

func mayMatter(text string) bool {
	// A NUL is the mark of another encoding, in which no word would be found.
	if NamesOurPackage(text) || strings.Contains(text, "TableSchema") || strings.Contains(text, "\x00") {
		return true
	}
	for source := range frameSources {
		if strings.Contains(text, source) {
			return true
		}
	}
	// A model's decorator is reported even if its import is missing or misspelt.
	for _, after := range strings.Split(text, "@")[1:] {
		name := dottedStart.FindString(after[:min(len(after), 200)])
		if slices.Contains(modelDecorators, name[strings.LastIndexByte(name, '.')+1:]) {
			return true
		}
	}
	return false
}

// possibleImports takes every "import" for a statement, even in a string, and every word after it for a name.
func (l *layout) possibleImports(path, text string) (files []string) {
	pieces := strings.Split(text, "import")
	for i, end := 0, 0; i < len(pieces)-1; i++ {
		start := end + len(pieces[i])
		end = start + len("import")
		names := importedNames(text[end:])
		for _, name := range names {
			files = append(files, l.loaded(path, 0, name)...)
		}
		if level, module, isFrom := importSource(text[:start]); isFrom {
			files = append(files, l.loaded(path, level, module, names...)...)
		}
	}
	return files
}

func isInDottedName(r rune) bool {
	return r == '.' || r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) || r > unicode.MaxASCII && !unicode.IsSpace(r) && r != '\ufeff'
}

// importSource reads "from ..a.b" at the end of a text.
func importSource(before string) (level int, module string, ok bool) {
	const blanks = " \t\\\r\n"
	before = strings.TrimRight(before, blanks)
	rest := strings.TrimRightFunc(before, isInDottedName)
	written, isJoined := strings.CutPrefix(before[len(rest):], "from.")
	if isJoined {
		written = "." + written
	}
	module = strings.TrimLeft(written, ".")
	return len(written) - len(module), module, isJoined || strings.HasSuffix(strings.TrimRight(rest, blanks), "from")
}

// importedNames lists the words from the start of a text to the end of its statement.
func importedNames(after string) (names []string) {
	isOpen := strings.HasPrefix(strings.TrimLeft(after, " \t\\\r\n"), "(")
	for line := range strings.Lines(after) {
		line, _, _ = strings.Cut(line, "#")
		names = append(names, strings.FieldsFunc(line, func(r rune) bool { return !isInDottedName(r) })...)
		if strings.Contains(line, ")") || !isOpen && !strings.HasSuffix(strings.TrimRight(line, "\r\n"), `\`) {
			break
		}
	}
	return names
}
