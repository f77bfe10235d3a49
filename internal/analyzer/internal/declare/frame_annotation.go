package declare

import (
	"cmp"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/pipeline"
)

// frameAnnotation is the one place where an annotation outside a model's signature becomes a type of
// frame and a schema. It returns nil for any other annotation, and for one that allows something else too.
func (e *evaluator) frameAnnotation(it item) *pipeline.Annotation {
	l := e.unwrap(it)
	frame, isFrame := frameOfAll(l.types)
	if !isFrame {
		return e.foreignAnnotation(l.types, l.nullable, it.at)
	}
	var schema *pipeline.Schema
	for _, marker := range l.markers {
		if t, ok := marker.value.(*text); ok && t.mayBeName() {
			marker = e.unquote(t)
		}
		c, ok := marker.value.(*class)
		if !ok {
			continue
		}
		named := e.schemaFor(c, frame)
		if schema != nil && named != nil && named != schema {
			return nil
		}
		schema = cmp.Or(schema, named)
	}
	if schema == nil {
		return nil
	}
	return &pipeline.Annotation{Frame: frame, Schema: schema, Optional: l.nullable, At: it.at}
}

// frameOfAll reads the members of a union as frames of one library, and gives the first.
func frameOfAll(types []item) (first pipeline.Frame, ok bool) {
	for _, it := range types {
		name := frameName(it)
		frame, isFrame := frameTypes[name]
		if !isFrame || !frameLibraries[name.library()] || first != "" && external(first).library() != name.library() {
			return "", false
		}
		if first == "" {
			first = frame
		}
	}
	return first, first != ""
}

// frameName gives a type's dotted name, even if only the function's body imports its library.
func frameName(it item) external {
	if u, ok := it.value.(undefined); ok && u.owner == "" && customary[u.name] != "" {
		return external(canonical(customary[u.name] + u.path))
	}
	name, _ := it.value.(external)
	return name
}

// misspeltSchemas reports the names beside a type of frame that mean nothing, and are close to one that does.
func (e *evaluator) misspeltSchemas(it item) (problems []diag.Diagnostic) {
	l := e.unwrap(it)
	if _, isFrame := frameOfAll(l.types); !isFrame {
		return nil
	}
	for _, marker := range l.markers {
		if u, ok := marker.value.(undefined); ok && u.path == "" && u.scope != nil && diag.Nearest(u.name, u.candidates()) != "" {
			problem := u.diagnostic(diag.UnknownSchema)
			problem.SparesRun = true
			problems = append(problems, problem)
		}
	}
	return problems
}
