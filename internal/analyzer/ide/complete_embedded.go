package ide

import (
	"regexp"
	"strings"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
)

// embedded is what SQL in a string or a directive can name.
type embedded struct {
	scopes []facts.Scope
	tables []string
	// isCondition means that it is not a whole query.
	isCondition bool
}

func conditionOn(table facts.Table) *embedded {
	return &embedded{scopes: []facts.Scope{{Table: table}}, isCondition: true}
}

var startsQuery = regexp.MustCompile(`^(?i)[\s\\]*(select|with|from)\s`)

// inSQL completes in a stretch of the file that holds SQL.
func (c *completer) inSQL(span diag.Span, names *embedded) {
	lead := ""
	if names.isCondition {
		lead = "SELECT * FROM t WHERE "
	}
	// A quote that Python escapes is a plain one to SQL, and a space keeps the offsets.
	text := lead + strings.NewReplacer(`\"`, ` "`, `\'`, ` '`).Replace(c.text[span.Start:span.End])
	shift := span.Start - len(lead)
	inner := &completer{document: document{c.project, c.path, text}, ctx: c.ctx, offset: c.offset - shift, offered: c.offered, embedded: names}
	inner.Replace = wordAround(text, inner.offset, "")
	inner.inQueryFile()
	c.Completions, c.Replace = inner.Completions, inner.Replace.Shift(shift)
	if strings.HasPrefix(c.text[max(0, c.Replace.Start-1):], `\"`) {
		c.Replace.Start--
	}
	if strings.HasPrefix(c.text[max(0, c.Replace.End-1):], `\'`) {
		c.Replace.End--
	}
}

// inSQLString is inSQL for the Python string at the cursor.
func (c *completer) inSQLString(place pythonPlace, names *embedded) {
	end := max(c.Replace.End, place.closing(c.text))
	c.inSQL(diag.Span{Start: place.start, End: end}, names)
	for i := range c.Items {
		c.Items[i].Text = place.escape(c.Items[i].Text)
	}
}

// holdsCondition reports whether the string at the cursor is a filter or a row check.
func (p pythonPlace) holdsCondition(text string) bool {
	return p.bracket(0).keyword == "filter" || isCondition(p.bracket(0).keyword) || p.holdsCheck(text)
}

// isCondition reports whether a model's option is a condition on its own columns.
func isCondition(option string) bool { return option == "overwrite_filter" || option == "delete_when" }

func (p pythonPlace) holdsCheck(text string) bool {
	before := strings.TrimRight(text[:p.start-len(p.quote)], " \t\r\n")
	return p.bracket(0).open == '{' && p.bracket(1).keyword == "checks" && strings.HasSuffix(before, ":")
}
