package analyzer

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/parsers"
	"github.com/lakepact/lakepact/parsers/python"
)

const (
	// schemasFile takes the classes that belong to no Python model.
	schemasFile = "schemas.py"
	// printed is the name of a Python file that no project has.
	printed = "/.py"
)

// declarable gives the contract to write for a description. A model's docs are
// left to inheritance, and nothing inside its nested values is proved non-null.
func (d *Description) declarable() contract.Contract {
	c := contract.Contract{AllowExtra: d.Open}
	if d.Table.Model == nil {
		c.Doc = d.Doc
	}
	for _, column := range d.Columns {
		if d.Table.Model != nil {
			column.Doc, column.Type = "", nullableInside(column.Type)
		}
		c.Columns = append(c.Columns, column.Column)
	}
	return c
}

func nullableInside(t contract.Type) contract.Type {
	t.Fields = slices.Clone(t.Fields)
	for i, field := range t.Fields {
		t.Fields[i] = contract.Column{Name: field.Name, Type: nullableInside(field.Type), Nullable: t.Kind != contract.Map || i > 0}
	}
	return t
}

// Python writes a description as a module with one TableSchema, and one for each struct in it.
func (s *Snapshot) Python(d *Description) string {
	w := s.newWriter(printed)
	w.class(pipeline.Bare(d.Table.Name), d.declarable())
	return diag.Apply("", w.appended())
}

// WriteContract gives the edits that declare what is inferred of a model or a
// source table. They may name a file that does not exist yet.
func (s *Snapshot) WriteContract(name string) (diag.Fix, error) {
	d, ok := s.Infer(name)
	if !ok {
		return diag.Fix{}, fmt.Errorf("there is no model or table named %q", name)
	}
	return s.WriteDescription(d)
}

// WriteDescription is WriteContract for a description that Infer gave.
func (s *Snapshot) WriteDescription(d *Description) (diag.Fix, error) {
	name := d.Table.Name
	if len(d.Columns) == 0 {
		return diag.Fix{}, fmt.Errorf("the columns of %q cannot be inferred; `lakepact check` says why. Run it, then use `lakepact infer --published`", name)
	}
	names := d.declarable().Names()
	if len(sortedSet(slices.Clone(names))) < len(names) {
		return diag.Fix{}, fmt.Errorf("%q has two columns of one name; rename one first", name)
	}
	fix := diag.Fix{Title: fmt.Sprintf("Write the contract of %q", s.Short(d.Table.Name))}
	switch c := s.Model(d.Table.Name); {
	case d.Table.Schema != nil && d.Table.Model == nil:
	case d.Table.Schema != nil:
		fix.Edits = s.completeContract(c, d)
	case d.Table.Model == nil:
		fix.Edits = s.sourceContract(d)
	case c.IsSQL():
		fix.Edits = s.queryContract(c, d.declarable())
	default:
		fix.Edits = s.functionContract(c, d.declarable())
	}
	if len(fix.Edits) == 0 {
		return fix, fmt.Errorf("%q has a contract already; remove it to write another", name)
	}
	return fix, nil
}

// completeContract adds the columns that a model's contract leaves out.
func (s *Snapshot) completeContract(c *Checked, d *Description) []diag.Edit {
	undeclared := d.declarable()
	undeclared.Columns = slices.DeleteFunc(undeclared.Columns, func(column contract.Column) bool { return c.Schema.Field(column.Name) != nil })
	if undeclared.AllowExtra = false; len(undeclared.Columns) == 0 {
		return nil
	}
	if c.IsSQL() && c.OutputName.Text == "" {
		return s.queryContract(c, undeclared)
	}
	return s.declareColumns(c.Schema, undeclared.Columns)
}

// declareColumns adds lines after a schema's last column.
func (s *Snapshot) declareColumns(schema *pipeline.Schema, columns []contract.Column) []diag.Edit {
	own := ownFields(schema)
	if len(own) == 0 || slices.ContainsFunc(columns, func(c contract.Column) bool { return pipeline.Holds(c.Type, contract.Struct) }) {
		return nil
	}
	last := own[len(own)-1].Whole
	w := s.newWriter(last.File)
	lines := diag.NewLines(w.text)
	first, _ := lines.Position(last.Start, diag.Bytes)
	final, _ := lines.Position(last.End, diag.Bytes)
	start := w.newline + w.text[lines.Line(first).Start:last.Start]
	if strings.TrimSpace(start) != "" {
		return nil
	}
	added := insert(last, lines.Line(final).End, start+strings.Join(w.columns(columns), start))
	return append(w.imports(), added)
}

func (s *Snapshot) queryContract(c *Checked, declared contract.Contract) []diag.Edit {
	w := s.newWriter(c.File)
	w.structs = s.newWriter(schemasFile)
	lines := w.columns(declared.Columns)
	if declared.AllowExtra {
		lines = append(lines, w.directive+"extra = allow")
	}
	at := w.importsEnd
	if directives, _, _ := parsers.Directives(c.File, w.text); len(directives) > 0 {
		at = directives[len(directives)-1].Whole.End
		at += strings.IndexByte(w.text[at:], '\n') + 1
	}
	return append(w.structs.appended(), insert(c.Name.At, at, strings.Join(lines, w.newline)+w.newline))
}

var pathKey = regexp.MustCompile(`([{,]\s*|\n[ \t]*)path\s*:\s*["']?$`)

// sourceContract writes a class for a table, and makes it the schema of its files: entry.
func (s *Snapshot) sourceContract(d *Description) []diag.Edit {
	w := s.newWriter(schemasFile)
	name := w.class(pipeline.Bare(d.Table.Name), d.declarable())
	edits := w.appended()
	i, ok := s.links.dataByName[strings.ToLower(d.Table.Name)]
	if !ok || len(s.setup.Project.Files[i].Paths) != 1 {
		return edits
	}
	entry, text := s.setup.Project.Files[i], s.setup.ProjectText
	path := entry.Paths[0].At
	before := text[entry.Table.At.End:path.Start]
	if match := pathKey.FindStringSubmatchIndex(before); match != nil {
		separator := before[match[2]:match[3]]
		if !strings.HasPrefix(separator, "\n") {
			separator = ", "
		} else if strings.Contains(text, "\r\n") {
			separator = "\r" + separator
		}
		return append(edits, insert(d.Table.At, entry.Table.At.End+match[3], "schema: "+name+separator))
	}
	if strings.Trim(before, ": \t\"'") != "" {
		return edits
	}
	if quote := before[len(before)-1]; quote == '"' || quote == '\'' {
		path = diag.Span{Start: path.Start - 1, End: path.End + 1}
	}
	return append(edits, diag.Edit{Location: path.In(d.Table.At.File), Text: "{path: " + strconv.Quote(entry.Paths[0].Value) + ", schema: " + name + "}"})
}

// functionContract writes a class above a function and names it in the return
// annotation. The untyped style's defaults and columns= lists become annotations too.
func (s *Snapshot) functionContract(c *Checked, declared contract.Contract) []diag.Edit {
	function := s.program.Function(c.File, c.Whole.Span)
	w := s.newWriter(c.File)
	edits := s.typeParameters(c, function, w)
	name := w.class(c.Name.Text, declared)
	if function.Returns == nil {
		edits = append(edits, insert(c.Whole, function.Parens.End, fmt.Sprintf(" -> %s[%s, %s]", w.annotated(), w.frame(pipeline.ArrowTable), name)))
	} else {
		at := function.Returns.Span()
		edits = append(edits, insert(c.Whole, at.Start, w.annotated()+"["), insert(c.Whole, at.End, ", "+name+"]"))
	}
	for _, decorator := range function.Decorators {
		if keyword := keywordOf(decorator, "columns"); keyword != nil {
			edits = append(edits, diag.Edit{Location: withComma(w.text, keyword.At).In(c.File)})
		}
	}
	gap := w.newline + w.newline
	return slices.Concat(w.imports(), []diag.Edit{insert(c.Whole, aboveComments(w.text, c.Whole.Start), strings.Join(w.classes, gap)+gap)}, edits)
}

func (w *writer) frame(frame pipeline.Frame) string {
	module, class, _ := strings.Cut(string(cmp.Or(frame, pipeline.ArrowTable)), ".")
	return w.need(module, map[string]string{"pyarrow": "pa", "polars": "pl", "pandas": "pd", "pyspark": "pyspark"}[module]) + "." + class
}

var pythonTypes = map[string]string{"int": "int", "float": "float", "bool": "bool", "date": "datetime.date", "timestamp": "datetime.datetime"}

func (s *Snapshot) typeParameters(c *Checked, function *python.FunctionDef, w *writer) (edits []diag.Edit) {
	for _, param := range function.Params {
		input := slices.IndexFunc(c.Model.Inputs, func(in pipeline.Input) bool { return in.Argument == param.Name.Name })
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
			annotation = s.textAt(param.Annotation.Span().In(c.File))
		case input >= 0:
			annotation = w.frame(c.Model.Inputs[input].Frame)
		default:
			declared := cmp.Or(s.setup.Project.Parameter(c.Arguments[argument].Parameter.Text), &parsers.Parameter{})
			if annotation = cmp.Or(pythonTypes[declared.Type], "str"); strings.HasPrefix(annotation, "datetime.") {
				annotation = w.need("datetime", "datetime") + strings.TrimPrefix(annotation, "datetime")
			}
		}
		head := diag.Span{Start: param.Name.At.End, End: call.Span().Start}
		edits = append(edits, diag.Edit{Location: head.In(c.File), Text: ": " + w.annotated() + "[" + annotation + ", "})
		if keyword := keywordOf(call, "columns"); input >= 0 && keyword != nil && len(c.Model.Inputs[input].Columns) > 0 {
			edits = append(edits, diag.Edit{Location: keyword.At.In(c.File), Text: "projection_schema=" + w.class(c.Name.Text+"_"+param.Name.Name, c.projection(input))})
		}
		edits = append(edits, insert(c.Whole, call.Span().End, "]"))
	}
	return edits
}

// projection gives the contract of the frame that a function receives for an input.
func (c *Checked) projection(input int) (projection contract.Contract) {
	t := &task{model: c.model, outcome: outcome{Filters: c.filters}}
	table := cmp.Or(c.inputs[input], &view{Table: &pipeline.Table{Facts: facts.Unknown()}})
	for _, column := range pipeline.Received(&c.Model.Inputs[input], table.Name, t.filtered(input, table)).Columns {
		column.Type = nullableInside(column.Type)
		projection.Columns = append(projection.Columns, describe(column).Column)
	}
	return projection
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
	argument, _ = wholeLines(text, argument)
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
