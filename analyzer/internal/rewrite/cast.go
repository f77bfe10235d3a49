package rewrite

import (
	"regexp"

	"github.com/lakepact/lakepact/analyzer/internal/frames/polars"
	"github.com/lakepact/lakepact/analyzer/internal/front"
	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/parsers/python"
	"github.com/lakepact/lakepact/parsers/sql"
)

// SQLCast offers to cast the SQL expression that makes a column.
func SQLCast(made facts.Column, field *pipeline.Field) []diag.Fix {
	name, ok := duck.TypeName(field.Type)
	at := made.Expr
	if !ok || at.File == "" {
		return nil
	}
	closing := " AS " + name + ")"
	if at == made.At {
		closing += " AS " + sql.Spell(field.Name)
	}
	return []diag.Fix{{Title: "Cast to " + name, Edits: []diag.Edit{diag.Insert(at.File, at.Start, "CAST("), diag.Insert(at.File, at.End, closing)}}}
}

// polarsCall finds the name under which an expression knows Polars.
var polarsCall = regexp.MustCompile(`^[(\s]*(\w+)\.(?:col|len|lit|when|sum|mean|min|max|count|coalesce)\b`)

// PolarsCast offers to cast the Polars expression that makes a column.
func PolarsCast(s *front.Sources, made facts.Column, to contract.Type) []diag.Fix {
	name, ok := polars.TypeName(to)
	if !ok || made.Expr.File == "" {
		return nil
	}
	text := s.TextAt(made.Expr)
	match := polarsCall.FindStringSubmatch(text)
	if match == nil {
		return nil
	}
	e, _ := python.ParseExpr(text, 0)
	if _, isCall := e.(*python.Call); !isCall {
		text = "(" + text + ")"
	}
	name = match[1] + "." + name
	return []diag.Fix{{Title: "Cast to " + name, Edits: []diag.Edit{{Location: made.Expr, Text: text + ".cast(" + name + ")"}}}}
}
