package declare

import (
	"cmp"
	"slices"

	"github.com/lakepact/lakepact/internal/analyzer/internal/foreign"
	"github.com/lakepact/lakepact/internal/analyzer/internal/pyconst"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/parsers/python"
)

// foreignSchema reads a class as a schema of another library, once. It returns nil if the class is none.
func (e *evaluator) foreignSchema(c *class) *pipeline.Schema {
	if l := e.ancestry(c); c.foreign == nil && l.foreign && !l.schema {
		if evaluated := e.evaluated(c); evaluated != nil {
			c.foreign = foreign.Read(evaluated)
		}
	}
	return c.foreign
}

// schemaFor gives a class as a schema, Lakepact's or another library's, for a type of frame. It may return nil.
func (e *evaluator) schemaFor(c *class, frame pipeline.Frame) *pipeline.Schema {
	if e.isSchema(c) {
		return e.build(c)
	}
	if schema := e.foreignSchema(c); schema != nil && external(frame).library() == external(schema.Foreign.Frame).library() {
		return schema
	}
	return nil
}

// foreignAnnotation reads a library's own DataFrame[S] or LazyFrame[S], or a union of those with one schema. It may return nil.
func (e *evaluator) foreignAnnotation(types []item, optional bool, at diag.Location) (found *pipeline.Annotation) {
	for _, it := range types {
		g, _ := it.value.(*generic)
		if g == nil || len(g.args) != 1 {
			return nil
		}
		frame, isFrame := foreign.FrameOf(string(g.origin))
		named := e.unwrap(g.args[0]).types
		if !isFrame || len(named) != 1 {
			return nil
		}
		c, isClass := named[0].value.(*class)
		if !isClass || e.foreignSchema(c) == nil || c.foreign.Foreign.Converts || found != nil && found.Schema != c.foreign {
			return nil
		}
		if external(frame).library() != external(c.foreign.Foreign.Frame).library() {
			frame = c.foreign.Foreign.Frame // Pandera goes by the schema, whichever DataFrame is imported.
		}
		found = cmp.Or(found, &pipeline.Annotation{Frame: frame, Schema: c.foreign, Optional: optional, Generic: true, At: at})
	}
	return found
}

// foreignSchemas lists those that a module defines.
func (e *evaluator) foreignSchemas(m *module) (all []*pipeline.Schema) {
	for _, c := range m.classes {
		if schema := e.foreignSchema(c); schema != nil {
			all = append(all, schema)
		}
	}
	return all
}

// evaluated gives a class with the values of its expressions. It returns nil for one that is its own ancestor.
func (e *evaluator) evaluated(c *class) *foreign.Class {
	if c.evaluated != nil || c.evaluating {
		return c.evaluated
	}
	c.evaluating = true
	outer, def := c.scope.parent.place(), c.def
	made := &foreign.Class{Name: outer.name(def.Name.Name, def.Name.At), Doc: docOf(def.Body), Unread: def.Broken}
	for _, base := range e.ancestry(c).bases {
		v := e.foreignValue(base, 0)
		if parent, ok := base.value.(*class); ok {
			v = foreign.Value{At: base.at, Class: e.evaluated(parent)}
		}
		made.Bases = append(made.Bases, v)
	}
	header := e.foreignCall(foreign.Value{}, e.arguments(outer, &python.Call{Keywords: def.Keywords}), 0)
	made.Keywords, made.Unread = header.Keywords, made.Unread || header.Spread
	for _, decorator := range def.Decorators {
		name, _ := e.eval(outer, decorator).value.(external)
		made.Unread = made.Unread || name != "typing.final"
	}
	for _, statement := range def.Body {
		e.addMember(made, c, statement)
	}
	c.evaluating, c.evaluated = false, made
	return made
}

func (e *evaluator) addMember(to *foreign.Class, c *class, statement python.Stmt) {
	in := c.scope.place()
	m := foreign.Member{Whole: in.locate(statement.Span())}
	add := func(target, value python.Expr) {
		name, ok := target.(*python.Name)
		if !ok {
			to.Unread = true
			return
		}
		if value != nil {
			m.Value = new(e.foreignValue(e.eval(in, value), 0))
			// A class that is only named here has not been evaluated.
			m.Value.Class = nil
		}
		m.Name = in.name(name.ID, name.At)
		to.Members = append(to.Members, m)
	}
	switch n := statement.(type) {
	case *python.AnnAssign:
		m.Annotation = new(e.foreignType(e.eval(in, n.Annotation), 0))
		add(n.Target, n.Value)
	case *python.Assign:
		for _, target := range n.Targets {
			add(target, n.Value)
		}
	case *python.FunctionDef:
		m.Name, m.Method = in.name(n.Name.Name, n.Name.At), true
		for _, decorator := range e.decorators(in, n) {
			m.Decorators = append(m.Decorators, e.foreignValue(decorator, 0))
		}
		to.Members = append(to.Members, m)
	case *python.ClassDef:
		m.Name, m.Value = in.name(n.Name.Name, n.Name.At), &foreign.Value{}
		if inner, ok := e.find(c.scope, n.Name.Name, n.At.End, nil).(*class); ok {
			m.Value.Class = e.evaluated(inner)
		}
		to.Members = append(to.Members, m)
	case *python.ExprStmt:
		_, isCall := n.Value.(*python.Call)
		to.Unread = to.Unread || isCall
	case *python.Pass:
	default:
		to.Unread = true
	}
}

// maxForeignDepth bounds the values in a value, which may hold itself or double at each level.
const maxForeignDepth = 8

// foreignType is foreignValue for an annotation, in which a string stands for a type.
func (e *evaluator) foreignType(it item, depth int) foreign.Value {
	if depth > maxForeignDepth {
		return foreign.Value{At: it.at}
	}
	if t, quoted := it.value.(*text); quoted {
		return e.foreignType(e.unquote(t), depth+1)
	}
	return e.foreignValue(it, depth)
}

func (e *evaluator) foreignValue(it item, depth int) foreign.Value {
	made := foreign.Value{At: it.at, None: it.value == pyconst.None}
	if written, ok := literal(it.value); ok {
		made.Literal = &written
		made.Text, _ = nameOf(it)
		return made
	}
	if depth > maxForeignDepth {
		return made
	}
	switch v := it.value.(type) {
	case external:
		made.Name = string(v)
	case *generic:
		made.Name = string(v.origin)
		for i, arg := range v.args {
			if v.origin == "typing.Literal" || v.origin == "typing.Annotated" && i > 0 {
				made.Args = append(made.Args, e.foreignValue(arg, depth+1))
			} else {
				made.Args = append(made.Args, e.foreignType(arg, depth+1))
			}
		}
	case *sequence:
		callee := external("builtins.tuple")
		if v.mutable {
			callee = "builtins.list"
		}
		return e.foreignCall(made, &call{callee: callee, args: v.items}, depth)
	case *mapping:
		return e.foreignCall(made, v.asCall(), depth)
	case unknown:
		if v.call != nil {
			return e.foreignCall(made, v.call, depth)
		}
	case *class:
		if members, isEnum := e.members(v); isEnum {
			return e.foreignValue(item{&generic{"typing.Literal", members}, it.at}, depth)
		}
		made.Class = &foreign.Class{Unread: true}
	}
	return made
}

func (e *evaluator) foreignCall(made foreign.Value, c *call, depth int) foreign.Value {
	made.Name, made.Called, made.Spread = string(c.callee), true, c.spread != nil
	for _, arg := range c.args {
		made.Args = append(made.Args, e.foreignValue(arg, depth+1))
	}
	for _, k := range c.keywords {
		made.Keywords = append(made.Keywords, foreign.Keyword{Name: k.name.Text, Value: e.foreignValue(k.item, depth+1)})
	}
	return made
}

// asCall gives a dict as the call that would make it.
func (d *mapping) asCall() *call {
	c := &call{callee: "builtins.dict"}
	for i, key := range d.keys {
		if name, ok := nameOf(key); ok {
			c.keywords = append(c.keywords, keyword{name, d.values[i]})
		} else {
			c.spread = &key
		}
	}
	return c
}

// libraryCall is the value of a call into a library, which only the readers of other libraries' schemas look into.
func (in place) libraryCall(n *python.Call, c *call) value {
	made := unknown{why: "this call happens when the code runs", at: in.locate(n.At), call: c}
	if frameLibraries[c.callee.library()] {
		made.madeBy = c.callee
	}
	return made
}

// completed is the call that calling functools.partial(…) of a library's function makes, or nil.
func (u unknown) completed(more *call) *call {
	if u.call == nil || u.call.callee != "functools.partial" || len(u.call.args) == 0 {
		return nil
	}
	callee, ok := u.call.args[0].value.(external)
	if !ok || !foreign.Owns(string(callee)) {
		return nil
	}
	return (&call{callee: callee, args: slices.Clone(u.call.args[1:]), keywords: u.call.keywords}).with(more)
}
