package rewrite

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/front"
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
	edits = append(edits, w.annotateResult(function, pipeline.Frame(c.Body.Frame), w.resultClass(c.Name.Text, declared))...)
	for _, decorator := range function.Decorators {
		if keyword := keywordOf(decorator, "columns"); keyword != nil {
			edits = append(edits, diag.Edit{Location: withComma(w.text, keyword.At).In(c.File)})
		}
	}
	return slices.Concat(w.classesAbove(c.Whole.Start), edits)
}

// Result is Function for one that is no model. The class goes above the statement of the module that holds it.
func Result(s *front.Sources, c *front.Job, module []python.Stmt, function *python.FunctionDef, declared contract.Contract) []diag.Edit {
	w := newWriter(s, c.File)
	edits := w.annotateResult(function, pipeline.Frame(c.Body.Frame), w.resultClass(function.Name.Name, declared))
	top := slices.IndexFunc(module, func(statement python.Stmt) bool { return statement.Span().End >= function.At.End })
	return slices.Concat(w.classesAbove(module[top].Span().Start), edits)
}

// resultClass writes the class of a function's result. It has the function's name, and "Result" after that if the name is in use.
func (w *writer) resultClass(function string, declared contract.Contract) string {
	if w.isInUse(className(function)) {
		function += "_result"
	}
	return w.class(function, declared)
}

// annotateResult names a class in the return annotation. A function that has none is taken to return this frame.
func (w *writer) annotateResult(function *python.FunctionDef, frame pipeline.Frame, class string) []diag.Edit {
	if function.Returns == nil {
		return []diag.Edit{diag.Insert(w.path, function.Parens.End, fmt.Sprintf(" -> %s[%s, %s]", w.annotated(), w.frame(frame), class))}
	}
	at := function.Returns.Span()
	return []diag.Edit{diag.Insert(w.path, at.Start, w.annotated()+"["), diag.Insert(w.path, at.End, ", "+class+"]")}
}

// classesAbove adds the imports, and puts the classes before the line that starts at an offset.
func (w *writer) classesAbove(offset int) []diag.Edit {
	gap := w.newline + w.newline
	return append(w.imports(), diag.Insert(w.path, aboveComments(w.text, offset), strings.Join(w.classes, gap)+gap))
}

func (w *writer) frame(frame pipeline.Frame) string {
	module, class, _ := strings.Cut(string(cmp.Or(frame, pipeline.ArrowTable)), ".")
	return w.member(module, class)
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
			if name, isImported := strings.CutPrefix(annotation, "datetime."); isImported {
				annotation = w.member("datetime", name)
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
