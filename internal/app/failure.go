package app

import (
	"context"
	"errors"

	"github.com/lakepact/lakepact/internal/catalog"
	"github.com/lakepact/lakepact/internal/reason"
	"github.com/lakepact/lakepact/runtimecheck"
)

// Failure is an error as a program reads it.
type Failure struct {
	Version int `json:"version"`
	// Reason is a word that stays the same from release to release, which the message does not.
	Reason  string `json:"reason"`
	Message string `json:"message"`
	// Tables are those that a rule of the catalog objects to.
	Tables     []string                 `json:"tables,omitempty"`
	Violations []runtimecheck.Violation `json:"violations,omitempty"`
}

// reasons has the more particular errors first.
var reasons = []struct {
	error
	reason string
}{
	{catalog.ErrUnknownOutcome, "unknown-outcome"},
	{context.Canceled, "interrupted"},
	{catalog.ErrUnknownRef, "unknown-ref"},
	{catalog.ErrUnknownTable, "unknown-table"},
	{catalog.ErrUnknownRun, "unknown-run"},
	{catalog.ErrBadName, "invalid-name"},
	{catalog.ErrNoCatalog, "no-catalog"},
}

// FailureOf describes an error.
func FailureOf(err error) Failure {
	failure := Failure{Version: formatVersion, Reason: reasonOf(err), Message: err.Error()}
	if refusal, ok := errors.AsType[*catalog.Refusal](err); ok {
		failure.Reason, failure.Tables = string(refusal.Rule), refusal.Tables
	} else if broken, ok := errors.AsType[*runtimecheck.Failure](err); ok {
		failure.Reason, failure.Violations = "contract", broken.Violations
	}
	return failure
}

func reasonOf(err error) string {
	if own := reason.Of(err); own != "" && !errors.Is(err, context.Canceled) {
		return own
	}
	for _, known := range reasons {
		if errors.Is(err, known.error) {
			return known.reason
		}
	}
	if IsRefusal(err) {
		return "refused"
	}
	return "error"
}
