package declare

import (
	"github.com/lakepact/lakepact/internal/analyzer/internal/frames"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/pipeline"
)

// returns finds the contract in a return annotation.
func (m *modelReader) returns(annotation item) {
	l := m.unwrap(annotation)
	if batch, ok := yieldedType(l.types); ok && len(l.markers) == 0 {
		l = m.unwrap(batch)
	}
	for _, it := range l.markers {
		if t, ok := it.value.(*text); ok && t.mayBeName() {
			it = m.unquote(t)
		} else if ok || isMarker(it.value) {
			continue
		}
		if m.model.Output != nil {
			m.fail(it.at, "a model has one contract")
			return
		}
		m.output(it)
	}
	if len(l.markers) > 0 || len(l.types) != 1 {
		return
	}
	// Without Annotated, the type is mostly a frame's. It may be a schema, or an alias that hides one.
	switch v := l.types[0].value.(type) {
	case *class:
		if m.isSchema(v) {
			m.output(l.types[0])
		}
	case undefined:
		// It may be a frame's type that only the body imports.
		if v.path == "" && (v.owner != "" || diag.Nearest(v.name, v.candidates()) != "") {
			m.output(l.types[0])
		}
	case unknown, broken:
		m.output(l.types[0])
	}
}

var iterables = frames.Words(`typing.Iterator typing.Iterable typing.Generator
	collections.abc.Iterator collections.abc.Iterable collections.abc.Generator`)

// yieldedType gives the T of Iterator[T].
func yieldedType(types []item) (item, bool) {
	if len(types) != 1 {
		return item{}, false
	}
	g, ok := types[0].value.(*generic)
	if !ok || !iterables[string(g.origin)] || len(g.args) == 0 {
		return item{}, false
	}
	return g.args[0], true
}

func (m *modelReader) output(it item) {
	m.model.Output = m.schemaOf(it, "this contract")
	m.model.OutputName = pipeline.Name{Text: m.model.Output.Name, At: it.at}
	m.model.OutputName.Exact = m.isSpelt(m.model.OutputName)
}

// schemaOf reads a schema's name. What names none gives an incomplete schema, so that nothing else is reported.
func (m *modelReader) schemaOf(it item, what string) *pipeline.Schema {
	c, isClass := it.value.(*class)
	u, isUndefined := it.value.(undefined)
	switch {
	case isClass && m.isSchema(c):
		return m.build(c)
	case isClass && m.hasUnknownBase(c):
		m.unchecked(it, what, unknown{why: "its base class comes from outside the project"})
	case isUndefined && (u.name == "Annotated" || ourModules[u.name]):
		m.reportUnresolved(it, what)
	case isUndefined:
		m.report(u.diagnostic(diag.UnknownSchema))
	case !m.reportUnresolved(it, what):
		m.report(diag.New(diag.UnknownSchema, it.at, "%s is not a schema", describe(it.value)).
			WithHelp("name a class that derives from TableSchema"))
	}
	return &pipeline.Schema{At: it.at, Incomplete: true}
}
