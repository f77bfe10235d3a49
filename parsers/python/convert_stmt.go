package python

import (
	"slices"
	"strings"
)

// block converts the statements under n, which may be nil.
func (p *parser) block(n *node) []Stmt {
	if n == nil || len(n.kids) == 0 {
		return nil
	}
	if p.apart != nil {
		if body := p.apart(n.kids[0].at.Start); body != nil || n.kids[0].at.End == n.kids[0].at.Start+1 {
			return body
		}
	}
	body := make([]Stmt, 0, len(n.kids))
	for i := range n.kids {
		if n.kids[i].named {
			body = append(body, p.stmt(&n.kids[i]))
		}
	}
	return body
}

func (p *parser) body(n *node) []Stmt {
	if n == nil {
		return nil
	}
	return p.block(n.child("block"))
}

func (p *parser) ident(n *node) Ident {
	if n == nil {
		return Ident{}
	}
	name := p.source(n.at)
	if n.kind == "dotted_name" && strings.ContainsAny(name, " \t\\") {
		name = strings.Join(strings.Fields(strings.ReplaceAll(name, "\\", "")), "")
	}
	return Ident{name, p.clamp(n.at)}
}

func (p *parser) stmt(n *node) Stmt {
	at := Statement{Pos{p.clamp(n.at)}}
	switch n.kind {
	case "expression_statement":
		return p.expressionStatement(n, at)
	case "decorated_definition", "function_definition", "class_definition":
		return p.definition(n, at)
	case "import_statement":
		return &Import{at, p.aliases(n.parts())}
	case "import_from_statement", "future_import_statement":
		return p.importFrom(n, at)
	case "return_statement":
		return &Return{at, p.optional(n.part(0))}
	case "raise_statement":
		return &Raise{at, p.optional(n.part(0)), p.optional(n.part(1))}
	case "assert_statement":
		return &Assert{at, p.expr(n.part(0)), p.optional(n.part(1))}
	case "delete_statement":
		if targets := n.child("expression_list"); targets != nil {
			n = targets
		}
		return &Delete{at, p.exprs(n.parts())}
	case "global_statement", "nonlocal_statement":
		global := &Global{Statement: at, Nonlocal: n.kind == "nonlocal_statement"}
		for _, name := range n.parts() {
			global.Names = append(global.Names, p.ident(name))
		}
		return global
	case "type_alias_statement":
		return &TypeAlias{at, p.ident(n.part(0)), p.expr(n.part(1))}
	case "pass_statement":
		return &Pass{at}
	case "break_statement":
		return &Break{at}
	case "continue_statement":
		return &Continue{at}
	}
	return p.compound(n, at)
}

func (p *parser) compound(n *node, at Statement) Stmt {
	switch n.kind {
	case "if_statement":
		return p.conditional(n, at)
	case "for_statement":
		return &For{at, p.expr(n.part(0)), p.expr(n.part(1)), p.body(n), p.body(n.child("else_clause"))}
	case "while_statement":
		return &While{at, p.expr(n.part(0)), p.body(n), p.body(n.child("else_clause"))}
	case "try_statement":
		return p.try(n, at)
	case "with_statement":
		with := &With{Statement: at}
		for _, item := range n.child("with_clause").parts() {
			with.Items = append(with.Items, p.withItems(item.part(0))...)
		}
		with.Body = p.body(n)
		return with
	case "match_statement":
		return p.match(n, at)
	}
	p.fail(n.at, invalid)
	return &BadStmt{Statement: at}
}

func (p *parser) expressionStatement(n *node, at Statement) Stmt {
	first := &n.kids[0]
	switch {
	case len(n.kids) > 1:
		return &ExprStmt{at, &Tuple{p.expression(n.at), p.exprs(n.parts())}}
	case first.kind == "augmented_assignment":
		return &AugAssign{at, p.expr(first.part(0)), strings.TrimSuffix(first.kids[1].kind, "="), p.expr(first.part(1))}
	case first.kind != "assignment":
		return &ExprStmt{at, p.expr(first)}
	case first.child(":") != nil:
		return &AnnAssign{at, p.expr(first.part(0)), p.expr(first.part(1)), p.optional(first.part(2))}
	}
	assign := &Assign{Statement: at}
	for ; first.kind == "assignment"; first = first.part(1) {
		assign.Targets = append(assign.Targets, p.expr(first.part(0)))
	}
	assign.Value = p.expr(first)
	return assign
}

func (p *parser) aliases(nodes []*node) []Alias {
	aliases := make([]Alias, len(nodes))
	for i, n := range nodes {
		aliases[i] = Alias{Name: p.ident(n)}
		if n.kind == "aliased_import" {
			aliases[i] = Alias{p.ident(n.part(0)), p.ident(n.part(1))}
		}
	}
	return aliases
}

func (p *parser) importFrom(n *node, at Statement) Stmt {
	from, module, names := &ImportFrom{Statement: at}, &n.kids[1], n.parts()
	if module.named {
		names = names[1:]
	}
	if module.kind == "relative_import" {
		from.Level, module = strings.Count(p.source(module.part(0).at), "."), module.part(1)
	}
	from.Module, from.Names = p.ident(module), p.aliases(names)
	return from
}

func (p *parser) definition(n *node, at Statement) Stmt {
	errors := len(p.errors)
	var decorators []Expr
	if n.kind == "decorated_definition" {
		parts := n.parts()
		for _, decorator := range parts[:len(parts)-1] {
			decorators = append(decorators, p.expr(decorator.part(0)))
		}
		n = parts[len(parts)-1]
	}
	if n.kind == "class_definition" {
		class := &ClassDef{Statement: at, Decorators: decorators, Name: p.ident(n.part(0))}
		if bases := n.child("argument_list"); bases != nil {
			class.Bases, class.Keywords = p.arguments(bases)
			class.Parens = p.clamp(bases.at)
		}
		class.Body = p.body(n)
		class.Broken = len(p.errors) > errors
		return class
	}
	params := n.child("parameters")
	function := &FunctionDef{
		Statement: at, Decorators: decorators, Name: p.ident(n.part(0)), Params: p.params(params), Parens: p.clamp(params.at),
		Returns: p.optional(n.after("->")), Body: p.body(n), Async: n.kids[0].kind == "async",
	}
	function.Broken = len(p.errors) > errors
	return function
}

func (p *parser) params(list *node) []Param {
	if list == nil {
		return nil
	}
	var params []Param
	kind := Ordinary
	for _, n := range list.parts() {
		switch n.kind {
		case "keyword_separator":
			kind = KeywordOnly
			continue
		case "positional_separator":
			for i := range params {
				params[i].Kind = PositionalOnly
			}
			continue
		}
		param, name := Param{At: p.clamp(n.at), Kind: kind}, n
		if strings.HasSuffix(n.kind, "_parameter") {
			name, param.Annotation, param.Default = n.part(0), p.optional(n.after(":")), p.optional(n.after("="))
		}
		switch name.kind {
		case "list_splat_pattern":
			name, param.Kind, kind = name.part(0), VarArgs, KeywordOnly
		case "dictionary_splat_pattern":
			name, param.Kind = name.part(0), VarKeywords
		}
		param.Name = p.ident(name)
		params = append(params, param)
	}
	return params
}

func (p *parser) conditional(n *node, at Statement) Stmt {
	first := &If{at, p.expr(n.part(0)), p.body(n), nil}
	last, depth := first, 0
	for _, clause := range n.parts()[2:] {
		if clause.kind == "else_clause" {
			last.Else = p.body(clause)
			break
		}
		at.At.Start = p.clamp(clause.at).Start
		depth++
		if depth > maxDepth {
			p.fail(clause.kids[0].at, tooDeep)
			last.Else = []Stmt{&BadStmt{Statement: at}}
			break
		}
		next := &If{at, p.expr(clause.part(0)), p.body(clause), nil}
		last.Else, last = []Stmt{next}, next
	}
	return first
}

func (p *parser) try(n *node, at Statement) Stmt {
	try := &Try{Statement: at, Body: p.body(n)}
	for _, clause := range n.parts()[1:] {
		switch clause.kind {
		case "else_clause":
			try.Else = p.body(clause)
		case "finally_clause":
			try.Finally = p.body(clause)
		default:
			var handler Handler
			if caught := clause.part(0); caught.kind != "block" {
				caught, name := splitAs(caught)
				if name == nil {
					name = clause.after("as")
				}
				handler.Type, handler.Name = p.expr(caught), p.ident(name)
			}
			handler.Body = p.body(clause)
			try.Handlers = append(try.Handlers, handler)
		}
	}
	return try
}

// splitAs takes "as target" from the end of n, where the grammar binds it to the last operand.
func splitAs(n *node) (value, target *node) {
	for last := n; len(last.kids) > 0; last = &last.kids[len(last.kids)-1] {
		if last.kind == "as_pattern" {
			target = last.part(1)
			*last = last.kids[0]
			for outer := n; outer != last; outer = &outer.kids[len(outer.kids)-1] {
				outer.at.End = last.at.End
			}
			break
		}
	}
	return n, target
}

func (p *parser) withItems(n *node) []WithItem {
	if (n.kind == "parenthesized_expression" || n.kind == "tuple") && n.child("as_pattern") != nil {
		var items []WithItem
		for _, part := range n.parts() {
			items = append(items, p.withItems(part)...)
		}
		return items
	}
	value, target := splitAs(n)
	return []WithItem{{p.expr(value), p.optional(target)}}
}

func (p *parser) match(n *node, at Statement) Stmt {
	parts := n.parts()
	subjects, cases := p.exprs(parts[:len(parts)-1]), parts[len(parts)-1]
	match := &Match{Statement: at, Subject: subjects[0]}
	if n.child(",") != nil {
		span := subjects[0].Span()
		span.End = subjects[len(subjects)-1].Span().End
		match.Subject = &Tuple{exprAt(span), subjects}
	}
	for _, clause := range cases.parts() {
		var c Case
		for _, part := range clause.parts() {
			switch part.kind {
			case "if_clause":
				c.Guard = p.expr(part.part(0))
			case "case_pattern":
				c.Binds = p.captures(part, c.Binds)
			}
		}
		c.Body, c.Always = p.body(clause), len(clause.parts()) == 2 && p.source(clause.part(0).at) == "_"
		match.Cases = append(match.Cases, c)
	}
	return match
}

// captures appends the names that a pattern binds.
func (p *parser) captures(n *node, names []Ident) []Ident {
	parts := n.parts()
	switch n.kind {
	case "identifier":
		return append(names, p.ident(n))
	case "dotted_name":
		if len(parts) > 1 {
			return names
		}
	case "class_pattern", "keyword_pattern":
		parts = slices.Delete(parts, 0, 1)
	}
	for _, part := range parts {
		names = p.captures(part, names)
	}
	return names
}
