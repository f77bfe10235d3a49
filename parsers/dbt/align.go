package dbt

import (
	"math"
	"strings"

	"github.com/lakepact/lakepact/internal/diag"
)

// Expansion is what the tags of a template gave in one compile.
type Expansion struct {
	// Template is the one that was compiled, and sql the result.
	Template *Template
	sql      string
	// readings are the two extreme ways to divide sql among the tags, or one if they agree. It is empty if none was found.
	readings []*pass
}

// pass is one rendering of a list of parts.
type pass struct {
	parts   []*part
	results []result
}

// result is what one part gave: a text, or a pass for each time that it took a branch.
type result struct {
	text   string
	branch int
	passes []*pass
}

// A template is turned into steps that accept every text which it could give, where a tag may give
// anything. The best reading leaves the fewest bytes to tags, and splits no pair of brackets.
const (
	costOfByte    = 2
	costOfRepeat  = 1
	costOfSplit   = 2000
	costOfOddName = 200
	impossible    = math.MaxInt32 / 2
	// mostCells bounds the table of steps by offsets, at four bytes each.
	mostCells = 16 << 20
)

type operation uint8

const (
	matchText operation = iota
	// matchName skips the matchAny after it if the name is there.
	matchName
	matchAny
	// either goes on at the next step or at its target, and repeat does so at a cost.
	either
	repeat
	jump
	enter
	leave
)

type step struct {
	operation operation
	text      string
	target    int
	// index is that of its part in the list around it. branch and parts are what enter enters.
	index, branch int
	parts         []*part
}

type aligner struct {
	template *Template
	relation func(Ref) string
	steps    []step
	repeats  []int
	sql      string
	// closers has, at each opening bracket, the offset after the one that closes it.
	closers []int32
	// costs has, for each offset and step, the least cost of matching the rest.
	costs []int32
}

// align divides compiled SQL among the tags of the template that gave it. relation gives what dbt wrote for a ref, or "".
func align(template, sql string, relation func(Ref) string) *Expansion {
	sql = strings.TrimPrefix(sql, diag.BOM) // dbt passes on a file's mark, which no part of its template holds.
	e := &Expansion{Template: Parse(strings.TrimSuffix(Normalized(template), "\n")), sql: sql}
	a := &aligner{template: e.Template, relation: relation, sql: sql}
	a.addSteps(e.Template.body)
	if e.Template.Fault != nil || (len(a.steps)+1)*(len(sql)+1) > mostCells {
		return e
	}
	a.findClosers()
	a.fillCosts()
	if a.cost(0, 0) >= impossible {
		return e
	}
	first, isTied := a.read(false)
	e.readings = []*pass{first}
	if isTied {
		last, _ := a.read(true)
		e.readings = append(e.readings, last)
	}
	return e
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// Normalized gives a text with the line endings that Jinja writes.
func Normalized(text string) string {
	if !strings.Contains(text, "\r") {
		return text
	}
	return lineEnds.Replace(text)
}

func (a *aligner) add(s step) int {
	a.steps = append(a.steps, s)
	return len(a.steps) - 1
}

func (a *aligner) addSteps(parts []*part) {
	for i, p := range parts {
		switch p.kind {
		case textPart:
			a.add(step{operation: matchText, text: a.template.text[p.Start:p.End]})
		case relationPart:
			a.add(step{operation: matchName, text: a.relation(p.mention.Ref)})
			a.add(step{operation: matchAny, index: i})
		case outputPart:
			a.add(step{operation: matchAny, index: i})
		case ifPart, forPart:
			a.addBranches(i, p)
		case silentPart:
		}
	}
}

func (a *aligner) addBranches(index int, p *part) {
	var exits []int
	for branch, parts := range p.branches {
		choice := -1
		if !p.hasElse || branch < len(p.branches)-1 {
			choice = a.add(step{operation: either})
		}
		start := a.add(step{operation: enter, index: index, branch: branch, parts: parts})
		a.addSteps(parts)
		a.add(step{operation: leave})
		if p.kind == forPart && branch == 0 {
			a.repeats = append(a.repeats, a.add(step{operation: repeat, target: start}))
		}
		if branch < len(p.branches)-1 {
			exits = append(exits, a.add(step{operation: jump}))
		}
		if choice >= 0 {
			a.steps[choice].target = len(a.steps)
		}
	}
	for _, exit := range exits {
		a.steps[exit].target = len(a.steps)
	}
}

func (a *aligner) findClosers() {
	a.closers = make([]int32, len(a.sql))
	var open []int
	for at := range len(a.sql) {
		if c := a.sql[at]; c == '(' {
			open = append(open, at)
		} else if c == ')' && len(open) > 0 {
			a.closers[open[len(open)-1]], open = int32(at+1), open[:len(open)-1]
		}
	}
}

func (a *aligner) cost(i, at int) int32 { return a.costs[at*(len(a.steps)+1)+i] }

func (a *aligner) fillCosts() {
	height := len(a.steps) + 1
	a.costs = make([]int32, height*(len(a.sql)+1))
	for at := len(a.sql); at >= 0; at-- {
		column := a.costs[at*height : (at+1)*height]
		for i := range column {
			column[i] = impossible
		}
		if at == len(a.sql) {
			column[len(a.steps)] = 0
		}
		a.fillColumn(column, at)
		// A repeat leads back to a step that had no cost yet. To go back twice at one offset gains nothing.
		for _, i := range a.repeats {
			if column[a.steps[i].target]+costOfRepeat < column[i] {
				a.fillColumn(column, at)
				break
			}
		}
	}
}

func (a *aligner) fillColumn(column []int32, at int) {
	for i := len(a.steps) - 1; i >= 0; i-- {
		cost := column[i+1]
		switch s := &a.steps[i]; s.operation {
		case matchText:
			cost = a.afterText(s.text, i+1, at)
		case matchName:
			cost = min(cost+costOfOddName, a.afterText(s.text, i+2, at))
		case matchAny:
			taken, _ := a.take(i, at)
			cost = min(cost, taken)
		case either:
			cost = min(cost, column[s.target])
		case repeat:
			cost = min(cost, column[s.target]+costOfRepeat)
		case jump:
			cost = column[s.target]
		case enter, leave:
		}
		column[i] = min(cost, impossible)
	}
}

// afterText gives the cost of going on at a step after a text, if that is here.
func (a *aligner) afterText(text string, next, at int) int32 {
	end := at + len(text)
	if text == "" || end > len(a.sql) || a.sql[at] != text[0] || a.cost(next, end) >= impossible || a.sql[at:end] != text {
		return impossible
	}
	return a.cost(next, end)
}

// take gives the cost of leaving one more byte, or a pair of brackets, to a tag, and the offset after it.
func (a *aligner) take(i, at int) (cost int32, next int) {
	if at == len(a.sql) {
		return impossible, at
	}
	cost = a.cost(i, at+1) + costOfByte
	if c := a.sql[at]; c != '(' && c != ')' {
		return cost, at + 1
	}
	if end := int(a.closers[at]); end > 0 && a.cost(i, end)+int32(end-at)*costOfByte <= cost+costOfSplit {
		return a.cost(i, end) + int32(end-at)*costOfByte, end
	}
	return cost + costOfSplit, at + 1
}

// read follows the least costs. Where two ways cost the same, it takes the first or the last, and says so.
func (a *aligner) read(last bool) (root *pass, isTied bool) {
	takesSecond := func(first, second int32) bool {
		isTied = isTied || first == second
		return second < first || second == first && last
	}
	root = &pass{a.template.body, make([]result, len(a.template.body))}
	open := []*pass{root}
	for i, at := 0, 0; i < len(a.steps); {
		s, current := &a.steps[i], open[len(open)-1]
		i++
		switch s.operation {
		case matchText:
			at += len(s.text)
		case matchName:
			if a.afterText(s.text, i+1, at) == a.cost(i-1, at) {
				i, at = i+1, at+len(s.text)
			}
		case matchAny:
			start := at
			for taken, next := a.take(i-1, at); takesSecond(a.cost(i, at), taken); taken, next = a.take(i-1, at) {
				at = next
			}
			current.results[s.index].text = a.sql[start:at]
		case either:
			if takesSecond(a.cost(i, at), a.cost(s.target, at)) {
				i = s.target
			}
		case repeat:
			if !takesSecond(a.cost(s.target, at)+costOfRepeat, a.cost(i, at)) {
				i = s.target
			}
		case jump:
			i = s.target
		case enter:
			inner, r := &pass{s.parts, make([]result, len(s.parts))}, &current.results[s.index]
			r.branch, r.passes, open = s.branch, append(r.passes, inner), append(open, inner)
		case leave:
			open = open[:len(open)-1]
		}
	}
	return root, isTied
}
