package datafile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/contract"
)

// hints are the first lines of a CSV file that an option would read otherwise. They change nothing in the reading.
type hints struct {
	comment, singleQuotes, multiline, emptyRow int
	commentRows                                int64
}

func (d dialect) mayBeComment(r record) bool {
	return d.comment == "" && strings.HasPrefix(r.fields[0], "#") && r.fields[0] != "#N/A"
}

func (d dialect) mayBeSingleQuoted(r record) bool {
	return d.quote == '"' && slices.ContainsFunc(r.fields, func(field string) bool { return strings.HasPrefix(field, "'") }) &&
		slices.ContainsFunc(r.fields, func(field string) bool { return len(field) > 1 && strings.HasSuffix(field, "'") })
}

// otherDialect continues an error about a record with the option that may fix it.
func (d dialect) otherDialect(r record) string {
	switch {
	case d.mayBeComment(r):
		return ". If # starts a comment, use " + advice("comment", "#")
	case d.mayBeSingleQuoted(r):
		return ". If ' is the file's quote, use " + advice("quote", "'")
	case d.escape == noMark && slices.ContainsFunc(r.fields, func(field string) bool {
		return strings.HasSuffix(field, `\`) || strings.Contains(field, `\"`)
	}):
		return `. If \ is the file's escape, use ` + advice("escape", `\`)
	case r.quoted && slices.ContainsFunc(r.fields, func(field string) bool { return strings.IndexByte(field, d.delimiter) >= 0 }):
		return ". If the file quotes nothing, use " + advice("quote", "none")
	}
	return ""
}

func (f *csvFile) observeHeader(r record) {
	if f.mayBeComment(r) && r.fields[0] != "#" {
		f.hints.comment = r.line
	}
	if f.mayBeSingleQuoted(r) {
		f.hints.singleQuotes = r.line
	}
}

func (f *csvFile) observeDialect(r record) {
	if f.mayBeComment(r) {
		f.hints.commentRows++
		f.hints.comment = cmp.Or(f.hints.comment, r.line)
	}
	if f.rows == 1 && f.mayBeSingleQuoted(r) {
		f.hints.singleQuotes = cmp.Or(f.hints.singleQuotes, r.line)
	}
	if r.multilineWidth == len(f.names) {
		f.hints.multiline = cmp.Or(f.hints.multiline, r.line)
	}
}

// advise names each option that may apply.
func (f *csvFile) advise(report *notes) {
	hint := func(line int, format, key, value string) {
		if line > 0 {
			report.add(f.input, "line %d %s", line, fmt.Sprintf(format, advice(key, value)))
		}
	}
	if f.hints.commentRows == 0 || f.hints.commentRows < f.rows { // a column of colors has # in every row
		hint(f.hints.comment, "starts with # and is read as part of the table; if it is a comment, use %s", "comment", "#")
	}
	if f.escape == noMark {
		hint(f.quoting.backslash, "has a backslash before a quote, and keeps it; if it is an escape, use %s", "escape", `\`)
	}
	hint(f.hints.singleQuotes, "has text in single quotes, and keeps them; if they are the file's quotes, use %s", "quote", "'")
	hint(f.hints.multiline, "opens a quote that takes lines which look like rows into one value; if the file quotes nothing, use %s", "quote", "none")
	hint(f.hints.emptyRow, "has only empty fields and is skipped; to read it as a row of nulls, use %s", "empty_rows", "keep")
}

// adviseOnEmptyText names, in each file, the first "" that could be text.
func (t *csvTable) adviseOnEmptyText(report *notes) {
	for j, f := range t.files {
		var lines []int
		for i, column := range t.columns {
			mayBeText := column.Type.Kind == contract.Null || !takesMissingWords(column.Type.Kind)
			if line := t.perFile[i][j].quotedNull; mayBeText && line > 0 {
				lines = append(lines, line)
			}
		}
		if len(lines) > 0 {
			report.add(f.input, `line %d has "", which is read as null; to read it as the empty string, use %s`, slices.Min(lines), advice("empty_text", "keep"))
		}
	}
}
