package run

import (
	"errors"
	"fmt"
	"math/big"
	"strings"
	"time"

	"github.com/lakepact/lakepact/parsers"
)

// maxValues is how many values one run takes.
const maxValues = 10_000

var errTooManyValues = fmt.Errorf("it has more than the limit of %d values; divide them among several runs", maxValues)

// parseEach reads NAME=VALUES, where VALUES are values and ranges between commas.
func parseEach(project *parsers.Project, flag string) (name string, values []parameter, err error) {
	name, list, ok := strings.Cut(flag, "=")
	if !ok {
		return "", nil, errors.New("--each takes NAME=FIRST..LAST or NAME=A,B,C")
	}
	declared := project.Parameter(name)
	if declared == nil {
		return "", nil, undeclared(project, name)
	}
	if declared.Type == "secret" {
		return "", nil, fmt.Errorf("--each cannot take the secret %s, since a run records its values", name)
	}
	if values, err = parseValues(*declared, list); err != nil {
		return "", nil, fmt.Errorf("--each %s: %w", name, err)
	}
	return name, values, nil
}

func parseValues(declared parsers.Parameter, list string) (values []parameter, _ error) {
	seen := map[string]bool{}
	for item := range strings.SplitSeq(list, ",") {
		texts, err := expandRange(strings.TrimSpace(item))
		if err != nil {
			return nil, err
		}
		if len(values)+len(texts) > maxValues {
			return nil, errTooManyValues
		}
		for _, text := range texts {
			value, err := parseParameter(declared, text)
			if err != nil {
				return nil, err
			}
			if seen[value.Text] {
				return nil, fmt.Errorf("it has %s twice, which could add those rows twice; give each value once", text)
			}
			seen[value.Text], values = true, append(values, value)
		}
	}
	return values, nil
}

// expandRange lists the days or whole numbers from FIRST to LAST, both included. Any other text is one value.
func expandRange(item string) ([]string, error) {
	first, last, isRange := strings.Cut(item, "..")
	first, last = strings.TrimSpace(first), strings.TrimSpace(last)
	switch {
	case item == "":
		return nil, errors.New("a value is missing; write FIRST..LAST or A,B,C")
	case !isRange:
		return []string{item}, nil
	}
	from, to, spell := daysOf(first, last)
	if spell == nil {
		from, to, spell = numbersOf(first, last)
	}
	switch {
	case spell == nil:
		return nil, fmt.Errorf("%q is not a range of two dates or two whole numbers; write it like 2026-01-01..2026-01-31 or 1..12", item)
	case from.Cmp(to) > 0:
		return nil, fmt.Errorf("the range %s ends before it starts; write %s..%s, or list the values in the order that you want", item, last, first)
	case new(big.Int).Sub(to, from).Cmp(big.NewInt(maxValues)) >= 0:
		return nil, errTooManyValues
	}
	var texts []string
	for n := from; n.Cmp(to) <= 0; n.Add(n, big.NewInt(1)) {
		texts = append(texts, spell(n))
	}
	return texts, nil
}

const secondsInDay = 24 * 60 * 60

// daysOf counts two dates from 1970. Its spell is nil unless both are dates.
func daysOf(first, last string) (from, to *big.Int, spell func(*big.Int) string) {
	a, errFirst := time.Parse(time.DateOnly, first)
	b, errLast := time.Parse(time.DateOnly, last)
	if errFirst != nil || errLast != nil {
		return nil, nil, nil
	}
	return big.NewInt(a.Unix() / secondsInDay), big.NewInt(b.Unix() / secondsInDay), func(day *big.Int) string {
		return time.Unix(day.Int64()*secondsInDay, 0).UTC().Format(time.DateOnly)
	}
}

// numbersOf is daysOf for whole numbers. Those of 01..12 all get two digits, as a text parameter needs.
func numbersOf(first, last string) (from, to *big.Int, spell func(*big.Int) string) {
	from, okFirst := new(big.Int).SetString(first, 10)
	to, okLast := new(big.Int).SetString(last, 10)
	if !okFirst || !okLast {
		return nil, nil, nil
	}
	width := 0
	if strings.HasPrefix(first, "0") {
		width = len(first)
	}
	return from, to, func(n *big.Int) string { return fmt.Sprintf("%0*d", width, n) }
}
