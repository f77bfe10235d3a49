package diag

import (
	"math/bits"
	"strconv"
	"strings"

	"github.com/hbollon/go-edlib"
)

// Nearest returns the candidate that name is most likely a slip for, or "".
func Nearest(name string, candidates []string) string {
	const longest = 200 // the distance is quadratic
	if len(name) > longest {
		return ""
	}
	folded := strings.ToLower(name)
	letters := lettersOf(folded)
	best, least := "", max(1, (len(name)+2)/3)+1
	for _, candidate := range candidates {
		if candidate == name || len(candidate) > len(name)+least || len(name) > len(candidate)+least {
			continue
		}
		// Each letter that only one of them has takes an edit, which rules out most candidates cheaply.
		other := strings.ToLower(candidate)
		others := lettersOf(other)
		floor := max(bits.OnesCount64(letters&^others), bits.OnesCount64(others&^letters))
		if floor > least || floor == least && (best == "" || candidate > best) || least == 1 && other != folded && candidate > best {
			continue
		}
		distance := edlib.OSADamerauLevenshteinDistance(folded, other)
		if distance < len(name) && (distance < least || distance == least && best != "" && candidate < best) {
			best, least = candidate, distance
		}
	}
	return best
}

// DidYouMean gives an ending for an error's message that offers the nearest candidate, or "".
func DidYouMean(name string, candidates []string) string {
	if nearest := Nearest(name, candidates); nearest != "" {
		return "; did you mean " + strconv.Quote(nearest) + "?"
	}
	return ""
}

func lettersOf(text string) (set uint64) {
	for _, r := range text {
		set |= 1 << (r % 64)
	}
	return set
}

// Suggest adds the nearest candidate to name as help, and a fix that writes it
// over the diagnostic's span through spell. A nil spell offers no fix.
func (d Diagnostic) Suggest(name string, candidates []string, spell func(string) string) Diagnostic {
	nearest := Nearest(name, candidates)
	if nearest == "" {
		return d
	}
	d = d.WithHelp("did you mean %q?", nearest)
	if spell == nil {
		return d
	}
	return d.WithFix(Fix{Title: "Change to " + strconv.Quote(nearest), Edits: []Edit{{d.Location, spell(nearest)}}})
}

// Verbatim spells a name as it is.
func Verbatim(name string) string { return name }

// UnknownWord reports a word of a settings file that is none of the known ones.
func UnknownWord(at Location, what, word string, known []string) Diagnostic {
	return New(Syntax, at, "unknown %s %q", what, word).WithHelp("use one of: %s", strings.Join(known, ", ")).Suggest(word, known, Verbatim)
}
