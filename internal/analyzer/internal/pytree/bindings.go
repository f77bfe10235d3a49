package pytree

import (
	"strings"

	"github.com/lakepact/lakepact/parsers/python"
)

// Bindings calls bind for every name that s binds or deletes in its own scope,
// within its blocks too. "from m import *" binds "*".
func Bindings(s python.Stmt, bind func(python.Ident)) {
	b := binder(func(name python.Ident) {
		if name.Name != "" {
			bind(name)
		}
	})
	python.Walk(s, b.visit)
}

type binder func(python.Ident)

func (b binder) visit(n python.Node) bool {
	switch n := n.(type) {
	case *python.ClassDef:
		b(n.Name)
		return false
	case *python.FunctionDef:
		b(n.Name)
		return false
	case *python.Lambda:
		return false
	case *python.Import:
		b.imports(n.Names)
	case *python.ImportFrom:
		b.imports(n.Names)
	case *python.Assign:
		b.targets(n.Targets...)
	case *python.AnnAssign:
		if n.Value != nil {
			b.targets(n.Target)
		}
	case *python.AugAssign:
		b.targets(n.Target)
	case *python.TypeAlias:
		b(n.Name)
	case *python.Delete:
		b.targets(n.Targets...)
	case *python.Named:
		b.targets(n.Target)
	case *python.For:
		b.targets(n.Target)
	case *python.With:
		for _, item := range n.Items {
			b.targets(item.Target)
		}
	case *python.Try:
		for _, handler := range n.Handlers {
			b(handler.Name)
		}
	case *python.Match:
		for _, c := range n.Cases {
			for _, name := range c.Binds {
				b(name)
			}
		}
	}
	return true
}

func (b binder) imports(aliases []python.Alias) {
	for _, alias := range aliases {
		b(Imported(alias))
	}
}

func (b binder) targets(targets ...python.Expr) {
	for _, target := range targets {
		switch target := target.(type) {
		case *python.Name:
			b(python.Ident{Name: target.ID, At: target.At})
		case *python.Starred:
			b.targets(target.Value)
		case *python.Tuple:
			b.targets(target.Items...)
		case *python.List:
			b.targets(target.Items...)
		}
	}
}

// Imported returns the name that an import binds. For "import a.b" that is a.
func Imported(alias python.Alias) python.Ident {
	if alias.As.Name != "" {
		return alias.As
	}
	name := alias.Name
	name.Name, _, _ = strings.Cut(name.Name, ".")
	name.At.End = name.At.Start + len(name.Name)
	return name
}
