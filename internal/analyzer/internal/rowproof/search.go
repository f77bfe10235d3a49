package rowproof

import "slices"

// maxSteps bounds the work on one check. Past it, the check is left to the run.
const maxSteps = 500_000

// search looks for a row that a formula allows.
type search struct {
	steps int
	links map[*Formula]link
}

// assumed is what one line of the search has taken to be true.
type assumed struct {
	nulls []*Formula
	links []link
}

// isPossible is false only if no row can satisfy all of todo.
func (s *search) isPossible(held assumed, todo []*Formula) bool {
	held, choices, fits := s.assume(held, nil, todo)
	if !fits || len(choices) == 0 || s.steps > maxSteps {
		return fits
	}
	// The choice with the fewest ways left ends a line soonest.
	var fewest []*Formula
	at := -1
	for i, choice := range choices {
		ways := slices.DeleteFunc(slices.Clone(choice.parts), func(part *Formula) bool {
			_, _, fits := s.assume(held, nil, []*Formula{part})
			return !fits
		})
		if at < 0 || len(ways) < len(fewest) {
			fewest, at = ways, i
		}
		if len(ways) <= 1 || s.steps > maxSteps {
			break
		}
	}
	rest := slices.Delete(choices, at, at+1)
	return slices.ContainsFunc(fewest, func(way *Formula) bool { return s.isPossible(held, append(slices.Clip(rest), way)) })
}

// assume adds all that leaves no choice, lists the rest, and reports whether nothing contradicts.
func (s *search) assume(held assumed, choices, todo []*Formula) (_ assumed, _ []*Formula, fits bool) {
	for _, f := range todo {
		s.steps++
		fits = true
		switch {
		case f == nil:
		case f.kind == all:
			held, choices, fits = s.assume(held, choices, f.parts)
		case f.kind == some:
			choices, fits = append(choices, f), len(f.parts) > 0
		case f.b == nil:
			s.steps += len(held.nulls) / 8
			fits = !slices.ContainsFunc(held.nulls, func(other *Formula) bool { return other.a.value == f.a.value && other.kind != f.kind })
			held.nulls = append(slices.Clip(held.nulls), f)
		default:
			added := s.linkOf(f)
			fits = !s.closesCircle(held.links, added)
			held.links = append(slices.Clip(held.links), added)
		}
		if !fits {
			return held, nil, false
		}
	}
	return held, choices, true
}

func (s *search) linkOf(f *Formula) link {
	l, known := s.links[f]
	if !known {
		l = newLink(f.a, f.b, f.kind == below)
		s.links[f] = l
	}
	return l
}

// closesCircle reports whether a link would put some value below itself.
func (s *search) closesCircle(links []link, added link) bool {
	type visit struct {
		link   int
		strict bool
	}
	seen := map[visit]bool{}
	var reaches func(at point, strict bool) bool
	reaches = func(at point, strict bool) bool {
		if isBelow, isAtMost := at.against(added.from); isBelow || isAtMost && strict {
			return true
		}
		s.steps += len(links)
		for i, l := range links {
			if l.order != added.order {
				continue
			}
			isBelow, isAtMost := at.against(l.from)
			next := visit{i, strict || isBelow || l.strict}
			if isAtMost && !seen[next] {
				seen[next] = true
				if reaches(l.to, next.strict) {
					return true
				}
			}
		}
		return false
	}
	return reaches(added.to, added.strict)
}
