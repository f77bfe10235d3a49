package declare

import (
	"maps"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/parsers/python"
)

// lookup evaluates a name where it is written. A name that is bound only further
// down, as in a quoted annotation, means what it does at the end of the file.
func (e *evaluator) lookup(in place, name *python.Name) value {
	if in.scope == nil {
		return directiveName(name.ID, in.locate(name.At))
	}
	for s := in.scope; s != nil; s = s.parent {
		if v := e.find(s, name.ID, name.At.Start, nil); v != nil {
			return v
		}
	}
	top := in.scope.module.scope
	if b := top.names[name.ID]; b == nil || !b.running {
		if v := e.find(top, name.ID, endOfFile, nil); v != nil {
			return v
		}
	}
	switch {
	case builtins[name.ID]:
		return external("builtins." + name.ID)
	case top.open && ourModules[name.ID]:
		// The import that does not parse is most likely ours.
		return external("lakepact")
	case e.isOpen(top, nil) || top.names[name.ID] != nil || strings.HasPrefix(name.ID, "__"):
		if cause, ok := top.module.brokenBinding(name.ID); ok {
			return cause
		}
		return in.unknown(name, "this name may be defined when the code runs")
	}
	return undefined{name: name.ID, at: in.locate(name.At), scope: top}
}

// find returns the value that a name has at an offset of one scope, or nil.
// Seen holds the scopes whose star imports have been tried.
func (e *evaluator) find(s *scope, name string, offset int, seen map[*scope]bool) value {
	b := s.names[name]
	for b != nil && b.from > offset {
		b = b.previous
	}
	if len(s.stars) > 0 && !seen[s] {
		if seen == nil {
			seen = map[*scope]bool{}
		}
		seen[s] = true
		for _, star := range slices.Backward(s.stars) {
			if star.At.End > offset || b != nil && b.from > star.At.End {
				continue
			}
			if v := e.starred(s.module, star, name, seen); v != nil {
				return v
			}
		}
	}
	if b == nil {
		return nil
	}
	return e.agreed(s, name, b, offset)
}

// agreed returns a binding's value if each binding that may hold in its place gives the same.
func (e *evaluator) agreed(s *scope, name string, b *binding, offset int) value {
	v := e.boundValue(b)
	at := b.at.In(s.module.path)
	if b.rebound || s.module.mutated[name] && isMutable(v) {
		return unknown{why: "other code changes this", at: at}
	}
	for ; !b.guard.IsZero() && !b.guard.Contains(offset) && b.previous != nil; b = b.previous {
		if b.previous.from <= offset && !same(v, e.boundValue(b.previous)) {
			return unknown{why: "its value depends on a condition", at: at}
		}
	}
	return v
}

func (e *evaluator) boundValue(b *binding) value {
	if b.running {
		return circular
	}
	if b.value == nil {
		b.running = true
		b.value = b.evaluate(e)
		b.running = false
	}
	return b.value
}

// starred returns what "from … import *" gives a name, or nil.
func (e *evaluator) starred(from *module, star *python.ImportFrom, name string, seen map[*scope]bool) value {
	switch source := e.importModule(from, star.Level, star.Module, false).(type) {
	case external:
		if exports[source][name] {
			return external(canonical(string(source) + "." + name))
		}
	case imported:
		if source.file == "" {
			return nil
		}
		if inside := e.program.module(source.file).scope; e.isPublic(inside, name) {
			return e.find(inside, name, endOfFile, seen)
		}
	}
	return nil
}

func (e *evaluator) isPublic(s *scope, name string) bool {
	if b := s.names["__all__"]; b != nil {
		if all, ok := e.agreed(s, "__all__", b, endOfFile).(*sequence); ok {
			return slices.ContainsFunc(all.items, func(it item) bool {
				listed, known := it.value.(*text)
				return !known || listed.Text == name
			})
		}
	}
	return !strings.HasPrefix(name, "_")
}

// isOpen reports whether a module may have names that cannot be seen.
func (e *evaluator) isOpen(s *scope, seen map[*scope]bool) bool {
	if s.open || len(s.stars) == 0 || seen[s] {
		return s.open
	}
	if seen == nil {
		seen = map[*scope]bool{}
	}
	seen[s] = true
	return slices.ContainsFunc(s.stars, func(star *python.ImportFrom) bool {
		switch source := e.importModule(s.module, star.Level, star.Module, false).(type) {
		case external:
			return source != "lakepact" && source != "typing"
		case imported:
			return source.file != "" && e.isOpen(e.program.module(source.file).scope, seen)
		}
		return true
	})
}

// candidates lists the names that an undefined one may be a slip for.
func (u undefined) candidates() []string {
	if u.scope == nil {
		return slices.Collect(maps.Keys(vocabulary))
	}
	names := slices.Collect(maps.Keys(u.scope.names))
	if u.owner == "" {
		names = append(names, "bool", "int", "float", "str", "bytes", "list", "dict")
	}
	return names
}
