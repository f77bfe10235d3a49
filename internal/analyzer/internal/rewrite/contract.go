package rewrite

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/front"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/parsers"
)

// Module writes a contract as Python: one TableSchema, and one for each struct in it.
func Module(s *front.Sources, table string, declared contract.Contract) string {
	w := newWriter(s, printed)
	w.class(pipeline.Bare(table), declared)
	return diag.Apply("", w.appended())
}

// Columns adds lines after a schema's last column.
func Columns(s *front.Sources, schema *pipeline.Schema, columns []contract.Column) []diag.Edit {
	own := schema.OwnFields()
	if len(own) == 0 || slices.ContainsFunc(columns, func(c contract.Column) bool { return pipeline.Holds(c.Type, contract.Struct) }) {
		return nil
	}
	last := own[len(own)-1].Whole
	w := newWriter(s, last.File)
	lines := diag.NewLines(w.text)
	first, _ := lines.Position(last.Start, diag.Bytes)
	final, _ := lines.Position(last.End, diag.Bytes)
	start := w.newline + w.text[lines.Line(first).Start:last.Start]
	if strings.TrimSpace(start) != "" {
		return nil
	}
	added := diag.Insert(last.File, lines.Line(final).End, start+strings.Join(w.columns(columns), start))
	return append(w.imports(), added)
}

// Directives declares columns at the top of a SQL file.
func Directives(s *front.Sources, c *pipeline.Model, declared contract.Contract) []diag.Edit {
	w := newWriter(s, c.File)
	w.structs = newWriter(s, schemasFile)
	lines := w.columns(declared.Columns)
	if declared.AllowExtra {
		lines = append(lines, w.directive+"extra = allow")
	}
	at := w.importsEnd
	if directives, _, _ := parsers.Directives(c.File, w.text); len(directives) > 0 {
		at = directives[len(directives)-1].Whole.End
		at += strings.IndexByte(w.text[at:], '\n') + 1
	}
	return append(w.structs.appended(), diag.Insert(c.File, at, strings.Join(lines, w.newline)+w.newline))
}

var pathKey = regexp.MustCompile(`([{,]\s*|\n[ \t]*)path\s*:\s*["']?$`)

// Source writes a class for a table, and makes it the schema of its files: entry, which may be nil.
func Source(s *front.Sources, table string, entry *parsers.DataFile, declared contract.Contract) []diag.Edit {
	w := newWriter(s, schemasFile)
	name := w.class(pipeline.Bare(table), declared)
	edits := w.appended()
	if entry == nil || len(entry.Paths) != 1 {
		return edits
	}
	text := s.ProjectText
	path := entry.Paths[0].At
	before := text[entry.Table.At.End:path.Start]
	if match := pathKey.FindStringSubmatchIndex(before); match != nil {
		separator := before[match[2]:match[3]]
		if !strings.HasPrefix(separator, "\n") {
			separator = ", "
		} else if strings.Contains(text, "\r\n") {
			separator = "\r" + separator
		}
		return append(edits, diag.Insert(s.Project.File, entry.Table.At.End+match[3], "schema: "+name+separator))
	}
	if strings.Trim(before, ": \t\"'") != "" {
		return edits
	}
	if quote := before[len(before)-1]; quote == '"' || quote == '\'' {
		path = diag.Span{Start: path.Start - 1, End: path.End + 1}
	}
	return append(edits, diag.Edit{Location: path.In(s.Project.File), Text: "{path: " + strconv.Quote(entry.Paths[0].Value) + ", schema: " + name + "}"})
}
