// Package reason gives an error a word that programs can rely on, which they cannot on its message.
package reason

import "errors"

// The words that several packages give. docs/client.md lists them all.
const (
	InvalidArgument  = "invalid-argument"
	InvalidCondition = "invalid-condition"
)

type reasoned struct {
	error
	word string
}

func (r reasoned) Unwrap() error { return r.error }

// With gives an error a reason, and keeps its message. Nil stays nil.
func With(word string, err error) error {
	if err == nil {
		return nil
	}
	return reasoned{err, word}
}

// Of returns the reason that an error was last given, or "".
func Of(err error) string {
	found, _ := errors.AsType[reasoned](err)
	return found.word
}
