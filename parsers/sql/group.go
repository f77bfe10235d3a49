package sql

import (
	"slices"
	"strings"
)

// maxGroupSets bounds what CUBE and its like expand to. Past it, two sets stand for all: every key, and none.
const maxGroupSets = 4096

func (p *parser) groupBy(q *Query) {
	if p.Dialect != PostgreSQL && p.take("all") {
		q.GroupAll = true
		return
	}
	q.Groups, q.GroupSets = nil, [][]int{nil}
	p.list(func() { q.GroupSets = p.combineSets(q, q.GroupSets, p.groupElement(q)) })
	if p.Dialect != Spark {
		return
	}
	each := make([][]int, len(q.Groups))
	for i := range each {
		each[i] = []int{i}
	}
	switch {
	case p.take("with", "rollup"):
		q.GroupSets = p.rollup(q, each)
	case p.take("with", "cube"):
		q.GroupSets = p.cube(q, each)
	case p.is("grouping", "sets"):
		q.GroupSets = p.groupElement(q)
	}
}

// groupElement reads one entry of GROUP BY, and gives the sets that it stands for.
func (p *parser) groupElement(q *Query) (sets [][]int) {
	p.seek("rollup cube")
	switch {
	case p.take("(", ")"):
		return [][]int{nil}
	case p.take("grouping", "sets"):
		p.bracketed("(", func() { p.list(func() { sets = append(sets, p.groupElement(q)...) }) })
		return sets
	case p.is("rollup", "(") || p.is("cube", "("):
		expand := p.cube
		if p.next().Word == "rollup" {
			expand = p.rollup
		}
		for _, key := range p.arguments(p.expr) {
			sets = append(sets, p.addKeys(q, key))
		}
		if len(sets) == 0 {
			p.doubt()
		}
		return expand(q, sets)
	}
	return [][]int{p.addKeys(q, p.expr())}
}

// addKeys adds a key, or each key of a list in brackets. One that is written twice is listed once.
func (p *parser) addKeys(q *Query, key *Expr) (set []int) {
	if key.Class != Function || key.Name != "row" {
		written := func(e *Expr) string { return strings.Trim(p.Text[e.Span.Start:e.Span.End], "() \t\r\n") }
		isSame := func(other *Expr) bool { return written(other) == written(key) }
		if i := slices.IndexFunc(q.Groups[:min(len(q.Groups), maxDepth)], isSame); i >= 0 {
			return []int{i}
		}
		q.Groups = append(q.Groups, key)
		return []int{len(q.Groups) - 1}
	}
	for _, part := range key.Args {
		set = append(set, p.addKeys(q, part)...)
	}
	return set
}

func (p *parser) rollup(q *Query, parts [][]int) [][]int {
	if len(parts) > maxDepth {
		return p.tooManySets(q)
	}
	sets := [][]int{nil}
	for _, part := range parts {
		sets = append(sets, slices.Concat(sets[len(sets)-1], part))
	}
	return sets
}

func (p *parser) cube(q *Query, parts [][]int) [][]int {
	sets := [][]int{nil}
	for _, part := range parts {
		sets = p.combineSets(q, sets, [][]int{nil, part})
	}
	return sets
}

// combineSets joins each of the sets with each of the others.
func (p *parser) combineSets(q *Query, sets, others [][]int) (combined [][]int) {
	if len(sets) == 1 && len(others) == 1 {
		sets[0] = append(sets[0], others[0]...)
		return sets
	}
	if len(sets)*len(others) > maxGroupSets {
		return p.tooManySets(q)
	}
	p.share(len(sets) * len(others) * len(q.Groups) / 8)
	for _, set := range sets {
		for _, other := range others {
			combined = append(combined, slices.Concat(set, other))
		}
	}
	return combined
}

func (p *parser) tooManySets(q *Query) [][]int {
	p.doubt()
	p.share(len(q.Groups))
	all := make([]int, len(q.Groups))
	for i := range all {
		all[i] = i
	}
	return [][]int{all, nil}
}
