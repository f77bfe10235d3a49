package ide

import (
	"slices"
	"strings"
	"unicode"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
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
			if c.embedded == nil {
				c.inComment(token.Start)
			}
			return
		case sql.String:
			if inside {
				c.inQueryString(token)
			}
			return
		case sql.BlockComment, sql.Number:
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

// queryCompleter completes at a place in a query, whose tree has the placeholder there.
type queryCompleter struct {
	*completer
	queryPlace
	tree words
	// scopes are the tables that can be named. If guessed is set, the query has no FROM, and they are those that it is likely to read.
	scopes  []facts.Scope
	guessed bool
}

// parseAround reads the query with some text in place of a span, or returns nil if it is past the parser's limits.
func (c *completer) parseAround(span diag.Span, text string) *queryCompleter {
	tree := words{c.project.ParseAs(c.path, c.text[:span.Start]+text+c.text[span.End:])}
	if tree.TokenAt(span.Start) == len(tree.Tokens) {
		return nil
	}
	return &queryCompleter{completer: c, tree: tree, queryPlace: placeIn(tree.Tree, diag.Span{Start: span.Start, End: span.Start + len(text)})}
}

func (c *completer) inQuery() {
	q := c.parseAround(c.Replace, placeholder)
	if q == nil {
		return
	}
	first := q.tree.TokenAt(c.Replace.Start)
	var path []string
	for q.tree.is(first-1, ".") && q.tree.named(first-2) {
		first -= 2
		path = slices.Insert(path, 0, q.tree.Tokens[first].Name(q.tree.Text))
	}
	expected := sql.Expect(c.text[:q.tree.Tokens[first].Start], q.tree.Dialect)
	isBare := c.spell == nil && path == nil
	if c.spell == nil {
		c.spell = q.tree.Dialect.Spell
	}
	switch {
	case expected.Table:
		q.offerSources(path, isBare)
	case expected.Type && isBare:
		q.offerTypes()
	case q.tree.is(first-1, "as") && q.clause == inSelect:
		c.offerUnmade()
	case q.tree.wantsTable(first-1) && isBare:
		q.offerTypedAlias(q.tree.Tokens[first-1])
	case q.clause == inUsing:
		q.offerSharedColumns()
	case path != nil:
		q.offerMembers(path)
	case expected.Operand || q.clause == inStarList:
		q.offerOperands(isBare)
	}
	if isBare {
		q.offerKeywords(expected.Keywords)
	}
	if isBare && expected.Operand {
		q.offerFunctions()
	}
}

// scopesIn follows a query, and gives the tables that it can name at the cursor.
func (q *queryCompleter) scopesIn(tree *sql.Tree) []facts.Scope {
	switch {
	case q.embedded != nil:
		return q.embedded.scopes
	case q.draft != nil:
		return narrowest(q.project.WithContext(q.ctx).DetailOfDraft(q.path, tree, q.draft.Tables).Scopes, q.path, q.at.End)
	}
	return narrowest(q.project.DetailOfQuery(q.ctx, q.path, tree.Text).Scopes, q.path, q.at.End)
}

func (q *queryCompleter) findScopes() {
	q.scopes = q.scopesIn(q.tree.Tree)
	if q.query != nil && q.query.From == nil && q.query.Kind == sql.Select && q.embedded == nil {
		q.scopes, q.guessed = append(q.scopes, q.likelyScopes()...), true
	}
}

// offerSources offers what FROM and JOIN can read.
func (q *queryCompleter) offerSources(path []string, isBare bool) {
	if path == nil {
		q.offer(Table, slices.Values(q.visibleCTEs()), func(string) (string, string) { return "WITH query", "" })
	}
	first, spell := len(q.Items), q.spell
	switch {
	case q.embedded != nil:
		q.offer(Table, slices.Values(q.embedded.tables), nil)
	case q.draft != nil && isBare:
		q.offerRefs()
	case q.draft == nil:
		q.spell = func(name string) string {
			if namespace, table, ok := strings.Cut(name, "."); ok {
				return spell(namespace) + "." + spell(table)
			}
			return spell(name)
		}
		q.offerTables(strings.Join(path, "."))
	}
	if path == nil && q.embedded == nil {
		q.rankTables(first)
	}
}

// offerTypedAlias puts first the few letters after a table's name, so that Enter does not turn the alias o into ORDER BY.
func (q *queryCompleter) offerTypedAlias(table sql.Token) {
	const longest = 2
	if typed := q.typed(); len(typed) <= longest && lineEnd(q.text, table.End) >= q.offset && q.spell(typed) == typed {
		q.Partial = true
		q.offer(Table, slices.Values([]string{typed}), func(string) (string, string) { return "alias", "" })
	}
}

// visibleCTEs lists those that can be read at the cursor, the latest first.
func (q *queryCompleter) visibleCTEs() (names []string) {
	isRecursive := slices.ContainsFunc(q.tree.Tokens, func(t sql.Token) bool { return t.Word == "recursive" })
	for _, around := range q.queries {
		for _, cte := range around.CTEs {
			if cte.Query.Span.End < q.at.Start || isRecursive && cte.Name.End < q.at.Start {
				names = append(names, cte.Name.Text)
			}
		}
	}
	slices.Reverse(names)
	return names
}

// offerUnmade offers as an alias the columns that the contract declares.
func (c *completer) offerUnmade() {
	if c.draft != nil {
		c.offerListed()
	} else if model := c.modelAt(c.offset); model != nil && model.Schema != nil && c.embedded == nil {
		c.offerFields(model.Schema)
	}
}

// cased writes words in the case of what is typed, or else of the query's first keyword.
func (q *queryCompleter) cased(list []string) []string {
	sample := q.typed()
	if sample == "" && q.embedded == nil && q.tree.is(0, "select", "with", "from") {
		sample = q.tree.Tokens[0].Text(q.tree.Text)
	}
	if strings.ContainsFunc(sample, unicode.IsLower) {
		return list
	}
	return mapped(list, strings.ToUpper)
}

func (q *queryCompleter) offerKeywords(keywords []string) {
	if q.embedded != nil && q.embedded.isCondition && len(q.queries) == 1 {
		keywords = slices.DeleteFunc(keywords, func(phrase string) bool { return slices.Contains(clauseKeywords, phrase) })
	}
	q.spell = nil
	q.offer(Keyword, slices.Values(q.cased(keywords)), nil)
}

var clauseKeywords = strings.Split("select,group by,having,window,qualify,order by,limit,offset,union,union all,except,intersect,over,filter,within group", ",")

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
