package sql

import (
	"slices"
	"strconv"
	"strings"

	"github.com/lakepact/lakepact/internal/diag"
)

// sketch reads an outline from tokens alone, for text that DuckDB gives no tree
// for. It tracks just where a statement and where a table can start, and judges
// what stands there as the tree's guard would.
type sketch struct {
	text    string
	tokens  []Token
	at      int
	levels  []level
	outline Outline
	marks   int // question marks so far
	// foreign is set at a statement that is no query, whose grammar is not followed.
	foreign bool
}

// level is the state inside one pair of brackets.
type level struct {
	expect expectation
	// query means that FROM starts a clause here, as it does not in extract(… FROM …).
	query bool
	// inFrom means that a comma is followed by a table.
	inFrom    bool
	recursive bool
	ctes      []string
	// pending is the CTE being defined.
	pending string
}

type expectation uint8

const (
	expectAnything expectation = iota
	expectStatement
	expectTable
	expectCTEName
	expectCTEBody
	expectNextCTE
)

func outlineOfTokens(text string) Outline {
	s := sketch{text: text, levels: []level{{expect: expectStatement}}}
	s.outline = Outline{Open: true, Statement: statementSpan(text)}
	for token := range tokensFrom(text[:s.outline.Statement.End], s.outline.Statement.Start) {
		if !token.Kind.isComment() {
			s.tokens = append(s.tokens, token)
		}
	}
	for ; s.at < len(s.tokens); s.at++ {
		if s.written(0) == ";" {
			for s.written(0) == ";" {
				s.at++
			}
			s.refuse(secondStatementFault(s.tokens[s.at].Span))
			break
		}
		s.note()
		s.step(&s.levels[len(s.levels)-1])
		if s.foreign {
			break
		}
	}
	return s.outline
}

func mentionsPivot(text string) bool {
	for token := range Tokens(text) {
		if word := token.Text(text); SameName(word, "pivot") || SameName(word, "pivot_wider") {
			return true
		}
	}
	return false
}

// written returns the token this far from the current one, in lower case.
func (s *sketch) written(ahead int) string {
	if i := s.at + ahead; i >= 0 && i < len(s.tokens) {
		return Fold(s.tokens[i].Text(s.text))
	}
	return ""
}

// keyword is the current token, unless it stands where a keyword is only a name.
func (s *sketch) keyword() string {
	before, after := s.written(-1), s.written(1)
	if s.tokens[s.at].Kind == Word && (before == "." || before == "as" || before == "$" || after == ":" || after == ":=" || after == "=>") {
		return ""
	}
	return s.written(0)
}

func (s *sketch) refuse(fault Fault) { s.outline.Faults = append(s.outline.Faults, fault) }

// note records parameters and volatile calls.
func (s *sketch) note() {
	token, word := s.tokens[s.at], s.written(0)
	var previous Token
	if s.at > 0 {
		previous = s.tokens[s.at-1]
	}
	if parameter, ok := parameterEndingAt(s.text, previous, token); ok {
		s.outline.Parameters = append(s.outline.Parameters, parameter)
	}
	switch {
	case word == "?":
		s.marks++
		s.outline.Parameters = append(s.outline.Parameters, Parameter{strconv.Itoa(s.marks), token.Span})
	case isClock(word), word == "tablesample", word == "using" && s.written(1) == "sample",
		s.written(1) == "(" && isVolatile(Fold(token.Name(s.text)), 0):
		s.outline.Volatile = true
	}
}

func (s *sketch) step(l *level) {
	word := s.keyword()
	switch nesting := Nesting(word); {
	case nesting > 0:
		s.open(l)
	case nesting < 0:
		s.levels = s.levels[:max(1, len(s.levels)-1)]
		if outer := &s.levels[len(s.levels)-1]; outer.expect == expectNextCTE {
			outer.ctes = append(outer.ctes, outer.pending)
		}
	case l.expect == expectCTEName && word == "recursive" && s.written(1) != "as" && s.written(1) != "(":
		l.recursive = true
	case l.expect == expectCTEName:
		l.pending, l.expect = s.tokens[s.at].Name(s.text), expectCTEBody
		if l.recursive {
			l.ctes = append(l.ctes, l.pending)
		}
	case l.expect == expectCTEBody:
	case l.expect == expectNextCTE && word == ",":
		l.expect = expectCTEName
	case s.clause(l, word):
	case l.expect == expectStatement || l.expect == expectNextCTE:
		s.foreign = true
		s.refuse(notQueryFault(strings.ToUpper(s.written(0)), s.tokens[s.at].Span))
	case l.expect == expectTable:
		s.table(l)
	}
}

func (s *sketch) open(l *level) {
	var inner level
	switch before := s.written(-1); {
	case l.expect == expectCTEBody && (before == "as" || before == "materialized") && s.written(-2) != "with":
		l.expect, inner.expect = expectNextCTE, expectStatement
	case l.expect == expectCTEBody:
	case l.expect == expectTable:
		l.expect, inner = expectAnything, level{expect: expectTable, inFrom: true}
	case l.expect == expectStatement || l.expect == expectNextCTE:
		l.expect, l.query, inner.expect = expectAnything, true, expectStatement
	}
	s.levels = append(s.levels, inner)
}

// clause follows a keyword that starts or ends a list of tables, and reports whether word was one.
func (s *sketch) clause(l *level, word string) bool {
	before := s.written(-1)
	first := before == "(" || l.expect != expectAnything || !l.inFrom
	switch word {
	case "with":
		if before != "(" && l.expect != expectStatement {
			return false
		}
		l.expect, l.query, l.inFrom, l.recursive = expectCTEName, true, false, false
	case "select", "union", "except", "intersect":
		l.expect, l.query, l.inFrom = expectAnything, true, false
	case "where", "group", "having", "qualify", "window", "order", "limit", "offset":
		if l.expect != expectAnything {
			return false
		}
		l.inFrom = false
	case "values":
		if l.expect == expectAnything || s.written(1) != "(" {
			return false
		}
		l.inFrom = l.inFrom && before != "("
		l.expect = expectAnything
	case "from":
		compares := before == "distinct" && (s.written(-2) == "is" || s.written(-2) == "not")
		if !compares && (l.query || l.expect != expectAnything || before == "(" && s.written(-2) != "trim") {
			l.expect, l.query, l.inFrom = expectTable, true, true
		}
	case "pivot", "pivot_wider", "unpivot", "pivot_longer", "table", "describe", "summarize":
		// After a table, PIVOT is a suffix and names no other.
		if first {
			l.expect, l.query, l.inFrom = expectTable, true, false
		}
	case "show":
		s.refuse(showFault(s.tokens[s.at].Span))
		l.expect = expectAnything
	case "desc":
		if before != "(" && l.expect != expectStatement {
			return false
		}
		l.expect = expectTable
	case "join":
		l.expect = expectTable
	case ",":
		if l.inFrom {
			l.expect = expectTable
		}
	default:
		return false
	}
	return true
}

// table reads what stands where a table can.
func (s *sketch) table(l *level) {
	first := s.tokens[s.at]
	switch word := s.written(0); {
	case word == "lateral" || first.Kind == Symbol:
		return
	case s.written(1) == ":":
		s.at++
		return
	case word == "by" && s.written(1) == "(":
		for s.at+1 < len(s.tokens) && s.written(0) != ")" {
			s.at++
		}
		return
	case first.Kind == Word && isReserved(word) && s.written(1) != "(":
		l.expect = expectAnything
		return
	}
	l.expect = expectAnything
	path := []string{first.Name(s.text)}
	for s.written(1) == "." && s.at+2 < len(s.tokens) && s.tokens[s.at+2].Kind != Symbol {
		s.at += 2
		path = append(path, s.tokens[s.at].Name(s.text))
	}
	last := s.tokens[s.at].Span
	name, namespace := path[len(path)-1], strings.Join(path[:len(path)-1], ".")
	switch {
	case s.written(1) == "(":
		if !slices.Contains(tableFunctions, Fold(name)) {
			s.refuse(tableFunctionFault(Fold(name), last))
		}
	case (namespace == "" || SameName(namespace, "recurring")) && s.isCTE(name):
	default:
		s.outline.addTable(TableName{namespace, name, diag.Span{Start: first.Start, End: last.End}, last})
	}
}

func (s *sketch) isCTE(name string) bool {
	return slices.ContainsFunc(s.levels, func(l level) bool {
		return slices.ContainsFunc(l.ctes, func(cte string) bool { return SameName(cte, name) })
	})
}
