package pandas

import (
	"regexp"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/analyzer/internal/frames"
	"github.com/lakepact/lakepact/internal/analyzer/internal/pyconst"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/parsers/python"
)

var (
	// queryParts matches a string, a name between backticks, a variable after @, and a comment's start.
	queryParts = regexp.MustCompile(`(?s)'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|` + "`[^`]+`" + `|@[\pL_][\pL\pN_]*|#`)
	// levelName matches what pandas calls an index or the names of columns.
	levelName = regexp.MustCompile(`^(index|columns|[ic]level_\d+)$`)
	// queryWords mean something to pandas or to numexpr in a query.
	queryWords = frames.Words(`Timestamp datetime list tuple inf Inf nan NaT abs arccos arccosh arcsin arcsinh arctan arctan2 arctanh ceil
		cos cosh exp expm1 floor log log10 log1p max min prod sin sinh sqrt sum tan tanh`)
)

// queryNames is what the text of a query() names.
type queryNames struct {
	// columns are in the order of the text, without backticks.
	columns []diag.Span
	// attributes has, by the start of a column, the attribute that is taken of it.
	attributes map[int]string
	// reachesOut means that it calls a variable, or looks into one.
	reachesOut bool
}

// readQuery reports whether the text is an expression whose names can all be told.
func readQuery(text string) (found queryNames, ok bool) {
	ok = true
	// Each of pandas' own words becomes a Python name of its length.
	plain := queryParts.ReplaceAllStringFunc(text, func(part string) string {
		ok = ok && part != "#"
		if part[0] == '@' || part[0] == '`' {
			return strings.Repeat("_", len(part))
		}
		return part
	})
	trimmed := strings.TrimLeft(plain, " \t\r\n")
	tree, faults := python.ParseExpr(trimmed, len(plain)-len(trimmed))
	if !ok || len(faults) > 0 || strings.Contains(strings.TrimSpace(trimmed), "\n") {
		return found, false
	}
	isVariable := func(e python.Expr) bool { return text[e.Span().Start] == '@' }
	called := map[python.Expr]bool{}
	found.attributes = map[int]string{}
	python.Walk(tree, func(n python.Node) bool {
		switch n := n.(type) {
		case *python.Lambda, *python.Comprehension, *python.Named, *python.FString:
			ok = false
		case *python.Call:
			called[n.Func], found.reachesOut = true, found.reachesOut || isVariable(n.Func)
		case *python.Subscript:
			found.reachesOut = found.reachesOut || isVariable(n.Value)
		case *python.Attribute:
			found.attributes[n.Value.Span().Start], found.reachesOut = n.Attr.Name, found.reachesOut || isVariable(n.Value)
		case *python.Name:
			// In not@flag, the keyword and the variable have become one name.
			ok = ok && !strings.ContainsAny(strings.TrimSuffix(text[n.At.Start+1:n.At.End], "`"), "@`")
			if text[n.At.Start] == '`' {
				found.columns = append(found.columns, diag.Span{Start: n.At.Start + 1, End: n.At.End - 1})
				found.attributes[n.At.Start+1] = found.attributes[n.At.Start]
			} else if !isVariable(n) && !called[n] {
				found.columns = append(found.columns, n.At)
			}
		}
		return ok
	})
	slices.SortFunc(found.columns, func(a, b diag.Span) int { return a.Start - b.Start })
	return found, ok
}

// isReadQuery reports whether lookUpQuery follows a text.
func isReadQuery(v frames.Value) bool {
	query, known := frames.AsText(v)
	_, ok := readQuery(query.Text)
	return known && ok
}

// lookUpQuery finds the columns that a query() names.
func lookUpQuery(c *frames.Call, query frames.Constant) {
	found, ok := readQuery(query.Text)
	if !ok {
		return
	}
	s, rest, from := c.Shape().WithIndex(), "", 0
	for _, span := range found.columns {
		text := query.Text[span.Start:span.End]
		name := pyconst.Computed(text, query.At)
		if at, isSpelt := query.Locate(span); isSpelt {
			name = pyconst.Word(text, at)
		}
		// A class wins over a column of its name.
		mayBeOther := queryWords[text] || levelName.MatchString(text) || c.MayBeClass(text)
		if mayBeOther && !s.Has(text) {
			continue
		}
		c.Trace.NamedInCode(c.Lookup(s, name), found.attributes[span.Start], mayBeOther)
		rest, from = rest+query.Text[from:span.Start], span.End
	}
	c.Trace.RestOfCode(query.At, rest+query.Text[from:], found.reachesOut)
}
