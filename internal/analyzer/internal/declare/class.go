package declare

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/analyzer/internal/foreign"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/parsers/python"
)

// class is a class of the project, which may or may not be a schema.
type class struct {
	def   *python.ClassDef
	scope *scope
	// guarded means that the definition may not run.
	guarded bool

	ancestry *ancestry

	building bool
	schema   *pipeline.Schema
	// columns maps each attribute to its column's name.
	columns  map[string]string
	problems []diag.Diagnostic

	// foreign is its reading as a schema of another library, which is made from evaluated.
	foreign    *pipeline.Schema
	evaluated  *foreign.Class
	evaluating bool
}

// ancestry is what a class's bases make it.
type ancestry struct {
	bases []item
	// unknownBase means that some ancestor is not known.
	schema, enum, unknownBase bool
	// foreign means that some ancestor is the base of another library's schemas.
	foreign bool
}

func newClass(def *python.ClassDef, outer *scope, guarded bool) *class {
	c := &class{def: def, scope: &scope{module: outer.module, parent: outer}, guarded: guarded}
	c.scope.bindAll(def.Body, diag.Span{})
	outer.module.classes = append(outer.module.classes, c)
	return c
}

func (c *class) at() diag.Location { return c.def.Name.At.In(c.scope.module.path) }

func (e *evaluator) ancestry(c *class) *ancestry {
	if c.ancestry != nil {
		return c.ancestry
	}
	l := &ancestry{}
	c.ancestry = l
	for _, expr := range c.def.Bases {
		base := e.eval(c.scope.parent.place(), expr)
		l.bases = append(l.bases, base)
		switch v := base.value.(type) {
		case *class:
			inherited := e.ancestry(v)
			l.schema, l.enum, l.unknownBase = l.schema || inherited.schema, l.enum || inherited.enum, l.unknownBase || inherited.unknownBase
			l.foreign = l.foreign || inherited.foreign
		case external:
			l.schema, l.enum = l.schema || v == "lakepact.TableSchema", l.enum || v.library() == "enum"
			l.unknownBase = l.unknownBase || isOutsideBase(v)
			l.foreign = l.foreign || foreign.IsBase(string(v))
		default:
			l.unknownBase = l.unknownBase || isUnresolved(v)
		}
	}
	if l.unknownBase && !l.schema || c.def.Broken && len(l.bases) == 0 {
		l.schema = e.looksLikeSchema(c)
	}
	return l
}

func isOutsideBase(base external) bool { return !libraries[base.library()] }

// looksLikeSchema judges a class whose bases are not all known by how it is written.
func (e *evaluator) looksLikeSchema(c *class) bool {
	header := c.scope.module.text[c.def.Name.At.End:c.def.At.End]
	header, _, _ = strings.Cut(header, "\n")
	if strings.Contains(header, "TableSchema") &&
		!slices.ContainsFunc(c.ancestry.bases, func(base item) bool { _, ok := base.value.(external); return ok }) {
		return true
	}
	return slices.ContainsFunc(c.def.Body, func(statement python.Stmt) bool {
		field, ok := statement.(*python.AnnAssign)
		return ok && slices.ContainsFunc(e.unwrap(e.eval(c.scope.place(), field.Annotation)).types, isOurType)
	})
}

func isOurType(it item) bool {
	name, ok := it.value.(external)
	_, isType := scalars[name]
	return ok && isType && name.library() == "lakepact"
}

func (e *evaluator) isSchema(c *class) bool { return e.ancestry(c).schema }

// ownSchema reads a class as one of Lakepact's schemas. It returns nil if the class is none.
func (e *evaluator) ownSchema(c *class) *pipeline.Schema {
	if !e.isSchema(c) {
		return nil
	}
	return e.build(c)
}

// hasUnknownBase reports whether a class may be a schema through a base that is not known.
func (e *evaluator) hasUnknownBase(c *class) bool { return e.ancestry(c).unknownBase }

// classAttribute evaluates a constant or an inner class, and returns nil where it cannot.
func (e *evaluator) classAttribute(c *class, name string) value {
	const mostAncestors = 100
	for i, waiting := 0, []*class{c}; i < len(waiting) && i < mostAncestors; i++ {
		l := e.ancestry(waiting[i])
		if v := e.find(waiting[i].scope, name, endOfFile, nil); v != nil {
			if isMutable(v) && c.scope.module.mutated[c.def.Name.Name] {
				return nil
			}
			if l.enum {
				return member{name, v}
			}
			return v
		}
		if len(l.bases) == 1 {
			if base, ok := l.bases[0].value.(*class); ok {
				waiting = append(waiting, base)
			}
		}
	}
	return nil
}

// members lists those of an enum.Enum class.
func (e *evaluator) members(c *class) ([]item, bool) {
	if !e.ancestry(c).enum {
		return nil, false
	}
	var items []item
	for name, b := range c.scope.names {
		if v := e.boundValue(b); !strings.HasPrefix(name, "_") && v != opaque("a function") {
			items = append(items, item{member{name, v}, b.at.In(c.scope.module.path)})
		}
	}
	slices.SortFunc(items, func(a, b item) int { return cmp.Compare(a.at.Start, b.at.Start) })
	// A member that repeats another's value is its alias.
	return mapping{keys: items, values: items}.distinct().keys, true
}

// columnNamed gives the name of the column that a schema's attribute declares.
func (c *class) columnNamed(attribute string) string {
	if renamed, ok := c.columns[attribute]; !ok || renamed == attribute {
		return attribute
	}
	for _, column := range c.columns {
		if column == attribute {
			return attribute
		}
	}
	return c.columns[attribute]
}

// addSchemas lists a module's schemas. Of several definitions under a condition, the first stands for all.
func (e *evaluator) addSchemas(f *File, m *module) {
	guarded := map[string]int{}
	for _, c := range m.classes {
		if !e.isSchema(c) {
			continue
		}
		schema := e.build(c)
		f.Problems = append(f.Problems, c.problems...)
		if i, again := guarded[schema.Name]; again && c.guarded {
			f.Schemas[i] = &pipeline.Schema{Name: schema.Name, At: f.Schemas[i].At, Incomplete: true}
			f.Problems = append(f.Problems, diag.New(diag.Unchecked, schema.At, "which %s is defined cannot be known without running code", schema.Name))
			continue
		}
		if c.guarded {
			guarded[schema.Name] = len(f.Schemas)
		}
		f.Schemas = append(f.Schemas, schema)
	}
}
