package ide

import (
	"context"
	"iter"
	"regexp"
	"slices"
	"sort"
	"strings"
	"unicode"

	"github.com/lakepact/lakepact/internal/analyzer"
	"github.com/lakepact/lakepact/internal/analyzer/internal/dbtfront"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/internal/rules"
)

// maxItems bounds a list of completions, whatever the size of the project.
const maxItems = 120

// Completions are what could replace a span.
type Completions struct {
	Replace diag.Span
	Items   []Item
	// Partial means that typing more may bring other items.
	Partial bool
}

// Item is one completion. Text is what it inserts.
type Item struct {
	Label, Text, Detail, Doc string
	Kind                     Kind
}

// Complete says what could be typed at an offset. The text need not parse.
func (w Workspace) Complete(ctx context.Context, file string, offset int) Completions {
	s, ok := w.document(file)
	if !ok || offset > len(s.text) {
		return Completions{}
	}
	c := &completer{document: s, ctx: ctx, offset: offset, offered: map[string]bool{}}
	c.Replace = wordAround(s.text, offset, "")
	switch file, isDbt := s.asDbt(); {
	case s.isProjectFile():
		c.inProjectFile()
	case s.project.TestFile(s.path) != nil:
		c.inTestFile(s.project.TestFile(s.path))
	case isDbt:
		c.inDbtFile(file)
	case s.isSQL():
		c.inQueryFile()
	case s.isPython():
		c.inPythonFile()
	}
	return c.Completions
}

type completer struct {
	document
	Completions
	ctx    context.Context
	offset int
	// spell writes a name as the place needs it. Nil leaves it as it is.
	spell   func(string) string
	offered map[string]bool
	// draft is set if the text is the query that a dbt model stands for. listed is that model, or nil.
	draft  *dbtfront.Draft
	listed *analyzer.Checked
	// embedded is set if the text stands for SQL in a string or a directive.
	embedded *embedded
}

// wordAround gives the name that an offset is in. It may also hold the characters in more.
func wordAround(text string, offset int, more string) diag.Span {
	inWord := func(r rune) bool {
		return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(more, r)
	}
	return diag.Span{Start: len(strings.TrimRightFunc(text[:offset], inWord)), End: len(text) - len(strings.TrimLeftFunc(text[offset:], inWord))}
}

// offer adds names. If there are too many, it keeps those that best match what is
// typed. describe, which may be nil, is asked only about the ones kept.
func (c *completer) offer(kind Kind, names iter.Seq[string], describe func(name string) (detail, doc string)) {
	kept := slices.Collect(names)
	if len(kept) > maxItems {
		c.Partial, kept = true, best(kept, c.typed())
	}
	for _, name := range kept {
		if name == "" || c.offered[name] {
			continue
		}
		c.offered[name] = true
		item := Item{Label: name, Text: name, Kind: kind}
		if c.spell != nil {
			item.Text = c.spell(name)
		}
		if describe != nil {
			item.Detail, item.Doc = describe(name)
		}
		c.Items = append(c.Items, item)
	}
}

func (c *completer) typed() string { return strings.TrimLeft(c.text[c.Replace.Start:c.offset], `"`) }

func best(names []string, typed string) []string {
	var ranked [matchRanks][]string
	for _, name := range names {
		if rank := match(name, typed); rank >= 0 {
			ranked[rank] = append(ranked[rank], name)
			if len(ranked[1]) == maxItems {
				break
			}
		}
	}
	all := slices.Concat(ranked[:]...)
	return all[:min(len(all), maxItems)]
}

// rank orders the items from the first given on, those with the highest score first.
func (c *completer) rank(first int, score func(Item) int) {
	scores := map[string]int{}
	for _, item := range c.Items[first:] {
		scores[item.Label] = score(item)
	}
	slices.SortStableFunc(c.Items[first:], func(a, b Item) int { return scores[b.Label] - scores[a.Label] })
}

func (c *completer) offerWords(words string) { c.offer(Keyword, strings.FieldsSeq(words), nil) }

// offerTables offers one namespace's tables, or with none given all of them.
func (c *completer) offerTables(namespace string) {
	p, prefix := c.project, namespace+"."
	if namespace == "" {
		prefix = p.Project().Namespace + "."
	}
	own := c.modelAt(c.offset)
	all := p.TableNames()
	if len(all) > maxItems {
		// Names that start as typed are found without a look at the rest.
		start := prefix + c.typed()
		first, _ := slices.BinarySearch(all, start)
		if n := sort.Search(len(all)-first, func(i int) bool { return !strings.HasPrefix(all[first+i], start) }); n > 0 {
			c.Partial, all = true, all[first:first+min(n, maxItems)]
		}
	}
	names := func(yield func(string) bool) {
		for _, name := range all {
			bare, within := strings.CutPrefix(name, prefix)
			unreadable := own != nil && name == own.Table && !own.Strategy.Incremental()
			if (within || namespace == "") && !unreadable && !yield(bare) {
				return
			}
		}
	}
	c.offer(Table, names, func(name string) (detail, doc string) {
		table := p.Table(pipeline.Qualify(strings.TrimSuffix(prefix, "."), name), false)
		switch {
		case table == nil:
			return "", ""
		case p.Model(table.Name) != nil:
			return title(p.Model(table.Name)), docOf(table)
		case table.Model != nil:
			return modelTitle(table.Model), docOf(table)
		}
		return "table", docOf(table)
	})
}

func (c *completer) offerSchemas() {
	names := func(yield func(string) bool) {
		for schema := range c.project.AllSchemas() {
			if !yield(schema.Name) {
				return
			}
		}
	}
	c.offer(Schema, names, func(name string) (detail, doc string) { return "contract", c.project.schemaNamed(name).Doc })
}

func (c *completer) offerParameters() {
	project := c.project.Project()
	names := make([]string, len(project.Parameters))
	for i, parameter := range project.Parameters {
		names[i] = parameter.Name.Value
	}
	c.spell = nil
	c.offer(Parameter, slices.Values(names), func(name string) (detail, doc string) {
		return project.Parameter(name).Type, project.Parameter(name).Description
	})
}

func (c *completer) offerColumns(table facts.Table) {
	c.offer(Column, slices.Values(table.Names()), func(name string) (detail, doc string) {
		column, _ := table.Column(name)
		if column.Copy && len(column.Sources) == 1 {
			if from := c.project.Table(column.Sources[0].Table, false); from != nil {
				declared, _ := from.Contract.Column(column.Sources[0].Column)
				doc = declared.Doc
			}
		}
		return typeText(column), doc
	})
}

func (c *completer) columnsOf(table string) facts.Table {
	if t := c.project.Table(c.project.qualify(table), true); t != nil && table != "" {
		return t.Facts
	}
	return facts.Table{}
}

func (c *completer) offerColumnsOf(table string) { c.offerColumns(c.columnsOf(table)) }

func (c *completer) offerFields(schema *pipeline.Schema) {
	c.offer(Column, slices.Values(schema.Contract().Names()), func(name string) (detail, doc string) {
		return typeText(factsOf(*schema.Field(name))), schema.Field(name).Doc
	})
}

// ownColumns gives the declared and the inferred columns of the model at the cursor.
func (c *completer) ownColumns() facts.Table {
	if model := c.modelAt(c.offset); model != nil {
		return facts.Table{Columns: slices.Concat(model.View.Facts.Columns, model.Inference.Output.Columns)}
	}
	return facts.Table{}
}

func (c *completer) offerOwnColumns() { c.offerColumns(c.ownColumns()) }

// narrowest returns the scopes of the smallest stretch around an offset that has any.
func narrowest(scopes []facts.Scope, file string, offset int) (found []facts.Scope) {
	for _, scope := range scopes {
		if scope.At.File != file || !scope.At.Contains(offset) {
			continue
		}
		switch {
		case len(found) == 0 || scope.At.End-scope.At.Start < found[0].At.End-found[0].At.Start:
			found = []facts.Scope{scope}
		case scope.At == found[0].At:
			found = append(found, scope)
		}
	}
	return found
}

// offerRows offers the rows of a table of words, leaving out those that have no doc.
func offerRows[T any](c *completer, rows []T, read func(T) (word, doc string)) {
	for _, row := range rows {
		if word, doc := read(row); doc != "" {
			c.offer(Keyword, slices.Values([]string{word}), func(string) (string, string) { return "", doc })
		}
	}
}

func (c *completer) offerChoices(option string) {
	choices := pipeline.Choices(option)
	if option == "materialization_strategy" { // Nobody needs to write NONE, which is the default.
		choices = slices.Concat(choices[1:], choices[:1])
	}
	offerRows(c, choices, func(choice pipeline.Choice) (string, string) { return choice.Word, choice.Doc })
}

var openIgnore = regexp.MustCompile(`(lakepact|bauplan):\s*ignore\[[^\]]*$`)

// inIgnore completes a rule's name, given a comment's text up to the cursor.
func (c *completer) inIgnore(comment string) bool {
	if !openIgnore.MatchString(comment) {
		return false
	}
	c.Replace = wordAround(c.text, c.offset, "-")
	c.offerRules()
	return true
}

func (c *completer) offerRules() {
	c.offer(Keyword, slices.Values(rules.Names()), func(name string) (detail, doc string) { return "", rules.Named(diag.Rule(name)).Summary })
}
