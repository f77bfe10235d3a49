package ide

import (
	"fmt"
	"iter"
	"regexp"
	"slices"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/parsers/python"
)

// A field of another library's schema is an attribute of its class, and names a column. The two are
// one entity, unless an alias gives the column a name of its own.

func (p *Project) foreignSchemas() iter.Seq[*pipeline.Schema] {
	return func(yield func(*pipeline.Schema) bool) {
		for _, path := range p.Paths() {
			for _, schema := range p.Declared(path).Foreign {
				if !yield(schema) {
					return
				}
			}
		}
	}
}

func (p *Project) attributeEntity(field *pipeline.Field) entity {
	if field == nil {
		return entity{}
	}
	return entity{kind: fieldEntity, name: field.Foreign.Attribute.Text, at: p.Absolute(field.Foreign.Attribute.At)}
}

// foreignField returns the field of a schema that an entity is the attribute or the column of, or nil.
func (p *Project) foreignField(schema *pipeline.Schema, e entity) *pipeline.Field {
	if field := schema.Attribute(e.name); p.attributeEntity(field) == e {
		return field
	}
	if field := schema.Field(e.name); p.fieldEntity(field) == e {
		return field
	}
	return nil
}

func (f *finder) foreignFields(p *Project, schema *pipeline.Schema) {
	for i := range schema.Fields {
		field := &schema.Fields[i]
		f.add(p, field.Foreign.Attribute, true, func() entity { return p.attributeEntity(field) })
		if field.At != field.Foreign.Attribute.At && field.Foreign.Pattern == "" {
			f.add(p, exactly(field.Name, field.At), true, func() entity { return p.fieldEntity(field) })
		}
	}
	for _, name := range schema.Foreign.Names {
		f.add(p, name, false, func() entity { return p.fieldEntity(schema.Field(name.Text)) })
	}
}

// joinOverrides joins the attributes that override one, and those that it overrides.
func (f *family) joinOverrides(e entity) {
	for _, p := range f.Projects {
		for schema := range p.foreignSchemas() {
			field := schema.Attribute(f.name)
			if field == nil {
				continue
			}
			line := []entity{p.attributeEntity(field)}
			for _, at := range field.Foreign.Overrides {
				line = append(line, entity{kind: fieldEntity, name: f.name, at: p.Absolute(at)})
			}
			if slices.Contains(line, e) {
				f.join(line...)
			}
		}
	}
}

// foreignObstacle finds a schema in which the new name is taken, or code that may use the old one in a way that is not followed.
func (f *family) foreignObstacle(e entity, to string) error {
	for _, p := range f.Projects {
		for schema := range p.foreignSchemas() {
			if p.foreignField(schema, e) == nil {
				continue
			}
			if schema.Field(to) != nil || schema.Attribute(to) != nil {
				return fmt.Errorf("%s has a column %q already", schema.Title(), to)
			}
			if slices.Contains(schema.Foreign.Members, to) {
				return fmt.Errorf("%s has an attribute %q already", schema.Title(), to)
			}
			if at := f.unseenAround(p, schema); at.File != "" {
				return fmt.Errorf("%s may or may not use this field of %s; change that place first, or rename by hand", f.place(at), schema.Title())
			}
		}
	}
	return nil
}

// unseenAround looks into a schema's own checks and options, and for a Patito model, which is also the class of its rows, at any code that sees it.
func (f *family) unseenAround(p *Project, schema *pipeline.Schema) diag.Location {
	word := wordPattern(f.name)
	for _, path := range p.Paths() {
		text, _ := p.Text(path)
		_, imports := slices.BinarySearch(p.Declared(path).Needs, schema.At.File)
		hasRows := imports && schema.Foreign.Library == pipeline.Patito
		if path != schema.At.File && !hasRows || !word.MatchString(text) {
			continue
		}
		tree := python.Parse(text)
		var spans []diag.Span
		if path == schema.At.File {
			spans = namesInClass(tree, schema.At.Span, f.name, word)
		}
		if hasRows {
			spans = append(spans, membersNamed(tree, f.name)...)
		}
		for _, span := range spans {
			at := p.Absolute(span.In(path))
			if !slices.ContainsFunc(f.mentions, func(m mention) bool { return m.place.File == at.File && at.Contains(m.place.Start) }) {
				return at
			}
		}
	}
	return diag.Location{}
}

// namesInClass finds what could name a column in the class whose name is at a span.
func namesInClass(tree *python.Module, class diag.Span, name string, word *regexp.Regexp) (spans []diag.Span) {
	inside := func(node python.Node) bool {
		switch n := node.(type) {
		case *python.FunctionDef:
			spans = append(spans, possibleNames(n.Body, name, word)...)
		case *python.String:
			if n.Value == name {
				spans = append(spans, n.At)
			}
		}
		return true
	}
	python.Walk(tree, func(node python.Node) bool {
		if def, ok := node.(*python.ClassDef); ok && def.Name.At == class {
			python.Walk(def, inside)
		}
		return true
	})
	return spans
}

// membersNamed finds the attributes and the keywords that have a name.
func membersNamed(tree *python.Module, name string) (spans []diag.Span) {
	python.Walk(tree, func(node python.Node) bool {
		switch n := node.(type) {
		case *python.Attribute:
			if n.Attr.Name == name {
				spans = append(spans, n.Attr.At)
			}
		case *python.Call:
			for _, keyword := range n.Keywords {
				if keyword.Name.Name == name {
					spans = append(spans, keyword.Name.At)
				}
			}
		}
		return true
	})
	return spans
}

var extraTexts = map[pipeline.Extra]string{
	pipeline.KeepsExtra:   "It allows other columns.",
	pipeline.RefusesExtra: "It refuses other columns.",
	pipeline.DropsExtra:   "Validation drops other columns.",
}

func hoverForeignSchema(schema *pipeline.Schema) (text paragraphs) {
	text.add(code(schema.Name) + " · " + string(schema.Foreign.Library) + " schema")
	text.add(prose(schema.Doc))
	listed := (&pipeline.Annotation{Schema: schema}).Facts(schema.Name)
	listed.Columns, listed.Open = nil, false
	for _, field := range schema.Fields {
		listed.Columns = append(listed.Columns, factsOf(field))
	}
	if len(listed.Columns) > 0 {
		text.add(columnList(listed))
	}
	text.add(prose(pipeline.GrainText(listed.Grain.Keys)))
	if schema.Incomplete {
		text.add("Only a run can tell the rest of it.")
	} else {
		text.add(extraTexts[schema.Foreign.Extra])
	}
	return text
}

var presenceTexts = map[pipeline.Presence]string{
	pipeline.Optional:   "A frame may lack it.",
	pipeline.Added:      "Validation adds it to a frame that lacks it.",
	pipeline.IndexLevel: "It is a level of the index.",
}

// foreignNotes says what a field means beyond its column.
func foreignNotes(field *pipeline.Field) (text paragraphs) {
	if field.Foreign == nil {
		return nil
	}
	if field.Foreign.Pattern != "" {
		text.add("It stands for each column whose name matches.")
	}
	text.add(presenceTexts[field.Foreign.Presence])
	if field.Foreign.Vague && len(field.Foreign.Accepts) > 1 {
		text.add("Another width or unit of that type passes too.")
	}
	return text
}
