package catalog

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/lakepact/lakepact/internal/pipeline"
)

// maxName bounds a ref, a namespace and a table's own name, in bytes.
const maxName = 200

// runPrefix starts the name of every run's branch, and of no other ref.
const runPrefix = "run/"

var refName = regexp.MustCompile(`^[\pL\pN_][\pL\pM\pN_.-]*(/[\pL\pN_][\pL\pM\pN_.-]*)*$`)

func isRefName(name string) bool {
	return len(name) <= maxName && refName.MatchString(name) && !strings.Contains(name, "..")
}

// CheckRefName returns an error unless a new branch or tag may have this name.
func CheckRefName(name string) error {
	switch {
	case !isRefName(name):
		return fmt.Errorf(`%w %.80q: a branch or tag has up to %d bytes of letters, digits, "_", "-" and single dots, `+
			`in parts joined by "/" that each start with a letter, a digit or "_"`, ErrBadName, name, maxName)
	case strings.HasPrefix(name, runPrefix):
		return fmt.Errorf("%w %q: names that start with %q are kept for runs", ErrBadName, name, runPrefix)
	}
	return nil
}

func isNamePart(part string) bool {
	return part != "" && len(part) <= maxName && utf8.ValidString(part) && part == strings.TrimSpace(part) &&
		!strings.ContainsFunc(part, func(r rune) bool { return !unicode.IsPrint(r) || strings.ContainsRune(`./\`, r) })
}

// TableName qualifies a name, and refuses one that a catalog cannot hold.
func TableName(namespace, name string) (string, error) {
	full := pipeline.Qualify(namespace, name)
	namespace, bare, _ := strings.Cut(full, ".")
	if !isNamePart(namespace) || !isNamePart(bare) {
		return "", fmt.Errorf(`%w %.80q: a table is NAME or NAMESPACE.NAME, each up to %d bytes of printable text `+
			`without ".", "/", "\" or a space at either end`, ErrBadName, name, maxName)
	}
	return full, nil
}

// Short abbreviates a commit id for a message.
func Short(id string) string { return id[:min(len(id), 12)] }
