package declare

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/lakepact/lakepact/internal/analyzer/internal/pytree"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/parsers/python"
)

// schemaReader reads a class as a schema.
type schemaReader struct {
	reader
	class  *class
	schema *pipeline.Schema
	// positions maps each attribute to its place among the fields.
	positions map[string]int
	// conflicts are inherited checks that have the name of another base's.
	conflicts []pipeline.Check
}

// build reads a class as a schema, once. It returns nil for a class that is being read.
func (e *evaluator) build(c *class) *pipeline.Schema {
	if c.schema != nil || c.building {
		return c.schema
	}
	c.building, c.columns = true, map[string]string{}
	s := schemaReader{
		reader: reader{evaluator: e, rule: diag.InvalidContract}, class: c, positions: map[string]int{},
		schema: &pipeline.Schema{Name: c.def.Name.Name, Doc: docOf(c.def.Body), At: c.at()},
	}
	m := c.scope.module
	header := diag.Span{Start: c.def.At.Start, End: max(c.def.Name.At.End, c.def.Parens.End)}
	if _, unreadable := m.syntaxError(header); !unreadable || !c.def.Broken {
		s.inherit()
		s.options()
	}
	s.body(c.def.Body)
	s.refuseDuplicates()
	if c.def.Broken {
		s.schema.Incomplete = true
		s.reportUnresolved(item{value: m.brokenAt(c.def.At)}, "")
	}
	c.building, c.schema, c.problems = false, s.schema, s.problems
	return c.schema
}

func docOf(body []python.Stmt) string {
	if doc := pytree.Docstring(body); doc != nil {
		return cleanDoc(doc.Value)
	}
	return ""
}

// inherit takes the bases' fields, in the order in which the bases are listed.
func (s *schemaReader) inherit() {
	for _, base := range s.ancestry(s.class).bases {
		parent, isClass := base.value.(*class)
		if !isClass {
			if name, ok := base.value.(external); ok && isOutsideBase(name) || isUnresolved(base.value) {
				s.schema.Incomplete = s.reportUnresolved(base, "what this base class declares")
			}
			continue
		}
		inherited := s.build(parent)
		if inherited == nil {
			s.fail(base.at, "%s and %s are defined by each other", s.schema.Name, parent.def.Name.Name)
			s.schema.Incomplete = true
			continue
		}
		if !s.isSchema(parent) {
			// Nobody else reports what is wrong with a mixin.
			s.problems = append(s.problems, parent.problems...)
		}
		s.take(parent, inherited)
	}
}

func (s *schemaReader) take(parent *class, inherited *pipeline.Schema) {
	s.schema.AllowExtra = s.schema.AllowExtra || inherited.AllowExtra
	s.schema.Incomplete = s.schema.Incomplete || inherited.Incomplete
	s.schema.MinRows = max(s.schema.MinRows, inherited.MinRows)
	s.inheritChecks(inherited.Checks)
	attributes := make(map[string]string, len(parent.columns))
	for attribute, column := range parent.columns {
		attributes[column] = max(attributes[column], attribute)
	}
	for _, field := range inherited.Fields {
		attribute := attributes[field.Name]
		// The first base wins, unless a later one overrides what both inherit.
		if i, taken := s.positions[attribute]; !taken || s.overrides(parent, s.schema.Fields[i]) {
			s.put(attribute, field)
		}
	}
}

// overrides reports whether a field was declared by one of a class's ancestors.
func (s *schemaReader) overrides(c *class, field pipeline.Field) bool {
	seen := map[*class]bool{}
	for waiting := []*class{c}; len(waiting) > 0; waiting = waiting[1:] {
		if within(field.Whole, waiting[0].def.At.In(waiting[0].scope.module.path)) {
			return true
		}
		for _, base := range s.ancestry(waiting[0]).bases {
			if parent, ok := base.value.(*class); ok && !seen[parent] {
				seen[parent], waiting = true, append(waiting, parent)
			}
		}
	}
	return false
}

// put adds a field, or replaces an inherited one where it stands.
func (s *schemaReader) put(attribute string, field pipeline.Field) {
	s.class.columns[attribute] = field.Name
	if i, ok := s.positions[attribute]; ok {
		s.schema.Fields[i] = field
		return
	}
	s.positions[attribute] = len(s.schema.Fields)
	s.schema.Fields = append(s.schema.Fields, field)
}

func (s *schemaReader) options() {
	given := s.evaluator.arguments(s.class.scope.parent.place(), &python.Call{Keywords: s.class.def.Keywords})
	given.callee = "lakepact.TableSchema"
	given.keywords = slices.DeleteFunc(given.keywords, func(k keyword) bool { return k.name.Text == "metaclass" })
	before := len(s.problems)
	args, _ := s.arguments(given, s.schema.At, takes(0, 0, "extra min_rows checks"))
	for name, it := range args {
		if name == "checks" {
			s.ownChecks(it)
		} else {
			s.tableOption(s.schema, name, it)
		}
	}
	s.refuseConflicts()
	s.schema.Incomplete = s.schema.Incomplete || len(s.problems) > before
}

// tableOption sets extra or min_rows.
func (r *reader) tableOption(schema *pipeline.Schema, name string, it item) {
	if name == "extra" {
		schema.AllowExtra = r.choice(it, "value of extra", name) != "forbid"
		return
	}
	rows, _ := r.count(it, "min_rows")
	schema.MinRows = int64(rows)
}

func (s *schemaReader) body(statements []python.Stmt) {
	in, own := s.class.scope.place(), map[string]diag.Location{}
	for _, statement := range statements {
		switch n := statement.(type) {
		case *python.AnnAssign:
			target, ok := n.Target.(*python.Name)
			if !ok || strings.HasPrefix(target.ID, "__") && strings.HasSuffix(target.ID, "__") {
				continue
			}
			if first, twice := own[target.ID]; twice {
				s.report(duplicateColumn(target.ID, in.locate(target.At), first))
				continue
			}
			own[target.ID] = in.locate(target.At)
			s.annotated(in, target, n)
		case *python.Assign:
			s.assigned(in, n)
		case *python.If, *python.For, *python.While, *python.Try, *python.With, *python.Match:
			s.schema.Incomplete = true
			s.unchecked(item{at: in.locate(firstLine(in.scope.module.text, n.Span()))}, "which columns there are", unknown{why: "a block in the class may declare some"})
		}
	}
}

func firstLine(text string, at diag.Span) diag.Span {
	if end := strings.IndexAny(text[at.Start:at.End], "\r\n"); end >= 0 {
		at.End = at.Start + end
	}
	return at
}

func (s *schemaReader) annotated(in place, target *python.Name, n *python.AnnAssign) {
	if _, unreadable := in.scope.module.syntaxError(n.At); unreadable {
		return
	}
	annotation := s.eval(in, n.Annotation)
	if slices.ContainsFunc(s.unwrap(annotation).types, declaresNoColumn) {
		return
	}
	field, ok := s.field(target.ID, in.locate(target.At), in.locate(n.At), annotation, nil)
	if !ok {
		s.schema.Incomplete = true
		return
	}
	if n.Value != nil {
		if given := s.eval(in, n.Value); isMarker(given.value) {
			s.report(s.fault(given.at, "a marker has no effect as a default value").WithHelp("move it into Annotated[type, …]"))
			field.Doubtful = true
		}
	}
	s.put(target.ID, field)
}

func isMarker(v value) bool {
	m, ok := asCall(v)
	if ok {
		_, ok = markerOf(m)
	}
	return ok
}

func declaresNoColumn(it item) bool {
	v := it.value
	if g, ok := v.(*generic); ok {
		v = g.origin
	}
	return v == external("typing.ClassVar") || v == external("typing.TypeAlias") || v == external("typing.Final")
}

// assigned catches "fare = Float64", which declares nothing. A capital marks a type alias.
func (s *schemaReader) assigned(in place, n *python.Assign) {
	name := pytree.Dotted(n.Targets[0])
	if first, _ := utf8.DecodeRuneInString(name); !unicode.IsLower(first) {
		return
	}
	it := s.eval(in, n.Value)
	if _, quoted := it.value.(*text); !quoted && slices.ContainsFunc(s.unwrap(it).types, isOurType) {
		between := diag.Span{Start: n.Targets[0].Span().End, End: it.at.Start}.In(in.file)
		problem := s.fault(in.locate(n.At), "a column is declared with a colon, not with =")
		if strings.TrimSpace(in.scope.module.text[between.Start:between.End]) == "=" {
			problem = problem.WithFix(diag.Fix{Title: "Write a colon", Edits: []diag.Edit{{Location: between, Text: ": "}}})
		}
		s.report(problem)
		s.schema.Incomplete = true
	}
}

func duplicateColumn(name string, at, first diag.Location) diag.Diagnostic {
	problem := diag.New(diag.DuplicateName, at, "column %q is declared twice", name).WithRelated(first, "first declared here")
	problem.Column = name
	return problem
}

// refuseDuplicates drops a field whose Name(…) is that of an earlier one.
func (s *schemaReader) refuseDuplicates() {
	seen := make(map[string]diag.Location, len(s.schema.Fields))
	s.schema.Fields = slices.DeleteFunc(s.schema.Fields, func(field pipeline.Field) bool {
		first, twice := seen[field.Name]
		if twice {
			s.report(duplicateColumn(field.Name, field.At, first))
		} else {
			seen[field.Name] = field.At
		}
		return twice
	})
}
