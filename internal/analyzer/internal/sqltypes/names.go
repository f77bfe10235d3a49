package sqltypes

import (
	_ "embed"
	"strings"
	"sync"

	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/parsers/sql"
)

// generatedKeywords lists the words that DuckDB quotes when it prints a name.
//
//go:embed keywords.txt
var generatedKeywords string

var keywords = sync.OnceValue(func() map[string]bool { return setOf(generatedKeywords) })

// ColumnName gives the name that DuckDB gives a column with no alias, which is its expression
// as DuckDB prints it. It is "" for a form whose printing is not known here.
func ColumnName(e *sql.Expr, text string) string {
	p := printer{text: text}
	p.expr(e)
	if p.unknown {
		return ""
	}
	return p.String()
}

type printer struct {
	strings.Builder
	text    string
	unknown bool
}

func (p *printer) write(parts ...string) {
	for _, part := range parts {
		p.WriteString(part)
	}
}

func (p *printer) name(name string) {
	isPlain := name != "" && strings.Trim(sql.Fold(name), "abcdefghijklmnopqrstuvwxyz_0123456789") == "" && (name[0] < '0' || name[0] > '9')
	if !isPlain || keywords()[sql.Fold(name)] {
		name = duck.Quote(name)
	}
	p.write(name)
}

// around writes each argument after one of the parts.
func (p *printer) around(args []*sql.Expr, parts ...string) {
	for i, part := range parts {
		p.write(part)
		if i < len(args) && i < len(parts)-1 {
			p.expr(args[i])
		}
	}
}

func (p *printer) list(open string, args []*sql.Expr, separator, closing string) {
	p.write(open)
	for i, arg := range args {
		if i > 0 {
			p.write(separator)
		}
		p.expr(arg)
		p.unknown = p.unknown || arg.Alias.Text != ""
	}
	p.write(closing)
}

var printedComparisons = [...]string{" = ", " != ", " < ", " <= ", " > ", " >= ", " IS DISTINCT FROM ", " IS NOT DISTINCT FROM "}

func (p *printer) expr(e *sql.Expr) {
	const longest = 4096
	p.unknown = p.unknown || p.Len() > longest
	switch {
	case p.unknown:
	case e.Class == sql.Column:
		for i, part := range e.Path {
			p.write("."[:min(i, 1)])
			p.name(part.Text)
		}
	case e.Class == sql.Constant:
		p.constant(e)
	case e.Class == sql.Function:
		p.call(e)
	case e.Class == sql.Cast:
		p.cast(e)
	case e.Class == sql.Case:
		p.write("CASE ")
		for parts := e.Args; len(parts) > 1; parts = parts[2:] {
			p.around(parts, " WHEN (", ") THEN (", ")")
		}
		p.around(e.Args[len(e.Args)-1:], " ELSE ", " END")
	case e.Class == sql.Comparison && (e.Form != sql.Special || e.Op == sql.Equal):
		p.around(e.Args, "(", printedComparisons[e.Op-sql.Equal], ")")
	case e.Class == sql.Conjunction:
		p.list("(", e.Args, [...]string{" AND ", " OR "}[e.Op-sql.And], ")")
	case e.Class == sql.Between:
		p.around(e.Args, "(", " BETWEEN ", " AND ", ")")
	case e.Op == sql.Not:
		p.around(e.Args, "(NOT ", ")")
	case e.Op == sql.IsNull:
		p.around(e.Args, "(", " IS NULL)")
	case e.Op == sql.IsNotNull:
		p.around(e.Args, "(", " IS NOT NULL)")
	case e.Op == sql.In:
		p.around(e.Args, "(", " IN ")
		p.list("(", e.Args[1:], ", ", "))")
	case e.Op == sql.Coalesce:
		p.list("COALESCE(", e.Args, ", ", ")")
	default:
		p.unknown = true
	}
}

func (p *printer) constant(e *sql.Expr) {
	switch e.Op {
	case sql.Null:
		p.write("NULL")
	case sql.Text:
		p.write(duck.Literal(e.Name))
	default:
		p.write(e.Name)
	}
}

func (p *printer) call(e *sql.Expr) {
	switch {
	case e.Form == sql.Special || e.Path != nil || e.Orders != nil || e.IgnoreNulls:
		p.unknown = true
	case e.Form == sql.Infix:
		p.around(e.Args, "(", " "+e.Name+" ", ")")
	case e.Form == sql.Prefix:
		p.around(e.Args, "("+e.Name+"(", "))")
	default:
		p.name(e.Name)
		open := "("
		if e.Distinct {
			open = "(DISTINCT "
		}
		p.list(open, e.Args, ", ", ")")
		if e.Filter != nil {
			p.around([]*sql.Expr{e.Filter}, " FILTER (WHERE ", ")")
		}
	}
}

// printedTypes has the types that are keywords. DuckDB prints most others as they are written.
var printedTypes = map[string]string{
	"int": "INTEGER", "integer": "INTEGER", "bigint": "BIGINT", "smallint": "SMALLINT", "boolean": "BOOLEAN", "varchar": "VARCHAR",
	"timestamp": "TIMESTAMP", "decimal": "DECIMAL", "numeric": "DECIMAL", "date": "", "double": "", "text": "",
}

func (p *printer) cast(e *sql.Expr) {
	written := p.text[e.Type.Span.Start:e.Type.Span.End]
	name, known := printedTypes[e.Type.Name]
	switch {
	case name == "DECIMAL" && len(e.Type.Modifiers) == 2 && written[0] != '"':
		name += "(" + strings.Join(e.Type.Modifiers, ", ") + ")"
	case !known || !sql.SameName(written, e.Type.Name):
		p.unknown = true
	case name == "":
		name = written
	}
	if e.Try {
		p.write("TRY_")
	}
	p.around(e.Args, "CAST(", " AS "+name+")")
}
