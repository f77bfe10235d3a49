package frames

import (
	"strings"

	"github.com/lakepact/lakepact/internal/analyzer/internal/pyconst"
	"github.com/lakepact/lakepact/internal/analyzer/internal/pytree"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/parsers/python"
)

func (in *Interpreter) block(body []python.Stmt) {
	for _, s := range body {
		if in.ended {
			return
		}
		in.statement(s)
	}
}

func (in *Interpreter) statement(s python.Stmt) {
	switch s := s.(type) {
	case *python.ExprStmt:
		in.eval(s.Value)
	case *python.Assign:
		in.assignment(s)
	case *python.AnnAssign:
		in.annotatedAssignment(s)
	case *python.AugAssign:
		in.augment(s)
	case *python.Delete:
		in.delete(s.Targets)
	case *python.Import:
		in.importModules(s)
	case *python.ImportFrom:
		from := in.symbol(in.Names.Import(in.scope.file, s.Level, s.Module.Name))
		for _, alias := range s.Names {
			in.bind(pytree.Imported(alias).Name, in.attribute(from, alias.Name, alias.Name.At.In(in.scope.file)))
		}
	case *python.FunctionDef:
		in.bind(s.Name.Name, in.nested(s))
	case *python.ClassDef:
		in.defineClass(s)
	case *python.Assert:
		in.test(s.Test)
		in.followFailure(s.Message)
	case *python.Pass, *python.Global:
	default:
		in.control(s)
	}
}

func (in *Interpreter) importModules(s *python.Import) {
	for _, alias := range s.Names {
		if alias.As.Name == "" {
			alias.Name.Name, _, _ = strings.Cut(alias.Name.Name, ".")
		}
		in.bind(pytree.Imported(alias).Name, in.symbol(in.Names.Import(in.scope.file, 0, alias.Name.Name)))
	}
}

// skip passes over code that is not followed, forgetting all that it names.
func (in *Interpreter) skip(n python.Node, what string) Unknown {
	u := UnknownAt(in.at(n), "%s is not followed", what)
	python.Walk(n, func(n python.Node) bool {
		if name, ok := n.(*python.Name); ok {
			if c := in.scope.find(name.ID); c != nil {
				in.Escape(u.Why, c.Value)
			}
		}
		if outer, ok := n.(*python.Global); ok && outer.Nonlocal {
			for _, name := range outer.Names {
				in.bind(name.Name, u)
			}
		}
		return true
	})
	if s, ok := n.(python.Stmt); ok {
		pytree.Bindings(s, func(name python.Ident) { in.bind(name.Name, u) })
	}
	return u
}

// unparsed looks into text that does not parse, for the editor's sake.
func (in *Interpreter) unparsed(parts []python.Node, at diag.Location) Unknown {
	in.silent = true
	j := in.fork(at)
	for _, part := range parts {
		switch part := part.(type) {
		case python.Expr:
			in.eval(part)
		case python.Stmt:
			in.statement(part)
		}
		in.rewind(j)
	}
	in.broken = Because(at, "this does not parse")
	return Unknown{in.broken}
}

func (in *Interpreter) bind(name string, v Value) {
	if c := in.scope.find(name); c != nil {
		in.Set(c, v)
	} else if in.code != nil {
		in.Escape(VagueCause(in.at(in.Function), "what other code does to %s is not followed", name), v)
	}
}

// assign stores v in target. at is the whole statement.
func (in *Interpreter) assign(target python.Expr, v Value, at diag.Location) {
	switch target := target.(type) {
	case *python.Name:
		if cell := in.scope.find(target.ID); in.awaited[cell] != nil && cell.Value == nil {
			v = in.asVariable(v, in.awaited[cell], target.ID, in.at(target))
		}
		in.bind(target.ID, v)
		in.noteVariable(target.At, v, true)
	case *python.Tuple:
		in.unpack(target.Items, v, at)
	case *python.List:
		in.unpack(target.Items, v, at)
	case *python.Starred:
		in.assign(target.Value, v, at)
	case *python.Subscript:
		in.change(in.eval(target.Value), "__setitem__", at, in.argument(target.Index), Argument{Value: v, At: at})
	case *python.Attribute:
		name := Argument{Value: pyconst.Word(target.Attr.Name, target.Attr.At.In(at.File)), At: in.at(target)}
		if self := in.eval(target.Value); !in.setField(self, target.Attr.Name, v, in.at(target)) {
			in.change(self, "__setattr__", at, name, Argument{Value: v, At: at})
		}
	}
}

// change applies an operation that alters self. Without a row for it, self is forgotten.
func (in *Interpreter) change(self Value, name string, at diag.Location, args ...Argument) {
	c := &Call{Interpreter: in, Self: self, Name: name, At: at, Args: args}
	if _, ok := c.try(); !ok {
		why := Because(at, "this change in place is not followed")
		in.Escape(why, self)
		in.Overwrite(self, why)
		in.Escape(why, c.Values()...)
	}
}

func (in *Interpreter) unpack(targets []python.Expr, v Value, at diag.Location) {
	v = in.drain(v, at)
	parts, ok := ItemsOf(v)
	ok = ok && !DoubtsOrder(v)
	for _, target := range targets {
		_, starred := target.(*python.Starred)
		ok = ok && !starred && len(parts) == len(targets)
	}
	why := Reason(v, at, "this unpacking is not followed")
	if !ok {
		in.Escape(why, v)
	}
	for i, target := range targets {
		if ok {
			in.assign(target, parts[i], at)
		} else {
			in.assign(target, Unknown{why}, at)
		}
	}
}

func (in *Interpreter) augment(s *python.AugAssign) {
	at, old, operand := in.at(s), in.eval(s.Target), in.argument(s.Value)
	if _, ok := old.(*List); ok && s.Op == "+" {
		in.change(old, "extend", at, operand)
		return
	}
	result := in.binary(s.Op, old, operand.Value, at)
	// The operator may work in place, which other names for the object would see.
	why := Because(at, "this change in place is not followed")
	in.Escape(why, old)
	// A frame that the result is stored in needs no more than that.
	var stored []*Cell
	for _, write := range in.record(func() { in.assign(s.Target, result, at) }) {
		stored = append(stored, write.cell)
	}
	in.Overwrite(old, why, stored...)
}

func (in *Interpreter) delete(targets []python.Expr) {
	for _, target := range targets {
		switch target := target.(type) {
		case *python.Name:
			in.bind(target.ID, nil)
		case *python.Subscript:
			in.change(in.eval(target.Value), "__delitem__", in.at(target), in.argument(target.Index))
		default:
			in.skip(target, "this deletion")
		}
	}
}
