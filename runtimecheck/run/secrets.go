package run

import (
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/lakepact/lakepact/runtimecheck"
)

const concealed = "***"

// Messages cut long values short, so a secret's beginnings of these lengths are hidden too.
const shortestBeginning, longestBeginning = 12, 256

// concealer hides each secret, also line by line and as quoting or a URL would spell it.
func concealer(secrets []string) *strings.Replacer {
	var forms []string
	for _, secret := range secrets {
		quoted := strconv.Quote(secret)
		forms = append(forms, secret, quoted[1:len(quoted)-1], strings.ReplaceAll(secret, `\`, `\\`),
			strings.ReplaceAll(secret, "'", "''"), url.QueryEscape(secret), url.PathEscape(secret))
		for line := range strings.Lines(secret) {
			if line = strings.TrimSpace(line); len(line) > 3 { // A lone brace tells nothing.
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

// conceal removes the secrets from all of a step's record but its log, which never had them.
func conceal(secrets *strings.Replacer, step *Step) {
	step.Error = secrets.Replace(step.Error)
	for i, warning := range step.Warnings {
		step.Warnings[i] = secrets.Replace(warning)
	}
	for i := range step.Violations {
		violation := &step.Violations[i]
		violation.Message = secrets.Replace(violation.Message)
		for j, sample := range violation.Samples {
			text := fmt.Sprint(sample.Value)
			if hidden := secrets.Replace(text); hidden != text {
				violation.Samples[j] = runtimecheck.Sample{Row: sample.Row, Value: hidden}
			}
		}
	}
}
