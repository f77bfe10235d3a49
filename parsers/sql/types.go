package sql

// ParseType reads a type as a cast writes it, or returns nil.
func ParseType(text string, dialect Dialect) *Type {
	p := &parser{Tree: &Tree{Text: text, Dialect: dialect}, sinceError: quietTokens, query: &Query{}}
	if p.split() != nil {
		return nil
	}
	t := p.typeName()
	if len(p.Errors) > 0 || !p.atEnd() {
		return nil
	}
	return t
}

func (p *parser) typeName() *Type {
	p.descend()
	defer func() { p.depth-- }()
	p.seekType()
	start := p.start()
	if !p.isName(0) && !p.is("union") && !p.is("binary") {
		p.missingType()
		return &Type{}
	}
	path := p.path()
	t := &Type{Name: Fold(path[len(path)-1].Text)}
	p.laterWords(t)
	switch {
	case p.Dialect == Spark && p.is("<"):
		p.angledParts(t)
	case !p.is("("):
	case t.Name == "struct" || t.Name == "row" || t.Name == "union":
		p.bracketed("(", func() { p.list(func() { t.Parts = append(t.Parts, TypePart{p.name().Text, p.typeName()}) }) })
	case t.Name == "map" || t.Name == "tuple":
		p.bracketed("(", func() { p.list(func() { t.Parts = append(t.Parts, TypePart{Type: p.typeName()}) }) })
	default:
		p.bracketed("(", func() { p.list(func() { t.Modifiers = append(t.Modifiers, p.modifier()) }) })
	}
	if (t.Name == "time" || t.Name == "timestamp") && !p.take("without", "time", "zone") && p.take("with", "time", "zone") {
		t.Name += " with time zone"
	}
	t.Span = p.since(start)
	for lists := 0; p.Dialect != Spark && (p.is("[") || p.is("array")); lists++ {
		t = p.listOf(t)
		t.Span = p.since(start)
		if lists > maxDepth {
			p.giveUp()
		}
	}
	return t
}

// laterWords reads the rest of a name of several words.
func (p *parser) laterWords(t *Type) {
	switch t.Name {
	case "double":
		p.take("precision")
	case "character", "char", "bit", "nchar":
		if p.take("varying") {
			t.Name += " varying"
		}
	case "interval":
		if unitOf(p.word()) != "" {
			p.doubt()
			p.next()
			if p.take("to") {
				p.next()
			}
		}
	}
}

func (p *parser) modifier() string {
	if t := p.token(0); t.Kind == Number || t.Kind == String {
		return p.next().Name(p.Text)
	}
	p.doubt()
	p.expr()
	return ""
}

func (p *parser) listOf(element *Type) *Type {
	t := &Type{Name: "list", Parts: []TypePart{{Type: element}}}
	if p.take("array") && !p.is("[") {
		return t
	}
	p.bracketed("[", func() {
		if !p.is("]") {
			t.Name, t.Modifiers = "array", []string{p.modifier()}
		}
	})
	return t
}

// angledParts reads the inside of Spark's ARRAY<T>, MAP<K, V> and STRUCT<a: T>.
func (p *parser) angledParts(t *Type) {
	p.next()
	p.list(func() {
		var part TypePart
		if t.Name == "struct" {
			part.Name = p.label().Text
			p.take(":")
		}
		part.Type = p.typeName()
		p.take("not", "null")
		t.Parts = append(t.Parts, part)
	})
	p.expect(">")
	if t.Name == "array" {
		t.Name = "list"
	}
}
