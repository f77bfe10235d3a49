package declare

import (
	"path"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/pyconst"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/directive"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/internal/source"
	"github.com/lakepact/lakepact/parsers"
)

var directiveKeys = pipeline.OptionNames(pipeline.InDirective)

// SQL reads the model that a SQL file's directives declare. It leaves
// output_schema unresolved, and asks schemas only for the struct types of columns.
func SQL(project *parsers.Project, file, text string, schemas func(name string) []*pipeline.Schema) *File {
	f := &File{}
	base := path.Base(file)
	e := &evaluator{project: project}
	q := queryReader{e.modelReader(file, pipeline.Name{Text: strings.TrimSuffix(base, path.Ext(base)), At: diag.Location{File: file}}), f, schemas}
	q.model.Language = source.SQL
	if problem, ok := parsers.Unreadable(file, text); ok {
		f.Unreadable = true
		q.report(problem)
		q.finish(f)
		return f
	}
	var directives []parsers.Directive
	directives, f.Ignores, f.Problems = directive.Read(file, text)
	malformed := slices.ContainsFunc(f.Problems, func(d diag.Diagnostic) bool { return d.Rule == diag.Syntax })
	q.failed, q.unread = malformed, malformed
	q.options(directives)
	q.checks(directive.Checks(text))
	q.columns(directives)
	if malformed && q.model.Output != nil {
		q.model.Output.Incomplete = true
	}
	if !isTableName(q.model.Name.Text) {
		q.report(q.fault(q.model.Name.At, "%q is not a table's name", q.model.Name.Text).
			WithHelp("rename the file, or add -- lakepact: name = …"))
	}
	q.finish(f)
	return f
}

// queryReader reads a model from directives.
type queryReader struct {
	*modelReader
	file    *File
	schemas func(name string) []*pipeline.Schema
}

func (q *queryReader) written(t parsers.Text) pipeline.Name {
	return pipeline.Name{Text: t.Value, At: t.At.In(q.model.File), Exact: true}
}

func (q *queryReader) options(directives []parsers.Directive) {
	for i, d := range directives {
		if d.Column {
			continue
		}
		key := q.written(d.Key)
		if !slices.Contains(directiveKeys, key.Text) {
			q.report(suggest(q.fault(key.At, "unknown option %q", key.Text), key, directiveKeys))
			q.unread = true
			continue
		}
		first := slices.IndexFunc(directives, func(other parsers.Directive) bool { return !other.Column && other.Key.Value == key.Text })
		switch {
		case first < i:
			q.report(q.fault(key.At, "%q is given twice", key.Text).WithRelated(q.written(directives[first].Key).At, "first given here"))
		case d.Value.Value == "":
			q.fail(key.At, "%s needs a value", key.Text)
			q.unread = true
		default:
			q.directive(key.Text, q.written(d.Value), d.Whole)
		}
	}
	q.checkOptions()
}

func (q *queryReader) directive(key string, written pipeline.Name, whole diag.Span) {
	given := textItem(unquoted(written))
	switch key {
	case "kind":
		kind := q.choice(given, key, key)
		q.model.Expectation, q.unread = kind == "expectation", q.unread || kind == ""
	case "doc":
		q.model.Doc = unquoted(written).Text
	case "output_schema":
		q.model.OutputName = unquoted(written)
	case "extra", "min_rows":
		if n, ok := pyconst.ParseNumber(contract.Int64, written.Text); ok {
			given.value = n
		}
		q.tableOption(q.inline(whole), key, given)
	case "partitioned_by":
		q.option(key, partitionList(written))
	case "overwrite_filter", "delete_when":
		// Quotes may hold the whole condition, or just the name of a boolean column.
		if !strings.ContainsAny(written.Text, " =<>") {
			given = textItem(written)
		}
		q.option(key, given)
	default:
		q.option(key, given)
	}
}

func textItem(name pipeline.Name) item {
	return item{&text{Name: name, verbatim: true}, name.At}
}

// inline returns the contract that the directives state, which starts at the first to ask.
func (q *queryReader) inline(at diag.Span) *pipeline.Schema {
	if q.model.Output == nil {
		q.model.Output = &pipeline.Schema{At: at.In(q.model.File), Doc: q.model.Doc}
	}
	return q.model.Output
}

func (q *queryReader) columns(directives []parsers.Directive) {
	first := slices.IndexFunc(directives, func(d parsers.Directive) bool { return d.Column })
	if first < 0 {
		if q.model.Output != nil && q.model.OutputName.Text == "" {
			// With no column named, min_rows and the checks are all that is promised.
			q.model.Output.AllowExtra = true
		}
		return
	}
	if q.model.OutputName.Text != "" {
		q.report(q.fault(q.model.OutputName.At, "a model has output_schema or column directives, not both").
			WithRelated(directives[first].Whole.In(q.model.File), "its columns are also declared here"))
		q.model.OutputName = pipeline.Name{}
		q.inline(directives[first].Whole).Incomplete = true
		return
	}
	schema := q.inline(directives[first].Whole)
	schema.At, schema.Doc = directives[first].Whole.In(q.model.File), q.model.Doc
	schema.Fields = make([]pipeline.Field, 0, len(directives)-first)
	// A fault in one column leaves the others, and the query, to be checked.
	r := reader{evaluator: q.evaluator, rule: diag.InvalidContract}
	seen := make(map[string]diag.Location, min(len(directives), 8))
	for _, d := range directives[first:] {
		if !d.Column {
			continue
		}
		field, ok := q.column(&r, d)
		if earlier, twice := seen[field.Name]; twice {
			r.report(duplicateColumn(field.Name, field.At, earlier))
		} else if ok {
			seen[field.Name], schema.Fields = field.At, append(schema.Fields, field)
		}
		schema.Incomplete = schema.Incomplete || !ok
	}
	q.problems = append(q.problems, r.problems...)
}

// unquoted drops the quotes around a name, if they are its only ones of that kind.
func unquoted(name pipeline.Name) pipeline.Name {
	if s := name.Text; len(s) >= 2 && (s[0] == '"' || s[0] == '\'') && strings.IndexByte(s[1:], s[0]) == len(s)-2 {
		return part(name, 1, len(s)-1)
	}
	return name
}
