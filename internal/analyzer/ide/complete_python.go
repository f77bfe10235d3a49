package ide

import (
	"regexp"
	"strings"

	"github.com/lakepact/lakepact/internal/analyzer/internal/declare"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/pipeline"
)

// inPythonFile completes only what a Python language server cannot: the insides
// of strings, columns as attributes, and the schemas of other files.
func (c *completer) inPythonFile() {
	if !declare.NamesOurPackage(c.text) && len(c.schemas())+len(c.project.Models(c.path))+len(c.project.Functions(c.path)) == 0 {
		return
	}
	place := scanPython(c.text, diag.Span{End: c.offset})
	switch {
	case place.comment:
		c.inIgnore(c.text[place.start:c.offset])
	case place.quote == "" && strings.HasSuffix(c.text[:c.Replace.Start], "."):
		c.inAttribute(place)
	case place.quote == "":
		if place.bracket(0).keyword == "projection_schema" {
			c.offerSchemas()
		}
	case place.holdsCheck(c.text):
		c.inRowCheck(place)
	case len(place.brackets) > 0 && c.inDeclaredString(place):
	case len(place.brackets) > 0 || startsQuery.MatchString(c.text[place.start:c.offset]):
		c.inBodyString(place)
	}
}

var lineageStart = regexp.MustCompile(`^\s*([^\[]+?)\s*\[\s*\\?['"]`)

// inDeclaredString completes a string of the contract language, and reports whether it is one.
func (c *completer) inDeclaredString(place pythonPlace) bool {
	call := place.bracket(0)
	if call.callee == "" {
		// A list or a tuple is its call's argument.
		call = place.bracket(1)
	}
	callee, typed := c.imported(call.callee), c.text[place.start:c.offset]
	first := call.keyword == "" && call.argument == 0
	switch owner := lineageStart.FindStringSubmatch(typed); {
	case call.keyword == "lineage" && owner != nil:
		c.offerLineage(owner[1])
	case call.keyword == "lineage":
		c.Replace = wordAround(c.text, c.offset, ".")
		c.offerSchemas()
		c.offerTables("")
	case callee == "Model" && call.keyword == "filter":
		c.inSQLString(place, conditionOn(c.columnsOf(call.subject)))
	case callee == "model" && isCondition(call.keyword):
		c.inSQLString(place, conditionOn(c.ownColumns()))
	case callee == "model" && call.keyword == "partitioned_by":
		c.offerOwnColumns()
	case callee == "model" && pipeline.Choices(call.keyword) != nil:
		c.offerChoices(call.keyword)
	default:
		return c.inNameString(place, call, callee, first)
	}
	return true
}

// inNameString completes a string that holds one whole name.
func (c *completer) inNameString(place pythonPlace, call bracket, callee string, first bool) bool {
	word := c.Replace
	c.takeWholeString(place)
	switch {
	case (callee == "Model" || callee == "References") && (first || call.keyword == "name" || call.keyword == "table"):
		c.offerTables("")
	case callee == "Model" && call.keyword == "columns", callee == "References" && call.argument == 1:
		c.offerColumnsOf(call.subject)
	case callee == "model" && call.keyword == "columns":
		c.offerOwnColumns()
	case callee == "Parameter":
		c.offerParameters()
	case call.open == '[' && c.project.schemaNamed(callee) != nil:
		c.offerLineage(callee)
	default:
		c.Replace, c.spell = word, nil
		return false
	}
	return true
}

// takeWholeString makes a completion replace all of the cursor's string.
func (c *completer) takeWholeString(place pythonPlace) {
	if strings.ContainsAny(c.text[place.start:c.offset], "\r\n") {
		return
	}
	c.Replace.Start = place.start
	if closing := place.closing(c.text); closing >= c.offset && closing <= lineEnd(c.text, c.offset) {
		c.Replace.End = closing
	}
	c.spell = place.escape
}

func (p pythonPlace) escape(name string) string {
	return strings.NewReplacer(`\`, `\\`, p.quote, `\`+p.quote, "\n", `\n`).Replace(name)
}

// imported undoes "import … as name".
func (c *completer) imported(name string) string {
	for rest := c.text; name != ""; {
		before, after, found := strings.Cut(rest, " as "+name)
		if !found {
			break
		}
		rest = after
		if wordAround(after, 0, "").End == 0 && nameBefore(before, len(before)) != "" {
			return nameBefore(before, len(before))
		}
	}
	return name
}

func (c *completer) offerLineage(owner string) {
	if schema := c.project.schemaNamed(owner); schema != nil {
		c.offerFields(schema)
	} else {
		c.offerColumnsOf(owner)
	}
}

// inRowCheck completes a condition in the checks of the last class that starts before the cursor.
func (c *completer) inRowCheck(place pythonPlace) {
	var columns facts.Table
	for _, schema := range c.schemas() {
		if schema.At.Start < c.offset {
			columns = declaredColumns(schema.Contract().Columns)
		}
	}
	c.inSQLString(place, conditionOn(columns))
}
