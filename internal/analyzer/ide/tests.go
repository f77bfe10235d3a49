package ide

import (
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/analyzer"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/testfile"
)

// tests finds the models, tables, columns and parameters that a test file names.
func (f *finder) tests(p *Project, file *analyzer.TestFile) {
	if !file.Ours {
		return
	}
	columns := func(table string, rows []*testfile.Node) {
		for _, row := range rows {
			for _, key := range row.AllKeys() {
				f.column(p, table, key.Name)
			}
		}
	}
	for _, test := range file.Tests {
		if model := p.Model(test.Model.Text); model != nil {
			f.table(p, test.Model, false)
			columns(model.Table, test.Expect)
		}
		for _, key := range test.Entry.Get("parameters").AllKeys() {
			f.parameter(p, key.Name, false)
		}
		for _, key := range test.Entry.Get("given").AllKeys() {
			f.add(p, lastPart(key.Name), false, func() entity { return f.tableEntity(p, p.Table(key.Text, true)) })
		}
		for _, table := range test.Tables {
			if table.Given.Key != nil {
				columns(table.Name, table.Given.Value.Items)
			}
		}
	}
}

// inTestFile reads the text with a marker at the cursor, and offers what belongs where that lands.
func (c *completer) inTestFile(file *analyzer.TestFile) {
	head, end := c.text[:c.Replace.Start], lineEnd(c.text, c.offset)
	before, isComment := lastYAMLLine(head)
	if isComment {
		return
	}
	word := unknownName
	startsKey := before == "" || strings.ContainsAny(before[len(before)-1:], "{,-")
	if startsKey && !strings.HasPrefix(c.text[c.Replace.End:], ":") {
		word += ": 0"
		defer c.endKeys()
	}
	for _, closing := range []string{"", "}", "}]", "}]}"} {
		draft := testfile.Parse(c.path, head+word+c.text[c.Replace.End:end]+closing+c.text[end:])
		if draft.Broken {
			continue
		}
		for _, test := range draft.Tests {
			isForeign := func(p testfile.Pair) bool {
				return p.Key.Text != unknownName && !slices.Contains(testfile.Keys, p.Key.Text)
			}
			if file.Ours || !slices.ContainsFunc(test.Entry.Pairs, isForeign) {
				c.inTest(test)
			}
		}
		return
	}
}

func (c *completer) endKeys() {
	for i, item := range c.Items {
		c.Items[i].Text = testfile.Key(item.Label) + ": "
	}
}

func (c *completer) inTest(test *testfile.Test) {
	// isHere also leaves out the keys that a mapping has already.
	isHere := func(mapping *testfile.Node) bool {
		if mapping == nil || mapping.Get(unknownName) == nil {
			return false
		}
		for _, pair := range mapping.Pairs {
			c.offered[pair.Key.Text] = true
		}
		return true
	}
	model := c.project.Model(test.Model.Text)
	switch {
	case isHere(test.Entry):
		c.offer(Keyword, slices.Values(testfile.Keys), nil)
	case test.Model.Text == unknownName:
		var names []string
		for other := range c.project.AllModels() {
			if !other.Expectation && !other.IsDbt() {
				names = append(names, other.Name.Text)
			}
		}
		c.offer(Model, slices.Values(names), nil)
	case isHere(test.Entry.Get("parameters")):
		c.offerParameters()
	case model != nil && isHere(test.Entry.Get("given")):
		for _, input := range model.Inputs() {
			if input != nil {
				c.offer(Table, slices.Values([]string{c.project.Short(input.Name)}), nil)
			}
		}
	case model != nil && slices.ContainsFunc(test.Expect, isHere):
		c.offerKeysOf(model.View.Facts)
	}
	for _, given := range test.Given {
		if slices.ContainsFunc(given.Value.Items, isHere) {
			c.offerKeysOf(c.columnsOf(given.Key.Text))
		}
	}
}

func (c *completer) offerKeysOf(table facts.Table) {
	c.spell = testfile.Key
	c.offerColumns(table)
}
