package declare

import (
	"slices"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/pyconst"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/pipeline"
)

// The limits of one column's type: how deep it nests, and its parts at all depths.
const (
	maxNesting = 32
	maxParts   = 100_000
)

// layers is an annotation without its quotes, unions and Annotated.
type layers struct {
	// types are the members of the union, apart from None.
	types    []item
	nullable bool
	markers  []item
}

// unwrap opens an annotation. It gives up, with a type that is not known, on one that contains itself.
func (e *evaluator) unwrap(it item) layers {
	const mostSteps = 50_000
	var l layers
	waiting := []item{it}
	for steps := 0; len(waiting) > 0; steps++ {
		if steps > mostSteps {
			return layers{types: []item{{circular, it.at}}}
		}
		next := waiting[len(waiting)-1]
		waiting = waiting[:len(waiting)-1]
		g, _ := next.value.(*generic)
		t, _ := next.value.(*text)
		switch {
		case next.value == pyconst.None:
			l.nullable = true
		case t != nil && !t.bytes:
			steps += 100
			waiting = append(waiting, e.unquote(t))
		case g == nil || len(g.args) == 0:
			l.types = append(l.types, next)
		case g.origin == "typing.Annotated":
			// Those of an inner alias come first.
			l.markers, steps = slices.Concat(g.args[1:], l.markers), steps+len(g.args)
			waiting = append(waiting, g.args[0])
		case g.origin == "typing.Union" || g.origin == "typing.Optional" || g.origin == "typing.Final":
			l.nullable, steps = l.nullable || g.origin == "typing.Optional", steps+len(g.args)
			for _, arg := range slices.Backward(g.args) {
				waiting = append(waiting, arg)
			}
		default:
			l.types = append(l.types, next)
		}
	}
	return l
}

// fieldReader reads one column's annotation.
type fieldReader struct {
	*reader
	field pipeline.Field
	// schemas finds a struct's schema by name, for a SQL directive.
	schemas func(name named) []*pipeline.Schema
	// parts counts the columns made so far, at all depths.
	parts int
	// notes counts the problems that concern only its doc or lineage.
	notes int
	// nameless means that the name given to it could not be read.
	nameless bool
}

// field reads a column from its annotation. It fails if not even the column's name is known.
func (r *reader) field(name string, at, whole diag.Location, annotation item, schemas func(named) []*pipeline.Schema) (pipeline.Field, bool) {
	f := fieldReader{reader: r, field: pipeline.Field{At: at, Whole: whole, Annotation: annotation.at}, schemas: schemas}
	f.field.Name = name
	before := len(r.problems)
	column := f.column(annotation, 0)
	column.Name = f.field.Name
	f.field.Column, f.field.TypeAt = column, f.typeAt(annotation)
	f.field.Doubtful = f.field.Doubtful || len(r.problems)-before > f.notes
	for i := before; i < len(r.problems); i++ {
		if within(r.problems[i].Location, whole) {
			r.problems[i].Column = column.Name
		}
	}
	return f.field, !f.nameless
}

// typeAt finds the text that states the type and nothing else, if the field has such text of its own.
func (f *fieldReader) typeAt(it item) diag.Location {
	whole := it.at
	for {
		if t, ok := it.value.(*text); ok && t.Exact && within(t.At, it.at) {
			it = f.unquote(t)
		} else if g, ok := it.value.(*generic); ok && g.origin == "typing.Annotated" && len(g.args) > 0 && within(g.args[0].at, it.at) && g.args[0].at != it.at {
			it = g.args[0]
		} else {
			break
		}
	}
	if t, quoted := it.value.(*text); quoted && !t.Exact || !within(it.at, whole) || len(f.unwrap(it).markers) > 0 {
		return diag.Location{}
	}
	return it.at
}

func (f *fieldReader) column(it item, depth int) contract.Column {
	f.parts++
	if depth > maxNesting || f.parts > maxParts {
		f.tooLarge()
		return contract.Column{Nullable: true}
	}
	l := f.unwrap(it)
	c := &columnReader{fieldReader: f, depth: depth, declaredNullable: l.nullable}
	switch {
	case len(l.types) == 0:
		f.report(f.fault(it.at, "None alone is not a type").WithHelp("write it like String | None"))
	case !slices.ContainsFunc(l.types, isNotLiteral):
		c.literals(l.types)
	case slices.ContainsFunc(l.types, func(other item) bool { return other.value != l.types[0].value }):
		f.union(it, l.types)
	default:
		c.Type = f.typeOf(l.types[0], depth)
	}
	c.Nullable = c.declaredNullable || c.Type.Kind == contract.Any || c.Type.Kind == contract.Unknown
	c.mark(it, l.markers)
	return c.Column
}

// tooLarge is said once for a field, and ends the reading of it.
func (f *fieldReader) tooLarge() {
	if f.parts <= 2*maxParts {
		f.fail(f.field.Annotation, "this type nests more than %d deep, has more than %d parts, or contains itself", maxNesting, maxParts)
	}
	f.parts = 2*maxParts + 1
}

func (f *fieldReader) union(whole item, types []item) {
	for _, member := range types {
		if f.reportUnresolved(member, "this type") {
			return
		}
	}
	f.report(f.fault(whole.at, "a column has one type, and this is a union of %d", len(types)).
		WithHelp("only | None may follow a type"))
}

func isNotLiteral(it item) bool {
	g, ok := it.value.(*generic)
	return !ok || g.origin != "typing.Literal"
}

// typeOf reads a type that is no union. A Decimal still lacks its digits.
func (f *fieldReader) typeOf(it item, depth int) contract.Type {
	switch v := it.value.(type) {
	case external:
		if kind, ok := scalars[v]; ok {
			return contract.Of(kind)
		}
	case *generic:
		if v.origin == "builtins.list" && len(v.args) == 1 {
			return contract.ListOf(f.column(v.args[0], depth+1))
		}
		if v.origin == "builtins.dict" && len(v.args) == 2 {
			return f.mapOf(v.args[0], v.args[1], depth)
		}
	case *class:
		if f.isSchema(v) || f.hasUnknownBase(v) {
			return f.structOf(it, f.build(v), depth)
		}
	case named:
		return f.namedStruct(it, v, depth)
	}
	f.notAType(it)
	return contract.Type{}
}

func (f *fieldReader) mapOf(keyItem, valueItem item, depth int) contract.Type {
	key := f.column(keyItem, depth+1)
	if key.Nullable && key.Type.Kind != contract.Unknown && key.Type.Kind != contract.Any {
		f.fail(keyItem.at, "a map's key cannot be None")
	}
	key.Nullable = false
	return contract.MapOf(key, f.column(valueItem, depth+1))
}

func (f *fieldReader) namedStruct(it item, name named, depth int) contract.Type {
	found := f.schemas(name)
	switch len(found) {
	case 0:
		f.notAType(it)
	case 1:
		return f.structOf(it, found[0], depth)
	default:
		f.report(diag.New(diag.DuplicateName, it.at, "%d schemas are named %q", len(found), name.name).
			WithRelated(found[0].At, "one is here").WithRelated(found[1].At, "another is here").WithHelp("rename one of them"))
	}
	return contract.Type{}
}

// structOf gives a schema as a struct. A nil schema is one that is still being read.
func (f *fieldReader) structOf(it item, schema *pipeline.Schema, depth int) contract.Type {
	switch {
	case schema == nil:
		f.fail(it.at, "%s contains itself, which no stored type can", describe(it.value))
		return contract.Type{}
	case schema.Incomplete:
		if c, ok := it.value.(*class); ok && !f.isSchema(c) {
			f.unchecked(it, "this type", unknown{why: "its base class comes from outside the project"})
		}
		f.field.Doubtful = true
		return contract.Type{}
	case len(schema.Fields) == 0:
		f.fail(it.at, "%s has no columns, and a struct needs at least one", schema.Name)
		return contract.Type{}
	}
	if len(schema.Checks) > 0 {
		f.report(f.fault(it.at, "%s has checks, which hold for a table's rows and not for a struct", schema.Name).
			WithHelp("move them to the table's own schema, where a field is written column.field"))
		f.field.Doubtful = true
	}
	for i := range schema.Fields {
		f.field.References = append(f.field.References, schema.Fields[i].References...)
		f.field.Doubtful = f.field.Doubtful || schema.Fields[i].Doubtful
	}
	t := contract.StructOf(schema.Contract().Columns...)
	if !f.fits(t, depth) {
		f.tooLarge()
		return contract.Type{}
	}
	return t
}

// fits counts the parts of a type, and reports whether they stay within the limits.
func (f *fieldReader) fits(t contract.Type, depth int) bool {
	f.parts += len(t.Fields)
	return depth <= maxNesting && f.parts <= maxParts &&
		!slices.ContainsFunc(t.Fields, func(c contract.Column) bool { return !f.fits(c.Type, depth+1) })
}

func (f *fieldReader) notAType(it item) {
	written := describe(it.value)
	problem := f.fault(it.at, "%s is not a column type", written)
	switch v := it.value.(type) {
	case undefined:
		written, problem = v.name, v.diagnostic(f.rule)
	case named:
		problem = f.fault(it.at, "unknown type %q", written).Suggest(written, typeNames(), diag.Verbatim)
	case *class:
		problem = problem.WithHelp("a struct derives from TableSchema; for a set of values, use Literal[…] or Enum(…)")
	case unknown:
		written = string(v.madeBy)
		if v.madeBy == "" && f.reportUnresolved(it, "this type") {
			return
		}
	case *call:
		problem = problem.WithHelp("markers follow the type, as in Annotated[Decimal, Precision(12, 2)]")
	default:
		if x, ok := v.(external); (!ok || !libraries[x.library()]) && f.reportUnresolved(it, "this type") {
			return
		}
	}
	last := strings.ToLower(written[strings.LastIndexByte(written, '.')+1:])
	if ours, ok := otherSpellings[last]; ok && !vocabulary[written] && len(problem.Fixes) == 0 {
		problem = problem.WithHelp("use Lakepact's %s", ours)
	} else if strings.HasPrefix(last, "list") || strings.HasPrefix(last, "dict") {
		problem = problem.WithHelp("write it like list[String] or dict[String, Int64]")
	}
	f.report(problem)
}

func typeNames() []string {
	var names []string
	for name := range scalars {
		if name.library() == "lakepact" {
			names = append(names, name.short())
		}
	}
	return names
}
