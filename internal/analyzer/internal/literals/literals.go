// Package literals knows the texts that no engine or library reads, whatever its version and its settings.
// It serves where the engine itself cannot be asked.
package literals

import (
	_ "embed"
	"errors"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"sync"

	"github.com/hbollon/go-edlib"

	"github.com/lakepact/lakepact/contract"
)

var (
	wordWithValue = regexp.MustCompile(`(?i)\d|\b(nan|nat|inf|epoch|now|today|tomorrow|yesterday)`)
	leadingDay    = regexp.MustCompile(`^[1-9]\d{3}-\d\d-\d\d\b`)
)

// SortOf names the kinds that text does not go with, and gives "" for any other.
func SortOf(kind contract.Kind) string {
	switch {
	case kind.IsNumber():
		return "a number"
	case kind == contract.Date32 || kind == contract.Date64 || kind.IsTimestamp():
		return "a date"
	case kind.IsTemporal():
		return "a time"
	}
	return ""
}

// IsNeverRead reports whether a kind is a number, a date or a timestamp, and nothing reads a text as one.
func IsNeverRead(text string, kind contract.Kind) bool {
	return kind.IsNumber() && isNoNumber(text) || (kind == contract.Date32 || kind.IsTimestamp()) && isNoDate(text)
}

// isNoNumber reports whether nothing reads a text as a number.
func isNoNumber(text string) bool {
	return leadingDay.MatchString(text) || !wordWithValue.MatchString(text)
}

// isNoDate reports whether nothing reads a text as a date or a timestamp.
func isNoDate(text string) bool { return IsImpossibleDay(text) || !wordWithValue.MatchString(text) }

// IsImpossibleDay reports whether a text starts with a year, a month and a day that the calendar lacks.
func IsImpossibleDay(text string) bool {
	day := leadingDay.FindString(text)
	_, err := contract.Text(day).Key(contract.Of(contract.Date32))
	return day != "" && err != nil
}

//go:embed zones.txt
var zoneList string

// zones lists the names of the IANA time zone database, and the few like them that ICU adds.
var zones = sync.OnceValue(func() []string { return strings.Fields(zoneList) })

var (
	// zoneName leaves out offsets and POSIX rules.
	zoneName = regexp.MustCompile(`^[A-Za-z][A-Za-z_/ -]+$`)
	// ownZone starts the names that only some libraries or machines have.
	ownZone = regexp.MustCompile(`^(dateutil/|posix|right/|localtime)`)
)

// IsNoZone reports whether a text is written like the name of a time zone, and is none in any case.
func IsNoZone(text string) bool {
	return zoneName.MatchString(text) && !ownZone.MatchString(text) &&
		!slices.ContainsFunc(zones(), func(zone string) bool { return strings.EqualFold(zone, text) })
}

// ZonesLike lists the zones of a place that are one slip away from a text. Any further one is another place.
func ZonesLike(text string) []string {
	return slices.DeleteFunc(slices.Clone(zones()), func(zone string) bool {
		isNear := len(text) <= len(zone)+1 && edlib.OSADamerauLevenshteinDistance(strings.ToLower(zone), strings.ToLower(text)) <= 1
		return !isNear || !strings.Contains(zone, "/")
	})
}

var (
	// ownSyntax starts what the kinds of regular expression read differently: flags, comments, quoting and nested classes.
	ownSyntax   = regexp.MustCompile(`\(\?[^:]|\\Q|\[[^\]]*\[`)
	lookAround  = regexp.MustCompile(`^\(\?<?[=!]`)
	faultsInAll = []syntax.ErrorCode{syntax.ErrMissingParen, syntax.ErrUnexpectedParen, syntax.ErrMissingBracket, syntax.ErrTrailingBackslash}
)

// PatternFault says why a text is no regular expression in Python, Rust or RE2, or gives "".
// Only Python's can look ahead and behind.
func PatternFault(text string, looksAround bool) string {
	var fault *syntax.Error
	_, err := syntax.Parse(text, syntax.Perl)
	switch {
	case !errors.As(err, &fault):
		return ""
	case !looksAround && (lookAround.MatchString(fault.Expr) || fault.Expr == "(?<"):
		return "it cannot look ahead or behind"
	case ownSyntax.MatchString(text):
		return ""
	case fault.Code == syntax.ErrMissingRepeatArgument && fault.Expr[0] != '{':
		return "nothing comes before its " + fault.Expr[:1]
	case slices.Contains(faultsInAll, fault.Code):
		return fault.Code.String()
	}
	return ""
}
