package review

import (
	"regexp"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/rules"
	"github.com/lakepact/lakepact/internal/source"
	"github.com/lakepact/lakepact/parsers"
)

// comment is an ignore comment.
type comment struct {
	// line is where it stands, and text is all of that line.
	line diag.Location
	text string
	// rest is what follows its closing bracket.
	rest string
}

var (
	yamlComment = regexp.MustCompile(`#[^\r\n]*`)
	word        = regexp.MustCompile(`"[^"]*"|[^\s,:;]+`)
	// indented matches the rest of a line, and the lines that go on with its block.
	indented = regexp.MustCompile(`\A.*(\n([ \t\r].*)?)*`)
)

// comments lists those of a file that name a rule.
func (s *side) comments(file string, rule diag.Rule) (found []comment) {
	text, _ := s.Snapshot.Text(file)
	var ignores []parsers.Ignore
	if file == s.File {
		var spans []diag.Span
		for _, match := range yamlComment.FindAllStringIndex(text, -1) {
			spans = append(spans, diag.Span{Start: match[0], End: match[1]})
		}
		ignores, _ = parsers.Ignores(file, text, spans)
	} else if declared := s.Snapshot.Declared(file); declared != nil {
		ignores = declared.Ignores
	}
	for _, ignore := range ignores {
		if slices.ContainsFunc(ignore.Rules, func(named parsers.Text) bool { return diag.Rule(named.Value) == rule }) {
			found = append(found, comment{ignore.Line.In(file), strings.TrimSpace(plain(text[ignore.Line.Start:ignore.Line.End])), text[ignore.Comment.End:ignore.Line.End]})
		}
	}
	return found
}

func (c comment) isAt(at diag.Location) bool {
	return c.line.File == at.File && c.line.Contains(at.Start)
}

func (s *side) ignores(at diag.Location, rule diag.Rule) bool {
	return slices.ContainsFunc(s.comments(at.File, rule), func(c comment) bool { return c.isAt(at) })
}

// names reports whether a comment's reason has a table's name, or that of the table whose rows it sets aside.
func (c comment) names(t *stored) bool {
	return slices.ContainsFunc(word.FindAllString(c.rest, -1), func(name string) bool {
		name = strings.Trim(name, `".`)
		return name == t.Name || name == t.side.Snapshot.Short(t.Name)
	}) || t.beside != nil && c.names(t.beside)
}

// extent lists the text of a model and of its schema's class.
func (t *stored) extent() (places []diag.Location) {
	block := func(at diag.Location) diag.Location {
		text, _ := t.side.Snapshot.Text(at.File)
		at.End += len(strings.TrimRight(indented.FindString(text[at.End:]), "\n"))
		return at
	}
	if t.model != nil && t.model.Language == source.Python && !t.model.IsDbt() {
		places = append(places, block(t.model.Whole))
	} else if t.model != nil {
		text, _ := t.side.Snapshot.Text(t.model.File)
		places = append(places, diag.Span{End: len(text)}.In(t.model.File))
	}
	if t.Schema != nil && t.Schema.Name != "" {
		places = append(places, block(t.Schema.At))
	}
	return places
}

// ignored says which of a table's findings a comment accepts. One on the line of a changed column accepts what is found there.
// One elsewhere in the model or its schema, or one in the project file that names the table, accepts all.
// A line that the base has too accepts nothing, since it was written for an earlier change.
func ignored(found []diag.Diagnostic, was, is *stored) []bool {
	extent := is.extent()
	files := []string{is.side.File}
	for _, at := range extent {
		files = append(files, at.File)
	}
	for _, d := range found {
		files = append(files, d.File)
	}
	files = slices.Compact(slices.Sorted(slices.Values(files)))
	earlier := []string{was.side.File}
	for _, at := range was.declared().extent() {
		earlier = append(earlier, at.File)
	}
	accepted, hasOld := make([]bool, len(found)), make([]bool, len(found))
	for _, file := range files {
		old := was.side.earlierLines(file, earlier)
		for _, c := range is.side.comments(file, rules.BreakingChange) {
			isOnColumn := slices.ContainsFunc(found, func(d diag.Diagnostic) bool { return d.Location != is.At && !d.Span.IsZero() && c.isAt(d.Location) })
			isWithin := slices.ContainsFunc(extent, func(at diag.Location) bool {
				return at.File == file && c.line.End >= at.Start && c.line.Start <= at.End
			})
			isWhole := isWithin && !isOnColumn || file == is.side.File && c.names(was)
			for i, d := range found {
				if isWhole || !d.Span.IsZero() && c.isAt(d.Location) {
					accepted[i], hasOld[i] = accepted[i] || !old[c.text], hasOld[i] || old[c.text]
				}
			}
		}
	}
	for i := range found {
		if hasOld[i] {
			found[i].Help = "the base has this ignore comment too, so it was written for an earlier change; give it a new reason to accept this one"
		}
	}
	return accepted
}

// earlierLines gives the lines that accept a break in a file, or if there was no such file, in some others.
func (s *side) earlierLines(file string, others []string) map[string]bool {
	if _, existed := s.Snapshot.Text(file); existed {
		others = []string{file}
	}
	lines := map[string]bool{}
	for _, name := range others {
		for _, c := range s.comments(name, rules.BreakingChange) {
			lines[c.text] = true
		}
	}
	return lines
}
