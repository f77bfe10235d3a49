package declare

import (
	"slices"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/parsers/python"
)

// parameter is a function's parameter, in the typed style or the older one.
type parameter struct {
	layers
	// source is its Model(…) or Parameter(…). unresolved is the part that may hide one.
	source, unresolved item
	// older means that the source is not in Annotated, so the type may be anything.
	older bool
}

func (e *evaluator) parameter(in place, param python.Param) parameter {
	var p parameter
	if param.Annotation != nil {
		p.layers = e.unwrap(e.eval(in, param.Annotation))
	}
	candidates := slices.Clone(p.markers)
	if param.Default != nil {
		// Any other default is left to the function.
		it := e.eval(in, param.Default)
		if u, misspelt := it.value.(undefined); isSource(it) || misspelt && u.owner == "lakepact" {
			candidates = append(candidates, it)
		}
	} else if len(p.markers) == 0 {
		candidates = p.types
	}
	for _, it := range candidates {
		name, isExternal := it.value.(external)
		if isSource(it) {
			p.source, p.older = it, len(p.markers) == 0
		} else if isUnresolved(it.value) || isExternal && !libraries[name.library()] && len(p.markers) > 0 {
			p.unresolved = it
		}
	}
	return p
}

func isSource(it item) bool {
	c, ok := asCall(it.value)
	return ok && (c.callee == "lakepact.Model" || c.callee == "lakepact.Parameter")
}

func (m *modelReader) parameters(in place, def *python.FunctionDef) {
	for _, param := range def.Params {
		if param.Kind == python.VarArgs || param.Kind == python.VarKeywords {
			continue
		}
		p, name, at := m.parameter(in, param), param.Name.Name, in.locate(param.Name.At)
		source, ok := asCall(p.source.value)
		switch {
		case ok && source.callee == "lakepact.Model":
			m.input(name, at, p, source)
		case ok:
			if args, ok := m.arguments(source, p.source.at, takes(1, 1, "param_name")); ok {
				if written, ok := m.name(args["param_name"], "a parameter's name"); ok {
					moveInto(&written, at)
					m.model.Arguments = append(m.model.Arguments, pipeline.Argument{Argument: name, Parameter: written})
				}
			}
		case p.unresolved.value != nil:
			m.reportUnresolved(p.unresolved, "what this parameter receives")
		case param.Default == nil && !m.unread:
			m.report(m.fault(at, "nothing gives %q a value", name).
				WithHelp(`annotate it like Annotated[pa.Table, Model("table")] or Annotated[str, Parameter("name")]`))
		}
	}
}

var inputSignature = takes(1, 3, "name projection_schema filter columns ref connector connector_config_key connector_config_uri")

func (m *modelReader) input(argument string, at diag.Location, p parameter, source *call) {
	input := pipeline.Input{Argument: argument, Frame: m.frame(p), Table: pipeline.Name{At: p.source.at}}
	if len(source.args) > 1 {
		// The older style has its columns second.
		if _, isList := source.args[1].value.(*sequence); isList {
			source = (&call{callee: source.callee, args: source.args[:1], spread: source.spread}).with(olderArguments(source))
		}
	}
	args, _ := m.arguments(source, p.source.at, inputSignature)
	_, input.Connector = args["connector"]
	for _, name := range inputSignature.names {
		if it, given := args[name]; given {
			m.inputOption(&input, name, it)
		}
	}
	for _, it := range p.markers {
		if c, ok := it.value.(*class); ok && m.isSchema(c) && input.Projection == nil {
			input.Projection, input.ProjectionAt = m.build(c), it.at
		}
	}
	if input.Projection != nil && len(input.Columns) > 0 {
		m.fail(args["columns"].at, "an input takes projection_schema or columns, not both")
	}
	for _, name := range []*pipeline.Name{&input.Table, &input.Filter, &input.Ref} {
		moveInto(name, at)
	}
	for i := range input.Columns {
		moveInto(&input.Columns[i], at)
	}
	if input.Projection != nil && input.ProjectionAt.File != at.File {
		input.ProjectionAt = at
	}
	m.model.Spark = m.model.Spark || input.Frame == pipeline.SparkFrame
	m.model.Inputs = append(m.model.Inputs, input)
}

// olderArguments names those of Model("t", ["a", "b"], "filter") after the first.
func olderArguments(source *call) *call {
	named := &call{keywords: slices.Clone(source.keywords)}
	for i, arg := range source.args[1:min(3, len(source.args))] {
		named.keywords = append(named.keywords, keyword{pipeline.Name{Text: []string{"columns", "filter"}[i], At: arg.at}, arg})
	}
	return named
}

func (m *modelReader) inputOption(input *pipeline.Input, name string, it item) {
	switch name {
	case "name":
		read := m.tableName
		if input.Connector {
			read = m.name
		}
		if table, ok := read(it, "the table's name"); ok {
			input.Table = table
		}
	case "projection_schema":
		if t, ok := it.value.(*text); ok {
			it = m.unquote(t)
		}
		input.Projection, input.ProjectionAt = m.schemaOf(it, "this projection"), it.at
	case "filter":
		input.Filter, _ = m.name(it, "the filter")
	case "ref":
		input.Ref, _ = m.name(it, "the ref")
	case "columns":
		columns, _ := m.names(it, "a column's name")
		if !slices.ContainsFunc(columns, func(column pipeline.Name) bool { return column.Text == "*" }) {
			input.Columns = columns
		}
	}
}

// frame reads the type in which a table is received. Of a union, that is its first.
func (m *modelReader) frame(p parameter) pipeline.Frame {
	if len(p.types) == 0 {
		return pipeline.ArrowTable
	}
	it := p.types[0]
	name := frameName(it)
	if name != "" {
		it.value = name
	}
	if frame, ok := frameTypes[name]; ok {
		return frame
	}
	if !p.older && (libraries[name.library()] || !m.reportUnresolved(it, "this input's type")) {
		m.report(m.fault(it.at, "a table cannot be received as %s", describe(it.value)).
			WithHelp("use pa.Table, pa.RecordBatchReader, pl.DataFrame, pl.LazyFrame, pd.DataFrame or PySpark's DataFrame"))
	}
	return pipeline.ArrowTable
}
