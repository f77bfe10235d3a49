package catalog

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/lakepact/lakepact/internal/catalog/ledger"
	"github.com/lakepact/lakepact/internal/catalog/store"
)

// Errors that callers tell apart with errors.Is.
var (
	ErrNoCatalog    = store.ErrMissing
	ErrUnknownRef   = errors.New("unknown ref")
	ErrUnknownTable = errors.New("unknown table")
	ErrUnknownRun   = errors.New("unknown run")
	ErrBadName      = errors.New("invalid name")
	// ErrUnknownOutcome is a commit that may have landed, so its files must stay.
	ErrUnknownOutcome = store.ErrUnknownOutcome
)

// Refusal is an operation that was understood and turned down. Nothing changed.
type Refusal = ledger.Refusal

// The reasons for a refusal.
const (
	PublishedOnly      = ledger.PublishedOnly
	NeverAhead         = ledger.NeverAhead
	NoNewMismatch      = ledger.NoNewMismatch
	ReadersKeepWorking = ledger.ReadersKeepWorking
	Conflict           = ledger.Conflict

	Protected ledger.Rule = "protected"
	ReadOnly  ledger.Rule = "read-only"
	Expired   ledger.Rule = "expired"
	Invalid   ledger.Rule = "invalid"
	RefExists ledger.Rule = "ref-exists"
)

const expiredAdvice = "use a later commit; a tag keeps a commit's files for good"

func refuse(rule ledger.Rule, advice, format string, args ...any) *Refusal {
	return &Refusal{Rule: rule, Problem: fmt.Sprintf(format, args...), Advice: advice}
}

// Incompatible is how Files and Validate say that rows cannot be combined or
// break their contract. Any other error from them is a fault.
func Incompatible(why string) error { return &Refusal{Rule: Conflict, Problem: why} }

// advise heads a refusal with what was attempted, and adds the way forward for its rule.
func advise(err error, attempt string, advice map[ledger.Rule]string) error {
	refusal, ok := errors.AsType[*Refusal](err)
	if !ok {
		return err
	}
	told := *refusal
	told.Problem = "cannot " + attempt + ": " + told.Problem
	if told.Advice == "" {
		told.Advice = advice[told.Rule]
	}
	return &told
}

var plainWord = regexp.MustCompile(`^[\pL\pN_./@:~+,=-]+$`)

func command(words ...string) string { return "`" + CommandLine(words...) + "`" }

// CommandLine spells a command of Lakepact so that it can be pasted into a shell.
func CommandLine(words ...string) string {
	line := "lakepact"
	for _, word := range words {
		if !plainWord.MatchString(word) {
			word = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
		line += " " + word
	}
	return line
}
