package declare

import (
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/analyzer/internal/frames"
	"github.com/lakepact/lakepact/internal/analyzer/internal/pytree"
	"github.com/lakepact/lakepact/parsers/python"
)

// IsFrameless reports whether following some code could never come upon a frame: it sees no schema, and
// names no library of frames, not even through the functions and constants that it names.
// Most code is so, and this is much quicker to find than to follow it.
func (p *Program) IsFrameless(path string, code frames.Code) bool {
	if code.Def == nil || code.SeesSchemas || code.IsModule && p.module(path).importsFrames {
		return false
	}
	search := frameSearch{p, map[python.Node]*module{}}
	// The function around another holds its text, and the imports that it sees.
	if search.finds(path, append(slices.Clip(code.Enclosing), code.Def)[0]) {
		return false
	}
	// In a circle of calls, no answer is final until the whole search has found nothing.
	for node, m := range search.seen {
		m.namesFrames.Store(node, false)
	}
	return true
}

type frameSearch struct {
	*Program
	seen map[python.Node]*module
}

// finds searches a function, or the value of a constant.
func (s frameSearch) finds(path string, node python.Node) (found bool) {
	m := s.module(path)
	if known, ok := m.namesFrames.Load(node); ok {
		return known.(bool)
	}
	if s.seen[node] != nil {
		return false
	}
	s.seen[node] = m
	asked, annotations := map[string]bool{}, map[python.Node]bool{}
	python.Walk(node, func(n python.Node) bool {
		if annotations[n] {
			return false // Without a schema, it gives no frame.
		}
		switch n := n.(type) {
		case *python.FunctionDef:
			annotations[n.Returns] = true
			for _, param := range n.Params {
				annotations[param.Annotation] = true
			}
		case *python.AnnAssign:
			annotations[n.Annotation] = true
		case *python.Import:
			for _, alias := range n.Names {
				found = found || m.isInner(n) && s.leadsToFrames(s.Import(path, 0, alias.Name.Name))
			}
		case *python.ImportFrom:
			found = found || m.isInner(n) && s.leadsToFrames(s.Import(path, n.Level, n.Module.Name))
		case *python.Name, *python.Attribute:
			dotted := pytree.Dotted(n.(python.Expr))
			if dotted != "" && !asked[dotted] {
				asked[dotted], found = true, found || s.leadsToFrames(s.named(path, n.(python.Expr)))
			}
			return dotted == "" && !found
		}
		return !found
	})
	if found {
		m.namesFrames.Store(node, true)
	}
	return found
}

// isInner reports whether a statement lies in a function or a branch, where it may bind names that Global does not know.
func (m *module) isInner(statement python.Stmt) bool { return !slices.Contains(m.tree.Body, statement) }

// named resolves a dotted name as far as it goes through modules.
func (s frameSearch) named(path string, e python.Expr) frames.Symbol {
	attribute, ok := e.(*python.Attribute)
	if !ok {
		return s.Global(path, lastName(e))
	}
	owner := s.named(path, attribute.Value)
	if owner.Module == "" {
		return owner
	}
	return s.Member(owner.Module, attribute.Attr.Name)
}

func (s frameSearch) leadsToFrames(symbol frames.Symbol) bool {
	switch {
	case symbol.Function != nil:
		return s.finds(symbol.File, symbol.Function)
	case symbol.Value != nil:
		return s.finds(symbol.File, symbol.Value)
	}
	// Any member may be taken from a module that is passed on. A library's private names are not followed.
	return symbol.Module != "" || frameSources[external(symbol.External).library()] && !strings.Contains(symbol.External, "._")
}
