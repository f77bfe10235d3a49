package frames

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/pyconst"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/grain"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/parsers/python"
)

// The schemas of other libraries hold for frames by those libraries' rules. The package validators has the rows of their calls.

// SchemaOwners owns the rows of the methods of each library's schemas. The Detail of such a View is the schema.
var SchemaOwners = map[pipeline.Library]string{
	pipeline.Pandera: "pandera.Schema", pipeline.Dataframely: "dataframely.Schema", pipeline.Patito: "patito.Schema",
}

// ForeignSchema returns the schema of another library that a value is the class of, or nil.
func (in *Interpreter) ForeignSchema(v Value) *pipeline.Schema {
	if c, ok := v.(class); ok && in.Annotations != nil {
		return in.Annotations.ForeignSchemaOf(c.file, c.def)
	}
	return nil
}

func viewOf(schema *pipeline.Schema) View {
	return View{Owner: SchemaOwners[schema.Foreign.Library], Detail: schema}
}

// foreignAttribute gives an attribute of such a class.
func (in *Interpreter) foreignAttribute(schema *pipeline.Schema, name python.Ident, at diag.Location) Value {
	self, nameAt := viewOf(schema), name.At.In(at.File)
	c := &Call{Interpreter: in, Self: self, Name: name.Name, At: nameAt}
	if _, listed := in.Libraries.rows[c.Row()]; listed && schema.Attribute(name.Name) == nil {
		return in.attribute(self, name, at)
	}
	c.Name, c.Args = "__getattr__", []Argument{{Value: pyconst.Computed(name.Name, at), At: nameAt}}
	if result, ok := c.try(); ok {
		return result
	}
	return UnknownAt(at, "%s.%s is not followed", schema.Name, name.Name)
}

// FieldNamed returns the field that is an attribute of a schema's class, or nil. A slip for one is a fault.
func (c *Call) FieldNamed(schema *pipeline.Schema, name string) *pipeline.Field {
	field := schema.Attribute(name)
	if field != nil || schema.Incomplete || name[0] == '_' || slices.Contains(schema.Foreign.Members, name) {
		return field
	}
	var attributes []string
	for _, other := range schema.Fields {
		attributes = append(attributes, other.Foreign.Attribute.Text)
	}
	if diag.Nearest(name, attributes) != "" {
		c.report(diag.New(diag.UnknownColumn, c.At, "%s has no field %q", schema.Name, name).About(name).
			WithRelated(schema.At, "its fields are declared here").Suggest(name, attributes, diag.Verbatim))
	}
	return nil
}

func typeOf(field *pipeline.Field) contract.Type {
	if field.Foreign.Vague || !field.Type.Known() {
		return contract.Type{}
	}
	return field.Type
}

// foreignShape is the content of a frame that its library has found valid. Messages call it by a name.
func (in *Interpreter) foreignShape(a *pipeline.Annotation, name string) *Shape {
	schema, table := a.Schema, a.Facts(name)
	s := NewShape()
	s.Others = &Others{schemas: []*pipeline.Schema{schema}, exact: true}
	if table.Open {
		s.Open, s.Why = true, whyOpen(a)
	}
	in.Step(len(schema.Fields))
	for _, given := range table.Columns {
		s.Columns = append(s.Columns, in.foreignColumn(given, schema.Field(given.Name)))
	}
	for i := range schema.Fields {
		if field := &schema.Fields[i]; !field.Foreign.IsCertain() {
			in.tieUnseen(field)
		}
	}
	if in.Grain {
		s.load(name, table, grain.Cause{})
	}
	switch {
	case schema.Foreign.WholeIndex:
		s.IndexKind = KeyedIndex
		for i := range schema.Fields {
			if field := &schema.Fields[i]; field.Foreign.Presence == pipeline.IndexLevel {
				s.Index = append(s.Index, in.foreignColumn(schema.ColumnFacts(name, field), field))
			}
		}
	case a.Frame == pipeline.Pandas:
		s.IndexKind = UnknownIndex
	}
	return s
}

// whyOpen says why a valid frame may have more than the columns that are certain.
func whyOpen(a *pipeline.Annotation) *facts.Cause {
	schema := a.Schema
	if schema.Incomplete {
		return Because(a.At, "%s could not be read in full", schema.Title())
	}
	for _, field := range schema.Fields {
		switch {
		case schema.AllowExtra:
		case field.Foreign.Pattern != "":
			return Because(a.At, "%s names some columns by a pattern", schema.Title())
		case field.Foreign.Presence == pipeline.Optional:
			return Because(a.At, "column %q of %s is optional", field.Name, schema.Title())
		}
	}
	return Because(a.At, "%s allows other columns", schema.Title())
}

func (in *Interpreter) foreignColumn(given facts.Column, field *pipeline.Field) *Column {
	c := in.givenColumn(given)
	c.Coded = true // Its library's categories are read as text.
	in.tie(c, field)
	return c
}

// tieUnseen notes for the editor that a column which the frame may have is that of some fields.
func (in *Interpreter) tieUnseen(fields ...*pipeline.Field) {
	c := &Column{Column: facts.Column{Name: fields[0].Name}, Label: &Label{}}
	for _, field := range fields {
		in.tie(c, field)
	}
}

// traceForeign records for a rename which fields a frame's columns meet, whether by a pattern or without being known.
func (in *Interpreter) traceForeign(s *Shape, schema *pipeline.Schema) {
	for i := range schema.Fields {
		field := &schema.Fields[i]
		if field.Foreign.Pattern != "" && in.Trace != nil {
			for _, c := range s.Columns {
				in.Trace.add(facts.Resolves, strconv.FormatBool(field.Foreign.Matches(c.Name)))
			}
		}
		if level := slices.IndexFunc(s.Index, func(c *Column) bool { return c.Name == field.Name }); level >= 0 {
			in.tie(s.Index[level], field)
		}
		if s.Others == nil || s.Has(field.Name) {
			continue
		}
		for _, from := range s.Others.schemas {
			if other := from.Field(field.Name); other != nil && !other.Foreign.IsCertain() {
				in.tieUnseen(other, field)
			}
		}
	}
}

// asPromised is a result's annotation as its callers may take it. Code that nothing validates often returns more than it lists.
func (s *signature) asPromised() *pipeline.Annotation {
	if s.validated || s.result.Schema.Foreign == nil {
		return s.result
	}
	lenient := *s.result
	lenient.Schema = lenient.Schema.WithExtra(pipeline.KeepsExtra)
	return &lenient
}

// takesForeign reports whether a parameter has another library's schema.
func (s *signature) takesForeign() bool {
	return slices.ContainsFunc(s.parameters(), func(a *pipeline.Annotation) bool { return a.Schema.Foreign != nil })
}

// asWarnings is for findings about code that runs all the same.
func asWarnings(found []diag.Diagnostic) []diag.Diagnostic {
	for i := range found {
		found[i].Severity = diag.Warning
	}
	return found
}

// isJudged reports whether a library's rules for a frame are known. Patito converts a pandas frame.
func (in *Interpreter) isJudged(f *Frame, schema *pipeline.Schema) bool {
	return schema.Foreign.Library == pipeline.Patito || in.isOf(f, schema)
}

// isOf reports whether a frame is of the library that a schema is for.
func (in *Interpreter) isOf(f *Frame, schema *pipeline.Schema) bool {
	return f.Kind.Frame == in.Kinds[schema.Foreign.Frame].Frame
}

// Validate holds an argument against the schema judged, and gives the frame that the library returns, of which holds is true.
// The two differ where the call drops the rows that fail, or leaves some checks out.
func (c *Call) Validate(arg Argument, judged, holds *pipeline.Schema) *Frame {
	to := &pipeline.Annotation{Frame: judged.Foreign.Frame, Schema: judged, At: c.At}
	c.hold(arg.Value, pipeline.Handoff{Role: pipeline.AsVariable, Subject: "this frame", At: cmp.Or(arg.Written, arg.At, c.At), To: to, Validated: true})
	return c.foreignConformed(arg.Value, &pipeline.Annotation{Frame: to.Frame, Schema: holds, At: c.At}, true)
}

// ValidFrame is a frame of which only its schema is known.
func (c *Call) ValidFrame(schema *pipeline.Schema, frame pipeline.Frame) *Frame {
	return c.NewFrame(c.Kinds[frame], c.foreignShape(&pipeline.Annotation{Frame: frame, Schema: schema, At: c.At}, schema.Title()))
}

// foreignConformed is conformed for such a schema. A library that validates a frame returns a new one.
func (in *Interpreter) foreignConformed(v Value, a *pipeline.Annotation, validated bool) *Frame {
	declared := in.foreignShape(a, a.Schema.Title())
	f, isFrame := v.(*Frame)
	if !isFrame || !in.isOf(f, a.Schema) {
		in.Escape(Because(a.At, "this is taken for a frame"), v)
		return in.NewFrame(in.Kinds[a.Frame], declared)
	}
	made := f.Shape()
	in.ReadShape(made)
	if validated && a.Schema.Foreign.Unjudged {
		// Its parsers may have done anything to the columns that it does not list.
		declared.Others, declared.Inputs = nil, made.Inputs
		return in.NewFrame(f.Kind, declared.Opened(Because(a.At, "what %s does to a frame is not followed", a.Schema.Title())))
	}
	if validated {
		return in.NewFrame(f.Kind, in.validatedShape(made, declared, a.Schema))
	}
	conformed := in.NewFrame(f.Kind, in.promisedShape(made, declared, a))
	conformed.MayBe(&f.Cell)
	return conformed
}

// withDeclared is made with each column that is not known to be there, but that the schema lists. It is open only if both are.
func withDeclared(made, declared *Shape) *Shape {
	s := made.With(slices.DeleteFunc(slices.Clone(declared.Columns), func(c *Column) bool { return made.Has(c.Name) })...)
	s.Open, s.Why, s.Others = made.Open && declared.Open, declared.Why, declared.Others
	if made.IndexKind == UnknownIndex {
		s.IndexKind, s.Index = declared.IndexKind, declared.Index
	}
	switch o := made.Others; {
	case !made.Open || o == nil || !declared.Others.schemas[0].AllowExtra:
	case o.exact && o.schemas[0].At == declared.Others.schemas[0].At && len(s.Columns) == len(made.Columns):
		s.Others = o
	default:
		s.Others = othersOf(made, declared)
	}
	return s
}

// validatedShape is what a library makes of a frame that passes.
func (in *Interpreter) validatedShape(made, declared *Shape, schema *pipeline.Schema) *Shape {
	var kept []*Column
	for _, c := range made.Columns {
		field := schema.FieldFor(c.Name)
		if field == nil && !schema.AllowExtra {
			continue
		}
		if field != nil {
			want := in.foreignColumn(schema.ColumnFacts(schema.Title(), field), field)
			if i := declared.Position(c.Name); i >= 0 {
				want = declared.Columns[i]
			}
			c = validatedColumn(c, want, field)
			if field.Foreign.IsColumn() {
				in.tie(c, field)
			}
		} else {
			c = in.Renewed(c)
		}
		kept = append(kept, c)
	}
	s := withDeclared(made.WithColumns(kept), declared)
	// Rows may have been dropped, and the keys are the declared ones.
	s.Rows, s.pending = declared.Rows, nil
	if s.IndexKind == CountedIndex && schema.Foreign.Frame == pipeline.Pandas {
		s.IndexKind = UnnamedIndex
	}
	if slices.ContainsFunc(schema.Fields, func(f pipeline.Field) bool { return f.Foreign.Presence == pipeline.IndexLevel }) {
		s.Index = MapColumns(s.Index, func(level *Column) *Column { return level.WithUnknownValues(s.Why) })
	}
	if len(s.Columns) > len(kept) || schema.Foreign.Library == pipeline.Dataframely {
		return s.inOrderOf(declared)
	}
	return s
}

// validatedColumn is the declared column, with what is known of the one that was given and still holds.
func validatedColumn(made, want *Column, field *pipeline.Field) *Column {
	c := want.Clone()
	c.Name, c.Label, c.At, c.Sources, c.Traced = made.Name, made.Label, made.At, made.Sources, made.Traced
	// The values that the schema allows need not all occur in this frame.
	c.Values.Loose = c.Values.Limited() && made.Values.Limited()
	isUnchanged := len(field.Foreign.Accepts) > 0 && !field.Foreign.Refuses(made.Type) || made.Type.Known() && made.Type.Equal(c.Type)
	if isUnchanged && made.Type.Known() && !made.Is(contract.Null) {
		c.Type = made.Type
	}
	if isUnchanged && c.Nulls != facts.NeverNull && made.Nulls == facts.NeverNull {
		c.Nulls, c.Cause = facts.NeverNull, facts.Cause{}
	}
	return c
}

// promisedShape is a frame that nothing has validated, with what its annotation says of all that is not known.
func (in *Interpreter) promisedShape(made, declared *Shape, a *pipeline.Annotation) *Shape {
	why := Because(a.At, "the frame does not keep this annotation")
	s := made.MapColumns(func(c *Column) *Column {
		field := a.Schema.FieldFor(c.Name)
		if field == nil || !field.Foreign.IsColumn() {
			return c
		}
		in.tie(c, field)
		switch i := declared.Position(c.Name); {
		case field.Foreign.Refuses(c.Type):
			return c.WithUnknownValues(why)
		case i >= 0 && !c.Type.Known():
			return validatedColumn(c, declared.Columns[i], field)
		case !field.Nullable && c.Nulls == facts.MaybeNull:
			return c.WithNulls(facts.NullsUnknown, why)
		}
		return c
	})
	if made.Open {
		return withDeclared(s, declared)
	}
	if slices.ContainsFunc(declared.Columns, func(c *Column) bool { return !made.Has(c.Name) }) {
		return s.Opened(why)
	}
	return s
}
