package analyzer

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/parsers"
	"github.com/lakepact/lakepact/parsers/sql"
)

// withFixes offers the edits that would settle a model's quarrel with a contract.
func (s *Snapshot) withFixes(c *Checked, d diag.Diagnostic) diag.Diagnostic {
	field := c.fieldOf(d)
	var fixes []diag.Fix
	switch {
	case d.Rule == diag.ExtraColumn && c.Schema != nil:
		fixes = s.declareColumn(c, d.Column)
	case field == nil:
	case d.Rule == diag.TypeMismatch && d.Location != field.Annotation:
		fixes = slices.Concat(s.addCast(c, field), s.retype(c, field))
	case d.Rule == diag.PossibleNull || d.Rule == diag.NullableInput:
		fixes = s.allowNull(field)
	case d.Rule == diag.MissingColumn:
		fixes = s.removeColumn(c.Schema, field)
	}
	d.Fixes = slices.Concat(d.Fixes, fixes)
	return d
}

// fieldOf finds the declared column that a diagnostic is about.
func (c *Checked) fieldOf(d diag.Diagnostic) *pipeline.Field {
	for _, in := range c.Model.Inputs {
		if in.Projection != nil {
			if field := in.Projection.Field(d.Column); field != nil && field.Annotation == d.Location {
				return field
			}
		}
	}
	if c.Schema == nil || d.Column == "" {
		return nil
	}
	return c.Schema.Field(d.Column)
}

func (s *Snapshot) textAt(at diag.Location) string {
	text, _ := s.Text(at.File)
	return text[at.Start:at.End]
}

func insert(at diag.Location, offset int, text string) diag.Edit {
	return diag.Edit{Location: diag.Span{Start: offset, End: offset}.In(at.File), Text: text}
}

func fix(title string, edits ...diag.Edit) []diag.Fix {
	return []diag.Fix{{Title: title, Edits: edits}}
}

func (s *Snapshot) addCast(c *Checked, field *pipeline.Field) []diag.Fix {
	made, _ := c.made.Column(field.Name)
	if !c.IsSQL() {
		return s.addPolarsCast(made, field.Type)
	}
	name, ok := duck.TypeName(field.Type)
	if !ok || made.Expr.File == "" {
		return nil
	}
	closing := " AS " + name + ")"
	if made.Expr == made.At {
		closing += " AS " + sql.Spell(field.Name)
	}
	return fix("Cast to "+name, insert(made.Expr, made.Expr.Start, "CAST("), insert(made.Expr, made.Expr.End, closing))
}

var plainType = regexp.MustCompile(`^(\w+\.)?([A-Z]\w+)`)

// retype swaps one plain type for another. In Python that takes a module's prefix, or the name may not be imported.
func (s *Snapshot) retype(c *Checked, field *pipeline.Field) []diag.Fix {
	made, _ := c.made.Column(field.Name)
	stored, _ := made.Type.Stored()
	if field.TypeAt.File == "" || stored.Kind.IsNested() || stored.Kind == contract.Decimal || field.Type.Kind == contract.Decimal || len(field.Constraints) > 0 {
		return nil
	}
	match := plainType.FindStringSubmatch(s.textAt(field.TypeAt))
	if match == nil || match[2] != field.Type.String() || match[1] == "" && isPython(field.TypeAt.File) {
		return nil
	}
	at := field.TypeAt
	at.End = at.Start + len(match[0])
	return fix(fmt.Sprintf("Declare %q as %s", field.Name, stored), diag.Edit{Location: at, Text: match[1] + stored.String()})
}

var requiredMarker = regexp.MustCompile(`,\s*(\w+\.)?Required\b(\(\))?`)

func (s *Snapshot) allowNull(field *pipeline.Field) []diag.Fix {
	// Dropping a lone marker would leave an Annotated that Python refuses.
	if field.TypeAt.File == "" || field.Nullable || field.Has(contract.PrimaryKey) || requiredMarker.MatchString(s.textAt(field.Annotation)) {
		return nil
	}
	return fix(fmt.Sprintf("Allow null in %q", field.Name), insert(field.TypeAt, field.TypeAt.End, " | None"))
}

// wholeLines widens a span to its lines and their ending, if nothing else is on them.
func wholeLines(text string, span diag.Span) (diag.Span, bool) {
	start := len(strings.TrimRight(text[:span.Start], " \t"))
	end := len(text) - len(strings.TrimLeft(text[span.End:], " \t"))
	if start > 0 && text[start-1] != '\n' && text[:start] != diag.BOM || end < len(text) && text[end] != '\r' && text[end] != '\n' {
		return span, false
	}
	return diag.Span{Start: start, End: len(text) - len(strings.TrimPrefix(strings.TrimPrefix(text[end:], "\r"), "\n"))}, true
}

// ownFields gives the fields that are written in the schema itself, not inherited.
func ownFields(schema *pipeline.Schema) []pipeline.Field {
	return slices.DeleteFunc(slices.Clone(schema.Fields), func(f pipeline.Field) bool {
		return f.Whole.File != schema.At.File || f.Whole.End < schema.At.Start
	})
}

func (s *Snapshot) removeColumn(schema *pipeline.Schema, field *pipeline.Field) []diag.Fix {
	text, _ := s.Text(field.Whole.File)
	own := ownFields(schema)
	span, alone := wholeLines(text, field.Whole.Span)
	if !alone || len(own) < 2 || !slices.ContainsFunc(own, func(f pipeline.Field) bool { return f.Name == field.Name }) {
		return nil
	}
	return fix(fmt.Sprintf("Remove %q from %s", field.Name, schema.Title()), diag.Edit{Location: span.In(field.Whole.File)})
}

func (s *Snapshot) declareColumn(c *Checked, name string) []diag.Fix {
	made, _ := c.made.Column(name)
	made.Type = nullableInside(made.Type)
	if edits := s.declareColumns(c.Schema, []contract.Column{describe(made).Column}); edits != nil {
		return fix(fmt.Sprintf("Declare %q in %s", name, c.Schema.Title()), edits...)
	}
	return nil
}

// ignoreRemoval gives the text to delete so that a comment no longer names a rule.
func ignoreRemoval(text string, ignore parsers.Ignore, rule parsers.Text) diag.Span {
	if i := slices.Index(ignore.Rules, rule); i > 0 {
		return diag.Span{Start: ignore.Rules[i-1].At.End, End: rule.At.End}
	} else if len(ignore.Rules) > 1 {
		return diag.Span{Start: rule.At.Start, End: ignore.Rules[1].At.Start}
	}
	// Words after the suppression are its reason, and would be code without the comment's start.
	comment := ignore.Comment
	comment.End += strings.IndexAny(text[comment.End:]+"\n", "\r\n")
	if rest := strings.TrimSpace(text[ignore.Comment.End:comment.End]); strings.HasPrefix(rest, "#") || strings.HasPrefix(rest, "--") {
		return diag.Span{Start: comment.Start, End: comment.Start + strings.LastIndex(text[comment.Start:comment.End], rest)}
	}
	if span, alone := wholeLines(text, comment); alone {
		return span
	}
	return diag.Span{Start: len(strings.TrimRight(text[:comment.Start], " \t")), End: comment.End}
}
