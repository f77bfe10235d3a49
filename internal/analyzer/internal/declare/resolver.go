package declare

import (
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/analyzer/internal/frames"
	"github.com/lakepact/lakepact/parsers/python"
)

var _ frames.Resolver = (*Program)(nil)

// Global resolves a module-level name of a file.
func (p *Program) Global(file, name string) frames.Symbol {
	return p.resolve(file, func(r *resolver, m *module) frames.Symbol {
		symbol, bound := r.global(m, name)
		if !bound && (builtins[name] || !r.isOpen(m.scope, nil)) {
			symbol.External = "builtins." + name
		}
		return symbol
	})
}

// Import resolves a dotted module name, with level leading dots, as written in a file.
func (p *Program) Import(file string, level int, name string) frames.Symbol {
	return p.resolve(file, func(r *resolver, m *module) frames.Symbol {
		return symbolOf(m, r.importModule(m, level, python.Ident{Name: name}, false))
	})
}

// Member resolves a name or a submodule in a Symbol's Module.
func (p *Program) Member(of, name string) frames.Symbol {
	parts := strings.Split(of, "\x00")
	if len(parts) != 3 {
		return frames.Symbol{}
	}
	return p.resolve(parts[0], func(r *resolver, m *module) frames.Symbol {
		return r.member(m, imported{parts[1], parts[2]}, name)
	})
}

// resolver follows names through imports to the statements that define them.
type resolver struct {
	*evaluator
	// asked holds each file and name that has been tried, since imports may go in circles.
	asked map[[2]string]bool
}

func (p *Program) resolve(file string, find func(*resolver, *module) frames.Symbol) (symbol frames.Symbol) {
	if m := p.module(file); m != nil {
		p.evaluate(m, func(e *evaluator) { symbol = find(&resolver{e, map[[2]string]bool{}}, m) })
	}
	return symbol
}

// symbolOf gives a module or a library's object. A module remembers which file sees it.
func symbolOf(from *module, v value) frames.Symbol {
	switch v := v.(type) {
	case external:
		return frames.Symbol{External: string(v)}
	case imported:
		return frames.Symbol{Module: from.path + "\x00" + v.file + "\x00" + v.folder}
	}
	return frames.Symbol{}
}

func (r *resolver) global(m *module, name string) (symbol frames.Symbol, bound bool) {
	if r.asked[[2]string{m.path, name}] {
		return symbol, false
	}
	r.asked[[2]string{m.path, name}] = true
	b := m.scope.names[name]
	for _, star := range slices.Backward(m.scope.stars) {
		if b != nil && b.from > star.At.End {
			break
		}
		if v := r.starred(m, star, name, nil); v != nil {
			if source, ok := r.importModule(m, star.Level, star.Module, false).(imported); ok {
				return r.member(m, source, name), true
			}
			return symbolOf(m, v), true
		}
	}
	if b == nil {
		return symbol, false
	}
	return r.defined(m, name, b), true
}

func (r *resolver) defined(m *module, name string, b *binding) frames.Symbol {
	only := b.previous == nil && !b.rebound
	switch origin := b.origin.(type) {
	case *python.FunctionDef:
		if only {
			return frames.Symbol{File: m.path, Function: origin}
		}
	case *python.ClassDef:
		if only && !m.mutated[name] {
			return frames.Symbol{File: m.path, Class: origin}
		}
	case python.Expr:
		if only && !m.mutated[name] {
			return frames.Symbol{File: m.path, Value: origin, Annotation: b.annotation}
		}
	case *python.Import:
		return symbolOf(m, r.agreed(m.scope, name, b, endOfFile))
	case importedName:
		source, ok := r.importModule(m, origin.from.Level, origin.from.Module, false).(imported)
		if !ok {
			return symbolOf(m, r.agreed(m.scope, name, b, endOfFile))
		}
		if symbol := r.member(m, source, origin.name); !b.rebound && (only || b.guard.IsZero()) && (symbol.Value == nil && symbol.Class == nil || !m.mutated[name]) {
			return symbol
		}
	}
	return frames.Symbol{}
}

func (r *resolver) member(from *module, of imported, name string) frames.Symbol {
	if of.file != "" {
		if symbol, bound := r.global(r.program.module(of.file), name); bound {
			return symbol
		}
	}
	sub, _ := r.submodule(from, of, name)
	return symbolOf(from, sub)
}
