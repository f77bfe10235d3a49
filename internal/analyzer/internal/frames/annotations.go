package frames

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/lakepact/lakepact/internal/analyzer/internal/pytree"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/grain"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/parsers/python"
)

// annotationsIn asks once for those of a file.
func (in *Interpreter) annotationsIn(file string) map[python.Expr]*pipeline.Annotation {
	found, asked := in.annotations[file]
	if !asked && in.Annotations != nil {
		found = in.Annotations.AnnotationsIn(file)
		in.annotations[file] = found
	}
	return found
}

// annotation returns nil unless e, which may be nil, names a schema and a type of frame that is followed.
func (in *Interpreter) annotation(file string, e python.Expr) *pipeline.Annotation {
	if e == nil {
		return nil
	}
	if a := in.annotationsIn(file)[e]; a != nil && in.Kinds[a.Frame] != nil {
		return a
	}
	return nil
}

// schemaOf returns the schema that a value is the class of, or nil.
func (in *Interpreter) schemaOf(v Value) *pipeline.Schema {
	if c, ok := v.(class); ok && in.Annotations != nil {
		return in.Annotations.SchemaOf(c.file, c.def)
	}
	return nil
}

// declaredShape is the content of a frame of which only its annotation is known. Messages call it by a name.
func (in *Interpreter) declaredShape(a *pipeline.Annotation, name string) *Shape {
	if a.Schema.Foreign != nil {
		return in.foreignShape(a, name)
	}
	kind, table := in.Kinds[a.Frame], a.Facts(name)
	s := NewShape()
	if kind.Return != nil { // It has an index, and nothing says that this still counts the rows.
		s.IndexKind = UnnamedIndex
	}
	if table.Open {
		s.Open, s.Why = true, Because(a.At, "%s allows other columns", a.Schema.Title())
	}
	in.Step(len(table.Columns))
	for i, given := range table.Columns {
		given.Sources, given.Traced, given.Copy = nil, false, false
		c := in.givenColumn(given)
		if kind.Receive != nil {
			c = kind.Receive(c).Clone()
			c.Storage = UnknownStorage // Only a run decides how a model's input is stored.
		}
		c.Coded = true // Categories pass for text.
		in.tie(c, &a.Schema.Fields[i])
		s.Columns = append(s.Columns, c)
	}
	if in.Grain {
		s.load(name, table, grain.Cause{})
	}
	return s
}

// tie notes for the editor that a column's name is that of a field.
func (in *Interpreter) tie(c *Column, field *pipeline.Field) {
	if !in.Detail || c.Label == nil || slices.Contains(c.Label.fields, field.At) {
		return
	}
	if len(c.Label.fields) == 0 {
		in.tied = append(in.tied, c)
	}
	c.Label.fields = append(c.Label.fields, field.At)
}

// mismatchesOf holds a value against an annotation, and finds nothing in one that is not known to be a frame.
func (in *Interpreter) mismatchesOf(v Value, h pipeline.Handoff) []diag.Diagnostic {
	f, ok := v.(*Frame)
	if !ok || in.ended {
		return nil
	}
	s := f.Shape()
	in.Flush(s)
	isForeign := h.To.Schema.Foreign != nil
	if isForeign && !in.isJudged(f, h.To.Schema) {
		return nil
	}
	if isForeign {
		in.traceForeign(s, h.To.Schema)
	}
	h.HasPlainIndex = s.IndexKind.IsPlain()
	mayBeLevel := f.Kind.Return != nil && !isForeign && !h.HasPlainIndex
	if f.Kind.Return != nil && !isForeign {
		// A level of the index may stand for a declared column, and is no extra one.
		own := s
		s = f.Kind.Return(s)
		s = s.WithColumns(slices.DeleteFunc(slices.Clone(s.Columns), func(c *Column) bool { return !own.Has(c.Name) && h.To.Schema.Field(c.Name) == nil }))
	}
	in.Step(len(s.Columns))
	for i := range h.To.Schema.Fields {
		field := &h.To.Schema.Fields[i]
		position := s.Position(field.Name)
		in.Trace.add(facts.Resolves, strconv.Itoa(position))
		if position >= 0 {
			in.tie(s.Columns[position], field)
		} else if s.Open && !mayBeLevel && s.Others.excludes(field.Name) {
			h.Lacks = append(h.Lacks, field.Name)
		}
	}
	h.Table = s.MapColumns(in.untested).table()
	if in.Grain && h.Role == pipeline.AsResult {
		h.Table.Grain, h.Keys = s.keys(pipeline.Keys(h.To.Schema.Contract()))
	}
	// No handler can catch a result that is not validated, but a test of the columns may rule its path out.
	isCertain := in.quiet == 0 || h.Role == pipeline.AsResult && !in.sawColumns
	if !isCertain || in.silent {
		return nil
	}
	if f.Model != nil && !h.Validated {
		return asWarnings(in.Judge(h)) // The code has set its model without validating it.
	}
	if !s.Open && len(s.Columns) == 0 && !in.isEnforced(h) {
		return asWarnings(in.Judge(h)) // Such a frame commonly stands for "no rows", and the code runs.
	}
	return in.Judge(h)
}

// isEnforced reports whether the code validates a frame where it is handed over.
func (in *Interpreter) isEnforced(h pipeline.Handoff) bool {
	return h.Validated || h.Role == pipeline.AsResult && slices.ContainsFunc(in.decorators, func(name string) bool { return enforces(name, h.To) })
}

// hold reports the ways in which a value does not keep an annotation.
func (in *Interpreter) hold(v Value, h pipeline.Handoff) {
	in.noteMismatches(in.mismatchesOf(v, h), h.Validated)
}

// noteMismatches records findings, which stop a run only if the code must fail for them.
func (in *Interpreter) noteMismatches(found []diag.Diagnostic, mustFail bool) {
	for _, d := range found {
		d.SparesRun = !mustFail
		in.mismatches = append(in.mismatches, d)
	}
}

// annotatedAssignment follows "name: annotation = value". Without a value, the annotation waits for the first one.
func (in *Interpreter) annotatedAssignment(s *python.AnnAssign) {
	a := in.annotation(in.scope.file, s.Annotation)
	if s.Value == nil {
		if cell := in.scope.find(pytree.Dotted(s.Target)); cell != nil && a != nil {
			in.awaited[cell] = a
		}
		return
	}
	v := in.eval(s.Value)
	if a != nil {
		v = in.asVariable(v, a, pytree.Dotted(s.Target), in.at(s.Value))
	}
	in.assign(s.Target, v, in.at(s))
}

func (in *Interpreter) asVariable(v Value, a *pipeline.Annotation, name string, at diag.Location) Value {
	in.hold(v, pipeline.Handoff{Role: pipeline.AsVariable, Subject: "the value of " + cmp.Or(name, "this"), At: at, To: a})
	return in.conformed(v, a, false)
}

// ownOperation follows the functions that have a meaning only beside annotations, and returns nil for any other.
func (c *Call) ownOperation(callee External) Value {
	switch {
	case callee == "lakepact.validate":
		return c.validate()
	case callee == "asyncio.run" && len(c.Args) == 1:
		if promised, ok := c.Args[0].Value.(*awaitable); ok {
			return promised.result
		}
	}
	return nil
}

// validate follows lakepact.validate, or returns nil.
func (c *Call) validate() Value {
	if c.opaque || !c.bindTo("frame schema") {
		return nil
	}
	f, isFrame := c.Arg("frame").(*Frame)
	schema := c.schemaOf(c.Arg("schema"))
	if !isFrame || schema == nil || c.frameOf(f.Kind) == "" {
		return nil
	}
	a := &pipeline.Annotation{Frame: c.frameOf(f.Kind), Schema: schema, At: c.Bound["schema"].At}
	c.hold(f, pipeline.Handoff{Role: pipeline.AsVariable, Subject: "this frame", At: cmp.Or(c.Bound["frame"].At, c.At), To: a, Validated: true})
	c.ReadShape(f.Shape())
	return c.conformed(f, a, true)
}

// frameOf names a kind of frame as annotations do, or returns "".
func (in *Interpreter) frameOf(kind *Kind) pipeline.Frame {
	for frame, other := range in.Kinds {
		if other == kind {
			return frame
		}
	}
	return ""
}
