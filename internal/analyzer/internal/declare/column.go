package declare

import (
	"strings"
	"sync"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/parsers"
	"github.com/lakepact/lakepact/parsers/python"
)

// remembered is an annotation that means the same in any file and any project.
type remembered struct {
	column contract.Column
	// typeAt counts from the annotation's start.
	typeAt diag.Span
}

// annotations spares a parse for each of the few annotations that most columns share.
var annotations = struct {
	sync.RWMutex
	byText map[string]remembered
}{byText: map[string]remembered{}}

func remember(text string, known remembered) {
	const mostEntries, longest = 8192, 1024
	if len(text) > longest {
		return
	}
	annotations.Lock()
	defer annotations.Unlock()
	if len(annotations.byText) >= mostEntries {
		clear(annotations.byText)
	}
	annotations.byText[text] = known
}

// column reads a column directive. It fails if not even the column's name is known.
func (q *queryReader) column(r *reader, d parsers.Directive) (pipeline.Field, bool) {
	file, start := q.model.File, d.Value.At.Start
	field := pipeline.Field{At: d.Key.At.In(file), Whole: d.Whole.In(file), Annotation: d.Value.At.In(file)}
	annotations.RLock()
	known, ok := annotations.byText[d.Value.Value]
	annotations.RUnlock()
	if ok {
		field.Column, field.TypeAt = known.column, known.typeAt.Shift(start).In(file)
		field.Name = d.Key.Value
		return field, true
	}

	// A copy, so that what is remembered does not keep the whole file.
	source := strings.Clone(d.Value.Value)
	expr, errors := python.ParseExpr(source, start)
	annotation := item{at: field.Annotation}
	if len(errors) > 0 {
		annotation.value = broken{errors[0].At.In(file), "this annotation does not parse: " + errors[0].Message}
	} else {
		annotation = r.eval(place{file: file}, expr)
	}
	problems, local := len(r.problems), false
	read, ok := r.field(d.Key.Value, field.At, field.Whole, annotation, func(name named) []*pipeline.Schema {
		local = true
		return q.structs(name)
	})
	local = local || len(r.problems) > problems || len(read.Claims) > 0 || len(read.References) > 0 || read.At != field.At
	if !local && !read.TypeAt.IsZero() && read.Annotation == field.Annotation {
		known = remembered{read.Column, read.TypeAt.Shift(-start)}
		known.column.Name = ""
		remember(source, known)
	}
	return read, ok
}

func (q *queryReader) structs(name named) []*pipeline.Schema {
	if q.schemas == nil {
		return nil
	}
	found := q.schemas(name.name)
	if len(found) == 1 {
		q.file.Mentions = append(q.file.Mentions, Mention{At: name.at.Span, Schema: found[0].At})
	}
	return found
}
