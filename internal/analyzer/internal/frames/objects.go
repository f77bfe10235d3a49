package frames

import (
	"maps"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/analyzer/internal/pytree"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/parsers/python"
)

// Of a class of the project and its instances, only constants and what is annotated as a frame are followed.

// instance is an object of a class that has annotated members.
type instance struct {
	class class
	// exact means that it is of no subclass.
	exact  bool
	fields map[string]*Cell
	why    *facts.Cause
}

// subclass is a class or any that derives from it, as a class method receives it.
type subclass struct{ class }

// member is a method or a field with an annotation of a frame, and the class that defines it.
type member struct {
	owner  class
	method *python.FunctionDef
	field  *pipeline.Annotation
	// changed means that a method may change the field's frame in place.
	changed bool
}

// boundMethod is an annotated method that has yet to be called. Self is nil if it takes none.
type boundMethod struct {
	function *Function
	self     Value
	exact    bool
}

// membersOf gives a class's annotated members, with the inherited ones.
func (in *Interpreter) membersOf(c class) map[string]member {
	members, known := in.members[c.def]
	if known || in.Annotations == nil || in.code != nil && !in.code.SeesSchemas {
		return members
	}
	members = map[string]member{}
	in.members[c.def] = members
	if base, ok := in.onlyBase(c); ok {
		maps.Copy(members, in.membersOf(base))
	}
	if len(members)+len(in.annotationsIn(c.file)) == 0 {
		return members
	}
	bindings := map[string]int{}
	for _, s := range c.def.Body {
		pytree.Bindings(s, func(name python.Ident) {
			bindings[name.Name]++
			delete(members, name.Name)
		})
	}
	for _, s := range c.def.Body {
		def, isMethod := s.(*python.FunctionDef)
		if isMethod && bindings[def.Name.Name] == 1 && in.signatureOf(c.file, def) != nil {
			members[def.Name.Name] = member{owner: c, method: def}
		}
		statements, prefix := []python.Stmt{s}, ""
		if isMethod {
			statements, prefix = def.Body, "self."
		}
		for _, inner := range statements {
			field, ok := inner.(*python.AnnAssign)
			if !ok || in.annotation(c.file, field.Annotation) == nil {
				continue
			}
			if name, ok := strings.CutPrefix(pytree.Dotted(field.Target), prefix); ok {
				members[name] = member{owner: c, field: in.annotation(c.file, field.Annotation)}
			}
		}
	}
	for name, m := range members {
		m.changed = m.changed || m.field != nil && in.changesField(c.def, name)
		members[name] = m
	}
	return members
}

var emptyBases = Words("abc.ABC builtins.object typing.Generic typing.Protocol")

// onlyBase gives the one base that a class can inherit members from, if that is the project's.
func (in *Interpreter) onlyBase(c class) (base class, ok bool) {
	for _, e := range c.def.Bases {
		if generic, isGeneric := e.(*python.Subscript); isGeneric {
			e = generic.Value
		}
		v := in.named(c.file, e)
		if name, isExternal := v.(External); isExternal && emptyBases[string(name)] {
			continue
		}
		parent, isClass := v.(class)
		if !isClass || ok {
			return class{}, false
		}
		base, ok = parent, true
	}
	return base, ok
}

// instanceOf returns nil if nothing can be known of the class's objects.
func (in *Interpreter) instanceOf(c class, exact bool, why *facts.Cause) Value {
	if len(in.membersOf(c)) == 0 {
		return nil
	}
	return &instance{class: c, exact: exact, fields: map[string]*Cell{}, why: why}
}

// construct follows a call of a class. The object keeps its arguments where they are not followed.
func (c *Call) construct(of class) Value {
	if schema := c.ForeignSchema(of); schema != nil {
		return c.apply(viewOf(schema))
	}
	why := Because(c.At, "%s is not followed", c.Title())
	made := c.instanceOf(of, true, why)
	if made == nil {
		return c.unfollowed(of)
	}
	if initializer, ok := c.memberOf(made, of, "__init__", c.At).(boundMethod); ok {
		c.invokeMethod(initializer)
	}
	for _, arg := range c.Args {
		if field := c.membersOf(of)[arg.Name].field; field != nil && len(of.def.Decorators) > 0 && c.membersOf(of)["__init__"].method == nil {
			// A decorated class, such as a dataclass, takes its fields by keyword.
			c.hold(arg.Value, pipeline.Handoff{Role: pipeline.AsArgument, Subject: "the value of " + arg.Name, At: arg.At, To: field})
		}
	}
	c.unfollowed(nil)
	return made
}

// attributeOfObject gives an attribute of a class or an instance.
func (in *Interpreter) attributeOfObject(self Value, of class, name python.Ident, at diag.Location) Value {
	if v := in.memberOf(self, of, name.Name, name.At.In(at.File)); v != nil {
		return v
	}
	switch self := self.(type) {
	case *instance:
		return Unknown{self.why}
	case class:
		if schema := in.ForeignSchema(self); schema != nil {
			return in.foreignAttribute(schema, name, at)
		}
		return in.classConstant(self, name, at)
	}
	return UnknownAt(at, "%s.%s is not followed", of.def.Name.Name, name.Name)
}

// memberOf gives an annotated attribute of a class or of its instance, or nil.
func (in *Interpreter) memberOf(self Value, of class, name string, at diag.Location) Value {
	m := in.membersOf(of)[name]
	object, isInstance := self.(*instance)
	if m.field != nil && isInstance && !in.OnlyEnforced {
		return in.fieldOf(object, name).Value
	}
	if m.method == nil {
		return nil
	}
	f, ok := in.atImport(m.owner.file, m.method, func() Value { return in.nested(m.method) }).(*Function)
	if !ok || f.signature == nil {
		return nil
	}
	_, isClass := self.(class)
	bound := boundMethod{function: f, exact: isClass || isInstance && object.exact}
	switch takes := in.receiverOf(m.owner.file, m.method); {
	case takes == aClass:
		bound.self = subclass{of}
	case takes == noReceiver:
	case isInstance && takes == aProperty:
		bound.self = self
		return (&Call{Interpreter: in, Name: name, At: at}).invokeMethod(bound)
	case isInstance:
		bound.self = self
	}
	return bound
}

// fieldOf gives the cell of an annotated field. It was there before the code ran, so no branch takes it back.
func (in *Interpreter) fieldOf(object *instance, name string) *Cell {
	if object.fields[name] == nil {
		m := in.membersOf(object.class)[name]
		kind := in.Kinds[m.field.Frame]
		object.fields[name] = &Cell{Value: &Frame{Kind: kind, mayBeNone: m.field.Optional, Cell: Cell{Value: m.held(kind, in.declaredShape(m.field, name))}}}
	}
	return object.fields[name]
}

// setField follows an assignment to an annotated field, and reports whether it is one.
func (in *Interpreter) setField(self Value, name string, v Value, at diag.Location) bool {
	object, ok := self.(*instance)
	if !ok || in.membersOf(object.class)[name].field == nil {
		return false
	}
	m := in.membersOf(object.class)[name]
	stored := in.asVariable(v, m.field, name, at)
	if f, isFrame := stored.(*Frame); isFrame {
		held := in.NewFrame(f.Kind, m.held(f.Kind, f.Shape()))
		stored, held.mayBeNone = held, f.mayBeNone
	}
	in.Escape(Because(at, "what the object's methods do to this is not followed"), v)
	in.Set(in.fieldOf(object, name), stored)
	return true
}

// receiver is what a method takes first.
type receiver uint8

const (
	anInstance receiver = iota
	aProperty
	aClass
	noReceiver
)

var receivers = map[External]receiver{
	"builtins.staticmethod": noReceiver, "builtins.classmethod": aClass, "builtins.property": aProperty, "functools.cached_property": aProperty,
}

func (in *Interpreter) receiverOf(file string, def *python.FunctionDef) receiver {
	for _, e := range def.Decorators {
		if name, ok := in.named(file, e).(External); ok && receivers[name] != anInstance {
			return receivers[name]
		}
	}
	return anInstance
}

func (c *Call) invokeMethod(m boundMethod) Value {
	call := *c
	if m.self != nil {
		call.Args = slices.Insert(slices.Clone(c.Args), 0, Argument{Value: m.self})
	}
	result := call.invokeAnnotated(m.function, !m.exact)
	c.loseCaptured(Because(c.At, "what %s does to this is not followed", c.Title()))
	return result
}

// class is a class of the project, of which only constants are followed.
type class struct {
	file string
	def  *python.ClassDef
}

// classConstant returns a string that a plain class assigns once, as in Columns.TOTAL.
func (in *Interpreter) classConstant(c class, name python.Ident, at diag.Location) Value {
	var found python.Expr
	bindings := 0
	for _, s := range c.def.Body {
		pytree.Bindings(s, func(bound python.Ident) {
			if bound.Name != name.Name {
				return
			}
			bindings++
			switch s := s.(type) {
			case *python.Assign:
				found = s.Value
			case *python.AnnAssign:
				found = s.Value
			}
		})
	}
	if _, isString := found.(*python.String); !isString || bindings != 1 || len(c.def.Bases)+len(c.def.Keywords)+len(c.def.Decorators) > 0 {
		return UnknownAt(at, "%s.%s is not followed", c.def.Name.Name, name.Name)
	}
	return in.symbol(Symbol{File: c.file, Value: found})
}
