package ide

import (
	"regexp"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/analyzer"
	"github.com/lakepact/lakepact/internal/analyzer/internal/dbtfront"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/parsers/dbt"
	"github.com/lakepact/lakepact/parsers/dbt/properties"
)

func (c *completer) inDbtFile(s dbtFile) {
	switch {
	case c.inCall(s):
	case s.Properties(s.path) != nil:
		c.inProperties(s)
	case s.isSQL():
		c.inTemplate()
	case s.isPython():
		c.inPythonFile()
	}
}

// openCall matches a ref or a source up to the name being typed, with the argument before it and its quote.
var openCall = regexp.MustCompile(`\b(ref|source)\(\s*(?:['"]([^'"]+)['"]\s*,\s*)?(['"]?)$`)

// inCall completes an argument of ref or source, in any kind of file.
func (c *completer) inCall(s dbtFile) bool {
	const longest = 300
	name := wordAround(c.text, c.offset, "-.")
	match := openCall.FindStringSubmatch(c.text[max(0, name.Start-longest):name.Start])
	if match == nil {
		return false
	}
	c.Replace = name
	if match[3] == "" {
		c.spell = func(name string) string { return "'" + name + "'" }
	}
	own := s.modelAt(c.offset)
	switch owner := match[2]; {
	case match[1] == "ref":
		c.offerNodes(s, func(n *dbtfront.Node) bool {
			return n.Source == "" && (owner == "" || n.Package == owner) && (own == nil || n.Table != own.Table)
		})
	case owner != "":
		c.offerNodes(s, func(n *dbtfront.Node) bool { return n.Source == owner })
	default:
		var sources []string
		for n := range s.Named() {
			sources = append(sources, n.Source)
		}
		slices.Sort(sources)
		c.offer(Table, slices.Values(slices.Compact(sources)), func(string) (string, string) { return "dbt source", "" })
	}
	return true
}

func (c *completer) offerNodes(s dbtFile, keep func(*dbtfront.Node) bool) {
	var names []string
	nodes := map[string]*dbtfront.Node{}
	for n := range s.Named() {
		if keep(n) && n.Latest && nodes[n.Name] == nil {
			names, nodes[n.Name] = append(names, n.Name), n
		}
	}
	slices.Sort(names)
	c.offer(Table, slices.Values(names), func(name string) (detail, doc string) {
		return dbtTitle(nodes[name]), docOf(c.project.Model(nodes[name].Table).View)
	})
}

// withWord gives the text with a word at the cursor, so that it can parse, and what was added for that.
func (c *completer) withWord() (text, added string) {
	if c.Replace.Start == c.Replace.End {
		added = placeholder
	}
	return c.text[:c.offset] + added + c.text[c.offset:], added
}

// inTemplate completes in the query that a model stands for, and leads the result back to its file.
func (c *completer) inTemplate() {
	text, added := c.withWord()
	draft := c.project.DbtDraft(c.path, text, c.Replace.Start)
	if draft == nil {
		return
	}
	if draft.InTag {
		// A macro's argument is most often a column's name.
		if before := c.text[:c.Replace.Start]; strings.HasSuffix(before, "'") || strings.HasSuffix(before, `"`) {
			scopes := c.project.DetailOfDraft(c.path, c.project.ParseAs(c.path, draft.Text), draft.Tables).Scopes
			for _, scope := range narrowest(scopes, c.path, draft.Offset) {
				c.offerColumns(scope.Table)
			}
		}
		return
	}
	inner := &completer{document: document{c.project, c.path, draft.Text}, ctx: c.ctx, offset: draft.Offset + c.offset - c.Replace.Start, offered: c.offered}
	inner.Replace, inner.draft, inner.listed = wordAround(inner.text, inner.offset, ""), draft, c.modelAt(c.offset)
	inner.inQueryFile()
	if at, exact := draft.Locate(inner.Replace); exact {
		c.Completions, c.Replace = inner.Completions, diag.Span{Start: at.Start, End: at.End - len(added)}
	}
}

// offerRefs offers each model as a whole tag.
func (c *completer) offerRefs() {
	s, _ := c.asDbt()
	c.spell = func(name string) string { return "{{ ref('" + name + "') }}" }
	c.offerNodes(s, func(n *dbtfront.Node) bool { return n.Source == "" && (c.listed == nil || n.Table != c.listed.Table) })
}

// offerListed offers as an alias the columns that the YAML lists.
func (c *completer) offerListed() {
	if c.listed == nil {
		return
	}
	for _, column := range c.listed.Listing.Columns {
		c.offer(Column, slices.Values([]string{column.Text}), func(string) (string, string) { return column.DataType.Text, column.Doc })
	}
}

// yamlStep is a key on the way to a value, and the mapping that has it.
type yamlStep struct {
	key     string
	mapping *properties.Node
}

// pathTo gives the keys that lead to the scalar at an offset, the innermost first.
func pathTo(n *properties.Node, offset int) (path []yamlStep, found bool) {
	if n == nil || offset < n.At.Start || n.Next < offset {
		return nil, false
	}
	for _, item := range n.List() {
		if path, found := pathTo(item, offset); found {
			return path, true
		}
	}
	for _, pair := range n.Mapping() {
		if path, found := pathTo(pair.Value, offset); found {
			return append(path, yamlStep{pair.Key.Text, n}), true
		}
	}
	return nil, n.IsScalar() && n.At.Contains(offset)
}

// columnKeys are those whose values name columns of the entry's own table.
var columnKeys = strings.Fields("columns column_name combination_of_columns unique_key updated_at check_cols loaded_at_field include exclude where expression")

// inProperties completes the names of tables and columns in the YAML.
func (c *completer) inProperties(s dbtFile) {
	text, _ := c.withWord()
	file := properties.Parse(c.path, text)
	path, _ := pathTo(file.Root, c.offset)
	if len(path) < 2 {
		return
	}
	var model *analyzer.Checked
	for _, entry := range file.Entries {
		if slices.ContainsFunc(path, func(step yamlStep) bool {
			return step.mapping == entry.Own || entry.Version != "" && step.mapping == entry.Parent && model == nil
		}) {
			model = s.described(entry)
		}
	}
	switch key, around := path[0].key, path[1]; {
	case key == "name" && len(path) == 2:
		c.offerNodes(s, func(n *dbtfront.Node) bool {
			return string(n.Resource)+"s" == around.key && n.Source == "" && n.Entry == nil && !c.project.Dbt().IsInstalled(n.At.File)
		})
	case key == "field" || key == "to_columns":
		if calls := dbt.Calls(path[0].mapping.Get("to").String()); len(calls) == 1 {
			c.offerTableColumns(s.model(calls[0].Ref))
		}
	case key == "name" && around.key == "columns":
		for _, column := range around.mapping.Get("columns").List() {
			if column != path[0].mapping {
				c.offered[column.Get("name").String()] = true
			}
		}
		c.offerTableColumns(model)
	case slices.Contains(columnKeys, key):
		c.offerTableColumns(model)
	}
}

// offerTableColumns leaves out a column that the table has only because it is being typed.
func (c *completer) offerTableColumns(model *analyzer.Checked) {
	if model == nil {
		return
	}
	isTyped := func(column facts.Column) bool {
		listed := model.Listing.Column(column.Name)
		return model.Inference.Output.Open && listed != nil && listed.At.File == c.path && listed.At.Contains(c.offset)
	}
	c.offerColumns(facts.Table{Columns: slices.DeleteFunc(slices.Clone(model.Inference.Output.Columns), isTyped)})
}
