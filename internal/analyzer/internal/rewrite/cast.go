package rewrite

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/frames/polars"
	"github.com/lakepact/lakepact/internal/analyzer/internal/front"
	"github.com/lakepact/lakepact/internal/analyzer/internal/sqltypes"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/internal/spark/sparksql"
	"github.com/lakepact/lakepact/parsers/python"
	"github.com/lakepact/lakepact/parsers/sql"
)

// SQLCast offers to cast the SQL expression that makes a column.
func SQLCast(s *front.Sources, made facts.Column, field *pipeline.Field) []diag.Fix {
	at := made.Expr
	if at.File == "" {
		return nil
	}
	dialect := s.File(at.File).Dialect
	name, ok := duck.TypeName(field.Type)
	if dialect == sql.Spark {
		name, ok = sparksql.TypeName(field.Type)
	}
	if !ok || !sqlConverts(dialect, made.Type, field.Type) {
		return nil
	}
	closing := " AS " + name + ")"
	if at == made.At {
		closing += " AS " + dialect.Spell(field.Name)
	}
	return []diag.Fix{{Title: "Cast to " + name, Edits: []diag.Edit{diag.Insert(at.File, at.Start, "CAST("), diag.Insert(at.File, at.End, closing)}}}
}

func isMoment(kind contract.Kind) bool { return kind.IsTimestamp() || kind == contract.Date32 }

// converts reports whether every engine can cast some values of one kind to another.
func converts(from, to contract.Kind) bool {
	isCount := func(kind contract.Kind) bool { return kind.IsNumber() || kind == contract.Bool }
	switch {
	case isCount(from):
		return isCount(to) || to == contract.String
	case isMoment(from):
		return isMoment(to) || to == contract.String
	case from == contract.String:
		return to.IsNumber() || to == contract.Binary
	}
	return to == contract.String && (from.IsTemporal() || from == contract.Binary)
}

// sqlConverts goes by a table, since DuckDB binds a cast between any two types and fails at the first value.
func sqlConverts(dialect sql.Dialect, from, to contract.Type) bool {
	partsConvert := func(a, b contract.Column) bool {
		return sql.SameName(a.Name, b.Name) && (contract.Cast(a.Type, b.Type) != contract.Refused || sqlConverts(dialect, a.Type, b.Type))
	}
	switch {
	case to.Kind == contract.String:
		return true
	case from.Kind.IsNested() || to.Kind.IsNested():
		return from.Kind == to.Kind && slices.EqualFunc(from.Fields, to.Fields, partsConvert)
	case from.Kind == contract.String:
		return true
	}
	return converts(from.Kind, to.Kind) || dialect == sql.DuckDB && from.Kind.IsTimestamp() && !from.Kind.IsZoned() && to.Kind == contract.Time
}

// FailsOnAValue reports whether a column is known to hold a value that DuckDB cannot cast to a type.
func FailsOnAValue(typer *sqltypes.Typer, made facts.Column, to contract.Type) bool {
	target := sqltypes.Of(to)
	if target == nil || made.Type.Kind != contract.String && !(made.Type.Kind.IsNumber() && to.Kind.IsNumber()) {
		return false
	}
	const mostTried = 20
	values := made.Values
	values.Known = values.Known[:min(len(values.Known), mostTried)]
	return slices.ContainsFunc(values.Occurring(), func(known facts.Literal) bool {
		return typer.FailsToCast(sqltypes.Literal(&sql.Expr{Op: sql.Text, Name: known.Value.Text}), target) != nil
	})
}

// polarsCall finds the start of an expression that is a call to Polars, through its module or an imported name.
var polarsCall = regexp.MustCompile(`^[(\s]*(?:(\w+)\.)?(col|len|lit|when|sum|mean|min|max|count|coalesce)\b`)

// PolarsCast offers to cast the Polars expression that makes a column.
func PolarsCast(s *front.Sources, made facts.Column, to contract.Type) []diag.Fix {
	name, ok := polars.TypeName(to)
	if !ok || made.Expr.File == "" || !polarsConverts(made, to) {
		return nil
	}
	text, w := s.TextAt(made.Expr), newWriter(s, made.Expr.File)
	switch match := polarsCall.FindStringSubmatch(text); {
	case match != nil && match[1] != "":
		name = match[1] + "." + name
	case match != nil && w.imported["polars."+match[2]] == match[2]:
		class, _, _ := strings.Cut(name, "(")
		name = w.member("polars", class) + name[len(class):]
	default:
		return nil
	}
	e, _ := python.ParseExpr(text, 0)
	if _, isCall := e.(*python.Call); !isCall {
		text = "(" + text + ")"
	}
	return []diag.Fix{{Title: "Cast to " + name, Edits: append(w.imports(), diag.Edit{Location: made.Expr, Text: text + ".cast(" + name + ")"})}}
}

// polarsConverts knows that Polars reads less text than DuckDB does: an integer has digits alone.
func polarsConverts(made facts.Column, to contract.Type) bool {
	isNoInteger := func(known facts.Literal) bool {
		_, err := strconv.ParseInt(known.Value.Text, 10, 64)
		return err != nil
	}
	switch from := made.Type.Kind; {
	case from == contract.String && (to.Kind == contract.Int32 || to.Kind == contract.Int64):
		return !slices.ContainsFunc(made.Values.Occurring(), isNoInteger)
	case from == contract.Bool && to.Kind == contract.Decimal:
		return false
	}
	return converts(made.Type.Kind, to.Kind)
}
