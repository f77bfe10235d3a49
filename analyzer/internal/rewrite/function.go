package rewrite

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/analyzer/internal/front"
	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/parsers"
	"github.com/lakepact/lakepact/parsers/python"
)

// Function writes a class above a function and names it in the return
// annotation. The untyped style's defaults and columns= lists become annotations too.
func Function(s *front.Sources, c *front.Job, function *python.FunctionDef, declared contract.Contract) []diag.Edit {
	w := newWriter(s, c.File)
	edits := typeParameters(s, c, function, w)
	name := w.class(c.Name.Text, declared)
	if function.Returns == nil {
		edits = append(edits, diag.Insert(c.File, function.Parens.End, fmt.Sprintf(" -> %s[%s, %s]", w.annotated(), w.frame(pipeline.ArrowTable), name)))
	} else {
		at := function.Returns.Span()
		edits = append(edits, diag.Insert(c.File, at.Start, w.annotated()+"["), diag.Insert(c.File, at.End, ", "+name+"]"))
	}
	for _, decorator := range function.Decorators {
		if keyword := keywordOf(decorator, "columns"); keyword != nil {
			edits = append(edits, diag.Edit{Location: withComma(w.text, keyword.At).In(c.File)})
		}
	}
	gap := w.newline + w.newline
	return slices.Concat(w.imports(), []diag.Edit{diag.Insert(c.File, aboveComments(w.text, c.Whole.Start), strings.Join(w.classes, gap)+gap)}, edits)
}

func (w *writer) frame(frame pipeline.Frame) string {
	module, class, _ := strings.Cut(string(cmp.Or(frame, pipeline.ArrowTable)), ".")
	return w.need(module, map[string]string{"pyarrow": "pa", "polars": "pl", "pandas": "pd", "pyspark": "pyspark"}[module]) + "." + class
}

var pythonTypes = map[string]string{"int": "int", "float": "float", "bool": "bool", "date": "datetime.date", "timestamp": "datetime.datetime"}

func typeParameters(s *front.Sources, c *front.Job, function *python.FunctionDef, w *writer) (edits []diag.Edit) {
	for _, param := range function.Params {
		input := slices.IndexFunc(c.Inputs, func(in pipeline.Input) bool { return in.Argument == param.Name.Name })
		argument := slices.IndexFunc(c.Arguments, func(a pipeline.Argument) bool { return a.Argument == param.Name.Name })
		call, isCall := param.Default.(*python.Call)
		if param.Default == nil {
			continue
		}
		if !isCall || input < 0 && argument < 0 {
			break // what follows a default must keep its own
		}
		var annotation string
		switch {
		case param.Annotation != nil:
			annotation = s.TextAt(param.Annotation.Span().In(c.File))
		case input >= 0:
			annotation = w.frame(c.Inputs[input].Frame)
		default:
			declared := cmp.Or(s.Project.Parameter(c.Arguments[argument].Parameter.Text), &parsers.Parameter{})
			annotation = cmp.Or(pythonTypes[declared.Type], "str")
			if strings.HasPrefix(annotation, "datetime.") {
				annotation = w.need("datetime", "datetime") + strings.TrimPrefix(annotation, "datetime")
			}
		}
		head := diag.Span{Start: param.Name.At.End, End: call.Span().Start}
		edits = append(edits, diag.Edit{Location: head.In(c.File), Text: ": " + w.annotated() + "[" + annotation + ", "})
		if keyword := keywordOf(call, "columns"); input >= 0 && keyword != nil && len(c.Inputs[input].Columns) > 0 {
			edits = append(edits, diag.Edit{Location: keyword.At.In(c.File), Text: "projection_schema=" + w.class(c.Name.Text+"_"+param.Name.Name, projection(c, input))})
		}
		edits = append(edits, diag.Insert(c.File, call.Span().End, "]"))
	}
	return edits
}

// projection gives the contract of the frame that a function receives for an input.
func projection(c *front.Job, input int) (received contract.Contract) {
	table := cmp.Or(c.Tables[input], &front.View{Table: &pipeline.Table{Facts: facts.Unknown()}})
	for _, column := range pipeline.Received(&c.Inputs[input], table.Name, c.Filtered(input, table)).Columns {
		received.Columns = append(received.Columns, contract.Column{Name: column.Name, Type: pipeline.NullableInside(column.Type), Nullable: column.Nulls != facts.NeverNull})
	}
	return received
}

func keywordOf(e python.Expr, name string) *python.Keyword {
	if call, ok := e.(*python.Call); ok {
		if i := slices.IndexFunc(call.Keywords, func(k python.Keyword) bool { return k.Name.Name == name }); i >= 0 {
			return &call.Keywords[i]
		}
	}
	return nil
}

// withComma widens an argument to the comma that separates it from the next, or from the last.
func withComma(text string, argument diag.Span) diag.Span {
	if rest := strings.TrimLeft(text[argument.End:], " \t"); strings.HasPrefix(rest, ",") {
		argument.End = len(text) - len(strings.TrimLeft(rest[1:], " \t"))
	} else if before := strings.TrimRight(text[:argument.Start], " \t"); strings.HasSuffix(before, ",") {
		argument.Start = len(before) - 1
	}
	argument, _ = diag.WholeLines(text, argument)
	return argument
}

// aboveComments moves from the start of a line to the first of the comment lines right above it.
func aboveComments(text string, at int) int {
	for at > 0 {
		above := strings.LastIndexByte(text[:at-1], '\n') + 1
		if !strings.HasPrefix(text[above:], "#") {
			break
		}
		at = above
	}
	return at
}
