package python

import (
	"math/big"
	"strings"

	"github.com/lakepact/lakepact/internal/diag"
)

func (p *parser) optional(n *node) Expr {
	if n == nil {
		return nil
	}
	return p.expr(n)
}

func (p *parser) exprs(nodes []*node) []Expr {
	list := make([]Expr, len(nodes))
	for i, n := range nodes {
		list[i] = p.expr(n)
	}
	return list
}

func (p *parser) expr(n *node) Expr {
	if n == nil {
		return p.bad(diag.Span{}, invalid)
	}
	if e := p.convert(n); e != nil {
		return e
	}
	return p.bad(n.at, invalid)
}

// convert returns nil for a node that is not an expression.
func (p *parser) convert(n *node) Expr {
	if p.depth >= maxDepth {
		return p.bad(n.at, tooDeep)
	}
	p.depth++
	defer func() { p.depth-- }()
	if star := leadingStar(n); star != nil {
		start := n.at.Start
		*star = *star.part(0)
		for outer := n; outer != star; outer = &outer.kids[0] {
			outer.at.Start = star.at.Start
		}
		return &Starred{p.expression(diag.Span{Start: start, End: n.at.End}), p.expr(n)}
	}
	at := p.expression(n.at)
	switch n.kind {
	case "identifier":
		if name := p.source(n.at); !isKeyword(name) {
			return &Name{at, name}
		}
	case "attribute", "member_type":
		return &Attribute{at, p.expr(n.part(0)), p.ident(n.part(1))}
	case "call":
		call := &Call{Expression: at, Func: p.expr(n.part(0)), Parens: p.clamp(n.part(1).at)}
		call.Args, call.Keywords = p.arguments(n.part(1))
		return call
	case "subscript":
		return &Subscript{at, p.expr(n.part(0)), p.index(n.kids[2 : len(n.kids)-1])}
	case "generic_type":
		brackets := n.part(1).kids
		return &Subscript{at, p.expr(n.part(0)), p.index(brackets[1 : len(brackets)-1])}
	case "type", "parenthesized_expression", "parenthesized_list_splat":
		return p.expr(n.part(0))
	case "as_pattern_target":
		if len(n.kids) == 1 {
			return p.expr(&n.kids[0])
		}
	case "string":
		return p.string([]*node{n})
	case "concatenated_string":
		return p.string(n.parts())
	case "integer", "float":
		if name := p.source(n.at); isPlainName(name) {
			return &Name{at, name} // the scanner disguised it
		}
		return p.number(n)
	case "true", "false":
		return &Bool{at, n.kind == "true"}
	case "none":
		return &None{at}
	case "ellipsis":
		return &Ellipsis{at}
	default:
		if e := p.operation(n, at); e != nil {
			return e
		}
		return p.container(n, at)
	}
	return nil
}

// leadingStar finds the "*a" in "*a.b()", which the grammar may bind too tightly.
func leadingStar(n *node) *node {
	if n.kind == "list_splat" || len(n.kids) == 0 || n.kids[0].kind == "identifier" {
		return nil
	}
	for range maxDepth {
		switch n.kind {
		case "attribute", "call", "subscript", "binary_operator":
			n = &n.kids[0]
		case "list_splat":
			return n
		default:
			return nil
		}
	}
	return nil
}

func (p *parser) operation(n *node, at Expression) Expr {
	switch n.kind {
	case "binary_operator", "boolean_operator", "union_type":
		return p.binary(n, at)
	case "unary_operator", "not_operator":
		return &Unary{at, n.kids[0].kind, p.expr(n.part(0))}
	case "comparison_operator":
		compare := &Compare{Expression: at, Operands: p.exprs(n.parts())}
		for i, kid := range n.kids {
			if !kid.named && n.kids[i-1].named {
				compare.Ops = append(compare.Ops, kid.kind)
			}
		}
		return compare
	case "conditional_expression":
		choice := &IfExp{Expression: at, Body: p.expr(n.part(0)), Test: p.expr(n.part(1)), Else: p.expr(n.part(2))}
		if named, ok := choice.Body.(*Named); ok && n.kids[0].kind == "named_expression" {
			// The grammar binds ":=" tighter than "if".
			choice.Body, choice.At.Start = named.Value, n.kids[0].part(1).at.Start
			return &Named{at, named.Target, choice}
		}
		return choice
	case "named_expression":
		name := p.ident(n.part(0))
		return &Named{at, &Name{exprAt(name.At), name.Name}, p.expr(n.part(1))}
	case "lambda":
		return &Lambda{at, p.params(n.child("lambda_parameters")), p.expr(n.after(":"))}
	case "await":
		return &Await{at, p.expr(n.part(0))}
	case "yield":
		return &Yield{at, p.optional(n.part(0)), n.child("from") != nil}
	case "list_splat", "list_splat_pattern", "splat_type":
		return &Starred{at, p.expr(n.part(0))}
	case "slice", "constrained_type":
		var bounds [3]Expr
		for i, colons := 0, 0; i < len(n.kids); i++ {
			if n.kids[i].named {
				bounds[colons] = p.expr(&n.kids[i])
			} else {
				colons++
			}
		}
		return &Slice{at, bounds[0], bounds[1], bounds[2]}
	}
	return nil
}

func (p *parser) binary(n *node, at Expression) Expr {
	left, op, right := &n.kids[0], n.kids[1].kind, &n.kids[2]
	b := &Binary{at, p.expr(left), op, p.expr(right)}
	if op != "&" {
		return b
	}
	// The grammar binds "^" tighter than "&", and Python the other way.
	if xor, ok := b.Left.(*Binary); ok && xor.Op == "^" && left.kind == "binary_operator" {
		b.Left, b.At.Start = xor.Right, xor.Right.Span().Start
		return &Binary{at, xor.Left, "^", p.regroup(b, right)}
	}
	return p.regroup(b, right)
}

// regroup turns "a & (b ^ c)" into "(a & b) ^ c" where the brackets are not written.
func (p *parser) regroup(and *Binary, right *node) Expr {
	xor, ok := and.Right.(*Binary)
	if !ok || xor.Op != "^" || right.kind != "binary_operator" {
		return and
	}
	xor.At, and.Right, and.At.End = and.At, xor.Left, right.kids[0].at.End
	xor.Left = p.regroup(and, &right.kids[0])
	return xor
}

var comprehensions = map[string]ComprehensionKind{
	"list_comprehension": ListOf, "set_comprehension": SetOf, "dictionary_comprehension": DictOf, "generator_expression": Generator,
}

func (p *parser) container(n *node, at Expression) Expr {
	switch n.kind {
	case "list", "list_pattern":
		return &List{at, p.exprs(n.parts())}
	case "tuple", "tuple_pattern", "expression_list", "pattern_list":
		if len(n.kids) == 3 && n.kids[1].named {
			return p.expr(&n.kids[1])
		}
		return &Tuple{at, p.exprs(n.parts())}
	case "set":
		return &Set{at, p.exprs(n.parts())}
	case "dictionary":
		dict := &Dict{Expression: at}
		for _, item := range n.parts() {
			if item.kind == "pair" {
				dict.Items = append(dict.Items, DictItem{p.expr(item.part(0)), p.expr(item.part(1))})
			} else {
				dict.Items = append(dict.Items, DictItem{Value: p.expr(item.part(0))})
			}
		}
		return dict
	}
	if kind, ok := comprehensions[n.kind]; ok {
		return p.comprehension(n.parts(), &Comprehension{Expression: at, Kind: kind})
	}
	return nil
}

func (p *parser) comprehension(parts []*node, c *Comprehension) Expr {
	if c.Kind == DictOf {
		c.Key, c.Value = p.expr(parts[0].part(0)), p.expr(parts[0].part(1))
	} else {
		c.Value = p.expr(parts[0])
	}
	for _, clause := range parts[1:] {
		if clause.kind == "for_in_clause" {
			c.Clauses = append(c.Clauses, Clause{Target: p.expr(clause.part(0)), Iter: p.expr(clause.part(1))})
			continue
		}
		last := &c.Clauses[len(c.Clauses)-1]
		last.Ifs = append(last.Ifs, p.expr(clause.part(0)))
	}
	return c
}

// index converts what lies between a subscript's brackets.
func (p *parser) index(kids []node) Expr {
	if len(kids) == 1 {
		return p.expr(&kids[0])
	}
	list := node{kids: kids}
	return &Tuple{p.expression(diag.Span{Start: kids[0].at.Start, End: kids[len(kids)-1].at.End}), p.exprs(list.parts())}
}

func (p *parser) arguments(list *node) (args []Expr, keywords []Keyword) {
	if list.kind != "argument_list" {
		return []Expr{p.expr(list)}, nil
	}
	for _, n := range list.parts() {
		switch n.kind {
		case "keyword_argument":
			keywords = append(keywords, Keyword{p.clamp(n.at), p.ident(n.part(0)), p.expr(n.part(1))})
		case "dictionary_splat":
			keywords = append(keywords, Keyword{At: p.clamp(n.at), Value: p.expr(n.part(0))})
		default:
			arg := p.expr(n)
			if _, starred := arg.(*Starred); len(keywords) > 0 && !starred {
				p.fail(n.at, "a positional argument cannot follow a keyword argument")
			}
			args = append(args, arg)
		}
	}
	return args, keywords
}

func (p *parser) number(n *node) Expr {
	const longest = 4300 // Python's own limit, as converting is quadratic
	at, text := p.expression(n.at), strings.ReplaceAll(p.source(n.at), "_", "")
	switch {
	case strings.HasSuffix(text, "j") || strings.HasSuffix(text, "J"):
		return &Number{at, Imaginary, text[:len(text)-1]}
	case n.kind == "float":
		return &Number{at, Float, text}
	case strings.Trim(text, "0") == "":
		return &Number{at, Int, "0"}
	case text[0] != '0' && text[len(text)-1] <= '9':
		return &Number{at, Int, text}
	case text[1] > '9' && len(text) <= longest:
		if value, ok := new(big.Int).SetString(text, 0); ok {
			return &Number{at, Int, value.String()}
		}
	}
	return p.bad(n.at, "invalid number")
}
