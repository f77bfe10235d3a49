package sparkcheck

import (
	"math/rand/v2"
	"regexp"
	"testing"
)

func TestPatternsUseNoneOfJavasShorthands(t *testing.T) {
	for pattern, want := range map[string]string{
		`\d{2,}`:  `\A(?:[\x{30}-\x{39}]{2,})\z`,
		`.*`:      `\A(?:[^\n]*)\z`,
		`(?i)k`:   `\A(?:[\x{4b}-\x{4b}\x{6b}-\x{6b}\x{212a}-\x{212a}])\z`,
		`$`:       `\A(?:\z)\z`,
		`(?m)$`:   `\A(?:(?=\n|\z))\z`,
		`[^\s\S]`: `\A(?:(?!))\z`,
		`\b`:      `\A(?:(?:(?<=[0-9A-Z_a-z])(?![0-9A-Z_a-z])|(?<![0-9A-Z_a-z])(?=[0-9A-Z_a-z])))\z`,
	} {
		if got := javaPattern(pattern); got != want {
			t.Errorf("%s becomes %s, want %s", pattern, got, want)
		}
	}
}

// A rewritten pattern that does not look around is RE2 too, so Go can tell whether it kept its meaning.
func TestRewrittenPatternsMatchTheSameStrings(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	var pattern func(depth int) string
	pattern = func(depth int) string {
		switch random.IntN(1 + 3*min(depth, 1)) {
		case 1:
			return pattern(depth-1) + pattern(depth-1)
		case 2:
			return pattern(depth-1) + "|" + pattern(depth-1)
		case 3:
			return pick("(", "(?i:", "(?s:") + pattern(depth-1) + ")" + pick("", "*", "+", "?", "*?", "{2}", "{1,2}", "{2,}")
		}
		return pick("a", "ab", "é", ".", `\.`, `\d`, `\w`, `\s`, "[^a]", "[a-c]", "^", "$", "")
	}
	matches := 0
	for range 500 {
		written := pattern(3)
		original, rewritten := regexp.MustCompile(`\A(?:`+written+`)\z`), regexp.MustCompile(javaPattern(written))
		for range 40 {
			var text string
			for range random.IntN(4) {
				text += pick("a", "b", "A", "é", "É", "1", ".", "\n")
			}
			want := original.MatchString(text)
			if rewritten.MatchString(text) != want {
				t.Fatalf("%s and %s differ on %q", written, rewritten, text)
			}
			if want {
				matches++
			}
		}
	}
	if matches < 1000 {
		t.Errorf("only %d strings matched", matches)
	}
}
