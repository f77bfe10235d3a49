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

func (c *completer) inQueryFile() {
	for token := range sql.Tokens(c.text) {
		if token.Start >= c.offset {
			break
		}
		if c.offset > token.End {
			continue
		}
		switch inside := c.offset < token.End || token.Unclosed; token.Kind {
		case sql.LineComment:
			c.inComment(token.Start)
			return
		case sql.String, sql.BlockComment, sql.Number:
			if inside || token.Kind != sql.BlockComment {
				return
			}
		case sql.Param:
			c.offerParameters()
			return
		case sql.QuotedName:
			c.Replace.Start = token.Start
			if !token.Unclosed && !strings.ContainsAny(token.Text(c.text), "\r\n") {
				c.Replace.End = token.End
			}
			if strings.ContainsAny(c.text[token.Start:c.offset], "\r\n") {
				return
			}
			c.spell = func(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }
		default:
		}
	}
	c.inQuery()
}

// placeholder stands for the name being typed, so that the query can parse.
const placeholder = "x"

func (c *completer) inQuery() {
	text := c.text[:c.Replace.Start] + placeholder + c.text[c.Replace.End:]
	q := words{c.project.ParseAs(c.path, text)}
	at := q.TokenAt(c.Replace.Start)
	if at == len(q.Tokens) {
		return
	}
	first, qualifier := at, ""
	for q.is(first-1, ".") && q.named(first-2) {
		first, qualifier = first-2, q.Tokens[at-2].Name(text)
	}
	quoted := c.spell != nil
	if !quoted {
		c.spell = q.Dialect.Spell
	}
	switch {
	case q.wantsTable(first):
		if qualifier == "" {
			c.offer(Table, slices.Values(q.Outline.CTEs), func(string) (string, string) { return "WITH query", "" })
		}
		if c.draft != nil {
			if qualifier == "" && !quoted {
				c.offerRefs()
			}
			return
		}
		spell := c.spell
		c.spell = func(name string) string {
			if namespace, table, ok := strings.Cut(name, "."); ok {
				return spell(namespace) + "." + spell(table)
			}
			return spell(name)
		}
		c.offerTables(qualifier)
	case q.is(first-1, "as") && c.draft != nil:
		c.offerListed()
	case q.is(first-1, "as"):
		c.offerUnmade()
	case q.is(first-1, "::", ":") || q.wantsTable(first-1):
	case c.draft != nil:
		c.offerScopes(narrowest(c.project.DetailOfDraft(c.path, q.Tree, c.draft.Tables).Scopes, c.path, q.Tokens[at].End, qualifier), qualifier)
	default:
		c.offerScopes(narrowest(c.project.DetailOfQuery(c.ctx, c.path, text).Scopes, c.path, q.Tokens[at].End, qualifier), qualifier)
	}
}

func (c *completer) offerScopes(scopes []facts.Scope, qualifier string) {
	for _, scope := range scopes {
		c.offerColumns(scope.Table)
	}
	for _, scope := range scopes {
		if qualifier == "" {
			c.offer(Table, slices.Values([]string{scope.Qualifier}), nil)
		}
	}
}

// offerUnmade offers as an alias the columns that the contract declares.
func (c *completer) offerUnmade() {
	if model := c.modelAt(c.offset); model != nil && model.Schema != nil {
		c.offerFields(model.Schema)
	}
}

// words asks about the tokens of a query.
type words struct{ *sql.Tree }

func (w words) is(i int, options ...string) bool {
	return i >= 0 && slices.Contains(options, w.Tokens[i].Word)
}

func (w words) named(i int) bool { return i >= 0 && isName(w.Tokens[i]) }

// wantsTable reports whether a table's name starts at token i.
func (w words) wantsTable(i int) (wants bool) {
	w.Inspect(func(node any) {
		item, isFrom := node.(*sql.From)
		wants = wants || i >= 0 && isFrom && item.Kind == sql.FromTable && item.Path[0].Start == w.Tokens[i].Start
	})
	return wants
}

const typeWords = `Annotated String Int64 Int32 Float64 Float32 Bool Decimal Date32 Time TimestampMicro TimestampMicroUTC TimestampNano
	TimestampNanoUTC Binary UUID Any Literal list dict None`

var (
	directiveStart  = regexp.MustCompile(`^--\s*(?:lakepact|bauplan):\s*`)
	optionStart     = regexp.MustCompile(`^(\w+)\s*=`)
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
	case "overwrite_filter":
		if !c.inParameter() {
			c.spell = sql.Spell
			c.offerOwnColumns()
		}
	default:
		c.offerChoices(key)
	}
}

func (c *completer) inParameter() bool {
	found := strings.HasSuffix(c.text[:c.Replace.Start], "$")
	if found {
		c.offerParameters()
	}
	return found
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
