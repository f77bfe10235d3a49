package python

import (
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/diag"
)

// clause is a line with the block that is indented under it.
type clause struct {
	head  line
	suite []line
}

var continuesStatement = map[string]bool{"elif": true, "else": true, "except": true, "finally": true}

// firstClause splits the first clause from lines. A line that is indented for no
// reason is left to be a statement of its own.
func firstClause(lines []line) (clause, []line) {
	head, end := lines[0], 1
	if head.opens || head.fault != nil || isKeyword(head.word) && !simpleWords[head.word] {
		for end < len(lines) && lines[end].indent > head.indent {
			end++
		}
	}
	return clause{head, lines[1:end]}, lines[end:]
}

var simpleWords = map[string]bool{
	"import": true, "from": true, "return": true, "pass": true, "raise": true, "del": true, "assert": true,
	"break": true, "continue": true, "global": true, "nonlocal": true, "await": true, "yield": true,
}

// firstStatement splits the clauses and decorators of one statement from lines.
func firstStatement(lines []line) (clauses []clause, rest []line) {
	for rest = lines; len(rest) > 0; {
		if n := len(clauses); n > 0 {
			last, next := clauses[n-1].head, rest[0]
			decorated := last.word == "@" && (next.word == "@" || isDefinition(next.word))
			continued := continuesStatement[next.word] && isKeyword(last.word) && !isDefinition(last.word)
			if next.indent != last.indent || !decorated && !continued {
				break
			}
		}
		var c clause
		c, rest = firstClause(rest)
		clauses = append(clauses, c)
	}
	return clauses, rest
}

func isDefinition(word string) bool { return word == "def" || word == "class" || word == "async" }

// recover parses a block that holds an error one statement at a time, so that
// the error spoils no other. The block's statements belong at indent.
func (p *parser) recover(lines []line, indent, depth int) []Stmt {
	var body []Stmt
	for last := indent; len(lines) > 0; {
		clauses, rest := firstStatement(lines)
		own := lines[:len(lines)-len(rest)]
		first := own[0]
		if first.indent != indent && first.indent != last {
			p.fail(firstToken(first), "the indentation does not match the lines above")
		}
		if stmts, ok := p.whole(own, first.indent); ok {
			body = append(body, stmts...)
		} else {
			body = append(body, p.broken(clauses, diag.Span{Start: first.at.Start, End: own[len(own)-1].at.End}, depth))
		}
		lines, last = rest, first.indent
	}
	return body
}

func firstToken(l line) diag.Span {
	return diag.Span{Start: l.at.Start, End: l.at.Start + max(1, len(l.word))}
}

func (p *parser) suite(lines []line, depth int) []Stmt {
	if len(lines) == 0 {
		return nil
	}
	return p.recover(lines, lines[0].indent, depth+1)
}

// broken parses a statement that holds an error.
func (p *parser) broken(clauses []clause, at diag.Span, depth int) Stmt {
	bad := &BadStmt{Statement: Statement{Pos{at}}}
	if depth >= maxIndents {
		p.fail(firstToken(clauses[0].head), tooDeep)
		return bad
	}
	if definition := p.brokenDefinition(clauses, at, depth); definition != nil {
		return definition
	}
	if compound := p.brokenCompound(clauses, at, depth); compound != nil {
		return compound
	}
	errors := len(p.errors)
	for _, c := range clauses {
		bad.Parts = append(bad.Parts, p.head(c)...)
		for _, s := range p.suite(c.suite, depth) {
			bad.Parts = append(bad.Parts, s)
		}
	}
	if len(p.errors) == errors {
		p.fail(clauses[0].head.at, invalid)
	}
	return bad
}

// brokenCompound parses a compound statement whose errors are all in its blocks:
// each is blanked out, and block parses it apart.
func (p *parser) brokenCompound(clauses []clause, at diag.Span, depth int) Stmt {
	var heads []line
	if first := clauses[0]; first.head.word == "match" && first.head.fault == nil {
		heads, clauses = []line{first.head}, nil
		for rest := first.suite; len(rest) > 0; {
			var c clause
			c, rest = firstClause(rest)
			clauses = append(clauses, c)
		}
	}
	code, suites := slices.Clone(p.code[at.Start:at.End]), map[int][]line{}
	for _, c := range clauses {
		if c.head.fault != nil || c.head.opens != (len(c.suite) > 0) {
			return nil
		}
		heads = append(heads, c.head)
		if len(c.suite) > 0 {
			start, end := c.suite[0].at.Start, c.suite[len(c.suite)-1].at.End
			copy(code[start-at.Start:], "_"+strings.Repeat(" ", end-start-1))
			suites[start] = c.suite
		}
	}
	root, starts := concrete(code, at.Start)
	if root.broken || len(root.kids) != 1 || len(suites) == 0 || !allStart(heads, starts) {
		return nil
	}
	outer := p.apart
	defer func() { p.apart = outer }()
	p.apart = func(start int) []Stmt { return p.suite(suites[start], depth) }
	root.kids[0].at = at
	return p.stmt(&root.kids[0])
}

// brokenDefinition parses the decorators, head and body of a class or function apart.
func (p *parser) brokenDefinition(clauses []clause, at diag.Span, depth int) Stmt {
	last := clauses[len(clauses)-1]
	word, name := p.opening(last.head)
	if word != "def" && word != "class" || name.Name == "" {
		return nil
	}
	var decorators []Expr
	for _, c := range clauses[:len(clauses)-1] {
		c.head.at.Start++
		decorators = append(decorators, p.looseExpr(c.head))
	}
	class, function := &ClassDef{Name: name}, &FunctionDef{Name: name}
	for _, part := range p.head(last) {
		switch part := part.(type) {
		case *ClassDef:
			class = part
		case *FunctionDef:
			function = part
		}
	}
	body := p.suite(last.suite, depth)
	if word == "class" {
		class.At, class.Decorators, class.Body, class.Broken = at, decorators, body, true
		return class
	}
	function.At, function.Decorators, function.Body, function.Broken = at, decorators, body, true
	return function
}

// surroundings make a line that cannot stand alone into a statement.
var surroundings = map[string][2]string{
	"elif": {"if _:_\n", ""}, "else": {"if _:_\n", ""}, "except": {"try:_\n", ""}, "finally": {"try:_\n", ""},
	"try": {"", "\nfinally:_"}, "@": {"", "\ndef _():_"},
}

// head parses the first line of a clause alone, with what it lacks supplied, and
// reports its errors.
func (p *parser) head(c clause) []Node {
	l, around := c.head, surroundings[c.head.word]
	code, tail := string(p.code[l.at.Start:l.at.End]), l.closers
	switch {
	case l.opens && l.word == "match":
		tail += "\n case _:_"
	case l.opens && l.word == "case":
		around[0], tail = "match _:\n ", tail+"_"
	case l.opens && l.closers != "":
		code, tail = code[:len(code)-1], tail+":_"
	case l.opens:
		tail += "_"
	case len(c.suite) > 0 && isKeyword(l.word):
		l.fail(l.at.End-1, l.at.End, `a ":" is missing after this`)
		tail += ":_"
	}
	root, _ := concrete([]byte(around[0]+code+tail+around[1]+"\n"), l.at.Start-len(around[0]))
	if l.opens && len(c.suite) == 0 && !root.broken {
		l.fail(l.at.End-1, l.at.End, "something must follow this")
	}
	if root.broken || l.fault != nil {
		p.report(l, root)
	}
	errors, apart := len(p.errors), p.apart
	p.apart = func(int) []Stmt { return nil }
	parts := p.salvage(root)
	p.errors, p.apart = p.errors[:errors], apart
	if around[0] != "" || around[1] != "" {
		return expressionsWithin(parts, l.at)
	}
	return parts
}

// expressionsWithin returns the outermost expressions of parts that lie in a span.
func expressionsWithin(parts []Node, at diag.Span) []Node {
	var found []Node
	for _, part := range parts {
		Walk(part, func(n Node) bool {
			_, isExpr := n.(Expr)
			if isExpr && at.Start <= n.Span().Start && n.Span().Start < at.End {
				found = append(found, n)
			}
			return !isExpr
		})
	}
	return found
}

// report records the one error of a line.
func (p *parser) report(l line, root *node) {
	if l.fault != nil {
		p.fail(l.fault.At.Shift(p.offset), l.fault.Message)
		return
	}
	n := root
	for n.kind != "ERROR" || n == root {
		i := slices.IndexFunc(n.kids, func(kid node) bool { return kid.broken })
		if i < 0 {
			break
		}
		n = &n.kids[i]
	}
	within := l.at.Shift(p.offset)
	start := max(within.Start, min(n.at.Start, within.End-1))
	p.fail(diag.Span{Start: start, End: min(max(n.at.End, start+1), within.End)}, invalid)
}

// salvage converts the largest sound pieces of a tree. It reports no more errors.
func (p *parser) salvage(root *node) []Node {
	var parts []Node
	errors := len(p.errors)
	for stack := []*node{root}; len(stack) > 0; {
		n := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		var part Node
		switch {
		case n.broken || !n.named:
		case strings.HasSuffix(n.kind, "_statement") || strings.HasSuffix(n.kind, "_definition"):
			part = p.stmt(n)
		default:
			part = p.convert(n)
		}
		if part != nil {
			parts = append(parts, part)
			continue
		}
		for i := range slices.Backward(n.kids) {
			stack = append(stack, &n.kids[i])
		}
	}
	p.errors = p.errors[:errors]
	return parts
}
