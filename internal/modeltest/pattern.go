package modeltest

import (
	"iter"
	"regexp"
	"regexp/syntax"
	"slices"
)

// matches gives texts that a pattern may match, the shortest first and the empty one last. It takes no notice of \b, ^ and $.
func matches(pattern *regexp.Regexp, shortest, longest int) iter.Seq[string] {
	return func(yield func(string) bool) {
		parsed, _ := syntax.Parse(pattern.String(), syntax.Perl) // It has been compiled.
		program, _ := syntax.Compile(parsed.Simplify())
		w := &writer{program: program, next: map[uint32][]uint32{}, ends: map[[2]int]bool{}, yield: yield}
		// Any pattern that matches a long enough text matches one within so many characters of the shortest.
		for length, gap := max(shortest, 1), 0; length <= longest && gap <= len(program.Inst); length, gap = length+1, gap+1 {
			if !w.canEnd(uint32(program.Start), length) {
				continue
			}
			if !w.write(uint32(program.Start), length, nil) {
				return
			}
			gap = 0
		}
		yield("")
	}
}

// writer walks a pattern's program.
type writer struct {
	program *syntax.Prog
	next    map[uint32][]uint32
	ends    map[[2]int]bool
	yield   func(string) bool
}

// after lists the instructions that take a character or end the match, and that follow one with no character between.
func (w *writer) after(pc uint32) []uint32 {
	if found, ok := w.next[pc]; ok {
		return found
	}
	var found []uint32
	seen := map[uint32]bool{}
	var visit func(uint32)
	visit = func(pc uint32) {
		if seen[pc] {
			return
		}
		seen[pc] = true
		switch inst := w.program.Inst[pc]; inst.Op {
		case syntax.InstFail:
		case syntax.InstAlt, syntax.InstAltMatch:
			visit(inst.Out)
			visit(inst.Arg)
		case syntax.InstCapture, syntax.InstEmptyWidth, syntax.InstNop:
			visit(inst.Out)
		default:
			found = append(found, pc)
		}
	}
	visit(pc)
	w.next[pc] = found
	return found
}

// canEnd reports whether exactly so many more characters can complete a match.
func (w *writer) canEnd(pc uint32, left int) bool {
	key := [2]int{int(pc), left}
	can, known := w.ends[key]
	if !known {
		can = slices.ContainsFunc(w.after(pc), func(next uint32) bool {
			if inst := &w.program.Inst[next]; inst.Op != syntax.InstMatch {
				return left > 0 && w.canEnd(inst.Out, left-1)
			}
			return left == 0
		})
		w.ends[key] = can
	}
	return can
}

// write yields each way to complete a text, and returns false once no more are wanted.
func (w *writer) write(pc uint32, left int, text []rune) bool {
	if left == 0 {
		return w.yield(string(text))
	}
	for _, next := range w.after(pc) {
		inst := &w.program.Inst[next]
		if inst.Op == syntax.InstMatch || !w.canEnd(inst.Out, left-1) {
			continue
		}
		for _, r := range characters(inst) {
			if !w.write(inst.Out, left-1, append(text, r)) {
				return false
			}
		}
	}
	return true
}

// characters gives the letters and digits that an instruction takes, or else the start of each of its ranges.
func characters(inst *syntax.Inst) []rune {
	if len(inst.Rune) == 1 {
		return inst.Rune
	}
	plain := []rune("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ1234567890 _-")
	found := slices.DeleteFunc(plain, func(r rune) bool { return !inst.MatchRune(r) })
	if len(found) > 0 {
		return found
	}
	for bounds := range slices.Chunk(inst.Rune, 2) {
		for r := bounds[0]; r <= min(bounds[1], bounds[0]+25); r++ {
			found = append(found, r)
		}
	}
	return found
}
