package ide

import (
	_ "embed"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/lakepact/lakepact/parsers/dbt/properties"
)

// projectSchemaText is a copy of the manual's, since a package can embed only its own files. A test of the command keeps them equal.
//
//go:embed lakepact.schema.json
var projectSchemaText string

// projectSchema is read as YAML, which JSON is, to keep the order of its keys.
var projectSchema = sync.OnceValue(func() *properties.Node { return properties.Parse("", projectSchemaText).Root })

func (s document) isProjectFile() bool {
	return s.path == s.project.Project().File && strings.HasPrefix(path.Base(s.path), "lakepact.")
}

// inProjectFile offers the keys and the values that the file's JSON Schema allows.
func (c *completer) inProjectFile() {
	c.Replace = wordAround(c.text, c.offset, "-")
	head := c.text[:c.Replace.Start]
	before, isComment := lastYAMLLine(head)
	if isComment {
		return
	}
	isKey := before == "" || strings.HasSuffix(before, "{") || strings.HasSuffix(before, ",")
	word := unknownName
	if isKey {
		word += ": 0"
	} else if quote := strings.TrimPrefix(before, strings.TrimRight(before, `"'`)); len(quote) == 1 {
		word += quote
	}
	keys, found := keysTo(head+word, isKey)
	if !found {
		return
	}
	if isKey {
		whole := properties.Parse(c.path, head+word+c.text[c.restOfEntry():]).Root
		for _, pair := range whole.Get(keys...).Mapping() {
			c.offered[pair.Key.Text] = true
		}
		c.offerKeys(keys)
		return
	}
	if strings.HasSuffix(head, ":") {
		c.spell = func(value string) string { return " " + value }
	}
	if len(keys) == 3 && keys[0] == "files" && keys[2] == "schema" {
		c.offerSchemas()
	}
	for _, form := range formsAt(keys) {
		for _, value := range form.Get("enum").List() {
			if identifier.MatchString(value.Text) {
				c.offer(Value, slices.Values([]string{value.Text}), nil)
			}
		}
	}
}

// lastYAMLLine gives the line that a text ends with, trimmed, and whether it ends in a comment.
func lastYAMLLine(text string) (line string, isComment bool) {
	line = strings.Trim(text[strings.LastIndexAny(text, "\r\n")+1:], " \t\ufeff")
	return line, strings.HasPrefix(line, "#") || strings.Contains(line, " #")
}

// restOfEntry gives where the entry at the cursor ends, as far as its line shows.
func (c *completer) restOfEntry() int {
	end := lineEnd(c.text, c.offset)
	if n := strings.IndexAny(c.text[c.Replace.End:end], ",}"); n >= 0 {
		return c.Replace.End + n
	}
	return end
}

// keysTo gives the keys above the word that a text ends with.
func keysTo(text string, isKey bool) (keys []string, found bool) {
	const deepest = 3
	if before, isTight := strings.CutSuffix(text, ":"+unknownName); isTight {
		text = before + ": " + unknownName
	}
	var node *properties.Node
	for open := 0; node == nil && open <= deepest; open++ {
		node = properties.Parse("", text+strings.Repeat("}", open)).Root
	}
	for len(node.Mapping()) > 0 {
		last := node.Mapping()[len(node.Mapping())-1]
		if isKey && last.Key.Text == unknownName {
			return keys, true
		}
		keys, node = append(keys, last.Key.Text), last.Value
	}
	return keys, node.String() == unknownName
}

// formsAt gives the schemas of which the value at some keys must keep one.
func formsAt(keys []string) []*properties.Node {
	forms := []*properties.Node{projectSchema()}
	for _, key := range keys {
		var inner []*properties.Node
		for _, form := range forms {
			if own := form.Get("properties", key); own != nil {
				inner = append(inner, alternatives(own)...)
			} else {
				inner = append(inner, alternatives(form.Get("additionalProperties"))...)
			}
		}
		forms = inner
	}
	return forms
}

func alternatives(form *properties.Node) []*properties.Node {
	if name, refers := strings.CutPrefix(form.Get("$ref").String(), "#/$defs/"); refers {
		return alternatives(projectSchema().Get("$defs", name))
	}
	all := []*properties.Node{form}
	for _, choice := range form.Get("anyOf").List() {
		all = append(all, alternatives(choice)...)
	}
	return all
}

func (c *completer) offerKeys(keys []string) {
	if !strings.HasPrefix(c.text[c.Replace.End:], ":") {
		c.spell = func(key string) string { return key + ": " }
	}
	if slices.Equal(keys, []string{"rules"}) {
		c.offerRules()
	}
	for _, form := range formsAt(keys) {
		offerRows(c, form.Get("properties").Mapping(), func(pair properties.Pair) (string, string) {
			return pair.Key.Text, pair.Value.Get("description").String()
		})
	}
}
