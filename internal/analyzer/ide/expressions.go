package ide

import (
	"strings"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/pipeline"
)

// hoverExpression describes the frame variable or else the narrowest expression at an offset.
func hoverExpression(c cursor, offset int) (text paragraphs, at diag.Span) {
	for _, variable := range c.detail.Variables {
		if variable.At.File == c.path && variable.At.Contains(offset) {
			return tableText("A frame with these inferred columns:", variable.Table), variable.At.Span
		}
	}
	e := c.expressionAt(offset)
	switch {
	case e == nil:
		return nil, at
	case e.Table != nil && c.isPython() && !strings.HasPrefix(c.text[e.At.Start:], "*"):
		return tableText("This gives these columns:", *e.Table), e.At.Span
	case e.Table != nil:
		return tableText("This stands for these columns:", *e.Table), e.At.Span
	}
	text.add(block(typeText(e.Column)))
	text.add("An expression" + nullsText(e.Column))
	return text, e.At.Span
}

// expressionAt returns nil between words, and in a comment.
func (c cursor) expressionAt(offset int) (found *facts.Expression) {
	if offset >= len(c.text) || strings.ContainsRune(" \t\r\n", rune(c.text[offset])) || c.isInComment(offset) {
		return nil
	}
	width := func(e *facts.Expression) int { return e.Word.End - e.Word.Start }
	for i := range c.detail.Places.Expressions {
		e := &c.detail.Places.Expressions[i]
		if e.Word.File == c.path && e.Word.Start <= offset && offset < e.Word.End && (found == nil || width(e) < width(found)) {
			found = e
		}
	}
	return found
}

func (s document) isInComment(offset int) bool {
	if !s.isSQL() {
		return false
	}
	for token := range s.dialect().Tokens(s.text) {
		if token.End > offset {
			return token.Kind.IsComment()
		}
	}
	return false
}

func tableText(title string, table facts.Table) (text paragraphs) {
	text.add(title)
	text.add(columnList(table))
	text.add(prose(pipeline.GrainText(table.Grain.Keys)))
	return text
}
