package ide

import (
	"regexp"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/marker"
	"github.com/lakepact/lakepact/internal/partitioning"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/parsers/sql"
)

const typeWords = `Annotated String Int64 Int32 Float64 Float32 Bool Decimal Date32 Time TimestampMicro TimestampMicroUTC TimestampNano
	TimestampNanoUTC Binary UUID Any Literal list dict None`

var (
	directiveStart  = regexp.MustCompile(`^--\s*(?:lakepact|bauplan):\s*`)
	optionStart     = regexp.MustCompile(`^(\w+)\s*=`)
	checkStart      = regexp.MustCompile(`^check\s+[^:]+:`)
	columnStart     = regexp.MustCompile(`^column\s+`)
	annotationStart = regexp.MustCompile(`^column\s+(?:"[^"]*"|[^:"]+)\s*:`)
)

func (c *completer) inComment(start int) {
	comment := c.text[start:c.offset]
	if c.inIgnore(comment) || c.draft != nil {
		return
	}
	prefix := directiveStart.FindString(comment)
	body := comment[len(prefix):]
	switch option := optionStart.FindStringSubmatch(body); {
	case prefix == "":
		word, typed := c.project.directiveWord(), strings.TrimSpace(strings.TrimPrefix(comment, "--"))
		if strings.HasPrefix(word, typed) {
			c.offerWords(word + ":")
		}
	case c.Replace.Start == start+len(prefix):
		if strings.HasSuffix(prefix, ":") {
			c.spell = func(key string) string { return " " + key }
		}
		c.offerWords("column check")
		for _, common := range []bool{true, false} {
			offerRows(c, pipeline.Options, func(o pipeline.Option) (string, string) {
				if o.In&pipeline.InDirective == 0 || o.Common != common {
					return "", ""
				}
				return o.Name, o.Doc
			})
		}
		c.offerWords("ignore")
	case annotationStart.MatchString(body):
		c.inAnnotation(start + len(prefix) + len(annotationStart.FindString(body)))
	case columnStart.MatchString(body):
		c.offerUndeclared()
	case checkStart.MatchString(body):
		c.inDirectiveCondition(start + len(prefix) + len(checkStart.FindString(body)))
	case option != nil && isCondition(option[1]):
		c.inDirectiveCondition(start + len(prefix) + len(option[0]))
	case option != nil:
		c.inOption(option[1])
	}
}

func (c *completer) inOption(key string) {
	switch key {
	case "output_schema":
		c.offerSchemas()
	case "partitioned_by":
		c.offerOwnColumns()
		offerRows(c, partitioning.Transforms, func(t partitioning.Transform) (string, string) { return t.Name, t.Doc })
	default:
		c.offerChoices(key)
	}
}

func (c *completer) inDirectiveCondition(start int) {
	// The condition may be in double quotes.
	if written := strings.TrimLeft(c.text[start:c.offset], " "); strings.HasPrefix(written, `"`) && strings.Count(written, `"`) == 1 && strings.Contains(written, " ") {
		start = c.offset - len(written) + 1
	}
	c.inSQL(diag.Span{Start: start, End: lineEnd(c.text, c.offset)}, conditionOn(c.ownColumns()))
}

// offerUndeclared offers the query's columns that have no directive yet.
func (c *completer) offerUndeclared() {
	model := c.modelAt(c.offset)
	if model == nil {
		return
	}
	left := slices.DeleteFunc(slices.Clone(model.Inference.Output.Columns), func(made facts.Column) bool {
		return model.Schema != nil && model.Schema.Field(made.Name) != nil && !model.Schema.Field(made.Name).At.Contains(c.offset)
	})
	c.spell = func(name string) string {
		if identifier.MatchString(name) {
			return name
		}
		return sql.Spell(name)
	}
	c.offerColumns(facts.Table{Columns: left})
}

func (c *completer) inAnnotation(start int) {
	place := scanPython(c.text, diag.Span{Start: start, End: c.offset})
	switch inner := place.bracket(0); {
	case place.quote != "":
		c.inDeclaredString(place)
	case inner.open == '(':
	case inner.callee == "Annotated" && inner.argument > 0:
		offerRows(c, marker.All, func(m marker.Marker) (string, string) { return m.Name, m.Doc })
		c.offerSchemas()
	default:
		c.offerWords(typeWords)
	}
}
