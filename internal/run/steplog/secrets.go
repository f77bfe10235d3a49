package steplog

import (
	"net/url"
	"slices"
	"strconv"
	"strings"
)

const concealed = "***"

// Messages cut long values short, so a secret's beginnings of these lengths are hidden too.
const shortestBeginning, longestBeginning = 12, 256

// Concealer hides each secret, also line by line and as quoting or a URL would spell it.
func Concealer(secrets []string) *strings.Replacer {
	var forms []string
	for _, secret := range secrets {
		quoted := strconv.Quote(secret)
		forms = append(forms, secret, quoted[1:len(quoted)-1], strings.ReplaceAll(secret, `\`, `\\`),
			strings.ReplaceAll(secret, "'", "''"), url.QueryEscape(secret), url.PathEscape(secret))
		for line := range strings.Lines(secret) {
			line = strings.TrimSpace(line)
			if len(line) > 3 { // A lone brace tells nothing.
				forms = append(forms, line)
			}
		}
		for length := shortestBeginning; length < min(len(secret), longestBeginning); length++ {
			forms = append(forms, secret[:length])
		}
	}
	slices.SortFunc(forms, func(a, b string) int { return len(b) - len(a) })
	var pairs []string
	for _, form := range forms {
		if form != "" {
			pairs = append(pairs, form, concealed)
		}
	}
	return strings.NewReplacer(pairs...)
}
